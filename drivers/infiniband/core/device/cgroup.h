/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: the devices that the rdma cgroup controller knows. */
#ifndef _IB_CORE_CGROUP_H
#define _IB_CORE_CGROUP_H

#include <linux/stddef.h>

struct ib_cgroup;

#ifdef CONFIG_CGROUP_RDMA
struct ib_cgroup *ib_cgroup_add(char *name);
void ib_cgroup_remove(struct ib_cgroup *cgroup);
#else
static inline struct ib_cgroup *ib_cgroup_add(char *name)
{
	return NULL;
}

static inline void ib_cgroup_remove(struct ib_cgroup *cgroup)
{
}
#endif

#endif
