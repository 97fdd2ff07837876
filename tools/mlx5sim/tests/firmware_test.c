// SPDX-License-Identifier: GPL-2.0
/* A function's states, its pages and objects, registers, the vport and the LAG. */
#include <byteswap.h>

#include "../card/bar.h"
#include "../card/dispatch.h"
#include "../fabric/port.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/lag.h"
#include "../fw/limits.h"
#include "../pci/endpoint.h"
#include "nic.h"

#define PMTU 0x5003
#define PTYS 0x5004
#define PAOS 0x5006
#define HEALTH_COUNTER 0x1010

#define SIMPLE(fn, op, id) rig_simple(fn, MLX5_CMD_OP_##op, id)

static u32 pages_wanted(struct function *fn, u16 op_mod)
{
	SET(query_pages_in, rig_command(MLX5_CMD_OP_QUERY_PAGES), op_mod, op_mod);
	rig_must(fn);
	return GET(query_pages_out, rig.out, num_pages);
}

static u32 take_pages(struct function *fn, u32 count)
{
	u8 *in = rig_command(MLX5_CMD_OP_MANAGE_PAGES);

	SET(manage_pages_in, in, op_mod, MLX5_MANAGE_PAGES_IN_OP_MOD_HCA_RETURN_PAGES);
	SET(manage_pages_in, in, input_num_entries, count);
	rig_must(fn);
	return GET(manage_pages_out, rig.out, output_num_entries);
}

static void bring_up_takes_each_step_in_order(void **state)
{
	struct function *fn = rig_function(0, 0);
	u32 boot, init;

	assert_int_equal(SIMPLE(fn, QUERY_ISSI, 0), STATUS_BAD_SYSTEM_STATE);
	assert_int_equal(SIMPLE(fn, ENABLE_HCA, 0), 0);
	assert_int_equal(SIMPLE(fn, ENABLE_HCA, 0), STATUS_BAD_SYSTEM_STATE);
	assert_int_equal(SIMPLE(fn, QUERY_HCA_CAP, 0), STATUS_NO_RESOURCES);
	boot = pages_wanted(fn, MLX5_QUERY_PAGES_IN_OP_MOD_BOOT_PAGES);
	assert_int_equal(rig_give_pages(fn, boot), 0);
	assert_int_equal(SIMPLE(fn, QUERY_HCA_CAP, 0), 0);
	assert_int_equal(SIMPLE(fn, INIT_HCA, 0), STATUS_BAD_SYSTEM_STATE);
	assert_int_equal(SIMPLE(fn, SET_ISSI, 1), 0);

	init = pages_wanted(fn, MLX5_QUERY_PAGES_IN_OP_MOD_INIT_PAGES);
	assert_int_equal(rig_give_pages(fn, init - 1), 0);
	assert_int_equal(SIMPLE(fn, INIT_HCA, 0), STATUS_NO_RESOURCES);
	assert_int_equal(SIMPLE(fn, ALLOC_PD, 0), STATUS_BAD_SYSTEM_STATE);
	assert_int_equal(rig_give_pages(fn, 1), 0);
	assert_int_equal(SIMPLE(fn, INIT_HCA, 0), 0);
	assert_int_equal(take_pages(fn, 1000), 0);

	assert_int_equal(SIMPLE(fn, DISABLE_HCA, 0), STATUS_BAD_SYSTEM_STATE);
	assert_int_equal(SIMPLE(fn, TEARDOWN_HCA, 0), 0);
	assert_int_equal(take_pages(fn, 1000), boot + init);
	assert_int_equal(SIMPLE(fn, DISABLE_HCA, 0), 0);
	assert_int_equal(rig_stat("leaked_pages"), 0);
}

