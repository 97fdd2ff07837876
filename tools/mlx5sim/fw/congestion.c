// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../core/function.h"
#include "../fabric/port.h"
#include "command.h"
#include "congestion.h"
#include "firmware.h"
#include "queue.h"

#define MOST_MBPS 1000000

enum {
	PROTOCOL_RP = 1,
	PROTOCOL_NP = 2,
};

#define RP(field, ...)                                                             \
	{                                                                          \
		PROTOCOL_RP, FIELD(cong_control_r_roce_ecn_rp, field), __VA_ARGS__ \
	}
#define NP(field, ...)                                                             \
	{                                                                          \
		PROTOCOL_NP, FIELD(cong_control_r_roce_ecn_np, field), __VA_ARGS__ \
	}

/* Times are in microseconds, and rates in Mb/s. */
static const struct setting {
	u8 protocol;
	struct bits field;
	u8 select; /* its bit in MODIFY_CONG_PARAMS */
	u32 initial;
	u32 least;
	u32 most;
} settings[] = {
	RP(clamp_tgt_rate, 1, 0, 0, 1),
	RP(clamp_tgt_rate_after_time_inc, 2, 1, 0, 1),
	RP(rpg_time_reset, 3, 300, 0, 131071),
	RP(rpg_byte_reset, 4, 32767, 0, 32767),
	RP(rpg_threshold, 5, 1, 1, 31),
	RP(rpg_max_rate, 6, 0, 0, MOST_MBPS),
	RP(rpg_ai_rate, 7, 5, 0, MOST_MBPS),
	RP(rpg_hai_rate, 8, 50, 0, MOST_MBPS),
	RP(rpg_min_dec_fac, 9, 50, 0, 100),
	RP(rpg_min_rate, 10, 1, 1, MOST_MBPS),
	RP(rate_to_set_on_first_cnp, 11, 0, 0, MOST_MBPS),
	RP(dce_tcp_g, 12, 1019, 0, 1023),
	RP(dce_tcp_rtt, 13, 1, 1, 131071),
	RP(rate_reduce_monitor_period, 14, 4, 0, UINT32_MAX),
	RP(initial_alpha_value, 15, 1023, 0, 1023),
	RP(rpg_gd, 16, 11, 10, 31),
	NP(min_time_between_cnps, 2, 4, 0, 4095),
	NP(cnp_dscp, 3, 48, 0, 63),
	NP(cnp_prio_mode, 4, 0, 0, 1),
	NP(cnp_802p_prio, 4, 6, 0, 7),
};

static u8 *values_of(struct congestion *congestion, u8 protocol)
{
	return protocol == PROTOCOL_RP ? congestion->rp : congestion->np;
}

void congestion_set_defaults(struct congestion *congestion)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		field_set(values_of(congestion, settings[i].protocol), settings[i].field,
			  settings[i].initial);
}

struct congestion *congestion_of(const struct port *port)
{
	return &port->fn->fw->congestion;
}

static int check_access(struct command *cmd, u8 protocol)
{
	if (cmd->fn->kind != PF)
		return refuse(cmd, STATUS_BAD_OPCODE, 0x3a91d4, "congestion control is the PF's");
	if (protocol != PROTOCOL_RP && protocol != PROTOCOL_NP)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8b27f5, "there is no such protocol");
	return 0;
}

int cmd_query_cong_params(struct command *cmd)
{
	u8 protocol = GET(query_cong_params_in, cmd->in, cong_protocol);
	struct congestion *congestion = congestion_of(cmd->fn->port);

	if (check_access(cmd, protocol))
		return refusal(cmd);
	memcpy(AT(query_cong_params_out, cmd->out, congestion_parameters),
	       values_of(congestion, protocol), sizeof(congestion->rp));
	return 0;
}

int cmd_modify_cong_params(struct command *cmd)
{
	const u8 *wanted = AT(modify_cong_params_in, cmd->in, congestion_parameters);
	u32 select = load_be(AT(modify_cong_params_in, cmd->in, field_select), 4), known = 0;
	u8 protocol = GET(modify_cong_params_in, cmd->in, cong_protocol);
	struct congestion changed = *congestion_of(cmd->fn->port);

	if (check_access(cmd, protocol))
		return refusal(cmd);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const struct setting *setting = &settings[i];
		u64 value = field_get(wanted, setting->field);

		if (setting->protocol != protocol || !(select & BIT(setting->select)) ||
		    value < setting->least || value > setting->most)
			continue;
		known |= BIT(setting->select);
		field_set(values_of(&changed, protocol), setting->field, value);
	}
	if (known != select)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x64c0be,
			      "a setting is unknown or out of range");
	*congestion_of(cmd->fn->port) = changed;
	return 0;
}

static void report(struct command *cmd, u8 *to, u64 *count)
{
	store_be(to, sizeof(*count), *count);
	if (GET(query_cong_statistics_in, cmd->in, clear))
		*count = 0;
}

#define REPORT(name, count) report(cmd, AT(query_cong_statistics_out, cmd->out, name##_high), count)

int cmd_query_cong_statistics(struct command *cmd)
{
	struct congestion *congestion = congestion_of(cmd->fn->port);

	if (check_access(cmd, PROTOCOL_RP) ||
	    check_privileged(cmd, GET(query_cong_statistics_in, cmd->in, clear)))
		return refusal(cmd);
	REPORT(rp_cnp_ignored, &congestion->cnps_ignored);
	REPORT(rp_cnp_handled, &congestion->cnps_handled);
	REPORT(np_ecn_marked_roce_packets, &congestion->marked_packets);
	REPORT(np_cnp_sent, &congestion->cnps_sent);
	return 0;
}
