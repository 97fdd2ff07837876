// SPDX-License-Identifier: GPL-2.0
/* The subnet management agent (SMA): the attributes that adapters and switches both have. */
#include <string.h>

#include "mad.h"

#define NI_VERSIONS ((struct bits){ 0, 16 })
#define NI_TYPE ((struct bits){ 16, 8 })
#define NI_NUM_PORTS ((struct bits){ 24, 8 })
#define NI_SYSTEM_GUID ((struct bits){ 32, 64 })
#define NI_NODE_GUID ((struct bits){ 96, 64 })
#define NI_PORT_GUID ((struct bits){ 160, 64 })
#define NI_PARTITION_CAP ((struct bits){ 224, 16 })
#define NI_DEVICE_ID ((struct bits){ 240, 16 })
#define NI_LOCAL_PORT ((struct bits){ 288, 8 })
#define NI_VENDOR ((struct bits){ 296, 24 })

#define VERSIONS 0x0101
#define IEEE_VENDOR_MELLANOX 0x0002c9

#define NO_EXT_SPEEDS 30 /* for PI_EXT_SPEED_ENABLED */
#define VL_ARBITRATION_LOW 1
#define VL_ARBITRATION_HIGH 3

/* An adapter takes no notice of the number, since it has one port. NULL if there is none such. */
static const struct node_port *named_port(const struct mad_request *req, u8 number)
{
	if (req->node->type == NODE_ADAPTER)
		return &req->node->ports[0];
	return number <= req->node->num_ports ? &req->node->ports[number] : NULL;
}

static enum mad_status node_info(const struct mad_request *req, u8 *data)
{
	const struct node *node = req->node;
	u64 guid = ib_port_guid(node->ports[0].ib, 0);

	memset(data, 0, SMP_DATA_SIZE);
	field_set(data, NI_VERSIONS, VERSIONS);
	field_set(data, NI_TYPE, node->type);
	field_set(data, NI_NUM_PORTS, node->num_ports);
	field_set(data, NI_SYSTEM_GUID, node->system_guid);
	field_set(data, NI_NODE_GUID, guid);
	field_set(data, NI_PORT_GUID, guid);
	field_set(data, NI_PARTITION_CAP, NUM_PKEYS);
	field_set(data, NI_DEVICE_ID, node->device_id);
	field_set(data, NI_LOCAL_PORT, req->arrival);
	field_set(data, NI_VENDOR, IEEE_VENDOR_MELLANOX);
	return MAD_OK;
}

/* In a mask of what is enabled, 0 changes nothing, and all ones means all that is supported. */
static bool set_enabled(struct ib_port *ib, const u8 *wanted, struct bits enabled,
			struct bits supported)
{
	u64 mask = field_get(wanted, enabled), all = field_get(ib->info, supported);

	if (mask == BIT(enabled.width) - 1)
		mask = all;
	if (mask)
		field_set(ib->info, enabled, mask);
	return !(mask & ~all);
}

static bool set_link_settings(struct ib_port *ib, const u8 *wanted)
{
	u64 mtu = field_get(wanted, PI_NEIGHBOR_MTU), vls = field_get(wanted, PI_OPERATIONAL_VLS);

	if (mtu)
		SET_PORT_INFO(ib, NEIGHBOR_MTU, mtu);
	if (vls)
		SET_PORT_INFO(ib, OPERATIONAL_VLS, vls);
	if (field_get(wanted, PI_EXT_SPEED_ENABLED) == NO_EXT_SPEEDS)
		SET_PORT_INFO(ib, EXT_SPEED_ENABLED, 0);
	else if (!set_enabled(ib, wanted, PI_EXT_SPEED_ENABLED, PI_EXT_SPEED_SUPPORTED))
		return false;
	return mtu <= PORT_INFO(ib, MTU_CAP) && vls <= PORT_INFO(ib, VL_CAP) &&
	       set_enabled(ib, wanted, PI_WIDTH_ENABLED, PI_WIDTH_SUPPORTED) &&
	       set_enabled(ib, wanted, PI_SPEED_ENABLED, PI_SPEED_SUPPORTED);
}

/* The SM takes a port from INIT to ARMED, and from there to ACTIVE. */
static bool set_states(struct ib_port *ib, const u8 *wanted, bool *retrains)
{
	u64 state = field_get(wanted, PI_STATE), physical = field_get(wanted, PI_PHYSICAL_STATE);

	*retrains = physical || state == IB_DOWN;
	if (physical && physical != IB_POLLING && physical != IB_DISABLED)
		return false;
	if (physical)
		SET_PORT_INFO(ib, PHYSICAL_STATE, physical);
	if (state <= IB_DOWN)
		return true;
	if (state < IB_ARMED || state > IB_ACTIVE || state != PORT_INFO(ib, STATE) + 1)
		return false;
	SET_PORT_INFO(ib, STATE, state);
	return true;
}

static void copy_fields(struct ib_port *ib, const u8 *wanted, const struct bits *fields,
			size_t count)
{
	for (size_t i = 0; i < count; i++)
		field_set(ib->info, fields[i], field_get(wanted, fields[i]));
}

