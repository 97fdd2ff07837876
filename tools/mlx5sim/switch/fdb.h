/* SPDX-License-Identifier: GPL-2.0 */
/* The switch's forwarding database: where each address was last seen, in each VLAN. */
#ifndef MLX5SIM_SWITCH_FDB_H
#define MLX5SIM_SWITCH_FDB_H

#include "../base/util.h"

#define LOG_FDB_BUCKETS 12
#define FDB_WAYS 4

struct switch_port;

/* Nothing ages. A full bucket forgets its oldest address, whose frames are then flooded. */
struct fdb {
	struct fdb_entry {
		u64 key;
		struct switch_port *port;
	} buckets[BIT(LOG_FDB_BUCKETS)][FDB_WAYS];
};

void fdb_learn(struct fdb *fdb, u16 vlan, const u8 *address, struct switch_port *port);
struct switch_port *fdb_find(struct fdb *fdb, u16 vlan, const u8 *address);

#endif
