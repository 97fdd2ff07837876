// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "../base/timer.h"
#include "../card/bar.h"
#include "../card/create.h"
#include "../card/dispatch.h"
#include "../control/control.h"
#include "../fw/cq.h"
#include "../fw/eq.h"
#include "../fw/mkey.h"
#include "../pci/dma.h"
#include "../pci/dma_space.h"
#include "../pci/endpoint.h"
#include "rig.h"

#define EQ_UPDATE 0x48

struct rig rig;
static void (*command_watcher)(const struct function *fn);

static void count_interrupt(struct host *host, const struct pci *pci, unsigned int vector)
{
	if (!pci->fn)
		rig.error_interrupts++;
	else if (pci->fn->kind == PF)
		rig_driver(pci->fn->card->index, pci->fn->index)->interrupts[vector]++;
}

void rig_enable_pci(struct pci *pci)
{
	dma_remove(pci->dma, 0, UINT64_MAX);
	dma_add(pci->dma, (struct dma_range){ RIG_RAM_BASE, RIG_RAM_SIZE, rig.ram, true });
	pci_config_write(pci, PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	pci_config_write(pci, CAP_MSIX + PCI_MSIX_FLAGS, 2, PCI_MSIX_FLAGS_ENABLE);
}

void rig_enable_vfs(struct function *pf, u16 count)
{
	pci_config_write(pf->pci, CAP_SRIOV + PCI_SRIOV_NUM_VF, 2, count);
	pci_config_write(pf->pci, CAP_SRIOV + PCI_SRIOV_CTRL, 2,
			 count ? PCI_SRIOV_CTRL_VFE | PCI_SRIOV_CTRL_MSE : 0);
}

void rig_setup_as(const struct profile *profile)
{
	u8 *ram = mmap(NULL, RIG_RAM_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		       0);

	assert_true(ram != MAP_FAILED);
	memset(&rig, 0, sizeof(rig));
	rig.ram = ram;
	rig.host.interrupt = count_interrupt;
	time_hold_at(NSEC_PER_SEC);
	rig.sim = sim_create(&rig.host, profile, RIG_CARDS, RIG_PORTS, 0);

	for (unsigned int n = 0; n < sim_num_pfs(rig.sim); n++) {
		struct function *fn = sim_pf(rig.sim, n);

		rig_driver(fn->card->index, fn->index)->fn = fn;
		rig_enable_pci(fn->pci);
	}
}

int rig_setup_cold(void **state)
{
	rig_setup_as(profile_by_name(DEFAULT_PROFILE));
	return 0;
}

static u32 create_physical_key(const struct driver *drv)
{
	u8 *mkc = AT(create_mkey_in, rig_command(MLX5_CMD_OP_CREATE_MKEY), memory_key_mkey_entry);

	SET(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_PA);
	SET(mkc, mkc, lr, 1);
	SET(mkc, mkc, lw, 1);
	SET(mkc, mkc, length64, 1);
	SET(mkc, mkc, qpn, 0xffffff);
	SET(mkc, mkc, pd, drv->pd);
	return rig_must(drv->fn) << 8;
}

static void bring_up(struct driver *drv)
{
	struct function *fn = drv->fn;

	rig_command(MLX5_CMD_OP_ENABLE_HCA);
	rig_must(fn);
	SET(set_issi_in, rig_command(MLX5_CMD_OP_SET_ISSI), current_issi, 1);
	rig_must(fn);
	assert_int_equal(rig_give_pages(fn, RIG_FIRMWARE_PAGES), 0);
	rig_command(MLX5_CMD_OP_INIT_HCA);
	rig_must(fn);

	rig_command(MLX5_CMD_OP_ALLOC_UAR);
	drv->uar = rig_must(fn);
	rig_command(MLX5_CMD_OP_ALLOC_PD);
	drv->pd = rig_must(fn);
	rig_command(MLX5_CMD_OP_ALLOC_TRANSPORT_DOMAIN);
	drv->transport_domain = rig_must(fn);
	drv->lkey = create_physical_key(drv);
	rig_create_eq(drv, &drv->eq, 8, 0,
		      ~(BIT_ULL(EVENT_COMMAND) | BIT_ULL(EVENT_PAGE_REQUEST) |
			BIT_ULL(EVENT_PORT_MODULE)));
}

void rig_bring_up(void)
{
	for (int card = 0; card < RIG_CARDS; card++)
		for (int port = 0; port < RIG_PORTS; port++)
			bring_up(rig_driver(card, port));
}

int rig_setup(void **state)
{
	rig_setup_cold(state);
	rig_bring_up();
	return 0;
}

int rig_teardown(void **state)
{
	sim_destroy(rig.sim);
	munmap(rig.ram, RIG_RAM_SIZE);
	assert_true(timers_run(0) == TIME_NEVER);
	return 0;
}

u8 *rig_alloc(size_t size)
{
	u8 *memory = rig.ram + rig.allocated;

	rig.allocated += roundup(size, ADAPTER_PAGE_SIZE);
	assert_true(rig.allocated <= RIG_RAM_SIZE);
	return memory;
}

u64 rig_addr(const void *memory)
{
	return RIG_RAM_BASE + ((const u8 *)memory - rig.ram);
}

void rig_list_pages(u8 *list, const u8 *memory, size_t size)
{
	for (size_t done = 0; done < size; done += ADAPTER_PAGE_SIZE, list += 8)
		store_be(list, 8, rig_addr(memory + done));
}

void rig_list_mtts(u8 *list, const u8 *memory, size_t size)
{
	for (size_t done = 0; done < size; done += ADAPTER_PAGE_SIZE, list += 8)
		store_be(list, 8, rig_addr(memory + done) | MTT_READ | MTT_WRITE);
}

void rig_run(u64 ns)
{
	u64 end = time_now() + ns;

	for (u64 next = time_now(); next <= end; next = timers_run(next))
		time_hold_at(next);
	time_hold_at(end);
}

void rig_settle(void)
{
	rig_run(NSEC_PER_MSEC);
}

void rig_write32(struct function *fn, u64 offset, u32 value)
{
	bar_write(fn, offset, sizeof(value), bswap_32(value));
}

void rig_write64(struct function *fn, u64 offset, u64 value)
{
	bar_write(fn, offset, sizeof(value), bswap_64(value));
}

u8 *rig_command(u16 opcode)
{
	memset(rig.in, 0, sizeof(rig.in));
	SET(nop_in, rig.in, opcode, opcode);
	return rig.in;
}

void rig_watch_commands(void (*watcher)(const struct function *fn))
{
	command_watcher = watcher;
}

/* Firmware gets buffers of the exact size, so that the sanitizer sees it stray. */
int rig_execute_sized(struct function *fn, u32 in_len, u32 out_len)
{
	struct command cmd = {
		.fn = fn,
		.in = memcpy(zalloc(in_len), rig.in, in_len),
		.out = zalloc(out_len),
		.in_len = in_len,
		.out_len = out_len,
	};
	bool done = firmware_execute(&cmd, false);

	if (command_watcher)
		command_watcher(fn);
	memcpy(rig.out, cmd.out, out_len);
	free(cmd.in);
	free(cmd.out);
	return done ? (int)GET(nop_out, rig.out, status) : STATUS_WAIT_FOR_PAGES;
}

int rig_execute(struct function *fn)
{
	return rig_execute_sized(fn, RIG_MESSAGE_SIZE, RIG_MESSAGE_SIZE);
}

u32 rig_must(struct function *fn)
{
	assert_int_equal(rig_execute(fn), STATUS_OK);
	return GET(alloc_pd_out, rig.out, pd);
}

int rig_simple(struct function *fn, u16 opcode, u32 id)
{
	SET(dealloc_pd_in, rig_command(opcode), pd, id);
	return rig_execute(fn);
}

int rig_give_pages(struct function *fn, u32 count)
{
	u8 *in = rig_command(MLX5_CMD_OP_MANAGE_PAGES);
	size_t size = count * ADAPTER_PAGE_SIZE;

	SET(manage_pages_in, in, op_mod, MLX5_MANAGE_PAGES_IN_OP_MOD_ALLOCATION_SUCCESS);
	SET(manage_pages_in, in, input_num_entries, count);
	rig_list_pages(AT(manage_pages_in, in, pas), rig_alloc(size), size);
	return rig_execute(fn);
}

u8 *rig_register(u16 id, bool write)
{
	u8 *in = rig_command(MLX5_CMD_OP_ACCESS_REG);

	SET(access_register_in, in, op_mod, !write);
	SET(access_register_in, in, register_id, id);
	SET(paos_reg, AT(access_register_in, in, register_data), local_port, 1);
	return AT(access_register_in, in, register_data);
}

static void queue_init(struct rig_queue *queue, struct function *fn, u8 log_size, u8 *page_list)
{
	size_t size = (size_t)CQE_SIZE << log_size;

	*queue = (struct rig_queue){ .fn = fn, .log_size = log_size };
	queue->entries = memset(rig_alloc(size), 0xff, size);
	queue->doorbell_record = rig_alloc(8);
	rig_list_pages(page_list, queue->entries, size);
}

void rig_create_eq(struct driver *drv, struct rig_queue *eq, u8 log_size, u8 vector, u64 events)
{
	u8 *in = rig_command(MLX5_CMD_OP_CREATE_EQ);

	queue_init(eq, drv->fn, log_size, AT(create_eq_in, in, pas));
	SET(create_eq_in, in, event_bitmask[0], events);
	SET(create_eq_in, in, uid, SHARED_UID);
	SET(create_eq_in, in, eq_context_entry.log_eq_size, log_size);
	SET(create_eq_in, in, eq_context_entry.uar_page, drv->uar);
	SET(create_eq_in, in, eq_context_entry.intr, vector);
	eq->id = rig_must(drv->fn);
}

u8 *rig_cq_command(struct driver *drv, struct rig_queue *cq, u8 log_size)
{
	u8 *in = rig_command(MLX5_CMD_OP_CREATE_CQ);

	queue_init(cq, drv->fn, log_size, AT(create_cq_in, in, pas));
	SET(create_cq_in, in, cq_context.log_cq_size, log_size);
	SET(create_cq_in, in, cq_context.uar_page, drv->uar);
	SET(create_cq_in, in, cq_context.c_eqn_or_apu_element, drv->eq.id);
	SET(create_cq_in, in, cq_context.dbr_addr, rig_addr(cq->doorbell_record));
	return AT(create_cq_in, in, cq_context);
}

void rig_create_cq(struct driver *drv, struct rig_queue *cq, u8 log_size)
{
	rig_cq_command(drv, cq, log_size);
	cq->id = rig_must(drv->fn);
}

static const u8 *queue_next(struct rig_queue *queue)
{
	const u8 *entry = queue->entries + queue->consumed % BIT(queue->log_size) * CQE_SIZE;

	if ((entry[CQE_SIZE - 1] ^ queue->consumed >> queue->log_size) & 1)
		return NULL;
	queue->consumed++;
	return entry;
}

const u8 *rig_next_event(struct rig_queue *eq)
{
	const struct driver *drv = rig_driver(eq->fn->card->index, eq->fn->index);
	const u8 *eqe = queue_next(eq);

	rig_write32(eq->fn, drv->uar * ADAPTER_PAGE_SIZE + EQ_UPDATE, eq->id << 24 | eq->consumed);
	return eqe;
}

const u8 *rig_next_cqe(struct rig_queue *cq)
{
	const u8 *cqe = queue_next(cq);

	store_be(cq->doorbell_record, 4, cq->consumed);
	return cqe;
}

void rig_create_lag(unsigned int card)
{
	u8 *in = rig_command(MLX5_CMD_OP_CREATE_LAG);

	SET(create_lag_in, in, ctx.tx_remap_affinity_1, 1);
	SET(create_lag_in, in, ctx.tx_remap_affinity_2, 2);
	rig_must(rig_function(card, 0));
	rig_command(MLX5_CMD_OP_CREATE_VPORT_LAG);
	rig_must(rig_function(card, 0));
}

void rig_remap_lag(unsigned int card, u8 first, u8 second)
{
	u8 *in = rig_command(MLX5_CMD_OP_MODIFY_LAG);

	SET(modify_lag_in, in, field_select, 1);
	SET(modify_lag_in, in, ctx.tx_remap_affinity_1, first);
	SET(modify_lag_in, in, ctx.tx_remap_affinity_2, second);
	rig_must(rig_function(card, 0));
}

const char *rig_try_control(const char *fmt, ...)
{
	static char text[16 << 10];
	char request[CONTROL_MAX_REQUEST];
	FILE *reply = fmemopen(text, sizeof(text), "w");
	va_list args;

	va_start(args, fmt);
	vsnprintf(request, sizeof(request), fmt, args);
	va_end(args);
	control_execute(rig.sim, request, reply);
	fclose(reply);
	return text;
}

u64 rig_stat(const char *name)
{
	size_t len = strlen(name);

	for (const char *line = rig_try_control("stats"); *line; line = strchr(line, '\n') + 1)
		if (!strncmp(line, name, len) && line[len] == ' ')
			return strtoull(line + len, NULL, 10);
	fail_msg("there is no statistic '%s'", name);
	return 0;
}
