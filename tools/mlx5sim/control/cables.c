// SPDX-License-Identifier: GPL-2.0
/* The commands that act on one cable */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../core/sim.h"
#include "../fabric/port.h"
#include "../fw/link.h"
#include "request.h"

#define MOST_DELAY_NS (10 * NSEC_PER_SEC)
#define LEAST_KBPS 10
#define MOST_KBPS (400 * MILLION)

static const char *const bit_units[] = { "", "b", "bps", "b/s", "bit", "bit/s", NULL };

bool do_link(const struct request *req)
{
	struct port *port = parse_port(req, req->args[0]);
	bool up = !strcasecmp(req->args[1], "up");

	if (!port)
		return false;
	if (!up && strcasecmp(req->args[1], "down") != 0)
		return fail(req, "a link is up or down, not '%s'", req->args[1]);
	if (up != port->plugged)
		module_announce(port->fn, up ? MODULE_PLUGGED : MODULE_UNPLUGGED, 0);
	port_plug(port, up);
	return true;
}

/* 100, 100G, 100Gb/s, or 100000Mb/s as ethtool prints it */
static bool parse_speed(const char *word, u64 *gbps)
{
	char *unit;

	*gbps = strtoull(word, &unit, 10);
	if (!strchr("0123456789", *word))
		return false;
	if (!*unit)
		return true;
	if (strchr("mM", *unit) && *gbps % 1000 == 0)
		*gbps /= 1000;
	else if (!strchr("gG", *unit))
		return false;
	return is_one_of(unit + 1, bit_units);
}

bool do_speed(const struct request *req)
{
	struct port *port = parse_port(req, req->args[0]);
	bool is_default = !strcasecmp(req->args[1], "default");
	u64 gbps = req->sim->profile->gbps;

	if (!port)
		return false;
	if ((!is_default && !parse_speed(req->args[1], &gbps)) || !port_renegotiate(port, gbps))
		return fail(req, "the speeds are %s, not '%s'; this card has up to %u",
			    port->is_ib ? "10, 20, 40, 56, 100, 200 and 400 Gb/s at 4X" :
					  "1, 10, 25, 40, 50, 100, 200 and 400 Gb/s",
			    req->args[1], req->sim->profile->most_gbps);
	return true;
}

bool do_width(const struct request *req)
{
	static const char *const widths[] = { "1", "1x", "2", "2x", "4", "4x", "default", NULL };
	struct port *port = parse_port(req, req->args[0]);

	if (!port)
		return false;
	if (!port->is_ib)
		return fail(req, "only an InfiniBand link has a width to set");
	if (!is_one_of(req->args[1], widths))
		return fail(req, "a width is 1X, 2X or 4X, not '%s'", req->args[1]);
	port_limit_width(port, strtoul(req->args[1], NULL, 10) ?: FULL_WIDTH);
	return true;
}

static bool parse_delay(const struct request *req, const char *word, u64 *ns)
{
	static const struct {
		const char *names[5];
		u64 ns;
	} units[] = {
		{ { "ns" }, 1 },
		{ { "us", "usec", "\u00b5s", "\u03bcs" }, NSEC_PER_USEC },
		{ { "ms", "msec" }, NSEC_PER_MSEC },
		{ { "s", "sec" }, NSEC_PER_SEC },
	};
	double number;
	const char *unit = parse_decimal(word, &number);

	for (size_t i = 0; unit && i < ARRAY_SIZE(units); i++) {
		if ((number && !is_one_of(unit, units[i].names)) ||
		    number * (double)units[i].ns > MOST_DELAY_NS)
			continue;
		*ns = (u64)(number * (double)units[i].ns + 0.5);
		return true;
	}
	return fail(req, "a delay is at most 10s and has its unit, as in 200us; not '%s'", word);
}

static bool parse_rate(const struct request *req, const char *word, u64 *kbps)
{
	double number;
	const char *unit = parse_decimal(word, &number);

	if (unit && *unit && strchr("kKmMgG", *unit) && is_one_of(unit + 1, bit_units)) {
		number *= strchr("gG", *unit) ? MILLION : strchr("mM", *unit) ? 1000 : 1;
		if (number >= LEAST_KBPS && number <= MOST_KBPS) {
			*kbps = (u64)(number + 0.5);
			return true;
		}
	}
	return fail(req, "a rate is 10kbit to 400Gbit and has its unit, as in 250Mbit; not '%s'",
		    word);
}

static bool parse_impairment(const struct request *req, char **words, struct impairment *settings,
			     u64 *seed)
{
	if (!is_one_of(words[0], (const char *[]){ "loss", "delay", "rate", "seed", NULL }))
		return fail(req, "'%s' is not loss, delay, rate or seed", words[0]);
	if (!words[1])
		return fail(req, "%s needs a value", words[0]);
	if (!strcasecmp(words[0], "loss"))
		return parse_percentage(req, words[1], &settings->loss_per_million);
	if (!strcasecmp(words[0], "delay"))
		return parse_delay(req, words[1], &settings->delay_ns);
	if (!strcasecmp(words[0], "rate"))
		return parse_rate(req, words[1], &settings->kbps);
	return parse_seed(req, words[1], seed);
}

bool do_impair(const struct request *req)
{
	bool clears = !strcasecmp(req->args[1], "clear") && !req->args[2];
	struct port *port = parse_port(req, req->args[0]);
	struct impairment settings = {};
	u64 seed = 1;

	if (!port)
		return false;
	for (char **words = req->args + 1; !clears && *words; words += 2)
		if (!parse_impairment(req, words, &settings, &seed))
			return false;
	settings.seed = seed;
	impair_cable(port, &settings);
	return true;
}
