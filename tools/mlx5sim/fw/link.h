/* SPDX-License-Identifier: GPL-2.0 */
/* The link that each function sees. */
#ifndef MLX5SIM_FW_LINK_H
#define MLX5SIM_FW_LINK_H

#include "../base/util.h"

struct card;
struct command;
struct function;

enum admin_state {
	ADMIN_DOWN,
	ADMIN_UP,
	ADMIN_AUTO, /* up while the uplink is */
};

/* A function's link, as its driver can read it */
struct vport_link {
	bool up;
	bool uplink_up;
	u16 max_tx_speed;
	u16 gbps;
};

/* What has happened to a port's transceiver */
enum module_status {
	MODULE_PLUGGED = 1,
	MODULE_UNPLUGGED,
	MODULE_ERROR,
};

/* The subtypes of a port's event. Ethernet has the first two. */
enum port_change {
	PORT_CHANGE_DOWN = 1,
	PORT_CHANGE_ACTIVE = 4,
	PORT_CHANGE_INITIALIZED,
	PORT_CHANGE_LID,
	PORT_CHANGE_PKEY,
	PORT_CHANGE_GUID,
	PORT_CHANGE_CLIENT_REREGISTER,
};

void module_announce(struct function *pf, enum module_status status, u8 error);
bool link_has_vport_speed(const struct card *card);

/* Tell each VF and SF of the card whose link has changed. */
void links_update(struct card *card);
struct vport_link link_of(const struct function *fn);
void link_announce(struct function *fn, enum port_change change);

int cmd_query_vport_state(struct command *cmd);
int cmd_modify_vport_state(struct command *cmd);

#endif
