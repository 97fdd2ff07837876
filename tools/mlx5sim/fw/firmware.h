/* SPDX-License-Identifier: GPL-2.0 */
/* What firmware remembers for a function. A reset clears it. */
#ifndef MLX5SIM_FW_FIRMWARE_H
#define MLX5SIM_FW_FIRMWARE_H

#include "../base/ifc.h"
#include "congestion.h"
#include "object.h"
#include "pages.h"
#include "roce.h"
#include "vport.h"

struct eq;

#define EVENT_TYPES 64
#define NODE_DESCRIPTION_SIZE 64

/* One bit each, so that a command can name the states that allow it. */
enum hca_state {
	HCA_DISABLED = BIT(0),
	HCA_ENABLED = BIT(1),
	HCA_RUNNING = BIT(2),
};

struct firmware {
	enum hca_state state;
	bool stalled; /* by a fault */
	bool health_counter_frozen; /* likewise, although all else works */
	u16 issi;
	u8 log_max_qp;
	u8 chosen_caps[IFC_BYTES(cmd_hca_cap)]; /* those that are off until the driver sets them */
	bool all_page_faults; /* the driver has chosen those of SRQs, XRC and DC too */
	bool missed_page; /* the last copy through an mkey failed for lack of a page */
	u8 description[NODE_DESCRIPTION_SIZE];
	u8 *memic;
	struct pages pages;
	struct vport vport;
	struct roce roce;
	struct congestion congestion;
	struct object_table objects[OBJECT_TYPES];
	struct eq *subscriber[EVENT_TYPES];
};

#endif
