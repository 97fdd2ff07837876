// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "fault.h"

bool fault_add(struct faults *faults, const struct fault *fault)
{
	if (faults->num_commands == MAX_FAULTS)
		return false;
	faults->commands[faults->num_commands++] = *fault;
	return true;
}

void faults_clear(struct faults *faults)
{
	faults->num_commands = 0;
	faults->interrupts = 0;
	faults->sends = 0;
	faults->no_expiry = false;
	for (int kind = 0; kind < FRAME_FAULTS; kind++)
		faults->frames[kind].per_million = 0;
}

static bool use_one(u64 *count)
{
	if (!*count)
		return false;
	if (*count != FAULT_ALWAYS)
		--*count;
	return true;
}

struct fault fault_for_command(struct faults *faults, u16 opcode)
{
	for (unsigned int i = 0; i < faults->num_commands; i++) {
		struct fault *fault = &faults->commands[i];
		struct fault hit = *fault;

		if ((fault->opcode != FAULT_ANY && fault->opcode != opcode) ||
		    use_one(&fault->skip))
			continue;
		use_one(&fault->count);
		if (!fault->count)
			memmove(fault, fault + 1, (--faults->num_commands - i) * sizeof(*fault));
		return hit;
	}
	return (struct fault){ .kind = FAULT_NONE };
}

bool fault_takes_interrupt(struct faults *faults)
{
	return use_one(&faults->interrupts);
}

bool fault_takes_send(struct faults *faults)
{
	return use_one(&faults->sends);
}

void odds_set(struct frame_odds *odds, u32 per_million, u32 seed, u16 stream)
{
	odds->per_million = per_million;
	odds->random[0] = stream;
	odds->random[1] = seed;
	odds->random[2] = seed >> 16;
}

bool odds_hit(struct frame_odds *odds)
{
	bool hit = odds->per_million && nrand48(odds->random) % MILLION < odds->per_million;

	odds->hits += hit;
	return hit;
}

u32 fault_random(struct faults *faults, enum frame_fault kind)
{
	return nrand48(faults->frames[kind].random);
}

bool fault_hits_frame(struct faults *faults, enum frame_fault kind)
{
	return odds_hit(&faults->frames[kind]);
}
