/* SPDX-License-Identifier: GPL-2.0 */
/* Flow steering: the rules that decide which queues get an Ethernet frame. */
#ifndef _LINUX_MLX5_FLOW_H
#define _LINUX_MLX5_FLOW_H

#include <linux/mlx5/fields.h>

#define MLX5_FLOW_PRIORITIES 16

struct mlx5_core_dev;
struct mlx5_flow_rule;

/*
 * A frame meets the stages from the first to MLX5_FLOW_LEFTOVERS, until a rule
 * takes it. Each sniffer stage gets its own copy of every frame. Before all that,
 * a frame crosses the e-switch, whose stages lead to vports.
 */
enum mlx5_flow_stage {
	MLX5_FLOW_USER, /* see mlx5_flow_user_stage() */
	MLX5_FLOW_MULTICAST = MLX5_FLOW_USER + 2 * MLX5_FLOW_PRIORITIES,
	MLX5_FLOW_DEFAULT, /* has no rules; see mlx5_flow_action.to_default */

	/* These are mlx5_core's own. */
	MLX5_FLOW_LAG_DEMUX,
	MLX5_FLOW_REPRESENTORS,
	MLX5_FLOW_NTUPLE, /* ethtool's rules; those that match more fields come first */
	MLX5_FLOW_NTUPLE_LAST = MLX5_FLOW_NTUPLE + 5,
	MLX5_FLOW_NETDEV_VLAN,
	MLX5_FLOW_NETDEV_ADDRESS,
	MLX5_FLOW_NETDEV_PROTOCOL,

	MLX5_FLOW_LEFTOVERS,
	MLX5_FLOW_SNIFFER_RX,
	MLX5_FLOW_SNIFFER_TX,
	MLX5_FLOW_USER_TX, /* one for each priority, for the frames that are sent */
	MLX5_FLOW_USER_TX_LAST = MLX5_FLOW_USER_TX + MLX5_FLOW_PRIORITIES - 1,

	/* The e-switch's FDB, which is also mlx5_core's own; see eswitch/rules.c. */
	MLX5_FLOW_FDB_SEND_TO_VPORT,
	MLX5_FLOW_FDB_SOURCE,
	MLX5_FLOW_FDB_DESTINATION,
	MLX5_FLOW_FDB_MISS,

	/* RDMA packets meet a stage for each of the users' priorities, and are then counted. */
	MLX5_FLOW_RDMA_RX,
	MLX5_FLOW_RDMA_RX_COUNTERS = MLX5_FLOW_RDMA_RX + MLX5_FLOW_PRIORITIES,
	MLX5_FLOW_RDMA_TX,
	MLX5_FLOW_RDMA_TX_COUNTERS = MLX5_FLOW_RDMA_TX + MLX5_FLOW_PRIORITIES,
	MLX5_FLOW_STAGES
};

static inline bool mlx5_flow_is_tx(enum mlx5_flow_stage stage)
{
	return (stage >= MLX5_FLOW_USER_TX && stage <= MLX5_FLOW_USER_TX_LAST) ||
	       stage >= MLX5_FLOW_RDMA_TX;
}

/* Each priority has two stages, so that rules that pass frames on come first. */
static inline enum mlx5_flow_stage mlx5_flow_user_stage(u32 priority, bool dont_trap)
{
	return MLX5_FLOW_USER + 2 * priority + !dont_trap;
}

/* The start of firmware's fte_match_param */
struct mlx5_flow_fields {
	__be32 headers[mlx5_words(fte_match_set_lyr_2_4)];
	__be32 misc[mlx5_words(fte_match_set_misc)];
};

/* That has parts of this size, each with a bit in match_criteria_enable. */
#define MLX5_MATCH_PART_SIZE mlx5_bytes(fte_match_set_misc)

/* Bits of @value outside @mask are ignored. */
struct mlx5_flow_match {
	struct mlx5_flow_fields mask;
	struct mlx5_flow_fields value;
};

