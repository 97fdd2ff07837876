// SPDX-License-Identifier: GPL-2.0
/* The e-switch's life, its mode and its number of VFs. */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "card.h"
#include "eswitch/bridge.h"
#include "eswitch/eswitch.h"
#include "fw/hca.h"
#include "port.h"

/* Linux 6.12's header has no name for this capability. */
#define VPORT_STATE_MAX_TX_SPEED_BIT 0x0b

/* Beyond what any card has, and within what the verbs can number as ports */
#define MAX_VFS 1024U

static void set_switchdev(struct mlx5_eswitch *eswitch, bool on)
{
	mlx5_card_begin_change(eswitch->dev);
	eswitch->switchdev = on;
	mlx5_card_commit_change(eswitch->dev);
}

static void enter_legacy(struct mlx5_eswitch *eswitch)
{
	set_switchdev(eswitch, false);
	mlx5_for_each_vport(vport, eswitch) {
		if (vport->sf_exists)
			mlx5_sf_del(priv_to_devlink(eswitch->dev), &vport->port, NULL);
		else
			mlx5_function_del_representor(vport);
	}
	mlx5_bridge_unwatch(eswitch);
}

static int enter_switchdev(struct mlx5_eswitch *eswitch)
{
	int err = mlx5_is_fenced(eswitch->dev) ? -ENXIO : mlx5_bridge_watch(eswitch);

	if (err)
		return err;
	for (u16 i = 1; i <= eswitch->num_vfs && !err; i++)
		err = mlx5_function_add_representor(&eswitch->vports[i], 0);
	if (err) {
		enter_legacy(eswitch);
		return err;
	}
	set_switchdev(eswitch, true);
	for (u16 i = 1; i <= eswitch->num_vfs; i++)
		mlx5_vf_settings_clear(&eswitch->vports[i], true);
	return 0;
}

static u16 current_mode(const struct mlx5_core_dev *dev)
{
	return mlx5_is_switchdev(dev) ? DEVLINK_ESWITCH_MODE_SWITCHDEV :
					DEVLINK_ESWITCH_MODE_LEGACY;
}

int mlx5_eswitch_get_mode(struct devlink *devlink, u16 *mode)
{
	const struct mlx5_core_dev *dev = devlink_priv(devlink);

	if (!dev->eswitch)
		return -EOPNOTSUPP;
	*mode = current_mode(dev);
	return 0;
}

int mlx5_eswitch_set_mode(struct devlink *devlink, u16 mode, struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_priv(devlink);

	if (!dev->eswitch) {
		NL_SET_ERR_MSG_MOD(extack, "This function does not manage an e-switch");
		return -EOPNOTSUPP;
	}
	if (mode > DEVLINK_ESWITCH_MODE_SWITCHDEV)
		return -EINVAL;
	if (mode == current_mode(dev))
		return 0;
	if (mode == DEVLINK_ESWITCH_MODE_SWITCHDEV)
		return enter_switchdev(dev->eswitch);
	enter_legacy(dev->eswitch);
	return 0;
}

static void drop_vfs(struct mlx5_eswitch *eswitch, u16 count)
{
	for (; count; count--) {
		mlx5_function_disable(&eswitch->vports[count]);
		mlx5_function_del_representor(&eswitch->vports[count]);
		mlx5_vf_settings_clear(&eswitch->vports[count], false);
	}
}

static void record_vfs(struct mlx5_eswitch *eswitch, u16 count)
{
	mlx5_card_begin_change(eswitch->dev);
	WRITE_ONCE(eswitch->num_vfs, count);
	atomic_set(&eswitch->vports[0].addresses_changed, 1);
	mlx5_card_commit_change(eswitch->dev);
}

/* Go from no VFs to @count, or from any number to none. Needs the devlink lock. */
int mlx5_eswitch_set_vfs(struct mlx5_eswitch *eswitch, u16 count)
{
	int err = 0;

	if (count == eswitch->num_vfs)
		return 0;
	drop_vfs(eswitch, eswitch->num_vfs);
	/* This ends a RoCE LAG, which no VF may find in place. */
	record_vfs(eswitch, count);

	for (u16 i = 1; i <= count && !err; i++) {
		err = eswitch->switchdev ? mlx5_function_add_representor(&eswitch->vports[i], 0) :
					   0;
		err = err ?: mlx5_function_enable(&eswitch->vports[i]);
	}
	if (err) {
		drop_vfs(eswitch, count);
		record_vfs(eswitch, 0);
	}
	return err;
}

