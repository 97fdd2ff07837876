// SPDX-License-Identifier: GPL-2.0
/* Agents, and the QP 1 that the agents of a port share. */
#include <linux/dmapool.h>
#include <linux/noio.h>
#include <linux/slab.h>
#include <rdma/ib_cq.h>

#include "device/port.h"
#include "mad/agent.h"
#include "mad/mad.h"

static struct workqueue_struct *mad_wq;

static const struct ib_qp_cap qp_cap = {
	.max_send_wr = MAD_SEND_BUFFERS,
	.max_recv_wr = MAD_RECV_BUFFERS,
	.max_send_sge = 1,
	.max_recv_sge = 1,
};

static int alloc_buffers(struct ib_mad_port *port, struct mad_buffer *buffers, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		buffers[i].port = port;
		buffers[i].data = dma_pool_alloc(port->pool, GFP_KERNEL, &buffers[i].dma);
		if (!buffers[i].data)
			return -ENOMEM;
	}
	return 0;
}

static void free_buffers(struct ib_mad_port *port, struct mad_buffer *buffers, u32 count)
{
	for (u32 i = 0; i < count && buffers[i].data; i++)
		dma_pool_free(port->pool, buffers[i].data, buffers[i].dma);
}

static int create_objects(struct ib_mad_port *port, const struct ib_caller *core)
{
	struct ib_cq_attr cq_attr = { .entries = ib_qp_cq_entries(&qp_cap),
				      .poll = IB_POLL_SOFTIRQ };
	struct ib_qp_init_attr qp_attr = { .type = IB_QPT_GSI, .cap = qp_cap };

	port->pd = ib_pd_create(core);
	if (IS_ERR(port->pd))
		return PTR_ERR(port->pd);
	port->cq = ib_cq_create(core, &cq_attr);
	if (IS_ERR(port->cq))
		return PTR_ERR(port->cq);
	qp_attr.pd = port->pd;
	qp_attr.send_cq = port->cq;
	qp_attr.recv_cq = port->cq;
	port->qp = ib_qp_create(core, &qp_attr);
	return PTR_ERR_OR_ZERO(port->qp);
}

static int start_qp(struct ib_mad_port *port, const struct ib_caller *core)
{
	struct ib_qp_attr attr = { .state = IB_QPS_INIT,
				   .qkey = IB_QP1_QKEY,
				   .port = port->number };
	int err;

	err = ib_qp_modify(core, port->qp, &attr,
			   IB_QP_STATE | IB_QP_QKEY | IB_QP_PKEY_INDEX | IB_QP_PORT);
	if (!err)
		err = ib_mad_recv_start(port);
	if (err)
		return err;
	attr.state = IB_QPS_RTR;
	err = ib_qp_modify(core, port->qp, &attr, IB_QP_STATE);
	if (err)
		return err;
	attr.state = IB_QPS_RTS;
	return ib_qp_modify(core, port->qp, &attr, IB_QP_STATE | IB_QP_SQ_PSN);
}

static int start_port(struct ib_mad_port *port)
{
	const struct ib_caller core = ib_kernel_caller(port->ibdev, NULL);
	int err;

	port->pool = dma_pool_create("ib_mad", port->ibdev->dma_device,
				     sizeof(struct mad_recv_buffer), sizeof(u64), 0);
	if (!port->pool)
		return -ENOMEM;
	err = alloc_buffers(port, port->recvs, MAD_RECV_BUFFERS);
	if (!err)
		err = alloc_buffers(port, port->sends, MAD_SEND_BUFFERS);
	if (!err)
		err = create_objects(port, &core);
	return err ?: start_qp(port, &core);
}

/* This also undoes a part of start_port(). */
static void close_port(struct ib_mad_port *port)
{
	if (!IS_ERR_OR_NULL(port->qp)) {
		ib_mad_send_flush(port);
		ib_qp_drain(port->qp);
	}
	ib_mad_send_stop(port);
	ib_mad_recv_stop(port);
	ib_object_destroy(port->qp);
	ib_object_destroy(port->cq);
	ib_object_destroy(port->pd);
	free_buffers(port, port->sends, MAD_SEND_BUFFERS);
	free_buffers(port, port->recvs, MAD_RECV_BUFFERS);
	dma_pool_destroy(port->pool);
	kvfree(port);
}

static struct ib_mad_port *open_port(struct ib_device *ibdev, u32 number)
{
	struct ib_mad_port *port = kvzalloc(sizeof(*port), GFP_KERNEL);
	int err;

