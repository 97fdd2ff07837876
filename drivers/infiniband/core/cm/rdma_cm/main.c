// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/stages.h>

#include "bridge/init.h"
#include "cma.h"

static const struct {
	int (*start)(void);
	void (*stop)(void);
} stages[] = {
	{ cma_news_init, cma_news_exit },
	{ bridge_init, bridge_exit },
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
