/* SPDX-License-Identifier: GPL-2.0 */
/* RDMA devices: what a driver registers, and what the core keeps for it. */
#ifndef _RDMA_IB_DEVICE_H
#define _RDMA_IB_DEVICE_H

#include <compat/workqueue.h>
#include <linux/device.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/spinlock.h>
#include <uapi/rdma/ib_user_port.h>

#define IB_DEVICE_NAME_MAX 64
#define IB_MAX_BOND_MEMBERS 4
#define IB_FW_VERSION_MAX 32
#define IB_NODE_DESC_MAX 64
#define IB_MAX_PKEYS 128

struct ib_cgroup;
struct ib_counter_ops;
struct ib_counters;
struct ib_device;
struct ib_gid;
struct ib_objects;
struct ib_port;
struct ib_port_info;
struct ib_port_status;
struct ib_resources;
struct ib_settings;
struct ib_verbs_ops;
struct in6_addr;
struct net;
struct uverbs_driver;

/**
 * struct ib_limits - how much of the verbs a device can do; 0 for what it lacks
 * @max_pd: protection domains
 * @max_mr: memory regions
 * @max_mw: memory windows
 * @max_fast_reg_pages: the pages of a region for fast registration
 * @page_sizes: a mask of the page sizes that regions can have
 * @max_dm: the bytes of device memory
 * @odp: on-demand paging, by IB_ODP_*: the kinds of region, and what may fault on each transport
 * @max_cq: completion queues
 * @max_cqe: the entries of one
 * @max_cq_count: the most completions by which its events can be delayed
 * @max_cq_usecs: and the longest time
 * @max_qp: queue pairs
 * @max_qp_wr: the requests in one queue of a QP
 * @max_sge: the buffers of one request
 * @max_qp_rd_atom: the reads and atomics that a QP can serve at once
 * @max_qp_init_rd_atom: and that it can have outstanding
 * @max_srq: shared receive queues
 * @max_srq_wr: the requests in one
 * @max_srq_sge: the buffers of each
 * @max_mcast_grp: multicast groups
 * @max_mcast_qp_attach: the QPs in one
 * @max_wq: work queues
 * @max_ind_tables: indirection tables
 * @max_ind_table_size: the entries of one
 * @raw_packet_caps: of &enum ib_uverbs_raw_packet_caps
 * @clock_khz: the rate of the clock that stamps completions
 * @ack_delay: it acknowledges a packet within 4.096 us times 2 to this power
 * @has_atomics: it does atomic operations
 * @has_source_qp1: it takes %IB_QP_CREATE_SOURCE_QP1
 */
struct ib_limits {
	u32 max_pd;
	u32 max_mr;
	u32 max_mw;
	u32 max_fast_reg_pages;
	u64 page_sizes;
	u64 max_dm;
	struct {
		u8 regions, rc, uc, ud, xrc;
	} odp;
	u32 max_cq;
	u32 max_cqe;
	u16 max_cq_count;
	u16 max_cq_usecs;
	u32 max_qp;
	u32 max_qp_wr;
	u32 max_sge;
	u32 max_qp_rd_atom;
	u32 max_qp_init_rd_atom;
	u32 max_srq;
	u32 max_srq_wr;
	u32 max_srq_sge;
	u32 max_mcast_grp;
	u32 max_mcast_qp_attach;
	u32 max_wq;
	u32 max_ind_tables;
	u32 max_ind_table_size;
	u32 raw_packet_caps;
	u32 clock_khz;
	u8 ack_delay;
	bool has_atomics;
	bool has_source_qp1;
};

