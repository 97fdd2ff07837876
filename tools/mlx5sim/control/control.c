// SPDX-License-Identifier: GPL-2.0
/* The control commands. Each checks all its words before it changes anything. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../base/timer.h"
#include "../card/dispatch.h"
#include "../card/reset.h"
#include "../core/card.h"
#include "../core/fault.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../eth/sq.h"
#include "../fabric/port.h"
#include "../fw/cmdq.h"
#include "../fw/command.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/link.h"
#include "../fw/ppcnt.h"
#include "../fw/sync_reset.h"
#include "../pci/aer.h"
#include "../pci/endpoint.h"
#include "control.h"
#include "request.h"

#define MAX_WORDS 12
#define MAX_DELAY_MS 3600000
#define MAX_BAD_EVENTS 100
#define MAX_MODULE_ERROR 15

/* A card's name stands for all its functions. */
static bool names_function(const char *word, const struct function *fn)
{
	const char *name = function_name(fn);

	return !strcasecmp(word, name) ||
	       (!strchr(word, '.') && strcspn(name, ".") == strlen(word) &&
		!strncmp(word, name, strlen(word)));
}

static bool check_function(const struct request *req, const char *word)
{
	for_each_function(fn, req->sim)
		if (names_function(word, fn))
			return true;
	return fail(req, "'%s' is neither a card nor a function such as 0.1 or 0.1.vf0", word);
}

static bool do_counter(const struct request *req)
{
	struct port *port = parse_port(req, req->args[0]);
	u64 limit = ppcnt_limit(req->args[1]);
	u64 value;

	if (!port)
		return false;
	if (!limit)
		return fail(req, "PPCNT has no counter '%s'", req->args[1]);
	if (!parse_number(req->args[2], limit, &value))
		return fail(req, "%s holds 0 to %lu, not '%s'", req->args[1], limit, req->args[2]);
	ppcnt_set(port, req->args[1], value);
	return true;
}

static bool do_stats(const struct request *req)
{
	stats_print(req->sim, req->reply);
	return true;
}

static bool do_summary(const struct request *req)
{
	summary_print(req->sim, req->reply);
	return true;
}

static bool do_mark(const struct request *req)
{
	if (!req->sim->command_log)
		return fail(req, "the model keeps no log of commands; see --log-commands");
	fprintf(req->sim->command_log, "# %s\n", req->args[0]);
	return true;
}

static bool parse_count(const struct request *req, const char *word, u64 *count)
{
	if (!word)
		*count = 1;
	else if (!strcasecmp(word, "all"))
		*count = FAULT_ALWAYS;
	else if (!parse_number(word, UINT32_MAX, count) || !*count)
		return fail(req, "a count is a positive number or 'all', not '%s'", word);
	return true;
}

/* @counts is the optional "COUNT SKIP" at the end of the request. */
static bool add_fault(const struct request *req, struct fault fault, char **counts)
{
	const struct command_def *def = command_by_name(req->args[0]);
	u64 opcode;

	if (def)
		fault.opcode = def->opcode;
	else if (parse_number(req->args[0], UINT16_MAX, &opcode))
		fault.opcode = (int)opcode;
	else if (!strcasecmp(req->args[0], "any"))
		fault.opcode = FAULT_ANY;
	else
		return fail(req, "the model has no command '%s'", req->args[0]);

	if (!parse_count(req, counts[0], &fault.count))
		return false;
	if (counts[0] && counts[1] && !parse_number(counts[1], UINT32_MAX, &fault.skip))
		return fail(req, "'%s' is not a number of commands to skip", counts[1]);
	return fault_add(&req->sim->faults, &fault) ||
	       fail(req, "%d faults are pending already", MAX_FAULTS);
}

static bool do_refuse(const struct request *req)
{
	return add_fault(req, (struct fault){ .kind = FAULT_REFUSE }, req->args + 1);
}

static bool do_hold(const struct request *req)
{
	return add_fault(req, (struct fault){ .kind = FAULT_HOLD }, req->args + 1);
}

static bool do_lose(const struct request *req)
{
	return add_fault(req, (struct fault){ .kind = FAULT_LOSE }, req->args + 1);
}

static bool do_delay(const struct request *req)
{
	struct fault fault = { .kind = FAULT_DELAY };

	if (!parse_number(req->args[1], MAX_DELAY_MS, &fault.delay_ns))
		return fail(req, "a delay is 0 to %d ms, not '%s'", MAX_DELAY_MS, req->args[1]);
	fault.delay_ns *= NSEC_PER_MSEC;
	return add_fault(req, fault, req->args + 2);
}

