/* SPDX-License-Identifier: GPL-2.0 */
/* QEMU as the cards' host: its command line, and what it needs besides vfio-user. */
#ifndef MLX5SIM_QEMU_QEMU_H
#define MLX5SIM_QEMU_QEMU_H

#include "../vfio-user/server.h"

struct sim;

struct qemu {
	struct vu_server server;
	struct sim *sim;
	struct watch qtest;
	u64 unplaced; /* a bit for each PF whose VFs' addresses QEMU has not been told */
};

/*
 * launch.c. Run the QEMU command line @argv with the cards of @sim added, and
 * serve them from the event loop.
 */
pid_t qemu_launch(struct qemu *qemu, struct sim *sim, char **argv);

/* vf_bars.c. Place the VFs' BARs through the qtest object at the far end of @fd. */
void qtest_attach(struct qemu *qemu, int fd);

#endif
