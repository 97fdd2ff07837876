/* SPDX-License-Identifier: GPL-2.0 */
/* A function's addresses. */
#ifndef MLX5SIM_TRANSPORT_ADDRESS_H
#define MLX5SIM_TRANSPORT_ADDRESS_H

#include "../base/util.h"

struct command;
struct function;
struct roce_packet;
struct route;

bool address_is_set(const struct function *fn, u8 index, bool has_grh);
/* Copy entry @index to the route's source. Returns false if it is unset, or RoCE is off. */
bool address_fill_source(const struct function *fn, u8 index, struct route *route);
/* Whether the table has the route's destination, or its source */
bool address_is_own(const struct function *fn, const struct route *route);
bool address_is_source(const struct function *fn, const struct route *route);

/* Whether a packet may reach a QP that has that entry of the P_Key table. If not, it is counted. */
bool partition_admits(const struct function *fn, u16 pkey_index, const struct roce_packet *pkt);

int cmd_query_roce_address(struct command *cmd);
int cmd_set_roce_address(struct command *cmd);

#endif
