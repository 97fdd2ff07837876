/* SPDX-License-Identifier: GPL-2.0 */
/*
 * InfiniBand's communication management protocol, which ib_cm speaks on QP 1. It agrees with a
 * peer on the attributes of two QPs, and knows nothing of IP. Most clients want rdma_cm_id.h.
 *
 *	REQ  ->				SIDR_REQ ->
 *	     <- REP				 <- SIDR_REP, with a datagram QP's number
 *	RTU  ->
 *	DREQ ->
 *	     <- DREP
 *
 * All functions need process context. None waits for the network.
 */
#ifndef _RDMA_IB_CM_ID_H
#define _RDMA_IB_CM_ID_H

#include <rdma/ib_mad_agent.h>
#include <rdma/ib_port.h>
#include <rdma/ib_qp.h>

/* The room for private data in each message */
#define IB_CM_REQ_PRIVATE 92
#define IB_CM_REP_PRIVATE 196
#define IB_CM_REJ_PRIVATE 148
#define IB_CM_SIDR_REQ_PRIVATE 216
#define IB_CM_SIDR_REP_PRIVATE 136

/* The protocol's times are 4.096 us times 2 to a power. This one is 4.3 s. */
#define IB_CM_RESPONSE_TIMEOUT 20

struct ib_cm_id;
struct mem_cgroup;

enum ib_cm_rej_reason {
	IB_CM_REJ_TIMEOUT = 4,
	IB_CM_REJ_INVALID_COMM_ID = 6,
	IB_CM_REJ_INVALID_SERVICE_ID = 8,
	IB_CM_REJ_INVALID_TRANSPORT_TYPE = 9,
	IB_CM_REJ_STALE_CONN = 10,
	IB_CM_REJ_INVALID_GID = 12,
	IB_CM_REJ_INVALID_MTU = 26,
	IB_CM_REJ_CONSUMER_DEFINED = 28,
	IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED = 35,
};

enum ib_cm_sidr_status {
	IB_CM_SIDR_SUCCESS,
	IB_CM_SIDR_UNSUPPORTED,
	IB_CM_SIDR_REJECT,
};

/**
 * enum ib_cm_event - what can happen to an id; each at most once, and in this order
 * @IB_CM_EVENT_NONE: never raised
 * @IB_CM_EVENT_REP: answer it with ib_cm_ready() or ib_cm_reject()
 * @IB_CM_EVENT_SIDR_REP: &ib_cm_peer.reason says whether the peer has agreed
 * @IB_CM_EVENT_ESTABLISHED: the passive side has the RTU
 * @IB_CM_EVENT_TIMEOUT: a REQ, REP or SIDR_REQ has gone unanswered
 * @IB_CM_EVENT_REJ: for &ib_cm_peer.reason
 * @IB_CM_EVENT_DISCONNECTED: a DREQ has come, or the DREP for ours
 * @IB_CM_EVENT_DREQ_TIMEOUT: our DREQ has gone unanswered
 * @IB_CM_EVENT_TIMEWAIT_EXIT: no packet for the QP can be on its way any more
 * @IB_CM_EVENTS: their number
 */
enum ib_cm_event {
	IB_CM_EVENT_NONE,
	IB_CM_EVENT_REP,
	IB_CM_EVENT_SIDR_REP,
	IB_CM_EVENT_ESTABLISHED,
	IB_CM_EVENT_TIMEOUT,
	IB_CM_EVENT_REJ,
	IB_CM_EVENT_DISCONNECTED,
	IB_CM_EVENT_DREQ_TIMEOUT,
	IB_CM_EVENT_TIMEWAIT_EXIT,
	IB_CM_EVENTS
};

/* Called under the id's lock. It must neither sleep nor use the id. */
typedef void ib_cm_event_fn(void *data, enum ib_cm_event event);

/**
 * struct ib_cm_param - what one side offers the other
 * @private_data: for the peer's client
 * @private_data_len: in bytes; what is received has the whole room, padded with zeros
 * @qp_num: the sender's QP
 * @qkey: its key, in a SIDR_REP
 * @responder_resources: how many RDMA reads and atomics the local QP serves at once
 * @initiator_depth: and how many it may have outstanding
 * @retry_count: how often both QPs send a packet again; only a REQ has it
 * @rnr_retry_count: how often the receiver's QP does so when the sender's is not ready
 * @flow_control: the sender's QP has end-to-end flow control
 * @srq: it receives from an SRQ
 * @vendor_id: whose @vendor_options they are
 * @vendor_options: for enhanced connection establishment (ECE)
 */
