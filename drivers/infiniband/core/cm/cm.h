/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The connection manager. An identifier (id) is to RDMA what a socket is to TCP:
 * it binds, listens and connects. It only agrees on the QPs' attributes with its
 * peer; librdmacm then changes the QP itself.
 *
 * One mutex protects everything here. It comes after ib_core's registration lock
 * and before RTNL and the drivers' locks. Nothing waits for the network under it:
 * what cannot be done yet is tried again from a timer.
 */
#ifndef _IB_CM_H
#define _IB_CM_H

#include <linux/cleanup.h>
#include <linux/kcov.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>
#include <rdma/ib_resource.h>
#include <uapi/rdma/ib_user_qp.h>
#include <uapi/rdma/rdma_user_cm.h>

#include "wire.h"

#define CM_UDP_QKEY 0x01234567
#define CM_DEFAULT_PKEY 0xffff
#define CM_MAX_BACKLOG 1024U

/* The first ten have the numbers by which "rdma res" shows them. */
enum cm_state {
	CM_IDLE,
	CM_RESOLVING,
	CM_RESOLVED,
	CM_ROUTED = 4,
	CM_CONNECTED,
	CM_CLOSED,
	CM_BOUND,
	CM_LISTENING,
	CM_REMOVED,

	CM_REQUEST_SENT,
	CM_REPLY_RECEIVED,
	CM_REQUEST_RECEIVED,
	CM_REPLY_SENT,
	CM_DISCONNECTING,
	CM_PEER_LEFT, /* and our user has yet to disconnect */
	CM_TIME_WAIT,
};

/* librdmacm's numbers */
enum cm_event_type {
	CM_EVENT_ADDR_RESOLVED,
	CM_EVENT_ADDR_ERROR,
	CM_EVENT_ROUTE_RESOLVED,
	CM_EVENT_CONNECT_REQUEST = 4,
	CM_EVENT_CONNECT_RESPONSE,
	CM_EVENT_UNREACHABLE = 7,
	CM_EVENT_REJECTED,
	CM_EVENT_ESTABLISHED,
	CM_EVENT_DISCONNECTED,
	CM_EVENT_DEVICE_REMOVAL,
	CM_EVENT_MULTICAST_JOIN,
	CM_EVENT_ADDR_CHANGE = 14,
	CM_EVENT_TIMEWAIT_EXIT,
	CM_EVENT_TYPES
};

/* An event waits in the object that it is about, so raising one never needs memory. */
struct cm_event {
	struct list_head link;
	struct cm_id *id;
	u8 type;
	int status;
};

struct cm_file {
	struct list_head ids;
	struct list_head events;
	wait_queue_head_t wait;
};

/* A device's first port. Any others only represent functions. */
struct cm_port {
	struct list_head link;
	struct ib_device *ibdev;
	u32 number;
	void *qp;
	struct notifier_block event_nb;
	struct work_struct gid_work;

	/* See mad.c. */
	struct list_head waiting;
	u32 num_waiting;
	struct delayed_work send_work;
};

/* The two ends of a datagram. @source is held, and is the local one. */
struct cm_link {
	struct cm_port *port;
	const struct ib_gid *source;
	struct in6_addr dest;
	u8 traffic_class;
	u8 priority;
};

/* What the two sides agree on, in the terms of the local QP */
struct cm_terms {
	u32 local_qp, remote_qp;
	u32 receive_psn, send_psn; /* each side names the one that it receives */
	u32 flow_label;
	u8 mtu, hop_limit, ack_timeout;
	u8 responder_resources, initiator_depth;
	u8 retries, rnr_retries;
};

struct cm_id {
	struct ib_cm_info info;
	enum cm_state state;
	struct cm_file *file;
	struct list_head file_link;
	u32 handle;
	u64 user_handle; /* 0 until the user has accepted a request */
	u32 events_reported;
	struct pid *owner;
	struct mem_cgroup *memcg;
	struct list_head views; /* of it in "rdma res"; see id.c */
	struct list_head memberships;

	bool reuse_address;
	s8 one_family; /* -1 until it is set or the id is bound */
	s16 wanted_class, wanted_timeout; /* -1 unless they are set */
	struct hlist_node bound;

	struct cm_link link; /* .port is NULL until it has a device */
	bool address_lost;
	struct cm_terms terms;

	u32 backlog; /* how many more requests a listener may hold unreported */
	struct cm_id *listener; /* until the request that made this id is reported */

	u32 remote_id;
	struct hlist_node by_request;
	struct cm_message sent; /* the last, for sending again */
	u8 resends, resends_left, resend_time;
	struct delayed_work timer;
	unsigned long due, give_up;
	bool timer_runs, is_patient;

	struct rdma_ucm_event_resp offer; /* the details of the peer's request or reply */
	u8 refusal[sizeof_field(struct cm_reject, private)];
	struct cm_event events[CM_EVENT_TYPES];
};

