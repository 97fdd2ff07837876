// SPDX-License-Identifier: GPL-2.0
/* A function's own netdev, and a PF's representors. */
#include <linux/etherdevice.h>
#include <linux/mlx5/counters.h>
#include <linux/rtnetlink.h>
#include <linux/stages.h>

#include "en/en.h"
#include "en/netdev.h"
#include "eswitch/eswitch.h"
#include "port.h"

#define DEFAULT_RX_ENTRIES 512
#define DEFAULT_TX_WQEBBS 1024

static int alloc_pd(struct mlx5e_priv *priv)
{
	__be32 in[mlx5_words(alloc_pd_in)] = {};

	return mlx5_cmd_create(priv->dev, MLX5_CMD_OP_ALLOC_PD, in, sizeof(in), &priv->pd);
}

static void free_pd(struct mlx5e_priv *priv)
{
	mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DEALLOC_PD, priv->pd);
}

static int create_mkey(struct mlx5e_priv *priv)
{
	__be32 in[mlx5_words(create_mkey_in)] = {};

	mlx5_pa_mkey_encode(in, priv->pd);
	return mlx5_cmd_create(priv->dev, MLX5_CMD_OP_CREATE_MKEY, in, sizeof(in), &priv->mkey);
}

static void destroy_mkey(struct mlx5e_priv *priv)
{
	mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_MKEY, priv->mkey);
}

static int alloc_domain(struct mlx5e_priv *priv)
{
	return mlx5_transport_domain_alloc(priv->dev, MLX5_UID_KERNEL, &priv->transport_domain);
}

static void free_domain(struct mlx5e_priv *priv)
{
	mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DEALLOC_TRANSPORT_DOMAIN, priv->transport_domain);
}

static void destroy_tises(struct mlx5e_priv *priv)
{
	while (priv->num_tises)
		mlx5_cmd_simple(priv->dev, MLX5_CMD_OP_DESTROY_TIS, priv->tises[--priv->num_tises]);
}

/*
 * On a PF the bond picks the port for each frame, and LACP needs it to be obeyed.
 * Other functions cannot see a LAG, so they spread their channels in case of one.
 */
static int create_tises(struct mlx5e_priv *priv)
{
	const struct mlx5_info *info = &priv->dev->info;
	bool spread = priv->dev->kind != MLX5_PF && mlx5_cap(info, lag_tx_port_affinity);
	u32 count = spread ? clamp(mlx5_cap(info, num_lag_ports), 1, MLX5E_MAX_TISES) : 1;

	for (; priv->num_tises < count; priv->num_tises++) {
		int err = mlx5_tis_create(priv->dev, MLX5_UID_KERNEL, priv->transport_domain,
					  spread ? priv->num_tises + 1 : 0,
					  mlx5_cap(info, lag_master),
					  &priv->tises[priv->num_tises]);

		if (err) {
			destroy_tises(priv);
			return err;
		}
	}
	return 0;
}

static int open_channels(struct mlx5e_priv *priv)
{
	return mlx5e_channels_open(priv->channels, &priv->params);
}

static void close_channels(struct mlx5e_priv *priv)
{
	mlx5e_channels_close(priv->channels);
}

/* A representor has neither filters nor a port. */
static int open_filters(struct mlx5e_priv *priv)
{
	return priv->vport ? 0 : mlx5e_filter_open(priv);
}

static void close_filters(struct mlx5e_priv *priv)
{
	if (!priv->vport)
		mlx5e_filter_close(priv);
}

static int enable_port(struct mlx5e_priv *priv)
{
	return priv->vport ? 0 : mlx5_port_set_admin(priv->dev, true);
}

static void disable_port(struct mlx5e_priv *priv)
{
	if (!priv->vport)
		mlx5_port_set_admin(priv->dev, false);
}

/* What a netdev that is up has in firmware. No stage needs RTNL. */
static const struct {
	int (*start)(struct mlx5e_priv *priv);
	void (*stop)(struct mlx5e_priv *priv);
} stages[] = {
	{ alloc_pd, free_pd },
	{ create_mkey, destroy_mkey },
	{ alloc_domain, free_domain },
	{ create_tises, destroy_tises },
	{ open_channels, close_channels },
	{ mlx5e_rss_open, mlx5e_rss_close },
	{ mlx5e_ntuple_open, mlx5e_ntuple_close },
	{ open_filters, close_filters },
	{ enable_port, disable_port },
};

