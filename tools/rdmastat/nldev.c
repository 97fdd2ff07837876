// SPDX-License-Identifier: GPL-2.0
/* What nldev, the netlink interface of RDMA devices, tells. */
#include <rdma/rdma_netlink.h>
#include <unistd.h>

#include "netlink.h"

/* From Linux 6.12, which may be newer than our headers */
#define SYS_ATTR_MONITOR_MODE 103

#define PORT_ACTIVE 4

const char *const resource_names[RESOURCES] = { "pd", "cq", "qp", "cm_id", "mr", "ctx", "srq" };

static const struct {
	int command;
	int table;
} dumps[RESOURCES] = {
	[RES_PD] = { RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD },
	[RES_CQ] = { RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ },
	[RES_QP] = { RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP },
	[RES_CM_ID] = { RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_ID },
	[RES_MR] = { RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR },
	[RES_CTX] = { RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_ATTR_RES_CTX },
	[RES_SRQ] = { RDMA_NLDEV_CMD_RES_SRQ_GET, RDMA_NLDEV_ATTR_RES_SRQ },
};

static struct nl_msg *request(int command, int flags, const struct device *device)
{
	struct nl_msg *msg =
		checked(nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags));

	if (device)
		nla_put_u32(msg, RDMA_NLDEV_ATTR_DEV_INDEX, device->index);
	return msg;
}

static int ask(struct nl_msg *msg, reply_fn *each, void *data)
{
	static struct nl_sock *sock;

	if (!sock)
		sock = netlink_open(NETLINK_RDMA);
	return netlink_ask(sock, msg, each, data);
}

static struct nlattr *find(struct nlmsghdr *reply, int type)
{
	return nlmsg_find_attr(reply, 0, type);
}

static void take_entries(struct nlmsghdr *reply, int type,
			 void (*take)(const struct nlattr *entry, void *data), void *data)
{
	const struct nlattr *table = find(reply, type);
	struct nlattr *entry;
	int left;

	if (!table)
		return;
	nla_for_each_nested(entry, table, left)
		take(entry, data);
}

static void ignore(struct nlmsghdr *reply, void *data)
{
}

/* A refusal is a failure of ours, unless the device has gone. */
static bool is_answered(int error, const struct device *device, const char *what)
{
	const char *reason;

	if (!error)
		return true;
	reason = text_of("%s", netlink_reason());
	if (ask(request(RDMA_NLDEV_CMD_GET, 0, device), ignore, NULL))
		return false;
	die("cannot read the %s of %s: %s", what, printable(device->name), reason);
}

static void take_device(struct nlmsghdr *reply, void *data)
{
	struct sample *sample = data;
	struct device *device = list_append(sample->devices);

	device->index = attr_number(find(reply, RDMA_NLDEV_ATTR_DEV_INDEX));
	attr_string(device->name, sizeof(device->name), find(reply, RDMA_NLDEV_ATTR_DEV_NAME));
}

void nldev_list_devices(struct sample *sample)
{
	if (ask(request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, NULL), take_device, sample))
		die("cannot list the RDMA devices: %s", netlink_reason());
}

static void take_port(struct nlmsghdr *reply, void *data)
{
	static const char *const states[] = { "NOP",   "DOWN",	 "INIT",
					      "ARMED", "ACTIVE", "ACTIVE_DEFER" };
	uint64_t state = attr_number(find(reply, RDMA_NLDEV_ATTR_PORT_STATE));
	struct device *device = data;
	struct port *port;

	/* An e-switch has a port for every function that there could be. */
	if (device->ports.count && state != PORT_ACTIVE && !find(reply, RDMA_NLDEV_ATTR_NDEV_INDEX))
		return;
	port = list_append(device->ports);
	port->number = attr_number(find(reply, RDMA_NLDEV_ATTR_PORT_INDEX));
	port->state = state < ARRAY_SIZE(states) ? states[state] : "UNKNOWN";
	port->active = state == PORT_ACTIVE;
	port->netdev.ifindex = attr_number(find(reply, RDMA_NLDEV_ATTR_NDEV_INDEX));
	attr_string(port->netdev.name, sizeof(port->netdev.name),
		    find(reply, RDMA_NLDEV_ATTR_NDEV_NAME));
	port->speed = UNKNOWN;
	port->netdev_speed = UNKNOWN;
	port->traffic.rate[TX] = UNKNOWN;
	port->traffic.rate[RX] = UNKNOWN;
}

