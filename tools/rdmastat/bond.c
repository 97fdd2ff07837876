// SPDX-License-Identifier: GPL-2.0
/* The ports' netdevs: which ports stand for a bond, and what its members are doing. */
#include <net/if.h>

/* These must come after it. */
#include <linux/if_bonding.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include "netlink.h"

/* @bond is the index of the bond that this netdev is a member of, or 0. */
struct link {
	unsigned int bond;
	unsigned int aggregator; /* in 802.3ad: a member's own, or a bond's active one */
	unsigned int vlan_on; /* the index of the netdev below, if this is a VLAN */
	struct netdev netdev;
};

struct links {
	DECLARE_LIST(struct link, all);
};

/* It is distributing, or has given up on a partner. True where there is no LACP. */
static bool lacp_lets_send(const struct nlattr *role)
{
	const struct nlattr *attr = attr_find(role, IFLA_BOND_SLAVE_AD_ACTOR_OPER_PORT_STATE);
	uint64_t state = attr_number(attr);

	return !attr || state & LACP_STATE_DISTRIBUTING ||
	       (state & LACP_STATE_DEFAULTED && !(state & LACP_STATE_EXPIRED));
}

static bool is_kind(const struct nlattr *kind, const char *name)
{
	return kind && !nla_strcmp(kind, name);
}

static struct nlattr *link_attr(struct nlmsghdr *reply, int type)
{
	return nlmsg_find_attr(reply, sizeof(struct ifinfomsg), type);
}

static struct netdev take_netdev(struct nlmsghdr *reply)
{
	const struct ifinfomsg *header = nlmsg_data(reply);
	struct netdev netdev = {
		.ifindex = header->ifi_index,
		.mtu = attr_number(link_attr(reply, IFLA_MTU)),
		.up = header->ifi_flags & IFF_UP,
		.carrier = attr_number(link_attr(reply, IFLA_CARRIER)),
		.speed = UNKNOWN,
		.link_downs = attr_number(link_attr(reply, IFLA_CARRIER_DOWN_COUNT)),
		.traffic.rate = { UNKNOWN, UNKNOWN },
	};

	attr_string(netdev.name, sizeof(netdev.name), link_attr(reply, IFLA_IFNAME));
	if (is_kind(link_attr(reply, IFLA_PARENT_DEV_BUS_NAME), "pci"))
		attr_string(netdev.function, sizeof(netdev.function),
			    link_attr(reply, IFLA_PARENT_DEV_NAME));
	return netdev;
}

static void take_link(struct nlmsghdr *reply, void *data)
{
	const struct nlattr *info = link_attr(reply, IFLA_LINKINFO);
	const struct nlattr *role = attr_find(info, IFLA_INFO_SLAVE_DATA);
	const struct nlattr *bond = attr_find(info, IFLA_INFO_DATA);
	struct links *links = data;
	struct link *link = list_append(links->all);

	link->netdev = take_netdev(reply);
	if (is_kind(attr_find(info, IFLA_INFO_KIND), "vlan"))
		link->vlan_on = attr_number(link_attr(reply, IFLA_LINK));
	if (is_kind(attr_find(info, IFLA_INFO_KIND), "bond")) {
		link->netdev.bond_mode = attr_number(attr_find(bond, IFLA_BOND_MODE));
		link->aggregator = attr_number(attr_find(attr_find(bond, IFLA_BOND_AD_INFO),
							 IFLA_BOND_AD_INFO_AGGREGATOR));
	}
	if (!is_kind(attr_find(info, IFLA_INFO_SLAVE_KIND), "bond"))
		return;
	link->aggregator = attr_number(attr_find(role, IFLA_BOND_SLAVE_AD_AGGREGATOR_ID));
	link->bond = attr_number(link_attr(reply, IFLA_MASTER));
	/* Without link monitoring, bonding calls a member up whatever its carrier says. */
	link->netdev.active =
		attr_number(attr_find(role, IFLA_BOND_SLAVE_STATE)) == BOND_STATE_ACTIVE &&
		attr_number(attr_find(role, IFLA_BOND_SLAVE_MII_STATUS)) == BOND_LINK_UP &&
		link->netdev.carrier && lacp_lets_send(role);
}

static void list_links(struct links *links)
{
	struct nl_msg *msg = checked(nlmsg_alloc_simple(RTM_GETLINK, NLM_F_DUMP));
	struct ifinfomsg header = {};

	nlmsg_append(msg, &header, sizeof(header), NLMSG_ALIGNTO);
	if (rtnetlink_ask(msg, take_link, links))
		die("cannot list the netdevs: %s", netlink_reason());
}

static const struct link *find_link(const struct links *links, unsigned int ifindex)
{
	for_each(link, links->all)
		if (link->netdev.ifindex == ifindex)
			return link;
	return NULL;
}

static unsigned int bond_of(const struct links *links, unsigned int ifindex)
{
	const struct link *link = find_link(links, ifindex);

	return link ? link->bond : 0;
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
			if (other->netdev.ifindex != port->netdev.ifindex &&
			    bond_of(links, other->netdev.ifindex) == bond)
				return false;
	return true;
}

/* The functions of a card differ in the digit after the dot. */
bool is_same_card(const struct netdev *a, const struct netdev *b)
{
	return a->function[0] && !strncmp(a->function, b->function, strcspn(a->function, ".") + 1);
}

static void find_bond(const struct sample *sample, const struct links *links, struct port *port)
{
	const struct link *own = find_link(links, port->netdev.ifindex), *master;

	if (!own)
		return;
	port->netdev = own->netdev;
	/* Soft-RoCE can be put on the bond itself. */
	master = own->bond ? find_link(links, own->bond) : own;
	for_each(link, links->all) {
		struct netdev member = link->netdev;

		port->netdev.has_vlans |= master && link->vlan_on == master->netdev.ifindex;
		if (!master || link->bond != master->netdev.ifindex) {
			if (is_same_card(&member, &own->netdev) &&
			    strcmp(member.function, own->netdev.function) != 0)
				memcpy(port->left_out, member.name, sizeof(port->left_out));
			continue;
		}
		member.active &= link->aggregator == master->aggregator;
		*list_append(port->members) = member;
		port->bond = master->netdev;
	}
	port->is_bond = port->members.count &&
			(!own->bond || stands_for(sample, links, port, own->bond));
}

const struct netdev *find_member(const struct port *port, unsigned int ifindex)
{
	for_each(member, port->members)
		if (member->ifindex == ifindex)
			return member;
	return NULL;
}

/* NULL if it is up */
const char *why_down(const struct port *port)
{
	const struct netdev *netdev = upper_netdev(port);
	bool has_link = !port->is_bond && netdev->carrier;

	if (port->active)
		return NULL;
	if (!netdev->ifindex)
		return "it has no netdev in this namespace";
	if (!netdev->up)
		return text_of("%s is set down", printable(netdev->name));
	for_each_member(member, port)
		has_link |= member->up && member->carrier;
	if (!has_link)
		return text_of(port->is_bond ? "no member of %s has a link" : "%s has no link",
			       printable(netdev->name));
	return text_of(port->is_bond ? "%s lets no member send" : "%s has a link, but not for RDMA",
		       printable(netdev->name));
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
