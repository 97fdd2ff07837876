// SPDX-License-Identifier: GPL-2.0
/*
 * The one owner of a card's LAG, its e-switches' state and its RDMA auxiliary
 * devices. A VF or SF has one to itself, for the sake of its device.
 *
 * Whatever may have changed, the same function runs: take a snapshot, then move
 * firmware and the devices towards it. A step that fails is tried again later,
 * from a new snapshot.
 */
#include <linux/cleanup.h>
#include <linux/rtnetlink.h>
#include <linux/slab.h>

#include "eswitch/eswitch.h"
#include "lag/lag.h"
#include "lag/policy.h"
#include "rdma/adev.h"
#include "trace.h"

#define RETRY_DELAY HZ
#define FAILOVER_POLL (HZ / 10)
#define PARTNER_TIMEOUT (10 * HZ)

/* All cards share this lock, so nothing that can take long is done under it. */
static DEFINE_MUTEX(lags_lock);
static LIST_HEAD(lags);

static void hide(struct mlx5_rdma **rdma)
{
	if (*rdma)
		mlx5_rdma_del(*rdma);
	*rdma = NULL;
}

/* A new device starts with its state, so that no query can come before it. */
static int show(struct mlx5_rdma **rdma, struct mlx5_core_dev *dev, struct mlx5_core_dev *partner,
		const struct mlx5_uplink *uplink)
{
	if (!mlx5_cap(&dev->info, roce))
		return 0;
	if (*rdma && !mlx5_rdma_has_right_ports(*rdma))
		hide(rdma);
	if (*rdma)
		mlx5_rdma_update(*rdma, uplink);
	else
		*rdma = mlx5_rdma_add(dev, partner, uplink);
	return *rdma ? 0 : -ENOMEM;
}

static bool is_bond(enum mlx5_lag_mode mode)
{
	return mode == MLX5_LAG_MODE_ROCE || mode == MLX5_LAG_MODE_SRIOV;
}

/* A LAG that firmware will not destroy yet is left with each port sending for itself. */
static int dissolve(struct mlx5_lag *lag)
{
	int err;

	hide(&lag->bond_rdma);
	lag->mode = MLX5_LAG_MODE_NONE;
	lag->plan = (struct mlx5_lag_plan){ .tx_port = { 0, 1 } };
	err = mlx5_lag_destroy(lag);
	if (err)
		mlx5_lag_remap(lag, lag->plan.tx_port);
	return err;
}

/*
 * Firmware makes no LAG while a VF runs. When the user asks for a new one, that is for the user
 * to settle. But the VFs had the one that a reset took, and nobody is there to unbind them.
 */
static void pause_vfs(struct mlx5_lag *lag)
{
	for (int i = 0; i < MLX5_LAG_PORTS; i++)
		if (lag->members[i].dev->eswitch)
			mlx5_eswitch_pause_vfs(lag->members[i].dev->eswitch);
}

/* Returns an error only if that is worth another try. */
static int aggregate(struct mlx5_lag *lag, const struct mlx5_lag_view *view,
		     enum mlx5_lag_mode mode)
{
	int err = lag->step != MLX5_LAG_STEP_NONE && lag->created != mode ? dissolve(lag) : 0;

	if (err)
		return err;
	mlx5_lag_decide(view, &lag->plan);
	if (lag->step == MLX5_LAG_STEP_NONE && mode == lag->interrupted)
		pause_vfs(lag);
	err = mlx5_lag_create(lag, mode, lag->plan.tx_port);
	if (err == -EBUSY)
		return err;
	if (!err && is_bond(mode)) {
		for (int i = 0; i < MLX5_LAG_PORTS; i++)
			hide(&lag->members[i].rdma);
		err = mlx5_lag_create_vport_lag(lag);
	}

	/* Each further try could take the ports' own devices from their users again. */
	if (err) {
		mlx5_err(mlx5_lag_master(lag),
			 "cannot join the ports in a LAG; each keeps its RDMA device\n");
		lag->refused = mode;
		return dissolve(lag);
	}
	lag->mode = mode;
	return mlx5_lag_remap(lag, lag->plan.tx_port);
}

static int sync_eswitch(struct mlx5_lag *lag, struct mlx5_core_dev *dev,
			const struct mlx5_lag_port_view *port)
{
	const struct mlx5_uplink *own = &port->uplink;
	struct mlx5_egress egress = {
		.usable = port->usable,
		.uplink = lag->mode == MLX5_LAG_MODE_NONE ? own : &lag->plan.uplink,
		.own = own,
		.bonded = is_bond(lag->mode),
		.multiport = lag->mode == MLX5_LAG_MODE_MPESW,
		.in_firmware_lag = lag->step != MLX5_LAG_STEP_NONE,
	};
	int err;

	if (!dev || !dev->eswitch)
		return 0;
	err = egress.usable ? mlx5_eswitch_unpause_vfs(dev->eswitch) : 0;
	err = mlx5_eswitch_sync_rules(dev->eswitch, &egress) ?: err;
	return egress.usable ? mlx5_eswitch_sync_links(dev->eswitch, &egress) ?: err : 0;
}

