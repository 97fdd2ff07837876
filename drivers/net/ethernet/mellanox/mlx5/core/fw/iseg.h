/* SPDX-License-Identifier: GPL-2.0 */
/* The initialization segment: the registers at the start of BAR 0. */
#ifndef _MLX5_ISEG_H
#define _MLX5_ISEG_H

#include <linux/bits.h>
#include <linux/types.h>

struct mlx5_core_dev;

/* All are big-endian. */
enum {
	MLX5_REG_FW_REV = 0x0,
	MLX5_REG_CMD_REV = 0x4,
	MLX5_REG_CMDQ_HIGH = 0x10,
	MLX5_REG_CMDQ_LOW = 0x14,
	MLX5_REG_CMD_DOORBELL = 0x18,
	MLX5_REG_INITIALIZING = 0x1fc,
	MLX5_REG_HEALTH_SEVERITY = 0x238,
	MLX5_REG_HEALTH_SYNDROME = 0x23c,
	MLX5_REG_CLOCK_HIGH = 0x1000,
	MLX5_REG_CLOCK_LOW = 0x1004,
	MLX5_REG_HEALTH_COUNTER = 0x1010,
	MLX5_INIT_SEGMENT_SIZE = 0x2000,
};

/* In MLX5_REG_HEALTH_SYNDROME */
#define MLX5_HEALTH_SYNDROME GENMASK(23, 16)
#define MLX5_HEALTH_EXTENDED_SYNDROME GENMASK(15, 0)

int mlx5_regs_map(struct mlx5_core_dev *dev);
void mlx5_regs_unmap(struct mlx5_core_dev *dev);
int mlx5_wait_for_firmware(struct mlx5_core_dev *dev);
int mlx5_read_version(struct mlx5_core_dev *dev);
bool mlx5_interface_is_down(struct mlx5_core_dev *dev);
int mlx5_interface_stop(struct mlx5_core_dev *dev, u32 state);
bool mlx5_needs_firmware_reset(struct mlx5_core_dev *dev);

#endif
