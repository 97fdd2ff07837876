// SPDX-License-Identifier: GPL-2.0
/*
 * The PF's driver rules the e-switch through flow tables. A frame that they let
 * through, or any while there are none, goes from a function to the port, and from
 * the port to the PF. No frame goes back to where it came from.
 */
#include <string.h>

#include "../core/card.h"
#include "../core/function.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "../fabric/transmit.h"
#include "../fw/child.h"
#include "../fw/firmware.h"
#include "../fw/link.h"
#include "../fw/vport.h"
#include "eswitch.h"
#include "flow.h"
#include "flow_counter.h"
#include "match.h"
#include "metadata.h"
#include "packet.h"
#include "steer.h"

/* A frame on its way through the e-switch of @pf */
struct transit {
	struct function *pf;
	struct frame_source source;
	struct port *port;
	const struct frame *frame;
	struct match *fields; /* valid if there are tables */
	bool left;
};

static void output_to_function(const struct transit *transit, struct vport_dest to)
{
	struct local_target target = { to.pf, to.vport, transit->source };
	const struct function *fn = function_by_id(transit->pf->card->pf[to.pf], to.vport);
	const struct frame *frame = transit->frame;
	struct frame stripped;
	u8 head[PORT_MAX_MTU];

	if (fn && fn->pf_settings->strips_vlan && frame_is_tagged(frame->head, frame->len)) {
		stripped = *frame;
		stripped.head = head;
		stripped.head_len = frame_copy_without_tag(head, frame->head, frame->head_len,
							   VLAN_TAG_SIZE);
		stripped.len -= VLAN_TAG_SIZE;
		frame = &stripped;
	}
	if (transit->source.vport == UPLINK_VPORT)
		transit->port->ops->deliver(transit->port, target, frame);
	else
		port_loop_back(transit->port, target, frame);
}

static void output(struct transit *transit, struct vport_dest to)
{
	bool from_wire = transit->source.vport == UPLINK_VPORT;
	struct card *card = transit->pf->card;

	if (to.pf == transit->source.pf && to.vport == transit->source.vport)
		return;
	if (to.vport == UPLINK_VPORT) {
		/* Unless the rule names the port, the sender's queue and the LAG choose it. */
		bool named = to.pinned || from_wire || !card->lag.mode;
		struct port *port = named ? card->ports[to.pf] : transit->port;

		if (!port->uplink_down)
			port_send(port, transit->frame);
		transit->left = true;
	} else {
		output_to_function(transit, to);
	}
}

static const struct flow_entry *look_up_acl(const struct transit *transit, enum table_kind kind,
					    u8 pf, u16 vport)
{
	return flow_walk(*flow_root(transit->pf->card->pf[pf], kind, vport), transit->fields);
}

/* The destination's ACL may drop the frame, or send it to another vport. */
static void output_through_acl(struct transit *transit, struct vport_dest to)
{
	const struct flow_entry *acl = look_up_acl(transit, TABLE_EGRESS_ACL, to.pf, to.vport);

	if (!acl || !acl->drops)
		output(transit, acl && acl->num_outputs ? acl->outputs[0] : to);
}

static void output_by_default(struct transit *transit)
{
	u16 vport = transit->source.vport == UPLINK_VPORT ? 0 : UPLINK_VPORT;

	output(transit, (struct vport_dest){ transit->pf->index, vport });
}

/* Returns false if the source's ACL drops the frame. */
static bool admit(struct transit *transit)
{
	struct frame_source *source = &transit->source;
	const struct flow_entry *acl = look_up_acl(transit, TABLE_INGRESS_ACL, source->pf,
						   source->vport);

	if (acl && acl->modify) {
		source->metadata = acl->modify->value;
		store_be(transit->fields->metadata, sizeof(source->metadata), source->metadata);
	}
	return !acl || !acl->drops;
}

static void read_fields(struct transit *transit, u32 sq)
{
	struct packet packet = packet_parse(transit->frame->head, transit->frame->len);

	*transit->fields = match_packet(&packet, transit->source, sq);
}

static void switch_by_tables(struct transit *transit, const struct flow_table *table)
{
	while (table) {
		const struct flow_entry *entry = flow_look_up(table, transit->fields);

		if (entry)
			flow_count(entry->counter, transit->frame->len);
		for (u32 i = 0; entry && i < entry->num_outputs; i++)
			output_through_acl(transit, entry->outputs[i]);
		if (entry && !entry->next)
			return;
		table = entry ? entry->next : table->next;
	}
	output_by_default(transit);
}

static struct frame insert_vlan(const struct frame *frame, u16 tci, u8 head[PORT_MAX_MTU])
{
	u8 *tag = mempcpy(head, frame->head, ETHERTYPE_OFFSET);
	struct frame tagged = *frame;

	store_be(tag, VLAN_TAG_SIZE, (u32)ETH_P_8021Q << 16 | tci);
	memcpy(tag + VLAN_TAG_SIZE, frame->head + ETHERTYPE_OFFSET,
	       frame->head_len - ETHERTYPE_OFFSET);
	tagged.head = head;
	tagged.head_len += VLAN_TAG_SIZE;
	tagged.len += VLAN_TAG_SIZE;
	return tagged;
}

/* The ACL sees a frame as its function sent it, and the FDB with the vport's tag. */
bool eswitch_send(struct function *fn, struct port *port, struct port_waiter *sender, u32 sq,
		  const struct frame *frame)
{
	struct function *pf = fn->card->lag.native_fdb ? fn->pf : port->fn;
	struct match fields;
	struct transit transit = { pf, { fn->index, fn->id }, port, frame, &fields };
	const struct flow_table *root = pf->fw->vport.roots[TABLE_FDB];
	struct pf_settings *settings = fn->pf_settings;
	u8 head[PORT_MAX_MTU];
	struct frame tagged;

	if (fn->kind != PF) {
		if (!link_of(fn).up)
			return false;
		ethernet_sniff(fn, TX, frame);
	}
	if (root || fn->kind != PF) {
		read_fields(&transit, sq);
		if (!admit(&transit))
			return false;
	}
	if (settings->inserts_vlan && !frame_is_tagged(frame->head, frame->len)) {
		if (frame->len + VLAN_TAG_SIZE > PORT_MAX_MTU - ETH_FCS_LEN)
			return false;
		tagged = insert_vlan(frame, settings->vlan_tci, head);
		transit.frame = &tagged;
		read_fields(&transit, sq);
	}
	qos_charge(&port->qos, sender, &settings->shaper, transit.frame->head, transit.frame->len);
	switch_by_tables(&transit, root);
	return transit.left;
}

void eswitch_receive(struct port *port, const struct frame *frame)
{
	struct match fields;
	struct transit transit = {
		port->fn, { port->fn->index, UPLINK_VPORT }, port, frame, &fields
	};
	const struct flow_table *root = port->fn->fw->vport.roots[TABLE_FDB];

	if (root)
		read_fields(&transit, 0);
	if (!root || admit(&transit))
		switch_by_tables(&transit, root);
}
