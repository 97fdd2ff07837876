/* SPDX-License-Identifier: GPL-2.0 */
/* Steps for code that makes and destroys a set of objects without asserting. */
#ifndef SELFTESTS_MAKE_H
#define SELFTESTS_MAKE_H

/* Store what @call returns in @object. True if it was made. */
#define make(object, call)         \
	({                         \
		(object) = (call); \
		(object) != NULL;  \
	})

/* Destroy @object if it was made. A result other than the caller's @err adds to its @wrong. */
#define destroy(call, object) (wrong += (object) && (call)(object) != err)

#endif
