// SPDX-License-Identifier: GPL-2.0
/*
 * The rules of "ethtool -N", which drop a flow or steer it to a channel. They are in firmware
 * while the netdev is up. Each has an RQT of one entry, so that it can follow new channels.
 */
#include <linux/cleanup.h>
#include <linux/etherdevice.h>

#include "en/en.h"

#define MAX_RULES 1024

struct mlx5e_ntuple {
	struct ethtool_rx_flow_spec spec;
	struct mlx5_flow_match match;
	enum mlx5_flow_stage stage;
	struct mlx5_flow_rule *rule;
	u32 rqt;
	u32 tir;
};

/* Returns 1 if the field counts. */
static u32 match_bytes(struct mlx5_flow_match *match, size_t offset, const void *value,
		       const void *mask, size_t size)
{
	u8 *to = (u8 *)match->value.headers + offset;

	memcpy((u8 *)match->mask.headers + offset, mask, size);
	for (size_t i = 0; i < size; i++)
		to[i] = ((const u8 *)value)[i] & ((const u8 *)mask)[i];
	return !mem_is_zero(mask, size);
}

#define OFFSET(field) (__mlx5_bit(fte_match_set_lyr_2_4, field) / BITS_PER_BYTE)
#define MATCH(field, from) \
	match_bytes(match, OFFSET(field), &spec->h_u.from, &spec->m_u.from, sizeof(spec->h_u.from))
#define MATCH_IPV4(from)                                          \
	(MATCH(src_ipv4_src_ipv6.ipv4_layout.ipv4, from.ip4src) + \
	 MATCH(dst_ipv4_dst_ipv6.ipv4_layout.ipv4, from.ip4dst))
#define MATCH_IPV6(from) \
	(MATCH(src_ipv4_src_ipv6, from.ip6src) + MATCH(dst_ipv4_dst_ipv6, from.ip6dst))

static u32 match_ports(struct mlx5_flow_match *match, bool tcp, const __be16 *value,
		       const __be16 *mask)
{
	size_t offset = tcp ? OFFSET(tcp_sport) : OFFSET(udp_sport);

	mlx5_flow_match_on(match, ip_protocol, tcp ? IPPROTO_TCP : IPPROTO_UDP);
	return 1 + match_bytes(match, offset, value, mask, sizeof(*mask)) +
	       match_bytes(match, offset + sizeof(*mask), value + 1, mask + 1, sizeof(*mask));
}

/* Returns how many fields count, or an error if one is of a kind that we do not match. */
static int match_headers(struct mlx5_flow_match *match, const struct ethtool_rx_flow_spec *spec)
{
	u32 type = spec->flow_type & ~(FLOW_EXT | FLOW_MAC_EXT);
	const union ethtool_flow_union *value = &spec->h_u, *mask = &spec->m_u;

	switch (type) {
	case TCP_V4_FLOW:
	case UDP_V4_FLOW:
		if (mask->tcp_ip4_spec.tos)
			return -EINVAL;
		mlx5_flow_match_on(match, ethertype, ETH_P_IP);
		return MATCH_IPV4(tcp_ip4_spec) + match_ports(match, type == TCP_V4_FLOW,
							      &value->tcp_ip4_spec.psrc,
							      &mask->tcp_ip4_spec.psrc);
	case TCP_V6_FLOW:
	case UDP_V6_FLOW:
		if (mask->tcp_ip6_spec.tclass)
			return -EINVAL;
		mlx5_flow_match_on(match, ethertype, ETH_P_IPV6);
		return MATCH_IPV6(tcp_ip6_spec) + match_ports(match, type == TCP_V6_FLOW,
							      &value->tcp_ip6_spec.psrc,
							      &mask->tcp_ip6_spec.psrc);
	case IPV4_USER_FLOW:
		if (mask->usr_ip4_spec.tos || mask->usr_ip4_spec.l4_4_bytes)
			return -EINVAL;
		mlx5_flow_match_on(match, ethertype, ETH_P_IP);
		return MATCH_IPV4(usr_ip4_spec) + MATCH(ip_protocol, usr_ip4_spec.proto);
	case IPV6_USER_FLOW:
		if (mask->usr_ip6_spec.tclass || mask->usr_ip6_spec.l4_4_bytes)
			return -EINVAL;
		mlx5_flow_match_on(match, ethertype, ETH_P_IPV6);
		return MATCH_IPV6(usr_ip6_spec) + MATCH(ip_protocol, usr_ip6_spec.l4_proto);
	case ETHER_FLOW:
		return MATCH(smac_47_16, ether_spec.h_source) +
		       MATCH(dmac_47_16, ether_spec.h_dest) + MATCH(ethertype, ether_spec.h_proto);
	default:
		return -EOPNOTSUPP;
	}
}

