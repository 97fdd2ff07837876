// SPDX-License-Identifier: GPL-2.0
/* The module's and the PCI driver's entry points. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/stages.h>

#include "card.h"
#include "eswitch/eswitch.h"
#include "load.h"
#include "pci.h"
#include "reporter.h"
#include "workqueue.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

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

static void pause_and_suspend(struct pci_dev *pdev, const char *why)
{
	struct mlx5_core_dev *dev = pci_get_drvdata(pdev);

	mlx5_pause(dev, why);
	mlx5_suspend_paused(dev);
}

/* Someone else resets the function. */
static void mlx5_reset_prepare(struct pci_dev *pdev)
{
	pause_and_suspend(pdev, "the function is being reset");
}

/* Even an error that is not fatal has lost a transaction, and so perhaps a command or data. */
static pci_ers_result_t mlx5_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	pause_and_suspend(pdev, "the bus has reported an error");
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

/* An id tells only the kind of function. All else follows from its capabilities. */
static const struct pci_device_id mlx5_pci_ids[] = {
	{ PCI_VDEVICE(MELLANOX, 0x1013), MLX5_PF }, /* ConnectX-4 */
	{ PCI_VDEVICE(MELLANOX, 0x1014), MLX5_VF },
	{ PCI_VDEVICE(MELLANOX, 0x1015), MLX5_PF }, /* ConnectX-4 Lx */
	{ PCI_VDEVICE(MELLANOX, 0x1016), MLX5_VF },
	{ PCI_VDEVICE(MELLANOX, 0x1017), MLX5_PF }, /* ConnectX-5 */
	{ PCI_VDEVICE(MELLANOX, 0x1018), MLX5_VF },
	{ PCI_VDEVICE(MELLANOX, 0x1019), MLX5_PF }, /* ConnectX-5 Ex */
	{ PCI_VDEVICE(MELLANOX, 0x101a), MLX5_VF },
	{ PCI_VDEVICE(MELLANOX, 0x101b), MLX5_PF }, /* ConnectX-6 */
	{ PCI_VDEVICE(MELLANOX, 0x101c), MLX5_VF },
	{ PCI_VDEVICE(MELLANOX, 0x101d), MLX5_PF }, /* ConnectX-6 Dx */
	{ PCI_VDEVICE(MELLANOX, 0x101e), MLX5_VF }, /* of that card and all later ones */
	{ PCI_VDEVICE(MELLANOX, 0x101f), MLX5_PF }, /* ConnectX-6 Lx */
	{ PCI_VDEVICE(MELLANOX, 0x1021), MLX5_PF }, /* ConnectX-7 */
	{ PCI_VDEVICE(MELLANOX, 0x1023), MLX5_PF }, /* ConnectX-8 */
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

static int create_debugfs(void)
{
	mlx5_debugfs_root = debugfs_create_dir("mlx5", NULL);
	return 0;
}

static void remove_debugfs(void)
{
	debugfs_remove(mlx5_debugfs_root);
}

static int register_sf_driver(void)
{
	return auxiliary_driver_register(&mlx5_sf_driver);
}

static void unregister_sf_driver(void)
{
	auxiliary_driver_unregister(&mlx5_sf_driver);
}

static int register_pci_driver(void)
{
	return pci_register_driver(&mlx5_driver);
}

static void unregister_pci_driver(void)
{
	pci_unregister_driver(&mlx5_driver);
}

static const struct {
	int (*start)(void);
	void (*stop)(void);
} stages[] = {
	{ mlx5_workqueues_create, mlx5_workqueues_destroy },
	{ create_debugfs, remove_debugfs },
	{ mlx5_cards_watch_netdevs, mlx5_cards_unwatch_netdevs },
	{ register_sf_driver, unregister_sf_driver },
	{ register_pci_driver, unregister_pci_driver },
};

static int __init mlx5_core_init(void)
{
	return stages_start(stages);
}
module_init(mlx5_core_init);

static void __exit mlx5_core_exit(void)
{
	stages_stop(stages);
}
module_exit(mlx5_core_exit);

MODULE_DESCRIPTION("ConnectX core and Ethernet driver");
MODULE_LICENSE("GPL");
