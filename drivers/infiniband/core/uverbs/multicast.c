// SPDX-License-Identifier: GPL-2.0
/* Multicast groups. Each attachment has a handle, though userspace names it by QP and GID. */
#include <linux/cleanup.h>

#include "decode.h"

static int attach(struct uverbs_context *ctx, struct ib_qp *qp, const struct in6_addr *gid)
{
	struct uverbs_create new;
	int err;

	if (ib_mcast_find(qp, gid))
		return 0;
	err = uverbs_create_begin(&new, ctx, IB_OBJ_MCAST, NULL);
	if (err)
		return err;
	uverbs_create_set(&new, ib_mcast_create(&new.caller, qp, gid));
	return uverbs_create_end(&new, 0);
}

static int detach(struct uverbs_context *ctx, struct ib_qp *qp, const struct in6_addr *gid)
{
	struct ib_mcast *mcast = ib_mcast_find(qp, gid);
	struct ib_uverbs_destroy_cq_resp no_events;
	struct uverbs_object *uobj;

	if (!mcast)
		return ib_refuse(ctx->ibdev, -EINVAL, "the QP is not attached to %pI6c", gid);
	uobj = mcast->object.data;
	uobj = uverbs_object_claim(ctx, IB_OBJ_MCAST, uobj->handle);
	return PTR_ERR_OR_ZERO(uobj) ?: uverbs_object_destroy(uobj, &no_events);
}

static int legacy_change_membership(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_attach_mcast *in = &cmd->req.mcast;
	struct ib_qp *qp = uverbs_object_get(ctx, IB_OBJ_QP, in->qp_handle);
	bool attaches = cmd->def->id == IB_USER_VERBS_CMD_ATTACH_MCAST;
	struct in6_addr gid;
	int err;

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	memcpy(&gid, in->gid, sizeof(gid));
	scoped_guard(mutex, &qp->lock)
		err = attaches ? attach(ctx, qp, &gid) : detach(ctx, qp, &gid);
	ib_object_put(&qp->object);
	return err;
}

const struct uverbs_command uverbs_multicast_commands[] = {
	{ IB_USER_VERBS_CMD_ATTACH_MCAST, legacy_change_membership,
	  sizeof(struct ib_uverbs_attach_mcast) },
	{ IB_USER_VERBS_CMD_DETACH_MCAST, legacy_change_membership,
	  sizeof(struct ib_uverbs_detach_mcast) },
	{},
};
