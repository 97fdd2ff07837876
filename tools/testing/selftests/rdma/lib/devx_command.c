// SPDX-License-Identifier: GPL-2.0
/* Firmware commands for the smallest object of each kind. Each queue has a page of the umem. */
#include "direct.h"

#define OP(name) MLX5_CMD_OP_##name
#define BIT_OF(layout, field) offsetof(struct mlx5_ifc_##layout##_bits, field)
#define ID(kind) ids->of[DEVX_##kind]
#define LOG_ENTRIES 2
#define RECORD 2048 /* where in its page a queue has its doorbell record */

/* Linux's header has no names for these fields. */
#define MKEY_UMEM_ID (BIT_OF(create_mkey_in, translations_octword_actual_size) + 0x20)
#define CQ_UMEM_ID (BIT_OF(create_cq_in, cq_umem_valid) - 0x20)
#define CQ_RECORD_UMEM_ID (BIT_OF(create_cq_in, cq_context) + 0x20)
#define QP_RECORD_UMEM_ID (BIT_OF(create_qp_in, qpc) + 0x720)

static const struct {
	uint16_t create;
	uint16_t query;
} opcodes[DEVX_KINDS] = {
	[DEVX_PD] = { OP(ALLOC_PD) },
	[DEVX_XRCD] = { OP(ALLOC_XRCD) },
	[DEVX_Q_COUNTER] = { OP(ALLOC_Q_COUNTER), OP(QUERY_Q_COUNTER) },
	[DEVX_MKEY] = { OP(CREATE_MKEY), OP(QUERY_MKEY) },
	[DEVX_CQ] = { OP(CREATE_CQ), OP(QUERY_CQ) },
	[DEVX_RMP] = { OP(CREATE_RMP), OP(QUERY_RMP) },
	[DEVX_QP] = { OP(CREATE_QP), OP(QUERY_QP) },
	[DEVX_DCT] = { OP(CREATE_DCT), OP(QUERY_DCT) },
	[DEVX_FLOW_COUNTER] = { OP(ALLOC_FLOW_COUNTER), OP(QUERY_FLOW_COUNTER) },
	[DEVX_DOMAIN] = { OP(ALLOC_TRANSPORT_DOMAIN) },
	[DEVX_TIS] = { OP(CREATE_TIS), OP(QUERY_TIS) },
	[DEVX_SQ] = { OP(CREATE_SQ), OP(QUERY_SQ) },
	[DEVX_RQ] = { OP(CREATE_RQ), OP(QUERY_RQ) },
	[DEVX_RQT] = { OP(CREATE_RQT) },
	[DEVX_TIR] = { OP(CREATE_TIR) },
	[DEVX_TABLE] = { OP(CREATE_FLOW_TABLE) },
	[DEVX_GROUP] = { OP(CREATE_FLOW_GROUP) },
	[DEVX_ENTRY] = { OP(SET_FLOW_TABLE_ENTRY) },
};

static uint64_t page_of(enum devx_kind kind)
{
	return (kind - DEVX_CQ) * 4096UL;
}

static void describe_wq(void *wq, enum devx_kind kind, const struct devx_ids *ids)
{
	DEVX_SET(wq, wq, wq_type, MLX5_WQ_WQ_TYPE_WQ_CYCLIC);
	DEVX_SET(wq, wq, pd, ID(PD));
	DEVX_SET(wq, wq, uar_page, kind == DEVX_SQ ? ID(UAR) : 0);
	DEVX_SET(wq, wq, log_wq_stride, 6);
	DEVX_SET(wq, wq, log_wq_sz, LOG_ENTRIES);
	DEVX_SET(wq, wq, wq_umem_id, ID(UMEM));
	DEVX_SET64(wq, wq, wq_umem_offset, page_of(kind));
	DEVX_SET(wq, wq, dbr_umem_id, ID(UMEM));
	DEVX_SET64(wq, wq, dbr_addr, page_of(kind) + RECORD);
}

