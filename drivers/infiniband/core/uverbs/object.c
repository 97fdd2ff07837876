// SPDX-License-Identifier: GPL-2.0
/*
 * The handles by which a context names its objects.
 *
 * A verb that makes an object takes a handle first, and the object appears under it last. A call
 * that uses an object holds a reference to it, so it can be destroyed only when it has no users.
 * To destroy it, a call claims its handle, which hides it from other calls.
 *
 * XRC domains and targets belong to no context. Each handle to one is a reference.
 */
#include <linux/capability.h>
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <rdma/ib_cgroup.h>
#include <rdma/ib_driver.h>

#include "uverbs.h"

/* The calling process, without its rights, which few verbs need; see uverbs_rights(). */
struct ib_caller uverbs_caller(struct uverbs_context *ctx, const struct uverbs_udata *udata)
{
	return (struct ib_caller){
		.ibdev = ctx->ibdev,
		.context = ctx->context,
		/* The process and not the thread, which may end long before. */
		.pid = task_tgid(current),
		.udata = udata,
		.net = current->nsproxy->net_ns,
	};
}

/* Most requests do not need what they are told of here, so the lack of it is not audited. */
u32 uverbs_rights(void)
{
	u32 rights = 0;

	if (ns_capable_noaudit(&init_user_ns, CAP_NET_RAW))
		rights |= IB_RIGHT_NET_RAW;
	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_RAWIO))
		rights |= IB_RIGHT_SYS_RAWIO;
	return rights;
}
EXPORT_SYMBOL_GPL(uverbs_rights);

/* The context of a call that needs one */
struct ib_context *uverbs_ib_context(const struct uverbs_context *ctx)
{
	return ctx->context;
}
EXPORT_SYMBOL_GPL(uverbs_ib_context);

/**
 * uverbs_context_of() - the open file that an object belongs to
 * @object: one that is in a user context, and so is not shared
 *
 * Return: that file's context.
 */
struct uverbs_context *uverbs_context_of(const struct ib_object *object)
{
	const struct uverbs_object *uobj = object->context->object.data;

	return uobj->ctx;
}
EXPORT_SYMBOL_GPL(uverbs_context_of);

static enum rdmacg_resource_type cgroup_resource(const struct uverbs_object *uobj)
{
	return uobj->kind == IB_OBJ_CONTEXT ? RDMACG_RESOURCE_HCA_HANDLE :
					      RDMACG_RESOURCE_HCA_OBJECT;
}

/**
 * uverbs_create_begin() - take a handle for a new object
 * @new: needs no initialising
 * @ctx: the caller's context
 * @kind: of the object
 * @udata: the provider library's part of the verb, if it has one
 *
 * No call finds the handle yet. Unless this fails, uverbs_create_end() must follow.
 *
 * Return: 0, -ENOMEM, or -EAGAIN at the rdma cgroup's limit.
 */
int uverbs_create_begin(struct uverbs_create *new, struct uverbs_context *ctx,
			enum ib_object_kind kind, const struct uverbs_udata *udata)
{
	size_t size = struct_size_t(struct uverbs_object, completions, kind == IB_OBJ_CQ);
	struct uverbs_object *uobj __free(kfree) = kzalloc(size, GFP_KERNEL_ACCOUNT);
	int err;

	if (!uobj)
		return -ENOMEM;
	uobj->ctx = ctx;
	uobj->kind = kind;
	INIT_LIST_HEAD(&uobj->link);

	err = ib_cgroup_charge(ctx->ibdev, &uobj->cgroup, cgroup_resource(uobj));
	if (err)
		return ib_refuse(ctx->ibdev, err, "the rdma cgroup allows no more");
	err = xa_alloc(&ctx->handles, &uobj->handle, NULL, xa_limit_31b, GFP_KERNEL_ACCOUNT);
	if (err) {
		ib_cgroup_uncharge(ctx->ibdev, uobj->cgroup, cgroup_resource(uobj));
		return err;
	}

	*new = (struct uverbs_create){ .caller = uverbs_caller(ctx, udata),
				       .handle = uobj->handle };
	new->uobj = no_free_ptr(uobj);
	return 0;
}
EXPORT_SYMBOL_GPL(uverbs_create_begin);

/* Its object has gone. @read receives the number of events that userspace took. */
static void release(struct uverbs_object *uobj, struct ib_uverbs_destroy_cq_resp *read)
{
	struct uverbs_context *ctx = uobj->ctx;

	xa_lock(&ctx->handles);
	if (uobj->xrcd)
		uobj->xrcd->children--;
	list_del(&uobj->link);
	__xa_erase(&ctx->handles, uobj->handle);
	xa_unlock(&ctx->handles);

	read->async_events_reported = uverbs_source_detach(&uobj->events);
	if (uobj->kind == IB_OBJ_CQ)
		read->comp_events_reported = uverbs_source_detach(uobj->completions);
	ib_cgroup_uncharge(ctx->ibdev, uobj->cgroup, cgroup_resource(uobj));
	kfree(uobj);
}

static void drop_shared(struct uverbs_object *uobj)
{
	if (uobj->events.file)
		ib_object_unlisten(uobj->object, &uobj->listener);
	ib_object_put(uobj->object);
}

