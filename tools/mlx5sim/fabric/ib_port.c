// SPDX-License-Identifier: GPL-2.0
#include "ib_port.h"

#define ALL_WIDTHS (WIDTH_1X | WIDTH_2X | WIDTH_4X)
#define SPEED_QDR BIT(2)
#define SPEED_HDR BIT(6)
#define SPEED_NDR BIT(7)
#define MTU_4096 5
#define VL_ARBITRATION_ENTRIES 8
#define RESPONSE_TIME 16

/* Of PI_CAPABILITIES_2 */
#define HAS_2X BIT(4)
#define HAS_HDR BIT(5)
#define HAS_NDR BIT(10)

/* PortInfo counts virtual lanes as 1, 2, 4 and 8. */
#define VL_CODE(vls) (__builtin_ctz(vls) + 1)

void ib_port_reset(struct ib_port *ib, u32 speeds)
{
	*ib = (struct ib_port){};
	store_be(ib->pkeys, 2, DEFAULT_PKEY);
	SET_PORT_INFO(ib, GID_PREFIX, LINK_LOCAL_PREFIX);
	SET_PORT_INFO(ib, CAPABILITIES,
		      SENDS_TRAPS | MAPS_SLS | HAS_SYSTEM_GUID | HAS_EXT_SPEEDS |
			      HAS_CAPABILITIES_2);
	SET_PORT_INFO(ib, CAPABILITIES_2,
		      HAS_2X | (speeds & SPEED_HDR ? HAS_HDR : 0) |
			      (speeds & SPEED_NDR ? HAS_NDR : 0));
	SET_PORT_INFO(ib, WIDTH_SUPPORTED, ALL_WIDTHS);
	SET_PORT_INFO(ib, WIDTH_ENABLED, ALL_WIDTHS);
	SET_PORT_INFO(ib, SPEED_SUPPORTED, speeds & BASIC_SPEEDS);
	SET_PORT_INFO(ib, SPEED_ENABLED, speeds & BASIC_SPEEDS);
	SET_PORT_INFO(ib, EXT_SPEED_SUPPORTED, speeds >> EXT_SPEED_SHIFT);
	SET_PORT_INFO(ib, EXT_SPEED_ENABLED, speeds >> EXT_SPEED_SHIFT);
	SET_PORT_INFO(ib, LINK_DOWN_DEFAULT, IB_POLLING);
	SET_PORT_INFO(ib, MTU_CAP, MTU_4096);
	SET_PORT_INFO(ib, NEIGHBOR_MTU, MTU_4096);
	SET_PORT_INFO(ib, VL_CAP, VL_CODE(DATA_VLS));
	SET_PORT_INFO(ib, OPERATIONAL_VLS, VL_CODE(DATA_VLS));
	SET_PORT_INFO(ib, VL_ARBITRATION_HIGH_CAP, VL_ARBITRATION_ENTRIES);
	SET_PORT_INFO(ib, VL_ARBITRATION_LOW_CAP, VL_ARBITRATION_ENTRIES);
	SET_PORT_INFO(ib, GUID_CAP, NUM_GUIDS);
	SET_PORT_INFO(ib, RESPONSE_TIME, RESPONSE_TIME);
	ib_port_set_link(ib, 0, 0);
}

u32 ib_port_enabled_speeds(const struct ib_port *ib)
{
	return PORT_INFO(ib, SPEED_ENABLED) | PORT_INFO(ib, EXT_SPEED_ENABLED) << EXT_SPEED_SHIFT;
}

enum ib_width ib_width_of(unsigned int lanes)
{
	if (lanes == 1)
		return WIDTH_1X;
	return lanes == 2 ? WIDTH_2X : WIDTH_4X;
}

/* A link that is down shows 4X SDR, as a card's does. */
void ib_port_set_link(struct ib_port *ib, u32 speed, unsigned int lanes)
{
	SET_PORT_INFO(ib, STATE, speed ? IB_INIT : IB_DOWN);
	if (PORT_INFO(ib, PHYSICAL_STATE) != IB_DISABLED)
		SET_PORT_INFO(ib, PHYSICAL_STATE, speed ? IB_LINK_UP : IB_POLLING);
	SET_PORT_INFO(ib, WIDTH_ACTIVE, speed ? ib_width_of(lanes) : WIDTH_4X);
	SET_PORT_INFO(ib, SPEED_ACTIVE, speed > SPEED_QDR ? SPEED_QDR : speed ?: 1);
	SET_PORT_INFO(ib, EXT_SPEED_ACTIVE, speed >> EXT_SPEED_SHIFT);
}

/* The LID mask control (LMC) says how many low bits choose among a port's LIDs. */
bool ib_port_has_lid(const struct ib_port *ib, u16 lid)
{
	return lid && !((lid ^ PORT_INFO(ib, LID)) >> PORT_INFO(ib, LMC));
}

int ib_port_choose_vl(const struct ib_port *ib, u8 arrival, u8 sl)
{
	u64 vl = field_get(ib->sl_to_vl[arrival], (struct bits){ 4 * sl, 4 });

	return vl < BIT(PORT_INFO(ib, OPERATIONAL_VLS) - 1) ? (int)vl : -1;
}

bool ib_port_admits_pkey(const struct ib_port *ib, u16 pkey)
{
	for (size_t i = 0; i < NUM_PKEYS; i++)
		if (pkeys_match(ib_port_pkey(ib, i), pkey))
			return true;
	return false;
}

void ib_port_count(struct ib_port *ib, struct bits counter)
{
	u64 count = field_get(ib->info, counter);

	if (count < UINT16_MAX)
		field_set(ib->info, counter, count + 1);
}
