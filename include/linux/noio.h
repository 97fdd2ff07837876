/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Scopes in which no allocation waits for I/O.
 *
 * Writeback may be waiting for a storage client, and that client for a command, a reset or a
 * GID. Code on that path must not wait for writeback in turn, and neither must the holder of a
 * lock that it needs. Documentation/develop/reclaim.rst lists what is on the path.
 */
#ifndef _LINUX_NOIO_H
#define _LINUX_NOIO_H

#include <linux/cleanup.h>
#include <linux/mutex.h>
#include <linux/sched/mm.h>

/* guard(noio)(): until the scope ends, every allocation is as if with GFP_NOIO. */
DEFINE_LOCK_GUARD_0(noio, _T->flags = memalloc_noio_save(), memalloc_noio_restore(_T->flags),
		    unsigned int flags)

static inline unsigned int mutex_lock_noio(struct mutex *lock)
{
	mutex_lock(lock);
	return memalloc_noio_save();
}

static inline void mutex_unlock_noio(struct mutex *lock, unsigned int flags)
{
	memalloc_noio_restore(flags);
	mutex_unlock(lock);
}

/* guard(mutex_noio)(&lock): the same, while holding a mutex. */
DEFINE_LOCK_GUARD_1(mutex_noio, struct mutex, _T->flags = mutex_lock_noio(_T->lock),
		    mutex_unlock_noio(_T->lock, _T->flags), unsigned int flags)

#endif
