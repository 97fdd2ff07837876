// SPDX-License-Identifier: GPL-2.0
/*
 * Many connections of rdma_cm, without QPs.
 *
 * The server accepts COUNT connections, and ends when it has been told of the end of each. The
 * client makes them all, and then either disconnects each or is killed. Any other event is a
 * failure.
 */
#include <arpa/inet.h>
#include <err.h>
#include <rdma/rdma_cma.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#define PORT 7600
#define TIMEOUT_MS 30000

/* The client has so many handshakes under way, which is well within a listener's backlog. */
#define WINDOW 256

#define must(call)                           \
	do {                                 \
		if (call)                    \
			err(1, "%s", #call); \
	} while (0)

static struct rdma_event_channel *channel;
static struct sockaddr_in server = { AF_INET };

/* A number that is used again soon would make a connection look stale. */
static struct rdma_conn_param *new_qp(void)
{
	static struct rdma_conn_param param;

	if (!param.qp_num)
		must(getrandom(&param.qp_num, sizeof(param.qp_num), 0) < 0);
	param.qp_num = param.qp_num % 0xfffff0 + 2;
	return &param;
}

static struct rdma_cm_event next_event(void)
{
	struct rdma_cm_event *event, copy;

	must(rdma_get_cm_event(channel, &event));
	copy = *event;
	rdma_ack_cm_event(event);
	if (copy.status)
		errx(1, "%s with status %d", rdma_event_str(copy.event), copy.status);
	return copy;
}

static void serve(int count)
{
	int requests = 0, ended = 0;
	struct rdma_cm_id *listener;

	must(rdma_create_id(channel, &listener, NULL, RDMA_PS_TCP));
	must(rdma_bind_addr(listener, (struct sockaddr *)&server));
	must(rdma_listen(listener, 0));
	while (ended < count) {
		struct rdma_cm_event event = next_event();

		if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
			must(rdma_accept(event.id, new_qp()));
			requests++;
		} else if (event.event == RDMA_CM_EVENT_DISCONNECTED) {
			must(rdma_disconnect(event.id));
			must(rdma_destroy_id(event.id));
			ended++;
		} else if (event.event != RDMA_CM_EVENT_ESTABLISHED) {
			errx(1, "%s", rdma_event_str(event.event));
		}
	}
	printf("accepted %d, ended %d\n", requests, ended);
}

/* Returns true if that has completed a handshake. */
static bool take_step(void)
{
	struct rdma_cm_event event = next_event();

	switch (event.event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		must(rdma_resolve_route(event.id, TIMEOUT_MS));
		return false;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		must(rdma_connect(event.id, new_qp()));
		return false;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		must(rdma_establish(event.id));
		return true;
	case RDMA_CM_EVENT_DISCONNECTED:
		must(rdma_destroy_id(event.id));
		return true;
	default:
		errx(1, "%s", rdma_event_str(event.event));
	}
}

static void start_connecting(struct rdma_cm_id **id)
{
	must(rdma_create_id(channel, id, NULL, RDMA_PS_TCP));
	must(rdma_resolve_addr(*id, NULL, (struct sockaddr *)&server, TIMEOUT_MS));
}

static void start_disconnecting(struct rdma_cm_id **id)
{
	must(rdma_disconnect(*id));
}

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void for_all(const char *what, void (*start)(struct rdma_cm_id **id),
		    struct rdma_cm_id **ids, int count)
{
	long began = now_ms();

	for (int started = 0, done = 0; done < count; done += take_step())
		while (started < count && started - done < WINDOW)
			start(&ids[started++]);
	printf("%s %d in %ld ms\n", what, count, now_ms() - began);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	int count = argc == 4 ? atoi(argv[3]) : 0;
	struct rdma_cm_id **ids;

	if (count <= 0 || !inet_aton(argv[2], &server.sin_addr) ||
	    (strcmp(argv[1], "serve") != 0 && strcmp(argv[1], "disconnect") != 0 &&
	     strcmp(argv[1], "die") != 0))
		errx(2, "usage: cm-load serve|disconnect|die ADDRESS COUNT");
	server.sin_port = htons(PORT);
	channel = rdma_create_event_channel();
	must(!channel);
	if (!strcmp(argv[1], "serve")) {
		serve(count);
		return 0;
	}

	ids = calloc(count, sizeof(struct rdma_cm_id *));
	must(!ids);
	for_all("connected", start_connecting, ids, count);
	if (!strcmp(argv[1], "die"))
		raise(SIGKILL);
	for_all("disconnected", start_disconnecting, ids, count);
	free(ids);
	return 0;
}
