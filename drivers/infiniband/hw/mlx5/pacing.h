/* SPDX-License-Identifier: GPL-2.0 */
/* Packet pacing: firmware's table of rates, whose entries SQs name. */
#ifndef _MLX5_IB_PACING_H
#define _MLX5_IB_PACING_H

#include "dev.h"

/* With 0 for the last two, the card chooses. Both count bytes. */
struct mlx5_ib_pace {
	u32 kbps;
	u32 burst_size;
	u32 typical_size;
};

struct mlx5_ib_rate {
	struct list_head link;
	u32 users;
	struct mlx5_ib_pace pace;
	u16 uid;
	u16 index;
	struct mutex lock; /* protects in_firmware, and is held for the command that sets it */
	bool in_firmware;
};

int mlx5_ib_rates_init(struct mlx5_ib_dev *dev);
struct mlx5_ib_rate *mlx5_ib_rate_get(struct mlx5_ib_dev *dev, const struct mlx5_ib_pace *pace,
				      u16 uid);
void mlx5_ib_rate_put(struct mlx5_ib_dev *dev, struct mlx5_ib_rate *rate);

#endif
