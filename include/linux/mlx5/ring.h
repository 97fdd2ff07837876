/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a queue that the kernel shares with the card: its ring and its doorbell record. */
#ifndef _LINUX_MLX5_RING_H
#define _LINUX_MLX5_RING_H

#include <linux/bits.h>
#include <linux/cache.h>
#include <linux/mm_types.h>

/* Firmware's numbers for queues and other objects have 24 bits. */
#define MLX5_NUMBER_MASK GENMASK(23, 0)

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

/* The doorbell record, in which the card reads how far the driver has got in a queue */
struct mlx5_db_record {
	union {
		struct {
			__be32 consumed;
			__be32 armed;
		} cq;
		struct {
			__be32 receives;
			__be32 sends;
		} wq;
		__be32 srq_receives;
	};
} ____cacheline_aligned;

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

static inline u32 mlx5_ring_count_pages(const struct mlx5_ring *ring)
{
	return ring->size / PAGE_SIZE;
}

int __must_check mlx5_ring_alloc(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u32 size,
				 u8 fill);
void mlx5_ring_free(struct mlx5_core_dev *dev, struct mlx5_ring *ring);
__be64 *mlx5_ring_list_pages(const struct mlx5_ring *ring, __be64 *list);

/* These also send the command that makes or destroys the queue. */
int mlx5_ring_create(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u32 size, u8 fill,
		     u16 opcode, const void *in, size_t in_len);
void mlx5_ring_destroy(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u16 opcode);

#endif
