// SPDX-License-Identifier: GPL-2.0
/*
 * A random walk over all that bears on a function's speed, against a statement of
 * the rule that shares nothing with the driver. RDMA_TEST_SEED picks another walk.
 */
#include "../lib/bond.h"
#include "../lib/device.h"
#include "../lib/devlink.h"
#include "../lib/eswitch.h"
#include "../lib/harness.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/text.h"
#include "../lib/wait.h"

enum lag_kind {
	NONE,
	BOND,
	MULTIPORT
};

enum {
	XOR,
	BACKUP,
	ROUND_ROBIN
};

static const char *const bond_modes[] = { "balance-xor", "active-backup", "balance-rr" };

/* Functions 0 and 1 are the PFs' VFs, and 2 and 3 are an SF on each. */
#define FUNCTIONS 4

static struct {
	bool plugged[2], enslaved[2], switchdev[2], multiport;
	int gbps[2], bond_mode;
	enum lag_kind in_firmware;
	struct function functions[FUNCTIONS]; /* .ctx is NULL while one is off */
} walk;

static enum lag_kind wanted(void)
{
	if (!walk.switchdev[0] || !walk.switchdev[1])
		return NONE;
	if (walk.multiport)
		return MULTIPORT;
	return walk.enslaved[0] && walk.enslaved[1] && walk.bond_mode != ROUND_ROBIN ? BOND : NONE;
}

static enum lag_kind in_force(void)
{
	if (!walk.functions[0].ctx && !walk.functions[1].ctx)
		walk.in_firmware = wanted();
	return walk.in_firmware == wanted() ? wanted() : NONE;
}

/* Which member is active is the bond's choice, and so an input. */
static uint64_t expected_speed(int pf)
{
	uint64_t speeds[2] = { walk.plugged[0] * walk.gbps[0] * 10L,
			       walk.plugged[1] * walk.gbps[1] * 10L };

	if (in_force() == NONE)
		return speeds[pf];
	if (in_force() == BOND && walk.bond_mode == BACKUP)
		return speeds[net_attr_is("bond0", "bonding/active_slave", "eth1")];
	return speeds[0] + speeds[1];
}

static void stop_function(int i)
{
	if (!walk.functions[i].ctx)
		return;
	close_device(walk.functions[i].ctx);
	walk.functions[i].ctx = NULL;
	if (i < 2)
		unbind_vf(i);
	else
		must(try_del_sf(i % 2, walk.functions[i].port));
}

static void toggle_function(int i)
{
	if (walk.functions[i].ctx)
		stop_function(i);
	else if (i < 2)
		walk.functions[i] = start_vf(i);
	else if (walk.switchdev[i % 2])
		walk.functions[i] = start_sf(i % 2, i);
}

/* Bonding takes a netdev down as it enslaves and as it releases it. */
static void toggle_member(int pf)
{
	const char *netdev = format("eth%d", pf);

	set_up(netdev, false);
	walk.enslaved[pf] ^= 1;
	bond_set("bond0", "slaves", format("%c%s", walk.enslaved[pf] ? '+' : '-', netdev));
	set_up(netdev, true);
}

static void change_bond_mode(int mode)
{
	const bool enslaved[] = { walk.enslaved[0], walk.enslaved[1] };

	for (int pf = 0; pf < 2; pf++)
		if (enslaved[pf])
			toggle_member(pf);
	set_up("bond0", false);
	bond_set("bond0", "mode", bond_modes[mode]);
	set_up("bond0", true);
	walk.bond_mode = mode;
	for (int pf = 0; pf < 2; pf++)
		if (enslaved[pf])
			toggle_member(pf);
}

static void toggle_switchdev(int pf)
{
	stop_function(2 + pf);
	walk.switchdev[pf] ^= 1;
	walk.multiport = false;
	must(try_set_switchdev(pf, walk.switchdev[pf]));
	if (walk.switchdev[pf])
		set_up(find_representor(pf, format("pf%dvf0", pf)), true);
}

static void toggle_multiport(void)
{
	bool allowed = walk.multiport ||
		       (walk.switchdev[0] && walk.switchdev[1] && in_force() != BOND);

	assert_int_equal(!try_set_multiport(!walk.multiport), allowed);
	walk.multiport ^= allowed;
}

