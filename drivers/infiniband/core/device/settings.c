// SPDX-License-Identifier: GPL-2.0
/*
 * Settings, which pass from one device of a function to the next.
 *
 * A bond's device has settings of its own, which its members keep alive. They all
 * stand for the same ports, and so share their limits: see list_cgroups().
 */
#include <linux/cleanup.h>
#include <linux/idr.h>
#include <linux/noio.h>
#include <linux/rtnetlink.h>
#include <linux/slab.h>

#include "counters/counters.h"
#include "device/cgroup.h"
#include "device/port.h"
#include "device/registry.h"
#include "device/settings.h"

static LIST_HEAD(all_settings);
static DEFINE_IDA(numbers);

static struct ib_settings *alloc_settings(void)
{
	struct ib_settings *settings = kzalloc(sizeof(*settings), GFP_KERNEL);

	lockdep_assert_held(&ib_registration_lock);
	if (!settings)
		return NULL;
	xa_init(&settings->ports);
	list_add_tail(&settings->link, &all_settings);
	return settings;
}

static void free_settings(struct ib_settings *settings)
{
	struct ib_saved_port *saved;
	unsigned long port;

	WARN_ON(settings->ibdev);
	list_del(&settings->link);
	ib_cgroup_remove(settings->cgroup);
	xa_for_each(&settings->ports, port, saved) {
		kvfree(saved->gids);
		kfree(saved);
	}
	xa_destroy(&settings->ports);
	kfree(settings);
}

/* @bond may be NULL. */
static void set_bond(struct ib_settings *member, struct ib_settings *bond)
{
	struct ib_settings *old = member->bond;

	if (bond)
		bond->num_members++;
	member->bond = bond;
	if (old && !--old->num_members)
		free_settings(old);
}

/**
 * ib_settings_create() - make the settings for the devices of a function
 *
 * Return: settings that have nothing set, or NULL.
 */
struct ib_settings *ib_settings_create(void)
{
	int number = ida_alloc(&numbers, GFP_KERNEL);
	struct ib_settings *settings;

	if (number < 0)
		return NULL;
	guard(mutex_noio)(&ib_registration_lock);
	settings = alloc_settings();
	if (settings)
		settings->number = number;
	else
		ida_free(&numbers, number);
	return settings;
}
EXPORT_SYMBOL_GPL(ib_settings_create);

/**
 * ib_settings_destroy() - forget a function that has gone for good
 * @settings: those of no registered device, be it the function's own or its bond's
 */
void ib_settings_destroy(struct ib_settings *settings)
{
	guard(mutex_noio)(&ib_registration_lock);
	ida_free(&numbers, settings->number);
	set_bond(settings, NULL);
	free_settings(settings);
}
EXPORT_SYMBOL_GPL(ib_settings_destroy);

/*
 * A name stays taken while its device is away. But a bond and its members are never
 * there together, and udev names both after the same PCI function.
 */
bool ib_settings_may_take_name(const struct ib_settings *settings, const char *name)
{
	const struct ib_settings *other;

	list_for_each_entry(other, &all_settings, link)
		if (other != settings && other != settings->bond && other->bond != settings &&
		    !strcmp(other->name, name))
			return false;
	return true;
}

static bool name_is_free(const char *name)
{
	const struct ib_settings *settings;

	list_for_each_entry(settings, &all_settings, link)
		if (!strcmp(settings->name, name))
			return false;
	return true;
}

static int take_first_name(struct ib_settings *settings, const char *prefix)
{
	char name[IB_DEVICE_NAME_MAX];
	struct ib_cgroup *cgroup;
	unsigned int number = 0;

	do {
		if (snprintf(name, sizeof(name), "%s%u", prefix, number++) >= sizeof(name))
			return -ENAMETOOLONG;
	} while (!name_is_free(name));

	strscpy(settings->name, name);
	cgroup = ib_cgroup_add(settings->name);
	if (IS_ERR(cgroup)) {
		*settings->name = '\0';
		return PTR_ERR(cgroup);
	}
	settings->cgroup = cgroup;
	return 0;
}

static bool is_bond(const struct ib_device *ibdev)
{
	return ibdev->functions[1];
}

static u32 count_members(const struct ib_device *ibdev)
{
	u32 count = 0;

	while (count < IB_MAX_BOND_MEMBERS && ibdev->functions[count])
		count++;
	return count;
}

static struct ib_settings *join_in_bond(const struct ib_device *ibdev)
{
	struct ib_settings *bond = NULL;

	for (u32 i = 0; i < count_members(ibdev); i++)
		bond = bond ?: ibdev->functions[i]->bond;
	bond = bond ?: alloc_settings();
	for (u32 i = 0; bond && i < count_members(ibdev); i++)
		set_bond(ibdev->functions[i], bond);
	return bond;
}

static void add_cgroup(struct ib_device *ibdev, const struct ib_settings *settings)
{
	if (settings && settings->cgroup)
		ibdev->cgroups[ibdev->num_cgroups++] = settings->cgroup;
}

