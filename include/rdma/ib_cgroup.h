/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rdma cgroup's limits. A client may charge a device while it is attached,
 * and gives everything back before it detaches. Both calls may sleep.
 */
#ifndef _RDMA_IB_CGROUP_H
#define _RDMA_IB_CGROUP_H

#include <rdma/ib_device.h>

struct rdma_cgroup;

/* Charge the caller's cgroup, and store it in @cg. Gives -EAGAIN at the limit. */
static inline int ib_cgroup_charge(struct ib_device *ibdev, struct rdma_cgroup **cg,
				   enum rdmacg_resource_type type)
{
#ifdef CONFIG_CGROUP_RDMA
	return rdmacg_try_charge(cg, &ibdev->cgroup, type);
#else
	*cg = NULL;
	return 0;
#endif
}

static inline void ib_cgroup_uncharge(struct ib_device *ibdev, struct rdma_cgroup *cg,
				      enum rdmacg_resource_type type)
{
#ifdef CONFIG_CGROUP_RDMA
	rdmacg_uncharge(cg, &ibdev->cgroup, type);
#endif
}

#endif