static int alloc_channels(struct mlx5e_priv *priv)
{
	priv->channels = mlx5e_channels_alloc(priv, priv->params.channels);
	return priv->channels ? 0 : -ENOMEM;
}

static void free_channels(struct mlx5e_priv *priv)
{
	mlx5e_channels_free(priv->channels);
	priv->channels = NULL;
}

static void start_traffic(struct mlx5e_priv *priv)
{
	mlx5e_channels_start(priv);
	if (priv->vport)
		netif_carrier_on(priv->netdev);
	else
		mlx5_port_refresh(priv->dev);
}

static void stop_traffic(struct mlx5e_priv *priv)
{
	if (priv->vport)
		netif_carrier_off(priv->netdev);
	else
		mlx5_port_refresh(priv->dev);
	mlx5e_channels_stop(priv);
}

static int mlx5e_open(struct net_device *netdev)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	int err = alloc_channels(priv);

	if (err)
		return err;
	err = stages_start(stages, priv);
	if (err)
		free_channels(priv);
	else
		start_traffic(priv);
	return err;
}

static int mlx5e_stop(struct net_device *netdev)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	/* It may be up and yet suspended. */
	if (!priv->started)
		return 0;
	stop_traffic(priv);
	stages_stop(stages, priv);
	free_channels(priv);
	return 0;
}

static int mlx5e_change_mtu(struct net_device *netdev, int mtu)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	struct mlx5e_params params = priv->params;
	int err;

	params.mtu = mtu;
	err = mlx5e_reconfigure(priv, &params);
	if (!err)
		WRITE_ONCE(netdev->mtu, mtu);
	return err;
}

static int mlx5e_set_features(struct net_device *netdev, netdev_features_t features)
{
	netdev_features_t changed = features ^ netdev->features;
	struct mlx5e_priv *priv = netdev_priv(netdev);
	struct mlx5e_params params = priv->params;
	int err = 0;

	params.strip_vlan = features & NETIF_F_HW_VLAN_CTAG_RX;
	if (changed & NETIF_F_HW_VLAN_CTAG_RX)
		err = mlx5e_reconfigure(priv, &params);
	/* While the netdev is detached, mlx5e_resume() may be reading the rules. */
	if (!err && changed & ~features & NETIF_F_NTUPLE && netif_device_present(netdev))
		mlx5e_ntuple_flush(priv);
	if (!err && changed & NETIF_F_HW_VLAN_CTAG_FILTER)
		mlx5e_filter_check_vlans(priv, features & NETIF_F_HW_VLAN_CTAG_FILTER);
	return err;
}

/* A lost interrupt is not the cause: the health check makes up for one within a second. */
static void mlx5e_tx_timeout(struct net_device *netdev, unsigned int queue)
{
	mlx5e_report(netdev_priv(netdev), MLX5E_TX, "a queue has timed out");
}

static int mlx5e_set_vf_mac(struct net_device *netdev, int vf, u8 *mac)
{
	return mlx5_vf_set_mac(mlx5e_dev(netdev), vf, mac);
}

static int mlx5e_set_vf_link_state(struct net_device *netdev, int vf, int state)
{
	return mlx5_vf_set_link_state(mlx5e_dev(netdev), vf, state);
}

static int mlx5e_get_vf_config(struct net_device *netdev, int vf, struct ifla_vf_info *info)
{
	return mlx5_vf_get_config(mlx5e_dev(netdev), vf, info);
}

static int mlx5e_get_vf_stats(struct net_device *netdev, int vf, struct ifla_vf_stats *stats)
{
	return mlx5_vf_get_stats(mlx5e_dev(netdev), vf, stats);
}

static int mlx5e_set_vf_vlan(struct net_device *netdev, int vf, u16 vlan, u8 qos, __be16 protocol)
{
	return mlx5_vf_set_vlan(mlx5e_dev(netdev), vf, vlan, qos, protocol);
}

static int mlx5e_set_vf_spoofchk(struct net_device *netdev, int vf, bool on)
{
	return mlx5_vf_set_spoofchk(mlx5e_dev(netdev), vf, on);
}

