/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that holds a queue of the driver's own, and the firmware object that uses it. */
#ifndef _MLX5_RING_H
#define _MLX5_RING_H

#include <linux/mm_types.h>

struct mlx5_core_dev;

struct mlx5_dma_page {
	void *cpu;
	dma_addr_t dma;
};

/* The pages are separate, so that a large ring can be had on a machine that has run for long. */
struct mlx5_ring {
	struct mlx5_dma_page *pages;
	u32 size; /* in bytes: a power of two, and at least a page */
	u32 number; /* firmware's, of the queue */
};

/* Entry @index of a ring that has entries of @stride bytes. The index wraps. */
static inline void *mlx5_ring_entry(const struct mlx5_ring *ring, u32 index, u32 stride)
{
	u32 offset = index * stride & (ring->size - 1);

	return ring->pages[offset / PAGE_SIZE].cpu + offset % PAGE_SIZE;
}

/* In event and completion queues, the card flips the ownership bit with each pass. */
static inline bool mlx5_entry_is_new(u8 owner, u32 index, u32 entries)
{
	return (owner & 1) == !!(index & entries);
}

int mlx5_ring_create(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u32 size, u8 fill,
		     u16 opcode, const void *in, size_t in_len);
void mlx5_ring_destroy(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u16 opcode);

#endif
