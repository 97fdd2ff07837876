// SPDX-License-Identifier: GPL-2.0
/* Counters of congestion that cost a steering rule, and so are off until someone wants them. */
#include <net/inet_ecn.h>

#include "flow.h"

#define BTH_OPCODE_CNP 0x81

enum {
	RX_MARKED,
	RX_CNPS,
	TX_CNPS,
};

static const struct ib_counter counters[MLX5_IB_OPTIONAL_COUNTERS] = {
	[RX_MARKED] = { "cc_rx_ce_pkts", .driver_data = MLX5_FLOW_RDMA_RX_COUNTERS },
	[RX_CNPS] = { "cc_rx_cnp_pkts", .driver_data = MLX5_FLOW_RDMA_RX_COUNTERS },
	[TX_CNPS] = { "cc_tx_cnp_pkts", .driver_data = MLX5_FLOW_RDMA_TX_COUNTERS },
};

static struct mlx5_ib_optional_counter *state_of(struct ib_device *ibdev,
						 const struct ib_counter_group *group)
{
	return &to_mlx5_ib(ibdev)->counters.optional[group->counters - counters];
}

static void stop(struct mlx5_core_dev *core, struct mlx5_ib_optional_counter *state)
{
	__be32 in[mlx5_words(dealloc_flow_counter_in)] = {};

	while (state->num_rules)
		mlx5_flow_del(core, state->rules[--state->num_rules]);
	mlx5_set(dealloc_flow_counter_in, in, flow_counter_id, state->flow_counter);
	mlx5_cmd_write(core, MLX5_CMD_OP_DEALLOC_FLOW_COUNTER, in, sizeof(in));
}

/* Without an @ip_version, the rule is for CNPs. */
static int add_rule(struct mlx5_core_dev *core, struct mlx5_ib_optional_counter *state,
		    enum mlx5_flow_stage stage, u8 ip_version)
{
	struct mlx5_flow_action action = { .deliver = true,
					   .counter = mlx5_flow_object(state->flow_counter) };
	struct mlx5_flow_match match = {};
	struct mlx5_flow_rule *rule;

	if (ip_version) {
		mlx5_flow_match_on(&match, ip_version, ip_version);
		mlx5_flow_match_on(&match, ip_ecn, INET_ECN_CE);
	} else {
		mlx5_flow_match_misc(&match, bth_opcode, BTH_OPCODE_CNP);
	}
	rule = mlx5_flow_add(core, stage, &match, &action);
	if (!IS_ERR(rule))
		state->rules[state->num_rules++] = rule;
	return PTR_ERR_OR_ZERO(rule);
}

static int enable(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group, bool on)
{
	struct mlx5_ib_optional_counter *state = state_of(ibdev, group);
	enum mlx5_flow_stage stage = group->counters->driver_data;
	__be32 in[mlx5_words(alloc_flow_counter_in)] = {};
	__be32 out[mlx5_words(alloc_flow_counter_out)];
	struct mlx5_core_dev *core = to_mlx5_ib(ibdev)->core;
	int err;

	if (!on) {
		stop(core, state);
		return 0;
	}
	err = mlx5_cmd_execute(core, MLX5_CMD_OP_ALLOC_FLOW_COUNTER, in, sizeof(in), out,
			       sizeof(out));
	if (err)
		return err;
	state->flow_counter = mlx5_get(alloc_flow_counter_out, out, flow_counter_id);
	if (group->counters == &counters[RX_MARKED])
		err = add_rule(core, state, stage, 4) ?: add_rule(core, state, stage, 6);
	else
		err = add_rule(core, state, stage, 0);
	if (err)
		stop(core, state);
	return err;
}

static int read_packets(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
			u64 *values)
{
	u64 bytes;

	return mlx5_ib_query_flow_counter(to_mlx5_ib(ibdev), state_of(ibdev, group)->flow_counter,
					  values, &bytes);
}

static const struct ib_counter_group groups[MLX5_IB_OPTIONAL_COUNTERS] = {
	{ "marked packet", &counters[RX_MARKED], 1, read_packets, enable },
	{ "received CNP", &counters[RX_CNPS], 1, read_packets, enable },
	{ "sent CNP", &counters[TX_CNPS], 1, read_packets, enable },
};

/* Returns how many the card has. */
u32 mlx5_ib_list_optional_counters(struct mlx5_ib_dev *dev, const struct ib_counter_group **list)
{
	u32 count = 0;

	if (dev->ibdev.attr.is_infiniband)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		enum mlx5_flow_stage stage = counters[i].driver_data;

		if (!mlx5_flow_supported(dev->core, stage))
			continue;
		if (i == RX_MARKED ?
			    mlx5_flow_cap(dev->core, stage, ft_field_support.outer_ip_version) :
			    mlx5_flow_matches_bth_opcode(dev->core, stage))
			list[count++] = &groups[i];
	}
	return count;
}

void mlx5_ib_stop_optional_counters(struct mlx5_ib_dev *dev)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (dev->counters.optional[i].num_rules)
			stop(dev->core, &dev->counters.optional[i]);
}
