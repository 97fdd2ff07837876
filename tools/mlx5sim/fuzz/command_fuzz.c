// SPDX-License-Identifier: GPL-2.0
/*
 * What a driver can do to a function: commands, the queue that carries them, the
 * BAR and the configuration space. The setup's own commands are recorded, and serve
 * as patterns for more.
 */
#include "../card/create.h"
#include "../card/dispatch.h"
#include "../fw/cmdq.h"
#include "../fw/firmware.h"
#include "../fw/link.h"
#include "../fw/reg.h"
#include "../pci/dma.h"
#include "../pci/endpoint.h"
#include "fuzz.h"

#define MOST_RECORDED 128
#define MOST_REGISTERS 32
#define SLOTS 4
#define INIT_CMDQ_HIGH 0x10
#define INIT_CMD_DOORBELL 0x18
#define INLINE_BYTES 16
#define MAILBOX_DATA 0x200
#define MAILBOX_NEXT 0x230
#define MAILBOX_STRIDE 0x400
#define CHAIN_SIZE (RIG_MESSAGE_SIZE / MAILBOX_DATA * MAILBOX_STRIDE)

static u8 recorded[MOST_RECORDED][RIG_MESSAGE_SIZE];
static u32 num_recorded;
static const struct command_def *defs[OPCODE_LIMIT];
static u32 num_defs;
static const struct reg_def *registers[MOST_REGISTERS];
static u32 num_registers;
static u8 *queue, *chains;

static void doorbell_record(const struct function *fn)
{
	if (fn != HOME->fn)
		return;
	assert_true(num_recorded < MOST_RECORDED);
	memcpy(recorded[num_recorded++], rig.in, RIG_MESSAGE_SIZE);
}

static void list_commands(void)
{
	for (u16 opcode = 0; opcode < OPCODE_LIMIT; opcode++)
		if (command_by_opcode(opcode))
			defs[num_defs++] = command_by_opcode(opcode);
	for (u16 id = 0; id < UINT16_MAX; id++) {
		assert_true(num_registers < MOST_REGISTERS);
		if (register_by_id(id))
			registers[num_registers++] = register_by_id(id);
	}
}

void target_setup(void)
{
	if (!num_defs)
		list_commands();
	num_recorded = 0;
	rig_watch_commands(doorbell_record);
	world_create();
	rig_watch_commands(NULL);
	sim_add_vfs(rig.sim, 1);
	rig_enable_vfs(HOME->fn, 1);
	queue = rig_alloc(ADAPTER_PAGE_SIZE);
	chains = rig_alloc(2 * SLOTS * CHAIN_SIZE);
}

static u64 write_chain(u8 *chain, const u8 *message, u32 len)
{
	u8 *box = chain;

	for (u32 done = INLINE_BYTES; done < len; done += MAILBOX_DATA, box += MAILBOX_STRIDE) {
		memcpy(box, message + done, MIN(len - done, MAILBOX_DATA));
		store_be(box + MAILBOX_NEXT, 8, rig_addr(box + MAILBOX_STRIDE));
		store_be(box + MAILBOX_NEXT + 8, 8, (u64)(done / MAILBOX_DATA) << 32);
	}
	if (one_in(16))
		damage(chain + MAILBOX_NEXT, 16);
	return rig_addr(chain);
}

static void send_by_queue(struct function *fn, u32 in_len, u32 out_len)
{
	u32 slot = below(SLOTS);
	u8 *entry = memset(queue + slot * CMDQ_ENTRY_SIZE, 0, CMDQ_ENTRY_SIZE);
	u8 *chain = chains + 2 * slot * CHAIN_SIZE;

	entry[0] = 7; /* PCIe */
	store_be(entry + 0x04, 4, in_len);
	store_be(entry + 0x08, 8, write_chain(chain, rig.in, in_len));
	memcpy(entry + 0x10, rig.in, INLINE_BYTES);
	store_be(entry + 0x30, 8, write_chain(chain + CHAIN_SIZE, rig.in, out_len));
	store_be(entry + 0x38, 4, out_len);
	entry[0x3f] = 1; /* the card's */
	if (one_in(4))
		damage(entry, CMDQ_ENTRY_SIZE);
	if (fn->cmdq->addr != rig_addr(queue))
		rig_write64(fn, INIT_CMDQ_HIGH, rig_addr(queue));
	rig_write32(fn, INIT_CMD_DOORBELL, one_in(16) ? take(4) : BIT(slot));
	if (!one_in(4))
		pass_time(0);
}

static u32 any_length(u32 usual)
{
	u32 len = one_in(2) ? usual + any_size(9) - one_in(8) * any_size(6) : RIG_MESSAGE_SIZE;

	return MIN(MAX(len, 8), RIG_MESSAGE_SIZE);
}

static void send_command(struct function *fn, const struct command_def *def)
{
	u32 in_len = any_length(def->in_len), out_len = any_length(def->out_len);

	if (one_in(2))
		damage(rig.in + 4, one_in(4) ? 12 : MIN(def->in_len + 16, 512));
	else if (one_in(8))
		damage(rig.in, def->in_len + 32);
	if (one_in(3))
		send_by_queue(fn, in_len, out_len);
	else
		rig_execute_sized(fn, in_len, out_len);
}

static const struct command_def *recall(u32 number)
{
	memcpy(rig.in, recorded[number], RIG_MESSAGE_SIZE);
	return command_by_opcode(GET(nop_in, rig.in, opcode));
}

