// SPDX-License-Identifier: GPL-2.0
/* The commands that a process may send, and what we change or refuse in them. */
#include "user/devx/devx.h"

#define OP(name) MLX5_CMD_OP_##name

/* Most commands name their object where these do. */
#define USUAL_ID ID(dealloc_pd_in, pd)
#define ID(layout, field) \
	.id_bit = __mlx5_bit(layout, field), .id_width = __mlx5_width(layout, field)
#define UMEM(layout, ring) .size = mlx5_bytes(layout), .umem_bits = { __mlx5_bit(layout, ring) }
#define UMEMS(layout, ring, record) \
	.size = mlx5_bytes(layout), \
	.umem_bits = { __mlx5_bit(layout, ring), __mlx5_bit(layout, record) }

#define GENERAL(name)                          \
	{                                      \
		OP(name), MLX5_IB_DEVX_GENERAL \
	}
#define CREATE(name, destroy, ...)                                      \
	{                                                               \
		OP(name), MLX5_IB_DEVX_CREATE, OP(destroy), __VA_ARGS__ \
	}
#define MODIFY(name, destroy, ...)                                      \
	{                                                               \
		OP(name), MLX5_IB_DEVX_MODIFY, OP(destroy), __VA_ARGS__ \
	}
#define QUERY(name, destroy, ...)                                      \
	{                                                              \
		OP(name), MLX5_IB_DEVX_QUERY, OP(destroy), __VA_ARGS__ \
	}

/* Of a CQ's modify_field_select */
#define MODIFY_CQ_EQ BIT(3)

/* An mkey's list costs 16 bytes for each, and none needs more. */
#define MAX_OCTWORDS BIT(24)

/* The general objects of crypto offloads and of software steering */
static const u16 refused_objects[] = { 0x08, 0x0c, 0x13, 0x1d, 0x1e, 0x1f, 0x27 };

