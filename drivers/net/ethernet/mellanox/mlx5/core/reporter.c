// SPDX-License-Identifier: GPL-2.0
/*
 * The devlink health reporter, which hears of each fence and recovers by reset.
 *
 * devlink decides whether a recovery begins: the user may have switched that off,
 * or the last one may be too recent. One that has begun and failed is tried again
 * until it succeeds, since the card or a VF's PF may be back later.
 */
#include <linux/bitfield.h>

#include "dev.h"

#define GRACE_PERIOD_MS (60 * MSEC_PER_SEC)
#define FIRST_RETRY HZ
#define SLOWEST_RETRY (32 * HZ)

#define SYNDROME GENMASK(23, 16)
#define EXTENDED_SYNDROME GENMASK(15, 0)

static int diagnose(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
		    struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_health_reporter_priv(reporter);
	const struct mlx5_reporter *last = &dev->reporter;

	guard(mutex)(&dev->fence_lock);
	devlink_fmsg_string_pair_put(fmsg, "function", dev->fenced ? "stopped" : "running");
	if (!*last->fault)
		return 0;
	devlink_fmsg_string_pair_put(fmsg, "last_fault", last->fault);
	devlink_fmsg_u8_pair_put(fmsg, "syndrome", FIELD_GET(SYNDROME, last->syndrome));
	devlink_fmsg_u32_pair_put(fmsg, "extended_syndrome",
				  FIELD_GET(EXTENDED_SYNDROME, last->syndrome));
	return 0;
}

static int dump(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg, void *unused,
		struct netlink_ext_ack *extack)
{
	return diagnose(reporter, fmsg, extack);
}

static int recover(struct devlink_health_reporter *devlink, void *unused,
		   struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_health_reporter_priv(devlink);
	struct mlx5_reporter *reporter = &dev->reporter;
	int err;

	/* A retry may have succeeded while devlink waited for its lock. */
	if (!reporter->reported)
		return 0;
	err = mlx5_dev_resume(dev);
	if (!err) {
		dev_info(dev->device, "the function has been reset, and runs again\n");
		reporter->reported = false;
		reporter->retry_delay = 0;
		return 0;
	}

	/* Looking for a card that is away costs little, and logs nothing. */
	reporter->retry_delay = err == -ENODEV ? FIRST_RETRY :
						 clamp(2 * reporter->retry_delay, FIRST_RETRY,
						       SLOWEST_RETRY);
	mod_delayed_work(system_unbound_wq, &reporter->work, reporter->retry_delay);
	NL_SET_ERR_MSG_MOD(extack, "The function did not come up; the driver will try again");
	return err == -EPROBE_DEFER ? -EAGAIN : err;
}

static const struct devlink_health_reporter_ops reporter_ops = {
	.name = "fw_fatal",
	.diagnose = diagnose,
	.dump = dump,
	.recover = recover,
};

static void handle_fence(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, reporter.work.work);
	struct mlx5_reporter *reporter = &dev->reporter;
	char fault[sizeof(reporter->fault)];
	bool is_news;

	devl_lock(priv_to_devlink(dev));
	is_news = READ_ONCE(dev->fenced) && !reporter->reported;
	if (is_news) {
		mlx5_dev_suspend(dev);
		strscpy(fault, reporter->fault);
		reporter->reported = true;
	} else if (reporter->retry_delay && !recover(reporter->devlink, NULL, NULL)) {
		devlink_health_reporter_recovery_done(reporter->devlink);
		devlink_health_reporter_state_update(reporter->devlink,
						     DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
	}
	devl_unlock(priv_to_devlink(dev));

	if (is_news && devlink_health_report(reporter->devlink, fault, NULL) == -ECANCELED)
		dev_err(dev->device,
			"it failed too soon after the last reset; see \"devlink health recover\"\n");
}

void mlx5_reporter_init(struct mlx5_core_dev *dev)
{
	static struct lock_class_key sf_key;

	INIT_DELAYED_WORK(&dev->reporter.work, handle_fence);
	/* A PF's work removes its subfunctions, and so waits for theirs. */
	if (dev->kind == MLX5_SF)
		lockdep_init_map(&dev->reporter.work.work.lockdep_map, "mlx5_sf_fence", &sf_key, 0);
	disable_delayed_work(&dev->reporter.work);
}

int mlx5_reporter_add(struct mlx5_core_dev *dev)
{
	/* Each reset of its PF fails a VF, which must not stay down for that. */
	u64 grace_ms = dev->kind == MLX5_VF ? 0 : GRACE_PERIOD_MS;

	dev->reporter.devlink = devlink_health_reporter_create(priv_to_devlink(dev), &reporter_ops,
							       grace_ms, dev);
	return PTR_ERR_OR_ZERO(dev->reporter.devlink);
}

void mlx5_reporter_del(struct mlx5_core_dev *dev)
{
	devlink_health_reporter_destroy(dev->reporter.devlink);
}

/* Call this once the function is up. It may have been fenced on the way. */
void mlx5_reporter_enable(struct mlx5_core_dev *dev)
{
	enable_delayed_work(&dev->reporter.work);
	queue_delayed_work(system_unbound_wq, &dev->reporter.work, 0);
}

/* Afterwards no recovery runs, nor can the user ask for one. */
void mlx5_reporter_disable(struct mlx5_core_dev *dev)
{
	disable_delayed_work_sync(&dev->reporter.work);
	devl_lock(priv_to_devlink(dev));
	dev->reporter.reported = false;
	devl_unlock(priv_to_devlink(dev));
}