/* A request with one bad value changes nothing. */
static enum mad_status set_port_info(struct mad_request *req, const struct node_port *port,
				     const u8 *wanted)
{
	const struct bits of_addresses[] = {
		PI_M_KEY,
		PI_GID_PREFIX,
		PI_LID,
		PI_SM_LID,
		PI_M_KEY_LEASE,
		PI_M_KEY_PROTECTION,
		PI_LMC,
		PI_SM_SL,
		PI_INIT_TYPE_REPLY,
		PI_M_KEY_VIOLATIONS,
		PI_P_KEY_VIOLATIONS,
		PI_Q_KEY_VIOLATIONS,
		PI_SUBNET_TIMEOUT,
	};
	const struct bits of_cables[] = { PI_VL_HIGH_LIMIT, PI_STALL_COUNT_AND_HOQ_LIFE,
					  PI_ERROR_THRESHOLDS };
	const struct bits of_switches[] = { PI_ENFORCES_INBOUND, PI_ENFORCES_OUTBOUND };
	bool has_address = port->ib == req->node->ports[0].ib, retrains = false;
	struct ib_port draft = *port->ib;

	if (has_address && (field_get(wanted, PI_LID) >= FIRST_MULTICAST_LID ||
			    field_get(wanted, PI_SM_LID) >= FIRST_MULTICAST_LID))
		return MAD_BAD_VALUE;
	if (port->cable &&
	    (!set_link_settings(&draft, wanted) || !set_states(&draft, wanted, &retrains)))
		return MAD_BAD_VALUE;

	if (port->cable)
		copy_fields(&draft, wanted, of_cables, ARRAY_SIZE(of_cables));
	if (has_address)
		copy_fields(&draft, wanted, of_addresses, ARRAY_SIZE(of_addresses));
	else
		copy_fields(&draft, wanted, of_switches, ARRAY_SIZE(of_switches));
	*port->ib = draft;
	if (retrains)
		port_retrain_soon(port->cable);
	req->reregister = field_get(wanted, PI_CLIENT_REREGISTER);
	return MAD_OK;
}

static enum mad_status port_info(struct mad_request *req, u8 number, u8 *data)
{
	const struct node_port *port = named_port(req, number);
	enum mad_status status;

	if (number > req->node->num_ports)
		return MAD_BAD_VALUE;
	status = mad_is_set(req) ? set_port_info(req, port, data) : MAD_OK;
	memcpy(data, port->ib->info, SMP_DATA_SIZE);
	field_set(data, PI_LOCAL_PORT, req->arrival);
	return status;
}

static enum mad_status access_block(const struct mad_request *req, u8 *block, size_t size)
{
	if (mad_is_set(req))
		memcpy(block, req->mad + MAD_DATA, size);
	memset(req->mad + MAD_DATA, 0, SMP_DATA_SIZE);
	memcpy(req->mad + MAD_DATA, block, size);
	return MAD_OK;
}

/* The first GUID is the maker's. */
static enum mad_status guid_info(const struct mad_request *req, u32 block, u8 *data)
{
	struct ib_port *ib = req->node->ports[0].ib;

	if (block)
		return MAD_BAD_VALUE;
	memcpy(data, ib->guids, sizeof(u64));
	return access_block(req, ib->guids, sizeof(ib->guids));
}

static enum mad_status pkey_table(const struct mad_request *req, u8 number, size_t block)
{
	const struct node_port *port = named_port(req, number);

	if (!port || block >= sizeof(port->ib->pkeys) / SMP_DATA_SIZE)
		return MAD_BAD_VALUE;
	return access_block(req, port->ib->pkeys + block * SMP_DATA_SIZE, SMP_DATA_SIZE);
}

static enum mad_status sl_to_vl(const struct mad_request *req, u8 from, u8 to)
{
	const struct node_port *port = named_port(req, to);

	if (!port || !named_port(req, from))
		return MAD_BAD_VALUE;
	return access_block(req, port->ib->sl_to_vl[req->node->type == NODE_SWITCH ? from : 0],
			    SERVICE_LEVELS / 2);
}

/* The tables are only kept. A port always sends from its highest VL first. */
static enum mad_status vl_arbitration(const struct mad_request *req, u8 number, u16 block)
{
	const struct node_port *port = named_port(req, number);

	if (!port || (block != VL_ARBITRATION_LOW && block != VL_ARBITRATION_HIGH))
		return MAD_BAD_VALUE;
	return access_block(req, port->ib->vl_arbitration[block == VL_ARBITRATION_HIGH],
			    2 * PORT_INFO(port->ib, VL_ARBITRATION_LOW_CAP));
}

enum mad_status sma_answer(struct mad_request *req)
{
	u32 modifier = field_get(req->mad, MAD_MODIFIER);
	u8 *data = req->mad + MAD_DATA;

	switch (field_get(req->mad, MAD_ATTRIBUTE)) {
	case ATTR_NODE_DESCRIPTION:
		if (mad_is_set(req))
			return MAD_BAD_ATTRIBUTE;
		memcpy(data, req->node->description, SMP_DATA_SIZE);
		return MAD_OK;
	case ATTR_NODE_INFO:
		return mad_is_set(req) ? MAD_BAD_ATTRIBUTE : node_info(req, data);
	case ATTR_GUID_INFO:
		return guid_info(req, modifier, data);
	case ATTR_PORT_INFO:
		return port_info(req, modifier, data);
	case ATTR_PKEY_TABLE:
		return pkey_table(req, modifier >> 16, (u16)modifier);
	case ATTR_SL_TO_VL:
		return sl_to_vl(req, modifier >> 8, modifier);
	case ATTR_VL_ARBITRATION:
		return vl_arbitration(req, modifier, modifier >> 16);
	case ATTR_MLNX_EXTENDED_PORT_INFO: /* OpenSM asks whether the port has FDR10. */
		memset(data, 0, SMP_DATA_SIZE);
		return MAD_OK;
	default:
		return req->node->other_attribute ? req->node->other_attribute(req) :
						    MAD_BAD_ATTRIBUTE;
	}
}
