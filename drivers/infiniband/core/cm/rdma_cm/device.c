// SPDX-License-Identifier: GPL-2.0
/* Devices that come and go under the ids that use them, and bonds that fail over. */
#include <linux/netdevice.h>
#include <linux/noio.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/unaligned.h>
#include <linux/wait_bit.h>
#include <rdma/ib_client.h>
#include <rdma/ib_port.h>

#include "cma.h"

struct cma_device {
	struct list_head link;
	struct ib_device *ibdev;
	struct list_head ids;
	struct list_head views;
	u32 num_awaited; /* of its ids; see withdraw_device() */
	u32 num_ports;
	struct cma_defaults defaults[] __counted_by(num_ports);
};

/* A listener on all addresses, as "rdma res" shows it on one device */
struct cma_view {
	struct list_head id_link;
	struct list_head device_link;
	struct ib_cm_resource resource;
};

static DEFINE_MUTEX(devices_lock); /* over these lists, the devices' and their defaults */
static LIST_HEAD(devices);
static LIST_HEAD(listeners_on_all);

static int show(struct ib_cm_resource *resource, const struct cma_id *id, struct ib_device *ibdev,
		u32 port)
{
	int err;

	guard(noio)();
	err = ib_resource_add(&resource->res, ibdev, IB_RES_CM_ID, NULL, id->pid, id->module);
	if (err)
		return err;
	resource->info = &id->info;
	resource->port = port;
	ib_resource_show(&resource->res);
	return 0;
}

static void hide(struct ib_cm_resource *resource)
{
	ib_resource_hide(&resource->res);
	ib_resource_remove(&resource->res);
}

/* The id takes the caller's reference to @sgid, which may be NULL, even if this fails. */
static int attach(struct cma_id *id, struct cma_device *device, u32 port, const struct ib_gid *sgid)
{
	struct net_device *netdev;
	int err = show(&id->resource, id, device->ibdev, port);

	lockdep_assert_held(&id->lock);
	lockdep_assert_held(&devices_lock);
	if (err) {
		ib_gid_put(sgid);
		return err;
	}
	netdev = sgid ? ib_gid_get_netdev(sgid) : NULL;
	id->ifindex = netdev ? netdev->ifindex : 0;
	dev_put(netdev);
	id->device = device;
	id->id.ibdev = device->ibdev;
	id->port = port;
	id->path.av.sgid = sgid;
	id->path.av.pkey_index = max(ib_port_find_pkey(device->ibdev, port, id->pkey), 0);
	id->path.pkey = id->pkey;
	list_add_tail(&id->device_link, &device->ids);
	return 0;
}

static bool may_use(const struct cma_id *id, const struct cma_device *device, u32 port,
		    bool must_send)
{
	return ib_device_is_visible(device->ibdev, id->info.net) &&
	       device->ibdev->attr.is_infiniband == cma_is_af_ib(id) &&
	       ib_port_find_pkey(device->ibdev, port, id->pkey) >= 0 &&
	       (!must_send || ib_port_can_send(device->ibdev, port));
}

/* With no @key, the first port will do. */
static int attach_to_first(struct cma_id *id, struct ib_gid_key *key, bool must_send)
{
	struct cma_device *device;

	list_for_each_entry(device, &devices, link) {
		for (u32 port = 1; port <= device->num_ports; port++) {
			const struct ib_gid *sgid;

			if (!may_use(id, device, port, must_send))
				continue;
			if (!key)
				return attach(id, device, port, NULL);
			key->type = device->defaults[port - 1].gid_type;
			sgid = ib_gid_find(device->ibdev, port, key);
			if (sgid)
				return attach(id, device, port, sgid);
		}
	}
	return -ENODEV;
}

/* Of several ports, one that can send is the best. */
static int attach_to_best(struct cma_id *id, struct ib_gid_key *key)
{
	int err;

	guard(mutex)(&devices_lock);
	err = attach_to_first(id, key, true);
	return err == -ENODEV ? attach_to_first(id, key, false) : err;
}

/* @ifindex may be 0, for any netdev. */
int cma_attach_by_address(struct cma_id *id, const struct in6_addr *addr, int ifindex)
{
	struct ib_gid_key key = { .addr = *addr, .net = id->info.net, .ifindex = ifindex };

	if (cma_is_af_ib(id))
		key = (struct ib_gid_key){ *addr, .vlan = IB_NO_VLAN };
	return attach_to_best(id, &key);
}

static bool is_on_subnet(const struct cma_device *device, const struct in6_addr *gid)
{
	struct ib_port_attr port;

	ib_port_query(device->ibdev, 1, &port);
	return port.subnet_prefix == get_unaligned_be64(gid);
}

