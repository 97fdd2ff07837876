// SPDX-License-Identifier: GPL-2.0
/* A ring's memory is freed only once firmware has let go of it, or the function is fenced. */
#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "dev.h"

/**
 * mlx5_ring_free() - free a ring that the card does not use
 * @dev: the function
 * @ring: zeroed, or given to mlx5_ring_alloc() whether that succeeded or not
 */
void mlx5_ring_free(struct mlx5_core_dev *dev, struct mlx5_ring *ring)
{
	for (u32 i = 0; i < mlx5_ring_count_pages(ring) && ring->pages[i].cpu; i++)
		dma_free_coherent(mlx5_dma_device(dev), PAGE_SIZE, ring->pages[i].cpu,
				  ring->pages[i].dma);
	kvfree(ring->pages);
}
EXPORT_SYMBOL_GPL(mlx5_ring_free);

/**
 * mlx5_ring_alloc() - allocate a ring's pages
 * @dev: the function
 * @ring: the result; mlx5_ring_free() must follow even a failure
 * @size: in bytes: a power of two, and at least a page
 * @fill: the value of each byte
 *
 * Return: 0 or -ENOMEM.
 */
int mlx5_ring_alloc(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u32 size, u8 fill)
{
	ring->pages = kvcalloc(size / PAGE_SIZE, sizeof(*ring->pages), GFP_KERNEL);
	ring->size = ring->pages ? size : 0;
	if (!ring->pages)
		return -ENOMEM;

	for (u32 i = 0; i < mlx5_ring_count_pages(ring); i++) {
		struct mlx5_dma_page *page = &ring->pages[i];

		page->cpu = dma_alloc_coherent(mlx5_dma_device(dev), PAGE_SIZE, &page->dma,
					       GFP_KERNEL);
		if (!page->cpu)
			return -ENOMEM;
		if (fill)
			memset(page->cpu, fill, PAGE_SIZE);
	}
	return 0;
}
EXPORT_SYMBOL_GPL(mlx5_ring_alloc);

/**
 * mlx5_ring_list_pages() - write a ring's pages into a command
 * @ring: the ring
 * @list: receives an address for each page
 *
 * Return: the end of what was written.
 */
__be64 *mlx5_ring_list_pages(const struct mlx5_ring *ring, __be64 *list)
{
	for (u32 i = 0; i < mlx5_ring_count_pages(ring); i++)
		*list++ = cpu_to_be64(ring->pages[i].dma);
	return list;
}
EXPORT_SYMBOL_GPL(mlx5_ring_list_pages);

/* Allocate @size bytes of @fill, and send the command @in with the list of their pages added. */
int mlx5_ring_create(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u32 size, u8 fill,
		     u16 opcode, const void *in, size_t in_len)
{
	size_t len = in_len + size / PAGE_SIZE * sizeof(__be64);
	int err;

	void *message __free(kvfree) = kvmalloc(len, GFP_KERNEL);
	if (!message)
		return -ENOMEM;
	memcpy(message, in, in_len);

	err = mlx5_ring_alloc(dev, ring, size, fill);
	if (!err) {
		mlx5_ring_list_pages(ring, message + in_len);
		err = mlx5_cmd_create(dev, opcode, message, len, &ring->number);
	}
	if (err == -ETIMEDOUT && !mlx5_cmd_wait_settled(dev))
		mlx5_fence(dev, "firmware may have a queue that we cannot name");
	if (err)
		mlx5_ring_free(dev, ring);
	return err;
}

/* Afterwards, the card no longer touches the ring or any buffer that it pointed to. */
void mlx5_ring_destroy(struct mlx5_core_dev *dev, struct mlx5_ring *ring, u16 opcode)
{
	if (mlx5_cmd_simple(dev, opcode, ring->number))
		mlx5_fence(dev, "firmware keeps a queue");
	mlx5_ring_free(dev, ring);
}