static bool do_lose_interrupt(const struct request *req)
{
	u64 count;

	if (!parse_count(req, req->args[0], &count))
		return false;
	req->sim->faults.interrupts = count;
	return true;
}

static bool do_fail_sq(const struct request *req)
{
	u64 count;

	if (!parse_count(req, req->args[0], &count))
		return false;
	req->sim->faults.sends = count;
	return true;
}

static bool do_stall_sq(const struct request *req)
{
	for_each_function(fn, req->sim)
		sq_stall_all(fn, true);
	return true;
}

static bool do_no_expiry(const struct request *req)
{
	req->sim->faults.no_expiry = true;
	return true;
}

static bool set_odds(const struct request *req, enum frame_fault kind)
{
	u32 per_million;
	u64 seed;

	if (!parse_percentage(req, req->args[0], &per_million) ||
	    !parse_seed(req, req->args[1], &seed))
		return false;
	odds_set(&req->sim->faults.frames[kind], per_million, seed, kind);
	return true;
}

static bool do_drop(const struct request *req)
{
	return set_odds(req, FRAME_DROP);
}

static bool do_reorder(const struct request *req)
{
	return set_odds(req, FRAME_REORDER);
}

static bool do_corrupt(const struct request *req)
{
	return set_odds(req, FRAME_CORRUPT);
}

static bool do_bad_fcs(const struct request *req)
{
	return set_odds(req, FRAME_BAD_FCS);
}

static bool do_ecn_mark(const struct request *req)
{
	return set_odds(req, FRAME_MARK);
}

static bool do_refuse_ppcnt(const struct request *req)
{
	struct card *card = parse_card(req, req->args[0]);
	const char *word = req->args[1];
	u64 group = 0;

	if (!card)
		return false;
	if (word && !(parse_number(word, UINT8_MAX, &group) && ppcnt_has_group(group)))
		return fail(req, "PPCNT has no group '%s'", word);
	card->refused_groups |= word ? BIT_ULL(group) : UINT64_MAX;
	return true;
}

/* For the faults that only set the flag at @offset in the card */
static bool set_card_flag(const struct request *req, size_t offset)
{
	struct card *card = parse_card(req, req->args[0]);

	if (card)
		*(bool *)((char *)card + offset) = true;
	return card;
}

static bool do_no_vport_speed(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, no_vport_speed));
}

static bool do_no_roce(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, no_roce));
}

static bool do_combine_writes(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, combines_writes));
}

static bool do_vars(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, has_vars));
}

static bool do_restricted(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, restricted));
}

static bool do_shared_port(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, shared_port));
}

static bool do_inline_l4(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, needs_l4_inline));
}

static bool do_uplink_down(const struct request *req)
{
	struct port *port = parse_port(req, req->args[0]);

	if (!port)
		return false;
	if (!sim_has(req->sim, HAS_UPLINK_FOLLOW))
		return fail(req, "this generation's uplink has no admin state");
	port->uplink_down = true;
	links_update(port->fn->card);
	return true;
}

static bool do_slow_host(const struct request *req)
{
	struct port *port = parse_port(req, req->args[0]);
	u64 mbps;

	if (!port)
		return false;
	if (!parse_number(req->args[1], UINT32_MAX, &mbps) || !mbps)
		return fail(req, "a rate is a positive number of Mb/s, not '%s'", req->args[1]);
	port->buffers.host_mbps = mbps;
	return true;
}

static bool do_crashed(const struct request *req)
{
	return set_card_flag(req, offsetof(struct card, crashed));
}

static bool do_request_reset(const struct request *req)
{
	struct card *card = parse_card(req, req->args[0]);

	return card &&
	       (sync_reset_request(card) ||
		fail(req, "a reset is under way, or a PF has no driver that takes part in one"));
}

static bool do_module_error(const struct request *req)
{
	struct port *port = parse_port(req, req->args[0]);
	u64 error;

	if (!port)
		return false;
	if (!parse_number(req->args[1], MAX_MODULE_ERROR, &error))
		return fail(req, "a transceiver's error is 0 to %d, not '%s'", MAX_MODULE_ERROR,
			    req->args[1]);
	module_announce(port->fn, MODULE_ERROR, error);
	return true;
}

static bool do_freeze_health(const struct request *req)
{
	for_each_function(fn, req->sim)
		if (names_function(req->args[0], fn))
			fn->fw->health_counter_frozen = true;
	return check_function(req, req->args[0]);
}

