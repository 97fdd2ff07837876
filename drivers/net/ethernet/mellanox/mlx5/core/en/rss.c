// SPDX-License-Identifier: GPL-2.0
/* Spreading received frames over the channels. Each protocol has a TIR, and all share an RQT. */
#include <linux/cleanup.h>

#include "en/en.h"

#define ADDRESSES (MLX5_HASH_SRC_IP | MLX5_HASH_DST_IP)
#define FLOW (ADDRESSES | MLX5_HASH_SRC_PORT | MLX5_HASH_DST_PORT)

/* The rules are added in this order, so the first that matches wins. */
static const struct protocol {
	u16 ethertype;
	u8 ip_protocol;
	u8 fields; /* by default */
	u32 flow_type; /* as ethtool has it, if the user can choose the fields */
} protocols[MLX5E_PROTOCOLS] = {
	{ ETH_P_IP, IPPROTO_TCP, FLOW, TCP_V4_FLOW },
	{ ETH_P_IP, IPPROTO_UDP, FLOW, UDP_V4_FLOW },
	{ ETH_P_IPV6, IPPROTO_TCP, FLOW, TCP_V6_FLOW },
	{ ETH_P_IPV6, IPPROTO_UDP, FLOW, UDP_V6_FLOW },
	{ ETH_P_IP, 0, ADDRESSES },
	{ ETH_P_IPV6, 0, ADDRESSES },
	{},
};

/* A representor has one channel and hashes nothing, so it needs only the catch-all row. */
static u32 first_protocol(const struct mlx5e_priv *priv)
{
	return priv->vport ? MLX5E_PROTOCOLS - 1 : 0;
}

static struct mlx5_rss hash_of(const struct protocol *protocol, const u8 *key, u8 fields)
{
	return (struct mlx5_rss){
		.key = key,
		.fields = fields,
		.ipv6 = protocol->ethertype == ETH_P_IPV6,
		.udp = protocol->ip_protocol == IPPROTO_UDP,
	};
}

void mlx5e_rss_init(struct mlx5e_priv *priv)
{
	u32 most = BIT(mlx5_cap(&priv->dev->info, log_max_rqt_size));

	priv->rss.table_size = min(most, MLX5E_RSS_TABLE_SIZE);
	netdev_rss_key_fill(priv->rss.key, sizeof(priv->rss.key));
	for (u32 i = 0; i < MLX5E_PROTOCOLS; i++)
		priv->rss.fields[i] = protocols[i].fields;
}

/* The user's table, or NULL while it follows the number of channels */
static const u32 *chosen_table(const struct mlx5e_priv *priv)
{
	return netif_is_rxfh_configured(priv->netdev) ? priv->rss.table : NULL;
}

static u32 channel_at(const u32 *table, u32 index, u32 channels)
{
	return table ? table[index] : ethtool_rxfh_indir_default(index, channels);
}

static u32 *list_rqs(const struct mlx5e_priv *priv, const struct mlx5e_channels *channels,
		     const u32 *table)
{
	u32 *rqs = kmalloc_array(priv->rss.table_size, sizeof(*rqs), GFP_KERNEL);

	for (u32 i = 0; rqs && i < priv->rss.table_size; i++)
		rqs[i] = channels->all[channel_at(table, i, channels->count)]->rq.ring.number;
	return rqs;
}

static int send_table(struct mlx5e_priv *priv, const struct mlx5e_channels *channels,
		      const u32 *table)
{
	u32 *rqs __free(kfree) = list_rqs(priv, channels, table);

	return rqs ? mlx5_rqt_modify(priv->dev, priv->rss.rqt, rqs, priv->rss.table_size) : -ENOMEM;
}

/* Without this, the netdev would hear the multicast that its new channels send. */
int mlx5e_refresh_tir(struct mlx5e_priv *priv, u32 tir)
{
	if (!mlx5_eth_cap(&priv->dev->info, self_lb_en_modifiable))
		return 0;
	return mlx5_tir_set_self_loopback(priv->dev, MLX5_UID_KERNEL, tir, 0);
}

static int refresh_tirs(struct mlx5e_priv *priv)
{
	int err = 0;

	for (u32 i = first_protocol(priv); !err && i < MLX5E_PROTOCOLS; i++)
		err = mlx5e_refresh_tir(priv, priv->rss.tirs[i]);
	return err;
}

int mlx5e_rss_redirect(struct mlx5e_priv *priv, const struct mlx5e_channels *channels)
{
	return refresh_tirs(priv) ?: send_table(priv, channels, chosen_table(priv));
}

static int add_protocol(struct mlx5e_priv *priv, u32 i)
{
	enum mlx5_flow_stage stage = priv->vport ? MLX5_FLOW_REPRESENTORS :
						   MLX5_FLOW_NETDEV_PROTOCOL;
	struct mlx5_flow_action action = { .deliver = true };
	const struct protocol *protocol = &protocols[i];
	struct mlx5e_rss *rss = &priv->rss;
	struct mlx5_rss hash = hash_of(protocol, rss->key, rss->fields[i]);
	struct mlx5_flow_match match = {};
	int err = mlx5_tir_create_rss(priv->dev, MLX5_UID_KERNEL, priv->transport_domain, rss->rqt,
				      &hash, &rss->tirs[i]);

	if (err)
		return err;
	if (protocol->ethertype)
		mlx5_flow_match_on(&match, ethertype, protocol->ethertype);
	if (protocol->ip_protocol)
		mlx5_flow_match_on(&match, ip_protocol, protocol->ip_protocol);
	if (priv->vport)
		mlx5_flow_match_misc(&match, source_port, priv->vport);
	action.tir = rss->tirs[i];
	rss->rules[i] = mlx5_flow_add(priv->dev, stage, &match, &action);
	if (IS_ERR(rss->rules[i]))
		mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_TIR, rss->tirs[i]);
	return PTR_ERR_OR_ZERO(rss->rules[i]);
}

