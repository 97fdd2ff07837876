// SPDX-License-Identifier: GPL-2.0
/* Taking samples, and what follows from them. */
#include <dirent.h>
#include <poll.h>

#include "rdmastat.h"

/* InfiniBand counts data in words. */
#define BYTES_PER_WORD 4

const struct counter *find_counter(const struct port *port, const char *name)
{
	for_each(counter, port->counters)
		if (!strcmp(counter->name, name))
			return counter;
	return NULL;
}

/* A driver may use a standard name too; the first to come keeps it. */
void add_counter(struct port *port, const char *name, uint64_t value)
{
	struct counter *counter;

	if (find_counter(port, name))
		return;
	counter = list_append(port->counters);
	snprintf(counter->name, sizeof(counter->name), "%.*s", NAME_SIZE - 1, name);
	counter->value = value;
}

/* These are not to be had over netlink. */
static void read_standard_counters(const struct device *device, struct port *port)
{
	const char *path = text_of("/sys/class/infiniband/%s/ports/%u/counters", device->name,
				   port->number);
	DIR *dir = opendir(path);
	const struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		char text[32], *end;
		uint64_t value;

		if (entry->d_name[0] == '.')
			continue;
		read_file(text, sizeof(text), "%s/%s", path, entry->d_name);
		value = strtoull(text, &end, 10);
		if (end == text)
			port->some_refused = true;
		else
			add_counter(port, entry->d_name, value);
	}
	closedir(dir);
}

static bool take_bytes(struct port *port, const char *tx_name, const char *rx_name, int unit)
{
	const struct counter *tx = find_counter(port, tx_name), *rx = find_counter(port, rx_name);

	if (!tx || !rx)
		return false;
	port->traffic.bytes[TX] = tx->value * unit;
	port->traffic.bytes[RX] = rx->value * unit;
	return true;
}

static int compare_counters(const void *a, const void *b)
{
	return strcmp(((const struct counter *)a)->name, ((const struct counter *)b)->name);
}

/* InfiniBand's link_downed sticks at 255. The netdevs go on counting. */
static void read_netdevs(struct port *port)
{
	uint64_t link_downs = 0;

	for_each_member(member, port) {
		ethtool_read_traffic(member);
		link_downs += member->link_downs;
	}
	for_each(counter, port->counters) {
		if (strcmp(counter->name, "link_downed") != 0 || counter->value < UINT8_MAX)
			continue;
		if (!port->is_bond && port->netdev.ifindex) {
			ethtool_read_traffic(&port->netdev);
			link_downs = port->netdev.link_downs;
		}
		if (link_downs > counter->value)
			counter->value = link_downs;
	}
}

static void read_counters(const struct device *device, struct port *port)
{
	port->traffic.time = now();
	nldev_read_counters(device, port);
	read_standard_counters(device, port);
	read_netdevs(port);
	port->traffic.is_counted = take_bytes(port, "rdma_tx_bytes", "rdma_rx_bytes", 1) ||
				   take_bytes(port, "port_xmit_data", "port_rcv_data",
					      BYTES_PER_WORD);
	if (port->counters.count)
		qsort(port->counters.items, port->counters.count, sizeof(struct counter),
		      compare_counters);
}

/* The kernel first, then by pid */
static int compare_owners(const void *left, const void *right)
{
	const struct owner *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid) ?: strcmp(a->name, b->name);
}

static bool read_details(struct device *device, unsigned int parts)
{
	for_each(port, device->ports) {
		if (parts & WITH_SPEED) {
			read_speed(device, port);
			for_each_member(member, port)
				ethtool_read_link(member);
		}
		if (parts & WITH_COUNTERS)
			read_counters(device, port);
	}
	if (parts & (WITH_SUMMARY | WITH_OWNERS) && !nldev_read_summary(device))
		return false;
	/* The context that we ask for the speed with is no use of the device. */
	if (parts & WITH_SPEED && device->resources[RES_CTX] && device_context(device, NULL))
		device->resources[RES_CTX]--;
	if (parts & WITH_OWNERS && !nldev_read_owners(device))
		return false;
	if (device->owners.count)
		qsort(device->owners.items, device->owners.count, sizeof(struct owner),
		      compare_owners);
	return true;
}

/* A port answers to its device, its label, its netdev, its bond and a member that it stands for. */
static bool names_port(const char *name, const struct device *device, const struct port *port)
{
	for_each_member(member, port)
		if (!strcmp(name, member->name))
			return true;
	return *name && (!strcmp(name, device->name) || !strcmp(name, port->netdev.name) ||
			 !strcmp(name, port->bond.name) ||
			 !strcmp(name, text_of("%s/%u", device->name, port->number)));
}

static void free_port(struct port *port)
{
	free(port->members.items);
	free(port->counters.items);
}

