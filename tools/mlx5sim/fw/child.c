// SPDX-License-Identifier: GPL-2.0
/* A PF's management of its children, the VFs and SFs. */
#include "../base/ifc.h"
#include "../core/function.h"
#include "../pci/endpoint.h"
#include "../pci/pci.h"
#include "child.h"
#include "cmdq.h"
#include "command.h"
#include "firmware.h"
#include "lifecycle.h"
#include "pages.h"

/* Leave a VF or SF as it is before its PF's driver first touches it. */
static void child_forget_settings(struct function *fn)
{
	timer_stop(&fn->pf_settings->vhca.activation);
	*fn->pf_settings = (struct pf_settings){ .revoked = fn->pf_settings->revoked,
						 .admin = ADMIN_DOWN };
}

struct function *child_create(struct function *pf, u16 id)
{
	struct function *fn = function_alloc(pf->card, pf->index, id < FIRST_SF_ID ? VF : SF);

	fn->pf = pf;
	fn->port = pf->port;
	fn->id = id;
	*child_slot(pf, id) = fn;
	if (fn->kind == VF)
		pci_init(fn->pci, fn->sim, fn, pf->pci->ops);
	cmdq_init(fn->cmdq, fn, pf->cmdq->execute);
	child_forget_settings(fn);
	firmware_clear(fn);
	return fn;
}

static void withdraw_settings(struct function *fn)
{
	timer_stop(&fn->pf_settings->vhca.activation);
	fn->pf_settings->enabled = false;
	fn->pf_settings->change_event_armed = false;
	fn->pf_settings->admin = ADMIN_DOWN;
	fn->pf_settings->max_tx_speed = 0;
}

/* Disable a child. If its driver is still running, it finds that the BAR reads as all ones. */
static void child_revoke(struct function *fn)
{
	if (fn->fw->state != HCA_DISABLED || cmdq_in_flight(fn->cmdq))
		fn->pf_settings->revoked = true;
	withdraw_settings(fn);
	cmdq_reset(fn->cmdq);
	firmware_clear(fn);
}

static struct function *named_child(struct command *cmd, u64 id, bool enabled)
{
	struct function *fn = named_function(cmd, id);

	if (fn && (fn->kind == PF || fn->pf_settings->enabled != enabled)) {
		refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0xa167ff,
		       "function %#lx is not one that it has %s", id,
		       enabled ? "enabled" : "left disabled");
		return NULL;
	}
	return fn;
}

int child_enable(struct command *cmd, u64 id)
{
	struct function *fn = named_child(cmd, id, false);

	if (!fn)
		return refusal(cmd);
	if (fn->kind == SF && fn->fw->state != HCA_DISABLED)
		return refuse(cmd, STATUS_BUSY, 0xd4186a, "the SF's last driver has yet to leave");
	fn->pf_settings->enabled = true;
	if (fn->kind == SF) {
		/* An SF has no FLR, so enabling it is what revives its BAR. */
		fn->pf_settings->revoked = false;
		vhca_activate(fn);
	}
	return 0;
}

int child_disable(struct command *cmd, u64 id)
{
	struct function *fn = named_child(cmd, id, true);

	if (!fn)
		return refusal(cmd);
	if (fn->kind == SF && fn->fw->state != HCA_DISABLED)
		withdraw_settings(fn);
	else
		child_revoke(fn);
	vhca_changed(fn);
	return 0;
}

static void sf_free(struct function *sf)
{
	cmdq_reset(sf->cmdq);
	*child_slot(sf->pf, sf->id) = NULL;
	function_free(sf);
}

/* SFs are freed. VFs remain, with their settings cleared. */
u32 children_stop(struct function *pf)
{
	u32 left = 0;

	if (pf->kind == PF)
		pf->pf_settings->change_event_armed = false;
	for (size_t i = 0; i < MAX_CHILDREN; i++) {
		struct function *fn = pf->children[i];

		if (!fn)
			continue;
		left += fn->pf_settings->enabled || fn->kind == SF || fn->fw->pages.held;
		pages_forget(&fn->fw->pages);
		child_revoke(fn);
		child_forget_settings(fn);
		if (fn->kind == SF)
			sf_free(fn);
	}
	return left;
}

int cmd_alloc_sf(struct command *cmd)
{
	u64 id = GET(alloc_sf_in, cmd->in, function_id);

	if (id < FIRST_SF_ID || !child_slot(cmd->fn, id))
		return refuse(cmd, STATUS_BAD_INDEX, 0x2ca2c6, "%#lx is not the id of an SF", id);
	if (function_by_id(cmd->fn, id))
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0x625845, "SF %#lx exists", id);
	child_create(cmd->fn, id);
	return 0;
}

int cmd_dealloc_sf(struct command *cmd)
{
	struct function *sf = named_child(cmd, GET(dealloc_sf_in, cmd->in, function_id), false);

	if (!sf)
		return refusal(cmd);
	if (sf->kind != SF || sf->fw->pages.held || sf->fw->state != HCA_DISABLED)
		return refuse(cmd, STATUS_BAD_RESOURCE_STATE, 0xfbbdee,
			      "it is no SF, or still has pages or a driver");
	sf_free(sf);
	return 0;
}
