/* SPDX-License-Identifier: GPL-2.0 */
/*
 * mlx5's own part of the user ABI: what libmlx5 and the driver say to each other. Only this
 * folder uses ib_uverbs and knows the structures of mlx5-abi.h.
 */
#ifndef _MLX5_IB_USER_H
#define _MLX5_IB_USER_H

#include <linux/mlx5/transport.h>

#include "firmware.h"

struct uverbs_arg;
struct uverbs_call;
struct uverbs_context;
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
int mlx5_ib_describe_device(struct ib_device *ibdev, const struct uverbs_udata *udata);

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
int mlx5_ib_user_reply(const struct uverbs_udata *udata, u32 number);

/* uar.c */
extern const struct ib_object_ops mlx5_ib_uar_ops;
int mlx5_ib_uar_alloc(struct uverbs_context *ctx, struct uverbs_call *call);
int __must_check mlx5_ib_adopt_uar(struct ib_object *queue, u32 index);

/* uverbs.c */
extern const struct uverbs_driver mlx5_ib_uverbs;

#endif
