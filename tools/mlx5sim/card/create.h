/* SPDX-License-Identifier: GPL-2.0 */
/* Making and destroying the model. */
#ifndef MLX5SIM_CARD_CREATE_H
#define MLX5SIM_CARD_CREATE_H

#include "../base/util.h"

struct host;
struct profile;
struct sim;

struct sim *sim_create(struct host *host, const struct profile *profile, unsigned int num_cards,
		       unsigned int num_ports, u64 fw_latency_ns);
void sim_add_vfs(struct sim *sim, unsigned int count);
void sim_destroy(struct sim *sim);

#endif
