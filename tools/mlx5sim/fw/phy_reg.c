// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "command.h"
#include "phy_reg.h"

#define PTYS_INFINIBAND BIT(0)
#define PTYS_ETHERNET BIT(2)
#define CONNECTOR_DIRECT_ATTACH 7
#define LANES 4

#define MCIA_NO_EEPROM 0x1
#define MCIA_NOT_CONNECTED 0x3
#define MCIA_MOST_BYTES 48

/* A QSFP28 module of flat memory, by SFF-8636 */
#define EEPROM_ADDRESS 0x50
#define EEPROM_SIZE 256
#define QSFP28 0x11
enum {
	AT_REVISION = 1,
	AT_STATUS = 2,
	AT_IDENTIFIER = 128,
	AT_CONNECTOR = 130,
	AT_CABLE_METERS = 146,
	AT_TECHNOLOGY = 147,
	AT_VENDOR = 148,
};

static const u8 fec_caps[FEC_CLASSES] = {
	[FEC_10G_40G] = FEC_NONE | FEC_FIRECODE,
	[FEC_25G] = FEC_NONE | FEC_FIRECODE | FEC_RS_528,
	[FEC_50G] = FEC_NONE | FEC_FIRECODE | FEC_RS_528,
	[FEC_100G] = FEC_NONE | FEC_RS_528,
};

/* Here each width has the bit that is its number of lanes. */
static void read_ib_link(const struct port *port, u8 *reg)
{
	u8 widths = 0;

	for (u8 lanes = 1; lanes <= FULL_WIDTH; lanes *= 2)
		if (PORT_INFO(&port->ib, WIDTH_ENABLED) & ib_width_of(lanes))
			widths |= lanes;
	SET(ptys_reg, reg, ib_link_width_capability, 2 * FULL_WIDTH - 1);
	SET(ptys_reg, reg, ib_link_width_admin, widths);
	SET(ptys_reg, reg, ib_link_width_oper, port->up ? port->width : FULL_WIDTH);
	SET(ptys_reg, reg, ib_proto_capability, port_supported_protos(port, true, 0));
	SET(ptys_reg, reg, ib_proto_admin, ib_port_enabled_speeds(&port->ib));
	SET(ptys_reg, reg, ib_proto_oper, port->up ? port->mode->proto : 1);
}

/* As on some cards, the operational mode stays what it was when the link goes down. */
void ptys_read(struct function *fn, u8 *reg)
{
	bool extended = sim_has(fn->sim, HAS_EXTENDED_PTYS);
	enum speed_report report = fn->card->speed_report;
	u32 protos = port_supported_protos(fn->port, extended, 0);
	u32 advertised = port_supported_protos(fn->port, extended, fn->port->wanted.barred);

	if (fn->port->is_ib && GET(ptys_reg, reg, proto_mask) & PTYS_INFINIBAND)
		read_ib_link(fn->port, reg);
	if (fn->port->is_ib || !(GET(ptys_reg, reg, proto_mask) & PTYS_ETHERNET))
		return;
	if (extended) {
		SET(ptys_reg, reg, ext_eth_proto_capability, protos);
		SET(ptys_reg, reg, ext_eth_proto_admin, advertised);
	} else {
		SET(ptys_reg, reg, eth_proto_capability, protos);
		SET(ptys_reg, reg, eth_proto_admin, advertised);
		report = report ?: REPORT_LEGACY_MASK;
	}
	if (report == REPORT_USUAL)
		SET(ptys_reg, reg, ext_eth_proto_oper, fn->port->mode->proto);
	if (report == REPORT_LEGACY_MASK)
		SET(ptys_reg, reg, eth_proto_oper, fn->port->mode->legacy_proto);
	else
		SET(ptys_reg, reg, data_rate_oper, fn->port->mode->gbps * 10UL);
	SET(ptys_reg, reg, an_disable_cap, 1);
	SET(ptys_reg, reg, an_disable_admin, fn->port->wanted.autoneg_off);
	SET(ptys_reg, reg, connector_type, CONNECTOR_DIRECT_ATTACH);
}

