// SPDX-License-Identifier: GPL-2.0
/* Capabilities. A bit is set only for what the model does. */
#include <string.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../pci/dma.h"
#include "../pci/pci.h"
#include "caps.h"
#include "command.h"
#include "firmware.h"
#include "limits.h"
#include "link.h"
#include "memic.h"
#include "mini_cqe.h"
#include "pages.h"
#include "uctx.h"
#include "vport.h"

enum {
	CAP_GENERAL = 0,
	CAP_ETHERNET = 1,
	CAP_ODP = 2,
	CAP_ATOMIC = 3,
	CAP_ROCE = 4,
	CAP_FLOW_TABLE = 7,
	CAP_ESWITCH_FLOW_TABLE = 8,
	CAP_ESWITCH = 9,
	CAP_QOS = 0xc,
	CAP_DEVICE_MEMORY = 0xf,
	CAP_VIRTIO = 0x13,
	CAP_PORT_SELECTION = 0x25,
};

#define OP_MOD_CURRENT 1
#define INLINE_AS_VPORT_SAYS 1
#define INLINE_NOT_REQUIRED 2
#define VPORT_STATE_MAX_TX_SPEED ((struct bits){ 0x0b, 1 })
#define TIMER_KHZ 1000000

#define GENERAL(field, value) SET(cmd_hca_cap, caps, field, value)
#define ETHERNET(field, value) SET(per_protocol_networking_offload_caps, caps, field, value)

static void offer_objects(u8 *caps, u64 types)
{
	GENERAL(general_obj_types, GET(cmd_hca_cap, caps, general_obj_types) | types);
}

static void general_limits(u8 *caps)
{
	GENERAL(log_max_qp, LOG_MAX_OBJECTS);
	GENERAL(log_max_cq, LOG_MAX_OBJECTS);
	GENERAL(log_max_mkey, LOG_MAX_OBJECTS);
	GENERAL(log_max_pd, LOG_MAX_OBJECTS);
	GENERAL(log_max_transport_domain, LOG_MAX_OBJECTS);
	GENERAL(log_max_rq, LOG_MAX_OBJECTS);
	GENERAL(log_max_sq, LOG_MAX_OBJECTS);
	GENERAL(log_max_rmp, LOG_MAX_OBJECTS);
	GENERAL(log_max_tir, LOG_MAX_OBJECTS);
	GENERAL(log_max_tis, LOG_MAX_OBJECTS);
	GENERAL(log_max_rqt, LOG_MAX_OBJECTS);
	GENERAL(log_max_eq, LOG_MAX_EQS);
	GENERAL(max_num_eqs, BIT(LOG_MAX_EQS));

	GENERAL(log_max_qp_sz, LOG_MAX_QUEUE_SIZE);
	GENERAL(log_max_srq_sz, LOG_MAX_QUEUE_SIZE);
	GENERAL(log_max_wq_sz, LOG_MAX_QUEUE_SIZE);
	GENERAL(log_max_cq_sz, LOG_MAX_CQ_SIZE);
	GENERAL(log_max_eq_sz, LOG_MAX_CQ_SIZE);
	GENERAL(log_max_rqt_size, LOG_MAX_RQT_SIZE);
	GENERAL(max_wqe_sz_sq, 1024);
	GENERAL(max_wqe_sz_sq_dc, 1024);
	GENERAL(max_flow_counter_15_0, BIT(LOG_MAX_FLOW_COUNTERS));
	GENERAL(log_max_current_uc_list, LOG_MAX_ADDRESSES);
	GENERAL(log_max_current_mc_list, LOG_MAX_ADDRESSES);
	GENERAL(log_max_vlan_list, LOG_MAX_ADDRESSES);
}

