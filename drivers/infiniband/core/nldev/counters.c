// SPDX-License-Identifier: GPL-2.0
/* nldev's answers about counters: "rdma statistic". It calls a counter set a counter. */
#include "counters/counters.h"
#include "nldev/commands.h"
#include "verbs/resource.h"

static const struct nlattr *find(const struct nldev_request *req, int type)
{
	return nlmsg_find_attr(req->nlh, 0, type);
}

static struct ib_counters *get_counters(const struct nldev_request *req)
{
	struct ib_counters *state = ib_counters_get(req->ibdev);

	if (state == ERR_PTR(-ENODEV))
		NL_SET_ERR_MSG(req->extack, "The device has been removed");
	else if (state == ERR_PTR(-EOPNOTSUPP))
		NL_SET_ERR_MSG(req->extack, "The device has no counters");
	return state;
}

static int require_sets(const struct ib_counters *state, const struct nldev_request *req)
{
	if (IS_ERR(state))
		return PTR_ERR(state);
	if (state->ibdev->counters->qp_group)
		return 0;
	NL_SET_ERR_MSG(req->extack, "The device cannot count by QP");
	return -EOPNOTSUPP;
}

static int put_port(struct sk_buff *msg, const struct nldev_request *req)
{
	if (!nldev_require(req, RDMA_NLDEV_ATTR_PORT_INDEX))
		return -EINVAL;
	return nldev_put_device(msg, req->ibdev) ?:
		       nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, req->port);
}

static int put_values(struct sk_buff *msg, const struct ib_counter_group *group, const u64 *values)
{
	int err = 0;

	for (u32 i = 0; i < group->num_counters && !err; i++)
		if (!group->counters[i].standard)
			err = nldev_put_counter(msg, group->counters[i].name, values[i]);
	return err;
}

/* The counters are numbered from *@index on. */
static int put_names(struct sk_buff *msg, const struct ib_counter_group *group, bool enabled,
		     u32 *index)
{
	int err = 0;

	for (u32 i = 0; i < group->num_counters && !err; i++)
		if (!group->counters[i].standard)
			err = nldev_put_counter_index(msg, group->counters[i].name, (*index)++,
						      group->enable ? &enabled : NULL);
	return err;
}

static bool has_only_standard(const struct ib_counter_group *group)
{
	for (u32 i = 0; i < group->num_counters; i++)
		if (!group->counters[i].standard)
			return false;
	return true;
}

/* A group that is off, or that the card refuses, is left out. */
static int fill_port_counters(struct sk_buff *msg, const struct nldev_request *req, bool read)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	int err = PTR_ERR_OR_ZERO(state) ?: put_port(msg, req);
	bool counts = ib_port_has_queues(req->ibdev, req->port);
	struct nlattr *table;
	u32 index = 0;

	if (err)
		return err;
	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!table)
		return -EMSGSIZE;
	for (u32 i = 0; counts && i < req->ibdev->counters->num_groups; i++) {
		const struct ib_counter_group *group = req->ibdev->counters->groups[i];
		struct counter_values values;

		if (has_only_standard(group) ||
		    (read && ib_counters_read(state, req->port, i, &values)))
			continue;
		if (read ? put_values(msg, group, values.value) :
			   put_names(msg, group,
				     test_bit(i, &counter_port(state, req->port)->enabled), &index))
			return -EMSGSIZE;
	}
	nla_nest_end(msg, table);
	return 0;
}

int nldev_fill_counter_names(struct sk_buff *msg, struct nldev_request *req)
{
	return fill_port_counters(msg, req, false);
}

static int put_mode(struct sk_buff *msg, const struct counter_set *set)
{
	pid_t pid = set->auto_mask & RDMA_COUNTER_MASK_PID ? ib_owner_pid(set->owner) : 0;

	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE,
			set->auto_mask ? RDMA_COUNTER_MODE_AUTO : RDMA_COUNTER_MODE_MANUAL) ||
	    (set->auto_mask & RDMA_COUNTER_MASK_QP_TYPE &&
	     nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, set->qp_type)))
		return -EMSGSIZE;
	return pid ? nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_PID, pid) : 0;
}

static int put_set_values(struct sk_buff *msg, struct ib_counters *state, struct counter_set *set)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	struct counter_values values;

	if (!table || (!ib_counters_read_set(state, set, &values) &&
		       put_values(msg, state->ibdev->counters->qp_group, values.value)))
		return -EMSGSIZE;
	nla_nest_end(msg, table);
	return 0;
}

/*
 * Put the QPs that fit, at least one, from number *@from on. That is left at the next
 * one, or at 0 after the last. Gives -ENOENT if the set has no such QP.
 */
