// SPDX-License-Identifier: GPL-2.0
/* What stack_leak.cocci must and must not report */

static void send_commands(struct mlx5_core_dev *dev)
{
	__be32 clean[mlx5_words(nop_in)] = {};
	__be32 dirty[mlx5_words(nop_in)];

	mlx5_cmd_write(dev, MLX5_CMD_OP_NOP, clean, sizeof(clean));
	mlx5_cmd_write(dev, MLX5_CMD_OP_NOP, dirty, sizeof(dirty)); /* bad */
}

static int send_replies(const struct uverbs_arg *arg)
{
	struct reply clean = {};
	struct reply dirty;

	if (uverbs_copy_out(arg, &clean, sizeof(clean)))
		return -EFAULT;
	return uverbs_copy_out(arg, &dirty, sizeof(dirty)); /* bad */
}
