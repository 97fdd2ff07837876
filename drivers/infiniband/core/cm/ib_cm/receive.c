// SPDX-License-Identifier: GPL-2.0
/*
 * Messages from peers. The addresses that count are those of the packet, and a message about a
 * connection must come from that connection's other end.
 */
#include <linux/kcov.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "cm.h"

/* Long enough for the three probes that ARP and ND send */
#define RESOLVE_TIMEOUT (3 * HZ)

static const enum cm_input inputs[] = {
	[CM_REQ] = CM_RECV_REQ,		  [CM_MRA] = CM_RECV_MRA,
	[CM_REJ] = CM_RECV_REJ,		  [CM_REP] = CM_RECV_REP,
	[CM_RTU] = CM_RECV_RTU,		  [CM_DREQ] = CM_RECV_DREQ,
	[CM_DREP] = CM_RECV_DREP,	  [CM_SIDR_REQ] = CM_RECV_SIDR_REQ,
	[CM_SIDR_REP] = CM_RECV_SIDR_REP,
};

/* The peer no longer has that connection: it has restarted, or its DREQ was lost. */
static void end_stale(struct ib_cm_id *id)
{
	scoped_guard(mutex, &id->lock)
		cm_id_step(id, CM_STALE, 0, NULL);
	cm_id_put(id);
}

/* Only the REQ itself may name the GIDs. Returns false if ours is not the port's. */
static bool take_gids(struct cm_stranger *stranger)
{
	const struct cm_req_path *path = &stranger->mad.req.primary;
	const struct ib_gid_key key = { path->remote_gid, IB_UVERBS_GID_TYPE_IB,
					.vlan = IB_NO_VLAN };
	const struct ib_gid *own = ib_gid_find(stranger->port->ibdev, stranger->port->number, &key);
	struct ib_av *av = &stranger->recv.av;

	if (!own)
		return false;
	ib_gid_put(av->sgid);
	av->sgid = own;
	av->dgid = path->local_gid;
	av->hop.hop_limit = path->hop_limit;
	av->has_no_grh &= path->hop_limit <= 1;
	return true;
}

static void receive_new_req(struct cm_stranger *stranger)
{
	struct cm_ends ends = cm_ends_of(&stranger->recv.av, stranger->recv.net);
	const struct cm_req *req = &stranger->mad.req;
	struct ib_cm_id *stale;

	if (stranger->port->ibdev->attr.is_infiniband && !take_gids(stranger)) {
		cm_stranger_answer(stranger, CM_REJ, IB_CM_REJ_INVALID_GID);
		return;
	}
	stale = cm_find_by_remote_qp(&ends, req->ca_guid, cm_24_bits(req->qpn_responder_resources));
	if (!stale) {
		cm_queue_for_listener(stranger);
		return;
	}
	cm_stranger_answer(stranger, CM_REJ, IB_CM_REJ_STALE_CONN);
	end_stale(stale);
}

static void stranger_resolved(struct ib_resolve *resolve, int status)
{
	struct cm_stranger *stranger = container_of(resolve, struct cm_stranger, resolve);
	enum cm_message message = cm_message_of(&stranger->mad);

	if (status) {
		ib_mad_agent_count_drop(stranger->port->agent);
		cm_stranger_free(stranger);
	} else if (message == CM_REQ) {
		receive_new_req(stranger);
	} else if (message == CM_SIDR_REQ) {
		cm_queue_for_listener(stranger);
	} else if (message == CM_REP) {
		cm_stranger_answer(stranger, CM_REJ, IB_CM_REJ_INVALID_COMM_ID);
	} else {
		/* We have forgotten the connection, and the peer may too. */
		cm_stranger_answer(stranger, CM_DREP, 0);
	}
}