static bool do_speed_only_as(const struct request *req)
{
	struct card *card = parse_card(req, req->args[0]);
	bool legacy = !strcasecmp(req->args[1], "legacy");

	if (card && !legacy && strcasecmp(req->args[1], "rate") != 0)
		return fail(req, "the ways are legacy and rate, not '%s'", req->args[1]);
	if (card)
		card->speed_report = legacy ? REPORT_LEGACY_MASK : REPORT_DATA_RATE;
	return card;
}

static bool do_kill(const struct request *req)
{
	struct card *card = parse_card(req, req->args[0]);

	if (card)
		card_set_dead(card, true);
	return card;
}

static bool do_stall(const struct request *req)
{
	for_each_function(fn, req->sim)
		if (names_function(req->args[0], fn))
			fn->fw->stalled = true;
	return check_function(req, req->args[0]);
}

static bool do_bad_events(const struct request *req)
{
	u64 count, seed;

	if (!parse_number(req->args[1], MAX_BAD_EVENTS, &count))
		return fail(req, "the count is 0 to %d, not '%s'", MAX_BAD_EVENTS, req->args[1]);
	if (!parse_seed(req, req->args[2], &seed))
		return false;
	for_each_function(fn, req->sim)
		if (names_function(req->args[0], fn))
			eq_post_random(fn, count, seed);
	return check_function(req, req->args[0]);
}

static bool do_aer(const struct request *req)
{
	static const char *const names[] = { "correctable", "nonfatal", "fatal" };
	enum aer_severity severity = AER_CORRECTABLE;
	bool raised = false;

	while (strcasecmp(req->args[1], names[severity]) != 0)
		if (++severity == ARRAY_SIZE(names))
			return fail(req, "an error is correctable, nonfatal or fatal, not '%s'",
				    req->args[1]);
	if (!check_function(req, req->args[0]))
		return false;
	for_each_function(fn, req->sim) {
		if (!names_function(req->args[0], fn) || fn->kind == SF || !pci_is_on_bus(fn->pci))
			continue;
		aer_raise(fn->pci, severity);
		raised = true;
	}
	return raised || fail(req, "'%s' is not on the PCI bus", req->args[0]);
}

static bool do_release(const struct request *req)
{
	for_each_function(fn, req->sim)
		if (!fn->fw->stalled && !fn->card->crashed)
			cmdq_resume(fn->cmdq, SLOT_HELD);
	return true;
}

static bool do_clear(const struct request *req)
{
	faults_clear(&req->sim->faults);
	for (unsigned int i = 0; i < req->sim->num_cards; i++) {
		struct card *card = req->sim->cards[i];

		card_set_dead(card, false);
		card->refused_groups = 0;
		card->no_vport_speed = false;
		card->no_roce = false;
		card->restricted = false;
		card->shared_port = false;
		card->needs_l4_inline = false;
		card->combines_writes = false;
		card->has_vars = false;
		card->crashed = false;
		card->speed_report = REPORT_USUAL;
	}
	for_each_function(fn, req->sim) {
		fn->port->buffers.host_mbps = 0;
		fn->fw->stalled = false;
		fn->fw->health_counter_frozen = false;
		sq_stall_all(fn, false);
	}
	return do_release(req);
}

