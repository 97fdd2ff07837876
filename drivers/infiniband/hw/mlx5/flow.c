// SPDX-License-Identifier: GPL-2.0
/* Flows, as rules in mlx5_core's steering stages. */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/in.h>
#include <linux/mlx5/flow.h>
#include <linux/slab.h>

#include "qp.h"

#define MAX_TAG GENMASK(23, 0)

#define set_field(headers, field, value) mlx5_set(fte_match_set_lyr_2_4, headers, field, value)
#define set_bytes(headers, field, from) \
	memcpy(mlx5_addr(fte_match_set_lyr_2_4, headers, field), &(from), sizeof(from))

/* A sniffer has a rule for each direction, and a default flow one for each kind of address. */
struct mlx5_ib_flow {
	struct ib_flow base;
	struct mlx5_flow_rule *rules[2];
	u32 num_rules;
};

static void encode_ip(struct mlx5_flow_fields *to, u8 protocol, u8 traffic_class)
{
	set_field(to->headers, ip_protocol, protocol);
	set_field(to->headers, ip_dscp, traffic_class >> 2);
	set_field(to->headers, ip_ecn, traffic_class);
}

/* @from is the rule's value or its mask. */
static void encode_headers(struct mlx5_flow_fields *to, const struct ib_flow_rule *rule,
			   const struct ib_flow_headers *from)
{
	u16 tag = ntohs(from->eth.vlan_tag);

	set_bytes(to->headers, dmac_47_16, from->eth.dst_mac);
	set_bytes(to->headers, smac_47_16, from->eth.src_mac);
	set_field(to->headers, ethertype, ntohs(from->eth.ether_type));
	set_field(to->headers, cvlan_tag, !!rule->mask.eth.vlan_tag);
	set_field(to->headers, first_vid, tag & VLAN_VID_MASK);
	set_field(to->headers, first_cfi, !!(tag & VLAN_CFI_MASK));
	set_field(to->headers, first_prio, tag >> VLAN_PRIO_SHIFT);

	if (rule->ether_type == ETH_P_IP) {
		set_bytes(to->headers, src_ipv4_src_ipv6.ipv4_layout.ipv4, from->ipv4.src_ip);
		set_bytes(to->headers, dst_ipv4_dst_ipv6.ipv4_layout.ipv4, from->ipv4.dst_ip);
		encode_ip(to, from->ipv4.proto, from->ipv4.tos);
	} else {
		set_bytes(to->headers, src_ipv4_src_ipv6.ipv6_layout.ipv6, from->ipv6.src_ip);
		set_bytes(to->headers, dst_ipv4_dst_ipv6.ipv6_layout.ipv6, from->ipv6.dst_ip);
		encode_ip(to, from->ipv6.next_hdr, from->ipv6.traffic_class);
		mlx5_set(fte_match_set_misc, to->misc, outer_ipv6_flow_label,
			 ntohl(from->ipv6.flow_label));
	}

	if (rule->protocol == IPPROTO_TCP) {
		set_field(to->headers, tcp_sport, ntohs(from->ports.src_port));
		set_field(to->headers, tcp_dport, ntohs(from->ports.dst_port));
	} else {
		set_field(to->headers, udp_sport, ntohs(from->ports.src_port));
		set_field(to->headers, udp_dport, ntohs(from->ports.dst_port));
	}
}

static int add_rule(struct mlx5_ib_flow *flow, enum mlx5_flow_stage stage,
		    const struct mlx5_flow_match *match, const struct mlx5_flow_action *action)
{
	struct mlx5_core_dev *core = mlx5_ib_dev_of(&flow->base.object)->core;
	struct mlx5_flow_rule *rule;

	if (!mlx5_flow_supported(core, stage))
		return -EOPNOTSUPP;
	if (mlx5_ib_charge(&flow->base.object, 0))
		return -ENOMEM;
	rule = mlx5_flow_add(core, stage, match, action);
	if (IS_ERR(rule))
		return PTR_ERR(rule);
	flow->rules[flow->num_rules++] = rule;
	return 0;
}

