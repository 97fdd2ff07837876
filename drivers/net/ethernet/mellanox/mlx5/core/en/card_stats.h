/* SPDX-License-Identifier: GPL-2.0 */
/* The netdev's copy of the card's counters. */
#ifndef _MLX5_EN_CARD_STATS_H
#define _MLX5_EN_CARD_STATS_H

#include <linux/mlx5/counters.h>

#include "en/en.h"

/* Where counters come from. Reading a source takes one command. */
enum mlx5e_source {
	FROM_QUEUES,
	FROM_VPORT,
	FROM_IEEE,
	FROM_RFC_2863,
	FROM_RFC_2819,
	FROM_PHYSICAL,
	FROM_STATISTICAL,
	FROM_PRIORITY, /* and one more for each further priority */
	SOURCES = FROM_PRIORITY + MLX5_PRIORITIES,
	FROM_FEC = SOURCES, /* no counters, but any user can ask for it likewise */
	ALL_SOURCES
};

union mlx5e_counter_set {
	struct mlx5_ppcnt ppcnt;
	__be32 pplm[mlx5_words(pplm_reg)];
	__be32 vport[mlx5_words(query_vport_counter_out)];
	__be32 queues[mlx5_words(query_q_counter_out)];
};

/* Where a counter is in its source's answer */
#define OFFSET(layout, field) (__mlx5_bit(layout, field) / 8)
#define IEEE(field) OFFSET(eth_802_3_cntrs_grp_data_layout, a_##field##_high)
#define RFC_2863(field) OFFSET(eth_2863_cntrs_grp_data_layout, if_##field##_high)
#define RFC_2819(field) OFFSET(eth_2819_cntrs_grp_data_layout, ether_stats_##field##_high)
#define PRIORITY(field) OFFSET(eth_per_prio_grp_data_layout, field##_high)
#define VPORT(field) OFFSET(query_vport_counter_out, field)

static inline u64 mlx5e_counter64(const union mlx5e_counter_set *answer, u32 offset)
{
	return get_unaligned_be64((const void *)answer + offset);
}

bool mlx5e_has_source(const struct mlx5e_priv *priv, enum mlx5e_source source);
void mlx5e_card_stats_update(struct mlx5e_priv *priv, unsigned long sources);
bool mlx5e_card_stats_copy(struct mlx5e_priv *priv, enum mlx5e_source source,
			   union mlx5e_counter_set *answer);
void mlx5e_card_stats_add_errors(struct mlx5e_priv *priv, struct rtnl_link_stats64 *stats);

#endif
