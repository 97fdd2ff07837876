// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/stages.h>

#include "cma.h"

static int start_workqueue(void)
{
	cma_wq = alloc_workqueue("rdma_cm", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return cma_wq ? 0 : -ENOMEM;
}

static void stop_workqueue(void)
{
	destroy_workqueue(cma_wq);
}

static const struct {
	int (*start)(void);
	void (*stop)(void);
} stages[] = {
	{ start_workqueue, stop_workqueue },
	{ cma_devices_init, cma_devices_exit },
	{ cma_configfs_init, cma_configfs_exit },
};

static int __init cma_init(void)
{
	return stages_start(stages);
}

static void __exit cma_exit(void)
{
	stages_stop(stages);
}

module_init(cma_init);
module_exit(cma_exit);

MODULE_DESCRIPTION("RDMA connections by IP address");
MODULE_LICENSE("GPL");
