// SPDX-License-Identifier: GPL-2.0
#include "direct.h"
#include "endpoint.h"
#include "make.h"
#include "process.h"

#define UMEM_SIZE (DEVX_KINDS * 4096UL)
#define EVENT_CQ_ERROR 4
#define DC_KEY 0x1234

static char memory[5000];

bool try_to_make_devx(struct ibv_context *ctx, struct direct_objects *all, enum devx_kind end)
{
	uint32_t in[DEVX_WORDS], out[DEVX_WORDS];

	*all = (struct direct_objects){ ctx };
	if (mlx5dv_devx_query_eqn(ctx, 0, &all->ids.eq) ||
	    !make(all->uar, mlx5dv_devx_alloc_uar(ctx, MLX5DV_UAR_ALLOC_TYPE_BF)) ||
	    !make(all->umem, mlx5dv_devx_umem_reg(ctx, map_pages(UMEM_SIZE), UMEM_SIZE,
						  IBV_ACCESS_LOCAL_WRITE)))
		return false;
	all->ids.of[DEVX_UAR] = all->uar->page_id;
	all->ids.of[DEVX_UMEM] = all->umem->umem_id;

	for (enum devx_kind kind = DEVX_PD; kind < end; kind++) {
		devx_create_command(in, kind, &all->ids);
		if (!make(all->devx[kind], mlx5dv_devx_obj_create(ctx, in, sizeof(in), out, 16)))
			return false;
		all->ids.of[kind] = DEVX_GET(alloc_pd_out, out, pd);
	}
	return true;
}

static bool make_memory(struct direct_objects *all)
{
	const int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_ON_DEMAND;
	struct ibv_alloc_dm_attr dm = { .length = 128 };

	return make(all->pd, ibv_alloc_pd(all->ctx)) &&
	       make(all->dm, ibv_alloc_dm(all->ctx, &dm)) &&
	       make(all->dm_mr, ibv_reg_dm_mr(all->pd, all->dm, 0, 64, IBV_ACCESS_ZERO_BASED)) &&
	       make(all->odp_mr, ibv_reg_mr(all->pd, memory, sizeof(memory), access)) &&
	       make(all->implicit_mr, ibv_reg_mr(all->pd, NULL, SIZE_MAX, access));
}

static bool make_dc(struct direct_objects *all)
{
	struct ibv_srq_init_attr srq = { .attr = { 4, 1 } };
	struct mlx5dv_qp_init_attr dv = { MLX5DV_QP_INIT_ATTR_MASK_DC,
					  .dc_init_attr = { MLX5DV_DCTYPE_DCT, { DC_KEY } } };
	struct ibv_qp_init_attr_ex attr = { .qp_type = IBV_QPT_DRIVER,
					    .comp_mask = IBV_QP_INIT_ATTR_PD,
					    .pd = all->pd };

	if (!make(all->cq, ibv_create_cq(all->ctx, 4, NULL, NULL, 0)) ||
	    !make(all->srq, ibv_create_srq(all->pd, &srq)))
		return false;
	attr.send_cq = all->cq;
	attr.recv_cq = all->cq;
	attr.srq = all->srq;
	if (!make(all->dct, mlx5dv_create_qp(all->ctx, &attr, &dv)))
		return false;
	attr.srq = NULL;
	attr.cap = (struct ibv_qp_cap){ .max_send_wr = 4, .max_send_sge = 1 };
	dv.dc_init_attr = (struct mlx5dv_dc_init_attr){ MLX5DV_DCTYPE_DCI };
	return make(all->dci, mlx5dv_create_qp(all->ctx, &attr, &dv));
}

/* A flow that leads every frame to the DEVX table, and counts it */
static bool make_flow(struct direct_objects *all)
{
	static union {
		struct mlx5dv_flow_match_parameters match;
		char room[128];
	} all_frames = { { 64 } };
	struct mlx5dv_flow_matcher_attr matcher = { .match_mask = &all_frames.match };
	struct mlx5dv_flow_action_attr actions[] = {
		{ MLX5DV_FLOW_ACTION_DEST_DEVX, .obj = all->devx[DEVX_TABLE] },
		{ MLX5DV_FLOW_ACTION_COUNTERS_DEVX, .obj = all->devx[DEVX_FLOW_COUNTER] },
	};

	return make(all->counters,
		    ibv_create_counters(all->ctx, &(struct ibv_counters_init_attr){})) &&
	       make(all->matcher, mlx5dv_create_flow_matcher(all->ctx, &matcher)) &&
	       make(all->flow, mlx5dv_create_flow(all->matcher, &all_frames.match,
						  ARRAY_SIZE(actions), actions));
}

