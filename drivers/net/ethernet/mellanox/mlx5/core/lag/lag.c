// SPDX-License-Identifier: GPL-2.0
/*
 * The one owner of a card's LAG and of its RDMA auxiliary devices.
 *
 * Whatever may have changed, the same function runs: take a snapshot, then move
 * firmware and the devices towards it. A step that fails is tried again later,
 * from a new snapshot.
 */
#include <linux/cleanup.h>
#include <linux/rtnetlink.h>
#include <linux/slab.h>

#include "lag.h"

#define RETRY_DELAY HZ
#define SELECT_TX_REMAP BIT(0)

static DEFINE_MUTEX(lags_lock);
static LIST_HEAD(lags);

/* The first function speaks for the LAG. */
static struct mlx5_core_dev *leader(const struct mlx5_lag *lag)
{
	return lag->members[0].dev;
}

/* Send the planned mapping, in the LAG context @context of the command @in. */
static int send_mapping(struct mlx5_lag *lag, u16 opcode, void *in, size_t len, void *context)
{
	int err;

	mlx5_set(lagc, context, tx_remap_affinity_1, lag->plan.tx_port[0] + 1);
	mlx5_set(lagc, context, tx_remap_affinity_2, lag->plan.tx_port[1] + 1);
	err = mlx5_cmd_write(leader(lag), opcode, in, len);
	if (!err)
		memcpy(lag->tx_port, lag->plan.tx_port, sizeof(lag->tx_port));
	return err;
}

static int create_lag(struct mlx5_lag *lag)
{
	__be32 in[mlx5_words(create_lag_in)] = {};

	while (lag->step != MLX5_LAG_DEMUXED) {
		int err;

		if (lag->step == MLX5_LAG_NONE)
			err = send_mapping(lag, MLX5_CMD_OP_CREATE_LAG, in, sizeof(in),
					   mlx5_addr(create_lag_in, in, ctx));
		else if (lag->step == MLX5_LAG_CREATED)
			err = mlx5_cmd_simple(leader(lag), MLX5_CMD_OP_CREATE_VPORT_LAG, 0);
		else
			err = mlx5_lag_demux_add(leader(lag));
		if (err)
			return err;
		lag->step++;
	}
	return 0;
}

static int modify_lag(struct mlx5_lag *lag)
{
	__be32 in[mlx5_words(modify_lag_in)] = {};

	if (!memcmp(lag->tx_port, lag->plan.tx_port, sizeof(lag->tx_port)))
		return 0;
	mlx5_set(modify_lag_in, in, field_select, SELECT_TX_REMAP);
	return send_mapping(lag, MLX5_CMD_OP_MODIFY_LAG, in, sizeof(in),
			    mlx5_addr(modify_lag_in, in, ctx));
}

static int destroy_lag(struct mlx5_lag *lag)
{
	while (lag->step != MLX5_LAG_NONE) {
		int err;

		if (lag->step == MLX5_LAG_DEMUXED)
			err = mlx5_lag_demux_del(leader(lag));
		else if (lag->step == MLX5_LAG_VPORT_JOINED)
			err = mlx5_cmd_simple(leader(lag), MLX5_CMD_OP_DESTROY_VPORT_LAG, 0);
		else
			err = mlx5_cmd_simple(leader(lag), MLX5_CMD_OP_DESTROY_LAG, 0);

		/* The LAG goes anyway with a leader that is about to stop, or has. */
		if (err && !lag->members[0].leaving && !mlx5_is_fenced(leader(lag)))
			return err;
		lag->step--;
	}
	return 0;
}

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
	if (*rdma)
		mlx5_rdma_update(*rdma, uplink);
	else
		*rdma = mlx5_rdma_add(dev, partner, uplink);
	return *rdma ? 0 : -ENOMEM;
}

