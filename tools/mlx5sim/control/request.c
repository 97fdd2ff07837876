// SPDX-License-Identifier: GPL-2.0
/* Reading the words that several commands have */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../core/card.h"
#include "../core/sim.h"
#include "control.h"
#include "request.h"

bool fail(const struct request *req, const char *fmt, ...)
{
	va_list args;

	fputs(CONTROL_ERROR, req->reply);
	va_start(args, fmt);
	vfprintf(req->reply, fmt, args);
	va_end(args);
	fputc('\n', req->reply);
	return false;
}

struct card *parse_card(const struct request *req, const char *word)
{
	u64 card;

	if (parse_number(word, MAX_CARDS, &card) && card < req->sim->num_cards)
		return req->sim->cards[card];
	fail(req, "there is no card '%s'; the model has %u, counted from 0", word,
	     req->sim->num_cards);
	return NULL;
}

struct port *parse_port(const struct request *req, char *word)
{
	char *dot = strchr(word, '.');
	struct card *card;
	u64 port;

	if (!dot || !parse_number(dot + 1, req->sim->num_ports - 1, &port)) {
		fail(req, "'%s' is not CARD.PORT, where PORT is 0 to %u", word,
		     req->sim->num_ports - 1);
		return NULL;
	}
	*dot = '\0';
	card = parse_card(req, word);
	return card ? card->ports[port] : NULL;
}

bool is_one_of(const char *word, const char *const *choices)
{
	while (*choices && strcasecmp(word, *choices) != 0)
		choices++;
	return *choices;
}

bool parse_seed(const struct request *req, const char *word, u64 *seed)
{
	*seed = 1;
	return !word || parse_number(word, UINT32_MAX, seed) ||
	       fail(req, "a seed is 0 to %u, not '%s'", UINT32_MAX, word);
}

const char *parse_decimal(const char *word, double *number)
{
	char *end;

	*number = strtod(word, &end);
	return end != word && end == word + strspn(word, "0123456789.") ? end : NULL;
}

bool parse_percentage(const struct request *req, const char *word, u32 *per_million)
{
	double percent;
	const char *unit = parse_decimal(word, &percent);

	if (!unit || !is_one_of(unit, (const char *[]){ "", "%", NULL }) || percent > 100)
		return fail(req, "a percentage is 0 to 100, not '%s'", word);
	*per_million = (u32)(percent * MILLION / 100 + 0.5);
	return true;
}
