/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Port state. A driver pushes it to the core whenever it may have changed. The
 * core answers every query from its copy, and turns differences into events.
 */
#ifndef _RDMA_IB_PORT_H
#define _RDMA_IB_PORT_H

#include <rdma/ib_device.h>

struct net_device;

/**
 * struct ib_port_status - a port as its driver sees it
 * @active: it can carry traffic
 * @speed_mbps: all the bandwidth behind it; ignored unless @active
 * @link_mbps: the speed of one of its links, or 0 if that is unknown
 * @lanes: the number of lanes of that link
 * @mtu: the Ethernet MTU
 * @netdev: the netdev of that link, or NULL; the core takes its own reference
 */
struct ib_port_status {
	bool active;
	u32 speed_mbps;
	u32 link_mbps;
	u32 lanes;
	u32 mtu;
	struct net_device *netdev;
};

/**
 * struct ib_port_attr - a port in the terms of the verbs
 * @state: the logical state
 * @phys_state: the physical state
 * @vacant: it is a representor's port, and there is no function to represent
 * @gid_table_len: the entries in its GID table
 * @cap_flags: of &enum ib_uverbs_query_port_cap_flags
 * @active_mtu: the largest path MTU that fits the Ethernet MTU
 * @speed: the effective speed, in units of 100 Mb/s
 * @lanes: the number of lanes of one link
 * @width_code: the ABI's number for @lanes
 * @lane_speed: the nearest InfiniBand lane speed, in units of 100 Mb/s
 * @lane_code: the ABI's number for @lane_speed
 * @lane_name: InfiniBand's name for it
 */
struct ib_port_attr {
	enum ib_port_state state;
	enum ib_port_phys_state phys_state;
	bool vacant;
	u32 gid_table_len;
	u32 cap_flags;
	enum ib_mtu active_mtu;
	u32 speed;
	u8 lanes;
	u8 width_code;
	u16 lane_speed;
	u16 lane_code;
	const char *lane_name;
};

void ib_update_ports(struct ib_device *ibdev, const struct ib_port_status *status);
void ib_port_query(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
bool ib_port_can_send(struct ib_device *ibdev, u32 port);

/* The largest that fits a frame of that MTU */
enum ib_mtu ib_path_mtu(u32 ethernet_mtu);

#endif
