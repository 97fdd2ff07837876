/* SPDX-License-Identifier: GPL-2.0 */
/*
 * DC initiators (DCI). Each WQE names its target, and a DCI is connected to one at a time. WQEs
 * also belong to streams, so that an error need end only those of its own.
 */
#ifndef MLX5SIM_TRANSPORT_DCI_H
#define MLX5SIM_TRANSPORT_DCI_H

#include "../base/util.h"

struct qp;
struct wqe;

/* Returns false while earlier WQEs need another connection. This may fail @wqe. */
bool dci_prepare(struct qp *qp, struct wqe *wqe);

/* Call this before each packet. The target hears of the connection until it has answered. */
void dci_announce(struct qp *qp);

#endif
