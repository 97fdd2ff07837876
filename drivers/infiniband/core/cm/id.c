// SPDX-License-Identifier: GPL-2.0
/* An id's life, its timer, and its place on a device. */
#include <linux/memcontrol.h>
#include <linux/slab.h>

#include "cm.h"

/* One id on one device. A listener on all addresses is on every device. */
struct cm_view {
	struct list_head link;
	struct ib_cm_resource resource;
};

DEFINE_MUTEX(cm_lock); /* see cm.h */
DEFINE_XARRAY_FLAGS(cm_ids, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);

/* An id that is destroyed may still have its timer waiting for the lock, so this frees it. */
static void timer_work(struct work_struct *work)
{
	struct cm_id *id = container_of(work, struct cm_id, timer.work);

	guard(mutex)(&cm_lock);
	if (!id->file) {
		/* If it was queued again meanwhile, that run is the last. */
		if (!delayed_work_pending(&id->timer))
			kfree(id);
	} else if (id->timer_runs && time_after_eq(jiffies, id->due)) {
		id->timer_runs = false;
		if (id->state == CM_RESOLVING)
			cm_go_on_resolving(id);
		else
			cm_time_out(id);
	}
}

void cm_set_timer(struct cm_id *id, unsigned long delay)
{
	id->due = jiffies + delay;
	id->timer_runs = true;
	mod_delayed_work(cm_workqueue, &id->timer, delay);
}

/* This also stops the timer. */
void cm_set_state(struct cm_id *id, enum cm_state state)
{
	u8 shown = state <= CM_REMOVED	    ? state :
		   state < CM_DISCONNECTING ? CM_CONNECTED :
					      CM_CLOSED;

	id->state = state;
	id->timer_runs = false;
	WRITE_ONCE(id->info.state, shown);
}

/* Handles go round, so that neither a user nor a peer soon meets one again. */
struct cm_id *cm_id_create(struct cm_file *file, struct net *net, struct pid *owner, u16 port_space,
			   u8 qp_type)
{
	struct cm_id *id = kzalloc(sizeof(*id), GFP_KERNEL_ACCOUNT);
	static u32 next_handle;

	lockdep_assert_held(&cm_lock);
	if (!id ||
	    xa_alloc_cyclic(&cm_ids, &id->handle, id, xa_limit_31b, &next_handle, GFP_KERNEL) < 0) {
		kfree(id);
		return NULL;
	}
	id->info.net = get_net(net);
	id->info.port_space = port_space;
	id->info.qp_type = qp_type;
	id->owner = get_pid(owner);
	id->one_family = -1;
	id->wanted_class = -1;
	id->wanted_timeout = -1;
	id->terms.receive_psn = get_random_u32() & FIELD_MAX(CM_24_BITS);
	INIT_LIST_HEAD(&id->views);
	INIT_LIST_HEAD(&id->memberships);
	INIT_DELAYED_WORK(&id->timer, timer_work);
	for (int type = 0; type < CM_EVENT_TYPES; type++)
		cm_event_init(&id->events[type], id, type);
	id->file = file;
	list_add_tail(&id->file_link, &file->ids);
	return id;
}

static void destroy_one(struct cm_id *id)
{
	cm_abandon(id);
	cm_id_detach(id);
	cm_id_hide(id, NULL);
	for (int type = 0; type < CM_EVENT_TYPES; type++)
		list_del(&id->events[type].link);
	if (id->listener)
		id->listener->backlog++;
	hlist_del_init(&id->bound);
	list_del(&id->file_link);
	xa_erase(&cm_ids, id->handle);
	mem_cgroup_put(id->memcg);
	put_pid(id->owner);
	put_net(id->info.net);

	id->file = NULL;
	mod_delayed_work(cm_workqueue, &id->timer, 0);
}

/* Requests that the user has not heard of go with their listener. */
void cm_id_destroy(struct cm_id *id)
{
	struct cm_id *other, *next;

	lockdep_assert_held(&cm_lock);
	if (id->state == CM_LISTENING || id->state == CM_REMOVED)
		list_for_each_entry_safe(other, next, &id->file->ids, file_link)
			if (other->listener == id)
				destroy_one(other);
	destroy_one(id);
}

int cm_id_show(struct cm_id *id, struct cm_port *port)
{
	struct cm_view *view = kzalloc(sizeof(*view), GFP_KERNEL_ACCOUNT);
	int err = -ENOMEM;

	if (view)
		err = ib_resource_add(&view->resource.res, port->ibdev, IB_RES_CM_ID, NULL, NULL);
	if (err) {
		kfree(view);
		return err;
	}
	view->resource.info = &id->info;
	view->resource.port = id->link.port ? port->number : 0;
	ib_resource_set_owner(&view->resource.res, id->owner);
	ib_resource_show(&view->resource.res);
	list_add(&view->link, &id->views);
	return 0;
}

/* From @port's device, or if that is NULL from all. */
void cm_id_hide(struct cm_id *id, const struct cm_port *port)
{
	struct cm_view *view, *next;

	list_for_each_entry_safe(view, next, &id->views, link) {
		if (port && view->resource.res.ibdev != port->ibdev)
			continue;
		ib_resource_hide(&view->resource.res);
		ib_resource_remove(&view->resource.res);
		list_del(&view->link);
		kfree(view);
	}
}

/* The id takes the caller's reference to @source, even if this fails. */
int cm_id_attach(struct cm_id *id, struct cm_port *port, const struct ib_gid *source)
{
	int err;

	id->link.port = port;
	id->link.source = source;
	err = cm_id_show(id, port);
	if (err)
		cm_id_detach(id);
	return err;
}

void cm_id_detach(struct cm_id *id)
{
	while (!list_empty(&id->memberships))
		cm_leave(list_first_entry(&id->memberships, struct cm_membership, link));
	if (id->link.port)
		cm_id_hide(id, id->link.port);
	hlist_del_init(&id->by_request);
	ib_gid_put(id->link.source);
	id->link = (struct cm_link){};
}