static int run_apart(struct mlx5_lag *lag, const struct mlx5_lag_view *view)
{
	int err;

	hide(&lag->bond_rdma);
	memset(&lag->plan, 0, sizeof(lag->plan));
	err = destroy_lag(lag);
	if (err)
		return err;

	for (int i = 0; i < MLX5_LAG_PORTS; i++) {
		struct mlx5_lag_member *member = &lag->members[i];

		if (view->ports[i].usable)
			err = show(&member->rdma, member->dev, NULL, &view->ports[i].uplink) ?: err;
		else
			hide(&member->rdma);
	}
	return err;
}

static int run_bonded(struct mlx5_lag *lag, const struct mlx5_lag_view *view)
{
	int err;

	for (int i = 0; i < MLX5_LAG_PORTS; i++)
		hide(&lag->members[i].rdma);
	mlx5_lag_decide(view, &lag->plan);

	/* Each further try would take the ports' own devices from their users again. */
	if (create_lag(lag)) {
		mlx5_err(leader(lag), "cannot aggregate the ports; each keeps its RDMA device\n");
		lag->refused = true;
		return run_apart(lag, view);
	}

	/* Move the traffic before announcing where it is. */
	err = modify_lag(lag);
	return show(&lag->bond_rdma, leader(lag), lag->members[1].dev, &lag->plan.uplink) ?: err;
}

static void reconcile(struct mlx5_lag *lag)
{
	struct mlx5_lag_view view;

	mlx5_lag_snapshot(lag, &view);
	if (!view.bonded)
		lag->refused = false;
	if (view.bonded && !lag->refused ? run_bonded(lag, &view) : run_apart(lag, &view))
		queue_delayed_work(system_unbound_wq, &lag->work, RETRY_DELAY);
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

static struct mlx5_lag *find_or_create(const struct mlx5_core_dev *dev)
{
	u64 guid = can_aggregate(&dev->info) ? dev->info.sys_image_guid : 0;
	struct mlx5_lag *lag;
	int err;

	lockdep_assert_held(&lags_lock);
	list_for_each_entry(lag, &lags, link)
		if (guid && lag->guid == guid && !lag->members[member_index(dev)].dev)
			return lag;

	lag = kzalloc(sizeof(*lag), GFP_KERNEL);
	if (!lag)
		return ERR_PTR(-ENOMEM);
	lag->guid = guid;
	mutex_init(&lag->lock);
	INIT_DELAYED_WORK(&lag->work, lag_work);
	lag->netdev_nb.notifier_call = mlx5_lag_netdev_event;
	err = register_netdevice_notifier(&lag->netdev_nb);
	if (err) {
		kfree(lag);
		return ERR_PTR(err);
	}
	list_add(&lag->link, &lags);
	return lag;
}

int mlx5_lag_join(struct mlx5_core_dev *dev)
{
	struct mlx5_lag *lag;

	guard(mutex)(&lags_lock);
	lag = find_or_create(dev);
	if (IS_ERR(lag))
		return PTR_ERR(lag);

	guard(mutex)(&lag->lock);
	rtnl_lock();
	dev->lag = lag;
	mlx5_lag_member_init(&lag->members[member_index(dev)], dev);
	rtnl_unlock();
	reconcile(lag);
	return 0;
}

void mlx5_lag_leave(struct mlx5_core_dev *dev)
{
	struct mlx5_lag *lag = dev->lag;
	struct mlx5_lag_member *member = &lag->members[member_index(dev)];

	guard(mutex)(&lags_lock);
	scoped_guard(mutex, &lag->lock) {
		member->leaving = true;
		reconcile(lag);

		rtnl_lock();
		dev->lag = NULL;
		memset(member, 0, sizeof(*member));
		rtnl_unlock();
	}

	for (int i = 0; i < MLX5_LAG_PORTS; i++)
		if (lag->members[i].dev)
			return;
	list_del(&lag->link);
	unregister_netdevice_notifier(&lag->netdev_nb);
	disable_delayed_work_sync(&lag->work);
	kfree(lag);
}