static void teardown_counts_what_is_left(void **state)
{
	struct function *fn = rig_function(0, 0);
	u32 objects = objects_alive(fn), pages = fn->fw->pages.held;

	rig_create_lag(0);
	assert_int_equal(SIMPLE(fn, TEARDOWN_HCA, 0), 0);
	assert_int_equal(SIMPLE(fn, DISABLE_HCA, 0), 0);
	assert_int_equal(rig_stat("leaked_objects"), objects);
	assert_int_equal(rig_stat("leaked_pages"), pages);
	assert_int_equal(rig_stat("leaked_lags"), 1);
	assert_int_equal(rig_stat("objects"), 3 * objects);
}

static void bad_page_list_is_taken_back_whole(void **state)
{
	struct function *fn = rig_function(0, 0);
	u32 held = fn->fw->pages.held;
	u64 good, bad[3];

	assert_int_equal(rig_give_pages(rig_function(0, 1), 3), 0);
	good = GET(manage_pages_in, rig.in, pas[2]);
	bad[0] = good + 8;
	bad[1] = RIG_RAM_BASE + RIG_RAM_SIZE;
	bad[2] = GET(manage_pages_in, rig.in, pas[0]);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		SET(manage_pages_in, rig.in, pas[2], bad[i]);
		assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);
		assert_int_equal(fn->fw->pages.held, held);
	}
	SET(manage_pages_in, rig.in, pas[2], good);
	assert_int_equal(rig_execute_sized(fn, 16 + 2 * 8, 16), STATUS_BAD_INPUT_LENGTH);
	assert_int_equal(rig_execute(fn), 0);
}

static void surplus_is_offered_and_denial_fails_one_command(void **state)
{
	struct function *fn = rig_function(0, 0);
	struct rig_queue eq;

	rig_create_eq(rig_driver(0, 0), &eq, 5, 1, BIT(EVENT_PAGE_REQUEST));
	rig_command(MLX5_CMD_OP_ALLOC_PD);
	assert_int_equal(SIMPLE(fn, DEALLOC_PD, rig_must(fn)), 0);
	assert_true((int32_t)load_be(rig_next_event(&eq) + 0x24, 4) < 0);
	assert_true(take_pages(fn, 4000) > 0);

	while (!SIMPLE(fn, ALLOC_PD, 0))
		continue;
	assert_true((int32_t)load_be(rig_next_event(&eq) + 0x24, 4) > 0);
	assert_int_equal(SIMPLE(fn, MANAGE_PAGES, 0), 0);
	assert_int_equal(SIMPLE(fn, ALLOC_PD, 0), STATUS_NO_RESOURCES);
	assert_int_equal(SIMPLE(fn, ALLOC_PD, 0), STATUS_WAIT_FOR_PAGES);
}

static void shared_checks_refuse(void **state)
{
	struct function *fn = rig_function(0, 0);

	assert_int_equal(rig_simple(fn, 0xfff, 0), STATUS_BAD_OPCODE);
	assert_int_not_equal(GET(nop_out, rig.out, syndrome), 0);
	rig_command(MLX5_CMD_OP_ALLOC_PD);
	assert_int_equal(rig_execute_sized(fn, 8, 16), STATUS_BAD_INPUT_LENGTH);
	assert_int_equal(rig_execute_sized(fn, 16, 8), STATUS_BAD_OUTPUT_LENGTH);
	SET(alloc_pd_in, rig.in, op_mod, 1);
	assert_int_equal(rig_execute(fn), STATUS_BAD_OPCODE);
	SET(alloc_pd_in, rig_command(MLX5_CMD_OP_ALLOC_PD), uid, 1);
	assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);
	assert_int_equal(rig_stat("refused"), 5);
}