static int sync_devices(struct mlx5_lag *lag, const struct mlx5_lag_view *view)
{
	int err = 0;

	if (is_bond(lag->mode))
		return show(&lag->bond_rdma, mlx5_lag_master(lag), lag->members[1].dev,
			    &lag->plan.uplink);

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		struct mlx5_lag_member *member = &lag->members[i];

		if (view->ports[i].usable && lag->step <= MLX5_LAG_STEP_CREATED)
			err = show(&member->rdma, member->dev, NULL, &view->ports[i].uplink) ?: err;
		else
			hide(&member->rdma);
	}
	return err;
}

static bool awaits_reset(const struct mlx5_lag *lag)
{
	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		const struct mlx5_lag_member *member = &lag->members[i];

		if (member->dev && (!member->present || mlx5_is_fenced(member->dev)))
			return true;
	}
	return false;
}

static void trace_state(const struct mlx5_lag *lag, int err)
{
	static const char *const names[] = {
		[MLX5_LAG_MODE_NONE] = "apart",
		[MLX5_LAG_MODE_ROCE] = "roce",
		[MLX5_LAG_MODE_SRIOV] = "vf",
		[MLX5_LAG_MODE_MPESW] = "multiport",
	};

	if (lag->guid && mlx5_lag_master(lag))
		trace_mlx5_lag(mlx5_lag_master(lag), names[lag->mode], lag->plan.tx_port,
			       lag->plan.uplink.speed_mbps, err);
}

/* Traffic moves first, then the functions learn of it, and our own users come last. */
static void reconcile(struct mlx5_lag *lag)
{
	enum mlx5_lag_mode wanted;
	struct mlx5_lag_view view;
	bool both_usable;
	int err;

	mlx5_lag_snapshot(lag, &view);
	both_usable = view.ports[0].usable && view.ports[1].usable;
	if (!both_usable && lag->mode != MLX5_LAG_MODE_NONE)
		lag->interrupted = lag->mode;
	wanted = mlx5_lag_choose(&view);
	if (wanted != lag->refused)
		lag->refused = MLX5_LAG_MODE_NONE;
	/* The wish ends with the switchdev mode that it needs, but outlasts a reset. */
	view.multiport = wanted == MLX5_LAG_MODE_MPESW;
	if (!awaits_reset(lag))
		WRITE_ONCE(lag->multiport, view.multiport);

	err = wanted == lag->refused ? dissolve(lag) : aggregate(lag, &view, wanted);
	if (both_usable)
		lag->interrupted = MLX5_LAG_MODE_NONE;
	lag->blocked &= err == -EBUSY;
	for (int i = 0; i < MLX5_LAG_PORTS; i++)
		err = sync_eswitch(lag, lag->members[i].dev, &view.ports[i]) ?: err;
	err = sync_devices(lag, &view) ?: err;
	trace_state(lag, err);
	if (err)
		queue_delayed_work(system_dfl_wq, &lag->work, RETRY_DELAY);
	else if (lag->plan.failing_over)
		queue_delayed_work(system_dfl_wq, &lag->work, FAILOVER_POLL);
	else if (is_bond(lag->mode) && view.poll_delay)
		queue_delayed_work(system_dfl_wq, &lag->work, view.poll_delay);
}

static void lag_work(struct work_struct *work)
{
	struct mlx5_lag *lag = container_of(work, struct mlx5_lag, work.work);

	guard(mutex)(&lag->lock);
	reconcile(lag);
}

void mlx5_lag_link_changed(struct mlx5_core_dev *dev)
{
	ASSERT_RTNL();
	if (dev->lag)
		mlx5_lag_schedule(dev->lag);
}

/* Between these two, change an e-switch. The second acts on the change before it returns. */
void mlx5_lag_begin(struct mlx5_core_dev *dev)
{
	mutex_lock(&dev->lag->lock);
}

void mlx5_lag_commit(struct mlx5_core_dev *dev)
{
	reconcile(dev->lag);
	mutex_unlock(&dev->lag->lock);
}

/* A dump of all cards' parameters comes here, and must not wait for this card's firmware. */
bool mlx5_lag_wants_multiport(struct mlx5_core_dev *dev)
{
	return READ_ONCE(dev->lag->multiport);
}