/* These are offered as a maximum, and are off until the driver sets them. */
static void optional_caps(const struct function *fn, u8 *caps)
{
	if (fn->kind == PF && sim_has(fn->sim, HAS_SFS)) {
		GENERAL(vhca_state, 1);
		GENERAL(event_on_vhca_state_allocated, 1);
		GENERAL(event_on_vhca_state_active, 1);
		GENERAL(event_on_vhca_state_in_use, 1);
		GENERAL(event_on_vhca_state_teardown_request, 1);
	}
	if (fn->kind == PF && sim_has(fn->sim, HAS_SYNC_RESET)) {
		GENERAL(pci_sync_for_fw_update_event, 1);
		GENERAL(pci_sync_for_fw_update_with_driver_unload, 1);
	}
}

static void sf_caps(const struct sim *sim, u8 *caps)
{
	GENERAL(sf, 1);
	GENERAL(sf_base_id, FIRST_SF_ID);
	GENERAL(log_min_sf_size, SF_LOG_PAGES);
	if (sim_has(sim, HAS_MAX_NUM_SF))
		GENERAL(max_num_sf, MAX_SFS);
	else
		GENERAL(log_max_sf, __builtin_ctz(MAX_SFS));
}

static void manager_caps(const struct function *fn, u8 *caps)
{
	const struct sim *sim = fn->sim;

	GENERAL(uar_sz, PF_BAR_LOG_MIB);
	GENERAL(vport_group_manager, 1);
	GENERAL(port_module_event, 1);
	GENERAL(mcam_reg, 1);
	GENERAL(device_memory, sim_has(sim, HAS_DEVX));
	if (sim_has(sim, ON_INFINIBAND))
		return;
	GENERAL(eswitch_manager, 1);
	GENERAL(nic_vport_change_event, 1);
	GENERAL(qcam_reg, 1);
	GENERAL(ets, 1);
	GENERAL(log_max_l2_table, LOG_MAX_L2_ENTRIES);
	GENERAL(uplink_follow, sim_has(sim, HAS_UPLINK_FOLLOW));
	GENERAL(lag_master, 1);
	GENERAL(lag_native_fdb_selection, sim_has(sim, HAS_SHARED_FDB));
	if (sim_has(sim, HAS_SHARED_FDB))
		GENERAL(native_port_num, fn->index + 1);
	if (sim_has(sim, HAS_PORT_SELECTION)) {
		GENERAL(port_selection_cap, 1);
		GENERAL(create_lag_when_not_master_up, 1);
		offer_objects(caps, BIT_ULL(MLX5_OBJ_TYPE_MATCH_DEFINER));
	}
	if (fn->card->has_vars)
		offer_objects(caps, MLX5_GENERAL_OBJ_TYPES_CAP_VIRTIO_NET_Q);
	if (sim_has(sim, HAS_SFS))
		sf_caps(sim, caps);
}

static void queue_caps(u8 *caps)
{
	GENERAL(nic_flow_table, 1);
	GENERAL(bf, 1);
	GENERAL(log_bf_reg_size, 9);
	GENERAL(cqe_compression, 1);
	GENERAL(cqe_compression_128, 1);
	GENERAL(cqe_compression_timeout, SESSION_US);
	GENERAL(cqe_compression_max_num, MAX_SESSION);
	GENERAL(mini_cqe_resp_stride_index, 1);
	GENERAL(cqe_128_always, 1);
}

static void ethernet_port_caps(const struct function *fn, u8 *caps)
{
	GENERAL(port_type, MLX5_CAP_PORT_TYPE_ETH);
	GENERAL(eth_net_offloads, 1);
	GENERAL(roce, !fn->card->no_roce);
	GENERAL(disable_local_lb_uc, 1);
	GENERAL(disable_local_lb_mc, 1);
	GENERAL(cc_query_allowed, fn->kind == PF);
	GENERAL(cc_modify_allowed, fn->kind == PF);
	GENERAL(modify_rq_counter_set_id, 1);
	GENERAL(rq_delay_drop, 1);
	GENERAL(num_lag_ports, fn->card->num_ports);
	GENERAL(striding_rq, 1);
	GENERAL(ext_stride_num_range, 1);
	GENERAL(log_min_stride_sz_rq, MIN_LOG_STRIDE_SIZE);
	GENERAL(log_max_stride_sz_rq, MAX_LOG_STRIDE_SIZE);
	GENERAL(qos, 1);
}

