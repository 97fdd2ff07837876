// SPDX-License-Identifier: GPL-2.0
/* What the cards have, and walking over all their functions. */
#include "card.h"
#include "function.h"
#include "sim.h"

bool sim_has(const struct sim *sim, enum feature feature)
{
	u32 features = sim->profile->features;

	if (features & HAS_PORT_SELECTION_WITH_VFS && sim->num_vfs)
		features |= HAS_PORT_SELECTION;
	if (!(features & ON_INFINIBAND))
		features |= ON_ETHERNET;
	return features & feature;
}

unsigned int sim_num_pfs(const struct sim *sim)
{
	return sim->num_cards * sim->num_ports;
}

struct function *sim_pf(struct sim *sim, unsigned int n)
{
	return sim->cards[n / sim->num_ports]->pf[n % sim->num_ports];
}

struct function *sim_next_function(struct sim *sim, const struct function *fn)
{
	unsigned int next_pf = fn ? pf_number(fn) + 1 : 0;
	struct function *child = fn ? next_child(fn->pf, fn) : NULL;

	if (child)
		return child;
	return next_pf < sim_num_pfs(sim) ? sim_pf(sim, next_pf) : NULL;
}
