// SPDX-License-Identifier: GPL-2.0
/*
 * The port counters register. Each of its groups is a view of the same counts.
 * A field that is left out here counts something that never happens in the model.
 */
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../base/timer.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/counters.h"
#include "../fabric/port.h"
#include "command.h"
#include "ppcnt.h"

#define GROUP_PER_PRIORITY 0x10
#define GROUP_INFINIBAND 0x20

struct counter {
	struct bits bits;
	size_t source; /* within struct port_counts */
	const char *name; /* in sysfs */
};

struct group {
	u8 number;
	const struct counter *counters;
	size_t count;
};

#define SOURCE(member) offsetof(struct port_counts, member)
#define WIDE(layout, field, member, ...)                                           \
	{                                                                          \
		{ IFC_BIT(layout, field##_high), 64 }, SOURCE(member), __VA_ARGS__ \
	}
#define NARROW(layout, field, member, ...)                                                        \
	{                                                                                         \
		{ IFC_BIT(layout, field), IFC_WIDTH(layout, field) }, SOURCE(member), __VA_ARGS__ \
	}

#define IEEE(field, member) WIDE(eth_802_3_cntrs_grp_data_layout, a_##field, member)
#define RFC2863(field, member) WIDE(eth_2863_cntrs_grp_data_layout, if_##field, member)
#define RFC2819(field, member) WIDE(eth_2819_cntrs_grp_data_layout, ether_stats_##field, member)
#define PRIORITY(field, member) WIDE(eth_per_prio_grp_data_layout, field, member)
#define IB(field, member, name) NARROW(ib_port_cntrs_grp_data_layout, field, member, name)

/* The header has one field where InfiniBand has two of four bits. */
#define IB_OVERRUN_BIT IFC_BIT(ib_port_cntrs_grp_data_layout, link_overrun_errors)

static const struct counter ieee_802_3[] = {
	IEEE(frames_transmitted_ok, good[TX].all.packets),
	IEEE(frames_received_ok, good[RX].all.packets),
	IEEE(frame_check_sequence_errors, bad_fcs),
	IEEE(octets_transmitted_ok, good[TX].all.octets),
	IEEE(octets_received_ok, good[RX].all.octets),
	IEEE(multicast_frames_xmitted_ok, good[TX].by_cast[MULTICAST]),
	IEEE(broadcast_frames_xmitted_ok, good[TX].by_cast[BROADCAST]),
	IEEE(multicast_frames_received_ok, good[RX].by_cast[MULTICAST]),
	IEEE(broadcast_frames_received_ok, good[RX].by_cast[BROADCAST]),
	IEEE(mac_control_frames_transmitted, good[TX].pauses),
	IEEE(mac_control_frames_received, good[RX].pauses),
	IEEE(pause_mac_ctrl_frames_transmitted, good[TX].pauses),
	IEEE(pause_mac_ctrl_frames_received, good[RX].pauses),
	IEEE(frame_too_long_errors, too_long),
	IEEE(symbol_error_during_carrier, bad_fcs),
};

static const struct counter rfc_2863[] = {
	RFC2863(in_octets, good[RX].all.octets),
	RFC2863(in_ucast_pkts, good[RX].by_cast[UNICAST]),
	RFC2863(in_multicast_pkts, good[RX].by_cast[MULTICAST]),
	RFC2863(in_broadcast_pkts, good[RX].by_cast[BROADCAST]),
	RFC2863(in_discards, good[RX].discards),
	RFC2863(in_errors, rx_errors),
	RFC2863(out_octets, good[TX].all.octets),
	RFC2863(out_ucast_pkts, good[TX].by_cast[UNICAST]),
	RFC2863(out_multicast_pkts, good[TX].by_cast[MULTICAST]),
	RFC2863(out_broadcast_pkts, good[TX].by_cast[BROADCAST]),
	RFC2863(out_discards, good[TX].discards),
};

static const struct counter rfc_2819[] = {
	RFC2819(drop_events, good[RX].discards),
	RFC2819(octets, seen.octets),
	RFC2819(pkts, seen.packets),
	RFC2819(broadcast_pkts, good[RX].by_cast[BROADCAST]),
	RFC2819(multicast_pkts, good[RX].by_cast[MULTICAST]),
	RFC2819(crc_align_errors, bad_fcs),
	RFC2819(undersize_pkts, too_short),
	RFC2819(oversize_pkts, too_long),
	RFC2819(pkts64octets, seen_by_size[0]),
	RFC2819(pkts65to127octets, seen_by_size[1]),
	RFC2819(pkts128to255octets, seen_by_size[2]),
	RFC2819(pkts256to511octets, seen_by_size[3]),
	RFC2819(pkts512to1023octets, seen_by_size[4]),
	RFC2819(pkts1024to1518octets, seen_by_size[5]),
	RFC2819(pkts1519to2047octets, seen_by_size[6]),
	RFC2819(pkts2048to4095octets, seen_by_size[7]),
	RFC2819(pkts4096to8191octets, seen_by_size[8]),
	RFC2819(pkts8192to10239octets, seen_by_size[9]),
};

static const struct counter extended[] = {
	WIDE(eth_extended_cntrs_grp_data_layout, port_transmit_wait, tx_waits),
	WIDE(eth_extended_cntrs_grp_data_layout, rx_icrc_encapsulated, bad_icrc,
	     "rx_icrc_encapsulated"),
};

/* The sources are those of priority 0. */
static const struct counter per_priority[] = {
	PRIORITY(rx_octets, good[RX].by_priority[0].traffic.octets),
	PRIORITY(rx_frames, good[RX].by_priority[0].traffic.packets),
	PRIORITY(tx_octets, good[TX].by_priority[0].traffic.octets),
	PRIORITY(tx_frames, good[TX].by_priority[0].traffic.packets),
	PRIORITY(rx_pause, good[RX].by_priority[0].pauses),
	PRIORITY(rx_pause_duration, good[RX].by_priority[0].pause_us),
	PRIORITY(tx_pause, good[TX].by_priority[0].pauses),
	PRIORITY(tx_pause_duration, good[TX].by_priority[0].pause_us),
	PRIORITY(rx_discards, good[RX].by_priority[0].discards),
};

static const struct counter physical[] = {
	WIDE(phys_layer_cntrs, time_since_last_clear, milliseconds),
	WIDE(phys_layer_cntrs, symbol_errors, bad_fcs),
	NARROW(phys_layer_cntrs, link_down_events, link_downs),
};

static const struct counter statistical[] = {
	WIDE(phys_layer_statistical_cntrs, time_since_last_clear, milliseconds),
	WIDE(phys_layer_statistical_cntrs, phy_received_bits, seen_bits),
	WIDE(phys_layer_statistical_cntrs, phy_symbol_errors, bad_fcs),
};

/* In the order of the bits that select them in the attribute PortCounters */
static const struct counter infiniband[] = {
	IB(symbol_error_counter, bad_fcs, "symbol_error"),
	IB(link_error_recovery_counter, link_recoveries, "link_error_recovery"),
	IB(link_downed_counter, link_downs, "link_downed"),
	IB(port_rcv_errors, rx_errors, "port_rcv_errors"),
	IB(port_rcv_remote_physical_errors, remote_errors, "port_rcv_remote_physical_errors"),
	IB(port_rcv_switch_relay_errors, relay_errors, "port_rcv_switch_relay_errors"),
	IB(port_xmit_discards, good[TX].discards, "port_xmit_discards"),
	IB(port_xmit_constraint_errors, constraint_errors[TX], "port_xmit_constraint_errors"),
	IB(port_rcv_constraint_errors, constraint_errors[RX], "port_rcv_constraint_errors"),
	{ { IB_OVERRUN_BIT, 4 }, SOURCE(integrity_errors), "local_link_integrity_errors" },
	{ { IB_OVERRUN_BIT + 4, 4 }, SOURCE(buffer_overruns), "excessive_buffer_overrun_errors" },
	IB(vl_15_dropped, vl15_drops, "VL15_dropped"),
	IB(port_xmit_wait, tx_waits, "port_xmit_wait"),
};

static const struct group groups[PPCNT_GROUPS] = {
	{ 0x00, ieee_802_3, ARRAY_SIZE(ieee_802_3) },
	{ 0x01, rfc_2863, ARRAY_SIZE(rfc_2863) },
	{ 0x02, rfc_2819, ARRAY_SIZE(rfc_2819) },
	{ 0x05, extended, ARRAY_SIZE(extended) },
	{ GROUP_PER_PRIORITY, per_priority, ARRAY_SIZE(per_priority) },
	{ 0x12, physical, ARRAY_SIZE(physical) },
	{ 0x16, statistical, ARRAY_SIZE(statistical) },
	{ GROUP_INFINIBAND, infiniband, ARRAY_SIZE(infiniband) },
};

static u64 *count_at(struct port_counts *counts, size_t source)
{
	return (u64 *)counts + source / sizeof(u64);
}

static u64 counter_limit(const struct counter *counter)
{
	return UINT64_MAX >> (64 - counter->bits.width);
}

static const struct group *group_by_number(u64 number)
{
	for (int i = 0; i < PPCNT_GROUPS; i++)
		if (groups[i].number == number)
			return &groups[i];
	return NULL;
}

static const struct counter *counter_by_name(const char *name, int *group)
{
	for (*group = 0; *group < PPCNT_GROUPS; ++*group) {
		const struct counter *counters = groups[*group].counters;

		for (size_t i = 0; i < groups[*group].count; i++)
			if (counters[i].name && !strcasecmp(counters[i].name, name))
				return &counters[i];
	}
	return NULL;
}

bool ppcnt_has_group(u64 number)
{
	return group_by_number(number);
}

u64 ppcnt_limit(const char *name)
{
	int group;
	const struct counter *counter = counter_by_name(name, &group);

	return counter ? counter_limit(counter) : 0;
}

void ppcnt_set(struct port *port, const char *name, u64 value)
{
	struct port_counters *counters = &port->counters;
	int group;
	const struct counter *counter = counter_by_name(name, &group);

	if (counter)
		*count_at(&counters->origin[group],
			  counter->source) = *count_at(&counters->now, counter->source) - value;
}

/* @clear has a bit for each of the group's counters. */
static void read_group(struct port_counters *counters, const struct group *group, u8 priority,
		       u8 *out, u32 clear)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct counter *counter = &group->counters[i];
		size_t source = counter->source + priority * sizeof(struct priority_counts);
		u64 *origin = count_at(&counters->origin[group - groups], source);
		u64 now = *count_at(&counters->now, source);

		field_set(out, counter->bits, MIN(now - *origin, counter_limit(counter)));
		if (clear & BIT(i))
			*origin = now;
	}
}

