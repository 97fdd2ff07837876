// SPDX-License-Identifier: GPL-2.0
/* The driver's side of the verbs, as a table. */
#include "context.h"
#include "cq.h"
#include "datapath/datapath.h"
#include "flow.h"
#include "odp/paging.h"
#include "pd.h"
#include "qp.h"
#include "srq.h"
#include "user/user.h"

static void fence(struct ib_device *ibdev, const char *why)
{
	mlx5_fence(to_mlx5_ib(ibdev)->core, why);
	/* If the function was fenced already, the notifier may not have reached us yet. */
	ib_device_fenced(ibdev);
}

static bool settled(struct ib_device *ibdev)
{
	return mlx5_cmd_settled(to_mlx5_ib(ibdev)->core);
}

static bool wait_settled(struct ib_device *ibdev)
{
	return mlx5_cmd_wait_settled(to_mlx5_ib(ibdev)->core);
}

const struct ib_verbs_ops mlx5_ib_verbs = {
	.objects = {
		[IB_OBJ_CONTEXT] = &mlx5_ib_context_ops,
		[IB_OBJ_PD] = &mlx5_ib_pd_ops,
		[IB_OBJ_MR] = &mlx5_ib_mr_ops,
		[IB_OBJ_MW] = &mlx5_ib_mw_ops,
		[IB_OBJ_CQ] = &mlx5_ib_cq_ops,
		[IB_OBJ_SRQ] = &mlx5_ib_srq_ops,
		[IB_OBJ_QP] = &mlx5_ib_qp_ops,
		[IB_OBJ_XRCD] = &mlx5_ib_xrcd_ops,
		[IB_OBJ_MCAST] = &mlx5_ib_mcast_ops,
		[IB_OBJ_WQ] = &mlx5_ib_wq_ops,
		[IB_OBJ_IND_TABLE] = &mlx5_ib_ind_table_ops,
		[IB_OBJ_FLOW] = &mlx5_ib_flow_ops,
		[IB_OBJ_FLOW_COUNTERS] = &mlx5_ib_flow_counters_ops,
		[IB_OBJ_DM] = &mlx5_ib_dm_ops,
		[MLX5_IB_OBJ_UAR] = &mlx5_ib_uar_ops,
		[MLX5_IB_OBJ_VAR] = &mlx5_ib_var_ops,
		[MLX5_IB_OBJ_DEVX] = &mlx5_ib_devx_ops,
		[MLX5_IB_OBJ_UMEM] = &mlx5_ib_umem_ops,
		[MLX5_IB_OBJ_PACING] = &mlx5_ib_pacing_ops,
		[MLX5_IB_OBJ_FLOW_ACTION] = &mlx5_ib_flow_action_ops,
	},

	.fence = fence,
	.settled = settled,
	.wait_settled = wait_settled,
	.stop_many = mlx5_ib_stop_many,

	.create_context = mlx5_ib_create_context,
	.create_pd = mlx5_ib_create_pd,
	.create_xrcd = mlx5_ib_create_xrcd,
	.create_mr = mlx5_ib_create_mr,
	.create_fast_mrs = mlx5_ib_create_fast_mrs,
	.change_mr = mlx5_ib_change_mr,
	.advise = PTR_IF(IS_ENABLED(CONFIG_HMM_MIRROR), mlx5_ib_advise),
	.create_dm = mlx5_ib_create_dm,
	.create_mw = mlx5_ib_create_mw,
	.create_cq = mlx5_ib_create_cq,
	.resize_cq = mlx5_ib_resize_cq,
	.moderate_cq = mlx5_ib_moderate_cq,
	.create_srq = mlx5_ib_create_srq,
	.arm_srq = mlx5_ib_arm_srq,
	.query_srq = mlx5_ib_query_srq,
	.create_qp = mlx5_ib_create_qp,
	.modify_qp = mlx5_ib_modify_qp,
	.query_qp = mlx5_ib_query_qp,
	.create_mcast = mlx5_ib_create_mcast,
	.create_wq = mlx5_ib_create_wq,
	.modify_wq = mlx5_ib_modify_wq,
	.create_ind_table = mlx5_ib_create_ind_table,
	.create_flow = mlx5_ib_create_flow,
	.create_flow_counters = mlx5_ib_create_flow_counters,
	.read_flow_counters = mlx5_ib_read_flow_counters,

	.set_mr_page = mlx5_ib_set_mr_page,
	.write_send = mlx5_ib_write_send,
	.ring_send = mlx5_ib_ring_send,
	.post_recv = mlx5_ib_post_recv,
	.post_srq_recv = mlx5_ib_post_srq_recv,
	.poll_cq = mlx5_ib_poll_cq,
	.purge_cq = mlx5_ib_purge_cq,
	.arm_cq = mlx5_ib_arm_cq,
};
