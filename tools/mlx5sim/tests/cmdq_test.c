// SPDX-License-Identifier: GPL-2.0
/* The command queue, as a driver reaches it through the BAR. */
#include <sys/param.h>

#include "../card/bar.h"
#include "../card/reset.h"
#include "../fw/cmdq.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../pci/dma.h"
#include "../pci/endpoint.h"
#include "rig.h"

#define CMDQ_HIGH 0x10
#define CMDQ_LOW 0x14
#define DOORBELL 0x18
#define HEALTH_COUNTER 0x1010
#define MAILBOX_DATA 512
#define MAILBOX_STRIDE 1024UL
#define TOKEN 0x5a
#define OWNED_BY_CARD 1

static struct function *fn;
static u8 *queue;

static void start_queue(void)
{
	fn = rig_function(0, 0);
	queue = rig_alloc(ADAPTER_PAGE_SIZE);
	rig_write32(fn, CMDQ_HIGH, rig_addr(queue) >> 32);
	rig_write32(fn, CMDQ_LOW, rig_addr(queue));
}

static u8 *make_mailboxes(const u8 *message, u32 len)
{
	u32 count = len / MAILBOX_DATA + 1;
	u8 *first = rig_alloc(count * MAILBOX_STRIDE);

	for (size_t i = 0; i < count; i++) {
		u8 *box = first + i * MAILBOX_STRIDE;

		memcpy(box, message + 16 + i * MAILBOX_DATA, MAILBOX_DATA);
		store_be(box + 0x230, 8, rig_addr(box + MAILBOX_STRIDE));
		store_be(box + 0x238, 4, i);
		box[0x23d] = TOKEN;
	}
	return first;
}

struct posted {
	u8 *entry;
	u8 *in;
	u8 *out;
};

/* Put the command that is in rig.in in a slot. */
static struct posted post(size_t slot, u32 in_len, u32 out_len)
{
	struct posted cmd = { queue + slot * CMDQ_ENTRY_SIZE, make_mailboxes(rig.in, in_len),
			      make_mailboxes(rig.in, out_len) };

	memset(cmd.entry, 0, CMDQ_ENTRY_SIZE);
	cmd.entry[0] = 7;
	store_be(cmd.entry + 0x04, 4, in_len);
	store_be(cmd.entry + 0x08, 8, rig_addr(cmd.in));
	memcpy(cmd.entry + 0x10, rig.in, 16);
	store_be(cmd.entry + 0x30, 8, rig_addr(cmd.out));
	store_be(cmd.entry + 0x38, 4, out_len);
	cmd.entry[0x3c] = TOKEN;
	cmd.entry[0x3f] = OWNED_BY_CARD;
	return cmd;
}

static u8 *ring_nop(size_t slot)
{
	u8 *entry;

	rig_command(MLX5_CMD_OP_NOP);
	entry = post(slot, 16, 16).entry;
	rig_write32(fn, DOORBELL, BIT(slot));
	return entry;
}

static bool answered(const u8 *entry)
{
	return !(entry[0x3f] & OWNED_BY_CARD);
}

static u8 status_of_nop(void)
{
	const u8 *entry = ring_nop(0);

	rig_settle();
	assert_int_equal(entry[0x3f], 0);
	return entry[0x20];
}

static void answer_comes_after_the_doorbell(void **state)
{
	const u8 *entry;
	u8 parity = 0;

	start_queue();
	entry = ring_nop(3);
	assert_false(answered(entry));
	rig_run(0);
	assert_int_equal(entry[0x3f], 0);
	for (int i = 0; i < CMDQ_ENTRY_SIZE; i++)
		parity ^= entry[i];
	assert_int_equal(parity, 0xff);
}

