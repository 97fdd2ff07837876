// SPDX-License-Identifier: GPL-2.0
/*
 * An SF becomes active some time after its PF has enabled it. While its own driver uses it,
 * disabling it is only a request. The kernel's mlx5_ifc.h has no layouts for these commands.
 */
#include "../base/ifc.h"
#include "../core/function.h"
#include "child.h"
#include "command.h"
#include "eq.h"
#include "firmware.h"
#include "vhca.h"

#define ACTIVATION_NS (30 * NSEC_PER_MSEC)

/* The context follows 16 bytes, in QUERY_VHCA_STATE's output and in MODIFY_VHCA_STATE's input. */
#define MESSAGE_SIZE 32
#define SELECT_SW_FUNCTION_ID ((struct bits){ 0x7e, 1 })
#define SELECT_ARM ((struct bits){ 0x7f, 1 })
#define ARM ((struct bits){ 0x80, 1 })
#define STATE ((struct bits){ 0x8c, 4 })
#define SW_FUNCTION_ID ((struct bits){ 0xa0, 32 })

enum vhca_state {
	VHCA_INVALID,
	VHCA_ALLOCATED,
	VHCA_ACTIVE,
	VHCA_IN_USE,
	VHCA_TEARDOWN_REQUEST,
};

static enum vhca_state state_of(const struct function *sf)
{
	bool has_driver = sf->fw->state != HCA_DISABLED;

	if (!sf->pf_settings->enabled)
		return has_driver ? VHCA_TEARDOWN_REQUEST : VHCA_ALLOCATED;
	if (sf->pf_settings->vhca.activation.pending)
		return VHCA_ALLOCATED;
	return has_driver ? VHCA_IN_USE : VHCA_ACTIVE;
}

void vhca_changed(struct function *fn)
{
	u8 data[EQE_DATA_SIZE] = {};

	if (!fn->pf_settings->vhca.armed)
		return;
	fn->pf_settings->vhca.armed = false;
	store_be(data + 2, 2, fn->id);
	eq_post_async(fn->pf, EVENT_VHCA_STATE, 0, data);
}

static void activated(struct timer *timer)
{
	vhca_changed(container_of(timer, struct vhca, activation)->fn);
}

void vhca_activate(struct function *sf)
{
	sf->pf_settings->vhca.fn = sf;
	timer_start(&sf->pf_settings->vhca.activation, ACTIVATION_NS, activated);
}

static struct function *named_sf(struct command *cmd)
{
	struct function *fn = named_function(cmd, GET(alloc_sf_in, cmd->in, function_id));

	if (fn && (fn->kind != SF || !GET(cmd_hca_cap, cmd->fn->fw->chosen_caps, vhca_state))) {
		refuse(cmd, STATUS_BAD_PARAMETER, 0x3a61c4,
		       "it is no SF, or the driver has not chosen the capability vhca_state");
		return NULL;
	}
	return fn;
}

int cmd_query_vhca_state(struct command *cmd)
{
	const struct function *sf = named_sf(cmd);

	if (!sf)
		return refusal(cmd);
	if (cmd->out_len < MESSAGE_SIZE)
		return refuse(cmd, STATUS_BAD_OUTPUT_LENGTH, 0x91d02e, "the context has no room");
	field_set(cmd->out, ARM, sf->pf_settings->vhca.armed);
	field_set(cmd->out, STATE, state_of(sf));
	field_set(cmd->out, SW_FUNCTION_ID, sf->pf_settings->vhca.sw_function_id);
	return 0;
}

int cmd_modify_vhca_state(struct command *cmd)
{
	struct function *sf = named_sf(cmd);

	if (!sf)
		return refusal(cmd);
	if (cmd->in_len < MESSAGE_SIZE)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x5be713, "the context is cut short");
	if (field_get(cmd->in, SELECT_ARM))
		sf->pf_settings->vhca.armed = field_get(cmd->in, ARM);
	if (field_get(cmd->in, SELECT_SW_FUNCTION_ID))
		sf->pf_settings->vhca.sw_function_id = field_get(cmd->in, SW_FUNCTION_ID);
	return 0;
}
