// SPDX-License-Identifier: GPL-2.0
#include "../core/function.h"
#include "../fabric/transmit.h"
#include "../fw/lag.h"
#include "qp.h"
#include "schedule.h"

struct port *qp_port(const struct qp *qp)
{
	if (qp->looping)
		return qp->object.fn->port;
	return qp->hashed_port ?: lag_tx_port(qp->object.fn, qp->affinity);
}

void qp_schedule(struct qp *qp)
{
	port_wait(qp_port(qp), &qp->waiter);
}
