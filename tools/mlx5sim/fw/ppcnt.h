/* SPDX-License-Identifier: GPL-2.0 */
/* The port counters register (PPCNT). */
#ifndef MLX5SIM_FW_PPCNT_H
#define MLX5SIM_FW_PPCNT_H

#include "../base/util.h"

struct command;
struct port;
struct port_counters;

/* The limit is the largest value of a counter, or 0 if none has that name. */
u64 ppcnt_limit(const char *name);
void ppcnt_set(struct port *port, const char *name, u64 value);
bool ppcnt_has_group(u64 number);
int ppcnt_access(struct command *cmd, const u8 *in, u8 *out);

/* Read the InfiniBand group, and then clear its nth counter if @clear has bit n. */
void ppcnt_read_ib(struct port_counters *counters, u8 *out, u32 clear);

#endif
