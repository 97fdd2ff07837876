// SPDX-License-Identifier: GPL-2.0
/* What clients see of a device, and its events. */
#include "bridge.h"

#include <linux/wait_bit.h>
#include <rdma/ib_client.h>

#include "init.h"

#define REMINDER_INTERVAL (30 * HZ)

assert_same(IB_EVENT_COMM_EST);
assert_same(IB_EVENT_WQ_FATAL);

static DEFINE_XARRAY(devices); /* by their index */

/* Gives a reference, for put_device(), or NULL. */
struct bridge_device *bridge_device_find(u32 index)
{
	struct bridge_device *device;

	guard(spinlock)(&devices.xa_lock);
	device = xa_load(&devices, index);
	if (!device)
		return NULL;
	get_device(&device->abi.dev);
	/* udev renames a device soon after it appears. Clients print the name. */
	strscpy(device->abi.name, device->native->name);
	return device;
}

static void free_device(struct device *dev)
{
	struct bridge_device *device = container_of(dev, struct bridge_device, abi.dev);

	put_device(dev->parent);
	put_device(device->abi.dma_device);
	kfree(device);
}

/* Keep the device from being removed, unless it has been. */
bool bridge_device_use(struct upstream_ib_device *abi)
{
	return refcount_inc_not_zero(&to_bridge(device, abi)->users);
}

void bridge_device_unuse(struct upstream_ib_device *abi)
{
	refcount_t *users = &to_bridge(device, abi)->users;

	if (refcount_dec_and_test(users))
		wake_up_var(users);
}

/* For a device that is in use */
struct ib_caller bridge_caller(struct upstream_ib_device *abi, const char *module)
{
	return (struct ib_caller){ .ibdev = to_bridge(device, abi)->native, .module = module };
}

void ib_register_event_handler(struct ib_event_handler *handler)
{
	guard(rwsem_write)(&handler->device->event_handler_rwsem);
	list_add_tail(&handler->list, &handler->device->event_handler_list);
}
EXPORT_SYMBOL_GPL(ib_register_event_handler);

void ib_unregister_event_handler(struct ib_event_handler *handler)
{
	guard(rwsem_write)(&handler->device->event_handler_rwsem);
	list_del(&handler->list);
}
EXPORT_SYMBOL_GPL(ib_unregister_event_handler);

static void deliver_event(struct bridge_events *events, const struct ib_event *event)
{
	struct upstream_ib_device *abi = &container_of(events, struct bridge_device, events)->abi;
	struct upstream_ib_event theirs = { .device = abi,
					    .element.port_num = event->port,
					    .event = (int)event->type };
	struct ib_event_handler *handler;

	guard(rwsem_read)(&abi->event_handler_rwsem);
	list_for_each_entry(handler, &abi->event_handler_list, list)
		handler->handler(handler, &theirs);
}

static int take_event(struct notifier_block *nb, unsigned long type, void *event)
{
	struct bridge_device *device = container_of(nb, struct bridge_device, event_nb);

	if (!list_empty(&device->abi.event_handler_list))
		bridge_events_raise(&device->events, event);
	return NOTIFY_DONE;
}

/* Clients do without what is left at 0, such as T10-PI and regions with gaps. */
static struct upstream_ib_device_attr describe(const struct ib_device_attr *attr)
{
	const struct ib_limits *limits = &attr->limits;

	return (struct upstream_ib_device_attr){
		.fw_ver = attr->fw_ver,
		.sys_image_guid = attr->sys_image_guid,
		.vendor_id = attr->vendor_id,
		.vendor_part_id = attr->vendor_part_id,
		.hw_ver = attr->hw_ver,
		.device_cap_flags = limits->max_fast_reg_pages ? IB_DEVICE_MEM_MGT_EXTENSIONS : 0,
		.max_pd = limits->max_pd,
		.max_mr = limits->max_mr,
		.max_mr_size = (u64)limits->max_fast_reg_pages * IB_MR_PAGE_SIZE,
		.page_size_cap = IB_MR_PAGE_SIZE,
		.max_fast_reg_page_list_len = limits->max_fast_reg_pages,
		.max_cq = limits->max_cq,
		.max_cqe = limits->max_cqe - 2 * IB_DRAIN_WRS,
		.max_qp = limits->max_qp,
		.max_qp_wr = limits->max_qp_wr - IB_DRAIN_WRS,
		.max_send_sge = limits->max_sge,
		.max_recv_sge = limits->max_sge,
		.max_sge_rd = limits->max_sge,
		.max_qp_rd_atom = limits->max_qp_rd_atom,
		.max_qp_init_rd_atom = limits->max_qp_init_rd_atom,
		.max_srq = limits->max_srq,
		.max_srq_wr = limits->max_srq_wr,
		.max_srq_sge = limits->max_srq_sge,
		.local_ca_ack_delay = limits->ack_delay,
	};
}