struct ib_cm_param {
	const void *private_data;
	u8 private_data_len;
	u32 qp_num;
	u32 qkey;
	u8 responder_resources;
	u8 initiator_depth;
	u8 retry_count;
	u8 rnr_retry_count;
	bool flow_control;
	bool srq;
	u32 vendor_id;
	u32 vendor_options;
};

/**
 * struct ib_cm_peer - what the peer has said; each part is fixed from its event on
 * @param: of its REQ, REP, SIDR_REQ or SIDR_REP
 * @reason: of its REJ, or the status of its SIDR_REP
 * @rej_data: the private data of its REJ
 */
struct ib_cm_peer {
	struct ib_cm_param param;
	u16 reason;
	u8 rej_data[IB_CM_REJ_PRIVATE];

	/* private: */
	u8 data[IB_CM_SIDR_REQ_PRIVATE];
};

/**
 * struct ib_cm_path - the way that a connection's packets take, and its MADs too
 * @av: resolved
 * @mtu: an &enum ib_mtu; 0 for a datagram service
 * @ack_timeout: for the QPs
 * @pkey: the partition, whose index is in @av
 * @slid: on InfiniBand, the LID that it sends from
 * @rate: and the SM's number for its rate
 */
struct ib_cm_path {
	struct ib_av av;
	u8 mtu;
	u8 ack_timeout;
	u16 pkey;
	u16 slid;
	u8 rate;
};

/**
 * struct ib_cm_connect_attr - a request for a connection
 * @ibdev: the device
 * @net: the namespace of the source GID
 * @path: to the peer
 * @service_id: what it listens for
 * @qp_type: of the local QP; %IB_QPT_UD asks for a SIDR_REQ
 * @response_timeout: how long each side waits for each of the other's answers
 * @gfp: for the id
 * @event: receives the id's events
 * @data: for @event
 */
struct ib_cm_connect_attr {
	struct ib_device *ibdev;
	const struct net *net;
	const struct ib_cm_path *path;
	u64 service_id;
	enum ib_qp_type qp_type;
	u8 response_timeout;
	gfp_t gfp;
	ib_cm_event_fn *event;
	void *data;
};

/**
 * struct ib_cm_request - a REQ or SIDR_REQ for a listener
 * @id: Made for it. The listener owns it, and gives it to ib_cm_id_adopt(),
 *	ib_cm_id_destroy() or ib_cm_id_drop().
 * @ibdev: the device that it came to
 * @net: the namespace
 * @ifindex: the netdev
 * @path: back to its sender
 * @qp_type: what it calls for on our side
 */
struct ib_cm_request {
	struct ib_cm_id *id;
	struct ib_device *ibdev;
	struct net *net;
	int ifindex;
	const struct ib_cm_path *path;
	enum ib_qp_type qp_type;
};

/**
 * struct ib_cm_listener - takes the requests for a service, on every device
 * @service_id: the service
 * @qp_type: the only transport that it takes, or 0 for any but %IB_QPT_UD
 * @gfp: for the ids
 * @memcg: what they are charged to, or NULL
 * @matches: Whether a request with that private data is for this listener. Called with a
 *	spinlock held.
 * @request: Called with one request at a time, in a worker that nothing else waits for.
 */
struct ib_cm_listener {
	u64 service_id;
	enum ib_qp_type qp_type;
	gfp_t gfp;
	struct mem_cgroup *memcg;
	bool (*matches)(const struct ib_cm_listener *listener, const struct ib_mad_recv *recv,
			const void *private_data);
	void (*request)(struct ib_cm_listener *listener, const struct ib_cm_request *request);

	/* private: */
	struct hlist_node link;
	struct list_head queue;
	u32 queued;
	struct work_struct work;
};

void ib_cm_listener_start(struct ib_cm_listener *listener);
void ib_cm_listener_stop(struct ib_cm_listener *listener);

struct ib_cm_id *ib_cm_connect(const struct ib_cm_connect_attr *attr,
			       const struct ib_cm_param *param);
int ib_cm_id_adopt(struct ib_cm_id *id, ib_cm_event_fn *event, void *data);
void ib_cm_id_destroy(struct ib_cm_id *id);
void ib_cm_id_drop(struct ib_cm_id *id);
const struct ib_cm_peer *ib_cm_id_peer(const struct ib_cm_id *id);
int ib_cm_id_qp_attr(struct ib_cm_id *id, struct ib_qp_attr *attr, u32 *mask);

int ib_cm_accept(struct ib_cm_id *id, const struct ib_cm_param *param);
int ib_cm_ready(struct ib_cm_id *id);
int ib_cm_establish(struct ib_cm_id *id);
int ib_cm_reject(struct ib_cm_id *id, u16 reason, const void *private_data, u8 length);
void ib_cm_disconnect(struct ib_cm_id *id);

#endif