static void enable_child(u16 id)
{
	size_t size = RIG_FIRMWARE_PAGES * ADAPTER_PAGE_SIZE;
	u8 *in;

	rig_simple(HOME->fn, MLX5_CMD_OP_ALLOC_SF, id);
	rig_simple(HOME->fn, MLX5_CMD_OP_ENABLE_HCA, id);
	in = rig_command(MLX5_CMD_OP_MANAGE_PAGES);
	SET(manage_pages_in, in, op_mod, MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_SUCCESS);
	SET(manage_pages_in, in, function_id, id);
	SET(manage_pages_in, in, input_num_entries, RIG_FIRMWARE_PAGES >> one_in(8));
	rig_list_pages(AT(manage_pages_in, in, pas), rig_alloc(size), size);
	rig_execute(HOME->fn);
	in = rig_command(MLX5_CMD_OP_MODIFY_VPORT_STATE);
	SET(modify_vport_state_in, in, op_mod, MLX5_VPORT_STATE_OP_MOD_ESW_VPORT);
	SET(modify_vport_state_in, in, vport_number, id);
	SET(modify_vport_state_in, in, admin_state, ADMIN_UP);
	rig_execute(HOME->fn);
}

/* Numbers are handed out in order, so a fresh function gets the objects that the setup made. */
static void start_driver(u16 id)
{
	u32 count = one_in(2) ? below(num_recorded) : num_recorded;
	struct function *fn;

	if (id)
		enable_child(id);
	fn = function_by_id(HOME->fn, id);
	if (!fn || fn->fw->state == HCA_RUNNING)
		return;
	rig_enable_pci(fn->pci);
	for (u32 i = 0; i < count; i++) {
		recall(i);
		rig_execute(fn);
	}
}

static void access_bar(struct function *fn)
{
	u64 offset = ONE_OF(0, 0x1000, MSIX_TABLE_OFFSET, MSIX_PBA_OFFSET, MEMIC_OFFSET,
			    FIRST_UAR * ADAPTER_PAGE_SIZE, bar_size(fn) - 8, BIT(below(64))) +
		     (any_size(10) << ONE_OF(2, 2, 0));
	u32 len = ONE_OF(4, 8, 1, 2, below(16));
	struct pci *pci = fn->pci;
	unsigned int bar = fn->kind == SF ? SF_BAR : 0;

	if (fn->kind == SF)
		offset += (u64)(fn->id - FIRST_SF_ID) * SF_BAR_SIZE;
	pci_bar_read(pci, bar, offset, len);
	pci_bar_write(pci, bar, offset, len, one_in(2) ? take(8) : any_size(31));
}

static void access_config(struct function *fn)
{
	u32 offset = one_in(8) ? any_size(31) : ONE_OF(0, 0, CAP_AER, CAP_SRIOV) + take(1);
	u32 len = below(6);

	pci_config_read(fn->pci, offset, len);
	if (one_in(8))
		pci_config_write(fn->pci, CAP_EXPRESS + PCI_EXP_DEVCTL, 2, PCI_EXP_DEVCTL_BCR_FLR);
	else
		pci_config_write(fn->pci, offset, len, take(4));
}

/* As a driver does: read each of some registers, change a little, and write it back. */
static void rewrite_registers(struct function *fn)
{
	for (u32 i = below(4); i < num_registers; i += 4) {
		const struct reg_def *def = registers[i];
		u8 *reg = rig_register(def->id, false);

		if (!def->per_port)
			memset(reg, 0, def->size);
		else if (!strcmp(def->name, "PTYS"))
			SET(ptys_reg, reg, proto_mask, BIT(2));
		rig_execute(fn);
		reg = rig_register(def->id, true);
		memcpy(reg, AT(access_register_out, rig.out, register_data), def->size);
		if (one_in(2))
			damage(reg, def->size);
		rig_execute(fn);
	}
}

/* Use whatever has become of @fn's queues. */
static void make_traffic(struct function *fn)
{
	struct function *pf = HOME->fn;
	struct test_frame frame;

	HOME->fn = fn;
	switch (below(6)) {
	case 0 ... 1:
		post_any_receive(any_end());
		post_any_work(any_end());
		break;
	case 2:
		post_any_umr(&alice);
		break;
	case 3:
		post_any_frame();
		break;
	case 4:
		frame = any_frame(10);
		arrive(frame.bytes, frame.len);
		break;
	default:
		poll_queues();
	}
	HOME->fn = pf;
	if (one_in(2))
		pass_time(BIT_ULL(below(32)));
}

/* Two of them are many commands in one, and so come more often. */
static const struct command_def *any_command(void)
{
	if (one_in(4))
		return command_by_opcode(ONE_OF(MLX5_CMD_OP_QUERY_HCA_CAP, MLX5_CMD_OP_ACCESS_REG));
	return defs[below(num_defs)];
}

void target_step(void)
{
	struct function *fn = function_by_id(HOME->fn, one_in(4) ? any_function_id() : 0);
	const struct command_def *def;

	fn = one_in(32) ? rig_function(0, 1) : fn ?: HOME->fn;
	switch (below(32)) {
	case 0 ... 13:
		def = any_command();
		rig_command(def->opcode);
		fill_form(fn, def);
		send_command(fn, def);
		break;
	case 14 ... 23:
		def = recall(below(num_recorded));
		if (one_in(2))
			name_object(fn, def);
		send_command(fn, def);
		break;
	case 24:
		rewrite_registers(fn);
		break;
	case 25 ... 28:
		make_traffic(fn);
		break;
	case 29:
		start_driver(any_function_id());
		break;
	case 30:
		access_bar(fn);
		break;
	default:
		access_config(fn->kind == SF ? fn->pf : fn);
	}
}
