// SPDX-License-Identifier: GPL-2.0
/* Sending a request to the SM until it answers. It may move, so each try looks for it anew. */
#include <linux/slab.h>
#include <rdma/ib_mad_agent.h>

#include "device/port.h"
#include "sa/sa.h"

#define SA_CLASS_VERSION 2
#define STATUS_BUSY BIT(0)
#define FIRST_WAIT (HZ / 2)
#define LONGEST_WAIT (4 * HZ)

/* So many requests of a port are with the SM at once. */
#define MAX_REQUESTS 32

struct sa_mad {
	struct ib_mad_header header;
	u8 rmpp[12];
	__be64 sm_key;
	__be16 attribute_offset;
	__be16 reserved;
	__be64 components;
	u8 record[200];
} __packed;

static_assert(sizeof(struct sa_mad) == IB_MAD_SIZE);

/* An entry of ib_sa.requests, whose lock protects @sm_lid and @status */
struct waiter {
	const struct sa_request *request;
	u16 sm_lid;
	int status;
};

static void receive(void *data, const struct ib_mad_recv *recv)
{
	const struct sa_mad *mad = recv->mad;
	u16 status = be16_to_cpu(mad->header.status);
	struct ib_sa *sa = data;
	struct waiter *waiter;

	guard(spinlock)(&sa->requests.xa_lock);
	waiter = xa_load(&sa->requests, ib_mad_request_number(&mad->header));
	if (!waiter || waiter->status != -ETIMEDOUT || recv->av.dlid != waiter->sm_lid ||
	    mad->header.mgmt_class != IB_MAD_CLASS_SA ||
	    be16_to_cpu(mad->header.attr_id) != waiter->request->attribute)
		return;
	/* While its SM restarts, a host says that it does not know the class. */
	if (status & STATUS_BUSY || status == IB_MAD_STATUS_UNSUPPORTED)
		return;
	if (!status)
		memcpy(waiter->request->record, mad->record, waiter->request->size);
	WRITE_ONCE(waiter->status, status ? -EREMOTEIO : 0);
	wake_up_all(&sa->wait);
}

/* This does nothing while the port has no SM. */
static void send(struct ib_sa *sa, struct waiter *waiter, const struct sa_mad *mad)
{
	int pkey_index = ib_port_find_pkey(sa->ibdev, IB_ONLY_PORT, IB_DEFAULT_PKEY);
	struct ib_port_attr port;
	struct ib_av av;

	ib_port_read(sa->ibdev, IB_ONLY_PORT, &port);
	if (port.info.state != IB_PORT_ACTIVE || pkey_index < 0)
		return;
	av = (struct ib_av){
		.sgid = ib_gid_get(sa->ibdev, IB_ONLY_PORT, 0, &init_net),
		.sl = port.info.sm_sl,
		.dlid = port.info.sm_lid,
		.has_no_grh = true,
		.pkey_index = pkey_index,
	};
	if (IS_ERR(av.sgid))
		return;
	scoped_guard(spinlock, &sa->requests.xa_lock)
		waiter->sm_lid = av.dlid;
	ib_mad_agent_send(sa->agent, &av, mad);
	ib_gid_put(av.sgid);
}

static bool is_over(const struct ib_sa *sa, const struct waiter *waiter)
{
	const bool *is_cancelled = waiter->request->is_cancelled;

	return READ_ONCE(waiter->status) != -ETIMEDOUT || READ_ONCE(sa->is_closing) ||
	       (is_cancelled && READ_ONCE(*is_cancelled));
}

int ib_sa_ask(struct ib_sa *sa, const struct sa_request *request)
{
	struct waiter waiter = { request, .status = -ETIMEDOUT };
	struct sa_mad mad = {
		.header = { IB_MAD_BASE_VERSION, IB_MAD_CLASS_SA, SA_CLASS_VERSION, request->method,
			    .attr_id = cpu_to_be16(request->attribute) },
		.components = cpu_to_be64(request->components),
	};
	long wait = FIRST_WAIT;
	u32 number;
	int err;

	memcpy(mad.record, request->record, request->size);
	err = xa_alloc_cyclic(&sa->requests, &number, &waiter, xa_limit_32b, &sa->next_request,
			      GFP_KERNEL);
	if (err < 0)
		return err;
	mad.header.tid = ib_mad_agent_tid(sa->agent, number);
	do {
		send(sa, &waiter, &mad);
		wait = clamp_t(long, request->deadline - jiffies, 0, wait);
		if (wait_event_idle_timeout(sa->wait, is_over(sa, &waiter), wait))
			break;
		wait = min(2 * wait, LONGEST_WAIT);
	} while (time_before(jiffies, request->deadline));
	xa_erase(&sa->requests, number);
	return waiter.status;
}

int ib_sa_start(struct ib_device *ibdev)
{
	struct ib_sa *sa = kzalloc(sizeof(*sa), GFP_KERNEL);
	const struct ib_mad_agent_attr attr = { .port = IB_ONLY_PORT,
						.receive = receive,
						.data = sa };

	if (!sa)
		return -ENOMEM;
	ibdev->ports->sa = sa;
	sa->ibdev = ibdev;
	init_waitqueue_head(&sa->wait);
	xa_init_flags(&sa->requests, XA_FLAGS_ALLOC);
	mutex_init(&sa->groups_lock);
	INIT_LIST_HEAD(&sa->groups);
	sa->wq = alloc_workqueue("ib_sa", WQ_UNBOUND, MAX_REQUESTS);
	if (!sa->wq)
		return -ENOMEM;
	sa->agent = ib_mad_agent_create(ibdev, &attr);
	return PTR_ERR_OR_ZERO(sa->agent);
}

/* The clients have gone. All that is left is to tell the SM, once, of the groups that they left. */
void ib_sa_stop(struct ib_device *ibdev)
{
	struct ib_sa *sa = ibdev->ports->sa;

	if (!sa)
		return;
	WRITE_ONCE(sa->is_closing, true);
	wake_up_all(&sa->wait);
	if (sa->wq)
		destroy_workqueue(sa->wq);
	if (!IS_ERR_OR_NULL(sa->agent))
		ib_mad_agent_destroy(sa->agent);
	kfree(sa);
	ibdev->ports->sa = NULL;
}
