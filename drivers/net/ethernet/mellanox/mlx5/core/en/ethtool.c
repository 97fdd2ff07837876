// SPDX-License-Identifier: GPL-2.0
#include <compat/ethtool.h>

#include "en/en.h"
#include "fw/health.h"

#define MAX_MODERATION_USECS GENMASK(11, 0)

static void mlx5e_get_drvinfo(struct net_device *netdev, struct ethtool_drvinfo *drvinfo)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);
	const struct mlx5_info *info = &priv->dev->info;
	char version[64];

	snprintf(version, sizeof(version), "%s (%s)", info->fw_version, info->board_id);
	strscpy(drvinfo->fw_version, version);
	strscpy(drvinfo->driver, priv->vport ? "mlx5e_rep" : KBUILD_MODNAME);
	strscpy(drvinfo->bus_info, dev_name(priv->dev->device));
}

static void mlx5e_get_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	channels->max_combined = priv->max_channels;
	channels->combined_count = priv->params.channels;
}

static int mlx5e_set_channels(struct net_device *netdev, struct ethtool_channels *channels)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	struct mlx5e_params params = priv->params;

	params.channels = channels->combined_count;
	return mlx5e_reconfigure(priv, &params);
}

static void mlx5e_get_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
				struct kernel_ethtool_ringparam *more,
				struct netlink_ext_ack *extack)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	ring->rx_max_pending = MLX5E_MAX_RING;
	ring->tx_max_pending = MLX5E_MAX_RING;
	ring->rx_pending = priv->params.rx_entries;
	ring->tx_pending = priv->params.tx_wqebbs;
}

static int mlx5e_set_ringparam(struct net_device *netdev, struct ethtool_ringparam *ring,
			       struct kernel_ethtool_ringparam *more,
			       struct netlink_ext_ack *extack)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	struct mlx5e_params params = priv->params;

	if (min(ring->rx_pending, ring->tx_pending) < MLX5E_MIN_RING) {
		NL_SET_ERR_MSG_FMT_MOD(extack, "a ring has at least %u entries", MLX5E_MIN_RING);
		return -EINVAL;
	}
	params.rx_entries = roundup_pow_of_two(ring->rx_pending);
	params.tx_wqebbs = roundup_pow_of_two(ring->tx_pending);
	return mlx5e_reconfigure(priv, &params);
}

static int mlx5e_get_coalesce(struct net_device *netdev, struct ethtool_coalesce *coalesce,
			      struct kernel_ethtool_coalesce *more, struct netlink_ext_ack *extack)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	coalesce->rx_coalesce_usecs = priv->params.rx_moderation.usecs;
	coalesce->rx_max_coalesced_frames = priv->params.rx_moderation.frames;
	coalesce->tx_coalesce_usecs = priv->params.tx_moderation.usecs;
	coalesce->tx_max_coalesced_frames = priv->params.tx_moderation.frames;
	coalesce->use_adaptive_rx_coalesce = priv->params.rx_moderation.adaptive;
	coalesce->use_adaptive_tx_coalesce = priv->params.tx_moderation.adaptive;
	return 0;
}

static int mlx5e_set_coalesce(struct net_device *netdev, struct ethtool_coalesce *coalesce,
			      struct kernel_ethtool_coalesce *more, struct netlink_ext_ack *extack)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	struct mlx5e_params params = priv->params;
	struct mlx5e_moderation *rx = &params.rx_moderation, *tx = &params.tx_moderation;

	if (!mlx5_cap(&priv->dev->info, cq_moderation))
		return -EOPNOTSUPP;
	rx->usecs = coalesce->rx_coalesce_usecs;
	rx->frames = coalesce->rx_max_coalesced_frames;
	tx->usecs = coalesce->tx_coalesce_usecs;
	tx->frames = coalesce->tx_max_coalesced_frames;
	rx->adaptive = coalesce->use_adaptive_rx_coalesce;
	tx->adaptive = coalesce->use_adaptive_tx_coalesce;
	if ((rx->adaptive || tx->adaptive) && !IS_ENABLED(CONFIG_DIMLIB))
		return -EOPNOTSUPP;
	if (max(rx->usecs, tx->usecs) > MAX_MODERATION_USECS ||
	    max(rx->frames, tx->frames) > U16_MAX) {
		NL_SET_ERR_MSG_MOD(extack, "the limits are 4095 microseconds and 65535 frames");
		return -ERANGE;
	}
	return mlx5e_reconfigure(priv, &params);
}

static void mlx5e_get_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause)
{
	pause->rx_pause = mlx5e_dev(netdev)->qos.now.rx_pause;
	pause->tx_pause = mlx5e_dev(netdev)->qos.now.tx_pause;
}

static int mlx5e_set_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause)
{
	struct mlx5_qos_settings qos = mlx5e_dev(netdev)->qos.now;

	if (pause->autoneg)
		return -EINVAL;
	if (qos.pfc && (pause->rx_pause || pause->tx_pause)) {
		netdev_warn(netdev, "switch PFC off before you switch global pause on\n");
		return -EINVAL;
	}
	qos.rx_pause = pause->rx_pause;
	qos.tx_pause = pause->tx_pause;
	return mlx5_qos_change(mlx5e_dev(netdev), MLX5_QOS_PAUSE, &qos);
}

