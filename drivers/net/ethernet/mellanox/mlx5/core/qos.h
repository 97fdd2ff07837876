/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's pause settings, traffic classes (TC), priorities and receive buffers.
 *
 * Any user can ask for them under RTNL, so that is answered from a copy. What the user has set is
 * written again after a reset, and the rest is read again.
 */
#ifndef _MLX5_QOS_H
#define _MLX5_QOS_H

#include <linux/types.h>

struct mlx5_core_dev;

#define MLX5_PRIORITIES 8
#define MLX5_TCS 8
#define MLX5_BUFFERS 8
#define MLX5_DSCPS 64
#define MLX5_CELL_SIZE 128

/* Each is written as a whole. Firmware lays out the buffers anew when the pause settings change. */
enum mlx5_qos_part {
	MLX5_QOS_PAUSE,
	MLX5_QOS_TCS,
	MLX5_QOS_DSCP,
	MLX5_QOS_BUFFERS,
	MLX5_QOS_PARTS
};

enum mlx5_rate_units {
	MLX5_RATE_UNLIMITED,
	MLX5_RATE_100_MBPS = 3,
	MLX5_RATE_GBPS,
};

/* A higher group sends first, and the TCs of a group share by @percent. */
struct mlx5_tc {
	u8 group;
	u8 percent;
	u8 rate_units;
	u8 rate;
	u8 algorithm; /* these two are what the user asked for, in the terms of DCB */
	bool takes_leftovers;
};

struct mlx5_qos_settings {
	bool rx_pause;
	bool tx_pause;
	u8 pfc; /* a bit for each priority; 0 while either of the above is on */
	u16 cable_meters;

	u8 tc_of[MLX5_PRIORITIES];
	struct mlx5_tc tcs[MLX5_TCS];
	bool has_algorithms;

	u64 listed_dscps; /* a bit for each that has an entry; with none, the port trusts PCP */
	u8 dscp_priority[MLX5_DSCPS];

	u8 buffer_of[MLX5_PRIORITIES];
	u32 buffer_bytes[MLX5_BUFFERS];
	u32 total_bytes; /* that those can have together */
};

/* Under RTNL, unless the netdev is detached */
struct mlx5_qos {
	struct mlx5_qos_settings now;
	unsigned long present; /* a bit for each part that the port has */
	unsigned long chosen; /* and for each that the user has set */
};

int mlx5_qos_start(struct mlx5_core_dev *dev);
u32 mlx5_qos_num_tcs(const struct mlx5_core_dev *dev);
int mlx5_qos_check(const struct mlx5_core_dev *dev, enum mlx5_qos_part part);
int mlx5_qos_change(struct mlx5_core_dev *dev, enum mlx5_qos_part part,
		    const struct mlx5_qos_settings *wanted);

#endif
