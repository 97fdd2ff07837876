// SPDX-License-Identifier: GPL-2.0
/* Flow tables: each exists while it has users, and a miss leads to the next that exists. */
#include <kunit/visibility.h>
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "fw/hca.h"
#include "steering/internal.h"
#include "steering/steering.h"

#define OP_MOD_LAG_DEMUX 1

/* Firmware's types of flow table */
enum {
	TABLE_NIC_RX = 0,
	TABLE_NIC_TX = 1,
	TABLE_FDB = 4,
	TABLE_SNIFFER_RX = 5,
	TABLE_SNIFFER_TX = 6,
	TABLE_RDMA_RX = 7,
	TABLE_RDMA_TX = 8,
};

static const struct {
	u8 table_type;
	enum mlx5_flow_stage first;
	enum mlx5_flow_stage last;
} chains[MLX5_FLOW_CHAINS] = {
	{ TABLE_NIC_RX, MLX5_FLOW_USER, MLX5_FLOW_LEFTOVERS },
	{ TABLE_SNIFFER_RX, MLX5_FLOW_SNIFFER_RX, MLX5_FLOW_SNIFFER_RX },
	{ TABLE_SNIFFER_TX, MLX5_FLOW_SNIFFER_TX, MLX5_FLOW_SNIFFER_TX },
	{ TABLE_NIC_TX, MLX5_FLOW_USER_TX, MLX5_FLOW_USER_TX_LAST },
	{ TABLE_FDB, MLX5_FLOW_FDB_SEND_TO_VPORT, MLX5_FLOW_FDB_MISS },
	{ TABLE_RDMA_RX, MLX5_FLOW_RDMA_RX, MLX5_FLOW_RDMA_TX - 1 },
	{ TABLE_RDMA_TX, MLX5_FLOW_RDMA_TX, MLX5_FLOW_STAGES - 1 },
};

static u32 chain_of(enum mlx5_flow_stage stage)
{
	u32 chain = 0;

	while (stage > chains[chain].last)
		chain++;
	return chain;
}

static u32 level_of(enum mlx5_flow_stage stage)
{
	return stage - chains[chain_of(stage)].first;
}

const void *mlx5_flow_caps(const struct mlx5_core_dev *dev, enum mlx5_flow_stage stage)
{
	return dev->steering->caps[chain_of(stage)];
}
EXPORT_SYMBOL_GPL(mlx5_flow_caps);

static u32 log_size_of(const struct mlx5_core_dev *dev, enum mlx5_flow_stage stage)
{
	static const u8 log_sizes[MLX5_FLOW_STAGES] = {
		[MLX5_FLOW_USER... MLX5_FLOW_MULTICAST] = 16,
		[MLX5_FLOW_REPRESENTORS] = 12,
		[MLX5_FLOW_NTUPLE... MLX5_FLOW_NTUPLE_LAST] = 13,
		[MLX5_FLOW_NETDEV_VLAN] = 14,
		[MLX5_FLOW_NETDEV_ADDRESS] = 13,
		[MLX5_FLOW_NETDEV_PROTOCOL] = 6,
		[MLX5_FLOW_LEFTOVERS] = 6,
		[MLX5_FLOW_USER_TX... MLX5_FLOW_USER_TX_LAST] = 16,
		[MLX5_FLOW_FDB_SEND_TO_VPORT... MLX5_FLOW_FDB_MISS] = 15,
		[MLX5_FLOW_RDMA_RX... MLX5_FLOW_RDMA_RX_COUNTERS - 1] = 16,
		[MLX5_FLOW_RDMA_RX_COUNTERS] = 6,
		[MLX5_FLOW_RDMA_TX... MLX5_FLOW_RDMA_TX_COUNTERS - 1] = 16,
		[MLX5_FLOW_RDMA_TX_COUNTERS] = 6,
	};

	return min_t(u32, log_sizes[stage], mlx5_flow_cap(dev, stage, log_max_ft_size));
}

bool mlx5_flow_supported(const struct mlx5_core_dev *dev, enum mlx5_flow_stage stage)
{
	if (stage >= MLX5_FLOW_STAGES || !mlx5_flow_cap(dev, stage, ft_support))
		return false;
	return chains[chain_of(stage)].first == chains[chain_of(stage)].last ||
	       (level_of(stage) < mlx5_flow_cap(dev, stage, max_ft_level) &&
		mlx5_flow_cap(dev, stage, modify_root) &&
		mlx5_flow_cap(dev, stage, flow_table_modify) &&
		mlx5_flow_cap(dev, stage, identified_miss_table_mode));
}
EXPORT_SYMBOL_GPL(mlx5_flow_supported);

