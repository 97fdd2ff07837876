// SPDX-License-Identifier: GPL-2.0
/*
 * Subfunctions. "devlink port add" allocates one in firmware. Activating it makes
 * an auxiliary device, to which this module then binds as it does to a VF.
 */
#include <linux/cleanup.h>
#include <linux/idr.h>
#include <linux/iopoll.h>
#include <linux/slab.h>

#include "card.h"
#include "eswitch/eswitch.h"
#include "load.h"
#include "rdma/adev.h"
#include "reporter.h"

#define SF_BAR 2
#define MAX_SFS 1024U

/* The kernel's mlx5_ifc.h has no layout for QUERY_VHCA_STATE. Its input is as ALLOC_SF's. */
#define VHCA_STATE_OUT_WORDS 8
#define VHCA_STATE_BIT 0x8c
#define VHCA_STATE_WIDTH 4
#define VHCA_STATE_ACTIVE 2

#define ACTIVATION_POLL_US (5 * USEC_PER_MSEC)
#define ACTIVATION_TIMEOUT_US (60 * USEC_PER_SEC)

struct mlx5_sf_device {
	struct auxiliary_device adev;
	struct mlx5_core_dev *parent;
	struct resource bar;
	u16 function;
	u32 sfnum;
};

static DEFINE_IDA(sf_ids);

static struct mlx5_sf_device *to_sf_device(struct device *device)
{
	return container_of(device, struct mlx5_sf_device, adev.dev);
}

static int sf_probe(struct auxiliary_device *adev, const struct auxiliary_device_id *id)
{
	const struct mlx5_sf_device *sf = to_sf_device(&adev->dev);
	struct mlx5_core_dev *dev = mlx5_dev_alloc(&adev->dev, sf->parent->info.pdev, MLX5_SF);

	if (!dev)
		return -ENOMEM;
	dev->parent = sf->parent;
	dev->function = sf->function;
	dev->bar = sf->bar;
	return mlx5_dev_start(dev);
}

static void sf_remove(struct auxiliary_device *adev)
{
	mlx5_dev_stop(auxiliary_get_drvdata(adev));
}

static const struct auxiliary_device_id sf_id_table[] = {
	{ .name = KBUILD_MODNAME ".sf" },
	{},
};

struct auxiliary_driver mlx5_sf_driver = {
	.name = "sf",
	.id_table = sf_id_table,
	.probe = sf_probe,
	.remove = sf_remove,
};

static ssize_t sfnum_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", to_sf_device(device)->sfnum);
}
static DEVICE_ATTR_RO(sfnum);

static struct attribute *sf_attrs[] = { &dev_attr_sfnum.attr, NULL };
ATTRIBUTE_GROUPS(sf);

static void sf_release(struct device *device)
{
	ida_free(&sf_ids, to_auxiliary_dev(device)->id);
	kfree(to_sf_device(device));
}

static u64 sf_bar_size(const struct mlx5_core_dev *dev)
{
	return (u64)MLX5_PAGE_SIZE << min(mlx5_cap(&dev->info, log_min_sf_size), 31U);
}

u16 mlx5_sf_limit(const struct mlx5_core_dev *dev)
{
	u64 slices = pci_resource_len(dev->info.pdev, SF_BAR) / sf_bar_size(dev);
	u32 base = mlx5_cap(&dev->info, sf_base_id);
	u64 most = mlx5_cap(&dev->info, max_num_sf) ?: BIT_ULL(mlx5_cap(&dev->info, log_max_sf));

	if (!mlx5_cap(&dev->info, sf) || !mlx5_cap(&dev->info, vhca_state))
		return 0;
	/* Their ids must lie between the VFs' and the uplink's. */
	if (base <= MAX_SFS || base >= MLX5_VPORT_UPLINK - MAX_SFS)
		return 0;
	return min3(slices, most, (u64)MAX_SFS);
}

/* Returns the SF's state, or an error. */
static int query_state(struct mlx5_core_dev *dev, u16 function)
{
	__be32 in[mlx5_words(alloc_sf_in)] = {};
	__be32 out[VHCA_STATE_OUT_WORDS];
	int err;

	mlx5_set(alloc_sf_in, in, function_id, function);
	err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_VHCA_STATE, in, sizeof(in), out, sizeof(out));
	return err ?: (int)__mlx5_get(out, VHCA_STATE_BIT, VHCA_STATE_WIDTH);
}