/* Sizes of 0 stand for the smallest tables, of 8 GIDs and 128 P_Keys. */
static void ib_port_caps(u8 *caps)
{
	GENERAL(port_type, MLX5_CAP_PORT_TYPE_IB);
	GENERAL(ib_virt, 1); /* the commands of the HCA vport */
	GENERAL(set_deth_sqpn, 1);
	GENERAL(compact_address_vector, 1);
	GENERAL(pkv, 1); /* violations of P_Keys and Q_Keys are counted */
	GENERAL(qkv, 1);
}

static void general_caps(const struct function *fn, u8 *caps)
{
	if (fn->kind == PF)
		manager_caps(fn, caps);
	GENERAL(vhca_id, fn->id * fn->card->num_ports + fn->index + (fn->kind == SF ? BIT(8) : 0));
	general_limits(caps);
	rdma_general_caps(fn->sim, caps);
	GENERAL(max_qp_cnt, function_is_restricted(fn) ? 0 : MAX_Q_COUNTERS);
	GENERAL(sq_ts_format, time_stamp_formats(fn->sim));
	GENERAL(rq_ts_format, time_stamp_formats(fn->sim));
	if (sim_has(fn->sim, ON_INFINIBAND))
		ib_port_caps(caps);
	else
		ethernet_port_caps(fn, caps);
	GENERAL(num_ports, 1);
	GENERAL(log_pg_sz, ADAPTER_PAGE_SHIFT);
	GENERAL(cqe_version, 1);
	GENERAL(local_ca_ack_delay, 16);
	GENERAL(device_frequency_khz, TIMER_KHZ);
	GENERAL(device_frequency_mhz, TIMER_KHZ / 1000);

	queue_caps(caps);
	if (sim_has(fn->sim, HAS_DEVX)) {
		GENERAL(log_max_uctx, LOG_MAX_UCTX);
		GENERAL(log_max_umem, LOG_MAX_OBJECTS);
		GENERAL(uctx_cap, UCTX_RAW_TX);
	}
	if (sim_has(fn->sim, HAS_RESERVED_QPN))
		offer_objects(caps, BIT_ULL(OBJ_TYPE_RESERVED_QPN));

	GENERAL(fast_teardown, 1);
	GENERAL(cq_moderation, 1);
	GENERAL(cq_resize, 1);
	GENERAL(cq_oi, 1);
	GENERAL(pcam_reg, 1);
	GENERAL(vport_counters, 1);
	GENERAL(roce_accl, sim_has(fn->sim, HAS_ADAPTIVE_RETRANSMISSION));
	GENERAL(out_of_seq_cnt, 1);
	GENERAL(retransmission_q_counters, 1);
	GENERAL(enhanced_error_q_counters, 1);
	GENERAL(general_notification_event, 1);
}

static void ethernet_caps(const struct card *card, u8 *caps)
{
	bool is_optional = vport_inline_mode(card) == INLINE_NONE;

	ETHERNET(csum_cap, 1);
	ETHERNET(vlan_cap, 1);
	ETHERNET(self_lb_en_modifiable, 1);
	ETHERNET(wqe_vlan_insert, is_optional);
	ETHERNET(scatter_fcs, 1);
	ETHERNET(cqe_checksum_full, 1);
	ETHERNET(max_lso_cap, LOG_MAX_LSO);
	ETHERNET(rss_ind_tbl_cap, LOG_MAX_RQT_SIZE);
	ETHERNET(wqe_inline_mode, is_optional ? INLINE_NOT_REQUIRED : INLINE_AS_VPORT_SAYS);
}

#define TABLE(field, value) SET(flow_table_prop_layout, caps, field, value)
#define MATCHES(field) TABLE(ft_field_support.outer_##field, 1)