static void objects_hold_their_parents_and_have_limits(void **state)
{
	struct driver *drv = rig_driver(0, 0);

	assert_int_equal(SIMPLE(drv->fn, DEALLOC_UAR, drv->uar), STATUS_BAD_RESOURCE_STATE);
	assert_int_equal(SIMPLE(drv->fn, DESTROY_EQ, drv->eq.id), 0);
	assert_int_equal(SIMPLE(drv->fn, DEALLOC_UAR, drv->uar), 0);
	assert_int_equal(SIMPLE(drv->fn, DEALLOC_UAR, drv->uar), STATUS_BAD_RESOURCE);
	rig_command(MLX5_CMD_OP_ALLOC_UAR);
	assert_int_not_equal(rig_must(drv->fn), drv->uar);

	for (int i = 0; i < MAX_Q_COUNTERS; i++)
		assert_int_equal(SIMPLE(drv->fn, ALLOC_Q_COUNTER, 0), 0);
	assert_int_equal(SIMPLE(drv->fn, ALLOC_Q_COUNTER, 0), STATUS_LIMIT_EXCEEDED);
}

static void driver_may_only_lower_the_qp_limit(void **state)
{
	struct function *fn = rig_function(0, 0);
	u8 *caps = AT(set_hca_cap_in, rig.in, capability);

	assert_int_equal(SIMPLE(fn, TEARDOWN_HCA, 0), 0);
	assert_int_equal(SIMPLE(fn, QUERY_HCA_CAP, 0), 0);
	rig_command(MLX5_CMD_OP_SET_HCA_CAP);
	memcpy(caps, AT(query_hca_cap_out, rig.out, capability), IFC_BYTES(cmd_hca_cap));
	SET(cmd_hca_cap, caps, log_max_qp, 10);
	assert_int_equal(rig_execute(fn), 0);
	SET(cmd_hca_cap, caps, ipoib_basic_offloads, 1);
	assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);

	SET(query_hca_cap_in, rig_command(MLX5_CMD_OP_QUERY_HCA_CAP), op_mod, 1);
	rig_must(fn);
	assert_int_equal(GET(cmd_hca_cap, AT(query_hca_cap_out, rig.out, capability), log_max_qp),
			 10);
}

static bool vport_is_up(struct function *fn)
{
	assert_int_equal(SIMPLE(fn, QUERY_VPORT_STATE, 0), 0);
	return GET(query_vport_state_out, rig.out, state);
}

static void new_speed_reaches_both_ends_once(void **state)
{
	rig_control("speed 1.1 25");
	rig_control("speed 0.1 25");
	for (int card = 0; card < RIG_CARDS; card++) {
		struct driver *drv = rig_driver(card, 1);

		SET(ptys_reg, rig_register(PTYS, false), proto_mask, BIT(2));
		rig_must(drv->fn);
		assert_int_equal(GET(ptys_reg, RIG_REGISTER, data_rate_oper), 250);
		assert_int_equal(GET(ptys_reg, RIG_REGISTER, ext_eth_proto_oper), BIT(6));
		assert_int_equal(rig_next_event(&drv->eq)[1], EVENT_PORT_CHANGE);
		assert_null(rig_next_event(&drv->eq));
		assert_null(rig_next_event(&rig_driver(card, 0)->eq));
	}
}

static void disabled_port_keeps_its_partner_up(void **state)
{
	struct function *fn = rig_function(0, 0);
	u8 *reg = rig_register(PAOS, true);

	SET(paos_reg, reg, admin_status, 2);
	rig_must(fn);
	assert_int_equal(GET(paos_reg, RIG_REGISTER, oper_status), 1);
	SET(paos_reg, reg, ase, 1);
	rig_must(fn);
	assert_int_equal(GET(paos_reg, RIG_REGISTER, oper_status), 2);
	assert_false(vport_is_up(fn));
	assert_true(vport_is_up(rig_function(1, 0)));
}

static void bad_register_accesses_are_refused(void **state)
{
	struct function *fn = rig_function(0, 0);

	rig_register(0x1234, false);
	assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);
	rig_register(PTYS, true);
	assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);
	SET(pmtu_reg, rig_register(PMTU, true), admin_mtu, PORT_MAX_MTU + 1);
	assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);
	SET(pmtu_reg, rig_register(PMTU, false), local_port, 2);
	assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);
	rig_register(PTYS, false);
	assert_int_equal(rig_execute_sized(fn, 20, 512), STATUS_BAD_INPUT_LENGTH);
	assert_int_equal(rig_execute_sized(fn, 512, 20), STATUS_BAD_OUTPUT_LENGTH);
	assert_int_equal(rig_stat("port.0.0.mtu"), 1522);
}