static int mlx5e_set_vf_trust(struct net_device *netdev, int vf, bool on)
{
	return mlx5_vf_set_trust(mlx5e_dev(netdev), vf, on);
}

static int mlx5e_set_vf_rate(struct net_device *netdev, int vf, int min_mbps, int max_mbps)
{
	return mlx5_vf_set_rate(mlx5e_dev(netdev), vf, min_mbps, max_mbps);
}

static const struct net_device_ops representor_ops = {
	.ndo_open = mlx5e_open,
	.ndo_stop = mlx5e_stop,
	.ndo_start_xmit = mlx5e_start_xmit,
	.ndo_features_check = mlx5e_features_check,
	.ndo_tx_timeout = mlx5e_tx_timeout,
	.ndo_change_mtu = mlx5e_change_mtu,
	.ndo_set_features = mlx5e_set_features,
	.ndo_set_mac_address = eth_mac_addr,
	.ndo_validate_addr = eth_validate_addr,
	.ndo_get_stats64 = mlx5e_get_stats64,
};

static const struct net_device_ops mlx5e_netdev_ops = {
	.ndo_open = mlx5e_open,
	.ndo_stop = mlx5e_stop,
	.ndo_start_xmit = mlx5e_start_xmit,
	.ndo_features_check = mlx5e_features_check,
	.ndo_tx_timeout = mlx5e_tx_timeout,
	.ndo_change_mtu = mlx5e_change_mtu,
	.ndo_set_features = mlx5e_set_features,
	.ndo_set_mac_address = mlx5e_set_mac_address,
	.ndo_validate_addr = eth_validate_addr,
	.ndo_set_rx_mode = mlx5e_set_rx_mode,
	.ndo_vlan_rx_add_vid = mlx5e_add_vlan,
	.ndo_vlan_rx_kill_vid = mlx5e_kill_vlan,
	.ndo_hwtstamp_get = mlx5e_hwtstamp_get,
	.ndo_hwtstamp_set = mlx5e_hwtstamp_set,
	.ndo_set_vf_mac = mlx5e_set_vf_mac,
	.ndo_set_vf_link_state = mlx5e_set_vf_link_state,
	.ndo_set_vf_vlan = mlx5e_set_vf_vlan,
	.ndo_set_vf_spoofchk = mlx5e_set_vf_spoofchk,
	.ndo_set_vf_trust = mlx5e_set_vf_trust,
	.ndo_set_vf_rate = mlx5e_set_vf_rate,
	.ndo_get_vf_stats = mlx5e_get_vf_stats,
	.ndo_get_vf_config = mlx5e_get_vf_config,
	.ndo_get_stats64 = mlx5e_get_stats64,
};

static void set_features(struct net_device *netdev, const struct mlx5_info *info, bool filters)
{
	netdev_features_t features = NETIF_F_SG | NETIF_F_RXHASH;
	u32 log_tso = mlx5_eth_cap(info, max_lso_cap);

	if (mlx5_eth_cap(info, csum_cap))
		features |= NETIF_F_IP_CSUM | NETIF_F_IPV6_CSUM | NETIF_F_RXCSUM;
	if (mlx5_eth_cap(info, csum_cap) && log_tso) {
		features |= NETIF_F_TSO | NETIF_F_TSO6;
		netif_set_tso_max_size(netdev, min_t(u64, BIT_ULL(log_tso), TSO_LEGACY_MAX_SIZE));
	}
	netdev->vlan_features = features | NETIF_F_HIGHDMA;

	features |= NETIF_F_HW_VLAN_CTAG_TX | (filters ? NETIF_F_HW_VLAN_CTAG_FILTER : 0);
	if (mlx5_eth_cap(info, vlan_cap))
		features |= NETIF_F_HW_VLAN_CTAG_RX;
	netdev->hw_features = features | (filters ? NETIF_F_NTUPLE : 0);
	netdev->features = features | NETIF_F_HIGHDMA;
}

