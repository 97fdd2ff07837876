// SPDX-License-Identifier: GPL-2.0
/* What a card does with its ports' frames and changes of link. */
#include <linux/if_ether.h>

#include "../core/card.h"
#include "../core/function.h"
#include "../eth/eswitch.h"
#include "../eth/packet.h"
#include "../eth/steer.h"
#include "../fabric/transmit.h"
#include "../fabric/wire.h"
#include "../fw/firmware.h"
#include "../fw/l2_table.h"
#include "../fw/lag.h"
#include "../fw/link.h"
#include "../transport/engine.h"
#include "port_ops.h"

static void link_changed(struct port *port)
{
	link_announce(port->fn, port->up ? PORT_CHANGE_ACTIVE : PORT_CHANGE_DOWN);
	links_update(port->fn->card);
}

static void transmitted(struct port *port, const struct frame *frame)
{
	if (frame_is_roce(frame->head, frame->len))
		port->rdma_bytes[TX] += frame->len;
	ethernet_sniff(lag_rdma_function(port->fn), TX, frame);
}

static void received(struct port *port, const struct frame *frame)
{
	struct card *card = port->fn->card;

	if (port->uplink_down || !l2_table_admits(port->fn, frame->head))
		return;
	card->receiving = port;
	ethernet_sniff(lag_rdma_function(port->fn), RX, frame);
	eswitch_receive(port, frame);
	card->receiving = NULL;
}

/* Unless the RDMA tables say otherwise, the transport sees a frame before the NIC's tables. */
static void vport_receive(struct function *fn, struct frame_source source,
			  const struct frame *frame)
{
	enum flow_verdict verdict;

	if (fn->kind != PF) {
		if (!link_of(fn).up || frame->len + ETH_FCS_LEN > fn->fw->vport.mtu)
			return;
		ethernet_sniff(fn, RX, frame);
	}
	if (!fn->fw->vport.gets_metadata)
		source.metadata = 0;
	verdict = rdma_steer(lag_rdma_function(fn), source, frame->head, frame->len);
	if (verdict == FLOW_DROP)
		return;
	if (verdict == FLOW_SWITCH_DOMAIN || !roce_receive(lag_rdma_function(fn), frame))
		ethernet_receive(fn, source, frame);
}

static void deliver(struct port *port, struct local_target target, const struct frame *frame)
{
	struct function *fn = function_by_id(port->fn->card->pf[target.pf], target.id);

	if (!fn)
		return;
	if (target.rdma_only)
		roce_receive(fn, frame);
	else
		vport_receive(fn, target.source, frame);
}

static u64 address(const struct port *port)
{
	return vport_mac(port->fn);
}

const struct port_ops card_port_ops = {
	.link_changed = link_changed,
	.transmitted = transmitted,
	.received = received,
	.address = address,
	.send_control = wire_transmit_control,
	.resume = port_kick,
	.deliver = deliver,
};
