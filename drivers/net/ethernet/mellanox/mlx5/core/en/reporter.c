// SPDX-License-Identifier: GPL-2.0
/*
 * The devlink health reporters tx and rx, which hear of a netdev's failed queues.
 *
 * A report takes the devlink lock, under which a reload removes the netdev. So they belong to the
 * function and not to its port, and their work never looks at the netdev without that lock.
 */
#include <compat/devlink.h>
#include <linux/noio.h>
#include <linux/rtnetlink.h>

#include "en/en.h"
#include "workqueue.h"

struct queue_state {
	u32 number;
	u16 posted;
	u16 completed;
};

/* Returns how many queues there are. */
static u32 copy_states(struct net_device *netdev, bool tx, struct queue_state *states)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);
	u32 i;

	rtnl_lock();
	for (i = 0; priv->started && i < priv->channels->count; i++) {
		const struct mlx5e_sq *sq = &priv->channels->all[i]->sq;
		const struct mlx5e_rq *rq = &priv->channels->all[i]->rq;

		states[i].number = tx ? sq->ring.number : rq->ring.number;
		states[i].posted = tx ? READ_ONCE(sq->posted) : READ_ONCE(rq->posted);
		states[i].completed = tx ? READ_ONCE(sq->completed) : READ_ONCE(rq->completed);
	}
	rtnl_unlock();
	return i;
}

static int diagnose(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
		    struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_health_reporter_priv(reporter);
	bool tx = reporter == dev->queue_reporters.devlink[MLX5E_TX];
	struct queue_state states[MLX5E_MAX_CHANNELS];
	u32 count = dev->netdev ? copy_states(dev->netdev, tx, states) : 0;

	devlink_fmsg_arr_pair_nest_start(fmsg, tx ? "SQs" : "RQs");
	for (u32 i = 0; i < count; i++) {
		devlink_fmsg_obj_nest_start(fmsg);
		devlink_fmsg_u32_pair_put(fmsg, "channel ix", i);
		devlink_fmsg_u32_pair_put(fmsg, tx ? "sqn" : "rqn", states[i].number);
		devlink_fmsg_u32_pair_put(fmsg, "pc", states[i].posted);
		devlink_fmsg_u32_pair_put(fmsg, "cc", states[i].completed);
		devlink_fmsg_obj_nest_end(fmsg);
	}
	devlink_fmsg_arr_pair_nest_end(fmsg);
	return 0;
}

static int dump(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg, void *unused,
		struct netlink_ext_ack *extack)
{
	return diagnose(reporter, fmsg, extack);
}

/* This cannot fail, since the channels are replaced in the background until that succeeds. */
static int recover(struct devlink_health_reporter *reporter, void *unused,
		   struct netlink_ext_ack *extack)
{
	const struct mlx5_core_dev *dev = devlink_health_reporter_priv(reporter);

	if (dev->netdev)
		mlx5e_recover(netdev_priv(dev->netdev));
	return 0;
}

static void report_faults(struct work_struct *work)
{
	struct mlx5e_reporters *reporters = container_of(work, struct mlx5e_reporters, work);

	guard(noio)();
	for (int i = 0; i < MLX5E_DIRECTIONS; i++) {
		const char *fault = xchg(&reporters->fault[i], NULL);

		if (fault)
			devlink_health_report(reporters->devlink[i], fault, NULL);
	}
}

/* Any context. A representor has no reporter, and always recovers. */
void mlx5e_report(struct mlx5e_priv *priv, enum mlx5e_direction direction, const char *fault)
{
	struct mlx5e_reporters *reporters = &priv->dev->queue_reporters;

	if (priv->vport) {
		mlx5e_recover(priv);
		return;
	}
	WRITE_ONCE(reporters->fault[direction], fault);
	queue_work(mlx5_recovery_wq, &reporters->work);
}

void mlx5e_reporters_init(struct mlx5_core_dev *dev)
{
	static struct lock_class_key sf_key;
	struct work_struct *work = &dev->queue_reporters.work;

	INIT_WORK(work, report_faults);
	/* An SF's work is waited for under its PF's devlink lock. */
	if (dev->kind == MLX5_SF)
		lockdep_init_map(&work->lockdep_map, "mlx5e_sf_report", &sf_key, 0);
	disable_work(work);
}

int mlx5e_reporters_add(struct mlx5_core_dev *dev)
{
	struct mlx5e_reporters *reporters = &dev->queue_reporters;

	for (int i = 0; i < MLX5E_DIRECTIONS; i++) {
		struct devlink_health_reporter *reporter;

		reporters->ops[i] = (struct devlink_health_reporter_ops){
			.name = i == MLX5E_TX ? "tx" : "rx",
			.diagnose = diagnose,
			.dump = dump,
			.recover = recover,
		};
		reporter = compat_health_reporter_create(priv_to_devlink(dev), &reporters->ops[i],
							 0, dev);
		if (IS_ERR(reporter)) {
			mlx5e_reporters_del(dev);
			return PTR_ERR(reporter);
		}
		reporters->devlink[i] = reporter;
	}
	return 0;
}

void mlx5e_reporters_del(struct mlx5_core_dev *dev)
{
	for (int i = 0; i < MLX5E_DIRECTIONS && dev->queue_reporters.devlink[i]; i++)
		devl_health_reporter_destroy(dev->queue_reporters.devlink[i]);
}

/* Call this once the function is up. A queue may have failed on the way. */
void mlx5e_reporters_enable(struct mlx5_core_dev *dev)
{
	enable_and_queue_work(mlx5_recovery_wq, &dev->queue_reporters.work);
}

void mlx5e_reporters_disable(struct mlx5_core_dev *dev)
{
	disable_work_sync(&dev->queue_reporters.work);
}