/* For the stages of RDMA packets */
bool mlx5_flow_matches_bth_opcode(const struct mlx5_core_dev *dev, enum mlx5_flow_stage stage)
{
	return dev->steering->matches_bth_opcode[mlx5_flow_is_tx(stage)];
}
EXPORT_SYMBOL_GPL(mlx5_flow_matches_bth_opcode);

static int query_fdb_caps(struct mlx5_core_dev *dev, void *all)
{
	int err = mlx5_query_caps(dev, MLX5_CAPS_ESWITCH_FLOW_TABLE, all,
				  mlx5_bytes(flow_table_eswitch_cap));

	if (!err)
		memcpy(dev->steering->caps[chain_of(MLX5_FLOW_FDB_SEND_TO_VPORT)],
		       mlx5_addr(flow_table_eswitch_cap, all, flow_table_properties_nic_esw_fdb),
		       sizeof(*dev->steering->caps));
	return err;
}

int mlx5_flow_query_caps(struct mlx5_core_dev *dev)
{
	void *all __free(kfree) = kmalloc(mlx5_bytes(query_hca_cap_out), GFP_KERNEL);
	struct mlx5_steering *steering = dev->steering;
	size_t size = sizeof(*steering->caps);
	int err;

	if (!all)
		return -ENOMEM;
	err = mlx5_cap(&dev->info, eswitch_manager) ? query_fdb_caps(dev, all) : 0;
	if (err || !mlx5_cap(&dev->info, nic_flow_table))
		return err;
	err = mlx5_query_caps(dev, MLX5_CAPS_FLOW_TABLE, all, mlx5_bytes(flow_table_nic_cap));
	if (err)
		return err;

	memcpy(steering->caps[chain_of(MLX5_FLOW_RDMA_RX)],
	       mlx5_addr(flow_table_nic_cap, all, flow_table_properties_nic_receive_rdma), size);
	memcpy(steering->caps[chain_of(MLX5_FLOW_RDMA_TX)],
	       mlx5_addr(flow_table_nic_cap, all, flow_table_properties_nic_transmit_rdma), size);
	steering->matches_bth_opcode[0] = mlx5_get(flow_table_nic_cap, all,
						   ft_field_support_2_nic_receive_rdma.bth_opcode);
	steering->matches_bth_opcode[1] = mlx5_get(flow_table_nic_cap, all,
						   ft_field_support_2_nic_transmit_rdma.bth_opcode);
	/* On InfiniBand the other tables are for IPoIB. */
	if (mlx5_is_infiniband(&dev->info))
		return 0;

	memcpy(steering->caps[0],
	       mlx5_addr(flow_table_nic_cap, all, flow_table_properties_nic_receive), size);
	memcpy(steering->caps[chain_of(MLX5_FLOW_USER_TX)],
	       mlx5_addr(flow_table_nic_cap, all, flow_table_properties_nic_transmit), size);
	/* A sniffer's queue is an ordinary one, which other rules may name too. */
	if (!mlx5_get(flow_table_nic_cap, all, allow_sniffer_and_nic_rx_shared_tir))
		return 0;
	memcpy(steering->caps[chain_of(MLX5_FLOW_SNIFFER_RX)],
	       mlx5_addr(flow_table_nic_cap, all, flow_table_properties_nic_receive_sniffer), size);
	memcpy(steering->caps[chain_of(MLX5_FLOW_SNIFFER_TX)],
	       mlx5_addr(flow_table_nic_cap, all, flow_table_properties_nic_transmit_sniffer),
	       size);
	return 0;
}

/* All commands that concern a table name it in the same two fields. */
void mlx5_flow_table_encode_id(const struct mlx5_flow_table *table, void *in)
{
	mlx5_set(destroy_flow_table_in, in, table_type, chains[chain_of(table->stage)].table_type);
	mlx5_set(destroy_flow_table_in, in, table_id, table->id);
}

/* Frames reach these stages only by a rule, never by a miss in the table before. */
static bool is_side_stage(enum mlx5_flow_stage stage)
{
	return stage == MLX5_FLOW_NETDEV_ADDRESS || stage == MLX5_FLOW_NETDEV_PROTOCOL ||
	       stage == MLX5_FLOW_FDB_DESTINATION;
}

