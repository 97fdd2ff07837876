/* SPDX-License-Identifier: GPL-2.0 */
/* Restarting firmware that has crashed. */
#ifndef _MLX5_SW_RESET_H
#define _MLX5_SW_RESET_H

struct mlx5_core_dev;

int mlx5_reset_crashed_firmware(struct mlx5_core_dev *dev);

#endif