static void set_defaults(struct mlx5e_priv *priv)
{
	priv->params = (struct mlx5e_params){
		.channels = min(priv->max_channels, num_online_cpus()),
		.rx_entries = priv->vport ? MLX5E_MIN_RING : DEFAULT_RX_ENTRIES,
		.tx_wqebbs = priv->vport ? MLX5E_MIN_RING : DEFAULT_TX_WQEBBS,
		.mtu = priv->netdev->mtu,
		.strip_vlan = priv->netdev->features & NETIF_F_HW_VLAN_CTAG_RX,
	};
	if (mlx5_cap(&priv->dev->info, cq_moderation)) {
		priv->params.rx_moderation = (struct mlx5e_moderation){ .usecs = 8, .frames = 32 };
		priv->params.tx_moderation = (struct mlx5e_moderation){ .usecs = 16, .frames = 32 };
	}
}

static struct mlx5e_priv *priv_alloc(struct mlx5_core_dev *dev, u16 vport,
				     struct devlink_port *port)
{
	u32 channels = vport ? 1 : min(dev->info.num_vectors, MLX5E_MAX_CHANNELS);
	struct net_device *netdev;
	struct mlx5e_priv *priv;

	netdev = alloc_etherdev_mq(struct_size(priv, stats, channels), channels);
	if (!netdev)
		return NULL;
	SET_NETDEV_DEV(netdev, dev->device);
	dev_net_set(netdev, devlink_net(priv_to_devlink(dev)));
	SET_NETDEV_DEVLINK_PORT(netdev, port);
	netdev->netdev_ops = vport ? &representor_ops : &mlx5e_netdev_ops;
	netdev->ethtool_ops = vport ? &mlx5e_representor_ethtool_ops : &mlx5e_ethtool_ops;
	netdev->priv_flags |= IFF_LIVE_ADDR_CHANGE | IFF_UNICAST_FLT;
	netdev->max_mtu = min(dev->port.max_mtu, mlx5e_rx_max_mtu());
	if (!vport && is_valid_ether_addr(dev->port.mac))
		eth_hw_addr_set(netdev, dev->port.mac);
	else
		eth_hw_addr_random(netdev);
	set_features(netdev, &dev->info, !vport);
	netif_carrier_off(netdev);
	netif_tx_stop_all_queues(netdev);

	priv = netdev_priv(netdev);
	priv->dev = dev;
	priv->netdev = netdev;
	priv->vport = vport;
	priv->max_channels = channels;
	set_defaults(priv);
	mlx5e_rss_init(priv);
	mlx5e_filter_init(priv);
	xa_init(&priv->ntuples);
	mlx5e_recovery_init(priv);
	/* This cannot fail before the netdev is registered. */
	netif_set_real_num_queues(netdev, priv->params.channels, priv->params.channels);
	return priv;
}

static void priv_free(struct mlx5e_priv *priv)
{
	disable_delayed_work_sync(&priv->filter.work);
	disable_delayed_work_sync(&priv->recovery);
	mlx5e_ntuple_flush(priv);
	free_netdev(priv->netdev);
}

static void close_detached(struct mlx5e_priv *priv)
{
	stages_stop(stages, priv);
	rtnl_lock();
	free_channels(priv);
	rtnl_unlock();
}

/* Take the netdev off the card. It keeps its name, its settings and its place in a bond. */
void mlx5e_suspend(struct net_device *netdev)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	bool was_started;

	rtnl_lock();
	netif_device_detach(netdev);
	was_started = priv->started;
	if (was_started)
		stop_traffic(priv);
	rtnl_unlock();
	if (was_started)
		close_detached(priv);
}

/* The card has too few Q counters for each representor to have its own. */
static void share_q_counter(struct mlx5e_priv *priv)
{
	const struct mlx5e_priv *uplink = netdev_priv(priv->dev->netdev);

	priv->q_counter = uplink->q_counter;
}

/* Returns false if the netdev is up and has no channels to start, or down and still has some. */
static bool try_attach(struct mlx5e_priv *priv)
{
	bool up, ready;

	rtnl_lock();
	up = netif_running(priv->netdev);
	ready = up == !!priv->channels;
	if (ready && up)
		start_traffic(priv);
	if (ready)
		netif_device_attach(priv->netdev);
	rtnl_unlock();
	return ready;
}

