/* SPDX-License-Identifier: GPL-2.0 */
/* A driver's own part of the user ABI: what it gives ib_uverbs, and what it may call there. */
#ifndef _RDMA_UVERBS_DRIVER_H
#define _RDMA_UVERBS_DRIVER_H

#include <rdma/ib_ah.h>
#include <rdma/uverbs_call.h>
#include <rdma/uverbs_mapping.h>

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
 * @methods: the tables of its own ioctl methods, and then NULL
 * @describe_device: Answer its part of a query of the device.
 * @describe_context: Answer a provider that imports a context.
 * @describe_ah: Tell the provider the next hop.
 * @qp_type: Say which type the provider means by %IB_QPT_DRIVER, or give an error.
 * @find_page: Say what an mmap() offset below 65536 pages stands for.
 */
struct uverbs_driver {
	u32 driver_id;
	u32 abi_version;
	const struct uverbs_method *const *methods;

	int (*describe_device)(struct ib_device *ibdev, const struct uverbs_udata *udata);
	int (*describe_context)(struct ib_context *context, const struct uverbs_arg *out);
	int (*describe_ah)(const struct ib_ah *ah, const struct uverbs_udata *udata);
	int (*qp_type)(const struct uverbs_udata *udata);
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
int uverbs_create_simply(struct uverbs_context *ctx, const struct uverbs_call *call,
			 const struct ib_object_type *type, u16 handle_id);

void *uverbs_object_get(struct uverbs_context *ctx, enum ib_object_kind kind, u64 handle);
struct ib_object *uverbs_object_get_any(struct uverbs_context *ctx, u64 handle);
struct uverbs_context *uverbs_context_of(const struct ib_object *object);
struct ib_context *uverbs_ib_context(const struct uverbs_context *ctx);
u32 uverbs_rights(void);

int __must_check uverbs_copy_from(struct uverbs_context *ctx, void *to, u64 addr, size_t size);
void uverbs_copy_out_later(struct uverbs_context *ctx, const struct uverbs_arg *arg,
			   const void *from, size_t size);
void uverbs_give_output(struct uverbs_context *ctx, const struct uverbs_arg *arg, void *buffer);

struct ib_umem *uverbs_pin(struct ib_object *owner, u64 addr, u64 length, bool writable);
struct ib_umem *uverbs_pin_fd(struct ib_object *owner, int fd, u64 offset, u64 length);
int __must_check uverbs_pin_record(struct ib_object *owner, u64 addr, u32 size, dma_addr_t *dma);

#endif
