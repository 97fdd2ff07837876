// SPDX-License-Identifier: GPL-2.0
/* What ethtool's netlink interface tells about a netdev's own link. */
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>

#include "netlink.h"

/* From Linux 6.2, which may be newer than our headers */
#define LINKSTATE_EXT_DOWN_CNT 7

static struct nl_msg *new_message(int family, int command)
{
	struct nl_msg *msg = checked(nlmsg_alloc_simple(family, 0));
	struct genlmsghdr header = { .cmd = command, .version = 1 };

	nlmsg_append(msg, &header, sizeof(header), NLMSG_ALIGNTO);
	return msg;
}

static void ask(struct nl_msg *msg, reply_fn *each, void *data)
{
	static struct nl_sock *sock;

	if (!sock)
		sock = netlink_open(NETLINK_GENERIC);
	netlink_ask(sock, msg, each, data);
}

static struct nlattr *find(struct nlmsghdr *reply, int type)
{
	return nlmsg_find_attr(reply, GENL_HDRLEN, type);
}

static void take_family(struct nlmsghdr *reply, void *family)
{
	*(int *)family = (int)attr_number(find(reply, CTRL_ATTR_FAMILY_ID));
}

static struct nl_msg *request(int command, int header_type, const struct netdev *netdev,
			      uint32_t flags)
{
	struct nlattr *header;
	struct nl_msg *msg;
	static int family;

	if (!family) {
		msg = new_message(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
		nla_put_string(msg, CTRL_ATTR_FAMILY_NAME, ETHTOOL_GENL_NAME);
		ask(msg, take_family, &family);
	}
	msg = new_message(family, command);
	header = nla_nest_start(msg, NLA_F_NESTED | header_type);
	nla_put_u32(msg, ETHTOOL_A_HEADER_DEV_INDEX, netdev->ifindex);
	nla_put_u32(msg, ETHTOOL_A_HEADER_FLAGS, flags);
	nla_nest_end(msg, header);
	return msg;
}

static void take_speed(struct nlmsghdr *reply, void *data)
{
	int32_t mbps = (int32_t)attr_number(find(reply, ETHTOOL_A_LINKMODES_SPEED));
	struct netdev *netdev = data;

	netdev->speed = mbps > 0 ? mbps * INT64_C(1000000) : UNKNOWN;
}

void ethtool_read_link(struct netdev *netdev)
{
	ask(request(ETHTOOL_MSG_LINKMODES_GET, ETHTOOL_A_LINKMODES_HEADER, netdev,
		    ETHTOOL_FLAG_COMPACT_BITSETS),
	    take_speed, netdev);
}

/* The card also counts the flaps that were over before its driver looked. */
static void take_link_downs(struct nlmsghdr *reply, void *data)
{
	const struct nlattr *count = find(reply, LINKSTATE_EXT_DOWN_CNT);
	struct netdev *netdev = data;

	if (count)
		netdev->link_downs = attr_number(count);
}

static void take_bytes(struct nlmsghdr *reply, void *data)
{
	static const int ids[DIRECTIONS] = { [TX] = ETHTOOL_A_STATS_ETH_MAC_8_TX_BYTES,
					     [RX] = ETHTOOL_A_STATS_ETH_MAC_14_RX_BYTES };
	const struct nlattr *group = find(reply, ETHTOOL_A_STATS_GRP), *bytes;
	struct traffic *traffic = data;
	struct nlattr *stat;
	int left;

	if (!group)
		return;
	nla_for_each_nested(stat, group, left) {
		for (int i = 0; nla_type(stat) == ETHTOOL_A_STATS_GRP_STAT && i < DIRECTIONS; i++) {
			bytes = attr_find(stat, ids[i]);
			if (!bytes)
				continue;
			traffic->bytes[i] = attr_number(bytes);
			traffic->is_counted = true;
		}
	}
}

void ethtool_read_traffic(struct netdev *netdev)
{
	struct nl_msg *msg = request(ETHTOOL_MSG_STATS_GET, ETHTOOL_A_STATS_HEADER, netdev, 0);
	struct nlattr *groups = nla_nest_start(msg, NLA_F_NESTED | ETHTOOL_A_STATS_GROUPS);

	nla_put_flag(msg, ETHTOOL_A_BITSET_NOMASK);
	nla_put_u32(msg, ETHTOOL_A_BITSET_SIZE, ETHTOOL_STATS_ETH_MAC + 1);
	nla_put_u32(msg, ETHTOOL_A_BITSET_VALUE, 1U << ETHTOOL_STATS_ETH_MAC);
	nla_nest_end(msg, groups);
	netdev->traffic.time = now();
	ask(msg, take_bytes, &netdev->traffic);
	ask(request(ETHTOOL_MSG_LINKSTATE_GET, ETHTOOL_A_LINKSTATE_HEADER, netdev,
		    ETHTOOL_FLAG_STATS),
	    take_link_downs, netdev);
}
