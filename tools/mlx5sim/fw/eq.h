/* SPDX-License-Identifier: GPL-2.0 */
/* Event queues (EQ) and their entries (EQE). */
#ifndef MLX5SIM_FW_EQ_H
#define MLX5SIM_FW_EQ_H

#include "../base/util.h"

struct command;
struct eq;
struct function;

#define EQE_DATA_SIZE 28

enum event_type {
	EVENT_COMPLETION = 0x00,
	EVENT_COMM_EST = 0x02,
	EVENT_CQ_ERROR = 0x04,
	EVENT_WQ_CATAS_ERROR = 0x05,
	EVENT_PORT_CHANGE = 0x09,
	EVENT_COMMAND = 0x0a,
	EVENT_PAGE_REQUEST = 0x0b,
	EVENT_PAGE_FAULT = 0x0c,
	EVENT_VPORT_CHANGE = 0x0d,
	EVENT_VHCA_STATE = 0x0f,
	EVENT_WQ_INVAL_REQ_ERROR = 0x10,
	EVENT_WQ_ACCESS_ERROR = 0x11,
	EVENT_SRQ_LAST_WQE = 0x13,
	EVENT_SRQ_LIMIT = 0x14,
	EVENT_PORT_MODULE = 0x16,
	EVENT_DCT_DRAINED = 0x1c,
	EVENT_GENERAL = 0x22,
};

/* Posting returns false if the event reached no queue. */
bool eq_post(struct eq *eq, enum event_type type, u8 subtype, const u8 data[EQE_DATA_SIZE]);
bool eq_post_async(struct function *fn, enum event_type type, u8 subtype,
		   const u8 data[EQE_DATA_SIZE]);

/* Put @count events of any type, with made-up data, in each of @fn's queues. */
void eq_post_random(struct function *fn, u32 count, u32 seed);

/* Returns false if @value names no EQ of that UAR, or an impossible consumer index. */
bool eq_doorbell(struct function *fn, u32 uar, u32 value, bool arm);

int cmd_create_eq(struct command *cmd);

u64 eqs_count_entries(const struct function *fn);

#endif
