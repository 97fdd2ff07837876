// SPDX-License-Identifier: GPL-2.0
/* The table of commands, and the checks that they all share. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../eth/delay_drop.h"
#include "../eth/esw_vport.h"
#include "../eth/flow.h"
#include "../eth/flow_counter.h"
#include "../eth/metadata.h"
#include "../eth/pacing.h"
#include "../eth/port_select.h"
#include "../eth/rq.h"
#include "../eth/sq.h"
#include "../eth/tir.h"
#include "../eth/tis.h"
#include "../fw/caps.h"
#include "../fw/child.h"
#include "../fw/command.h"
#include "../fw/congestion.h"
#include "../fw/cq.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/hca.h"
#include "../fw/l2_table.h"
#include "../fw/lag.h"
#include "../fw/link.h"
#include "../fw/memic.h"
#include "../fw/mkey.h"
#include "../fw/object.h"
#include "../fw/pages.h"
#include "../fw/q_counter.h"
#include "../fw/reg.h"
#include "../fw/resource.h"
#include "../fw/uctx.h"
#include "../fw/vhca.h"
#include "../fw/vport.h"
#include "../ib/commands.h"
#include "../pci/held_view.h"
#include "../transport/address.h"
#include "../transport/dct.h"
#include "../transport/multicast.h"
#include "../transport/page_fault.h"
#include "../transport/qp_create.h"
#include "../transport/qp_modify.h"
#include "../transport/srq.h"
#include "command_log.h"
#include "dispatch.h"

#define ANY_STATE (HCA_DISABLED | HCA_ENABLED | HCA_RUNNING)
#define ONCE_ENABLED (HCA_ENABLED | HCA_RUNNING)

#define CMD(op, layout, ...)                                                  \
	{                                                                     \
		MLX5_CMD_OP_##op, #op, #layout "_in", IFC_BYTES(layout##_in), \
			IFC_BYTES(layout##_out), __VA_ARGS__                  \
	}

#define USER_CMD(...) CMD(__VA_ARGS__, .for_users = true)

static const struct command_def commands[] = {
	USER_CMD(NOP, nop, cmd_nop, .states = ANY_STATE),
	CMD(ENABLE_HCA, enable_hca, cmd_enable_hca, .states = HCA_DISABLED | HCA_RUNNING),
	CMD(DISABLE_HCA, disable_hca, cmd_disable_hca, .states = ONCE_ENABLED),
	USER_CMD(QUERY_ISSI, query_issi, cmd_query_issi, .states = ONCE_ENABLED),
	CMD(SET_ISSI, set_issi, cmd_set_issi, .states = HCA_ENABLED),
	CMD(INIT_HCA, init_hca, cmd_init_hca, .states = HCA_ENABLED),
	CMD(TEARDOWN_HCA, teardown_hca, cmd_teardown_hca),
	USER_CMD(QUERY_ADAPTER, query_adapter, cmd_query_adapter, .states = ONCE_ENABLED),
	USER_CMD(QUERY_HCA_CAP, query_hca_cap, cmd_query_hca_cap, .states = ONCE_ENABLED,
		 .has_op_mod = true, .cuts_output = true),
	CMD(SET_HCA_CAP, set_hca_cap, cmd_set_hca_cap, .states = HCA_ENABLED, .has_op_mod = true),
	CMD(QUERY_PAGES, query_pages, cmd_query_pages, .states = ONCE_ENABLED, .has_op_mod = true),
	CMD(MANAGE_PAGES, manage_pages, cmd_manage_pages, .states = ONCE_ENABLED,
	    .has_op_mod = true),
	CMD(ACCESS_REG, access_register, cmd_access_reg, .states = ONCE_ENABLED,
	    .has_op_mod = true),

	CMD(ALLOC_SF, alloc_sf, cmd_alloc_sf, .pf_only = true, .feature = HAS_SFS),
	CMD(DEALLOC_SF, dealloc_sf, cmd_dealloc_sf, .pf_only = true),
	CMD(QUERY_VHCA_STATE, alloc_sf, cmd_query_vhca_state, .pf_only = true),
	CMD(MODIFY_VHCA_STATE, alloc_sf, cmd_modify_vhca_state, .pf_only = true),
	CMD(SET_L2_TABLE_ENTRY, set_l2_table_entry, cmd_set_l2_table_entry, .pf_only = true,
	    .feature = ON_ETHERNET),
	CMD(DELETE_L2_TABLE_ENTRY, delete_l2_table_entry, cmd_delete_l2_table_entry,
	    .pf_only = true),

	USER_CMD(QUERY_VPORT_STATE, query_vport_state, cmd_query_vport_state, .has_op_mod = true),
	CMD(MODIFY_VPORT_STATE, modify_vport_state, cmd_modify_vport_state, .has_op_mod = true,
	    .pf_only = true, .feature = ON_ETHERNET),
	USER_CMD(QUERY_VPORT_COUNTER, query_vport_counter, cmd_query_vport_counter),
	USER_CMD(QUERY_NIC_VPORT_CONTEXT, query_nic_vport_context, cmd_query_nic_vport_context),
	CMD(MODIFY_NIC_VPORT_CONTEXT, modify_nic_vport_context, cmd_modify_nic_vport_context,
	    .feature = ON_ETHERNET),
	CMD(QUERY_HCA_VPORT_PKEY, query_hca_vport_pkey, cmd_query_vport_pkey),
	CMD(QUERY_HCA_VPORT_GID, query_hca_vport_gid, cmd_query_vport_gid,
	    .feature = ON_INFINIBAND),
	USER_CMD(QUERY_HCA_VPORT_CONTEXT, query_hca_vport_context, cmd_query_hca_vport_context,
		 .feature = ON_INFINIBAND),
	CMD(MODIFY_HCA_VPORT_CONTEXT, modify_hca_vport_context, cmd_modify_hca_vport_context,
	    .feature = ON_INFINIBAND),
	CMD(MAD_IFC, mad_ifc, cmd_mad_ifc, .has_op_mod = true, .feature = ON_INFINIBAND),
	USER_CMD(QUERY_ROCE_ADDRESS, query_roce_address, cmd_query_roce_address,
		 .feature = ON_ETHERNET),
	CMD(SET_ROCE_ADDRESS, set_roce_address, cmd_set_roce_address, .feature = ON_ETHERNET),

	CMD(CREATE_LAG, create_lag, cmd_create_lag, .feature = ON_ETHERNET),
	CMD(MODIFY_LAG, modify_lag, cmd_modify_lag),
	USER_CMD(QUERY_LAG, query_lag, cmd_query_lag),
	CMD(DESTROY_LAG, destroy_lag, cmd_destroy_lag),
	CMD(CREATE_VPORT_LAG, create_vport_lag, cmd_create_vport_lag),
	CMD(DESTROY_VPORT_LAG, destroy_vport_lag, cmd_destroy_vport_lag),

	CMD(CREATE_UCTX, create_uctx, cmd_create_uctx, CREATES, OBJ_UCTX, .feature = HAS_DEVX),
	CMD(DESTROY_UCTX, destroy_uctx, cmd_destroy, LOOKS_UP, OBJ_UCTX),
	USER_CMD(CREATE_UMEM, create_umem, cmd_create_umem, CREATES, OBJ_UMEM),
	USER_CMD(DESTROY_UMEM, destroy_umem, cmd_destroy, LOOKS_UP, OBJ_UMEM),
	CMD(ALLOC_MEMIC, alloc_memic, cmd_alloc_memic, .object = OBJ_MEMIC, .pf_only = true,
	    .feature = HAS_DEVX),
	CMD(DEALLOC_MEMIC, dealloc_memic, cmd_dealloc_memic, .pf_only = true),

	USER_CMD(ALLOC_UAR, alloc_uar, cmd_alloc_plain, CREATES, OBJ_UAR),
	USER_CMD(DEALLOC_UAR, dealloc_uar, cmd_destroy, LOOKS_UP, OBJ_UAR),
	USER_CMD(ALLOC_PD, alloc_pd, cmd_alloc_plain, CREATES, OBJ_PD),
	USER_CMD(DEALLOC_PD, dealloc_pd, cmd_destroy, LOOKS_UP, OBJ_PD),
	USER_CMD(ALLOC_TRANSPORT_DOMAIN, alloc_transport_domain, cmd_alloc_plain, CREATES,
		 OBJ_TRANSPORT_DOMAIN),
	USER_CMD(DEALLOC_TRANSPORT_DOMAIN, dealloc_transport_domain, cmd_destroy, LOOKS_UP,
		 OBJ_TRANSPORT_DOMAIN),
	USER_CMD(ALLOC_Q_COUNTER, alloc_q_counter, cmd_alloc_q_counter, CREATES, OBJ_Q_COUNTER),
	USER_CMD(QUERY_Q_COUNTER, query_q_counter, cmd_query_q_counter),
	USER_CMD(DEALLOC_Q_COUNTER, dealloc_q_counter, cmd_destroy, LOOKS_UP, OBJ_Q_COUNTER),

	CMD(CREATE_EQ, create_eq, cmd_create_eq, CREATES, OBJ_EQ),
	CMD(DESTROY_EQ, destroy_eq, cmd_destroy, LOOKS_UP, OBJ_EQ),
	USER_CMD(CREATE_CQ, create_cq, cmd_create_cq, CREATES, OBJ_CQ),
	USER_CMD(MODIFY_CQ, modify_cq, cmd_modify_cq, LOOKS_UP, OBJ_CQ, .has_op_mod = true),
	USER_CMD(QUERY_CQ, query_cq, cmd_query_cq, LOOKS_UP, OBJ_CQ),
	USER_CMD(DESTROY_CQ, destroy_cq, cmd_destroy, LOOKS_UP, OBJ_CQ),
	USER_CMD(CREATE_MKEY, create_mkey, cmd_create_mkey, CREATES, OBJ_MKEY),
	USER_CMD(QUERY_MKEY, query_mkey, cmd_query_mkey, LOOKS_UP, OBJ_MKEY),
	USER_CMD(DESTROY_MKEY, destroy_mkey, cmd_destroy, LOOKS_UP, OBJ_MKEY),
	CMD(QUERY_SPECIAL_CONTEXTS, query_special_contexts, cmd_query_special_contexts),

	USER_CMD(CREATE_QP, create_qp, cmd_create_qp, CREATES, OBJ_QP),
	USER_CMD(RST2INIT_QP, rst2init_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	USER_CMD(INIT2INIT_QP, init2init_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	USER_CMD(INIT2RTR_QP, init2rtr_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	USER_CMD(RTR2RTS_QP, rtr2rts_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	USER_CMD(RTS2RTS_QP, rts2rts_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	USER_CMD(SQERR2RTS_QP, sqerr2rts_qp, cmd_modify_qp, LOOKS_UP, OBJ_QP),
	USER_CMD(2ERR_QP, qp_2err, cmd_qp_to_error, LOOKS_UP, OBJ_QP),
	USER_CMD(2RST_QP, qp_2rst, cmd_qp_to_reset, LOOKS_UP, OBJ_QP),
	USER_CMD(QUERY_QP, query_qp, cmd_query_qp, LOOKS_UP, OBJ_QP, .cuts_output = true),
	USER_CMD(DESTROY_QP, destroy_qp, cmd_destroy, LOOKS_UP, OBJ_QP),
	USER_CMD(ATTACH_TO_MCG, attach_to_mcg, cmd_attach_to_mcg, LOOKS_UP, OBJ_QP),
	USER_CMD(DETACH_FROM_MCG, detach_from_mcg, cmd_detach_from_mcg, LOOKS_UP, OBJ_QP),
	CMD(PAGE_FAULT_RESUME, page_fault_resume, cmd_page_fault_resume),
	USER_CMD(CREATE_DCT, create_dct, cmd_create_dct, CREATES, OBJ_DCT),
	USER_CMD(DRAIN_DCT, drain_dct, cmd_drain_dct, LOOKS_UP, OBJ_DCT),
	USER_CMD(QUERY_DCT, query_dct, cmd_query_dct, LOOKS_UP, OBJ_DCT),
	USER_CMD(DESTROY_DCT, destroy_dct, cmd_destroy_dct, LOOKS_UP, OBJ_DCT),

	USER_CMD(CREATE_RMP, create_rmp, cmd_create_rmp, CREATES, OBJ_RMP),
	USER_CMD(MODIFY_RMP, modify_rmp, cmd_modify_rmp, LOOKS_UP, OBJ_RMP),
	USER_CMD(QUERY_RMP, query_rmp, cmd_query_rmp, LOOKS_UP, OBJ_RMP),
	USER_CMD(DESTROY_RMP, destroy_rmp, cmd_destroy, LOOKS_UP, OBJ_RMP),
	USER_CMD(ALLOC_XRCD, alloc_xrcd, cmd_alloc_plain, CREATES, OBJ_XRCD),
	USER_CMD(DEALLOC_XRCD, dealloc_xrcd, cmd_destroy, LOOKS_UP, OBJ_XRCD),
	USER_CMD(CREATE_XRC_SRQ, create_xrc_srq, cmd_create_xrc_srq, CREATES, OBJ_XRC_SRQ),
	USER_CMD(ARM_XRC_SRQ, arm_xrc_srq, cmd_arm_xrc_srq, LOOKS_UP, OBJ_XRC_SRQ,
		 .has_op_mod = true),
	USER_CMD(QUERY_XRC_SRQ, query_xrc_srq, cmd_query_xrc_srq, LOOKS_UP, OBJ_XRC_SRQ),
	USER_CMD(DESTROY_XRC_SRQ, destroy_xrc_srq, cmd_destroy, LOOKS_UP, OBJ_XRC_SRQ),

	USER_CMD(CREATE_TIS, create_tis, cmd_create_tis, CREATES, OBJ_TIS, .feature = ON_ETHERNET),
	USER_CMD(MODIFY_TIS, modify_tis, cmd_modify_tis, LOOKS_UP, OBJ_TIS),
	USER_CMD(QUERY_TIS, query_tis, cmd_query_tis, LOOKS_UP, OBJ_TIS),
	USER_CMD(DESTROY_TIS, destroy_tis, cmd_destroy, LOOKS_UP, OBJ_TIS),
	USER_CMD(CREATE_SQ, create_sq, cmd_create_sq, CREATES, OBJ_SQ),
	USER_CMD(MODIFY_SQ, modify_sq, cmd_modify_sq, LOOKS_UP, OBJ_SQ),
	USER_CMD(QUERY_SQ, query_sq, cmd_query_sq, LOOKS_UP, OBJ_SQ),
	USER_CMD(DESTROY_SQ, destroy_sq, cmd_destroy, LOOKS_UP, OBJ_SQ),
	USER_CMD(QUERY_CONG_PARAMS, query_cong_params, cmd_query_cong_params,
		 .feature = ON_ETHERNET),
	CMD(MODIFY_CONG_PARAMS, modify_cong_params, cmd_modify_cong_params, .feature = ON_ETHERNET),
	USER_CMD(QUERY_CONG_STATISTICS, query_cong_statistics, cmd_query_cong_statistics,
		 .feature = ON_ETHERNET),
	USER_CMD(SET_PP_RATE_LIMIT, set_pp_rate_limit, cmd_set_rate_limit, .feature = ON_ETHERNET),
	USER_CMD(CREATE_RQ, create_rq, cmd_create_rq, CREATES, OBJ_RQ, .feature = ON_ETHERNET),
	USER_CMD(MODIFY_RQ, modify_rq, cmd_modify_rq, LOOKS_UP, OBJ_RQ),
	USER_CMD(QUERY_RQ, query_rq, cmd_query_rq, LOOKS_UP, OBJ_RQ),
	CMD(SET_DELAY_DROP_PARAMS, set_delay_drop_params, cmd_set_delay_drop_params,
	    .feature = ON_ETHERNET),
	USER_CMD(DESTROY_RQ, destroy_rq, cmd_destroy, LOOKS_UP, OBJ_RQ),
	USER_CMD(CREATE_RQT, create_rqt, cmd_create_rqt, CREATES, OBJ_RQT),
	USER_CMD(MODIFY_RQT, modify_rqt, cmd_modify_rqt, LOOKS_UP, OBJ_RQT),
	USER_CMD(DESTROY_RQT, destroy_rqt, cmd_destroy, LOOKS_UP, OBJ_RQT),
	USER_CMD(CREATE_TIR, create_tir, cmd_create_tir, CREATES, OBJ_TIR, .feature = ON_ETHERNET),
	USER_CMD(MODIFY_TIR, modify_tir, cmd_modify_tir, LOOKS_UP, OBJ_TIR),
	USER_CMD(DESTROY_TIR, destroy_tir, cmd_destroy, LOOKS_UP, OBJ_TIR),

	USER_CMD(CREATE_FLOW_TABLE, create_flow_table, cmd_create_flow_table, CREATES,
		 OBJ_FLOW_TABLE, .has_op_mod = true),
	USER_CMD(MODIFY_FLOW_TABLE, modify_flow_table, cmd_modify_flow_table),
	USER_CMD(DESTROY_FLOW_TABLE, destroy_flow_table, cmd_destroy_flow_table),
	CMD(SET_FLOW_TABLE_ROOT, set_flow_table_root, cmd_set_flow_table_root),
	USER_CMD(CREATE_FLOW_GROUP, create_flow_group, cmd_create_flow_group, CREATES,
		 OBJ_FLOW_GROUP),
	USER_CMD(DESTROY_FLOW_GROUP, destroy_flow_group, cmd_destroy_flow_group),
	USER_CMD(SET_FLOW_TABLE_ENTRY, set_fte, cmd_set_flow_entry, .object = OBJ_FLOW_ENTRY,
		 .has_op_mod = true),
	USER_CMD(DELETE_FLOW_TABLE_ENTRY, delete_fte, cmd_delete_flow_entry),
	USER_CMD(ALLOC_FLOW_COUNTER, alloc_flow_counter, cmd_alloc_flow_counter, CREATES,
		 OBJ_FLOW_COUNTER),
	USER_CMD(QUERY_FLOW_COUNTER, query_flow_counter, cmd_query_flow_counter),
	USER_CMD(DEALLOC_FLOW_COUNTER, dealloc_flow_counter, cmd_destroy, LOOKS_UP,
		 OBJ_FLOW_COUNTER),
	CMD(ALLOC_MODIFY_HEADER_CONTEXT, alloc_modify_header_context, cmd_alloc_modify_header,
	    CREATES, OBJ_MODIFY_HEADER, .pf_only = true, .feature = HAS_SHARED_FDB),
	CMD(DEALLOC_MODIFY_HEADER_CONTEXT, dealloc_modify_header_context, cmd_destroy, LOOKS_UP,
	    OBJ_MODIFY_HEADER),
	USER_CMD(QUERY_ESW_VPORT_CONTEXT, query_esw_vport_context, cmd_query_esw_vport_context,
		 .pf_only = true, .feature = ON_ETHERNET),
	CMD(MODIFY_ESW_VPORT_CONTEXT, modify_esw_vport_context, cmd_modify_esw_vport_context,
	    .pf_only = true, .feature = ON_ETHERNET),
	CMD(CREATE_SCHEDULING_ELEMENT, create_scheduling_element, cmd_create_scheduling_element,
	    .object = OBJ_SCHEDULING_ELEMENT, .pf_only = true, .feature = ON_ETHERNET),
	CMD(MODIFY_SCHEDULING_ELEMENT, modify_scheduling_element, cmd_modify_scheduling_element,
	    .pf_only = true),
	CMD(DESTROY_SCHEDULING_ELEMENT, destroy_scheduling_element, cmd_destroy_scheduling_element,
	    .pf_only = true),
	CMD(CREATE_GENERAL_OBJECT, create_match_definer, cmd_create_definer, CREATES, OBJ_DEFINER,
	    .general_type = MLX5_OBJ_TYPE_MATCH_DEFINER, .pf_only = true,
	    .feature = HAS_PORT_SELECTION),
	CMD(DESTROY_GENERAL_OBJECT, dealloc_pd, cmd_destroy, LOOKS_UP, OBJ_DEFINER,
	    .general_type = MLX5_OBJ_TYPE_MATCH_DEFINER),
	USER_CMD(CREATE_GENERAL_OBJECT, alloc_pd, cmd_reserve_qpn, CREATES, OBJ_RESERVED_QPN,
		 .general_type = OBJ_TYPE_RESERVED_QPN, .feature = HAS_RESERVED_QPN),
	USER_CMD(DESTROY_GENERAL_OBJECT, dealloc_pd, cmd_destroy, LOOKS_UP, OBJ_RESERVED_QPN,
		 .general_type = OBJ_TYPE_RESERVED_QPN),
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

/* A general object's type is where other commands have op_mod. */
static const struct command_def *find_definition(u16 opcode, u16 op_mod)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].opcode == opcode &&
		    (!commands[i].general_type || commands[i].general_type == op_mod))
			return &commands[i];
	return command_by_opcode(opcode);
}

