/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The targets (DCT) of the dynamically connected transport. A DCT answers any number of initiators
 * (DCI), and has a responder for each, which is a QP that no driver sees.
 *
 * DC's wire format is not public, so the model has its own. A connect packet carries the access
 * key and the first PSN. RC's packets follow, each with the initiator's number.
 */
#ifndef MLX5SIM_TRANSPORT_DCT_H
#define MLX5SIM_TRANSPORT_DCT_H

struct command;
struct function;
struct qp;
struct roce_packet;
struct route;

/* The responder for a packet that names a DCT, or NULL if there is nothing more to do with it */
struct qp *dct_responder(struct function *fn, const struct route *route,
			 const struct roce_packet *pkt);

int cmd_create_dct(struct command *cmd);
int cmd_drain_dct(struct command *cmd);
int cmd_query_dct(struct command *cmd);
int cmd_destroy_dct(struct command *cmd);

#endif