static void describe_qp(uint32_t *in, const struct devx_ids *ids)
{
	void *qpc = DEVX_ADDR_OF(create_qp_in, in, qpc);

	DEVX_SET(qpc, qpc, pm_state, MLX5_QPC_PM_STATE_MIGRATED);
	DEVX_SET(qpc, qpc, pd, ID(PD));
	DEVX_SET(qpc, qpc, uar_page, ID(UAR));
	DEVX_SET(qpc, qpc, cqn_snd, ID(CQ));
	DEVX_SET(qpc, qpc, cqn_rcv, ID(CQ));
	DEVX_SET(qpc, qpc, log_sq_size, LOG_ENTRIES);
	DEVX_SET(qpc, qpc, rq_type, 1); /* shared */
	DEVX_SET(qpc, qpc, srqn_rmpn_xrqn, ID(RMP));
	DEVX_SET64(qpc, qpc, dbr_addr, page_of(DEVX_QP) + RECORD);
	in[QP_RECORD_UMEM_ID / 32] = htobe32(ID(UMEM));
	DEVX_SET(create_qp_in, in, wq_umem_id, ID(UMEM));
	DEVX_SET64(create_qp_in, in, wq_umem_offset, page_of(DEVX_QP));
}

static void describe_rdma(uint32_t *in, enum devx_kind kind, const struct devx_ids *ids)
{
	switch (kind) {
	case DEVX_MKEY:
		DEVX_SET(create_mkey_in, in, memory_key_mkey_entry.access_mode_1_0,
			 MLX5_MKC_ACCESS_MODE_MTT);
		DEVX_SET(create_mkey_in, in, memory_key_mkey_entry.lr, 1);
		DEVX_SET(create_mkey_in, in, memory_key_mkey_entry.qpn, 0xffffff);
		DEVX_SET(create_mkey_in, in, memory_key_mkey_entry.pd, ID(PD));
		DEVX_SET64(create_mkey_in, in, memory_key_mkey_entry.len, 4096);
		in[MKEY_UMEM_ID / 32] = htobe32(ID(UMEM));
		break;
	case DEVX_CQ:
		DEVX_SET(create_cq_in, in, cq_context.log_cq_size, LOG_ENTRIES);
		DEVX_SET(create_cq_in, in, cq_context.uar_page, ID(UAR));
		DEVX_SET(create_cq_in, in, cq_context.c_eqn_or_apu_element, ids->eq);
		DEVX_SET64(create_cq_in, in, cq_context.dbr_addr, RECORD);
		in[CQ_UMEM_ID / 32] = htobe32(ID(UMEM));
		in[CQ_RECORD_UMEM_ID / 32] = htobe32(ID(UMEM));
		break;
	case DEVX_RMP:
		DEVX_SET(create_rmp_in, in, ctx.state, MLX5_RMPC_STATE_RDY);
		describe_wq(DEVX_ADDR_OF(create_rmp_in, in, ctx.wq), kind, ids);
		break;
	case DEVX_QP:
		describe_qp(in, ids);
		break;
	case DEVX_DCT:
		DEVX_SET(create_dct_in, in, dct_context_entry.mtu, IBV_MTU_1024);
		DEVX_SET(create_dct_in, in, dct_context_entry.port, 1);
		DEVX_SET(create_dct_in, in, dct_context_entry.pd, ID(PD));
		DEVX_SET(create_dct_in, in, dct_context_entry.cqn, ID(CQ));
		DEVX_SET(create_dct_in, in, dct_context_entry.srqn_xrqn, ID(RMP));
		DEVX_SET(create_dct_in, in, dct_context_entry.counter_set_id, ID(Q_COUNTER));
		break;
	default:
		break;
	}
}