static enum mlx5_flow_stage first_from(u32 chain, u32 stage, const unsigned long *present)
{
	for_each_set_bit_from(stage, present, chains[chain].last + 1)
		if (!is_side_stage(stage))
			return stage;
	return MLX5_FLOW_STAGES;
}

/* Where a miss leads when the stages in @present have tables; MLX5_FLOW_STAGES is nowhere. */
enum mlx5_flow_stage mlx5_flow_after_miss(enum mlx5_flow_stage stage, const unsigned long *present)
{
	return first_from(chain_of(stage), stage + 1, present);
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_flow_after_miss);

static struct mlx5_flow_table *table_at(const struct mlx5_steering *steering, u32 stage)
{
	return stage < MLX5_FLOW_STAGES ? steering->tables[stage] : NULL;
}

static struct mlx5_flow_table *wanted_miss(const struct mlx5_steering *steering,
					   enum mlx5_flow_stage stage)
{
	return table_at(steering, mlx5_flow_after_miss(stage, steering->wanted));
}

static void encode_miss(void *context, enum mlx5_flow_stage stage,
			const struct mlx5_flow_table *miss)
{
	if (!miss)
		return;
	if (stage == MLX5_FLOW_LAG_DEMUX) {
		mlx5_set(flow_table_context, context, lag_master_next_table_id, miss->id);
	} else {
		mlx5_set(flow_table_context, context, table_miss_action,
			 MLX5_FLOW_TABLE_MISS_ACTION_FWD);
		mlx5_set(flow_table_context, context, table_miss_id, miss->id);
	}
}

static int update_miss(struct mlx5_core_dev *dev, struct mlx5_flow_table *table)
{
	struct mlx5_flow_table *miss = wanted_miss(dev->steering, table->stage);
	__be32 in[mlx5_words(modify_flow_table_in)] = {};
	int err;

	if (table->miss == miss)
		return 0;
	mlx5_flow_table_encode_id(table, in);
	mlx5_set(modify_flow_table_in, in, modify_field_select,
		 table->stage == MLX5_FLOW_LAG_DEMUX ? MLX5_MODIFY_FLOW_TABLE_LAG_NEXT_TABLE_ID :
						       MLX5_MODIFY_FLOW_TABLE_MISS_TABLE_ID);
	encode_miss(mlx5_addr(modify_flow_table_in, in, flow_table_context), table->stage, miss);
	err = mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_FLOW_TABLE, in, sizeof(in));
	if (!err)
		table->miss = miss;
	return err;
}

/* Make the chain's first table its root. The last to go is destroyed as the root. */
static int update_root(struct mlx5_core_dev *dev, u32 chain)
{
	struct mlx5_steering *steering = dev->steering;
	u32 first = first_from(chain, chains[chain].first, steering->wanted);
	__be32 in[mlx5_words(set_flow_table_root_in)] = {};
	struct mlx5_flow_table *root = table_at(steering, first);
	int err;

	if (!root || root == steering->roots[chain])
		return 0;
	mlx5_flow_table_encode_id(root, in);
	err = mlx5_cmd_write(dev, MLX5_CMD_OP_SET_FLOW_TABLE_ROOT, in, sizeof(in));
	if (!err)
		steering->roots[chain] = root;
	return err;
}

/* Go from the back, so that a frame never meets a table whose own miss is out of date. */
static int relink(struct mlx5_core_dev *dev, u32 chain)
{
	for (int stage = chains[chain].last; stage >= (int)chains[chain].first; stage--) {
		struct mlx5_flow_table *table = dev->steering->tables[stage];
		int err = table ? update_miss(dev, table) : 0;

		if (err)
			return err;
	}
	return update_root(dev, chain);
}

static struct mlx5_flow_table *table_create(struct mlx5_core_dev *dev, enum mlx5_flow_stage stage)
{
	__be32 in[mlx5_words(create_flow_table_in)] = {};
	void *context = mlx5_addr(create_flow_table_in, in, flow_table_context);
	u32 log_size = log_size_of(dev, stage);
	struct mlx5_flow_table *table;
	int err;

	table = kzalloc(struct_size(table, grouped, BITS_TO_LONGS(BIT(log_size))), GFP_KERNEL);
	if (!table)
		return ERR_PTR(-ENOMEM);
	table->stage = stage;
	table->size = BIT(log_size);
	table->miss = wanted_miss(dev->steering, stage);
	INIT_LIST_HEAD(&table->groups);

