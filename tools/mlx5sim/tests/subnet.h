/* SPDX-License-Identifier: GPL-2.0 */
/* The rig on InfiniBand: four active ports on the switch, as a subnet manager would leave them. */
#ifndef MLX5SIM_TESTS_SUBNET_H
#define MLX5SIM_TESTS_SUBNET_H

#include "../ib/switch.h"
#include "rdma.h"

/* A card's port has the number of the switch's port that it is on as its LID. */
#define SWITCH_LID 5

int subnet_setup(void **state);

/* Start a request in @mad. A directed one has a route of one hop. Returns its data. */
u8 *start_mad(u8 mad[MAD_SIZE], u8 class, u8 method, u16 attribute, u32 modifier);
/* The frame in which @fn would send it to @dlid. Returns the length. */
size_t frame_mad(u8 *frame, const struct function *fn, u16 dlid, const u8 *mad);
/* Hand it to @fn's own agent, whose response replaces it. Returns the command's status. */
int mad_ifc(struct function *fn, u8 mad[MAD_SIZE]);

#endif
