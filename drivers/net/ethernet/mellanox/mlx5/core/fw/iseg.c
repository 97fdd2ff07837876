// SPDX-License-Identifier: GPL-2.0
/* The initialization segment: firmware's state and version, and the card's clock. */
#include <linux/bitfield.h>
#include <linux/iopoll.h>

#include "dev.h"
#include "fw/iseg.h"

#define FW_INITIALIZING BIT(31)
#define FW_INIT_POLL_US (2 * USEC_PER_MSEC)
#define FW_INIT_TIMEOUT_US (120 * USEC_PER_SEC)
#define STOP_TIMEOUT_US (3 * USEC_PER_SEC)

#define INTERFACE_STATE GENMASK(10, 8) /* in MLX5_REG_CMDQ_LOW */
#define RESET_REQUIRED BIT(31) /* in MLX5_REG_HEALTH_SEVERITY */

/* Whether firmware has let go of the function, or is resetting itself */
bool mlx5_interface_is_down(struct mlx5_core_dev *dev)
{
	u32 state = FIELD_GET(INTERFACE_STATE, ioread32be(dev->regs + MLX5_REG_CMDQ_LOW));

	return state == MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED ||
	       state == MLX5_INITIAL_SEG_NIC_INTERFACE_SW_RESET;
}

/* Ask for @state, which is DISABLED or SW_RESET. Either ends with the function disabled. */
int mlx5_interface_stop(struct mlx5_core_dev *dev, u32 state)
{
	void __iomem *reg = dev->regs + MLX5_REG_CMDQ_LOW;
	u32 value = ioread32be(reg);

	if (PCI_POSSIBLE_ERROR(value))
		return 0;
	iowrite32be(u32_replace_bits(value, state, INTERFACE_STATE), reg);
	return readx_poll_timeout(ioread32be, reg, value,
				  FIELD_GET(INTERFACE_STATE, value) ==
					  MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED,
				  FW_INIT_POLL_US, STOP_TIMEOUT_US);
}

/* Whether firmware has crashed. All of the card's functions see that, and no FLR mends it. */
bool mlx5_needs_firmware_reset(struct mlx5_core_dev *dev)
{
	u32 severity = ioread32be(dev->regs + MLX5_REG_HEALTH_SEVERITY);

	return severity & RESET_REQUIRED && !PCI_POSSIBLE_ERROR(severity) &&
	       ioread32be(dev->regs + MLX5_REG_HEALTH_SYNDROME) & MLX5_HEALTH_SYNDROME;
}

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
	snprintf(dev->info.fw_version, sizeof(dev->info.fw_version), "%u.%u.%04u",
		 dev->info.fw_major, dev->info.fw_minor, dev->info.fw_subminor);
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
