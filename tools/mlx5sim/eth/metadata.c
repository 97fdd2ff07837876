// SPDX-License-Identifier: GPL-2.0
#include "../base/ifc.h"
#include "../fw/command.h"
#include "metadata.h"

#define REGISTER_BITS 32

int cmd_alloc_modify_header(struct command *cmd)
{
	const u8 *action = AT(alloc_modify_header_context_in, cmd->in, actions);
	struct modify_header *modify;
	u32 offset, length;

	if (GET(alloc_modify_header_context_in, cmd->in, num_of_actions) != 1 ||
	    cmd->in_len < cmd->def->in_len + IFC_BYTES(set_action_in) ||
	    GET(set_action_in, action, action_type) != MLX5_ACTION_TYPE_SET ||
	    GET(set_action_in, action, field) != MLX5_ACTION_IN_FIELD_METADATA_REG_C_0)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x84e3d1,
			      "a context has one action, which sets the register C0");
	offset = GET(set_action_in, action, offset);
	length = GET(set_action_in, action, length) ?: REGISTER_BITS;
	if (offset + length > REGISTER_BITS)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x1f5ca9,
			      "the bits pass the register's end");

	modify = object_create(cmd, sizeof(*modify));
	modify->value = (GET(set_action_in, action, data) & (BIT_ULL(length) - 1)) << offset;
	return 0;
}
