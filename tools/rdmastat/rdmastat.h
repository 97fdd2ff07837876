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
#define EXIT_FINDINGS 3
#define DRIVER_MLX5 1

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
	int tos; /* or UNKNOWN */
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
	uint64_t rise; /* since the previous sample */
};

struct traffic {
	bool is_counted;
	double time; /* of the reading, in seconds */
	uint64_t bytes[DIRECTIONS];
	double rate[DIRECTIONS]; /* in bits per second, since the previous sample */
};

/**
 * struct netdev - a port's netdev, its bond, or a member of that
 * @ifindex: 0 if there is no such netdev in our namespace
 * @name: or ""
 * @function: the PCI address, or ""
 * @mtu: in bytes
 * @up: the administrator has set it so
 * @carrier: it has a link
 * @has_vlans: a VLAN's netdev is on top of it
 * @bond_mode: of a bond
 * @active: a member that can send
 * @speed: in bits per second, or UNKNOWN
 * @link_downs: how often it has lost its link, which does not stop at 255
 * @traffic: all on its wire, RDMA included
 */
struct netdev {
	unsigned int ifindex;
	char name[IFNAMSIZ];
	char function[NAME_SIZE];
	unsigned int mtu;
	bool up;
	bool carrier;
	bool has_vlans;
	unsigned int bond_mode;
	bool active;
	int64_t speed;
	uint64_t link_downs;
	struct traffic traffic;
};

/**
 * struct port - a port at one moment; a figure that cannot be had is UNKNOWN
 * @number: from 1
 * @state: as "rdma link" names it
 * @active: the state is ACTIVE
 * @netdev: as the kernel gives it, which for a LAG is one member
 * @bond: the bond that @netdev is, or is a member of
 * @members: of that bond
 * @is_bond: the port stands for that bond, and not for @netdev alone
 * @left_out: the name of a netdev of the same card that is not in the bond, or ""
 * @speed: the effective speed in bits per second
 * @speed_error: the errno that says why @speed is unknown
 * @reported_speed: what the last line of "events" about its speed said
 * @netdev_speed: that of the bond or netdev, read only if @speed is unknown
 * @counters: the standard ones and the driver's, by name
 * @some_refused: the device would not give all of them
 * @traffic: of RDMA alone
 */
struct port {
	unsigned int number;
	const char *state;
	bool active;
	struct netdev netdev;
	struct netdev bond;
	DECLARE_LIST(struct netdev, members);
	bool is_bond;
	char left_out[IFNAMSIZ];
	int64_t speed;
	int speed_error;
	int64_t reported_speed;
	int64_t netdev_speed;
	DECLARE_LIST(struct counter, counters);
	bool some_refused;
	struct traffic traffic;
};

/* The members that send and receive for the port */
/* NOLINTBEGIN(bugprone-macro-parentheses): @member is a name that this declares */
#define for_each_member(member, port)                                        \
	for (typeof(&*(port)->members.items) member = (port)->members.items; \
	     (port)->is_bond && member < (port)->members.items + (port)->members.count; member++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const struct netdev *upper_netdev(const struct port *port)
{
	return port->is_bond ? &port->bond : &port->netdev;
}

#define PRIORITIES 8
#define DSCPS 64

/* @priority_of has UNKNOWN for a DSCP without an entry. */
struct dcb {
	uint8_t pfc; /* a bit for each priority */
	bool trusts_dscp;
	int priority_of[DSCPS];
};

/* What keeps a port slow or dead. @device and @port are NULL for what is the host's. */
struct finding {
	const struct device *device;
	const struct port *port;
	const char *check;
	const char *cause;
	const char *remedy;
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
const char *quoted(const char *name);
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
bool is_same_card(const struct netdev *a, const struct netdev *b);
const struct netdev *find_member(const struct port *port, unsigned int ifindex);
const char *why_down(const struct port *port);

/* ethtool.c and dcb.c. What a netdev does not tell stays as it is, or zero. */
void ethtool_read_link(struct netdev *netdev);
void ethtool_read_traffic(struct netdev *netdev);
void dcb_read(const struct netdev *netdev, struct dcb *dcb);

/* errors.c */
bool is_error(const struct counter *counter);
bool is_fault(const struct counter *counter);
struct counter without_flushes(const struct port *port, const struct counter *counter);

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
	WITH_OWNERS = 8,
	KEEP_CONTEXTS =
		16 /* of devices that have gone, for an earlier sample that is still in use */
};

/* sample.c */
void sample_take(struct sample *sample, const struct options *options, unsigned int parts);
void sample_take_twice(struct sample *sample, const struct options *options, unsigned int parts);
void sample_add_rates(struct sample *sample, const struct sample *earlier);
void sample_free(struct sample *sample);
struct device *find_device(const struct sample *sample, uint32_t index);
struct port *find_port(const struct device *device, unsigned int number);
const char *missing_device(const struct sample *sample, const struct options *options);
void require_devices(const struct sample *sample, const struct options *options);
const char *why_counters_lack(const struct port *port);
void add_counter(struct port *port, const char *name, uint64_t value);
const struct counter *find_counter(const struct port *port, const char *name);
int64_t port_speed(const struct port *port);
double port_use(const struct port *port, enum direction direction);
double port_peak_use(const struct port *port);

/* text.c, json.c and prometheus.c */
void text_print_ports(FILE *out, const struct sample *sample);
void text_print_bars(FILE *out, const struct sample *sample, int columns);
void text_print_owners(const struct sample *sample);
void json_print_ports(const struct sample *sample);
void json_print_owners(const struct sample *sample);
void json_print_event(const char *time, const struct device *device, const struct port *port,
		      const char *event, int64_t old_speed, const char *cause);
void json_print_findings(const struct finding *findings, size_t count);
void text_print_findings(const struct finding *findings, size_t count);
void prometheus_print_ports(const struct sample *sample);
void prometheus_print_owners(const struct sample *sample);

/* watch.c, events.c and check.c */
void watch(const struct options *options);
void follow_events(const struct options *options);
void check(const struct options *options);

#endif