static void receive_stranger(struct cm_port *port, const struct ib_mad_recv *recv)
{
	enum cm_message message = cm_message_of(recv->mad);
	struct cm_stranger *stranger;

	if (message != CM_REQ && message != CM_SIDR_REQ && message != CM_REP && message != CM_DREQ)
		return;
	if (!cm_port_add_stranger(port))
		return;
	stranger = kzalloc(sizeof(*stranger), GFP_NOIO | __GFP_NORETRY | __GFP_NOWARN);
	if (!stranger) {
		ib_mad_agent_count_drop(port->agent);
		cm_port_remove_stranger(port);
		return;
	}
	stranger->port = port;
	memcpy(&stranger->mad, recv->mad, sizeof(stranger->mad));
	stranger->recv = *recv;
	stranger->recv.mad = &stranger->mad;
	ib_gid_hold(recv->av.sgid);
	get_net(recv->net);
	stranger->resolve.done = stranger_resolved;
	ib_resolve_init(&stranger->resolve);
	ib_resolve_start(&stranger->resolve, &stranger->recv.av, RESOLVE_TIMEOUT);
}

static struct ib_cm_id *find_id(const struct cm_ends *ends, const struct cm_mad *mad)
{
	enum cm_message message = cm_message_of(mad);

	/* A peer that withdraws its REQ may not know our ID yet. */
	if (message == CM_REQ || message == CM_SIDR_REQ || (message == CM_REJ && !mad->remote_id))
		return cm_find_by_remote_id(ends, mad->local_id, message == CM_SIDR_REQ);
	return cm_find_by_local_id(ends, message == CM_SIDR_REP ? mad->local_id : mad->remote_id);
}

static bool is_from_peer(const struct ib_cm_id *id, const struct cm_mad *mad)
{
	enum cm_message message = cm_message_of(mad);
	bool is_sidr = message == CM_SIDR_REQ || message == CM_SIDR_REP;

	if (id->state == CM_IDLE || is_sidr != cm_uses_sidr(id->terms.qp_type))
		return false;
	/* We learn the peer's ID from its first message. */
	return is_sidr || id->state == CM_REQ_SENT ||
	       id->terms.remote_id == be32_to_cpu(mad->local_id);
}

/* Refuse a REP that offers the QP of an established connection, and return that one. */
static struct ib_cm_id *refuse_if_stale(struct ib_cm_id *id, const struct cm_mad *mad)
{
	struct ib_cm_id *stale;

	if (cm_message_of(mad) != CM_REP || id->state != CM_REQ_SENT)
		return NULL;
	stale = cm_find_by_remote_qp(&id->ends, mad->rep.ca_guid,
				     cm_rep_qpn(&mad->rep, id->terms.qp_type));
	if (stale) {
		id->terms.remote_id = be32_to_cpu(mad->local_id);
		id->peer.reason = IB_CM_REJ_STALE_CONN;
		cm_id_step(id, CM_STALE, 0, NULL);
	}
	return stale;
}

/* Returns false if the message is not the id's after all. */
static bool receive_for_id(struct ib_cm_id *id, const struct cm_mad *mad)
{
	enum cm_message message = cm_message_of(mad);
	struct ib_cm_id *stale = NULL;

	scoped_guard(mutex, &id->lock) {
		if (!is_from_peer(id, mad))
			return false;
		if (message == CM_DREQ && cm_24_bits(mad->dreq.remote_qpn) != id->terms.local_qpn)
			return true;
		stale = refuse_if_stale(id, mad);
		if (!stale)
			cm_id_receive(id, inputs[message], mad);
	}
	if (stale)
		end_stale(stale);
	return true;
}

void cm_receive(void *port, const struct ib_mad_recv *recv)
{
	struct cm_ends ends = cm_ends_of(&recv->av, recv->net);
	const struct cm_mad *mad = recv->mad;
	struct ib_cm_id *id;

	if (mad->header.method != IB_MAD_METHOD_SEND || cm_message_of(mad) < CM_REQ ||
	    cm_message_of(mad) > CM_SIDR_REP)
		return;
	cm_start_coverage();
	id = find_id(&ends, mad);
	if (!id || !receive_for_id(id, mad))
		receive_stranger(port, recv);
	if (id)
		cm_id_put(id);
	kcov_remote_stop();
}
