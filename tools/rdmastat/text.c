// SPDX-License-Identifier: GPL-2.0
/* Output for people. */
#include <ctype.h>
#include <inttypes.h>
#include <wchar.h>

#include "rdmastat.h"

#define MAX_COLUMNS 16
#define MIN_BAR 10
#define AROUND_BAR sizeof("  TX []  100.0%  99.9 Gb/s")

struct cell {
	char *text;
	int width;
};

/* @align has an 'l' or an 'r' for each column. The cells come row by row. */
struct table {
	const char *align;
	DECLARE_LIST(struct cell, cells);
};

static int width_of(const char *text)
{
	int width = 0, len;
	wchar_t wide;

	for (; (len = mbtowc(&wide, text, MB_CUR_MAX)) > 0; text += len)
		width += wcwidth(wide);
	return width;
}

static void add_cell(struct table *table, const char *text)
{
	*list_append(table->cells) = (struct cell){ checked(strdup(text)), width_of(text) };
}

static void add_cells(struct table *table, const char *const *texts)
{
	while (*texts)
		add_cell(table, *texts++);
}

static void print_and_free(FILE *out, struct table *table)
{
	size_t columns = strlen(table->align), i = 0;
	int widths[MAX_COLUMNS] = {};

	for_each(cell, table->cells) {
		size_t column = i++ % columns;

		if (cell->width > widths[column])
			widths[column] = cell->width;
	}
	for_each(cell, table->cells) {
		size_t column = i++ % columns;
		bool last = column == columns - 1, right = table->align[column] == 'r';
		int padding = widths[column] - cell->width;

		fprintf(out, "%*s%s%*s%s", right ? padding : 0, "", cell->text,
			right || last ? 0 : padding, "", last ? "\n" : "  ");
		free(cell->text);
	}
	free(table->cells.items);
}

static void add_resource_headings(struct table *table)
{
	for (int type = 0; type < RESOURCES; type++) {
		char heading[NAME_SIZE] = {};

		for (size_t i = 0; resource_names[type][i]; i++)
			heading[i] = toupper(resource_names[type][i]);
		add_cell(table, heading);
	}
}

static void add_resources(struct table *table, const uint64_t *resources)
{
	for (int type = 0; type < RESOURCES; type++)
		add_cell(table, resources ? text_of("%" PRIu64, resources[type]) : "");
}

static const char *port_name(const struct device *device, const struct port *port)
{
	return text_of("%s/%u", printable(device->name), port->number);
}

static const char *speed_text(const struct port *port)
{
	if (port->speed == UNKNOWN && port->netdev_speed != UNKNOWN)
		return text_of("~%s", with_prefix(port->netdev_speed, "b/s"));
	return with_prefix(port->speed, "b/s");
}

static const char *use_text(double use)
{
	return use < 0 ? "-" : text_of("%.1f%%", 100 * use);
}

/* Such as "bond0:eth0,(eth1)" */
static void print_netdevs(FILE *out, const struct port *port)
{
	const char *separator = ":";

	fputs(printable(upper_netdev(port)->name[0] ? upper_netdev(port)->name : "-"), out);
	for_each_member(member, port) {
		fprintf(out, member->active ? "%s%s" : "%s(%s)", separator,
			printable(member->name));
		separator = ",";
	}
}

static void print_errors(FILE *out, const struct port *port)
{
	const char *separator = "";

	for_each(counter, port->counters) {
		struct counter errors = without_flushes(port, counter);

		if (!is_fault(&errors))
			continue;
		fprintf(out, "%s%s=%" PRIu64, separator, printable(errors.name), errors.value);
		if (errors.rise)
			fprintf(out, "(+%" PRIu64 ")", errors.rise);
		separator = " ";
	}
	if (!*separator)
		fputs(port->counters.count ? "none" : "-", out);
}

static void add_printed(struct table *table, void (*print)(FILE *, const struct port *),
			const struct port *port)
{
	char *text;
	size_t len;
	FILE *out = checked(open_memstream(&text, &len));

	print(out, port);
	fclose(out);
	add_cell(table, checked(text));
	free(text);
}

static void print_notes(FILE *out, const struct sample *sample)
{
	for_each(device, sample->devices) {
		for_each(port, device->ports) {
			const char *name = port_name(device, port);

			if (why_down(port))
				fprintf(out, "%s: %s\n", name, why_down(port));
			if (port->speed == UNKNOWN)
				fprintf(out, "%s: %s%s\n", name, why_no_speed(port),
					port->netdev_speed == UNKNOWN ? "" : "; ~ is the netdev's");
			if (why_counters_lack(port))
				fprintf(out, "%s: %s\n", name, why_counters_lack(port));
		}
	}
	if (!sample->devices.count)
		fputs("There is no RDMA device.\n", out);
}

static const char *member_state(const struct netdev *member)
{
	if (!member->up || !member->carrier)
		return member->up ? "no link" : "set down";
	return member->active ? "active" : "standby";
}