	if (stage == MLX5_FLOW_LAG_DEMUX)
		mlx5_set(create_flow_table_in, in, op_mod, OP_MOD_LAG_DEMUX);
	mlx5_set(create_flow_table_in, in, table_type, chains[chain_of(stage)].table_type);
	mlx5_set(flow_table_context, context, level, level_of(stage));
	mlx5_set(flow_table_context, context, log_size, log_size);
	if (mlx5_flow_is_users(stage)) {
		mlx5_set(flow_table_context, context, decap_en, mlx5_flow_cap(dev, stage, decap));
		mlx5_set(flow_table_context, context, reformat_en,
			 mlx5_flow_cap(dev, stage, reformat) ||
				 mlx5_flow_cap(dev, stage, reformat_l3_tunnel_to_l2));
	}
	encode_miss(context, stage, table->miss);
	err = mlx5_cmd_create(dev, MLX5_CMD_OP_CREATE_FLOW_TABLE, in, sizeof(in), &table->id);
	if (err) {
		kfree(table);
		return ERR_PTR(err);
	}
	scoped_guard(mutex, &dev->steering->lock)
		dev->steering->tables[stage] = table;
	return table;
}

/* @table has no users, so its groups cannot change. */
static void table_destroy(struct mlx5_core_dev *dev, struct mlx5_flow_table *table)
{
	__be32 in[mlx5_words(destroy_flow_table_in)] = {};
	struct mlx5_steering *steering = dev->steering;
	u32 chain = chain_of(table->stage);

	lockdep_assert_held(&steering->chain_lock);
	__clear_bit(table->stage, steering->wanted);
	if (relink(dev, chain) || !list_empty(&table->groups))
		return;

	mlx5_flow_table_encode_id(table, in);
	if (mlx5_cmd_write(dev, MLX5_CMD_OP_DESTROY_FLOW_TABLE, in, sizeof(in)))
		return;
	if (steering->roots[chain] == table)
		steering->roots[chain] = NULL;
	scoped_guard(mutex, &steering->lock)
		steering->tables[table->stage] = NULL;
	kfree(table);
}

static struct mlx5_flow_table *get_if_used(struct mlx5_steering *steering,
					   enum mlx5_flow_stage stage)
{
	struct mlx5_flow_table *table;

	guard(mutex)(&steering->lock);
	table = steering->tables[stage];
	return table && refcount_inc_not_zero(&table->users) ? table : NULL;
}

struct mlx5_flow_table *mlx5_flow_table_get(struct mlx5_core_dev *dev, enum mlx5_flow_stage stage)
{
	struct mlx5_flow_table *table;
	int err;

	if (!mlx5_flow_supported(dev, stage))
		return ERR_PTR(-EOPNOTSUPP);
	table = get_if_used(dev->steering, stage);
	if (table)
		return table;

	guard(mutex)(&dev->steering->chain_lock);
	table = dev->steering->tables[stage] ?: table_create(dev, stage);
	if (IS_ERR(table) || refcount_inc_not_zero(&table->users))
		return table;

	__set_bit(stage, dev->steering->wanted);
	err = relink(dev, chain_of(stage));
	if (err) {
		table_destroy(dev, table);
		return ERR_PTR(err);
	}
	refcount_set(&table->users, 1);
	return table;
}

void mlx5_flow_table_put(struct mlx5_core_dev *dev, struct mlx5_flow_table *table)
{
	if (!refcount_dec_and_mutex_lock(&table->users, &dev->steering->chain_lock))
		return;
	table_destroy(dev, table);
	mutex_unlock(&dev->steering->chain_lock);
}

/*
 * While a LAG exists, the frames of both ports meet the first function's user
 * rules. This table then gives each port's netdev what is left of its own.
 */
int mlx5_lag_demux_add(struct mlx5_core_dev *dev)
{
	return PTR_ERR_OR_ZERO(mlx5_flow_table_get(dev, MLX5_FLOW_LAG_DEMUX));
}

/* If this fails, it can be called again. */
int mlx5_lag_demux_del(struct mlx5_core_dev *dev)
{
	struct mlx5_flow_table **demux = &dev->steering->tables[MLX5_FLOW_LAG_DEMUX];

	guard(mutex)(&dev->steering->chain_lock);
	if (*demux) {
		refcount_set(&(*demux)->users, 0);
		table_destroy(dev, *demux);
	}
	return *demux ? -EIO : 0;
}