static void all_slots_overlap(void **state)
{
	start_queue();
	rig.sim->fw_latency_ns = NSEC_PER_MSEC;
	for (size_t slot = 0; slot < CMDQ_SLOTS; slot++)
		ring_nop(slot);
	rig_run(NSEC_PER_MSEC - 1);
	assert_int_equal(rig_stat("commands_in_flight"), CMDQ_SLOTS);
	rig_run(1);
	assert_int_equal(rig_stat("commands_in_flight"), 0);
	assert_int_equal(rig_stat("commands.NOP"), CMDQ_SLOTS);
}

static void long_messages_pass_through_mailboxes(void **state)
{
	u32 held, len = 16 + 8 * 200;
	struct posted cmd;

	start_queue();
	held = fn->fw->pages.held;
	assert_int_equal(rig_give_pages(rig_function(0, 1), 200), 0);
	post(0, len, 16);
	rig_write32(fn, DOORBELL, 1);
	rig_settle();
	assert_int_equal(fn->fw->pages.held, held);
	post(CMDQ_SLOTS - 1, len, 16);
	rig_write32(fn, DOORBELL, BIT(CMDQ_SLOTS - 1));
	rig_settle();
	assert_int_equal(fn->fw->pages.held, held + 200);

	SET(query_hca_cap_in, rig_command(MLX5_CMD_OP_QUERY_HCA_CAP), op_mod, 7 << 1);
	rig_must(fn);
	len = IFC_BYTES(query_hca_cap_out);
	cmd = post(0, 16, len);
	rig_write32(fn, DOORBELL, 1);
	rig_settle();
	for (size_t i = 0; 16 + i * MAILBOX_DATA < len; i++)
		assert_memory_equal(cmd.out + i * MAILBOX_STRIDE, rig.out + 16 + i * MAILBOX_DATA,
				    MAILBOX_DATA);
}

static void bad_delivery_runs_nothing(void **state)
{
	enum {
		ENTRY,
		IN,
		OUT
	};
	static const struct {
		int where;
		u16 offset;
		u8 value;
		u8 delivery;
	} rows[] = {
		{ ENTRY, 0x00, 6, 0x10 },
		{ ENTRY, 0x04, 2, 0x07 },
		{ ENTRY, 0x38, 2, 0x08 },
		{ ENTRY, 0x0f, 8, 0x05 },
		{ ENTRY, 0x30, 1, 0x04 },
		{ IN, 0x230, 1, 0x05 },
		{ IN, MAILBOX_STRIDE + 0x23d, 0, 0x02 },
		{ OUT, MAILBOX_STRIDE + 0x23b, 5, 0x03 },
	};

	start_queue();
	rig_command(MLX5_CMD_OP_ENABLE_HCA);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct posted cmd = post(0, 1000, 1000);
		u8 *parts[] = { cmd.entry, cmd.in, cmd.out };

		parts[rows[i].where][rows[i].offset] = rows[i].value;
		rig_write32(fn, DOORBELL, 1);
		rig_settle();
		assert_int_equal(cmd.entry[0x3f], rows[i].delivery << 1);
		assert_int_equal(fn->fw->state, HCA_DISABLED);
	}
}

static void bad_doorbells_are_counted(void **state)
{
	rig_write32(rig_function(0, 0), DOORBELL, 1);
	start_queue();
	rig_write32(fn, DOORBELL, BIT(5));
	ring_nop(0);
	rig_write32(fn, DOORBELL, 1);
	rig_settle();
	assert_int_equal(rig_stat("bad_doorbells"), 3);
	assert_int_equal(rig_stat("commands"), 1);
}

