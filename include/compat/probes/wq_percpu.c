// SPDX-License-Identifier: GPL-2.0
/* A workqueue that is not unbound must say so. */
#include <linux/workqueue.h>

static_assert(WQ_PERCPU);