/* A vport's addresses have changed, perhaps because its driver has left. Any context. */
void mlx5_eswitch_vport_changed(struct mlx5_core_dev *dev, u16 number)
{
	if (!dev->eswitch || number > dev->eswitch->total_vfs)
		return;
	atomic_set(&dev->eswitch->vports[number].addresses_changed, 1);
	mlx5_port_changed(dev);
}

/* Remove the SFs and the representors, and so their devlink ports. Needs the devlink lock. */
void mlx5_eswitch_leave_switchdev(struct mlx5_core_dev *dev)
{
	if (mlx5_is_switchdev(dev))
		enter_legacy(dev->eswitch);
}

void mlx5_eswitch_stop(struct mlx5_core_dev *dev)
{
	if (dev->eswitch)
		mlx5_eswitch_set_vfs(dev->eswitch, 0);
	mlx5_eswitch_leave_switchdev(dev);
}

void mlx5_eswitch_suspend(struct mlx5_core_dev *dev)
{
	/* On an orderly teardown, mlx5_eswitch_stop() does the work. */
	if (!dev->eswitch || !mlx5_is_fenced(dev))
		return;
	mlx5_for_each_vport(vport, dev->eswitch)
		mlx5_function_suspend(vport);
}

int mlx5_eswitch_resume(struct mlx5_core_dev *dev)
{
	if (!dev->eswitch)
		return 0;
	if (dev->eswitch->switchdev && dev->eswitch->num_vfs)
		mlx5_card_await_partner(dev);
	atomic_set(&dev->eswitch->vports[0].addresses_changed, 1);

	mlx5_for_each_vport(vport, dev->eswitch) {
		int err = mlx5_function_resume(vport);

		if (err) {
			mlx5_fence(dev, "a VF or SF cannot be restored");
			mlx5_eswitch_suspend(dev);
			return err;
		}
	}
	return 0;
}

int mlx5_eswitch_init(struct mlx5_core_dev *dev)
{
	u16 total_vfs = min_t(u32, pci_sriov_get_totalvfs(dev->info.pdev), MAX_VFS), num_vports;
	__be32 caps[mlx5_words(e_switch_cap)];
	struct mlx5_eswitch *eswitch;
	int err;

	if (dev->kind != MLX5_PF || !mlx5_flow_supported(dev, MLX5_FLOW_FDB_MISS))
		return 0;
	err = mlx5_query_caps(dev, MLX5_CAPS_ESWITCH, caps, sizeof(caps));
	if (err)
		return err;

	num_vports = 1 + total_vfs + mlx5_sf_limit(dev);
	eswitch = kvzalloc(struct_size(eswitch, vports, num_vports), GFP_KERNEL);
	if (!eswitch)
		return -ENOMEM;
	eswitch->num_vports = num_vports;
	eswitch->dev = dev;
	mutex_init(&eswitch->settings_lock);
	mlx5_vf_stats_init(eswitch);
	eswitch->total_vfs = total_vfs;
	eswitch->can_set_speed = __mlx5_get(caps, VPORT_STATE_MAX_TX_SPEED_BIT, 1);
	eswitch->can_set_guid = mlx5_get(e_switch_cap, caps, nic_vport_node_guid_modify);
	eswitch->can_set_vlan = mlx5_get(e_switch_cap, caps, vport_cvlan_strip) &&
				mlx5_get(e_switch_cap, caps, vport_cvlan_insert_if_not_exist);
	eswitch->pcie_mbps = pcie_bandwidth_available(dev->info.pdev, NULL, NULL, NULL);
	eswitch->merged = mlx5_get(e_switch_cap, caps, merged_eswitch);
	mlx5_for_each_vport(vport, eswitch) {
		vport->eswitch = eswitch;
		vport->number = vport - eswitch->vports;
		if (mlx5_vport_is_sf(vport))
			vport->number += mlx5_cap(&dev->info, sf_base_id) - total_vfs - 1;
	}
	dev->eswitch = eswitch;
	return 0;
}

void mlx5_eswitch_exit(struct mlx5_core_dev *dev)
{
	if (!dev->eswitch)
		return;
	cancel_work_sync(&dev->eswitch->vf_stats.work);
	mlx5_for_each_vport(vport, dev->eswitch)
		kfree(vport->addresses);
	kvfree(dev->eswitch);
}
