/* SPDX-License-Identifier: GPL-2.0 */
/* The protocol's state machine, as a table. */
#ifndef _IB_CM_STATE_H
#define _IB_CM_STATE_H

#include "wire.h"

enum cm_state {
	CM_IDLE,
	CM_REQ_SENT,
	CM_REQ_RCVD,
	CM_REP_SENT,
	CM_REP_RCVD,
	CM_ESTABLISHED,
	CM_DREQ_SENT,
	CM_DREQ_RCVD,
	CM_TIMEWAIT,
	CM_SIDR_REQ_SENT,
	CM_SIDR_REQ_RCVD,
	CM_CLOSED,
	CM_STATES
};

enum cm_input {
	/* From the id's owner */
	CM_CONNECT,
	CM_CONNECT_SIDR,
	CM_ACCEPT,
	CM_READY,
	CM_COMM_EST, /* the QP has received a packet */
	CM_REJECT,
	CM_DISCONNECT,
	CM_CLOSE, /* the id is destroyed, or its device goes */

	/* From the peer */
	CM_RECV_REQ,
	CM_RECV_MRA,
	CM_RECV_REJ,
	CM_RECV_REP,
	CM_RECV_RTU,
	CM_RECV_DREQ,
	CM_RECV_DREP,
	CM_RECV_SIDR_REQ,
	CM_RECV_SIDR_REP,
	CM_STALE, /* the peer has offered one QP for two connections, of which this is one */

	CM_TIMEOUT, /* the last retry has gone unanswered, or the time-wait has ended */
	CM_INPUTS
};

/**
 * struct cm_step - what an input does in one state
 * @next: the new state; never %CM_IDLE
 * @send: an &enum cm_message for the peer
 * @event: an &enum ib_cm_event for the owner
 * @reason: for a REJ, or the status of a SIDR_REP; 0 leaves it to the owner
 * @is_repeat: The peer has missed an answer. @send goes again, if it is the last that was sent.
 */
struct cm_step {
	u8 next;
	u8 send;
	u8 event;
	u8 reason;
	bool is_repeat;
};

/* Returns NULL if the input has no meaning in that state. */
const struct cm_step *ib_cm_find_step(enum cm_state state, enum cm_input input);

/* In these states the message that led there is sent until it is answered. */
static inline bool cm_awaits_answer(enum cm_state state)
{
	return state == CM_REQ_SENT || state == CM_REP_SENT || state == CM_DREQ_SENT ||
	       state == CM_SIDR_REQ_SENT;
}

#endif
