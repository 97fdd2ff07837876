// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "held_view.h"

/* Those that have no copy yet */
static LIST_HEAD(, held_view) views;

void view_hold(struct held_view *view, const u8 **bytes, size_t len)
{
	*view = (struct held_view){ .bytes = bytes, .len = len };
	LIST_INSERT_HEAD(&views, view, link);
}

void view_release(struct held_view *view)
{
	if (view->copy)
		free(view->copy);
	else
		LIST_REMOVE(view, link);
}

void views_copy_all(void)
{
	for (struct held_view *view = LIST_FIRST(&views); view; view = LIST_NEXT(view, link)) {
		view->copy = memcpy(resize_array(NULL, view->len, 1), *view->bytes, view->len);
		*view->bytes = view->copy;
	}
	LIST_INIT(&views);
}