/* Charge a bond's limits and its members' alike, so that bonding and unbonding lift none. */
static void list_cgroups(struct ib_device *ibdev)
{
	for (u32 i = 0; i < count_members(ibdev); i++)
		add_cgroup(ibdev, ibdev->functions[i]);
	add_cgroup(ibdev, ibdev->functions[0]->bond);
}

/* A namespace that is still listed has yet to give its devices back, so this needs no reference. */
static void follow_function(struct ib_settings *settings, u64 net_cookie)
{
	struct net *net;

	if (settings->net_cookie == net_cookie)
		return;
	settings->net_cookie = net_cookie;
	settings->net = NULL;
	guard(rwsem_read)(&net_rwsem);
	for_each_net(net)
		if (net->net_cookie == net_cookie && !ib_devices_are_shared())
			settings->net = net;
}

/* A bond that nobody has moved belongs to the tenant who has all of its members, if any. */
static struct net *find_net(const struct ib_device *ibdev)
{
	struct net *tenant = ibdev->functions[0]->net;

	for (u32 i = 1; i < count_members(ibdev); i++)
		if (ibdev->functions[i]->net != tenant)
			tenant = NULL;
	return ibdev->settings->net ?: tenant ?: &init_net;
}

/* Give @ibdev its predecessor's settings, except for those of ib_settings_restore_ports(). */
int ib_settings_attach(struct ib_device *ibdev, const char *prefix)
{
	struct ib_settings *settings = ibdev->functions[0];
	int err;

	lockdep_assert_held(&ib_registration_lock);
	if (is_bond(ibdev))
		settings = join_in_bond(ibdev);
	if (!settings)
		return -ENOMEM;
	if (WARN_ON(settings->ibdev))
		return -EBUSY;
	err = *settings->name ? 0 : take_first_name(settings, prefix);
	if (err)
		return err;

	settings->ibdev = ibdev;
	ibdev->settings = settings;
	ibdev->number = ibdev->functions[0]->number;
	follow_function(settings, ibdev->net_cookie);
	ibdev->net = find_net(ibdev);
	strscpy(ibdev->name, settings->name);
	strscpy(ibdev->node_desc, settings->node_desc);
	ibdev->adapts_cqs = !settings->has_fixed_cqs;
	list_cgroups(ibdev);
	return 0;
}

void ib_settings_detach(struct ib_device *ibdev)
{
	lockdep_assert_held(&ib_registration_lock);
	strscpy(ibdev->settings->node_desc, ibdev->node_desc);
	ibdev->settings->has_fixed_cqs = !READ_ONCE(ibdev->adapts_cqs);
	ibdev->settings->ibdev = NULL;
	ibdev->settings = NULL;
}

void ib_settings_forget_net(const struct net *net)
{
	struct ib_settings *settings;

	lockdep_assert_held(&ib_registration_lock);
	list_for_each_entry(settings, &all_settings, link)
		if (settings->net == net)
			settings->net = NULL;
}

static struct ib_saved_port *find_saved_port(struct ib_settings *settings, u32 port)
{
	struct ib_saved_port *saved = xa_load(&settings->ports, port);

	if (saved)
		return saved;
	saved = kzalloc(sizeof(*saved), GFP_KERNEL);
	if (saved && xa_insert(&settings->ports, port, saved, GFP_KERNEL)) {
		kfree(saved);
		return NULL;
	}
	return saved;
}

/* Call this once the counters have started. It also allocates, so that saving cannot fail. */
int ib_settings_restore_ports(struct ib_device *ibdev)
{
	for (u32 port = 1; ib_port_has_queues(ibdev, port); port++) {
		struct ib_saved_port *saved = find_saved_port(ibdev->settings, port);

		if (!saved)
			return -ENOMEM;
		ibdev->ports[port - 1].saved = saved;
		if (ibdev->counters && saved->has_counters) {
			counter_port(ibdev->counter_state, port)->lifespan_ms = saved->lifespan_ms;
			counter_port(ibdev->counter_state, port)->auto_mask = saved->auto_mask;
			if (ib_counters_choose(ibdev->counter_state, port, saved->enabled))
				ib_warn(ibdev, "cannot switch the optional counters on again\n");
		}
	}
	return 0;
}

/* Call this once the counters have stopped. The GID tables save themselves. */
void ib_settings_save_ports(struct ib_device *ibdev)
{
	for (u32 port = 1; ibdev->counters && port <= ibdev->num_ports; port++) {
		struct ib_saved_port *saved = ibdev->ports[port - 1].saved;

		if (!saved)
			continue;
		saved->has_counters = true;
		saved->lifespan_ms = counter_port(ibdev->counter_state, port)->lifespan_ms;
		saved->enabled = counter_port(ibdev->counter_state, port)->enabled;
		saved->auto_mask = counter_port(ibdev->counter_state, port)->auto_mask;
	}
}
