// SPDX-License-Identifier: GPL-2.0
/*
 * Listeners, and the messages that are for no id. Each listener has a worker of its own, since
 * its memory cgroup may keep that waiting for seconds.
 */
#include <linux/hashtable.h>
#include <linux/kcov.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "cm.h"

/* So many requests may wait for a listener's worker. */
#define MAX_QUEUED 1024

static DEFINE_HASHTABLE(listeners, 8);

/* The task that last began to listen gets the coverage of the code that receives. */
static typeof(kcov_common_handle()) kcov_handle;

void cm_start_coverage(void)
{
	/* A new listener may change the handle meanwhile. */
	kcov_remote_start_common(data_race(kcov_handle));
}

void cm_stranger_free(struct cm_stranger *stranger)
{
	ib_gid_put(stranger->recv.av.sgid);
	put_net(stranger->recv.net);
	cm_port_remove_stranger(stranger->port);
	kfree(stranger);
}

void cm_stranger_answer(struct cm_stranger *stranger, enum cm_message answer, u16 reason)
{
	const struct cm_mad *mad = &stranger->mad;
	bool is_req = cm_message_of(mad) == CM_REQ;
	struct cm_content content = { answer, is_req ? CM_ABOUT_REQ : CM_ABOUT_REP, reason };
	struct cm_terms terms = {
		.tid = mad->header.tid,
		.service_id = be64_to_cpu(mad->sidr_req.service_id),
		.local_id = is_req ? 0 : be32_to_cpu(mad->remote_id),
		.remote_id = be32_to_cpu(mad->local_id),
	};
	struct cm_mad out;

	cm_write(&out, &terms, NULL, &content);
	ib_mad_agent_send(stranger->port->agent, &stranger->recv.av, &out);
	cm_stranger_free(stranger);
}

static bool is_sidr(const struct cm_stranger *stranger)
{
	return cm_message_of(&stranger->mad) == CM_SIDR_REQ;
}

static void refuse(struct cm_stranger *stranger, enum ib_cm_rej_reason reason)
{
	if (is_sidr(stranger))
		cm_stranger_answer(stranger, CM_SIDR_REP, IB_CM_SIDR_UNSUPPORTED);
	else
		cm_stranger_answer(stranger, CM_REJ, reason);
}

static void drop(struct cm_stranger *stranger)
{
	ib_mad_agent_count_drop(stranger->port->agent);
	cm_stranger_free(stranger);
}

static struct ib_cm_listener *find_listener(const struct cm_stranger *stranger)
{
	const struct cm_mad *mad = &stranger->mad;
	bool sidr = is_sidr(stranger);
	u64 service_id = be64_to_cpu(sidr ? mad->sidr_req.service_id : mad->req.service_id);
	const void *private_data = sidr ? mad->sidr_req.private_data : mad->req.private_data;
	struct ib_cm_listener *listener;

	lockdep_assert_held(&cm_table_lock);
	hash_for_each_possible(listeners, listener, link, service_id)
		if (listener->service_id == service_id && cm_uses_sidr(listener->qp_type) == sidr &&
		    listener->matches(listener, &stranger->recv, private_data))
			return listener;
	return NULL;
}

/* Returns the reason to reject a REQ, or 0. */
static int check_req(const struct ib_cm_listener *listener, const struct cm_req *req)
{
	u8 qp_type = cm_req_qp_type(req);
	struct ib_cm_path path = {};

	if (!qp_type || (listener->qp_type && listener->qp_type != qp_type))
		return IB_CM_REJ_INVALID_TRANSPORT_TYPE;
	cm_read_req_path(req, &path);
	return path.mtu < IB_MTU_256 || path.mtu > IB_MTU_4096 ? IB_CM_REJ_INVALID_MTU : 0;
}

/* Returns 0, the reason to reject the request, or -ENOBUFS. */
static int enqueue(struct cm_stranger *stranger)
{
	struct ib_cm_listener *listener;
	int reason;

	guard(spinlock)(&cm_table_lock);
	listener = find_listener(stranger);
	if (!listener)
		return IB_CM_REJ_INVALID_SERVICE_ID;
	reason = is_sidr(stranger) ? 0 : check_req(listener, &stranger->mad.req);
	if (reason)
		return reason;
	if (listener->queued == MAX_QUEUED)
		return -ENOBUFS;
	list_add_tail(&stranger->link, &listener->queue);
	listener->queued++;
	queue_work(cm_wq, &listener->work);
	return 0;
}