/* For when there is nobody to tell if the card refuses */
static void discard(struct uverbs_object *uobj)
{
	struct ib_uverbs_destroy_cq_resp read;

	if (uobj->object && ib_object_is_shared(uobj->object))
		drop_shared(uobj);
	else
		ib_object_destroy(uobj->object);
	release(uobj, &read);
}

static struct uverbs_object *find(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle)
{
	struct uverbs_object *uobj;

	lockdep_assert_held(&ctx->handles.xa_lock);
	if (handle > S64_MAX)
		return ERR_PTR(-EINVAL);
	uobj = xa_load(&ctx->handles, handle);
	if (!uobj)
		return ERR_PTR(-ENOENT);
	return uobj->kind == kind || kind == IB_OBJ_KINDS ? uobj : ERR_PTR(-EINVAL);
}

/* With a @child, an XRC domain's handle stays until that one has gone. */
static struct ib_object *get(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle,
			     struct uverbs_object *child)
{
	struct uverbs_object *uobj;

	guard(spinlock)(&ctx->handles.xa_lock);
	uobj = find(ctx, kind, handle);
	if (IS_ERR(uobj))
		return ERR_PTR(ib_refuse(ctx->ibdev, -EINVAL,
					 "handle %llu names no object of the right kind", handle));
	if (uobj->object->broken)
		return ERR_PTR(-EIO);

	if (child && kind == IB_OBJ_XRCD) {
		child->xrcd = uobj;
		uobj->children++;
	}
	ib_object_get(uobj->object);
	return uobj->object;
}

/**
 * uverbs_object_get() - find an object, and keep it from being destroyed
 * @ctx: the caller's context
 * @kind: the kind that the caller needs
 * @handle: from userspace
 *
 * Return: the object, for ib_object_put(), or an error pointer: -EINVAL if @handle names none
 * of that kind, or -EIO if the card has failed to destroy it, which is all that is left to do.
 */
void *uverbs_object_get(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle)
{
	return get(ctx, kind, handle, NULL);
}
EXPORT_SYMBOL_GPL(uverbs_object_get);

/* The same for an object of any kind */
struct ib_object *uverbs_object_get_any(struct uverbs_context *ctx, u64 handle)
{
	return get(ctx, IB_OBJ_KINDS, handle, NULL);
}
EXPORT_SYMBOL_GPL(uverbs_object_get_any);

/**
 * uverbs_create_parent() - find an object that a new one's request names
 * @new: the verb, which holds the object until it ends
 * @kind: the object's kind
 * @handle: from userspace
 *
 * Return: the object; or NULL if the request leaves it out, or if @new has an error now.
 */
void *uverbs_create_parent(struct uverbs_create *new, enum ib_object_kind kind, u64 handle)
{
	struct ib_object *parent;

	if (new->err || handle == UVERBS_NONE)
		return NULL;
	parent = get(new->uobj->ctx, kind, handle, new->uobj);
	new->err = PTR_ERR_OR_ZERO(parent);
	if (new->err)
		return NULL;
	new->parents[new->num_parents++] = parent;
	return parent;
}
EXPORT_SYMBOL_GPL(uverbs_create_parent);

/* Send a new queue's asynchronous events to @fd, or if that is UVERBS_NONE to the default file. */
void uverbs_create_events(struct uverbs_create *new, u64 fd, u64 user_handle)
{
	if (!new->err)
		new->err = uverbs_source_attach(new->uobj->ctx, &new->uobj->events,
						UVERBS_ASYNC_FILE, fd, user_handle);
}

static void queue_event(struct ib_listener *listener, enum ib_event_type type)
{
	uverbs_source_raise(&container_of(listener, struct uverbs_object, listener)->events, type);
}

/**
 * uverbs_create_set() - take the core's answer to a request for an object
 * @new: the verb
 * @object: the new object, or an error pointer
 *
 * Return: @object, or NULL with its error in @new.
 */
void *uverbs_create_set(struct uverbs_create *new, void *object)
{
	struct uverbs_object *uobj = new->uobj;

	new->err = PTR_ERR_OR_ZERO(object);
	if (new->err)
		return NULL;

	uobj->object = object;
	if (!ib_object_is_shared(uobj->object) && !uobj->object->data)
		uobj->object->data = uobj;
	if (uobj->events.file) {
		uobj->listener.event = queue_event;
		ib_object_listen(uobj->object, &uobj->listener);
	}
	return object;
}
EXPORT_SYMBOL_GPL(uverbs_create_set);

/* Let calls find an object that is new or claimed. */
void uverbs_object_unclaim(struct uverbs_object *uobj)
{
	struct uverbs_context *ctx = uobj->ctx;

	xa_lock(&ctx->handles);
	if (list_empty(&uobj->link))
		list_add(&uobj->link, &ctx->objects);
	__xa_store(&ctx->handles, uobj->handle, uobj, 0); /* reserved: cannot fail */
	xa_unlock(&ctx->handles);
}

