// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <net/net_namespace.h>

#include "core.h"

static int __init ib_core_init(void)
{
	int err = class_register(&ib_class);

	if (err)
		return err;

	err = register_pernet_subsys(&ib_netlink_net_ops);
	if (err)
		class_unregister(&ib_class);
	return err;
}

static void __exit ib_core_exit(void)
{
	unregister_pernet_subsys(&ib_netlink_net_ops);
	class_unregister(&ib_class);
}

module_init(ib_core_init);
module_exit(ib_core_exit);

MODULE_DESCRIPTION("RDMA core");
MODULE_LICENSE("GPL");
MODULE_ALIAS_NET_PF_PROTO(PF_NETLINK, NETLINK_RDMA);
