// SPDX-License-Identifier: GPL-2.0
/* After a fault at each step of dissolving a LAG, both ports still get their devices back. */
#include "../lib/harness.h"
#include "../lib/sweep.h"
#include "../lib/sweep_lag.h"

TEST(unbonding_unwinds_from_refused_commands)
{
	assert_true(sweep_bond(UNBONDING, refuse_command, command_was_refused, 8) > 40);
}

TEST(unbonding_unwinds_from_failed_allocations)
{
	prepare_failures();
	assert_true(sweep_bond(UNBONDING, fail_allocation_anywhere, allocation_has_failed_anywhere,
			       23) > 40);
}
