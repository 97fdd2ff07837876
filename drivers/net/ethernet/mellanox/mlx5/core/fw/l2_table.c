// SPDX-License-Identifier: GPL-2.0
/*
 * The multi-PF switch (MPFS) stands between a port and the PFs that share it. It gives a PF
 * only the unicast frames whose addresses that PF has listed, for itself or for its VFs.
 */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "dev.h"

#define MULTICAST_BIT BIT_ULL(40)

struct l2_entry {
	u32 users;
	int index; /* negative if firmware does not have it */
};

static u32 table_size(const struct mlx5_core_dev *dev)
{
	u32 log_size = mlx5_cap(&dev->info, log_max_l2_table);

	return mlx5_cap(&dev->info, eswitch_manager) && log_size ? BIT(min(log_size, 24U)) : 0;
}

/* Returns the entry's index, or an error. */
static int write_entry(struct mlx5_core_dev *dev, u64 address)
{
	int index = ida_alloc_max(&dev->l2_table.indices, table_size(dev) - 1, GFP_KERNEL);
	__be32 in[mlx5_words(set_l2_table_entry_in)] = {};
	int err;

	if (index < 0)
		return index;
	mlx5_set(set_l2_table_entry_in, in, table_index, index);
	mlx5_set64(set_l2_table_entry_in, in, mac_address, address);
	err = mlx5_cmd_write(dev, MLX5_CMD_OP_SET_L2_TABLE_ENTRY, in, sizeof(in));
	if (!err || mlx5_cmd_outcome_unknown(err))
		return index;
	ida_free(&dev->l2_table.indices, index);
	return err;
}

static void delete_entry(struct mlx5_core_dev *dev, int index)
{
	__be32 in[mlx5_words(delete_l2_table_entry_in)] = {};

	mlx5_set(delete_l2_table_entry_in, in, table_index, index);
	mlx5_cmd_write(dev, MLX5_CMD_OP_DELETE_L2_TABLE_ENTRY, in, sizeof(in));
	ida_free(&dev->l2_table.indices, index);
}

/* Most ports have one PF, which gets every frame. So a table that has no room is no error. */
static struct l2_entry *add_entry(struct mlx5_core_dev *dev, u64 address)
{
	struct l2_entry *entry __free(kfree) = kzalloc(sizeof(*entry), GFP_KERNEL);
	struct xarray *entries = &dev->l2_table.entries;

	if (!entry || xa_insert(entries, address, entry, GFP_KERNEL))
		return NULL;
	entry->index = write_entry(dev, address);
	if (entry->index == -ENOMEM) {
		xa_erase(entries, address);
		return NULL;
	}
	if (entry->index < 0)
		mlx5_err(dev, "the port's table does not take address %012llx\n", address);
	return no_free_ptr(entry);
}

int mlx5_l2_table_get(struct mlx5_core_dev *dev, u64 address)
{
	struct l2_entry *entry;

	if (address & MULTICAST_BIT || !table_size(dev))
		return 0;
	guard(mutex)(&dev->l2_table.lock);
	entry = xa_load(&dev->l2_table.entries, address) ?: add_entry(dev, address);
	if (!entry)
		return -ENOMEM;
	entry->users++;
	return 0;
}

void mlx5_l2_table_put(struct mlx5_core_dev *dev, u64 address)
{
	struct mlx5_l2_table *table = &dev->l2_table;
	struct l2_entry *entry;

	guard(mutex)(&table->lock);
	entry = xa_load(&table->entries, address);
	if (!entry || --entry->users)
		return;
	if (entry->index >= 0)
		delete_entry(dev, entry->index);
	kfree(xa_erase(&table->entries, address));
}

void mlx5_l2_table_init(struct mlx5_core_dev *dev)
{
	mutex_init(&dev->l2_table.lock);
	xa_init(&dev->l2_table.entries);
	ida_init(&dev->l2_table.indices);
}