static void destroy_tirs_and_rqt(struct mlx5e_priv *priv, u32 added)
{
	while (added-- > first_protocol(priv)) {
		mlx5_flow_del(priv->dev, priv->rss.rules[added]);
		mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_TIR, priv->rss.tirs[added]);
	}
	mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_RQT, priv->rss.rqt);
}

int mlx5e_rss_open(struct mlx5e_priv *priv)
{
	u32 *rqs __free(kfree) = list_rqs(priv, priv->channels, chosen_table(priv));
	int err = rqs ? mlx5_rqt_create(priv->dev, MLX5_UID_KERNEL, rqs, priv->rss.table_size,
					&priv->rss.rqt) :
			-ENOMEM;

	for (u32 i = first_protocol(priv); !err && i < MLX5E_PROTOCOLS; i++) {
		err = add_protocol(priv, i);
		if (err)
			destroy_tirs_and_rqt(priv, i);
	}
	return err;
}

void mlx5e_rss_close(struct mlx5e_priv *priv)
{
	destroy_tirs_and_rqt(priv, MLX5E_PROTOCOLS);
}

static int send_key(struct mlx5e_priv *priv, const u8 *key)
{
	int err = 0;

	for (u32 i = 0; !err && i < MLX5E_PROTOCOLS; i++) {
		struct mlx5_rss hash = hash_of(&protocols[i], key, priv->rss.fields[i]);

		err = mlx5_tir_set_rss(priv->dev, priv->rss.tirs[i], &hash);
	}
	return err;
}

static const struct {
	u32 ethtool;
	u8 card;
} field_bits[] = {
	{ RXH_IP_SRC, MLX5_HASH_SRC_IP },
	{ RXH_IP_DST, MLX5_HASH_DST_IP },
	{ RXH_L4_B_0_1, MLX5_HASH_SRC_PORT },
	{ RXH_L4_B_2_3, MLX5_HASH_DST_PORT },
};

static int find_protocol(u32 flow_type)
{
	for (int i = 0; flow_type && i < MLX5E_PROTOCOLS; i++)
		if (protocols[i].flow_type == flow_type)
			return i;
	return -EOPNOTSUPP;
}

u64 mlx5e_rss_get_fields(const struct mlx5e_priv *priv, u32 flow_type)
{
	int protocol = find_protocol(flow_type);
	u8 fields = protocol < 0 ? ADDRESSES : priv->rss.fields[protocol];
	u64 bits = 0;

	for (u32 i = 0; flow_type != ETHER_FLOW && i < ARRAY_SIZE(field_bits); i++)
		if (fields & field_bits[i].card)
			bits |= field_bits[i].ethtool;
	return bits;
}

int mlx5e_rss_set_fields(struct mlx5e_priv *priv, u32 flow_type, u64 bits)
{
	int protocol = find_protocol(flow_type), err = 0;
	struct mlx5_rss hash;
	u8 fields = 0;

	if (protocol < 0)
		return protocol;
	for (u32 i = 0; i < ARRAY_SIZE(field_bits); i++) {
		if (bits & field_bits[i].ethtool)
			fields |= field_bits[i].card;
		bits &= ~(u64)field_bits[i].ethtool;
	}
	if (bits || !fields)
		return -EINVAL;
	hash = hash_of(&protocols[protocol], priv->rss.key, fields);
	if (priv->started)
		err = mlx5_tir_set_rss(priv->dev, priv->rss.tirs[protocol], &hash);
	if (!err)
		priv->rss.fields[protocol] = fields;
	return err;
}

int mlx5e_get_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	rxfh->hfunc = ETH_RSS_HASH_TOP;
	if (rxfh->key)
		memcpy(rxfh->key, priv->rss.key, sizeof(priv->rss.key));
	for (u32 i = 0; rxfh->indir && i < priv->rss.table_size; i++)
		rxfh->indir[i] = channel_at(chosen_table(priv), i, priv->params.channels);
	return 0;
}

static int send_rxfh(struct mlx5e_priv *priv, const struct ethtool_rxfh_param *rxfh)
{
	int err = rxfh->key ? send_key(priv, rxfh->key) : 0;

	if (!err && rxfh->indir)
		err = send_table(priv, priv->channels, rxfh->indir);
	if (err && rxfh->key)
		send_key(priv, priv->rss.key);
	return err;
}

int mlx5e_set_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh,
		   struct netlink_ext_ack *extack)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	int err;

	if (rxfh->hfunc != ETH_RSS_HASH_NO_CHANGE && rxfh->hfunc != ETH_RSS_HASH_TOP) {
		NL_SET_ERR_MSG_MOD(extack, "the only hash function is Toeplitz");
		return -EOPNOTSUPP;
	}
	err = priv->started ? send_rxfh(priv, rxfh) : 0;
	if (err)
		return err;

	if (rxfh->key)
		memcpy(priv->rss.key, rxfh->key, sizeof(priv->rss.key));
	if (rxfh->indir)
		memcpy(priv->rss.table, rxfh->indir, priv->rss.table_size * sizeof(u32));
	return 0;
}