/* Take the first GID of the first active InfiniBand port on the subnet of @dest, if given. */
int cma_attach_to_subnet(struct cma_id *id, const struct in6_addr *dest)
{
	struct cma_device *device;

	guard(mutex)(&devices_lock);
	list_for_each_entry(device, &devices, link) {
		const struct ib_gid *sgid;

		if (!may_use(id, device, 1, true) || (dest && !is_on_subnet(device, dest)))
			continue;
		sgid = ib_gid_get(device->ibdev, 1, 0, id->info.net);
		if (!IS_ERR(sgid))
			return attach(id, device, 1, sgid);
	}
	return -EADDRNOTAVAIL;
}

/* The id gets a device, but no GID. */
int cma_attach_to_any(struct cma_id *id)
{
	return attach_to_best(id, NULL);
}

int cma_attach_to_request(struct cma_id *id, const struct ib_cm_request *request)
{
	const struct ib_gid *sgid = request->path->av.sgid;
	struct cma_device *device;

	guard(mutex)(&devices_lock);
	list_for_each_entry(device, &devices, link)
		if (device->ibdev == request->ibdev)
			return attach(id, device, sgid->port, ib_gid_hold(sgid));
	return -ENODEV;
}

/* A listener that cannot be shown for lack of memory still listens. */
static void add_view(struct cma_id *id, struct cma_device *device)
{
	struct mem_cgroup *memcg;
	struct cma_view *view;

	if (!ib_device_is_visible(device->ibdev, id->info.net) ||
	    device->ibdev->attr.is_infiniband != cma_is_af_ib(id))
		return;
	memcg = set_active_memcg(id->listener.memcg);
	view = kzalloc(sizeof(*view), GFP_NOWAIT | (id->listener.gfp & __GFP_ACCOUNT));
	set_active_memcg(memcg);
	if (!view || show(&view->resource, id, device->ibdev, 0)) {
		kfree(view);
		return;
	}
	list_add(&view->id_link, &id->views);
	list_add(&view->device_link, &device->views);
}

static void remove_view(struct cma_view *view)
{
	hide(&view->resource);
	list_del(&view->id_link);
	list_del(&view->device_link);
	kfree(view);
}

/* For a listener that has no device of its own. It outlives any device. */
void cma_attach_to_all(struct cma_id *id)
{
	struct cma_device *device;

	guard(mutex)(&devices_lock);
	list_add_tail(&id->device_link, &listeners_on_all);
	list_for_each_entry(device, &devices, link)
		add_view(id, device);
}

static void stop_awaiting(struct cma_id *id)
{
	struct cma_device *device = id->awaited_by;

	lockdep_assert_held(&devices_lock);
	if (!device)
		return;
	id->awaited_by = NULL;
	/* The waiter must see the count if we do not see the waiter. */
	smp_store_mb(device->num_awaited, device->num_awaited - 1);
	wake_up_var(&device->num_awaited);
}

void cma_note_withdrawal(struct cma_id *id)
{
	guard(mutex)(&devices_lock);
	stop_awaiting(id);
}

/* This undoes any of the above, or nothing. */
void cma_detach(struct cma_id *id)
{
	struct cma_device *device = id->device;
	struct cma_view *view, *next;

	if (device)
		hide(&id->resource);
	ib_gid_put(id->path.av.sgid);
	id->path = (struct ib_cm_path){};
	id->device = NULL;
	id->id.ibdev = NULL;
	id->port = 0;

	guard(mutex)(&devices_lock);
	stop_awaiting(id);
	list_del_init(&id->device_link);
	list_for_each_entry_safe(view, next, &id->views, id_link)
		remove_view(view);
	if (device && list_empty(&device->ids)) {
		/* The waiter must see the empty list if we do not see the waiter. */
		smp_mb();
		wake_up_var(device);
	}
}

/* The type of service of an id that has a device */
u8 cma_tos(const struct cma_id *id)
{
	return id->tos < 0 ? READ_ONCE(id->device->defaults[id->port - 1].tos) : id->tos;
}

static struct cma_device *find_by_name(const char *name)
{
	struct cma_device *device;

	lockdep_assert_held(&devices_lock);
	list_for_each_entry(device, &devices, link)
		if (!strcmp(device->ibdev->name, name))
			return device;
	return NULL;
}

int cma_count_ports(const char *name)
{
	struct cma_device *device;

	guard(mutex)(&devices_lock);
	device = find_by_name(name);
	return device ? device->num_ports : -ENODEV;
}

/* The name may be another device's by now, with fewer ports. InfiniBand has nothing to set. */
static struct cma_defaults *find_defaults(const char *name, u32 port)
{
	struct cma_device *device = find_by_name(name);

