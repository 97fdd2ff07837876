// SPDX-License-Identifier: GPL-2.0
/*
 * The one owner of a card's LAG, its e-switches' state and its RDMA devices.
 *
 * Whatever may have changed, the same function runs: take a snapshot under RTNL, then move
 * firmware and the devices towards it. A step that fails is tried again later, from a new
 * snapshot. Only a bridge's FDB changes too often for that, and has a worker of its own.
 */
#include <linux/cleanup.h>
#include <linux/noio.h>
#include <linux/rtnetlink.h>
#include <linux/slab.h>

#include "card.h"
#include "en/netdev.h"
#include "eswitch/bridge.h"
#include "eswitch/eswitch.h"
#include "eswitch/rules.h"
#include "lag/lag.h"
#include "lag/policy.h"
#include "rdma/devices.h"
#include "workqueue.h"

#define RETRY_DELAY HZ
#define PARTNER_TIMEOUT (10 * HZ)

/* All cards share this lock, so nothing that can take long is done under it. */
static DEFINE_MUTEX(cards_lock);
static LIST_HEAD(cards);

static struct mlx5_eswitch *eswitch_of(const struct mlx5_card *card, int member)
{
	const struct mlx5_core_dev *dev = card->members[member].dev;

	return dev ? dev->eswitch : NULL;
}

/* The e-switches of a card with more than two ports each work alone. */
static struct mlx5_eswitch *other_eswitch(const struct mlx5_card *card, int member)
{
	return card->num_ports == 2 ? eswitch_of(card, !member) : NULL;
}

static void view_port(const struct mlx5_card_member *member, struct mlx5_lag_port_view *port)
{
	const struct mlx5_core_dev *dev = member->dev;

	port->usable = member->present && !mlx5_is_fenced(dev);
	if (!port->usable || mlx5_is_infiniband(&dev->info))
		return;

	port->uplink = (struct mlx5_uplink){
		.up = dev->port.link.up,
		.speed_mbps = dev->port.link.up ? dev->port.link.usable_mbps : 0,
		.link_mbps = dev->port.link.mbps,
		.lanes = dev->port.link.lanes,
		.netdev = dev->netdev,
		.mtu = dev->netdev->mtu,
	};
	port->switchdev = mlx5_is_switchdev(dev);
	port->isolated = dev->eswitch && !dev->eswitch->merged;
	port->has_vfs = dev->eswitch && dev->eswitch->num_vfs;
}

static void take_snapshot(struct mlx5_card *card, struct mlx5_lag_view *view)
{
	rtnl_lock();
	*view = (struct mlx5_lag_view){
		.num_ports = card->num_ports,
		.now = jiffies,
		.multiport = card->lag.multiport,
		.can_hash = card->members[0].present && card->members[0].dev->info.lag_hash,
	};
	for (u32 i = 0; i < card->num_ports; i++) {
		struct mlx5_eswitch *eswitch = eswitch_of(card, i);

		view_port(&card->members[i], &view->ports[i]);
		if (eswitch) {
			mlx5_eswitch_snapshot_links(eswitch);
			mlx5_bridge_snapshot_ports(eswitch);
		}
	}
	for (u32 i = 0; i < card->num_ports; i++)
		if (eswitch_of(card, i))
			mlx5_bridge_snapshot_fdb(eswitch_of(card, i), other_eswitch(card, i));
	mlx5_lag_view_bond(&card->lag, view);
	rtnl_unlock();
}

static int sync_eswitch(struct mlx5_card *card, int member, const struct mlx5_lag_view *view)
{
	const struct mlx5_lag_port_view *port = &view->ports[member];
	struct mlx5_eswitch *eswitch = eswitch_of(card, member);
	const struct mlx5_lag *lag = &card->lag;
	struct mlx5_egress egress = {
		.usable = port->usable,
		.uplink = lag->mode == MLX5_LAG_MODE_NONE ? port->uplink : lag->plan.uplink,
		.own = port->uplink,
		.bonded = mlx5_lag_mode_is_bond(lag->mode),
		.multiport = lag->mode == MLX5_LAG_MODE_MPESW,
		.in_firmware_lag = lag->step != MLX5_LAG_STEP_NONE,
	};
	int err;

	if (egress.in_firmware_lag && lag->created == MLX5_LAG_MODE_SRIOV &&
	    view->ports[!member].usable)
		egress.peer = card->members[!member].dev;
	/* A PF that has stopped only drops its rules, and has nothing to try again. */
	if (!egress.usable) {
		mlx5_eswitch_sync_rules(eswitch, &egress);
		return 0;
	}
	err = mlx5_eswitch_unpause_vfs(eswitch);
	err = mlx5_eswitch_sync_rules(eswitch, &egress) ?: err;
	return mlx5_eswitch_sync_links(eswitch, &egress) ?: err;
}