static u64 system_image(unsigned int card, unsigned int port)
{
	assert_int_equal(SIMPLE(rig_function(card, port), QUERY_NIC_VPORT_CONTEXT, 0), 0);
	return GET(query_nic_vport_context_out, rig.out, nic_vport_context.system_image_guid);
}

static void only_a_cards_functions_share_a_system_image(void **state)
{
	assert_int_equal(system_image(0, 0), system_image(0, 1));
	assert_int_not_equal(system_image(0, 0), system_image(1, 0));
}

static void l2_entries_are_deleted_once(void **state)
{
	struct function *fn = rig_function(0, 0);

	SET(set_l2_table_entry_in, rig_command(MLX5_CMD_OP_SET_L2_TABLE_ENTRY), table_index, 5);
	rig_must(fn);
	SET(set_l2_table_entry_in, rig.in, table_index, BIT(LOG_MAX_L2_ENTRIES));
	assert_int_equal(rig_execute(fn), STATUS_BAD_INDEX);
	rig_command(MLX5_CMD_OP_DELETE_L2_TABLE_ENTRY);
	SET(delete_l2_table_entry_in, rig.in, table_index, 5);
	rig_must(fn);
	assert_int_equal(rig_execute(fn), STATUS_BAD_RESOURCE);
}

static void vport_keeps_its_lists(void **state)
{
	u8 *in = rig_command(MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT);
	u8 *context = AT(modify_nic_vport_context_in, in, nic_vport_context);
	struct function *fn = rig_function(0, 0);

	SET(modify_nic_vport_context_in, in, field_select.addresses_list, 1);
	SET(nic_vport_context, context, allowed_list_type, 1);
	SET(nic_vport_context, context, allowed_list_size, 2);
	SET(nic_vport_context, context, current_uc_mac_address[1], 0x01005e000001);
	rig_must(fn);
	SET(nic_vport_context, context, allowed_list_size, BIT(LOG_MAX_ADDRESSES) + 1);
	assert_int_equal(rig_execute(fn), STATUS_BAD_PARAMETER);

	in = rig_command(MLX5_CMD_OP_QUERY_NIC_VPORT_CONTEXT);
	SET(query_nic_vport_context_in, in, allowed_list_type, 1);
	assert_int_equal(rig_execute_sized(fn, 16, IFC_BYTES(query_nic_vport_context_out)), 0);
	rig_must(fn);
	context = AT(query_nic_vport_context_out, rig.out, nic_vport_context);
	assert_int_equal(GET(nic_vport_context, context, allowed_list_size), 2);
	assert_int_equal(GET(nic_vport_context, context, current_uc_mac_address[1]),
			 0x01005e000001);
}

static void lag_has_its_rules(void **state)
{
	struct function *first = rig_function(0, 0), *second = rig_function(0, 1);

	assert_int_equal(SIMPLE(first, CREATE_VPORT_LAG, 0), STATUS_BAD_RESOURCE_STATE);
	assert_int_equal(SIMPLE(first, CREATE_LAG, 0), STATUS_BAD_PARAMETER);
	assert_ptr_equal(lag_tx_port(first, 2), first->port);
	rig_create_lag(0);
	assert_int_equal(SIMPLE(first, CREATE_LAG, 0), STATUS_BAD_RESOURCE_STATE);
	assert_int_equal(SIMPLE(second, DESTROY_LAG, 0), STATUS_BAD_OPCODE);
	assert_ptr_equal(lag_tx_port(first, 2), second->port);

	rig_remap_lag(0, 2, 2);
	SET(modify_lag_in, rig.in, ctx.tx_remap_affinity_1, 3);
	assert_int_equal(rig_execute(first), STATUS_BAD_PARAMETER);
	assert_int_equal(SIMPLE(second, QUERY_LAG, 0), 0);
	assert_int_equal(GET(query_lag_out, rig.out, ctx.tx_remap_affinity_1), 2);
	assert_ptr_equal(lag_tx_port(first, 0), second->port);

	assert_int_equal(SIMPLE(first, DESTROY_LAG, 0), STATUS_BAD_RESOURCE_STATE);
	assert_int_equal(SIMPLE(first, DESTROY_VPORT_LAG, 0), 0);
	assert_int_equal(SIMPLE(first, DESTROY_LAG, 0), 0);
	assert_ptr_equal(lag_tx_port(first, 0), first->port);
}

