// SPDX-License-Identifier: GPL-2.0
/*
 * The L2 table (MPFS) tells a port which of its PFs a unicast address belongs to.
 * Each port here has one PF, so the table filters only when a fault says that others share it.
 */
#include <linux/if_ether.h>

#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "command.h"
#include "firmware.h"
#include "l2_table.h"
#include "vport.h"

#define ADDRESS_MASK (BIT_ULL(48) - 1)
#define TAKEN BIT_ULL(48)

static u64 *entry_at(struct command *cmd, u64 index)
{
	if (index < BIT(LOG_MAX_L2_ENTRIES))
		return &cmd->fn->fw->vport.l2_entries[index];
	refuse(cmd, STATUS_BAD_INDEX, 0xb26f04, "the L2 table has no entry %lu", index);
	return NULL;
}

int cmd_set_l2_table_entry(struct command *cmd)
{
	u64 *entry = entry_at(cmd, GET(set_l2_table_entry_in, cmd->in, table_index));

	if (!entry)
		return refusal(cmd);
	*entry = TAKEN | (GET(set_l2_table_entry_in, cmd->in, mac_address) & ADDRESS_MASK);
	return 0;
}

int cmd_delete_l2_table_entry(struct command *cmd)
{
	u64 *entry = entry_at(cmd, GET(delete_l2_table_entry_in, cmd->in, table_index));

	if (!entry)
		return refusal(cmd);
	if (!*entry)
		return refuse(cmd, STATUS_BAD_RESOURCE, 0x4609fa,
			      "that entry of the L2 table is not set");
	*entry = 0;
	return 0;
}

bool l2_table_admits(const struct function *pf, const u8 *frame)
{
	u64 address = load_be(frame, ETH_ALEN);

	if (!pf->card->shared_port || frame_cast(frame) != UNICAST || address == vport_mac(pf))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(pf->fw->vport.l2_entries); i++)
		if (pf->fw->vport.l2_entries[i] == (TAKEN | address))
			return true;
	return false;
}
