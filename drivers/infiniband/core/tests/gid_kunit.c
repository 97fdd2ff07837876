// SPDX-License-Identifier: GPL-2.0
/* GID tables on a card that is small, and that refuses when told to. */
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>
#include <linux/sched/mm.h>
#include <net/ipv6.h>
#include <rdma/ib_gid.h>
#include <rdma/ib_port.h>

#include "helpers.h"

#define ROWS 4
#define TIMEOUT (60 * HZ)
#define HOST(n) htonl(0xcb007100 + (n)) /* 203.0.113.n */

/* @card has the last byte of each entry's address, or 0. @refused is an index, or 0. */
struct gid_fake {
	struct ib_device ibdev;
	struct notifier_block nb;
	struct net_device *netdev;
	wait_queue_head_t wait;
	u8 card[2 * ROWS];
	u32 refused;
	unsigned int refusals;
	unsigned int events;
	bool could_wait_for_io;
};

static int set_gid(struct ib_device *ibdev, const struct ib_gid *gid)
{
	struct gid_fake *fake = container_of(ibdev, struct gid_fake, ibdev);
	bool refuse = gid->index && gid->index == READ_ONCE(fake->refused);

	if (current_gfp_context(GFP_KERNEL) & __GFP_IO)
		fake->could_wait_for_io = true;
	if (refuse)
		fake->refusals++;
	else
		fake->card[gid->index] = gid->addr.s6_addr[15];
	wake_up(&fake->wait);
	return refuse ? -EIO : 0;
}

static void clear_gid(struct ib_device *ibdev, const struct ib_gid *gid)
{
	struct gid_fake *fake = container_of(ibdev, struct gid_fake, ibdev);

	fake->card[gid->index] = 0;
	wake_up(&fake->wait);
}

static const struct ib_device_ops fake_ops = { .set_gid = set_gid, .clear_gid = clear_gid };

static int count_event(struct notifier_block *nb, unsigned long type, void *data)
{
	struct gid_fake *fake = container_of(nb, struct gid_fake, nb);
	const struct ib_event *event = data;

	fake->events += event->type == IB_EVENT_GID_CHANGE && event->port == 1;
	wake_up(&fake->wait);
	return NOTIFY_OK;
}

static void await(struct kunit *test, struct gid_fake *fake, const u8 *entry, u8 value)
{
	KUNIT_ASSERT_GT(test, wait_event_timeout(fake->wait, READ_ONCE(*entry) == value, TIMEOUT),
			0);
}

static void await_event(struct kunit *test, struct gid_fake *fake, unsigned int before)
{
	KUNIT_ASSERT_GT(test, wait_event_timeout(fake->wait, fake->events != before, TIMEOUT), 0);
}

static void set_netdev(void *data, struct net_device *netdev)
{
	struct ib_port_status status = { .netdev = netdev };

	ib_update_ports(data, &status);
}

static void drop_netdev(void *ibdev)
{
	set_netdev(ibdev, NULL);
}

KUNIT_DEFINE_ACTION_WRAPPER(unregister_netdev_action, unregister_netdev, struct net_device *);
KUNIT_DEFINE_ACTION_WRAPPER(put_gid_action, ib_gid_put, const struct ib_gid *);

static struct net_device *add_netdev(struct kunit *test, u8 last_byte)
{
	static const struct net_device_ops no_ops;
	struct net_device *netdev = alloc_netdev(0, "kunit%d", NET_NAME_ENUM, ether_setup);
	const u8 mac[ETH_ALEN] __aligned(2) = { 2, 0, 0, 0, 0, last_byte };

	KUNIT_ASSERT_NOT_NULL(test, netdev);
	netdev->netdev_ops = &no_ops;
	netdev->needs_free_netdev = true;
	eth_hw_addr_set(netdev, mac);
	KUNIT_ASSERT_EQ(test, register_netdev(netdev), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, unregister_netdev_action, netdev), 0);
	return netdev;
}

static struct gid_fake *create(struct kunit *test, u32 types)
{
	struct net_device *netdev = add_netdev(test, 0xaa);
	struct gid_fake *fake = fake_device(test, sizeof(*fake), 1);

	fake->netdev = netdev;
	fake->ibdev.ops = &fake_ops;
	fake->ibdev.attr.gid_types = types;
	fake->ibdev.attr.gid_table_len = ARRAY_SIZE(fake->card);
	init_waitqueue_head(&fake->wait);
	fake->nb.notifier_call = count_event;
	blocking_notifier_chain_register(&fake->ibdev.events, &fake->nb);
	set_netdev(fake, netdev);
	fake_register(test, &fake->ibdev);
	return fake;
}

static struct gid_fake *create_with_both_types(struct kunit *test)
{
	return create(test, BIT(IB_UVERBS_GID_TYPE_ROCE_V1) | BIT(IB_UVERBS_GID_TYPE_ROCE_V2));
}

