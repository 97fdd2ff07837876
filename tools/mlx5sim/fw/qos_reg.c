// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../fabric/port.h"
#include "../fabric/transmit.h"
#include "command.h"
#include "qos_reg.h"

#define TRUST_PCP 1
#define TRUST_DSCP 2
#define UNITS_NONE 0
#define UNITS_100_MBPS 3
#define UNITS_GBPS 4
#define WHOLE_SHARE 100

/* The start of the @index-th of an array of layouts */
#define ELEMENT(layout, reg, array, element, index) \
	(AT(layout, reg, array) + IFC_BYTES(element) * (size_t)(index))
#define CLASS(reg, tc) ELEMENT(qetc_reg, reg, tc_configuration, ets_tcn_config_reg, tc)
#define DSCP(reg, value) ELEMENT(qpdpm_reg, reg, dscp, qpdpm_dscp_reg, value)
#define BUFFER(reg, index) ELEMENT(pbmc_reg, reg, buffer, bufferx_reg, index)

void qcam_read(struct function *fn, u8 *reg)
{
	SET(qcam_reg, reg, qos_access_reg_cap_mask.reg_cap.qpts, 1);
	SET(qcam_reg, reg, qos_access_reg_cap_mask.reg_cap.qpdpm, 1);
}

void pfcc_read(struct function *fn, u8 *reg)
{
	const struct pause *pause = &fn->port->pause;

	SET(pfcc_reg, reg, buf_ownership,
	    fn->port->buffers.driver_owns ? MLX5_BUF_OWNERSHIP_SW_OWNED :
					    MLX5_BUF_OWNERSHIP_FW_OWNED);
	SET(pfcc_reg, reg, pprx, pause->global[RX]);
	SET(pfcc_reg, reg, pptx, pause->global[TX]);
	SET(pfcc_reg, reg, pfcrx, pause->pfc[RX]);
	SET(pfcc_reg, reg, pfctx, pause->pfc[TX]);
}

static u8 merge(u8 old, u8 wanted, u8 mask)
{
	return (old & ~mask) | (wanted & mask);
}

int pfcc_write(struct command *cmd, const u8 *reg)
{
	struct port *port = cmd->fn->port;
	struct pause pause = port->pause;

	if (!GET(pfcc_reg, reg, pprx_mask_n))
		pause.global[RX] = GET(pfcc_reg, reg, pprx);
	if (!GET(pfcc_reg, reg, pptx_mask_n))
		pause.global[TX] = GET(pfcc_reg, reg, pptx);
	pause.pfc[RX] = merge(pause.pfc[RX], GET(pfcc_reg, reg, pfcrx),
			      GET(pfcc_reg, reg, prio_mask_rx));
	pause.pfc[TX] = merge(pause.pfc[TX], GET(pfcc_reg, reg, pfctx),
			      GET(pfcc_reg, reg, prio_mask_tx));
	if ((pause.global[RX] || pause.global[TX]) && (pause.pfc[RX] || pause.pfc[TX]))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3c81f2,
			      "a port has global pause or PFC, and not both");
	if (cmd->fn->kind != PF)
		return 0;
	port->pause = pause;
	buffers_follow_pause(port);
	return 0;
}

void qetcr_read(struct function *fn, u8 *reg)
{
	for (int tc = 0; tc < TRAFFIC_CLASSES; tc++) {
		const struct traffic_class *class = &fn->port->qos.classes[tc];

		SET(ets_tcn_config_reg, CLASS(reg, tc), group, class->group);
		SET(ets_tcn_config_reg, CLASS(reg, tc), bw_allocation, class->shaper.weight);
		SET(ets_tcn_config_reg, CLASS(reg, tc), max_bw_units, class->rate_units);
		SET(ets_tcn_config_reg, CLASS(reg, tc), max_bw_value, class->rate_value);
	}
}

static void change_class(struct traffic_class *class, const u8 *config)
{
	if (GET(ets_tcn_config_reg, config, g))
		class->group = GET(ets_tcn_config_reg, config, group);
	if (GET(ets_tcn_config_reg, config, b))
		class->shaper.weight = GET(ets_tcn_config_reg, config, bw_allocation);
	if (GET(ets_tcn_config_reg, config, r)) {
		class->rate_units = GET(ets_tcn_config_reg, config, max_bw_units);
		class->rate_value = GET(ets_tcn_config_reg, config, max_bw_value);
	}
	class->shaper.mbps = class->rate_value * (class->rate_units == UNITS_GBPS ? 1000 : 100);
	if (class->rate_units == UNITS_NONE)
		class->shaper.mbps = 0;
}

int qetcr_write(struct command *cmd, const u8 *reg)
{
	struct qos *qos = &cmd->fn->port->qos;
	struct traffic_class classes[TRAFFIC_CLASSES];

	memcpy(classes, qos->classes, sizeof(classes));
	for (int tc = 0; tc < TRAFFIC_CLASSES; tc++) {
		struct traffic_class *class = &classes[tc];

		change_class(class, CLASS(reg, tc));
		if (class->shaper.weight > WHOLE_SHARE ||
		    (class->rate_units != UNITS_NONE && class->rate_units != UNITS_100_MBPS &&
		     class->rate_units != UNITS_GBPS))
			return refuse(cmd, STATUS_BAD_PARAMETER, 0x8d52b6,
				      "TC %d has a share above 100, or an unknown unit", tc);
	}
	memcpy(qos->classes, classes, sizeof(classes));
	for (int tc = 0; tc < TRAFFIC_CLASSES; tc++)
		qos->is_used |= classes[tc].shaper.mbps || classes[tc].group != classes[0].group ||
				classes[tc].shaper.weight != WHOLE_SHARE;
	port_kick(cmd->fn->port);
	return 0;
}

