/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's tracepoints. */
#ifndef SELFTESTS_TRACE_H
#define SELFTESTS_TRACE_H

#include "harness.h"

/* Empty the trace, and enable @events, such as "mlx5" or "mlx5/mlx5_lag". */
void trace_start(const char *events);
/* Disable all events. */
void trace_stop(void);

/* How many lines of the trace contain @text */
int trace_count(const char *text);

#endif
