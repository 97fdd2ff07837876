// SPDX-License-Identifier: GPL-2.0
/*
 * A function's life: disabled, enabled, running, and back. Firmware sweeps up
 * what a driver leaves behind on the way down, and the model counts it.
 */
#include <string.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "../pci/held_view.h"
#include "child.h"
#include "cmdq.h"
#include "command.h"
#include "firmware.h"
#include "hca.h"
#include "lag.h"
#include "lifecycle.h"
#include "object.h"
#include "pages.h"
#include "roce.h"
#include "vhca.h"
#include "vport.h"

#define IEEE_VENDOR_MELLANOX 0x0002c9

/* The only interface step sequence ID (ISSI) that the model supports. */
#define ISSI 1

void firmware_reset(struct function *fn)
{
	views_copy_all();
	if (fn->port->is_ib)
		port_reset(fn->port);
	children_stop(fn);
	firmware_clear(fn);
	vhca_changed(fn);
}

int cmd_nop(struct command *cmd)
{
	return 0;
}

int cmd_enable_hca(struct command *cmd)
{
	u64 id = GET(enable_hca_in, cmd->in, function_id);
	struct function *fn = cmd->fn;

	if (fn->fw->state != (id ? HCA_RUNNING : HCA_DISABLED))
		return refuse(cmd, STATUS_BAD_SYSTEM_STATE, 0xbafbfd,
			      "the HCA's state does not allow it");
	if (id)
		return child_enable(cmd, id);
	if (fn->kind != PF && !fn->pf_settings->enabled)
		return refuse(cmd, STATUS_NOT_READY, 0x825d0f, "its PF has not enabled it");
	if (fn->pf_settings->vhca.activation.pending)
		return refuse(cmd, STATUS_NOT_READY, 0x8a70f2, "the SF is not active yet");
	fn->fw->state = HCA_ENABLED;
	/* It will need the pages that it has offered back, and offers them again afterwards. */
	fn->fw->pages.offered = false;
	vhca_changed(fn);
	return 0;
}

int cmd_disable_hca(struct command *cmd)
{
	u64 id = GET(disable_hca_in, cmd->in, function_id);
	struct function *fn = cmd->fn;

	if (fn->fw->state != (id ? HCA_RUNNING : HCA_ENABLED))
		return refuse(cmd, STATUS_BAD_SYSTEM_STATE, 0xa583aa,
			      "the HCA's state does not allow it");
	if (id)
		return child_disable(cmd, id);
	if (fn->kind == PF)
		fn->sim->stats.leaked_pages += fn->fw->pages.held;
	firmware_reset(fn);
	return 0;
}

int cmd_query_issi(struct command *cmd)
{
	SET(query_issi_out, cmd->out, current_issi, cmd->fn->fw->issi);
	SET(query_issi_out, cmd->out, supported_issi_dw0, BIT(ISSI));
	return 0;
}

int cmd_set_issi(struct command *cmd)
{
	if (GET(set_issi_in, cmd->in, current_issi) != ISSI)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x1cb092, "that ISSI is not supported");
	cmd->fn->fw->issi = ISSI;
	return 0;
}

/* An InfiniBand port takes part in a link from INIT_HCA to TEARDOWN_HCA. */
static void start_ib_port(struct function *fn)
{
	struct ib_port *ib = &fn->port->ib;

	snprintf((char *)fn->fw->description, sizeof(fn->fw->description), "MT%u mlx5sim %s",
		 fn->sim->profile->device_id, function_name(fn));
	store_be(ib->guids, sizeof(u64), vport_guid(fn));
	SET_PORT_INFO(ib, CAPABILITIES,
		      PORT_INFO(ib, CAPABILITIES) | TELLS_OF_CAPABILITIES | TELLS_OF_OTHER_CHANGES |
			      HAS_CLIENT_REREGISTRATION);
	port_set_admin(fn->port, true);
}

int cmd_init_hca(struct command *cmd)
{
	struct function *fn = cmd->fn;
	int status;

	if (fn->fw->issi != ISSI)
		return refuse(cmd, STATUS_BAD_SYSTEM_STATE, 0xb8f210, "the ISSI is not set");
	status = pages_reserve_init(cmd);
	if (status)
		return status;
	fn->fw->state = HCA_RUNNING;
	fn->fw->roce = (struct roce){};
	fn->fw->vport = (struct vport){ .mtu = fn->port->mtu };
	if (fn->port->is_ib)
		start_ib_port(fn);
	return 0;
}

int cmd_teardown_hca(struct command *cmd)
{
	u16 profile = GET(teardown_hca_in, cmd->in, profile);
	struct function *fn = cmd->fn;

	/* The driver goes on by disabling the function in the init segment. */
	if (profile == MLX5_TEARDOWN_HCA_IN_PROFILE_PREPARE_FAST_TEARDOWN)
		return 0;
	if (profile != MLX5_TEARDOWN_HCA_IN_PROFILE_GRACEFUL_CLOSE)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xd5bae8, "a forced close is not offered");

	for (int type = 0; type < OBJECT_TYPES; type++)
		if (fn->fw->objects[type].count)
			log_line("%s: the driver left %u of %s behind", function_name(fn),
				 fn->fw->objects[type].count, object_type_name(type));
	fn->sim->stats.leaked_objects += objects_alive(fn) + children_stop(fn);
	fn->sim->stats.leaked_lags += lag_dissolve(fn);
	objects_destroy_all(fn);
	if (fn->port->is_ib)
		port_reset(fn->port);
	fn->fw->state = HCA_ENABLED;
	cmdq_resume(fn->cmdq, SLOT_NEEDS_PAGES);
	return 0;
}

int cmd_query_adapter(struct command *cmd)
{
	u8 *adapter = AT(query_adapter_out, cmd->out, query_adapter_struct);
	const char *board_id = cmd->fn->sim->profile->board_id;

	SET(query_adapter_param_block, adapter, ieee_vendor_id, IEEE_VENDOR_MELLANOX);
	memcpy(AT(query_adapter_param_block, adapter, vsd_contd_psid), board_id,
	       strlen(board_id) + 1);
	return 0;
}
