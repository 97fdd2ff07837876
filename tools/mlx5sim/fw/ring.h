/* SPDX-License-Identifier: GPL-2.0 */
/* The ring of a queue in guest memory. */
#ifndef MLX5SIM_FW_RING_H
#define MLX5SIM_FW_RING_H

#include "../base/util.h"

#define MAX_LOG_PAGE 31

struct function;

/* A queue of 2^log_size entries, 2^log_stride bytes apart, from @offset into its pages. */
struct ring {
	u64 *pages;
	u64 offset;
	u8 log_page;
	u8 log_size;
	u8 log_stride;
	const u8 *copy; /* during a doorbell: the WQE at @copy_index, if it came by BlueFlame */
	u16 copy_index;
};

/* A context's page_offset counts in 64ths of a page. */
static inline void ring_set_page_offset(struct ring *ring, u64 page_offset)
{
	ring->offset = page_offset << (ring->log_page - 6);
}

static inline u64 ring_bytes(const struct ring *ring)
{
	return BIT_ULL(ring->log_size + ring->log_stride);
}

/* The address of the byte that is @within bytes on from the start of an entry. */
static inline u64 ring_address(const struct ring *ring, u32 index, u32 within)
{
	u64 at = ring->offset + (((u64)index << ring->log_stride) + within) % ring_bytes(ring);

	return ring->pages[at >> ring->log_page] + (at & (BIT(ring->log_page) - 1));
}

static inline u64 ring_entry(const struct ring *ring, u32 index)
{
	return ring_address(ring, index, 0);
}

/* A doorbell is the start of the WQE that it announces. */
static inline void ring_offer_copy(struct ring *ring, const u8 *wqe, u64 doorbell)
{
	ring->copy = wqe;
	ring->copy_index = doorbell >> 40;
}

/* The ownership bit of an entry flips with each pass over the ring. */
static inline u8 ring_owner(const struct ring *ring, u32 index)
{
	return index >> ring->log_size & 1;
}

/* Read from the start of an entry on, across pages and around the end. */
bool ring_read(const struct function *fn, const struct ring *ring, u32 index, u8 *to, u32 len);

/*
 * How many receive WQEs the doorbell record offers beyond @consumed. A count above the
 * ring's size is the driver's mistake, and is taken as 0.
 */
u16 ring_posted_receives(const struct function *fn, const struct ring *ring, u64 doorbell_record,
			 u16 consumed);

#endif