/**
 * uverbs_create_end() - publish a new object, or undo it
 * @new: the verb
 * @err: how its reply to userspace has gone
 *
 * Either way the caller must not touch the object again, since another thread may
 * destroy it at once.
 *
 * Return: the verb's first error, or 0.
 */
int uverbs_create_end(struct uverbs_create *new, int err)
{
	while (new->num_parents)
		ib_object_put(new->parents[--new->num_parents]);

	err = new->err ?: err;
	if (err)
		discard(new->uobj);
	else
		uverbs_object_unclaim(new->uobj);
	return err;
}
EXPORT_SYMBOL_GPL(uverbs_create_end);

/* A whole method, for a driver's object that is built from @call and answers with its handle */
int uverbs_create_simply(struct uverbs_context *ctx, const struct uverbs_call *call,
			 const struct ib_object_type *type, u16 handle_id)
{
	struct uverbs_create new;
	int err = uverbs_create_begin(&new, ctx, type->kind, NULL);

	if (err)
		return err;
	if (uverbs_create_set(&new, ib_object_create(&new.caller, type, call)))
		err = uverbs_put_handle(call, handle_id, new.handle);
	return uverbs_create_end(&new, err);
}
EXPORT_SYMBOL_GPL(uverbs_create_simply);

/* uverbs_create_end(), under the handle of @old, which is claimed. On an error @old stays. */
int uverbs_create_replace(struct uverbs_create *new, struct uverbs_object *old, int err)
{
	struct ib_uverbs_destroy_cq_resp read;

	if (!err)
		err = ib_object_try_destroy(old->object);
	if (err) {
		uverbs_object_unclaim(old);
	} else {
		swap(old->handle, new->uobj->handle);
		release(old, &read);
	}
	return uverbs_create_end(new, err);
}

static bool is_busy(const struct uverbs_object *uobj)
{
	return ib_object_is_shared(uobj->object) ? uobj->children : ib_object_is_busy(uobj->object);
}

/*
 * Take a handle for the caller alone. Gives -ENOENT if the context has no such
 * handle, -EINVAL if that is out of range or of another kind, or -EBUSY.
 */
struct uverbs_object *uverbs_object_claim(struct uverbs_context *ctx, enum ib_object_kind kind,
					  u64 handle)
{
	struct uverbs_object *uobj;

	guard(spinlock)(&ctx->handles.xa_lock);
	uobj = find(ctx, kind, handle);
	if (IS_ERR(uobj))
		return uobj;
	if (is_busy(uobj))
		return ERR_PTR(ib_refuse(ctx->ibdev, -EBUSY,
					 "other objects or calls still use handle %llu", handle));
	__xa_store(&ctx->handles, handle, XA_ZERO_ENTRY, 0);
	return uobj;
}

/* @uobj is claimed. If the card refuses, it stays, and userspace learns of that. */
int uverbs_object_destroy(struct uverbs_object *uobj, struct ib_uverbs_destroy_cq_resp *read)
{
	int err = 0;

	if (ib_object_is_shared(uobj->object))
		drop_shared(uobj);
	else
		err = ib_object_try_destroy(uobj->object);

	if (err)
		uverbs_object_unclaim(uobj);
	else
		release(uobj, read);
	return err;
}

/* Unless @insist, an object stays if the card refuses. Returns false if all have stayed. */
static bool destroy_batch(struct uverbs_object **batch, u32 count, bool insist)
{
	struct ib_object *objects[IB_OBJECT_BATCH];
	struct ib_uverbs_destroy_cq_resp read;
	unsigned long gone = BIT(count) - 1, i;

	for (i = 0; i < count; i++)
		objects[i] = batch[i]->object;
	if (insist)
		ib_objects_destroy(objects, count);
	else
		gone = ib_objects_try_destroy(objects, count);
	for_each_set_bit(i, &gone, count)
		release(batch[i], &read);
	cond_resched();
	return gone;
}

/* Returns false if none has gone. */
static bool destroy_unused(struct uverbs_context *ctx, bool insist)
{
	struct uverbs_object *batch[IB_OBJECT_BATCH], *uobj, *next;
	bool progress = false;
	u32 count = 0;

	list_for_each_entry_safe(uobj, next, &ctx->objects, link) {
		if (uobj->kind == IB_OBJ_CONTEXT || is_busy(uobj))
			continue;
		if (ib_object_is_shared(uobj->object)) {
			discard(uobj);
			progress = true;
		} else {
			batch[count++] = uobj;
		}
		if (count == ARRAY_SIZE(batch)) {
			progress |= destroy_batch(batch, count, insist);
			count = 0;
		}
	}
	return destroy_batch(batch, count, insist) || progress;
}

/* No call may be running on @ctx. Each pass frees the next generation of parents. */
void uverbs_objects_destroy_all(struct uverbs_context *ctx)
{
	while (!list_empty(&ctx->objects) && ctx->context->has_hidden_parents &&
	       destroy_unused(ctx, false))
		;
	while (destroy_unused(ctx, true))
		;
	/* Only the context's own handle is left, if it has one. */
	while (!list_empty(&ctx->objects))
		discard(list_first_entry(&ctx->objects, struct uverbs_object, link));
	xa_destroy(&ctx->handles);
}
