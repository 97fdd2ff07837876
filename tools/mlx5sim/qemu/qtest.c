// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupts. The proxy device can raise them only under KVM, but an MSI is
 * just a write to the interrupt controller, and QEMU's qtest object makes
 * writes on request.
 *
 * We must never wait for QEMU here, since it may be waiting for us. So its
 * answers are thrown away unread, and messages queue while its socket is full.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "qemu.h"

/* The guest chooses the address. Anything else would be a write to another device. */
#define MSI_WINDOW 0xfee00000
#define MSI_WINDOW_SIZE 0x100000

static void flush(struct qemu *qemu)
{
	while (qemu->num_msis) {
		char line[64];
		int len = snprintf(line, sizeof(line), "writel %#x %#x\n", qemu->msis[0].addr,
				   qemu->msis[0].data);

		/* So short a write to a local socket is whole or nothing. */
		if (send(qemu->qtest.fd, line, len, MSG_DONTWAIT | MSG_NOSIGNAL) != len)
			return;
		memmove(qemu->msis, qemu->msis + 1, --qemu->num_msis * sizeof(*qemu->msis));
	}
}

static void send_msi(struct host *host, u64 addr, u32 data)
{
	struct qemu *qemu = container_of(host, struct qemu, host);

	if (addr - MSI_WINDOW >= MSI_WINDOW_SIZE || qemu->num_msis == ARRAY_SIZE(qemu->msis))
		return;
	/* A message that is still queued serves for its repeats. */
	for (size_t i = 0; i < qemu->num_msis; i++)
		if (qemu->msis[i].addr == addr && qemu->msis[i].data == data)
			return;
	qemu->msis[qemu->num_msis++] = (struct msi){ addr, data };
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
	qemu->host.send_msi = send_msi;
	loop_add(&qemu->qtest, fd, qtest_readable);
}
