// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "../fw/command.h"
#include "../fw/lag.h"
#include "../fw/vport.h"
#include "eswitch.h"
#include "port_select.h"
#include "rq.h"
#include "steer.h"
#include "tis.h"

static bool is_strict(const struct tis *tis)
{
	return tis->strict && tis->object.fn->kind == PF;
}

struct port *egress_port(const struct egress *egress)
{
	const struct tis *tis = egress->tis;
	struct function *fn = tis->object.fn;

	if (!is_strict(tis))
		return egress->hashed_port ?: lag_tx_port(fn, tis->affinity);
	if (tis->affinity && fn->card->lag.mode)
		return fn->card->ports[tis->affinity - 1];
	return fn->port;
}

/* A frame that leaves for the port may also be for the function's other queues. */
void egress_send(struct egress *egress, const u8 *frame, size_t len)
{
	struct sender sender = { egress->tis->domain, egress->serial };
	struct function *fn = egress->tis->object.fn;
	struct port *port;

	egress->hashed_port = is_strict(egress->tis) ?
				      NULL :
				      port_select(fn, egress->tis->affinity, frame, len);
	port = egress_port(egress);
	egress->bytes += len;
	if (!flow_lets_out(fn, TABLE_NIC_TX, frame, len))
		return;
	count_ethernet(fn, TX, frame, len);
	if (eswitch_send(fn, port, egress->waiter, egress->sq, WHOLE_FRAME(frame, len)) &&
	    len + ETH_FCS_LEN <= port->mtu)
		ethernet_loop_back(fn, &sender, frame, len);
}

static int check_affinity(struct command *cmd, const u8 *context)
{
	if (GET(tisc, context, lag_tx_port_affinity) > cmd->fn->card->num_ports)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xef463f, "the affinity names no port");
	return 0;
}

int cmd_create_tis(struct command *cmd)
{
	const u8 *context = AT(create_tis_in, cmd->in, ctx);
	const struct object *domain;
	struct tis *tis;

	if (GET(tisc, context, tls_en) || GET(tisc, context, underlay_qpn))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x93dda3,
			      "that offload is not implemented");
	if (check_affinity(cmd, context))
		return refusal(cmd);
	domain = object_hold(cmd, OBJ_TRANSPORT_DOMAIN, GET(tisc, context, transport_domain));
	if (!domain)
		return refusal(cmd);

	tis = object_create(cmd, sizeof(*tis));
	tis->domain = domain;
	tis->affinity = GET(tisc, context, lag_tx_port_affinity);
	tis->strict = GET(tisc, context, strict_lag_tx_port_affinity);
	return 0;
}

/* A port has one transmit queue, so the priority makes no difference. */
int cmd_modify_tis(struct command *cmd)
{
	const u8 *context = AT(modify_tis_in, cmd->in, ctx);
	struct tis *tis = cmd->object;

	if (check_affinity(cmd, context))
		return refusal(cmd);
	if (GET(modify_tis_in, cmd->in, bitmask.lag_tx_port_affinity))
		tis->affinity = GET(tisc, context, lag_tx_port_affinity);
	if (GET(modify_tis_in, cmd->in, bitmask.strict_lag_tx_port_affinity))
		tis->strict = GET(tisc, context, strict_lag_tx_port_affinity);
	return 0;
}

int cmd_query_tis(struct command *cmd)
{
	u8 *context = AT(query_tis_out, cmd->out, tis_context);
	const struct tis *tis = cmd->object;

	SET(tisc, context, transport_domain, tis->domain->id);
	SET(tisc, context, lag_tx_port_affinity, tis->affinity);
	SET(tisc, context, strict_lag_tx_port_affinity, tis->strict);
	return 0;
}
