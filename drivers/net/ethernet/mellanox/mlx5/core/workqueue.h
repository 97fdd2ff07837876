/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's workqueues, which all cards share.
 *
 * Writeback to remote storage may wait for any of them, so each has a rescuer thread, and its
 * workers allocate under guard(noio). A rescuer runs one worker at a time. So a worker may
 * depend on work that has yet to start only if that work's queue comes before its own here.
 */
#ifndef _MLX5_WORKQUEUE_H
#define _MLX5_WORKQUEUE_H

#include <linux/workqueue.h>

/* Firmware's page requests, for which any command may wait */
extern struct workqueue_struct *mlx5_pages_wq;

/* The health check, which ends the wait for a lost interrupt or for dead firmware */
extern struct workqueue_struct *mlx5_health_wq;

/* Answers that come after their time-out, for which mlx5_cmd_wait_settled() waits */
extern struct workqueue_struct *mlx5_late_wq;

/* What keeps the link, the LAG, the e-switch, the filters and the RDMA devices up to date */
extern struct workqueue_struct *mlx5_sync_wq;

/* The recovery of a function or of a netdev's queues. It is frozen while the system sleeps. */
extern struct workqueue_struct *mlx5_recovery_wq;

int mlx5_workqueues_create(void);
void mlx5_workqueues_destroy(void);

#endif
