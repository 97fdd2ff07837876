// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/stages.h>
#include <uapi/linux/netlink.h>

#include "device/netns.h"
#include "gid/gid.h"
#include "mad/agent.h"
#include "nldev/nldev.h"
#include "verbs/queues.h"

static const struct {
	int (*start)(void);
	void (*stop)(void);
} stages[] = {
	{ ib_poll_init, ib_poll_exit },
	{ ib_gid_wq_init, ib_gid_wq_exit },
	{ ib_gid_notify_init, ib_gid_notify_exit },
	{ ib_gid_resolve_init, ib_gid_resolve_exit },
	{ ib_mad_init, ib_mad_exit },
	{ nldev_init, nldev_exit },
	{ ib_netns_init, ib_netns_exit },
};

static int __init ib_core_init(void)
{
	return stages_start(stages);
}

static void __exit ib_core_exit(void)
{
	stages_stop(stages);
}

module_init(ib_core_init);
module_exit(ib_core_exit);

MODULE_DESCRIPTION("RDMA core");
MODULE_LICENSE("GPL");
MODULE_ALIAS_NET_PF_PROTO(PF_NETLINK, NETLINK_RDMA);
