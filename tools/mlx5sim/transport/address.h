/* SPDX-License-Identifier: GPL-2.0 */
/* The RoCE address table. */
#ifndef MLX5SIM_TRANSPORT_ADDRESS_H
#define MLX5SIM_TRANSPORT_ADDRESS_H

#include "../base/util.h"

struct command;
struct function;
struct route;

/* Copy entry @index to the route's source. Returns false if it is unset, or RoCE is off. */
bool address_fill_source(const struct function *fn, u8 index, struct route *route);
/* Whether the table has the route's destination, or its source */
bool address_is_own(const struct function *fn, const struct route *route);
bool address_is_source(const struct function *fn, const struct route *route);

int cmd_query_roce_address(struct command *cmd);
int cmd_set_roce_address(struct command *cmd);

#endif