bool try_to_make_direct(struct ibv_context *ctx, struct direct_objects *all)
{
	uint32_t rate[DEVX_ST_SZ_DW(set_pp_rate_limit_context)] = { htobe32(1000000) };

	return try_to_make_devx(ctx, all, DEVX_KINDS) &&
	       make(all->events, mlx5dv_devx_create_event_channel(ctx, 0)) &&
	       make(all->answers, mlx5dv_devx_create_cmd_comp(ctx)) &&
	       make(all->rate, mlx5dv_pp_alloc(ctx, sizeof(rate), rate, 0)) && make_memory(all) &&
	       make_dc(all) && make_flow(all);
}

static int use_devx(struct direct_objects *all)
{
	uint32_t in[DEVX_WORDS] = {}, out[DEVX_WORDS];
	uint16_t event = EVENT_CQ_ERROR;
	int failures;

	DEVX_SET(nop_in, in, opcode, MLX5_CMD_OP_QUERY_NIC_VPORT_CONTEXT);
	failures = !!mlx5dv_devx_general_cmd(all->ctx, in, sizeof(in), out, sizeof(out));
	for (enum devx_kind kind = DEVX_PD; kind < DEVX_KINDS; kind++)
		if (devx_query_command(in, kind, &all->ids))
			failures += !!mlx5dv_devx_obj_query(all->devx[kind], in, sizeof(in), out,
							    sizeof(out));

	/* Nobody reads this answer. */
	devx_query_command(in, DEVX_CQ, &all->ids);
	failures += !!mlx5dv_devx_obj_query_async(all->devx[DEVX_CQ], in, sizeof(in), sizeof(out),
						  1, all->answers);
	DEVX_SET(modify_cq_in, in, opcode, MLX5_CMD_OP_MODIFY_CQ);
	failures += !!mlx5dv_devx_obj_modify(all->devx[DEVX_CQ], in, sizeof(in), out, 16);
	return failures + !!mlx5dv_devx_subscribe_devx_event(all->events, all->devx[DEVX_CQ],
							     sizeof(event), &event, 1);
}

static int start_dct(struct ibv_qp *dct)
{
	struct ibv_qp_attr attr = { IBV_QPS_INIT, .path_mtu = IBV_MTU_1024, .port_num = 1,
				    .ah_attr = {
					    .grh.hop_limit = 1, .is_global = 1, .port_num = 1 } };
	int err = ibv_modify_qp(dct, &attr,
				IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
					IBV_QP_ACCESS_FLAGS);

	attr.qp_state = IBV_QPS_RTR;
	return err   ?:
		       ibv_modify_qp(dct, &attr,
				     IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
					     IBV_QP_MIN_RNR_TIMER);
}

static int prefetch(struct ibv_mr *mr, uint32_t flags)
{
	struct ibv_sge sge = { (uintptr_t)memory, sizeof(memory), mr->lkey };

	return ibv_advise_mr(mr->pd, IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE, flags, &sge, 1);
}

int try_to_use_direct(struct direct_objects *all)
{
	struct mlx5dv_port port;

	return use_devx(all) + !!start_dct(all->dct) + !!mlx5dv_query_port(all->ctx, 1, &port) +
	       !!prefetch(all->odp_mr, 0) + !!prefetch(all->implicit_mr, IBV_ADVISE_MR_FLAG_FLUSH);
}

int try_to_destroy_direct(const struct direct_objects *all, int err)
{
	int wrong = 0;

	destroy(ibv_destroy_flow, all->flow);
	destroy(mlx5dv_destroy_flow_matcher, all->matcher);
	destroy(ibv_destroy_counters, all->counters);
	destroy(ibv_destroy_qp, all->dci);
	destroy(ibv_destroy_qp, all->dct);
	destroy(ibv_destroy_srq, all->srq);
	destroy(ibv_destroy_cq, all->cq);
	destroy(ibv_dereg_mr, all->implicit_mr);
	destroy(ibv_dereg_mr, all->odp_mr);
	destroy(ibv_dereg_mr, all->dm_mr);
	destroy(ibv_free_dm, all->dm);
	destroy(ibv_dealloc_pd, all->pd);
	if (all->rate)
		mlx5dv_pp_free(all->rate);
	if (all->answers)
		mlx5dv_devx_destroy_cmd_comp(all->answers);
	if (all->events)
		mlx5dv_devx_destroy_event_channel(all->events);
	for (int kind = DEVX_KINDS - 1; kind >= DEVX_PD; kind--)
		destroy(mlx5dv_devx_obj_destroy, all->devx[kind]);
	destroy(mlx5dv_devx_umem_dereg, all->umem);
	if (all->uar)
		mlx5dv_devx_free_uar(all->uar);
	return wrong;
}
