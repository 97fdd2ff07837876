/* SPDX-License-Identifier: GPL-2.0 */
/* QEMU as the cards' host. Nothing outside this directory knows its protocols. */
#ifndef MLX5SIM_QEMU_H
#define MLX5SIM_QEMU_H

#include <sys/types.h>

#include "../card.h"
#include "../loop.h"

/* Slots 4 to 30 are ours. Each card's PFs have one, and the VFs fill those after them. */
#define FIRST_PCI_SLOT 4
#define PCI_SLOTS 27
#define FUNCTIONS_PER_SLOT 8
#define MAX_PCI_FUNCTIONS (PCI_SLOTS * FUNCTIONS_PER_SLOT)

struct msi {
	u32 addr;
	u32 data;
};

struct qemu {
	struct host host;
	u64 ram_offsets[HOST_MAX_REGIONS];
	struct watch qtest;
	struct msi msis[MAX_PCI_FUNCTIONS * MSIX_VECTORS]; /* not sent yet */
	size_t num_msis;
};

/*
 * launch.c. Run the QEMU command line @argv with the cards of @sim added, and
 * serve them from the event loop.
 */
pid_t qemu_launch(struct qemu *qemu, struct sim *sim, char **argv);

/* The most VFs for each PF that find a slot, and room in the PCI window */
unsigned int qemu_max_vfs(unsigned int cards);

/* proxy.c. Serve one function to the x-pci-proxy-dev at the far end of @fd. */
void proxy_serve(struct qemu *qemu, struct function *fn, int fd);

/* qtest.c. Deliver interrupts through the qtest object at the far end of @fd. */
void qtest_attach(struct qemu *qemu, int fd);

#endif