void ppcnt_read_ib(struct port_counters *counters, u8 *out, u32 clear)
{
	read_group(counters, group_by_number(GROUP_INFINIBAND), 0, out, clear);
}

/* With the clear bit, the answer has the values from just before. */
int ppcnt_access(struct command *cmd, const u8 *in, u8 *out)
{
	struct port_counters *counters = &cmd->fn->port->counters;
	u8 number = GET(ppcnt_reg, in, grp), priority = GET(ppcnt_reg, in, prio_tc);
	const struct group *group = group_by_number(number);

	if (!group)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xd37430, "there is no counter group %#x",
			      number);
	if (cmd->fn->card->refused_groups & BIT_ULL(number))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8402e9,
			      "a fault hides counter group %#x", number);
	if (priority >= (number == GROUP_PER_PRIORITY ? PRIORITIES : 1))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xcc6b63, "the group has no priority %u",
			      priority);

	memcpy(out, in, IFC_BIT(ppcnt_reg, counter_set) / 8);
	/* The port is not a VF's or an SF's to watch or to clear. */
	if (cmd->fn->kind != PF)
		return 0;
	counters->now.milliseconds = (time_now() - cmd->fn->sim->start_time) / NSEC_PER_MSEC;
	read_group(counters, group, priority, AT(ppcnt_reg, out, counter_set),
		   GET(ppcnt_reg, in, clr) ? UINT32_MAX : 0);
	return 0;
}
