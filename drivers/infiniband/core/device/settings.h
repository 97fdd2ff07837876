/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: what outlives a device. See <rdma/ib_settings.h>. */
#ifndef _IB_CORE_SETTINGS_H
#define _IB_CORE_SETTINGS_H

#include <linux/xarray.h>
#include <rdma/ib_device.h>
#include <rdma/ib_settings.h>

/**
 * struct ib_saved_port - a port, as it was when its device was last unregistered
 * @has_counters: the next three have been saved
 * @lifespan_ms: of its counters
 * @auto_mask: its mode of binding QPs to counter sets
 * @enabled: its optional groups of counters that were on
 * @gids: its GID table, of which only the rows' addresses still mean anything; or NULL
 */
struct ib_saved_port {
	bool has_counters;
	u32 lifespan_ms;
	u32 auto_mask;
	unsigned long enabled;
	struct ib_gid_table *gids;
};

/**
 * struct ib_settings - the settings of a function's device, or of a bond's
 * @link: in the list of all
 * @num_members: of a bond, which lasts as long as it has one
 * @bond: those of the bond that the function is in or was last in, or NULL
 * @ibdev: the device that has them now, or NULL
 * @number: see &struct ib_device; a bond has none of its own
 * @name: empty until there has been a device, and reserved from then on
 * @net: where an operator has put the device, or NULL; no reference
 * @net_cookie: that of the last device
 * @cgroup: what the rdma controller knows by @name, or NULL while that is empty
 * @node_desc: as it was when the last device was unregistered
 * @has_fixed_cqs: likewise, adaptive moderation was off
 * @ports: likewise, a &struct ib_saved_port by port number
 *
 * ib_registration_lock covers all but @ports, which is @ibdev's alone.
 */
struct ib_settings {
	struct list_head link;
	unsigned int num_members;
	struct ib_settings *bond;
	struct ib_device *ibdev;
	int number;
	char name[IB_DEVICE_NAME_MAX];
	struct net *net;
	u64 net_cookie;
	struct ib_cgroup *cgroup;
	char node_desc[IB_NODE_DESC_MAX + 1];
	bool has_fixed_cqs;
	struct xarray ports;
};

/* These need ib_registration_lock. */
int ib_settings_attach(struct ib_device *ibdev, const char *prefix);
void ib_settings_detach(struct ib_device *ibdev);
bool ib_settings_may_take_name(const struct ib_settings *settings, const char *name);
void ib_settings_forget_net(const struct net *net);

int ib_settings_restore_ports(struct ib_device *ibdev);
void ib_settings_save_ports(struct ib_device *ibdev);

#endif
