/* SPDX-License-Identifier: GPL-2.0 */
/* Requests over netlink, with the kernel's reason for a refusal. */
#ifndef RDMASTAT_NETLINK_H
#define RDMASTAT_NETLINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>

#include "rdmastat.h"

typedef void reply_fn(struct nlmsghdr *reply, void *data);

struct nl_sock *netlink_open(int protocol);

/* Send and free @request, and call @each for the replies. Returns 0 or the errno. */
int netlink_ask(struct nl_sock *sock, struct nl_msg *request, reply_fn *each, void *data);
int rtnetlink_ask(struct nl_msg *request, reply_fn *each, void *data);

/* Why the last request was refused */
const char *netlink_reason(void);

/* These take a NULL @attr, and then give NULL, 0 or "". */
struct nlattr *attr_find(const struct nlattr *attr, int type);
uint64_t attr_number(const struct nlattr *attr);
void attr_string(char *text, size_t size, const struct nlattr *attr);

#endif
