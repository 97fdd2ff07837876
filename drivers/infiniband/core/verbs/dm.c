// SPDX-License-Identifier: GPL-2.0
/* Device memory. */
#include "verbs/objects.h"

static int build_dm(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct ib_dm *dm = container_of(object, struct ib_dm, object);
	u64 most = object->ibdev->attr.limits.max_dm;
	const struct ib_dm *request = data;

	if (!most)
		return ib_refuse(object->ibdev, -EOPNOTSUPP, "there is no device memory");
	if (!request->length || request->length > most)
		return ib_refuse(object->ibdev, request->length ? -ENOMEM : -EINVAL,
				 "device memory comes in 1 to %llu bytes", most);
	dm->length = request->length;
	dm->log_align = request->log_align;
	return ib_verbs_of(object)->create_dm(dm);
}

static const struct ib_object_type dm_type = {
	.kind = IB_OBJ_DM,
	.size = sizeof(struct ib_dm),
	.resource = IB_UNTRACKED,
	.build = build_dm,
};

struct ib_dm *ib_dm_create(const struct ib_caller *caller, u64 length, u32 log_align)
{
	return ib_object_create(caller, &dm_type,
				&(struct ib_dm){ .length = length, .log_align = log_align });
}
EXPORT_SYMBOL_GPL(ib_dm_create);
