/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_cm. Each id has a lock, which is never held over anything slow, so that the worker
 * of a port can take each message through the state machine itself. What may be slow, which is
 * making the id for a request, is left to a worker of the listener's.
 *
 * An id outlives its owner, and its device too, for as long as its DREQ is unanswered. Without
 * a port it waits for one that has its address. That is how peers hear of a reset.
 *
 * The lock order is ib_cm_id.lock, and then either cm_table_lock or the MAD layer's.
 */
#ifndef _IB_CM_CM_H
#define _IB_CM_CM_H

#include <linux/kref.h>
#include <rdma/ib_resolve.h>

#include "message.h"
#include "state.h"

/**
 * struct cm_port - a port that has our agent
 * @link: in the list of ports, until its device begins to go; under cm_table_lock
 * @ibdev: the device
 * @number: the port
 * @agent: our agent
 * @strangers: the &struct cm_stranger that keep it from going
 * @address_work: runs when its addresses may have changed
 */
struct cm_port {
	struct list_head link;
	struct ib_device *ibdev;
	u32 number;
	struct ib_mad_agent *agent;
	atomic_t strangers;
	struct work_struct address_work;
};

/*
 * The two ends of a connection. A message counts only if its packet has the same. On InfiniBand a
 * packet may have no GIDs, so there they are our node's GUID and the peer's LID.
 */
struct cm_ends {
	struct in6_addr local;
	struct in6_addr remote;
	u64 net_cookie;
	u64 vlan; /* this wide so that there is no padding to compare */
};

/**
 * struct ib_cm_id - one side of a connection
 * @refs: Its place in the table holds one, its work holds one while it is queued, and so does
 *	whoever has looked it up.
 * @ends: never changes
 * @by_remote_id: if a request has made it; under cm_table_lock
 * @by_remote_qp: while it is established; likewise
 * @work: takes time-outs to the state machine
 * @lock: protects what follows
 * @state: where it is in the protocol
 * @event: NULL unless it has an owner who has asked for events
 * @data: for @event
 * @is_orphan: its owner has destroyed it
 * @port: NULL once the port or the address has gone
 * @path: holds its source GID while there is a @port
 * @gid_type: that GID's
 * @terms: The tables read the peer's ID and QP, which are fixed while it is in them.
 * @peer: for the owner
 * @last: the last message that may have to be sent again
 * @request: sends it until it is answered
 * @due: when the time-wait ends, or the wait for a port
 */
struct ib_cm_id {
	struct kref refs;
	struct cm_ends ends;
	struct hlist_node by_remote_id;
	struct hlist_node by_remote_qp;
	struct delayed_work work;

	struct mutex lock; /* see above */
	enum cm_state state;
	ib_cm_event_fn *event;
	void *data;
	bool is_orphan;
	struct cm_port *port;
	struct ib_cm_path path;
	enum ib_uverbs_gid_type gid_type;
	struct cm_terms terms;
	struct ib_cm_peer peer;
	struct cm_mad last;
	struct ib_mad_request request;
	unsigned long due;
};

/* A message that is for no id. It waits for the way back, and a request then for its listener. */
struct cm_stranger {
	struct list_head link;
	struct cm_port *port;
	struct ib_resolve resolve;
	struct ib_mad_recv recv; /* holds its GID and its namespace */
	struct cm_mad mad;
};

extern struct workqueue_struct *cm_wq;

/* Datagram services use SIDR_REQ and SIDR_REP, and connections all the other messages. */
static inline bool cm_uses_sidr(u8 qp_type)
{
	return qp_type == IB_QPT_UD;
}

/* table.c. All that find an id give a reference to it. */
extern spinlock_t cm_table_lock;
struct cm_ends cm_ends_of(const struct ib_av *av, const struct net *net);
void cm_id_put(struct ib_cm_id *id);
int cm_table_add(struct ib_cm_id *id, gfp_t gfp);
void cm_table_add_request(struct ib_cm_id *id);
void cm_table_set_established(struct ib_cm_id *id, bool established);
void cm_table_remove(struct ib_cm_id *id);
struct ib_cm_id *cm_find_by_local_id(const struct cm_ends *ends, __be32 local_id);
struct ib_cm_id *cm_find_by_remote_id(const struct cm_ends *ends, __be32 remote_id, bool is_sidr);
struct ib_cm_id *cm_find_by_remote_qp(const struct cm_ends *ends, __be64 guid, u32 qpn);
void cm_visit_ids(void (*visit)(struct ib_cm_id *id, struct cm_port *port), struct cm_port *port);
void cm_port_list(struct cm_port *port);
void cm_port_unlist(struct cm_port *port);
struct cm_port *cm_port_find(const struct ib_device *ibdev, u32 number);
bool cm_port_add_stranger(struct cm_port *port);
void cm_port_remove_stranger(struct cm_port *port);

/* id.c. All but the first need the id's lock, and a reference besides the table's. */
struct ib_cm_id *cm_id_create(const struct ib_cm_path *path, const struct net *net, gfp_t gfp);
void cm_id_attach(struct ib_cm_id *id, struct cm_port *port, const struct ib_gid *sgid);
void cm_id_detach(struct ib_cm_id *id);
int cm_id_step(struct ib_cm_id *id, enum cm_input input, u16 reason,
	       const struct ib_cm_param *param);
void cm_id_receive(struct ib_cm_id *id, enum cm_input input, const struct cm_mad *mad);
void cm_id_end(struct ib_cm_id *id);

/* listen.c. The first two free the stranger. */
void cm_stranger_answer(struct cm_stranger *stranger, enum cm_message answer, u16 reason);
void cm_stranger_free(struct cm_stranger *stranger);
void cm_queue_for_listener(struct cm_stranger *stranger);
void cm_start_coverage(void);

/* receive.c */
void cm_receive(void *port, const struct ib_mad_recv *recv);

#endif
