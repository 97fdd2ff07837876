// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware's request for a reset of the whole card, as after an update. It first asks the driver
 * of each PF. If all agree, it has them unload, and they report that in the init segment. One
 * of them may then be told to reset the PCIe link. The function comes back as after any pause.
 */
#include <linux/bitfield.h>
#include <linux/iopoll.h>
#include <linux/noio.h>

#include "dev.h"
#include "fw/hca.h"
#include "fw/iseg.h"
#include "fw/reg.h"
#include "workqueue.h"

enum {
	STEP_REQUEST = 0,
	STEP_UNLOAD = 3,
};

#define ANSWER_AGREED 1
#define ANSWER_DECLINED 2

/* In MLX5_REG_INITIALIZING */
#define RESET_STATE GENMASK(15, 12)
#define ACKNOWLEDGED BIT(22)

enum {
	STATE_IDLE = 0,
	STATE_RESET_THE_LINK = 4,
	STATE_DROP_MODE = 5, /* firmware is discarding what the function has queued */
};

#define STATE_POLL_US (20 * USEC_PER_MSEC)
#define STATE_TIMEOUT_US (60 * USEC_PER_SEC)

static void answer(struct mlx5_core_dev *dev)
{
	__be32 mfrl[mlx5_words(mfrl_reg)] = {};

	mlx5_set(mfrl_reg, mfrl, reset_level, MLX5_MFRL_REG_RESET_LEVEL3);
	/* A recovery must not take the command queue away meanwhile. */
	devl_lock(priv_to_devlink(dev));
	mlx5_set(mfrl_reg, mfrl, pci_sync_for_fw_update_resp,
		 dev->params.remote_reset ? ANSWER_AGREED : ANSWER_DECLINED);
	mlx5_reg_write(dev, MLX5_ACCESS_MFRL, mfrl, sizeof(mfrl));
	devl_unlock(priv_to_devlink(dev));
}

static void acknowledge(struct mlx5_core_dev *dev)
{
	iowrite32be(ACKNOWLEDGED, dev->regs + MLX5_REG_INITIALIZING);
}

/* A card that is off the bus for its reset counts as idle. Recovery waits for it. */
static u32 follow_state(struct mlx5_core_dev *dev)
{
	u32 value = ioread32be(dev->regs + MLX5_REG_INITIALIZING);
	u32 state = PCI_POSSIBLE_ERROR(value) ? STATE_IDLE : FIELD_GET(RESET_STATE, value);

	if (state == STATE_DROP_MODE)
		acknowledge(dev);
	return state;
}

static void unload_and_await_reset(struct mlx5_core_dev *dev)
{
	u32 state;
	int err;

	devl_lock(priv_to_devlink(dev));
	err = mlx5_hca_prepare_fast_teardown(dev);
	devl_unlock(priv_to_devlink(dev));
	mlx5_pause(dev, "firmware resets the card");
	if (!err)
		mlx5_interface_stop(dev, MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED);
	mlx5_suspend_paused(dev);

	acknowledge(dev);
	err = readx_poll_timeout(follow_state, dev, state,
				 state == STATE_IDLE || state == STATE_RESET_THE_LINK,
				 STATE_POLL_US, STATE_TIMEOUT_US);
	if (state == STATE_RESET_THE_LINK)
		err = pci_reset_bus(dev->info.pdev);
	if (err)
		dev_err(dev->device, "the card was not reset: %pe\n", ERR_PTR(err));
	mlx5_unpause(dev);
}

static void take_steps(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, sync_reset.work);
	unsigned long steps = xchg(&dev->sync_reset.steps, 0);

	guard(noio)();
	if (steps & BIT(STEP_REQUEST))
		answer(dev);
	if (steps & BIT(STEP_UNLOAD))
		unload_and_await_reset(dev);
}

/* Any context. Agreeing commits us to nothing, so a reset that is called off needs no step. */
void mlx5_sync_reset_event(struct mlx5_core_dev *dev, u8 step)
{
	if (!mlx5_cap(&dev->info, pci_sync_for_fw_update_event))
		return;
	set_bit(step, &dev->sync_reset.steps);
	queue_work(mlx5_recovery_wq, &dev->sync_reset.work);
}

void mlx5_sync_reset_init(struct mlx5_core_dev *dev)
{
	INIT_WORK(&dev->sync_reset.work, take_steps);
	disable_work(&dev->sync_reset.work);
}

/* Call this once the function is up. A request may have come on the way. */
void mlx5_sync_reset_enable(struct mlx5_core_dev *dev)
{
	if (dev->kind == MLX5_PF)
		enable_and_queue_work(mlx5_recovery_wq, &dev->sync_reset.work);
}

void mlx5_sync_reset_disable(struct mlx5_core_dev *dev)
{
	if (dev->kind == MLX5_PF)
		disable_work_sync(&dev->sync_reset.work);
}