struct cm_membership {
	struct list_head link;
	struct cm_event event;
	struct rdma_ucm_ud_param group;
	struct socket *socket;
	u64 user_handle;
	u32 handle;
	u32 events_reported;
};

extern struct mutex cm_lock;
extern struct list_head cm_ports;
extern struct xarray cm_ids;
extern struct workqueue_struct *cm_workqueue;
/* The task that last opened a file gets the coverage of the code that receives datagrams. */
extern typeof(kcov_common_handle()) cm_kcov_handle;

static inline bool cm_is_datagram(const struct cm_id *id)
{
	return id->info.qp_type == IB_QPT_UD;
}

/* address.c. Addresses are IPv4's or IPv6's, and a port has the same place in both. */
struct in6_addr cm_address_gid(const struct sockaddr_in6 *address);
void cm_address_set(struct sockaddr_in6 *address, const struct in6_addr *gid, __be16 port,
		    int ifindex);
int cm_address_copy(struct sockaddr_in6 *to, const struct sockaddr_in6 *from);
bool cm_is_group(const struct in6_addr *gid);
int cm_bind(struct cm_id *id, const struct sockaddr_in6 *address);
int cm_listen(struct cm_id *id, u32 backlog);
struct cm_id *cm_find_listener(const struct net *net, u64 service, const struct in6_addr *gid,
			       int ifindex);
int cm_resolve_address(struct cm_id *id, const struct sockaddr_in6 *source,
		       const struct sockaddr_in6 *dest, u32 timeout_ms);
void cm_go_on_resolving(struct cm_id *id);
int cm_resolve_route(struct cm_id *id);

/* command.c. This runs one write() without cm_lock. */
int cm_execute(struct file *filp, const struct rdma_ucm_cmd_hdr *header, const void __user *in);

/* connect.c */
u32 cm_wire_id(const struct cm_id *id);
struct cm_id *cm_id_by_wire(__be32 number);
void cm_message_init(struct cm_message *message, enum cm_message_type type, __be64 transaction,
		     u32 sender, u32 receiver);
int cm_connect(struct cm_id *id, const struct rdma_ucm_conn_param *param,
	       const struct rdma_ucm_ece *ece);
int cm_accept(struct cm_id *id, const struct rdma_ucm_conn_param *param,
	      const struct rdma_ucm_ece *ece);
int cm_reject(struct cm_id *id, u16 reason, const void *private, u8 length);
int cm_disconnect(struct cm_id *id);
int cm_establish(struct cm_id *id);
void cm_start_time_wait(struct cm_id *id);
void cm_wait_longer(struct cm_id *id, u8 time);
void cm_time_out(struct cm_id *id);
void cm_abandon(struct cm_id *id);

/* device.c */
int cm_devices_init(const struct device *chardev);
void cm_devices_exit(void);

/* event.c */
void cm_event_init(struct cm_event *event, struct cm_id *id, enum cm_event_type type);
void cm_event_queue(struct cm_event *event, int status);
void cm_raise(struct cm_id *id, enum cm_event_type type, int status);
bool cm_event_take(struct cm_file *file, struct rdma_ucm_event_resp *resp);
void cm_id_migrate(struct cm_id *id, struct cm_file *file);

/* file.c */
extern const struct file_operations cm_fops;

/* id.c */
struct cm_id *cm_id_create(struct cm_file *file, struct net *net, struct pid *owner, u16 port_space,
			   u8 qp_type);
void cm_id_destroy(struct cm_id *id);
void cm_set_state(struct cm_id *id, enum cm_state state);
void cm_set_timer(struct cm_id *id, unsigned long delay);
int cm_id_show(struct cm_id *id, struct cm_port *port);
void cm_id_hide(struct cm_id *id, const struct cm_port *port);
int cm_id_attach(struct cm_id *id, struct cm_port *port, const struct ib_gid *source);
void cm_id_detach(struct cm_id *id);

/* mad.c */
int cm_port_open(struct cm_port *port);
void cm_port_close(struct cm_port *port);
void cm_send(const struct cm_link *link, const struct cm_message *message);

/* multicast.c */
struct cm_membership *cm_join(struct cm_id *id, const struct sockaddr_in6 *group, bool send_only,
			      u64 user_handle);
struct cm_membership *cm_find_membership(u32 handle);
void cm_leave(struct cm_membership *membership);

/* query.c */
struct ib_uverbs_ah_attr cm_describe_path(const struct cm_id *id);
int cm_query_qp(const struct cm_id *id, u32 state, struct ib_uverbs_qp_attr *attr);
void cm_query_route(const struct cm_id *id, struct rdma_ucm_query_route_resp *resp);
void cm_query_address(const struct cm_id *id, struct rdma_ucm_query_addr_resp *resp);

/* receive.c. @link leads back to the sender, from the netdev @ifindex of @net. */
void cm_receive(const struct cm_link *link, struct net *net, int ifindex,
		const struct cm_message *message);

#endif
