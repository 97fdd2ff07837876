// SPDX-License-Identifier: GPL-2.0
/* Counter sets: which QPs count together, by a user's order or by the port's criteria. */
#include <linux/netlink.h>
#include <linux/pid.h>
#include <linux/slab.h>
#include <uapi/rdma/rdma_netlink.h>

#include "counters.h"
#include "resource.h"

static void free_set(struct counter_set *set)
{
	put_pid(set->owner);
	kfree(set->cache.values);
	kfree(set);
}

static struct counter_set *create_set(struct ib_counters *all, u32 port, const struct ib_qp *qp)
{
	const struct ib_counter_ops *ops = all->ibdev->counters;
	struct counter_set *set = kzalloc(sizeof(*set), GFP_KERNEL);
	int err = -ENOMEM;

	if (!set)
		return ERR_PTR(-ENOMEM);
	set->hw.port = port;
	set->criteria = counter_port(all, port)->criteria;
	set->qp_type = qp->type;
	set->owner = get_pid(qp->object.res.owner);
	set->cache.values = kcalloc(ops->qp_group->num_counters, sizeof(u64), GFP_KERNEL);
	if (!set->cache.values)
		goto free;
	err = xa_alloc_cyclic(&all->sets, &set->id, set, xa_limit_31b, &all->next_id, GFP_KERNEL);
	if (err < 0)
		goto free;
	err = ops->alloc_set(all->ibdev, &set->hw);
	if (err)
		goto erase;
	counter_port(all, port)->num_sets++;
	return set;

erase:
	xa_erase(&all->sets, set->id);
free:
	free_set(set);
	return ERR_PTR(err);
}

static void destroy_if_empty(struct ib_counters *all, struct counter_set *set)
{
	if (!RB_EMPTY_ROOT(&set->qps))
		return;
	ib_counters_retire_set(all, set);
	all->ibdev->counters->free_set(all->ibdev, &set->hw);
	counter_port(all, set->hw.port)->num_sets--;
	xa_erase(&all->sets, set->id);
	free_set(set);
}

/* A NULL @set asks for a new one. Returns the set or an ERR_PTR(). */
static struct counter_set *join(struct ib_counters *all, u32 port, struct ib_qp *qp,
				struct counter_set *set, struct netlink_ext_ack *extack)
{
	struct ib_resource *res = &qp->object.res;
	int err;

	lockdep_assert_held(&all->lock);
	set = set ?: create_set(all, port, qp);
	if (IS_ERR(set)) {
		NL_SET_ERR_MSG(extack, "The device cannot make another counter");
		return set;
	}
	err = all->ibdev->counters->bind_qp(qp, &set->hw);
	if (err) {
		if (err == -EBUSY)
			NL_SET_ERR_MSG(extack, "The QP cannot be bound in its present state");
		else
			NL_SET_ERR_MSG(extack, "The device refused to bind the QP");
		destroy_if_empty(all, set);
		return ERR_PTR(err);
	}
	WRITE_ONCE(res->counters, set);
	ib_resource_tree_add(&set->qps, &res->by_counters, qp->number);
	return set;
}

static void leave(struct ib_counters *all, struct ib_qp *qp)
{
	struct ib_resource *res = &qp->object.res;
	struct counter_set *set = res->counters;

	lockdep_assert_held(&all->lock);
	rb_erase(&res->by_counters.node, &set->qps);
	WRITE_ONCE(res->counters, NULL);
	destroy_if_empty(all, set);
}

int ib_counters_set_criteria(struct ib_counters *all, u32 port, u32 criteria,
			     struct netlink_ext_ack *extack)
{
	struct counter_port *owner = counter_port(all, port);

	lockdep_assert_held(&all->lock);
	if (criteria & ~(RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID)) {
		NL_SET_ERR_MSG(extack, "QPs can be grouped only by type and by process");
		return -EINVAL;
	}
	if (criteria && criteria != owner->criteria && owner->num_sets) {
		NL_SET_ERR_MSG(extack, "Some QPs of the port are still bound to counters");
		return -EBUSY;
	}
	WRITE_ONCE(owner->criteria, criteria);
	return 0;
}

/* A user's order. A NULL @set asks for a new one. Returns the set or an ERR_PTR(). */
struct counter_set *ib_counters_bind(struct ib_counters *all, u32 port, struct ib_qp *qp,
				     struct counter_set *set, struct netlink_ext_ack *extack)
{
	if (counter_port(all, port)->criteria) {
		NL_SET_ERR_MSG(extack, "The port binds QPs automatically; turn that off first");
		return ERR_PTR(-EINVAL);
	}
	if (qp->object.res.counters) {
		NL_SET_ERR_MSG(extack, "The QP is bound to a counter already");
		return ERR_PTR(-EINVAL);
	}
	return join(all, port, qp, set, extack);
}

/* @qp must be bound. */
int ib_counters_unbind(struct ib_counters *all, struct ib_qp *qp, struct netlink_ext_ack *extack)
{
	int err = all->ibdev->counters->bind_qp(qp, NULL);

	if (err == -EBUSY)
		NL_SET_ERR_MSG(extack, "The QP cannot be unbound in its present state");
	else if (err)
		NL_SET_ERR_MSG(extack, "The device refused to unbind the QP");
	else
		leave(all, qp);
	return err;
}

static struct counter_set *find_match(struct ib_counters *all, u32 port, const struct ib_qp *qp)
{
	u32 criteria = counter_port(all, port)->criteria;
	struct counter_set *set;
	unsigned long id;

	xa_for_each(&all->sets, id, set) {
		if (set->hw.port == port && set->criteria == criteria &&
		    (!(criteria & RDMA_COUNTER_MASK_QP_TYPE) || set->qp_type == qp->type) &&
		    (!(criteria & RDMA_COUNTER_MASK_PID) || set->owner == qp->object.res.owner))
			return set;
	}
	return NULL;
}

/**
 * ib_counters_auto_bind() - give a QP the counter set that its port's criteria ask for
 * @qp: a QP that is about to be given a port
 * @port: that port, which must be valid
 *
 * If the card has no set to spare, the QP counts with the port.
 *
 * Context: May sleep, and may call the driver's bind_qp().
 */
void ib_counters_auto_bind(struct ib_qp *qp, u32 port)
{
	struct ib_resource *res = &qp->object.res;
	struct ib_counters *all = res->ibdev->counter_state;

	/* Most QPs need not wait for a reader of counters. */
	if (!all || (!READ_ONCE(counter_port(all, port)->criteria) && !READ_ONCE(res->counters)))
		return;

	guard(mutex)(&all->lock);
	if (res->counters && res->counters->hw.port != port)
		ib_counters_unbind(all, qp, NULL);
	if (!res->counters && !res->kernel_owner && counter_port(all, port)->criteria)
		join(all, port, qp, find_match(all, port, qp), NULL);
}
EXPORT_SYMBOL_GPL(ib_counters_auto_bind);

/* @qp is hidden, so nobody can bind it, and the card no longer has it. */
void ib_counters_forget_qp(struct ib_qp *qp)
{
	struct ib_counters *all = qp->object.res.ibdev->counter_state;

	if (!qp->object.res.counters)
		return;
	guard(mutex)(&all->lock);
	leave(all, qp);
}
