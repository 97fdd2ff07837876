// SPDX-License-Identifier: GPL-2.0
/* Handles: the numbers by which a context names its objects. */
#include "uverbs.h"

/**
 * uverbs_object_publish() - give a finished object a handle
 * @ctx: its context
 * @object: the object
 * @handle: the argument that takes the handle to userspace
 *
 * This must be a method's last step, after its other outputs. From the moment
 * that it succeeds, another thread may destroy the object.
 *
 * Return: 0, or an error with the object still the caller's to destroy.
 */
int uverbs_object_publish(struct uverbs_context *ctx, struct uverbs_object *object,
			  const struct uverbs_arg *handle)
{
	u32 id;
	int err = xa_alloc(&ctx->objects, &id, NULL, xa_limit_31b, GFP_KERNEL_ACCOUNT);

	if (err)
		return err;
	err = uverbs_put_handle(handle, id);
	if (err)
		xa_release(&ctx->objects, id);
	else
		xa_store(&ctx->objects, id, object, GFP_KERNEL); /* reserved: cannot fail */
	return err;
}
EXPORT_SYMBOL_GPL(uverbs_object_publish);

/**
 * uverbs_object_destroy() - destroy the object that a handle names
 * @ctx: the caller's context
 * @type: the type that the caller's verb applies to
 * @handle: from userspace
 *
 * Return: 0, -ENOENT if the context has no such handle, or -EINVAL if it is
 * out of range or names another type.
 */
int uverbs_object_destroy(struct uverbs_context *ctx, const struct uverbs_object_type *type,
			  u64 handle)
{
	struct uverbs_object *object;
	int err = 0;

	if (handle > S64_MAX)
		return -EINVAL;

	xa_lock(&ctx->objects);
	object = xa_load(&ctx->objects, handle);
	if (!object)
		err = -ENOENT;
	else if (object->type != type)
		err = -EINVAL;
	else
		__xa_erase(&ctx->objects, handle);
	xa_unlock(&ctx->objects);

	if (!err)
		type->destroy(ctx, object);
	return err;
}
EXPORT_SYMBOL_GPL(uverbs_object_destroy);

/* No call may be running on @ctx. */
void uverbs_objects_destroy_all(struct uverbs_context *ctx)
{
	struct uverbs_object *object;
	unsigned long handle;

	xa_for_each(&ctx->objects, handle, object) {
		object->type->destroy(ctx, object);
		cond_resched();
	}
	xa_destroy(&ctx->objects);
}
