/* SPDX-License-Identifier: GPL-2.0 */
/* A function's capabilities, and the commands that start and stop it. */
#ifndef _MLX5_HCA_H
#define _MLX5_HCA_H

#include <linux/types.h>

struct mlx5_core_dev;

enum mlx5_cap_group {
	MLX5_CAPS_GENERAL = 0,
	MLX5_CAPS_ETHERNET = 1,
	MLX5_CAPS_ODP = 2,
	MLX5_CAPS_ATOMIC = 3,
	MLX5_CAPS_ROCE = 4,
	MLX5_CAPS_FLOW_TABLE = 7,
	MLX5_CAPS_ESWITCH_FLOW_TABLE = 8,
	MLX5_CAPS_ESWITCH = 9,
	MLX5_CAPS_QOS = 0xc,
	MLX5_CAPS_MEMIC = 0xf,
	MLX5_CAPS_VIRTIO = 0x13,
	MLX5_CAPS_PORT_SELECTION = 0x25,
};

int mlx5_query_caps(struct mlx5_core_dev *dev, enum mlx5_cap_group group, void *caps, size_t size);
int mlx5_query_vhca_id(struct mlx5_core_dev *dev, u16 function, u16 *vhca_id);
int mlx5_hca_enable(struct mlx5_core_dev *dev);
void mlx5_hca_disable(struct mlx5_core_dev *dev);
int mlx5_hca_set_issi(struct mlx5_core_dev *dev);
int mlx5_hca_configure(struct mlx5_core_dev *dev);
int mlx5_hca_init(struct mlx5_core_dev *dev);
void mlx5_hca_teardown(struct mlx5_core_dev *dev);
int mlx5_hca_prepare_fast_teardown(struct mlx5_core_dev *dev);
int mlx5_hca_identify(struct mlx5_core_dev *dev);
void mlx5_hca_show_caps(struct mlx5_core_dev *dev);

#endif
