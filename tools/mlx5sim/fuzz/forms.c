// SPDX-License-Identifier: GPL-2.0
/* Commands that the rig's setup never sends, and that zeros would not get past a first check. */
#include "../pci/dma.h"
#include "fuzz.h"

#define OP(name) MLX5_CMD_OP_##name
#define TYPE_SWITCH 4

u16 any_function_id(void)
{
	return ONE_OF(0, 1, FIRST_SF_ID);
}

void name_object(const struct function *fn, const struct command_def *def)
{
	if (def->use == LOOKS_UP)
		SET(dealloc_pd_in, rig.in, pd, any_object(fn, def->object));
	if (!strstr(def->name, "FLOW") || def->opcode == OP(CREATE_FLOW_TABLE))
		return;
	SET(set_fte_in, rig.in, table_id, any_object(fn, OBJ_FLOW_TABLE));
	if (def->opcode == OP(SET_FLOW_TABLE_ENTRY))
		SET(set_fte_in, rig.in, flow_context.group_id, any_object(fn, OBJ_FLOW_GROUP));
	if (def->opcode == OP(DESTROY_FLOW_GROUP))
		SET(destroy_flow_group_in, rig.in, group_id, any_object(fn, OBJ_FLOW_GROUP));
}

static void fill_destinations(const struct function *fn, u8 *context)
{
	u8 *dest = AT(flow_context, context, destination);
	u32 count = below(3);

	SET(flow_context, context, action,
	    count ? MLX5_FLOW_CONTEXT_ACTION_FWD_DEST : BIT(below(2)));
	SET(flow_context, context, destination_list_size, count);
	for (; count--; dest += IFC_BYTES(dest_format_struct)) {
		SET(dest_format_struct, dest, destination_type,
		    ONE_OF(MLX5_IFC_FLOW_DESTINATION_TYPE_VPORT, MLX5_IFC_FLOW_DESTINATION_TYPE_TIR,
			   MLX5_IFC_FLOW_DESTINATION_TYPE_UPLINK,
			   MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE));
		SET(dest_format_struct, dest, destination_id,
		    ONE_OF(0, 1, 2, FIRST_SF_ID, UPLINK_VPORT));
		SET(dest_format_struct, dest, destination_eswitch_owner_vhca_id_valid, below(2));
		SET(dest_format_struct, dest, destination_eswitch_owner_vhca_id, below(3));
	}
}

static void fill_steering(const struct function *fn, u16 opcode, u8 *in)
{
	SET(set_fte_in, in, table_type, ONE_OF(0, TYPE_SWITCH));
	switch (opcode) {
	case OP(MODIFY_FLOW_TABLE):
		SET(modify_flow_table_in, in, modify_field_select, BIT(ONE_OF(0, 15)));
		SET(modify_flow_table_in, in, flow_table_context.table_miss_action, below(3));
		SET(modify_flow_table_in, in, flow_table_context.table_miss_id,
		    any_object(fn, OBJ_FLOW_TABLE));
		break;
	case OP(CREATE_FLOW_TABLE):
		SET(create_flow_table_in, in, op_mod, one_in(4));
		SET(create_flow_table_in, in, flow_table_context.level, below(4));
		break;
	case OP(SET_FLOW_TABLE_ENTRY):
		SET(set_fte_in, in, op_mod, below(2));
		fill_destinations(fn, AT(set_fte_in, in, flow_context));
		break;
	case OP(DELETE_FLOW_TABLE_ENTRY):
		SET(delete_fte_in, in, flow_index, ONE_OF(0, 63));
		break;
	}
}

static void fill_queue(const struct function *fn, u16 opcode, u8 *in)
{
	switch (opcode) {
	case OP(MODIFY_CQ):
		SET(modify_cq_in, in, op_mod, below(2));
		SET(modify_cq_in, in, modify_field_select_resize_field_select, ONE_OF(3, 7));
		SET(modify_cq_in, in, cq_context.cq_period, any_size(12));
		SET(modify_cq_in, in, cq_context.cq_max_count, below(4));
		SET(modify_cq_in, in, cq_context.log_cq_size, below(8));
		SET(modify_cq_in, in, cq_context.cqe_sz, below(2));
		rig_list_pages(AT(modify_cq_in, in, pas), rig_alloc(BIT(14)), BIT(14));
		break;
	case OP(MODIFY_SQ):
	case OP(MODIFY_RQ):
	case OP(MODIFY_RMP):
		SET(modify_rq_in, in, rq_state, ONE_OF(1, 0, 3));
		SET(modify_rq_in, in, ctx.state, ONE_OF(1, 0, 3));
		SET(modify_rq_in, in, modify_bitmask, one_in(2) ? below(16) : 0);
		SET(modify_rq_in, in, ctx.counter_set_id, any_object(fn, OBJ_Q_COUNTER));
		SET(modify_rmp_in, in, ctx.wq.lwm, any_size(4));
		break;
	case OP(ARM_XRC_SRQ):
		SET(arm_xrc_srq_in, in, op_mod, MLX5_ARM_XRC_SRQ_IN_OP_MOD_XRC_SRQ);
		SET(arm_xrc_srq_in, in, lwm, any_size(4));
		break;
	case OP(MODIFY_RQT):
		SET(modify_rqt_in, in, bitmask.rqn_list, 1);
		SET(modify_rqt_in, in, ctx.rqt_actual_size, 1);
		store_be(in + IFC_BYTES(modify_rqt_in), 4, any_object(fn, OBJ_RQ));
		break;
	case OP(MODIFY_TIR):
		store_be(AT(modify_tir_in, in, bitmask), 8, below(32));
		choose_hash(AT(modify_tir_in, in, ctx));
		break;
	case OP(MODIFY_TIS):
		store_be(AT(modify_tis_in, in, bitmask), 8, below(8));
		SET(modify_tis_in, in, ctx.lag_tx_port_affinity, below(4));
		break;
	case OP(ATTACH_TO_MCG):
	case OP(DETACH_FROM_MCG):
		memcpy(AT(attach_to_mcg_in, in, multicast_gid), group_gid, GID_SIZE);
		break;
	case OP(RST2INIT_QP)... OP(SQERR2RTS_QP):
	case OP(INIT2INIT_QP):
		end_modify_command(&alice, opcode, &bob);
		SET(rst2init_qp_in, in, opt_param_mask, one_in(2) ? BIT(below(32)) : 0);
		break;
	case OP(SET_PP_RATE_LIMIT):
		SET(set_pp_rate_limit_in, in, rate_limit_index, below(3));
		SET(set_pp_rate_limit_in, in, ctx.rate_limit, any_size(29));
		break;
	case OP(MODIFY_CONG_PARAMS):
		store_be(AT(modify_cong_params_in, in, field_select), 4, BIT(below(18)));
		SET(modify_cong_params_in, in, cong_protocol, below(4));
		break;
	case OP(QUERY_CONG_PARAMS):
		SET(query_cong_params_in, in, cong_protocol, below(4));
		break;
	case OP(QUERY_Q_COUNTER):
		SET(query_q_counter_in, in, counter_set_id, any_object(fn, OBJ_Q_COUNTER));
		SET(query_q_counter_in, in, clear, below(2));
		break;
	}
}