	if (!port)
		return ERR_PTR(-ENOMEM);
	port->ibdev = ibdev;
	port->number = number;
	port->counters = ibdev->ports[number - 1].mad_counters;
	port->wq = mad_wq;
	mutex_init(&port->agents_lock);
	xa_init_flags(&port->agents, XA_FLAGS_ALLOC1);
	INIT_LIST_HEAD(&port->servers);
	ib_mad_recv_init(port);
	ib_mad_send_init(port);
	err = start_port(port);
	if (err) {
		close_port(port);
		return ERR_PTR(err);
	}
	return port;
}

static int add_agent(struct ib_mad_port *port, struct ib_mad_agent *agent)
{
	int err;

	guard(mutex)(&port->agents_lock);
	if (ib_mad_find_server(port, &agent->attr))
		return ib_refuse(port->ibdev, -EBUSY, "a method of class %u has an agent",
				 agent->attr.mgmt_class);
	err = xa_alloc_cyclic(&port->agents, &agent->number, agent, xa_limit_31b, &port->next_agent,
			      GFP_KERNEL);
	if (err < 0)
		return err;
	agent->port = port;
	INIT_LIST_HEAD(&agent->link);
	if (!bitmap_empty(agent->attr.methods, IB_MAD_METHODS))
		list_add(&agent->link, &port->servers);
	return 0;
}

static void close_if_unused(struct ib_port *owner)
{
	lockdep_assert_held(&owner->mad_lock);
	if (xa_empty(&owner->mad->agents)) {
		close_port(owner->mad);
		owner->mad = NULL;
	}
}

/**
 * ib_mad_agent_create() - start to send and receive MADs on one port
 * @ibdev: a device to which the caller is attached as a client
 * @attr: the request
 *
 * Context: A port's first agent waits for the card to make QP 1.
 * Return: the agent, or an error pointer: -EBUSY if another serves one of the methods.
 */
struct ib_mad_agent *ib_mad_agent_create(struct ib_device *ibdev,
					 const struct ib_mad_agent_attr *attr)
{
	struct ib_mad_agent *agent __free(kfree) = kzalloc(sizeof(*agent), GFP_KERNEL);
	struct ib_mad_port *port;
	struct ib_port *owner;
	int err;

	if (!ibdev->verbs || !ib_port_has_queues(ibdev, attr->port))
		return ERR_PTR(ib_refuse(ibdev, -EINVAL, "port %u has no QP 1", attr->port));
	if (!agent)
		return ERR_PTR(-ENOMEM);
	agent->attr = *attr;
	owner = &ibdev->ports[attr->port - 1];

	guard(mutex_noio)(&owner->mad_lock);
	port = owner->mad ?: open_port(ibdev, attr->port);
	if (IS_ERR(port))
		return ERR_CAST(port);
	owner->mad = port;
	err = add_agent(port, agent);
	close_if_unused(owner);
	return err ? ERR_PTR(err) : no_free_ptr(agent);
}
EXPORT_SYMBOL_GPL(ib_mad_agent_create);

/**
 * ib_mad_agent_destroy() - undo ib_mad_agent_create(), before &ib_client.remove returns
 * @agent: an agent whose requests are all cancelled
 *
 * What it has sent still goes out, unless the card has stopped.
 *
 * Context: Waits for &ib_mad_agent_attr.receive.
 */
void ib_mad_agent_destroy(struct ib_mad_agent *agent)
{
	struct ib_mad_port *port = agent->port;
	struct ib_port *owner = &port->ibdev->ports[port->number - 1];

	guard(mutex_noio)(&owner->mad_lock);
	scoped_guard(mutex, &port->agents_lock) {
		xa_erase(&port->agents, agent->number);
		list_del(&agent->link);
	}
	kfree(agent);
	close_if_unused(owner);
}
EXPORT_SYMBOL_GPL(ib_mad_agent_destroy);

/**
 * ib_mad_agent_tid() - make a transaction ID whose response comes to an agent
 * @agent: the agent
 * @number: its own number for the request
 *
 * Return: the ID, whose lower half is @number.
 */
__be64 ib_mad_agent_tid(const struct ib_mad_agent *agent, u32 number)
{
	return cpu_to_be64((u64)agent->number << 32 | number);
}
EXPORT_SYMBOL_GPL(ib_mad_agent_tid);

int ib_mad_init(void)
{
	mad_wq = alloc_workqueue("ib_mad", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return mad_wq ? 0 : -ENOMEM;
}

void ib_mad_exit(void)
{
	destroy_workqueue(mad_wq);
}