int qtct_access(struct command *cmd, const u8 *in, u8 *out)
{
	u8 *class = &cmd->fn->port->qos.class_of[GET(qtct_reg, in, prio)];

	if (cmd->op_mod == MLX5_ACCESS_REGISTER_IN_OP_MOD_WRITE)
		*class = GET(qtct_reg, in, tclass);
	memcpy(out, in, IFC_BYTES(qtct_reg));
	SET(qtct_reg, out, tclass, *class);
	return 0;
}

void qpts_read(struct function *fn, u8 *reg)
{
	SET(qpts_reg, reg, trust_state, fn->port->qos.trusts_dscp ? TRUST_DSCP : TRUST_PCP);
}

int qpts_write(struct command *cmd, const u8 *reg)
{
	u8 trust = GET(qpts_reg, reg, trust_state);

	if (trust != TRUST_PCP && trust != TRUST_DSCP)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x27e9c4, "a port trusts PCP or DSCP");
	cmd->fn->port->qos.trusts_dscp = trust == TRUST_DSCP;
	return 0;
}

void qpdpm_read(struct function *fn, u8 *reg)
{
	for (int dscp = 0; dscp < DSCPS; dscp++)
		SET(qpdpm_dscp_reg, DSCP(reg, dscp), prio, fn->port->qos.dscp_priority[dscp]);
}

int qpdpm_write(struct command *cmd, const u8 *reg)
{
	for (int dscp = 0; dscp < DSCPS; dscp++)
		if (GET(qpdpm_dscp_reg, DSCP(reg, dscp), prio) >= PRIORITIES)
			return refuse(cmd, STATUS_BAD_PARAMETER, 0xf3175a,
				      "DSCP %d leads to no priority", dscp);
	for (int dscp = 0; dscp < DSCPS; dscp++)
		if (GET(qpdpm_dscp_reg, DSCP(reg, dscp), e))
			cmd->fn->port->qos.dscp_priority[dscp] = GET(qpdpm_dscp_reg,
								     DSCP(reg, dscp), prio);
	return 0;
}

/* Each priority has four bits, and priority 0 the lowest. */
void pptb_read(struct function *fn, u8 *reg)
{
	u32 map = 0;

	for (int priority = 0; priority < PRIORITIES; priority++)
		map |= (u32)fn->port->buffers.buffer_of[priority] << 4 * priority;
	SET(pptb_reg, reg, prio_x_buff, map);
}

int pptb_write(struct command *cmd, const u8 *reg)
{
	struct buffers *buffers = &cmd->fn->port->buffers;
	u32 map = GET(pptb_reg, reg, prio_x_buff);

	if (map & 0x88888888)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x69ad03, "a priority leads to no buffer");
	for (int priority = 0; priority < PRIORITIES; priority++)
		if (GET(pptb_reg, reg, pm) & BIT(priority))
			buffers->buffer_of[priority] = map >> 4 * priority & 0xf;
	buffers->driver_owns = true;
	return 0;
}

void pbmc_read(struct function *fn, u8 *reg)
{
	SET(pbmc_reg, reg, port_buffer_size, PORT_CELLS);
	for (int i = 0; i < BUFFERS; i++) {
		const struct buffer_settings *buffer = &fn->port->buffers.settings[i];

		SET(bufferx_reg, BUFFER(reg, i), lossy, buffer->lossy);
		SET(bufferx_reg, BUFFER(reg, i), size, buffer->size);
		SET(bufferx_reg, BUFFER(reg, i), xoff_threshold, buffer->xoff);
		SET(bufferx_reg, BUFFER(reg, i), xon_threshold, buffer->xon);
	}
}

int pbmc_write(struct command *cmd, const u8 *reg)
{
	struct buffers *buffers = &cmd->fn->port->buffers;
	struct buffer_settings settings[BUFFERS];
	u32 cells = 0;

	for (int i = 0; i < BUFFERS; i++) {
		struct buffer_settings *buffer = &settings[i];

		*buffer = (struct buffer_settings){
			GET(bufferx_reg, BUFFER(reg, i), lossy),
			GET(bufferx_reg, BUFFER(reg, i), size),
			GET(bufferx_reg, BUFFER(reg, i), xoff_threshold),
			GET(bufferx_reg, BUFFER(reg, i), xon_threshold),
		};
		cells += buffer->size;
		if (cells > PORT_CELLS || buffer->xoff > buffer->size || buffer->xon > buffer->xoff)
			return refuse(cmd, STATUS_BAD_PARAMETER, 0xd46e38,
				      "buffer %d or its thresholds do not fit", i);
	}
	memcpy(buffers->settings, settings, sizeof(settings));
	buffers->driver_owns = true;
	return 0;
}
