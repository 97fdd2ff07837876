/* SPDX-License-Identifier: GPL-2.0 */
/*
 * InfiniBand's local route header (LRH), which starts each packet, and the variant CRC (VCRC),
 * which ends it. Like Ethernet's FCS, the VCRC is left out of frames until they are captured.
 */
#ifndef MLX5SIM_FABRIC_LRH_H
#define MLX5SIM_FABRIC_LRH_H

#include "../base/ifc.h"

#define LRH_SIZE 8
#define VCRC_SIZE 2

#define LRH_VL ((struct bits){ 0, 4 })
#define LRH_VERSION ((struct bits){ 4, 4 })
#define LRH_SL ((struct bits){ 8, 4 })
#define LRH_NEXT ((struct bits){ 14, 2 })
#define LRH_DLID ((struct bits){ 16, 16 })
#define LRH_WORDS ((struct bits){ 37, 11 }) /* up to the end of the ICRC */
#define LRH_SLID ((struct bits){ 48, 16 })

#define NEXT_IS_BTH 2
#define NEXT_IS_GRH 3

#define MANAGEMENT_VL 15 /* for subnet management alone, with no flow control */
#define FIRST_MULTICAST_LID 0xc000
#define PERMISSIVE_LID 0xffff /* whoever is at the other end of the cable */

static inline bool lid_is_multicast(u16 lid)
{
	return lid >= FIRST_MULTICAST_LID && lid != PERMISSIVE_LID;
}

/* In the order of its bytes on the wire, the first being the more significant */
u16 vcrc(const u8 *frame, size_t len);

#endif
