/* SPDX-License-Identifier: GPL-2.0 */
/*
 * mlx5's own part of the user ABI: what libmlx5 and the driver say to each other. Only this
 * folder uses ib_uverbs and knows the structures of mlx5-abi.h.
 */
#ifndef _MLX5_IB_USER_H
#define _MLX5_IB_USER_H

#include <linux/mlx5/transport.h>
#include <rdma/uverbs_call.h>

#include "firmware.h"

struct mlx5_ib_context;
struct mlx5_ib_counter_places;
struct mlx5_ib_pace;
struct mlx5_ib_qp;
struct uverbs_page;

/* The fields that a QP can hash: addresses and ports of each kind, of source and destination */
#define MLX5_IB_HASH_FIELDS GENMASK(7, 0)

/* What a QP that hashes is asked for. @rss points into this structure. */
struct mlx5_ib_user_rss {
	struct mlx5_rss rss;
	u8 key[MLX5_RSS_KEY_SIZE];
	u8 loopback; /* as in struct mlx5_ib_layout */
};

/* clock.c */
int mlx5_ib_clock_init(struct mlx5_ib_dev *dev);
void mlx5_ib_clock_exit(struct mlx5_ib_dev *dev);
int mlx5_ib_find_page(struct ib_device *ibdev, u32 pgoff, struct uverbs_page *page);

/* context.c */
int mlx5_ib_user_context(struct ib_context *context, const struct uverbs_udata *udata);
int mlx5_ib_describe_context(struct ib_context *context, const struct uverbs_arg *out);

/* device.c */
extern const struct uverbs_method mlx5_ib_device_methods[];
int mlx5_ib_describe_device(struct ib_device *ibdev, const struct uverbs_udata *udata);

/* devx/ */
extern const struct ib_object_ops mlx5_ib_devx_ops, mlx5_ib_umem_ops;
extern const struct uverbs_method mlx5_ib_devx_async_methods[], mlx5_ib_devx_command_methods[],
	mlx5_ib_devx_event_methods[], mlx5_ib_devx_object_methods[], mlx5_ib_umem_methods[];
struct mlx5_ib_fw *mlx5_ib_devx_leaf(struct ib_object *object);
void mlx5_ib_devx_event(struct mlx5_ib_dev *dev, struct ib_object *object,
			const struct mlx5_queue_event *event);
void mlx5_ib_devx_run_async(struct work_struct *work);
void mlx5_ib_devx_close(struct mlx5_ib_context *context);

/* dm.c, flow_action.c, matcher.c, pacing.c and var.c */
extern const struct ib_object_ops mlx5_ib_flow_action_ops, mlx5_ib_pacing_ops, mlx5_ib_var_ops;
extern const struct uverbs_method mlx5_ib_dm_methods[], mlx5_ib_flow_action_methods[],
	mlx5_ib_matcher_methods[], mlx5_ib_pacing_methods[], mlx5_ib_var_methods[];

/* layout.c. These check libmlx5's request, and pin the memory that it names. */
int mlx5_ib_user_cq(struct ib_cq *cq, u32 entries, const struct uverbs_udata *udata,
		    struct mlx5_ib_layout *layout);
int mlx5_ib_user_resize_cq(struct ib_cq *cq, u32 entries, const struct uverbs_udata *udata,
			   struct mlx5_ib_layout *layout);
int mlx5_ib_user_srq(struct ib_srq *srq, const struct uverbs_udata *udata,
		     struct mlx5_ib_layout *layout);
int mlx5_ib_user_qp(struct ib_qp *qp, const struct uverbs_udata *udata,
		    struct mlx5_ib_layout *layout);
int mlx5_ib_user_rss(struct ib_qp *qp, const struct uverbs_udata *udata,
		     struct mlx5_ib_user_rss *hash);
int mlx5_ib_user_wq(struct ib_wq *wq, const struct uverbs_udata *udata,
		    struct mlx5_ib_layout *layout);
int mlx5_ib_user_mw(struct ib_mw *mw, const struct uverbs_udata *udata, u32 *klms);

/* requests.c. These are libmlx5's other parts of the verbs, and our answers. */
int mlx5_ib_user_qp_type(const struct uverbs_udata *udata);
int mlx5_ib_user_modify_qp(struct ib_qp *qp, const struct ib_qp_change *change,
			   struct mlx5_ib_pace *pace);
int mlx5_ib_user_counter_places(struct ib_object *owner, const struct uverbs_udata *udata,
				struct mlx5_ib_counter_places *places);
int mlx5_ib_user_reply(const struct uverbs_udata *udata, u32 number);
int mlx5_ib_user_qp_reply(struct mlx5_ib_qp *qp, const struct uverbs_udata *udata, u32 uar);
void mlx5_ib_user_dct_reply(struct ib_qp *qp, const struct uverbs_udata *udata);

/* uar.c */
extern const struct ib_object_ops mlx5_ib_uar_ops;
extern const struct uverbs_method mlx5_ib_uar_methods[];
int __must_check mlx5_ib_adopt_uar(struct ib_object *queue, u32 index);

/* uverbs.c */
extern const struct uverbs_driver mlx5_ib_uverbs;

#endif
