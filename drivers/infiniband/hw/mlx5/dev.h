/* SPDX-License-Identifier: GPL-2.0 */
/* An RDMA device, inside mlx5_ib. */
#ifndef _MLX5_IB_DEV_H
#define _MLX5_IB_DEV_H

#include <linux/idr.h>
#include <linux/mlx5/command.h>
#include <linux/mlx5/core.h>
#include <linux/mlx5/events.h>
#include <linux/timecounter.h>
#include <linux/xarray.h>
#include <rdma/ib_driver.h>
#include <rdma/ib_port.h>

#include "counters.h"

/* Firmware's smallest and largest pages */
#define MLX5_IB_PAGE_SHIFT 12
#define MLX5_IB_MAX_PAGE_SHIFT 31

#define MLX5_IB_MAX_LAG_PORTS 8

/* The driver's own kinds of object */
#define MLX5_IB_OBJ_UAR (IB_OBJ_DRIVER + 0)
#define MLX5_IB_OBJ_VAR (IB_OBJ_DRIVER + 1)
#define MLX5_IB_OBJ_DEVX (IB_OBJ_DRIVER + 2)
#define MLX5_IB_OBJ_UMEM (IB_OBJ_DRIVER + 3)
#define MLX5_IB_OBJ_PACING (IB_OBJ_DRIVER + 4)
#define MLX5_IB_OBJ_MATCHER (IB_OBJ_DRIVER + 5)
#define MLX5_IB_OBJ_FLOW_ACTION (IB_OBJ_DRIVER + 6)

/* libmlx5 can name so many pages of device memory in one run of mmap() offsets. */
#define MLX5_IB_MAX_DM_PAGES 256U

#define MLX5_IB_IDLE_UIDS 16

/* A capability that firmware gives as a logarithm */
#define mlx5_ib_limit(info, field) (1U << min(mlx5_cap(info, field), 30U))

/* Something that firmware made for us. It exists while @destroy_opcode is not 0. */
struct mlx5_ib_fw {
	u32 number;
	u16 destroy_opcode;
};

/* The device resources; see resources.c. */
struct mlx5_ib_resources {
	struct mlx5_ib_fw pd, xrcd, cq, srq, xrc_srq;
	struct mlx5_uar uar;
	void __iomem *doorbells; /* that UAR, for the kernel's queues */
	struct dma_pool *records; /* their doorbell records */
	u32 eq;
	void *page;
	dma_addr_t dma;
};

/* @page tells userspace how to turn a completion's timestamp into the time of day. */
struct mlx5_ib_clock {
	struct mlx5_ib_clock_info *page;
	struct cyclecounter cycles;
	struct timecounter time;
	struct delayed_work refresh;
};

/* Firmware's user contexts of one kind; see uctx.c. */
struct mlx5_ib_uctx_pool {
	struct xarray caps; /* the answers that they have had to QUERY_HCA_CAP, by op_mod */
	spinlock_t lock; /* protects what follows */
	u32 num_idle;
	u16 idle[MLX5_IB_IDLE_UIDS];
};

/* See odp/odp.h. */
struct mlx5_ib_paging {
	struct xarray regions; /* by the numbers of their mkeys */
	u32 dump_fill_key; /* jobs cannot count on mlx5_ib_dev.info */
	struct mutex start_lock; /* protects has_eq */
	bool has_eq;
	struct rw_semaphore command_lock; /* protects is_gone; jobs read-hold it for commands */
	bool is_gone;
};

enum mlx5_ib_blueflame {
	MLX5_IB_BLUEFLAME_UNTRIED,
	MLX5_IB_BLUEFLAME_WORKS,
	MLX5_IB_BLUEFLAME_FAILS,
};

struct mlx5_ib_dev {
	struct ib_device ibdev;
	struct mlx5_core_dev *core;
	const struct mlx5_info *info;
	struct mlx5_rdma_adev *rdma;

	struct xarray queues; /* those that get events; see event.c */
	struct notifier_block queue_nb;
	struct notifier_block fence_nb;

