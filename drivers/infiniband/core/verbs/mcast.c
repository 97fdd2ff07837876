// SPDX-License-Identifier: GPL-2.0
/* Attaching datagram QPs to multicast groups. */
#include "verbs/objects.h"

struct request {
	struct ib_qp *qp;
	const struct in6_addr *gid;
};

/* Returns NULL if @qp is not attached to that group. */
struct ib_mcast *ib_mcast_find(struct ib_qp *qp, const struct in6_addr *gid)
{
	struct ib_mcast *mcast;

	lockdep_assert_held(&qp->lock);
	hlist_for_each_entry(mcast, &qp->mcasts, link)
		if (ipv6_addr_equal(&mcast->gid, gid))
			return mcast;
	return NULL;
}
EXPORT_SYMBOL_GPL(ib_mcast_find);

static int build_mcast(struct ib_object *object, const struct ib_caller *caller, const void *data)
{
	struct ib_mcast *mcast = container_of(object, struct ib_mcast, object);
	const struct request *request = data;
	struct ib_qp *qp = request->qp;
	int err;

	lockdep_assert_held(&qp->lock);
	if (qp->type != IB_QPT_UD)
		return ib_refuse(object->ibdev, -EINVAL, "only a UD QP can join a group");
	if (!ib_gid_is_multicast(request->gid))
		return ib_refuse(object->ibdev, -EINVAL, "%pI6c is no group", request->gid);
	if (!object->ibdev->attr.limits.max_mcast_grp)
		return ib_refuse(object->ibdev, -EOPNOTSUPP, "there is no multicast");
	err = ib_object_adopt(object, qp, "QP");
	if (err)
		return err;

	mcast->qp = qp;
	mcast->gid = *request->gid;
	hlist_add_head(&mcast->link, &qp->mcasts);
	return ib_verbs_of(object)->create_mcast(mcast);
}

static void cleanup_mcast(struct ib_object *object)
{
	hlist_del_init(&container_of(object, struct ib_mcast, object)->link);
}

static const struct ib_object_type mcast_type = {
	.kind = IB_OBJ_MCAST,
	.size = sizeof(struct ib_mcast),
	.resource = IB_UNTRACKED,
	.build = build_mcast,
	.cleanup = cleanup_mcast,
};

/* @qp must not be attached to that group yet. */
struct ib_mcast *ib_mcast_create(const struct ib_caller *caller, struct ib_qp *qp,
				 const struct in6_addr *gid)
{
	return ib_object_create(caller, &mcast_type, &(struct request){ qp, gid });
}
EXPORT_SYMBOL_GPL(ib_mcast_create);
