/* SPDX-License-Identifier: GPL-2.0 */
/* Writing and reading messages. Nothing here has a state or takes a lock. */
#ifndef _IB_CM_MESSAGE_H
#define _IB_CM_MESSAGE_H

#include "wire.h"

/* The longest that a peer can make us wait at a time, and what our MRA asks for: 69 s */
#define CM_MAX_TIME 24

/**
 * struct cm_terms - what the two sides have agreed on so far, as the local QP sees it
 * @tid: the transaction that the last request began
 * @service_id: the listener's
 * @local_guid: of our device
 * @remote_guid: of the peer's
 * @local_id: our communication ID
 * @remote_id: the peer's, or 0 until it has answered
 * @local_qpn: our QP
 * @remote_qpn: the peer's
 * @rq_psn: the first that we receive; each side names its own
 * @sq_psn: the first that we send
 * @qp_type: of our QP
 * @responder_resources: as in &struct ib_cm_param
 * @initiator_depth: likewise
 * @retry_count: likewise
 * @rnr_retry_count: for our QP
 * @response_timeout: how long we wait for an answer
 * @max_retries: how often we then send again
 */
struct cm_terms {
	__be64 tid;
	u64 service_id;
	__be64 local_guid;
	__be64 remote_guid;
	u32 local_id;
	u32 remote_id;
	u32 local_qpn;
	u32 remote_qpn;
	u32 rq_psn;
	u32 sq_psn;
	u8 qp_type;
	u8 responder_resources;
	u8 initiator_depth;
	u8 retry_count;
	u8 rnr_retry_count;
	u8 response_timeout;
	u8 max_retries;
};

/* What a message has besides the terms. @reason is a REJ's, or a SIDR_REP's status. */
struct cm_content {
	enum cm_message message;
	enum cm_subject subject;
	u16 reason;
	const struct ib_cm_param *param;
};

u8 cm_private_room(enum cm_message message);
void cm_write(struct cm_mad *mad, const struct cm_terms *terms, const struct ib_cm_path *path,
	      const struct cm_content *content);

u8 cm_req_qp_type(const struct cm_req *req);
u32 cm_rep_qpn(const struct cm_rep *rep, u8 qp_type);
void cm_read_req_path(const struct cm_req *req, struct ib_cm_path *path);
void cm_read(const struct cm_mad *mad, struct cm_terms *terms, struct ib_cm_peer *peer);

static inline u32 cm_24_bits(__be32 word)
{
	return FIELD_GET(CM_24_BITS, be32_to_cpu(word));
}

static inline unsigned long cm_time_to_jiffies(u8 time)
{
	return nsecs_to_jiffies(4096ULL << min_t(u8, time, CM_MAX_TIME)) + 1;
}

#endif
