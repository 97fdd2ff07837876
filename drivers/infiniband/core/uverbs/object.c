// SPDX-License-Identifier: GPL-2.0
/*
 * The life cycle of objects, and the handles by which a context names them.
 *
 * An object takes its handle first, and appears under it last. It counts its
 * children and the calls that are using it, and can be destroyed only when there
 * are none. To destroy it, a call claims it, which hides it from other calls.
 *
 * XRC domains and targets belong to no context. Each context that opens one gets
 * an alias, which is the shared object's child. The last child takes it along.
 */
#include <linux/slab.h>
#include <rdma/ib_cgroup.h>

#include "memory.h"

#define UNTRACKED IB_RES_TYPES

static const struct {
	size_t size;
	enum ib_resource_type resource;
	void (*cleanup)(struct ib_object *object);
} kinds[IB_OBJ_KINDS] = {
	[IB_OBJ_CONTEXT] = { sizeof(struct ib_object), IB_RES_CTX },
	[IB_OBJ_PD] = { sizeof(struct ib_pd), IB_RES_PD },
	[IB_OBJ_MR] = { sizeof(struct ib_mr), IB_RES_MR },
	[IB_OBJ_MW] = { sizeof(struct ib_mw), UNTRACKED },
	[IB_OBJ_CQ] = { sizeof(struct ib_cq), IB_RES_CQ },
	[IB_OBJ_SRQ] = { sizeof(struct ib_srq), IB_RES_SRQ },
	[IB_OBJ_QP] = { sizeof(struct ib_qp), IB_RES_QP, uverbs_qp_cleanup },
	[IB_OBJ_AH] = { sizeof(struct ib_ah), UNTRACKED, uverbs_ah_cleanup },
	[IB_OBJ_XRCD] = { sizeof(struct ib_xrcd), UNTRACKED, uverbs_xrcd_cleanup },
	[IB_OBJ_MEMBERSHIP] = { sizeof(struct ib_membership), UNTRACKED,
				uverbs_membership_cleanup },
	[IB_OBJ_WQ] = { sizeof(struct ib_wq), UNTRACKED },
	[IB_OBJ_IND_TABLE] = { sizeof(struct ib_ind_table), UNTRACKED, uverbs_wq_table_cleanup },
	[IB_OBJ_FLOW] = { sizeof(struct ib_flow), UNTRACKED },
	[IB_OBJ_ALIAS] = { sizeof(struct ib_object), UNTRACKED },
	[IB_OBJ_DRIVER] = { sizeof(struct ib_object), UNTRACKED },
};

static const struct uverbs_object_ops *driver_ops(const struct ib_device *ibdev,
						  enum ib_object_kind kind)
{
	static const struct uverbs_object_ops none;

	return ibdev->uverbs->objects[kind] ?: &none;
}

static bool is_tracked(const struct ib_object *object)
{
	return kinds[object->kind].resource != UNTRACKED;
}

static enum rdmacg_resource_type cgroup_resource(const struct ib_object *object)
{
	return object->kind == IB_OBJ_CONTEXT ? RDMACG_RESOURCE_HCA_HANDLE :
						RDMACG_RESOURCE_HCA_OBJECT;
}

static struct ib_object *allocate(struct uverbs_context *ctx, enum ib_object_kind kind,
				  struct ib_object *context)
{
	size_t size = max(kinds[kind].size, driver_ops(ctx->ibdev, kind)->size);
	struct ib_object *object __free(kfree) = kzalloc(size, GFP_KERNEL_ACCOUNT);
	int err = 0;

	if (!object)
		return ERR_PTR(-ENOMEM);
	object->kind = kind;
	object->ibdev = ctx->ibdev;
	object->udev = ctx->udev;
	object->context = context;
	INIT_LIST_HEAD(&object->link);
	INIT_LIST_HEAD(&object->aliases);
	if (is_tracked(object))
		err = ib_resource_add(&object->res, ctx->ibdev, kinds[kind].resource,
				      context ? &context->res : NULL, NULL);
	return err ? ERR_PTR(err) : no_free_ptr(object);
}

