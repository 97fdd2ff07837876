// SPDX-License-Identifier: GPL-2.0
/*
 * The port selection tables of a LAG by hash. The first table sorts frames by their EtherType.
 * Each kind of frame has a table of buckets, among which the card chooses by a hash of the
 * fields that a match definer names. A bucket names a port.
 */
#include <linux/cleanup.h>
#include <linux/if_ether.h>
#include <linux/slab.h>

#include "card.h"
#include "lag/lag.h"
#include "steering/fixed.h"

#define TABLE_PORT_SELECTION 9
#define OP_MOD_MODIFY 1

/* Firmware takes a power of two. With three ports of four left, this many give 6, 5 and 5. */
#define LOG_BUCKETS 4
#define BUCKETS BIT(LOG_BUCKETS)

enum frame_kind {
	IPV4,
	IPV6,
	NOT_IP,
	FRAME_KINDS,
};

/* Each kind has a definer, a table, a group and an entry that leads there from the first table. */
#define MAX_OBJECTS (FRAME_KINDS * (BUCKETS + 4) + 3)

struct bucket_table {
	u32 id;
	u32 group;
	u8 ports[BUCKETS]; /* as firmware has them */
};

struct mlx5_lag_hash {
	struct mlx5_fixed_tables *fixed;
	u32 num_ports;
	u16 vhca_ids[MLX5_MAX_LAG_PORTS];
	struct bucket_table tables[FRAME_KINDS];
};

static_assert(sizeof_field(struct mlx5_fixed_tables, in) >= mlx5_bytes(create_match_definer_in));