static const struct mlx5_ib_devx_opcode opcodes[] = {
	GENERAL(QUERY_HCA_CAP),
	GENERAL(NOP),
	GENERAL(QUERY_ADAPTER),
	GENERAL(QUERY_CONG_PARAMS),
	GENERAL(QUERY_CONG_STATISTICS),
	GENERAL(QUERY_CONG_STATUS),
	GENERAL(QUERY_ESW_FUNCTIONS),
	GENERAL(QUERY_ESW_VPORT_CONTEXT),
	GENERAL(QUERY_HCA_VPORT_CONTEXT),
	GENERAL(QUERY_ISSI),
	GENERAL(QUERY_LAG),
	GENERAL(QUERY_NIC_VPORT_CONTEXT),
	GENERAL(QUERY_ROCE_ADDRESS),
	GENERAL(QUERY_VNIC_ENV),
	GENERAL(QUERY_VPORT_COUNTER),
	GENERAL(QUERY_VPORT_STATE),

	CREATE(CREATE_QP, DESTROY_QP, UMEMS(create_qp_in, wq_umem_valid, qpc.dbr_umem_valid)),
	MODIFY(RST2INIT_QP, DESTROY_QP, USUAL_ID),
	MODIFY(INIT2INIT_QP, DESTROY_QP, USUAL_ID),
	MODIFY(INIT2RTR_QP, DESTROY_QP, USUAL_ID),
	MODIFY(RTR2RTS_QP, DESTROY_QP, USUAL_ID),
	MODIFY(RTS2RTS_QP, DESTROY_QP, USUAL_ID),
	MODIFY(SQERR2RTS_QP, DESTROY_QP, USUAL_ID),
	MODIFY(2ERR_QP, DESTROY_QP, USUAL_ID),
	MODIFY(2RST_QP, DESTROY_QP, USUAL_ID),
	QUERY(QUERY_QP, DESTROY_QP, USUAL_ID),
	CREATE(ATTACH_TO_MCG, DETACH_FROM_MCG),
	CREATE(CREATE_DCT, DESTROY_DCT),
	MODIFY(ARM_DCT_FOR_KEY_VIOLATION, DESTROY_DCT, USUAL_ID),
	QUERY(QUERY_DCT, DESTROY_DCT, USUAL_ID),

	CREATE(CREATE_CQ, DESTROY_CQ,
	       UMEMS(create_cq_in, cq_umem_valid, cq_context.dbr_umem_valid)),
	MODIFY(MODIFY_CQ, DESTROY_CQ, USUAL_ID, UMEM(modify_cq_in, cq_umem_valid)),
	QUERY(QUERY_CQ, DESTROY_CQ, USUAL_ID),
	CREATE(CREATE_MKEY, DESTROY_MKEY),
	QUERY(QUERY_MKEY, DESTROY_MKEY, USUAL_ID),
	CREATE(ALLOC_PD, DEALLOC_PD),
	CREATE(ALLOC_XRCD, DEALLOC_XRCD),
	CREATE(ALLOC_Q_COUNTER, DEALLOC_Q_COUNTER),
	QUERY(QUERY_Q_COUNTER, DEALLOC_Q_COUNTER, ID(query_q_counter_in, counter_set_id)),

	CREATE(CREATE_RMP, DESTROY_RMP,
	       UMEMS(create_rmp_in, ctx.wq.wq_umem_valid, ctx.wq.dbr_umem_valid)),
	MODIFY(MODIFY_RMP, DESTROY_RMP, USUAL_ID),
	QUERY(QUERY_RMP, DESTROY_RMP, USUAL_ID),
	CREATE(CREATE_XRC_SRQ, DESTROY_XRC_SRQ,
	       UMEMS(create_xrc_srq_in, xrc_srq_umem_valid, xrc_srq_context_entry.dbr_umem_valid)),
	MODIFY(ARM_XRC_SRQ, DESTROY_XRC_SRQ, USUAL_ID),
	QUERY(QUERY_XRC_SRQ, DESTROY_XRC_SRQ, USUAL_ID),
	CREATE(CREATE_XRQ, DESTROY_XRQ,
	       UMEMS(create_xrq_in, xrq_context.wq.wq_umem_valid, xrq_context.wq.dbr_umem_valid)),
	MODIFY(ARM_RQ, DESTROY_XRQ, USUAL_ID),
	QUERY(QUERY_XRQ, DESTROY_XRQ, USUAL_ID),

	CREATE(ALLOC_TRANSPORT_DOMAIN, DEALLOC_TRANSPORT_DOMAIN),
	CREATE(CREATE_TIS, DESTROY_TIS),
	MODIFY(MODIFY_TIS, DESTROY_TIS, USUAL_ID),
	QUERY(QUERY_TIS, DESTROY_TIS, USUAL_ID),
	CREATE(CREATE_SQ, DESTROY_SQ,
	       UMEMS(create_sq_in, ctx.wq.wq_umem_valid, ctx.wq.dbr_umem_valid)),
	MODIFY(MODIFY_SQ, DESTROY_SQ, USUAL_ID),
	QUERY(QUERY_SQ, DESTROY_SQ, USUAL_ID),
	CREATE(CREATE_RQ, DESTROY_RQ,
	       UMEMS(create_rq_in, ctx.wq.wq_umem_valid, ctx.wq.dbr_umem_valid)),
	MODIFY(MODIFY_RQ, DESTROY_RQ, USUAL_ID),
	QUERY(QUERY_RQ, DESTROY_RQ, USUAL_ID),
	CREATE(CREATE_RQT, DESTROY_RQT),
	MODIFY(MODIFY_RQT, DESTROY_RQT, USUAL_ID),
	QUERY(QUERY_RQT, DESTROY_RQT, USUAL_ID),
	CREATE(CREATE_TIR, DESTROY_TIR),
	MODIFY(MODIFY_TIR, DESTROY_TIR, USUAL_ID),
	QUERY(QUERY_TIR, DESTROY_TIR, USUAL_ID),

	CREATE(CREATE_FLOW_TABLE, DESTROY_FLOW_TABLE),
	MODIFY(MODIFY_FLOW_TABLE, DESTROY_FLOW_TABLE, ID(modify_flow_table_in, table_id)),
	QUERY(QUERY_FLOW_TABLE, DESTROY_FLOW_TABLE, ID(query_flow_table_in, table_id)),
	CREATE(CREATE_FLOW_GROUP, DESTROY_FLOW_GROUP),
	QUERY(QUERY_FLOW_GROUP, DESTROY_FLOW_GROUP, ID(query_flow_group_in, group_id)),
	CREATE(SET_FLOW_TABLE_ENTRY, DELETE_FLOW_TABLE_ENTRY),
	MODIFY(SET_FLOW_TABLE_ENTRY, DELETE_FLOW_TABLE_ENTRY, ID(set_fte_in, flow_index)),
	QUERY(QUERY_FLOW_TABLE_ENTRY, DELETE_FLOW_TABLE_ENTRY, ID(query_fte_in, flow_index)),
	CREATE(ALLOC_FLOW_COUNTER, DEALLOC_FLOW_COUNTER),
	QUERY(QUERY_FLOW_COUNTER, DEALLOC_FLOW_COUNTER, ID(query_flow_counter_in, flow_counter_id)),
	CREATE(ALLOC_MODIFY_HEADER_CONTEXT, DEALLOC_MODIFY_HEADER_CONTEXT),
	CREATE(ALLOC_PACKET_REFORMAT_CONTEXT, DEALLOC_PACKET_REFORMAT_CONTEXT),

	CREATE(CREATE_GENERAL_OBJECT, DESTROY_GENERAL_OBJECT),
	MODIFY(MODIFY_GENERAL_OBJECT, DESTROY_GENERAL_OBJECT, ID(general_obj_in_cmd_hdr, obj_id)),
	QUERY(QUERY_GENERAL_OBJECT, DESTROY_GENERAL_OBJECT, ID(general_obj_in_cmd_hdr, obj_id)),
};

