/* SPDX-License-Identifier: GPL-2.0 */
/* The VHCA state, by which a PF's driver learns what has become of an SF. */
#ifndef MLX5SIM_FW_VHCA_H
#define MLX5SIM_FW_VHCA_H

#include "../base/timer.h"

struct command;
struct function;

struct vhca {
	struct function *fn;
	struct timer activation; /* pending from ENABLE_HCA until the SF can be used */
	bool armed; /* the PF wants one event when the state changes */
	u32 sw_function_id;
};

void vhca_activate(struct function *sf);
void vhca_changed(struct function *fn);

int cmd_query_vhca_state(struct command *cmd);
int cmd_modify_vhca_state(struct command *cmd);

#endif
