// SPDX-License-Identifier: GPL-2.0
/*
 * The far end of QEMU's x-pci-proxy-dev. QEMU sends each configuration and BAR
 * access as a message and stops the guest until we reply.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "qemu.h"

enum {
	MSG_MEMORY_MAP,
	MSG_REPLY,
	MSG_CONFIG_WRITE,
	MSG_CONFIG_READ,
	MSG_BAR_WRITE,
	MSG_BAR_READ,
	MSG_INTX,
	MSG_RESET,
};

struct memory_map {
	u64 addrs[HOST_MAX_REGIONS];
	u64 sizes[HOST_MAX_REGIONS];
	u64 offsets[HOST_MAX_REGIONS];
};

struct message {
	int type;
	size_t size;
	union {
		u64 reply;
		struct memory_map map;
		struct {
			u32 offset;
			u32 value;
			u32 len;
		} config;
		struct {
			u64 addr;
			u64 value;
			u32 len;
		} bar;
	} body;
	int fds[HOST_MAX_REGIONS];
	size_t num_fds;
};

#define HEADER_SIZE offsetof(struct message, body)

struct proxy {
	struct watch watch;
	struct qemu *qemu;
	struct function *fn;
};

static bool receive(int fd, struct message *msg)
{
	union {
		struct cmsghdr align;
		char bytes[CMSG_SPACE(sizeof(msg->fds))];
	} control;
	struct iovec iov = { msg, HEADER_SIZE };
	struct msghdr header = {
		.msg_iov = &iov,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	const struct cmsghdr *rights;

	if (recvmsg(fd, &header, MSG_WAITALL | MSG_CMSG_CLOEXEC) != HEADER_SIZE)
		return false;
	rights = CMSG_FIRSTHDR(&header);
	if (rights && rights->cmsg_type == SCM_RIGHTS) {
		msg->num_fds = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(msg->fds, CMSG_DATA(rights), msg->num_fds * sizeof(int));
	}
	if (msg->size > sizeof(msg->body))
		die("QEMU sent a message of %zu bytes", msg->size);
	return !msg->size || recv(fd, &msg->body, msg->size, MSG_WAITALL) == (ssize_t)msg->size;
}

/* QEMU repeats the map hundreds of times a boot, so touch only what changed. */
static void update_ram(struct qemu *qemu, const struct message *msg)
{
	const struct memory_map *map = &msg->body.map;

	for (size_t i = 0; i < HOST_MAX_REGIONS; i++) {
		struct host_region *ram = &qemu->host.ram[i];
		u64 size = i < msg->num_fds ? map->sizes[i] : 0;

		ram->addr = map->addrs[i];
		if (ram->size == size && qemu->ram_offsets[i] == map->offsets[i])
			continue;
		if (ram->size)
			munmap(ram->memory, ram->size);
		ram->size = size;
		qemu->ram_offsets[i] = map->offsets[i];
		if (!size)
			continue;
		ram->memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, msg->fds[i],
				   (off_t)map->offsets[i]);
		if (ram->memory == MAP_FAILED)
			die("cannot map the guest's memory: %m");
	}
}

static void reply(const struct proxy *proxy, u64 value)
{
	struct message msg = { .type = MSG_REPLY, .size = sizeof(value), .body.reply = value };

	send(proxy->watch.fd, &msg, HEADER_SIZE + msg.size, MSG_NOSIGNAL);
}

static void handle(const struct proxy *proxy, const struct message *msg)
{
	struct function *fn = proxy->fn;
	u64 bar_offset = msg->body.bar.addr;
	struct function *owner = bar_decode(fn, &bar_offset);
	u64 value = 0;

	switch (msg->type) {
	case MSG_MEMORY_MAP:
		/* Every function is sent the same maps. One order of them is enough. */
		if (fn == sim_pf(fn->card->sim, 0))
			update_ram(proxy->qemu, msg);
		return;
	case MSG_INTX:
		return;
	case MSG_CONFIG_WRITE:
		pci_config_write(fn, msg->body.config.offset, msg->body.config.len,
				 msg->body.config.value);
		break;
	case MSG_CONFIG_READ:
		value = pci_config_read(fn, msg->body.config.offset, msg->body.config.len);
		break;
	case MSG_BAR_WRITE:
		bar_write(owner, bar_offset, msg->body.bar.len, msg->body.bar.value);
		/* What is left until after the reply may wait for a core, while the guest polls. */
		if (bar_is_send_doorbell(bar_offset))
			loop_work();
		break;
	case MSG_BAR_READ:
		value = bar_read(owner, bar_offset, msg->body.bar.len);
		break;
	case MSG_RESET:
		function_reset(fn);
		break;
	default:
		die("QEMU sent a message of unknown type %d", msg->type);
	}
	reply(proxy, value);
	loop_expect_more();
}

static void proxy_readable(struct watch *watch)
{
	struct proxy *proxy = container_of(watch, struct proxy, watch);
	struct message msg = {};

	if (receive(watch->fd, &msg)) {
		handle(proxy, &msg);
	} else {
		loop_close(watch);
		free(proxy);
	}
	while (msg.num_fds)
		close(msg.fds[--msg.num_fds]);
}

void proxy_serve(struct qemu *qemu, struct function *fn, int fd)
{
	struct proxy *proxy = zalloc(sizeof(*proxy));

	proxy->qemu = qemu;
	proxy->fn = fn;
	loop_add(&proxy->watch, fd, proxy_readable);
}