static void dead_card_reads_as_ones_and_returns_reset(void **state)
{
	struct function *fn = rig_function(0, 0);
	u32 health = bswap_32(bar_read(fn, HEALTH_COUNTER, 4));

	rig_run(NSEC_PER_SEC);
	assert_true(bswap_32(bar_read(fn, HEALTH_COUNTER, 4)) > health);
	rig_control("fault kill 0");
	assert_int_equal(pci_config_read(fn->pci, PCI_VENDOR_ID, 4), UINT32_MAX);
	assert_int_equal(bar_read(fn, HEALTH_COUNTER, 4), UINT64_MAX);
	assert_false(vport_is_up(rig_function(1, 1)));

	rig_control("fault clear");
	assert_int_equal(pci_config_read(fn->pci, PCI_VENDOR_ID, 4), 0x101d15b3);
	assert_int_equal(fn->fw->state, HCA_DISABLED);
	assert_true(vport_is_up(rig_function(1, 1)));
}

static void control_requests_are_read_as_typed(void **state)
{
	static const char *const speeds[] = { "25",	"25G",	     "25g",	  "25Gb/s",
					      "25GBIT", "25000Mb/s", "\t25gbps\r" };

	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++) {
		rig_control("speed 0.0 100");
		rig_control("Speed 0.0 %s", speeds[i]);
		assert_int_equal(rig_stat("port.0.0.gbps"), 25);
	}
	rig_control("LINK 0.0 Down");
	assert_int_equal(rig_stat("port.0.0.gbps"), 0);
	rig_control("fault drop 5%%");
	rig_control("Fault Refuse nop ALL");
	assert_int_equal(fault_for_command(&rig.sim->faults, MLX5_CMD_OP_NOP).kind, FAULT_REFUSE);
}

static void bad_control_requests_say_why(void **state)
{
	static const char *const rows[][2] = {
		{ "", "unknown command" },
		{ "fault", "unknown command" },
		{ "link 0.0", "usage: link" },
		{ "stats a b c d e f g h i j", "usage: stats" },
		{ "link 2.0 down", "no card '2'" },
		{ "link 0.2 down", "not CARD.PORT" },
		{ "link 0.0 sideways", "up or down" },
		{ "speed 0.0 99", "the speeds are" },
		{ "speed 0.0 100T", "the speeds are" },
		{ "speed 0.0 100500M", "the speeds are" },
		{ "speed 0.0 100Gx", "the speeds are" },
		{ "fault stall 0.2", "neither a card nor a function" },
		{ "fault bad-events 0 101", "the count is" },
		{ "fault drop 5%%", "a percentage is" },
		{ "counter 0.0 bogus 1", "no counter 'bogus'" },
		{ "counter 0.0 link_downed -1", "holds 0 to 255" },
		{ "fault refuse BOGUS", "no command 'BOGUS'" },
		{ "fault refuse NOP 0", "a count is" },
		{ "fault delay NOP 3600001", "a delay is" },
		{ "fault drop 100.1", "a percentage is" },
		{ "fault drop -1", "a percentage is" },
		{ "fault drop nan", "a percentage is" },
		{ "fault reorder 1.2.3", "a percentage is" },
		{ "fault corrupt 1 4294967296", "a seed is" },
		{ "fault refuse-ppcnt 0 0x21", "no group '0x21'" },
		{ "fault kill %s%n", "no card '%s%n'" },
	};
	static const struct faults none;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const char *reply = rig_try_control("%s", rows[i][0]);

		if (strncmp(reply, "error: ", 7) != 0 || !strstr(reply, rows[i][1]))
			fail_msg("'%s' got: %s", rows[i][0], reply);
	}
	assert_memory_equal(&rig.sim->faults, &none, sizeof(none));
	assert_null(rig_next_event(&rig_driver(0, 0)->eq));

	for (int i = 0; i < MAX_FAULTS; i++)
		rig_control("fault refuse NOP");
	assert_non_null(strstr(rig_try_control("fault refuse NOP"), "pending already"));
}

