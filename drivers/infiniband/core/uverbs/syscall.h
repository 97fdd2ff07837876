/* SPDX-License-Identifier: GPL-2.0 */
/* A system call that runs a verb; see syscall.c. */
#ifndef _UVERBS_SYSCALL_H
#define _UVERBS_SYSCALL_H

#include "uverbs.h"

/* An ioctl has its header, its attributes and a buffer for each. A write() has three. */
#define UVERBS_MAX_BUFFERS (2 + UVERBS_MAX_ATTRS)

struct uverbs_pin;

/**
 * struct uverbs_syscall - what outlasts the tries of one verb
 * @ctx: the context
 * @task: the thread that makes the call
 * @link: in the context's syscalls
 * @buffers: all that the present try may copy from or to
 * @num_buffers: how many there are
 * @pins: the memory that the tries have asked for
 * @num_pins: how many there are
 * @ordered: the one that the present try has asked for, if any
 * @reply: see uverbs_copy_out_later()
 * @output: see uverbs_give_output()
 * @prefetch: see uverbs_prefetch_later()
 */
struct uverbs_syscall {
	struct uverbs_context *ctx;
	struct task_struct *task;
	struct list_head link;
	struct uverbs_buffer {
		void __user *ptr;
		size_t len;
		bool writable;
	} buffers[UVERBS_MAX_BUFFERS];
	unsigned int num_buffers;
	struct uverbs_pin *pins[IB_OBJECT_BUFFERS];
	unsigned int num_pins;
	struct uverbs_pin *ordered;
	struct {
		struct uverbs_arg to;
		size_t size;
		u8 data[16];
	} reply;
	void *output;
	struct ib_prefetch *prefetch;
};

/* A try that fails with -EFAULT must have added every buffer that it may have touched. */
static inline void uverbs_syscall_add_buffer(struct uverbs_syscall *sys, void __user *ptr,
					     size_t len, bool writable)
{
	if (!WARN_ON_ONCE(sys->num_buffers == ARRAY_SIZE(sys->buffers)))
		sys->buffers[sys->num_buffers++] = (struct uverbs_buffer){ ptr, len, writable };
}

/* One try of a verb. @count is that of a write(). */
typedef int uverbs_try_fn(struct uverbs_syscall *sys, void __user *request, size_t count);

int uverbs_syscall_run(struct uverbs_context *ctx, uverbs_try_fn *try, void __user *request,
		       size_t count);
struct ib_umem *uverbs_syscall_pin(struct uverbs_context *ctx, u64 addr, u64 length, bool writable);
void uverbs_prefetch_later(struct uverbs_context *ctx, struct ib_prefetch *prefetch);

/* ioctl.c and legacy.c */
uverbs_try_fn uverbs_try_ioctl, uverbs_try_write;

#endif
