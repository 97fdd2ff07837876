// SPDX-License-Identifier: GPL-2.0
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
	memset(faults, 0, sizeof(*faults));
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
