/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The card's counters. Each query is one command, and may sleep. Since monitors
 * ask again and again, a refusal is not logged here: the caller does that, once.
 */
#ifndef _LINUX_MLX5_COUNTERS_H
#define _LINUX_MLX5_COUNTERS_H

#include <linux/mlx5/fields.h>

struct mlx5_core_dev;

/* The groups of the PPCNT register, by firmware's numbers */
enum mlx5_ppcnt_group {
	MLX5_PPCNT_IEEE_802_3 = 0x00,
	MLX5_PPCNT_RFC_2863 = 0x01,
	MLX5_PPCNT_RFC_2819 = 0x02,
	MLX5_PPCNT_ETHERNET_EXTENDED = 0x05,
	MLX5_PPCNT_PER_PRIORITY = 0x10,
	MLX5_PPCNT_PHYSICAL = 0x12,
	MLX5_PPCNT_PHYSICAL_STATISTICS = 0x16,
	MLX5_PPCNT_INFINIBAND = 0x20,
};

/* One group, in the layout that mlx5_ifc.h has for it */
struct mlx5_ppcnt {
	__be32 words[mlx5_words(ppcnt_reg) - 2];
};

/* Whether firmware says that it has the group. */
bool mlx5_ppcnt_supported(const struct mlx5_core_dev *dev, enum mlx5_ppcnt_group group);

int __must_check mlx5_core_query_ppcnt(struct mlx5_core_dev *dev, u8 port,
				       enum mlx5_ppcnt_group group, u8 priority,
				       struct mlx5_ppcnt *counters);
int __must_check mlx5_core_query_ib_ppcnt(struct mlx5_core_dev *dev, u8 port,
					  struct mlx5_ppcnt *counters);

/* @out has the layout query_vport_counter_out. */
int __must_check mlx5_query_vport_counters(struct mlx5_core_dev *dev, void *out);

/* Q counters, in which QPs and RQs count. @out has the layout query_q_counter_out. */
int __must_check mlx5_q_counters_alloc(struct mlx5_core_dev *dev, u16 uid, u8 *set);
void mlx5_q_counters_free(struct mlx5_core_dev *dev, u8 set);
int __must_check mlx5_query_q_counters(struct mlx5_core_dev *dev, u8 set, void *out);

#endif