/* Firmware answers at once, and gets the SF ready afterwards. This waits for that. */
int mlx5_sf_enable(struct mlx5_core_dev *dev, u16 function)
{
	int state, err = mlx5_cmd_simple(dev, MLX5_CMD_OP_ENABLE_HCA, function);

	if (err)
		return err;
	err = read_poll_timeout(query_state, state, state < 0 || state == VHCA_STATE_ACTIVE,
				ACTIVATION_POLL_US, ACTIVATION_TIMEOUT_US, false, dev, function);
	err = err ?: min(state, 0);
	if (err)
		mlx5_cmd_simple(dev, MLX5_CMD_OP_DISABLE_HCA, function);
	return err;
}

int mlx5_sf_device_add(struct mlx5_vport *vport)
{
	struct mlx5_sf_device *sf = kzalloc(sizeof(*sf), GFP_KERNEL);
	struct mlx5_core_dev *dev = vport->eswitch->dev;
	u16 slice = vport->number - mlx5_cap(&dev->info, sf_base_id);
	int id, err;

	if (!sf)
		return -ENOMEM;
	id = ida_alloc(&sf_ids, GFP_KERNEL);
	if (id < 0) {
		kfree(sf);
		return id;
	}
	sf->parent = dev;
	sf->function = vport->number;
	sf->sfnum = vport->port.attrs.pci_sf.sf;
	sf->bar = DEFINE_RES_MEM(pci_resource_start(dev->info.pdev, SF_BAR) +
					 slice * sf_bar_size(dev),
				 sf_bar_size(dev));
	sf->adev.id = id;
	sf->adev.name = "sf";
	sf->adev.dev.parent = dev->device;
	sf->adev.dev.groups = sf_groups;
	sf->adev.dev.release = sf_release;
	err = auxiliary_device_init(&sf->adev);
	if (err) {
		sf_release(&sf->adev.dev);
		return err;
	}
	err = auxiliary_device_add(&sf->adev);
	if (err)
		auxiliary_device_uninit(&sf->adev);
	else
		vport->sf_device = sf;
	return err;
}

/* This does nothing if the vport has no SF device, and neither do the next two. */
void mlx5_sf_device_del(struct mlx5_vport *vport)
{
	if (!vport->sf_device)
		return;
	auxiliary_device_delete(&vport->sf_device->adev);
	auxiliary_device_uninit(&vport->sf_device->adev);
	vport->sf_device = NULL;
}

/* An SF stays bound while its PF is reset, and so keeps its netdev. */
void mlx5_sf_device_suspend(struct mlx5_vport *vport)
{
	struct mlx5_core_dev *sf;

	if (!vport->sf_device)
		return;
	guard(device)(&vport->sf_device->adev.dev);
	sf = auxiliary_get_drvdata(&vport->sf_device->adev);
	if (sf) {
		mlx5_pause(sf, "its PF has stopped");
		mlx5_suspend_paused(sf);
	}
}

/* Call this once the PF has enabled the SF again. */
void mlx5_sf_device_resume(struct mlx5_vport *vport)
{
	struct mlx5_core_dev *sf;

	if (!vport->sf_device)
		return;
	guard(device)(&vport->sf_device->adev.dev);
	sf = auxiliary_get_drvdata(&vport->sf_device->adev);
	if (sf)
		mlx5_unpause_sf(sf);
}

/* Fencing has disabled the SF, which also made firmware forget its link. */
int mlx5_sf_reset(struct mlx5_core_dev *sf)
{
	struct mlx5_core_dev *dev = sf->parent;
	int err = mlx5_sf_enable(dev, sf->function);

	if (err)
		return err;
	mlx5_card_begin_change(dev);
	mlx5_for_each_vport(vport, dev->eswitch)
		if (vport->number == sf->function)
			vport->link_is_written = false;
	mlx5_card_commit_change(dev);
	return 0;
}

int mlx5_sf_get_state(struct devlink_port *port, enum devlink_port_fn_state *state,
		      enum devlink_port_fn_opstate *opstate, struct netlink_ext_ack *extack)
{
	const struct mlx5_vport *vport = container_of(port, struct mlx5_vport, port);
	bool attached = vport->sf_device && READ_ONCE(vport->sf_device->adev.dev.driver);

