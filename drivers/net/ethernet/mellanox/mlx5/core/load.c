// SPDX-License-Identifier: GPL-2.0
/* The order in which a function comes up and goes down, also around a reset. */
#include <linux/debugfs.h>
#include <linux/stages.h>

#include "card.h"
#include "devlink.h"
#include "en/netdev.h"
#include "eswitch/eswitch.h"
#include "fence.h"
#include "fw/cmd/cmd.h"
#include "fw/delay_drop.h"
#include "fw/events.h"
#include "fw/hca.h"
#include "fw/health.h"
#include "fw/iseg.h"
#include "fw/pages.h"
#include "fw/uar.h"
#include "fw/vector.h"
#include "load.h"
#include "pci.h"
#include "port.h"
#include "rdma/adev.h"
#include "reporter.h"
#include "steering/steering.h"

struct dentry *mlx5_debugfs_root;

static int add_debugfs(struct mlx5_core_dev *dev)
{
	dev->debugfs = debugfs_create_dir(dev_name(dev->device), mlx5_debugfs_root);
	mlx5_hca_show_caps(dev);
	return 0;
}

static void remove_debugfs(struct mlx5_core_dev *dev)
{
	debugfs_remove(dev->debugfs);
}

/* What first stops a stage. A reload includes a reset. */
enum mlx5_lifetime {
	UNTIL_RESET,
	UNTIL_RELOAD,
	UNTIL_REMOVAL,
};

#define ETHERNET_ONLY .is_for_ethernet = true

static int skip_ethernet_stages(struct mlx5_core_dev *dev);

/*
 * A stop() cannot fail: if firmware will not let go of memory, it calls mlx5_fence()
 * before freeing it.
 *
 * The stages that outlast a reset hold what users see and have set, and must cope with
 * a function that is fenced. All run under the devlink lock.
 */
static const struct mlx5_stage {
	const char *name;
	int (*start)(struct mlx5_core_dev *dev);
	void (*stop)(struct mlx5_core_dev *dev);
	enum mlx5_lifetime lifetime;
	bool is_for_ethernet;
} stages[] = {
	{ "set up PCI", mlx5_pci_init, mlx5_pci_exit, UNTIL_REMOVAL },
	{ "map the registers", mlx5_regs_map, mlx5_regs_unmap, UNTIL_REMOVAL },
	{ "take over the function", mlx5_pci_take_over, NULL, UNTIL_REMOVAL },
	{ "wait for firmware", mlx5_read_version },
	{ "start the command queue", mlx5_cmd_start, mlx5_cmd_stop },
	{ "enable the function", mlx5_hca_enable, mlx5_hca_disable },
	{ "select the interface step", mlx5_hca_set_issi },
	{ "track firmware's pages", mlx5_pages_init, mlx5_pages_exit },
	{ "give the boot pages", mlx5_pages_give_boot },
	{ "set the capabilities", mlx5_hca_configure },
	{ "give the init pages", mlx5_pages_give_init },
	{ "initialise the function", mlx5_hca_init, mlx5_hca_teardown },
	{ "serve page requests", NULL, mlx5_pages_stop },
	{ "identify the function", mlx5_hca_identify },
	{ "choose the stages", skip_ethernet_stages },
	{ "set up the port", mlx5_port_start },
	{ "restore the link's settings", mlx5_phy_start, ETHERNET_ONLY },
	{ "set up pause and priorities", mlx5_qos_start, ETHERNET_ONLY },
	{ "set up flow steering", mlx5_steering_init, mlx5_steering_exit },
	{ "add a debugfs directory", add_debugfs, remove_debugfs, UNTIL_REMOVAL },
	{ "restore ECN's settings", mlx5_congestion_start, mlx5_congestion_stop, ETHERNET_ONLY },
	{ "show ECN's settings", mlx5_congestion_show, NULL, UNTIL_REMOVAL, ETHERNET_ONLY },
	{ "set up delay drop", mlx5_delay_drop_init, mlx5_delay_drop_exit, UNTIL_REMOVAL },
	{ "set up the e-switch", mlx5_eswitch_init, mlx5_eswitch_exit, UNTIL_REMOVAL },
	{ "map the doorbells", mlx5_doorbells_map, mlx5_doorbells_unmap },
	{ "allocate interrupts", mlx5_vectors_init, mlx5_vectors_exit },
	{ "start the event queues", mlx5_events_init, mlx5_events_exit },
	{ "watch the card's health", mlx5_health_start, mlx5_health_stop },
	{ "add the devlink port", mlx5_devlink_port_add, mlx5_devlink_port_del, UNTIL_RELOAD,
	  ETHERNET_ONLY },
	{ "make the netdev", mlx5e_create, mlx5e_destroy, UNTIL_RELOAD, ETHERNET_ONLY },
	{ "attach the netdev", mlx5e_attach, mlx5e_detach, ETHERNET_ONLY },
	{ "register the netdev", mlx5e_register, mlx5e_unregister, UNTIL_RELOAD, ETHERNET_ONLY },
	{ "keep the RDMA device's settings", NULL, mlx5_rdma_forget, UNTIL_REMOVAL },
	{ "join the card's other port", mlx5_card_join, mlx5_card_leave, UNTIL_REMOVAL },
	{ "show the LAG in debugfs", mlx5_lag_debugfs_add, mlx5_lag_debugfs_del, UNTIL_REMOVAL },
	{ "add the RDMA device", mlx5_card_function_up, mlx5_card_function_down },
	{ "manage VFs and SFs", NULL, mlx5_eswitch_stop, UNTIL_REMOVAL },
	{ "restore the VFs and SFs", mlx5_eswitch_resume, mlx5_eswitch_suspend },
	{ "add the health reporter", mlx5_reporter_add, mlx5_reporter_del, UNTIL_REMOVAL },
	{ "add the queues' reporters", mlx5e_reporters_add, mlx5e_reporters_del, UNTIL_REMOVAL,
	  ETHERNET_ONLY },
	{ "add the parameters", mlx5_params_add, mlx5_params_del, UNTIL_REMOVAL },
	{ "register with devlink", mlx5_devlink_register, mlx5_devlink_unregister, UNTIL_REMOVAL },
};