#define hash_on(format, mask, field)                                        \
	memset(mlx5_addr(match_definer_format_##format, mask, field), 0xff, \
	       __mlx5_width(match_definer_format_##format, field) / 8)

/* Returns the number of the definer's format. */
static u16 encode_fields(void *mask, enum frame_kind kind)
{
	switch (kind) {
	case IPV4:
		hash_on(22, mask, outer_ip_src_addr);
		hash_on(22, mask, outer_ip_dest_addr);
		hash_on(22, mask, outer_l4_sport);
		hash_on(22, mask, outer_l4_dport);
		return 22;
	case IPV6:
		hash_on(29, mask, outer_ip_src_addr);
		hash_on(29, mask, outer_ip_dest_addr);
		hash_on(29, mask, outer_l4_sport);
		hash_on(29, mask, outer_l4_dport);
		return 29;
	default:
		hash_on(0, mask, outer_dmac_47_16);
		hash_on(0, mask, outer_dmac_15_0);
		hash_on(0, mask, outer_smac_47_16);
		hash_on(0, mask, outer_smac_15_0);
		return 0;
	}
}

static int make_definer(struct mlx5_lag_hash *hash, enum frame_kind kind, u32 *id)
{
	void *in = mlx5_fixed_begin(hash->fixed);
	void *context = mlx5_addr(create_match_definer_in, in, obj_context);

	mlx5_set(general_obj_in_cmd_hdr, in, obj_type, MLX5_OBJ_TYPE_MATCH_DEFINER);
	mlx5_set(match_definer, context, format_id,
		 encode_fields(mlx5_addr(match_definer, context, match_mask), kind));
	return mlx5_fixed_make(hash->fixed, MLX5_CMD_OP_CREATE_GENERAL_OBJECT,
			       mlx5_bytes(create_match_definer_in), id);
}

/* Begin an entry with one destination, and return that for the caller to fill in. */
static void *begin_entry(struct mlx5_lag_hash *hash, u32 table, u32 group, u32 index)
{
	return mlx5_fixed_begin_entry(hash->fixed, table, group, index,
				      MLX5_FLOW_CONTEXT_ACTION_FWD_DEST) +
	       mlx5_bytes(set_fte_in);
}

static void begin_bucket(struct mlx5_lag_hash *hash, const struct bucket_table *table, u32 bucket,
			 u8 port)
{
	void *dest = begin_entry(hash, table->id, table->group, bucket);

	mlx5_set(dest_format_struct, dest, destination_type, MLX5_IFC_FLOW_DESTINATION_TYPE_UPLINK);
	mlx5_set(dest_format_struct, dest, destination_eswitch_owner_vhca_id_valid, 1);
	mlx5_set(dest_format_struct, dest, destination_eswitch_owner_vhca_id, hash->vhca_ids[port]);
}

/* A port that sends keeps its own buckets, so that its flows stay in order. */
static void share_buckets(const struct mlx5_lag_hash *hash, unsigned long senders, u8 *ports)
{
	u32 next = 0;

	for (u32 bucket = 0; bucket < BUCKETS; bucket++) {
		ports[bucket] = bucket % hash->num_ports;
		if (senders & BIT(ports[bucket]))
			continue;
		ports[bucket] = find_next_bit_wrap(&senders, hash->num_ports, next);
		next = ports[bucket] + 1;
	}
}

static int make_buckets(struct mlx5_lag_hash *hash, enum frame_kind kind, unsigned long senders)
{
	struct bucket_table *table = &hash->tables[kind];
	u32 definer;
	int err = make_definer(hash, kind, &definer) ?:
			  mlx5_fixed_make_table(hash->fixed, 1, LOG_BUCKETS, &table->id);

	if (err)
		return err;
	mlx5_fixed_begin_in_table(hash->fixed, table->id);
	mlx5_set(create_flow_group_in, hash->fixed->in, group_type,
		 MLX5_CREATE_FLOW_GROUP_IN_GROUP_TYPE_HASH_SPLIT);
	mlx5_set(create_flow_group_in, hash->fixed->in, match_definer_id, definer);
	err = mlx5_fixed_make_group(hash->fixed, 0, BUCKETS - 1, &table->group);

	share_buckets(hash, senders, table->ports);
	for (u32 bucket = 0; !err && bucket < BUCKETS; bucket++) {
		begin_bucket(hash, table, bucket, table->ports[bucket]);
		err = mlx5_fixed_make_entry(hash->fixed);
	}
	return err;
}

static int make_first_table(struct mlx5_lag_hash *hash)
{
	static const u16 ethertypes[FRAME_KINDS] = { [IPV4] = ETH_P_IP, [IPV6] = ETH_P_IPV6 };
	u32 table, ip_group, other_group;
	int err = mlx5_fixed_make_table(hash->fixed, 0, order_base_2(FRAME_KINDS), &table);

	if (err)
		return err;
	mlx5_fixed_begin_in_table(hash->fixed, table);
	mlx5_set(create_flow_group_in, hash->fixed->in, match_criteria_enable,
		 BIT(MLX5_CREATE_FLOW_GROUP_IN_MATCH_CRITERIA_ENABLE_OUTER_HEADERS));
	mlx5_set(create_flow_group_in, hash->fixed->in, match_criteria.outer_headers.ethertype,
		 U16_MAX);
	err = mlx5_fixed_make_group(hash->fixed, IPV4, IPV6, &ip_group);
	mlx5_fixed_begin_in_table(hash->fixed, table);
	err = err ?: mlx5_fixed_make_group(hash->fixed, NOT_IP, NOT_IP, &other_group);

	for (u32 kind = 0; !err && kind < FRAME_KINDS; kind++) {
		void *dest = begin_entry(hash, table, kind == NOT_IP ? other_group : ip_group,
					 kind);

		mlx5_set(set_fte_in, hash->fixed->in,
			 flow_context.match_value.outer_headers.ethertype, ethertypes[kind]);
		mlx5_set(dest_format_struct, dest, destination_type,
			 MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE);
		mlx5_set(dest_format_struct, dest, destination_id, hash->tables[kind].id);
		err = mlx5_fixed_make_entry(hash->fixed);
	}
	return err ?: mlx5_fixed_set_root(hash->fixed, table);
}

/* After a failure too, mlx5_lag_hash_destroy() must follow. */
int mlx5_lag_hash_create(struct mlx5_lag *lag, unsigned long senders)
{
	const struct mlx5_card *card = mlx5_card_of(lag);
	struct mlx5_lag_hash *hash;
	int err = 0;

	hash = kzalloc(sizeof(*hash), GFP_KERNEL);
	if (!hash)
		return -ENOMEM;
	lag->hash = hash;
	hash->fixed = mlx5_fixed_alloc(mlx5_lag_master(lag), TABLE_PORT_SELECTION, 0, MAX_OBJECTS);
	if (!hash->fixed)
		return -ENOMEM;
	hash->num_ports = card->num_ports;
	for (u32 i = 0; i < card->num_ports; i++)
		hash->vhca_ids[i] = mlx5_cap(&card->members[i].dev->info, vhca_id);

	for (u32 kind = 0; !err && kind < FRAME_KINDS; kind++)
		err = make_buckets(hash, kind, senders);
	return err ?: make_first_table(hash);
}

int mlx5_lag_hash_remap(struct mlx5_lag_hash *hash, unsigned long senders)
{
	u8 ports[BUCKETS];

	share_buckets(hash, senders, ports);
	for (u32 i = 0; i < FRAME_KINDS * BUCKETS; i++) {
		struct bucket_table *table = &hash->tables[i / BUCKETS];
		u32 bucket = i % BUCKETS;
		int err;

		if (table->ports[bucket] == ports[bucket])
			continue;
		begin_bucket(hash, table, bucket, ports[bucket]);
		mlx5_set(set_fte_in, hash->fixed->in, op_mod, OP_MOD_MODIFY);
		mlx5_set(set_fte_in, hash->fixed->in, modify_enable_mask,
			 BIT(MLX5_SET_FTE_MODIFY_ENABLE_MASK_DESTINATION_LIST));
		err = mlx5_cmd_write(hash->fixed->dev, MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY,
				     hash->fixed->in, MLX5_FIXED_ENTRY_SIZE);
		if (err)
			return err;
		table->ports[bucket] = ports[bucket];
	}
	return 0;
}

/* If this fails, it can be called again. With @master_stops it does not. */
int mlx5_lag_hash_destroy(struct mlx5_lag *lag, bool master_stops)
{
	int err = lag->hash ? mlx5_fixed_destroy(lag->hash->fixed, master_stops) : 0;

	if (err)
		return err;
	kfree(lag->hash);
	lag->hash = NULL;
	return 0;
}