static void fill_register(void)
{
	u16 id = ONE_OF(0x5003, 0x5004, 0x5006, 0x5007, 0x5008, 0x5008, 0x507f, 0x6001, 0x7004,
			0x9028, 0x907f);
	u8 *reg = rig_register(id, one_in(2));

	if (id == 0x5004)
		SET(ptys_reg, reg, proto_mask, ONE_OF(4, 4, 1));
	else if (id == 0x5008)
		SET(ppcnt_reg, reg, grp, ONE_OF(0, 1, 2, 3, 0x10, 0x12));
	if (one_in(2))
		return;
	store_be(reg + 2, 2, any_size(16));
	store_be(reg + 4, 4, take(4));
	SET(pmtu_reg, reg, admin_mtu, any_size(14));
}

static void fill_function(u16 opcode, u8 *in)
{
	switch (opcode) {
	case OP(QUERY_HCA_CAP):
		SET(nop_in, in, op_mod, ONE_OF(below(16), below(16), 0x13, 0x25) << 1 | below(2));
		break;
	case OP(QUERY_PAGES):
		SET(nop_in, in, op_mod, any_size(5));
		break;
	case OP(SET_HCA_CAP):
		rig_command(OP(QUERY_HCA_CAP));
		rig_execute(HOME->fn);
		memcpy(AT(set_hca_cap_in, rig_command(opcode), capability),
		       AT(query_hca_cap_out, rig.out, capability), IFC_BYTES(cmd_hca_cap));
		break;
	case OP(MANAGE_PAGES):
		SET(manage_pages_in, in, op_mod, below(3));
		SET(manage_pages_in, in, input_num_entries, any_size(6));
		rig_list_pages(AT(manage_pages_in, in, pas), rig_alloc(BIT(18)), BIT(18));
		SET(manage_pages_in, in, function_id, any_function_id());
		break;
	case OP(ENABLE_HCA):
	case OP(DISABLE_HCA):
	case OP(ALLOC_SF):
	case OP(DEALLOC_SF):
	case OP(QUERY_VPORT_COUNTER):
	case OP(QUERY_NIC_VPORT_CONTEXT):
		SET(enable_hca_in, in, function_id, any_function_id());
		break;
	case OP(QUERY_VPORT_STATE):
	case OP(MODIFY_VPORT_STATE):
		SET(modify_vport_state_in, in, op_mod, below(3));
		SET(modify_vport_state_in, in, vport_number, any_function_id());
		SET(modify_vport_state_in, in, admin_state, below(4));
		break;
	case OP(MODIFY_NIC_VPORT_CONTEXT):
		SET(modify_nic_vport_context_in, in, vport_number, any_function_id());
		store_be(AT(modify_nic_vport_context_in, in, field_select), 4, BIT(below(14)));
		SET(modify_nic_vport_context_in, in, nic_vport_context.arm_change_event, 1);
		SET(modify_nic_vport_context_in, in, nic_vport_context.allowed_list_size,
		    any_size(8));
		break;
	case OP(MODIFY_LAG):
		SET(modify_lag_in, in, field_select, 1);
		__attribute__((__fallthrough__));
	case OP(CREATE_LAG):
		SET(create_lag_in, in, ctx.port_select_mode, below(3));
		SET(create_lag_in, in, ctx.tx_remap_affinity_1, 1 + below(3));
		SET(create_lag_in, in, ctx.tx_remap_affinity_2, 1 + below(2));
		break;
	case OP(DEALLOC_MEMIC):
		SET(dealloc_memic_in, in, memic_start_addr,
		    MEMIC_OFFSET + below(2) * ADAPTER_PAGE_SIZE);
		SET(dealloc_memic_in, in, memic_size, ADAPTER_PAGE_SIZE);
		break;
	case OP(ACCESS_REG):
		fill_register();
		break;
	}
}

void fill_form(const struct function *fn, const struct command_def *def)
{
	if (strstr(def->name, "FLOW"))
		fill_steering(fn, def->opcode, rig.in);
	fill_queue(fn, def->opcode, rig.in);
	fill_function(def->opcode, rig.in);
	name_object(fn, def);
	if (one_in(8))
		SET(alloc_pd_in, rig.in, uid, any_object(fn, OBJ_UCTX));
}
