// SPDX-License-Identifier: GPL-2.0
/* A function's devlink parameters */
#include <compat/devlink.h>

#include "dev.h"
#include "lag/lag.h"

#define GENERIC(name) DEVLINK_PARAM_GENERIC_ID_##name
#define PARAM_MULTIPORT (GENERIC(MAX) + 1)
#define AT_RELOAD BIT(DEVLINK_PARAM_CMODE_DRIVERINIT)

#define MIN_EQ_SIZE 64
#define MAX_EQ_SIZE 4096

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

static int validate_eth(struct devlink *devlink, u32 id, COMPAT_PARAM_VALUE(value),
			struct netlink_ext_ack *extack)
{
	const struct mlx5_core_dev *dev = devlink_priv(devlink);

	if (compat_param_value(value).vbool != mlx5_is_infiniband(&dev->info))
		return 0;
	NL_SET_ERR_MSG_MOD(extack, "An Ethernet function always has a netdev, and no other does");
	return -EOPNOTSUPP;
}

static int validate_eq_size(struct devlink *devlink, u32 id, COMPAT_PARAM_VALUE(value),
			    struct netlink_ext_ack *extack)
{
	u32 size = compat_param_value(value).vu32;

	if (size >= MIN_EQ_SIZE && size <= MAX_EQ_SIZE)
		return 0;
	NL_SET_ERR_MSG_FMT_MOD(extack, "An EQ has %u to %u entries", MIN_EQ_SIZE, MAX_EQ_SIZE);
	return -EINVAL;
}

static int COMPAT_PARAM_GET(get_remote_reset, struct devlink *devlink, u32 id,
			    struct devlink_param_gset_ctx *ctx)
{
	const struct mlx5_core_dev *dev = devlink_priv(devlink);

	ctx->val.vbool = dev->params.remote_reset;
	return 0;
}

static int set_remote_reset(struct devlink *devlink, u32 id, struct devlink_param_gset_ctx *ctx,
			    struct netlink_ext_ack *extack)
{
	struct mlx5_core_dev *dev = devlink_priv(devlink);

	dev->params.remote_reset = ctx->val.vbool;
	return 0;
}

static const struct devlink_param params[] = {
	DEVLINK_PARAM_GENERIC(ENABLE_ETH, AT_RELOAD, NULL, NULL, validate_eth),
	DEVLINK_PARAM_GENERIC(ENABLE_RDMA, AT_RELOAD, NULL, NULL, NULL),
	DEVLINK_PARAM_GENERIC(ENABLE_ROCE, AT_RELOAD, NULL, NULL, validate_roce),
	DEVLINK_PARAM_GENERIC(IO_EQ_SIZE, AT_RELOAD, NULL, NULL, validate_eq_size),
	DEVLINK_PARAM_GENERIC(EVENT_EQ_SIZE, AT_RELOAD, NULL, NULL, validate_eq_size),
	DEVLINK_PARAM_GENERIC(ENABLE_REMOTE_DEV_RESET, BIT(DEVLINK_PARAM_CMODE_RUNTIME),
			      get_remote_reset, set_remote_reset, NULL),
};

void mlx5_params_init(struct mlx5_core_dev *dev)
{
	dev->params = (struct mlx5_params){
		.roce = true,
		.rdma = true,
		.io_eq_size = 1024,
		/* A lost link can fail thousands of queue pairs at once. */
		.event_eq_size = MAX_EQ_SIZE,
		.remote_reset = true,
	};
}

static void publish(struct devlink *devlink, u32 id, union devlink_param_value value)
{
	compat_param_driverinit_set(devlink, id, value);
}

#define PUBLISH(name, value...) \
	publish(devlink, GENERIC(name), (union devlink_param_value){ value })

int mlx5_params_add(struct mlx5_core_dev *dev)
{
	struct devlink *devlink = priv_to_devlink(dev);
	int err = devl_params_register(devlink, params, ARRAY_SIZE(params));

	if (err)
		return err;
	PUBLISH(ENABLE_ETH, .vbool = !mlx5_is_infiniband(&dev->info));
	PUBLISH(ENABLE_RDMA, .vbool = dev->params.rdma);
	PUBLISH(ENABLE_ROCE, .vbool = dev->offers_roce);
	PUBLISH(IO_EQ_SIZE, .vu32 = dev->params.io_eq_size);
	PUBLISH(EVENT_EQ_SIZE, .vu32 = dev->params.event_eq_size);
	if (dev->eswitch)
		err = devl_params_register(devlink, eswitch_params, ARRAY_SIZE(eswitch_params));
	if (err)
		devl_params_unregister(devlink, params, ARRAY_SIZE(params));
	return err;
}

void mlx5_params_del(struct mlx5_core_dev *dev)
{
	struct devlink *devlink = priv_to_devlink(dev);

	if (dev->eswitch)
		devl_params_unregister(devlink, eswitch_params, ARRAY_SIZE(eswitch_params));
	devl_params_unregister(devlink, params, ARRAY_SIZE(params));
}

static union devlink_param_value chosen(struct mlx5_core_dev *dev, u32 id)
{
	union devlink_param_value value = {};

	WARN_ON(devl_param_driverinit_value_get(priv_to_devlink(dev), id, &value));
	return value;
}

/* In the middle of a reload */
void mlx5_params_apply(struct mlx5_core_dev *dev)
{
	dev->params.rdma = chosen(dev, GENERIC(ENABLE_RDMA)).vbool;
	dev->params.roce = chosen(dev, GENERIC(ENABLE_ROCE)).vbool;
	dev->params.io_eq_size = chosen(dev, GENERIC(IO_EQ_SIZE)).vu32;
	dev->params.event_eq_size = chosen(dev, GENERIC(EVENT_EQ_SIZE)).vu32;
}
