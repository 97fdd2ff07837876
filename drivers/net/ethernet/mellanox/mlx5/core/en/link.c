// SPDX-License-Identifier: GPL-2.0
/* ethtool's view of the port's link and module. Only a PF can change them. */
#include "en/card_stats.h"
#include "en/en.h"
#include "port.h"

/* By PTYS's connector type */
static const u8 connectors[] = {
	PORT_OTHER, PORT_NONE, PORT_TP, PORT_AUI, PORT_BNC, PORT_MII, PORT_FIBRE, PORT_DA,
};

int mlx5e_get_link_ksettings(struct net_device *netdev, struct ethtool_link_ksettings *ks)
{
	const struct mlx5_link *link = &mlx5e_dev(netdev)->port.link;
	bool known = link->up && link->mbps;

	mlx5_link_modes_to_ethtool(link->supported, ks->link_modes.supported);
	mlx5_link_modes_to_ethtool(link->advertised, ks->link_modes.advertising);
	ethtool_link_ksettings_add_link_mode(ks, supported, Autoneg);
	if (link->autoneg)
		ethtool_link_ksettings_add_link_mode(ks, advertising, Autoneg);

	ks->base.autoneg = link->autoneg ? AUTONEG_ENABLE : AUTONEG_DISABLE;
	ks->base.speed = known ? link->mbps : SPEED_UNKNOWN;
	ks->base.duplex = known ? DUPLEX_FULL : DUPLEX_UNKNOWN;
	ks->base.port = link->connector < ARRAY_SIZE(connectors) ? connectors[link->connector] :
								   PORT_OTHER;
	return 0;
}

/* For "ethtool -s speed" with autoneg on, the ethtool core has chosen the modes to advertise. */
int mlx5e_set_link_ksettings(struct net_device *netdev, const struct ethtool_link_ksettings *ks)
{
	bool autoneg = ks->base.autoneg == AUTONEG_ENABLE;
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);
	struct mlx5_link *link = &dev->port.link;
	u32 modes = link->supported &
		    (autoneg ? mlx5_link_modes_from_ethtool(ks->link_modes.advertising) :
			       mlx5_link_modes_of_speed(ks->base.speed));
	int err;

	if (dev->kind != MLX5_PF)
		return -EOPNOTSUPP;
	if (!modes || ks->base.duplex == DUPLEX_HALF)
		return -EINVAL;
	if (modes == link->advertised && autoneg == link->autoneg)
		return 0;
	err = mlx5_phy_set_modes(dev, modes, autoneg);
	if (err)
		return err;
	link->advertised = modes;
	link->autoneg = autoneg;
	return mlx5_port_toggle(dev);
}

int mlx5e_get_fecparam(struct net_device *netdev, struct ethtool_fecparam *fec)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	union mlx5e_counter_set answer;

	if (!mlx5_phy_has_fec(priv->dev))
		return -EOPNOTSUPP;
	mlx5e_card_stats_update(priv, BIT(FROM_FEC));
	if (!mlx5e_card_stats_copy(priv, FROM_FEC, &answer))
		return -EIO;
	mlx5_phy_decode_fec(answer.pplm, fec);
	return 0;
}

int mlx5e_set_fecparam(struct net_device *netdev, struct ethtool_fecparam *fec)
{
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);

	if (!mlx5_phy_has_fec(dev))
		return -EOPNOTSUPP;
	return mlx5_phy_set_fec(dev, fec->fec) ?: mlx5_port_toggle(dev);
}

int mlx5e_get_module_eeprom(struct net_device *netdev, const struct ethtool_module_eeprom *page,
			    struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = mlx5e_dev(netdev);
	int result;

	if (dev->kind != MLX5_PF || page->bank)
		return -EOPNOTSUPP;
	result = mlx5_phy_read_module(dev, page);
	if (result == -EIO)
		NL_SET_ERR_MSG_MOD(extack, "there is no module, or it has no such page");
	return result;
}
