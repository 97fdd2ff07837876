// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "loop.h"
#include "timer.h"

static int epoll_fd = -1;
static bool stopped;

void loop_add(struct watch *watch, int fd, void (*readable)(struct watch *watch))
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = watch };

	watch->fd = fd;
	watch->readable = readable;
	if (epoll_fd < 0)
		epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (epoll_fd < 0 || epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event))
		die("cannot watch a descriptor: %m");
}

void loop_close(struct watch *watch)
{
	epoll_ctl(epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
	close(watch->fd);
	watch->fd = -1;
}

/* epoll_wait() counts in milliseconds, and firmware latency is finer than that. */
static void sleep_until(u64 deadline)
{
	struct pollfd any = { .fd = epoll_fd, .events = POLLIN };
	u64 now = time_now();
	u64 left = deadline > now ? deadline - now : 0;
	struct timespec timeout = {
		.tv_sec = (time_t)(left / NSEC_PER_SEC),
		.tv_nsec = (long)(left % NSEC_PER_SEC),
	};

	if (left)
		ppoll(&any, 1, &timeout, NULL);
}

void loop_poll(int timeout_ms)
{
	struct epoll_event events[16];
	int count = epoll_wait(epoll_fd, events, ARRAY_SIZE(events), timeout_ms);

	if (count < 0 && errno != EINTR)
		die("cannot wait for events: %m");

	for (int i = 0; i < count; i++) {
		struct watch *watch = events[i].data.ptr;

		watch->readable(watch);
	}
}

void loop_run(void)
{
	prctl(PR_SET_TIMERSLACK, 1);

	while (!stopped) {
		u64 deadline = timers_run(time_now());

		if (deadline != TIME_NEVER)
			sleep_until(deadline);
		loop_poll(deadline == TIME_NEVER ? -1 : 0);
	}
}

void loop_stop(void)
{
	stopped = true;
}
