// SPDX-License-Identifier: GPL-2.0
/*
 * Flows: rules that steer Ethernet frames to a raw QP. Userspace sends a list of
 * specifications, each a header and then either an action or a value and a mask.
 */
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/uaccess.h>
#include <rdma/ib_raw.h>

#include "decode.h"

/* A rule may have one specification of each. */
enum part {
	LINK,
	NETWORK,
	TRANSPORT,
	TAG,
	DROP,
	COUNT
};

/* @counters is a handle. */
struct flow_request {
	struct ib_flow_rule rule;
	u64 counters;
};

#define FILTER(id, part, member, number)                                     \
	{                                                                    \
		id, part, offsetof(struct ib_flow_headers, member),          \
			sizeof_field(struct ib_flow_headers, member), number \
	}

static const struct spec_type {
	u32 id;
	enum part part;
	u16 offset;
	u16 size;
	u16 number; /* by which the layer below knows this one */
} spec_types[] = {
	FILTER(IB_FLOW_SPEC_ETH, LINK, eth, 0),
	FILTER(IB_FLOW_SPEC_IPV4, NETWORK, ipv4, ETH_P_IP),
	FILTER(IB_FLOW_SPEC_IPV6, NETWORK, ipv6, ETH_P_IPV6),
	FILTER(IB_FLOW_SPEC_TCP, TRANSPORT, ports, IPPROTO_TCP),
	FILTER(IB_FLOW_SPEC_UDP, TRANSPORT, ports, IPPROTO_UDP),
	{ IB_FLOW_SPEC_TAG, TAG },
	{ IB_FLOW_SPEC_DROP, DROP },
	{ IB_FLOW_SPEC_COUNT, COUNT },
};

static const struct spec_type *find_type(u32 id)
{
	for (size_t i = 0; i < ARRAY_SIZE(spec_types); i++)
		if (spec_types[i].id == id)
			return &spec_types[i];
	return NULL;
}

/* Filters have grown, so a mask may be shorter than ours, or longer if the rest is zero. */
static int read_filter(struct ib_flow_rule *rule, const struct spec_type *type, void __user *body,
		       u32 len)
{
	struct uverbs_arg value = { .ptr = body, .len = min_t(u32, len / 2, type->size) };
	struct uverbs_arg mask = { .ptr = body + len / 2, .len = len / 2 };

	if (!len || !IS_ALIGNED(len, 2 * sizeof(u32)))
		return -EINVAL;
	if (type->part == NETWORK)
		rule->ether_type = type->number;
	if (type->part == TRANSPORT)
		rule->protocol = type->number;
	if (uverbs_copy_in((void *)&rule->value + type->offset, type->size, &value))
		return -EFAULT;
	return uverbs_copy_in((void *)&rule->mask + type->offset, type->size, &mask);
}

static int read_body(struct flow_request *req, const struct spec_type *type, void __user *body,
		     u32 len)
{
	struct ib_flow_rule *rule = &req->rule;

	switch (type->part) {
	case TAG:
		return len == sizeof(u64) ? get_user(rule->tag, (u32 __user *)body) : -EINVAL;
	case COUNT:
		return len == sizeof(u64) ? get_user(req->counters, (u32 __user *)body) : -EINVAL;
	case DROP:
		rule->drop = true;
		return len ? -EINVAL : 0;
	default:
		return read_filter(rule, type, body, len);
	}
}

static int read_specs(struct flow_request *req, u32 count, void __user *next, u32 left)
{
	unsigned long seen = 0;

	while (count--) {
		struct ib_uverbs_flow_spec_hdr hdr;
		const struct spec_type *type;
		int err;

		if (left < sizeof(hdr))
			return -EINVAL;
		if (copy_from_user(&hdr, next, sizeof(hdr)))
			return -EFAULT;
		type = find_type(hdr.type);
		if (!type)
			return -EOPNOTSUPP;
		if (hdr.reserved || hdr.size < sizeof(hdr) || hdr.size > left ||
		    __test_and_set_bit(type->part, &seen))
			return -EINVAL;

		err = read_body(req, type, next + sizeof(hdr), hdr.size - sizeof(hdr));
		if (err)
			return err;
		next += hdr.size;
		left -= hdr.size;
	}
	return left ? -EINVAL : 0;
}

static int read_rule(struct flow_request *req, const struct uverbs_legacy *cmd)
{
	const struct ib_uverbs_flow_attr *attr = &cmd->req.create_flow.flow_attr;
	struct uverbs_arg specs = uverbs_tail(cmd);

	if (cmd->req.create_flow.comp_mask || attr->reserved[0] || attr->reserved[1] ||
	    attr->size > specs.len || attr->flags & ~(IB_FLOW_DONT_TRAP | IB_FLOW_EGRESS))
		return -EINVAL;
	if (attr->flags & IB_FLOW_EGRESS)
		return -EOPNOTSUPP;

	req->counters = UVERBS_NONE;
	req->rule = (struct ib_flow_rule){
		.port = attr->port,
		.type = attr->type,
		.priority = attr->priority,
		.dont_trap = attr->flags & IB_FLOW_DONT_TRAP,
	};
	return read_specs(req, attr->num_of_specs, specs.ptr, attr->size);
}

static int legacy_create_flow(struct uverbs_context *ctx, const struct uverbs_legacy *cmd)
{
	struct ib_uverbs_create_flow_resp resp = {};
	struct uverbs_create new;
	struct flow_request req;
	int err = read_rule(&req, cmd) ?: uverbs_create_begin(&new, ctx, IB_OBJ_FLOW, &cmd->udata);

	if (err)
		return err;
	new.caller.rights = uverbs_rights();
	req.rule.qp = uverbs_create_parent(&new, IB_OBJ_QP, cmd->req.create_flow.qp_handle);
	req.rule.counters = uverbs_create_parent(&new, IB_OBJ_FLOW_COUNTERS, req.counters);
	if (!new.err)
		uverbs_create_set(&new, ib_flow_create(&new.caller, &req.rule));
	resp.flow_handle = new.handle;
	return uverbs_reply(&new, cmd, &resp, sizeof(resp));
}

const struct uverbs_method uverbs_flow_methods[] = {
	{
		.object = UVERBS_OBJECT_FLOW,
		.id = UVERBS_METHOD_FLOW_DESTROY,
		.run = uverbs_method_destroy,
		.destroys = IB_OBJ_FLOW,
		.attrs = { { UVERBS_ATTR_DESTROY_FLOW_HANDLE, UVERBS_HANDLE } },
	},
	{},
};

const struct uverbs_command uverbs_flow_commands[] = {
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_FLOW, legacy_create_flow,
	  sizeof(struct ib_uverbs_create_flow), sizeof(struct ib_uverbs_create_flow_resp),
	  .has_tail = true },
	{ UVERBS_EXTENDED | IB_USER_VERBS_EX_CMD_DESTROY_FLOW, uverbs_legacy_destroy_ex,
	  sizeof(struct ib_uverbs_destroy_flow), .destroys = IB_OBJ_FLOW },
	{},
};
