/* SPDX-License-Identifier: GPL-2.0 */
/* Address vectors, which say how packets reach another port, and address handles. */
#ifndef _RDMA_IB_AH_H
#define _RDMA_IB_AH_H

#include <rdma/ib_gid.h>
#include <rdma/ib_object.h>

struct ib_pd;

/**
 * struct ib_ah_attr - a destination, as the verbs name it
 * @dgid: the remote GID
 * @flow_label: 20 bits by which switches spread flows; 0 lets the driver choose
 * @dlid: InfiniBand's address of the peer, or of the router to it
 * @src_path_bits: choose among the local port's LIDs
 * @port: the local port
 * @sgid_index: the entry of its GID table to send from
 * @hop_limit: on RoCE the route decides it, except for a DC target
 * @traffic_class: for the network header
 * @sl: the service level, which on RoCE is the priority for the VLAN tag
 * @static_rate: only checked
 * @is_global: it has a GID, which RoCE requires and InfiniBand does not
 */
struct ib_ah_attr {
	struct in6_addr dgid;
	u32 flow_label;
	u16 dlid;
	u8 src_path_bits;
	u8 port;
	u8 sgid_index;
	u8 hop_limit;
	u8 traffic_class;
	u8 sl;
	u8 static_rate;
	bool is_global;
};

/**
 * struct ib_av - an address vector: a destination with all that the card needs to reach it
 * @sgid: the entry to send from, which whoever has the vector holds
 * @dgid: the remote GID
 * @flow_label: as in &struct ib_ah_attr
 * @traffic_class: likewise
 * @sl: likewise
 * @hop: the next hop
 * @dlid: for InfiniBand, as are the rest
 * @src_path_bits: as in &struct ib_ah_attr
 * @has_no_grh: packets have no GIDs, and @sgid only stands for the port
 * @pkey_index: the partition of a MAD; a QP has its own
 * @mad_qpn: the QP that a MAD is for, or 0 for the one of its class
 * @mad_qkey: that QP's key
 */
struct ib_av {
	const struct ib_gid *sgid;
	struct in6_addr dgid;
	u32 flow_label;
	u8 traffic_class;
	u8 sl;
	struct ib_next_hop hop;
	u16 dlid;
	u8 src_path_bits;
	bool has_no_grh;
	u16 pkey_index;
	u32 mad_qpn;
	u32 mad_qkey;
};

/* An address handle keeps its source GID in the card's table. Kernel clients need none. */
struct ib_ah {
	struct ib_object object;
	struct ib_av av;
};

int ib_av_resolve(const struct ib_caller *caller, const struct ib_ah_attr *attr, struct ib_av *av);
struct ib_ah *ib_ah_create(const struct ib_caller *caller, struct ib_pd *pd,
			   const struct ib_ah_attr *attr);

#endif
