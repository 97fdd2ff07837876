// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>
#include <string.h>

#include "fdb.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

static u64 key_of(u16 vlan, const u8 *address)
{
	return load_be(address, ETH_ALEN) << 16 | vlan;
}

static struct fdb_entry *bucket_of(struct fdb *fdb, u64 key)
{
	return fdb->buckets[key * GOLDEN_RATIO >> (64 - LOG_FDB_BUCKETS)];
}

/* A bucket has the address that was seen last in front. */
void fdb_learn(struct fdb *fdb, u16 vlan, const u8 *address, struct switch_port *port)
{
	u64 key = key_of(vlan, address);
	struct fdb_entry *bucket = bucket_of(fdb, key);
	size_t way = 0;

	while (way < FDB_WAYS - 1 && bucket[way].key != key)
		way++;
	memmove(bucket + 1, bucket, way * sizeof(*bucket));
	*bucket = (struct fdb_entry){ key, port };
}

struct switch_port *fdb_find(struct fdb *fdb, u16 vlan, const u8 *address)
{
	u64 key = key_of(vlan, address);
	const struct fdb_entry *bucket = bucket_of(fdb, key);

	for (size_t way = 0; way < FDB_WAYS; way++)
		if (bucket[way].key == key)
			return bucket[way].port;
	return NULL;
}
