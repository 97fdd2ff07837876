// SPDX-License-Identifier: GPL-2.0
/* What VFs and SFs have in common: being enabled, and having a devlink port and a representor. */
#include <linux/cleanup.h>
#include <linux/etherdevice.h>

#include "card.h"
#include "devlink.h"
#include "en/netdev.h"
#include "eswitch/eswitch.h"
#include "fw/pages.h"
#include "fw/vport.h"

static int enable_in_firmware(struct mlx5_vport *vport)
{
	struct mlx5_core_dev *dev = vport->eswitch->dev;
	int err = mlx5_pages_add_function(dev, vport->number, vport->eswitch->num_vports - 1);

	if (err)
		return err;
	if (mlx5_vport_is_sf(vport))
		err = mlx5_sf_enable(dev, vport->number);
	else
		err = mlx5_cmd_simple(dev, MLX5_CMD_OP_ENABLE_HCA, vport->number);
	if (err)
		mlx5_pages_del_function(dev, vport->number);
	return err;
}

/* A driver that still has the function loses it. */
static void disable_in_firmware(struct mlx5_vport *vport)
{
	mlx5_cmd_simple(vport->eswitch->dev, MLX5_CMD_OP_DISABLE_HCA, vport->number);
	mlx5_pages_del_function(vport->eswitch->dev, vport->number);
}

/* A vport that has just been enabled has lost its link, and raises no events. */
static void forget_vport_state(struct mlx5_vport *vport)
{
	vport->link_is_written = false;
	atomic_set(&vport->addresses_changed, 1);
}

/* Firmware gives a VF or SF no node GUID. It gets its MAC address, with ff:fe in the middle. */
static int write_node_guid(struct mlx5_vport *vport)
{
	u64 mac = READ_ONCE(vport->mac);
	u64 guid = (mac >> 24) << 40 | 0xfffeULL << 24 | (mac & GENMASK(23, 0));

	if (!mac || !vport->eswitch->can_set_guid)
		return 0;
	return mlx5_vport_set_node_guid(vport->eswitch->dev, vport->number, guid);
}

/* The function's link is written before this returns, so its driver finds no older one. */
int mlx5_function_enable(struct mlx5_vport *vport)
{
	struct mlx5_core_dev *dev = vport->eswitch->dev;
	int err = enable_in_firmware(vport);

	if (err)
		return err;
	err = mlx5_function_read_mac(vport) ?: write_node_guid(vport);
	err = err ?: mlx5_vf_settings_apply(vport);
	if (err) {
		mlx5_vf_settings_withdraw(vport);
		disable_in_firmware(vport);
		return err;
	}

	vport->active = true;
	mlx5_card_begin_change(dev);
	vport->enabled = true;
	forget_vport_state(vport);
	mlx5_card_commit_change(dev);
	return 0;
}

static void disable(struct mlx5_vport *vport)
{
	struct mlx5_core_dev *dev = vport->eswitch->dev;
	bool was_paused;

	if (!vport->enabled)
		return;
	mlx5_card_begin_change(dev);
	was_paused = vport->paused;
	vport->paused = false;
	vport->enabled = false;
	mlx5_card_commit_change(dev);

	if (!was_paused)
		disable_in_firmware(vport);
	mlx5_vf_settings_withdraw(vport);
}

/* To a VF's driver this is like a reset of its PF, from which it recovers by itself. */
void mlx5_eswitch_pause_vfs(struct mlx5_eswitch *eswitch)
{
	for (u16 i = 1; i <= eswitch->num_vfs; i++) {
		struct mlx5_vport *vport = &eswitch->vports[i];

		if (vport->enabled && !vport->paused) {
			disable_in_firmware(vport);
			vport->paused = true;
		}
	}
}

int mlx5_eswitch_unpause_vfs(struct mlx5_eswitch *eswitch)
{
	for (u16 i = 1; i <= eswitch->num_vfs; i++) {
		struct mlx5_vport *vport = &eswitch->vports[i];
		int err;

		if (!vport->paused)
			continue;
		err = enable_in_firmware(vport);
		if (err)
			return err;
		vport->paused = false;
		forget_vport_state(vport);
	}
	return 0;
}

void mlx5_function_disable(struct mlx5_vport *vport)
{
	vport->active = false;
	mlx5_sf_device_del(vport);
	disable(vport);
}

void mlx5_function_suspend(struct mlx5_vport *vport)
{
	mlx5_sf_device_suspend(vport);
	disable(vport);
	if (vport->representor)
		mlx5e_suspend(vport->representor);
}

int mlx5_function_read_mac(struct mlx5_vport *vport)
{
	u8 mac[ETH_ALEN];
	int err;

	guard(mutex)(&vport->eswitch->settings_lock);
	err = mlx5_vport_query_mac(vport->eswitch->dev, vport->number, mac);
	if (!err)
		WRITE_ONCE(vport->mac, ether_addr_to_u64(mac));
	return err;
}

