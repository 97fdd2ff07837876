// SPDX-License-Identifier: GPL-2.0
/*
 * speed-watch: print the effective speed of an RDMA device's ports, and again
 * whenever it changes.
 *
 *	cc -o speed-watch speed-watch.c -libverbs
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "port-speed.h"

static void fail(const char *what, int error)
{
	fprintf(stderr, "speed-watch: %s: %s\n", what, strerror(error));
	exit(EXIT_FAILURE);
}

static void print_speeds(struct ibv_context *context, unsigned int ports, const char *cause)
{
	for (unsigned int port = 1; port <= ports; port++) {
		uint64_t speed = 0;
		int error = query_port_speed(context, port, &speed);

		if (error)
			fail("cannot query the speed", error);
		printf("%s port %u: %g Gb/s%s\n", ibv_get_device_name(context->device), port,
		       (double)speed / 10, cause);
	}
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_device **device = list;
	struct ibv_context *context;

	if (!list)
		fail("cannot list RDMA devices", errno);
	while (*device && name && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	if (!*device)
		fail(name ?: "cannot find an RDMA device", ENODEV);

	context = ibv_open_device(*device);
	if (!context)
		fail("cannot open the device", errno);
	ibv_free_device_list(list);
	return context;
}

static void exit_with_usage(FILE *to, int status)
{
	fputs("usage: speed-watch [-1] [DEVICE]\n"
	      "Print the effective speed of DEVICE, or of the first RDMA device, and follow\n"
	      "its changes. With -1, print it once and exit.\n",
	      to);
	exit(status);
}

static void watch(struct ibv_context *context, unsigned int ports)
{
	for (;;) {
		struct ibv_async_event event;

		if (ibv_get_async_event(context, &event))
			fail("cannot read an event", errno);
		ibv_ack_async_event(&event);

		/* The event carries no speed. A query made now gives the new one. */
		if ((int)event.event_type == EVENT_DEVICE_SPEED_CHANGE)
			print_speeds(context, ports, " (DEVICE_SPEED_CHANGE)");
		else if (event.event_type == IBV_EVENT_DEVICE_FATAL)
			fail("the device went away", ENODEV);
	}
}

int main(int argc, char **argv)
{
	struct ibv_context *context;
	struct ibv_device_attr attr;
	int option, error, once = 0;

	while ((option = getopt(argc, argv, "1h")) != -1) {
		if (option != '1')
			exit_with_usage(option == 'h' ? stdout : stderr, option != 'h');
		once = 1;
	}
	if (argc - optind > 1)
		exit_with_usage(stderr, EXIT_FAILURE);

	/* Open before the first query, so that no change can fall between the two. */
	context = open_device(argv[optind]);
	error = ibv_query_device(context, &attr);
	if (error)
		fail("cannot query the device", error);

	setvbuf(stdout, NULL, _IOLBF, 0);
	print_speeds(context, attr.phys_port_cnt, "");
	if (!once)
		watch(context, attr.phys_port_cnt);
	return ibv_close_device(context);
}
