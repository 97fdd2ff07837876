// SPDX-License-Identifier: GPL-2.0
/*
 * A queue entry holds the first 16 bytes of the input and of the output. The
 * rest of each is in a chain of mailboxes. A doorbell only starts a timer, so
 * a command never runs within the write that asks for it, and all the slots
 * of a queue overlap.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../core/card.h"
#include "../core/fault.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../pci/dma.h"
#include "cmdq.h"
#include "command.h"
#include "eq.h"
#include "firmware.h"
#include "queue.h"

#define INLINE_BYTES 16
#define MIN_MESSAGE 8
#define MAX_MESSAGE (16 << 20)
#define TRANSPORT_PCIE 7
#define OWNER_CARD 1

enum {
	ENTRY_TYPE = 0x0,
	ENTRY_IN_LEN = 0x4,
	ENTRY_IN_MAILBOX = 0x8,
	ENTRY_IN = 0x10,
	ENTRY_OUT = 0x20,
	ENTRY_OUT_MAILBOX = 0x30,
	ENTRY_OUT_LEN = 0x38,
	ENTRY_TOKEN = 0x3c,
	ENTRY_SIGNATURE = 0x3d,
	ENTRY_STATUS = 0x3f,
};

enum {
	MAILBOX_DATA_SIZE = 0x200,
	MAILBOX_NEXT = 0x230,
	MAILBOX_NUMBER = 0x238,
	MAILBOX_TOKEN = 0x23d,
	MAILBOX_SIZE = 0x240,
	MAILBOX_ALIGN = 0x400,
};

enum delivery {
	DELIVERY_OK = 0x0,
	DELIVERY_BAD_TOKEN = 0x2,
	DELIVERY_BAD_BLOCK_NUMBER = 0x3,
	DELIVERY_BAD_OUT_POINTER = 0x4,
	DELIVERY_BAD_IN_POINTER = 0x5,
	DELIVERY_BAD_IN_LENGTH = 0x7,
	DELIVERY_BAD_OUT_LENGTH = 0x8,
	DELIVERY_BAD_ENTRY = 0x10,
};

enum walk {
	FETCH_INPUT,
	CHECK_OUTPUT,
	STORE_OUTPUT
};

static enum delivery walk_mailboxes(const struct cmdq_slot *slot, enum walk direction, u8 *message,
				    u32 len)
{
	bool input = direction == FETCH_INPUT;
	u64 addr = load_be(slot->entry + (input ? ENTRY_IN_MAILBOX : ENTRY_OUT_MAILBOX), 8);

	for (u32 number = 0, done = INLINE_BYTES; done < len; number++) {
		u32 chunk = MIN(len - done, MAILBOX_DATA_SIZE);
		u8 box[MAILBOX_SIZE];

		if (!addr || addr % MAILBOX_ALIGN || !dma_read(slot->fn, addr, box, sizeof(box)))
			return input ? DELIVERY_BAD_IN_POINTER : DELIVERY_BAD_OUT_POINTER;
		if (box[MAILBOX_TOKEN] != slot->entry[ENTRY_TOKEN])
			return DELIVERY_BAD_TOKEN;
		if (load_be(box + MAILBOX_NUMBER, 4) != number)
			return DELIVERY_BAD_BLOCK_NUMBER;

		if (input)
			memcpy(message + done, box, chunk);
		else if (direction == STORE_OUTPUT)
			dma_write(slot->fn, addr, message + done, chunk);
		done += chunk;
		addr = load_be(box + MAILBOX_NEXT, 8);
	}
	return DELIVERY_OK;
}

static unsigned int slot_index(const struct cmdq_slot *slot)
{
	return slot - slot->fn->cmdq->slots;
}

static u64 slot_address(const struct cmdq_slot *slot)
{
	return slot->fn->cmdq->addr + (u64)slot_index(slot) * CMDQ_ENTRY_SIZE;
}

static void slot_answer(struct cmdq_slot *slot, enum delivery delivery)
{
	u8 data[EQE_DATA_SIZE] = {};
	u8 parity = 0;

	slot->entry[ENTRY_STATUS] = delivery << 1;
	slot->entry[ENTRY_SIGNATURE] = 0;
	for (int i = 0; i < CMDQ_ENTRY_SIZE; i++)
		parity ^= slot->entry[i];
	slot->entry[ENTRY_SIGNATURE] = ~parity;

	slot->state = SLOT_FREE;
	dma_publish(slot->fn, slot_address(slot), slot->entry, CMDQ_ENTRY_SIZE);
	store_be(data, 4, BIT(slot_index(slot)));
	if (slot->wants_event)
		eq_post_async(slot->fn, EVENT_COMMAND, 0, data);
}

/* Gather the input, and make sure that the answer will have somewhere to go. */
static enum delivery slot_load(const struct cmdq_slot *slot, struct command *cmd)
{
	cmd->in_len = load_be(slot->entry + ENTRY_IN_LEN, 4);
	cmd->out_len = load_be(slot->entry + ENTRY_OUT_LEN, 4);

	if (slot->entry[ENTRY_TYPE] != TRANSPORT_PCIE)
		return DELIVERY_BAD_ENTRY;
	if (cmd->in_len < MIN_MESSAGE || cmd->in_len > MAX_MESSAGE)
		return DELIVERY_BAD_IN_LENGTH;
	if (cmd->out_len < MIN_MESSAGE || cmd->out_len > MAX_MESSAGE)
		return DELIVERY_BAD_OUT_LENGTH;

