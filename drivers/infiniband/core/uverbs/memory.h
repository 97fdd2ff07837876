/* SPDX-License-Identifier: GPL-2.0 */
/* Pinned memory, inside ib_uverbs. */
#ifndef _UVERBS_MEMORY_H
#define _UVERBS_MEMORY_H

#include <rdma/ib_memory.h>

#include "uverbs.h"

/* pin.c */
struct uverbs_pin *uverbs_pin_alloc(u64 addr, u64 length, bool writable, unsigned int max_segment);
int uverbs_pin_pages(struct uverbs_pin *pin);
bool uverbs_pin_offers(const struct uverbs_pin *pin, u64 addr, u64 length, bool writable);
struct ib_umem *uverbs_pin_map(struct uverbs_pin *pin, struct device *dma_dev);
void uverbs_pin_put(struct uverbs_pin *pin);

/* dmabuf.c */
struct ib_umem *uverbs_pin_dmabuf(struct device *dma_dev, int fd, u64 offset, u64 length);

#endif
