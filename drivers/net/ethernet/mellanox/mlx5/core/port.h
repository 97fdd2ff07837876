/* SPDX-License-Identifier: GPL-2.0 */
/* The physical port. */
#ifndef _MLX5_PORT_H
#define _MLX5_PORT_H

#include <linux/if_ether.h>
#include <linux/mlx5/fields.h>
#include <linux/workqueue.h>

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

struct mlx5_port {
	u8 mac[ETH_ALEN] __aligned(2);
	u32 max_mtu;
	__be32 pcam[mlx5_words(pcam_reg)]; /* which registers and features it has */
	struct mlx5_link link; /* under RTNL */
	u32 refreshes; /* calls of mlx5_port_refresh(); under RTNL */
	struct delayed_work work; /* enabled while the netdev is registered and attached */
};

void mlx5_port_init(struct mlx5_core_dev *dev);
int mlx5_port_start(struct mlx5_core_dev *dev);
int mlx5_port_set_admin(struct mlx5_core_dev *dev, bool up);
int mlx5_port_set_mtu(struct mlx5_core_dev *dev, u32 mtu);

/* Read the link again, and tell the netdev and the LAG. For the netdev's open and stop. */
void mlx5_port_refresh(struct mlx5_core_dev *dev);

/* Have a worker read the link again. Any context. */
void mlx5_port_changed(struct mlx5_core_dev *dev);

void mlx5_port_log_module(struct mlx5_core_dev *dev, u8 number, u8 status, u8 error);

/* link_mode.c */
u32 mlx5_link_modes_from_legacy(u32 legacy);
void mlx5_link_set_speed(struct mlx5_link *link, u32 oper_modes, u32 legacy_oper, u32 data_rate);
void mlx5_link_modes_to_ethtool(u32 modes, unsigned long *ethtool_modes);

#endif
