/* SPDX-License-Identifier: GPL-2.0 */
/* Workqueues by their later names. Some kernels warn of the earlier forms. */
#ifndef _COMPAT_WORKQUEUE_H
#define _COMPAT_WORKQUEUE_H

#include <compat/probed.h>
#include <linux/workqueue.h>

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#endif
