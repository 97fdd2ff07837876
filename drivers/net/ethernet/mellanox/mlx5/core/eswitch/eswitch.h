/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A PF's e-switch, and the functions on it: VFs and subfunctions (SF).
 *
 * Requests only record what is wanted. The card's one worker then looks at that
 * and at the uplinks, and has each e-switch bring firmware's rules and vports
 * into line. So no state has two writers, and a failed step is tried again.
 */
#ifndef _MLX5_ESWITCH_H
#define _MLX5_ESWITCH_H

#include <linux/hashtable.h>
#include <linux/if_link.h>
#include <linux/mlx5/flow.h>

#include "dev.h"

/* What "ip link set ... vf" sets, besides address and link state. Zeros restrict nothing. */
struct mlx5_vf_settings {
	u16 vlan;
	u8 qos;
	bool spoofchk;
	bool trusted;
	u32 min_mbps;
	u32 max_mbps;
};

/* A vport's scheduling element, as firmware has it */
struct mlx5_vport_rate {
	bool exists;
	u32 id;
	u32 share;
	u32 max_mbps;
};

struct mlx5_vport {
	struct mlx5_eswitch *eswitch;
	u16 number; /* also the id of its function */
	atomic_t addresses_changed;

	/* Under the devlink lock */
	struct devlink_port port;
	struct mlx5_sf_device *sf_device;
	bool sf_exists;
	bool active; /* it should be enabled, which it is not during its PF's reset */

	/* Written under the card's lock too */
	bool enabled;
	struct net_device *representor;

	/* Under RTNL */
	u8 link_state; /* IFLA_VF_LINK_STATE_* */

	/* Under mlx5_eswitch.settings_lock */
	u64 mac; /* a copy of firmware's, which may be read without the lock */
	bool mac_is_set; /* by the user, so it is restored after a reset */
	struct mlx5_vf_settings settings; /* may be read without the lock too */
	bool takes_settings; /* firmware has them, in the next four */
	bool is_tagged;
	struct mlx5_fixed_tables *ingress_acl;
	struct mlx5_fixed_tables *egress_acl;
	struct mlx5_vport_rate rate;

	struct ifla_vf_stats stats; /* under mlx5_vf_stats.lock */

	/* Under the card's lock alone */
	bool paused; /* @enabled, but disabled in firmware while a LAG is made */
	u8 wanted_state; /* IFLA_VF_LINK_STATE_*, from the last snapshot */
	bool link_is_written; /* firmware has the next two */
	u8 admin_state;
	u16 speed;
	struct mlx5_uplink status; /* for the PF's RDMA device */
	bool bridge_forwards; /* its representor is a bridge port whose FDB entries we offload */
	bool promiscuous; /* its function asks for all frames */
	u32 num_addresses;
	u64 *addresses;
};

/* The egress path: how a PF's functions reach the network */
struct mlx5_egress {
	bool usable; /* the PF runs */
	struct mlx5_uplink uplink; /* the LAG, or else @own */
	struct mlx5_uplink own; /* the PF's port */
	bool bonded;
	bool multiport;
	bool in_firmware_lag; /* also while one that is no longer wanted cannot be destroyed */
	struct mlx5_core_dev *peer; /* the other PF, if the functions' frames may meet its FDB */
};

struct mlx5_vf_stats {
	struct work_struct work;
	wait_queue_head_t wait;
	spinlock_t lock; /* protects what follows, and the vports' statistics */
	bool busy;
	unsigned long asked; /* in jiffies */
};

struct mlx5_eswitch {
	struct mlx5_core_dev *dev;
	bool can_set_speed;
	bool can_set_guid;
	bool can_set_vlan;
	bool merged; /* its rules can lead to the other PF's vports */
	u32 pcie_mbps; /* what the PF's PCIe link can carry, or 0 if that is not known */
	u16 total_vfs;
	u16 num_vports;
	struct mutex settings_lock; /* held while firmware is asked for or given a vport's */
	u32 num_rates; /* vports that have a scheduling element; under that lock */
	u32 arbiter; /* their parent, if there are any */
	struct mlx5_vf_stats vf_stats;

	/* Written under both the devlink lock and the card's */
	bool switchdev;
	u16 num_vfs;

	/* Under the card's lock */
	DECLARE_HASHTABLE(rules, 8);
	struct mlx5_egress egress; /* the one that the rules were last made for */
	struct mlx5_bridge *bridge; /* valid in switchdev mode */

	struct mlx5_vport vports[] __counted_by(num_vports); /* the PF's, the VFs', the SFs' */
};

#define mlx5_for_each_vport(vport, eswitch)                   \
	for (struct mlx5_vport * (vport) = (eswitch)->vports; \
	     (vport) < (eswitch)->vports + (eswitch)->num_vports; (vport)++)

static inline bool mlx5_is_switchdev(const struct mlx5_core_dev *dev)
{
	return dev->eswitch && dev->eswitch->switchdev;
}

static inline bool mlx5_vport_is_sf(const struct mlx5_vport *vport)
{
	return vport - vport->eswitch->vports > vport->eswitch->total_vfs;
}

/* Upstream's numbering of devlink ports */
static inline u32 mlx5_port_index(const struct mlx5_core_dev *dev, u16 vport)
{
	return mlx5_cap(&dev->info, vhca_id) << 16 | vport;
}

