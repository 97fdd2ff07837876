// SPDX-License-Identifier: GPL-2.0
/*
 * On a socket, each frame follows its length in four big-endian bytes. The first
 * end to start listens, and serves one partner at a time. The link is up with or
 * without a partner.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "../base/loop.h"
#include "../base/timer.h"
#include "cable.h"
#include "frame.h"
#include "port.h"

#define LENGTH_SIZE 4
#define MAX_RECORD (68 << 10) /* the most that QEMU sends */
#define TAP_BATCH 64
#define RETRY_NS (200 * NSEC_PER_USEC)
#define STUCK_NS NSEC_PER_SEC

struct cable {
	struct port *port;
	cable_receive_fn *receive;
	struct watch data;
	struct watch listener;
	struct sockaddr_un addr;
	bool is_tap;

	struct timer retry;
	u64 last_progress;
	size_t out_len;
	size_t in_len;
	u8 out[4 * PORT_MAX_MTU];
	u8 in[LENGTH_SIZE + MAX_RECORD];
};

static void hang_up(struct cable *cable)
{
	loop_close(&cable->data);
	timer_stop(&cable->retry);
	cable->in_len = 0;
	cable->out_len = 0;
}

static void tap_readable(struct watch *watch)
{
	struct cable *cable = container_of(watch, struct cable, data);

	for (int i = 0; i < TAP_BATCH; i++) {
		ssize_t len = read(watch->fd, cable->in, sizeof(cable->in));

		if (len < 0) {
			if (errno != EAGAIN) {
				log_line("a TAP device went away: %m");
				hang_up(cable);
			}
			return;
		}
		cable->receive(cable->port, WHOLE_FRAME(cable->in, len));
	}
}

static bool tap_open(struct cable *cable, const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int fd;

	/* The kernel would take a name with a percent sign for a pattern. */
	errno = EINVAL;
	if (!*name || strlen(name) >= sizeof(request.ifr_name) || strchr(name, '%'))
		return false;
	memcpy(request.ifr_name, name, strlen(name) + 1);

	fd = open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	if (ioctl(fd, TUNSETIFF, &request)) {
		close(fd);
		return false;
	}
	cable->is_tap = true;
	loop_add(&cable->data, fd, tap_readable);
	return true;
}

static void socket_readable(struct watch *watch)
{
	struct cable *cable = container_of(watch, struct cable, data);
	ssize_t count = read(watch->fd, cable->in + cable->in_len,
			     sizeof(cable->in) - cable->in_len);
	const u8 *next = cable->in;

	if (count <= 0) {
		if (!count || errno != EAGAIN)
			hang_up(cable);
		return;
	}
	for (cable->in_len += count; cable->in_len >= LENGTH_SIZE;) {
		size_t len = load_be(next, LENGTH_SIZE);

		if (len > MAX_RECORD) {
			log_line("%s: hanging up on a frame of %zu bytes", cable->addr.sun_path,
				 len);
			hang_up(cable);
			return;
		}
		if (cable->in_len < LENGTH_SIZE + len)
			break;
		cable->receive(cable->port, WHOLE_FRAME(next + LENGTH_SIZE, len));
		next += LENGTH_SIZE + len;
		cable->in_len -= LENGTH_SIZE + len;
	}
	memmove(cable->in, next, cable->in_len);
}

static void listener_readable(struct watch *watch)
{
	struct cable *cable = container_of(watch, struct cable, listener);
	int fd = accept4(watch->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd < 0)
		return;
	if (cable->data.fd < 0) {
		loop_add(&cable->data, fd, socket_readable);
		return;
	}
	log_line("%s: turned away a third end", cable->addr.sun_path);
	close(fd);
}

/* Nobody listens. A socket that is there is stale, but any other file is the user's. */
static bool socket_listen(struct cable *cable, int fd)
{
	const char *path = cable->addr.sun_path;
	struct stat file;

	if (!lstat(path, &file)) {
		errno = ENOTSOCK;
		if (!S_ISSOCK(file.st_mode) || unlink(path))
			return false;
	}
	if (bind(fd, (struct sockaddr *)&cable->addr, sizeof(cable->addr)) || listen(fd, 1))
		return false;
	loop_add(&cable->listener, fd, listener_readable);
	return true;
}

static bool socket_open(struct cable *cable, const char *path)
{
	int fd;

	errno = *path ? ENAMETOOLONG : EINVAL;
	if (!*path || strlen(path) >= sizeof(cable->addr.sun_path))
		return false;
	cable->addr.sun_family = AF_UNIX;
	memcpy(cable->addr.sun_path, path, strlen(path) + 1);

	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return false;
	if (!connect(fd, (struct sockaddr *)&cable->addr, sizeof(cable->addr))) {
		loop_add(&cable->data, fd, socket_readable);
		return true;
	}
	if ((errno == ENOENT || errno == ECONNREFUSED) && socket_listen(cable, fd))
		return true;
	close(fd);
	return false;
}

/* A partner that has gone is noticed by the reading side. */
static void socket_flush(struct timer *retry)
{
	struct cable *cable = container_of(retry, struct cable, retry);
	ssize_t sent = send(cable->data.fd, cable->out, cable->out_len, MSG_NOSIGNAL);

	if (sent > 0) {
		cable->out_len -= sent;
		memmove(cable->out, cable->out + sent, cable->out_len);
		cable->last_progress = time_now();
	}
	if (cable->out_len)
		timer_start(retry, cable_is_busy(cable) ? RETRY_NS : STUCK_NS / 10, socket_flush);
	else
		timer_stop(retry);
}

bool cable_is_busy(const struct cable *cable)
{
	return cable->out_len && time_now() - cable->last_progress < STUCK_NS;
}

bool cable_send(struct cable *cable, const u8 *frame, size_t len)
{
	if (cable->data.fd < 0)
		return false;
	if (cable->is_tap)
		return write(cable->data.fd, frame, len) > 0;
	if (sizeof(cable->out) - cable->out_len < LENGTH_SIZE + len)
		return false;

	if (!cable->out_len)
		cable->last_progress = time_now();
	store_be(cable->out + cable->out_len, LENGTH_SIZE, len);
	memcpy(cable->out + cable->out_len + LENGTH_SIZE, frame, len);
	cable->out_len += LENGTH_SIZE + len;
	socket_flush(&cable->retry);
	return true;
}

struct cable *cable_open(const char *end, struct port *port, cable_receive_fn *receive)
{
	struct cable *cable = zalloc(sizeof(*cable));
	bool opened = false;

	cable->port = port;
	cable->receive = receive;
	cable->data.fd = -1;
	cable->listener.fd = -1;

	if (!strncmp(end, "tap:", strlen("tap:")))
		opened = tap_open(cable, end + strlen("tap:"));
	else if (!strncmp(end, "socket:", strlen("socket:")))
		opened = socket_open(cable, end + strlen("socket:"));
	else
		errno = EINVAL;
	if (opened)
		return cable;
	free(cable);
	return NULL;
}

void cable_close(struct cable *cable)
{
	if (cable->data.fd >= 0)
		hang_up(cable);
	if (cable->listener.fd >= 0) {
		loop_close(&cable->listener);
		unlink(cable->addr.sun_path);
	}
	free(cable);
}
