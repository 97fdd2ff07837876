/* SPDX-License-Identifier: GPL-2.0 */
/* A driver's own part of the user ABI: what it gives ib_uverbs, and what it may call there. */
#ifndef _RDMA_UVERBS_DRIVER_H
#define _RDMA_UVERBS_DRIVER_H

#include <rdma/ib_ah.h>
#include <rdma/uverbs_call.h>

struct uverbs_object;

/**
 * struct uverbs_page - a page that every context may map, to read it
 * @addr: its physical address
 * @uncached: it is part of a BAR
 */
struct uverbs_page {
	phys_addr_t addr;
	bool uncached;
};

/**
 * struct uverbs_driver - what a driver says to its provider library; all callbacks may sleep
 * @driver_id: one of &enum rdma_driver_id
 * @abi_version: the version of its private structures
 * @methods: its own ioctl methods
 * @describe_device: Answer its part of a query of the device.
 * @describe_context: Answer a provider that imports a context.
 * @describe_ah: Tell the provider the next hop.
 * @answer_modify_qp: Check the provider's part of a request and reply to it, before the change.
 * @find_page: Say what an mmap() offset below 65536 pages stands for.
 */
struct uverbs_driver {
	u32 driver_id;
	u32 abi_version;
	const struct uverbs_method *methods;

	int (*describe_device)(struct ib_device *ibdev, const struct uverbs_udata *udata);
	int (*describe_context)(struct ib_context *context, const struct uverbs_arg *out);
	int (*describe_ah)(const struct ib_ah *ah, const struct uverbs_udata *udata);
	int (*answer_modify_qp)(const struct uverbs_udata *udata);
	int (*find_page)(struct ib_device *ibdev, u32 pgoff, struct uverbs_page *page);
};

/**
 * struct uverbs_create - a verb that makes an object and gives it a handle
 * @caller: for the core
 * @handle: the number that the object will have
 * @err: the first error so far
 */
struct uverbs_create {
	struct ib_caller caller;
	u32 handle;
	int err;

	/* private: */
	struct uverbs_object *uobj;
	struct ib_object *parents[IB_OBJECT_PARENTS];
	u32 num_parents;
};

int __must_check uverbs_create_begin(struct uverbs_create *new, struct uverbs_context *ctx,
				     enum ib_object_kind kind, const struct uverbs_udata *udata);
void *uverbs_create_parent(struct uverbs_create *new, enum ib_object_kind kind, u64 handle);
void *uverbs_create_set(struct uverbs_create *new, void *object);
int uverbs_create_end(struct uverbs_create *new, int err);

void *uverbs_object_get(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle);
struct uverbs_context *uverbs_context_of(const struct ib_object *object);

struct ib_umem *uverbs_pin(struct ib_object *owner, u64 addr, u64 length, bool writable);
int __must_check uverbs_pin_record(struct ib_object *owner, u64 addr, u32 size, dma_addr_t *dma);

int __must_check uverbs_mmap_add(struct ib_object *owner, phys_addr_t page, u64 *offset);
void uverbs_mmap_remove(struct ib_object *owner, u64 offset);

#endif
