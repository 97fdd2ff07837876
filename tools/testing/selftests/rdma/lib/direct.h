/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One object of every kind that libmlx5's direct verbs add, DEVX among them. None of these
 * asserts, so they also serve under faults.
 */
#ifndef SELFTESTS_DIRECT_H
#define SELFTESTS_DIRECT_H

#include <infiniband/mlx5dv.h>
#include <linux/stddef.h>

#include "harness.h"

typedef uint8_t u8;
#define BIT(n) (1UL << (n))
#define BIT_ULL BIT
#define DECLARE_FLEX_ARRAY __DECLARE_FLEX_ARRAY
#include <mlx5_ifc.h>

#define DEVX_WORDS 256 /* of the longest command here */

/* Each kind names only those before it. From DEVX_DOMAIN on, they need CAP_NET_RAW. */
enum devx_kind {
	DEVX_UAR,
	DEVX_UMEM,
	DEVX_PD,
	DEVX_XRCD,
	DEVX_Q_COUNTER,
	DEVX_MKEY,
	DEVX_CQ,
	DEVX_RMP,
	DEVX_QP,
	DEVX_DCT,
	DEVX_FLOW_COUNTER,
	DEVX_DOMAIN,
	DEVX_TIS,
	DEVX_SQ,
	DEVX_RQ,
	DEVX_RQT,
	DEVX_TIR,
	DEVX_TABLE,
	DEVX_GROUP,
	DEVX_ENTRY,
	DEVX_KINDS
};

/* Firmware's number for the object of each kind */
struct devx_ids {
	uint32_t of[DEVX_KINDS];
	uint32_t eq;
};

struct direct_objects {
	struct ibv_context *ctx;
	struct mlx5dv_devx_uar *uar;
	struct mlx5dv_devx_umem *umem;
	struct mlx5dv_devx_obj *devx[DEVX_KINDS]; /* for the other kinds */
	struct devx_ids ids;
	struct mlx5dv_devx_event_channel *events;
	struct mlx5dv_devx_cmd_comp *answers;
	struct mlx5dv_pp *rate;

	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_srq *srq;
	struct ibv_qp *dct, *dci;
	struct ibv_dm *dm;
	struct ibv_mr *dm_mr, *odp_mr, *implicit_mr;
	struct ibv_counters *counters;
	struct mlx5dv_flow_matcher *matcher;
	struct ibv_flow *flow;
};

/* The command that makes an object of that kind, from DEVX_PD on, out of the objects @ids */
void devx_create_command(uint32_t in[DEVX_WORDS], enum devx_kind kind, const struct devx_ids *ids);
/* The one that queries it. Returns false if there is none. */
bool devx_query_command(uint32_t in[DEVX_WORDS], enum devx_kind kind, const struct devx_ids *ids);

/* These stop at the first that fails. The first makes the DEVX objects before @end. */
bool try_to_make_devx(struct ibv_context *ctx, struct direct_objects *all, enum devx_kind end);
bool try_to_make_direct(struct ibv_context *ctx, struct direct_objects *all);
/* These return how many calls failed, or did not give @err. */
int try_to_use_direct(struct direct_objects *all);
int try_to_destroy_direct(const struct direct_objects *all, int err);

#endif
