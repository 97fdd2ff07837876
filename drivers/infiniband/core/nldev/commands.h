/* SPDX-License-Identifier: GPL-2.0 */
/* Inside nldev: the handlers in nldev.c's table of commands. */
#ifndef _IB_CORE_NLDEV_COMMANDS_H
#define _IB_CORE_NLDEV_COMMANDS_H

#include "nldev/message.h"

/* nldev/counters.c */
int nldev_fill_counters(struct sk_buff *msg, struct nldev_request *req);
int nldev_dump_counters(struct sk_buff *msg, struct nldev_request *req);
int nldev_fill_counter_names(struct sk_buff *msg, struct nldev_request *req);
int nldev_set_counters(struct sk_buff *msg, struct nldev_request *req);
int nldev_unbind_counter(struct sk_buff *msg, struct nldev_request *req);

/* nldev/device.c */
int nldev_fill_device(struct sk_buff *msg, struct nldev_request *req);
int nldev_dump_devices(struct sk_buff *msg, struct nldev_request *req);
int nldev_fill_port(struct sk_buff *msg, struct nldev_request *req);
int nldev_dump_ports(struct sk_buff *msg, struct nldev_request *req);
int nldev_fill_chardev(struct sk_buff *msg, struct nldev_request *req);
int nldev_fill_system(struct sk_buff *msg, struct nldev_request *req);
int nldev_set_device(struct nldev_request *req);
int nldev_set_system(struct nldev_request *req);

/* nldev/resource.c */
int nldev_put_qps(struct sk_buff *msg, u32 first, u32 last);
int nldev_fill_summary(struct sk_buff *msg, struct nldev_request *req);
int nldev_dump_summaries(struct sk_buff *msg, struct nldev_request *req);
int nldev_fill_resource(struct sk_buff *msg, struct nldev_request *req);
int nldev_dump_resources(struct sk_buff *msg, struct nldev_request *req);

#endif