/* Traffic moves first, then the VFs and SFs learn of it, and our own RDMA users come last. */
void mlx5_card_sync(struct mlx5_card *card)
{
	struct mlx5_lag_view view;
	unsigned long delay;
	int err;

	guard(noio)();
	lockdep_assert_held(&card->lock);
	take_snapshot(card, &view);
	err = mlx5_lag_sync(&card->lag, &view);
	for (u32 i = 0; i < card->num_ports; i++)
		if (eswitch_of(card, i))
			err = sync_eswitch(card, i, &view) ?: err;
	err = mlx5_rdma_devices_sync(card, &view) ?: err;
	mlx5_lag_trace(&card->lag, err);

	delay = err ? RETRY_DELAY : mlx5_lag_poll_delay(&card->lag, &view);
	if (delay)
		queue_delayed_work(mlx5_sync_wq, &card->work, delay);
}

static void card_work(struct work_struct *work)
{
	struct mlx5_card *card = container_of(work, struct mlx5_card, work.work);

	guard(mutex)(&card->lock);
	mlx5_card_sync(card);
}

static void fdb_work(struct work_struct *work)
{
	struct mlx5_card *card = container_of(work, struct mlx5_card, fdb_work);

	guard(mutex_noio)(&card->lock);
	for (u32 i = 0; i < card->num_ports; i++) {
		struct mlx5_eswitch *eswitch = eswitch_of(card, i);

		if (eswitch && mlx5_bridge_apply_events(eswitch, other_eswitch(card, i)))
			queue_delayed_work(mlx5_sync_wq, &card->work, RETRY_DELAY);
	}
}

void mlx5_card_link_changed(struct mlx5_core_dev *dev)
{
	ASSERT_RTNL();
	if (dev->card)
		mlx5_card_schedule(dev->card);
}

static bool concerns(const struct mlx5_core_dev *dev, const struct net_device *netdev)
{
	u16 vport;

	return netdev == dev->netdev || mlx5e_representor_owner(netdev, &vport) == dev ||
	       netdev == netdev_master_upper_dev_get(dev->netdev);
}

static bool must_sync(const struct mlx5_core_dev *dev, unsigned long event, void *info)
{
	const struct netdev_notifier_changeupper_info *upper = info;

	/* During a reload there is no netdev. */
	if (!dev || !dev->netdev)
		return false;
	/* Another card's netdev that joins or leaves our bond changes it too. */
	return concerns(dev, netdev_notifier_info_to_dev(info)) ||
	       (event == NETDEV_CHANGEUPPER && concerns(dev, upper->upper_dev));
}

static int netdev_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct mlx5_card *card;

	guard(mutex)(&cards_lock);
	list_for_each_entry(card, &cards, link)
		for (u32 i = 0; i < card->num_ports; i++)
			if (must_sync(card->members[i].dev, event, info))
				mlx5_card_schedule(card);
	return NOTIFY_DONE;
}

/*
 * All cards share this. Adding or removing a notifier waits for namespaces that are ending, and
 * one of those may be waiting for a function's devlink lock, to send it home.
 */
static struct notifier_block netdev_nb = { .notifier_call = netdev_event };

int mlx5_cards_watch_netdevs(void)
{
	return register_netdevice_notifier(&netdev_nb);
}

void mlx5_cards_unwatch_netdevs(void)
{
	unregister_netdevice_notifier(&netdev_nb);
}

/* Between these two, change an e-switch. The second acts on the change before it returns. */
void mlx5_card_begin_change(struct mlx5_core_dev *dev)
{
	mutex_lock(&dev->card->lock);
}

