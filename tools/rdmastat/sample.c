// SPDX-License-Identifier: GPL-2.0
/* Taking samples, and what follows from them. */
#include <dirent.h>

#include "rdmastat.h"

/* InfiniBand counts data in words. */
#define BYTES_PER_WORD 4

static const struct counter *find_counter(const struct port *port, const char *name)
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

/* Drivers name their own counters, so this goes by the words that they all use. */
bool is_error(const struct counter *counter)
{
	static const char *const words[] = {
		"_err", "_timeout", "discard", "downed",  "dropped", "duplicate",
		"icrc", "out_of_",  "overrun", "retrans", "retry",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strstr(counter->name, words[i]))
			return true;
	return false;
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
	port->bytes[TX] = tx->value * unit;
	port->bytes[RX] = rx->value * unit;
	return true;
}

static int compare_counters(const void *a, const void *b)
{
	return strcmp(((const struct counter *)a)->name, ((const struct counter *)b)->name);
}

static void read_counters(const struct device *device, struct port *port)
{
	port->time = now();
	nldev_read_counters(device, port);
	read_standard_counters(device, port);
	port->has_bytes = take_bytes(port, "rdma_tx_bytes", "rdma_rx_bytes", 1) ||
			  take_bytes(port, "port_xmit_data", "port_rcv_data", BYTES_PER_WORD);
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
		if (parts & WITH_SPEED)
			read_speed(device, port);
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

static bool is_wanted(const struct device *device, const struct options *options)
{
	for (char **name = options->devices; *name; name++)
		if (!strcmp(*name, device->name))
			return true;
	return !*options->devices;
}

static void free_device(struct device *device)
{
	for_each(port, device->ports) {
		free(port->members.items);
		free(port->counters.items);
	}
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
	if (parts & WITH_SPEED)
		find_bonds(&all);

	for_each(device, all.devices) {
		if (device->ports.count && is_wanted(device, options) &&
		    read_details(device, parts))
			*list_append(sample->devices) = *device;
		else
			free_device(device);
	}
	free(all.devices.items);
	close_missing_devices(sample);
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
			found |= !strcmp(*name, device->name);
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
	return port->has_bytes || (port->number > 1 && !port->counters.count) ?
		       NULL :
		       "the driver counts no bytes";
}

static void add_rates(struct port *port, const struct port *earlier)
{
	if (!port->has_bytes || !earlier->has_bytes)
		return;
	/* A counter that has been cleared gives no rate. */
	for (int i = 0; i < DIRECTIONS; i++)
		if (port->bytes[i] >= earlier->bytes[i])
			port->rate[i] = 8.0 * (double)(port->bytes[i] - earlier->bytes[i]) /
					(port->time - earlier->time);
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

/* The rate as a fraction of the speed, or UNKNOWN */
double port_use(const struct port *port, enum direction direction)
{
	int64_t speed = port->speed == UNKNOWN ? port->netdev_speed : port->speed;

	return speed > 0 && port->rate[direction] >= 0 ? port->rate[direction] / speed : UNKNOWN;
}

/* A link is full duplex, so the busier direction says how much of it is left. */
double port_peak_use(const struct port *port)
{
	double tx = port_use(port, TX), rx = port_use(port, RX);

	return tx > rx ? tx : rx;
}
