// SPDX-License-Identifier: GPL-2.0
/*
 * speed-watch: print the effective speed of an RDMA device's ports, and again
 * whenever it changes.
 *
 *	cc -o speed-watch speed-watch.c -libverbs
 *
 * It builds against any rdma-core. One older than 62 lacks the verb, but passes
 * on the event, so there we issue the ioctl ourselves.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define EVENT_DEVICE_SPEED_CHANGE 20
#define OBJECT_DEVICE 0
#define METHOD_QUERY_PORT_SPEED 7
#define ATTR_PORT_NUM 0
#define ATTR_SPEED 1
#define DRIVER_MLX5 1

/* Being weak, this is NULL where the library lacks it. */
int ibv_query_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed)
	__attribute__((weak));

static int ioctl_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed)
{
	struct ib_uverbs_attr attrs[] = {
		{ .attr_id = ATTR_PORT_NUM, .len = sizeof(uint64_t), .data = port },
		{ .attr_id = ATTR_SPEED, .len = sizeof(*speed), .data = (uintptr_t)speed },
	};
	struct ib_uverbs_ioctl_hdr header = {
		.length = sizeof(header) + sizeof(attrs),
		.object_id = OBJECT_DEVICE,
		.method_id = METHOD_QUERY_PORT_SPEED,
		.num_attrs = 2,
		.driver_id = DRIVER_MLX5,
	};
	char request[sizeof(header) + sizeof(attrs)];

	memcpy(request, &header, sizeof(header));
	memcpy(request + sizeof(header), attrs, sizeof(attrs));
	return ioctl(context->cmd_fd, RDMA_VERBS_IOCTL, request) ? errno : 0;
}

/* The speed is in units of 100 Mb/s. Returns 0 or an errno. */
static int query_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed)
{
	return (ibv_query_port_speed ?: ioctl_port_speed)(context, port, speed);
}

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