static __always_inline void __mlx5_flow_match_header(struct mlx5_flow_match *match, u32 bit,
						     u32 width, u32 mask, u32 value)
{
	__mlx5_set(match->mask.headers, bit, width, mask);
	__mlx5_set(match->value.headers, bit, width, value);
}

/* Match some bits of a field of the outer headers, or all of them. */
#define mlx5_flow_match_bits(match, field, mask, value)                             \
	__mlx5_flow_match_header(match, __mlx5_start(fte_match_set_lyr_2_4, field), \
				 __mlx5_width(fte_match_set_lyr_2_4, field), mask, value)
#define mlx5_flow_match_on(match, field, value) mlx5_flow_match_bits(match, field, U32_MAX, value)

/* The same for one of the miscellaneous fields */
#define mlx5_flow_match_misc(match, field, wanted)                                \
	do {                                                                      \
		mlx5_set(fte_match_set_misc, (match)->mask.misc, field, U32_MAX); \
		mlx5_set(fte_match_set_misc, (match)->value.misc, field, wanted); \
	} while (0)

#define MLX5_VPORT_MANAGER 0
#define MLX5_VPORT_UPLINK 0xffff

/**
 * struct mlx5_flow_vport - a vport, as the destination of an FDB rule
 * @number: the vport
 * @owner: the vhca_id of the PF whose e-switch has it
 * @pinned: for the uplink, send on that PF's own port even if a LAG would choose the other
 */
struct mlx5_flow_vport {
	u16 number;
	u16 owner;
	u16 pinned;
};

/* One of firmware's objects that a rule may name. Any number is a possible one. */
struct mlx5_flow_object {
	u32 number;
	u32 is_set;
};

static inline struct mlx5_flow_object mlx5_flow_object(u32 number)
{
	return (struct mlx5_flow_object){ number, true };
}

/**
 * struct mlx5_flow_action - what becomes of a frame that matches
 * @deliver: hand it to @tir or to @table, or in the e-switch to @vport, or send it
 * @dont_trap: also let it meet the next stage
 * @to_default: let it go on as if there were no more rules of users
 * @decap: strip its outer headers
 * @tir: see @deliver
 * @table: likewise; a process's own flow table
 * @vport: likewise
 * @tag: 24 bits that appear in its completion
 * @counter: a flow counter for it
 * @modify_header: changes to its headers
 * @reformat: headers to add or replace
 *
 * With none of the first three, it is dropped.
 */
struct mlx5_flow_action {
	bool deliver;
	bool dont_trap;
	bool to_default;
	bool decap;
	u32 tir;
	struct mlx5_flow_object table;
	struct mlx5_flow_vport vport;
	u32 tag;
	struct mlx5_flow_object counter;
	struct mlx5_flow_object modify_header;
	struct mlx5_flow_object reformat;
};

struct mlx5_flow_rule *mlx5_flow_add_param(struct mlx5_core_dev *dev, enum mlx5_flow_stage stage,
					   const void *mask, const void *value, size_t size,
					   const struct mlx5_flow_action *action);

static inline struct mlx5_flow_rule *mlx5_flow_add(struct mlx5_core_dev *dev,
						   enum mlx5_flow_stage stage,
						   const struct mlx5_flow_match *match,
						   const struct mlx5_flow_action *action)
{
	return mlx5_flow_add_param(dev, stage, &match->mask, &match->value, sizeof(match->mask),
				   action);
}

void mlx5_flow_del(struct mlx5_core_dev *dev, struct mlx5_flow_rule *rule);

/* Whether the card has the tables that @stage needs. */
bool mlx5_flow_supported(const struct mlx5_core_dev *dev, enum mlx5_flow_stage stage);
bool mlx5_flow_matches_bth_opcode(const struct mlx5_core_dev *dev, enum mlx5_flow_stage stage);

/* A property of the tables that @stage has, in the layout flow_table_prop_layout */
const void *mlx5_flow_caps(const struct mlx5_core_dev *dev, enum mlx5_flow_stage stage);
#define mlx5_flow_cap(dev, stage, field) \
	mlx5_get(flow_table_prop_layout, mlx5_flow_caps(dev, stage), field)

#endif
