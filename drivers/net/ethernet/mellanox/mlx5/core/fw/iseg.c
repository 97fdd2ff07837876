// SPDX-License-Identifier: GPL-2.0
/* The initialization segment: firmware's state and version, and the card's clock. */
#include <linux/iopoll.h>

#include "dev.h"
#include "fw/iseg.h"

#define FW_INITIALIZING BIT(31)
#define FW_INIT_POLL_US (2 * USEC_PER_MSEC)
#define FW_INIT_TIMEOUT_US (120 * USEC_PER_SEC)

int mlx5_wait_for_firmware(struct mlx5_core_dev *dev)
{
	u32 state;
	int err = readx_poll_timeout(ioread32be, dev->regs + MLX5_REG_INITIALIZING, state,
				     !(state & FW_INITIALIZING) || PCI_POSSIBLE_ERROR(state),
				     FW_INIT_POLL_US, FW_INIT_TIMEOUT_US);

	return PCI_POSSIBLE_ERROR(state) ? -ENODEV : err;
}

u64 mlx5_read_clock(struct mlx5_core_dev *dev)
{
	u32 before = ioread32be(dev->regs + MLX5_REG_CLOCK_HIGH);
	u32 low = ioread32be(dev->regs + MLX5_REG_CLOCK_LOW);
	u32 high = ioread32be(dev->regs + MLX5_REG_CLOCK_HIGH);

	/* If the low word wrapped meanwhile, it was zero at some time during this call. */
	return (u64)high << 32 | (high == before ? low : 0);
}
EXPORT_SYMBOL_GPL(mlx5_read_clock);

int mlx5_read_version(struct mlx5_core_dev *dev)
{
	int err = mlx5_wait_for_firmware(dev);
	u32 revision = ioread32be(dev->regs + MLX5_REG_FW_REV);

	dev->info.fw_major = lower_16_bits(revision);
	dev->info.fw_minor = upper_16_bits(revision);
	dev->info.fw_subminor = lower_16_bits(ioread32be(dev->regs + MLX5_REG_CMD_REV));
	return err;
}

int mlx5_regs_map(struct mlx5_core_dev *dev)
{
	if (!(dev->bar.flags & IORESOURCE_MEM) || resource_size(&dev->bar) < MLX5_INIT_SEGMENT_SIZE)
		return -ENODEV;
	dev->regs = ioremap(dev->bar.start, MLX5_INIT_SEGMENT_SIZE);
	dev->info.clock_page = dev->bar.start + (MLX5_REG_CLOCK_HIGH & PAGE_MASK);
	return dev->regs ? 0 : -ENOMEM;
}

void mlx5_regs_unmap(struct mlx5_core_dev *dev)
{
	iounmap(dev->regs);
}
