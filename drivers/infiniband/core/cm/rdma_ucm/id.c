// SPDX-License-Identifier: GPL-2.0
/*
 * Which file has which id, and the events that wait there.
 *
 * The id that a request makes belongs to no file until the user reads of it. Until then it hangs
 * from its listener by that event, and whoever unlinks the event has the id.
 */
#include <linux/poll.h>
#include <linux/slab.h>

#include "ucm.h"

unsigned int ucm_max_backlog = 1024;

/* What the user has written for itself to read */
struct written_event {
	struct ucm_event event;
	u64 arg;
};

static DEFINE_SPINLOCK(queue_lock); /* see ucm.h; also held to erase from these tables */
static DEFINE_XARRAY_FLAGS(ids, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
static DEFINE_XARRAY_FLAGS(groups, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);

static void init_event(struct ucm_event *event, u32 type)
{
	INIT_LIST_HEAD(&event->file_link);
	INIT_LIST_HEAD(&event->id_link);
	event->type = type;
}

static void queue_event(struct ucm_id *addressee, struct ucm_event *event)
{
	lockdep_assert_held(&queue_lock);
	event->addressee = addressee;
	list_move_tail(&event->id_link, &addressee->queued);
	list_move_tail(&event->file_link, &addressee->file->events);
	wake_up_interruptible_poll(&addressee->file->wait, EPOLLIN | EPOLLRDNORM);
}

static void unqueue_event(struct ucm_event *event)
{
	lockdep_assert_held(&queue_lock);
	list_del_init(&event->file_link);
	list_del_init(&event->id_link);
}

static struct ucm_id *id_of_request(struct ucm_event *event)
{
	return container_of(event, struct ucm_id, events[RDMA_CM_EVENT_CONNECT_REQUEST]);
}

static bool is_written(const struct ucm_event *event)
{
	return event->type == UCM_EVENT_USER || event->type == UCM_EVENT_INTERNAL;
}

static void join_file(struct ucm_id *id, struct ucm_file *file)
{
	lockdep_assert_held(&queue_lock);
	id->file = file;
	list_move_tail(&id->file_link, &file->ids);
}

/* Handles go round, so that a user does not soon meet one again. */
static struct ucm_id *alloc_id(enum ib_qp_type qp_type)
{
	struct ucm_id *id = kzalloc(sizeof(*id), GFP_KERNEL_ACCOUNT);
	static u32 next_handle;

	if (!id)
		return NULL;
	kref_init(&id->refs);
	mutex_init(&id->lock);
	INIT_LIST_HEAD(&id->groups);
	INIT_LIST_HEAD(&id->file_link);
	INIT_LIST_HEAD(&id->queued);
	id->is_datagram = qp_type == IB_QPT_UD;
	for (int type = 0; type < RDMA_CM_EVENT_TYPES; type++)
		init_event(&id->events[type], type);
	if (xa_alloc_cyclic(&ids, &id->handle, id, xa_limit_31b, &next_handle, GFP_KERNEL) >= 0)
		return id;
	kfree(id);
	return NULL;
}

static void release_id(struct kref *refs)
{
	kfree(container_of(refs, struct ucm_id, refs));
}

/* Undo alloc_id(). */
static void free_id(struct ucm_id *id)
{
	scoped_guard(spinlock, &queue_lock)
		xa_erase(&ids, id->handle);
	kref_put(&id->refs, release_id);
}

static int queue_request(struct ucm_id *listener, struct ucm_id *id)
{
	guard(spinlock)(&queue_lock);
	if (!listener->file)
		return -ECONNREFUSED;
	if (!listener->backlog)
		return -ENOBUFS;
	listener->backlog--;
	queue_event(listener, &id->events[RDMA_CM_EVENT_CONNECT_REQUEST]);
	return 0;
}

static int handle_request(struct rdma_cm_id *cm_id, const struct rdma_cm_event *event)
{
	struct ucm_id *listener = cm_id->data, *id = alloc_id(cm_id->qp_type);
	int err;

	if (!id)
		return -ENOBUFS;
	id->cm_id = cm_id;
	cm_id->data = id;
	ucm_encode_offer(cm_id, event, &id->offer);
	err = queue_request(listener, id);
	if (err)
		free_id(id);
	return err;
}

/* Take back a request that the user has not heard of. Returns false if there is none. */
static bool withdraw_request(struct ucm_id *id)
{
	struct ucm_event *request = &id->events[RDMA_CM_EVENT_CONNECT_REQUEST];

	guard(spinlock)(&queue_lock);
	if (list_empty(&request->file_link))
		return false;
	request->addressee->backlog++;
	unqueue_event(request);
	return true;
}

static bool carries_offer(const struct ucm_id *id, u32 type)
{
	if (type == RDMA_CM_EVENT_ESTABLISHED || type == RDMA_CM_EVENT_UNREACHABLE)
		return id->is_datagram;
	return type == RDMA_CM_EVENT_CONNECT_REQUEST || type == RDMA_CM_EVENT_CONNECT_RESPONSE;
}

static int handle_event(struct rdma_cm_id *cm_id, const struct rdma_cm_event *event)
{
	struct ucm_id *id = cm_id->data;
	struct rdma_ucm_event_resp offer = {};
	bool has_offer = event->param.private_data && carries_offer(id, event->type);

	if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST)
		return handle_request(cm_id, event);
	if (event->type != RDMA_CM_EVENT_ADDR_CHANGE && withdraw_request(id)) {
		free_id(id);
		return -ECONNRESET;
	}
	if (has_offer)
		ucm_encode_offer(cm_id, event, &offer);

	guard(spinlock)(&queue_lock);
	/* The library cannot be told about a request that it has not accepted. */
	if (!id->file || !id->user_handle)
		return 0;
	if (has_offer)
		id->offer = offer;
	if (event->type == RDMA_CM_EVENT_REJECTED)
		memcpy(id->rej_data, event->param.private_data, sizeof(id->rej_data));
	id->events[event->type].status = event->status;
	queue_event(id, &id->events[event->type]);
	return 0;
}

