// SPDX-License-Identifier: GPL-2.0
/* Counter sets: which QPs count together, by a user's request or by the port's automatic mode. */
#include <kunit/visibility.h>
#include <linux/netlink.h>
#include <linux/pid.h>
#include <linux/slab.h>
#include <uapi/rdma/rdma_netlink.h>

#include "counters/counters.h"
#include "verbs/resource.h"

/* Nobody else finds the set yet, and the caller is its one member. */
static struct counter_set *create_set(struct ib_counters *state, u32 port, u32 auto_mask,
				      const struct ib_qp *qp)
{
	struct counter_set *set __free(kfree) = kzalloc(sizeof(*set), GFP_KERNEL);
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);
	set->hw.port = port;
	err = state->ibdev->counters->alloc_set(state->ibdev, &set->hw);
	if (err)
		return ERR_PTR(err);
	set->auto_mask = auto_mask;
	set->qp_type = qp->type;
	set->owner = get_pid(qp->object.res.owner);
	refcount_set(&set->refs, 1);
	set->members = 1;
	mutex_init(&set->cache.lock);
	return no_free_ptr(set);
}

/* Reserve a place for @qp in the set whose QPs match it under @auto_mask, if there is one. */
static struct counter_set *reserve_in_matching_set(struct ib_counters *state, u32 port,
						   u32 auto_mask, const struct ib_qp *qp)
{
	struct counter_set *set;
	unsigned long id;

	lockdep_assert_held(&state->lock);
	xa_for_each(&state->sets, id, set) {
		if (set->members && set->hw.port == port && set->auto_mask == auto_mask &&
		    (!(auto_mask & RDMA_COUNTER_MASK_QP_TYPE) || set->qp_type == qp->type) &&
		    (!(auto_mask & RDMA_COUNTER_MASK_PID) || set->owner == qp->object.res.owner)) {
			set->members++;
			return set;
		}
	}
	return NULL;
}

/* While the card made @new, the port's mode may have changed, or a matching set appeared. */
static struct counter_set *publish_set(struct ib_counters *state, struct counter_set *new,
				       const struct ib_qp *qp)
{
	struct counter_port *port = counter_port(state, new->hw.port);
	struct counter_set *match;
	int err;

	guard(mutex)(&state->lock);
	if (port->auto_mask != new->auto_mask)
		return ERR_PTR(-EBUSY);
	match = new->auto_mask ? reserve_in_matching_set(state, new->hw.port, new->auto_mask, qp) :
				 NULL;
	if (match)
		return match;

	err = xa_alloc_cyclic(&state->sets, &new->id, new, xa_limit_31b, &state->next_id,
			      GFP_KERNEL);
	if (err < 0)
		return ERR_PTR(err);
	port->num_sets++;
	return new;
}

static struct counter_set *reserve_in_new_set(struct ib_counters *state, u32 port, u32 auto_mask,
					      const struct ib_qp *qp)
{
	struct counter_set *set, *new = create_set(state, port, auto_mask, qp);

	if (IS_ERR(new))
		return new;
	set = publish_set(state, new, qp);
	if (set != new)
		ib_counters_put_set(state, new);
	return set;
}

static struct counter_set *reserve_in_set(struct ib_counters *state, u32 port, u32 id)
{
	struct counter_set *set;

	guard(mutex)(&state->lock);
	set = xa_load(&state->sets, id);
	if (!set || !set->members || set->hw.port != port)
		return ERR_PTR(-ENOENT);
	set->members++;
	return set;
}

static void drop_member(struct ib_counters *state, struct counter_set *set)
{
	scoped_guard(mutex, &state->lock) {
		if (--set->members)
			return;
		counter_port(state, set->hw.port)->num_sets--;
	}
	ib_counters_retire_set(state, set);
}

/* Bind @qp to @set, in which the caller has reserved a place. A failure gives that up. */
static int join(struct ib_counters *state, struct ib_qp *qp, struct counter_set *set,
		struct netlink_ext_ack *extack)
{
	struct ib_resource *res = &qp->object.res;
	int err = state->ibdev->counters->bind_qp(qp, &set->hw);

	if (err) {
		if (err == -EBUSY)
			NL_SET_ERR_MSG(extack, "The QP cannot be bound in its present state");
		else
			NL_SET_ERR_MSG(extack, "The device refused to bind the QP");
		drop_member(state, set);
		return err;
	}
	res->counters = set;
	guard(mutex)(&state->lock);
	ib_resource_tree_add(&set->qps, &res->by_counters, qp->number);
	return 0;
}

