/* SPDX-License-Identifier: GPL-2.0 */
/* Event queues. */
#ifndef _MLX5_EQ_H
#define _MLX5_EQ_H

#include <linux/mlx5/ring.h>

#define MLX5_EQ_LOG_MIN 8U

/* The most events that one poll takes, so that the card hears of new room before it needs it */
#define MLX5_EQ_BUDGET 128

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
		struct {
			__be32 number;
		} cq_error;
		struct {
			__be16 reserved0;
			__be16 number;
		} vport;
		struct {
			u8 reserved0[3];
			u8 step;
		} sync_reset;
		struct {
			u8 reserved0;
			u8 number;
			u8 reserved1;
			u8 status;
			u8 reserved2[2];
			u8 error;
		} module;
		struct {
			u8 reserved0[20];
			u8 kind;
			u8 reserved1[3];
			__be32 number;
		} queue;
		struct {
			__be32 done;
			__be16 reserved0;
			__be16 index;
			__be16 reserved1;
			__be16 packet_len;
			__be32 token;
			u8 reserved2[8];
			__be32 type_queue;
		} wqe_fault;
		struct {
			__be32 done;
			__be32 rkey;
			__be16 reserved0;
			__be16 packet_len;
			__be32 length;
			u8 addr[8];
			__be32 type_token;
		} rdma_fault;
	};
	u8 reserved3[3];
	u8 owner;
};

static_assert(sizeof(struct mlx5_eqe) == 64);

struct mlx5_eq {
	struct mlx5_ring ring;
	u32 cons_index;
	u32 reported_index; /* the consumer index that the card last got */
	bool armed;
};

static inline u32 mlx5_eq_entries(const struct mlx5_eq *eq)
{
	return eq->ring.size / sizeof(struct mlx5_eqe);
}

typedef void mlx5_eqe_fn(void *data, const struct mlx5_eqe *eqe);

int mlx5_eq_create(struct mlx5_core_dev *dev, struct mlx5_eq *eq, u32 log_entries, u32 msix,
		   u64 events);
void mlx5_eq_destroy(struct mlx5_core_dev *dev, struct mlx5_eq *eq);
bool mlx5_eq_peek(struct mlx5_eq *eq, struct mlx5_eqe *eqe);
bool mlx5_eq_poll(struct mlx5_eq *eq, mlx5_eqe_fn *handle, void *data);
void mlx5_eq_update_ci(struct mlx5_core_dev *dev, struct mlx5_eq *eq, bool arm);

#endif
