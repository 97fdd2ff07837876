/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Connections by IP address and port. An id is to RDMA what a socket is to TCP: it binds, listens
 * and connects. If it is given a QP, it also moves that through its states.
 *
 * An InfiniBand port has no IP address. There an address is of the family AF_IB, and has a GID, a
 * P_Key and a service ID, whose last 16 bits are the port.
 *
 * All functions need process context, and none waits for the network: what takes time ends with
 * an event. They may be called from a handler, except for those that say otherwise.
 */
#ifndef _RDMA_RDMA_CM_ID_H
#define _RDMA_RDMA_CM_ID_H

#include <rdma/ib_cm_id.h>
#include <rdma/ib_sa_client.h>
#include <uapi/rdma/rdma_user_cm.h>

/* The Q_Key of every datagram service and multicast group */
#define RDMA_CM_UDP_QKEY 0x01234567

struct rdma_cm_id;
struct socket;

/* An address of the family AF_IB. Only the bits of @service_id that are in the mask count. */
struct rdma_sockaddr_ib {
	u16 family;
	__be16 pkey;
	__be32 flowinfo;
	struct in6_addr gid;
	__be64 service_id;
	__be64 service_id_mask;
	u64 scope_id;
};

/* The numbers are those of librdmacm. */
enum rdma_cm_event_type {
	RDMA_CM_EVENT_ADDR_RESOLVED,
	RDMA_CM_EVENT_ADDR_ERROR,
	RDMA_CM_EVENT_ROUTE_RESOLVED,
	RDMA_CM_EVENT_ROUTE_ERROR,
	RDMA_CM_EVENT_CONNECT_REQUEST,
	RDMA_CM_EVENT_CONNECT_RESPONSE, /* an id that has a QP gets ESTABLISHED instead */
	RDMA_CM_EVENT_CONNECT_ERROR, /* its QP would not take the terms of the REP */
	RDMA_CM_EVENT_UNREACHABLE,
	RDMA_CM_EVENT_REJECTED,
	RDMA_CM_EVENT_ESTABLISHED,
	RDMA_CM_EVENT_DISCONNECTED,
	RDMA_CM_EVENT_DEVICE_REMOVAL,
	RDMA_CM_EVENT_ADDR_CHANGE = 14,
	RDMA_CM_EVENT_TIMEWAIT_EXIT,
	RDMA_CM_EVENT_TYPES
};

/**
 * struct rdma_cm_event - something that has happened to an id
 * @type: what
 * @status: 0, an error, the reason of a REJ or the status of a SIDR_REP
 * @param: What the peer has sent with a REQ, REP, REJ, SIDR_REQ or SIDR_REP. The private
 *	data lasts as long as the id has its device.
 */
struct rdma_cm_event {
	enum rdma_cm_event_type type;
	int status;
	struct ib_cm_param param;
};

/**
 * typedef rdma_cm_handler_fn - receives every event of an id, one at a time and in order
 * @id: The id. For %RDMA_CM_EVENT_CONNECT_REQUEST it is a new one, which starts with its
 *	listener's handler and data, and belongs to the listener's owner.
 * @event: the event
 *
 * After %RDMA_CM_EVENT_DEVICE_REMOVAL has been handled, the id has no device and no QP, and
 * can only be destroyed.
 *
 * Context: A worker that runs even when memory is short. It may sleep.
 * Return: 0, or anything else to have the id destroyed. That rejects a request, unless it is
 * -ENOBUFS, which drops the request so that its sender tries again.
 */
typedef int rdma_cm_handler_fn(struct rdma_cm_id *id, const struct rdma_cm_event *event);

/**
 * struct rdma_cm_id_attr - a request for an id
 * @net: the namespace of its addresses
 * @module: the name of a kernel client, or NULL
 * @pid: or else the process that owns it
 * @port_space: where its ports are
 * @qp_type: its transport; a listener may have 0, for any but %IB_QPT_UD
 * @handler: receives its events
 * @data: for @handler
 */
struct rdma_cm_id_attr {
	struct net *net;
	const char *module;
	struct pid *pid;
	enum rdma_ucm_port_space port_space;
	enum ib_qp_type qp_type;
	rdma_cm_handler_fn *handler;
	void *data;
};

/**
 * struct rdma_cm_id - a connection identifier
 * @handler: the owner may change it under rdma_cm_id_lock_handler(), or in the handler
 * @data: likewise
 * @net: its namespace
 * @qp_type: its transport
 * @ibdev: Its device, once it is bound to a port's address, resolved, or made by a request.
 *	The device is there until the handler has seen %RDMA_CM_EVENT_DEVICE_REMOVAL.
 */
