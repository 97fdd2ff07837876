/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bringing something up and down by a table of stages.
 *
 * A table is an array of structures that have the members
 *
 *	int (*start)(ARGS);
 *	void (*stop)(ARGS);
 *
 * Either may be NULL. Stages start in the table's order and stop in the reverse. A start() that
 * fails has undone its own work, and its stop() is not called.
 *
 * These are macros so that each table's functions keep their own argument types, for the
 * compiler and for control flow integrity to check. What follows the named arguments is passed
 * to each function, and so is evaluated many times.
 */
#ifndef _LINUX_STAGES_H
#define _LINUX_STAGES_H

#include <linux/array_size.h>
#include <linux/bitops.h>
#include <linux/build_bug.h>

/*
 * Start the stages whose bits are clear in the unsigned long at @started, and set those bits.
 * The first error ends the walk and is returned. Nothing is stopped.
 */
#define stages_start_missing(table, started, ...)                                \
	({                                                                       \
		int __err = 0;                                                   \
		BUILD_BUG_ON(ARRAY_SIZE(table) > BITS_PER_LONG);                 \
		for (size_t __i = 0; !__err && __i < ARRAY_SIZE(table); __i++) { \
			if (!test_bit(__i, started) && (table)[__i].start)       \
				__err = (table)[__i].start(__VA_ARGS__);         \
			if (!__err)                                              \
				__set_bit(__i, started);                         \
		}                                                                \
		__err;                                                           \
	})

/* Stop the stages whose bits are set in @mask. */
#define stages_stop_some(table, mask, ...)                          \
	do {                                                        \
		for (size_t __i = ARRAY_SIZE(table); __i--;)        \
			if (BIT(__i) & (mask) && (table)[__i].stop) \
				(table)[__i].stop(__VA_ARGS__);     \
	} while (0)

/* Start all the stages, or return an error with none started. */
#define stages_start(table, ...)                                                    \
	({                                                                          \
		unsigned long __started = 0;                                        \
		int __ret = stages_start_missing(table, &__started, ##__VA_ARGS__); \
		if (__ret)                                                          \
			stages_stop_some(table, __started, ##__VA_ARGS__);          \
		__ret;                                                              \
	})

#define stages_stop(table, ...) stages_stop_some(table, ~0UL, ##__VA_ARGS__)

#endif