static int put_set(struct sk_buff *msg, struct ib_counters *state, struct counter_set *set,
		   u32 *from)
{
	struct nlattr *table;
	struct rb_node *qp;

	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, set->hw.port) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, set->id) || put_mode(msg, set) ||
	    put_set_values(msg, state, set))
		return -EMSGSIZE;
	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP);
	if (!table)
		return -EMSGSIZE;

	guard(mutex)(&state->lock);
	qp = ib_resource_tree_from(&set->qps, *from);
	if (!qp)
		return -ENOENT;
	while (qp && !nldev_put_qps(msg, ib_resource_key(qp), ib_resource_key(qp)))
		qp = rb_next(qp);
	nla_nest_end(msg, table);
	*from = qp ? ib_resource_key(qp) : 0;
	return nla_len(table) ? 0 : -EMSGSIZE;
}

static int fill_set(struct sk_buff *msg, const struct nldev_request *req, const struct nlattr *id)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	unsigned long found = nla_get_u32(id);
	int err = require_sets(state, req);
	struct counter_set *set;
	u32 next_qp = 0;

	if (err)
		return err;
	set = ib_counters_next_set(state, req->port, &found);
	if (set && found == nla_get_u32(id))
		err = nldev_put_device(msg, req->ibdev) ?: put_set(msg, state, set, &next_qp);
	else
		err = -ENOENT;
	if (set)
		ib_counters_put_set(state, set);

	if (err == -ENOENT) {
		NL_SET_ERR_MSG_ATTR(req->extack, id, "There is no counter with this number");
	} else if (err || next_qp) {
		NL_SET_ERR_MSG(req->extack, "The counter has more QPs than fit in one reply");
		err = -EMSGSIZE;
	}
	return err;
}

static int fill_mode(struct sk_buff *msg, const struct nldev_request *req)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	int err = PTR_ERR_OR_ZERO(state) ?: put_port(msg, req);
	const struct counter_port *port;

	if (err)
		return err;
	guard(mutex)(&state->lock);
	port = counter_port(state, req->port);
	if (!port->auto_mask)
		return nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE,
				   port->num_sets ? RDMA_COUNTER_MODE_MANUAL :
						    RDMA_COUNTER_MODE_NONE);
	return nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO) ?:
		       nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, port->auto_mask);
}

static bool is_about_regions(const struct nldev_request *req)
{
	const struct nlattr *type = find(req, RDMA_NLDEV_ATTR_STAT_RES);

	return type && nla_get_u32(type) == RDMA_NLDEV_ATTR_RES_MR;
}

static int require_about_qps(const struct nldev_request *req)
{
	const struct nlattr *type = nldev_require(req, RDMA_NLDEV_ATTR_STAT_RES);

	if (!type)
		return -EINVAL;
	if (nla_get_u32(type) == RDMA_NLDEV_ATTR_RES_QP)
		return 0;
	NL_SET_ERR_MSG_ATTR(req->extack, type, "Only QPs have sets of counters");
	return -EINVAL;
}

int nldev_fill_counters(struct sk_buff *msg, struct nldev_request *req)
{
	const struct nlattr *id = find(req, RDMA_NLDEV_ATTR_STAT_COUNTER_ID);

	if (!find(req, RDMA_NLDEV_ATTR_STAT_RES))
		return fill_port_counters(msg, req, true);
	if (is_about_regions(req))
		return nldev_fill_resource(msg, req);
	if (require_about_qps(req))
		return -EINVAL;
	return id ? fill_set(msg, req, id) : fill_mode(msg, req);
}

/* Add a whole table of one entry, or nothing. */
static int put_set_table(struct sk_buff *msg, struct ib_counters *state, struct counter_set *set,
			 u32 *from)
{
	struct nlattr *table = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_STAT_COUNTER);
	struct nlattr *entry = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY);
	int err = table && entry ? put_set(msg, state, set, from) : -EMSGSIZE;

	if (err) {
		nla_nest_cancel(msg, table);
		return err;
	}
	nla_nest_end(msg, entry);
	nla_nest_end(msg, table);
	return 0;
}

/*
 * A message has one set, and a set with many QPs takes several. The cursor has the
 * set's id above the number of the next QP. Gives -ENODATA if there are no more.
 */
static int fill_next_set(struct sk_buff *msg, struct nldev_request *req)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	int err = PTR_ERR_OR_ZERO(state) ?: nldev_put_device(msg, req->ibdev);

	if (err)
		return err;
	do {
		unsigned long id = upper_32_bits(*req->cursor);
		struct counter_set *set = ib_counters_next_set(state, req->port, &id);
		u32 from = id == upper_32_bits(*req->cursor) ? lower_32_bits(*req->cursor) : 0;

		if (!set)
			return -ENODATA;
		err = put_set_table(msg, state, set, &from);
		ib_counters_put_set(state, set);
		if (err == -EMSGSIZE)
			return err;
		if (!err && from)
			*req->cursor = (u64)id << 32 | from;
		else
			*req->cursor = (u64)(id + 1) << 32;
	} while (err);
	return 0;
}

int nldev_dump_counters(struct sk_buff *msg, struct nldev_request *req)
{
	int err;

	if (is_about_regions(req))
		return nldev_dump_resources(msg, req);
	err = require_about_qps(req);
	if (err)
		return err;
	return nldev_add_one_part(msg, req, fill_next_set);
}

