/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside rdma_cm, whose names start with cma_, for communication manager abstraction.
 *
 * Whatever happens to an id sets a bit of its news, which needs neither memory nor a lock. The
 * id's own worker then acts on the news and calls the handler, so a slow handler holds up
 * nobody else. The lock order is
 *
 *	a listener's handler_lock
 *	  cma_id.handler_lock
 *	    cma_id.lock
 *	      the locks of ib_cm and of QPs
 *	      the lock of port.c
 *	      RTNL
 *	        the lock of device.c
 *
 * Nothing that a memory cgroup could throttle is allocated under the locks of port.c and device.c.
 */
#ifndef _RDMA_CM_CMA_H
#define _RDMA_CM_CMA_H

#include <linux/module.h>
#include <rdma/ib_resolve.h>
#include <rdma/ib_resource.h>
#include <rdma/rdma_cm_id.h>

#include "address.h"

/* By the numbers that iproute2 knows */
enum cma_state {
	CMA_IDLE,
	CMA_ADDR_QUERY,
	CMA_ADDR_RESOLVED,
	CMA_ROUTE_QUERY,
	CMA_ROUTE_RESOLVED,
	CMA_CONNECT,
	CMA_DISCONNECT,
	CMA_ADDR_BOUND,
	CMA_LISTEN,
	CMA_DEVICE_REMOVAL,
	CMA_DESTROYING,
};

/* In the order in which they can happen, which is that in which they are delivered */
enum cma_news {
	CMA_NEWS_ADDR,
	CMA_NEWS_ROUTE,
	CMA_NEWS_CM, /* plus an &enum ib_cm_event */
	CMA_NEWS_PEER_MOVED = CMA_NEWS_CM + IB_CM_EVENTS,
	CMA_NEWS_FAILOVER,
	CMA_NEWS_WITHDRAWAL,
	CMA_NEWS_REMOVAL,
};

/* For what a kernel client waits on its peer; see take_withdrawal() in event.c */
enum cma_wait {
	CMA_WAIT_NONE,
	CMA_WAIT_REP,
	CMA_WAIT_REPLIES, /* it has connected, so it is the side that sends requests */
	CMA_WAIT_DREP,
	CMA_WAIT_ABANDONED,
};

/* What a port gives the ids that choose nothing themselves; see configfs.c. */
struct cma_defaults {
	u8 gid_type;
	u8 tos;
};

/**
 * struct cma_binding - an id's hold on a port; under the lock of port.c once it has one
 * @link: in the table of ports
 * @address: with the port
 * @peer: if the port was picked for talking to this peer alone, or else zeros
 * @reuse: others may share the address, until one of them listens
 * @afonly: an IPv6 wildcard does not cover IPv4; -1 until it is set or the id is bound
 * @is_listening: the id listens
 */
struct cma_binding {
	struct hlist_node link;
	struct sockaddr_in6 address;
	struct sockaddr_in6 peer;
	bool reuse;
	s8 afonly;
	bool is_listening;
};

/**
 * struct cma_id - an id
 * @id: what its owner sees
 * @module: NULL for a process, or else @module_name
 * @module_name: a copy, since a handler that has its id destroyed cannot wait for that
 * @pid: as in &struct rdma_cm_id_attr
 * @news: bits of &enum cma_news
 * @failovers: how often %CMA_NEWS_FAILOVER is due
 * @work: delivers the news
 * @handler_lock: held while the handler runs
 * @is_dead: the handler is not to be called again; under @handler_lock
 * @lock: protects what follows
 * @info: its addresses and its &enum cma_state, as "rdma res" shows them
 * @binding: its port
 * @tos: -1 unless it is set
 * @ack_timeout: likewise
 * @response_timeout: for its REQ
 * @device: NULL until it has one
 * @port: that device's port
 * @ifindex: the netdev of its address; changed under the lock of device.c too
 * @device_link: in its device's list, or in that of the listeners on all; under that lock
 * @awaited_by: a device that waits until it has had %CMA_NEWS_WITHDRAWAL; under that lock
 * @resource: for "rdma res" on @device
 * @views: the same for a listener on all devices; under the lock of device.c
 * @path: holds its source GID, which it has on any device unless it is resolved to loopback
 * @resolve: finds the next hop, and then watches it
 * @path_query: on InfiniBand, finds the route
 * @resolve_status: the result of either, for %CMA_NEWS_ADDR or %CMA_NEWS_ROUTE
 * @pkey: its partition
 * @dest_service_id: what it connects to
 * @cm: once it connects, or if a request has made it
 * @wait: what its owner waits for from @cm
 * @qp: the QP that it moves, if any
 * @listener: in use if its binding is listening
 * @groups: of &struct rdma_cm_group
 */
