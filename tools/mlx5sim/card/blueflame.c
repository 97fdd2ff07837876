// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU passes on every store by itself, as a host without write combining does. The card then takes
 * the start of a WQE for a doorbell, and ignores the rest. To play a host that combines writes,
 * the model waits a moment for the rest.
 */
#include <byteswap.h>
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "../base/timer.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../eth/sq.h"
#include "../fw/queue.h"
#include "../fw/wqe.h"
#include "../transport/engine.h"
#include "blueflame.h"

#define BUFFER_SIZE 256 /* a register has two */
#define COMBINING_NS (2 * NSEC_PER_MSEC)

static struct {
	struct function *fn; /* NULL while nothing waits */
	u32 uar;
	u32 offset;
	u32 len;
	u8 bytes[BUFFER_SIZE];
	struct timer timer;
} combined;

static void ring(struct function *fn, u32 uar, u64 doorbell, const u8 *wqe)
{
	if (!qp_doorbell(fn, uar, doorbell, wqe) && !sq_doorbell(fn, uar, doorbell, wqe))
		count_bad_doorbell(fn);
}

static bool has_whole_wqe(void)
{
	u32 size = (combined.bytes[CTRL_DS] & CTRL_DS_MASK) * SEGMENT_SIZE;

	return size && combined.len >= roundup(size, BIT(WQEBB_LOG_SIZE));
}

void send_register_flush(void)
{
	struct function *fn = combined.fn;

	if (!fn)
		return;
	combined.fn = NULL;
	timer_stop(&combined.timer);
	fn->sim->stats.blueflame_wqes += has_whole_wqe();
	ring(fn, combined.uar, load_be(combined.bytes, sizeof(u64)),
	     has_whole_wqe() ? combined.bytes : NULL);
}

static void stop_waiting(struct timer *timer)
{
	send_register_flush();
}

void send_register_write(struct function *fn, u32 uar, u32 offset, u64 value)
{
	if (offset % BUFFER_SIZE == 0) {
		send_register_flush();
		if (!fn->card->combines_writes || fn->kind != PF) {
			ring(fn, uar, bswap_64(value), NULL);
			return;
		}
		combined.fn = fn;
		combined.uar = uar;
		combined.offset = offset;
		combined.len = 0;
		timer_start(&combined.timer, COMBINING_NS, stop_waiting);
	}
	if (combined.fn != fn || combined.uar != uar || offset != combined.offset + combined.len)
		return;
	store_be(combined.bytes + combined.len, sizeof(value), bswap_64(value));
	combined.len += sizeof(value);
	if (has_whole_wqe())
		send_register_flush();
}