static void deallocate(struct ib_object *object)
{
	struct llist_node *charge, *next;

	llist_for_each_safe(charge, next, object->charges.first)
		kfree(charge);
	if (is_tracked(object))
		ib_resource_remove(&object->res);
	kfree(object);
}

/* The caller has the only reference. */
void *uverbs_object_alloc_shared(struct uverbs_context *ctx, enum ib_object_kind kind)
{
	struct ib_object *object = allocate(ctx, kind, NULL);

	if (!IS_ERR(object))
		atomic_set(&object->users, 1);
	return object;
}

/**
 * uverbs_object_alloc() - start an object
 * @ctx: its context
 * @kind: its kind
 *
 * It has its handle at once, but no call finds it before uverbs_object_finish().
 *
 * Return: the zeroed object, or an error pointer: -EAGAIN at the cgroup's limit.
 */
void *uverbs_object_alloc(struct uverbs_context *ctx, enum ib_object_kind kind)
{
	struct ib_object *object = allocate(ctx, kind, ctx->object);
	int err;

	if (IS_ERR(object))
		return object;
	object->ctx = ctx;
	err = ib_cgroup_charge(ctx->ibdev, &object->cgroup, cgroup_resource(object));
	if (err)
		goto free;
	err = xa_alloc(&ctx->handles, &object->handle, NULL, xa_limit_31b, GFP_KERNEL_ACCOUNT);
	if (!err)
		return object;

	ib_cgroup_uncharge(ctx->ibdev, object->cgroup, cgroup_resource(object));
free:
	deallocate(object);
	return ERR_PTR(err);
}
EXPORT_SYMBOL_GPL(uverbs_object_alloc);

/**
 * uverbs_object_charge() - make the caller's memory cgroup pay for the card's use of host memory
 * @object: the charge lasts as long as this
 * @size: in bytes
 *
 * Linux lets a module charge only for what it allocates. So this sets as much memory aside.
 *
 * Context: Sleeps. Calls for one object may overlap.
 * Return: 0 or -ENOMEM.
 */
int uverbs_object_charge(struct ib_object *object, size_t size)
{
	/* At the cgroup's limit, fail the verb rather than kill a process. */
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;

	for (size_t done = 0; done < size; done += PAGE_SIZE) {
		struct llist_node *charge;

		charge = kmalloc(clamp(size - done, sizeof(*charge), PAGE_SIZE), gfp);
		if (!charge)
			return -ENOMEM;
		llist_add(charge, &object->charges);
	}
	return 0;
}
EXPORT_SYMBOL_GPL(uverbs_object_charge);

static void leave_context(struct ib_object *object)
{
	struct uverbs_context *ctx = object->ctx;

	if (object->kind == IB_OBJ_ALIAS) {
		spin_lock_irq(&object->udev->event_lock);
		list_del(&object->aliases);
		spin_unlock_irq(&object->udev->event_lock);
	}
	xa_lock(&ctx->handles);
	list_del(&object->link);
	__xa_erase(&ctx->handles, object->handle);
	xa_unlock(&ctx->handles);
	ib_cgroup_uncharge(object->ibdev, object->cgroup, cgroup_resource(object));
}

/* Everything that follows stop(). @read receives the number of events that userspace took. */
static void release(struct ib_object *object, struct ib_uverbs_destroy_cq_resp *read)
{
	const struct uverbs_object_ops *ops = driver_ops(object->ibdev, object->kind);

	if (ops->cleanup)
		ops->cleanup(object);
	if (kinds[object->kind].cleanup)
		kinds[object->kind].cleanup(object);
	if (object->ctx)
		leave_context(object);

	read->async_events_reported = uverbs_source_detach(&object->events);
	if (object->kind == IB_OBJ_CQ) {
		struct ib_cq *cq = container_of(object, struct ib_cq, object);

		read->comp_events_reported = uverbs_source_detach(&cq->completions);
	}

	uverbs_release_buffers(object);
	for (int i = IB_OBJECT_PARENTS; i--;)
		if (object->parents[i])
			uverbs_object_put(object->parents[i]);
	deallocate(object);
}

