// SPDX-License-Identifier: GPL-2.0
/* Each function's devlink instance, with the port of its own netdev. */
#include <compat/devlink.h>

#include "devlink.h"
#include "eswitch/eswitch.h"
#include "lag/lag.h"

#define PARAM_MULTIPORT (DEVLINK_PARAM_GENERIC_ID_MAX + 1)

const struct devlink_ops mlx5_devlink_ops = {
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
	return devlink_port_register(priv_to_devlink(dev), &dev->devlink_port,
				     mlx5_port_index(dev, vport));
}

void mlx5_devlink_port_del(struct mlx5_core_dev *dev)
{
	devlink_port_unregister(&dev->devlink_port);
}

int mlx5_devlink_register(struct mlx5_core_dev *dev)
{
	struct devlink *devlink = priv_to_devlink(dev);
	int err = 0;

	if (dev->eswitch)
		err = devlink_params_register(devlink, eswitch_params, ARRAY_SIZE(eswitch_params));
	if (!err)
		devlink_register(devlink);
	return err;
}

void mlx5_devlink_unregister(struct mlx5_core_dev *dev)
{
	struct devlink *devlink = priv_to_devlink(dev);

	devlink_unregister(devlink);
	if (dev->eswitch)
		devlink_params_unregister(devlink, eswitch_params, ARRAY_SIZE(eswitch_params));
}
