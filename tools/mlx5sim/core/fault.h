/* SPDX-License-Identifier: GPL-2.0 */
/* Faults that the user has asked for and that have yet to happen. */
#ifndef MLX5SIM_CORE_FAULT_H
#define MLX5SIM_CORE_FAULT_H

#include "../base/util.h"

#define MAX_FAULTS 32
#define MILLION 1000000
#define FAULT_ALWAYS UINT64_MAX
#define FAULT_ANY (-1)

enum fault_kind {
	FAULT_NONE,
	FAULT_REFUSE, /* fail with an internal error */
	FAULT_DELAY, /* run after delay_ns */
	FAULT_HOLD, /* run when released */
	FAULT_LOSE, /* never run, never answer */
};

struct fault {
	enum fault_kind kind;
	int opcode; /* or FAULT_ANY */
	u64 skip; /* matching commands to let pass first */
	u64 count; /* then how many to hit, or FAULT_ALWAYS */
	u64 delay_ns;
};

enum frame_fault {
	FRAME_DROP,
	FRAME_REORDER, /* let the next frame overtake it */
	FRAME_CORRUPT, /* flip a bit, and make the FCS fit */
	FRAME_BAD_FCS,
	FRAME_MARK, /* as a congested switch does, if its sender has ECN */
	FRAME_FAULTS
};

/*
 * Each kind of fault has its own random numbers, so that turning one on does not change which
 * frames the others hit.
 */
struct frame_odds {
	u32 per_million;
	unsigned short random[3];
	u64 hits;
};

struct faults {
	struct fault commands[MAX_FAULTS];
	unsigned int num_commands;
	u64 interrupts;
	u64 sends;
	bool no_expiry; /* delay drop never times out */
	struct frame_odds frames[FRAME_FAULTS];
};

bool fault_add(struct faults *faults, const struct fault *fault);
void faults_clear(struct faults *faults);

/* These use up the fault that they report. The oldest matching one goes first. */
struct fault fault_for_command(struct faults *faults, u16 opcode);
bool fault_takes_interrupt(struct faults *faults);
bool fault_takes_send(struct faults *faults);

/* Odds with one @seed but another @stream hit other frames. */
void odds_set(struct frame_odds *odds, u32 per_million, u32 seed, u16 stream);
bool odds_hit(struct frame_odds *odds);

bool fault_hits_frame(struct faults *faults, enum frame_fault kind);
u32 fault_random(struct faults *faults, enum frame_fault kind);

#endif