static int stop(struct ib_object *object)
{
	const struct uverbs_object_ops *ops = driver_ops(object->ibdev, object->kind);

	return ops->stop ? ops->stop(object) : 0;
}

/* For when there is nobody to tell if the card refuses. The object is hidden. */
static void discard(struct ib_object *object)
{
	struct ib_uverbs_destroy_cq_resp read;

	object->broken = stop(object);
	object->in_doubt |= object->broken;
	release(object, &read);
}

static void hide(struct ib_object *object)
{
	if (is_tracked(object))
		ib_resource_hide(&object->res);
}

/* Let calls and netlink find an object that is new or claimed. */
void uverbs_object_unclaim(struct ib_object *object)
{
	struct uverbs_context *ctx = object->ctx;

	if (is_tracked(object))
		ib_resource_show(&object->res);
	xa_lock(&ctx->handles);
	if (list_empty(&object->link))
		list_add(&object->link, &ctx->objects);
	__xa_store(&ctx->handles, object->handle, object, 0); /* reserved: cannot fail */
	xa_unlock(&ctx->handles);
}

/**
 * uverbs_object_finish() - publish a new object, or undo it
 * @object: from uverbs_object_alloc()
 * @err: how the verb has gone, its reply to userspace included
 *
 * Either way the caller must not touch @object again, since another thread may
 * destroy it at once.
 *
 * Return: @err.
 */
int uverbs_object_finish(struct ib_object *object, int err)
{
	if (err)
		discard(object);
	else
		uverbs_object_unclaim(object);
	return err;
}
EXPORT_SYMBOL_GPL(uverbs_object_finish);

/* The object that an alias stands for. Any other object stands for itself. */
struct ib_object *uverbs_object_target(struct ib_object *object)
{
	return object->kind == IB_OBJ_ALIAS ? object->parents[0] : object;
}

static struct ib_object *find(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle)
{
	struct ib_object *object;

	lockdep_assert_held(&ctx->handles.xa_lock);
	if (handle > S64_MAX)
		return ERR_PTR(-EINVAL);
	object = xa_load(&ctx->handles, handle);
	if (!object)
		return ERR_PTR(-ENOENT);
	return uverbs_object_target(object)->kind == kind ? object : ERR_PTR(-EINVAL);
}

/**
 * uverbs_object_get() - keep an object from being destroyed
 * @ctx: the caller's context
 * @kind: the kind that the caller needs; an XRC object comes as its alias
 * @handle: from userspace
 *
 * Return: the object, or an error pointer: -EINVAL if @handle names none of that
 * kind, or -EIO if the card has failed to destroy it, which is all that is left to do.
 */
void *uverbs_object_get(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle)
{
	struct ib_object *object;

	xa_lock(&ctx->handles);
	object = find(ctx, kind, handle);
	if (IS_ERR(object))
		object = ERR_PTR(-EINVAL);
	else if (object->broken)
		object = ERR_PTR(-EIO);
	else
		atomic_inc(&object->users);
	xa_unlock(&ctx->handles);
	return object;
}
EXPORT_SYMBOL_GPL(uverbs_object_get);

/**
 * uverbs_object_put() - undo uverbs_object_get()
 * @object: the object
 *
 * Context: May sleep.
 */
void uverbs_object_put(struct ib_object *object)
{
	struct uverbs_device *udev = object->udev;

	if (object->ctx) {
		/* What the caller did comes before a claim that sees no users. */
		atomic_dec_return_release(&object->users);
	} else if (atomic_dec_and_mutex_lock(&object->users, &udev->shared_lock)) {
		uverbs_xrc_unlist(object);
		mutex_unlock(&udev->shared_lock);
		discard(object);
	}
}
EXPORT_SYMBOL_GPL(uverbs_object_put);

/* @child takes over a reference that the caller has. */
static void add_parent(struct ib_object *child, struct ib_object *parent)
{
	for (int i = 0; i < IB_OBJECT_PARENTS; i++) {
		if (!child->parents[i]) {
			child->parents[i] = parent;
			return;
		}
	}
	WARN_ON_ONCE(1);
}