static u32 mlx5e_get_rxfh_key_size(struct net_device *netdev)
{
	return MLX5_RSS_KEY_SIZE;
}

static u32 mlx5e_get_rxfh_indir_size(struct net_device *netdev)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	return priv->rss.table_size;
}

static int mlx5e_get_rxnfc(struct net_device *netdev, struct ethtool_rxnfc *cmd, u32 *locations)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	switch (cmd->cmd) {
	case ETHTOOL_GRXRINGS:
		cmd->data = priv->params.channels;
		return 0;
	case ETHTOOL_GRXFH:
		cmd->data = mlx5e_rss_get_fields(priv, cmd->flow_type);
		return 0;
	case ETHTOOL_GRXCLSRULE:
		return mlx5e_ntuple_get(priv, &cmd->fs);
	case ETHTOOL_GRXCLSRLCNT:
	case ETHTOOL_GRXCLSRLALL:
		return mlx5e_ntuple_list(priv, cmd, locations);
	default:
		return -EOPNOTSUPP;
	}
}

static int mlx5e_set_rxnfc(struct net_device *netdev, struct ethtool_rxnfc *cmd)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	switch (cmd->cmd) {
	case ETHTOOL_SRXFH:
		return mlx5e_rss_set_fields(priv, cmd->flow_type, cmd->data);
	case ETHTOOL_SRXCLSRLINS:
		return mlx5e_ntuple_add(priv, &cmd->fs);
	case ETHTOOL_SRXCLSRLDEL:
		return mlx5e_ntuple_del(priv, cmd->fs.location);
	default:
		return -EOPNOTSUPP;
	}
}

static const char test_names[][ETH_GSTRING_LEN] = { "Link Test", "Speed Test", "Health Test" };

/* None of these disturbs traffic. */
static void self_test(struct net_device *netdev, struct ethtool_test *test, u64 *failed)
{
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);

	failed[0] = !dev->port.link.up;
	failed[1] = !dev->port.link.up || !dev->port.link.mbps;
	failed[2] = mlx5_is_fenced(dev) || mlx5_health_is_stalled(dev);
	if (!mem_is_zero(failed, ARRAY_SIZE(test_names) * sizeof(*failed)))
		test->flags |= ETH_TEST_FL_FAILED;
}

static int get_sset_count(struct net_device *netdev, int set)
{
	if (set == ETH_SS_TEST)
		return ARRAY_SIZE(test_names);
	return set == ETH_SS_STATS ? mlx5e_count_stats(netdev) : -EOPNOTSUPP;
}

static void get_strings(struct net_device *netdev, u32 set, u8 *names)
{
	if (set == ETH_SS_TEST)
		memcpy(names, test_names, sizeof(test_names));
	else
		mlx5e_name_stats(netdev, names);
}

const struct ethtool_ops mlx5e_ethtool_ops = {
	.supported_coalesce_params = ETHTOOL_COALESCE_USECS | ETHTOOL_COALESCE_MAX_FRAMES |
				     ETHTOOL_COALESCE_USE_ADAPTIVE,
	.get_drvinfo = mlx5e_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = mlx5e_get_link_ksettings,
	.set_link_ksettings = mlx5e_set_link_ksettings,
	.get_fecparam = mlx5e_get_fecparam,
	.set_fecparam = mlx5e_set_fecparam,
	.get_module_eeprom_by_page = mlx5e_get_module_eeprom,
	.self_test = self_test,
	.get_channels = mlx5e_get_channels,
	.set_channels = mlx5e_set_channels,
	.get_ringparam = mlx5e_get_ringparam,
	.set_ringparam = mlx5e_set_ringparam,
	.get_coalesce = mlx5e_get_coalesce,
	.set_coalesce = mlx5e_set_coalesce,
	.get_pauseparam = mlx5e_get_pauseparam,
	.set_pauseparam = mlx5e_set_pauseparam,
	.get_pause_stats = mlx5e_get_pause_stats,
	.get_rxfh_key_size = mlx5e_get_rxfh_key_size,
	.get_rxfh_indir_size = mlx5e_get_rxfh_indir_size,
	.get_rxfh = mlx5e_get_rxfh,
	.set_rxfh = mlx5e_set_rxfh,
	.get_sset_count = get_sset_count,
	.get_strings = get_strings,
	.get_ethtool_stats = mlx5e_get_ethtool_stats,
	.get_rmon_stats = mlx5e_get_rmon_stats,
	.get_eth_phy_stats = mlx5e_get_phy_stats,
	.get_eth_mac_stats = mlx5e_get_mac_stats,
	.get_eth_ctrl_stats = mlx5e_get_ctrl_stats,
	.get_link_ext_stats = mlx5e_get_link_stats,
	.get_ts_info = mlx5e_get_ts_info,
	COMPAT_RXNFC(mlx5e_get_rxnfc, mlx5e_set_rxnfc)
};

const struct ethtool_ops mlx5e_representor_ethtool_ops = {
	.get_drvinfo = mlx5e_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_ringparam = mlx5e_get_ringparam,
	.set_ringparam = mlx5e_set_ringparam,
};
