/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of librdmacm's ABI that not every kernel has in <uapi/rdma/rdma_user_cm.h>. */
#ifndef _RDMA_UCM_ABI_H
#define _RDMA_UCM_ABI_H

#include <rdma/rdma_cm_id.h>

#define UCM_CMD_WRITE_CM_EVENT 24

/* Events that rdma_cm does not raise */
#define UCM_EVENT_MULTICAST_JOIN 12
#define UCM_EVENT_USER 18
#define UCM_EVENT_INTERNAL 19

#define UCM_MULTICAST_QPN 0xffffff

struct ucm_write_cm_event {
	u32 id;
	u32 reserved;
	u32 event;
	u32 status;
	union {
		struct rdma_ucm_ud_param room;
		u64 arg;
	};
};

/* An address of the family AF_IB */
struct ucm_sockaddr_ib {
	u16 family;
	__be16 pkey;
	__be32 flowinfo;
	struct in6_addr gid;
	__be64 service_id;
	__be64 service_id_mask;
	u64 scope_id;
};

/* A path record, as the InfiniBand specification lays it out */
struct ucm_path_record {
	__be64 service_id;
	struct in6_addr dgid;
	struct in6_addr sgid;
	__be16 dlid;
	__be16 slid;
	__be32 flow_label_hop_limit;
	u8 traffic_class;
	u8 reversible_num_paths;
	__be16 pkey;
	__be16 qos_class_sl;
	u8 mtu; /* these three have a selector in their top two bits */
	u8 rate;
	u8 packet_life_time;
	u8 preference;
	u8 reserved[6];
};

/* struct rdma_ucm_query_path_resp with one path, which is all that RoCE has */
struct ucm_query_path_resp {
	u32 num_paths;
	u32 reserved;
	u32 flags;
	u32 path_reserved;
	struct ucm_path_record path;
};

static_assert(sizeof(struct ucm_query_path_resp) ==
	      sizeof(struct rdma_ucm_query_path_resp) + sizeof(struct ib_path_rec_data));

#endif