struct cma_id {
	struct rdma_cm_id id;
	const char *module;
	char module_name[MODULE_NAME_LEN];
	struct pid *pid;
	unsigned long news;
	atomic_t failovers;
	struct work_struct work;
	struct mutex handler_lock; /* see above */
	bool is_dead;

	struct mutex lock; /* see above */
	struct ib_cm_info info;
	struct cma_binding binding;
	s16 tos;
	s8 ack_timeout;
	u8 response_timeout;
	struct cma_device *device;
	u32 port;
	int ifindex;
	struct list_head device_link;
	struct cma_device *awaited_by;
	struct ib_cm_resource resource;
	struct list_head views;
	struct ib_cm_path path;
	struct ib_resolve resolve;
	struct ib_path_query path_query;
	int resolve_status;
	u16 pkey;
	u64 dest_service_id;
	struct ib_cm_id *cm;
	enum cma_wait wait;
	struct ib_qp *qp;
	struct ib_cm_listener listener;
	struct list_head groups;
};

static inline struct cma_id *to_cma(struct rdma_cm_id *id)
{
	return container_of(id, struct cma_id, id);
}

static inline bool cma_is_datagram(const struct cma_id *id)
{
	return id->id.qp_type == IB_QPT_UD;
}

static inline bool cma_is_af_ib(const struct cma_id *id)
{
	return cma_address_is_ib(&id->info.source);
}

/* A kernel client may be connecting on behalf of memory reclaim. */
static inline gfp_t cma_gfp(const char *module)
{
	return module ? GFP_NOIO : GFP_KERNEL_ACCOUNT;
}

static inline void cma_set_state(struct cma_id *id, enum cma_state state)
{
	lockdep_assert_held(&id->lock);
	WRITE_ONCE(id->info.state, state);
}

/* Outside news.c, all but cma_lock_handler() and cma_note_withdrawal() need the id's lock. */

/* configfs.c */
#if IS_ENABLED(CONFIG_CONFIGFS_FS)
int cma_configfs_init(void);
void cma_configfs_exit(void);
#else
static inline int cma_configfs_init(void)
{
	return 0;
}

static inline void cma_configfs_exit(void)
{
}
#endif

/* connect.c */
void cma_cm_event(void *id, enum ib_cm_event event);

/* device.c */
int cma_attach_by_address(struct cma_id *id, const struct in6_addr *addr, int ifindex);
int cma_attach_to_subnet(struct cma_id *id, const struct in6_addr *dest);
int cma_attach_to_any(struct cma_id *id);
int cma_attach_to_request(struct cma_id *id, const struct ib_cm_request *request);
void cma_attach_to_all(struct cma_id *id);
void cma_detach(struct cma_id *id);
void cma_note_withdrawal(struct cma_id *id);
u8 cma_tos(const struct cma_id *id);
int cma_count_ports(const char *device);
int cma_get_defaults(const char *device, u32 port, struct cma_defaults *defaults);
int cma_set_default_tos(const char *device, u32 port, u8 tos);
int cma_set_default_gid_type(const char *device, u32 port, u8 gid_type);
int cma_devices_init(void);
void cma_devices_exit(void);

/* event.c */
bool cma_take_news(struct cma_id *id, enum cma_news news, struct rdma_cm_event *event);

/* multicast.c */
void cma_leave_all(struct cma_id *id);

/* id.c. The handler's lock comes before the id's. */
void cma_lock_handler(struct cma_id *id);

/* news.c. The first two work in any context. */
void cma_raise(struct cma_id *id, enum cma_news news);
void cma_raise_result(struct cma_id *id, enum cma_news news, int status);
void cma_release_news(struct cma_id *id);
int cma_news_init(void);
void cma_news_exit(void);

/* port.c */
int cma_take_port(struct cma_id *id, const struct sockaddr_in6 *peer, u32 rights);
void cma_narrow_port(struct cma_id *id);
int cma_listen_on_port(struct cma_id *id);
void cma_release_port(struct cma_id *id);

/* qp.c */
struct ib_ah_attr cma_describe_path(const struct cma_id *id);
int cma_qp_start(struct cma_id *id, const struct ib_cm_param *param);
void cma_qp_stop(struct cma_id *id);

/* resolve.c */
int cma_bind(struct cma_id *id, const struct sockaddr_in6 *address, const struct sockaddr_in6 *peer,
	     u32 rights);
void cma_resolve_init(struct cma_id *id);
int cma_finish_resolving(struct cma_id *id);

/* route.c */
void cma_route_init(struct cma_id *id);
int cma_finish_route(struct cma_id *id);

#endif
