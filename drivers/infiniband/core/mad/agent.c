// SPDX-License-Identifier: GPL-2.0
/* Agents, and the QPs that the agents of a port share. */
#include <linux/noio.h>
#include <linux/slab.h>

#include "device/port.h"
#include "mad/agent.h"
#include "mad/mad.h"

static struct workqueue_struct *mad_wq;

static void close_port(struct ib_mad_port *port)
{
	ib_mad_qps_stop(port);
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
	xa_init(&port->senders);
	INIT_LIST_HEAD(&port->servers);
	ib_mad_recv_init(port);
	ib_mad_send_init(port);
	err = ib_mad_qps_start(port);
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

/* This needs no lock: one worker alone calls it, while the SA's agent keeps the port open. */
void ib_mad_pkeys_changed(struct ib_device *ibdev, u32 port)
{
	ib_mad_qps_add_senders(ibdev->ports[port - 1].mad);
}

int ib_mad_init(void)
{
	mad_wq = alloc_workqueue("ib_mad", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return mad_wq ? 0 : -ENOMEM;
}

void ib_mad_exit(void)
{
	destroy_workqueue(mad_wq);
}