	if (!device || port > device->num_ports || device->ibdev->attr.is_infiniband)
		return NULL;
	return &device->defaults[port - 1];
}

int cma_get_defaults(const char *name, u32 port, struct cma_defaults *result)
{
	struct cma_defaults *defaults;

	guard(mutex)(&devices_lock);
	defaults = find_defaults(name, port);
	if (!defaults)
		return -ENODEV;
	*result = *defaults;
	return 0;
}

int cma_set_default_tos(const char *name, u32 port, u8 tos)
{
	struct cma_defaults *defaults;

	guard(mutex)(&devices_lock);
	defaults = find_defaults(name, port);
	if (!defaults)
		return -ENODEV;
	WRITE_ONCE(defaults->tos, tos);
	return 0;
}

int cma_set_default_gid_type(const char *name, u32 port, u8 gid_type)
{
	struct cma_defaults *defaults;

	guard(mutex)(&devices_lock);
	defaults = find_defaults(name, port);
	if (!defaults)
		return -ENODEV;
	if (!(find_by_name(name)->ibdev->attr.gid_types & BIT(gid_type)))
		return -EINVAL;
	defaults->gid_type = gid_type;
	return 0;
}

static void *add_device(struct ib_client *client, struct ib_device *ibdev)
{
	u32 num_ports = ib_count_transport_ports(ibdev);
	struct cma_device *device;
	struct cma_id *id;

	if (!num_ports)
		return NULL;
	device = kzalloc(struct_size(device, defaults, num_ports), GFP_KERNEL);
	if (!device)
		return ERR_PTR(-ENOMEM);
	device->ibdev = ibdev;
	device->num_ports = num_ports;
	INIT_LIST_HEAD(&device->ids);
	INIT_LIST_HEAD(&device->views);
	/* The last type is the newest. */
	for (u32 i = 0; i < num_ports; i++)
		device->defaults[i].gid_type = __fls(ibdev->attr.gid_types);

	guard(mutex)(&devices_lock);
	list_add_tail(&device->link, &devices);
	list_for_each_entry(id, &listeners_on_all, device_link)
		add_view(id, device);
	return device;
}

/* NVMe ignores a lost connection once its remove() has begun, so this waits for the handlers. */
static void withdraw_device(void *data)
{
	struct cma_device *device = data;
	struct cma_id *id;

	scoped_guard(mutex, &devices_lock) {
		list_for_each_entry(id, &device->ids, device_link) {
			if (!id->module)
				continue;
			id->awaited_by = device;
			device->num_awaited++;
			cma_raise(id, CMA_NEWS_WITHDRAWAL);
		}
	}
	wait_var_event(&device->num_awaited, !READ_ONCE(device->num_awaited));
}

/* Each id leaves the device from its own worker, once its handler has had the event. */
static void remove_device(void *data)
{
	struct cma_device *device = data;
	struct cma_view *view, *next;
	struct cma_id *id;

	scoped_guard(mutex, &devices_lock) {
		list_del(&device->link);
		list_for_each_entry_safe(view, next, &device->views, device_link)
			remove_view(view);
		list_for_each_entry(id, &device->ids, device_link)
			cma_raise(id, CMA_NEWS_REMOVAL);
	}
	wait_var_event(device, list_empty(&device->ids));
	/* The last id may not have dropped the lock yet. */
	guard(mutex)(&devices_lock);
	kfree(device);
}

static int netdev_event(struct notifier_block *nb, unsigned long event, void *info)
{
	const struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct cma_device *device;
	struct cma_id *id;

	if (event != NETDEV_BONDING_FAILOVER)
		return NOTIFY_DONE;
	guard(mutex)(&devices_lock);
	list_for_each_entry(device, &devices, link) {
		list_for_each_entry(id, &device->ids, device_link) {
			if (id->ifindex != netdev->ifindex ||
			    !net_eq(id->info.net, dev_net(netdev)))
				continue;
			atomic_inc(&id->failovers);
			cma_raise(id, CMA_NEWS_FAILOVER);
		}
	}
	return NOTIFY_DONE;
}

static struct notifier_block netdev_nb = { .notifier_call = netdev_event };
static struct ib_client client = {
	.name = "cma",
	.add = add_device,
	.withdraw = withdraw_device,
	.remove = remove_device,
};

int cma_devices_init(void)
{
	int err = register_netdevice_notifier(&netdev_nb);

	if (err)
		return err;
	err = ib_client_register(&client);
	if (err)
		unregister_netdevice_notifier(&netdev_nb);
	return err;
}

void cma_devices_exit(void)
{
	ib_client_unregister(&client);
	unregister_netdevice_notifier(&netdev_nb);
}
