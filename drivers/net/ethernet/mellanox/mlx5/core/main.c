// SPDX-License-Identifier: GPL-2.0
/* The driver's entry points, and the order in which a function comes up and goes down. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/stages.h>

#include "eswitch/eswitch.h"
#include "rdma.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

#define PCI_DEVICE_ID_CONNECTX6_DX 0x101d
#define PCI_DEVICE_ID_CONNECTX_VF 0x101e

static struct dentry *debugfs_root;

static int add_debugfs(struct mlx5_core_dev *dev)
{
	dev->debugfs = debugfs_create_dir(dev_name(dev->device), debugfs_root);
	return 0;
}

static void remove_debugfs(struct mlx5_core_dev *dev)
{
	debugfs_remove(dev->debugfs);
}

#define PERSISTENT true

/*
 * A stop() cannot fail: if firmware will not let go of memory, it calls mlx5_fence()
 * before freeing it.
 *
 * A reset stops and starts all but the persistent stages. Those hold what users
 * see and have set, and must cope with a function that is fenced.
 */
static const struct mlx5_stage {
	const char *name;
	int (*start)(struct mlx5_core_dev *dev);
	void (*stop)(struct mlx5_core_dev *dev);
	bool persistent;
} stages[] = {
	{ "set up PCI", mlx5_pci_init, mlx5_pci_exit, PERSISTENT },
	{ "map the registers", mlx5_regs_map, mlx5_regs_unmap, PERSISTENT },
	{ "take over the function", mlx5_pci_take_over, NULL, PERSISTENT },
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
	{ "set up the port", mlx5_port_start },
	{ "set up flow steering", mlx5_steering_init, mlx5_steering_exit },
	{ "add a debugfs directory", add_debugfs, remove_debugfs, PERSISTENT },
	{ "set up delay drop", mlx5_delay_drop_init, mlx5_delay_drop_exit, PERSISTENT },
	{ "set up the e-switch", mlx5_eswitch_init, mlx5_eswitch_exit, PERSISTENT },
	{ "map the doorbells", mlx5_doorbells_map, mlx5_doorbells_unmap },
	{ "allocate interrupts", mlx5_vectors_init, mlx5_vectors_exit },
	{ "start the event queues", mlx5_events_init, mlx5_events_exit },
	{ "watch the card's health", mlx5_health_start, mlx5_health_stop },
	{ "add the devlink port", mlx5_devlink_port_add, mlx5_devlink_port_del, PERSISTENT },
	{ "make the netdev", mlx5e_create, mlx5e_destroy, PERSISTENT },
	{ "attach the netdev", mlx5e_attach, mlx5e_detach },
	{ "register the netdev", mlx5e_register, mlx5e_unregister, PERSISTENT },
	{ "keep the RDMA device's settings", NULL, mlx5_rdma_forget, PERSISTENT },
	{ "join the card's other port", mlx5_lag_join, mlx5_lag_leave, PERSISTENT },
	{ "add the RDMA device", mlx5_lag_enter, mlx5_lag_withdraw },
	{ "manage VFs and SFs", NULL, mlx5_eswitch_stop, PERSISTENT },
	{ "restore the VFs and SFs", mlx5_eswitch_resume, mlx5_eswitch_suspend },
	{ "add the health reporter", mlx5_reporter_add, mlx5_reporter_del, PERSISTENT },
	{ "register with devlink", mlx5_devlink_register, mlx5_devlink_unregister, PERSISTENT },
};

static int start_stages(struct mlx5_core_dev *dev)
{
	int err = stages_start_missing(stages, &dev->started, dev);

	if (err)
		dev_err(dev->device, "cannot %s: %pe\n", stages[ffz(dev->started)].name,
			ERR_PTR(err));
	return err;
}

static unsigned long persistent_stages(void)
{
	unsigned long mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		if (stages[i].persistent)
			mask |= BIT(i);
	return mask;
}

/* Stop the stages that have started, except those in @keep. */
static void stop_stages(struct mlx5_core_dev *dev, unsigned long keep)
{
	unsigned long stopping = dev->started & ~keep;

	dev->started &= keep;
	stages_stop_some(stages, stopping, dev);
}

/* Let go of all that a fenced function had of firmware. Needs the devlink lock. */
void mlx5_dev_suspend(struct mlx5_core_dev *dev)
{
	stop_stages(dev, persistent_stages());
}

/* Bring up a suspended function that has been reset. If that fails, it is suspended again. */
int mlx5_dev_restart(struct mlx5_core_dev *dev)
{
	int err;

	WRITE_ONCE(dev->fenced, false);
	err = start_stages(dev);
	if (err) {
		mlx5_stop_function(dev);
		mlx5_dev_suspend(dev);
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
	mutex_init(&dev->fence_lock);
	lockdep_set_subclass(&dev->fence_lock, kind == MLX5_SF);
	mlx5_cmd_init(dev);
	mlx5_port_init(dev);
	mlx5_reporter_init(dev);
	return dev;
}

/* If this fails, @dev is freed. */
int mlx5_dev_start(struct mlx5_core_dev *dev)
{
	int err = start_stages(dev);

	if (err) {
		mlx5_dev_stop(dev);
		return err;
	}
	dev_set_drvdata(dev->device, dev);
	mlx5_reporter_enable(dev);
	return 0;
}

void mlx5_dev_stop(struct mlx5_core_dev *dev)
{
	mlx5_reporter_disable(dev);
	stop_stages(dev, 0);
	devlink_free(priv_to_devlink(dev));
}

static int mlx5_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct mlx5_core_dev *dev = mlx5_dev_alloc(&pdev->dev, pdev, id->driver_data);

	return dev ? mlx5_dev_start(dev) : -ENOMEM;
}