const struct mlx5_ib_devx_opcode *mlx5_ib_devx_find(u16 opcode, enum mlx5_ib_devx_use use)
{
	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++)
		if (opcodes[i].opcode == opcode && opcodes[i].use == use)
			return &opcodes[i];
	return NULL;
}

/* Other modes would reach physical addresses, or device memory by its offset. */
static int check_mkey(struct ib_device *ibdev, struct mlx5_ib_devx_command *cmd)
{
	const void *mkc = mlx5_addr(create_mkey_in, cmd->in, memory_key_mkey_entry);
	u32 mode = mlx5_get(mkc, mkc, access_mode_4_2) << 2 | mlx5_get(mkc, mkc, access_mode_1_0);

	if (mlx5_get(mkc, mkc, bsf_en))
		return ib_refuse(ibdev, -EOPNOTSUPP, "there are no signature and crypto offloads");
	if (mode < MLX5_MKC_ACCESS_MODE_MTT || mode > MLX5_MKC_ACCESS_MODE_KSM ||
	    mlx5_get(mkc, mkc, translations_octword_size) > MAX_OCTWORDS)
		return ib_refuse(ibdev, -EINVAL, "an mkey lists a umem, or up to 2^24 other keys");
	if (mode == MLX5_MKC_ACCESS_MODE_MTT) {
		mlx5_set(create_mkey_in, cmd->in, mkey_umem_valid, 1);
		cmd->length = max_t(u32, cmd->length, mlx5_bytes(create_mkey_in));
	}
	return 0;
}

static int check_general_object(struct ib_device *ibdev, const void *in)
{
	for (size_t i = 0; i < ARRAY_SIZE(refused_objects); i++)
		if (mlx5_get(general_obj_in_cmd_hdr, in, obj_type) == refused_objects[i])
			return ib_refuse(ibdev, -EOPNOTSUPP,
					 "there are no crypto offloads and no software steering");
	return 0;
}

/* Make @cmd safe to send, or refuse it. Its buffer reads as zeros past its length. */
int mlx5_ib_devx_check(struct mlx5_ib_dev *dev, struct mlx5_ib_devx_command *cmd)
{
	const struct mlx5_ib_devx_opcode *rule = cmd->rule;
	u16 op_mod = mlx5_get(nop_in, cmd->in, op_mod);
	struct ib_device *ibdev = &dev->ibdev;

	if (mlx5_get(general_obj_in_cmd_hdr, cmd->in, vhca_tunnel_id))
		return ib_refuse(ibdev, -EINVAL, "a command cannot be for another function");
	for (size_t i = 0; i < ARRAY_SIZE(rule->umem_bits) && rule->umem_bits[i]; i++)
		__mlx5_set(cmd->in, rule->umem_bits[i], 1, 1);
	cmd->length = max_t(u32, cmd->length, rule->size);

	switch (rule->opcode) {
	case OP(CREATE_MKEY):
		return check_mkey(ibdev, cmd);
	case OP(CREATE_GENERAL_OBJECT):
		return check_general_object(ibdev, cmd->in);
	case OP(SET_FLOW_TABLE_ENTRY):
		if (op_mod != (rule->use == MLX5_IB_DEVX_MODIFY ? 1 : 0))
			return ib_refuse(ibdev, -EINVAL, "the op_mod is that of the other method");
		break;
	/* An EQ has room for each of its CQs' events, and we count those as they are made. */
	case OP(CREATE_CQ):
		if (mlx5_get(create_cq_in, cmd->in, cq_context.apu_cq))
			return ib_refuse(ibdev, -EOPNOTSUPP, "a CQ reports to an EQ");
		break;
	case OP(MODIFY_CQ):
		if (!op_mod &&
		    get_unaligned_be32(mlx5_addr(modify_cq_in, cmd->in,
						 modify_field_select_resize_field_select)) &
			    MODIFY_CQ_EQ)
			return ib_refuse(ibdev, -EOPNOTSUPP, "a CQ keeps its EQ");
	}
	return 0;
}