static void send_address(struct kunit *test, struct gid_fake *fake, int type, u8 host)
{
	struct ifaddrmsg header = {
		.ifa_family = AF_INET,
		.ifa_prefixlen = 32,
		.ifa_index = fake->netdev->ifindex,
	};
	struct sk_buff *request = request_new(test, type, 0, &header, sizeof(header));

	nla_put_in_addr(request, IFA_LOCAL, HOST(host));
	KUNIT_ASSERT_EQ(test, ask_each(test, NETLINK_ROUTE, request, NULL, NULL).err, 0);
}

static void change_address(struct kunit *test, struct gid_fake *fake, int type, u8 host)
{
	unsigned int before = fake->events;

	send_address(test, fake, type, host);
	await_event(test, fake, before);
}

/* The last byte of the GID that users see, or an error */
static int shown(struct gid_fake *fake, u32 index)
{
	struct ib_uverbs_gid_entry entry;

	return ib_gid_query(&fake->ibdev, 1, index, &init_net, &entry) ?: ((u8 *)entry.gid)[15];
}

static void expect_card(struct kunit *test, const struct gid_fake *fake, const char *expected)
{
	char text[3 * sizeof(fake->card)];

	snprintf(text, sizeof(text), "%*ph", (int)sizeof(fake->card), fake->card);
	KUNIT_EXPECT_STREQ(test, text, expected);
}

static const struct ib_gid *hold(struct kunit *test, struct gid_fake *fake, u32 index)
{
	const struct ib_gid *gid = ib_gid_get(&fake->ibdev, 1, index, &init_net);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, gid);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_gid_action, (void *)gid), 0);
	return gid;
}

static void the_card_has_the_table_while_registered(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);
	struct ib_uverbs_gid_entry entry;

	expect_card(test, fake, "aa aa 00 00 00 00 00 00");
	change_address(test, fake, RTM_NEWADDR, 1);
	expect_card(test, fake, "aa aa 01 01 00 00 00 00");
	KUNIT_ASSERT_EQ(test, ib_gid_query(&fake->ibdev, 1, 3, &init_net, &entry), 0);
	KUNIT_EXPECT_EQ(test, entry.gid_type, IB_UVERBS_GID_TYPE_ROCE_V2);
	KUNIT_EXPECT_EQ(test, entry.netdev_ifindex, fake->netdev->ifindex);

	KUNIT_EXPECT_EQ(test, shown(fake, 4), -ENODATA);
	KUNIT_EXPECT_EQ(test, shown(fake, 2 * ROWS), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_gid_query(&fake->ibdev, 2, 0, &init_net, &entry), -EINVAL);

	fake_unregister(test, &fake->ibdev);
	KUNIT_EXPECT_NULL(test, memchr_inv(fake->card, 0, sizeof(fake->card)));
}

static void a_card_with_one_type_has_one_entry_for_an_address(struct kunit *test)
{
	struct gid_fake *fake = create(test, BIT(IB_UVERBS_GID_TYPE_ROCE_V2));

	change_address(test, fake, RTM_NEWADDR, 1);
	expect_card(test, fake, "aa 01 00 00 00 00 00 00");
	KUNIT_EXPECT_EQ(test, hold(test, fake, 0)->type, IB_UVERBS_GID_TYPE_ROCE_V2);
}

static void an_address_returns_to_its_row(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);

	change_address(test, fake, RTM_NEWADDR, 1);
	change_address(test, fake, RTM_NEWADDR, 2);
	change_address(test, fake, RTM_DELADDR, 1);
	change_address(test, fake, RTM_DELADDR, 2);
	change_address(test, fake, RTM_NEWADDR, 2);
	KUNIT_EXPECT_EQ(test, shown(fake, 3), -ENODATA);
	KUNIT_EXPECT_EQ(test, shown(fake, 5), 2);

	change_address(test, fake, RTM_NEWADDR, 3);
	KUNIT_EXPECT_EQ(test, shown(fake, 3), 3);
}

static void a_held_row_is_hidden_and_kept(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);
	const struct ib_gid *gid;

	change_address(test, fake, RTM_NEWADDR, 1);
	gid = hold(test, fake, 3);
	change_address(test, fake, RTM_DELADDR, 1);
	KUNIT_EXPECT_EQ(test, shown(fake, 3), -ENODATA);
	KUNIT_EXPECT_EQ(test, PTR_ERR(ib_gid_get(&fake->ibdev, 1, 3, &init_net)), -ENODATA);

	change_address(test, fake, RTM_NEWADDR, 2);
	KUNIT_EXPECT_EQ(test, shown(fake, 5), 2);
	KUNIT_EXPECT_EQ(test, fake->card[3], 1);
	change_address(test, fake, RTM_NEWADDR, 1);
	KUNIT_EXPECT_EQ(test, shown(fake, 3), 1);

	change_address(test, fake, RTM_DELADDR, 1);
	kunit_release_action(test, put_gid_action, (void *)gid);
	await(test, fake, &fake->card[3], 0);
}

static void an_address_waits_for_room_in_a_full_table(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);

	for (int host = 1; host < ROWS; host++)
		change_address(test, fake, RTM_NEWADDR, host);
	send_address(test, fake, RTM_NEWADDR, 9);
	change_address(test, fake, RTM_DELADDR, 2);
	await(test, fake, &fake->card[5], 9);
	expect_card(test, fake, "aa aa 01 01 09 09 03 03");
}