static void describe_entry(uint32_t *in, const struct devx_ids *ids)
{
	void *context = DEVX_ADDR_OF(set_fte_in, in, flow_context);
	uint8_t *list = DEVX_ADDR_OF(flow_context, context, destination);

	DEVX_SET(set_fte_in, in, table_id, ID(TABLE));
	DEVX_SET(flow_context, context, group_id, ID(GROUP));
	DEVX_SET(flow_context, context, action,
		 MLX5_FLOW_CONTEXT_ACTION_FWD_DEST | MLX5_FLOW_CONTEXT_ACTION_COUNT);
	DEVX_SET(flow_context, context, destination_list_size, 1);
	DEVX_SET(flow_context, context, flow_counter_list_size, 1);
	DEVX_SET(dest_format_struct, list, destination_type, MLX5_IFC_FLOW_DESTINATION_TYPE_TIR);
	DEVX_SET(dest_format_struct, list, destination_id, ID(TIR));
	DEVX_SET(flow_counter_list, list + DEVX_ST_SZ_BYTES(dest_format_struct), flow_counter_id,
		 ID(FLOW_COUNTER));
}

static void describe_ethernet(uint32_t *in, enum devx_kind kind, const struct devx_ids *ids)
{
	switch (kind) {
	case DEVX_TIS:
		DEVX_SET(create_tis_in, in, ctx.transport_domain, ID(DOMAIN));
		break;
	case DEVX_SQ:
		DEVX_SET(create_sq_in, in, ctx.cqn, ID(CQ));
		DEVX_SET(create_sq_in, in, ctx.tis_lst_sz, 1);
		DEVX_SET(create_sq_in, in, ctx.tis_num_0, ID(TIS));
		describe_wq(DEVX_ADDR_OF(create_sq_in, in, ctx.wq), kind, ids);
		break;
	case DEVX_RQ:
		DEVX_SET(create_rq_in, in, ctx.cqn, ID(CQ));
		describe_wq(DEVX_ADDR_OF(create_rq_in, in, ctx.wq), kind, ids);
		break;
	case DEVX_RQT:
		DEVX_SET(create_rqt_in, in, rqt_context.rqt_max_size, 1);
		DEVX_SET(create_rqt_in, in, rqt_context.rqt_actual_size, 1);
		in[DEVX_ST_SZ_DW(create_rqt_in)] = htobe32(ID(RQ));
		break;
	case DEVX_TIR:
		DEVX_SET(create_tir_in, in, ctx.disp_type, MLX5_TIRC_DISP_TYPE_INDIRECT);
		DEVX_SET(create_tir_in, in, ctx.indirect_table, ID(RQT));
		DEVX_SET(create_tir_in, in, ctx.transport_domain, ID(DOMAIN));
		break;
	case DEVX_TABLE:
		DEVX_SET(create_flow_table_in, in, flow_table_context.level, 60);
		DEVX_SET(create_flow_table_in, in, flow_table_context.log_size, 1);
		break;
	case DEVX_GROUP:
		DEVX_SET(create_flow_group_in, in, table_id, ID(TABLE));
		break;
	case DEVX_ENTRY:
		describe_entry(in, ids);
		break;
	default:
		break;
	}
}

void devx_create_command(uint32_t in[DEVX_WORDS], enum devx_kind kind, const struct devx_ids *ids)
{
	memset(in, 0, DEVX_WORDS * sizeof(*in));
	DEVX_SET(nop_in, in, opcode, opcodes[kind].create);
	describe_rdma(in, kind, ids);
	describe_ethernet(in, kind, ids);
}

bool devx_query_command(uint32_t in[DEVX_WORDS], enum devx_kind kind, const struct devx_ids *ids)
{
	memset(in, 0, DEVX_WORDS * sizeof(*in));
	DEVX_SET(nop_in, in, opcode, opcodes[kind].query);
	if (kind == DEVX_Q_COUNTER)
		DEVX_SET(query_q_counter_in, in, counter_set_id, ids->of[kind]);
	else if (kind == DEVX_FLOW_COUNTER)
		DEVX_SET(query_flow_counter_in, in, flow_counter_id, ids->of[kind]);
	else
		DEVX_SET(query_cq_in, in, cqn, ids->of[kind]);
	return opcodes[kind].query;
}
