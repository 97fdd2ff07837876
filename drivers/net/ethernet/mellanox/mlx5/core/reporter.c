// SPDX-License-Identifier: GPL-2.0
/*
 * The devlink health reporters. fw_fatal hears of each fence and recovers by reset, and fw hears of
 * firmware that neglects its health counter.
 *
 * devlink decides whether a recovery begins: the user may have switched that off,
 * or the last one may be too recent. One that has begun and failed is tried again
 * until it succeeds, since the card or a VF's PF may be back later.
 *
 * A function that is stopped on purpose, for an operator's reset or for sleep, is
 * paused. That is no fault. It comes back by the same path, but devlink is not asked
 * and counts no recovery, so no grace period applies to it or follows from it.
 */
#include <compat/devlink.h>
#include <linux/bitfield.h>
#include <linux/noio.h>

#include "eswitch/eswitch.h"
#include "fence.h"
#include "fw/health.h"
#include "fw/iseg.h"
#include "load.h"
#include "pci.h"
#include "reporter.h"
#include "trace.h"
#include "workqueue.h"

#define GRACE_PERIOD_MS (60 * MSEC_PER_SEC)
#define FIRST_RETRY HZ
#define SLOWEST_RETRY (32 * HZ)

static int diagnose(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
		    struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_health_reporter_priv(reporter);
	char fault[sizeof(dev->reporter.fault)];
	u32 syndrome;
	bool fenced;

	/* The message allocates, which nothing may do under that lock. */
	mutex_lock(&dev->fence_lock);
	strscpy(fault, dev->reporter.fault);
	syndrome = dev->reporter.syndrome;
	fenced = dev->fenced;
	mutex_unlock(&dev->fence_lock);

	devlink_fmsg_string_pair_put(fmsg, "function", fenced ? "stopped" : "running");
	if (!*fault)
		return 0;
	devlink_fmsg_string_pair_put(fmsg, "last_fault", fault);
	devlink_fmsg_u8_pair_put(fmsg, "syndrome", FIELD_GET(MLX5_HEALTH_SYNDROME, syndrome));
	devlink_fmsg_u32_pair_put(fmsg, "extended_syndrome",
				  FIELD_GET(MLX5_HEALTH_EXTENDED_SYNDROME, syndrome));
	return 0;
}

static int dump(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg, void *unused,
		struct netlink_ext_ack *extack)
{
	return diagnose(reporter, fmsg, extack);
}

/* No recovery runs while the system goes to sleep or wakes: the queue is frozen then. */
void mlx5_reporter_schedule(struct mlx5_core_dev *dev, unsigned long delay)
{
	mod_delayed_work(mlx5_recovery_wq, &dev->reporter.work, delay);
}

/* Note that the function is back, or else have it tried again. Returns @err. */
static int finish_restart(struct mlx5_core_dev *dev, int err)
{
	struct mlx5_reporter *reporter = &dev->reporter;

	if (!err) {
		dev_info(dev->device, "the function has been reset, and runs again\n");
		reporter->reported = false;
		reporter->needs_restart = false;
		reporter->retry_delay = 0;
		return 0;
	}

	/* Looking for a card that is away costs little, and logs nothing. */
	if (err == -ENODEV)
		reporter->retry_delay = FIRST_RETRY;
	else
		reporter->retry_delay = clamp(2 * reporter->retry_delay, FIRST_RETRY,
					      SLOWEST_RETRY);
	mlx5_reporter_schedule(dev, reporter->retry_delay);
	return err;
}

static int reset_and_restart(struct mlx5_core_dev *dev)
{
	/* If system sleep was aborted, the function has been paused but not suspended. */
	mlx5_dev_suspend(dev);
	return finish_restart(dev, mlx5_reset(dev) ?: mlx5_dev_restart(dev));
}

static int recover(struct devlink_health_reporter *devlink, void *unused,
		   struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_health_reporter_priv(devlink);
	struct mlx5_reporter *reporter = &dev->reporter;
	int err;

	guard(noio)();
	/* A retry may have succeeded while devlink waited for its lock. */
	if (!reporter->reported && !reporter->needs_restart)
		return 0;
	if (reporter->paused) {
		NL_SET_ERR_MSG_MOD(extack, "The function or its PF is being reset already");
		return -EBUSY;
	}
	err = reset_and_restart(dev);
	if (err)
		NL_SET_ERR_MSG_MOD(extack,
				   "The function did not come up; the driver will try again");
	return err;
}

