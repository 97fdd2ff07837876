// SPDX-License-Identifier: GPL-2.0
/* Pinning a process's memory for a driver's queues. */
#include <linux/mm.h>

#include "memory.h"
#include "syscall.h"

static struct ib_umem *hand_over(struct ib_object *owner, struct ib_umem *umem)
{
	int err;

	if (IS_ERR(umem))
		return umem;
	err = ib_umem_hold(owner, umem);
	if (!err)
		return umem;
	umem->release(umem);
	return ERR_PTR(err);
}

/**
 * uverbs_pin() - pin memory of the calling process
 * @owner: the object that needs it, which holds it until the card has given that up
 * @addr: its address
 * @length: its length
 * @writable: the card may write to it
 *
 * The first call for a range only orders it, and gives -EAGAIN. The verb must then fail
 * and leave nothing behind. It runs again once the pages are pinned, so whatever
 * it does before this call is done twice.
 *
 * Return: the memory, or an error pointer: -EAGAIN, -EINVAL for an empty or
 * impossible range, -ENOMEM past RLIMIT_MEMLOCK, or -EPERM if that limit is 0.
 */
struct ib_umem *uverbs_pin(struct ib_object *owner, u64 addr, u64 length, bool writable)
{
	return hand_over(owner,
			 uverbs_syscall_pin(uverbs_context_of(owner), addr, length, writable));
}
EXPORT_SYMBOL_GPL(uverbs_pin);

/* The same for a part of a dma-buf, which needs no second try */
struct ib_umem *uverbs_pin_fd(struct ib_object *owner, int fd, u64 offset, u64 length)
{
	return hand_over(owner, uverbs_pin_dmabuf(owner->ibdev->dma_device, fd, offset, length));
}
EXPORT_SYMBOL_GPL(uverbs_pin_fd);

/**
 * uverbs_pin_record() - pin a small record, such as a doorbell's
 * @owner: the object that needs it
 * @addr: its address, a multiple of @size
 * @size: its size, a power of two
 * @dma: receives its address for the card
 *
 * Providers pack records into pages, and each page is pinned and charged once.
 *
 * Return: 0, or an error as from uverbs_pin().
 */
int uverbs_pin_record(struct ib_object *owner, u64 addr, u32 size, dma_addr_t *dma)
{
	struct ib_umem *umem;

	if (!IS_ALIGNED(addr, size))
		return -EINVAL;
	umem = ib_umem_share_page(owner, current->mm, addr);
	if (!umem) {
		umem = uverbs_pin(owner, addr & PAGE_MASK, PAGE_SIZE, true);
		if (IS_ERR(umem))
			return PTR_ERR(umem);
		ib_umem_offer_page(owner, umem);
	}
	*dma = ib_umem_start(umem) + offset_in_page(addr);
	return 0;
}
EXPORT_SYMBOL_GPL(uverbs_pin_record);
