/* SPDX-License-Identifier: GPL-2.0 */
/* A frame's fields, as flow table entries match them. */
#ifndef MLX5SIM_ETH_MATCH_H
#define MLX5SIM_ETH_MATCH_H

#include "../base/ifc.h"
#include "../core/function.h"

struct packet;

/* Of fte_match_param: the outer headers, the first miscellaneous fields and the register C0 */
struct match {
	u8 outer[IFC_BYTES(fte_match_set_lyr_2_4)];
	u8 misc[IFC_BYTES(fte_match_set_misc)];
	u8 metadata[4];
};

/* If the source is a PF, the frame may have come from its queue @sq. */
struct match match_packet(const struct packet *packet, struct frame_source source, u32 sq);
struct match match_from_param(const u8 *param);
bool match_hits(const struct match *fields, const struct match *mask, const struct match *value);

/* Whether the fte_match_param @mask has only fields that match_packet() fills in. */
bool match_is_supported(const u8 *mask);

#endif
