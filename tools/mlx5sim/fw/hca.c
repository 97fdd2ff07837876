// SPDX-License-Identifier: GPL-2.0
/*
 * A function's life: disabled, enabled, running, and back. Firmware sweeps up
 * what a driver leaves behind on the way down, and the model counts it.
 */
#include <string.h>

#include "command.h"

#define IEEE_VENDOR_MELLANOX 0x0002c9
#define BOARD_ID "MT_0000000359"

/* The only step of the command interface that the model speaks. */
#define ISSI 1

void firmware_reset(struct function *fn)
{
	lag_dissolve(fn);
	objects_destroy_all(fn);
	pages_forget(&fn->fw.pages);
	fn->fw = (struct firmware){ .state = HCA_DISABLED, .log_max_qp = LOG_MAX_OBJECTS };
}

int cmd_nop(struct command *cmd)
{
	return 0;
}

int cmd_enable_hca(struct command *cmd)
{
	if (GET(enable_hca_in, cmd->in, function_id))
		return refuse(cmd, STATUS_BAD_PARAMETER, "there are no other functions");
	cmd->fn->fw.state = HCA_ENABLED;
	return 0;
}

int cmd_disable_hca(struct command *cmd)
{
	if (GET(disable_hca_in, cmd->in, function_id))
		return refuse(cmd, STATUS_BAD_PARAMETER, "there are no other functions");
	cmd->fn->card->sim->stats.leaked_pages += cmd->fn->fw.pages.held;
	firmware_reset(cmd->fn);
	return 0;
}

int cmd_query_issi(struct command *cmd)
{
	SET(query_issi_out, cmd->out, current_issi, cmd->fn->fw.issi);
	SET(query_issi_out, cmd->out, supported_issi_dw0, BIT(ISSI));
	return 0;
}

int cmd_set_issi(struct command *cmd)
{
	if (GET(set_issi_in, cmd->in, current_issi) != ISSI)
		return refuse(cmd, STATUS_BAD_PARAMETER, "that ISSI is not supported");
	cmd->fn->fw.issi = ISSI;
	return 0;
}

int cmd_init_hca(struct command *cmd)
{
	struct function *fn = cmd->fn;

	if (fn->fw.issi != ISSI)
		return refuse(cmd, STATUS_BAD_SYSTEM_STATE, "the ISSI is not set");
	if (!pages_cover_init(fn))
		return refuse(cmd, STATUS_NO_RESOURCES, "the init pages are missing");
	fn->fw.state = HCA_RUNNING;
	fn->fw.roce = (struct roce){};
	fn->fw.vport = (struct vport){ .mtu = fn->port.mtu };
	return 0;
}

int cmd_teardown_hca(struct command *cmd)
{
	struct function *fn = cmd->fn;

	if (GET(teardown_hca_in, cmd->in, profile) != MLX5_TEARDOWN_HCA_IN_PROFILE_GRACEFUL_CLOSE)
		return refuse(cmd, STATUS_BAD_PARAMETER, "only a graceful close is supported");

	for (int type = 0; type < OBJECT_TYPES; type++)
		if (fn->fw.objects[type].count)
			log_line("%u.%u: the driver left %u of %s behind", fn->card->index,
				 fn->index, fn->fw.objects[type].count, object_type_name(type));
	fn->card->sim->stats.leaked_objects += objects_alive(fn);
	fn->card->sim->stats.leaked_lags += lag_dissolve(fn);
	objects_destroy_all(fn);
	fn->fw.state = HCA_ENABLED;
	cmdq_resume(&fn->cmdq, SLOT_NEEDS_PAGES);
	return 0;
}

int cmd_query_adapter(struct command *cmd)
{
	u8 *adapter = AT(query_adapter_out, cmd->out, query_adapter_struct);

	SET(query_adapter_param_block, adapter, ieee_vendor_id, IEEE_VENDOR_MELLANOX);
	memcpy(AT(query_adapter_param_block, adapter, vsd_contd_psid), BOARD_ID, sizeof(BOARD_ID));
	return 0;
}
