// SPDX-License-Identifier: GPL-2.0
/* Paths to other ports, and the address handles that hold them for datagrams. */
#include <linux/nsproxy.h>
#include <linux/sched.h>

#include "decode.h"

/* Whatever this returns, the caller must put @source, which starts as NULL. */
int uverbs_resolve_path(struct ib_device *ibdev, const struct ib_uverbs_qp_dest *dest,
			const struct ib_gid **source, struct ib_next_hop *hop)
{
	const struct ib_gid *gid;
	struct in6_addr addr;

	if (!dest->is_global || dest->static_rate > IB_RATE_LAST)
		return -EINVAL;
	gid = ib_gid_get(ibdev, dest->port_num, dest->sgid_index, current->nsproxy->net_ns);
	if (IS_ERR(gid))
		return PTR_ERR(gid);
	*source = gid;
	memcpy(&addr, dest->dgid, sizeof(addr));
	return ib_gid_resolve(gid, &addr, hop);
}

static int build_ah(struct ib_ah *ah, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_create_ah *in = &cmd->req.create_ah;
	struct ib_pd *pd = uverbs_object_adopt(&ah->object, IB_OBJ_PD, in->pd_handle);
	struct ib_uverbs_qp_dest dest = {
		.sgid_index = in->attr.grh.sgid_index,
		.static_rate = in->attr.static_rate,
		.is_global = in->attr.is_global,
		.port_num = in->attr.port_num,
	};
	struct ib_next_hop hop;
	int err;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	memcpy(dest.dgid, in->attr.grh.dgid, sizeof(dest.dgid));
	err = uverbs_resolve_path(ah->object.ibdev, &dest, &ah->source, &hop);
	return err ?: uverbs_driver_of(&ah->object)->describe_ah(&hop, &cmd->udata);
}

static int legacy_create_ah(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_ah *ah = uverbs_object_alloc(ctx, IB_OBJ_AH);
	struct ib_uverbs_create_ah_resp resp = {};
	int err;

	if (IS_ERR(ah))
		return PTR_ERR(ah);
	err = build_ah(ah, cmd);
	if (err)
		return uverbs_object_finish(&ah->object, err);
	resp.ah_handle = ah->object.handle;
	return uverbs_reply(&ah->object, cmd, &resp, sizeof(resp));
}

void uverbs_ah_cleanup(struct ib_object *object)
{
	ib_gid_put(container_of(object, struct ib_ah, object)->source);
}

const struct uverbs_method uverbs_ah_methods[] = {
	{
		.object = UVERBS_OBJECT_AH,
		.id = UVERBS_METHOD_AH_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_AH,
		.attrs = { { UVERBS_ATTR_DESTROY_AH_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_ah_commands[] = {
	{ IB_USER_VERBS_CMD_CREATE_AH, legacy_create_ah, sizeof(struct ib_uverbs_create_ah),
	  sizeof(struct ib_uverbs_create_ah_resp) },
	{ IB_USER_VERBS_CMD_DESTROY_AH, uverbs_legacy_destroy, sizeof(struct ib_uverbs_destroy_ah),
	  .destroys = IB_OBJ_AH },
	{},
};
