// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "profile.h"

#define CX5                                                                                \
	(HAS_OPTIONAL_INLINE | HAS_MERGED_ESWITCH | HAS_VF_AFFINITY | HAS_SFS | HAS_DEVX | \
	 HAS_ADAPTIVE_RETRANSMISSION)
#define CX6 (CX5 | HAS_EXTENDED_PTYS | HAS_RELAXED_ORDERING | HAS_UPLINK_FOLLOW)
#define CX6_DX                                                                                   \
	(CX6 | HAS_MAX_NUM_SF | HAS_SHARED_FDB | HAS_PORT_SELECTION_WITH_VFS | HAS_VPORT_SPEED | \
	 HAS_SYNC_RESET | HAS_DC_STREAMS | HAS_RESERVED_QPN)
#define CX7 (CX6_DX | HAS_PORT_SELECTION | HAS_REAL_TIME_CLOCK | HAS_HASH_BYPASS | HAS_FOUR_PORTS)

#define FOR_ANY_LINK                                                                               \
	(HAS_RELAXED_ORDERING | HAS_SYNC_RESET | HAS_REAL_TIME_CLOCK | HAS_FOUR_PORTS | HAS_DEVX | \
	 HAS_DC_STREAMS | HAS_RESERVED_QPN)

static const struct profile profiles[] = {
	{ "cx4", 0x1013, 0x1014, { 12, 28, 2006 }, "MT_2190110032", 100, 100, 25, HAS_INFINIBAND },
	{ "cx4lx", 0x1015, 0x1016, { 14, 32, 1010 }, "MT_2420110034", 25, 50, 25 },
	{ "cx5",
	  0x1017,
	  0x1018,
	  { 16, 35, 2000 },
	  "MT_0000000012",
	  100,
	  100,
	  25,
	  CX5 | HAS_INFINIBAND },
	{ "cx6",
	  0x101b,
	  0x101c,
	  { 20, 39, 1002 },
	  "MT_0000000225",
	  100,
	  200,
	  50,
	  CX6 | HAS_INFINIBAND },
	{ "cx6dx", 0x101d, 0x101e, { 22, 41, 1000 }, "MT_0000000359", 100, 400, 50, CX6_DX },
	{ "cx6lx", 0x101f, 0x101e, { 26, 41, 1000 }, "MT_0000000531", 25, 50, 25, CX6_DX },
	{ "cx7",
	  0x1021,
	  0x101e,
	  { 28, 41, 1000 },
	  "MT_0000000834",
	  100,
	  400,
	  100,
	  CX7 | HAS_INFINIBAND },
	{ "cx8",
	  0x1023,
	  0x101e,
	  { 40, 44, 1036 },
	  "MT_0000001222",
	  100,
	  400,
	  100,
	  CX7 | HAS_INFINIBAND },
};

const struct profile *profile_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
		if (!strcasecmp(profiles[i].name, name))
			return &profiles[i];
	return NULL;
}

struct profile profile_on_infiniband(const struct profile *profile)
{
	struct profile changed = *profile;

	changed.features = (profile->features & FOR_ANY_LINK) | ON_INFINIBAND;
	return changed;
}
