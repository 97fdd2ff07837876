/* SPDX-License-Identifier: GPL-2.0 */
/* A PF's management of its VFs and SFs. */
#ifndef MLX5SIM_FW_CHILD_H
#define MLX5SIM_FW_CHILD_H

#include "../fabric/qos.h"
#include "link.h"
#include "vhca.h"

struct command;
struct function;

/* What a PF's driver has set for a function. It outlasts the function's own reset. */
struct pf_settings {
	bool enabled;
	bool revoked; /* its PF disabled it while it ran, so its BAR is dead until a reset */
	bool change_event_armed; /* the PF wants one event when its address lists change */
	enum admin_state admin;
	u16 max_tx_speed; /* 0 follows the port */
	u64 mac; /* 0 for the factory address */
	u64 node_guid; /* a VF or SF has none of its own */
	bool inserts_vlan; /* in each frame that has none */
	bool strips_vlan;
	u16 vlan_tci;
	struct shaper shaper;
	struct vport_link reported_link;
	struct vhca vhca; /* an SF's */
};

/* Make the VF or SF with that id. */
struct function *child_create(struct function *pf, u16 id);

int child_enable(struct command *cmd, u64 id);
int child_disable(struct command *cmd, u64 id);
/* The PF stops, and so do its children. Returns how many of them its driver had left in use. */
u32 children_stop(struct function *pf);

int cmd_alloc_sf(struct command *cmd);
int cmd_dealloc_sf(struct command *cmd);

#endif
