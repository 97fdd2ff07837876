// SPDX-License-Identifier: GPL-2.0
/* The switch's settings */
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "../switch/switch.h"
#include "request.h"

#define LAST_VLAN 4094

static bool has_switch(const struct request *req)
{
	if (sim_has(req->sim, ON_INFINIBAND))
		return fail(req, "an InfiniBand switch takes its settings from the subnet manager");
	return req->sim->net_switch || fail(req, "there is no switch; see --switch");
}

static bool parse_on(const struct request *req, const char *word, bool *on)
{
	if (!is_one_of(word, (const char *[]){ "on", "off", NULL }))
		return fail(req, "'%s' is neither on nor off", word);
	*on = !strcasecmp(word, "on");
	return true;
}

bool do_switch_ecn(const struct request *req)
{
	return has_switch(req) && parse_on(req, req->args[0], &req->sim->net_switch->marks);
}

bool do_switch_bond(const struct request *req)
{
	const struct card *card = has_switch(req) ? parse_card(req, req->args[0]) : NULL;

	return card &&
	       parse_on(req, req->args[1], &req->sim->net_switch->static_bonds[card->index]);
}

/* 10, or 10-20 */
static bool allow_vlans(char *range, u8 *barred)
{
	const char *first_word = strsep(&range, "-");
	u64 first, last;

	if (!parse_number(first_word, LAST_VLAN, &first) ||
	    !parse_number(range ?: first_word, LAST_VLAN, &last) || !first || first > last)
		return false;
	for (; first <= last; first++)
		clrbit(barred, first);
	return true;
}

bool do_switch_vlans(const struct request *req)
{
	const struct port *port = has_switch(req) ? parse_port(req, req->args[0]) : NULL;
	char *list = is_one_of(req->args[1], (const char *[]){ "all", "none", NULL }) ?
			     NULL :
			     req->args[1];
	u8 barred[VLANS / 8];

	if (!port)
		return false;
	if (!switch_port_of(port))
		return fail(req, "that port's cable leads out of the guest");
	memset(barred, strcasecmp(req->args[1], "all") ? UINT8_MAX : 0, sizeof(barred));
	clrbit(barred, 0);
	while (list)
		if (!allow_vlans(strsep(&list, ","), barred))
			return fail(req, "VLANs are 1 to %d, in a list such as 10,20-29",
				    LAST_VLAN);
	memcpy(switch_port_of(port)->barred_vlans, barred, sizeof(barred));
	return true;
}
