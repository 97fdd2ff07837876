// SPDX-License-Identifier: GPL-2.0
#include <kunit/visibility.h>

#include "state.h"

static const struct cm_step steps[CM_STATES][CM_INPUTS] = {
	[CM_IDLE] = {
		[CM_CONNECT] = { CM_REQ_SENT, CM_REQ },
		[CM_CONNECT_SIDR] = { CM_SIDR_REQ_SENT, CM_SIDR_REQ },
		[CM_RECV_REQ] = { CM_REQ_RCVD },
		[CM_RECV_SIDR_REQ] = { CM_SIDR_REQ_RCVD },
	},
	[CM_REQ_SENT] = {
		[CM_CLOSE] = { CM_CLOSED, CM_REJ, .reason = IB_CM_REJ_TIMEOUT },
		[CM_RECV_MRA] = { CM_REQ_SENT },
		[CM_RECV_REJ] = { CM_CLOSED, .event = IB_CM_EVENT_REJ },
		[CM_RECV_REP] = { CM_REP_RCVD, .event = IB_CM_EVENT_REP },
		[CM_STALE] = { CM_CLOSED, CM_REJ, IB_CM_EVENT_REJ, IB_CM_REJ_STALE_CONN },
		[CM_TIMEOUT] = { CM_CLOSED, CM_REJ, IB_CM_EVENT_TIMEOUT, IB_CM_REJ_TIMEOUT },
	},
	[CM_REQ_RCVD] = {
		[CM_ACCEPT] = { CM_REP_SENT, CM_REP },
		[CM_REJECT] = { CM_CLOSED, CM_REJ },
		[CM_CLOSE] = { CM_CLOSED, CM_REJ, .reason = IB_CM_REJ_CONSUMER_DEFINED },
		[CM_RECV_REQ] = { CM_REQ_RCVD, CM_MRA },
		[CM_RECV_REJ] = { CM_CLOSED, .event = IB_CM_EVENT_REJ },
	},
	[CM_REP_SENT] = {
		[CM_COMM_EST] = { CM_ESTABLISHED, .event = IB_CM_EVENT_ESTABLISHED },
		[CM_REJECT] = { CM_CLOSED, CM_REJ },
		[CM_CLOSE] = { CM_CLOSED, CM_REJ, .reason = IB_CM_REJ_CONSUMER_DEFINED },
		[CM_RECV_REQ] = { CM_REP_SENT, CM_REP, .is_repeat = true },
		[CM_RECV_MRA] = { CM_REP_SENT },
		[CM_RECV_REJ] = { CM_CLOSED, .event = IB_CM_EVENT_REJ },
		[CM_RECV_RTU] = { CM_ESTABLISHED, .event = IB_CM_EVENT_ESTABLISHED },
		[CM_RECV_DREQ] = { CM_DREQ_RCVD, .event = IB_CM_EVENT_DISCONNECTED },
		[CM_TIMEOUT] = { CM_CLOSED, CM_REJ, IB_CM_EVENT_TIMEOUT, IB_CM_REJ_TIMEOUT },
	},
	[CM_REP_RCVD] = {
		[CM_READY] = { CM_ESTABLISHED, CM_RTU },
		[CM_REJECT] = { CM_CLOSED, CM_REJ },
		[CM_CLOSE] = { CM_CLOSED, CM_REJ, .reason = IB_CM_REJ_CONSUMER_DEFINED },
		[CM_RECV_REJ] = { CM_CLOSED, .event = IB_CM_EVENT_REJ },
		[CM_RECV_REP] = { CM_REP_RCVD, CM_MRA },
		[CM_RECV_DREQ] = { CM_DREQ_RCVD, .event = IB_CM_EVENT_DISCONNECTED },
	},
	[CM_ESTABLISHED] = {
		[CM_DISCONNECT] = { CM_DREQ_SENT, CM_DREQ },
		[CM_CLOSE] = { CM_DREQ_SENT, CM_DREQ },
		[CM_RECV_REJ] = { CM_CLOSED, .event = IB_CM_EVENT_REJ },
		[CM_RECV_REP] = { CM_ESTABLISHED, CM_RTU, .is_repeat = true },
		[CM_RECV_DREQ] = { CM_DREQ_RCVD, .event = IB_CM_EVENT_DISCONNECTED },
		[CM_STALE] = { CM_DREQ_SENT, CM_DREQ },
	},
	/* Closing changes nothing here: the DREQ is sent until it is answered. */
	[CM_DREQ_SENT] = {
		[CM_RECV_REJ] = { CM_CLOSED, .event = IB_CM_EVENT_REJ },
		[CM_RECV_DREQ] = { CM_TIMEWAIT, CM_DREP, IB_CM_EVENT_DISCONNECTED },
		[CM_RECV_DREP] = { CM_TIMEWAIT, .event = IB_CM_EVENT_DISCONNECTED },
		[CM_TIMEOUT] = { CM_TIMEWAIT, .event = IB_CM_EVENT_DREQ_TIMEOUT },
	},
	/* The DREP tells the peer that our QP has stopped, so it waits for the owner. */
	[CM_DREQ_RCVD] = {
		[CM_DISCONNECT] = { CM_TIMEWAIT, CM_DREP },
		[CM_CLOSE] = { CM_CLOSED, CM_DREP },
	},
	[CM_TIMEWAIT] = {
		[CM_CLOSE] = { CM_CLOSED },
		[CM_RECV_DREQ] = { CM_TIMEWAIT, CM_DREP },
		[CM_TIMEOUT] = { CM_CLOSED, .event = IB_CM_EVENT_TIMEWAIT_EXIT },
	},
	[CM_SIDR_REQ_SENT] = {
		[CM_CLOSE] = { CM_CLOSED },
		[CM_RECV_SIDR_REP] = { CM_CLOSED, .event = IB_CM_EVENT_SIDR_REP },
		[CM_TIMEOUT] = { CM_CLOSED, .event = IB_CM_EVENT_TIMEOUT },
	},
	[CM_SIDR_REQ_RCVD] = {
		[CM_ACCEPT] = { CM_CLOSED, CM_SIDR_REP },
		[CM_REJECT] = { CM_CLOSED, CM_SIDR_REP, .reason = IB_CM_SIDR_REJECT },
		[CM_CLOSE] = { CM_CLOSED, CM_SIDR_REP, .reason = IB_CM_SIDR_REJECT },
	},
	[CM_CLOSED] = {
		[CM_RECV_REQ] = { CM_CLOSED, CM_REJ, .is_repeat = true },
		[CM_RECV_REP] = { CM_CLOSED, CM_REJ, .is_repeat = true },
		[CM_RECV_DREQ] = { CM_CLOSED, CM_DREP },
		[CM_RECV_SIDR_REQ] = { CM_CLOSED, CM_SIDR_REP, .is_repeat = true },
	},
};

const struct cm_step *ib_cm_find_step(enum cm_state state, enum cm_input input)
{
	const struct cm_step *step = &steps[state][input];

	return step->next == CM_IDLE ? NULL : step;
}
EXPORT_SYMBOL_IF_KUNIT(ib_cm_find_step);
