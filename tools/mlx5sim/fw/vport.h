/* SPDX-License-Identifier: GPL-2.0 */
/* A function's virtual port (vport): its addresses, flow tables and counters. */
#ifndef MLX5SIM_FW_VPORT_H
#define MLX5SIM_FW_VPORT_H

#include "../core/function.h"
#include "../fabric/counters.h"
#include "limits.h"

struct command;
struct flow_table;

/* Of unicast addresses, multicast addresses or VLANs. */
#define ADDRESS_LISTS 3
#define LOG_MAX_ADDRESSES 7
#define LOG_MAX_L2_ENTRIES 10

/* The headers that an Ethernet WQE must have inline */
enum inline_mode {
	INLINE_NONE = 0,
	INLINE_L2 = 1,
	INLINE_L4 = 3,
};

struct vport_counters {
	struct traffic rdma[DIRECTIONS][CASTS];
	struct traffic ethernet[DIRECTIONS][CASTS];
	struct traffic errors[DIRECTIONS];
};

enum table_kind {
	TABLE_NIC_RX,
	TABLE_SNIFFER_RX,
	TABLE_SNIFFER_TX,
	TABLE_RDMA_RX,
	TABLE_NIC_TX,
	TABLE_RDMA_TX,
	TABLE_FDB,
	TABLE_INGRESS_ACL, /* these two are for one vport of the e-switch */
	TABLE_EGRESS_ACL,
	TABLE_PORT_SELECTION,
	TABLE_KINDS
};

struct delay_drop {
	u64 timeout_ns; /* 0 while the feature is off */
	size_t held_bytes;
};

struct rate {
	u32 kbps; /* 0 if the entry is free */
	u16 uid;
};

struct address_list {
	u16 count;
	u64 entries[BIT(LOG_MAX_ADDRESSES)];
};

#define NUM_ACLS (MAX_CHILDREN + 2) /* also the PF's own, and the uplink's */

struct vport {
	u16 mtu;
	bool roce_enabled;
	bool in_lag;
	bool promisc_uc;
	bool promisc_mc;
	bool promisc_all;
	bool no_local_loopback[2]; /* for unicast, and for all else */
	bool gets_metadata; /* from the e-switch, with each frame */
	struct address_list lists[ADDRESS_LISTS];
	u64 l2_entries[BIT(LOG_MAX_L2_ENTRIES)]; /* a PF's: an address and a flag, or 0 */
	struct flow_table *roots[TABLE_KINDS];
	struct flow_table *acls[2][NUM_ACLS]; /* a PF's; see flow_root() */
	u64 num_sqs_made;
	u32 lag_demuxes; /* how many flow tables are a LAG's demultiplexer */
	struct delay_drop delay_drop;
	struct rate rates[NUM_RATES];
	struct vport_counters counters;
};

void count_rdma(struct function *fn, enum direction dir, const u8 *frame, size_t len);
void count_ethernet(struct function *fn, enum direction dir, const u8 *frame, size_t len);

enum inline_mode vport_inline_mode(const struct card *card);
u64 vport_mac(const struct function *fn);
u64 vport_guid(const struct function *fn);
void vport_lists_changed(struct function *fn);

int cmd_query_vport_counter(struct command *cmd);
int cmd_query_nic_vport_context(struct command *cmd);
int cmd_modify_nic_vport_context(struct command *cmd);

#endif
