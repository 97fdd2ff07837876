// SPDX-License-Identifier: GPL-2.0
/*
 * rdmastat events. Ports and speeds speak through each device's context. That a
 * device has come or gone follows from two samples, and nldev says when to take
 * one, so notifications that are lost do no harm.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <time.h>

#include "netlink.h"

/* From Linux 6.12 and 7.0, which may be newer than our headers */
#define GROUP_NOTIFY 4
#define EVENT_SPEED_CHANGE 20

#define LOOK_AGAIN_MS 1000
#define CATCH_UP_MS 10
#define CATCH_UP_TRIES 100

struct follower {
	const struct options *options;
	struct sample sample;
	unsigned long lines;
};

static bool is_done(const struct follower *follower)
{
	return follower->options->count && follower->lines >= follower->options->count;
}

static const char *time_text(void)
{
	struct timespec time;
	char text[32];
	struct tm utc;

	clock_gettime(CLOCK_REALTIME, &time);
	strftime(text, sizeof(text), "%FT%T", gmtime_r(&time.tv_sec, &utc));
	return text_of("%s.%03ldZ", text, time.tv_nsec / 1000000);
}

/* @cause may be NULL. */
static void report_change(struct follower *follower, const struct device *device,
			  const struct port *port, const char *event, int64_t old_speed,
			  const char *cause)
{
	if (is_done(follower))
		return;
	follower->lines++;
	if (follower->options->format == FORMAT_JSON) {
		json_print_event(time_text(), device, port, event, old_speed, cause);
	} else if (port) {
		printf("%s %s/%u %s: %s, %s", time_text(), printable(device->name), port->number,
		       event, port->state,
		       port->speed == UNKNOWN ? "speed unknown" : with_prefix(port->speed, "b/s"));
		if (old_speed != UNKNOWN)
			printf(", was %s", with_prefix((double)old_speed, "b/s"));
		printf("%s%s\n", cause ? "; " : "", cause ?: "");
	} else {
		printf("%s %s %s\n", time_text(), printable(device->name), event);
	}
	flush_output();
}

static void report(struct follower *follower, const struct device *device, const struct port *port,
		   const char *event)
{
	report_change(follower, device, port, event, UNKNOWN, port ? why_down(port) : NULL);
}

static int64_t speed_given(const struct netdev *member)
{
	return member && member->active && member->speed != UNKNOWN ? member->speed : 0;
}

static bool netdevs_agree(const struct port *port, const struct port *fresh)
{
	int64_t sum = 0;

	if (!fresh->is_bond)
		return port->active == (fresh->netdev.up && fresh->netdev.carrier);
	for_each_member(member, fresh)
		sum += fresh->bond.up ? speed_given(member) : 0;
	return port->speed == UNKNOWN ? port->active == !!sum : sum == port->speed;
}

/*
 * The port as it is now, in @sample, or NULL. The netdevs may hear of a change after the RDMA
 * device, so this waits a little for them, unless the port has changed again.
 */
static struct port *read_cause(struct follower *follower, const struct device *device,
			       const struct port *port, struct sample *sample)
{
	for (int tries = 1;; tries++) {
		const struct device *same;
		struct port *fresh;

		sample_take(sample, follower->options, WITH_SPEED | KEEP_CONTEXTS);
		same = find_device(sample, device->index);
		fresh = same ? find_port(same, port->number) : NULL;
		if (!fresh || !fresh->netdev.ifindex || tries == CATCH_UP_TRIES ||
		    fresh->speed != port->speed || fresh->active != port->active ||
		    netdevs_agree(port, fresh))
			return fresh;
		sample_free(sample);
		poll(NULL, 0, CATCH_UP_MS);
	}
}

/* Such as "eth1 has no link", or NULL */
static const char *changed_members(const struct port *port, const struct port *fresh)
{
	const char *text = NULL;

	for_each_member(member, fresh) {
		const char *state = member->carrier ? "does not send" : "has no link";

		if (speed_given(member) == speed_given(find_member(port, member->ifindex)))
			continue;
		if (member->active)
			state = text_of("sends at %s", with_prefix((double)member->speed, "b/s"));
		text = text_of("%s%s%s %s", text ?: "", text ? ", " : "", printable(member->name),
			       state);
	}
	return text;
}

static void introduce(struct follower *follower, const struct device *device, const char *event)
{
	const struct port *first = device->ports.items;
	int error;

	if (!device_context(device, &error))
		warn_user("%s: cannot follow its ports, since it does not open: %s",
			  printable(device->name), strerror(error));
	else if (first->speed == UNKNOWN)
		warn_user("%s: %s", printable(device->name), why_no_speed(first));
	for_each(port, device->ports) {
		port->reported_speed = port->speed;
		report(follower, device, port, event);
	}
}

/* A change has an event on its way. So has a port that appeared, once it comes up. */
static void keep_reported(struct device *device, struct device *known)
{
	device->failed = known->failed;
	for_each(port, device->ports) {
		struct port fresh = *port, *reported = find_port(known, port->number);

		if (reported) {
			*port = *reported;
			*reported = fresh;
		}
	}
}

