/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: how netlink reads the tracked resources. */
#ifndef _IB_CORE_RESOURCE_H
#define _IB_CORE_RESOURCE_H

#include <rdma/ib_objects.h>

int ib_resources_create(struct ib_device *ibdev);
void ib_resources_destroy(struct ib_device *ibdev);

/* These need only a reference to the device, which may have been unregistered. */
unsigned long ib_resource_count(struct ib_device *ibdev, enum ib_resource_type type);
struct ib_resource *ib_resource_get_from(struct ib_device *ibdev, enum ib_resource_type type,
					 u64 number);
void ib_resource_put(struct ib_resource *res);

/* What users call a resource that they hold: a QP's number, and otherwise the id. */
static inline u32 ib_resource_number(const struct ib_resource *res)
{
	return res->by_number.key;
}

pid_t ib_resource_pid(const struct ib_resource *res);
bool ib_srq_next_qps(const struct ib_srq *srq, u32 from, u32 *first, u32 *last);

#endif
