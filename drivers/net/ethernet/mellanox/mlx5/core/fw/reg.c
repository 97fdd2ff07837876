// SPDX-License-Identifier: GPL-2.0
/* Reading and writing the registers behind the ACCESS_REG command. */
#include "dev.h"
#include "fw/cmd/cmd.h"
#include "fw/reg.h"

#define MAX_REG_WORDS mlx5_words(ppcnt_reg)

typedef int exec_fn(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len, void *out,
		    size_t out_len);

static int reg_access(struct mlx5_core_dev *dev, enum mlx5_access_reg id, u16 op_mod, void *reg,
		      size_t size, exec_fn *exec)
{
	__be32 in[mlx5_words(access_register_in) + MAX_REG_WORDS] = {};
	__be32 out[mlx5_words(access_register_out) + MAX_REG_WORDS];
	int err;

	if (WARN_ON_ONCE(size > MAX_REG_WORDS * sizeof(__be32)))
		return -EINVAL;

	mlx5_set(access_register_in, in, op_mod, op_mod);
	mlx5_set(access_register_in, in, register_id, id);
	memcpy(mlx5_addr(access_register_in, in, register_data), reg, size);
	err = exec(dev, MLX5_CMD_OP_ACCESS_REG, in, mlx5_bytes(access_register_in) + size, out,
		   mlx5_bytes(access_register_out) + size);
	if (!err)
		memcpy(reg, mlx5_addr(access_register_out, out, register_data), size);
	return err;
}

/* @reg holds the fields that select what to read, and receives the result. */
int mlx5_reg_read(struct mlx5_core_dev *dev, enum mlx5_access_reg id, void *reg, size_t size)
{
	return reg_access(dev, id, MLX5_ACCESS_REGISTER_IN_OP_MOD_READ, reg, size,
			  mlx5_cmd_execute);
}

int mlx5_reg_read_quietly(struct mlx5_core_dev *dev, enum mlx5_access_reg id, void *reg,
			  size_t size)
{
	return reg_access(dev, id, MLX5_ACCESS_REGISTER_IN_OP_MOD_READ, reg, size,
			  mlx5_cmd_execute_quietly);
}

int mlx5_reg_write(struct mlx5_core_dev *dev, enum mlx5_access_reg id, void *reg, size_t size)
{
	return reg_access(dev, id, MLX5_ACCESS_REGISTER_IN_OP_MOD_WRITE, reg, size,
			  mlx5_cmd_execute);
}
