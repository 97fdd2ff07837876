// SPDX-License-Identifier: GPL-2.0
/*
 * Resource tracking.
 *
 * The resources that are shown sit in trees, sorted by number, because a tree
 * takes a node without allocating. A reader holds one resource at a time and no
 * lock, and finds its place again by number. So it can sleep, it delays only the
 * destruction of that resource, and it meets each that outlives its walk once.
 */
#include <linux/idr.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "verbs/resource.h"

/* @next_id is only a hint, which keeps an id from being used again soon. */
struct resource_class {
	struct rb_root shown;
	unsigned long count;
	struct ida ids;
	u32 next_id;
};

struct ib_resources {
	spinlock_t lock; /* protects the trees and the counts */
	struct resource_class classes[IB_RES_TYPES];
	struct rb_root srq_qps; /* the QPs that have an SRQ, by srq_key() */
};

int ib_resources_create(struct ib_device *ibdev)
{
	ibdev->resources = kzalloc(sizeof(*ibdev->resources), GFP_KERNEL);
	if (!ibdev->resources)
		return -ENOMEM;
	spin_lock_init(&ibdev->resources->lock);
	for (int type = 0; type < IB_RES_TYPES; type++)
		ida_init(&ibdev->resources->classes[type].ids);
	return 0;
}

void ib_resources_destroy(struct ib_device *ibdev)
{
	for (int type = 0; type < IB_RES_TYPES; type++)
		WARN_ON(!ida_is_empty(&ibdev->resources->classes[type].ids));
	kfree(ibdev->resources);
}

static struct resource_class *class_of(const struct ib_resource *res)
{
	return &res->ibdev->resources->classes[res->type];
}

static bool key_less(struct rb_node *a, const struct rb_node *b)
{
	return ib_resource_key(a) < ib_resource_key(b);
}

void ib_resource_tree_add(struct rb_root *tree, struct ib_resource_node *node, u64 key)
{
	node->key = key;
	rb_add(&node->node, tree, key_less);
}

/* The node with the lowest key that is at least @key */
struct rb_node *ib_resource_tree_from(const struct rb_root *tree, u64 key)
{
	struct rb_node *node = tree->rb_node, *found = NULL;

	while (node) {
		if (ib_resource_key(node) < key) {
			node = node->rb_right;
		} else {
			found = node;
			node = node->rb_left;
		}
	}
	return found;
}

static const struct ib_qp *as_qp(const struct ib_resource *res)
{
	return res->type == IB_RES_QP ? container_of(res, struct ib_qp, object.res) : NULL;
}

static u64 srq_key(const struct ib_srq *srq, u32 qp_number)
{
	return (u64)srq->object.res.id << 32 | qp_number;
}

/**
 * ib_resource_add() - give a resource its id and its owner
 * @res: the resource
 * @ibdev: its device
 * @type: its type, which says what @res is embedded in
 * @context: the context that owns it and outlives it, or NULL
 * @owner: the process that owns it, unless the kernel does
 * @kernel_owner: the name of the module that owns it, which outlives it; or NULL
 *
 * Context: May sleep.
 * Return: 0 or an error.
 */
int ib_resource_add(struct ib_resource *res, struct ib_device *ibdev, enum ib_resource_type type,
		    const struct ib_resource *context, struct pid *owner, const char *kernel_owner)
{
	struct resource_class *class = &ibdev->resources->classes[type];
	int id = ida_alloc_min(&class->ids, READ_ONCE(class->next_id), GFP_KERNEL);

	if (id == -ENOSPC)
		id = ida_alloc(&class->ids, GFP_KERNEL);
	if (id < 0)
		return id;
	WRITE_ONCE(class->next_id, id + 1U);

	*res = (struct ib_resource){
		.ibdev = ibdev,
		.type = type,
		.id = id,
		.context = context,
		.kernel_owner = kernel_owner,
		.owner = kernel_owner ? NULL : get_pid(owner),
	};
	RB_CLEAR_NODE(&res->by_number.node);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_resource_add);

/**
 * ib_resource_remove() - undo ib_resource_add()
 * @res: a resource that is not shown
 *
 * Context: May sleep.
 */
void ib_resource_remove(struct ib_resource *res)
{
	WARN_ON(!RB_EMPTY_NODE(&res->by_number.node));
	ida_free(&class_of(res)->ids, res->id);
	put_pid(res->owner);
}
EXPORT_SYMBOL_GPL(ib_resource_remove);

/**
 * ib_resource_show() - count a resource, and let netlink read its object
 * @res: a resource that is not shown, in an object that is complete
 */
