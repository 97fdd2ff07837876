// SPDX-License-Identifier: GPL-2.0
/* The attributes that only a switch has */
#include <string.h>

#include "switch.h"

#define SWITCH_GUID 0x0202c90300ff0000ULL
#define SWITCH_DEVICE_ID 0xd2f0
#define BOTH_DIRECTIONS 3

/* A block of the multicast table has 16 ports for each of 32 LIDs. */
#define BLOCK_PORTS 16
#define BLOCK_LIDS 32
#define MODIFIER_POSITION ((struct bits){ 160, 4 })
#define MODIFIER_BLOCK ((struct bits){ 183, 9 })

/* Writing a 1 clears the mark that a port's state has changed. */
static enum mad_status switch_info(struct ib_switch *sw, const struct mad_request *req, u8 *data)
{
	if (mad_is_set(req)) {
		if (field_get(data, SI_LINEAR_TOP) >= FIRST_MULTICAST_LID)
			return MAD_BAD_VALUE;
		field_set(sw->info, SI_LINEAR_TOP, field_get(data, SI_LINEAR_TOP));
		field_set(sw->info, SI_LIFE_TIME, field_get(data, SI_LIFE_TIME));
		if (field_get(data, SI_PORT_STATE_CHANGE))
			field_set(sw->info, SI_PORT_STATE_CHANGE, false);
	}
	memcpy(data, sw->info, SMP_DATA_SIZE);
	return MAD_OK;
}

static enum mad_status linear_table(struct ib_switch *sw, const struct mad_request *req, u8 *data)
{
	size_t first = field_get(req->mad, MAD_MODIFIER) * SMP_DATA_SIZE;

	if (first >= sizeof(sw->linear_table))
		return MAD_BAD_VALUE;
	if (mad_is_set(req))
		memcpy(sw->linear_table + first, data, SMP_DATA_SIZE);
	memcpy(data, sw->linear_table + first, SMP_DATA_SIZE);
	return MAD_OK;
}

static enum mad_status multicast_table(struct ib_switch *sw, const struct mad_request *req,
				       u8 *data)
{
	size_t shift = field_get(req->mad, MODIFIER_POSITION) * BLOCK_PORTS;
	size_t first = field_get(req->mad, MODIFIER_BLOCK) * BLOCK_LIDS;

	if (first >= MULTICAST_LIDS || shift > sw->node.num_ports)
		return MAD_BAD_VALUE;
	for (size_t i = first; i < first + BLOCK_LIDS; i++, data += sizeof(u16)) {
		u64 *ports = &sw->multicast_table[i];

		if (mad_is_set(req))
			*ports = (*ports & ~((u64)UINT16_MAX << shift)) | load_be(data, sizeof(u16))
										  << shift;
		store_be(data, sizeof(u16), *ports >> shift);
	}
	return MAD_OK;
}

static enum mad_status answer(struct mad_request *req)
{
	struct ib_switch *sw = container_of(req->node, struct ib_switch, node);
	u8 *data = req->mad + MAD_DATA;

	switch (field_get(req->mad, MAD_ATTRIBUTE)) {
	case ATTR_SWITCH_INFO:
		return switch_info(sw, req, data);
	case ATTR_LINEAR_TABLE:
		return linear_table(sw, req, data);
	case ATTR_MULTICAST_TABLE:
		return multicast_table(sw, req, data);
	default:
		return MAD_BAD_ATTRIBUTE;
	}
}

void switch_sma_init(struct ib_switch *sw, struct sim *sim)
{
	static const u8 description[SMP_DATA_SIZE] = "mlx5sim switch";
	struct ib_port *own = &sw->ports[0].ib;

	sw->node = (struct node){ NODE_SWITCH, sim_num_pfs(sim), SWITCH_DEVICE_ID,
				  SWITCH_GUID, description,	 sw->node_ports,
				  answer };
	for (unsigned int n = 0; n <= sw->node.num_ports; n++) {
		struct ib_switch_port *port = &sw->ports[n];

		ib_port_reset(&port->ib, port_supported_protos(sim_pf(sim, 0)->port, true, 0));
		sw->node_ports[n] = (struct node_port){ &port->ib,
							n ? sim_pf(sim, n - 1)->port : NULL,
							&port->errors, port->traffic };
	}
	store_be(own->guids, sizeof(u64), SWITCH_GUID);
	ib_port_set_link(own, sim_pf(sim, 0)->port->best_mode->proto, FULL_WIDTH);
	SET_PORT_INFO(own, STATE, IB_ACTIVE);

	memset(sw->linear_table, NO_PORT, sizeof(sw->linear_table));
	field_set(sw->info, SI_LINEAR_CAP, FIRST_MULTICAST_LID);
	field_set(sw->info, SI_MULTICAST_CAP, MULTICAST_LIDS);
	field_set(sw->info, SI_PARTITION_CAP, NUM_PKEYS);
	field_set(sw->info, SI_CAN_ENFORCE, BOTH_DIRECTIONS);
}
