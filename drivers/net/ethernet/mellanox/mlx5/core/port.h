/* SPDX-License-Identifier: GPL-2.0 */
/* The physical port. */
#ifndef _MLX5_PORT_H
#define _MLX5_PORT_H

#include <linux/if_ether.h>
#include <linux/mlx5/fields.h>
#include <linux/workqueue.h>

struct ethtool_fecparam;
struct ethtool_module_eeprom;
struct mlx5_core_dev;

/*
 * @mbps and @lanes may be stale or zero unless @up. For a VF or SF they are those
 * of its PF's port, and @usable_mbps is what that PF says the function can send.
 * The masks are of PTYS's extended modes.
 */
struct mlx5_link {
	bool up;
	u32 mbps;
	u32 usable_mbps;
	u32 lanes;
	u32 supported;
	u32 advertised;
	u8 connector;
	bool autoneg;
};

#define MLX5_PTYS_ETHERNET BIT(2)

/* What the user has chosen, to be written again after a reset */
struct mlx5_link_choice {
	u32 modes; /* of PTYS's extended ones; 0 if there was no choice */
	bool autoneg;
	u32 fec; /* one of ETHTOOL_FEC_*, or 0 */
};

struct mlx5_port {
	u8 mac[ETH_ALEN] __aligned(2);
	u32 max_mtu;
	__be32 pcam[mlx5_words(pcam_reg)]; /* which registers and features it has */
	struct mlx5_link link; /* under RTNL */
	struct mlx5_link_choice choice; /* under RTNL, unless the netdev is detached */
	u32 refreshes; /* calls of mlx5_port_refresh(); under RTNL */
	struct delayed_work work; /* enabled while the netdev is registered and attached */
};

void mlx5_port_init(struct mlx5_core_dev *dev);
int mlx5_port_start(struct mlx5_core_dev *dev);
int mlx5_port_set_admin(struct mlx5_core_dev *dev, bool up);
int mlx5_port_toggle(struct mlx5_core_dev *dev);
int mlx5_port_set_mtu(struct mlx5_core_dev *dev, u32 mtu);

/* Read the link again, and tell the netdev and the LAG. For the netdev's open and stop. */
void mlx5_port_refresh(struct mlx5_core_dev *dev);

/* Have a worker read the link again. Any context. */
void mlx5_port_changed(struct mlx5_core_dev *dev);

void mlx5_port_log_module(struct mlx5_core_dev *dev, u8 number, u8 status, u8 error);

/* ib_port.c */
int mlx5_ib_port_identify(struct mlx5_core_dev *dev);

/* phy.c, for a PF */
int mlx5_phy_start(struct mlx5_core_dev *dev);
int mlx5_phy_set_modes(struct mlx5_core_dev *dev, u32 modes, bool autoneg);
bool mlx5_phy_has_fec(const struct mlx5_core_dev *dev);
int mlx5_phy_query_fec(struct mlx5_core_dev *dev, __be32 pplm[mlx5_words(pplm_reg)]);
void mlx5_phy_decode_fec(const __be32 *pplm, struct ethtool_fecparam *fec);
int mlx5_phy_set_fec(struct mlx5_core_dev *dev, u32 fec);
int mlx5_phy_read_module(struct mlx5_core_dev *dev, const struct ethtool_module_eeprom *page);

/* link_mode.c */
u32 mlx5_link_modes_to_legacy(u32 modes);
u32 mlx5_link_modes_of_speed(u32 mbps);
u32 mlx5_link_modes_from_ethtool(const unsigned long *ethtool_modes);
u32 mlx5_link_modes_from_legacy(u32 legacy);
void mlx5_link_set_speed(struct mlx5_link *link, u32 oper_modes, u32 legacy_oper, u32 data_rate);
void mlx5_link_modes_to_ethtool(u32 modes, unsigned long *ethtool_modes);

#endif
