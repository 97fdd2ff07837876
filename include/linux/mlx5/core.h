/* SPDX-License-Identifier: GPL-2.0 */
/* What mlx5_core offers the drivers above it. */
#ifndef _LINUX_MLX5_CORE_H
#define _LINUX_MLX5_CORE_H

#include <linux/auxiliary_bus.h>
#include <linux/pci.h>
#include <linux/mlx5/command.h>

#define MLX5_BOARD_ID_LEN 16

/* Each function calls its port number 1. */
#define MLX5_LOCAL_PORT 1

#define MLX5_MAX_LAG_PORTS 4

struct mlx5_core_dev;
struct net_device;

/* The headers that an Ethernet WQE must have inline, by firmware's numbers */
enum mlx5_min_inline {
	MLX5_MIN_INLINE_NONE,
	MLX5_MIN_INLINE_L2,
	MLX5_MIN_INLINE_L3,
	MLX5_MIN_INLINE_L4,
};

/**
 * struct mlx5_info - what is known of a function once it runs; only a reset changes it
 * @pdev: the PCI function; for a subfunction, its parent. All DMA is for this.
 * @fw_major: the firmware version's first part
 * @fw_minor: its second
 * @fw_subminor: its third
 * @fw_version: the three, as tools show them
 * @vendor_id: the maker's IEEE OUI
 * @board_id: the board's parameter set, such as MT_0000000359
 * @node_guid: identifies the function
 * @sys_image_guid: identifies the card
 * @caps: the general capabilities in force; see mlx5_cap()
 * @roce_caps: zero if the function has no RoCE
 * @atomic_caps: zero if it has no atomic operations
 * @eth_caps: its Ethernet offloads; see mlx5_eth_cap()
 * @odp_caps: the page faults that it reports; zero if there are none
 * @memic_caps: its device memory, likewise
 * @qos_caps: its packet pacing, likewise
 * @virtio_caps: its doorbells for virtio queues, likewise
 * @null_key: an mkey whose use by another is a page fault, with the capability null_mkey
 * @dump_fill_key: an lkey that reads as zeros and drops writes, with dump_fill_mkey
 * @min_inline: for its Ethernet send queues
 * @has_smi: its InfiniBand port has a QP 0
 * @lag_hash: a LAG can choose each frame's port by a hash
 * @lag_hash_bypass: in such a LAG, a queue can still have a port of its own
 * @num_vectors: completion vectors; at least 1
 * @clock_page: the page of the BAR that holds the free-running clock
 * @net_cookie: of the namespace that devlink has put the function in; 0 for the first
 */
struct mlx5_info {
	struct pci_dev *pdev;
	u16 fw_major;
	u16 fw_minor;
	u16 fw_subminor;
	char fw_version[sizeof("65535.65535.65535")];
	u32 vendor_id;
	char board_id[MLX5_BOARD_ID_LEN + 1];
	u64 node_guid;
	u64 sys_image_guid;
	__be32 caps[mlx5_words(cmd_hca_cap)];
	__be32 roce_caps[mlx5_words(roce_cap)];
	__be32 atomic_caps[mlx5_words(atomic_caps)];
	__be32 eth_caps[mlx5_words(per_protocol_networking_offload_caps)];
	__be32 odp_caps[mlx5_words(odp_scheme_cap)];
	__be32 memic_caps[mlx5_words(device_mem_cap)];
	__be32 qos_caps[mlx5_words(qos_cap)];
	__be32 virtio_caps[mlx5_words(virtio_emulation_cap)];
	u32 null_key;
	u32 dump_fill_key;
	enum mlx5_min_inline min_inline;
	bool has_smi;
	bool lag_hash;
	bool lag_hash_bypass;
	u32 num_vectors;
	phys_addr_t clock_page;
	u64 net_cookie;
};

#define mlx5_cap(info, field) mlx5_get(cmd_hca_cap, (info)->caps, field)
#define mlx5_eth_cap(info, field) \
	mlx5_get(per_protocol_networking_offload_caps, (info)->eth_caps, field)

#define mlx5_qos_cap(info, field) mlx5_get(qos_cap, (info)->qos_caps, field)

static inline bool mlx5_is_infiniband(const struct mlx5_info *info)
{
	return mlx5_cap(info, port_type) == MLX5_CAP_PORT_TYPE_IB;
}

/* The uid for an object of the kernel's that processes' objects will name */
static inline u16 mlx5_shared_uid(const struct mlx5_info *info)
{
	return mlx5_cap(info, log_max_uctx) ? MLX5_UID_SHARED : MLX5_UID_KERNEL;
}

