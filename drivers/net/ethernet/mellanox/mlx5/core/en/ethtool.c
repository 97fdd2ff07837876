// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>

#include "en.h"

/* By PTYS's connector type */
static const u8 connectors[] = {
	PORT_OTHER, PORT_NONE, PORT_TP, PORT_AUI, PORT_BNC, PORT_MII, PORT_FIBRE, PORT_DA,
};

static void mlx5e_get_drvinfo(struct net_device *netdev, struct ethtool_drvinfo *drvinfo)
{
	const struct mlx5_info *info = &mlx5e_dev(netdev)->info;
	char version[64];

	snprintf(version, sizeof(version), "%u.%u.%04u (%s)", info->fw_major, info->fw_minor,
		 info->fw_subminor, info->board_id);
	strscpy(drvinfo->fw_version, version);
	strscpy(drvinfo->driver, KBUILD_MODNAME);
	strscpy(drvinfo->bus_info, pci_name(info->pdev));
}

static int mlx5e_get_link_ksettings(struct net_device *netdev, struct ethtool_link_ksettings *ks)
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

const struct ethtool_ops mlx5e_ethtool_ops = {
	.get_drvinfo = mlx5e_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = mlx5e_get_link_ksettings,
};