	*state = vport->active ? DEVLINK_PORT_FN_STATE_ACTIVE : DEVLINK_PORT_FN_STATE_INACTIVE;
	*opstate = attached ? DEVLINK_PORT_FN_OPSTATE_ATTACHED : DEVLINK_PORT_FN_OPSTATE_DETACHED;
	return 0;
}

int mlx5_sf_set_state(struct devlink_port *port, enum devlink_port_fn_state state,
		      struct netlink_ext_ack *extack)
{
	struct mlx5_vport *vport = container_of(port, struct mlx5_vport, port);
	int err = 0;

	if (state == DEVLINK_PORT_FN_STATE_ACTIVE && !vport->active)
		err = mlx5_function_enable(vport) ?: mlx5_sf_device_add(vport);
	if (err || state != DEVLINK_PORT_FN_STATE_ACTIVE)
		mlx5_function_disable(vport);
	return err;
}

static int check_request(struct mlx5_core_dev *dev, const struct devlink_port_new_attrs *attrs,
			 struct netlink_ext_ack *extack)
{
	if (attrs->flavour != DEVLINK_PORT_FLAVOUR_PCI_SF || attrs->port_index_valid ||
	    !attrs->sfnum_valid) {
		NL_SET_ERR_MSG_MOD(extack, "A new port has flavour pcisf, an sfnum and no index");
		return -EOPNOTSUPP;
	}
	if (!mlx5_is_switchdev(dev)) {
		NL_SET_ERR_MSG_MOD(extack, "Subfunctions need an e-switch in switchdev mode");
		return -EOPNOTSUPP;
	}
	if (attrs->pfnum != mlx5_pf_index(dev) || (attrs->controller_valid && attrs->controller)) {
		NL_SET_ERR_MSG_MOD(extack, "The pfnum or the controller is not this function's");
		return -EINVAL;
	}
	mlx5_for_each_vport(vport, dev->eswitch) {
		if (vport->sf_exists && vport->port.attrs.pci_sf.sf == attrs->sfnum) {
			NL_SET_ERR_MSG_MOD(extack, "That sfnum is in use");
			return -EEXIST;
		}
	}
	return 0;
}

static int create(struct mlx5_vport *vport, u32 sfnum)
{
	struct mlx5_core_dev *dev = vport->eswitch->dev;
	int err = mlx5_cmd_simple(dev, MLX5_CMD_OP_ALLOC_SF, vport->number);

	if (err)
		return err;
	err = mlx5_function_read_mac(vport) ?: mlx5_function_add_representor(vport, sfnum);
	if (err)
		mlx5_cmd_simple(dev, MLX5_CMD_OP_DEALLOC_SF, vport->number);
	vport->sf_exists = !err;
	return err;
}

int mlx5_sf_add(struct devlink *devlink, const struct devlink_port_new_attrs *attrs,
		struct netlink_ext_ack *extack, struct devlink_port **port)
{
	struct mlx5_core_dev *dev = devlink_priv(devlink);
	int err = check_request(dev, attrs, extack);

	if (err)
		return err;
	mlx5_for_each_vport(vport, dev->eswitch) {
		if (mlx5_vport_is_sf(vport) && !vport->sf_exists) {
			*port = &vport->port;
			return create(vport, attrs->sfnum);
		}
	}
	NL_SET_ERR_MSG_FMT_MOD(extack, "The function has room for %u subfunctions",
			       mlx5_sf_limit(dev));
	return -ENOSPC;
}

int mlx5_sf_del(struct devlink *devlink, struct devlink_port *port, struct netlink_ext_ack *extack)
{
	struct mlx5_vport *vport = container_of(port, struct mlx5_vport, port);

	mlx5_function_disable(vport);
	mlx5_rdma_forget_sf(vport->eswitch->dev, vport->number);
	mlx5_function_del_representor(vport);
	mlx5_cmd_simple(vport->eswitch->dev, MLX5_CMD_OP_DEALLOC_SF, vport->number);
	vport->sf_exists = false;
	scoped_guard(mutex, &vport->eswitch->settings_lock)
		vport->mac_is_set = false;
	return 0;
}
