// SPDX-License-Identifier: GPL-2.0
/* Output as JSON, one document a line. A figure that cannot be had is null. */
#include <json-c/json.h>

#include "rdmastat.h"

static void put(json_object *object, const char *key, json_object *value)
{
	if (json_object_object_add(object, key, value))
		die("out of memory");
}

static json_object *put_new(json_object *object, const char *key, json_object *value)
{
	put(object, key, checked(value));
	return value;
}

static json_object *append_new(json_object *array, json_object *value)
{
	if (json_object_array_add(array, checked(value)))
		die("out of memory");
	return value;
}

static void put_name(json_object *object, const char *key, const char *name)
{
	put(object, key, name[0] ? checked(json_object_new_string(printable(name))) : NULL);
}

static void put_count(json_object *object, const char *key, uint64_t value, bool known)
{
	put(object, key, known ? checked(json_object_new_uint64(value)) : NULL);
}

static void put_figure(json_object *object, const char *key, double value)
{
	put_count(object, key, value < 0 ? 0 : (uint64_t)value, value >= 0);
}

static void put_resources(json_object *object, const uint64_t *counts)
{
	json_object *resources = put_new(object, "resources", json_object_new_object());

	for (int type = 0; type < RESOURCES; type++)
		put_count(resources, resource_names[type], counts[type], true);
}

static void put_traffic(json_object *object, const struct traffic *traffic)
{
	put_count(object, "tx_bytes", traffic->bytes[TX], traffic->is_counted);
	put_count(object, "rx_bytes", traffic->bytes[RX], traffic->is_counted);
	put_figure(object, "tx_bps", traffic->rate[TX]);
	put_figure(object, "rx_bps", traffic->rate[RX]);
}

/* A sentence of ours, whose names are printable already, or NULL */
static void put_text(json_object *object, const char *key, const char *text)
{
	put(object, key, text ? checked(json_object_new_string(text)) : NULL);
}

static void put_bond(json_object *object, const struct port *port)
{
	json_object *members;

	put_name(object, "bond", port->is_bond ? port->bond.name : "");
	members = put_new(object, "members", json_object_new_array());
	for_each_member(member, port) {
		json_object *entry = append_new(members, json_object_new_object());

		put_name(entry, "name", member->name);
		put_new(entry, "active", json_object_new_boolean(member->active));
		put_figure(entry, "speed_bps", (double)member->speed);
		put_traffic(entry, &member->traffic);
		put_count(entry, "link_downs", member->link_downs, true);
	}
}

static void put_counters(json_object *object, const struct port *port)
{
	json_object *errors = put_new(object, "errors", json_object_new_object());
	json_object *rises = put_new(object, "new_errors", json_object_new_object());
	json_object *counters = put_new(object, "counters", json_object_new_object());

	for_each(counter, port->counters) {
		struct counter faults = without_flushes(port, counter);

		if (faults.rise && is_fault(&faults))
			put_count(rises, printable(faults.name), faults.rise, true);
		put_count(counters, printable(counter->name), counter->value, true);
		if (counter->value && is_error(counter))
			put_count(errors, printable(counter->name), counter->value, true);
	}
}

static void put_notes(json_object *object, const struct port *port)
{
	json_object *notes = put_new(object, "notes", json_object_new_array());

	if (port->speed == UNKNOWN)
		append_new(notes, json_object_new_string(why_no_speed(port)));
	if (why_counters_lack(port))
		append_new(notes, json_object_new_string(why_counters_lack(port)));
}

static void fill_port(json_object *object, const struct port *port)
{
	double use = port_peak_use(port);

	put_count(object, "port", port->number, true);
	put_name(object, "state", port->state);
	put_figure(object, "speed_bps", (double)port->speed);
	put_figure(object, "netdev_speed_bps", (double)port->netdev_speed);
	put_name(object, "netdev", port->netdev.name);
	put_bond(object, port);
	put_traffic(object, &port->traffic);
	put(object, "use",
	    use < 0 ? NULL : checked(json_object_new_double_s(use, text_of("%.6f", use))));
	put_counters(object, port);
	put_notes(object, port);
	put_text(object, "why_down", why_down(port));
}

static void print_and_free(json_object *document)
{
	puts(json_object_to_json_string_ext(document, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(document);
}

void json_print_ports(const struct sample *sample)
{
	json_object *devices = checked(json_object_new_array());

	for_each(device, sample->devices) {
		json_object *ports, *object = append_new(devices, json_object_new_object());

		put_name(object, "device", device->name);
		put_resources(object, device->resources);
		ports = put_new(object, "ports", json_object_new_array());
		for_each(port, device->ports)
			fill_port(append_new(ports, json_object_new_object()), port);
	}
	print_and_free(devices);
}

void json_print_owners(const struct sample *sample)
{
	json_object *owners = checked(json_object_new_array());

	for_each(device, sample->devices) {
		for_each(owner, device->owners) {
			json_object *object = append_new(owners, json_object_new_object());

			put_name(object, "device", device->name);
			put_count(object, "pid", owner->pid, owner->pid);
			put_name(object, "name", owner->name);
			put_resources(object, owner->resources);
			put_count(object, "registered_bytes", owner->registered_bytes, true);
		}
	}
	print_and_free(owners);
}

/* @port is NULL for an event of the whole device. */
void json_print_event(const char *time, const struct device *device, const struct port *port,
		      const char *event, int64_t old_speed, const char *cause)
{
	json_object *object = checked(json_object_new_object());

	put_name(object, "time", time);
	put_name(object, "event", event);
	put_name(object, "device", device->name);
	if (port) {
		put_count(object, "port", port->number, true);
		put_name(object, "state", port->state);
		put_figure(object, "speed_bps", (double)port->speed);
		put_figure(object, "old_speed_bps", (double)old_speed);
		put_text(object, "cause", cause);
	}
	print_and_free(object);
}

void json_print_findings(const struct finding *findings, size_t count)
{
	json_object *array = checked(json_object_new_array());

	for (const struct finding *finding = findings; count--; finding++) {
		json_object *object = append_new(array, json_object_new_object());

		put_text(object, "check", finding->check);
		put_name(object, "device", finding->device ? finding->device->name : "");
		put_count(object, "port", finding->port ? finding->port->number : 0, finding->port);
		put_text(object, "cause", finding->cause);
		put_text(object, "remedy", finding->remedy);
	}
	print_and_free(array);
}
