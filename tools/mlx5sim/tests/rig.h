/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The unit tests' machine: memory, interrupts, a clock that moves only when a
 * test moves it, and two cards that are cabled port to port.
 */
#ifndef MLX5SIM_TESTS_RIG_H
#define MLX5SIM_TESTS_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/host.h"
#include "../core/sim.h"
#include "../fw/command.h"
#include "../pci/pci.h"

#define RIG_PORTS 2
#define RIG_CARDS 2
#define RIG_RAM_BASE 0x100000000ULL
#define RIG_RAM_SIZE (256UL << 20)
#define RIG_EQE_SIZE 64

#ifdef RIG_SMALL
/* A fuzzer sets the rig up for every input. */
#define RIG_MESSAGE_SIZE (5 << 10)
#define RIG_FIRMWARE_PAGES 132
#else
#define RIG_MESSAGE_SIZE (64 << 10)
/* Enough for 2,000 objects, so that no test has to answer a request for more. */
#define RIG_FIRMWARE_PAGES 1200
#endif

/* A queue of 64-byte entries that the card writes. */
struct rig_queue {
	struct function *fn;
	u32 id;
	u32 consumed;
	u8 log_size;
	u8 *entries;
	u8 *doorbell_record;
};

/* What a driver has made for a function that it brought up. */
struct driver {
	struct function *fn;
	u32 uar;
	u32 pd;
	u32 transport_domain;
	u32 lkey; /* for physical addresses, in @pd */
	struct rig_queue eq; /* on vector 0; gets all but command and page events */
	unsigned int interrupts[MSIX_VECTORS];
};

extern struct rig {
	struct host host;
	u8 *ram;
	u32 error_interrupts; /* from the event collector */
	struct sim *sim;
	size_t allocated;
	struct driver drivers[RIG_CARDS][RIG_PORTS];
	u8 in[RIG_MESSAGE_SIZE];
	u8 out[RIG_MESSAGE_SIZE];
} rig;

/* Fixtures. A cold rig has PCI and MSI-X enabled, but its functions are disabled. */
int rig_setup(void **state);
int rig_setup_cold(void **state);
int rig_teardown(void **state);
/* The two halves of rig_setup(), for another kind of card */
void rig_setup_as(const struct profile *profile);
void rig_bring_up(void);

/* Give a function all of RAM, and let it use that, its BARs and its interrupts. */
void rig_enable_pci(struct pci *pci);
void rig_enable_vfs(struct function *pf, u16 count);

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)
#define COLD_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup_cold, rig_teardown)

static inline struct driver *rig_driver(unsigned int card, unsigned int port)
{
	return &rig.drivers[card][port];
}

static inline struct function *rig_function(unsigned int card, unsigned int port)
{
	return rig_driver(card, port)->fn;
}

/* Zeroed, page-aligned guest memory that lasts until the test ends, and its bus address. */
u8 *rig_alloc(size_t size);
u64 rig_addr(const void *memory);

/* Fill in a list of the 4 KiB pages of @memory. */
void rig_list_pages(u8 *list, const u8 *memory, size_t size);
/* The same, with the flags that let the card read and write them */
void rig_list_mtts(u8 *list, const u8 *memory, size_t size);

/* Let time pass. To settle is to let 1 ms pass. */
void rig_run(u64 ns);
void rig_settle(void);

/* Big-endian writes to the BAR. */
void rig_write32(struct function *fn, u64 offset, u32 value);
void rig_write64(struct function *fn, u64 offset, u64 value);

/*
 * Commands go straight to firmware. rig_command() starts one in rig.in and
 * returns that. Executing it returns the status, and the answer is in rig.out.
 */
u8 *rig_command(u16 opcode);
int rig_execute(struct function *fn);
int rig_execute_sized(struct function *fn, u32 in_len, u32 out_len);

/* Have @watcher called after each command, which is still in rig.in. NULL ends that. */
void rig_watch_commands(void (*watcher)(const struct function *fn));
/* Execute a command that must work. Returns the number of the object, if it made one. */
u32 rig_must(struct function *fn);

/* Execute a command whose only input is an object's number, or 0. */
int rig_simple(struct function *fn, u16 opcode, u32 id);

int rig_give_pages(struct function *fn, u32 count);

/* Start ACCESS_REG. Returns the register in rig.in; RIG_REGISTER is the one that comes back. */
u8 *rig_register(u16 id, bool write);
#define RIG_REGISTER AT(access_register_out, rig.out, register_data)

void rig_create_eq(struct driver *drv, struct rig_queue *eq, u8 log_size, u8 vector, u64 events);
/* rig_cq_command() starts the command, and returns its CQ context. */
u8 *rig_cq_command(struct driver *drv, struct rig_queue *cq, u8 log_size);
void rig_create_cq(struct driver *drv, struct rig_queue *cq, u8 log_size);

/* Take the next entry, or NULL if there is none. Neither lets time pass. */
const u8 *rig_next_event(struct rig_queue *eq);
const u8 *rig_next_cqe(struct rig_queue *cq);

/* Make the card's LAG, with its first function's vport in it. */
void rig_create_lag(unsigned int card);
void rig_remap_lag(unsigned int card, u8 first, u8 second);

/* Run a control command. The reply lasts until the next. rig_control() wants success. */
__printf(1, 2) const char *rig_try_control(const char *fmt, ...);
#define rig_control(...) assert_string_equal(rig_try_control(__VA_ARGS__), "ok\n")
u64 rig_stat(const char *name);

#endif