static void a_refused_entry_is_hidden_and_tried_again(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);
	unsigned int before;

	fake->refused = 3;
	send_address(test, fake, RTM_NEWADDR, 1);
	change_address(test, fake, RTM_NEWADDR, 2);
	KUNIT_EXPECT_GT(test, fake->refusals, 0);
	KUNIT_EXPECT_EQ(test, shown(fake, 2), -ENODATA);
	KUNIT_EXPECT_EQ(test, shown(fake, 5), 2);

	before = fake->events;
	WRITE_ONCE(fake->refused, 0);
	await_event(test, fake, before);
	KUNIT_EXPECT_EQ(test, shown(fake, 3), 1);
}

static void the_table_follows_the_port_to_another_netdev(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);
	struct net_device *other = add_netdev(test, 0xbb);
	unsigned int before;

	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, drop_netdev, fake), 0);
	change_address(test, fake, RTM_NEWADDR, 1);
	before = fake->events;
	set_netdev(fake, other);
	await_event(test, fake, before);
	expect_card(test, fake, "bb bb 00 00 00 00 00 00");
}

static void a_holder_does_not_keep_the_netdev(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);
	struct ib_next_hop hop;
	const struct ib_gid *gid;
	struct in6_addr dest;

	change_address(test, fake, RTM_NEWADDR, 1);
	gid = hold(test, fake, 3);
	drop_netdev(fake);
	kunit_release_action(test, unregister_netdev_action, fake->netdev);
	ipv6_addr_set_v4mapped(HOST(2), &dest);
	KUNIT_EXPECT_EQ(test, ib_gid_resolve(gid, &dest, &hop), -ENODEV);
}

static const struct hop_case {
	const char *name;
	u32 index;
	u8 dest[16];
	int err;
	u8 mac[ETH_ALEN];
} hop_cases[] = {
	{ "IPv4 multicast", 3, { [10] = 0xff, 0xff, 239, 129, 2, 3 }, 0, { 1, 0, 0x5e, 1, 2, 3 } },
	{ "IPv6 multicast", 1, { 0xff, 0x0e, [12] = 1, 2, 3, 4 }, 0, { 0x33, 0x33, 1, 2, 3, 4 } },
	{ "itself", 3, { [10] = 0xff, 0xff, 203, 0, 113, 1 }, 0, { 2, 0, 0, 0, 0, 0xaa } },
	{ "a default GID",
	  0,
	  { 0xfe, 0x80, [8] = 2, 1, 2, 0xff, 0xfe, 3, 4, 5 },
	  0,
	  { 0, 1, 2, 3, 4, 5 } },
	{ "the other family", 3, { 0xfd, [15] = 1 }, -EINVAL },
	{ "no IPv6 address", 1, {}, -EINVAL },
	{ "no IPv4 address", 3, { [10] = 0xff, 0xff }, -EINVAL },
	{ "a netdev that is down", 3, { [10] = 0xff, 0xff, 203, 0, 113, 2 }, -ENETUNREACH },
};

KUNIT_ARRAY_PARAM_DESC(hop, hop_cases, name);

static void next_hops_that_need_no_neighbour(struct kunit *test)
{
	const struct hop_case *row = test->param_value;
	struct gid_fake *fake = create_with_both_types(test);
	struct ib_next_hop hop;
	struct in6_addr dest;

	change_address(test, fake, RTM_NEWADDR, 1);
	memcpy(&dest, row->dest, sizeof(dest));
	KUNIT_ASSERT_EQ(test, ib_gid_resolve(hold(test, fake, row->index), &dest, &hop), row->err);
	if (!row->err)
		KUNIT_EXPECT_MEMEQ(test, hop.mac, row->mac, ETH_ALEN);
}

static void table_is_filled_without_waiting_for_io(struct kunit *test)
{
	struct gid_fake *fake = create_with_both_types(test);

	KUNIT_ASSERT_NE(test, fake->card[0], 0);
	KUNIT_EXPECT_FALSE(test, fake->could_wait_for_io);
}

static struct kunit_case gid_cases[] = {
	KUNIT_CASE(the_card_has_the_table_while_registered),
	KUNIT_CASE(a_card_with_one_type_has_one_entry_for_an_address),
	KUNIT_CASE(an_address_returns_to_its_row),
	KUNIT_CASE(a_held_row_is_hidden_and_kept),
	KUNIT_CASE(an_address_waits_for_room_in_a_full_table),
	KUNIT_CASE_SLOW(a_refused_entry_is_hidden_and_tried_again),
	KUNIT_CASE(the_table_follows_the_port_to_another_netdev),
	KUNIT_CASE(a_holder_does_not_keep_the_netdev),
	KUNIT_CASE_PARAM(next_hops_that_need_no_neighbour, hop_gen_params),
	KUNIT_CASE(table_is_filled_without_waiting_for_io),
	{},
};

static struct kunit_suite gid_suite = { .name = "ib_gid", .test_cases = gid_cases };

kunit_test_suite(gid_suite);