static void doorbell_that_meets_a_fence_is_no_fault(void **state)
{
	start_queue();
	ring_nop(0);
	pci_config_write(fn->pci, PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
	rig_settle();
	assert_int_equal(rig_stat("bad_doorbells"), 0);
	assert_int_equal(rig_stat("commands"), 0);
}

static void event_names_the_slot(void **state)
{
	struct rig_queue eq;
	const u8 *event;

	start_queue();
	rig_create_eq(rig_driver(0, 0), &eq, 5, 1, BIT(EVENT_COMMAND));
	ring_nop(31);
	rig_settle();
	event = rig_next_event(&eq);
	assert_int_equal(event[1], EVENT_COMMAND);
	assert_int_equal(load_be(event + 0x20, 4), BIT(31));
}

static void refusal_skips_and_counts(void **state)
{
	static const u8 expected[] = { 0, STATUS_INTERNAL_ERROR, STATUS_INTERNAL_ERROR, 0 };

	start_queue();
	rig_control("fault refuse CREATE_LAG all");
	rig_control("fault refuse nop 2 1");
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_int_equal(status_of_nop(), expected[i]);
}

static void late_held_and_lost_commands(void **state)
{
	const u8 *late, *held, *lost;

	start_queue();
	rig_control("fault delay NOP 50");
	rig_control("fault hold any");
	rig_control("fault lose 0x80d");
	late = ring_nop(1);
	held = ring_nop(2);
	lost = ring_nop(3);
	assert_int_equal(status_of_nop(), 0);
	rig_run(48 * NSEC_PER_MSEC);
	assert_false(answered(late));
	rig_run(NSEC_PER_SEC);
	assert_true(answered(late));
	assert_false(answered(held));

	rig_control("fault clear");
	rig_settle();
	assert_true(answered(held));
	assert_false(answered(lost));
	function_reset(fn);
	assert_int_equal(rig_stat("commands_in_flight"), 0);
}

static void stalled_firmware_neither_counts_nor_answers(void **state)
{
	const u8 *entry;
	u32 counter;

	start_queue();
	rig_control("fault stall 0.0");
	counter = bar_read(fn, HEALTH_COUNTER, 4);
	entry = ring_nop(1);
	rig_control("fault release");
	rig_run(NSEC_PER_SEC);
	assert_false(answered(entry));
	assert_int_equal(rig_stat("commands_held"), 1);
	assert_int_equal(bar_read(fn, HEALTH_COUNTER, 4), counter);
	assert_int_not_equal(bar_read(rig_function(0, 1), HEALTH_COUNTER, 4), counter);

	function_reset(fn);
	assert_int_not_equal(bar_read(fn, HEALTH_COUNTER, 4), counter);
}

static void command_waits_for_pages(void **state)
{
	struct rig_queue eq;
	const u8 *entry;

	start_queue();
	rig_create_eq(rig_driver(0, 0), &eq, 5, 1, BIT(EVENT_PAGE_REQUEST));
	rig_command(MLX5_CMD_OP_ALLOC_PD);
	while (!rig_execute_sized(fn, 16, 16))
		continue;
	entry = post(0, 16, 16).entry;
	rig_write32(fn, DOORBELL, 1);
	rig_settle();
	assert_false(answered(entry));

	assert_int_equal(rig_give_pages(fn, load_be(rig_next_event(&eq) + 0x24, 4)), 0);
	assert_null(rig_next_event(&eq));
	rig_settle();
	assert_true(answered(entry));
	assert_int_equal(entry[0x20], STATUS_OK);
}

static void no_dma_without_bus_mastering(void **state)
{
	const u8 *entry;

	start_queue();
	pci_config_write(fn->pci, PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
	entry = ring_nop(0);
	rig_settle();
	assert_false(answered(entry));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		COLD_TEST(answer_comes_after_the_doorbell),
		COLD_TEST(all_slots_overlap),
		RIG_TEST(long_messages_pass_through_mailboxes),
		COLD_TEST(bad_delivery_runs_nothing),
		COLD_TEST(bad_doorbells_are_counted),
		COLD_TEST(doorbell_that_meets_a_fence_is_no_fault),
		RIG_TEST(event_names_the_slot),
		COLD_TEST(refusal_skips_and_counts),
		COLD_TEST(late_held_and_lost_commands),
		COLD_TEST(stalled_firmware_neither_counts_nor_answers),
		RIG_TEST(command_waits_for_pages),
		COLD_TEST(no_dma_without_bus_mastering),
	};

	return cmocka_run_group_tests_name("cmdq", tests, NULL, NULL);
}
