// SPDX-License-Identifier: GPL-2.0
/* Flows, as rules in mlx5_core's steering stages. */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/slab.h>

#include "flow.h"
#include "qp.h"

#define MAX_TAG GENMASK(23, 0)
#define GROUP_BIT BIT(24) /* of a MAC address's first 32 */

#define get_field(headers, field) mlx5_get(fte_match_set_lyr_2_4, headers, field)
#define set_field(headers, field, value) mlx5_set(fte_match_set_lyr_2_4, headers, field, value)
#define set_bytes(headers, field, from) \
	memcpy(mlx5_addr(fte_match_set_lyr_2_4, headers, field), &(from), sizeof(from))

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

/* The arguments are those of mlx5_flow_add_param(). */
int mlx5_ib_flow_add(struct mlx5_ib_flow *flow, enum mlx5_flow_stage stage, const void *mask,
		     const void *value, size_t size, const struct mlx5_flow_action *action)
{
	struct mlx5_core_dev *core = mlx5_ib_dev_of(&flow->base.object)->core;
	struct mlx5_flow_rule *rule;

	if (!mlx5_flow_supported(core, stage))
		return -EOPNOTSUPP;
	if (mlx5_ib_charge(&flow->base.object, 0))
		return -ENOMEM;
	rule = mlx5_flow_add_param(core, stage, mask, value, size, action);
	if (IS_ERR(rule))
		return PTR_ERR(rule);
	flow->rules[flow->num_rules++] = rule;
	return 0;
}

static int add_rule(struct mlx5_ib_flow *flow, enum mlx5_flow_stage stage,
		    const struct mlx5_flow_match *match, const struct mlx5_flow_action *action)
{
	return mlx5_ib_flow_add(flow, stage, &match->mask, &match->value, sizeof(match->mask),
				action);
}

static bool is_for_a_group(const void *mask, const void *value)
{
	if (get_field(mask, dmac_47_16) & GROUP_BIT)
		return get_field(value, dmac_47_16) & GROUP_BIT;
	if (get_field(mask, ethertype) & get_field(value, ethertype) & ~ETH_P_IP ||
	    get_field(mask, ip_version) & get_field(value, ip_version) & ~IPVERSION)
		return false;
	return ipv4_is_multicast(htonl(get_field(mask, dst_ipv4_dst_ipv6.ipv4_layout.ipv4) &
				       get_field(value, dst_ipv4_dst_ipv6.ipv4_layout.ipv4)));
}

/* A group's rules share one stage whatever their priority, so that each member gets a copy. */
enum mlx5_flow_stage mlx5_ib_flow_stage(u32 priority, const void *mask, const void *value,
					const struct mlx5_flow_action *action)
{
	if (action->deliver && !action->dont_trap && is_for_a_group(mask, value))
		return MLX5_FLOW_MULTICAST;
	return mlx5_flow_user_stage(priority, action->dont_trap);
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
	return add_rule(flow,
			mlx5_ib_flow_stage(rule->priority, &match->mask, &match->value, action),
			match, action);
}

static int add_default(struct mlx5_ib_flow *flow, bool multicast, struct mlx5_flow_match *match,
		       const struct mlx5_flow_action *action)
{
	set_field(match->mask.headers, dmac_47_16, GROUP_BIT);
	set_field(match->value.headers, dmac_47_16, multicast ? GROUP_BIT : 0);
	return add_rule(flow, MLX5_FLOW_LEFTOVERS, match, action);
}

int mlx5_ib_create_flow(struct ib_flow *base, const struct ib_flow_rule *rule,
			const struct uverbs_udata *udata)
{
	struct mlx5_ib_flow *flow = container_of(base, struct mlx5_ib_flow, base);
	const struct mlx5_ib_fw *tir = &to_mlx5_qp(base->qp)->tir;
	struct mlx5_flow_action action = { .deliver = !rule->drop,
					   .tir = tir->number,
					   .tag = rule->tag };
	struct mlx5_flow_match match = {};
	int err;

	if (rule->tag > MAX_TAG || (action.deliver && !tir->destroy_opcode))
		return -EINVAL;
	err = rule->counters ? mlx5_ib_use_flow_counters(rule->counters, udata, &action) : 0;
	if (err)
		return err;

	switch (rule->type) {
	case IB_FLOW_NORMAL:
		return add_normal(flow, rule, &match, &action);
	case IB_FLOW_ALL_DEFAULT:
		return add_default(flow, true, &match, &action) ?:
			       add_default(flow, false, &match, &action);
	case IB_FLOW_MC_DEFAULT:
		return add_default(flow, true, &match, &action);
	default:
		if (rule->drop || rule->counters)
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