/* This fills in the handler of @attr. */
int ucm_id_create(struct ucm_file *file, struct rdma_cm_id_attr *attr, u64 user_handle, u32 *handle)
{
	struct ucm_id *id = alloc_id(attr->qp_type);
	struct rdma_cm_id *cm_id;

	if (!id)
		return -ENOMEM;
	attr->handler = handle_event;
	attr->data = id;
	cm_id = rdma_cm_id_create(attr);
	if (IS_ERR(cm_id)) {
		free_id(id);
		return PTR_ERR(cm_id);
	}
	id->cm_id = cm_id;
	id->user_handle = user_handle;
	*handle = id->handle;
	guard(spinlock)(&queue_lock);
	join_file(id, file);
	return 0;
}

static struct ucm_id *find_id(const struct ucm_file *file, u32 handle)
{
	struct ucm_id *id = xa_load(&ids, handle);

	lockdep_assert_held(&queue_lock);
	if (!id || !id->file)
		return ERR_PTR(-ENOENT);
	return id->file == file ? id : ERR_PTR(-EINVAL);
}

/* Returns the id, which still has its cm_id, or an error pointer. */
struct ucm_id *ucm_id_lock(struct ucm_file *file, u32 handle)
{
	struct ucm_id *id;

	scoped_guard(spinlock, &queue_lock) {
		id = find_id(file, handle);
		if (IS_ERR(id))
			return id;
		kref_get(&id->refs);
	}
	mutex_lock(&id->lock);
	if (id->cm_id)
		return id;
	ucm_id_unlock(id);
	return ERR_PTR(-ENOENT);
}

void ucm_id_unlock(struct ucm_id *id)
{
	mutex_unlock(&id->lock);
	kref_put(&id->refs, release_id);
}

static void free_group(struct ucm_group *group)
{
	scoped_guard(spinlock, &queue_lock) {
		xa_erase(&groups, group->handle);
		unqueue_event(&group->joined);
		unqueue_event(&group->failed);
	}
	list_del(&group->link);
	kfree(group);
}

