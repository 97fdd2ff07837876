/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Ethernet driver. A received frame passes the filters (filter.c), is hashed
 * to a channel (rss.c) and lands in that channel's receive queue (rx.c).
 *
 * A representor is the same netdev without the filters and the port. It gets
 * all that its vport sends to the PF, and what it sends goes to that vport.
 *
 * Almost all of firmware's objects exist only while the netdev is up. A change
 * of settings builds new channels before it gives up the old ones, so a failure
 * leaves the netdev as it was.
 */
#ifndef _MLX5_EN_H
#define _MLX5_EN_H

#include <linux/ethtool.h>
#include <linux/if_vlan.h>
#include <linux/mlx5/flow.h>

#include "en/clock.h"
#include "en/queue.h"

#define MLX5E_MAX_CHANNELS 64U
#define MLX5E_MAX_TISES 8U
#define MLX5E_MIN_RING 256U /* a ring fills at least a page */
#define MLX5E_MAX_RING 8192U
#define MLX5E_RSS_TABLE_SIZE 256U

/* What channels are built from */
struct mlx5e_params {
	u32 channels;
	u32 rx_entries;
	u32 tx_wqebbs;
	u32 mtu;
	bool strip_vlan;
	struct mlx5e_moderation rx_moderation;
	struct mlx5e_moderation tx_moderation;
};

struct mlx5e_channels {
	u32 count;
	struct mlx5e_channel *all[];
};

#define MLX5E_PROTOCOLS 7

struct mlx5e_rss {
	u8 key[MLX5_RSS_KEY_SIZE];
	u32 table[MLX5E_RSS_TABLE_SIZE]; /* of channels; used only if the user set it */
	u32 table_size;
	u8 fields[MLX5E_PROTOCOLS];
	u32 rqt;
	u32 tirs[MLX5E_PROTOCOLS];
	struct mlx5_flow_rule *rules[MLX5E_PROTOCOLS];
};

struct mlx5e_filter {
	struct delayed_work work;
	struct mutex lock; /* protects what follows */
	bool running;
	bool check_vlans;
	DECLARE_BITMAP(vlans, VLAN_N_VID);
	struct xarray rules; /* by the keys in filter.c */
	unsigned long outdated; /* parts of the vport's context */
};

struct mlx5e_channel_stats {
	u64_stats_t rx[MLX5E_RX_STATS] ____cacheline_aligned;
	u64_stats_t tx[MLX5E_TX_STATS] ____cacheline_aligned;
};

/*
 * Under RTNL, except for @filter and the statistics. While the netdev is detached, the
 * kernel lets nobody open it or change its settings, and mlx5e_resume() owns the rest.
 */
struct mlx5e_priv {
	struct mlx5e_channels *channels; /* changes only while nothing sends */
	bool started; /* the channels run: the netdev is up, and not suspended */
	struct mlx5_core_dev *dev;
	struct net_device *netdev;
	struct mlx5e_params params;
	u16 vport; /* the one that it represents, or 0 */
	u32 max_channels;
	u32 pd;
	u32 mkey;
	u32 transport_domain;
	u32 num_tises; /* a VF or SF has one for each port that a LAG can have */
	u32 tises[MLX5E_MAX_TISES];
	u8 q_counter;
	struct mlx5e_rss rss;
	struct mlx5e_filter filter;
	struct xarray ntuples; /* by location */
	struct mlx5e_clock clock;
	struct delayed_work recovery;
	unsigned long next_recovery; /* the earliest, in jiffies */
	u64 recoveries;
	struct mlx5e_card_stats *card_stats; /* NULL for a representor */
	struct mlx5e_channel_stats stats[];
};

static inline struct mlx5_core_dev *mlx5e_dev(const struct net_device *netdev)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	return priv->dev;
}

/* channel.c */
struct mlx5e_channels *mlx5e_channels_alloc(struct mlx5e_priv *priv, u32 count);
void mlx5e_channels_free(struct mlx5e_channels *channels);
int mlx5e_channels_open(struct mlx5e_channels *channels, const struct mlx5e_params *params);
void mlx5e_channels_close(struct mlx5e_channels *channels);
void mlx5e_channels_start(struct mlx5e_priv *priv);
void mlx5e_channels_stop(struct mlx5e_priv *priv);
int mlx5e_reconfigure(struct mlx5e_priv *priv, const struct mlx5e_params *params);
void mlx5e_recovery_init(struct mlx5e_priv *priv);
void mlx5e_recover(struct mlx5e_priv *priv);
void mlx5e_channel_failed(struct mlx5e_channel *channel, enum mlx5e_direction direction,
			  const struct mlx5_cqe *cqe);

