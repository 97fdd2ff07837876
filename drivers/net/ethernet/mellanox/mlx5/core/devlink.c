// SPDX-License-Identifier: GPL-2.0
/* Each function's devlink instance, with the port of its own netdev. */
#include <compat/devlink.h>

#include "devlink.h"
#include "eswitch/eswitch.h"
#include "lag/lag.h"

#define PARAM_MULTIPORT (DEVLINK_PARAM_GENERIC_ID_MAX + 1)
#define PARAM_ROCE DEVLINK_PARAM_GENERIC_ID_ENABLE_ROCE

static int reload_down(struct devlink *devlink, bool netns_change,
		       enum devlink_reload_action action, enum devlink_reload_limit limit,
		       struct netlink_ext_ack *extack)
{
	if (netns_change) {
		NL_SET_ERR_MSG_MOD(extack, "A reload cannot move the function to a namespace");
		return -EOPNOTSUPP;
	}
	return mlx5_reload_down(devlink_priv(devlink), extack);
}

static int reload_up(struct devlink *devlink, enum devlink_reload_action action,
		     enum devlink_reload_limit limit, u32 *performed,
		     struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_priv(devlink);
	union devlink_param_value roce;

	if (!devl_param_driverinit_value_get(devlink, PARAM_ROCE, &roce))
		dev->roce_disabled = !roce.vbool;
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

static int COMPAT_PARAM_GET(get_multiport, struct devlink *devlink, u32 id,
			    struct devlink_param_gset_ctx *ctx)
{
	ctx->val.vbool = mlx5_lag_wants_multiport(devlink_priv(devlink));
	return 0;
}

static int set_multiport(struct devlink *devlink, u32 id, struct devlink_param_gset_ctx *ctx,
			 struct netlink_ext_ack *extack)
{
	return mlx5_lag_set_multiport(devlink_priv(devlink), ctx->val.vbool, extack);
}

static const struct devlink_param eswitch_params[] = {
	DEVLINK_PARAM_DRIVER(PARAM_MULTIPORT, "esw_multiport", DEVLINK_PARAM_TYPE_BOOL,
			     BIT(DEVLINK_PARAM_CMODE_RUNTIME), get_multiport, set_multiport, NULL),
};

static int validate_roce(struct devlink *devlink, u32 id, COMPAT_PARAM_VALUE(value),
			 struct netlink_ext_ack *extack)
{
	const struct mlx5_core_dev *dev = devlink_priv(devlink);

	if (!compat_param_value(value).vbool || dev->offers_roce)
		return 0;
	NL_SET_ERR_MSG_MOD(extack, "Firmware does not offer RoCE to this function");
	return -EOPNOTSUPP;
}

static const struct devlink_param params[] = {
	DEVLINK_PARAM_GENERIC(ENABLE_ROCE, BIT(DEVLINK_PARAM_CMODE_DRIVERINIT), NULL, NULL,
			      validate_roce),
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

static void unregister_params(struct mlx5_core_dev *dev, bool of_eswitch)
{
	struct devlink *devlink = priv_to_devlink(dev);

	if (of_eswitch)
		devl_params_unregister(devlink, eswitch_params, ARRAY_SIZE(eswitch_params));
	devl_params_unregister(devlink, params, ARRAY_SIZE(params));
}

int mlx5_devlink_register(struct mlx5_core_dev *dev)
{
	union devlink_param_value roce = { .vbool = dev->offers_roce };
	struct devlink *devlink = priv_to_devlink(dev);
	int err = devl_params_register(devlink, params, ARRAY_SIZE(params));

	if (err)
		return err;
	compat_param_driverinit_set(devlink, PARAM_ROCE, roce);
	if (dev->eswitch)
		err = devl_params_register(devlink, eswitch_params, ARRAY_SIZE(eswitch_params));
	if (err)
		unregister_params(dev, false);
	else
		devl_register(devlink);
	return err;
}

void mlx5_devlink_unregister(struct mlx5_core_dev *dev)
{
	devl_unregister(priv_to_devlink(dev));
	unregister_params(dev, dev->eswitch);
}
