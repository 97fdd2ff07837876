/* SPDX-License-Identifier: GPL-2.0 */
/* What sets the generations of cards apart. Documentation/model/generations.rst has the sources. */
#ifndef MLX5SIM_CORE_PROFILE_H
#define MLX5SIM_CORE_PROFILE_H

#include "../base/util.h"

#define DEFAULT_PROFILE "cx6dx"
#define DEFAULT_INFINIBAND_PROFILE "cx6"

enum feature {
	HAS_OPTIONAL_INLINE = BIT(0), /* an Ethernet WQE need not have the L2 header inline */
	HAS_MERGED_ESWITCH = BIT(1), /* rules can name the other PF's vports */
	HAS_VF_AFFINITY = BIT(2), /* a VF's queues can choose among a LAG's ports */
	HAS_SFS = BIT(3),
	HAS_MAX_NUM_SF = BIT(4), /* the older capability is log_max_sf */
	HAS_EXTENDED_PTYS = BIT(5),
	HAS_RELAXED_ORDERING = BIT(6),
	HAS_UPLINK_FOLLOW = BIT(7), /* the uplink vport has an admin state */
	HAS_SHARED_FDB = BIT(8), /* with the metadata, which that needs */
	HAS_PORT_SELECTION = BIT(9), /* LAG by hash, and the multiport e-switch */
	HAS_PORT_SELECTION_WITH_VFS = BIT(10), /* the same, if firmware is configured for SR-IOV */
	HAS_VPORT_SPEED = BIT(11), /* max_tx_speed */
	HAS_SYNC_RESET = BIT(12),
	HAS_REAL_TIME_CLOCK = BIT(13), /* and no free-running one to stamp completions with */
	HAS_HASH_BYPASS = BIT(14), /* in a LAG by hash, a queue's affinity still counts */
	HAS_FOUR_PORTS = BIT(15), /* some of its boards have */
	HAS_DEVX = BIT(16), /* user contexts and device memory */
	HAS_DC_STREAMS = BIT(17),
	HAS_RESERVED_QPN = BIT(18),
	HAS_ADAPTIVE_RETRANSMISSION = BIT(19),
	HAS_INFINIBAND = BIT(20), /* its ports can be put in that mode */

	/* The mode that the ports are in */
	ON_ETHERNET = BIT(21),
	ON_INFINIBAND = BIT(22),
};

struct profile {
	const char *name;
	u16 device_id;
	u16 vf_device_id;
	struct {
		u16 major;
		u16 minor;
		u16 subminor;
	} firmware;
	const char *board_id;
	u16 gbps; /* a port's speed at the start */
	u16 most_gbps;
	u16 lane_gbps; /* the fastest */
	u32 features;
};

/* NULL if there is none of that name, in either case */
const struct profile *profile_by_name(const char *name);

/* The same card with its ports in InfiniBand mode, less what that mode has no use for */
struct profile profile_on_infiniband(const struct profile *profile);

#endif
