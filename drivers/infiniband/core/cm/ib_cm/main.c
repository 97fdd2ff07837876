// SPDX-License-Identifier: GPL-2.0
/* Devices that come and go, and addresses that do, under the ids that use them. */
#include <linux/module.h>
#include <linux/slab.h>
#include <net/net_namespace.h>
#include <rdma/ib_client.h>
#include <rdma/ib_port.h>

#include "cm.h"

struct cm_device {
	struct notifier_block event_nb;
	u32 num_ports;
	struct cm_port ports[];
};

static bool has_address(const struct ib_gid *gid, const struct cm_ends *ends)
{
	int ifindex;
	struct net *net = ib_gid_get_net(gid, &ifindex);
	bool same = net && net->net_cookie == ends->net_cookie;

	if (net)
		put_net(net);
	return same;
}

/* After a reset, the SM will most likely give the port its old LID. */
static void follow_node(struct ib_cm_id *id, struct cm_port *port)
{
	const struct ib_gid *sgid;

	if (id->port || id->terms.local_guid != port->ibdev->attr.node_guid ||
	    !ib_port_can_send(port->ibdev, port->number))
		return;
	sgid = ib_gid_get(port->ibdev, port->number, 0, &init_net);
	if (IS_ERR(sgid))
		return;
	cm_id_attach(id, port, sgid);
	ib_gid_put(sgid);
}

/* Only an id whose DREQ is unanswered follows its address, since it has no QP to stay with. */
static void follow_address(struct ib_cm_id *id, struct cm_port *port)
{
	struct ib_gid_key key = { .addr = id->ends.local,
				  .type = id->gid_type,
				  .vlan = id->ends.vlan };
	const struct ib_gid *sgid;

	if (id->state != CM_DREQ_SENT)
		return;
	if (id->gid_type == IB_UVERBS_GID_TYPE_IB) {
		follow_node(id, port);
		return;
	}
	if (id->port == port && id->is_orphan && !has_address(id->path.av.sgid, &id->ends))
		cm_id_detach(id);
	if (id->port || !ib_port_can_send(port->ibdev, port->number))
		return;
	sgid = ib_gid_find(port->ibdev, port->number, &key);
	if (sgid && has_address(sgid, &id->ends))
		cm_id_attach(id, port, sgid);
	ib_gid_put(sgid);
}

static void address_work(struct work_struct *work)
{
	cm_visit_ids(follow_address, container_of(work, struct cm_port, address_work));
}

static int device_event(struct notifier_block *nb, unsigned long type, void *data)
{
	struct cm_device *device = container_of(nb, struct cm_device, event_nb);
	const struct ib_event *event = data;

	if ((type == IB_EVENT_GID_CHANGE || type == IB_EVENT_PORT_ACTIVE) && event->port >= 1 &&
	    event->port <= device->num_ports)
		queue_work(cm_wq, &device->ports[event->port - 1].address_work);
	return NOTIFY_DONE;
}

static int open_port(struct cm_port *port, struct ib_device *ibdev, u32 number)
{
	const struct ib_mad_agent_attr attr = {
		.port = number,
		.mgmt_class = IB_MAD_CLASS_CM,
		.class_version = CM_CLASS_VERSION,
		.methods = { BIT(IB_MAD_METHOD_SEND) },
		.receive = cm_receive,
		.data = port,
	};

	INIT_LIST_HEAD(&port->link);
	INIT_WORK(&port->address_work, address_work);
	port->ibdev = ibdev;
	port->number = number;
	port->agent = ib_mad_agent_create(ibdev, &attr);
	if (IS_ERR(port->agent))
		return PTR_ERR(port->agent);
	/* This only informs, so the port works without it. */
	ib_port_set_caps(ibdev, IB_UVERBS_PCF_CM_SUP, true);
	return 0;
}

/* The peer is told while the port still works. */
static void evict(struct ib_cm_id *id, struct cm_port *port)
{
	if (id->port == port)
		cm_id_step(id, CM_CLOSE, 0, NULL);
	if (id->port == port)
		cm_id_detach(id);
}

static void close_port(struct cm_port *port)
{
	ib_port_set_caps(port->ibdev, IB_UVERBS_PCF_CM_SUP, false);
	disable_work_sync(&port->address_work);
	cm_port_unlist(port);
	cm_visit_ids(evict, port);
	ib_mad_agent_destroy(port->agent);
}

static void free_device(struct cm_device *device)
{
	while (device->num_ports)
		close_port(&device->ports[--device->num_ports]);
	kfree(device);
}

static void *add_device(struct ib_client *client, struct ib_device *ibdev)
{
	u32 count = ib_count_transport_ports(ibdev);
	struct cm_device *device;

	if (!count)
		return NULL;
	device = kzalloc(struct_size(device, ports, count), GFP_KERNEL);
	if (!device)
		return ERR_PTR(-ENOMEM);
	for (; device->num_ports < count; device->num_ports++) {
		int err = open_port(&device->ports[device->num_ports], ibdev,
				    device->num_ports + 1);

		if (err) {
			free_device(device);
			return ERR_PTR(err);
		}
	}

	device->event_nb.notifier_call = device_event;
	blocking_notifier_chain_register(&ibdev->events, &device->event_nb);
	for (u32 i = 0; i < count; i++) {
		cm_port_list(&device->ports[i]);
		queue_work(cm_wq, &device->ports[i].address_work);
	}
	return device;
}

static void remove_device(void *data)
{
	struct cm_device *device = data;

	blocking_notifier_chain_unregister(&device->ports[0].ibdev->events, &device->event_nb);
	free_device(device);
}

static struct ib_client client = { .name = "ib_cm", .add = add_device, .remove = remove_device };

static int __init ib_cm_init(void)
{
	int err;

	/* Each listener whose cgroup is throttled keeps one worker asleep. */
	cm_wq = alloc_workqueue("ib_cm", WQ_UNBOUND | WQ_MEM_RECLAIM, WQ_MAX_ACTIVE);
	if (!cm_wq)
		return -ENOMEM;
	err = ib_client_register(&client);
	if (err)
		destroy_workqueue(cm_wq);
	return err;
}

/* All that is left are orphans that wait for a port. */
static void give_up(struct ib_cm_id *id, struct cm_port *unused)
{
	cm_id_end(id);
}

static void __exit ib_cm_exit(void)
{
	ib_client_unregister(&client);
	cm_visit_ids(give_up, NULL);
	destroy_workqueue(cm_wq);
}

module_init(ib_cm_init);
module_exit(ib_cm_exit);

MODULE_DESCRIPTION("InfiniBand communication management protocol");
MODULE_LICENSE("GPL");
