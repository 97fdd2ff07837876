// SPDX-License-Identifier: GPL-2.0
/*
 * Port and card registers, reached through ACCESS_REG. A VF or SF reads its PF's
 * port, and its writes to that have no effect.
 */
#include <string.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "command.h"
#include "firmware.h"
#include "phy_reg.h"
#include "ppcnt.h"
#include "qos_reg.h"
#include "reg.h"
#include "sync_reset.h"

#define PORT_STATUS_UP 1
#define PORT_STATUS_DOWN 2
#define MIN_MTU 68
#define HOST_ENDIANNESS_SIZE 16

enum {
	REG_QPTS = 0x4002,
	REG_QETCR = 0x4005,
	REG_QTCT = 0x400a,
	REG_QPDPM = 0x4013,
	REG_QCAM = 0x4019,
	REG_PMLP = 0x5002,
	REG_PMTU = 0x5003,
	REG_PTYS = 0x5004,
	REG_PAOS = 0x5006,
	REG_PFCC = 0x5007,
	REG_PPCNT = 0x5008,
	REG_PPTB = 0x500b,
	REG_PBMC = 0x500c,
	REG_PVLC = 0x500f,
	REG_PPLM = 0x5023,
	REG_PCAM = 0x507f,
	REG_NODE_DESC = 0x6001,
	REG_HOST_ENDIANNESS = 0x7004,
	REG_MCIA = 0x9014,
	REG_MFRL = 0x9028,
	REG_MCAM = 0x907f,
};

static void paos_read(struct function *fn, u8 *reg)
{
	SET(paos_reg, reg, admin_status, fn->port->admin_up ? PORT_STATUS_UP : PORT_STATUS_DOWN);
	SET(paos_reg, reg, oper_status, fn->port->up ? PORT_STATUS_UP : PORT_STATUS_DOWN);
}

static int paos_write(struct command *cmd, const u8 *reg)
{
	u8 status = GET(paos_reg, reg, admin_status);

	if (!GET(paos_reg, reg, ase))
		return 0;
	if (status != PORT_STATUS_UP && status != PORT_STATUS_DOWN)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xa7c107, "admin status %u is unknown",
			      status);
	if (cmd->fn->kind == PF)
		port_set_admin(cmd->fn->port, status == PORT_STATUS_UP);
	return 0;
}

static void pmtu_read(struct function *fn, u8 *reg)
{
	const struct port *port = fn->port;
	u16 mtu = port->is_ib ? 128 << PORT_INFO(&port->ib, NEIGHBOR_MTU) : port->mtu;

	SET(pmtu_reg, reg, max_mtu,
	    port->is_ib ? 128 << PORT_INFO(&port->ib, MTU_CAP) : PORT_MAX_MTU);
	SET(pmtu_reg, reg, admin_mtu, mtu);
	SET(pmtu_reg, reg, oper_mtu, mtu);
}

/* Here virtual lanes are counted one by one. */
static void pvlc_read(struct function *fn, u8 *reg)
{
	SET(pvlc_reg, reg, vl_hw_cap, DATA_VLS);
	SET(pvlc_reg, reg, vl_admin, DATA_VLS);
	SET(pvlc_reg, reg, vl_operational, BIT(PORT_INFO(&fn->port->ib, OPERATIONAL_VLS) - 1));
}

static int pmtu_write(struct command *cmd, const u8 *reg)
{
	u16 mtu = GET(pmtu_reg, reg, admin_mtu);

	if (mtu < MIN_MTU || mtu > PORT_MAX_MTU)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x35d41e, "MTU %u is out of range", mtu);
	if (cmd->fn->kind == PF && !cmd->fn->port->is_ib)
		cmd->fn->port->mtu = mtu;
	return 0;
}

static void pcam_read(struct function *fn, u8 *reg)
{
	SET(pcam_reg, reg, feature_cap_mask.enhanced_features.ptys_extended_ethernet,
	    sim_has(fn->sim, HAS_EXTENDED_PTYS));
	SET(pcam_reg, reg, feature_cap_mask.enhanced_features.ptys_connector_type, 1);
	if (fn->kind != PF)
		return;
	SET(pcam_reg, reg, feature_cap_mask.enhanced_features.ppcnt_statistical_group, 1);
	SET(pcam_reg, reg, port_access_reg_cap_mask.regs_5000_to_507f.ppcnt, 1);
	if (fn->port->is_ib)
		return;
	SET(pcam_reg, reg, feature_cap_mask.enhanced_features.rx_icrc_encapsulated_counter, 1);
	SET(pcam_reg, reg, port_access_reg_cap_mask.regs_5000_to_507f.pplm, 1);
	SET(pcam_reg, reg, port_access_reg_cap_mask.regs_5000_to_507f.pptb, 1);
	SET(pcam_reg, reg, port_access_reg_cap_mask.regs_5000_to_507f.pbmc, 1);
	SET(pcam_reg, reg, feature_cap_mask.enhanced_features.buffer_ownership, 1);
}

/* Only the first group of management registers has one that the model knows. */
static int mcam_access(struct command *cmd, const u8 *in, u8 *out)
{
	if (!GET(mcam_reg, in, access_reg_group))
		SET(mcam_reg, out, mng_access_reg_cap_mask.access_regs.mfrl,
		    sim_has(cmd->fn->sim, HAS_SYNC_RESET));
	return 0;
}

static void description_read(struct function *fn, u8 *reg)
{
	memcpy(reg, fn->fw->description, NODE_DESCRIPTION_SIZE);
}

