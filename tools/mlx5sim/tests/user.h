/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of what processes get from firmware: user contexts, umems and device memory. */
#ifndef MLX5SIM_TESTS_USER_H
#define MLX5SIM_TESTS_USER_H

#include "rdma.h"

#define USER_MEMORY (4 * ADAPTER_PAGE_SIZE)

/* A user context with a PD, a UAR, and a umem of USER_MEMORY bytes */
struct user {
	struct driver *drv;
	u16 uid;
	u32 pd;
	u32 uar;
	u32 umem;
	u8 *memory;
};

struct user user_create(struct driver *drv, bool raw_rights, bool writable);

/* These start a command with the user's uid. A key starts at address @offset. */
u8 *user_command(const struct user *user, u16 opcode);
void user_cq_command(const struct user *user, u64 offset);
void user_key_command(const struct user *user, u64 offset, u64 len, u8 access);

/* Offsets count from the start of device memory. The key's addresses start at 0. */
int memic_alloc(const struct driver *drv, u64 offset, u32 len);
void memic_key_command(const struct driver *drv, u64 offset, u32 len);

#endif
