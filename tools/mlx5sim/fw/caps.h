/* SPDX-License-Identifier: GPL-2.0 */
/* Capabilities. */
#ifndef MLX5SIM_FW_CAPS_H
#define MLX5SIM_FW_CAPS_H

#include "../base/util.h"

struct command;
struct sim;

u8 time_stamp_formats(const struct sim *sim);
void rdma_general_caps(const struct sim *sim, u8 *caps);
void atomic_caps(u8 *caps);
void odp_caps(u8 *caps, bool all);
void roce_caps(const struct sim *sim, u8 *caps);

int cmd_query_hca_cap(struct command *cmd);
int cmd_set_hca_cap(struct command *cmd);

#endif