struct rdma_cm_id {
	rdma_cm_handler_fn *handler;
	void *data;
	struct net *net;
	enum ib_qp_type qp_type;
	struct ib_device *ibdev;
};

/**
 * struct rdma_cm_route - an id's addresses and path at one moment; zeros for what it lacks
 * @source: an IPv4 or IPv6 address with its port; or under the family AF_IB, a GID with its port
 * @dest: the peer's
 * @source_service_id: for AF_IB
 * @dest_service_id: likewise
 * @pkey: its partition
 * @node_guid: of its device
 * @ibdev_index: likewise
 * @sgid: the GID that it sends from
 * @ah: the way to the peer, with the device's port
 * @mtu: an &enum ib_mtu, once it has a route
 * @ack_timeout: likewise
 * @slid: likewise, on InfiniBand
 * @rate: likewise
 */
struct rdma_cm_route {
	struct sockaddr_in6 source;
	struct sockaddr_in6 dest;
	u64 source_service_id;
	u64 dest_service_id;
	u16 pkey;
	__be64 node_guid;
	u32 ibdev_index;
	struct in6_addr sgid;
	struct ib_ah_attr ah;
	u8 mtu;
	u8 ack_timeout;
	u16 slid;
	u8 rate;
};

/**
 * struct rdma_cm_group - an id's membership of a multicast group
 * @changed: Set by the owner. Called with 0 once the id has joined, which on RoCE is before
 *	rdma_cm_join() returns. On InfiniBand, see &ib_sa_member.changed. It must not use the id.
 * @ah: from then on, the way to the group, whose GID the owner attaches its QP to
 * @qkey: and the group's key
 */
struct rdma_cm_group {
	void (*changed)(struct rdma_cm_group *group, int status);
	struct ib_ah_attr ah;
	u32 qkey;

	/* private: */
	struct list_head link;
	struct socket *socket;
	struct ib_sa_member member;
};

struct rdma_cm_id *rdma_cm_id_create(const struct rdma_cm_id_attr *attr);
void rdma_cm_id_destroy(struct rdma_cm_id *id);
void rdma_cm_id_lock_handler(struct rdma_cm_id *id);
void rdma_cm_id_unlock_handler(struct rdma_cm_id *id);
void rdma_cm_id_query(struct rdma_cm_id *id, struct rdma_cm_route *route);

void rdma_cm_id_set_tos(struct rdma_cm_id *id, u8 tos);
int rdma_cm_id_set_ack_timeout(struct rdma_cm_id *id, u8 timeout);
void rdma_cm_id_set_response_timeout(struct rdma_cm_id *id, u8 timeout);
int rdma_cm_id_set_reuseaddr(struct rdma_cm_id *id, bool reuse);
int rdma_cm_id_set_afonly(struct rdma_cm_id *id, bool afonly);

/* Each address must be as long as its family's. */
int rdma_cm_bind(struct rdma_cm_id *id, const struct sockaddr *address, u32 rights);
int rdma_cm_listen(struct rdma_cm_id *id, struct mem_cgroup *memcg);
int rdma_cm_resolve_addr(struct rdma_cm_id *id, const struct sockaddr *source,
			 const struct sockaddr *dest, u32 timeout_ms, u32 rights);
int rdma_cm_resolve_route(struct rdma_cm_id *id, u32 timeout_ms);
int rdma_cm_set_path(struct rdma_cm_id *id, const struct ib_path_record *record);

int rdma_cm_id_set_qp(struct rdma_cm_id *id, struct ib_qp *qp);
int rdma_cm_id_qp_attr(struct rdma_cm_id *id, struct ib_qp_attr *attr, u32 *mask);

int rdma_cm_connect(struct rdma_cm_id *id, const struct ib_cm_param *param);
int rdma_cm_accept(struct rdma_cm_id *id, const struct ib_cm_param *param);
int rdma_cm_ready(struct rdma_cm_id *id);
int rdma_cm_establish(struct rdma_cm_id *id);
int rdma_cm_reject(struct rdma_cm_id *id, u16 reason, const void *private_data, u8 length);
int rdma_cm_disconnect(struct rdma_cm_id *id);

int rdma_cm_join(struct rdma_cm_id *id, struct rdma_cm_group *group, const struct sockaddr *address,
		 bool send_only);
void rdma_cm_leave(struct rdma_cm_id *id, struct rdma_cm_group *group);

#endif
