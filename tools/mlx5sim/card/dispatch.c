// SPDX-License-Identifier: GPL-2.0
/* The table of commands, and the checks that they all share. */
#include <strings.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../eth/delay_drop.h"
#include "../eth/flow.h"
#include "../eth/flow_counter.h"
#include "../eth/metadata.h"
#include "../eth/port_select.h"
#include "../eth/rq.h"
#include "../eth/sq.h"
#include "../eth/tir.h"
#include "../eth/tis.h"
#include "../fw/caps.h"
#include "../fw/child.h"
#include "../fw/command.h"
#include "../fw/cq.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/hca.h"
#include "../fw/l2_table.h"
#include "../fw/lag.h"
#include "../fw/link.h"
#include "../fw/mkey.h"
#include "../fw/object.h"
#include "../fw/pages.h"
#include "../fw/q_counter.h"
#include "../fw/reg.h"
#include "../fw/resource.h"
#include "../fw/vhca.h"
#include "../fw/vport.h"
#include "../transport/address.h"
#include "../transport/multicast.h"
#include "../transport/qp_create.h"
#include "../transport/qp_modify.h"
#include "../transport/srq.h"
#include "command_log.h"
#include "dispatch.h"

#define SHARED_RESOURCE_UID 0xffff /* a uid that stands for all user contexts */

#define ANY_STATE (HCA_DISABLED | HCA_ENABLED | HCA_RUNNING)
#define ONCE_ENABLED (HCA_ENABLED | HCA_RUNNING)

