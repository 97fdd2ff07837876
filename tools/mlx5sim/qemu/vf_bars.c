// SPDX-License-Identifier: GPL-2.0
/*
 * A guest places the BARs of all VFs through their PF's SR-IOV capability. QEMU knows
 * nothing of that: to it, each VF is a device that answers where its own BAR register
 * says. So we write those registers, through the qtest object, which writes to any
 * address on request.
 *
 * We must never wait for QEMU here, since it may be waiting for us. So its answers
 * are thrown away unread, and what does not fit its socket is sent after them.
 */
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

#include "../base/loop.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../pci/sriov.h"
#include "qemu.h"

/* Where SeaBIOS maps the configuration space of a q35 machine */
#define ECAM_BASE 0xb0000000U

#define WRITE_SIZE sizeof("writel 0x12345678 0x12345678\n")

static_assert(MAX_CARDS * MAX_PORTS <= 64, "a PF has no bit in qemu->unplaced");

static bool send_addresses(const struct qemu *qemu, struct function *pf)
{
	char text[WRITE_SIZE * 2 * MAX_VFS];
	int len = 0;

	for_each_child(vf, pf) {
		u32 bar = ECAM_BASE + vf->pci->devfn * PCI_CFG_SPACE_EXP_SIZE + PCI_BASE_ADDRESS_0;

		if (vf->kind == VF)
			len += sprintf(text + len, "writel %#x %#x\nwritel %#x %#x\n", bar + 4,
				       (u32)(sriov_vf_address(vf) >> 32), bar,
				       (u32)sriov_vf_address(vf));
	}
	/* So short a write to a local socket is whole or nothing. */
	return send(qemu->qtest.fd, text, len, MSG_DONTWAIT | MSG_NOSIGNAL) == len;
}

static void flush(struct qemu *qemu)
{
	while (qemu->unplaced &&
	       send_addresses(qemu, sim_pf(qemu->sim, __builtin_ctzll(qemu->unplaced))))
		qemu->unplaced &= qemu->unplaced - 1;
}

static void place_vfs(struct host *host, struct function *pf)
{
	struct qemu *qemu = container_of(host, struct qemu, server.host);

	qemu->unplaced |= BIT_ULL(pf_number(pf));
	flush(qemu);
}

static void qtest_readable(struct watch *watch)
{
	char answers[4096];
	ssize_t count = recv(watch->fd, answers, sizeof(answers), MSG_DONTWAIT);

	if (count > 0)
		flush(container_of(watch, struct qemu, qtest));
	else if (!count || (errno != EAGAIN && errno != EINTR))
		loop_close(watch);
}

void qtest_attach(struct qemu *qemu, int fd)
{
	qemu->server.host.place_vfs = place_vfs;
	loop_add(&qemu->qtest, fd, qtest_readable);
}
