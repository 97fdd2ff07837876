/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: how netlink reads the tracked resources. */
#ifndef _IB_CORE_RESOURCE_H
#define _IB_CORE_RESOURCE_H

#include <linux/rbtree.h>
#include <rdma/ib_qp.h>
#include <rdma/ib_srq.h>

/* Trees of &struct ib_resource_node, sorted by key */
void ib_resource_tree_add(struct rb_root *tree, struct ib_resource_node *node, u64 key);
struct rb_node *ib_resource_tree_from(const struct rb_root *tree, u64 key);

static inline u64 ib_resource_key(const struct rb_node *node)
{
	return rb_entry(node, struct ib_resource_node, node)->key;
}

int ib_resources_create(struct ib_device *ibdev);
void ib_resources_destroy(struct ib_device *ibdev);

/* These need only a reference to the device, which may have been unregistered. */
unsigned long ib_resource_count(struct ib_device *ibdev, enum ib_resource_type type);
u64 ib_resource_end(struct ib_device *ibdev, enum ib_resource_type type);
struct ib_resource *ib_resource_get_from(struct ib_device *ibdev, enum ib_resource_type type,
					 u64 number);
struct ib_resource *ib_resource_get(struct ib_device *ibdev, enum ib_resource_type type,
				    u32 number);
void ib_resource_put(struct ib_resource *res);

/* What users call a resource that they hold: a QP's number, and otherwise the id. */
static inline u32 ib_resource_number(const struct ib_resource *res)
{
	return res->by_number.key;
}

pid_t ib_owner_pid(struct pid *owner);
bool ib_srq_next_qps(const struct ib_srq *srq, u32 from, u32 *first, u32 *last);

#endif