/* The ts_format for a queue whose capability is @offered. We prefer the free-running clock. */
static inline u32 mlx5_ts_format(u32 offered)
{
	return offered == MLX5_TIMESTAMP_FORMAT_CAP_REAL_TIME ? MLX5_TIMESTAMP_FORMAT_DEFAULT :
								MLX5_TIMESTAMP_FORMAT_FREE_RUNNING;
}

/* The rate of the free-running clock, or 0 if an SQ or RQ cannot stamp completions with it */
static inline u32 mlx5_clock_khz(const struct mlx5_info *info)
{
	if (mlx5_ts_format(mlx5_cap(info, sq_ts_format)) ||
	    mlx5_ts_format(mlx5_cap(info, rq_ts_format)))
		return 0;
	return mlx5_cap(info, device_frequency_khz);
}

/**
 * struct mlx5_uar - a user access region: one page of doorbells
 * @index: firmware's number for it
 * @addr: its physical address
 */
struct mlx5_uar {
	u32 index;
	phys_addr_t addr;
};

phys_addr_t mlx5_bar_addr(const struct mlx5_core_dev *dev, u64 offset, u64 size);
int __must_check mlx5_uar_alloc(struct mlx5_core_dev *dev, u16 uid, struct mlx5_uar *uar);
void mlx5_uar_free(struct mlx5_core_dev *dev, const struct mlx5_uar *uar);

/* The clock that stamps completions. It ticks at device_frequency_khz. */
u64 mlx5_read_clock(struct mlx5_core_dev *dev);

/**
 * struct mlx5_uplink - the state of one port, or of a LAG of ports
 * @up: it can send
 * @speed_mbps: the sum over the ports that can send
 * @link_mbps: the speed of one port: the first that can send, or else the first
 * @lanes: that port's number of lanes
 * @netdev: that port's netdev; it outlives the auxiliary device
 * @mtu: of the bond, or else of the port
 *
 * It also describes a VF or SF as its PF sees it. @netdev is then the representor,
 * which lasts until a notification without it, or NULL if there is no such function.
 */
struct mlx5_uplink {
	bool up;
	u32 speed_mbps;
	u32 link_mbps;
	u32 lanes;
	struct net_device *netdev;
	u32 mtu;
};

/* @ports has mlx5_rdma_adev.num_ports elements. */
typedef void mlx5_uplink_fn(void *data, const struct mlx5_uplink *ports);

#define MLX5_RDMA_ADEV_NAME "mlx5_core.rdma"

/**
 * struct mlx5_function_id - identifies a function across its resets
 * @dev: a PF or VF; only ever compared
 * @sf: the number of one of that PF's subfunctions, or 0 for @dev itself
 */
struct mlx5_function_id {
	const struct mlx5_core_dev *dev;
	u16 sf;
};

/*
 * These notifiers get the &struct mlx5_function_id of a function that has been unbound,
 * or of an SF that has been deleted. Its RDMA device has gone by then. They may sleep.
 */
void mlx5_register_gone_notifier(struct notifier_block *nb);
void mlx5_unregister_gone_notifier(struct notifier_block *nb);

/**
 * struct mlx5_rdma_adev - the auxiliary device that an RDMA driver binds to
 * @adev: on the auxiliary bus
 * @dev: the function to send commands to
 * @info: about that function
 * @members: @dev, and in a bond the card's other PFs
 * @num_members: how many
 * @num_ports: the uplink, and in switchdev mode one for each VF and SF there can be
 * @has_port_affinity: queues should choose among the ports of a LAG, should there be one
 * @functions: the identities of @members
 *
 * Each function has one. While a card's ports are in a bond, the PFs' are replaced
 * by a single one on the first function.
 */
struct mlx5_rdma_adev {
	struct auxiliary_device adev;
	struct mlx5_core_dev *dev;
	const struct mlx5_info *info;
	struct mlx5_core_dev *members[MLX5_MAX_LAG_PORTS];
	u32 num_members;
	u32 num_ports;
	bool has_port_affinity;
	struct mlx5_function_id functions[MLX5_MAX_LAG_PORTS];
};

int __must_check mlx5_rdma_attach(struct mlx5_rdma_adev *rdma, mlx5_uplink_fn *notify, void *data);
void mlx5_rdma_detach(struct mlx5_rdma_adev *rdma);

/**
 * struct mlx5_vport_id - the vport that a port of an RDMA device stands for
 * @number: the vport
 * @owner: the vhca_id of the PF whose e-switch has it
 * @vhca_id: that of its function, if it has one
 * @has_function: it has
 */
struct mlx5_vport_id {
	u16 number;
	u16 owner;
	u16 vhca_id;
	bool has_function;
};

int __must_check mlx5_rdma_find_vport(const struct mlx5_rdma_adev *rdma, u32 port,
				      struct mlx5_vport_id *vport);

#endif
