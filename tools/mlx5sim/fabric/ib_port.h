/* SPDX-License-Identifier: GPL-2.0 */
/* What a subnet manager (SM) sets on an InfiniBand port, be it a card's or the switch's. */
#ifndef MLX5SIM_FABRIC_IB_PORT_H
#define MLX5SIM_FABRIC_IB_PORT_H

#include "lrh.h"

#define NUM_PKEYS 128
#define NUM_GUIDS 8
#define DATA_VLS 4
#define SERVICE_LEVELS 16
#define MAX_PORT_NUMBERS 64
#define SMP_DATA_SIZE 64

#define LINK_LOCAL_PREFIX 0xfe80000000000000ULL

#define PKEY_FULL_MEMBER 0x8000
#define PKEY_BASE 0x7fff
#define DEFAULT_PKEY 0xffff

/* The fields of the attribute PortInfo */
#define PI_M_KEY ((struct bits){ 0, 64 })
#define PI_GID_PREFIX ((struct bits){ 64, 64 })
#define PI_LID ((struct bits){ 128, 16 })
#define PI_SM_LID ((struct bits){ 144, 16 })
#define PI_CAPABILITIES ((struct bits){ 160, 32 })
#define PI_M_KEY_LEASE ((struct bits){ 208, 16 })
#define PI_LOCAL_PORT ((struct bits){ 224, 8 })
#define PI_WIDTH_ENABLED ((struct bits){ 232, 8 })
#define PI_WIDTH_SUPPORTED ((struct bits){ 240, 8 })
#define PI_WIDTH_ACTIVE ((struct bits){ 248, 8 })
#define PI_SPEED_SUPPORTED ((struct bits){ 256, 4 })
#define PI_STATE ((struct bits){ 260, 4 })
#define PI_PHYSICAL_STATE ((struct bits){ 264, 4 })
#define PI_LINK_DOWN_DEFAULT ((struct bits){ 268, 4 })
#define PI_M_KEY_PROTECTION ((struct bits){ 272, 2 })
#define PI_LMC ((struct bits){ 277, 3 })
#define PI_SPEED_ACTIVE ((struct bits){ 280, 4 })
#define PI_SPEED_ENABLED ((struct bits){ 284, 4 })
#define PI_NEIGHBOR_MTU ((struct bits){ 288, 4 })
#define PI_SM_SL ((struct bits){ 292, 4 })
#define PI_VL_CAP ((struct bits){ 296, 4 })
#define PI_VL_HIGH_LIMIT ((struct bits){ 304, 8 })
#define PI_VL_ARBITRATION_HIGH_CAP ((struct bits){ 312, 8 })
#define PI_VL_ARBITRATION_LOW_CAP ((struct bits){ 320, 8 })
#define PI_INIT_TYPE_REPLY ((struct bits){ 328, 4 })
#define PI_MTU_CAP ((struct bits){ 332, 4 })
#define PI_STALL_COUNT_AND_HOQ_LIFE ((struct bits){ 336, 8 })
#define PI_OPERATIONAL_VLS ((struct bits){ 344, 4 })
#define PI_ENFORCES_INBOUND ((struct bits){ 348, 1 })
#define PI_ENFORCES_OUTBOUND ((struct bits){ 349, 1 })
#define PI_M_KEY_VIOLATIONS ((struct bits){ 352, 16 })
#define PI_P_KEY_VIOLATIONS ((struct bits){ 368, 16 })
#define PI_Q_KEY_VIOLATIONS ((struct bits){ 384, 16 })
#define PI_GUID_CAP ((struct bits){ 400, 8 })
#define PI_CLIENT_REREGISTER ((struct bits){ 408, 1 })
#define PI_SUBNET_TIMEOUT ((struct bits){ 411, 5 })
#define PI_RESPONSE_TIME ((struct bits){ 419, 5 })
#define PI_ERROR_THRESHOLDS ((struct bits){ 424, 8 })
#define PI_CAPABILITIES_2 ((struct bits){ 480, 16 })
#define PI_EXT_SPEED_ACTIVE ((struct bits){ 496, 4 })
#define PI_EXT_SPEED_SUPPORTED ((struct bits){ 500, 4 })
#define PI_EXT_SPEED_ENABLED ((struct bits){ 507, 5 })

