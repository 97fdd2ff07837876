// SPDX-License-Identifier: GPL-2.0
/* Multicast groups. Each membership is a child of its QP, which userspace names by the GID. */
#include <linux/cleanup.h>
#include <net/ipv6.h>

#include "decode.h"

static bool is_group(const u8 *gid)
{
	struct in6_addr addr;

	memcpy(&addr, gid, sizeof(addr));
	if (ipv6_addr_v4mapped(&addr))
		return ipv4_is_multicast(addr.s6_addr32[3]);
	return ipv6_addr_is_multicast(&addr);
}

static struct ib_membership *find(struct ib_qp *qp, const u8 *gid)
{
	struct ib_membership *membership;

	lockdep_assert_held(&qp->lock);
	list_for_each_entry(membership, &qp->memberships, link)
		if (!memcmp(membership->gid, gid, sizeof(membership->gid)))
			return membership;
	return NULL;
}

static int attach(struct ib_qp *qp, const u8 *gid)
{
	struct ib_membership *membership;

	if (find(qp, gid))
		return 0;
	membership = uverbs_object_alloc(qp->object.ctx, IB_OBJ_MEMBERSHIP);
	if (IS_ERR(membership))
		return PTR_ERR(membership);
	uverbs_object_hold(&membership->object, &qp->object);
	membership->qp = qp;
	memcpy(membership->gid, gid, sizeof(membership->gid));
	list_add(&membership->link, &qp->memberships);
	return uverbs_object_finish(&membership->object,
				    uverbs_driver_of(&qp->object)->create_membership(membership));
}

static int detach(struct ib_qp *qp, const u8 *gid)
{
	struct ib_membership *membership = find(qp, gid);
	struct ib_uverbs_destroy_cq_resp no_events;
	struct ib_object *object;

	if (!membership)
		return -EINVAL;
	object = uverbs_object_claim(qp->object.ctx, IB_OBJ_MEMBERSHIP, membership->object.handle);
	return PTR_ERR_OR_ZERO(object) ?: uverbs_object_destroy_claimed(object, &no_events);
}

/* Under the QP's lock, or with no call running. */
void uverbs_membership_cleanup(struct ib_object *object)
{
	list_del(&container_of(object, struct ib_membership, object)->link);
}

static int legacy_change_membership(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_attach_mcast *in = &cmd->req.mcast;
	struct ib_object *object = uverbs_object_get(ctx, IB_OBJ_QP, in->qp_handle);
	struct ib_qp *qp;
	int err = -EINVAL;

	if (IS_ERR(object))
		return PTR_ERR(object);
	qp = uverbs_qp_of(object);
	if (qp->type == IB_UVERBS_QPT_UD && is_group(in->gid)) {
		guard(mutex)(&qp->lock);
		if (cmd->def->id == IB_USER_VERBS_CMD_ATTACH_MCAST)
			err = attach(qp, in->gid);
		else
			err = detach(qp, in->gid);
	}
	uverbs_object_put(object);
	return err;
}

const struct uverbs_command uverbs_multicast_commands[] = {
	{ IB_USER_VERBS_CMD_ATTACH_MCAST, legacy_change_membership,
	  sizeof(struct ib_uverbs_attach_mcast) },
	{ IB_USER_VERBS_CMD_DETACH_MCAST, legacy_change_membership,
	  sizeof(struct ib_uverbs_detach_mcast) },
	{},
};
