/* SPDX-License-Identifier: GPL-2.0 */
/* Event queues. */
#ifndef _MLX5_EQ_H
#define _MLX5_EQ_H

#include <linux/mlx5/core.h>
#include <linux/spinlock.h>

struct mlx5_eqe {
	u8 reserved0;
	u8 type;
	u8 reserved1;
	u8 subtype;
	u8 reserved2[28];
	union {
		u8 data[28];
		struct {
			__be32 slots;
		} cmd;
		struct {
			__be16 flags;
			__be16 function;
			__be32 count; /* signed: firmware offers pages back with a negative one */
		} pages;
	};
	u8 reserved3[3];
	u8 owner;
};

static_assert(sizeof(struct mlx5_eqe) == 64);

enum {
	MLX5_EQ_COMMANDS,
	MLX5_EQ_PAGES,
	MLX5_EQ_ASYNC,
	MLX5_NUM_EQS
};

struct mlx5_eq {
	struct mlx5_eqe *entries;
	dma_addr_t dma;
	u32 consumed;
	u8 number;
};

struct mlx5_eq_table {
	struct mlx5_uar uar;
	void __iomem *doorbells;
	spinlock_t lock; /* protects what follows */
	unsigned int count;
	struct mlx5_eq queues[MLX5_NUM_EQS];
};

int mlx5_eqs_init(struct mlx5_core_dev *dev);
void mlx5_eqs_exit(struct mlx5_core_dev *dev);

/* Handle pending events. Any context. */
void mlx5_eqs_poll(struct mlx5_core_dev *dev);

#endif
