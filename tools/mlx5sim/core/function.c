// SPDX-License-Identifier: GPL-2.0
/* Finding and naming functions. */
#include <stdio.h>

#include "card.h"
#include "function.h"
#include "sim.h"

struct function **child_slot(struct function *pf, u64 id)
{
	if (pf->kind != PF)
		return NULL;
	if (id >= 1 && id <= pf->sim->num_vfs)
		return &pf->children[id - 1];
	if (id >= FIRST_SF_ID && id < FIRST_SF_ID + MAX_SFS)
		return &pf->children[MAX_VFS + id - FIRST_SF_ID];
	return NULL;
}

struct function *function_by_id(struct function *pf, u64 id)
{
	struct function **slot = child_slot(pf, id);

	if (!id)
		return pf;
	return slot ? *slot : NULL;
}

struct function *next_child(const struct function *pf, const struct function *fn)
{
	size_t i = fn == pf ? 0 : child_slot(fn->pf, fn->id) - pf->children + 1;

	for (; i < MAX_CHILDREN; i++)
		if (pf->children[i])
			return pf->children[i];
	return NULL;
}

const char *function_name(const struct function *fn)
{
	static char name[32];
	int len = snprintf(name, sizeof(name), "%u.%u", fn->card->index, fn->index);

	if (fn->kind == VF)
		snprintf(name + len, sizeof(name) - len, ".vf%d", fn->id - 1);
	else if (fn->kind == SF)
		snprintf(name + len, sizeof(name) - len, ".sf%d", fn->id - FIRST_SF_ID);
	return name;
}

unsigned int pf_number(const struct function *fn)
{
	return fn->card->index * fn->card->num_ports + fn->index;
}

bool function_is_restricted(const struct function *fn)
{
	return fn->kind == VF && fn->card->restricted;
}