static void matched_fields(u8 *caps)
{
	MATCHES(dmac);
	MATCHES(smac);
	MATCHES(ether_type);
	MATCHES(first_prio);
	MATCHES(first_cfi);
	MATCHES(first_vid);
	MATCHES(second_prio);
	MATCHES(second_cfi);
	MATCHES(second_vid);
	MATCHES(ip_version);
	MATCHES(ipv4_ttl);
	MATCHES(sip);
	MATCHES(dip);
	MATCHES(frag);
	MATCHES(ip_protocol);
	MATCHES(ip_ecn);
	MATCHES(ip_dscp);
	MATCHES(udp_sport);
	MATCHES(udp_dport);
	MATCHES(tcp_sport);
	MATCHES(tcp_dport);
	MATCHES(tcp_flags);
}

static void table_type_caps(u8 *caps)
{
	TABLE(ft_support, 1);
	TABLE(flow_modify_en, 1);
	TABLE(modify_root, 1);
	TABLE(identified_miss_table_mode, 1);
	TABLE(flow_table_modify, 1);
	TABLE(log_max_ft_size, LOG_MAX_FLOW_TABLE_SIZE);
	TABLE(log_max_ft_num, LOG_MAX_OBJECTS);
	TABLE(log_max_flow, LOG_MAX_OBJECTS);
	TABLE(log_max_destination, LOG_MAX_FLOW_DESTINATIONS);
	TABLE(max_ft_level, MAX_FLOW_LEVEL);
	matched_fields(caps);
}

static void counting_table_caps(u8 *caps)
{
	table_type_caps(caps);
	TABLE(flow_counter, 1);
}

static void ethernet_table_caps(u8 *caps)
{
	SET(flow_table_nic_cap, caps, nic_rx_multi_path_tirs, 1);
	SET(flow_table_nic_cap, caps, allow_sniffer_and_nic_rx_shared_tir, 1);
	counting_table_caps(AT(flow_table_nic_cap, caps, flow_table_properties_nic_receive));
	counting_table_caps(AT(flow_table_nic_cap, caps, flow_table_properties_nic_transmit));
	table_type_caps(AT(flow_table_nic_cap, caps, flow_table_properties_nic_receive_sniffer));
	table_type_caps(AT(flow_table_nic_cap, caps, flow_table_properties_nic_transmit_sniffer));
}

static void rdma_table_caps(u8 *caps)
{
	counting_table_caps(AT(flow_table_nic_cap, caps, flow_table_properties_nic_transmit_rdma));
	counting_table_caps(AT(flow_table_nic_cap, caps, flow_table_properties_nic_receive_rdma));
	SET(flow_table_nic_cap, caps,
	    flow_table_properties_nic_receive_rdma.table_miss_action_domain, 1);
	SET(flow_table_nic_cap, caps, ft_field_support_2_nic_receive_rdma.bth_opcode, 1);
	SET(flow_table_nic_cap, caps, ft_field_support_2_nic_transmit_rdma.bth_opcode, 1);
}

static void eswitch_table_caps(const struct sim *sim, u8 *caps)
{
	u8 *ingress = AT(flow_table_eswitch_cap, caps, flow_table_properties_esw_acl_ingress);

	counting_table_caps(AT(flow_table_eswitch_cap, caps, flow_table_properties_nic_esw_fdb));
	table_type_caps(ingress);
	table_type_caps(AT(flow_table_eswitch_cap, caps, flow_table_properties_esw_acl_egress));
	if (!sim_has(sim, HAS_SHARED_FDB))
		return;
	SET(flow_table_prop_layout, ingress, max_modify_header_actions, 1);
	SET(flow_table_eswitch_cap, caps, fdb_to_vport_reg_c_id, MLX5_FDB_TO_VPORT_REG_C_0);
}