/* @stranger is a REQ or SIDR_REQ whose way back is resolved, and is no longer the caller's. */
void cm_queue_for_listener(struct cm_stranger *stranger)
{
	int result = enqueue(stranger);

	if (result < 0)
		drop(stranger);
	else if (result)
		refuse(stranger, result);
}

static struct cm_stranger *dequeue(struct ib_cm_listener *listener)
{
	struct cm_stranger *stranger;

	guard(spinlock)(&cm_table_lock);
	stranger = list_first_entry_or_null(&listener->queue, struct cm_stranger, link);
	if (stranger) {
		list_del(&stranger->link);
		listener->queued--;
	}
	return stranger;
}

/* The peer may have sent it again while the first was in the queue. */
static bool is_repeat(const struct cm_stranger *stranger)
{
	struct cm_ends ends = cm_ends_of(&stranger->recv.av, stranger->recv.net);
	struct ib_cm_id *id = cm_find_by_remote_id(&ends, stranger->mad.local_id,
						   is_sidr(stranger));

	if (!id)
		return false;
	cm_id_put(id);
	ib_mad_agent_count_duplicate(stranger->port->agent, &stranger->mad);
	return true;
}

static int hand_over(struct ib_cm_listener *listener, const struct cm_stranger *stranger)
{
	struct ib_cm_path path = { .av = stranger->recv.av };
	struct ib_cm_request request = {
		.ibdev = stranger->port->ibdev,
		.net = stranger->recv.net,
		.ifindex = stranger->recv.ifindex,
		.path = &path,
	};
	struct ib_cm_id *id;

	path.pkey = ib_port_pkey(request.ibdev, stranger->port->number, path.av.pkey_index);
	if (request.ibdev->attr.is_infiniband) {
		struct ib_port_attr port;

		ib_port_query(request.ibdev, stranger->port->number, &port);
		path.slid = port.info.lid | path.av.src_path_bits;
	}
	if (!is_sidr(stranger))
		cm_read_req_path(&stranger->mad.req, &path);
	id = cm_id_create(&path, request.net, listener->gfp);
	if (!id)
		return -ENOMEM;
	scoped_guard(mutex, &id->lock) {
		cm_id_attach(id, stranger->port, path.av.sgid);
		id->terms.local_guid = request.ibdev->attr.node_guid;
		cm_id_receive(id, is_sidr(stranger) ? CM_RECV_SIDR_REQ : CM_RECV_REQ,
			      &stranger->mad);
		cm_table_add_request(id);
		request.qp_type = id->terms.qp_type;
	}
	request.id = id;
	listener->request(listener, &request);
	return 0;
}

static void listener_work(struct work_struct *work)
{
	struct ib_cm_listener *listener = container_of(work, struct ib_cm_listener, work);
	struct cm_stranger *stranger = dequeue(listener);
	struct mem_cgroup *memcg;
	int err;

	if (!stranger)
		return;
	/* One at a time, so that ib_cm_listener_stop() waits for no more than one. */
	queue_work(cm_wq, work);
	/* A port that is going waits for its strangers, and should not wait for a cgroup too. */
	if (list_empty(&stranger->port->link)) {
		cm_stranger_free(stranger);
		return;
	}
	memcg = set_active_memcg(listener->memcg);
	err = is_repeat(stranger) ? 0 : hand_over(listener, stranger);
	set_active_memcg(memcg);
	if (err)
		drop(stranger);
	else
		cm_stranger_free(stranger);
}

/**
 * ib_cm_listener_start() - begin to take requests
 * @listener: with its public fields set; the caller sees to it that no other matches the same
 */
void ib_cm_listener_start(struct ib_cm_listener *listener)
{
	INIT_LIST_HEAD(&listener->queue);
	INIT_WORK(&listener->work, listener_work);
	listener->queued = 0;
	/* If two tasks race, either may have the coverage. */
	data_race(kcov_handle = kcov_common_handle());
	guard(spinlock)(&cm_table_lock);
	hash_add(listeners, &listener->link, listener->service_id);
}
EXPORT_SYMBOL_GPL(ib_cm_listener_start);

/**
 * ib_cm_listener_stop() - undo ib_cm_listener_start(), and reject the requests that are waiting
 * @listener: the listener
 *
 * Context: Sleeps until &ib_cm_listener.request has returned.
 */
void ib_cm_listener_stop(struct ib_cm_listener *listener)
{
	struct cm_stranger *stranger;

	scoped_guard(spinlock, &cm_table_lock)
		hash_del(&listener->link);
	disable_work_sync(&listener->work);
	while ((stranger = dequeue(listener)))
		refuse(stranger, IB_CM_REJ_INVALID_SERVICE_ID);
}
EXPORT_SYMBOL_GPL(ib_cm_listener_stop);
