/* SPDX-License-Identifier: GPL-2.0 */
/* A firmware command, as its handler sees it. */
#ifndef MLX5SIM_FW_COMMAND_H
#define MLX5SIM_FW_COMMAND_H

#include "../core/profile.h"
#include "object.h"

struct function;

/* Not a status: the command is to run again once the driver has given pages. */
#define STATUS_WAIT_FOR_PAGES (-1)

enum status {
	STATUS_OK = 0x0,
	STATUS_INTERNAL_ERROR = 0x1,
	STATUS_BAD_OPCODE = 0x2,
	STATUS_BAD_PARAMETER = 0x3,
	STATUS_BAD_SYSTEM_STATE = 0x4,
	STATUS_BAD_RESOURCE = 0x5,
	STATUS_BUSY = 0x6,
	STATUS_NOT_READY = 0x7,
	STATUS_LIMIT_EXCEEDED = 0x8,
	STATUS_BAD_RESOURCE_STATE = 0x9,
	STATUS_BAD_INDEX = 0xa,
	STATUS_NO_RESOURCES = 0xf,
	STATUS_BAD_QP_STATE = 0x10,
	STATUS_BAD_PACKET = 0x30,
	STATUS_BAD_SIZE = 0x40,
	STATUS_BAD_INPUT_LENGTH = 0x50,
	STATUS_BAD_OUTPUT_LENGTH = 0x51,
};

/* The last slot is for MANAGE_PAGES alone, so that it never waits behind those that need it. */
enum command_queue {
	QUEUE_BYPASSED, /* by a unit test */
	QUEUE_FOR_PAGES,
	QUEUE_FOR_OTHERS,
};

/*
 * @in and @out are private copies, at least as long as the definition says.
 * @object is the one that the command names, or has just created.
 */
struct command {
	struct function *fn;
	const struct command_def *def;
	u8 *in;
	u8 *out;
	u32 in_len;
	u32 out_len;
	u16 op_mod;
	u16 uid;
	enum command_queue queue;
	void *object;
	struct holds holds;
};

/* What the dispatcher does about an object of the definition's type. */
enum object_use {
	NO_OBJECT,
	CREATES, /* checks for room and pages, and reports the new number */
	LOOKS_UP, /* looks up the number that the input gives at its usual place */
};

struct command_def {
	u16 opcode;
	const char *name;
	const char *layout; /* of its input, in mlx5_ifc.h */
	u32 in_len;
	u32 out_len;
	int (*run)(struct command *cmd);
	enum object_use use;
	enum object_type object;
	u8 states; /* mask of enum hca_state; 0 means HCA_RUNNING */
	u16 general_type; /* The commands of general objects have a definition for each type. */
	bool has_op_mod;
	bool cuts_output; /* programs give it less room than its layout has */
	bool pf_only;
	bool for_users; /* a user context may send it */
	enum feature feature; /* that the card needs for it, if any */
};

/*
 * Log the reason, and answer with @status and @syndrome. As in a card's firmware, each call has a
 * syndrome of its own, which is arbitrary and never changes. A card's is used where it is known.
 */
__printf(4, 5) int refuse(struct command *cmd, enum status status, u32 syndrome, const char *fmt,
			  ...);

/* The status of the refusal that a helper has already made. */
int refusal(const struct command *cmd);

/*
 * These return the function with that id, or the one whose vport the command names. If there
 * is none, they refuse the command and return NULL.
 */
struct function *named_function(struct command *cmd, u64 id);

struct function *named_vport(struct command *cmd);
/* Refuse the command unless it names the sender's own vport. */
int check_own_vport(struct command *cmd);

#endif