static void mlx5_remove(struct pci_dev *pdev)
{
	pci_disable_sriov(pdev);
	mlx5_dev_stop(pci_get_drvdata(pdev));
}

static void let_go(struct pci_dev *pdev, const char *why)
{
	struct mlx5_core_dev *dev = pci_get_drvdata(pdev);

	mlx5_pause(dev, why);
	mlx5_suspend_paused(dev);
}

/* Someone else resets the function. */
static void mlx5_reset_prepare(struct pci_dev *pdev)
{
	let_go(pdev, "the function is being reset");
}

/* Even an error that is not fatal has lost a transaction, and so perhaps a command or data. */
static pci_ers_result_t mlx5_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	let_go(pdev, "the bus has reported an error");
	return state == pci_channel_io_perm_failure ? PCI_ERS_RESULT_DISCONNECT :
						      PCI_ERS_RESULT_NEED_RESET;
}

/* Bring-up begins with a reset of our own, whether or not the PCI core has made one. */
static void mlx5_reset_done(struct pci_dev *pdev)
{
	mlx5_unpause(pci_get_drvdata(pdev));
}

/*
 * Leave a paused function as it was at power-on. A reset does that without waiting
 * for firmware, however many objects there are and whether or not it answers.
 */
static void power_down(struct mlx5_core_dev *dev)
{
	mlx5_suspend_paused(dev);
	mlx5_pci_reset(dev);
}

/* After kexec, any driver finds the function unused. */
static void mlx5_shutdown(struct pci_dev *pdev)
{
	struct mlx5_core_dev *dev = pci_get_drvdata(pdev);

	mlx5_pause(dev, "the system is shutting down");
	power_down(dev);
}

/*
 * Every function is paused before the first is powered down. So a VF does not take
 * the loss of its PF for a fault, and the end of a LAG makes no new RDMA device.
 */
static int mlx5_pm_prepare(struct device *device)
{
	mlx5_pause(dev_get_drvdata(device), "the system is going to sleep");
	return 0;
}

static int mlx5_pm_suspend(struct device *device)
{
	power_down(dev_get_drvdata(device));
	return 0;
}

/* Bring-up adds devices, which cannot probe yet. It runs once tasks are thawed. */
static void mlx5_pm_complete(struct device *device)
{
	mlx5_unpause(dev_get_drvdata(device));
}

static const struct dev_pm_ops mlx5_pm_ops = {
	.prepare = mlx5_pm_prepare,
	.suspend = mlx5_pm_suspend,
	.freeze = mlx5_pm_suspend,
	.poweroff = mlx5_pm_suspend,
	.complete = mlx5_pm_complete,
};

static const struct pci_error_handlers mlx5_err_handler = {
	.error_detected = mlx5_error_detected,
	.resume = mlx5_reset_done,
	.reset_prepare = mlx5_reset_prepare,
	.reset_done = mlx5_reset_done,
};

static const struct pci_device_id mlx5_pci_ids[] = {
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_CONNECTX6_DX), MLX5_PF },
	{ PCI_VDEVICE(MELLANOX, PCI_DEVICE_ID_CONNECTX_VF), MLX5_VF },
	{},
};
MODULE_DEVICE_TABLE(pci, mlx5_pci_ids);

static struct pci_driver mlx5_driver = {
	.name = KBUILD_MODNAME,
	.id_table = mlx5_pci_ids,
	.probe = mlx5_probe,
	.remove = mlx5_remove,
	.shutdown = mlx5_shutdown,
	.driver.pm = pm_sleep_ptr(&mlx5_pm_ops),
	.err_handler = &mlx5_err_handler,
	.sriov_configure = mlx5_sriov_configure,
};

static int __init mlx5_core_init(void)
{
	int err;

	debugfs_root = debugfs_create_dir("mlx5", NULL);
	err = auxiliary_driver_register(&mlx5_sf_driver);
	if (err)
		goto remove_debugfs;
	err = pci_register_driver(&mlx5_driver);
	if (!err)
		return 0;

	auxiliary_driver_unregister(&mlx5_sf_driver);
remove_debugfs:
	debugfs_remove(debugfs_root);
	return err;
}
module_init(mlx5_core_init);

static void __exit mlx5_core_exit(void)
{
	pci_unregister_driver(&mlx5_driver);
	auxiliary_driver_unregister(&mlx5_sf_driver);
	debugfs_remove(debugfs_root);
}
module_exit(mlx5_core_exit);

MODULE_DESCRIPTION("ConnectX-6 Dx core and Ethernet driver");
MODULE_LICENSE("GPL");
