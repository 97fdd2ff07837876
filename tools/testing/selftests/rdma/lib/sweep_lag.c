// SPDX-License-Identifier: GPL-2.0
#include <glob.h>

#include "bond.h"
#include "cards.h"
#include "device.h"
#include "devlink.h"
#include "klog.h"
#include "model.h"
#include "sweep.h"
#include "sweep_lag.h"
#include "text.h"
#include "wait.h"

/* Setting esw_multiport, even to its present value, flushes the LAG's worker. */
static void finish_lag_work(void)
{
	wait_until(!health_of(PF0).failed && !health_of(PF1).failed);
	must(try_set_multiport(false));
}

static int devices_of(const char *function)
{
	glob_t found = {};

	glob(format(DRIVER_DIR "%s/infiniband/*", function), 0, NULL, &found);
	globfree(&found);
	return found.gl_pathc;
}

/* Leave out the netdevs' filters, which change at any time, and EQs, which stay once made. */
static long steady_objects(void)
{
	return model_sum("objects", "-objects.uctx", "-objects.flow_entry", "-objects.flow_group",
			 "-objects.eq");
}

static void expect_no_more_objects(long before, int step)
{
	for (long deadline = 0, extra; (extra = steady_objects() - before) > 0;)
		keep_waiting(&deadline, format("step %d leaves %ld objects behind", step, extra));
}

static void expect_bonded(void)
{
	wait_until(has_device("mlx5_bond_0"));
	assert_int_equal(devices_of(PF0), 1);
	assert_int_equal(devices_of(PF1), 0);
}

static void expect_unbonded(void)
{
	wait_until(model_stat("port.0.0.sends_on") < 0 && !has_device("mlx5_bond_0"));
	wait_until(devices_of(PF0) + devices_of(PF1) == 2);
}

static void set_bonded(bool bonded)
{
	bond_set("bond0", "slaves", bonded ? "+eth1" : "-eth1");
	if (bonded)
		expect_bonded();
	else
		expect_unbonded();
	finish_lag_work();
}

int sweep_bond(enum bond_change change, void (*inject)(int step), bool (*has_fired)(void),
	       int stride)
{
	bool fired = true;
	int reached = 0;

	expect_logged_refusals();
	set_recovery(PF0, true, 0);
	set_recovery(PF1, true, 0);
	bond_add("bond0", "balance-xor", 100);
	bond_set("bond0", "slaves", "+eth0");
	if (change == UNBONDING)
		set_bonded(true);
	for (int step = 1; fired; step = next_step(step, stride)) {
		long objects = steady_objects();

		forget_kernel_log();
		/* The steps count from the first command of the LAG's worker. */
		model("fault hold %s", change == BONDING ? "CREATE_LAG" : "DESTROY_QP");
		bond_set("bond0", "slaves", change == BONDING ? "+eth1" : "-eth1");
		wait_until(model_stat("commands_held"));
		inject(step);
		model("fault release");
		must(try_set_multiport(false));
		fired = has_fired();
		reached = step;

		finish_lag_work();
		if (change == UNBONDING)
			expect_unbonded();
		set_bonded(change == UNBONDING);
		if (!kernel_log_count("DEALLOC_") && !kernel_log_count("DESTROY_"))
			expect_no_more_objects(objects, step);
	}
	if (change == BONDING)
		set_bonded(true);
	assert_int_equal(speed_of(open_device("mlx5_bond_0")), 2000);
	unbind_all();
	return reached;
}
