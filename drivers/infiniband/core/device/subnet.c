// SPDX-License-Identifier: GPL-2.0
/*
 * An InfiniBand port's state and tables belong to its subnet manager. Whatever the driver says has
 * happened, a worker reads them all again and raises an event for each difference.
 */
#include <linux/noio.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "device/port.h"
#include "device/subnet.h"
#include "gid/gid.h"
#include "mad/agent.h"
#include "sa/sa.h"

#define RETRY_DELAY HZ

struct snapshot {
	struct ib_port_status status;
	u16 pkeys[IB_MAX_PKEYS];
	struct in6_addr gids[];
};

/**
 * ib_subnet_changed() - have the core read an InfiniBand port again
 * @ibdev: the device, which need not be registered
 * @change: what has happened
 *
 * Context: Any.
 */
void ib_subnet_changed(struct ib_device *ibdev, enum ib_subnet_change change)
{
	set_bit(change, &ibdev->subnet_changes);
	/* Pairs with ib_subnet_start(). */
	if (smp_load_acquire(&ibdev->has_subnet_work))
		mod_delayed_work(ib_gid_wq, &ibdev->subnet_work, 0);
}
EXPORT_SYMBOL_GPL(ib_subnet_changed);

/**
 * ib_port_set_caps() - tell the subnet which services an InfiniBand port offers
 * @ibdev: a device to which the caller is attached; nothing happens if it is of RoCE
 * @caps: a mask of &enum ib_uverbs_query_port_cap_flags
 * @on: whether to set or to clear them
 *
 * Context: Sleeps.
 * Return: 0 or the driver's error.
 */
int ib_port_set_caps(struct ib_device *ibdev, u32 caps, bool on)
{
	int err;

	if (!ibdev->attr.is_infiniband)
		return 0;
	err = ibdev->ops->set_port_caps(ibdev, caps, on);
	ib_subnet_changed(ibdev, IB_SUBNET_OTHER);
	return err;
}
EXPORT_SYMBOL_GPL(ib_port_set_caps);

/* The SM fills the tables before it makes the port active, so the state is read first. */
static int take_snapshot(struct ib_device *ibdev, struct snapshot *now)
{
	const struct ib_device_ops *ops = ibdev->ops;
	int err = ops->query_port_info(ibdev, &now->status.info);

	if (!err)
		err = ops->query_link(ibdev, &now->status);
	if (!err)
		err = ops->query_pkeys(ibdev, now->pkeys);
	if (!err)
		err = ops->query_gids(ibdev, now->gids);
	now->status.active = now->status.info.state >= IB_PORT_ACTIVE;
	now->status.subnet_prefix = get_unaligned_be64(now->gids);
	return err;
}

static bool store_pkeys(struct ib_device *ibdev, const u16 *pkeys)
{
	u16 *table = ibdev->ports->pkeys;

	guard(spinlock)(&ibdev->lock);
	if (!memcmp(table, pkeys, IB_MAX_PKEYS * sizeof(*pkeys)))
		return false;
	memcpy(table, pkeys, IB_MAX_PKEYS * sizeof(*pkeys));
	return true;
}

/* Only this worker changes the port's status, so it reads that without the lock. */
static void report_link_down(struct ib_device *ibdev)
{
	struct ib_port_status down = ibdev->ports->status;

	down.active = false;
	down.info.state = IB_PORT_DOWN;
	ib_update_ports(ibdev, &down);
}

static int refresh(struct ib_device *ibdev)
{
	struct snapshot *now __free(kfree) =
		kzalloc(struct_size(now, gids, ibdev->attr.gid_table_len), GFP_KERNEL);
	struct ib_port_status old;
	bool has_new_lid, reregister;
	int err;

	if (!now)
		return -ENOMEM;
	if (test_and_clear_bit(IB_SUBNET_LINK_DOWN, &ibdev->subnet_changes))
		report_link_down(ibdev);
	old = ibdev->ports->status;
	err = take_snapshot(ibdev, now);
	if (err)
		return err;

	if (ib_gid_table_store(ibdev->ports->gids, now->gids))
		ib_raise_event(ibdev, IB_EVENT_GID_CHANGE, IB_ONLY_PORT);
	if (store_pkeys(ibdev, now->pkeys)) {
		ib_mad_pkeys_changed(ibdev, IB_ONLY_PORT);
		ib_raise_event(ibdev, IB_EVENT_PKEY_CHANGE, IB_ONLY_PORT);
	}
	has_new_lid = old.info.lid != now->status.info.lid || old.info.lmc != now->status.info.lmc;
	reregister = test_and_clear_bit(IB_SUBNET_REREGISTER, &ibdev->subnet_changes);
	ib_update_ports(ibdev, &now->status);
	if (has_new_lid)
		ib_raise_event(ibdev, IB_EVENT_LID_CHANGE, IB_ONLY_PORT);
	if (reregister)
		ib_raise_event(ibdev, IB_EVENT_CLIENT_REREGISTER, IB_ONLY_PORT);
	if (now->status.active && (reregister || !old.active))
		ib_sa_rejoin(ibdev->ports->sa);
	return 0;
}

static void subnet_work(struct work_struct *work)
{
	struct ib_device *ibdev = container_of(work, struct ib_device, subnet_work.work);

	guard(noio)();
	if (refresh(ibdev))
		queue_delayed_work(ib_gid_wq, &ibdev->subnet_work, RETRY_DELAY);
}

/* A description that the user has set outlasts a reset. Otherwise the card has its own. */
static int share_node_desc(struct ib_device *ibdev)
{
	char desc[IB_NODE_DESC_MAX] __nonstring;

	if (!*ibdev->node_desc)
		return ibdev->ops->query_node_desc(ibdev, ibdev->node_desc);
	strtomem_pad(desc, ibdev->node_desc, 0);
	return ibdev->ops->set_node_desc(ibdev, desc);
}

int ib_subnet_start(struct ib_device *ibdev)
{
	struct ib_port *port = ibdev->ports;
	int err;

	if (!ibdev->attr.is_infiniband)
		return 0;
	port->pkeys = kcalloc(IB_MAX_PKEYS, sizeof(*port->pkeys), GFP_KERNEL);
	if (!port->pkeys)
		return -ENOMEM;
	err = share_node_desc(ibdev) ?: ib_sa_start(ibdev) ?: refresh(ibdev);
	if (err)
		return err;
	INIT_DELAYED_WORK(&ibdev->subnet_work, subnet_work);
	/* From here on the driver's events start the worker. One may have come already. */
	smp_store_release(&ibdev->has_subnet_work, true);
	ib_subnet_changed(ibdev, IB_SUBNET_OTHER);
	return 0;
}

void ib_subnet_stop(struct ib_device *ibdev)
{
	if (ibdev->has_subnet_work)
		disable_delayed_work_sync(&ibdev->subnet_work);
	ib_sa_stop(ibdev);
	kfree(ibdev->ports->pkeys);
	ibdev->ports->pkeys = NULL;
}
