// SPDX-License-Identifier: GPL-2.0
/* A frame's way through the flow tables. One that finds no entry is dropped. */
#include <string.h>
#include <sys/param.h>

#include "../core/function.h"
#include "../fabric/port.h"
#include "../fw/firmware.h"
#include "../fw/lag.h"
#include "../fw/object.h"
#include "../fw/vport.h"
#include "flow.h"
#include "flow_counter.h"
#include "match.h"
#include "packet.h"
#include "rq.h"
#include "steer.h"
#include "tir.h"

const struct flow_entry *flow_look_up(const struct flow_table *table, const struct match *fields)
{
	const struct flow_entry *entry;

	TAILQ_FOREACH(entry, &table->entries, link)
		if (match_hits(fields, &entry->group->mask, &entry->value))
			break;
	return entry;
}

const struct flow_entry *flow_walk(const struct flow_table *table, const struct match *fields)
{
	while (table) {
		const struct flow_entry *entry = flow_look_up(table, fields);

		if (entry && !entry->next)
			return entry;
		table = entry ? entry->next : table->next;
	}
	return NULL;
}

/* These tables only count and drop, and what they have no entry for goes on. */
static enum flow_verdict filter_fields(const struct flow_table *table, const struct match *fields,
				       size_t len)
{
	for (;;) {
		const struct flow_entry *entry = flow_look_up(table, fields);

		if (entry)
			flow_count(entry->counter, len);
		if (entry && !entry->next)
			return entry->drops ? FLOW_DROP : FLOW_ALLOW;
		if (!entry && !table->next)
			return table->switches_domain ? FLOW_SWITCH_DOMAIN : FLOW_ALLOW;
		table = entry ? entry->next : table->next;
	}
}

static enum flow_verdict filter(const struct flow_table *table, struct frame_source source,
				const u8 *frame, size_t len)
{
	struct packet packet = packet_parse(frame, len);
	struct match fields = match_packet(&packet, source, 0);

	return filter_fields(table, &fields, len);
}

bool flow_passes_ib(const struct function *fn, enum table_kind kind, const u8 *bth, size_t len)
{
	const struct flow_table *root = fn->fw->vport.roots[kind];
	struct match fields;

	if (!root)
		return true;
	fields = (struct match){};
	SET(fte_match_set_misc, fields.misc, bth_opcode, *bth);
	return filter_fields(root, &fields, len) == FLOW_ALLOW;
}

enum flow_verdict rdma_steer(const struct function *fn, struct frame_source source, const u8 *frame,
			     size_t len)
{
	const struct flow_table *root = fn->fw->vport.roots[TABLE_RDMA_RX];

	return root && frame_is_roce(frame, len) ? filter(root, source, frame, len) : FLOW_ALLOW;
}

bool flow_lets_out(const struct function *fn, enum table_kind kind, const u8 *frame, size_t len)
{
	const struct flow_table *root = fn->fw->vport.roots[kind];
	struct frame_source source = { fn->index, fn->id };

	return !root || filter(root, source, frame, len) != FLOW_DROP;
}

static bool forward(const struct flow_entry *entry, struct arrival *arrival)
{
	const struct holds *holds = &entry->object.holds;
	bool taken = false;

	flow_count(entry->counter, arrival->packet.len);
	arrival->flow_tag = entry->tag ?: arrival->flow_tag;
	for (u32 i = 0; i < holds->count; i++)
		if (holds->objects[i]->type == OBJ_TIR)
			taken |= tir_receive((struct tir *)holds->objects[i], arrival);
	return taken;
}

/*
 * @owner is the function that the e-switch gave the frame to. At a LAG's
 * demultiplexer, a frame of the other function leaves for that one's tables.
 * Returns whether any TIR took the frame.
 */
static bool steer(const struct flow_table *table, struct function *owner,
		  struct frame_source source, const struct frame *frame,
		  const struct sender *sender)
{
	struct arrival arrival = { .sender = sender };
	u8 room[PORT_MAX_MTU];
	struct match fields;
	bool taken = false;
	const u8 *bytes;

	if (!table)
		return false;
	bytes = frame->len < ETH_ZLEN ? frame_copy(memset(room, 0, ETH_ZLEN), frame) :
					frame_bytes(frame, room);
	arrival.packet = packet_parse(bytes, MAX(frame->len, ETH_ZLEN));
	fields = match_packet(&arrival.packet, source, 0);

	while (table) {
		const struct flow_entry *entry = flow_look_up(table, &fields);

		if (entry) {
			taken |= forward(entry, &arrival);
			table = entry->next;
		} else if (table->lag_demux && table->object.fn != owner) {
			table = owner->fw->vport.roots[TABLE_NIC_RX];
		} else {
			table = table->next;
		}
	}
	return taken;
}

void ethernet_receive(struct function *fn, struct frame_source source, const struct frame *frame)
{
	const struct vport *first = &lag_rdma_function(fn)->fw->vport;
	const struct vport *start = first->lag_demuxes ? first : &fn->fw->vport;

	count_ethernet(fn, RX, frame->head, frame->len);
	steer(start->roots[TABLE_NIC_RX], fn, source, frame, NULL);
}

void ethernet_loop_back(struct function *fn, const struct sender *sender, const u8 *frame,
			size_t len)
{
	struct frame_source source = { fn->index, fn->id };

	if (!fn->fw->vport.no_local_loopback[frame_cast(frame) != UNICAST] &&
	    steer(fn->fw->vport.roots[TABLE_NIC_RX], fn, source, WHOLE_FRAME(frame, len), sender))
		count_ethernet(fn, RX, frame, len);
}

void ethernet_sniff(struct function *fn, enum direction dir, const struct frame *frame)
{
	const struct flow_table *root =
		fn->fw->vport.roots[dir == RX ? TABLE_SNIFFER_RX : TABLE_SNIFFER_TX];

	if (root)
		steer(root, fn, (struct frame_source){ fn->index, UPLINK_VPORT }, frame, NULL);
}
