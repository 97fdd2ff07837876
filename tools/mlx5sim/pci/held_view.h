/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A view of guest memory that outlasts the call that took it, which saves a copy.
 *
 * A card would have read the bytes at once. So before anything that lets the guest reuse or unmap
 * them, such as a command, a UMR or a completion in error, all held views are turned into copies.
 */
#ifndef MLX5SIM_PCI_HELD_VIEW_H
#define MLX5SIM_PCI_HELD_VIEW_H

#include <sys/queue.h>

#include "../base/util.h"

struct held_view {
	LIST_ENTRY(held_view) link;
	const u8 **bytes;
	size_t len;
	u8 *copy;
};

/* *@bytes points into guest memory, and may be pointed at a copy until the view is released. */
void view_hold(struct held_view *view, const u8 **bytes, size_t len);
void view_release(struct held_view *view);
void views_copy_all(void);

#endif