/**
 * struct ib_device_attr - what never changes about a device
 * @node_guid: identifies the device
 * @sys_image_guid: shared by the devices of one card
 * @fw_ver: the firmware version, packed as the device's provider expects
 * @fw_version: the same as text
 * @vendor_id: the maker's IEEE OUI
 * @vendor_part_id: the PCI device id
 * @hw_ver: the PCI revision
 * @cap_flags: of &enum ib_uverbs_device_cap_flags
 * @num_comp_vectors: interrupt vectors that completion queues may choose from
 * @max_message: the longest that a QP can send, in bytes
 * @gid_table_len: entries in each port's GID table
 * @gid_types: a mask of &enum ib_uverbs_gid_type
 * @is_infiniband: It has one port, which is InfiniBand. Otherwise its ports are Ethernet.
 * @has_smi: that port has a QP 0
 * @limits: of the verbs
 */
struct ib_device_attr {
	__be64 node_guid;
	__be64 sys_image_guid;
	u64 fw_ver;
	char fw_version[IB_FW_VERSION_MAX];
	u32 vendor_id;
	u32 vendor_part_id;
	u32 hw_ver;
	u64 cap_flags;
	u32 num_comp_vectors;
	u32 max_message;
	u32 gid_table_len;
	u32 gid_types;
	bool is_infiniband;
	bool has_smi;
	struct ib_limits limits;
};

/**
 * struct ib_device_ops - what the core asks of a driver; all may sleep
 * @set_gid: Write an entry of the card's GID table.
 * @clear_gid: Empty it.
 * @query_port_info: Read what the subnet manager has set.
 * @query_link: Fill in the width, the speed, the MTUs and the VLs.
 * @query_gids: Read the whole GID table.
 * @query_pkeys: Read the whole P_Key table, of %IB_MAX_PKEYS entries.
 * @set_port_caps: Set or clear some of &enum ib_uverbs_query_port_cap_flags.
 * @query_node_desc: Read the %IB_NODE_DESC_MAX bytes that the card tells the subnet.
 * @set_node_desc: Write them.
 * @process_mad: Have one of the card's own agents turn a request into its response. Return
 *	-EOPNOTSUPP if it is for none of them, and another error if there is no response.
 *
 * The first two are for RoCE, and the others for InfiniBand.
 */
struct ib_device_ops {
	int (*set_gid)(struct ib_device *ibdev, const struct ib_gid *gid);
	void (*clear_gid)(struct ib_device *ibdev, const struct ib_gid *gid);

	int (*query_port_info)(struct ib_device *ibdev, struct ib_port_info *info);
	int (*query_link)(struct ib_device *ibdev, struct ib_port_status *status);
	int (*query_gids)(struct ib_device *ibdev, struct in6_addr *gids);
	int (*query_pkeys)(struct ib_device *ibdev, u16 *pkeys);
	int (*set_port_caps)(struct ib_device *ibdev, u32 caps, bool on);
	int (*query_node_desc)(struct ib_device *ibdev, char *desc);
	int (*set_node_desc)(struct ib_device *ibdev, const char *desc);
	int (*process_mad)(struct ib_device *ibdev, void *mad);
};

/**
 * struct ib_device - an RDMA device
 * @parent: the hardware's device, or NULL
 * @name: it can change, but always ends within the array
 * @attr: set by the driver before it registers
 * @functions: Likewise, the settings of the function that the device stands for, or
 *	of those that are in its bond. They must outlast the registration.
 * @ops: likewise; NULL if it has no GID table
 * @counters: likewise; NULL if it counts nothing
 * @verbs: likewise; NULL if it can make no objects
 * @uverbs: likewise; NULL if userspace cannot open the device
 * @driver_group: likewise; the driver's own sysfs files, if any, whose device has
 *	this structure as its driver data
 * @dma_device: likewise, if the device does its DMA as another than its parent
 * @net_cookie: Likewise, of the namespace that its function is in, or 0 for the first.
 *	In exclusive mode, a device follows a function that has moved.
 * @num_representors: Likewise. So many of the last ports only show the state of
 *	other functions: they have no addresses, queues or counters.
 * @num_ports: ports are numbered from 1 to this
 * @index: names the device over netlink, and is not soon used again
 * @number: for its character devices; small, and the same for all of a function's devices
 * @withdrawing: its clients are being detached, and should stop waiting; use READ_ONCE()
 * @events: a chain that is called with each &struct ib_event, and must not wait
 *
 * A driver embeds this as the first member of its own structure.
 */