/* reporter.c */
void mlx5e_report(struct mlx5e_priv *priv, enum mlx5e_direction direction, const char *fault);

/* rss.c */
void mlx5e_rss_init(struct mlx5e_priv *priv);
int mlx5e_rss_open(struct mlx5e_priv *priv);
void mlx5e_rss_close(struct mlx5e_priv *priv);
int mlx5e_refresh_tir(struct mlx5e_priv *priv, u32 tir);
int mlx5e_rss_redirect(struct mlx5e_priv *priv, const struct mlx5e_channels *channels);
u64 mlx5e_rss_get_fields(const struct mlx5e_priv *priv, u32 flow_type);
int mlx5e_rss_set_fields(struct mlx5e_priv *priv, u32 flow_type, u64 bits);
int mlx5e_get_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh);
int mlx5e_set_rxfh(struct net_device *netdev, struct ethtool_rxfh_param *rxfh,
		   struct netlink_ext_ack *extack);

/* link.c */
int mlx5e_get_link_ksettings(struct net_device *netdev, struct ethtool_link_ksettings *ks);
int mlx5e_set_link_ksettings(struct net_device *netdev, const struct ethtool_link_ksettings *ks);
int mlx5e_get_fecparam(struct net_device *netdev, struct ethtool_fecparam *fec);
int mlx5e_set_fecparam(struct net_device *netdev, struct ethtool_fecparam *fec);
int mlx5e_get_module_eeprom(struct net_device *netdev, const struct ethtool_module_eeprom *page,
			    struct netlink_ext_ack *extack);

/* ntuple.c */
int mlx5e_ntuple_open(struct mlx5e_priv *priv);
void mlx5e_ntuple_close(struct mlx5e_priv *priv);
int mlx5e_ntuple_redirect(struct mlx5e_priv *priv, const struct mlx5e_channels *channels);
int mlx5e_ntuple_add(struct mlx5e_priv *priv, const struct ethtool_rx_flow_spec *spec);
int mlx5e_ntuple_del(struct mlx5e_priv *priv, u32 location);
void mlx5e_ntuple_flush(struct mlx5e_priv *priv);
int mlx5e_ntuple_get(struct mlx5e_priv *priv, struct ethtool_rx_flow_spec *spec);
int mlx5e_ntuple_list(struct mlx5e_priv *priv, struct ethtool_rxnfc *cmd, u32 *locations);

/* filter.c */
void mlx5e_filter_init(struct mlx5e_priv *priv);
int mlx5e_filter_open(struct mlx5e_priv *priv);
void mlx5e_filter_close(struct mlx5e_priv *priv);
void mlx5e_filter_check_vlans(struct mlx5e_priv *priv, bool check);
int mlx5e_set_mac_address(struct net_device *netdev, void *addr);
void mlx5e_set_rx_mode(struct net_device *netdev);
int mlx5e_add_vlan(struct net_device *netdev, __be16 proto, u16 vid);
int mlx5e_kill_vlan(struct net_device *netdev, __be16 proto, u16 vid);

/* card_stats.c */
int mlx5e_card_stats_init(struct mlx5e_priv *priv);
void mlx5e_card_stats_exit(struct mlx5e_priv *priv);
void mlx5e_card_stats_start(struct mlx5e_priv *priv);
void mlx5e_card_stats_stop(struct mlx5e_priv *priv);

/* dcb.c, if the kernel has DCB */
void mlx5e_dcb_register(struct mlx5e_priv *priv);

/* stats.c */
void mlx5e_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *stats);
int mlx5e_count_stats(struct net_device *netdev);
void mlx5e_name_stats(struct net_device *netdev, u8 *names);
void mlx5e_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *unused, u64 *values);
void mlx5e_get_phy_stats(struct net_device *netdev, struct ethtool_eth_phy_stats *stats);
void mlx5e_get_mac_stats(struct net_device *netdev, struct ethtool_eth_mac_stats *stats);
void mlx5e_get_ctrl_stats(struct net_device *netdev, struct ethtool_eth_ctrl_stats *stats);
void mlx5e_get_rmon_stats(struct net_device *netdev, struct ethtool_rmon_stats *stats,
			  const struct ethtool_rmon_hist_range **ranges);
void mlx5e_get_pause_stats(struct net_device *netdev, struct ethtool_pause_stats *stats);
void mlx5e_get_link_stats(struct net_device *netdev, struct ethtool_link_ext_stats *stats);

extern const struct ethtool_ops mlx5e_ethtool_ops, mlx5e_representor_ethtool_ops;

#endif
