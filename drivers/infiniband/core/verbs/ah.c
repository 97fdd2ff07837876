// SPDX-License-Identifier: GPL-2.0
/* Address vectors and address handles. */
#include "verbs/objects.h"

#define FLOW_LABEL_MASK GENMASK(19, 0)

/* ib_av_resolve() without the next hop */
int ib_av_find_source(const struct ib_caller *caller, const struct ib_ah_attr *attr,
		      struct ib_av *av)
{
	struct ib_device *ibdev = caller->ibdev;
	const struct ib_gid *sgid;

	if (!attr->is_global && !ibdev->attr.is_infiniband)
		return ib_refuse(ibdev, -EINVAL, "a RoCE address needs a GRH (is_global)");
	if (attr->static_rate > IB_RATE_LAST)
		return ib_refuse(ibdev, -EINVAL, "there is no static rate %u", attr->static_rate);
	sgid = ib_gid_get(ibdev, attr->port, attr->is_global ? attr->sgid_index : 0, caller->net);
	if (IS_ERR(sgid))
		return ib_refuse(ibdev, PTR_ERR(sgid), "port %u has no GID %u in this namespace",
				 attr->port, attr->sgid_index);

	*av = (struct ib_av){
		.sgid = sgid,
		.dgid = attr->dgid,
		.flow_label = attr->flow_label & FLOW_LABEL_MASK,
		.traffic_class = attr->traffic_class,
		.sl = attr->sl,
		.hop.hop_limit = attr->hop_limit,
		.dlid = attr->dlid,
		.src_path_bits = attr->src_path_bits,
		.has_no_grh = !attr->is_global,
	};
	return 0;
}

/**
 * ib_av_resolve() - find out how to reach a destination
 * @caller: whose network namespace must have the source GID
 * @attr: the destination
 * @av: the result; after success, the caller must ib_gid_put() its source GID
 *
 * Context: Sleeps, as ib_gid_resolve() does.
 * Return: 0, -EINVAL, -ENODATA if the GID's entry is empty, or an error of ib_gid_resolve().
 */
int ib_av_resolve(const struct ib_caller *caller, const struct ib_ah_attr *attr, struct ib_av *av)
{
	struct ib_av found;
	int err = ib_av_find_source(caller, attr, &found);

	if (err)
		return err;
	err = ib_gid_resolve(found.sgid, &attr->dgid, &found.hop);
	if (err) {
		ib_gid_put(found.sgid);
		return ib_refuse(caller->ibdev, err, "there is no way from GID %u to %pI6c: %pe",
				 attr->sgid_index, &attr->dgid, ERR_PTR(err));
	}
	*av = found;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_av_resolve);

struct request {
	struct ib_pd *pd;
	const struct ib_ah_attr *attr;
};

static int build_ah(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct ib_ah *ah = container_of(object, struct ib_ah, object);
	const struct request *request = data;

	return ib_object_adopt(object, request->pd, "PD") ?:
		       ib_av_resolve(caller, request->attr, &ah->av);
}

static void cleanup_ah(struct ib_object *object)
{
	ib_gid_put(container_of(object, struct ib_ah, object)->av.sgid);
}

static const struct ib_object_type ah_type = {
	.kind = IB_OBJ_AH,
	.size = sizeof(struct ib_ah),
	.resource = IB_UNTRACKED,
	.build = build_ah,
	.cleanup = cleanup_ah,
};

struct ib_ah *ib_ah_create(const struct ib_caller *caller, struct ib_pd *pd,
			   const struct ib_ah_attr *attr)
{
	return ib_object_create(caller, &ah_type, &(struct request){ pd, attr });
}
EXPORT_SYMBOL_GPL(ib_ah_create);