static void eswitch_caps(const struct card *card, u8 *caps)
{
	bool can_share = sim_has(card->sim, HAS_SHARED_FDB);

	SET(e_switch_cap, caps, merged_eswitch, sim_has(card->sim, HAS_MERGED_ESWITCH));
	SET(e_switch_cap, caps, nic_vport_node_guid_modify, 1);
	SET(e_switch_cap, caps, vport_cvlan_strip, 1);
	SET(e_switch_cap, caps, vport_cvlan_insert_if_not_exist, 1);
	SET(e_switch_cap, caps, esw_uplink_ingress_acl, can_share);
	SET(e_switch_cap, caps, esw_shared_ingress_acl, can_share);
	SET(e_switch_cap, caps, root_ft_on_other_esw, can_share);
	field_set(caps, VPORT_STATE_MAX_TX_SPEED, link_has_vport_speed(card));
}

static void port_selection_caps(const struct sim *sim, u8 *caps)
{
	SET(port_selection_cap, caps, port_select_flow_table_bypass, sim_has(sim, HAS_HASH_BYPASS));
	SET(port_selection_cap, caps, port_select_flow_table, 1);
	table_type_caps(AT(port_selection_cap, caps, flow_table_properties_port_selection));
}

static void qos_caps(const struct function *fn, u8 *caps)
{
	if (fn->kind == PF) {
		SET(qos_cap, caps, esw_scheduling, 1);
		SET(qos_cap, caps, esw_bw_share, 1);
		SET(qos_cap, caps, esw_rate_limit, 1);
		SET(qos_cap, caps, esw_element_type,
		    ELEMENT_TYPE_CAP_MASK_TSAR | ELEMENT_TYPE_CAP_MASK_VPORT);
		SET(qos_cap, caps, esw_tsar_type, TSAR_TYPE_CAP_MASK_DWRR);
		SET(qos_cap, caps, max_tsar_bw_share, MAX_BW_SHARE);
	}
	SET(qos_cap, caps, packet_pacing, 1);
	SET(qos_cap, caps, packet_pacing_uid, 1);
	SET(qos_cap, caps, packet_pacing_min_rate, MIN_KBPS);
	SET(qos_cap, caps, packet_pacing_max_rate, MAX_KBPS);
	SET(qos_cap, caps, packet_pacing_rate_table_size, NUM_RATES);
}

static void virtio_caps(u8 *caps)
{
	SET(virtio_emulation_cap, caps, doorbell_bar_offset, VARS_OFFSET);
	SET(virtio_emulation_cap, caps, log_doorbell_bar_size, LOG_VARS);
	SET(virtio_emulation_cap, caps, log_doorbell_stride, ADAPTER_PAGE_SHIFT);
}

static void current_caps(const struct function *fn, u8 *caps)
{
	GENERAL(log_max_qp, fn->fw->log_max_qp);
	for (size_t i = 0; i < sizeof(fn->fw->chosen_caps); i++)
		caps[i] |= fn->fw->chosen_caps[i];
}

static bool has_group(const struct function *fn, u16 group)
{
	bool on_ethernet = sim_has(fn->sim, ON_ETHERNET);

	switch (group) {
	case CAP_ROCE:
		return on_ethernet && !fn->card->no_roce;
	case CAP_ESWITCH_FLOW_TABLE:
	case CAP_ESWITCH:
		return on_ethernet && fn->kind == PF;
	case CAP_PORT_SELECTION:
		return fn->kind == PF && sim_has(fn->sim, HAS_PORT_SELECTION);
	case CAP_DEVICE_MEMORY:
		return fn->kind == PF && sim_has(fn->sim, HAS_DEVX);
	case CAP_VIRTIO:
		return fn->kind == PF && fn->card->has_vars;
	case CAP_ETHERNET:
	case CAP_QOS:
		return on_ethernet;
	case CAP_FLOW_TABLE:
	case CAP_GENERAL:
	case CAP_ODP:
	case CAP_ATOMIC:
		return true;
	default:
		return false;
	}
}