static void leave(struct ib_counters *state, struct ib_qp *qp)
{
	struct ib_resource *res = &qp->object.res;
	struct counter_set *set = res->counters;

	res->counters = NULL;
	scoped_guard(mutex, &state->lock)
		rb_erase(&res->by_counters.node, &set->qps);
	drop_member(state, set);
}

int ib_counters_set_auto_mask(struct ib_counters *state, u32 port, u32 auto_mask,
			      struct netlink_ext_ack *extack)
{
	struct counter_port *owner = counter_port(state, port);

	guard(mutex)(&state->lock);
	if (auto_mask & ~(RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID)) {
		NL_SET_ERR_MSG(extack, "QPs can be grouped only by type and by process");
		return -EINVAL;
	}
	if (auto_mask && auto_mask != owner->auto_mask && owner->num_sets) {
		NL_SET_ERR_MSG(extack, "Some QPs of the port are still bound to counters");
		return -EBUSY;
	}
	WRITE_ONCE(owner->auto_mask, auto_mask);
	return 0;
}

/* Bind a QP by hand. A NULL @id asks for a new set. */
int ib_counters_bind(struct ib_counters *state, u32 port, struct ib_qp *qp, const u32 *id,
		     struct netlink_ext_ack *extack)
{
	struct counter_set *set;

	lockdep_assert_held(&qp->lock);
	if (ib_qp_is_for_mads(qp) || qp->type == IB_QPT_DRIVER) {
		NL_SET_ERR_MSG(extack, "The device's own QPs count with the port");
		return -EINVAL;
	}
	if (READ_ONCE(counter_port(state, port)->auto_mask)) {
		NL_SET_ERR_MSG(extack, "The port binds QPs automatically; turn that off first");
		return -EINVAL;
	}
	if (qp->object.res.counters) {
		NL_SET_ERR_MSG(extack, "The QP is bound to a counter already");
		return -EINVAL;
	}

	set = id ? reserve_in_set(state, port, *id) : reserve_in_new_set(state, port, 0, qp);
	if (!IS_ERR(set))
		return join(state, qp, set, extack);
	if (id)
		NL_SET_ERR_MSG(extack, "There is no counter with this number");
	else
		NL_SET_ERR_MSG(extack, "The device cannot make another counter");
	return PTR_ERR(set);
}

/* @qp must be bound. */
int ib_counters_unbind(struct ib_counters *state, struct ib_qp *qp, struct netlink_ext_ack *extack)
{
	int err = state->ibdev->counters->bind_qp(qp, NULL);

	lockdep_assert_held(&qp->lock);
	if (err == -EBUSY)
		NL_SET_ERR_MSG(extack, "The QP cannot be unbound in its present state");
	else if (err)
		NL_SET_ERR_MSG(extack, "The device refused to unbind the QP");
	else
		leave(state, qp);
	return err;
}

/**
 * ib_counters_auto_bind() - give a QP the counter set that its port's automatic mode asks for
 * @qp: a QP that is about to be given a port
 * @port: that port, which must be valid
 *
 * If the card has no set to spare, the QP counts with the port.
 *
 * Context: Needs the QP's lock. May sleep, and may call the driver's bind_qp().
 * Return: whether this call has bound the QP.
 */
bool ib_counters_auto_bind(struct ib_qp *qp, u32 port)
{
	struct ib_resource *res = &qp->object.res;
	struct ib_counters *state = res->ibdev->counter_state;
	struct counter_set *set;
	u32 auto_mask;

	lockdep_assert_held(&qp->lock);
	if (!state)
		return false;
	if (res->counters && res->counters->hw.port != port)
		ib_counters_unbind(state, qp, NULL);
	auto_mask = READ_ONCE(counter_port(state, port)->auto_mask);
	if (!auto_mask || res->counters || res->kernel_owner)
		return false;

	scoped_guard(mutex, &state->lock)
		set = reserve_in_matching_set(state, port, auto_mask, qp);
	if (!set)
		set = reserve_in_new_set(state, port, auto_mask, qp);
	return !IS_ERR(set) && !join(state, qp, set, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(ib_counters_auto_bind);

/* Undo ib_counters_auto_bind(), since the QP has not been given its port after all. */
void ib_counters_auto_unbind(struct ib_qp *qp)
{
	ib_counters_unbind(qp->object.res.ibdev->counter_state, qp, NULL);
}

/* @qp is hidden, so nobody can bind it, and the card no longer has it. */
void ib_counters_forget_qp(struct ib_qp *qp)
{
	if (qp->object.res.counters)
		leave(qp->object.res.ibdev->counter_state, qp);
}
EXPORT_SYMBOL_IF_KUNIT(ib_counters_forget_qp);