static int skip_ethernet_stages(struct mlx5_core_dev *dev)
{
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		if (stages[i].is_for_ethernet && mlx5_is_infiniband(&dev->info))
			dev->skipped |= BIT(i);
	dev->started |= dev->skipped;
	return 0;
}

static int start_stages(struct mlx5_core_dev *dev)
{
	int err = stages_start_missing(stages, &dev->started, dev);

	if (err)
		dev_err(dev->device, "cannot %s: %pe\n", stages[ffz(dev->started)].name,
			ERR_PTR(err));
	return err;
}

static unsigned long stages_beyond(enum mlx5_lifetime lifetime)
{
	unsigned long mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		if (stages[i].lifetime > lifetime)
			mask |= BIT(i);
	return mask;
}

/* Stop the stages that have started, except those in @keep. */
static void stop_stages(struct mlx5_core_dev *dev, unsigned long keep)
{
	unsigned long stopping = dev->started & ~keep & ~dev->skipped;

	dev->started &= keep;
	stages_stop_some(stages, stopping, dev);
}

/* Let go of all that a fenced function had of firmware. Needs the devlink lock. */
void mlx5_dev_suspend(struct mlx5_core_dev *dev)
{
	stop_stages(dev, stages_beyond(UNTIL_RESET));
}

/* Likewise, and remove the netdev and its devlink port. A restart makes new ones. */
void mlx5_dev_unload(struct mlx5_core_dev *dev)
{
	stop_stages(dev, stages_beyond(UNTIL_RELOAD));
}

/* Bring up a suspended function that has been reset. If that fails, it is suspended again. */
int mlx5_dev_restart(struct mlx5_core_dev *dev)
{
	unsigned long before = dev->started;
	int err;

	WRITE_ONCE(dev->fenced, false);
	err = start_stages(dev);
	if (err) {
		mlx5_stop_function(dev);
		stop_stages(dev, before);
	}
	return err;
}

struct mlx5_core_dev *mlx5_dev_alloc(struct device *device, struct pci_dev *pdev,
				     enum mlx5_function_kind kind)
{
	struct mlx5_core_dev *dev;
	struct devlink *devlink = devlink_alloc(&mlx5_devlink_ops, sizeof(*dev), device);

	if (!devlink)
		return NULL;
	dev = devlink_priv(devlink);
	dev->device = device;
	dev->info.pdev = pdev;
	dev->kind = kind;
	mlx5_params_init(dev);
	mlx5_fence_init(dev);
	mlx5_cmd_init(dev);
	mlx5_port_init(dev);
	mlx5_l2_table_init(dev);
	mlx5_congestion_init(dev);
	mlx5_reporter_init(dev);
	mlx5e_reporters_init(dev);
	mlx5_sync_reset_init(dev);
	return dev;
}

/* If this fails, @dev is freed. */
int mlx5_dev_start(struct mlx5_core_dev *dev)
{
	int err;

	devl_lock(priv_to_devlink(dev));
	err = start_stages(dev);
	devl_unlock(priv_to_devlink(dev));
	if (err) {
		mlx5_dev_stop(dev);
		return err;
	}
	dev_set_drvdata(dev->device, dev);
	mlx5_reporter_enable(dev);
	mlx5e_reporters_enable(dev);
	mlx5_sync_reset_enable(dev);
	return 0;
}

void mlx5_dev_stop(struct mlx5_core_dev *dev)
{
	mlx5_sync_reset_disable(dev);
	mlx5e_reporters_disable(dev);
	mlx5_reporter_disable(dev);
	devl_lock(priv_to_devlink(dev));
	stop_stages(dev, 0);
	devl_unlock(priv_to_devlink(dev));
	devlink_free(priv_to_devlink(dev));
}
