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
};

void count_bad_doorbell(const struct function *fn);

/*
 * Create an object of @size bytes whose ring has the shape of @shape and lies
 * in the pages listed from @page_list to the end of the command's input.
 */
void *queue_create(struct command *cmd, size_t size, struct ring shape, const u8 *page_list);
void queue_release(struct object *object);

/* Give @ring the pages for @bytes past its offset. The caller frees them. */
int ring_read_pages(struct command *cmd, struct ring *ring, u64 bytes, const u8 *list);

/* Like queue_create(), for the work queue context @wq, which must be of @type. */
void *wq_create(struct command *cmd, size_t size, const u8 *wq, u8 type);

/* Move an SQ or RQ, which the driver believes to be in @assumed, to @next. */
int wq_change_state(struct command *cmd, u8 *state, u8 assumed, u8 next);
int check_time_stamp_format(struct command *cmd, u8 format);
int check_doorbell_record(struct command *cmd, u64 addr);

#endif
