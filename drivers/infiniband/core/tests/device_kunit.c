// SPDX-License-Identifier: GPL-2.0
/* The registry and the port rules, on devices that have no hardware. */
#include <linux/netdevice.h>
#include <rdma/ib_client.h>
#include <rdma/ib_port.h>

#include "helpers.h"

#define PORTS 2

/* @speeds is what a listener's query gave when the last event came. */
struct fake {
	struct ib_device ibdev;
	struct notifier_block nb;
	struct ib_port_status status[PORTS];
	struct ib_event events[8];
	unsigned int count;
	u32 speeds[PORTS];
};

static int record(struct notifier_block *nb, unsigned long type, void *event)
{
	struct fake *fake = container_of(nb, struct fake, nb);
	struct ib_port_attr attr;

	fake->events[fake->count++ % ARRAY_SIZE(fake->events)] = *(struct ib_event *)event;
	for (int i = 0; i < PORTS; i++) {
		ib_port_query(&fake->ibdev, i + 1, &attr);
		fake->speeds[i] = attr.speed;
	}
	return NOTIFY_OK;
}

KUNIT_DEFINE_ACTION_WRAPPER(unregister_client_action, ib_client_unregister, struct ib_client *);

static void update(struct fake *fake)
{
	fake->count = 0;
	ib_update_ports(&fake->ibdev, fake->status);
}

static struct fake *fake_create(struct kunit *test)
{
	struct fake *fake = fake_device(test, sizeof(*fake), PORTS);

	fake->nb.notifier_call = record;
	blocking_notifier_chain_register(&fake->ibdev.events, &fake->nb);
	for (int i = 0; i < PORTS; i++)
		fake->status[i] = (struct ib_port_status){ .active = true, .speed_mbps = 100000 };
	update(fake);
	return fake;
}

static struct fake *fake_add(struct kunit *test)
{
	struct fake *fake = fake_create(test);

	fake_register(test, &fake->ibdev);
	return fake;
}

static void one_speed_event_for_many_ports(struct kunit *test)
{
	struct fake *fake = fake_create(test);

	fake->status[0].speed_mbps = 25000;
	fake->status[1].speed_mbps = 175000;
	update(fake);
	KUNIT_ASSERT_EQ(test, fake->count, 1);
	KUNIT_EXPECT_EQ(test, fake->events[0].type, IB_EVENT_DEVICE_SPEED_CHANGE);
	KUNIT_EXPECT_EQ(test, fake->events[0].port, 0);
	KUNIT_EXPECT_EQ(test, fake->speeds[0], 250);
	KUNIT_EXPECT_EQ(test, fake->speeds[1], 1750);
}

static void no_event_without_a_change_of_speed(struct kunit *test)
{
	struct fake *fake = fake_create(test);

	fake->status[0].mtu = 9000;
	fake->status[0].link_mbps = 50000;
	update(fake);
	KUNIT_EXPECT_EQ(test, fake->count, 0);
}

static void a_port_that_is_down_has_no_speed(struct kunit *test)
{
	struct fake *fake = fake_create(test);

	fake->status[1].active = false;
	update(fake);
	KUNIT_ASSERT_EQ(test, fake->count, 2);
	KUNIT_EXPECT_EQ(test, fake->events[0].type, IB_EVENT_PORT_ERR);
	KUNIT_EXPECT_EQ(test, fake->events[0].port, 2);
	KUNIT_EXPECT_EQ(test, fake->events[1].type, IB_EVENT_DEVICE_SPEED_CHANGE);
	KUNIT_EXPECT_EQ(test, fake->speeds[1], 0);

	fake->status[1].speed_mbps = 10000;
	update(fake);
	KUNIT_EXPECT_EQ(test, fake->count, 0);
}

static const struct attr_case {
	const char *name;
	u32 link_mbps, lanes, mtu;
	const char *lane_name;
	u8 width_code;
	enum ib_mtu path_mtu;
} attr_cases[] = {
	{ "100M rounds up to SDR", 100, 1, 351, "SDR", 1, IB_MTU_NONE },
	{ "two lanes", 100000, 2, 352, "HDR", 16, IB_MTU_256 },
	{ "eight lanes", 800000, 8, 1500, "NDR", 4, 3 },
	{ "faster than any name", 4000000, 4, 4191, "XDR", 2, 4 },
	{ "unknown speed", 0, 1, 4192, "QDR", 2, IB_MTU_4096 },
	{ "no lanes", 100000, 0, 9000, "QDR", 2, IB_MTU_4096 },
	{ "odd lanes", 100000, 10, 0, "QDR", 2, IB_MTU_NONE },
};

KUNIT_ARRAY_PARAM_DESC(attr, attr_cases, name);

static void ethernet_in_infiniband_terms(struct kunit *test)
{
	const struct attr_case *row = test->param_value;
	struct fake *fake = fake_create(test);
	struct ib_port_attr attr;

	fake->status[0].link_mbps = row->link_mbps;
	fake->status[0].lanes = row->lanes;
	fake->status[0].mtu = row->mtu;
	update(fake);
	ib_port_query(&fake->ibdev, 1, &attr);
	KUNIT_EXPECT_STREQ(test, attr.lane_name, row->lane_name);
	KUNIT_EXPECT_EQ(test, attr.width_code, row->width_code);
	KUNIT_EXPECT_EQ(test, attr.active_mtu, row->path_mtu);
}

