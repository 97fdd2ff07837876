/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's own RDMA headers, included so that ours can follow.
 *
 * Both use the field's words, so many names are in both. Where that is so, upstream's type is
 * here upstream_NAME and its enumerator UPSTREAM_NAME. The build makes the two lists of names from
 * our headers. This file must come before any of those.
 */
#ifndef _RDMA_BRIDGE_UPSTREAM_H
#define _RDMA_BRIDGE_UPSTREAM_H

#include "bridge/move_names.h"

#include <rdma/ib_verbs.h>
#include <rdma/mr_pool.h>
#include <rdma/rdma_cm.h>
#include <rdma/rw.h>

#include "bridge/free_names.h"

/* Ours of these names are macros, which will hide upstream's enumerators. */
enum {
	UPSTREAM_IB_SEND_FENCE = IB_SEND_FENCE,
	UPSTREAM_IB_SEND_SIGNALED = IB_SEND_SIGNALED,
	UPSTREAM_IB_SEND_SOLICITED = IB_SEND_SOLICITED,
	UPSTREAM_IB_WC_WITH_IMM = IB_WC_WITH_IMM,
};

#endif