/*
 * Returns a bit for each PF whose functions may see passing speeds during the step. The odds favour
 * a LAG, where most can go wrong.
 */
static int take_step(int number)
{
	static const int speeds[] = { 10, 25, 100 };
	int kind = random() % 12, pf = random() % 2, choice = random() % 12, changed = 0;

	if (getenv("RDMA_TEST_SEED"))
		print_message("step %d: kind %d, PF %d, choice %d\n", number, kind, pf, choice);
	if (kind < 3) {
		walk.plugged[pf] ^= 1;
		cable(pf, walk.plugged[pf]);
	} else if (kind < 5) {
		walk.gbps[pf] = speeds[choice % ARRAY_SIZE(speeds)];
		model("speed 0.%d %d", pf, walk.gbps[pf]);
	} else if (kind < 8) {
		toggle_function(choice % FUNCTIONS);
	} else if (kind == 8 && (!walk.enslaved[pf] || choice < 6)) {
		toggle_member(pf);
		changed = 1 << pf;
	} else if (kind == 9 && (!walk.switchdev[pf] || choice < 4)) {
		toggle_switchdev(pf);
		changed = 1 << pf;
	} else if (kind == 10) {
		change_bond_mode(choice < 10 ? choice % 2 : ROUND_ROBIN);
		changed = 3;
	} else {
		toggle_multiport();
	}
	return changed;
}

static bool inputs_have_settled(void)
{
	bool any_up = false;

	for (int pf = 0; pf < 2; pf++) {
		const char *netdev = format("eth%d", pf);

		if (walk.plugged[pf] &&
		    !net_attr_is(netdev, "speed", format("%d000", walk.gbps[pf])))
			return false;
		if (walk.enslaved[pf] && !net_attr_is(netdev, "bonding_slave/mii_status",
						      walk.plugged[pf] ? "up" : "down"))
			return false;
		any_up |= walk.enslaved[pf] && walk.plugged[pf];
	}
	if (walk.bond_mode == BACKUP && any_up &&
	    !walk.plugged[net_attr_is("bond0", "bonding/active_slave", "eth1")])
		return false;
	in_force();
	return model_stat("port.0.0.lag") == (walk.in_firmware != NONE);
}

static void check_function(int i, uint64_t before, bool exact)
{
	const struct function *function = &walk.functions[i];
	uint64_t speed = expected_speed(i % 2);
	int events = await_speed(function, speed);

	if (exact)
		assert_int_equal(events, speed != before);
	else
		assert_true(events >= (speed != before));
}

/*
 * Setting esw_multiport flushes the LAG's worker. That could hide a missed update, so the speeds
 * must be right before it.
 */
static void await_driver(void)
{
	wait_until(inputs_have_settled());
	for (int i = 0; i < FUNCTIONS; i++)
		wait_until(!walk.functions[i].ctx ||
			   speed_of(walk.functions[i].ctx) == expected_speed(i % 2));
	must(try_set_multiport(walk.multiport));
}

ESWITCH_TEST(random_walk_agrees_with_the_rule)
{
	int steps = getenv("RDMA_TEST_LONG") ? 500 : 25;

	srandom(atoi(getenv("RDMA_TEST_SEED") ?: "1"));
	expect_model_complaints();
	walk = (typeof(walk)){
		{ true, true }, { true, true }, { true, true }, .gbps = { 100, 100 }
	};
	form_eswitch_lag(bond_modes[XOR]);
	wait_until(inputs_have_settled());
	toggle_function(2);
	await_speed(&walk.functions[2], 2000);

	for (int step = 0; step < steps; step++) {
		uint64_t before[2] = { expected_speed(0), expected_speed(1) };
		enum lag_kind was = in_force(), had = walk.in_firmware;
		bool was_on[FUNCTIONS];
		int unsteady;

		for (int i = 0; i < FUNCTIONS; i++)
			was_on[i] = walk.functions[i].ctx;
		unsteady = take_step(step);
		await_driver();
		if ((unsteady && (was || in_force())) || had != walk.in_firmware)
			unsteady = 3;

		for (int i = 0; i < FUNCTIONS; i++) {
			if (was_on[i] && walk.functions[i].ctx)
				check_function(i, before[i % 2], !(unsteady & 1 << i % 2));
			else if (walk.functions[i].ctx)
				await_speed(&walk.functions[i], expected_speed(i % 2));
		}
	}
}
