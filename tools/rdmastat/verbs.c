// SPDX-License-Identifier: GPL-2.0
/* What only an open device tells: its effective speed, and its events. */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>

#include "rdmastat.h"

/* From the ABI of Linux 7.0. The library has had this call only since rdma-core 62. */
#define OBJECT_DEVICE 0
#define METHOD_QUERY_PORT_SPEED 7
#define ATTR_PORT_NUM 0
#define ATTR_SPEED 1
#define SPEED_UNIT 100000000

struct handle {
	uint32_t index;
	uint32_t driver_id;
	struct ibv_context *context;
	int error;
};

static DECLARE_LIST(struct handle, handles);

static void open_handle(struct handle *handle, const struct device *device)
{
	struct ibv_device **list = ibv_get_device_list(NULL);

	/* The library passes over a device that has no provider or no file under /dev. */
	handle->error = ENODEV;
	for (struct ibv_device **each = list; each && *each; each++) {
		if (ibv_get_device_index(*each) != (int)device->index)
			continue;
		handle->context = ibv_open_device(*each);
		handle->error = handle->context ? 0 : errno ?: EIO;
	}
	if (list)
		ibv_free_device_list(list);
	if (!handle->context)
		return;
	handle->driver_id = nldev_driver_id(device);
	fcntl(handle->context->async_fd, F_SETFL, O_NONBLOCK);
}

static struct handle *handle_of(const struct device *device)
{
	struct handle *added;

	for_each(handle, handles)
		if (handle->index == device->index)
			return handle;
	added = list_append(handles);
	added->index = device->index;
	open_handle(added, device);
	return added;
}

/* NULL if the device cannot be opened. @error, unless it is NULL, gets the errno. */
struct ibv_context *device_context(const struct device *device, int *error)
{
	const struct handle *handle = handle_of(device);

	if (error)
		*error = handle->error;
	return handle->context;
}

/*
 * Some drivers, such as Soft-RoCE, cannot take a context away. The removal of their
 * device waits for us to close it, and only then is it announced.
 */
bool may_hold_up_a_removal(void)
{
	for_each(handle, handles)
		if (handle->context && handle->driver_id != DRIVER_MLX5)
			return true;
	return false;
}

void close_missing_devices(const struct sample *sample)
{
	size_t kept = 0;

	for_each(handle, handles) {
		if (find_device(sample, handle->index))
			handles.items[kept++] = *handle;
		else if (handle->context)
			ibv_close_device(handle->context);
	}
	handles.count = kept;
}

static int query_speed(const struct handle *handle, uint32_t port, uint64_t *speed)
{
	struct ib_uverbs_attr attrs[] = {
		{ .attr_id = ATTR_PORT_NUM, .len = sizeof(uint64_t), .data = port },
		{ .attr_id = ATTR_SPEED, .len = sizeof(*speed), .data = (uintptr_t)speed },
	};
	struct ib_uverbs_ioctl_hdr header = {
		.length = sizeof(header) + sizeof(attrs),
		.object_id = OBJECT_DEVICE,
		.method_id = METHOD_QUERY_PORT_SPEED,
		.num_attrs = ARRAY_SIZE(attrs),
		.driver_id = handle->driver_id,
	};
	char request[sizeof(header) + sizeof(attrs)];

	memcpy(mempcpy(request, &header, sizeof(header)), attrs, sizeof(attrs));
	return ioctl(handle->context->cmd_fd, RDMA_VERBS_IOCTL, request) ? errno : 0;
}

/* sysfs may be another namespace's, where the same name is another netdev. */
static int64_t netdev_speed(const struct port *port)
{
	const char *name = upper_netdev(port)->name;
	char text[32];
	long mbps;

	if (!name[0] || read_file(text, sizeof(text), "/sys/class/net/%s/ifindex", name) ||
	    strtoul(text, NULL, 10) != if_nametoindex(name) ||
	    read_file(text, sizeof(text), "/sys/class/net/%s/speed", name))
		return UNKNOWN;
	mbps = strtol(text, NULL, 10);
	return mbps > 0 ? mbps * 1000000 : UNKNOWN;
}

void read_speed(const struct device *device, struct port *port)
{
	const struct handle *handle = handle_of(device);
	uint64_t speed = 0;

	port->speed_error = handle->error ?: query_speed(handle, port->number, &speed);
	port->speed = port->speed_error ? UNKNOWN : (int64_t)speed * SPEED_UNIT;
	if (port->speed_error)
		port->netdev_speed = netdev_speed(port);
}

const char *why_no_speed(const struct port *port)
{
	switch (port->speed_error) {
	case EPROTONOSUPPORT:
	case ENOTTY:
		return "the kernel cannot report the effective speed";
	case EOPNOTSUPP:
		return "the driver cannot report the effective speed";
	case ENODEV:
		return "the effective speed needs ib_uverbs and a libibverbs provider";
	default:
		return text_of("cannot ask for the effective speed: %s",
			       strerror(port->speed_error));
	}
}
