/* SPDX-License-Identifier: GPL-2.0 */
/* Management datagrams (MAD), which a port sends and receives on QP 1, its GSI QP. */
#ifndef _RDMA_IB_DATAGRAM_H
#define _RDMA_IB_DATAGRAM_H

#include <rdma/ib_gid.h>

#define IB_MAD_SIZE 256
#define IB_GSI_QP 1
#define IB_GSI_QKEY 0x80010000
#define IB_GRH_SIZE 40

enum ib_network {
	IB_NETWORK_ROCE_V1,
	IB_NETWORK_IPV6,
	IB_NETWORK_IPV4,
};

/**
 * struct ib_mad_in - a datagram as it came off the wire, and so not to be trusted
 * @network: the kind of header that ends @header
 * @vlan: its VLAN, or %IB_NO_VLAN
 * @header: the network header
 * @mad: the datagram
 */
struct ib_mad_in {
	enum ib_network network;
	u16 vlan;
	u8 header[IB_GRH_SIZE] __aligned(4);
	u8 mad[IB_MAD_SIZE];
};

/**
 * struct ib_mad_path - where a datagram goes
 * @source: the entry that it is sent from
 * @dest: the remote GID
 * @hop: from ib_gid_resolve()
 * @traffic_class: for its network header
 * @priority: for its VLAN tag
 */
struct ib_mad_path {
	const struct ib_gid *source;
	struct in6_addr dest;
	struct ib_next_hop hop;
	u8 traffic_class;
	u8 priority;
};

typedef void ib_mad_receive_fn(void *data, const struct ib_mad_in *in);

/**
 * struct ib_mad_ops - a driver's GSI QP; all may sleep
 * @open: Make a port's QP, and return it or an ERR_PTR(). @receive is then called
 *	with one datagram at a time, in process context.
 * @close: Destroy it. No call to @receive is running after this.
 * @send: Send %IB_MAD_SIZE bytes. Success does not mean that they arrive.
 */
struct ib_mad_ops {
	void *(*open)(struct ib_device *ibdev, u32 port, ib_mad_receive_fn *receive, void *data);
	void (*close)(void *qp);
	int (*send)(void *qp, const struct ib_mad_path *path, const void *mad);
};

#endif