struct ib_device {
	struct device *parent;
	char name[IB_DEVICE_NAME_MAX];
	struct ib_device_attr attr;
	struct ib_settings *functions[IB_MAX_BOND_MEMBERS];
	const struct ib_device_ops *ops;
	const struct ib_counter_ops *counters;
	const struct ib_verbs_ops *verbs;
	const struct uverbs_driver *uverbs;
	const struct attribute_group *driver_group;
	struct device *dma_device;
	u64 net_cookie;
	u32 num_representors;
	u32 num_ports;
	u32 index;
	u32 number;
	bool withdrawing;
	struct blocking_notifier_head events;

	/* private: */
	struct kref refs;
	struct mutex attach_lock; /* held to register, move or unregister it */
	struct work_struct move_work; /* brings it back from a namespace that has ended */
	struct ib_settings *settings; /* while it is registered */
	struct ib_cgroup *cgroups[IB_MAX_BOND_MEMBERS + 1]; /* what its users are charged to */
	unsigned int num_cgroups;
	struct net *net; /* where it is in exclusive mode; no reference */
	struct device *sysfs; /* its place in /sys/class/infiniband */
	struct ib_port *ports;
	struct delayed_work subnet_work; /* reads an InfiniBand port */
	bool has_subnet_work;
	unsigned long subnet_changes; /* bits of &enum ib_subnet_change, for that work */
	struct ib_resources *resources;
	struct ib_objects *objects;
	struct ib_counters *counter_state;
	struct kobject *ports_dir;
	struct list_head attachments;
	const struct attribute_group *groups[3];
	struct mutex update_lock; /* keeps the events of two updates in order */
	bool announced; /* monitors know of the device; under update_lock */
	bool adapts_cqs; /* new CQs of the kernel may have adaptive moderation */
	spinlock_t lock; /* protects the ports' status and P_Keys, and node_desc */
	char node_desc[IB_NODE_DESC_MAX + 1];
};

/**
 * struct ib_event - something that happened to a device
 * @type: what happened
 * @port: the port concerned, or 0 for the whole device
 */
struct ib_event {
	enum ib_event_type type;
	u32 port;
};

struct ib_device *ib_device_alloc(size_t size, struct device *parent, u32 num_ports);
int ib_device_register(struct ib_device *ibdev, const char *prefix);
void ib_device_unregister(struct ib_device *ibdev);
void ib_hold_device(struct ib_device *ibdev);
void ib_put_device(struct ib_device *ibdev);

/* Whether a process in @net may find and use the device. */
bool ib_device_is_visible(const struct ib_device *ibdev, const struct net *net);
/* Whether that is so for every device and namespace */
bool ib_devices_are_shared(void);

#define ib_warn(ibdev, fmt, ...) \
	pr_warn_ratelimited("infiniband %s: " fmt, (ibdev)->name, ##__VA_ARGS__)

static inline bool ib_port_is_valid(const struct ib_device *ibdev, u64 port)
{
	return port >= 1 && port <= ibdev->num_ports;
}

static inline bool ib_port_has_queues(const struct ib_device *ibdev, u64 port)
{
	return port >= 1 && port <= ibdev->num_ports - ibdev->num_representors;
}

/* How many of its first ports have both queues and GIDs, and so can make connections */
static inline u32 ib_count_transport_ports(const struct ib_device *ibdev)
{
	if (!ibdev->verbs || !ibdev->attr.gid_table_len)
		return 0;
	return ibdev->num_ports - ibdev->num_representors;
}

/* RoCE has the default partition alone. */
static inline u32 ib_count_pkeys(const struct ib_device *ibdev)
{
	return ibdev->attr.is_infiniband ? IB_MAX_PKEYS : 1;
}

#endif