static void print_members(FILE *out, const struct sample *sample)
{
	struct table table = { "lllrrr" };

	for_each(device, sample->devices) {
		for_each(port, device->ports) {
			for_each_member(member, port) {
				if (!table.cells.count)
					add_cells(&table,
						  (const char *[]){ "MEMBER", "OF", "STATE",
								    "SPEED", "TX", "RX", NULL });
				add_cell(&table, printable(member->name));
				add_cell(&table, printable(port->bond.name));
				add_cell(&table, member_state(member));
				add_cell(&table, with_prefix((double)member->speed, "b/s"));
				add_cell(&table, with_prefix(member->traffic.rate[TX], "b/s"));
				add_cell(&table, with_prefix(member->traffic.rate[RX], "b/s"));
			}
		}
	}
	if (table.cells.count)
		fputc('\n', out);
	print_and_free(out, &table);
}

void text_print_ports(FILE *out, const struct sample *sample)
{
	struct table table = { "llrlrrrrrrrrrrl" };

	add_cells(&table,
		  (const char *[]){ "PORT", "STATE", "SPEED", "NETDEV", "TX", "RX", "USE", NULL });
	add_resource_headings(&table);
	add_cell(&table, "ERRORS");
	for_each(device, sample->devices) {
		for_each(port, device->ports) {
			add_cell(&table, port_name(device, port));
			add_cell(&table, port->state);
			add_cell(&table, speed_text(port));
			add_printed(&table, print_netdevs, port);
			add_cell(&table, with_prefix(port->traffic.rate[TX], "b/s"));
			add_cell(&table, with_prefix(port->traffic.rate[RX], "b/s"));
			add_cell(&table, use_text(port_peak_use(port)));
			/* They belong to the device, so only its first port has them. */
			add_resources(&table,
				      port == device->ports.items ? device->resources : NULL);
			add_printed(&table, print_errors, port);
		}
	}
	print_and_free(out, &table);
	print_notes(out, sample);
	print_members(out, sample);
}

static void print_bar(FILE *out, const struct port *port, enum direction direction, int columns)
{
	int length = columns < (int)(AROUND_BAR + MIN_BAR) ? MIN_BAR : columns - (int)AROUND_BAR;
	double use = port_use(port, direction);

	fprintf(out, "  %s [", direction == TX ? "TX" : "RX");
	/* Any traffic at all gets a mark. */
	for (int i = 0; i < length; i++)
		fputc(i < use * length ? '|' : ' ', out);
	fprintf(out, "] %7s %10s\n", use_text(use),
		with_prefix(port->traffic.rate[direction], "b/s"));
}

void text_print_bars(FILE *out, const struct sample *sample, int columns)
{
	for_each(device, sample->devices) {
		for_each(port, device->ports) {
			fprintf(out, "%s  %s  %s  ", port_name(device, port), port->state,
				speed_text(port));
			print_netdevs(out, port);
			fputc('\n', out);
			print_bar(out, port, TX, columns);
			print_bar(out, port, RX, columns);
			for_each_member(member, port)
				fprintf(out, "  %s: %s, %s, TX %s, RX %s\n",
					printable(member->name), member_state(member),
					with_prefix((double)member->speed, "b/s"),
					with_prefix(member->traffic.rate[TX], "b/s"),
					with_prefix(member->traffic.rate[RX], "b/s"));
			fputs("  errors: ", out);
			print_errors(out, port);
			fputc('\n', out);
		}
		fputs("  resources:", out);
		for (int type = 0; type < RESOURCES; type++)
			fprintf(out, " %s=%" PRIu64, resource_names[type], device->resources[type]);
		fputs("\n\n", out);
	}
	print_notes(out, sample);
}

static const char *owner_name(const struct owner *owner)
{
	if (!owner->name[0])
		return "?";
	return text_of(owner->pid ? "%s" : "[%s]", printable(owner->name));
}

void text_print_owners(const struct sample *sample)
{
	struct table table = { "lrlrrrrrrrr" };

	add_cells(&table, (const char *[]){ "DEVICE", "PID", "NAME", NULL });
	add_resource_headings(&table);
	add_cell(&table, "REGISTERED");
	for_each(device, sample->devices) {
		for_each(owner, device->owners) {
			add_cell(&table, printable(device->name));
			add_cell(&table, owner->pid ? text_of("%u", owner->pid) : "-");
			add_cell(&table, owner_name(owner));
			add_resources(&table, owner->resources);
			add_cell(&table, with_prefix((double)owner->registered_bytes, "B"));
		}
	}
	print_and_free(stdout, &table);
}

void text_print_findings(const struct finding *findings, size_t count)
{
	for (const struct finding *finding = findings; count--; finding++)
		printf("%s: %s\n    %s\n",
		       finding->port ? port_name(finding->device, finding->port) : "host",
		       finding->cause, finding->remedy);
}