static void names_are_reused_once_forgotten_and_indices_are_not(struct kunit *test)
{
	struct fake *first = fake_add(test);
	struct fake *second = fake_add(test);
	struct fake *third;

	KUNIT_EXPECT_STREQ(test, second->ibdev.name, "kunit_1");
	fake_unregister(test, &first->ibdev);
	KUNIT_EXPECT_STREQ(test, fake_add(test)->ibdev.name, "kunit_2");
	fake_forget(test, &first->ibdev);
	third = fake_add(test);
	KUNIT_EXPECT_STREQ(test, third->ibdev.name, "kunit_0");
	KUNIT_EXPECT_GT(test, third->ibdev.index, second->ibdev.index);
}

/* Attaches to fake devices only, and fails once it has @room of them. */
static struct {
	int attached;
	int room;
} counter;

static void *counter_add(struct ib_client *client, struct ib_device *ibdev)
{
	if (!strstarts(ibdev->name, "kunit_"))
		return NULL;
	if (counter.attached == counter.room)
		return ERR_PTR(-ENOSPC);
	counter.attached++;
	return &counter;
}

static void counter_remove(void *data)
{
	counter.attached--;
}

static struct ib_client counter_client = {
	.name = "counter",
	.add = counter_add,
	.remove = counter_remove,
};

static void a_client_has_all_devices_or_none(struct kunit *test)
{
	struct fake *first = fake_add(test);

	fake_add(test);
	counter.room = 1;
	KUNIT_ASSERT_EQ(test, ib_client_register(&counter_client), -ENOSPC);
	KUNIT_EXPECT_EQ(test, counter.attached, 0);

	counter.room = 2;
	KUNIT_ASSERT_EQ(test, ib_client_register(&counter_client), 0);
	kunit_add_action_or_reset(test, unregister_client_action, &counter_client);
	KUNIT_EXPECT_EQ(test, counter.attached, 2);
	KUNIT_EXPECT_EQ(test, ib_device_register(&fake_create(test)->ibdev, "kunit_"), -ENOSPC);

	fake_unregister(test, &first->ibdev);
	KUNIT_EXPECT_EQ(test, counter.attached, 1);
	kunit_release_action(test, unregister_client_action, &counter_client);
	KUNIT_EXPECT_EQ(test, counter.attached, 0);
}

static void expect_notice(struct kunit *test, struct socket *sock, const struct fake *fake,
			  enum rdma_nl_notify_event_type type, s64 port, s64 ifindex)
{
	const struct nlmsghdr *nlh = client_next(test, sock);

	KUNIT_ASSERT_NOT_NULL(test, nlh);
	KUNIT_EXPECT_EQ(test, RDMA_NL_GET_OP(nlh->nlmsg_type), RDMA_NLDEV_CMD_MONITOR);
	KUNIT_EXPECT_EQ(test, reply_value(nlh, RDMA_NLDEV_ATTR_DEV_INDEX), fake->ibdev.index);
	KUNIT_EXPECT_EQ(test, reply_value(nlh, RDMA_NLDEV_ATTR_EVENT_TYPE), type);
	KUNIT_EXPECT_EQ(test, reply_value(nlh, RDMA_NLDEV_ATTR_PORT_INDEX), port);
	KUNIT_EXPECT_EQ(test, reply_value(nlh, RDMA_NLDEV_ATTR_NDEV_INDEX), ifindex);
}

static void monitors_hear_of_devices_and_their_netdevs(struct kunit *test)
{
	struct sockaddr_nl address = { AF_NETLINK, .nl_groups = BIT(RDMA_NL_GROUP_NOTIFY - 1) };
	struct socket *sock = client_open(test, NETLINK_RDMA);
	struct net_device *netdev = init_net.loopback_dev;
	struct fake *fake = fake_create(test);

	KUNIT_ASSERT_EQ(test, kernel_bind(sock, (struct sockaddr *)&address, sizeof(address)), 0);
	fake->status[1].netdev = netdev;
	update(fake);
	fake_register(test, &fake->ibdev);
	expect_notice(test, sock, fake, RDMA_REGISTER_EVENT, -1, -1);
	expect_notice(test, sock, fake, RDMA_NETDEV_ATTACH_EVENT, 2, netdev->ifindex);

	swap(fake->status[0].netdev, fake->status[1].netdev);
	update(fake);
	update(fake);
	expect_notice(test, sock, fake, RDMA_NETDEV_ATTACH_EVENT, 1, netdev->ifindex);
	expect_notice(test, sock, fake, RDMA_NETDEV_DETACH_EVENT, 2, -1);

	fake_unregister(test, &fake->ibdev);
	expect_notice(test, sock, fake, RDMA_NETDEV_DETACH_EVENT, 1, -1);
	expect_notice(test, sock, fake, RDMA_UNREGISTER_EVENT, -1, -1);
	KUNIT_EXPECT_NULL(test, client_next(test, sock));
}

static struct kunit_case ib_core_cases[] = {
	KUNIT_CASE(one_speed_event_for_many_ports),
	KUNIT_CASE(no_event_without_a_change_of_speed),
	KUNIT_CASE(a_port_that_is_down_has_no_speed),
	KUNIT_CASE_PARAM(ethernet_in_infiniband_terms, attr_gen_params),
	KUNIT_CASE(names_are_reused_once_forgotten_and_indices_are_not),
	KUNIT_CASE(a_client_has_all_devices_or_none),
	KUNIT_CASE(monitors_hear_of_devices_and_their_netdevs),
	{},
};

static struct kunit_suite ib_core_suite = { .name = "ib_core", .test_cases = ib_core_cases };

kunit_test_suite(ib_core_suite);

MODULE_DESCRIPTION("KUnit tests for ib_core");
MODULE_LICENSE("GPL");
