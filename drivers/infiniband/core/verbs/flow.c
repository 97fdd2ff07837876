// SPDX-License-Identifier: GPL-2.0
/* Flows: rules that steer Ethernet frames to a raw QP, and their counters. */
#include "verbs/objects.h"

/* A header that names the next one must agree with it, or no frame could match. */
static bool headers_agree(const struct ib_flow_rule *rule)
{
	const struct ib_flow_headers *value = &rule->value, *mask = &rule->mask;

	if (rule->ether_type &&
	    (value->eth.ether_type ^ htons(rule->ether_type)) & mask->eth.ether_type)
		return false;
	if (rule->protocol && ((value->ipv4.proto ^ rule->protocol) & mask->ipv4.proto ||
			       (value->ipv6.next_hdr ^ rule->protocol) & mask->ipv6.next_hdr))
		return false;
	return true;
}

static int check_rule(const struct ib_caller *caller, const struct ib_flow_rule *rule)
{
	bool is_default = rule->type == IB_FLOW_ALL_DEFAULT || rule->type == IB_FLOW_MC_DEFAULT;
	struct ib_device *ibdev = caller->ibdev;

	if (!(caller->rights & IB_RIGHT_NET_RAW))
		return ib_refuse(ibdev, -EPERM, "a flow needs CAP_NET_RAW");
	if (rule->type > IB_FLOW_SNIFFER)
		return ib_refuse(ibdev, -EINVAL, "no flow is of type %u", rule->type);
	if (rule->dont_trap && (is_default || rule->drop))
		return ib_refuse(ibdev, -EINVAL,
				 "a default or dropping flow cannot pass frames on");
	if (!headers_agree(rule))
		return ib_refuse(ibdev, -EINVAL, "the flow's headers contradict each other");
	if (!ib_port_has_queues(ibdev, rule->port))
		return ib_refuse(ibdev, -EINVAL, "there is no port %u that has queues", rule->port);
	if (rule->qp->type != IB_QPT_RAW_PACKET)
		return ib_refuse(ibdev, -EINVAL, "a flow leads to a raw packet QP");
	return 0;
}

static int build_flow(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	struct ib_flow *flow = container_of(object, struct ib_flow, object);
	const struct ib_flow_rule *rule = request;
	int err = ib_object_adopt(object, rule->qp, "QP") ?: check_rule(caller, rule);

	if (!err && rule->counters)
		err = ib_object_adopt(object, rule->counters, "counters");
	if (err)
		return err;
	flow->qp = rule->qp;
	return ib_verbs_of(object)->create_flow(flow, rule, caller->udata);
}

static const struct ib_object_type flow_type = {
	.kind = IB_OBJ_FLOW,
	.size = sizeof(struct ib_flow),
	.resource = IB_UNTRACKED,
	.build = build_flow,
};

struct ib_flow *ib_flow_create(const struct ib_caller *caller, const struct ib_flow_rule *rule)
{
	return ib_object_create(caller, &flow_type, rule);
}
EXPORT_SYMBOL_GPL(ib_flow_create);

static int build_counters(struct ib_object *object, const struct ib_caller *caller,
			  const void *request)
{
	struct ib_flow_counters *counters = container_of(object, struct ib_flow_counters, object);

	return ib_verbs_of(object)->create_flow_counters(counters);
}

static const struct ib_object_type counters_type = {
	.kind = IB_OBJ_FLOW_COUNTERS,
	.size = sizeof(struct ib_flow_counters),
	.resource = IB_UNTRACKED,
	.build = build_counters,
};

struct ib_flow_counters *ib_flow_counters_create(const struct ib_caller *caller)
{
	return ib_object_create(caller, &counters_type, NULL);
}
EXPORT_SYMBOL_GPL(ib_flow_counters_create);

/* @values starts as @count zeros. */
int ib_flow_counters_read(struct ib_flow_counters *counters, u64 *values, u32 count)
{
	return ib_verbs_of(&counters->object)->read_flow_counters(counters, values, count);
}
EXPORT_SYMBOL_GPL(ib_flow_counters_read);