#define CMD(op, layout, ...)                                                  \
	{                                                                     \
		MLX5_CMD_OP_##op, #op, #layout "_in", IFC_BYTES(layout##_in), \
			IFC_BYTES(layout##_out), __VA_ARGS__                  \
	}

static const struct command_def commands[] = {
	CMD(NOP, nop, cmd_nop, .states = ANY_STATE),
	CMD(ENABLE_HCA, enable_hca, cmd_enable_hca, .states = HCA_DISABLED | HCA_RUNNING),
	CMD(DISABLE_HCA, disable_hca, cmd_disable_hca, .states = ONCE_ENABLED),
	CMD(QUERY_ISSI, query_issi, cmd_query_issi, .states = ONCE_ENABLED),
	CMD(SET_ISSI, set_issi, cmd_set_issi, .states = HCA_ENABLED),
	CMD(INIT_HCA, init_hca, cmd_init_hca, .states = HCA_ENABLED),
	CMD(TEARDOWN_HCA, teardown_hca, cmd_teardown_hca),
	CMD(QUERY_ADAPTER, query_adapter, cmd_query_adapter, .states = ONCE_ENABLED),
	CMD(QUERY_HCA_CAP, query_hca_cap, cmd_query_hca_cap, .states = ONCE_ENABLED,
	    .has_op_mod = true),
	CMD(SET_HCA_CAP, set_hca_cap, cmd_set_hca_cap, .states = HCA_ENABLED),
	CMD(QUERY_PAGES, query_pages, cmd_query_pages, .states = ONCE_ENABLED, .has_op_mod = true),
	CMD(MANAGE_PAGES, manage_pages, cmd_manage_pages, .states = ONCE_ENABLED,
	    .has_op_mod = true),
	CMD(ACCESS_REG, access_register, cmd_access_reg, .states = ONCE_ENABLED,
	    .has_op_mod = true),

	CMD(ALLOC_SF, alloc_sf, cmd_alloc_sf, .pf_only = true, .feature = HAS_SFS),
	CMD(DEALLOC_SF, dealloc_sf, cmd_dealloc_sf, .pf_only = true),
	CMD(QUERY_VHCA_STATE, alloc_sf, cmd_query_vhca_state, .pf_only = true),
	CMD(MODIFY_VHCA_STATE, alloc_sf, cmd_modify_vhca_state, .pf_only = true),
	CMD(SET_L2_TABLE_ENTRY, set_l2_table_entry, cmd_set_l2_table_entry, .pf_only = true),
	CMD(DELETE_L2_TABLE_ENTRY, delete_l2_table_entry, cmd_delete_l2_table_entry,
	    .pf_only = true),

	CMD(QUERY_VPORT_STATE, query_vport_state, cmd_query_vport_state, .has_op_mod = true),
	CMD(MODIFY_VPORT_STATE, modify_vport_state, cmd_modify_vport_state, .has_op_mod = true,
	    .pf_only = true),
	CMD(QUERY_VPORT_COUNTER, query_vport_counter, cmd_query_vport_counter),
	CMD(QUERY_NIC_VPORT_CONTEXT, query_nic_vport_context, cmd_query_nic_vport_context),
	CMD(MODIFY_NIC_VPORT_CONTEXT, modify_nic_vport_context, cmd_modify_nic_vport_context),
	CMD(QUERY_HCA_VPORT_PKEY, query_hca_vport_pkey, cmd_query_vport_pkey),
	CMD(SET_ROCE_ADDRESS, set_roce_address, cmd_set_roce_address),

	CMD(CREATE_LAG, create_lag, cmd_create_lag),
	CMD(MODIFY_LAG, modify_lag, cmd_modify_lag),
	CMD(QUERY_LAG, query_lag, cmd_query_lag),
	CMD(DESTROY_LAG, destroy_lag, cmd_destroy_lag),
	CMD(CREATE_VPORT_LAG, create_vport_lag, cmd_create_vport_lag),
	CMD(DESTROY_VPORT_LAG, destroy_vport_lag, cmd_destroy_vport_lag),

	CMD(ALLOC_UAR, alloc_uar, cmd_alloc_plain, CREATES, OBJ_UAR),
	CMD(DEALLOC_UAR, dealloc_uar, cmd_destroy, LOOKS_UP, OBJ_UAR),
	CMD(ALLOC_PD, alloc_pd, cmd_alloc_plain, CREATES, OBJ_PD),
	CMD(DEALLOC_PD, dealloc_pd, cmd_destroy, LOOKS_UP, OBJ_PD),
	CMD(ALLOC_TRANSPORT_DOMAIN, alloc_transport_domain, cmd_alloc_plain, CREATES,
	    OBJ_TRANSPORT_DOMAIN),
	CMD(DEALLOC_TRANSPORT_DOMAIN, dealloc_transport_domain, cmd_destroy, LOOKS_UP,
	    OBJ_TRANSPORT_DOMAIN),
	CMD(ALLOC_Q_COUNTER, alloc_q_counter, cmd_alloc_q_counter, CREATES, OBJ_Q_COUNTER),
	CMD(QUERY_Q_COUNTER, query_q_counter, cmd_query_q_counter),
	CMD(DEALLOC_Q_COUNTER, dealloc_q_counter, cmd_destroy, LOOKS_UP, OBJ_Q_COUNTER),

	CMD(CREATE_EQ, create_eq, cmd_create_eq, CREATES, OBJ_EQ),
	CMD(DESTROY_EQ, destroy_eq, cmd_destroy, LOOKS_UP, OBJ_EQ),
	CMD(CREATE_CQ, create_cq, cmd_create_cq, CREATES, OBJ_CQ),
	CMD(MODIFY_CQ, modify_cq, cmd_modify_cq, LOOKS_UP, OBJ_CQ, .has_op_mod = true),
	CMD(DESTROY_CQ, destroy_cq, cmd_destroy, LOOKS_UP, OBJ_CQ),
	CMD(CREATE_MKEY, create_mkey, cmd_create_mkey, CREATES, OBJ_MKEY),
	CMD(QUERY_MKEY, query_mkey, cmd_query_mkey, LOOKS_UP, OBJ_MKEY),
	CMD(DESTROY_MKEY, destroy_mkey, cmd_destroy, LOOKS_UP, OBJ_MKEY),
	CMD(QUERY_SPECIAL_CONTEXTS, query_special_contexts, cmd_query_special_contexts),

	CMD(CREATE_QP, create_qp, cmd_create_qp, CREATES, OBJ_QP),
	CMD(RST2INIT_QP, rst2init_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	CMD(INIT2INIT_QP, init2init_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	CMD(INIT2RTR_QP, init2rtr_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	CMD(RTR2RTS_QP, rtr2rts_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	CMD(RTS2RTS_QP, rts2rts_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	CMD(SQERR2RTS_QP, sqerr2rts_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	CMD(2ERR_QP, qp_2err, cmd_qp_to_error, LOOKS_UP, OBJ_QP),
	CMD(2RST_QP, qp_2rst, cmd_qp_to_reset, LOOKS_UP, OBJ_QP),
	CMD(QUERY_QP, query_qp, cmd_query_qp, LOOKS_UP, OBJ_QP),
	CMD(DESTROY_QP, destroy_qp, cmd_destroy, LOOKS_UP, OBJ_QP),
	CMD(ATTACH_TO_MCG, attach_to_mcg, cmd_attach_to_mcg, LOOKS_UP, OBJ_QP),
	CMD(DETACH_FROM_MCG, detach_from_mcg, cmd_detach_from_mcg, LOOKS_UP, OBJ_QP),

	CMD(CREATE_RMP, create_rmp, cmd_create_rmp, CREATES, OBJ_RMP),
	CMD(MODIFY_RMP, modify_rmp, cmd_modify_rmp, LOOKS_UP, OBJ_RMP),
	CMD(QUERY_RMP, query_rmp, cmd_query_rmp, LOOKS_UP, OBJ_RMP),
	CMD(DESTROY_RMP, destroy_rmp, cmd_destroy, LOOKS_UP, OBJ_RMP),
	CMD(ALLOC_XRCD, alloc_xrcd, cmd_alloc_plain, CREATES, OBJ_XRCD),
	CMD(DEALLOC_XRCD, dealloc_xrcd, cmd_destroy, LOOKS_UP, OBJ_XRCD),
	CMD(CREATE_XRC_SRQ, create_xrc_srq, cmd_create_xrc_srq, CREATES, OBJ_XRC_SRQ),
	CMD(ARM_XRC_SRQ, arm_xrc_srq, cmd_arm_xrc_srq, LOOKS_UP, OBJ_XRC_SRQ, .has_op_mod = true),
	CMD(QUERY_XRC_SRQ, query_xrc_srq, cmd_query_xrc_srq, LOOKS_UP, OBJ_XRC_SRQ),
	CMD(DESTROY_XRC_SRQ, destroy_xrc_srq, cmd_destroy, LOOKS_UP, OBJ_XRC_SRQ),

	CMD(CREATE_TIS, create_tis, cmd_create_tis, CREATES, OBJ_TIS),
	CMD(MODIFY_TIS, modify_tis, cmd_modify_tis, LOOKS_UP, OBJ_TIS),
	CMD(DESTROY_TIS, destroy_tis, cmd_destroy, LOOKS_UP, OBJ_TIS),
	CMD(CREATE_SQ, create_sq, cmd_create_sq, CREATES, OBJ_SQ),
	CMD(MODIFY_SQ, modify_sq, cmd_modify_sq, LOOKS_UP, OBJ_SQ),
	CMD(QUERY_SQ, query_sq, cmd_query_sq, LOOKS_UP, OBJ_SQ),
	CMD(DESTROY_SQ, destroy_sq, cmd_destroy, LOOKS_UP, OBJ_SQ),
	CMD(CREATE_RQ, create_rq, cmd_create_rq, CREATES, OBJ_RQ),
	CMD(MODIFY_RQ, modify_rq, cmd_modify_rq, LOOKS_UP, OBJ_RQ),
	CMD(QUERY_RQ, query_rq, cmd_query_rq, LOOKS_UP, OBJ_RQ),
	CMD(SET_DELAY_DROP_PARAMS, set_delay_drop_params, cmd_set_delay_drop_params),
	CMD(DESTROY_RQ, destroy_rq, cmd_destroy, LOOKS_UP, OBJ_RQ),
	CMD(CREATE_RQT, create_rqt, cmd_create_rqt, CREATES, OBJ_RQT),
	CMD(MODIFY_RQT, modify_rqt, cmd_modify_rqt, LOOKS_UP, OBJ_RQT),
	CMD(DESTROY_RQT, destroy_rqt, cmd_destroy, LOOKS_UP, OBJ_RQT),
	CMD(CREATE_TIR, create_tir, cmd_create_tir, CREATES, OBJ_TIR),
	CMD(MODIFY_TIR, modify_tir, cmd_modify_tir, LOOKS_UP, OBJ_TIR),
	CMD(DESTROY_TIR, destroy_tir, cmd_destroy, LOOKS_UP, OBJ_TIR),

	CMD(CREATE_FLOW_TABLE, create_flow_table, cmd_create_flow_table, CREATES, OBJ_FLOW_TABLE,
	    .has_op_mod = true),
	CMD(MODIFY_FLOW_TABLE, modify_flow_table, cmd_modify_flow_table),
	CMD(DESTROY_FLOW_TABLE, destroy_flow_table, cmd_destroy_flow_table),
	CMD(SET_FLOW_TABLE_ROOT, set_flow_table_root, cmd_set_flow_table_root),
	CMD(CREATE_FLOW_GROUP, create_flow_group, cmd_create_flow_group, CREATES, OBJ_FLOW_GROUP),
	CMD(DESTROY_FLOW_GROUP, destroy_flow_group, cmd_destroy_flow_group),
	CMD(SET_FLOW_TABLE_ENTRY, set_fte, cmd_set_flow_entry, .object = OBJ_FLOW_ENTRY,
	    .has_op_mod = true),
	CMD(DELETE_FLOW_TABLE_ENTRY, delete_fte, cmd_delete_flow_entry),
	CMD(ALLOC_FLOW_COUNTER, alloc_flow_counter, cmd_alloc_flow_counter, CREATES,
	    OBJ_FLOW_COUNTER, .pf_only = true),
	CMD(QUERY_FLOW_COUNTER, query_flow_counter, cmd_query_flow_counter, .pf_only = true),
	CMD(DEALLOC_FLOW_COUNTER, dealloc_flow_counter, cmd_destroy, LOOKS_UP, OBJ_FLOW_COUNTER),
	CMD(ALLOC_MODIFY_HEADER_CONTEXT, alloc_modify_header_context, cmd_alloc_modify_header,
	    CREATES, OBJ_MODIFY_HEADER, .pf_only = true, .feature = HAS_SHARED_FDB),
	CMD(DEALLOC_MODIFY_HEADER_CONTEXT, dealloc_modify_header_context, cmd_destroy, LOOKS_UP,
	    OBJ_MODIFY_HEADER),
	CMD(QUERY_ESW_VPORT_CONTEXT, query_esw_vport_context, cmd_query_esw_vport_context,
	    .pf_only = true),
	CMD(MODIFY_ESW_VPORT_CONTEXT, modify_esw_vport_context, cmd_modify_esw_vport_context,
	    .pf_only = true, .feature = HAS_SHARED_FDB),
	/* Where others have op_mod, these two have the object's type. */
	CMD(CREATE_GENERAL_OBJECT, create_match_definer, cmd_create_general_object, CREATES,
	    OBJ_DEFINER, .pf_only = true, .feature = HAS_PORT_SELECTION, .has_op_mod = true),
	CMD(DESTROY_GENERAL_OBJECT, dealloc_pd, cmd_destroy_general_object, LOOKS_UP, OBJ_DEFINER,
	    .has_op_mod = true),
};

const struct command_def *command_by_opcode(u16 opcode)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].opcode == opcode)
			return &commands[i];
	return NULL;
}

const struct command_def *command_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(commands[i].name, name))
			return &commands[i];
	return NULL;
}

/*
 * Nearly every command has its object's number at the same offset, so the PD's layouts serve
 * for all.
 */
static int run_with_object(struct command *cmd)
{
	const struct command_def *def = cmd->def;
	int status;

	if (def->use == LOOKS_UP) {
		cmd->object = object_hold(cmd, def->object, GET(dealloc_pd_in, cmd->in, pd));
		holds_drop(&cmd->holds);
		return cmd->object ? def->run(cmd) : refusal(cmd);
	}

	status = pages_reserve_object(cmd) ?: def->run(cmd);
	if (!status)
		SET(alloc_pd_out, cmd->out, pd, ((struct object *)cmd->object)->id);
	return status;
}

static int check_and_run(struct command *cmd, u16 opcode)
{
	const struct command_def *def = cmd->def;

	if (!def)
		return refuse(cmd, STATUS_BAD_OPCODE, 0xc12f97, "opcode %#x is not implemented",
			      opcode);
	if (def->feature && !sim_has(cmd->fn->sim, def->feature))
		return refuse(cmd, STATUS_BAD_OPCODE, 0x62d7a0,
			      "this generation of cards lacks it");
	if (cmd->queue == (opcode == MLX5_CMD_OP_MANAGE_PAGES ? QUEUE_FOR_OTHERS : QUEUE_FOR_PAGES))
		return refuse(cmd, STATUS_BAD_OPCODE, 0xba39e2,
			      "MANAGE_PAGES has the last slot, and no other command does");
	if (def->pf_only && cmd->fn->kind != PF)
		return refuse(cmd, STATUS_BAD_OPCODE, 0x7b9c76,
			      "only a physical function may send it");
	if (cmd->in_len < def->in_len)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x8f4db4, "the input is under %u bytes",
			      def->in_len);
	if (cmd->out_len < def->out_len)
		return refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, 0xd9c6a9,
			      "the output is under %u bytes", def->out_len);
	if (!(cmd->fn->fw->state & (def->states ?: HCA_RUNNING)))
		return refuse(cmd, STATUS_BAD_SYSTEM_STATE, 0xbbad4a,
			      "the HCA's state does not allow it");
	if (GET(alloc_pd_in, cmd->in, uid) && GET(alloc_pd_in, cmd->in, uid) != SHARED_RESOURCE_UID)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8ebdc2, "there are no user contexts");
	if (cmd->op_mod && !def->has_op_mod)
		return refuse(cmd, STATUS_BAD_OPCODE, 0xdc0681, "op_mod %#x is not implemented",
			      cmd->op_mod);

	return def->use == NO_OBJECT ? def->run(cmd) : run_with_object(cmd);
}

bool firmware_execute(struct command *cmd, bool injected_failure)
{
	u16 opcode = GET(nop_in, cmd->in, opcode);
	int status;

	cmd->def = command_by_opcode(opcode);
	cmd->op_mod = GET(nop_in, cmd->in, op_mod);
	if (injected_failure)
		status = refuse(cmd, STATUS_INTERNAL_ERROR, 0xe6f0a4, "a fault was injected");
	else
		status = check_and_run(cmd, opcode);
	holds_drop(&cmd->holds);
	if (status == STATUS_WAIT_FOR_PAGES)
		return false;
	command_log_add(cmd);
	return true;
}