static int open_detached(struct mlx5e_priv *priv)
{
	int err;

	rtnl_lock();
	err = alloc_channels(priv);
	rtnl_unlock();
	if (err)
		return err;
	err = stages_start(stages, priv);
	if (err) {
		rtnl_lock();
		free_channels(priv);
		rtnl_unlock();
	}
	return err;
}

/* This waits for firmware without RTNL, so the user may take the netdev down meanwhile. */
int mlx5e_resume(struct net_device *netdev)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	int err = 0;

	if (netif_device_present(netdev))
		return 0;
	share_q_counter(priv);
	if (!priv->vport && priv->params.mtu != ETH_DATA_LEN)
		err = mlx5_port_set_mtu(priv->dev, priv->params.mtu);
	while (!err && !try_attach(priv)) {
		if (priv->channels)
			close_detached(priv);
		else
			err = open_detached(priv);
	}
	return err;
}

int mlx5e_create(struct mlx5_core_dev *dev)
{
	struct mlx5e_priv *priv = priv_alloc(dev, 0, &dev->devlink_port);
	int err;

	if (!priv)
		return -ENOMEM;
	err = mlx5e_card_stats_init(priv);
	if (err) {
		priv_free(priv);
		return err;
	}
	mlx5e_clock_init(priv);
	dev->netdev = priv->netdev;
	return 0;
}

void mlx5e_destroy(struct mlx5_core_dev *dev)
{
	struct mlx5e_priv *priv = netdev_priv(dev->netdev);

	rtnl_lock();
	dev->netdev = NULL;
	rtnl_unlock();
	mlx5e_clock_exit(priv);
	mlx5e_card_stats_exit(priv);
	priv_free(priv);
}

int mlx5e_attach(struct mlx5_core_dev *dev)
{
	struct mlx5e_priv *priv = netdev_priv(dev->netdev);
	int err = mlx5_q_counters_alloc(dev, MLX5_UID_KERNEL, &priv->q_counter);

	if (err)
		return err;
	mlx5e_card_stats_start(priv);
	mlx5e_clock_start(priv);
	enable_delayed_work(&dev->port.work);
	if (dev->netdev->reg_state == NETREG_UNINITIALIZED)
		return 0;

	err = mlx5e_resume(dev->netdev);
	if (err)
		mlx5e_detach(dev);
	else
		mlx5_port_changed(dev);
	return err;
}

void mlx5e_detach(struct mlx5_core_dev *dev)
{
	struct mlx5e_priv *priv = netdev_priv(dev->netdev);

	mlx5e_suspend(dev->netdev);
	disable_delayed_work_sync(&dev->port.work);
	mlx5e_clock_stop(priv);
	mlx5e_card_stats_stop(priv);
	mlx5_q_counters_free(dev, priv->q_counter);
}

int mlx5e_register(struct mlx5_core_dev *dev)
{
	int err;

	enable_delayed_work(&dev->port.work);
	err = register_netdev(dev->netdev);
	if (err)
		disable_delayed_work_sync(&dev->port.work);
	else if (IS_ENABLED(CONFIG_DCB))
		mlx5e_dcb_register(netdev_priv(dev->netdev));
	return err;
}

void mlx5e_unregister(struct mlx5_core_dev *dev)
{
	disable_delayed_work_sync(&dev->port.work);
	mlx5e_suspend(dev->netdev);
	unregister_netdev(dev->netdev);
}

struct net_device *mlx5e_representor_add(struct mlx5_core_dev *dev, u16 vport,
					 struct devlink_port *port)
{
	struct mlx5e_priv *priv = priv_alloc(dev, vport, port);
	int err;

	if (!priv)
		return ERR_PTR(-ENOMEM);
	share_q_counter(priv);
	err = register_netdev(priv->netdev);
	if (err) {
		priv_free(priv);
		return ERR_PTR(err);
	}
	return priv->netdev;
}

void mlx5e_representor_remove(struct net_device *netdev)
{
	mlx5e_suspend(netdev);
	unregister_netdev(netdev);
	priv_free(netdev_priv(netdev));
}

struct mlx5_core_dev *mlx5e_representor_owner(const struct net_device *netdev, u16 *vport)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	if (netdev->netdev_ops != &representor_ops)
		return NULL;
	*vport = priv->vport;
	return priv->dev;
}
