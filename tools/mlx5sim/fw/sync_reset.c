// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware asks each PF's driver, which answers in the register MFRL. If all agree, it tells them
 * to unload, and each says in the init segment when it has. These cards have no link of their own
 * for a driver to toggle, so firmware then resets itself.
 */
#include "../base/ifc.h"
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "command.h"
#include "eq.h"
#include "firmware.h"
#include "sync_reset.h"

#define GENERAL_SYNC_RESET 8
#define ANSWER_AGREED 1

enum step {
	STEP_REQUEST = 0,
	STEP_ABORT = 2,
	STEP_UNLOAD = 3,
};

/* Tell the PFs that run, and wait for each of them. */
static void announce(struct card *card, enum step step, enum sync_reset_state state)
{
	u8 data[EQE_DATA_SIZE] = { [3] = step };

	card->sync_reset = state;
	card->awaited_pfs = 0;
	for (unsigned int i = 0; i < card->num_ports; i++)
		if (eq_post_async(card->pf[i], EVENT_GENERAL, GENERAL_SYNC_RESET, data))
			card->awaited_pfs |= BIT(i);
	if (!card->awaited_pfs)
		card->sync_reset = SYNC_RESET_IDLE;
}

bool sync_reset_request(struct card *card)
{
	if (card->sync_reset != SYNC_RESET_IDLE)
		return false;
	for (unsigned int i = 0; i < card->num_ports; i++) {
		const struct firmware *fw = card->pf[i]->fw;

		if (fw->state != HCA_DISABLED &&
		    (!GET(cmd_hca_cap, fw->chosen_caps, pci_sync_for_fw_update_event) ||
		     !GET(cmd_hca_cap, fw->chosen_caps, pci_sync_for_fw_update_with_driver_unload)))
			return false;
	}
	announce(card, STEP_REQUEST, SYNC_RESET_ASKING);
	return card->awaited_pfs;
}

bool sync_reset_unloaded(struct function *pf)
{
	struct card *card = pf->card;

	if (card->sync_reset != SYNC_RESET_UNLOADING)
		return false;
	card->awaited_pfs &= ~BIT(pf->index);
	return !card->awaited_pfs;
}

void mfrl_read(struct function *fn, u8 *reg)
{
	SET(mfrl_reg, reg, reset_level, MLX5_MFRL_REG_RESET_LEVEL3);
	SET(mfrl_reg, reg, reset_type, MLX5_MFRL_REG_RESET_TYPE_FULL_CHIP);
	SET(mfrl_reg, reg, reset_state, fn->card->sync_reset);
}

/* After one driver has declined, another's answer may still come, and means nothing. */
int mfrl_write(struct command *cmd, const u8 *reg)
{
	u8 answer = GET(mfrl_reg, reg, pci_sync_for_fw_update_resp);
	struct card *card = cmd->fn->card;

	if (!answer || GET(mfrl_reg, reg, reset_level) != MLX5_MFRL_REG_RESET_LEVEL3)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x6c1f38,
			      "a driver can only answer a request for a reset of level 3");
	if (card->sync_reset != SYNC_RESET_ASKING)
		return 0;

	card->awaited_pfs &= ~BIT(cmd->fn->index);
	card->sim->stats.resets_declined += answer != ANSWER_AGREED;
	if (answer != ANSWER_AGREED)
		announce(card, STEP_ABORT, SYNC_RESET_IDLE);
	else if (!card->awaited_pfs)
		announce(card, STEP_UNLOAD, SYNC_RESET_UNLOADING);
	return 0;
}
