// SPDX-License-Identifier: GPL-2.0
/* Which ports stand for a bond, and what its members are doing. */
#include <net/if.h>

/* These must come after it. */
#include <linux/if_bonding.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include "netlink.h"

/* @bond is the index of the bond that this netdev is a member of, or 0. */
struct link {
	unsigned int ifindex;
	unsigned int bond;
	struct member member;
};

struct links {
	DECLARE_LIST(struct link, all);
};

static void take_link(struct nlmsghdr *reply, void *data)
{
	const struct ifinfomsg *header = nlmsg_data(reply);
	const struct nlattr *info = nlmsg_find_attr(reply, sizeof(*header), IFLA_LINKINFO);
	const struct nlattr *role = attr_find(info, IFLA_INFO_SLAVE_DATA);
	const struct nlattr *kind = attr_find(info, IFLA_INFO_SLAVE_KIND);
	struct links *links = data;
	struct link *link = list_append(links->all);

	link->ifindex = header->ifi_index;
	attr_string(link->member.name, sizeof(link->member.name),
		    nlmsg_find_attr(reply, sizeof(*header), IFLA_IFNAME));
	if (!kind || nla_strcmp(kind, "bond") != 0)
		return;
	link->bond = attr_number(nlmsg_find_attr(reply, sizeof(*header), IFLA_MASTER));
	/* Without link monitoring, bonding calls a member up whatever its carrier says. */
	link->member.active =
		attr_number(attr_find(role, IFLA_BOND_SLAVE_STATE)) == BOND_STATE_ACTIVE &&
		attr_number(attr_find(role, IFLA_BOND_SLAVE_MII_STATUS)) == BOND_LINK_UP &&
		attr_number(nlmsg_find_attr(reply, sizeof(*header), IFLA_CARRIER));
}

static void list_links(struct links *links)
{
	struct nl_msg *msg = checked(nlmsg_alloc_simple(RTM_GETLINK, NLM_F_DUMP));
	struct ifinfomsg header = {};
	static struct nl_sock *sock;

	if (!sock)
		sock = netlink_open(NETLINK_ROUTE);
	nlmsg_append(msg, &header, sizeof(header), NLMSG_ALIGNTO);
	if (netlink_ask(sock, msg, take_link, links))
		die("cannot list the netdevs: %s", netlink_reason());
}

static unsigned int bond_of(const struct links *links, unsigned int ifindex)
{
	for_each(link, links->all)
		if (link->ifindex == ifindex)
			return link->bond;
	return 0;
}

/*
 * The kernel does not say that a port is a LAG: it gives one member as its netdev.
 * But then no other member has a port of its own, as each would in a plain bond.
 */
static bool stands_for(const struct sample *sample, const struct links *links,
		       const struct port *port, unsigned int bond)
{
	for_each(device, sample->devices)
		for_each(other, device->ports)
			if (other->ifindex != port->ifindex &&
			    bond_of(links, other->ifindex) == bond)
				return false;
	return true;
}

static void find_bond(const struct sample *sample, const struct links *links, struct port *port)
{
	unsigned int bond = bond_of(links, port->ifindex);

	/* Soft-RoCE can be put on the bond itself. */
	if (!bond)
		bond = port->ifindex;
	else if (!stands_for(sample, links, port, bond))
		return;

	for_each(link, links->all)
		if (bond && link->bond == bond)
			*list_append(port->members) = link->member;
	for_each(link, links->all)
		if (port->members.count && link->ifindex == bond)
			memcpy(port->bond, link->member.name, sizeof(port->bond));
}

/* @sample must have all devices, whether they are wanted or not. */
void find_bonds(struct sample *sample)
{
	struct links links = {};

	list_links(&links);
	for_each(device, sample->devices)
		for_each(port, device->ports)
			find_bond(sample, &links, port);
	free(links.all.items);
}
