/* SPDX-License-Identifier: GPL-2.0 */
/*
 * rdmastat reads a sample of the system, from nldev, rtnetlink, sysfs and the
 * verbs, and prints it in one of three formats. A sample holds names as the
 * kernel gave them; whatever prints one passes it through printable().
 */
#ifndef RDMASTAT_H
#define RDMASTAT_H

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))
#define __printf(format_arg, first) __attribute__((__format__(__printf__, format_arg, first)))
#define __noreturn __attribute__((__noreturn__))

#define NAME_SIZE 64
#define UNKNOWN (-1)

/* An array that grows. Appending gives a zeroed item, and may move the others. */
#define DECLARE_LIST(type, name) \
	struct {                 \
		type *items;     \
		size_t count;    \
	} name
#define list_append(list) \
	((typeof((list).items))append(&(list).items, &(list).count, sizeof(*(list).items)))
/* NOLINTBEGIN(bugprone-macro-parentheses): @item is a name that this declares */
#define for_each(item, list)                             \
	for (typeof(&*(list).items) item = (list).items; \
	     item && item < (list).items + (list).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_PROMETHEUS
};

/* @devices ends with NULL; if it is empty, all are wanted. A @count of 0 is no limit. */
struct options {
	enum format format;
	double interval;
	unsigned long count;
	char **devices;
};

enum resource {
	RES_PD,
	RES_CQ,
	RES_QP,
	RES_CM_ID,
	RES_MR,
	RES_CTX,
	RES_SRQ,
	RESOURCES
};

enum direction {
	TX,
	RX,
	DIRECTIONS
};

struct counter {
	char name[NAME_SIZE];
	uint64_t value;
};

struct member {
	char name[IFNAMSIZ];
	bool active;
};

/**
 * struct port - a port at one moment; a figure that cannot be had is UNKNOWN
 * @number: from 1
 * @state: as "rdma link" names it
 * @active: the state is ACTIVE
 * @ifindex: of its netdev, or 0 if that is not in our namespace
 * @netdev: that netdev's name
 * @bond: the name of the bond that the port stands for, or ""
 * @members: of that bond
 * @speed: the effective speed in bits per second
 * @speed_error: the errno that says why @speed is unknown
 * @reported_speed: what the last line of "events" about its speed said
 * @netdev_speed: that of the bond or netdev, read only if @speed is unknown
 * @counters: the standard ones and the driver's, by name
 * @some_refused: the device would not give all of them
 * @time: when they were read, in seconds
 * @bytes: of RDMA traffic
 * @has_bytes: the device counts them
 * @rate: in bits per second, since the previous sample
 */
struct port {
	unsigned int number;
	const char *state;
	bool active;
	unsigned int ifindex;
	char netdev[IFNAMSIZ];
	char bond[IFNAMSIZ];
	DECLARE_LIST(struct member, members);
	int64_t speed;
	int speed_error;
	int64_t reported_speed;
	int64_t netdev_speed;
	DECLARE_LIST(struct counter, counters);
	bool some_refused;
	double time;
	uint64_t bytes[DIRECTIONS];
	bool has_bytes;
	double rate[DIRECTIONS];
};

/* Who holds resources: a process, the kernel (@name only), or one that we cannot see (neither) */
struct owner {
	unsigned int pid;
	char name[NAME_SIZE];
	uint64_t resources[RESOURCES];
	uint64_t registered_bytes;
};

struct device {
	uint32_t index;
	char name[NAME_SIZE];
	bool failed; /* its context has died */
	DECLARE_LIST(struct port, ports);
	uint64_t resources[RESOURCES];
	DECLARE_LIST(struct owner, owners);
};

struct sample {
	DECLARE_LIST(struct device, devices);
};

/* util.c */
__printf(1, 2) void warn_user(const char *fmt, ...);
__printf(1, 2) __noreturn void die(const char *fmt, ...);
void before_exit(void (*undo)(void));
void *checked(void *allocated);
void *append(void *items, size_t *count, size_t size);
double now(void);
void flush_output(void);
__printf(3, 4) int read_file(char *text, size_t size, const char *path_fmt, ...);

/* The strings that these give last for the next several calls. */
__printf(1, 2) const char *text_of(const char *fmt, ...);
const char *printable(const char *name);
const char *with_prefix(double value, const char *unit);

/* nldev.c. Those that give a bool give false if the device has gone. */
extern const char *const resource_names[RESOURCES];
void nldev_list_devices(struct sample *sample);
bool nldev_read_ports(struct device *device);
bool nldev_read_summary(struct device *device);
bool nldev_read_owners(struct device *device);
void nldev_read_counters(const struct device *device, struct port *port);
uint32_t nldev_driver_id(const struct device *device);
bool nldev_has_monitor(void);

/* bond.c */
void find_bonds(struct sample *sample);

/* verbs.c. A device is opened once, and stays open until a sample lacks it. */
struct ibv_context *device_context(const struct device *device, int *error);
bool may_hold_up_a_removal(void);
void close_missing_devices(const struct sample *sample);
void read_speed(const struct device *device, struct port *port);
const char *why_no_speed(const struct port *port);

enum sample_parts {
	WITH_SPEED = 1,
	WITH_COUNTERS = 2,
	WITH_SUMMARY = 4,
	WITH_OWNERS = 8
};

/* sample.c */
void sample_take(struct sample *sample, const struct options *options, unsigned int parts);
void sample_add_rates(struct sample *sample, const struct sample *earlier);
void sample_free(struct sample *sample);
struct device *find_device(const struct sample *sample, uint32_t index);
struct port *find_port(const struct device *device, unsigned int number);
const char *missing_device(const struct sample *sample, const struct options *options);
void require_devices(const struct sample *sample, const struct options *options);
const char *why_counters_lack(const struct port *port);
void add_counter(struct port *port, const char *name, uint64_t value);
bool is_error(const struct counter *counter);
double port_use(const struct port *port, enum direction direction);
double port_peak_use(const struct port *port);

/* text.c, json.c and prometheus.c */
void text_print_ports(FILE *out, const struct sample *sample);
void text_print_bars(FILE *out, const struct sample *sample, int columns);
void text_print_owners(const struct sample *sample);
void json_print_ports(const struct sample *sample);
void json_print_owners(const struct sample *sample);
void json_print_event(const char *time, const struct device *device, const struct port *port,
		      const char *event);
void prometheus_print_ports(const struct sample *sample);
void prometheus_print_owners(const struct sample *sample);

/* watch.c and events.c */
void watch(const struct options *options);
void follow_events(const struct options *options);

#endif
