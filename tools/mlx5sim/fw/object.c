// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../core/function.h"
#include "../pci/dma.h"
#include "../pci/endpoint.h"
#include "../pci/pci.h"
#include "command.h"
#include "firmware.h"
#include "limits.h"
#include "object.h"

/*
 * A doorbell or an event gives only a number. So the numbers of QPs, DCTs, SQs and RQs must
 * not overlap, nor those of RMPs and XRC SRQs.
 */
static const struct {
	const char *name;
	u32 first_id;
	u32 limit;
} types[OBJECT_TYPES] = {
	[OBJ_UCTX] = { "uctx", 1, BIT(LOG_MAX_UCTX) },
	[OBJ_UMEM] = { "umem", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_MEMIC] = { "memic", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_UAR] = { "uar", FIRST_UAR },
	[OBJ_PD] = { "pd", 0x10, BIT(LOG_MAX_OBJECTS) },
	[OBJ_XRCD] = { "xrcd", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_TRANSPORT_DOMAIN] = { "transport_domain", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_Q_COUNTER] = { "q_counter", 1, MAX_Q_COUNTERS },
	[OBJ_EQ] = { "eq", 0x10, BIT(LOG_MAX_EQS) },
	[OBJ_CQ] = { "cq", 0x400, BIT(LOG_MAX_OBJECTS) },
	[OBJ_MKEY] = { "mkey", 0x10, BIT(LOG_MAX_OBJECTS) },
	[OBJ_RMP] = { "rmp", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_XRC_SRQ] = { "xrc_srq", 0x400000, BIT(LOG_MAX_OBJECTS) },
	[OBJ_QP] = { "qp", 0x100, BIT(LOG_MAX_OBJECTS) },
	[OBJ_DCT] = { "dct", 0xc00000, BIT(LOG_MAX_OBJECTS) },
	[OBJ_RESERVED_QPN] = { "reserved_qpn", 0xe00000, BIT(LOG_MAX_OBJECTS) },
	[OBJ_TIS] = { "tis", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_SQ] = { "sq", 0x400000, BIT(LOG_MAX_OBJECTS) },
	[OBJ_RQ] = { "rq", 0x800000, BIT(LOG_MAX_OBJECTS) },
	[OBJ_RQT] = { "rqt", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_TIR] = { "tir", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_FLOW_COUNTER] = { "flow_counter", 1, BIT(LOG_MAX_FLOW_COUNTERS) },
	[OBJ_MODIFY_HEADER] = { "modify_header", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_DEFINER] = { "definer", 1, MAX_DEFINERS },
	[OBJ_SCHEDULING_ELEMENT] = { "scheduling_element", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_FLOW_TABLE] = { "flow_table", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_FLOW_GROUP] = { "flow_group", 1, BIT(LOG_MAX_OBJECTS) },
	[OBJ_FLOW_ENTRY] = { "flow_entry", 1, BIT(LOG_MAX_OBJECTS) },
};

const char *object_type_name(enum object_type type)
{
	return types[type].name;
}

void *object_find(struct function *fn, enum object_type type, u64 id)
{
	const struct object_table *table = &fn->fw->objects[type];
	u64 slot = id - types[type].first_id;

	return slot < table->capacity ? table->slots[slot] : NULL;
}

u32 objects_alive(const struct function *fn)
{
	u32 count = 0;

	for (int type = 0; type < OBJECT_TYPES; type++)
		count += fn->fw->objects[type].count;
	return count;
}

void *object_hold(struct command *cmd, enum object_type type, u64 id)
{
	struct object *object = object_find(cmd->fn, type, id);
	struct holds *holds = &cmd->holds;

	if (!object || !uid_may_name(cmd->uid, object->uid)) {
		refuse(cmd, STATUS_BAD_RESOURCE, 0x958337, "there is no %s %#lx", types[type].name,
		       id);
		return NULL;
	}
	holds->objects = resize_array(holds->objects, holds->count + 1, sizeof(struct object *));
	holds->objects[holds->count++] = object;
	object->users++;
	return object;
}

void holds_drop(struct holds *holds)
{
	while (holds->count)
		holds->objects[--holds->count]->users--;
	free(holds->objects);
	holds->objects = NULL;
}

void object_rehold(struct command *cmd, struct object *object)
{
	holds_drop(&object->holds);
	object->holds = cmd->holds;
	cmd->holds = (struct holds){};
}

void object_hold_too(struct command *cmd, struct object *object)
{
	struct holds *own = &object->holds;

	own->objects = resize_array(own->objects, own->count + cmd->holds.count + 1,
				    sizeof(struct object *));
	while (cmd->holds.count)
		own->objects[own->count++] = cmd->holds.objects[--cmd->holds.count];
}

void object_let_go(struct object *object, enum object_type type)
{
	struct holds *own = &object->holds;

	for (u32 i = own->count; i--;) {
		if (own->objects[i]->type != type)
			continue;
		own->objects[i]->users--;
		own->objects[i] = own->objects[--own->count];
	}
}

static u32 limit_of(const struct function *fn, enum object_type type)
{
	if (type != OBJ_UAR)
		return types[type].limit;
	return MIN(bar_size(fn), MEMIC_OFFSET) / ADAPTER_PAGE_SIZE - FIRST_UAR;
}

bool object_has_room(const struct function *fn, enum object_type type)
{
	return fn->fw->objects[type].count < limit_of(fn, type);
}

/*
 * Keep half the table free and hand out slots in turn, so that a stale number is not soon
 * reused.
 */
static u32 free_slot(struct object_table *table, u32 limit)
{
	if (table->count >= table->capacity / 2 && table->capacity < limit) {
		u32 capacity = MIN(MAX(table->capacity * 2, 64), limit);

		table->slots = resize_array(table->slots, capacity, sizeof(struct object *));
		while (table->capacity < capacity)
			table->slots[table->capacity++] = NULL;
	}
	do
		table->next = table->next % table->capacity + 1;
	while (table->slots[table->next - 1]);
	return table->next - 1;
}

/* A user context cannot be destroyed while it has objects. */
static void count_in_context(const struct object *object, int change)
{
	struct object *uctx = object_find(object->fn, OBJ_UCTX, object->uid);

	if (uctx)
		uctx->users += change;
}

void *object_create(struct command *cmd, size_t size)
{
	enum object_type type = cmd->def->object;
	struct object_table *table = &cmd->fn->fw->objects[type];
	u32 slot = free_slot(table, limit_of(cmd->fn, type));
	struct object *object = zalloc(size);

	object->fn = cmd->fn;
	object->type = type;
	object->id = types[type].first_id + slot;
	object->uid = cmd->uid;
	count_in_context(object, 1);
	object_rehold(cmd, object);
	table->slots[slot] = object;
	table->count++;
	cmd->object = object;
	return object;
}

void object_free(struct object *object)
{
	struct object_table *table = &object->fn->fw->objects[object->type];

	table->slots[object->id - types[object->type].first_id] = NULL;
	table->count--;
	count_in_context(object, -1);
	if (object->release)
		object->release(object);
	free(object->holds.objects);
	free(object);
}

/* Later types refer to earlier ones, so release() always finds what its object refers to. */
void objects_destroy_all(struct function *fn)
{
	for (int type = OBJECT_TYPES - 1; type >= 0; type--) {
		struct object_table *table = &fn->fw->objects[type];

		for (u32 slot = 0; slot < table->capacity; slot++)
			if (table->slots[slot])
				object_free(table->slots[slot]);
		free(table->slots);
		*table = (struct object_table){};
	}
}
