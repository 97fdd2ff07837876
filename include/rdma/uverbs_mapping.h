/* SPDX-License-Identifier: GPL-2.0 */
/* Letting a user context map pages of a card. */
#ifndef _RDMA_UVERBS_MAPPING_H
#define _RDMA_UVERBS_MAPPING_H

#include <rdma/ib_object.h>

/**
 * struct uverbs_mapping - pages of a BAR that a context may map
 * @addr: the physical address of the first
 * @pages: how many there are
 * @combines_writes: or else they are uncached
 * @offset: for mmap(). Unless the driver sets one below 65536 pages, uverbs_mmap_add() does.
 */
struct uverbs_mapping {
	phys_addr_t addr;
	u32 pages;
	bool combines_writes;
	u64 offset;

	/* private: */
	bool is_added;
};

int __must_check uverbs_mmap_add(struct ib_object *owner, struct uverbs_mapping *mapping);
void uverbs_mmap_remove(struct ib_object *owner, struct uverbs_mapping *mapping);

#endif
