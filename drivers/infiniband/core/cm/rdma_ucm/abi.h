/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of librdmacm's ABI that not every kernel has in <uapi/rdma/rdma_user_cm.h>. */
#ifndef _RDMA_UCM_ABI_H
#define _RDMA_UCM_ABI_H

#include <rdma/rdma_cm_id.h>

#define UCM_CMD_WRITE_CM_EVENT 24

/* Events that rdma_cm does not raise */
#define UCM_EVENT_MULTICAST_JOIN 12
#define UCM_EVENT_MULTICAST_ERROR 13
#define UCM_EVENT_USER 18
#define UCM_EVENT_INTERNAL 19

#define UCM_MULTICAST_QPN 0xffffff

/* It is the primary path, for MADs too, and serves both directions. */
#define UCM_PATH_FLAGS (IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL)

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

/* struct rdma_ucm_query_path_resp with one path, which is all that an id has */
struct ucm_query_path_resp {
	u32 num_paths;
	u32 reserved;
	u32 flags;
	u32 path_reserved;
	struct ib_path_record path;
};

static_assert(sizeof(struct ucm_query_path_resp) ==
	      sizeof(struct rdma_ucm_query_path_resp) + sizeof(struct ib_path_rec_data));

#endif
