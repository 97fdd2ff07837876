/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function (PF, VF or SF), inside mlx5_core.
 * Documentation/develop/locking.rst has the lock order.
 */
#ifndef _MLX5_DEV_H
#define _MLX5_DEV_H

#include <linux/debugfs.h>
#include <linux/mlx5/core.h>
#include <linux/xarray.h>
#include <net/devlink.h>

#include "congestion.h"
#include "en/reporter.h"
#include "fw/cmd/cmd.h"
#include "fw/delay_drop.h"
#include "fw/events.h"
#include "fw/health.h"
#include "fw/l2_table.h"
#include "fw/page_fault.h"
#include "fw/pages.h"
#include "fw/sync_reset.h"
#include "fw/vector.h"
#include "params.h"
#include "port.h"
#include "qos.h"
#include "reporter.h"

/* Firmware counts in pages of this size. */
#define MLX5_PAGE_SHIFT 12
#define MLX5_PAGE_SIZE BIT(MLX5_PAGE_SHIFT)
static_assert(PAGE_SIZE == MLX5_PAGE_SIZE);

enum mlx5_function_kind {
	MLX5_PF,
	MLX5_VF,
	MLX5_SF,
};

struct mlx5_core_dev {
	struct mlx5_info info;
	enum mlx5_function_kind kind;
	struct device *device; /* the one that we are bound to; see also mlx5_dma_device() */
	struct mlx5_core_dev *parent; /* an SF's PF, which knows it as @function */
	u16 function;
	struct resource bar; /* the initialization segment, and then the UARs */
	void __iomem *regs;
	struct pci_saved_state *pci_state;
	unsigned long started; /* a bit for each stage in load.c */
	unsigned long skipped; /* those that count as started, since the port is InfiniBand */
	struct mutex fence_lock; /* an SF's comes before its PF's */
	bool offers_roce; /* firmware does, whatever the devlink parameter says */
	bool fenced; /* see mlx5_fence() */
	struct mlx5_params params;
	struct mlx5_cmd cmd;
	struct mlx5_pages pages;
	struct xarray function_pages; /* a PF's struct mlx5_pages for each VF and SF, by number */
	struct mlx5_uar uar; /* for all of this module's queues */
	void __iomem *doorbells; /* its page */
	struct mlx5_events events;
	struct mlx5_page_faults page_faults;
	struct mlx5_vectors vectors;
	struct mlx5_health health;
	struct mlx5_reporter reporter;
	struct mlx5e_reporters queue_reporters;
	struct mlx5_sync_reset sync_reset;
	struct mlx5_port port;
	struct mlx5_qos qos;
	struct mlx5_congestion congestion;
	struct mlx5_l2_table l2_table;
	struct mlx5_delay_drop delay_drop;
	struct mlx5_steering *steering;
	struct dentry *debugfs;
	struct debugfs_blob_wrapper capability_files[4];
	struct net_device *netdev;
	struct devlink_port devlink_port;
	struct mlx5_eswitch *eswitch; /* NULL unless it manages one */
	struct mlx5_card *card; /* under RTNL, or while devlink is registered */
	u32 member; /* its index there */
};

static inline struct device *mlx5_dma_device(const struct mlx5_core_dev *dev)
{
	return &dev->info.pdev->dev;
}

/* Which of its card's PFs this is, from 0. A hypervisor may give it another PCI address. */
static inline u32 mlx5_pf_index(const struct mlx5_core_dev *dev)
{
	u32 port = mlx5_cap(&dev->info, native_port_num);

	return port && port <= mlx5_cap(&dev->info, num_lag_ports) ?
		       port - 1 :
		       PCI_FUNC(dev->info.pdev->devfn);
}

#define mlx5_err(dev, ...) dev_err_ratelimited((dev)->device, __VA_ARGS__)

#endif