/* Dumps of all links or all ports come here, and must not wait for this card's firmware. */
void mlx5_function_get_mac(const struct mlx5_vport *vport, u8 *mac)
{
	u64_to_ether_addr(READ_ONCE(vport->mac), mac);
}

int mlx5_function_set_mac(struct mlx5_vport *vport, const u8 *mac)
{
	int err;

	guard(mutex)(&vport->eswitch->settings_lock);
	err = mlx5_vport_set_mac(vport->eswitch->dev, vport->number, mac);
	if (err)
		return err;
	WRITE_ONCE(vport->mac, ether_addr_to_u64(mac));
	vport->mac_is_set = vport->mac != 0;
	if (vport->takes_settings && vport->settings.spoofchk)
		err = mlx5_vf_write_acls(vport, &vport->settings);
	return err ?: write_node_guid(vport);
}

static int restore_mac(struct mlx5_vport *vport)
{
	u8 mac[ETH_ALEN];

	guard(mutex)(&vport->eswitch->settings_lock);
	if (!vport->mac_is_set)
		return 0;
	mlx5_function_get_mac(vport, mac);
	return mlx5_vport_set_mac(vport->eswitch->dev, vport->number, mac);
}

/* Firmware has forgotten the function, unless it is still enabled. */
int mlx5_function_resume(struct mlx5_vport *vport)
{
	int err = 0;

	if (vport->enabled)
		return 0;
	if (vport->sf_exists)
		err = mlx5_cmd_simple(vport->eswitch->dev, MLX5_CMD_OP_ALLOC_SF, vport->number);
	err = err ?: restore_mac(vport);
	if (!err && vport->representor)
		err = mlx5e_resume(vport->representor);
	if (err || !vport->active)
		return err;
	err = mlx5_function_enable(vport);
	if (!err)
		mlx5_sf_device_resume(vport);
	return err;
}

static int get_hw_addr(struct devlink_port *port, u8 *addr, int *len,
		       struct netlink_ext_ack *extack)
{
	mlx5_function_get_mac(container_of(port, struct mlx5_vport, port), addr);
	*len = ETH_ALEN;
	return 0;
}

static int set_hw_addr(struct devlink_port *port, const u8 *addr, int len,
		       struct netlink_ext_ack *extack)
{
	return mlx5_function_set_mac(container_of(port, struct mlx5_vport, port), addr);
}

static const struct devlink_port_ops vf_ops = {
	.port_fn_hw_addr_get = get_hw_addr,
	.port_fn_hw_addr_set = set_hw_addr,
};

static const struct devlink_port_ops sf_ops = {
	.port_del = mlx5_sf_del,
	.port_fn_hw_addr_get = get_hw_addr,
	.port_fn_hw_addr_set = set_hw_addr,
	.port_fn_state_get = mlx5_sf_get_state,
	.port_fn_state_set = mlx5_sf_set_state,
};

static void set_representor(struct mlx5_vport *vport, struct net_device *netdev)
{
	mlx5_card_begin_change(vport->eswitch->dev);
	vport->representor = netdev;
	mlx5_card_commit_change(vport->eswitch->dev);
}

/* @sfnum is the user's name for an SF. */
int mlx5_function_add_representor(struct mlx5_vport *vport, u32 sfnum)
{
	struct mlx5_core_dev *dev = vport->eswitch->dev;
	u16 pf = mlx5_pf_index(dev);
	struct devlink_port *port = &vport->port;
	bool is_sf = mlx5_vport_is_sf(vport);
	struct net_device *netdev;
	int err;

	memset(port, 0, sizeof(*port));
	mlx5_devlink_set_switch_id(dev, &port->attrs);
	if (is_sf)
		devlink_port_attrs_pci_sf_set(port, 0, pf, sfnum, false);
	else
		devlink_port_attrs_pci_vf_set(port, 0, pf, vport->number - 1, false);
	err = devl_port_register_with_ops(priv_to_devlink(dev), port,
					  mlx5_port_index(dev, vport->number),
					  is_sf ? &sf_ops : &vf_ops);
	if (err)
		return err;

	netdev = mlx5e_representor_add(dev, vport->number, port);
	if (IS_ERR(netdev)) {
		devl_port_unregister(port);
		return PTR_ERR(netdev);
	}
	set_representor(vport, netdev);
	return 0;
}

void mlx5_function_del_representor(struct mlx5_vport *vport)
{
	struct net_device *netdev = vport->representor;

	if (!netdev)
		return;
	/* This makes the RDMA device let go of it. */
	set_representor(vport, NULL);
	mlx5e_representor_remove(netdev);
	devl_port_unregister(&vport->port);
}