/* The id is in no file, and has no unread event. */
static void destroy_id(struct ucm_id *id)
{
	struct ucm_group *group, *next;
	struct rdma_cm_id *cm_id;

	scoped_guard(mutex, &id->lock) {
		cm_id = id->cm_id;
		id->cm_id = NULL;
	}
	rdma_cm_id_destroy(cm_id);
	list_for_each_entry_safe(group, next, &id->groups, link)
		free_group(group);
	free_id(id);
}

/* Take an id from its file, and put it on @doomed with the requests that it has yet to report. */
static void leave_file(struct ucm_id *id, struct list_head *doomed)
{
	struct ucm_event *event, *next;

	id->file = NULL;
	list_move_tail(&id->file_link, doomed);
	list_for_each_entry_safe(event, next, &id->queued, id_link) {
		unqueue_event(event);
		if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST)
			list_add_tail(&id_of_request(event)->file_link, doomed);
		else if (is_written(event))
			kfree(container_of(event, struct written_event, event));
	}
}

static void destroy_all(struct list_head *doomed)
{
	struct ucm_id *id, *next;

	list_for_each_entry_safe(id, next, doomed, file_link) {
		destroy_id(id);
		cond_resched();
	}
}

int ucm_id_destroy(struct ucm_file *file, u32 handle, u32 *events_reported)
{
	LIST_HEAD(doomed);

	scoped_guard(spinlock, &queue_lock) {
		struct ucm_id *id = find_id(file, handle);

		if (IS_ERR(id))
			return PTR_ERR(id);
		*events_reported = id->events_reported;
		leave_file(id, &doomed);
	}
	destroy_all(&doomed);
	return 0;
}

/* The file is being closed, so no command can add to its ids. */
void ucm_file_destroy_ids(struct ucm_file *file)
{
	while (!list_empty(&file->ids)) {
		LIST_HEAD(doomed);

		scoped_guard(spinlock, &queue_lock)
			leave_file(list_first_entry(&file->ids, struct ucm_id, file_link), &doomed);
		destroy_all(&doomed);
	}
}

/* Its unread events go along, and so do the requests among them. */
int ucm_id_migrate(struct ucm_file *from, u32 handle, struct ucm_file *to, u32 *events_reported)
{
	struct ucm_event *event;
	struct ucm_id *id;

	guard(spinlock)(&queue_lock);
	id = find_id(from, handle);
	if (IS_ERR(id))
		return PTR_ERR(id);
	*events_reported = id->events_reported;
	join_file(id, to);
	list_for_each_entry(event, &id->queued, id_link)
		list_move_tail(&event->file_link, &to->events);
	wake_up_interruptible_poll(&to->wait, EPOLLIN | EPOLLRDNORM);
	return 0;
}

void ucm_id_set_backlog(struct ucm_id *id, u32 backlog)
{
	guard(spinlock)(&queue_lock);
	id->backlog = min_not_zero(backlog, READ_ONCE(ucm_max_backlog));
}

void ucm_id_set_user_handle(struct ucm_id *id, u64 user_handle)
{
	guard(spinlock)(&queue_lock);
	id->user_handle = user_handle;
}

int ucm_id_write_event(struct ucm_id *id, u32 type, int status, u64 arg)
{
	struct written_event *written __free(kfree) = kzalloc(sizeof(*written), GFP_KERNEL_ACCOUNT);

	if (!written)
		return -ENOMEM;
	init_event(&written->event, type);
	written->event.status = status;
	written->arg = arg;
	guard(spinlock)(&queue_lock);
	if (!id->file)
		return -ENOENT;
	queue_event(id, &no_free_ptr(written)->event);
	return 0;
}

static void group_changed(struct rdma_cm_group *cm_group, int status)
{
	struct ucm_group *group = container_of(cm_group, struct ucm_group, group);

	guard(spinlock)(&queue_lock);
	group->failed.status = status;
	if (group->id->file && !group->is_leaving)
		queue_event(group->id, status ? &group->failed : &group->joined);
}