static int translate(struct mlx5e_ntuple *ntuple)
{
	const struct ethtool_flow_ext *value = &ntuple->spec.h_ext, *mask = &ntuple->spec.m_ext;
	struct mlx5_flow_match *match = &ntuple->match;
	int fields = match_headers(match, &ntuple->spec);

	if (fields < 0)
		return fields;
	if (ntuple->spec.flow_type & FLOW_MAC_EXT)
		fields += match_bytes(match, OFFSET(dmac_47_16), value->h_dest, mask->h_dest,
				      ETH_ALEN);
	if (ntuple->spec.flow_type & FLOW_EXT) {
		if (mask->vlan_etype || mask->data[0] || mask->data[1])
			return -EINVAL;
		if (match_bytes(match, OFFSET(first_prio), &value->vlan_tci, &mask->vlan_tci,
				sizeof(mask->vlan_tci))) {
			mlx5_flow_match_on(match, cvlan_tag, 1);
			fields++;
		}
	}
	ntuple->stage = max(MLX5_FLOW_NTUPLE_LAST - fields, (int)MLX5_FLOW_NTUPLE);
	return 0;
}

static bool drops(const struct mlx5e_ntuple *ntuple)
{
	return ntuple->spec.ring_cookie == RX_CLS_FLOW_DISC;
}

static const u32 *rq_of(const struct mlx5e_ntuple *ntuple, const struct mlx5e_channels *channels)
{
	return &channels->all[ntuple->spec.ring_cookie]->rq.ring.number;
}

static int create_tir(struct mlx5e_priv *priv, struct mlx5e_ntuple *ntuple)
{
	const struct mlx5_rss no_hash = { .key = priv->rss.key };
	int err = mlx5_rqt_create(priv->dev, MLX5_UID_KERNEL, rq_of(ntuple, priv->channels), 1,
				  &ntuple->rqt);

	if (err)
		return err;
	err = mlx5_tir_create_rss(priv->dev, MLX5_UID_KERNEL, priv->transport_domain, ntuple->rqt,
				  &no_hash, &ntuple->tir);
	if (err)
		mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_RQT, ntuple->rqt);
	return err;
}

static void destroy_tir(struct mlx5e_priv *priv, const struct mlx5e_ntuple *ntuple)
{
	if (drops(ntuple))
		return;
	mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_TIR, ntuple->tir);
	mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_RQT, ntuple->rqt);
}

static int install(struct mlx5e_priv *priv, struct mlx5e_ntuple *ntuple)
{
	int err = drops(ntuple) ? 0 : create_tir(priv, ntuple);
	struct mlx5_flow_action action = { .deliver = !drops(ntuple), .tir = ntuple->tir };
	struct mlx5_flow_rule *rule;

	if (err)
		return err;
	rule = mlx5_flow_add(priv->dev, ntuple->stage, &ntuple->match, &action);
	if (IS_ERR(rule))
		destroy_tir(priv, ntuple);
	else
		ntuple->rule = rule;
	return PTR_ERR_OR_ZERO(rule);
}

static void withdraw(struct mlx5e_priv *priv, struct mlx5e_ntuple *ntuple)
{
	if (!ntuple || !ntuple->rule)
		return;
	mlx5_flow_del(priv->dev, ntuple->rule);
	ntuple->rule = NULL;
	destroy_tir(priv, ntuple);
}

int mlx5e_ntuple_open(struct mlx5e_priv *priv)
{
	struct mlx5e_ntuple *ntuple;
	unsigned long location;

	xa_for_each(&priv->ntuples, location, ntuple) {
		int err = install(priv, ntuple);

		if (err) {
			mlx5e_ntuple_close(priv);
			return err;
		}
	}
	return 0;
}

