// SPDX-License-Identifier: GPL-2.0
/* The capabilities of the RDMA engine. */
#include "../base/ifc.h"
#include "../core/sim.h"
#include "caps.h"
#include "limits.h"
#include "roce.h"

#define ATOMIC_HOST_ENDIAN 1

/* Linux's header has no names for these. */
#define RTS2RTS_UDP_PORT ((struct bits){ 0x151, 1 })
#define RTS2RTS_AFFINITY ((struct bits){ 0x152, 1 })

#define GENERAL(field, value) SET(cmd_hca_cap, caps, field, value)

u8 time_stamp_formats(const struct sim *sim)
{
	return sim_has(sim, HAS_REAL_TIME_CLOCK) ? MLX5_TIMESTAMP_FORMAT_CAP_REAL_TIME :
						   MLX5_TIMESTAMP_FORMAT_CAP_FREE_RUNNING;
}

void rdma_general_caps(const struct sim *sim, u8 *caps)
{
	GENERAL(rc, 1);
	GENERAL(uc, 1);
	GENERAL(ud, 1);
	GENERAL(xrc, 1);
	GENERAL(dct, 1);
	GENERAL(lag_dct, sim_has(sim, HAS_VF_AFFINITY));
	GENERAL(atomic, 1);
	GENERAL(sctr_data_cqe, 1);
	GENERAL(pg, 1); /* on-demand paging */
	GENERAL(fixed_buffer_size, 1); /* KSMs */
	GENERAL(null_mkey, 1);
	GENERAL(dump_fill_mkey, 1);
	GENERAL(imaicl, 1); /* memory windows */
	GENERAL(block_lb_mc, 1);
	GENERAL(umr_fence, MLX5_CAP_UMR_FENCE_STRONG);
	GENERAL(umr_extended_translation_offset, 1);
	GENERAL(rts2rts_qp_counters_set_id, 1);
	GENERAL(lag_tx_port_affinity, sim_has(sim, HAS_VF_AFFINITY));
	GENERAL(init2_lag_tx_port_affinity, sim_has(sim, HAS_VF_AFFINITY));
	field_set(caps, RTS2RTS_AFFINITY, sim_has(sim, HAS_VF_AFFINITY));
	field_set(caps, RTS2RTS_UDP_PORT, sim_has(sim, HAS_VF_AFFINITY));
	if (sim_has(sim, HAS_DC_STREAMS)) {
		GENERAL(qpc_extension, 1);
		GENERAL(log_max_dci_stream_channels, LOG_MAX_DC_STREAMS);
		GENERAL(log_max_dci_errored_streams, LOG_MAX_DC_STREAMS);
	}

	/* A key may allow its accesses out of order. The model keeps them in order anyway. */
	if (sim_has(sim, HAS_RELAXED_ORDERING)) {
		GENERAL(relaxed_ordering_write, 1);
		GENERAL(relaxed_ordering_read, 1);
		GENERAL(relaxed_ordering_write_umr, 1);
		GENERAL(relaxed_ordering_read_umr, 1);
	}

	GENERAL(max_wqe_sz_rq, BIT(LOG_MAX_RECEIVE_WQE));
	GENERAL(log_max_msg, LOG_MAX_MESSAGE);
	GENERAL(log_max_mrw_sz, 64);
	GENERAL(log_max_klm_list_size, LOG_MAX_KLMS);
	GENERAL(max_indirection, MAX_INDIRECTION);
	GENERAL(log_max_srq, LOG_MAX_OBJECTS);
	GENERAL(log_max_xrcd, LOG_MAX_OBJECTS);
	GENERAL(log_max_ra_req_qp, LOG_MAX_RD_ATOMIC);
	GENERAL(log_max_ra_res_qp, LOG_MAX_RD_ATOMIC);
	GENERAL(log_max_ra_req_dc, LOG_MAX_RD_ATOMIC);
	GENERAL(log_max_ra_res_dc, LOG_MAX_RD_ATOMIC);
	GENERAL(log_max_mcg, LOG_MAX_GROUPS);
	GENERAL(max_qp_mcg, MAX_GROUP_MEMBERS);
}

/* Results of 8 bytes are in the host's byte order from the start, so there is no mode to set. */
void atomic_caps(u8 *caps)
{
	u16 sizes = MLX5_ATOMIC_CAPS_ATOMIC_SIZE_QP_4_BYTES |
		    MLX5_ATOMIC_CAPS_ATOMIC_SIZE_QP_8_BYTES;

	SET(atomic_caps, caps, atomic_req_8B_endianness_mode, ATOMIC_HOST_ENDIAN);
	SET(atomic_caps, caps, atomic_operations, 0xf); /* swap and add, plain and masked */
	SET(atomic_caps, caps, atomic_size_qp, sizes);
	SET(atomic_caps, caps, atomic_size_dc, sizes);
}

static void page_faults_everywhere(u8 *caps)
{
	SET(odp_per_transport_service_cap, caps, send, 1);
	SET(odp_per_transport_service_cap, caps, receive, 1);
	SET(odp_per_transport_service_cap, caps, write, 1);
	SET(odp_per_transport_service_cap, caps, read, 1);
	SET(odp_per_transport_service_cap, caps, atomic, 1);
	SET(odp_per_transport_service_cap, caps, srq_receive, 1);
}

/* Faults in SRQs, and on XRC and DC, are offered as a maximum: the driver must choose them. */
void odp_caps(u8 *caps, bool all)
{
	u8 *scheme = AT(odp_cap, caps, transport_page_fault_scheme_cap);

	page_faults_everywhere(AT(odp_scheme_cap, scheme, rc_odp_caps));
	SET(odp_scheme_cap, scheme, rc_odp_caps.srq_receive, all);
	SET(odp_scheme_cap, scheme, ud_odp_caps.send, 1);
	if (all) {
		page_faults_everywhere(AT(odp_scheme_cap, scheme, xrc_odp_caps));
		page_faults_everywhere(AT(odp_scheme_cap, scheme, dc_odp_caps));
	}
}

void roce_caps(const struct sim *sim, u8 *caps)
{
	SET(roce_cap, caps, sw_r_roce_src_udp_port, 1);
	SET(roce_cap, caps, qp_ts_format, time_stamp_formats(sim));
	SET(roce_cap, caps, l3_type, BIT(1) | BIT(2)); /* IPv4 and IPv6 */
	SET(roce_cap, caps, roce_version, BIT(0) | BIT(2)); /* v1 and v2 */
	SET(roce_cap, caps, r_roce_dest_udp_port, ROCE_UDP_PORT);
	SET(roce_cap, caps, r_roce_min_src_udp_port, ROCE_FIRST_SOURCE_PORT);
	SET(roce_cap, caps, r_roce_max_src_udp_port, 0xffff);
	SET(roce_cap, caps, roce_address_table_size, sim->num_gids);
}