void mlx5_card_commit_change(struct mlx5_core_dev *dev)
{
	mlx5_card_sync(dev->card);
	mutex_unlock(&dev->card->lock);
}

static bool can_aggregate(const struct mlx5_core_dev *dev)
{
	const struct mlx5_info *info = &dev->info;
	u32 ports = mlx5_cap(info, num_lag_ports);

	return mlx5_cap(info, vport_group_manager) && mlx5_cap(info, lag_master) &&
	       mlx5_cap(info, roce) && ports >= 2 && ports <= MLX5_MAX_LAG_PORTS &&
	       mlx5_pf_index(dev) < ports;
}

static u32 count_lag_ports(const struct mlx5_core_dev *dev)
{
	return can_aggregate(dev) ? mlx5_cap(&dev->info, num_lag_ports) : 2;
}

/* Find or make the card's structure, which then lasts until release_place(). */
static struct mlx5_card *claim_place(const struct mlx5_core_dev *dev)
{
	u64 guid = can_aggregate(dev) ? dev->info.sys_image_guid : 0;
	struct mlx5_card *card;

	guard(mutex_noio)(&cards_lock);
	list_for_each_entry(card, &cards, link)
		if (guid && card->guid == guid && card->num_ports == count_lag_ports(dev) &&
		    !__test_and_set_bit(dev->member, &card->claimed))
			return card;

	card = kzalloc(sizeof(*card), GFP_KERNEL);
	if (!card)
		return NULL;
	card->guid = guid;
	card->num_ports = count_lag_ports(dev);
	card->claimed = BIT(dev->member);
	mutex_init(&card->lock);
	init_waitqueue_head(&card->presence);
	INIT_DELAYED_WORK(&card->work, card_work);
	INIT_WORK(&card->fdb_work, fdb_work);
	list_add(&card->link, &cards);
	return card;
}

static void release_place(struct mlx5_card *card, const struct mlx5_core_dev *dev)
{
	scoped_guard(mutex, &cards_lock) {
		__clear_bit(dev->member, &card->claimed);
		if (card->claimed)
			return;
		list_del(&card->link);
	}
	disable_work_sync(&card->fdb_work);
	disable_delayed_work_sync(&card->work);
	kfree(card);
}

int mlx5_card_join(struct mlx5_core_dev *dev)
{
	struct mlx5_card *card;

	dev->member = mlx5_pf_index(dev) % count_lag_ports(dev);
	card = claim_place(dev);
	if (!card)
		return -ENOMEM;

	guard(mutex)(&card->lock);
	rtnl_lock();
	dev->card = card;
	card->members[dev->member].dev = dev;
	rtnl_unlock();
	return 0;
}

static void set_present(struct mlx5_core_dev *dev, bool present)
{
	struct mlx5_card *card = dev->card;

	guard(mutex)(&card->lock);
	card->members[dev->member].present = present;
	mlx5_card_sync(card);
	wake_up(&card->presence);
}

int mlx5_card_function_up(struct mlx5_core_dev *dev)
{
	set_present(dev, true);
	return 0;
}

/* Afterwards the function has no RDMA device and no rules, and gets no command from here. */
void mlx5_card_function_down(struct mlx5_core_dev *dev)
{
	set_present(dev, false);
}

static bool lag_awaits_partner(struct mlx5_card *card)
{
	guard(mutex)(&card->lock);
	return card->lag.interrupted && mlx5_card_awaits_reset(card);
}

/* When all PFs are reset, let the LAG form again first, so that the VFs are reset only once. */
void mlx5_card_await_partner(struct mlx5_core_dev *dev)
{
	struct mlx5_card *card = dev->card;
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	long left = PARTNER_TIMEOUT;

	add_wait_queue(&card->presence, &wait);
	while (left && lag_awaits_partner(card))
		left = wait_woken(&wait, TASK_UNINTERRUPTIBLE, left);
	remove_wait_queue(&card->presence, &wait);
}

void mlx5_card_leave(struct mlx5_core_dev *dev)
{
	struct mlx5_card *card = dev->card;

	scoped_guard(mutex, &card->lock) {
		rtnl_lock();
		dev->card = NULL;
		card->members[dev->member].dev = NULL;
		rtnl_unlock();
	}
	release_place(card, dev);
}