/* eswitch.c */
int mlx5_eswitch_init(struct mlx5_core_dev *dev);
void mlx5_eswitch_exit(struct mlx5_core_dev *dev);
void mlx5_eswitch_stop(struct mlx5_core_dev *dev);
void mlx5_eswitch_leave_switchdev(struct mlx5_core_dev *dev);
int mlx5_eswitch_resume(struct mlx5_core_dev *dev);
void mlx5_eswitch_suspend(struct mlx5_core_dev *dev);
int mlx5_eswitch_get_mode(struct devlink *devlink, u16 *mode);
int mlx5_eswitch_set_mode(struct devlink *devlink, u16 mode, struct netlink_ext_ack *extack);
int mlx5_eswitch_set_vfs(struct mlx5_eswitch *eswitch, u16 count);
void mlx5_eswitch_vport_changed(struct mlx5_core_dev *dev, u16 number);

/* function.c. All need the devlink lock. */
int mlx5_function_enable(struct mlx5_vport *vport);
void mlx5_function_disable(struct mlx5_vport *vport);
int mlx5_function_add_representor(struct mlx5_vport *vport, u32 sfnum);
void mlx5_function_del_representor(struct mlx5_vport *vport);
int mlx5_function_resume(struct mlx5_vport *vport);
void mlx5_function_suspend(struct mlx5_vport *vport);

/* These need no lock. */
int mlx5_function_read_mac(struct mlx5_vport *vport);
void mlx5_function_get_mac(const struct mlx5_vport *vport, u8 *mac);
int mlx5_function_set_mac(struct mlx5_vport *vport, const u8 *mac);

/* vf.c */
int mlx5_sriov_configure(struct pci_dev *pdev, int count);
bool mlx5_has_bound_vf(const struct mlx5_core_dev *dev);
int mlx5_vf_set_mac(struct mlx5_core_dev *dev, int vf, const u8 *mac);
int mlx5_vf_set_link_state(struct mlx5_core_dev *dev, int vf, int state);
int mlx5_vf_get_config(struct mlx5_core_dev *dev, int vf, struct ifla_vf_info *info);
int mlx5_vf_get_stats(struct mlx5_core_dev *dev, int vf, struct ifla_vf_stats *stats);
int mlx5_vf_set_vlan(struct mlx5_core_dev *dev, int vf, u16 vlan, u8 qos, __be16 protocol);
int mlx5_vf_set_spoofchk(struct mlx5_core_dev *dev, int vf, bool on);
int mlx5_vf_set_trust(struct mlx5_core_dev *dev, int vf, bool on);
int mlx5_vf_set_rate(struct mlx5_core_dev *dev, int vf, int min_mbps, int max_mbps);
int mlx5_vf_settings_apply(struct mlx5_vport *vport);
void mlx5_vf_settings_withdraw(struct mlx5_vport *vport);
void mlx5_vf_settings_clear(struct mlx5_vport *vport, bool keep_rates);

/* vf_acl.c and vf_rate.c bring firmware into line with a VF's settings, under their lock. */
int mlx5_vf_write_acls(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings);
int mlx5_vf_write_rate(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings);

/* vf_stats.c */
void mlx5_vf_stats_init(struct mlx5_eswitch *eswitch);
void mlx5_vf_stats_read(struct mlx5_vport *vport, struct ifla_vf_stats *stats);

/* sf.c */
extern struct auxiliary_driver mlx5_sf_driver;
u16 mlx5_sf_limit(const struct mlx5_core_dev *dev);
int mlx5_sf_device_add(struct mlx5_vport *vport);
void mlx5_sf_device_del(struct mlx5_vport *vport);
void mlx5_sf_device_suspend(struct mlx5_vport *vport);
void mlx5_sf_device_resume(struct mlx5_vport *vport);
int mlx5_sf_enable(struct mlx5_core_dev *dev, u16 function);
int mlx5_sf_reset(struct mlx5_core_dev *sf);
int mlx5_sf_add(struct devlink *devlink, const struct devlink_port_new_attrs *attrs,
		struct netlink_ext_ack *extack, struct devlink_port **port);
int mlx5_sf_del(struct devlink *devlink, struct devlink_port *port, struct netlink_ext_ack *extack);
int mlx5_sf_get_state(struct devlink_port *port, enum devlink_port_fn_state *state,
		      enum devlink_port_fn_opstate *opstate, struct netlink_ext_ack *extack);
int mlx5_sf_set_state(struct devlink_port *port, enum devlink_port_fn_state state,
		      struct netlink_ext_ack *extack);

/* The rest is for the card's worker. The snapshots need RTNL as well. */

/* function.c */
void mlx5_eswitch_pause_vfs(struct mlx5_eswitch *eswitch);
int mlx5_eswitch_unpause_vfs(struct mlx5_eswitch *eswitch);

/* link.c */
u16 mlx5_max_tx_speed(u32 uplink_mbps, u32 pcie_mbps);
void mlx5_eswitch_snapshot_links(struct mlx5_eswitch *eswitch);
int mlx5_eswitch_sync_links(struct mlx5_eswitch *eswitch, const struct mlx5_egress *egress);
u32 mlx5_eswitch_num_ports(const struct mlx5_core_dev *dev);
u32 mlx5_eswitch_copy_ports(const struct mlx5_core_dev *dev, struct mlx5_uplink *ports);

#endif
