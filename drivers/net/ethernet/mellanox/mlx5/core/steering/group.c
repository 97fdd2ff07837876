// SPDX-License-Identifier: GPL-2.0
/*
 * Room for entries. The card makes one look-up for each group, so a mask that
 * outgrows its groups gets another that is as large as all of them together.
 * New groups take the lowest free place, and the card prefers the lowest match.
 */
#include <kunit/visibility.h>
#include <linux/bitmap.h>
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "steering/internal.h"

#define FIRST_GROUP_SIZE 8U

/* Find a free run of @wanted entries, or of half as many, and so on. Returns its length, or 0. */
u32 mlx5_flow_find_room(const unsigned long *taken, u32 total, u32 wanted, u32 *start)
{
	for (; wanted; wanted /= 2) {
		*start = bitmap_find_next_zero_area((unsigned long *)taken, total, 0, wanted, 0);
		if (*start + wanted <= total)
			break;
	}
	return wanted;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_flow_find_room);

static u32 criteria_of(const void *mask, u32 size)
{
	u32 criteria = 0;

	for (u32 part = 0; part < size / MLX5_MATCH_PART_SIZE; part++)
		if (!mem_is_zero(mask + part * MLX5_MATCH_PART_SIZE, MLX5_MATCH_PART_SIZE))
			criteria |= BIT(part);
	return criteria;
}

static int create_in_firmware(struct mlx5_core_dev *dev, struct mlx5_flow_group *group)
{
	void *in __free(kfree) = kzalloc(mlx5_bytes(create_flow_group_in), GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	mlx5_flow_table_encode_id(group->table, in);
	mlx5_set(create_flow_group_in, in, start_flow_index, group->start);
	mlx5_set(create_flow_group_in, in, end_flow_index, group->start + group->size - 1);
	mlx5_set(create_flow_group_in, in, match_criteria_enable,
		 criteria_of(group->mask, group->mask_size));
	memcpy(mlx5_addr(create_flow_group_in, in, match_criteria), group->mask, group->mask_size);
	mlx5_set(create_flow_group_in, in, source_eswitch_owner_vhca_id_valid,
		 !!mlx5_get(create_flow_group_in, in,
			    match_criteria.misc_parameters.source_eswitch_owner_vhca_id));
	return mlx5_cmd_create(dev, MLX5_CMD_OP_CREATE_FLOW_GROUP, in,
			       mlx5_bytes(create_flow_group_in), &group->id);
}

/* Set aside room for a group whose first entry is taken. Nobody else finds the group yet. */
static struct mlx5_flow_group *group_alloc(struct mlx5_flow_table *table, const void *mask,
					   u32 mask_size, u32 wanted)
{
	u32 start, size = mlx5_flow_find_room(table->grouped, table->size, wanted, &start);
	struct mlx5_flow_group *group;

	if (!size)
		return ERR_PTR(-ENOSPC);
	group = kzalloc(struct_size(group, used, BITS_TO_LONGS(size)), GFP_KERNEL);
	if (!group)
		return ERR_PTR(-ENOMEM);
	group->table = table;
	memcpy(group->mask, mask, mask_size);
	group->mask_size = mask_size;
	group->start = start;
	group->size = size;
	__set_bit(0, group->used);
	bitmap_set(table->grouped, start, size);
	return group;
}

/* End a command about a group that is on no list: offer it to others, or give its room back. */
static void group_finish_command(struct mlx5_core_dev *dev, struct mlx5_flow_group *group,
				 bool in_firmware)
{
	guard(mutex)(&dev->steering->lock);
	if (in_firmware) {
		list_add_tail(&group->link, &group->table->groups);
	} else {
		bitmap_clear(group->table->grouped, group->start, group->size);
		kfree(group);
	}
}

/* Take a place in a group with @mask. Without one, give the size that a new group should have. */
static struct mlx5_flow_group *take_index(struct mlx5_flow_table *table, const void *mask,
					  u32 mask_size, u32 *index, u32 *wanted)
{
	struct mlx5_flow_group *group;
	u32 entries = 0;

	list_for_each_entry(group, &table->groups, link) {
		u32 offset;

		if (group->mask_size != mask_size || memcmp(group->mask, mask, mask_size))
			continue;
		offset = find_first_zero_bit(group->used, group->size);
		if (offset < group->size) {
			__set_bit(offset, group->used);
			*index = group->start + offset;
			return group;
		}
		entries += group->size;
	}
	/* An empty mask has only one value. */
	*wanted = mask_size ? max(entries, FIRST_GROUP_SIZE) : 1;
	return NULL;
}

/* Take a place in @table for an entry with @mask. Returns the group that it lies in. */
struct mlx5_flow_group *mlx5_flow_index_alloc(struct mlx5_core_dev *dev,
					      struct mlx5_flow_table *table, const void *mask,
					      u32 mask_size, u32 *index)
{
	struct mlx5_flow_group *group;
	u32 wanted;
	int err;

	scoped_guard(mutex, &dev->steering->lock) {
		group = take_index(table, mask, mask_size, index, &wanted);
		if (group)
			return group;
		group = group_alloc(table, mask, mask_size, wanted);
	}
	if (IS_ERR(group))
		return group;
	*index = group->start;
	err = create_in_firmware(dev, group);
	group_finish_command(dev, group, !err);
	return err ? ERR_PTR(err) : group;
}

void mlx5_flow_index_free(struct mlx5_core_dev *dev, struct mlx5_flow_group *group, u32 index)
{
	__be32 in[mlx5_words(destroy_flow_group_in)] = {};
	int err;

	scoped_guard(mutex, &dev->steering->lock) {
		__clear_bit(index - group->start, group->used);
		if (!bitmap_empty(group->used, group->size))
			return;
		list_del(&group->link);
	}
	mlx5_flow_table_encode_id(group->table, in);
	mlx5_set(destroy_flow_group_in, in, group_id, group->id);
	err = mlx5_cmd_write(dev, MLX5_CMD_OP_DESTROY_FLOW_GROUP, in, sizeof(in));
	group_finish_command(dev, group, err != 0);
}
