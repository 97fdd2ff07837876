// SPDX-License-Identifier: GPL-2.0
#include "text.h"
#include "trace.h"

#define TRACING "/sys/kernel/tracing/"

void trace_start(const char *events)
{
	/* Truncating the file empties it. */
	FILE *trace = fopen(TRACING "trace", "we");

	assert_non_null(trace);
	fclose(trace);
	write_text(format(TRACING "events/%s/enable", events), "1");
}

void trace_stop(void)
{
	write_text(TRACING "events/enable", "0");
}

int trace_count(const char *text)
{
	FILE *trace = fopen(TRACING "trace", "re");
	char line[512];
	int count = 0;

	assert_non_null(trace);
	while (fgets(line, sizeof(line), trace))
		if (strstr(line, text))
			count++;
	fclose(trace);
	return count;
}
