// SPDX-License-Identifier: GPL-2.0
/* Memory keys. No data moves through them, so a key is only a hold on its PD. */
#include "command.h"

#define RESERVED_LKEY 0x200

int cmd_create_mkey(struct command *cmd)
{
	const u8 *context = AT(create_mkey_in, cmd->in, memory_key_mkey_entry);

	if (GET(mkc, context, access_mode_4_2) ||
	    GET(mkc, context, access_mode_1_0) != MLX5_MKC_ACCESS_MODE_PA)
		return refuse(cmd, STATUS_BAD_PARAMETER, "translation is not implemented");
	if (!object_hold(cmd, OBJ_PD, GET(mkc, context, pd)))
		return refusal(cmd);
	return cmd_alloc_plain(cmd);
}

int cmd_query_special_contexts(struct command *cmd)
{
	SET(query_special_contexts_out, cmd->out, resd_lkey, RESERVED_LKEY);
	return 0;
}