static int bind_qp(struct sk_buff *msg, const struct nldev_request *req, struct ib_qp *qp)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	const struct nlattr *id = find(req, RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
	int err = require_sets(state, req);
	u32 number = id ? nla_get_u32(id) : 0;

	if (err)
		return err;
	guard(mutex)(&qp->lock);
	if (qp->port && qp->port != req->port) {
		NL_SET_ERR_MSG(req->extack, "The QP is on another port");
		return -EINVAL;
	}
	err = ib_counters_bind(state, req->port, qp, id ? &number : NULL, req->extack);
	if (err)
		return err;
	return nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, qp->object.res.counters->id);
}

static int unbind_qp(struct sk_buff *msg, const struct nldev_request *req, struct ib_qp *qp)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	const struct nlattr *id = nldev_require(req, RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
	int err = id ? require_sets(state, req) : -EINVAL;
	const struct counter_set *set;

	if (err)
		return err;
	guard(mutex)(&qp->lock);
	set = qp->object.res.counters;
	if (!set || set->id != nla_get_u32(id) || set->hw.port != req->port) {
		NL_SET_ERR_MSG_ATTR(req->extack, id, "The QP is not bound to this counter");
		return -EINVAL;
	}
	return nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, set->id) ?:
		       ib_counters_unbind(state, qp, req->extack);
}

/* Holding the QP keeps it from being destroyed meanwhile. */
static int with_qp(struct sk_buff *msg, const struct nldev_request *req,
		   int (*act)(struct sk_buff *msg, const struct nldev_request *req,
			      struct ib_qp *qp))
{
	const struct nlattr *number = nldev_require(req, RDMA_NLDEV_ATTR_RES_LQPN);
	struct ib_resource *res;
	int err;

	if (!number)
		return -EINVAL;
	res = ib_resource_get(req->ibdev, IB_RES_QP, nla_get_u32(number));
	if (!res) {
		NL_SET_ERR_MSG_ATTR(req->extack, number, "The device has no qp with this number");
		return -ENOENT;
	}
	err = nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LQPN, nla_get_u32(number)) ?:
		      act(msg, req, container_of(res, struct ib_qp, object.res));
	ib_resource_put(res);
	return err;
}

static int set_auto_mask(const struct nldev_request *req)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	const struct nlattr *mask = find(req, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK);

	return require_sets(state, req) ?:
		       ib_counters_set_auto_mask(state, req->port, mask ? nla_get_u32(mask) : 0,
						 req->extack);
}

/* The group of the counter that put_names() gave @index, or -EINVAL */
static int group_at(const struct ib_counter_ops *ops, u32 index)
{
	for (u32 group = 0; group < ops->num_groups; group++)
		for (u32 i = 0; i < ops->groups[group]->num_counters; i++)
			if (!ops->groups[group]->counters[i].standard && !index--)
				return group;
	return -EINVAL;
}

static int choose_optional(const struct nldev_request *req, const struct nlattr *list)
{
	struct ib_counters *state __free(counters_put) = get_counters(req);
	const struct ib_counter_ops *ops = req->ibdev->counters;
	unsigned long wanted = 0;
	const struct nlattr *entry;
	int left;

	if (IS_ERR(state))
		return PTR_ERR(state);
	nla_for_each_nested(entry, list, left) {
		int group = nla_len(entry) == sizeof(u32) ? group_at(ops, nla_get_u32(entry)) :
							    -EINVAL;

		if (group < 0 || !ops->groups[group]->enable ||
		    !ib_port_has_queues(req->ibdev, req->port)) {
			NL_SET_ERR_MSG_ATTR(req->extack, entry,
					    "The port has no such optional counter");
			return -EINVAL;
		}
		wanted |= BIT(group);
	}
	return ib_counters_choose(state, req->port, wanted);
}

int nldev_set_counters(struct sk_buff *msg, struct nldev_request *req)
{
	const struct nlattr *optional = find(req, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	const struct nlattr *mode = find(req, RDMA_NLDEV_ATTR_STAT_MODE);
	int err = put_port(msg, req);

	if (!err && optional)
		err = choose_optional(req, optional);
	if (err || (optional && !mode))
		return err;
	if (!nldev_require(req, RDMA_NLDEV_ATTR_STAT_MODE) || require_about_qps(req))
		return -EINVAL;
	if (!ib_port_has_queues(req->ibdev, req->port)) {
		NL_SET_ERR_MSG(req->extack, "A representor's port has no QPs to count");
		return -EOPNOTSUPP;
	}

	switch (nla_get_u32(mode)) {
	case RDMA_COUNTER_MODE_AUTO:
		return set_auto_mask(req);
	case RDMA_COUNTER_MODE_MANUAL:
		return with_qp(msg, req, bind_qp);
	default:
		NL_SET_ERR_MSG_ATTR(req->extack, mode, "The mode is neither automatic nor manual");
		return -EINVAL;
	}
}

int nldev_unbind_counter(struct sk_buff *msg, struct nldev_request *req)
{
	int err = require_about_qps(req);

	if (err)
		return err;
	err = put_port(msg, req);
	if (err)
		return err;
	return with_qp(msg, req, unbind_qp);
}