/* Like a bond, the wish stands while bound VFs keep firmware from following it. */
int mlx5_lag_set_multiport(struct mlx5_core_dev *dev, bool on, struct netlink_ext_ack *extack)
{
	struct mlx5_lag *lag = dev->lag;

	guard(mutex)(&lag->lock);
	if (on && is_bond(lag->mode)) {
		NL_SET_ERR_MSG_MOD(extack, "The ports are in a bond");
		return -EBUSY;
	}
	if (on && awaits_reset(lag)) {
		NL_SET_ERR_MSG_MOD(extack, "One of the card's PFs is stopped");
		return -ENXIO;
	}
	WRITE_ONCE(lag->multiport, on);
	reconcile(lag);
	if (on && !lag->multiport) {
		NL_SET_ERR_MSG_MOD(extack, "Both of the card's PFs must be in switchdev mode");
		return -EOPNOTSUPP;
	}
	if (on && lag->refused) {
		WRITE_ONCE(lag->multiport, false);
		lag->refused = MLX5_LAG_MODE_NONE;
		NL_SET_ERR_MSG_MOD(extack, "Firmware refused; see the kernel's log");
		return -EIO;
	}
	if (lag->blocked)
		NL_SET_ERR_MSG_MOD(extack,
				   "The change is complete once the card's VFs are unbound");
	return 0;
}

static bool can_aggregate(const struct mlx5_info *info)
{
	return mlx5_cap(info, vport_group_manager) && mlx5_cap(info, lag_master) &&
	       mlx5_cap(info, num_lag_ports) == MLX5_LAG_PORTS && mlx5_cap(info, roce) &&
	       PCI_FUNC(info->pdev->devfn) < MLX5_LAG_PORTS;
}

static unsigned int member_index(const struct mlx5_core_dev *dev)
{
	return PCI_FUNC(dev->info.pdev->devfn) % MLX5_LAG_PORTS;
}

/* Find or make the card's LAG, which then lasts until release_place(). */
static struct mlx5_lag *claim_place(const struct mlx5_core_dev *dev)
{
	u64 guid = can_aggregate(&dev->info) ? dev->info.sys_image_guid : 0;
	struct mlx5_lag *lag;

	guard(mutex)(&lags_lock);
	list_for_each_entry(lag, &lags, link)
		if (guid && lag->guid == guid &&
		    !__test_and_set_bit(member_index(dev), &lag->claimed))
			return lag;

	lag = kzalloc(sizeof(*lag), GFP_KERNEL);
	if (!lag)
		return NULL;
	lag->guid = guid;
	lag->claimed = BIT(member_index(dev));
	mutex_init(&lag->lock);
	init_waitqueue_head(&lag->presence);
	INIT_DELAYED_WORK(&lag->work, lag_work);
	list_add(&lag->link, &lags);
	return lag;
}

static void release_place(struct mlx5_lag *lag, const struct mlx5_core_dev *dev)
{
	scoped_guard(mutex, &lags_lock) {
		__clear_bit(member_index(dev), &lag->claimed);
		if (lag->claimed)
			return;
		list_del(&lag->link);
	}
	disable_delayed_work_sync(&lag->work);
	kfree(lag);
}

int mlx5_lag_join(struct mlx5_core_dev *dev)
{
	struct mlx5_lag *lag = claim_place(dev);
	struct mlx5_lag_member *member;
	int err;

	if (!lag)
		return -ENOMEM;
	member = &lag->members[member_index(dev)];
	member->netdev_nb.notifier_call = mlx5_lag_netdev_event;
	err = register_netdevice_notifier(&member->netdev_nb);
	if (err) {
		release_place(lag, dev);
		return err;
	}

	guard(mutex)(&lag->lock);
	rtnl_lock();
	dev->lag = lag;
	member->dev = dev;
	rtnl_unlock();
	return 0;
}

static void set_present(struct mlx5_core_dev *dev, bool present)
{
	struct mlx5_lag *lag = dev->lag;

	guard(mutex)(&lag->lock);
	lag->members[member_index(dev)].present = present;
	reconcile(lag);
	wake_up(&lag->presence);
}

int mlx5_lag_enter(struct mlx5_core_dev *dev)
{
	set_present(dev, true);
	return 0;
}

/* Afterwards the function has no RDMA device and no rules, and gets no command from here. */
void mlx5_lag_withdraw(struct mlx5_core_dev *dev)
{
	set_present(dev, false);
}

/* When both PFs are reset, let the LAG form again first, so that the VFs are reset only once. */
void mlx5_lag_await_partner(struct mlx5_core_dev *dev)
{
	struct mlx5_lag *lag = dev->lag;
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	long left = PARTNER_TIMEOUT;

	add_wait_queue(&lag->presence, &wait);
	while (left) {
		scoped_guard(mutex, &lag->lock)
			left = lag->interrupted && awaits_reset(lag) ? left : 0;
		if (left)
			left = wait_woken(&wait, TASK_UNINTERRUPTIBLE, left);
	}
	remove_wait_queue(&lag->presence, &wait);
}

void mlx5_lag_leave(struct mlx5_core_dev *dev)
{
	struct mlx5_lag *lag = dev->lag;
	struct mlx5_lag_member *member = &lag->members[member_index(dev)];

	scoped_guard(mutex, &lag->lock) {
		rtnl_lock();
		dev->lag = NULL;
		member->dev = NULL;
		rtnl_unlock();
	}
	unregister_netdevice_notifier(&member->netdev_nb);
	release_place(lag, dev);
}
