// SPDX-License-Identifier: GPL-2.0
/* The module's workqueues. */
#include <linux/array_size.h>
#include <linux/errno.h>

#include "fw/health.h"
#include "fw/pages.h"
#include "workqueue.h"

struct workqueue_struct *mlx5_pages_wq;
struct workqueue_struct *mlx5_health_wq;
struct workqueue_struct *mlx5_late_wq;
struct workqueue_struct *mlx5_sync_wq;
struct workqueue_struct *mlx5_recovery_wq;

static const struct {
	struct workqueue_struct **wq;
	const char *name;
	unsigned int flags;
} queues[] = {
	{ &mlx5_pages_wq, "mlx5_pages" },
	{ &mlx5_health_wq, "mlx5_health" },
	{ &mlx5_late_wq, "mlx5_late" },
	{ &mlx5_sync_wq, "mlx5_sync" },
	{ &mlx5_recovery_wq, "mlx5_recovery", WQ_FREEZABLE },
};

void mlx5_workqueues_destroy(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		if (*queues[i].wq)
			destroy_workqueue(*queues[i].wq);
}

int mlx5_workqueues_create(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		unsigned int flags = WQ_UNBOUND | WQ_MEM_RECLAIM | queues[i].flags;

		*queues[i].wq = alloc_workqueue("%s", flags, WQ_UNBOUND_MAX_ACTIVE, queues[i].name);
		if (!*queues[i].wq) {
			mlx5_workqueues_destroy();
			return -ENOMEM;
		}
	}
	return 0;
}
