/* SPDX-License-Identifier: GPL-2.0 */
/* The responder's sending half: ACKs, NAKs, and the data of reads and atomics. */
#ifndef MLX5SIM_TRANSPORT_RESPONSE_H
#define MLX5SIM_TRANSPORT_RESPONSE_H

#include "../base/util.h"

struct qp;
struct response;

void responder_fail(struct qp *qp, u8 nak);

void respond(struct qp *qp, u8 syndrome);
void acknowledge_soon(struct qp *qp);
bool response_has_room(const struct qp *qp);
void response_queue(struct qp *qp, const struct response *response);
bool response_step(struct qp *qp);

#endif
