/* SPDX-License-Identifier: GPL-2.0 */
/*
 * /dev/infiniband/rdma_cm, which translates between librdmacm and rdma_cm. Each open file is one
 * of the library's event channels.
 *
 * A command holds the lock of its id, which comes before all of rdma_cm's. Ids and events move
 * between files, so one spinlock in id.c covers who has which. It is held only to relink them.
 */
#ifndef _RDMA_UCM_UCM_H
#define _RDMA_UCM_UCM_H

#include <linux/kref.h>
#include <linux/wait.h>

#include "abi.h"

struct ucm_file {
	struct list_head ids;
	struct list_head events;
	wait_queue_head_t wait;
};

/**
 * struct ucm_event - an event that the user has yet to read
 * @file_link: in the file's queue, or empty
 * @id_link: in the list of @addressee
 * @addressee: the id that the library reports it on
 * @type: what has happened
 * @status: likewise
 *
 * It is embedded in what it is about, so raising one never needs memory.
 */
struct ucm_event {
	struct list_head file_link;
	struct list_head id_link;
	struct ucm_id *addressee;
	u32 type;
	int status;
};

/**
 * struct ucm_id - an id, as a user has it
 * @refs: one until it is destroyed, and one for each command
 * @handle: the user's name for it
 * @lock: held by each command; protects the next three
 * @cm_id: NULL once it is being destroyed
 * @groups: its &struct ucm_group
 * @file: NULL until the user may name it, and again once it is being destroyed; this and
 *	the rest are under the spinlock
 * @file_link: in that file's list
 * @user_handle: the library's name for it; 0 until a request has been accepted
 * @events_reported: how many the user has read
 * @backlog: how many more unread requests a listener may have
 * @queued: the unread events of which it is the addressee, in order
 * @is_datagram: its type is %IB_QPT_UD
 * @offer: the details of the peer's request or reply
 * @rej_data: the private data of its REJ
 * @events: one of each type; one that is unread stands for its repeat
 */
struct ucm_id {
	struct kref refs;
	u32 handle;
	struct mutex lock; /* see above */
	struct rdma_cm_id *cm_id;
	struct list_head groups;

	struct ucm_file *file;
	struct list_head file_link;
	u64 user_handle;
	u32 events_reported;
	u32 backlog;
	struct list_head queued;
	bool is_datagram;
	struct rdma_ucm_event_resp offer;
	u8 rej_data[IB_CM_REJ_PRIVATE];
	struct ucm_event events[RDMA_CM_EVENT_TYPES];
};

/* A membership of a multicast group, which lasts no longer than its id */
struct ucm_group {
	struct list_head link;
	struct rdma_cm_group group;
	struct ucm_id *id;
	struct ucm_event joined;
	struct ucm_event failed;
	u64 user_handle;
	u32 handle;
	u32 events_reported;
	bool is_leaving;
};

/* command.c. This runs one write(). */
int ucm_execute(struct file *filp, const struct rdma_ucm_cmd_hdr *header, const void __user *in);

/* id.c */
int ucm_id_create(struct ucm_file *file, struct rdma_cm_id_attr *attr, u64 user_handle,
		  u32 *handle);
struct ucm_id *ucm_id_lock(struct ucm_file *file, u32 handle);
void ucm_id_unlock(struct ucm_id *id);
int ucm_id_destroy(struct ucm_file *file, u32 handle, u32 *events_reported);
int ucm_id_migrate(struct ucm_file *from, u32 handle, struct ucm_file *to, u32 *events_reported);
extern unsigned int ucm_max_backlog;
void ucm_id_set_backlog(struct ucm_id *id, u32 backlog);
void ucm_id_set_user_handle(struct ucm_id *id, u64 user_handle);
int ucm_id_write_event(struct ucm_id *id, u32 type, int status, u64 arg);
int ucm_group_join(struct ucm_id *id, const struct sockaddr *address, bool send_only,
		   u64 user_handle, u32 *handle);
int ucm_group_leave(struct ucm_file *file, u32 handle, u32 *events_reported);
bool ucm_file_take_event(struct ucm_file *file, struct rdma_ucm_event_resp *resp);
void ucm_file_destroy_ids(struct ucm_file *file);

/* query.c. Each result starts zeroed. */
struct ib_uverbs_ah_attr ucm_encode_ah(const struct ib_ah_attr *ah);
void ucm_encode_offer(struct rdma_cm_id *cm_id, const struct rdma_cm_event *event,
		      struct rdma_ucm_event_resp *resp);
int ucm_query_qp(struct rdma_cm_id *cm_id, u32 state, struct ib_uverbs_qp_attr *resp);
void ucm_query_route(struct rdma_cm_id *cm_id, struct rdma_ucm_query_route_resp *resp);
void ucm_query_addr(struct rdma_cm_id *cm_id, struct rdma_ucm_query_addr_resp *resp);
void ucm_query_gid(struct rdma_cm_id *cm_id, struct rdma_ucm_query_addr_resp *resp);
void ucm_query_path(struct rdma_cm_id *cm_id, struct ucm_query_path_resp *resp);

#endif
