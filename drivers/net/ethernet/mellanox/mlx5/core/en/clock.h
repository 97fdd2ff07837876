/* SPDX-License-Identifier: GPL-2.0 */
/* A netdev's PTP clock, and the time stamps of its frames. */
#ifndef _MLX5_EN_CLOCK_H
#define _MLX5_EN_CLOCK_H

#include <linux/ptp_clock_kernel.h>
#include <linux/seqlock.h>
#include <linux/timecounter.h>

struct kernel_ethtool_ts_info;
struct kernel_hwtstamp_config;
struct mlx5_cqe;
struct mlx5e_priv;

struct mlx5e_clock {
	struct ptp_clock *ptp; /* NULL if the netdev has none */
	struct ptp_clock_info info;
	struct delayed_work refresh;
	u32 nominal_mult;
	bool stamps_rx; /* these two are written under RTNL */
	bool stamps_tx;

	seqlock_t lock; /* protects what follows */
	struct cyclecounter cycles;
	struct timecounter time;
	bool running; /* or else the card's counter may start anew */
	s64 ahead_ns; /* of the system's time, at the last reading */
};

void mlx5e_clock_init(struct mlx5e_priv *priv);
void mlx5e_clock_exit(struct mlx5e_priv *priv);
void mlx5e_clock_start(struct mlx5e_priv *priv);
void mlx5e_clock_stop(struct mlx5e_priv *priv);
ktime_t mlx5e_clock_stamp(struct mlx5e_clock *clock, const struct mlx5_cqe *cqe);
int mlx5e_get_ts_info(struct net_device *netdev, struct kernel_ethtool_ts_info *info);
int mlx5e_hwtstamp_get(struct net_device *netdev, struct kernel_hwtstamp_config *config);
int mlx5e_hwtstamp_set(struct net_device *netdev, struct kernel_hwtstamp_config *config,
		       struct netlink_ext_ack *extack);

#endif