/* Sparse words, so that many pass the first checks: zeros, small numbers and live objects. */
static void fill_at_random(struct function *fn, u32 len, unsigned short seed[3])
{
	long sparseness = 2 + nrand48(seed) % 30;

	for (u32 at = 8; at + 4 <= len; at += 4) {
		const struct object_table *table = &fn->fw->objects[nrand48(seed) % OBJECT_TYPES];
		const struct object *object = table->count ? table->slots[nrand48(seed) % 2] : NULL;
		u32 choices[] = { nrand48(seed) % 4, jrand48(seed), object ? object->id : 1 };

		if (at == 8 || !(nrand48(seed) % sparseness))
			store_be(rig.in + at, 4, choices[nrand48(seed) % ARRAY_SIZE(choices)]);
	}
}

static void refused_command_leaves_no_object(void **state)
{
	struct driver *drv = rig_driver(0, 0);
	unsigned short seed[3] = { 1 };
	unsigned int accepted = 0;
	struct nic_sq sq;
	struct nic_rq rq;

	nic_create_sq(&sq, drv, 0, false);
	nic_create_rq(&rq, drv, (struct rq_options){});
	nic_catch_all(drv->fn, 0, rq.tir);
	rig.sim->stats.refused = MILLION; /* past the point where refusals are logged */

	for (u16 opcode = OPCODE_LIMIT; opcode--;) {
		const struct command_def *def = command_by_opcode(opcode);

		for (int round = 0; def && opcode != MLX5_CMD_OP_TEARDOWN_HCA && round < 200;
		     round++) {
			u32 objects = objects_alive(drv->fn), len = def->in_len + round % 3 * 256;

			SET(nop_in, rig_command(opcode), op_mod, def->has_op_mod ? round % 4 : 0);
			fill_at_random(drv->fn, len, seed);
			if (rig_execute_sized(drv->fn, len, def->out_len + round % 2 * 256))
				assert_int_equal(objects_alive(drv->fn), objects);
			else
				accepted++;
		}
	}
	assert_true(accepted > 1000);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		COLD_TEST(bring_up_takes_each_step_in_order),
		RIG_TEST(teardown_counts_what_is_left),
		RIG_TEST(bad_page_list_is_taken_back_whole),
		RIG_TEST(surplus_is_offered_and_denial_fails_one_command),
		RIG_TEST(shared_checks_refuse),
		RIG_TEST(objects_hold_their_parents_and_have_limits),
		RIG_TEST(driver_may_only_lower_the_qp_limit),
		RIG_TEST(new_speed_reaches_both_ends_once),
		RIG_TEST(disabled_port_keeps_its_partner_up),
		RIG_TEST(bad_register_accesses_are_refused),
		RIG_TEST(only_a_cards_functions_share_a_system_image),
		RIG_TEST(vport_keeps_its_lists),
		RIG_TEST(l2_entries_are_deleted_once),
		RIG_TEST(lag_has_its_rules),
		RIG_TEST(dead_card_reads_as_ones_and_returns_reset),
		RIG_TEST(control_requests_are_read_as_typed),
		RIG_TEST(bad_control_requests_say_why),
		RIG_TEST(refused_command_leaves_no_object),
	};

	return cmocka_run_group_tests_name("firmware", tests, NULL, NULL);
}
