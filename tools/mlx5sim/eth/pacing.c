// SPDX-License-Identifier: GPL-2.0
#include "../base/ifc.h"
#include "../base/timer.h"
#include "../core/function.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/limits.h"
#include "pacing.h"

int check_rate_index(struct command *cmd, u16 index)
{
	const struct rate *rates = cmd->fn->fw->vport.rates;

	if (index &&
	    (index >= NUM_RATES || !rates[index].kbps || !uid_may_name(cmd->uid, rates[index].uid)))
		return refuse(cmd, STATUS_BAD_INDEX, 0x7e5b08, "there is no rate %u", index);
	return 0;
}

u64 pacing_delay_ns(const struct function *fn, u16 index, u64 bytes)
{
	u32 kbps = fn->fw->vport.rates[index].kbps;

	return kbps ? bytes * 8 * NSEC_PER_MSEC / kbps : 0;
}

/* A rate of 0 frees the entry. */
int cmd_set_rate_limit(struct command *cmd)
{
	u16 index = GET(set_pp_rate_limit_in, cmd->in, rate_limit_index);
	u32 kbps = GET(set_pp_rate_limit_in, cmd->in, ctx.rate_limit);

	if (!index || index >= NUM_RATES || (kbps && (kbps < MIN_KBPS || kbps > MAX_KBPS)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x19c7e3,
			      "the entry or its rate is wrong");
	if (GET(set_pp_rate_limit_in, cmd->in, ctx.burst_upper_bound) ||
	    GET(set_pp_rate_limit_in, cmd->in, ctx.typical_packet_size))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xd24f96, "bursts are not offered");
	cmd->fn->fw->vport.rates[index] = (struct rate){ kbps, cmd->uid };
	return 0;
}
