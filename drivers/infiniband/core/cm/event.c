// SPDX-License-Identifier: GPL-2.0
/* Events, from their raising until the user reads them. */
#include <linux/poll.h>

#include "cm.h"

void cm_event_init(struct cm_event *event, struct cm_id *id, enum cm_event_type type)
{
	INIT_LIST_HEAD(&event->link);
	event->id = id;
	event->type = type;
}

/* One that has not been read yet stands for its repeat. */
void cm_event_queue(struct cm_event *event, int status)
{
	struct cm_file *file = event->id->file;

	lockdep_assert_held(&cm_lock);
	event->status = status;
	list_move_tail(&event->link, &file->events);
	wake_up_interruptible_poll(&file->wait, EPOLLIN | EPOLLRDNORM);
}

/* The library cannot be told about a request that it has not accepted. */
void cm_raise(struct cm_id *id, enum cm_event_type type, int status)
{
	if (id->user_handle || type == CM_EVENT_CONNECT_REQUEST)
		cm_event_queue(&id->events[type], status);
}

static bool carries_offer(const struct cm_event *event)
{
	if (event->type == CM_EVENT_ESTABLISHED || event->type == CM_EVENT_UNREACHABLE)
		return cm_is_datagram(event->id);
	return event->type == CM_EVENT_CONNECT_REQUEST || event->type == CM_EVENT_CONNECT_RESPONSE;
}

/* Returns false if there is none. @resp starts zeroed. */
bool cm_event_take(struct cm_file *file, struct rdma_ucm_event_resp *resp)
{
	struct cm_event *event = list_first_entry_or_null(&file->events, struct cm_event, link);
	struct cm_id *id, *addressee;

	if (!event)
		return false;
	list_del_init(&event->link);
	id = event->id;
	addressee = id->listener ?: id;

	if (carries_offer(event))
		*resp = id->offer;
	if (event->type == CM_EVENT_REJECTED) {
		memcpy(resp->param.conn.private_data, id->refusal, sizeof(id->refusal));
		resp->param.conn.private_data_len = sizeof(id->refusal);
	}
	resp->uid = addressee->user_handle;
	resp->id = id->handle;
	resp->event = event->type;
	resp->status = event->status;

	if (event->type == CM_EVENT_MULTICAST_JOIN) {
		struct cm_membership *membership = container_of(event, struct cm_membership, event);

		resp->uid = membership->user_handle;
		resp->id = membership->handle;
		resp->param.ud = membership->group;
		membership->events_reported++;
	}
	addressee->events_reported++;
	if (id->listener)
		id->listener->backlog++;
	id->listener = NULL;
	return true;
}

/* Its unread events go along, and so do the requests among them. */
void cm_id_migrate(struct cm_id *id, struct cm_file *file)
{
	struct cm_event *event, *next;
	struct cm_file *old = id->file;

	if (file == old)
		return;
	id->file = file;
	list_move_tail(&id->file_link, &file->ids);
	list_for_each_entry_safe(event, next, &old->events, link) {
		if (event->id->listener == id) {
			event->id->file = file;
			list_move_tail(&event->id->file_link, &file->ids);
		}
		if (event->id->file == file)
			cm_event_queue(event, event->status);
	}
}