static void fill_abi(struct bridge_device *device, u32 num_ports)
{
	struct upstream_ib_device *abi = &device->abi;
	struct ib_device *ibdev = device->native;

	abi->ops = bridge_device_ops;
	abi->attrs = describe(&ibdev->attr);
	abi->index = ibdev->index;
	abi->node_type = RDMA_NODE_IB_CA;
	abi->node_guid = ibdev->attr.node_guid;
	abi->num_comp_vectors = ibdev->attr.num_comp_vectors;
	abi->dma_device = get_device(ibdev->dma_device);
	/* It is never added. Clients only hold it, and ask for its name and its parent. */
	device_initialize(&abi->dev);
	abi->dev.release = free_device;
	abi->dev.init_name = abi->name;
	abi->dev.parent = get_device(ibdev->parent);
	xa_init(&abi->client_data);
	init_rwsem(&abi->event_handler_rwsem);
	INIT_LIST_HEAD(&abi->event_handler_list);

	abi->phys_port_cnt = num_ports;
	abi->port_data = device->ports;
	for (u32 port = 1; port <= num_ports; port++)
		device->ports[port].immutable.core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
}

static void *add_device(struct ib_client *client, struct ib_device *ibdev)
{
	/* Its clients connect by IP address, and an InfiniBand port has none. */
	u32 num_ports = ibdev->attr.is_infiniband ? 0 : ib_count_transport_ports(ibdev);
	struct bridge_device *device;
	int err;

	if (!num_ports)
		return NULL;
	device = kzalloc(struct_size(device, ports, num_ports + 1), GFP_KERNEL);
	if (!device)
		return ERR_PTR(-ENOMEM);
	device->native = ibdev;
	refcount_set(&device->users, 1);
	bridge_events_init(&device->events, deliver_event);
	fill_abi(device, num_ports);

	err = xa_insert(&devices, ibdev->index, device, GFP_KERNEL);
	if (err) {
		put_device(&device->abi.dev);
		return ERR_PTR(err);
	}
	device->event_nb.notifier_call = take_event;
	blocking_notifier_chain_register(&ibdev->events, &device->event_nb);
	return device;
}

static void withdraw_device(void *data)
{
	struct bridge_device *device = data;

	WRITE_ONCE(device->withdrawn, true);
}

/*
 * What to tell a client when a step towards a connection has failed with @err. NFS connects again
 * at once when its device begins to go. It goes on trying after -ENETDOWN, but passes most other
 * errors to the programs whose I/O is waiting. @abi may be NULL.
 */
int bridge_error(struct upstream_ib_device *abi, int err)
{
	bool has_failed = err == -EIO || err == -ENXIO || err == -ENODEV;
	bool is_going = abi && READ_ONCE(to_bridge(device, abi)->withdrawn);

	return err && (has_failed || is_going) ? -ENETDOWN : err;
}

/* Clients have been told by now, but upstream lets them free their objects afterwards. */
static void remove_device(void *data)
{
	struct bridge_device *device = data;

	xa_erase(&devices, device->native->index);
	bridge_device_unuse(&device->abi);
	while (!wait_var_event_timeout(&device->users, !refcount_read(&device->users),
				       REMINDER_INTERVAL))
		ib_warn(device->native, "waiting for kernel modules to free %u PDs and CQs\n",
			refcount_read(&device->users));

	blocking_notifier_chain_unregister(&device->native->events, &device->event_nb);
	bridge_events_stop(&device->events);
	put_device(&device->abi.dev);
}

static struct ib_client client = {
	.name = "bridge",
	.add = add_device,
	.withdraw = withdraw_device,
	.remove = remove_device,
};

/*
 * A device leaves its clients in the reverse order of their registration. This one comes before
 * rdma_cm's, so it leaves the storage modules, then their ids, and only then the bridge.
 */
int bridge_init(void)
{
	int err = bridge_events_wq_create();

	if (err)
		return err;
	err = ib_client_register(&client);
	if (err)
		bridge_events_wq_destroy();
	return err;
}

void bridge_exit(void)
{
	ib_client_unregister(&client);
	bridge_events_wq_destroy();
}
