// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "netlink.h"

#define RECEIVE_SIZE 32768

struct exchange {
	reply_fn *each;
	void *data;
	bool done;
	int error;
};

static char reason[256];

struct nl_sock *netlink_open(int protocol)
{
	struct nl_sock *sock = checked(nl_socket_alloc());
	int on = 1, err = nl_connect(sock, protocol);

	if (err == -NLE_PROTO_MISMATCH && protocol == NETLINK_RDMA)
		die("the kernel has no RDMA support; is ib_core loaded?");
	if (err)
		die("cannot open a netlink socket: %s", nl_geterror(err));
	nl_socket_set_msg_buf_size(sock, RECEIVE_SIZE);
	/* A kernel that lacks these only gives no reasons. */
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	return sock;
}

/* An acknowledgment and a dump's end both start with an error, and may have a reason. */
static void finish(struct exchange *exchange, struct nlmsghdr *end)
{
	int header = end->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);

	exchange->done = true;
	exchange->error = nlmsg_valid_hdr(end, header) ? -*(int *)nlmsg_data(end) : EPROTO;
	reason[0] = '\0';
	if (end->nlmsg_flags & NLM_F_ACK_TLVS)
		attr_string(reason, sizeof(reason),
			    nlmsg_find_attr(end, header, NLMSGERR_ATTR_MSG));
	if (!reason[0])
		snprintf(reason, sizeof(reason), "%s", strerror(exchange->error));
}

static int receive(struct nl_msg *msg, void *data)
{
	struct nlmsghdr *header = nlmsg_hdr(msg);
	struct exchange *exchange = data;

	if (header->nlmsg_type == NLMSG_ERROR || header->nlmsg_type == NLMSG_DONE)
		finish(exchange, header);
	else if (header->nlmsg_type >= NLMSG_MIN_TYPE)
		exchange->each(header, exchange->data);
	return NL_SKIP;
}

int netlink_ask(struct nl_sock *sock, struct nl_msg *request, reply_fn *each, void *data)
{
	struct exchange exchange = { each, data };
	int err = nl_send_auto(sock, request);

	nlmsg_free(request);
	nl_socket_modify_cb(sock, NL_CB_MSG_IN, NL_CB_CUSTOM, receive, &exchange);
	while (err >= 0 && !exchange.done)
		err = nl_recvmsgs_default(sock);
	if (err < 0)
		die("cannot talk to the kernel over netlink: %s", nl_geterror(err));
	return exchange.error;
}

int rtnetlink_ask(struct nl_msg *request, reply_fn *each, void *data)
{
	static struct nl_sock *sock;

	if (!sock)
		sock = netlink_open(NETLINK_ROUTE);
	return netlink_ask(sock, request, each, data);
}

const char *netlink_reason(void)
{
	return reason;
}

struct nlattr *attr_find(const struct nlattr *attr, int type)
{
	return attr ? nla_find(nla_data(attr), nla_len(attr), type) : NULL;
}

uint64_t attr_number(const struct nlattr *attr)
{
	switch (attr ? nla_len(attr) : 0) {
	case sizeof(uint8_t):
		return nla_get_u8(attr);
	case sizeof(uint16_t):
		return nla_get_u16(attr);
	case sizeof(uint32_t):
		return nla_get_u32(attr);
	case sizeof(uint64_t):
		return nla_get_u64(attr);
	default:
		return 0;
	}
}

void attr_string(char *text, size_t size, const struct nlattr *attr)
{
	text[0] = '\0';
	if (attr)
		nla_strlcpy(text, attr, size);
}