static const struct devlink_health_reporter_ops reporter_ops = {
	.name = "fw_fatal",
	.diagnose = diagnose,
	.dump = dump,
	.recover = recover,
};

/* What firmware says of itself now. It may complain and yet go on working. */
static int diagnose_firmware(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
			     struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_health_reporter_priv(reporter);
	u32 syndrome = ioread32be(dev->regs + MLX5_REG_HEALTH_SYNDROME);

	devlink_fmsg_u8_pair_put(fmsg, "Syndrome", FIELD_GET(MLX5_HEALTH_SYNDROME, syndrome));
	devlink_fmsg_bool_pair_put(fmsg, "stalled", mlx5_health_is_stalled(dev));
	return 0;
}

static int dump_firmware(struct devlink_health_reporter *reporter, struct devlink_fmsg *fmsg,
			 void *unused, struct netlink_ext_ack *extack)
{
	return diagnose_firmware(reporter, fmsg, extack);
}

static const struct devlink_health_reporter_ops firmware_ops = {
	.name = "fw",
	.diagnose = diagnose_firmware,
	.dump = dump_firmware,
};

/* Nothing is recovered, so the reporter is healthy again as soon as firmware is. */
static void report_stall(struct mlx5_core_dev *dev)
{
	struct mlx5_reporter *reporter = &dev->reporter;
	bool stalled = mlx5_health_is_stalled(dev);

	if (stalled == reporter->stall_reported)
		return;
	reporter->stall_reported = stalled;
	if (stalled)
		devlink_health_report(reporter->firmware, "the health counter stands still", NULL);
	else
		devlink_health_reporter_state_update(reporter->firmware,
						     DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
}

/* Tell devlink the result of a restart that it did not ask for. */
static void update_health_state(struct mlx5_core_dev *dev, int err)
{
	devlink_health_reporter_state_update(dev->reporter.devlink,
					     err ? DEVLINK_HEALTH_REPORTER_STATE_ERROR :
						   DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
}

static void retry_restart(struct mlx5_core_dev *dev)
{
	bool is_recovery = !dev->reporter.needs_restart;
	int err = reset_and_restart(dev);

	if (!err && is_recovery)
		devlink_health_reporter_recovery_done(dev->reporter.devlink);
	update_health_state(dev, err);
}

static void handle_fence(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, reporter.work.work);
	struct mlx5_reporter *reporter = &dev->reporter;
	char fault[sizeof(reporter->fault)];
	bool new_fault;

	guard(noio)();
	devl_lock(priv_to_devlink(dev));
	new_fault = READ_ONCE(dev->fenced) && !reporter->reported && !reporter->needs_restart;
	if (new_fault) {
		mlx5_dev_suspend(dev);
		strscpy(fault, reporter->fault);
		reporter->reported = true;
	} else if (!reporter->paused && (reporter->needs_restart || reporter->retry_delay)) {
		retry_restart(dev);
	}
	devl_unlock(priv_to_devlink(dev));

	report_stall(dev);
	if (new_fault && devlink_health_report(reporter->devlink, fault, NULL) == -ECANCELED)
		dev_err(dev->device,
			"it failed too soon after its last recovery; see \"devlink health recover\"\n");
}

static void pause(struct mlx5_core_dev *dev, const char *why)
{
	dev->reporter.paused = true;
	dev->reporter.needs_restart = true;
	dev_info(dev->device, "%s; stopping the function\n", why);
	trace_mlx5_fence(dev, why);
	guard(mutex)(&dev->fence_lock);
	mlx5_stop_function(dev);
}

/* Fence the function on purpose, and keep it so until it is unpaused. */
void mlx5_pause(struct mlx5_core_dev *dev, const char *why)
{
	devl_lock(priv_to_devlink(dev));
	pause(dev, why);
	devl_unlock(priv_to_devlink(dev));
}

/* devlink holds its lock from here until mlx5_reload_up() returns. */
int mlx5_reload_down(struct mlx5_core_dev *dev, struct netlink_ext_ack *extack)
{
	/* A function must leave a namespace that is ending, even so. */
	if (dev->reporter.paused && check_net(devlink_net(priv_to_devlink(dev)))) {
		NL_SET_ERR_MSG_MOD(extack, "The function or its PF is being reset already");
		return -EBUSY;
	}
	dev->reporter.stays_paused = dev->reporter.paused;
	guard(noio)();
	mlx5_eswitch_leave_switchdev(dev);
	pause(dev, "devlink reloads the driver");
	mlx5_dev_unload(dev);
	return 0;
}

/* If the function does not come up, it is tried again as after any reset. */
void mlx5_reload_up(struct mlx5_core_dev *dev)
{
	if (dev->reporter.stays_paused)
		return;
	guard(noio)();
	dev->reporter.paused = false;
	dev->reporter.retry_delay = 0;
	retry_restart(dev);
}

void mlx5_suspend_paused(struct mlx5_core_dev *dev)
{
	guard(noio)();
	devl_lock(priv_to_devlink(dev));
	mlx5_dev_suspend(dev);
	devl_unlock(priv_to_devlink(dev));
}

/* The function comes back in the background, whatever had stopped it before its pause. */
void mlx5_unpause(struct mlx5_core_dev *dev)
{
	devl_lock(priv_to_devlink(dev));
	dev->reporter.paused = false;
	dev->reporter.retry_delay = 0;
	mlx5_reporter_schedule(dev, 0);
	devl_unlock(priv_to_devlink(dev));
}

/* An SF that its PF has just enabled needs no reset, and comes back before this returns. */
void mlx5_unpause_sf(struct mlx5_core_dev *dev)
{
	devl_lock(priv_to_devlink(dev));
	if (dev->reporter.paused) {
		dev->reporter.paused = false;
		update_health_state(dev, finish_restart(dev, mlx5_dev_restart(dev)));
	}
	devl_unlock(priv_to_devlink(dev));
}

void mlx5_reporter_init(struct mlx5_core_dev *dev)
{
	static struct lock_class_key sf_key;

	INIT_DELAYED_WORK(&dev->reporter.work, handle_fence);
	/* A PF's work may remove its subfunctions, and so waits for theirs. */
	if (dev->kind == MLX5_SF)
		lockdep_init_map(&dev->reporter.work.work.lockdep_map, "mlx5_sf_fence", &sf_key, 0);
	disable_delayed_work(&dev->reporter.work);
}

int mlx5_reporter_add(struct mlx5_core_dev *dev)
{
	struct devlink *devlink = priv_to_devlink(dev);
	/* Each reset of its PF fails a VF, which must not stay down for that. */
	u64 grace_ms = dev->kind == MLX5_VF ? 0 : GRACE_PERIOD_MS;

	dev->reporter.ops = reporter_ops;
	dev->reporter.devlink = compat_health_reporter_create(devlink, &dev->reporter.ops, grace_ms,
							      dev);
	if (IS_ERR(dev->reporter.devlink))
		return PTR_ERR(dev->reporter.devlink);
	dev->reporter.firmware_ops = firmware_ops;
	dev->reporter.firmware = compat_health_reporter_create(devlink, &dev->reporter.firmware_ops,
							       0, dev);
	if (IS_ERR(dev->reporter.firmware))
		devl_health_reporter_destroy(dev->reporter.devlink);
	return PTR_ERR_OR_ZERO(dev->reporter.firmware);
}

void mlx5_reporter_del(struct mlx5_core_dev *dev)
{
	devl_health_reporter_destroy(dev->reporter.firmware);
	devl_health_reporter_destroy(dev->reporter.devlink);
}

/* Call this once the function is up. It may have been fenced on the way. */
void mlx5_reporter_enable(struct mlx5_core_dev *dev)
{
	enable_delayed_work(&dev->reporter.work);
	mlx5_reporter_schedule(dev, 0);
}

/* Afterwards no recovery runs, nor can the user ask for one. */
void mlx5_reporter_disable(struct mlx5_core_dev *dev)
{
	disable_delayed_work_sync(&dev->reporter.work);
	devl_lock(priv_to_devlink(dev));
	dev->reporter.reported = false;
	dev->reporter.needs_restart = false;
	devl_unlock(priv_to_devlink(dev));
}
