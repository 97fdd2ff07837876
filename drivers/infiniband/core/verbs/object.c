// SPDX-License-Identifier: GPL-2.0
/*
 * The life cycle of verbs objects.
 *
 * An object holds its parents, and can be destroyed only when it has no children. Netlink sees
 * it only while it is complete.
 *
 * The card may refuse to destroy an object. A process is told so and keeps it; if there is
 * nobody to tell, its memory stays pinned (umem.c). A kernel client will free its buffers
 * whatever we say, so for its objects the card is fenced instead.
 */
#include <linux/slab.h>

#include "verbs/objects.h"
#include "verbs/umem.h"

static const struct ib_object_ops *driver_ops(const struct ib_device *ibdev,
					      enum ib_object_kind kind)
{
	static const struct ib_object_ops none;

	return ibdev->verbs->objects[kind] ?: &none;
}

static bool is_tracked(const struct ib_object *object)
{
	return object->type->resource != IB_UNTRACKED;
}

bool ib_object_is_shared(const struct ib_object *object)
{
	return object->type->unshare;
}
EXPORT_SYMBOL_GPL(ib_object_is_shared);

static void show(struct ib_object *object)
{
	if (is_tracked(object))
		ib_resource_show(&object->res);
}

static void hide(struct ib_object *object)
{
	if (is_tracked(object))
		ib_resource_hide(&object->res);
}

static struct ib_object *allocate(const struct ib_caller *caller, const struct ib_object_type *type)
{
	size_t size = max(type->size, driver_ops(caller->ibdev, type->kind)->size);
	struct ib_object *object __free(kfree) = kzalloc(size, caller->module ? GFP_KERNEL :
										GFP_KERNEL_ACCOUNT);
	int err = 0;

	if (!object)
		return ERR_PTR(-ENOMEM);
	object->type = type;
	object->kind = type->kind;
	object->ibdev = caller->ibdev;
	object->is_user = !caller->module;
	if (ib_object_is_shared(object))
		atomic_set(&object->users, 1);
	else
		object->context = caller->context;

	if (is_tracked(object))
		err = ib_resource_add(&object->res, caller->ibdev, type->resource,
				      object->context ? &object->context->object.res : NULL,
				      caller->pid, caller->module);
	return err ? ERR_PTR(err) : no_free_ptr(object);
}

static int stop(struct ib_object *object)
{
	const struct ib_object_ops *ops = driver_ops(object->ibdev, object->kind);
	int err = ops->stop ? ops->stop(object) : 0;

	/* An object that another still needs is whole. */
	object->broken = err && err != -EBUSY;
	return err;
}

/* Everything that follows stop() */
static void release(struct ib_object *object)
{
	const struct ib_object_ops *ops = driver_ops(object->ibdev, object->kind);
	struct llist_node *charge, *next;

	if (ops->cleanup)
		ops->cleanup(object);
	if (object->type->cleanup)
		object->type->cleanup(object);
	if (object->in_doubt && object->context)
		WRITE_ONCE(object->context->has_leftovers, true);
	ib_umem_drop_all(object);
	for (int i = IB_OBJECT_PARENTS; i--;)
		if (object->parents[i])
			ib_object_put(object->parents[i]);

	llist_for_each_safe(charge, next, object->charges.first)
		kfree(charge);
	if (is_tracked(object))
		ib_resource_remove(&object->res);
	kfree(object);
}

/* Destroy a hidden object, whatever the card says. */
static void discard(struct ib_object *object)
{
	const struct ib_verbs_ops *verbs = ib_verbs_of(object);

	CLASS(ib_noio, scope)(object->is_user);
	if (object->type->quiesce)
		object->type->quiesce(object);
	if (stop(object)) {
		object->broken = true;
		object->in_doubt = true;
	}
	if (object->in_doubt && !object->is_user &&
	    (object->broken || !verbs->wait_settled(object->ibdev)))
		verbs->fence(object->ibdev, "firmware may be using memory that must be freed");
	release(object);
}

/* Make all of @count objects from one request, or none. */
int ib_objects_create(const struct ib_caller *caller, const struct ib_object_type *type,
		      const void *request, struct ib_object **objects, u32 count)
{
	u32 begun = 0;
	int err = 0;

	CLASS(ib_noio, scope)(!caller->module);
	while (begun < count && !err) {
		objects[begun] = allocate(caller, type);
		if (IS_ERR(objects[begun]))
			err = PTR_ERR(objects[begun]);
		else
			err = type->build(objects[begun++], caller, request);
	}
	if (!err && type->build_batch)
		err = type->build_batch(objects, count);

	for (u32 i = 0; i < begun; i++) {
		if (err)
			discard(objects[i]);
		else
			show(objects[i]);
	}
	return err;
}

/**
 * ib_object_create() - make an object of any type
 * @caller: its owner
 * @type: its type
 * @request: for the type's build()
 *
 * Context: Sleeps.
 * Return: the object, or an error pointer.
 */
