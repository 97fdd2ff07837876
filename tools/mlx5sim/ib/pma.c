// SPDX-License-Identifier: GPL-2.0
/*
 * The performance management agent (PMA). A card's errors are PPCNT's InfiniBand group, and its
 * traffic is the vport's. So clearing a counter here clears it there too.
 */
#include <string.h>
#include <sys/param.h>

#include "../fw/ppcnt.h"
#include "mad.h"

#define CPI_VERSIONS ((struct bits){ 0, 16 })
#define CPI_CAPABILITIES ((struct bits){ 16, 16 })
#define CPI_RESPONSE_TIME ((struct bits){ 59, 5 })
#define VERSIONS 0x0101
#define HAS_EXTENDED_WIDTH BIT(9)
#define HAS_XMIT_WAIT BIT(12)

/* Byte offsets in the two attributes that have counters */
enum {
	AT_PORT = 1,
	AT_SELECT = 2,
	AT_ERRORS = 4,
	AT_SELECT_2 = 18,
	AT_NARROW_TRAFFIC = 24,
	AT_WIDE_TRAFFIC = 8,
};

/* The bits of PortCounters' first mask are so many errors, and then the traffic. */
#define FIRST_ERRORS 12
#define NARROW_TRAFFIC 4

/* In the order of both attributes. Data is counted in words. */
static const struct {
	enum direction dir;
	u8 casts;
	bool is_data;
} traffic[] = {
	{ TX, BIT(UNICAST) | BIT(MULTICAST), true },
	{ RX, BIT(UNICAST) | BIT(MULTICAST), true },
	{ TX, BIT(UNICAST) | BIT(MULTICAST) },
	{ RX, BIT(UNICAST) | BIT(MULTICAST) },
	{ TX, BIT(UNICAST) },
	{ RX, BIT(UNICAST) },
	{ TX, BIT(MULTICAST) },
	{ RX, BIT(MULTICAST) },
};

/* Write the first @count counters in @size bytes each, after clearing those in the mask. */
static void access_traffic(const struct node_port *port, u8 *out, size_t count, size_t size,
			   u32 clear)
{
	for (size_t i = 0; i < count; i++) {
		u64 sum = 0;

		for (int cast = 0; cast < CASTS; cast++) {
			struct traffic *counts = &port->traffic[traffic[i].dir][cast];
			u64 *value = traffic[i].is_data ? &counts->octets : &counts->packets;

			if (!(traffic[i].casts & BIT(cast)))
				continue;
			if (clear & BIT(i))
				*value = 0;
			sum += *value;
		}
		if (traffic[i].is_data)
			sum /= sizeof(u32);
		store_be(out + i * size, size, MIN(sum, UINT64_MAX >> (64 - 8 * size)));
	}
}

static enum mad_status access_counters(const struct mad_request *req, u8 *data, bool is_extended)
{
	u32 clear = mad_is_set(req) ? load_be(data + AT_SELECT, 2) : 0;
	bool clears_wait = mad_is_set(req) && data[AT_SELECT_2] & 1;
	const struct node_port *port;

	if (data[AT_PORT] > req->node->num_ports)
		return MAD_BAD_VALUE;
	port = &req->node->ports[data[AT_PORT]];
	memset(data + AT_ERRORS, 0, MAD_SIZE - MAD_DATA - AT_ERRORS);
	if (is_extended) {
		access_traffic(port, data + AT_WIDE_TRAFFIC, ARRAY_SIZE(traffic), sizeof(u64),
			       clear);
		return MAD_OK;
	}
	/* The response has what is left after the clearing. */
	ppcnt_read_ib(port->errors, data + AT_ERRORS,
		      clear % BIT(FIRST_ERRORS) | clears_wait << FIRST_ERRORS);
	ppcnt_read_ib(port->errors, data + AT_ERRORS, 0);
	access_traffic(port, data + AT_NARROW_TRAFFIC, NARROW_TRAFFIC, sizeof(u32),
		       clear >> FIRST_ERRORS);
	return MAD_OK;
}

enum mad_status pma_answer(struct mad_request *req)
{
	u16 attribute = field_get(req->mad, MAD_ATTRIBUTE);
	u8 *data = req->mad + MAD_DATA;

	if (attribute == ATTR_PORT_COUNTERS || attribute == ATTR_PORT_COUNTERS_EXTENDED)
		return access_counters(req, data, attribute == ATTR_PORT_COUNTERS_EXTENDED);
	if (attribute != ATTR_CLASS_PORT_INFO || mad_is_set(req))
		return MAD_BAD_ATTRIBUTE;
	memset(data, 0, MAD_SIZE - MAD_DATA);
	field_set(data, CPI_VERSIONS, VERSIONS);
	field_set(data, CPI_CAPABILITIES, HAS_EXTENDED_WIDTH | HAS_XMIT_WAIT);
	field_set(data, CPI_RESPONSE_TIME, PORT_INFO(req->node->ports[0].ib, RESPONSE_TIME));
	return MAD_OK;
}
