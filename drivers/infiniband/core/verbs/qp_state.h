/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: the rules for modifying a QP. */
#ifndef _IB_CORE_VERBS_QP_STATE_H
#define _IB_CORE_VERBS_QP_STATE_H

#include <rdma/ib_qp.h>

int ib_qp_check_transition(const struct ib_device *ibdev, enum ib_qp_type type,
			   enum ib_qp_state from, enum ib_qp_state to, u32 *mask);
int ib_qp_check_attr(const struct ib_device *ibdev, const struct ib_qp_attr *attr, u32 mask);

#endif