static bool is_query(const struct command_def *def)
{
	return !strncmp(def->name, "QUERY_", strlen("QUERY_"));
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
		if (!cmd->object || (!is_query(def) && check_owner(cmd, cmd->object)))
			return refusal(cmd);
		return def->run(cmd);
	}

	status = pages_reserve_object(cmd) ?: def->run(cmd);
	if (!status)
		SET(alloc_pd_out, cmd->out, pd, ((struct object *)cmd->object)->id);
	return status;
}

static int run(struct command *cmd)
{
	return cmd->def->use == NO_OBJECT ? cmd->def->run(cmd) : run_with_object(cmd);
}

static int run_and_cut_output(struct command *cmd)
{
	u8 *out = cmd->out;
	int status;

	cmd->out = zalloc(cmd->def->out_len);
	status = run(cmd);
	memcpy(out, cmd->out, cmd->out_len);
	free(cmd->out);
	cmd->out = out;
	return status;
}

static int check_and_run(struct command *cmd, u16 opcode)
{
	const struct command_def *def = cmd->def;

	if (!def)
		return refuse(cmd, STATUS_BAD_OPCODE, 0xc12f97, "opcode %#x is not implemented",
			      opcode);
	if (def->general_type && def->general_type != cmd->op_mod)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x2d94b7,
			      "general objects of type %#x are not implemented", cmd->op_mod);
	if (def->feature && !sim_has(cmd->fn->sim, def->feature))
		return refuse(cmd, STATUS_BAD_OPCODE, 0x62d7a0,
			      "this generation of cards, or its kind of link, lacks it");
	if (cmd->queue == (opcode == MLX5_CMD_OP_MANAGE_PAGES ? QUEUE_FOR_OTHERS : QUEUE_FOR_PAGES))
		return refuse(cmd, STATUS_BAD_OPCODE, 0xba39e2,
			      "MANAGE_PAGES has the last slot, and no other command does");
	if (def->pf_only && cmd->fn->kind != PF)
		return refuse(cmd, STATUS_BAD_OPCODE, 0x7b9c76,
			      "only a physical function may send it");
	if (cmd->in_len < def->in_len)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x8f4db4, "the input is under %u bytes",
			      def->in_len);
	if (cmd->out_len < def->out_len && !def->cuts_output)
		return refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, 0xd9c6a9,
			      "the output is under %u bytes", def->out_len);
	if (!(cmd->fn->fw->state & (def->states ?: HCA_RUNNING)))
		return refuse(cmd, STATUS_BAD_SYSTEM_STATE, 0xbbad4a,
			      "the HCA's state does not allow it");
	if (uid_is_user(cmd->uid) && !object_find(cmd->fn, OBJ_UCTX, cmd->uid))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8ebdc2, "there is no such user context");
	if (uid_is_user(cmd->uid) && !def->for_users)
		return refuse(cmd, STATUS_BAD_OPCODE, 0x4f82d9, "a user context may not send it");
	if (cmd->op_mod && !def->has_op_mod && !def->general_type)
		return refuse(cmd, STATUS_BAD_OPCODE, 0xdc0681, "op_mod %#x is not implemented",
			      cmd->op_mod);

	return cmd->out_len < def->out_len ? run_and_cut_output(cmd) : run(cmd);
}

bool firmware_execute(struct command *cmd, bool injected_failure)
{
	u16 opcode = GET(nop_in, cmd->in, opcode);
	int status;

	views_copy_all();
	cmd->op_mod = GET(nop_in, cmd->in, op_mod);
	cmd->def = find_definition(opcode, cmd->op_mod);
	cmd->uid = GET(alloc_pd_in, cmd->in, uid);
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
