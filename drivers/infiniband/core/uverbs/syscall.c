// SPDX-License-Identifier: GPL-2.0
/*
 * Running a verb without waiting for user memory.
 *
 * A page can take any time to arrive: it may be in a FUSE file, or still on the
 * other host of a migration. Removal waits for the verbs that are running, and
 * through a reset or a change of bond so do devlink, the card's netdevs and every
 * namespace that exits. So a verb runs with page faults disabled, and pins nothing
 * itself. If it needs a page that is not there, or memory that is not pinned yet,
 * it fails, which changes nothing. We then wait for the memory, holding nothing of
 * the device, and try the verb again.
 */
#include <linux/cleanup.h>
#include <linux/dma-mapping.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "memory.h"
#include "syscall.h"

static struct uverbs_syscall *current_syscall(struct uverbs_context *ctx)
{
	struct uverbs_syscall *sys;

	guard(spinlock)(&ctx->syscalls_lock);
	list_for_each_entry(sys, &ctx->syscalls, link)
		if (sys->task == current)
			return sys;
	return NULL;
}

static int fault_in_buffers(const struct uverbs_syscall *sys)
{
	for (unsigned int i = 0; i < sys->num_buffers; i++) {
		const struct uverbs_buffer *buffer = &sys->buffers[i];

		/* Only the first of these can grow a stack. Neither changes a byte. */
		if (fault_in_readable(buffer->ptr, buffer->len) ||
		    (buffer->writable && fault_in_safe_writeable(buffer->ptr, buffer->len)))
			return -EFAULT;
	}
	return 0;
}

static void put_pins(struct uverbs_syscall *sys)
{
	while (sys->num_pins)
		uverbs_pin_put(sys->pins[--sys->num_pins]);
}

/*
 * Map memory that was pinned for this system call. If there is none such, order it
 * and return -EAGAIN, with which the verb must fail.
 */
struct ib_umem *uverbs_syscall_pin(struct uverbs_context *ctx, u64 addr, u64 length, bool writable)
{
	struct uverbs_syscall *sys = current_syscall(ctx);
	struct device *dma_dev = ctx->ibdev->dma_device;
	struct uverbs_pin *pin;

	for (unsigned int i = 0; i < sys->num_pins; i++)
		if (uverbs_pin_offers(sys->pins[i], addr, length, writable))
			return uverbs_pin_map(sys->pins[i], dma_dev);

	/* No verb needs so many. Another thread has changed its arguments between the tries. */
	if (sys->num_pins == ARRAY_SIZE(sys->pins))
		put_pins(sys);
	pin = uverbs_pin_alloc(addr, length, writable, dma_get_max_seg_size(dma_dev));
	if (IS_ERR(pin))
		return ERR_CAST(pin);
	sys->pins[sys->num_pins++] = pin;
	sys->ordered = pin;
	return ERR_PTR(-EAGAIN);
}

/*
 * uverbs_copy_out() for a verb that has done what cannot be undone, and so cannot be
 * tried again. It should have tried @arg before. The copy is made when it has succeeded.
 */
void uverbs_copy_out_later(struct uverbs_context *ctx, const struct uverbs_arg *arg,
			   const void *from, size_t size)
{
	struct uverbs_syscall *sys = current_syscall(ctx);

	if (WARN_ON_ONCE(size > sizeof(sys->reply.data)))
		return;
	sys->reply.to = *arg;
	sys->reply.size = size;
	memcpy(sys->reply.data, from, size);
}
EXPORT_SYMBOL_GPL(uverbs_copy_out_later);

/**
 * uverbs_give_output() - end a verb with an output that its caller gets even after an error
 * @ctx: the caller's context
 * @arg: the output
 * @buffer: as long as that, from kvmalloc(); this frees it
 */
void uverbs_give_output(struct uverbs_context *ctx, const struct uverbs_arg *arg, void *buffer)
{
	struct uverbs_syscall *sys = current_syscall(ctx);

	sys->reply.to = *arg;
	sys->output = buffer;
}
EXPORT_SYMBOL_GPL(uverbs_give_output);

/*
 * End a verb by running @prefetch, which waits for user memory. It may be an error instead,
 * even -EFAULT, with which a verb itself would ask for another try.
 */
void uverbs_prefetch_later(struct uverbs_context *ctx, struct ib_prefetch *prefetch)
{
	current_syscall(ctx)->prefetch = prefetch;
}

/**
 * uverbs_copy_from() - read memory that an input of a verb points to
 * @ctx: the caller's context
 * @to: our buffer
 * @addr: the caller's; a legacy command may have one such
 * @size: of both
 *
 * Return: 0 or -EFAULT.
 */
int uverbs_copy_from(struct uverbs_context *ctx, void *to, u64 addr, size_t size)
{
	uverbs_syscall_add_buffer(current_syscall(ctx), u64_to_user_ptr(addr), size, false);
	return copy_from_user(to, u64_to_user_ptr(addr), size) ? -EFAULT : 0;
}
EXPORT_SYMBOL_GPL(uverbs_copy_from);

/* What is left of a verb that will not be tried again. Nothing of the device is held now. */
static int finish(struct uverbs_syscall *sys, int err)
{
	if (sys->output) {
		err = uverbs_copy_out(&sys->reply.to, sys->output, sys->reply.to.len) ?: err;
		kvfree(sys->output);
		return err;
	}
	if (sys->prefetch)
		return PTR_ERR_OR_ZERO(sys->prefetch) ?: ib_prefetch_run(sys->prefetch);
	return sys->reply.size ? uverbs_copy_out(&sys->reply.to, sys->reply.data, sys->reply.size) :
				 0;
}

static int try_once(struct uverbs_syscall *sys, uverbs_try_fn *try, void __user *request,
		    size_t count)
{
	int err;

	sys->num_buffers = 0;
	sys->ordered = NULL;
	guard(srcu)(&sys->ctx->udev->srcu);
	if (uverbs_device_is_gone(sys->ctx->udev))
		return -EIO;
	pagefault_disable();
	err = try(sys, request, count);
	pagefault_enable();
	return err;
}

static int try_until_done(struct uverbs_syscall *sys, uverbs_try_fn *try, void __user *request,
			  size_t count)
{
	while (!fatal_signal_pending(current)) {
		int err = try_once(sys, try, request, count);

		if (!err || sys->output)
			return finish(sys, err);
		if (sys->ordered)
			err = uverbs_pin_pages(sys->ordered);
		else if (err == -EFAULT)
			err = fault_in_buffers(sys);
		if (err)
			return err;
		cond_resched();
	}
	return -EINTR;
}

int uverbs_syscall_run(struct uverbs_context *ctx, uverbs_try_fn *try, void __user *request,
		       size_t count)
{
	/* Clearing its arrays would be much of what a query costs. */
	struct uverbs_syscall sys __uninitialized;
	int err;

	sys.ctx = ctx;
	sys.task = current;
	sys.num_pins = 0;
	sys.reply.size = 0;
	sys.output = NULL;
	sys.prefetch = NULL;
	scoped_guard(spinlock, &ctx->syscalls_lock)
		list_add(&sys.link, &ctx->syscalls);
	err = try_until_done(&sys, try, request, count);
	scoped_guard(spinlock, &ctx->syscalls_lock)
		list_del(&sys.link);
	put_pins(&sys);
	return err;
}