	struct mlx5_ib_resources resources;
	struct mlx5_ib_clock clock;
	struct mlx5_ib_counters counters;
	u8 q_counters; /* the set for queues that have none of their own */

	spinlock_t umr_lock; /* protects umr */
	struct mlx5_ib_umr *umr; /* see umr.c */

	struct mutex loopback_lock; /* protects loopback_users */
	u32 loopback_users; /* contexts that have a transport domain */

	spinlock_t lag_lock; /* protects lag_load */
	u32 lag_load[MLX5_IB_MAX_LAG_PORTS]; /* QPs that prefer each member */

	struct mlx5_ib_uctx_pool uctxs[2]; /* without and with the right to raw Ethernet */
	struct mlx5_ib_paging paging;
	enum mlx5_ib_blueflame blueflame;
	struct ida vars;

	spinlock_t devx_lock; /* protects the next, and all DEVX channels and subscriptions */
	struct list_head port_subscriptions;

	spinlock_t rates_lock; /* protects rates, and their users */
	struct list_head rates;
	struct ida rate_indexes;

	spinlock_t dm_lock; /* protects dm_pages */
	DECLARE_BITMAP(dm_pages, MLX5_IB_MAX_DM_PAGES);

	struct ib_port_status ports[]; /* room for passing an update on to the core */
};

static inline struct mlx5_ib_dev *to_mlx5_ib(struct ib_device *ibdev)
{
	return container_of(ibdev, struct mlx5_ib_dev, ibdev);
}

static inline struct mlx5_ib_dev *mlx5_ib_dev_of(const struct ib_object *object)
{
	return to_mlx5_ib(object->ibdev);
}

/* The rate of the free-running clock, or 0 if a kind of queue cannot stamp completions with it */
static inline u32 mlx5_ib_clock_khz(const struct mlx5_info *info)
{
	if (mlx5_ts_format(mlx5_get(roce_cap, info->roce_caps, qp_ts_format)))
		return 0;
	return mlx5_clock_khz(info);
}

/* For mlx5_ib_dev.queues. Firmware's numbers have 24 bits. */
static inline unsigned long mlx5_ib_queue_key(enum mlx5_queue_kind kind, u32 number)
{
	return kind << 24 | number;
}

/* blueflame.c */
bool mlx5_ib_has_blueflame(struct mlx5_ib_dev *dev);

/* event.c */
int mlx5_ib_events_init(struct mlx5_ib_dev *dev);
void mlx5_ib_events_exit(struct mlx5_ib_dev *dev);
int __must_check mlx5_ib_listen(struct ib_object *object, enum mlx5_queue_kind kind, u32 number);
void mlx5_ib_unlisten(struct ib_object *object, enum mlx5_queue_kind kind, u32 number);

/* gid.c */
void mlx5_ib_describe_gids(const struct mlx5_info *info, struct ib_device_attr *attr);
int mlx5_ib_set_gid(struct ib_device *ibdev, const struct ib_gid *gid);
void mlx5_ib_clear_gid(struct ib_device *ibdev, const struct ib_gid *gid);

/* limits.c */
u8 mlx5_ib_atomic_mode(const struct ib_qp *qp);
void mlx5_ib_describe(struct mlx5_ib_dev *dev);

/* main.c */
extern struct workqueue_struct *mlx5_ib_wq;

/* resources.c */
int mlx5_ib_resources_init(struct mlx5_ib_dev *dev);
void mlx5_ib_resources_exit(struct mlx5_ib_dev *dev);

/* subnet.c */
extern const struct ib_device_ops mlx5_ib_subnet_ops;
void mlx5_ib_describe_subnet(const struct mlx5_info *info, struct ib_device_attr *attr);
void mlx5_ib_subnet_event(struct mlx5_ib_dev *dev, u8 subtype);

/* sysfs.c */
extern const struct attribute_group mlx5_ib_sysfs_group;

/* teardown.c */
void mlx5_ib_stop_many(struct ib_object **objects, u32 count);

/* verbs.c */
extern const struct ib_verbs_ops mlx5_ib_verbs;

#endif
