/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Port state. A driver pushes it to the core whenever it may have changed. The
 * core answers every query from its copy, and turns differences into events.
 *
 * For InfiniBand the driver only says that something has happened, and the core asks it for the
 * rest. A subnet manager (SM) changes some things without an event, so ib_port_read() asks anew.
 */
#ifndef _RDMA_IB_PORT_H
#define _RDMA_IB_PORT_H

#include <rdma/ib_device.h>

struct net_device;

#define IB_DEFAULT_PKEY 0xffff
#define IB_PKEY_FULL_MEMBER 0x8000
#define IB_PERMISSIVE_LID 0xffff

/**
 * struct ib_port_info - a part of InfiniBand's attribute PortInfo; RoCE has the first three
 * @state: the logical state
 * @phys_state: the physical state
 * @cap_flags: of &enum ib_uverbs_query_port_cap_flags
 * @cap_flags2: their continuation
 * @lid: the port's first LID
 * @sm_lid: that of its SM
 * @lmc: it has 2 to this power LIDs
 * @sm_sl: the service level towards the SM
 * @subnet_timeout: a packet lives for at most 4.096 us times 2 to this power
 * @init_type_reply: how the SM has set the port up
 * @pkey_violations: packets that it has dropped for their P_Key
 * @qkey_violations: and for their Q_Key
 */
struct ib_port_info {
	enum ib_port_state state;
	enum ib_port_phys_state phys_state;
	u32 cap_flags;
	u16 cap_flags2;
	u16 lid;
	u16 sm_lid;
	u8 lmc;
	u8 sm_sl;
	u8 subnet_timeout;
	u8 init_type_reply;
	u16 pkey_violations;
	u16 qkey_violations;
};

/**
 * struct ib_port_status - a port as its driver sees it
 * @active: it can carry traffic
 * @speed_mbps: all the bandwidth behind it; ignored unless @active
 * @link_mbps: the speed of one of its links, or 0 if that is unknown
 * @lanes: the number of lanes of that link
 * @mtu: the Ethernet MTU, or InfiniBand's in bytes
 * @netdev: the netdev of that link, or NULL; the core takes its own reference
 * @info: for InfiniBand, as are the rest
 * @subnet_prefix: of its GIDs
 * @lane_code: the ABI's number for the speed of a lane, in place of @speed_mbps and @link_mbps
 * @max_mtu: in bytes
 * @max_vls: how many virtual lanes it can have for data
 */
struct ib_port_status {
	bool active;
	u32 speed_mbps;
	u32 link_mbps;
	u32 lanes;
	u32 mtu;
	struct net_device *netdev;
	struct ib_port_info info;
	u64 subnet_prefix;
	u16 lane_code;
	u16 max_mtu;
	u8 max_vls;
};

/**
 * struct ib_port_attr - a port in the terms of the verbs
 * @info: its states, and its place in the subnet
 * @subnet_prefix: of an InfiniBand port's GIDs
 * @vacant: it is a representor's port, and there is no function to represent
 * @gid_table_len: the entries in its GID table
 * @max_mtu: the largest path MTU that it can ever have
 * @active_mtu: and that fits its link now
 * @vl_code: the ABI's number for how many virtual lanes it can have
 * @speed: the effective speed, in units of 100 Mb/s
 * @lanes: the number of lanes of one link
 * @width_code: the ABI's number for @lanes
 * @lane_speed: the nearest InfiniBand lane speed, in units of 100 Mb/s
 * @lane_code: the ABI's number for @lane_speed
 * @lane_name: InfiniBand's name for it
 */
struct ib_port_attr {
	struct ib_port_info info;
	u64 subnet_prefix;
	bool vacant;
	u32 gid_table_len;
	enum ib_mtu max_mtu;
	enum ib_mtu active_mtu;
	u8 vl_code;
	u32 speed;
	u8 lanes;
	u8 width_code;
	u16 lane_speed;
	u16 lane_code;
	const char *lane_name;
};

void ib_update_ports(struct ib_device *ibdev, const struct ib_port_status *status);
void ib_port_query(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
void ib_port_read(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
bool ib_port_can_send(struct ib_device *ibdev, u32 port);
u16 ib_port_pkey(struct ib_device *ibdev, u32 port, u32 index);
int ib_port_find_pkey(struct ib_device *ibdev, u32 port, u16 pkey);

/* What an InfiniBand port's new state would not show */
enum ib_subnet_change {
	IB_SUBNET_OTHER,
	IB_SUBNET_LINK_DOWN, /* it may be up again already */
	IB_SUBNET_REREGISTER, /* the SM may have forgotten the port's multicast groups */
};

void ib_subnet_changed(struct ib_device *ibdev, enum ib_subnet_change change);
int ib_port_set_caps(struct ib_device *ibdev, u32 caps, bool on);

/* The largest that fits a frame of that MTU */
enum ib_mtu ib_path_mtu(u32 ethernet_mtu);

#endif
