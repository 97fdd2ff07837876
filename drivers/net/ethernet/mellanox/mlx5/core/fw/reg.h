/* SPDX-License-Identifier: GPL-2.0 */
/* The registers behind the ACCESS_REG command. */
#ifndef _MLX5_REG_H
#define _MLX5_REG_H

#include <linux/types.h>

struct mlx5_core_dev;

enum mlx5_access_reg {
	MLX5_ACCESS_QPTS = 0x4002,
	MLX5_ACCESS_QETCR = 0x4005,
	MLX5_ACCESS_QTCT = 0x400a,
	MLX5_ACCESS_QPDPM = 0x4013,
	MLX5_ACCESS_PMLP = 0x5002,
	MLX5_ACCESS_PMTU = 0x5003,
	MLX5_ACCESS_PTYS = 0x5004,
	MLX5_ACCESS_PAOS = 0x5006,
	MLX5_ACCESS_PFCC = 0x5007,
	MLX5_ACCESS_PPCNT = 0x5008,
	MLX5_ACCESS_PPTB = 0x500b,
	MLX5_ACCESS_PBMC = 0x500c,
	MLX5_ACCESS_PVLC = 0x500f,
	MLX5_ACCESS_PPLM = 0x5023,
	MLX5_ACCESS_PCAM = 0x507f,
	MLX5_ACCESS_NODE_DESC = 0x6001,
	MLX5_ACCESS_HOST_ENDIANNESS = 0x7004,
	MLX5_ACCESS_MCIA = 0x9014,
	MLX5_ACCESS_MFRL = 0x9028,
};

int mlx5_reg_read(struct mlx5_core_dev *dev, enum mlx5_access_reg id, void *reg, size_t size);
int mlx5_reg_read_quietly(struct mlx5_core_dev *dev, enum mlx5_access_reg id, void *reg,
			  size_t size);
int mlx5_reg_write(struct mlx5_core_dev *dev, enum mlx5_access_reg id, void *reg, size_t size);

#endif
