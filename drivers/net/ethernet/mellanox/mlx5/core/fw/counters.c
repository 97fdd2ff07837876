// SPDX-License-Identifier: GPL-2.0
/* Reading the counters of the port, of the vport and of queues. */
#include <linux/mlx5/counters.h>

#include "dev.h"
#include "fw/cmd/cmd.h"
#include "fw/reg.h"
#include "fw/vport.h"

#define FEATURE(dev, name) \
	mlx5_get(pcam_reg, (dev)->port.pcam, feature_cap_mask.enhanced_features.name)

bool mlx5_ppcnt_supported(const struct mlx5_core_dev *dev, enum mlx5_ppcnt_group group)
{
	switch (group) {
	case MLX5_PPCNT_INFINIBAND:
		return true;
	case MLX5_PPCNT_ETHERNET_EXTENDED:
		return FEATURE(dev, rx_icrc_encapsulated_counter);
	case MLX5_PPCNT_PHYSICAL_STATISTICS:
		return FEATURE(dev, ppcnt_statistical_group);
	default:
		return !mlx5_cap(&dev->info, pcam_reg) ||
		       mlx5_get(pcam_reg, dev->port.pcam,
				port_access_reg_cap_mask.regs_5000_to_507f.ppcnt);
	}
}
EXPORT_SYMBOL_GPL(mlx5_ppcnt_supported);

/**
 * mlx5_core_query_ppcnt() - read one group of a physical port's counters
 * @dev: the function
 * @port: the function's port, from 1
 * @group: the group
 * @priority: 0 to 7 for MLX5_PPCNT_PER_PRIORITY, otherwise 0
 * @counters: receives the group
 *
 * Return: 0 or an error, as from mlx5_cmd_execute().
 */
int mlx5_core_query_ppcnt(struct mlx5_core_dev *dev, u8 port, enum mlx5_ppcnt_group group,
			  u8 priority, struct mlx5_ppcnt *counters)
{
	__be32 reg[mlx5_words(ppcnt_reg)] = {};
	int err;

	mlx5_set(ppcnt_reg, reg, local_port, port);
	mlx5_set(ppcnt_reg, reg, grp, group);
	mlx5_set(ppcnt_reg, reg, prio_tc, priority);
	err = mlx5_reg_read_quietly(dev, MLX5_ACCESS_PPCNT, reg, sizeof(reg));
	if (!err)
		memcpy(counters, mlx5_addr(ppcnt_reg, reg, counter_set), sizeof(*counters));
	return err;
}
EXPORT_SYMBOL_GPL(mlx5_core_query_ppcnt);

/**
 * mlx5_core_query_ib_ppcnt() - read a port's InfiniBand and RoCE error counters
 * @dev: the function
 * @port: the function's port, from 1
 * @counters: receives them, in the layout ib_port_cntrs_grp_data_layout
 *
 * Return: 0 or an error, as from mlx5_cmd_execute().
 */
int mlx5_core_query_ib_ppcnt(struct mlx5_core_dev *dev, u8 port, struct mlx5_ppcnt *counters)
{
	return mlx5_core_query_ppcnt(dev, port, MLX5_PPCNT_INFINIBAND, 0, counters);
}
EXPORT_SYMBOL_GPL(mlx5_core_query_ib_ppcnt);

int mlx5_query_vport_counters(struct mlx5_core_dev *dev, void *out)
{
	return mlx5_vport_query_counters(dev, 0, out);
}
EXPORT_SYMBOL_GPL(mlx5_query_vport_counters);

/* A function that has no Q counters gets set 0, which counts nothing and cannot be read. */
int mlx5_q_counters_alloc(struct mlx5_core_dev *dev, u16 uid, u8 *set)
{
	__be32 in[mlx5_words(alloc_q_counter_in)] = {};
	u32 number = 0;
	int err = 0;

	mlx5_cmd_set_uid(in, uid);
	if (mlx5_cap(&dev->info, max_qp_cnt))
		err = mlx5_cmd_create(dev, MLX5_CMD_OP_ALLOC_Q_COUNTER, in, sizeof(in), &number);
	if (!err)
		*set = number;
	return err;
}
EXPORT_SYMBOL_GPL(mlx5_q_counters_alloc);

void mlx5_q_counters_free(struct mlx5_core_dev *dev, u8 set)
{
	if (mlx5_cap(&dev->info, max_qp_cnt))
		mlx5_cmd_simple(dev, MLX5_CMD_OP_DEALLOC_Q_COUNTER, set);
}
EXPORT_SYMBOL_GPL(mlx5_q_counters_free);

int mlx5_query_q_counters(struct mlx5_core_dev *dev, u8 set, void *out)
{
	__be32 in[mlx5_words(query_q_counter_in)] = {};

	mlx5_set(query_q_counter_in, in, counter_set_id, set);
	return mlx5_cmd_execute_quietly(dev, MLX5_CMD_OP_QUERY_Q_COUNTER, in, sizeof(in), out,
					mlx5_bytes(query_q_counter_out));
}
EXPORT_SYMBOL_GPL(mlx5_query_q_counters);