/* The id is locked. */
int ucm_group_join(struct ucm_id *id, const struct sockaddr *address, bool send_only,
		   u64 user_handle, u32 *handle)
{
	struct ucm_group *group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	int err;

	if (!group)
		return -ENOMEM;
	init_event(&group->joined, UCM_EVENT_MULTICAST_JOIN);
	init_event(&group->failed, UCM_EVENT_MULTICAST_ERROR);
	group->group.changed = group_changed;
	group->id = id;
	group->user_handle = user_handle;
	err = xa_alloc(&groups, &group->handle, group, xa_limit_31b, GFP_KERNEL);
	if (err) {
		kfree(group);
		return err;
	}
	list_add(&group->link, &id->groups);
	err = rdma_cm_join(id->cm_id, &group->group, address, send_only);
	if (err) {
		free_group(group);
		return err;
	}
	*handle = group->handle;
	return 0;
}

/* Returns the handle of the group's id, or -ENOENT. */
static long find_member(u32 handle)
{
	struct ucm_group *group;

	guard(spinlock)(&queue_lock);
	group = xa_load(&groups, handle);
	return group ? (long)group->id->handle : -ENOENT;
}

int ucm_group_leave(struct ucm_file *file, u32 handle, u32 *events_reported)
{
	long member = find_member(handle);
	struct ucm_id *id = member < 0 ? ERR_PTR(member) : ucm_id_lock(file, member);
	struct ucm_group *group;

	if (IS_ERR(id))
		return PTR_ERR(id);
	/* Another thread may have left it before we had the lock. */
	scoped_guard(spinlock, &queue_lock) {
		group = xa_load(&groups, handle);
		if (group && group->id != id)
			group = NULL;
		if (group) {
			unqueue_event(&group->joined);
			unqueue_event(&group->failed);
			group->is_leaving = true;
			*events_reported = group->events_reported;
		}
	}
	if (group) {
		rdma_cm_leave(id->cm_id, &group->group);
		free_group(group);
	}
	ucm_id_unlock(id);
	return group ? 0 : -ENOENT;
}

static void report_group(struct ucm_group *group, struct rdma_ucm_event_resp *resp)
{
	resp->uid = group->user_handle;
	resp->id = group->handle;
	resp->param.ud.qp_num = UCM_MULTICAST_QPN;
	resp->param.ud.qkey = group->group.qkey;
	resp->param.ud.ah_attr = ucm_encode_ah(&group->group.ah);
	group->events_reported++;
}

/* Returns false if there is none. @resp starts zeroed. */
bool ucm_file_take_event(struct ucm_file *file, struct rdma_ucm_event_resp *resp)
{
	struct ucm_id *addressee, *id;
	struct ucm_event *event;

	guard(spinlock)(&queue_lock);
	event = list_first_entry_or_null(&file->events, struct ucm_event, file_link);
	if (!event)
		return false;
	unqueue_event(event);
	addressee = event->addressee;
	addressee->events_reported++;
	id = addressee;
	if (event->type == RDMA_CM_EVENT_CONNECT_REQUEST) {
		id = id_of_request(event);
		join_file(id, file);
		addressee->backlog++;
	}

	if (carries_offer(id, event->type))
		*resp = id->offer;
	resp->uid = addressee->user_handle;
	resp->id = id->handle;
	resp->event = event->type;
	resp->status = event->status;
	if (event->type == RDMA_CM_EVENT_REJECTED) {
		memcpy(resp->param.conn.private_data, id->rej_data, sizeof(id->rej_data));
		resp->param.conn.private_data_len = sizeof(id->rej_data);
	} else if (event->type == UCM_EVENT_MULTICAST_JOIN) {
		report_group(container_of(event, struct ucm_group, joined), resp);
	} else if (event->type == UCM_EVENT_MULTICAST_ERROR) {
		report_group(container_of(event, struct ucm_group, failed), resp);
	} else if (is_written(event)) {
		struct written_event *written = container_of(event, struct written_event, event);

		memcpy(&resp->param, &written->arg, sizeof(written->arg));
		kfree(written);
	}
	return true;
}