/* The caller must be keeping @parent alive. */
void uverbs_object_hold(struct ib_object *child, struct ib_object *parent)
{
	atomic_inc(&parent->users);
	add_parent(child, parent);
}

/**
 * uverbs_object_adopt() - keep an object busy for as long as a new one lives
 * @child: the new object
 * @kind: the kind of the parent
 * @handle: the parent's handle in the child's context
 *
 * Return: the parent, never an alias, or an error as from uverbs_object_get().
 */
void *uverbs_object_adopt(struct ib_object *child, enum ib_object_kind kind, u64 handle)
{
	struct ib_object *parent = uverbs_object_get(child->ctx, kind, handle);

	if (IS_ERR(parent))
		return parent;
	add_parent(child, parent);
	return uverbs_object_target(parent);
}
EXPORT_SYMBOL_GPL(uverbs_object_adopt);

/* @alias has no parent yet. It takes the caller's reference to @shared, and gets its events. */
void uverbs_object_alias(struct ib_object *alias, struct ib_object *shared)
{
	add_parent(alias, shared);
	spin_lock_irq(&alias->udev->event_lock);
	list_add_tail(&alias->aliases, &shared->aliases);
	spin_unlock_irq(&alias->udev->event_lock);
}

/*
 * Take an object for the caller alone. Gives -ENOENT if the context has no such
 * handle, -EINVAL if that is out of range or of another kind, or -EBUSY.
 */
struct ib_object *uverbs_object_claim(struct uverbs_context *ctx, enum ib_object_kind kind,
				      u64 handle)
{
	struct ib_object *object;

	xa_lock(&ctx->handles);
	object = find(ctx, kind, handle);
	if (!IS_ERR(object) && atomic_read_acquire(&object->users))
		object = ERR_PTR(-EBUSY);
	if (!IS_ERR(object))
		__xa_store(&ctx->handles, handle, XA_ZERO_ENTRY, 0);
	xa_unlock(&ctx->handles);

	if (!IS_ERR(object))
		hide(object);
	return object;
}

static int stop_claimed(struct ib_object *object)
{
	int err = stop(object);

	object->broken = err;
	if (err)
		uverbs_object_unclaim(object);
	return err;
}

/* If the card refuses, the object stays, and userspace learns that its memory is still in use. */
int uverbs_object_destroy_claimed(struct ib_object *object, struct ib_uverbs_destroy_cq_resp *read)
{
	int err = stop_claimed(object);

	if (!err)
		release(object, read);
	return err;
}

/* Finish @new under the handle of @old, which is claimed. On an error, @old stays instead. */
int uverbs_object_replace(struct ib_object *old, struct ib_object *new, int err)
{
	struct ib_uverbs_destroy_cq_resp read;

	if (err)
		uverbs_object_unclaim(old);
	else
		err = stop_claimed(old);
	if (!err) {
		swap(old->handle, new->handle);
		release(old, &read);
	}
	return uverbs_object_finish(new, err);
}

static void discard_many(struct ib_object **objects, u32 count)
{
	if (count)
		objects[0]->ibdev->uverbs->stop_many(objects, count);
	for (u32 i = 0; i < count; i++)
		discard(objects[i]);
	cond_resched();
}

/* Returns false if there was none. */
static bool discard_unused(struct uverbs_context *ctx)
{
	struct ib_object *batch[UVERBS_STOP_BATCH], *object, *next;
	bool found = false;
	u32 count = 0;

	list_for_each_entry_safe(object, next, &ctx->objects, link) {
		if (object == ctx->object || atomic_read(&object->users))
			continue;
		found = true;
		hide(object);
		batch[count++] = object;
		if (count == ARRAY_SIZE(batch)) {
			discard_many(batch, count);
			count = 0;
		}
	}
	discard_many(batch, count);
	return found;
}

/* No call may be running on @ctx. Each pass frees the next generation of parents. */
void uverbs_objects_destroy_all(struct uverbs_context *ctx)
{
	struct ib_object *object, *next;

	while (discard_unused(ctx))
		;
	list_for_each_entry_safe(object, next, &ctx->objects, link) {
		hide(object);
		discard(object);
	}
	xa_destroy(&ctx->handles);
}
