/* SPDX-License-Identifier: GPL-2.0 */
/* What event, completion and work queues have in common. */
#ifndef MLX5SIM_FW_QUEUE_H
#define MLX5SIM_FW_QUEUE_H

#include "object.h"
#include "ring.h"

struct command;
struct function;

/* The first member of every object that has a ring. */
struct queue {
	struct object object;
	struct ring ring;
	u64 doorbell_record; /* an EQ has none */
};

/* Where a command puts a ring: in the pages that it lists from @list to its end, or in a umem */
struct placement {
	const u8 *list;
	bool in_umem;
	u32 umem;
	u64 offset;
	bool card_writes;
};

void count_bad_doorbell(const struct function *fn);

/* Create an object of @size bytes whose ring has the shape of @shape. */
void *queue_create(struct command *cmd, size_t size, struct ring shape, struct placement where);
void queue_release(struct object *object);

/* Give @ring the pages for @bytes past its offset. The caller frees them. */
int ring_read_pages(struct command *cmd, struct ring *ring, u64 bytes, struct placement where);

/* Like queue_create(), for the work queue context @wq, whose type is one of the bits of @types. */
void *wq_create(struct command *cmd, size_t size, const u8 *wq, u32 types);

/* Move an SQ or RQ, which the driver believes to be in @assumed, to @next. */
int wq_change_state(struct command *cmd, u8 *state, u8 assumed, u8 next);
int check_time_stamp_format(struct command *cmd, u8 format);

/* With @in_umem, *@addr is an offset in that umem. It becomes a bus address. */
int find_doorbell_record(struct command *cmd, u64 *addr, bool in_umem, u32 umem);

/* Only the kernel's queues may use the reserved lkey, or write bus addresses to an mkey. */
int check_privileged(struct command *cmd, bool asks);

#endif
