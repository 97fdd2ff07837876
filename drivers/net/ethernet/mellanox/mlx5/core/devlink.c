// SPDX-License-Identifier: GPL-2.0
/* Each function's devlink instance, with the port of its own netdev. */
#include <net/devlink.h>

#include "devlink.h"
#include "eswitch/eswitch.h"

static int reload_down(struct devlink *devlink, bool netns_change,
		       enum devlink_reload_action action, enum devlink_reload_limit limit,
		       struct netlink_ext_ack *extack)
{
	return mlx5_reload_down(devlink_priv(devlink), extack);
}

static int reload_up(struct devlink *devlink, enum devlink_reload_action action,
		     enum devlink_reload_limit limit, u32 *performed,
		     struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_priv(devlink);
	struct net *net = devlink_net(devlink);

	dev->info.net_cookie = net_eq(net, &init_net) ? 0 : net->net_cookie;
	mlx5_params_apply(dev);
	mlx5_reload_up(dev);
	*performed = BIT(action);
	return 0;
}

/* Inventories count cards by this, so VFs and SFs stay silent. */
static int get_info(struct devlink *devlink, struct devlink_info_req *req,
		    struct netlink_ext_ack *extack)
{
	const struct mlx5_core_dev *dev = devlink_priv(devlink);
	const struct mlx5_info *info = &dev->info;
	int err;

	if (dev->kind != MLX5_PF)
		return 0;
	err = devlink_info_version_fixed_put(req, DEVLINK_INFO_VERSION_GENERIC_FW_PSID,
					     info->board_id);
	if (!err)
		err = devlink_info_version_running_put(req, "fw.version", info->fw_version);
	if (!err)
		err = devlink_info_version_running_put(req, DEVLINK_INFO_VERSION_GENERIC_FW,
						       info->fw_version);
	return err;
}

const struct devlink_ops mlx5_devlink_ops = {
	.info_get = get_info,
	.reload_actions = BIT(DEVLINK_RELOAD_ACTION_DRIVER_REINIT),
	.reload_down = reload_down,
	.reload_up = reload_up,
	.eswitch_mode_get = mlx5_eswitch_get_mode,
	.eswitch_mode_set = mlx5_eswitch_set_mode,
	.port_new = mlx5_sf_add,
};

/* All the ports of a card are on one switch. */
void mlx5_devlink_set_switch_id(const struct mlx5_core_dev *dev, struct devlink_port_attrs *attrs)
{
	attrs->switch_id.id_len = sizeof(dev->info.sys_image_guid);
	put_unaligned_le64(dev->info.sys_image_guid, attrs->switch_id.id);
}

int mlx5_devlink_port_add(struct mlx5_core_dev *dev)
{
	struct devlink_port_attrs attrs = { .flavour = DEVLINK_PORT_FLAVOUR_VIRTUAL };
	u16 vport = dev->kind == MLX5_PF ? MLX5_VPORT_UPLINK : 0;

	if (dev->kind == MLX5_PF) {
		attrs.flavour = DEVLINK_PORT_FLAVOUR_PHYSICAL;
		attrs.phys.port_number = mlx5_pf_index(dev);
	}
	if (dev->eswitch)
		mlx5_devlink_set_switch_id(dev, &attrs);
	devlink_port_attrs_set(&dev->devlink_port, &attrs);
	return devl_port_register(priv_to_devlink(dev), &dev->devlink_port,
				  mlx5_port_index(dev, vport));
}

void mlx5_devlink_port_del(struct mlx5_core_dev *dev)
{
	devl_port_unregister(&dev->devlink_port);
	/* devlink expects a port that it has never seen. */
	memset(&dev->devlink_port, 0, sizeof(dev->devlink_port));
}

int mlx5_devlink_register(struct mlx5_core_dev *dev)
{
	devl_register(priv_to_devlink(dev));
	return 0;
}

void mlx5_devlink_unregister(struct mlx5_core_dev *dev)
{
	devl_unregister(priv_to_devlink(dev));
}
