/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Firmware objects. Each has a number that the driver knows it by, and holds
 * the objects that it names so that they cannot be destroyed under it.
 */
#ifndef MLX5SIM_FW_OBJECT_H
#define MLX5SIM_FW_OBJECT_H

#include "../base/util.h"

struct command;
struct function;

/* A UAR's number is that of its page in the BAR. */
#define FIRST_UAR 16

/* The kernel's commands have uid 0. What it makes with this one, every user context may name. */
#define SHARED_UID 0xffff

/* A QP number that no QP will get, which tells apart a DCT's connections in the CM */
#define OBJ_TYPE_RESERVED_QPN 0x2c

static inline bool uid_is_user(u16 uid)
{
	return uid && uid != SHARED_UID;
}

static inline bool uid_may_name(u16 uid, u16 owner)
{
	return !uid_is_user(uid) || uid == owner || owner == SHARED_UID;
}

enum object_type {
	OBJ_UCTX,
	OBJ_UMEM,
	OBJ_MEMIC,
	OBJ_UAR,
	OBJ_PD,
	OBJ_XRCD,
	OBJ_TRANSPORT_DOMAIN,
	OBJ_Q_COUNTER,
	OBJ_EQ,
	OBJ_CQ,
	OBJ_MKEY,
	OBJ_RMP,
	OBJ_XRC_SRQ,
	OBJ_QP,
	OBJ_DCT,
	OBJ_RESERVED_QPN,
	OBJ_TIS,
	OBJ_SQ,
	OBJ_RQ,
	OBJ_RQT,
	OBJ_TIR,
	OBJ_FLOW_COUNTER,
	OBJ_MODIFY_HEADER,
	OBJ_DEFINER,
	OBJ_SCHEDULING_ELEMENT,
	OBJ_FLOW_TABLE,
	OBJ_FLOW_GROUP,
	OBJ_FLOW_ENTRY,
	OBJECT_TYPES
};

/* The objects that a command or another object has a reference to */
struct holds {
	struct object **objects;
	u32 count;
};

/* The first member of each type's own structure. */
struct object {
	struct function *fn;
	enum object_type type;
	u32 id;
	u32 users;
	u16 uid;
	struct holds holds;
	void (*release)(struct object *object);
};

struct object_table {
	struct object **slots;
	u32 capacity;
	u32 count;
	u32 next;
};

const char *object_type_name(enum object_type type);
void *object_find(struct function *fn, enum object_type type, u64 id);
u32 objects_alive(const struct function *fn);
void objects_destroy_all(struct function *fn);

/*
 * A command gathers holds as it checks its input. It then hands them to an
 * object, or they are dropped when it ends.
 */
void *object_hold(struct command *cmd, enum object_type type, u64 id);
void holds_drop(struct holds *holds);

/* Give @object the command's holds in place of its own. */
void object_rehold(struct command *cmd, struct object *object);

/* Or in addition to them */
void object_hold_too(struct command *cmd, struct object *object);

/* Drop what it holds of one type. */
void object_let_go(struct object *object, enum object_type type);

/*
 * Make a zeroed object of the command's type that takes the command's holds.
 * The dispatcher has made sure of the room and reports the number.
 */
void *object_create(struct command *cmd, size_t size);
/* The caller has dropped its holds, or is freeing all objects. */
void object_free(struct object *object);
bool object_has_room(const struct function *fn, enum object_type type);

#endif
