// SPDX-License-Identifier: GPL-2.0
/* Helpers: the requests that devlink(8) would make. */
#include <linux/devlink.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "eswitch.h"

static const char *message = "";

const char *devlink_message(void)
{
	return message;
}

const char *pf_name(int pf)
{
	return format("0000:00:%02x.%d", 4 + pf / 2, pf % 2);
}

static struct nl_sock *devlink_socket(int *family)
{
	static struct nl_sock *sock;
	static int id;
	int on = 1;

	if (!sock) {
		sock = nl_socket_alloc();
		assert_int_equal(genl_connect(sock), 0);
		id = genl_ctrl_resolve(sock, DEVLINK_GENL_NAME);
		setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
		setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	}
	*family = id;
	return sock;
}

static struct nl_msg *request(int pf, int command)
{
	struct nl_msg *msg = nlmsg_alloc();
	int family;

	devlink_socket(&family);
	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, command, DEVLINK_GENL_VERSION);
	nla_put_string(msg, DEVLINK_ATTR_BUS_NAME, "pci");
	nla_put_string(msg, DEVLINK_ATTR_DEV_NAME, pf_name(pf));
	return msg;
}

/* A reply that comes before the acknowledgment describes a new port. */
static int submit(struct nl_msg *msg, uint32_t *port)
{
	union {
		struct nlmsghdr header;
		char bytes[4096];
	} reply;
	int family;
	struct nl_sock *sock = devlink_socket(&family);
	struct nlattr *attr;

	assert_true(nl_send_auto(sock, msg) > 0);
	nlmsg_free(msg);
	do {
		assert_true(recv(nl_socket_get_fd(sock), &reply, sizeof(reply), 0) > 0);
		if (reply.header.nlmsg_type == family)
			*port = nla_get_u32(nlmsg_find_attr(&reply.header, GENL_HDRLEN,
							    DEVLINK_ATTR_PORT_INDEX));
	} while (reply.header.nlmsg_type != NLMSG_ERROR);

	attr = nlmsg_find_attr(&reply.header, sizeof(struct nlmsgerr), NLMSGERR_ATTR_MSG);
	message = attr ? format("%s", nla_get_string(attr)) : "";
	return -((struct nlmsgerr *)nlmsg_data(&reply.header))->error;
}

int try_set_switchdev(int pf, bool on)
{
	struct nl_msg *msg = request(pf, DEVLINK_CMD_ESWITCH_SET);

	nla_put_u16(msg, DEVLINK_ATTR_ESWITCH_MODE,
		    on ? DEVLINK_ESWITCH_MODE_SWITCHDEV : DEVLINK_ESWITCH_MODE_LEGACY);
	return submit(msg, NULL);
}

int try_set_multiport(bool on)
{
	struct nl_msg *msg = request(0, DEVLINK_CMD_PARAM_SET);

	nla_put_string(msg, DEVLINK_ATTR_PARAM_NAME, "esw_multiport");
	nla_put_u8(msg, DEVLINK_ATTR_PARAM_TYPE, NLA_FLAG);
	nla_put_u8(msg, DEVLINK_ATTR_PARAM_VALUE_CMODE, DEVLINK_PARAM_CMODE_RUNTIME);
	if (on)
		nla_put_flag(msg, DEVLINK_ATTR_PARAM_VALUE_DATA);
	return submit(msg, NULL);
}

int try_add_sf(int pf, int sfnum, uint32_t *port)
{
	struct nl_msg *msg = request(pf, DEVLINK_CMD_PORT_NEW);

	nla_put_u16(msg, DEVLINK_ATTR_PORT_FLAVOUR, DEVLINK_PORT_FLAVOUR_PCI_SF);
	nla_put_u16(msg, DEVLINK_ATTR_PORT_PCI_PF_NUMBER, pf % 2);
	nla_put_u32(msg, DEVLINK_ATTR_PORT_PCI_SF_NUMBER, sfnum);
	return submit(msg, port);
}

int try_set_sf_active(int pf, uint32_t port, bool active)
{
	struct nl_msg *msg = request(pf, DEVLINK_CMD_PORT_SET);
	struct nlattr *function;

	nla_put_u32(msg, DEVLINK_ATTR_PORT_INDEX, port);
	function = nla_nest_start(msg, DEVLINK_ATTR_PORT_FUNCTION | NLA_F_NESTED);
	nla_put_u8(msg, DEVLINK_PORT_FN_ATTR_STATE,
		   active ? DEVLINK_PORT_FN_STATE_ACTIVE : DEVLINK_PORT_FN_STATE_INACTIVE);
	nla_nest_end(msg, function);
	return submit(msg, NULL);
}

int try_del_sf(int pf, uint32_t port)
{
	struct nl_msg *msg = request(pf, DEVLINK_CMD_PORT_DEL);

	nla_put_u32(msg, DEVLINK_ATTR_PORT_INDEX, port);
	return submit(msg, NULL);
}
