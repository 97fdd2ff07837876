/* SPDX-License-Identifier: GPL-2.0 */
/* What a port counts of its MADs. The counts outlast its QP 1. */
#ifndef _IB_CORE_MAD_COUNTERS_H
#define _IB_CORE_MAD_COUNTERS_H

enum ib_mad_counter {
	IB_MAD_SENT,
	IB_MAD_RETRIES,
	IB_MAD_TIMEOUTS,
	IB_MAD_SEND_DROPPED,
	IB_MAD_SEND_ERRORS,
	IB_MAD_RECEIVED,
	IB_MAD_RECV_DROPPED,
	IB_MAD_RECV_IGNORED,
	IB_MAD_COUNTERS
};

#endif
