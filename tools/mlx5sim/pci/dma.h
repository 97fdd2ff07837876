/* SPDX-License-Identifier: GPL-2.0 */
/* The card's checked access to guest memory. */
#ifndef MLX5SIM_PCI_DMA_H
#define MLX5SIM_PCI_DMA_H

#include "../base/util.h"

struct function;

#define ADAPTER_PAGE_SHIFT 12
#define ADAPTER_PAGE_SIZE BIT(ADAPTER_PAGE_SHIFT)

/*
 * A pointer to the guest's bytes, if they are contiguous in our address space. NULL counts no
 * fault, and the caller then tries dma_read().
 */
const u8 *dma_view(const struct function *fn, u64 addr, u64 len);

/* Bring a page into the cache, if it is mapped. Nothing else shows. */
void dma_prefetch_page(const struct function *fn, u64 addr);

/*
 * These fail if bus mastering is off. They also fail at an address that is not mapped,
 * or for a write not writable, and count that as a fault. dma_check() moves nothing.
 */
bool dma_check(const struct function *fn, u64 addr, u64 len);
bool dma_read(const struct function *fn, u64 addr, void *to, size_t len);
bool dma_write(const struct function *fn, u64 addr, const void *from, size_t len);

/* Write a queue entry. Its last byte has the ownership bit, so that is written last. */
bool dma_publish(const struct function *fn, u64 addr, const u8 *entry, size_t len);

#endif