/* These rules share one stage whatever their priority, so that each member gets a copy. */
static bool is_for_a_group(const struct ib_flow_rule *rule)
{
	if (is_multicast_ether_addr(rule->mask.eth.dst_mac))
		return is_multicast_ether_addr(rule->value.eth.dst_mac);
	return ipv4_is_multicast(rule->value.ipv4.dst_ip & rule->mask.ipv4.dst_ip);
}

static int add_normal(struct mlx5_ib_flow *flow, const struct ib_flow_rule *rule,
		      struct mlx5_flow_match *match, struct mlx5_flow_action *action)
{
	const struct ib_flow_headers *mask = &rule->mask;

	if (mask->ipv4.ttl || mask->ipv4.flags || mask->ipv6.hop_limit || mask->ipv6.reserved)
		return -EOPNOTSUPP;
	if (rule->priority >= MLX5_FLOW_PRIORITIES)
		return -EINVAL;
	encode_headers(&match->value, rule, &rule->value);
	encode_headers(&match->mask, rule, mask);
	if (rule->ether_type)
		mlx5_flow_match_on(match, ethertype, rule->ether_type);
	if (rule->protocol)
		mlx5_flow_match_on(match, ip_protocol, rule->protocol);

	action->dont_trap = rule->dont_trap;
	if (is_for_a_group(rule) && !rule->dont_trap && !rule->drop)
		return add_rule(flow, MLX5_FLOW_MULTICAST, match, action);
	return add_rule(flow, mlx5_flow_user_stage(rule->priority, rule->dont_trap), match, action);
}

static int add_default(struct mlx5_ib_flow *flow, bool multicast, struct mlx5_flow_match *match,
		       const struct mlx5_flow_action *action)
{
	const u32 group_bit = BIT(24);

	set_field(match->mask.headers, dmac_47_16, group_bit);
	set_field(match->value.headers, dmac_47_16, multicast ? group_bit : 0);
	return add_rule(flow, MLX5_FLOW_LEFTOVERS, match, action);
}

int mlx5_ib_create_flow(struct ib_flow *base, const struct ib_flow_rule *rule)
{
	struct mlx5_ib_flow *flow = container_of(base, struct mlx5_ib_flow, base);
	const struct mlx5_ib_fw *tir = &to_mlx5_qp(base->qp)->tir;
	struct mlx5_flow_action action = { .deliver = !rule->drop,
					   .tir = tir->number,
					   .tag = rule->tag };
	struct mlx5_flow_match match = {};

	if (rule->tag > MAX_TAG || (action.deliver && !tir->destroy_opcode))
		return -EINVAL;

	switch (rule->type) {
	case IB_FLOW_NORMAL:
		return add_normal(flow, rule, &match, &action);
	case IB_FLOW_ALL_DEFAULT:
		return add_default(flow, true, &match, &action) ?:
			       add_default(flow, false, &match, &action);
	case IB_FLOW_MC_DEFAULT:
		return add_default(flow, true, &match, &action);
	default:
		if (rule->drop)
			return -EINVAL;
		return add_rule(flow, MLX5_FLOW_SNIFFER_RX, &match, &action) ?:
			       add_rule(flow, MLX5_FLOW_SNIFFER_TX, &match, &action);
	}
}

static void cleanup_flow(struct ib_object *object)
{
	struct mlx5_ib_flow *flow = container_of(object, struct mlx5_ib_flow, base.object);

	for (u32 i = 0; i < flow->num_rules; i++)
		mlx5_flow_del(mlx5_ib_dev_of(object)->core, flow->rules[i]);
}

const struct ib_object_ops mlx5_ib_flow_ops = { sizeof(struct mlx5_ib_flow),
						.cleanup = cleanup_flow };