int ptys_write(struct command *cmd, const u8 *reg)
{
	bool extended = sim_has(cmd->fn->sim, HAS_EXTENDED_PTYS);
	struct port *port = cmd->fn->port;

	if (cmd->fn->kind != PF)
		return 0;
	if (port->is_ib || GET(ptys_reg, reg, proto_mask) != PTYS_ETHERNET ||
	    !port_advertise(port, extended,
			    extended ? GET(ptys_reg, reg, ext_eth_proto_admin) :
				       GET(ptys_reg, reg, eth_proto_admin)))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x4be0a9,
			      "the port has no such link mode");
	port->wanted.autoneg_off = GET(ptys_reg, reg, an_disable_admin);
	return 0;
}

void pplm_read(struct function *fn, u8 *reg)
{
	const u8 *fec = fn->port->wanted.fec;

	SET(pplm_reg, reg, fec_mode_active, fn->port->up ? fn->port->fec : 0);
	SET(pplm_reg, reg, fec_override_cap_10g_40g, fec_caps[FEC_10G_40G]);
	SET(pplm_reg, reg, fec_override_cap_25g, fec_caps[FEC_25G]);
	SET(pplm_reg, reg, fec_override_cap_50g, fec_caps[FEC_50G]);
	SET(pplm_reg, reg, fec_override_cap_100g, fec_caps[FEC_100G]);
	SET(pplm_reg, reg, fec_override_admin_10g_40g, fec[FEC_10G_40G]);
	SET(pplm_reg, reg, fec_override_admin_25g, fec[FEC_25G]);
	SET(pplm_reg, reg, fec_override_admin_50g, fec[FEC_50G]);
	SET(pplm_reg, reg, fec_override_admin_100g, fec[FEC_100G]);
}

int pplm_write(struct command *cmd, const u8 *reg)
{
	const u8 fec[FEC_CLASSES] = {
		[FEC_10G_40G] = GET(pplm_reg, reg, fec_override_admin_10g_40g),
		[FEC_25G] = GET(pplm_reg, reg, fec_override_admin_25g),
		[FEC_50G] = GET(pplm_reg, reg, fec_override_admin_50g),
		[FEC_100G] = GET(pplm_reg, reg, fec_override_admin_100g),
	};

	for (int i = 0; i < FEC_CLASSES; i++)
		if (fec[i] & ~fec_caps[i] || fec[i] & (fec[i] - 1))
			return refuse(cmd, STATUS_BAD_PARAMETER, 0x91c76d,
				      "a link mode takes one FEC, of those that it has");
	memcpy(cmd->fn->port->wanted.fec, fec, sizeof(fec));
	return 0;
}

/* Each port has a module of its own, with the port's number. */
void pmlp_read(struct function *fn, u8 *reg)
{
	SET(pmlp_reg, reg, width, LANES);
	SET(pmlp_reg, reg, lane0_module_mapping, fn->index);
}

/* A passive copper cable of one meter */
static void fill_eeprom(u8 *eeprom)
{
	static const char vendor[16] = "mlx5sim         ";

	eeprom[0] = QSFP28;
	eeprom[AT_REVISION] = 0x07;
	eeprom[AT_STATUS] = BIT(2); /* flat memory */
	eeprom[AT_IDENTIFIER] = QSFP28;
	eeprom[AT_CONNECTOR] = 0x23; /* not separable */
	eeprom[AT_CABLE_METERS] = 1;
	eeprom[AT_TECHNOLOGY] = 0xa0; /* copper, not equalized */
	memcpy(eeprom + AT_VENDOR, vendor, sizeof(vendor));
}

int mcia_access(struct command *cmd, const u8 *in, u8 *out)
{
	u64 offset = GET(mcia_reg, in, device_address), size = GET(mcia_reg, in, size);
	u8 eeprom[EEPROM_SIZE] = {};

	if (cmd->op_mod != MLX5_ACCESS_REGISTER_IN_OP_MOD_READ || size > MCIA_MOST_BYTES ||
	    GET(mcia_reg, in, module) != cmd->fn->index)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x5d38e1,
			      "a function can read %d bytes of its own module", MCIA_MOST_BYTES);
	fill_eeprom(eeprom);
	if (!cmd->fn->port->plugged)
		SET(mcia_reg, out, status, MCIA_NOT_CONNECTED);
	else if (GET(mcia_reg, in, i2c_device_address) != EEPROM_ADDRESS ||
		 GET(mcia_reg, in, page_number) || offset + size > EEPROM_SIZE)
		SET(mcia_reg, out, status, MCIA_NO_EEPROM);
	else
		memcpy(AT(mcia_reg, out, dwords), eeprom + offset, size);
	return 0;
}