#define PORT_INFO(ib, field) field_get((ib)->info, PI_##field)
#define SET_PORT_INFO(ib, field, value) field_set((ib)->info, PI_##field, value)

enum ib_state {
	IB_DOWN = 1,
	IB_INIT,
	IB_ARMED,
	IB_ACTIVE,
};

enum ib_physical_state {
	IB_POLLING = 2,
	IB_DISABLED = 3,
	IB_LINK_UP = 5,
};

enum ib_width {
	WIDTH_1X = BIT(0),
	WIDTH_4X = BIT(1),
	WIDTH_2X = BIT(4),
};

/* PTYS has all speeds in one mask: PortInfo's three, FDR10, and then its extended ones. */
#define BASIC_SPEEDS 0x7
#define EXT_SPEED_SHIFT 4

enum ib_capability {
	IS_SM = BIT(1),
	SENDS_TRAPS = BIT(3),
	MAPS_SLS = BIT(6),
	HAS_SYSTEM_GUID = BIT(11),
	HAS_EXT_SPEEDS = BIT(14),
	HAS_CAPABILITIES_2 = BIT(15),
	HAS_CM = BIT(16),
	HAS_SNMP_TUNNELING = BIT(17),
	HAS_DEVICE_MANAGEMENT = BIT(19),
	HAS_VENDOR_CLASS = BIT(20),
	TELLS_OF_CAPABILITIES = BIT(22),
	HAS_CLIENT_REREGISTRATION = BIT(25),
	TELLS_OF_OTHER_CHANGES = BIT(26),
};

struct ib_port {
	u8 info[SMP_DATA_SIZE];
	u8 pkeys[2 * NUM_PKEYS]; /* these four are as their attributes have them */
	u8 guids[8 * NUM_GUIDS];
	u8 sl_to_vl[MAX_PORT_NUMBERS]
		   [SERVICE_LEVELS / 2]; /* by the port that a packet came in by */
	u8 vl_arbitration[2][SMP_DATA_SIZE];
	u64 m_key_expiry; /* when its lease ends, or 0 if that is not running */
};

/* @speeds is a mask as in PTYS. */
void ib_port_reset(struct ib_port *ib, u32 speeds);
u32 ib_port_enabled_speeds(const struct ib_port *ib);
/* With a @speed of 0, the link is down. */
void ib_port_set_link(struct ib_port *ib, u32 speed, unsigned int lanes);
enum ib_width ib_width_of(unsigned int lanes);

bool ib_port_has_lid(const struct ib_port *ib, u16 lid);

/* Returns -1 if the port must discard the packet. */
int ib_port_choose_vl(const struct ib_port *ib, u8 arrival, u8 sl);

static inline u16 ib_port_pkey(const struct ib_port *ib, size_t index)
{
	return load_be(ib->pkeys + 2 * index, 2);
}

static inline u64 ib_port_guid(const struct ib_port *ib, size_t index)
{
	return index < NUM_GUIDS ? load_be(ib->guids + 8 * index, 8) : 0;
}

/* Two limited members of a partition cannot talk. */
static inline bool pkeys_match(u16 a, u16 b)
{
	return a & PKEY_BASE && !((a ^ b) & PKEY_BASE) && (a | b) & PKEY_FULL_MEMBER;
}

bool ib_port_admits_pkey(const struct ib_port *ib, u16 pkey);

/* Count in one of PortInfo's counters, which stop at their limit. */
void ib_port_count(struct ib_port *ib, struct bits counter);

#endif