	cmd->in = zalloc(MAX(cmd->in_len, INLINE_BYTES));
	cmd->out = zalloc(MAX(cmd->out_len, INLINE_BYTES));
	memcpy(cmd->in, slot->entry + ENTRY_IN, MIN(cmd->in_len, INLINE_BYTES));
	return walk_mailboxes(slot, FETCH_INPUT, cmd->in, cmd->in_len) ?:
		       walk_mailboxes(slot, CHECK_OUTPUT, NULL, cmd->out_len);
}

static enum command_queue queue_of(const struct cmdq_slot *slot)
{
	return slot_index(slot) == CMDQ_SLOTS - 1 ? QUEUE_FOR_PAGES : QUEUE_FOR_OTHERS;
}

static void slot_run(struct timer *timer)
{
	struct cmdq_slot *slot = container_of(timer, struct cmdq_slot, timer);
	struct command cmd = { .fn = slot->fn, .queue = queue_of(slot) };
	enum delivery delivery = slot_load(slot, &cmd);

	if (delivery) {
		slot->fn->sim->stats.refused++;
		slot_answer(slot, delivery);
	} else if (slot->fn->cmdq->execute(&cmd, slot->refuse)) {
		memcpy(slot->entry + ENTRY_OUT, cmd.out, INLINE_BYTES);
		slot_answer(slot, walk_mailboxes(slot, STORE_OUTPUT, cmd.out, cmd.out_len));
	} else {
		slot->state = SLOT_NEEDS_PAGES;
	}
	free(cmd.in);
	free(cmd.out);
}

static void slot_run_after(struct cmdq_slot *slot, u64 delay_ns)
{
	slot->state = SLOT_READY;
	timer_start(&slot->timer, delay_ns, slot_run);
}

static void slot_fetch(struct timer *timer)
{
	struct cmdq_slot *slot = container_of(timer, struct cmdq_slot, timer);
	struct sim *sim = slot->fn->sim;
	struct fault fault;
	u16 opcode;

	if (!dma_read(slot->fn, slot_address(slot), slot->entry, CMDQ_ENTRY_SIZE) ||
	    !(slot->entry[ENTRY_STATUS] & OWNER_CARD)) {
		count_bad_doorbell(slot->fn);
		slot->state = SLOT_FREE;
		return;
	}

	opcode = load_be(slot->entry + ENTRY_IN, 2);
	sim->stats.commands++;
	if (opcode < OPCODE_LIMIT)
		sim->stats.by_opcode[opcode]++;

	fault = fault_for_command(&sim->faults, opcode);
	slot->refuse = fault.kind == FAULT_REFUSE;
	if (fault.kind == FAULT_HOLD || slot->fn->fw->stalled || slot->fn->card->crashed)
		slot->state = SLOT_HELD;
	else if (fault.kind == FAULT_LOSE)
		slot->state = SLOT_LOST;
	else if (fault.kind == FAULT_DELAY)
		slot_run_after(slot, fault.delay_ns);
	else
		slot_run(timer);
}

void cmdq_doorbell(struct function *fn, u32 slots)
{
	struct sim *sim = fn->sim;

	for (; slots; slots &= slots - 1) {
		struct cmdq_slot *slot = &fn->cmdq->slots[__builtin_ctz(slots)];

		if (!fn->cmdq->addr || slot->state != SLOT_FREE) {
			count_bad_doorbell(fn);
			continue;
		}
		slot->state = SLOT_RUNG;
		/*
		 * This is decided now, so that the CREATE_EQ of the command EQ raises no event
		 * in it.
		 */
		slot->wants_event = fn->fw->subscriber[EVENT_COMMAND];
		timer_start(&slot->timer, sim->fw_latency_ns, slot_fetch);
	}
	sim->stats.most_commands_in_flight = MAX(sim->stats.most_commands_in_flight,
						 cmdq_in_flight(fn->cmdq));
}

void cmdq_resume(struct cmdq *cmdq, enum slot_state state)
{
	for (int i = 0; i < CMDQ_SLOTS; i++)
		if (cmdq->slots[i].state == state)
			slot_run_after(&cmdq->slots[i], 0);
}

unsigned int cmdq_count(const struct cmdq *cmdq, enum slot_state state)
{
	unsigned int count = 0;

	for (int i = 0; i < CMDQ_SLOTS; i++)
		count += cmdq->slots[i].state == state;
	return count;
}

unsigned int cmdq_in_flight(const struct cmdq *cmdq)
{
	return CMDQ_SLOTS - cmdq_count(cmdq, SLOT_FREE);
}

void cmdq_init(struct cmdq *cmdq, struct function *fn, cmdq_execute_fn *execute)
{
	cmdq->execute = execute;
	for (int i = 0; i < CMDQ_SLOTS; i++)
		cmdq->slots[i].fn = fn;
}

void cmdq_reset(struct cmdq *cmdq)
{
	cmdq->addr = 0;
	cmdq->next_addr_high = 0;
	for (int i = 0; i < CMDQ_SLOTS; i++) {
		timer_stop(&cmdq->slots[i].timer);
		cmdq->slots[i].state = SLOT_FREE;
	}
}

void cmdq_set_address(struct cmdq *cmdq, u32 low)
{
	u64 addr = (u64)cmdq->next_addr_high << 32 | low;

	cmdq_reset(cmdq);
	cmdq->addr = addr;
}
