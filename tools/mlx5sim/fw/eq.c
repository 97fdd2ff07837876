// SPDX-License-Identifier: GPL-2.0
/*
 * Event queues. An armed queue with an unread entry sends one interrupt and is
 * then silent until the driver arms it again.
 */
#include <stdlib.h>
#include <string.h>

#include "../base/ifc.h"
#include "../core/fault.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../pci/dma.h"
#include "../pci/msix.h"
#include "../pci/pci.h"
#include "command.h"
#include "eq.h"
#include "firmware.h"
#include "limits.h"
#include "object.h"
#include "queue.h"
#include "ring.h"

#define EQE_LOG_SIZE 6
#define EQE_SIZE (1 << EQE_LOG_SIZE)
#define INDEX_MASK 0xffffff

enum {
	EQE_TYPE = 0x01,
	EQE_SUBTYPE = 0x03,
	EQE_DATA = 0x20,
	EQE_OWNER = 0x3f,
};

struct eq {
	struct queue queue;
	u32 uar;
	u32 vector;
	u32 produced;
	u32 consumed;
	bool armed;
};

static u32 eq_unread(const struct eq *eq)
{
	return (eq->produced - eq->consumed) & INDEX_MASK;
}

static void eq_interrupt(struct eq *eq)
{
	if (!eq->armed || !eq_unread(eq))
		return;
	eq->armed = false;
	if (!fault_takes_interrupt(&eq->queue.object.fn->sim->faults))
		msix_raise(eq->queue.object.fn->pci, eq->vector);
}

bool eq_post(struct eq *eq, enum event_type type, u8 subtype, const u8 data[EQE_DATA_SIZE])
{
	struct function *fn = eq->queue.object.fn;
	const struct ring *ring = &eq->queue.ring;
	u8 eqe[EQE_SIZE] = {
		[EQE_TYPE] = type,
		[EQE_SUBTYPE] = subtype,
		[EQE_OWNER] = ring_owner(ring, eq->produced),
	};

	if (eq_unread(eq) >= BIT(ring->log_size)) {
		fn->sim->stats.queue_overruns++;
		return false;
	}
	memcpy(eqe + EQE_DATA, data, EQE_DATA_SIZE);
	if (!dma_publish(fn, ring_entry(ring, eq->produced), eqe, sizeof(eqe)))
		return false;
	eq->produced++;
	eq_interrupt(eq);
	return true;
}

bool eq_post_async(struct function *fn, enum event_type type, u8 subtype,
		   const u8 data[EQE_DATA_SIZE])
{
	struct eq *eq = fn->fw->subscriber[type];

	return eq && eq_post(eq, type, subtype, data);
}

/* Mostly a type that exists, with data that is zero or small and so may name an object. */
static void post_random_event(struct eq *eq, unsigned short random[3])
{
	long type = nrand48(random);
	u8 data[EQE_DATA_SIZE];

	type %= nrand48(random) % 8 ? EVENT_GENERAL + 1 : 256;
	for (int i = 0; i < EQE_DATA_SIZE; i++) {
		long value = nrand48(random);

		if (i % 4 == 3)
			data[i] = value % 16;
		else
			data[i] = nrand48(random) % 8 ? 0 : value % 256;
	}
	eq_post(eq, type, nrand48(random) % 8, data);
}

void eq_post_random(struct function *fn, u32 count, u32 seed)
{
	unsigned short random[3] = { seed, seed >> 16 };

	for (u32 number = 0; number <= UINT8_MAX; number++) {
		struct eq *eq = object_find(fn, OBJ_EQ, number);

		for (u32 i = 0; eq && i < count; i++)
			post_random_event(eq, random);
	}
}

bool eq_doorbell(struct function *fn, u32 uar, u32 value, bool arm)
{
	struct eq *eq = object_find(fn, OBJ_EQ, value >> 24);

	if (!eq || eq->uar != uar || ((value - eq->consumed) & INDEX_MASK) > eq_unread(eq))
		return false;
	eq->consumed = value & INDEX_MASK;
	eq->armed |= arm;
	eq_interrupt(eq);
	return true;
}

static void eq_release(struct object *object)
{
	struct eq *eq = container_of(object, struct eq, queue.object);

	for (int type = 0; type < EVENT_TYPES; type++)
		if (object->fn->fw->subscriber[type] == eq)
			object->fn->fw->subscriber[type] = NULL;
	queue_release(object);
}

int cmd_create_eq(struct command *cmd)
{
	const u8 *context = AT(create_eq_in, cmd->in, eq_context_entry);
	u64 events = GET(create_eq_in, cmd->in, event_bitmask[0]);
	struct eq **subscriber = cmd->fn->fw->subscriber;
	struct ring shape = {
		.log_page = ADAPTER_PAGE_SHIFT + GET(eqc, context, log_page_size),
		.log_size = GET(eqc, context, log_eq_size),
		.log_stride = EQE_LOG_SIZE,
	};
	struct eq *eq;

	if (shape.log_size > LOG_MAX_CQ_SIZE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x9958b7, "the queue is too large");
	if (GET(eqc, context, intr) >= MSIX_VECTORS)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x75a949, "there is no such MSI-X vector");
	for (int type = 0; type < EVENT_TYPES; type++)
		if (events & BIT_ULL(type) && subscriber[type])
			return refuse(cmd, STATUS_BAD_PARAMETER, 0xcd5838,
				      "event %#x already has a queue", type);
	if (!object_hold(cmd, OBJ_UAR, GET(eqc, context, uar_page)))
		return refusal(cmd);

	eq = queue_create(cmd, sizeof(*eq), shape,
			  (struct placement){ AT(create_eq_in, cmd->in, pas) });
	if (!eq)
		return refusal(cmd);
	eq->queue.object.release = eq_release;
	eq->uar = GET(eqc, context, uar_page);
	eq->vector = GET(eqc, context, intr);
	for (int type = 0; type < EVENT_TYPES; type++)
		if (events & BIT_ULL(type))
			subscriber[type] = eq;
	return 0;
}

u64 eqs_count_entries(const struct function *fn)
{
	const struct object_table *table = &fn->fw->objects[OBJ_EQ];
	u64 count = 0;

	for (u32 slot = 0; slot < table->capacity; slot++)
		if (table->slots[slot])
			count += BIT(((const struct eq *)table->slots[slot])->queue.ring.log_size);
	return count;
}