void mlx5e_ntuple_close(struct mlx5e_priv *priv)
{
	struct mlx5e_ntuple *ntuple;
	unsigned long location;

	xa_for_each(&priv->ntuples, location, ntuple)
		withdraw(priv, ntuple);
}

/* The ethtool core refuses fewer channels than the rules name. */
int mlx5e_ntuple_redirect(struct mlx5e_priv *priv, const struct mlx5e_channels *channels)
{
	struct mlx5e_ntuple *ntuple;
	unsigned long location;
	int err = 0;

	xa_for_each(&priv->ntuples, location, ntuple) {
		if (!ntuple->rule || drops(ntuple))
			continue;
		err = mlx5e_refresh_tir(priv, ntuple->tir) ?: err;
		err = mlx5_rqt_modify(priv->dev, ntuple->rqt, rq_of(ntuple, channels), 1) ?: err;
	}
	return err;
}

/* Two rules with one match would each get a copy of a frame. */
static bool has_twin(struct mlx5e_priv *priv, const struct mlx5e_ntuple *new)
{
	struct mlx5e_ntuple *ntuple;
	unsigned long location;

	xa_for_each(&priv->ntuples, location, ntuple)
		if (location != new->spec.location &&
		    !memcmp(&ntuple->match, &new->match, sizeof(new->match)))
			return true;
	return false;
}

/* It replaces the rule at its location, which stays if this fails. */
int mlx5e_ntuple_add(struct mlx5e_priv *priv, const struct ethtool_rx_flow_spec *spec)
{
	struct mlx5e_ntuple *new __free(kfree) = kzalloc(sizeof(*new), GFP_KERNEL_ACCOUNT);
	struct mlx5e_ntuple *old;
	int err;

	if (!new)
		return -ENOMEM;
	new->spec = *spec;
	if (spec->location >= MAX_RULES)
		return -ENOSPC;
	if (!drops(new) && spec->ring_cookie >= priv->params.channels)
		return -EINVAL;
	err = translate(new);
	if (err || has_twin(priv, new))
		return err ?: -EEXIST;
	old = xa_store(&priv->ntuples, spec->location, new, GFP_KERNEL_ACCOUNT);
	if (xa_is_err(old))
		return xa_err(old);

	withdraw(priv, old);
	err = priv->started ? install(priv, new) : 0;
	if (err) {
		xa_store(&priv->ntuples, spec->location, old, GFP_KERNEL_ACCOUNT);
		if (old)
			install(priv, old);
		return err;
	}
	new = old;
	return 0;
}

int mlx5e_ntuple_del(struct mlx5e_priv *priv, u32 location)
{
	struct mlx5e_ntuple *ntuple __free(kfree) = xa_erase(&priv->ntuples, location);

	withdraw(priv, ntuple);
	return ntuple ? 0 : -ENOENT;
}

void mlx5e_ntuple_flush(struct mlx5e_priv *priv)
{
	struct mlx5e_ntuple *ntuple;
	unsigned long location;

	xa_for_each(&priv->ntuples, location, ntuple)
		mlx5e_ntuple_del(priv, location);
}

int mlx5e_ntuple_get(struct mlx5e_priv *priv, struct ethtool_rx_flow_spec *spec)
{
	const struct mlx5e_ntuple *ntuple = xa_load(&priv->ntuples, spec->location);

	if (!ntuple)
		return -ENOENT;
	*spec = ntuple->spec;
	return 0;
}

/* Count the rules, and unless @locations is NULL list them. */
int mlx5e_ntuple_list(struct mlx5e_priv *priv, struct ethtool_rxnfc *cmd, u32 *locations)
{
	struct mlx5e_ntuple *ntuple;
	unsigned long location;
	u32 count = 0;

	xa_for_each(&priv->ntuples, location, ntuple) {
		if (locations && count == cmd->rule_cnt)
			return -EMSGSIZE;
		if (locations)
			locations[count] = location;
		count++;
	}
	cmd->rule_cnt = count;
	cmd->data = MAX_RULES;
	return 0;
}