static const struct control_def {
	const char *name[2];
	const char *usage;
	int min_args;
	int max_args;
	bool (*run)(const struct request *req);
} controls[] = {
	{ { "link" }, "link CARD.PORT up|down", 2, 2, do_link },
	{ { "speed" }, "speed CARD.PORT GBPS", 2, 2, do_speed },
	{ { "width" }, "width CARD.PORT 1X|2X|4X", 2, 2, do_width },
	{ { "impair" },
	  "impair CARD.PORT [loss PERCENT%] [delay TIME] [rate RATE] [seed N] | clear",
	  2,
	  9,
	  do_impair },
	{ { "switch", "ecn" }, "switch ecn on|off", 1, 1, do_switch_ecn },
	{ { "switch", "bond" }, "switch bond CARD on|off", 2, 2, do_switch_bond },
	{ { "switch", "vlans" }, "switch vlans CARD.PORT LIST|all|none", 2, 2, do_switch_vlans },
	{ { "summary" }, "summary", 0, 0, do_summary },
	{ { "counter" }, "counter CARD.PORT NAME VALUE", 3, 3, do_counter },
	{ { "stats" }, "stats", 0, 0, do_stats },
	{ { "mark" }, "mark WORD", 1, 1, do_mark },
	{ { "fault", "refuse" }, "fault refuse COMMAND [COUNT [SKIP]]", 1, 3, do_refuse },
	{ { "fault", "delay" }, "fault delay COMMAND MS [COUNT [SKIP]]", 2, 4, do_delay },
	{ { "fault", "hold" }, "fault hold COMMAND [COUNT [SKIP]]", 1, 3, do_hold },
	{ { "fault", "release" }, "fault release", 0, 0, do_release },
	{ { "fault", "lose" }, "fault lose COMMAND [COUNT [SKIP]]", 1, 3, do_lose },
	{ { "fault", "lose-interrupt" }, "fault lose-interrupt [COUNT]", 0, 1, do_lose_interrupt },
	{ { "fault", "refuse-ppcnt" }, "fault refuse-ppcnt CARD [GROUP]", 1, 2, do_refuse_ppcnt },
	{ { "fault", "no-vport-speed" }, "fault no-vport-speed CARD", 1, 1, do_no_vport_speed },
	{ { "fault", "no-roce" }, "fault no-roce CARD", 1, 1, do_no_roce },
	{ { "fault", "combine-writes" }, "fault combine-writes CARD", 1, 1, do_combine_writes },
	{ { "fault", "vars" }, "fault vars CARD", 1, 1, do_vars },
	{ { "fault", "restrict" }, "fault restrict CARD", 1, 1, do_restricted },
	{ { "fault", "shared-port" }, "fault shared-port CARD", 1, 1, do_shared_port },
	{ { "fault", "inline-l4" }, "fault inline-l4 CARD", 1, 1, do_inline_l4 },
	{ { "fault", "uplink-down" }, "fault uplink-down CARD.PORT", 1, 1, do_uplink_down },
	{ { "fault", "slow-host" }, "fault slow-host CARD.PORT MBPS", 2, 2, do_slow_host },
	{ { "fault", "module" }, "fault module CARD.PORT ERROR", 2, 2, do_module_error },
	{ { "fault", "speed-as" }, "fault speed-as CARD legacy|rate", 2, 2, do_speed_only_as },
	{ { "fault", "fail-sq" }, "fault fail-sq [COUNT]", 0, 1, do_fail_sq },
	{ { "fault", "stall-sq" }, "fault stall-sq", 0, 0, do_stall_sq },
	{ { "fault", "no-expiry" }, "fault no-expiry", 0, 0, do_no_expiry },
	{ { "fault", "drop" }, "fault drop PERCENT [SEED]", 1, 2, do_drop },
	{ { "fault", "reorder" }, "fault reorder PERCENT [SEED]", 1, 2, do_reorder },
	{ { "fault", "corrupt" }, "fault corrupt PERCENT [SEED]", 1, 2, do_corrupt },
	{ { "fault", "bad-fcs" }, "fault bad-fcs PERCENT [SEED]", 1, 2, do_bad_fcs },
	{ { "fault", "mark" }, "fault mark PERCENT [SEED]", 1, 2, do_ecn_mark },
	{ { "fault", "stall" }, "fault stall FUNCTION", 1, 1, do_stall },
	{ { "fault", "freeze-health" }, "fault freeze-health FUNCTION", 1, 1, do_freeze_health },
	{ { "fault", "crash" }, "fault crash CARD", 1, 1, do_crashed },
	{ { "fault", "request-reset" }, "fault request-reset CARD", 1, 1, do_request_reset },
	{ { "fault", "bad-events" },
	  "fault bad-events FUNCTION COUNT [SEED]",
	  2,
	  3,
	  do_bad_events },
	{ { "fault", "aer" }, "fault aer FUNCTION correctable|nonfatal|fatal", 2, 2, do_aer },
	{ { "fault", "kill" }, "fault kill CARD", 1, 1, do_kill },
	{ { "fault", "clear" }, "fault clear", 0, 0, do_clear },
};

static bool dispatch(struct request *req, char **words, int count)
{
	for (size_t i = 0; i < ARRAY_SIZE(controls); i++) {
		const struct control_def *def = &controls[i];
		int used = def->name[1] ? 2 : 1;

		if (count < used || strcasecmp(words[0], def->name[0]) != 0 ||
		    (def->name[1] && strcasecmp(words[1], def->name[1]) != 0))
			continue;
		if (count - used < def->min_args || count - used > def->max_args)
			return fail(req, "usage: %s", def->usage);
		req->args = words + used;
		return def->run(req);
	}
	return fail(req, "unknown command; --help lists them");
}

void control_execute(struct sim *sim, char *request, FILE *reply)
{
	struct request req = { .sim = sim, .reply = reply };
	char *words[MAX_WORDS + 1] = {};
	int count = 0;

	while (count < MAX_WORDS && (words[count] = strtok_r(NULL, " \t\r", &request)))
		count++;
	if (dispatch(&req, words, count))
		fputs(CONTROL_OK, reply);
}
