// SPDX-License-Identifier: GPL-2.0
/* InfiniBand's link layer, its switch and firmware's agents */
#include "../fabric/transmit.h"
#include "subnet.h"

#define SUBNET_TEST(test) cmocka_unit_test_setup_teardown(test, subnet_setup, rig_teardown)

#define BOBS_LID 3

static struct ib_switch_port *switch_port(u8 number)
{
	return &rig.sim->net_switch->ib->ports[number];
}

/* The example in the InfiniBand specification's section on CRCs: an RDMA write of 14 bytes */
static void crcs_are_those_of_the_specification(void **state)
{
	u8 frame[] = { 0x70, 0x12, 0x37, 0x5c, 0x00, 0x0e, 0x17, 0xd2, 0x0a, 0x20, 0x24, 0x87,
		       0x00, 0x87, 0xb1, 0xb3, 0x00, 0x0d, 0xec, 0x2a, 0x01, 0x71, 0x0a, 0x1c,
		       0x01, 0x5d, 0x40, 0x02, 0x38, 0xf2, 0x7a, 0x05, 0x00, 0x00, 0x00, 0x0e,
		       0xbb, 0x88, 0x4d, 0x85, 0xfd, 0x5c, 0xfb, 0xa4, 0x72, 0x8b, 0xc0, 0x69,
		       0x0e, 0xd4, 0x00, 0x00, 0x96, 0x25, 0xb7, 0x5a };
	struct roce_packet pkt;
	struct route route;

	assert_int_equal(vcrc(frame, sizeof(frame)), 0x45fa);
	field_set(frame, LRH_VL, 2);
	assert_int_equal(ib_parse(WHOLE_FRAME(frame, sizeof(frame)), &route, &pkt), WELL_FORMED);
	assert_int_equal(pkt.payload_len, 14);
	frame[40]++;
	assert_int_not_equal(ib_parse(WHOLE_FRAME(frame, sizeof(frame)), &route, &pkt),
			     WELL_FORMED);
}

static void switch_forwards_by_its_table_alone(void **state)
{
	connect_pair((struct options){});
	POST(&alice, RDMA_WRITE, .len = 5000);
	expect_sent(&alice);
	assert_memory_equal(bob.memory, alice.memory, 5000);

	rig.sim->net_switch->ib->linear_table[BOBS_LID] = NO_PORT;
	POST(&alice, RDMA_WRITE, .len = 8);
	expect_send_error(&alice, TRANSPORT_RETRY_EXC);
	assert_int_equal(switch_port(1)->errors.now.relay_errors, 8);
}

static void switch_loses_nothing_in_an_incast(void **state)
{
	struct end senders[3], receivers[3];

	for (int i = 0; i < 3; i++) {
		end_create(&senders[i], rig_driver((i + 1) / 2, (i + 1) % 2), (struct options){});
		end_create(&receivers[i], rig_driver(0, 0), (struct options){});
		end_connect(&senders[i], &receivers[i]);
		end_connect(&receivers[i], &senders[i]);
	}
	for (int i = 0; i < 24; i++)
		POST(&senders[i % 3], RDMA_WRITE, .to = &receivers[i % 3], .len = END_MEMORY);
	for (int i = 0; i < 24; i++) {
		expect_sent(&senders[i % 3]);
		assert_int_equal(END_COUNT(&senders[i % 3], packet_seq_err), 0);
	}
	assert_int_equal(rig_stat("port.0.0.switch_drops"), 0);
}

static void set_pkey(const struct end *end, u16 pkey)
{
	u8 smp[MAD_SIZE];

	store_be(start_mad(smp, CLASS_LID_ROUTED, METHOD_SET, ATTR_PKEY_TABLE, 0), 2, pkey);
	assert_int_equal(mad_ifc(end->drv->fn, smp), STATUS_OK);
}

static void two_limited_members_cannot_talk(void **state)
{
	connect_pair((struct options){});
	set_pkey(&bob, PKEY_BASE);
	POST(&alice, RDMA_WRITE, .len = 8);
	expect_sent(&alice);

	set_pkey(&alice, PKEY_BASE);
	POST(&alice, RDMA_WRITE, .len = 8);
	expect_send_error(&alice, TRANSPORT_RETRY_EXC);
	assert_int_equal(PORT_INFO(&bob.drv->fn->port->ib, P_KEY_VIOLATIONS), 8);
}

static void set_sm_lid_from_afar(u64 m_key, u16 sm_lid)
{
	u8 smp[MAD_SIZE], *info = start_mad(smp, CLASS_LID_ROUTED, METHOD_SET, ATTR_PORT_INFO, 1);
	struct function *fn = rig_function(0, 0);
	u8 frame[MAX_ROCE_FRAME];

	field_set(smp, SMP_M_KEY, m_key);
	field_set(info, PI_M_KEY, 7);
	field_set(info, PI_LID, BOBS_LID);
	field_set(info, PI_SM_LID, sm_lid);
	port_send(fn->port, WHOLE_FRAME(frame, frame_mad(frame, fn, BOBS_LID, smp)));
	rig_settle();
}

static void m_key_guards_the_port(void **state)
{
	const struct ib_port *ib = &rig_function(1, 0)->port->ib;

	set_sm_lid_from_afar(0, 2);
	set_sm_lid_from_afar(8, 4);
	assert_int_equal(PORT_INFO(ib, SM_LID), 2);
	assert_int_equal(PORT_INFO(ib, M_KEY_VIOLATIONS), 1);
	set_sm_lid_from_afar(7, 4);
	assert_int_equal(PORT_INFO(ib, SM_LID), 4);
}

static void link_that_comes_back_waits_for_the_sm(void **state)
{
	u8 smp[MAD_SIZE], *info = start_mad(smp, CLASS_LID_ROUTED, METHOD_SET, ATTR_PORT_INFO, 1);

	connect_pair((struct options){});
	rig_control("link 1.0 down");
	rig_control("link 1.0 up");
	field_set(info, PI_STATE, IB_ACTIVE);
	assert_int_equal(mad_ifc(bob.drv->fn, smp), STATUS_OK);
	assert_int_equal(field_get(smp, MAD_STATUS), MAD_BAD_VALUE);
	assert_int_equal(field_get(info, PI_STATE), IB_INIT);
	POST(&alice, RDMA_WRITE, .len = 8);
	expect_send_error(&alice, TRANSPORT_RETRY_EXC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(crcs_are_those_of_the_specification),
		SUBNET_TEST(switch_forwards_by_its_table_alone),
		SUBNET_TEST(switch_loses_nothing_in_an_incast),
		SUBNET_TEST(two_limited_members_cannot_talk),
		SUBNET_TEST(m_key_guards_the_port),
		SUBNET_TEST(link_that_comes_back_waits_for_the_sm),
	};

	return cmocka_run_group_tests_name("infiniband", tests, NULL, NULL);
}
