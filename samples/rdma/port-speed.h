/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ibv_query_port_speed() and its event, for any rdma-core. One older than 62
 * lacks the verb, but passes on the event, so there we issue the ioctl ourselves.
 */
#ifndef PORT_SPEED_H
#define PORT_SPEED_H

#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <string.h>
#include <sys/ioctl.h>

#define EVENT_DEVICE_SPEED_CHANGE 20
#define OBJECT_DEVICE 0
#define METHOD_QUERY_PORT_SPEED 7
#define ATTR_PORT_NUM 0
#define ATTR_SPEED 1
#define DRIVER_MLX5 1

/* Being weak, this is NULL where the library lacks it. */
int ibv_query_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed)
	__attribute__((weak));

static inline int ioctl_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed)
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
static inline int query_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed)
{
	return (ibv_query_port_speed ?: ioctl_port_speed)(context, port, speed);
}

#endif
