// SPDX-License-Identifier: GPL-2.0
/* Which counters tell of trouble. Drivers name their own, so this goes by the words they use. */
#include "rdmastat.h"

bool is_error(const struct counter *counter)
{
	static const char *const words[] = {
		"_err", "_timeout", "discard", "downed",  "dropped", "duplicate",
		"icrc", "out_of_",  "overrun", "retrans", "retry",   "retries",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strstr(counter->name, words[i]))
			return true;
	return false;
}

/*
 * A connection that ends in good order flushes its receives. Setting up a bond takes its links
 * down, so only a loss that is new says anything.
 */
bool is_fault(const struct counter *counter)
{
	if (!is_error(counter) || strstr(counter->name, "flush"))
		return false;
	return strstr(counter->name, "downed") ? counter->rise : counter->value;
}

static uint64_t less(uint64_t value, uint64_t part)
{
	return value > part ? value - part : 0;
}

/* mlx5 counts a flush among the completions with an error too. */
struct counter without_flushes(const struct port *port, const struct counter *counter)
{
	const char *suffix = strstr(counter->name, "_cqe_error");
	const struct counter *flushes = NULL;
	struct counter rest = *counter;

	if (suffix)
		flushes = find_counter(port, text_of("%.*s_cqe_flush_error",
						     (int)(suffix - counter->name), counter->name));
	if (flushes) {
		rest.value = less(rest.value, flushes->value);
		rest.rise = less(rest.rise, flushes->rise);
	}
	return rest;
}
