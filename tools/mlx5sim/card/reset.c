// SPDX-License-Identifier: GPL-2.0
/* Resetting a function, and taking a card off the bus. */
#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fabric/port.h"
#include "../fw/child.h"
#include "../fw/cmdq.h"
#include "../fw/firmware.h"
#include "../fw/hca.h"
#include "../pci/endpoint.h"
#include "../pci/sriov.h"
#include "blueflame.h"
#include "reset.h"

void function_stop(struct function *fn)
{
	send_register_flush();
	cmdq_reset(fn->cmdq);
	firmware_reset(fn);
}

void function_reset(struct function *fn)
{
	function_stop(fn);
	fn->pf_settings->revoked = false;
	/* A VF's own reset does not mend the firmware that it shares with its PF. */
	if (fn->kind == VF)
		fn->fw->stalled = fn->pf->fw->stalled;
	if (fn->kind == PF) {
		port_reset(fn->port);
		sriov_remove_vfs(fn);
	}
	if (fn->kind != SF)
		pci_reset_config(fn->pci);
}

void card_restart_firmware(struct card *card)
{
	card->sim->stats.firmware_restarts++;
	card->crashed = false;
	card->sync_reset = SYNC_RESET_IDLE;
	for (unsigned int i = 0; i < card->num_ports; i++) {
		function_stop(card->pf[i]);
		port_reset(card->ports[i]);
	}
}

void card_set_dead(struct card *card, bool dead)
{
	if (card->dead == dead)
		return;
	card->dead = dead;
	card->reset_semaphore = 0;
	card->sync_reset = SYNC_RESET_IDLE;
	for (unsigned int i = 0; i < card->num_ports; i++)
		function_reset(card->pf[i]);
}