static int description_write(struct command *cmd, const u8 *reg)
{
	memcpy(cmd->fn->fw->description, reg, NODE_DESCRIPTION_SIZE);
	if (cmd->fn->port->is_ib)
		cmd->fn->port->ops->description_changed(cmd->fn->port);
	return 0;
}

/* For a register whose content is all zeros */
static void blank_read(struct function *fn, u8 *reg)
{
}

static int endianness_write(struct command *cmd, const u8 *reg)
{
	return reg[0] ? refuse(cmd, STATUS_BAD_PARAMETER, 0x54c703,
			       "the host must be little-endian") :
			0;
}

#define REG(name, layout, ...)                                             \
	{                                                                  \
		REG_##name, #name, #layout, IFC_BYTES(layout), __VA_ARGS__ \
	}

static const struct reg_def registers[] = {
	REG(PMTU, pmtu_reg, FOR_UNRESTRICTED, true, pmtu_read, pmtu_write),
	REG(PTYS, ptys_reg, FOR_ALL, true, ptys_read, ptys_write),
	REG(PVLC, pvlc_reg, FOR_INFINIBAND, true, pvlc_read),
	REG(PPLM, pplm_reg, FOR_ETHERNET_PFS, true, pplm_read, pplm_write),
	REG(PMLP, pmlp_reg, FOR_PFS, true, pmlp_read),
	REG(MCIA, mcia_reg, FOR_PFS, false, .access = mcia_access),
	REG(PAOS, paos_reg, FOR_UNRESTRICTED, true, paos_read, paos_write),
	REG(PFCC, pfcc_reg, FOR_UNRESTRICTED, true, pfcc_read, pfcc_write),
	REG(PPTB, pptb_reg, FOR_ETHERNET_PFS, true, pptb_read, pptb_write),
	REG(PBMC, pbmc_reg, FOR_ETHERNET_PFS, true, pbmc_read, pbmc_write),
	REG(QCAM, qcam_reg, FOR_ETHERNET_PFS, false, qcam_read),
	REG(QETCR, qetc_reg, FOR_ETHERNET_PFS, false, qetcr_read, qetcr_write),
	REG(QTCT, qtct_reg, FOR_ETHERNET_PFS, false, .access = qtct_access),
	REG(QPTS, qpts_reg, FOR_ETHERNET_PFS, true, qpts_read, qpts_write),
	REG(QPDPM, qpdpm_reg, FOR_ETHERNET_PFS, true, qpdpm_read, qpdpm_write),
	REG(PPCNT, ppcnt_reg, FOR_UNRESTRICTED, true, .access = ppcnt_access),
	REG(PCAM, pcam_reg, FOR_ALL, false, pcam_read),
	REG(MCAM, mcam_reg, FOR_PFS, false, .access = mcam_access),
	REG(MFRL, mfrl_reg, FOR_PFS, false, mfrl_read, mfrl_write),
	{ REG_NODE_DESC, "NODE_DESC", NULL, NODE_DESCRIPTION_SIZE, FOR_ALL, false, description_read,
	  description_write },
	{ REG_HOST_ENDIANNESS, "HOST_ENDIANNESS", NULL, HOST_ENDIANNESS_SIZE, FOR_PFS, false,
	  blank_read, endianness_write },
};

const struct reg_def *register_by_id(u16 id)
{
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		if (registers[i].id == id)
			return &registers[i];
	return NULL;
}

static bool may_reach(const struct function *fn, const struct reg_def *def)
{
	if (def->audience == FOR_INFINIBAND)
		return fn->port->is_ib;
	if (def->audience == FOR_ETHERNET_PFS)
		return fn->kind == PF && !fn->port->is_ib;
	if (def->audience == FOR_PFS)
		return fn->kind == PF;
	return def->audience == FOR_ALL || !function_is_restricted(fn);
}

static int access_register(struct command *cmd, const struct reg_def *def)
{
	const u8 *in = AT(access_register_in, cmd->in, register_data);
	u8 *out = AT(access_register_out, cmd->out, register_data);

	if (!may_reach(cmd->fn, def))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x9e05b8, "the function may not reach %s",
			      def->name);
	if (cmd->in_len < cmd->def->in_len + def->size)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0xa07bef, "the register has %u bytes",
			      def->size);
	if (cmd->out_len < cmd->def->out_len + def->size)
		return refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, 0x7001f8, "the register has %u bytes",
			      def->size);
	if (def->per_port && GET(paos_reg, in, local_port) != 1)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8f3c60, "the only local port is 1");

	if (cmd->op_mod > MLX5_ACCESS_REGISTER_IN_OP_MOD_READ)
		return refuse(cmd, STATUS_BAD_OPCODE, 0xc627c1, "op_mod %#x is not implemented",
			      cmd->op_mod);
	if (def->access)
		return def->access(cmd, in, out);

	if (cmd->op_mod == MLX5_ACCESS_REGISTER_IN_OP_MOD_WRITE) {
		if (!def->write)
			return refuse(cmd, STATUS_BAD_PARAMETER, 0x76f0b0,
				      "register %#x is read-only", def->id);
		if (def->write(cmd, in))
			return refusal(cmd);
	}
	/* The first word selects the port and the view, and comes back as it went. */
	if (def->per_port)
		memcpy(out, in, 4);
	def->read(cmd->fn, out);
	return 0;
}

int cmd_access_reg(struct command *cmd)
{
	u16 id = GET(access_register_in, cmd->in, register_id);
	const struct reg_def *def = register_by_id(id);

	if (def)
		return access_register(cmd, def);
	return refuse(cmd, STATUS_BAD_PARAMETER, 0xe7f4a2, "register %#x is not implemented", id);
}
