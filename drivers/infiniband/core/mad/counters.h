/* SPDX-License-Identifier: GPL-2.0 */
/* What a port counts of its MADs. The counts outlast its QP 1. */
#ifndef _IB_CORE_MAD_COUNTERS_H
#define _IB_CORE_MAD_COUNTERS_H

/* The messages of communication management, whose attribute IDs count up from this one */
#define IB_MAD_FIRST_CM_MESSAGE 0x10
#define IB_MAD_CM_MESSAGES 11

enum ib_mad_counter {
	IB_MAD_SENT,
	IB_MAD_RETRIES,
	IB_MAD_TIMEOUTS,
	IB_MAD_SEND_DROPPED,
	IB_MAD_SEND_ERRORS,
	IB_MAD_RECEIVED,
	IB_MAD_RECV_DROPPED,
	IB_MAD_RECV_IGNORED,
	/* Each of these is the first of a counter for each of the CM's messages. */
	IB_MAD_CM_SENT,
	IB_MAD_CM_RETRIES = IB_MAD_CM_SENT + IB_MAD_CM_MESSAGES,
	IB_MAD_CM_RECEIVED = IB_MAD_CM_RETRIES + IB_MAD_CM_MESSAGES,
	IB_MAD_CM_DUPLICATES = IB_MAD_CM_RECEIVED + IB_MAD_CM_MESSAGES,
	IB_MAD_COUNTERS = IB_MAD_CM_DUPLICATES + IB_MAD_CM_MESSAGES
};

#endif