void ib_resource_show(struct ib_resource *res)
{
	struct ib_resources *all = res->ibdev->resources;
	const struct ib_qp *qp = as_qp(res);

	spin_lock(&all->lock);
	ib_resource_tree_add(&class_of(res)->shown, &res->by_number,
			     qp ? ib_qp_number(qp) : res->id);
	if (qp && qp->srq)
		ib_resource_tree_add(&all->srq_qps, &res->by_srq, srq_key(qp->srq, qp->number));
	class_of(res)->count++;
	spin_unlock(&all->lock);
}
EXPORT_SYMBOL_GPL(ib_resource_show);

/**
 * ib_resource_hide() - undo ib_resource_show()
 * @res: a resource that is shown
 *
 * Context: Sleeps until nobody reads the object, so the caller must not hold a
 * QP's lock, which netlink takes to bind it to a counter.
 */
void ib_resource_hide(struct ib_resource *res)
{
	struct ib_resources *all = res->ibdev->resources;
	const struct ib_qp *qp = as_qp(res);

	spin_lock(&all->lock);
	rb_erase(&res->by_number.node, &class_of(res)->shown);
	RB_CLEAR_NODE(&res->by_number.node);
	if (qp && qp->srq)
		rb_erase(&res->by_srq.node, &all->srq_qps);
	class_of(res)->count--;
	spin_unlock(&all->lock);

	wait_var_event(&res->readers, !atomic_read_acquire(&res->readers));
}
EXPORT_SYMBOL_GPL(ib_resource_hide);

unsigned long ib_resource_count(struct ib_device *ibdev, enum ib_resource_type type)
{
	unsigned long count;

	spin_lock(&ibdev->resources->lock);
	count = ibdev->resources->classes[type].count;
	spin_unlock(&ibdev->resources->lock);
	return count;
}

/* A number above 0, and above that of every resource that is shown now */
u64 ib_resource_end(struct ib_device *ibdev, enum ib_resource_type type)
{
	struct ib_resources *all = ibdev->resources;
	struct ib_resource *last;
	u64 end;

	spin_lock(&all->lock);
	last = rb_entry_safe(rb_last(&all->classes[type].shown), struct ib_resource,
			     by_number.node);
	end = last ? ib_resource_number(last) + 1ULL : 1;
	spin_unlock(&all->lock);
	return end;
}

/* Hold the first resource whose number is at least @number, or return NULL. */
struct ib_resource *ib_resource_get_from(struct ib_device *ibdev, enum ib_resource_type type,
					 u64 number)
{
	struct ib_resources *all = ibdev->resources;
	struct ib_resource *res;

	spin_lock(&all->lock);
	res = rb_entry_safe(ib_resource_tree_from(&all->classes[type].shown, number),
			    struct ib_resource, by_number.node);
	if (res)
		atomic_inc(&res->readers);
	spin_unlock(&all->lock);
	return res;
}

struct ib_resource *ib_resource_get(struct ib_device *ibdev, enum ib_resource_type type, u32 number)
{
	struct ib_resource *res = ib_resource_get_from(ibdev, type, number);

	if (!res || ib_resource_number(res) == number)
		return res;
	ib_resource_put(res);
	return NULL;
}

void ib_resource_put(struct ib_resource *res)
{
	/* The wake-up uses only the address, so @res may be gone by then. */
	if (atomic_dec_and_test(&res->readers))
		wake_up_var(&res->readers);
}

/*
 * The owner's number in the caller's pid namespace, or 0. An owner that has
 * ended has none, since its number may be another process's by now.
 */
pid_t ib_owner_pid(struct pid *owner)
{
	return owner && pid_has_task(owner, PIDTYPE_TGID) ? pid_vnr(owner) : 0;
}

static bool next_qp(const struct ib_srq *srq, u32 from, u32 *number)
{
	struct ib_resources *all = srq->object.res.ibdev->resources;
	const struct rb_node *node;
	bool found;

	spin_lock(&all->lock);
	node = ib_resource_tree_from(&all->srq_qps, srq_key(srq, from));
	found = node && ib_resource_key(node) <= srq_key(srq, U32_MAX);
	if (found)
		*number = lower_32_bits(ib_resource_key(node));
	spin_unlock(&all->lock);
	return found;
}

/* Find the next run of consecutive numbers among the QPs of @srq. May sleep. */
bool ib_srq_next_qps(const struct ib_srq *srq, u32 from, u32 *first, u32 *last)
{
	u32 next;

	if (!next_qp(srq, from, first))
		return false;
	for (*last = *first; next_qp(srq, *last + 1, &next) && next == *last + 1; *last = next)
		cond_resched();
	return true;
}