static void keep_wanted_ports(struct device *device, const struct options *options)
{
	size_t kept = 0;

	for_each(port, device->ports) {
		bool wanted = !*options->devices;

		for (char **name = options->devices; *name; name++)
			wanted |= names_port(*name, device, port);
		if (wanted)
			device->ports.items[kept++] = *port;
		else
			free_port(port);
	}
	device->ports.count = kept;
}

static void free_device(struct device *device)
{
	for_each(port, device->ports)
		free_port(port);
	free(device->ports.items);
	free(device->owners.items);
}

/* A device that goes meanwhile is left out. */
void sample_take(struct sample *sample, const struct options *options, unsigned int parts)
{
	struct sample all = {};

	*sample = (struct sample){};
	nldev_list_devices(&all);
	for_each(device, all.devices)
		nldev_read_ports(device);
	if (parts & WITH_SPEED || *options->devices)
		find_bonds(&all);

	for_each(device, all.devices) {
		keep_wanted_ports(device, options);
		if (device->ports.count && read_details(device, parts))
			*list_append(sample->devices) = *device;
		else
			free_device(device);
	}
	free(all.devices.items);
	if (!(parts & KEEP_CONTEXTS))
		close_missing_devices(sample);
}

/* With the rates and rises over the interval, unless that is 0 */
void sample_take_twice(struct sample *sample, const struct options *options, unsigned int parts)
{
	struct sample earlier;

	sample_take(sample, options, parts);
	require_devices(sample, options);
	if (options->interval <= 0 || !sample->devices.count)
		return;
	poll(NULL, 0, (int)(options->interval * 1000) + 1);
	earlier = *sample;
	sample_take(sample, options, parts);
	sample_add_rates(sample, &earlier);
	sample_free(&earlier);
}

void sample_free(struct sample *sample)
{
	for_each(device, sample->devices)
		free_device(device);
	free(sample->devices.items);
	*sample = (struct sample){};
}

struct device *find_device(const struct sample *sample, uint32_t index)
{
	for_each(device, sample->devices)
		if (device->index == index)
			return device;
	return NULL;
}

struct port *find_port(const struct device *device, unsigned int number)
{
	for_each(port, device->ports)
		if (port->number == number)
			return port;
	return NULL;
}

/* The first name that the user gave and no device has, or NULL */
const char *missing_device(const struct sample *sample, const struct options *options)
{
	for (char **name = options->devices; *name; name++) {
		bool found = false;

		for_each(device, sample->devices)
			for_each(port, device->ports)
				found |= names_port(*name, device, port);
		if (!found)
			return *name;
	}
	return NULL;
}

void require_devices(const struct sample *sample, const struct options *options)
{
	const char *missing = missing_device(sample, options);

	if (missing)
		die("no RDMA device is named '%s'", printable(missing));
}

/* NULL if none is lacking */
const char *why_counters_lack(const struct port *port)
{
	if (port->some_refused)
		return "the device refuses some counters";
	/* A representor's port has no counters at all. */
	return port->traffic.is_counted || (port->number > 1 && !port->counters.count) ?
		       NULL :
		       "the driver counts no bytes";
}

/* A counter that has been cleared gives no rate. */
static void add_traffic(struct traffic *traffic, const struct traffic *earlier)
{
	for (int i = 0; traffic->is_counted && earlier->is_counted && i < DIRECTIONS; i++)
		if (traffic->bytes[i] >= earlier->bytes[i])
			traffic->rate[i] = 8.0 * (double)(traffic->bytes[i] - earlier->bytes[i]) /
					   (traffic->time - earlier->time);
}

static void add_rates(struct port *port, const struct port *earlier)
{
	add_traffic(&port->traffic, &earlier->traffic);
	for_each_member(member, port) {
		const struct netdev *before = find_member(earlier, member->ifindex);

		if (before)
			add_traffic(&member->traffic, &before->traffic);
	}
	for_each(counter, port->counters) {
		const struct counter *before = find_counter(earlier, counter->name);

		if (before && counter->value > before->value)
			counter->rise = counter->value - before->value;
	}
}

void sample_add_rates(struct sample *sample, const struct sample *earlier)
{
	for_each(device, sample->devices) {
		const struct device *before = find_device(earlier, device->index);

		for_each(port, device->ports)
			if (before && find_port(before, port->number))
				add_rates(port, find_port(before, port->number));
	}
}

/* The effective speed, or else the netdev's, or UNKNOWN */
int64_t port_speed(const struct port *port)
{
	return port->speed == UNKNOWN ? port->netdev_speed : port->speed;
}

/* The rate as a fraction of the speed, or UNKNOWN */
double port_use(const struct port *port, enum direction direction)
{
	int64_t speed = port_speed(port);
	double rate = port->traffic.rate[direction];

	return speed > 0 && rate >= 0 ? rate / speed : UNKNOWN;
}

/* A link is full duplex, so the busier direction says how much of it is left. */
double port_peak_use(const struct port *port)
{
	double tx = port_use(port, TX), rx = port_use(port, RX);

	return tx > rx ? tx : rx;
}
