/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs, inside mlx5_ib. */
#ifndef _MLX5_IB_QP_H
#define _MLX5_IB_QP_H

#include <linux/mlx5/transport.h>
#include <rdma/ib_counters.h>

#include "firmware.h"

struct mlx5_ib_pace;

/**
 * struct mlx5_ib_qp - a queue pair
 * @base: the core's part, whose lock protects the last five fields
 * @fw: firmware's QP, unless this is a raw one or a DC target
 * @dct: the latter's, from RTR on; see dct.c
 * @tis: a raw QP's parts; see raw_qp.c
 * @sq: likewise
 * @rq: likewise
 * @tir: likewise
 * @kernel: its rings, unless a process has them
 * @rings: a process's
 * @dc_key: what a DC target wants from initiators
 * @user_index: a DC target's
 * @scatter_in_cqe: likewise
 * @record: the DMA address of its doorbell record
 * @lag_port: the member of the LAG that it prefers, from 1; 0 if there is no LAG
 * @rate: at which a raw QP sends, or NULL
 * @access: the remote operations that its owner allows
 * @responder_depth: how many reads and atomics it serves at once
 * @counter_set: where it should count
 * @active_counter_set: where it does count, once it has left RESET
 */
struct mlx5_ib_qp {
	struct ib_qp base;
	struct mlx5_ib_fw fw;
	struct mlx5_ib_fw dct;
	struct mlx5_ib_fw tis, sq, rq, tir;
	struct mlx5_ib_kernel_wq *kernel;
	struct mlx5_ib_rings rings;
	u64 dc_key;
	u32 user_index;
	bool scatter_in_cqe;
	dma_addr_t record;
	u32 lag_port;
	struct mlx5_ib_rate *rate;
	u32 access;
	u32 responder_depth;
	u8 counter_set;
	u8 active_counter_set;
};

struct mlx5_ib_wq {
	struct ib_wq base;
	struct mlx5_ib_fw rq;
	bool delays_drop;
};

struct mlx5_ib_ind_table {
	struct ib_ind_table base;
	struct mlx5_ib_fw fw;
};

static inline struct mlx5_ib_qp *to_mlx5_qp(struct ib_qp *qp)
{
	return container_of(qp, struct mlx5_ib_qp, base);
}

/* address.c */
extern const struct ib_object_ops mlx5_ib_mcast_ops;
int mlx5_ib_create_mcast(struct ib_mcast *base);
u16 mlx5_ib_udp_sport(const struct ib_av *av, u32 local_qp, u32 remote_qp);
void mlx5_ib_encode_path(void *ads, const struct ib_qp *qp, const struct ib_qp_change *change);
void mlx5_ib_decode_path(const void *ads, bool is_infiniband, struct ib_ah_attr *ah);

/* dct.c */
int mlx5_ib_modify_dct(struct mlx5_ib_qp *qp, const struct ib_qp_change *change);
int mlx5_ib_query_dct(struct mlx5_ib_qp *qp, struct ib_qp_attr *attr);
int mlx5_ib_drain_dct(struct mlx5_ib_qp *qp);

/* qp.c */
extern const struct ib_object_ops mlx5_ib_qp_ops;
int mlx5_ib_create_qp(struct ib_qp *base, const struct uverbs_udata *udata);
void mlx5_ib_encode_identity(void *qpc, struct mlx5_ib_qp *qp);

/* qp_modify.c */
int mlx5_ib_modify_qp(struct ib_qp *base, const struct ib_qp_change *change);
int mlx5_ib_query_qp(struct ib_qp *base, struct ib_qp_attr *attr);
int mlx5_ib_bind_counters(struct ib_qp *base, const struct ib_counter_set *set);

/* raw_qp.c */
int mlx5_ib_create_raw_qp(struct mlx5_ib_qp *qp, const struct mlx5_ib_layout *layout);
int mlx5_ib_create_rss_qp(struct mlx5_ib_qp *qp, const struct uverbs_udata *udata);
int mlx5_ib_modify_raw_qp(struct mlx5_ib_qp *qp, const struct ib_qp_change *change,
			  const struct mlx5_ib_pace *pace);
int mlx5_ib_query_raw_qp(struct mlx5_ib_qp *qp, struct ib_qp_attr *attr);
int mlx5_ib_raw_qp_count_in(struct mlx5_ib_qp *qp, u8 counter_set);

/* wq.c */
extern const struct ib_object_ops mlx5_ib_wq_ops, mlx5_ib_ind_table_ops;
int mlx5_ib_create_wq(struct ib_wq *base, const struct uverbs_udata *udata);
int mlx5_ib_modify_wq(struct ib_wq *base, enum ib_wq_state state, u32 flags);
int mlx5_ib_create_ind_table(struct ib_ind_table *base);
int mlx5_ib_rq_create(struct ib_object *owner, struct mlx5_ib_fw *rq,
		      const struct mlx5_ib_layout *layout, struct mlx5_wq_attr attr, u32 flags);
int mlx5_ib_rq_change(struct ib_object *owner, const struct mlx5_ib_fw *rq, enum mlx5_wq_state from,
		      void *in);
int mlx5_ib_queue_state(struct mlx5_ib_dev *dev, const struct mlx5_ib_fw *queue);
int mlx5_ib_queue_move(struct ib_object *owner, const struct mlx5_ib_fw *queue,
		       enum mlx5_wq_state to);

#endif
