// SPDX-License-Identifier: GPL-2.0
/* The objects that only group others: user contexts and protection domains. */
#include "verbs/objects.h"

static int build_context(struct ib_object *object, const struct ib_caller *caller,
			 const void *request)
{
	struct ib_context *context = container_of(object, struct ib_context, object);

	context->rights = caller->rights;
	xa_init_flags(&context->doorbell_pages, XA_FLAGS_ACCOUNT);
	return ib_verbs_of(object)->create_context(context, caller->udata);
}

static const struct ib_object_type context_type = {
	.kind = IB_OBJ_CONTEXT,
	.size = sizeof(struct ib_context),
	.resource = IB_RES_CTX,
	.build = build_context,
};

/* Its owner destroys it after all the objects in it. */
struct ib_context *ib_context_create(const struct ib_caller *caller)
{
	return ib_object_create(caller, &context_type, NULL);
}
EXPORT_SYMBOL_GPL(ib_context_create);

static int build_pd(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	struct ib_pd *pd = container_of(object, struct ib_pd, object);

	return ib_verbs_of(object)->create_pd(pd, caller->udata);
}

static const struct ib_object_type pd_type = {
	.kind = IB_OBJ_PD,
	.size = sizeof(struct ib_pd),
	.resource = IB_RES_PD,
	.build = build_pd,
};

/**
 * ib_pd_create() - make a protection domain
 * @caller: its owner
 *
 * Context: Sleeps.
 * Return: the PD, for ib_object_destroy(), or an error pointer.
 */
struct ib_pd *ib_pd_create(const struct ib_caller *caller)
{
	return ib_object_create(caller, &pd_type, NULL);
}
EXPORT_SYMBOL_GPL(ib_pd_create);
