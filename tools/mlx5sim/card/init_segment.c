// SPDX-License-Identifier: GPL-2.0
#include "../base/ifc.h"
#include "../base/timer.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/cmdq.h"
#include "../fw/firmware.h"
#include "../fw/sync_reset.h"
#include "../pci/dma.h"
#include "init_segment.h"
#include "reset.h"

#define CMD_INTERFACE_REVISION 5
#define HEALTH_TICK_NS (10 * NSEC_PER_MSEC)

enum {
	INIT_FW_REV = 0x0,
	INIT_CMD_REV = 0x4,
	INIT_CMDQ_HIGH = 0x10,
	INIT_CMDQ_LOW = 0x14,
	INIT_CMD_DOORBELL = 0x18,
	INIT_INITIALIZING = 0x1fc,
	INIT_HEALTH_SEVERITY = 0x238,
	INIT_HEALTH_SYNDROME = 0x23c,
	INIT_TIMER_HIGH = 0x1000,
	INIT_TIMER_LOW = 0x1004,
	INIT_HEALTH_COUNTER = 0x1010,
	INIT_REAL_TIME_SECONDS = 0x1040,
	INIT_REAL_TIME_NS = 0x1044,
};

/* In INIT_CMDQ_LOW */
#define INTERFACE_SHIFT 8
#define INTERFACE_MASK 7

/* In INIT_INITIALIZING */
#define SW_RESET_SUPPORTED BIT(30)
#define DRIVER_HAS_UNLOADED BIT(22)
#define SYNC_RESET_SHIFT 12

/* In INIT_HEALTH_SEVERITY */
#define RESET_REQUIRED BIT(31)

static u32 interface_state(const struct function *fn)
{
	return fn->cmdq->addr && !fn->fw->stalled ? MLX5_INITIAL_SEG_NIC_INTERFACE_FULL_DRIVER :
						    MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED;
}

static u32 health_read(const struct function *fn, u32 offset)
{
	bool failed = fn->fw->stalled || fn->card->crashed;

	switch (offset) {
	case INIT_HEALTH_COUNTER:
		return failed || fn->fw->health_counter_frozen ?
			       0 :
			       time_now() / HEALTH_TICK_NS & 0xffffff;
	case INIT_HEALTH_SEVERITY:
		return fn->card->crashed ? RESET_REQUIRED : 0;
	case INIT_HEALTH_SYNDROME:
		return failed ? MLX5_INITIAL_SEG_HEALTH_SYNDROME_FW_INTERNAL_ERR << 16 : 0;
	default:
		return 0;
	}
}

u32 init_segment_read(const struct function *fn, u32 offset)
{
	const struct profile *profile = fn->sim->profile;
	u64 uptime = time_now() - fn->sim->start_time;

	switch (offset) {
	case INIT_FW_REV:
		return profile->firmware.minor << 16 | profile->firmware.major;
	case INIT_CMD_REV:
		return CMD_INTERFACE_REVISION << 16 | profile->firmware.subminor;
	case INIT_CMDQ_HIGH:
		return fn->cmdq->addr >> 32;
	case INIT_CMDQ_LOW:
		return (u32)fn->cmdq->addr | interface_state(fn) << INTERFACE_SHIFT |
		       CMDQ_LOG_SLOTS << 4 | CMDQ_LOG_STRIDE;
	case INIT_INITIALIZING:
		return fn->kind == PF ?
			       SW_RESET_SUPPORTED | fn->card->sync_reset << SYNC_RESET_SHIFT :
			       0;
	case INIT_TIMER_HIGH:
		return uptime >> 32;
	case INIT_TIMER_LOW:
		return uptime;
	case INIT_REAL_TIME_SECONDS:
		return uptime / NSEC_PER_SEC;
	case INIT_REAL_TIME_NS:
		return uptime % NSEC_PER_SEC;
	default:
		return health_read(fn, offset);
	}
}

/* The command queue's address comes with the state that the driver wants the function in. */
static void set_interface(struct function *fn, u32 value)
{
	switch (value >> INTERFACE_SHIFT & INTERFACE_MASK) {
	case MLX5_INITIAL_SEG_NIC_INTERFACE_FULL_DRIVER:
		cmdq_set_address(fn->cmdq, value & ~(ADAPTER_PAGE_SIZE - 1));
		break;
	case MLX5_INITIAL_SEG_NIC_INTERFACE_DISABLED:
		function_stop(fn);
		break;
	case MLX5_INITIAL_SEG_NIC_INTERFACE_SW_RESET:
		if (fn->kind == PF && fn->card->reset_semaphore)
			card_restart_firmware(fn->card);
		break;
	}
}

void init_segment_write(struct function *fn, u32 offset, u32 value)
{
	switch (offset) {
	case INIT_CMDQ_HIGH:
		fn->cmdq->next_addr_high = value;
		break;
	case INIT_CMDQ_LOW:
		set_interface(fn, value);
		break;
	case INIT_CMD_DOORBELL:
		cmdq_doorbell(fn, value);
		break;
	case INIT_INITIALIZING:
		if (fn->kind == PF && value & DRIVER_HAS_UNLOADED && sync_reset_unloaded(fn))
			card_restart_firmware(fn->card);
		break;
	}
}