static void look_again(struct follower *follower, const char *arrival)
{
	struct sample earlier = follower->sample;

	sample_take(&follower->sample, follower->options, WITH_SPEED);
	for_each(device, earlier.devices)
		if (!find_device(&follower->sample, device->index))
			report(follower, device, NULL, "removed");

	for_each(device, follower->sample.devices) {
		struct device *known = find_device(&earlier, device->index);

		if (known)
			keep_reported(device, known);
		else
			introduce(follower, device, arrival);
	}
	sample_free(&earlier);
}

static void report_speed(struct follower *follower, const struct device *device, struct port *port,
			 int64_t before)
{
	struct sample sample;
	struct port *fresh = read_cause(follower, device, port, &sample);

	report_change(follower, device, port, "speed", before,
		      fresh ? changed_members(port, fresh) : NULL);
	if (fresh) {
		typeof(port->members) stale = port->members;

		port->members = fresh->members;
		fresh->members = stale;
	}
	sample_free(&sample);
}

static void report_state(struct follower *follower, const struct device *device,
			 const struct port *port)
{
	struct sample sample = {};
	const struct port *fresh = port->active ? NULL :
						  read_cause(follower, device, port, &sample);

	report_change(follower, device, port, port->active ? "up" : "down", UNKNOWN,
		      fresh ? why_down(fresh) : NULL);
	sample_free(&sample);
}

/* The event does not say which port it was, and the speed may have changed back by now. */
static void report_speeds(struct follower *follower, struct device *device)
{
	for_each(port, device->ports) {
		int64_t before = port->reported_speed;

		read_speed(device, port);
		port->reported_speed = port->speed;
		/* A device that is being removed gives no speed; its removal is reported. */
		if (port->speed != UNKNOWN && (port->speed != before || device->ports.count == 1))
			report_speed(follower, device, port, before);
	}
}

static void report_port(struct follower *follower, struct device *device,
			const struct ibv_async_event *event)
{
	for_each(port, device->ports) {
		if (port->number != (unsigned int)event->element.port_num)
			continue;
		port->active = event->event_type == IBV_EVENT_PORT_ACTIVE;
		port->state = port->active ? "ACTIVE" : "DOWN";
		read_speed(device, port);
		report_state(follower, device, port);
	}
}

/* Returns whether the context is still alive. */
static bool read_events(struct follower *follower, struct device *device)
{
	struct ibv_context *context = device_context(device, NULL);
	struct ibv_async_event event;

	while (!ibv_get_async_event(context, &event)) {
		ibv_ack_async_event(&event);
		switch ((int)event.event_type) {
		case EVENT_SPEED_CHANGE:
			report_speeds(follower, device);
			break;
		case IBV_EVENT_PORT_ACTIVE:
		case IBV_EVENT_PORT_ERR:
			report_port(follower, device, &event);
			break;
		case IBV_EVENT_DEVICE_FATAL:
			return false;
		default:
			break;
		}
	}
	return errno == EAGAIN;
}

/* A context dies when its device is removed, and also when it only fails. */
static void handle_death(struct follower *follower, uint32_t index)
{
	struct device *device;

	look_again(follower, "added");
	device = find_device(&follower->sample, index);
	if (!device)
		return;
	device->failed = true;
	report(follower, device, NULL, "failed");
}

static void drain(int fd)
{
	char byte;

	while (recv(fd, &byte, 1, MSG_DONTWAIT) >= 0 || errno == ENOBUFS)
		;
}

/* @monitor is -1 if the kernel sends no notifications. */
static void wait_and_report(struct follower *follower, int monitor)
{
	size_t count = follower->sample.devices.count;
	struct pollfd *fds = checked(calloc(count + 1, sizeof(*fds)));
	struct device *devices = follower->sample.devices.items;
	bool may_have_changed = monitor < 0 || may_hold_up_a_removal();

	for (size_t i = 0; i < count; i++) {
		const struct ibv_context *context = device_context(&devices[i], NULL);

		fds[i] = (struct pollfd){ context && !devices[i].failed ? context->async_fd : -1,
					  POLLIN };
	}
	fds[count] = (struct pollfd){ monitor, POLLIN };
	if (poll(fds, count + 1, may_have_changed ? LOOK_AGAIN_MS : -1) < 0 && errno != EINTR)
		die("cannot wait for events: %s", strerror(errno));

	if (fds[count].revents) {
		drain(monitor);
		may_have_changed = true;
	}
	for (size_t i = 0; i < count; i++) {
		if (fds[i].revents && !read_events(follower, &devices[i])) {
			/* This replaces the sample. The other descriptors will be ready again. */
			handle_death(follower, devices[i].index);
			break;
		}
	}
	if (may_have_changed)
		look_again(follower, "added");
	free(fds);
}

void follow_events(const struct options *options)
{
	struct nl_sock *sock = netlink_open(NETLINK_RDMA);
	struct follower follower = { options };
	const char *missing;
	int monitor = -1;

	/* Listen before the first look, so that no device can come between the two. */
	if (nldev_has_monitor() && !nl_socket_add_membership(sock, GROUP_NOTIFY))
		monitor = nl_socket_get_fd(sock);
	else
		warn_user("the kernel announces no devices, so they are looked for every second");

	look_again(&follower, "present");
	missing = missing_device(&follower.sample, options);
	if (missing)
		warn_user("waiting for a device named '%s'", printable(missing));
	while (!is_done(&follower))
		wait_and_report(&follower, monitor);
	sample_free(&follower.sample);
	nl_socket_free(sock);
}
