// SPDX-License-Identifier: GPL-2.0
/* The commands that take a function from disabled to running, and back. */
#include <linux/ctype.h>
#include <linux/slab.h>

#include "dev.h"

/* The step of the command interface that this driver is written to */
#define ISSI 1

#define CAP_GENERAL_CURRENT 1
#define PKEY_TABLE_128 0
#define HOST_ENDIANNESS_SIZE 16

int mlx5_hca_enable(struct mlx5_core_dev *dev)
{
	return mlx5_cmd_simple(dev, MLX5_CMD_OP_ENABLE_HCA, 0);
}

void mlx5_hca_disable(struct mlx5_core_dev *dev)
{
	if (mlx5_cmd_simple(dev, MLX5_CMD_OP_DISABLE_HCA, 0))
		mlx5_fence(dev, "firmware stays enabled");
}

int mlx5_hca_set_issi(struct mlx5_core_dev *dev)
{
	__be32 query[mlx5_words(query_issi_in)] = {};
	__be32 out[mlx5_words(query_issi_out)];
	__be32 set[mlx5_words(set_issi_in)] = {};
	int err = mlx5_cmd_exec(dev, MLX5_CMD_OP_QUERY_ISSI, query, sizeof(query), out,
				sizeof(out));

	if (err)
		return err;
	if (!(mlx5_get(query_issi_out, out, supported_issi_dw0) & BIT(ISSI)))
		return -EOPNOTSUPP;

	mlx5_set(set_issi_in, set, current_issi, ISSI);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_SET_ISSI, set, sizeof(set));
}

static int query_caps(struct mlx5_core_dev *dev)
{
	void *out __free(kfree) = kmalloc(mlx5_bytes(query_hca_cap_out), GFP_KERNEL);
	__be32 in[mlx5_words(query_hca_cap_in)] = {};
	int err;

	if (!out)
		return -ENOMEM;
	mlx5_set(query_hca_cap_in, in, op_mod, CAP_GENERAL_CURRENT);
	err = mlx5_cmd_exec(dev, MLX5_CMD_OP_QUERY_HCA_CAP, in, sizeof(in), out,
			    mlx5_bytes(query_hca_cap_out));
	if (!err)
		memcpy(dev->info.caps, mlx5_addr(query_hca_cap_out, out, capability),
		       sizeof(dev->info.caps));
	return err;
}

static int set_caps(struct mlx5_core_dev *dev)
{
	void *in __free(kfree) = kzalloc(mlx5_bytes(set_hca_cap_in), GFP_KERNEL);
	void *caps;

	if (!in)
		return -ENOMEM;
	caps = mlx5_addr(set_hca_cap_in, in, capability);
	memcpy(caps, dev->info.caps, sizeof(dev->info.caps));
	mlx5_set(cmd_hca_cap, caps, cmdif_checksum, 0);
	mlx5_set(cmd_hca_cap, caps, pkey_table_size, PKEY_TABLE_128);
	mlx5_set(cmd_hca_cap, caps, log_uar_page_sz, PAGE_SHIFT - MLX5_PAGE_SHIFT);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_SET_HCA_CAP, in, mlx5_bytes(set_hca_cap_in));
}

int mlx5_hca_configure(struct mlx5_core_dev *dev)
{
	__be32 little_endian[HOST_ENDIANNESS_SIZE / sizeof(__be32)] = {};
	int err;

	BUILD_BUG_ON(IS_ENABLED(CONFIG_CPU_BIG_ENDIAN));
	err = mlx5_reg_write(dev, MLX5_ACCESS_HOST_ENDIANNESS, little_endian, sizeof(little_endian)) ?:
		      query_caps(dev);
	if (err)
		return err;

	if (mlx5_cap(&dev->info, port_type) != MLX5_CAP_PORT_TYPE_ETH) {
		mlx5_err(dev, "the port is not in Ethernet mode\n");
		return -EOPNOTSUPP;
	}
	return set_caps(dev);
}

int mlx5_hca_init(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(init_hca_in)] = {};

	return mlx5_cmd_write(dev, MLX5_CMD_OP_INIT_HCA, in, sizeof(in));
}

void mlx5_hca_teardown(struct mlx5_core_dev *dev)
{
	if (mlx5_cmd_simple(dev, MLX5_CMD_OP_TEARDOWN_HCA, 0))
		mlx5_fence(dev, "firmware keeps running");
}

static int query_adapter(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(query_adapter_in)] = {};
	__be32 out[mlx5_words(query_adapter_out)];
	const char *id = mlx5_addr(query_adapter_out, out, query_adapter_struct.vsd_contd_psid);
	int err = mlx5_cmd_exec(dev, MLX5_CMD_OP_QUERY_ADAPTER, in, sizeof(in), out, sizeof(out));

	if (err)
		return err;
	dev->info.vendor_id = mlx5_get(query_adapter_out, out, query_adapter_struct.ieee_vendor_id);
	for (int i = 0; i < MLX5_BOARD_ID_LEN && isgraph(id[i]); i++)
		dev->info.board_id[i] = id[i];
	return 0;
}

/* Capabilities are final only once the function runs. */
int mlx5_hca_identify(struct mlx5_core_dev *dev)
{
	const struct mlx5_info *info = &dev->info;
	int err = query_caps(dev) ?: query_adapter(dev) ?: mlx5_vport_query_identity(dev);

	if (!err)
		pci_info(info->pdev, "firmware %u.%u.%u, board %s\n", info->fw_major,
			 info->fw_minor, info->fw_subminor, info->board_id);
	return err;
}
