// SPDX-License-Identifier: GPL-2.0
/* Output in Prometheus's text format. A figure that cannot be had is left out. */
#include <inttypes.h>

#include "rdmastat.h"

/* A sample's line is made by start(), any number of label() and finish(). */
static void label_after(const char *before, const char *name, const char *value)
{
	printf("%s%s=\"", before, name);
	for (const char *at = printable(value); *at; at++)
		printf(*at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
	putchar('"');
}

static void label(const char *name, const char *value)
{
	label_after(",", name, value);
}

static void start(const char *metric, const struct device *device, const struct port *port)
{
	fputs(metric, stdout);
	label_after("{", "device", device->name);
	if (port)
		label("port", text_of("%u", port->number));
}

static void finish(uint64_t value)
{
	printf("} %" PRIu64 "\n", value);
}

static void describe(const char *metric, const char *help)
{
	printf("# HELP %s %s\n# TYPE %s %s\n", metric, help, metric,
	       strstr(metric, "_total") ? "counter" : "gauge");
}

static void print_info(const char *metric, const struct device *device, const struct port *port)
{
	start(metric, device, port);
	label("netdev", upper_netdev(port)->name);
	finish(1);
}

static void print_up(const char *metric, const struct device *device, const struct port *port)
{
	start(metric, device, port);
	finish(port->active);
}

static void print_speed(const char *metric, const struct device *device, const struct port *port)
{
	if (port->speed == UNKNOWN)
		return;
	start(metric, device, port);
	finish(port->speed / 8);
}

static void start_member(const char *metric, const struct device *device, const struct port *port,
			 const struct netdev *member)
{
	start(metric, device, port);
	if (member)
		label("member", member->name);
}

static void print_members(const char *metric, const struct device *device, const struct port *port)
{
	for_each_member(member, port) {
		start_member(metric, device, port, member);
		finish(member->active);
	}
}

static void print_member_speeds(const char *metric, const struct device *device,
				const struct port *port)
{
	for_each_member(member, port) {
		if (member->speed == UNKNOWN)
			continue;
		start_member(metric, device, port, member);
		finish(member->speed / 8);
	}
}

static void print_member_link_downs(const char *metric, const struct device *device,
				    const struct port *port)
{
	for_each_member(member, port) {
		start_member(metric, device, port, member);
		finish(member->link_downs);
	}
}

static void print_traffic(const char *metric, const struct device *device, const struct port *port,
			  const struct netdev *member)
{
	const struct traffic *traffic = member ? &member->traffic : &port->traffic;

	for (int i = 0; traffic->is_counted && i < DIRECTIONS; i++) {
		start_member(metric, device, port, member);
		label("direction", i == TX ? "tx" : "rx");
		finish(traffic->bytes[i]);
	}
}

static void print_bytes(const char *metric, const struct device *device, const struct port *port)
{
	print_traffic(metric, device, port, NULL);
}

static void print_member_bytes(const char *metric, const struct device *device,
			       const struct port *port)
{
	for_each_member(member, port)
		print_traffic(metric, device, port, member);
}

static void print_counters(const char *metric, const struct device *device, const struct port *port)
{
	for_each(counter, port->counters) {
		start(metric, device, port);
		label("counter", counter->name);
		finish(counter->value);
	}
}

static void print_refused(const char *metric, const struct device *device, const struct port *port)
{
	start(metric, device, port);
	finish(port->some_refused);
}

static const struct {
	const char *name;
	const char *help;
	void (*print)(const char *metric, const struct device *device, const struct port *port);
} port_metrics[] = {
	{ "rdma_port_info", "The port's netdev or bond.", print_info },
	{ "rdma_port_up", "Whether the port is ACTIVE.", print_up },
	{ "rdma_port_speed_bytes_per_second", "The effective speed.", print_speed },
	{ "rdma_port_member_active", "Whether a member of the bond can send.", print_members },
	{ "rdma_port_member_speed_bytes_per_second", "A member's speed.", print_member_speeds },
	{ "rdma_port_member_bytes_total", "All traffic on a member's wire.", print_member_bytes },
	{ "rdma_port_member_link_downs_total", "Losses of its link.", print_member_link_downs },
	{ "rdma_port_bytes_total", "RDMA traffic.", print_bytes },
	{ "rdma_port_counter_total", "A counter, named and scaled as in sysfs.", print_counters },
	{ "rdma_port_counters_refused", "Whether the device refused some.", print_refused },
};

static void label_owner(const struct owner *owner)
{
	label("pid", owner->pid ? text_of("%u", owner->pid) : "");
	label("name", owner->name);
}

static void print_resources(const char *metric, const struct device *device,
			    const struct owner *owner)
{
	for (int type = 0; type < RESOURCES; type++) {
		start(metric, device, NULL);
		if (owner)
			label_owner(owner);
		label("type", resource_names[type]);
		finish(owner ? owner->resources[type] : device->resources[type]);
	}
}

void prometheus_print_ports(const struct sample *sample)
{
	static const char resources[] = "rdma_resources";

	for (size_t i = 0; i < ARRAY_SIZE(port_metrics); i++) {
		describe(port_metrics[i].name, port_metrics[i].help);
		for_each(device, sample->devices)
			for_each(port, device->ports)
				port_metrics[i].print(port_metrics[i].name, device, port);
	}
	describe(resources, "The objects that exist.");
	for_each(device, sample->devices)
		print_resources(resources, device, NULL);
}

void prometheus_print_owners(const struct sample *sample)
{
	static const char resources[] = "rdma_process_resources";
	static const char registered[] = "rdma_process_registered_bytes";

	describe(resources, "The objects that a process holds.");
	for_each(device, sample->devices)
		for_each(owner, device->owners)
			print_resources(resources, device, owner);

	describe(registered, "The total length of its memory regions.");
	for_each(device, sample->devices) {
		for_each(owner, device->owners) {
			start(registered, device, NULL);
			label_owner(owner);
			finish(owner->registered_bytes);
		}
	}
}