bool nldev_read_ports(struct device *device)
{
	return is_answered(ask(request(RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP, device), take_port,
			       device),
			   device, "ports");
}

static void take_count(const struct nlattr *entry, void *data)
{
	const struct nlattr *count = attr_find(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
	struct device *device = data;
	char name[NAME_SIZE];

	attr_string(name, sizeof(name), attr_find(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME));
	for (int type = 0; type < RESOURCES; type++)
		if (!strcmp(name, resource_names[type]))
			device->resources[type] = attr_number(count);
}

static void take_summary(struct nlmsghdr *reply, void *device)
{
	take_entries(reply, RDMA_NLDEV_ATTR_RES_SUMMARY, take_count, device);
}

bool nldev_read_summary(struct device *device)
{
	return is_answered(ask(request(RDMA_NLDEV_CMD_RES_GET, 0, device), take_summary, device),
			   device, "resource counts");
}

/* @last is where the previous resource's owner is, which is often the next one's too. */
struct census {
	struct device *device;
	enum resource type;
	size_t last;
};

static struct owner *find_owner(struct census *census, const struct owner *wanted)
{
	struct device *device = census->device;
	struct owner *owner;

	for (size_t i = 0; i < device->owners.count; i++) {
		owner = &device->owners.items[(census->last + i) % device->owners.count];
		if (owner->pid == wanted->pid && (owner->pid || !strcmp(owner->name, wanted->name)))
			return owner;
	}
	owner = list_append(device->owners);
	*owner = *wanted;
	if (owner->pid)
		read_file(owner->name, sizeof(owner->name), "/proc/%u/comm", owner->pid);
	return owner;
}

static void take_resource(const struct nlattr *entry, void *data)
{
	struct owner wanted = { attr_number(attr_find(entry, RDMA_NLDEV_ATTR_RES_PID)) };
	struct census *census = data;
	struct owner *owner;

	attr_string(wanted.name, sizeof(wanted.name),
		    attr_find(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME));
	owner = find_owner(census, &wanted);
	census->last = owner - census->device->owners.items;
	owner->resources[census->type]++;
	owner->registered_bytes += attr_number(attr_find(entry, RDMA_NLDEV_ATTR_RES_MRLEN));
}

static void take_resources(struct nlmsghdr *reply, void *data)
{
	const struct census *census = data;

	take_entries(reply, dumps[census->type].table, take_resource, data);
}

bool nldev_read_owners(struct device *device)
{
	struct census census = { device };

	for (; census.type < RESOURCES; census.type++) {
		struct nl_msg *msg;

		/* This also spares an old kernel the question about a type that it lacks. */
		if (!device->resources[census.type])
			continue;
		msg = request(dumps[census.type].command, NLM_F_DUMP, device);
		if (!is_answered(ask(msg, take_resources, &census), device, "resources"))
			return false;
	}
	return true;
}

static void take_counter(const struct nlattr *entry, void *port)
{
	char name[NAME_SIZE];

	attr_string(name, sizeof(name),
		    attr_find(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME));
	add_counter(port, name,
		    attr_number(attr_find(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE)));
}

static void take_counters(struct nlmsghdr *reply, void *port)
{
	take_entries(reply, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, take_counter, port);
}

/* A driver without counters and one whose card refuses give the same error. */
void nldev_read_counters(const struct device *device, struct port *port)
{
	struct nl_msg *msg = request(RDMA_NLDEV_CMD_STAT_GET, 0, device);

	nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, port->number);
	if (ask(msg, take_counters, port) &&
	    !access(text_of("/sys/class/infiniband/%s/ports/%u/hw_counters", device->name,
			    port->number),
		    F_OK))
		port->some_refused = true;
}

struct number_query {
	int type;
	uint64_t value;
};

static void take_number(struct nlmsghdr *reply, void *data)
{
	struct number_query *query = data;

	query->value = attr_number(find(reply, query->type));
}

/* The value of one attribute of the reply, or 0 */
static uint64_t ask_number(struct nl_msg *msg, int type)
{
	struct number_query query = { type };

	ask(msg, take_number, &query);
	return query.value;
}

uint32_t nldev_driver_id(const struct device *device)
{
	struct nl_msg *msg = request(RDMA_NLDEV_CMD_GET_CHARDEV, 0, device);

	nla_put_string(msg, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs");
	return ask_number(msg, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID);
}

bool nldev_has_monitor(void)
{
	return ask_number(request(RDMA_NLDEV_CMD_SYS_GET, 0, NULL), SYS_ATTR_MONITOR_MODE);
}