void *ib_object_create(const struct ib_caller *caller, const struct ib_object_type *type,
		       const void *request)
{
	struct ib_object *object;
	int err = ib_objects_create(caller, type, request, &object, 1);

	return err ? ERR_PTR(err) : object;
}
EXPORT_SYMBOL_GPL(ib_object_create);

/**
 * ib_object_destroy() - destroy a PD, CQ, SRQ, QP or memory region
 * @object: It must have no children, and nobody may be using it. NULL and error pointers
 *	are ignored.
 *
 * This cannot fail. Afterwards the card no longer touches the kernel's memory on the object's
 * behalf. A QP's outstanding requests are dropped without a completion, unless it was
 * drained first.
 *
 * Context: Sleeps. Not from the callback of a completion.
 */
void ib_object_destroy(void *object)
{
	if (IS_ERR_OR_NULL(object) || WARN_ON(ib_object_is_busy(object)))
		return;
	hide(object);
	discard(object);
}
EXPORT_SYMBOL_GPL(ib_object_destroy);

static int try_destroy_hidden(struct ib_object *object)
{
	int err = stop(object);

	if (err)
		show(object);
	else
		release(object);
	return err;
}

/* For a process, which must learn that its memory is still in use if the card refuses. */
int ib_object_try_destroy(struct ib_object *object)
{
	hide(object);
	return try_destroy_hidden(object);
}
EXPORT_SYMBOL_GPL(ib_object_try_destroy);

static void begin_to_stop(struct ib_object **objects, u32 count)
{
	for (u32 i = 0; i < count; i++)
		hide(objects[i]);
	if (count)
		ib_verbs_of(objects[0])->stop_many(objects, count);
}

/* ib_object_destroy() for several objects of one device, whose commands then overlap */
void ib_objects_destroy(struct ib_object **objects, u32 count)
{
	begin_to_stop(objects, count);
	for (u32 i = 0; i < count; i++)
		discard(objects[i]);
}
EXPORT_SYMBOL_GPL(ib_objects_destroy);

/* Likewise for ib_object_try_destroy(). Returns a bit for each object that has gone. */
unsigned long ib_objects_try_destroy(struct ib_object **objects, u32 count)
{
	unsigned long gone = 0;

	begin_to_stop(objects, count);
	for (u32 i = 0; i < count; i++)
		if (!try_destroy_hidden(objects[i]))
			gone |= BIT(i);
	return gone;
}
EXPORT_SYMBOL_GPL(ib_objects_try_destroy);

/* Undo ib_object_get(). This may sleep, since a shared object goes with its last user. */
void ib_object_put(struct ib_object *object)
{
	struct mutex *shared_lock = &object->ibdev->objects->shared_lock;

	if (!ib_object_is_shared(object)) {
		/* Pairs with the acquire in ib_object_is_busy(). */
		atomic_dec_return_release(&object->users);
	} else if (atomic_dec_and_mutex_lock(&object->users, shared_lock)) {
		object->type->unshare(object);
		mutex_unlock(shared_lock);
		ib_object_destroy(object);
	}
}
EXPORT_SYMBOL_GPL(ib_object_put);

/**
 * ib_object_adopt() - keep an object busy for as long as a new one lives
 * @child: the object that is being built
 * @parent: what the request names, which its caller keeps alive; or NULL
 * @role: what @parent is to @child, for the reason of a refusal
 *
 * Return: 0, or -EINVAL if @parent is missing or cannot serve @child's owner.
 */
int ib_object_adopt(struct ib_object *child, void *parent, const char *role)
{
	struct ib_object *object = parent;

	if (!object)
		return ib_refuse(child->ibdev, -EINVAL, "the request names no %s", role);
	if (object->ibdev != child->ibdev || object->is_user != child->is_user)
		return ib_refuse(child->ibdev, -EINVAL, "the %s is of another device or owner",
				 role);

	for (int i = 0; i < IB_OBJECT_PARENTS; i++) {
		if (!child->parents[i]) {
			ib_object_get(object);
			child->parents[i] = object;
			return 0;
		}
	}
	WARN_ON_ONCE(1);
	return -EINVAL;
}
EXPORT_SYMBOL_GPL(ib_object_adopt);

/**
 * ib_object_charge() - make a process's memory cgroup pay for the card's use of host memory
 * @object: the charge lasts as long as this; the kernel's objects pay nothing
 * @size: in bytes
 *
 * Linux lets a module charge only for what it allocates. So this sets as much memory aside.
 *
 * Context: Sleeps, in the process that pays. Calls for one object may overlap.
 * Return: 0 or -ENOMEM.
 */
int ib_object_charge(struct ib_object *object, size_t size)
{
	/* At the cgroup's limit, fail the verb rather than kill a process. */
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;

	if (!object->is_user)
		return 0;
	for (size_t done = 0; done < size; done += PAGE_SIZE) {
		struct llist_node *charge;

		charge = kmalloc(clamp(size - done, sizeof(*charge), PAGE_SIZE), gfp);
		if (!charge)
			return -ENOMEM;
		llist_add(charge, &object->charges);
	}
	return 0;
}
EXPORT_SYMBOL_GPL(ib_object_charge);