int cmd_query_hca_cap(struct command *cmd)
{
	u8 *caps = AT(query_hca_cap_out, cmd->out, capability);
	const struct function *fn = cmd->fn;

	if (!pages_cover_boot(cmd->fn))
		return refuse(cmd, STATUS_NO_RESOURCES, 0xb8f81f, "the boot pages are missing");
	if (GET(query_hca_cap_in, cmd->in, other_function))
		fn = named_function(cmd, GET(query_hca_cap_in, cmd->in, function_id));
	if (!fn)
		return refusal(cmd);
	/* Libraries ask for groups without a look at the general one, and get zeros. */
	if (!has_group(fn, cmd->op_mod >> 1) && uid_is_user(cmd->uid))
		return 0;
	if (!has_group(fn, cmd->op_mod >> 1))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3677f2,
			      "the function lacks capability group %#x", cmd->op_mod >> 1);

	switch (cmd->op_mod >> 1) {
	case CAP_GENERAL:
		general_caps(fn, caps);
		if (cmd->op_mod & OP_MOD_CURRENT)
			current_caps(fn, caps);
		else
			optional_caps(fn, caps);
		return 0;
	case CAP_ETHERNET:
		ethernet_caps(fn->card, caps);
		return 0;
	case CAP_ATOMIC:
		atomic_caps(caps);
		return 0;
	case CAP_ROCE:
		roce_caps(fn->sim, caps);
		return 0;
	case CAP_FLOW_TABLE:
		rdma_table_caps(caps);
		if (sim_has(fn->sim, ON_ETHERNET))
			ethernet_table_caps(caps);
		return 0;
	case CAP_ESWITCH_FLOW_TABLE:
		eswitch_table_caps(fn->sim, caps);
		return 0;
	case CAP_ESWITCH:
		eswitch_caps(fn->card, caps);
		return 0;
	case CAP_ODP:
		odp_caps(caps, !(cmd->op_mod & OP_MOD_CURRENT) || fn->fw->all_page_faults);
		return 0;
	case CAP_QOS:
		qos_caps(fn, caps);
		return 0;
	case CAP_DEVICE_MEMORY:
		memic_caps(caps);
		return 0;
	case CAP_VIRTIO:
		virtio_caps(caps);
		return 0;
	default:
		port_selection_caps(fn->sim, caps);
		return 0;
	}
}

static int set_odp_caps(struct command *cmd, const u8 *wanted)
{
	u8 most[IFC_BYTES(odp_cap)] = {};

	odp_caps(most, true);
	if (cmd->op_mod != CAP_ODP << 1 || memcmp(most, wanted, sizeof(most)) != 0)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xef48b6,
			      "of other groups, only all of on-demand paging can be chosen");
	cmd->fn->fw->all_page_faults = true;
	return 0;
}

/* A driver may lower the number of QPs, and choose options. All else must be as it was offered. */
int cmd_set_hca_cap(struct command *cmd)
{
	const u8 *wanted = AT(set_hca_cap_in, cmd->in, capability);
	u8 log_max_qp = GET(cmd_hca_cap, wanted, log_max_qp);
	u8 caps[IFC_BYTES(cmd_hca_cap)] = {}, chosen[sizeof(caps)] = {};

	if (GET(set_hca_cap_in, cmd->in, other_function))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x187bce,
			      "another function's cannot change");
	if (cmd->op_mod)
		return set_odp_caps(cmd, wanted);

	general_caps(cmd->fn, caps);
	GENERAL(log_max_qp, log_max_qp);
	optional_caps(cmd->fn, chosen);
	for (size_t i = 0; i < sizeof(caps); i++) {
		chosen[i] &= wanted[i];
		caps[i] |= chosen[i];
	}
	if (log_max_qp > LOG_MAX_OBJECTS || memcmp(caps, wanted, sizeof(caps)) != 0)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x7a5e8c,
			      "it asks for what is not offered");
	cmd->fn->fw->log_max_qp = log_max_qp;
	memcpy(cmd->fn->fw->chosen_caps, chosen, sizeof(chosen));
	return 0;
}
