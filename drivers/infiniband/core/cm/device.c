// SPDX-License-Identifier: GPL-2.0
/* Devices that come and go, and addresses that change, under the ids that use them. */
#include <linux/slab.h>
#include <rdma/ib_client.h>

#include "cm.h"

LIST_HEAD(cm_ports);

/* A bond has moved to another member. @net is only ever compared. */
struct failover {
	struct work_struct work;
	const struct net *net;
	int ifindex;
};

/* The index of the netdev that has the id's address, or 0 */
static int netdev_index(const struct cm_id *id)
{
	struct net_device *netdev = ib_gid_get_netdev(id->link.source);
	int ifindex = netdev ? netdev->ifindex : 0;

	dev_put(netdev);
	return ifindex;
}

static void look_for_lost_addresses(struct work_struct *work)
{
	struct cm_port *port = container_of(work, struct cm_port, gid_work);
	unsigned long handle;
	struct cm_id *id;

	guard(mutex)(&cm_lock);
	xa_for_each(&cm_ids, handle, id) {
		bool lost = id->link.port == port ? !netdev_index(id) : id->address_lost;

		if (lost && !id->address_lost)
			cm_raise(id, CM_EVENT_ADDR_CHANGE, 0);
		id->address_lost = lost;
	}
}

static int device_event(struct notifier_block *nb, unsigned long type, void *data)
{
	if (type == IB_EVENT_GID_CHANGE)
		queue_work(cm_workqueue, &container_of(nb, struct cm_port, event_nb)->gid_work);
	return NOTIFY_DONE;
}

static void report_failover(struct work_struct *work)
{
	struct failover *failover __free(kfree) = container_of(work, struct failover, work);
	unsigned long handle;
	struct cm_id *id;

	guard(mutex)(&cm_lock);
	xa_for_each(&cm_ids, handle, id)
		if (id->link.port && id->info.net == failover->net &&
		    netdev_index(id) == failover->ifindex)
			cm_raise(id, CM_EVENT_ADDR_CHANGE, 0);
}

static int netdev_event(struct notifier_block *nb, unsigned long event, void *info)
{
	const struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct failover *failover;

	if (event != NETDEV_BONDING_FAILOVER)
		return NOTIFY_DONE;
	failover = kmalloc(sizeof(*failover), GFP_KERNEL);
	if (failover) {
		INIT_WORK(&failover->work, report_failover);
		failover->net = dev_net(netdev);
		failover->ifindex = netdev->ifindex;
		queue_work(cm_workqueue, &failover->work);
	}
	return NOTIFY_DONE;
}

static void *add_device(struct ib_device *ibdev)
{
	struct cm_port *port;
	unsigned long handle;
	struct cm_id *id;
	int err;

	if (!ibdev->mad)
		return NULL;
	port = kzalloc(sizeof(*port), GFP_KERNEL);
	if (!port)
		return ERR_PTR(-ENOMEM);
	port->ibdev = ibdev;
	port->number = 1;
	err = cm_port_open(port);
	if (err) {
		kfree(port);
		return ERR_PTR(err);
	}
	INIT_WORK(&port->gid_work, look_for_lost_addresses);
	port->event_nb.notifier_call = device_event;
	atomic_notifier_chain_register(&ibdev->events, &port->event_nb);

	guard(mutex)(&cm_lock);
	list_add_tail(&port->link, &cm_ports);
	/* A listener that cannot be shown for lack of memory still listens. */
	xa_for_each(&cm_ids, handle, id)
		if (id->state == CM_LISTENING && !id->link.port &&
		    ib_device_is_visible(ibdev, id->info.net))
			cm_id_show(id, port);
	return port;
}

/* The peer is told while the device still works. The id is then good only for destroying. */
static void take_away(struct cm_id *id)
{
	if (id->listener)
		return cm_id_destroy(id);
	cm_abandon(id);
	cm_id_detach(id);
	hlist_del_init(&id->bound);
	cm_set_state(id, CM_REMOVED);
	cm_raise(id, CM_EVENT_DEVICE_REMOVAL, 0);
}

static void remove_device(void *data)
{
	struct cm_port *port = data;
	unsigned long handle;
	struct cm_id *id;

	atomic_notifier_chain_unregister(&port->ibdev->events, &port->event_nb);
	disable_work_sync(&port->gid_work);
	scoped_guard(mutex, &cm_lock) {
		list_del_init(&port->link);
		xa_for_each(&cm_ids, handle, id) {
			if (id->link.port == port)
				take_away(id);
			else
				cm_id_hide(id, port);
		}
	}
	cm_port_close(port);
	kfree(port);
}

static struct notifier_block netdev_nb = { .notifier_call = netdev_event };

static struct ib_client client = {
	.name = "rdma_cm",
	.add = add_device,
	.remove = remove_device,
	.chardev.abi_version = RDMA_USER_CM_ABI_VERSION,
};

int cm_devices_init(const struct device *chardev)
{
	int err = register_netdevice_notifier(&netdev_nb);

	if (err)
		return err;
	client.chardev.dev = chardev;
	err = ib_client_register(&client);
	if (err)
		unregister_netdevice_notifier(&netdev_nb);
	return err;
}

void cm_devices_exit(void)
{
	ib_client_unregister(&client);
	unregister_netdevice_notifier(&netdev_nb);
}
