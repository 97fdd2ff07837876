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

#include "steering.h"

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

static u32 criteria_of(const struct mlx5_flow_fields *mask)
{
	u32 criteria = 0;

	if (!mem_is_zero(mask->headers, sizeof(mask->headers)))
		criteria |= BIT(MLX5_CREATE_FLOW_GROUP_IN_MATCH_CRITERIA_ENABLE_OUTER_HEADERS);
	if (!mem_is_zero(mask->misc, sizeof(mask->misc)))
		criteria |= BIT(MLX5_CREATE_FLOW_GROUP_IN_MATCH_CRITERIA_ENABLE_MISC_PARAMETERS);
	return criteria;
}

static int create_in_firmware(struct mlx5_core_dev *dev, struct mlx5_flow_group *group)
{
	void *in __free(kfree) = kzalloc(mlx5_bytes(create_flow_group_in), GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	mlx5_flow_table_name(group->table, in);
	mlx5_set(create_flow_group_in, in, start_flow_index, group->start);
	mlx5_set(create_flow_group_in, in, end_flow_index, group->start + group->size - 1);
	mlx5_set(create_flow_group_in, in, match_criteria_enable, criteria_of(&group->mask));
	memcpy(mlx5_addr(create_flow_group_in, in, match_criteria), &group->mask,
	       sizeof(group->mask));
	return mlx5_cmd_create(dev, MLX5_CMD_OP_CREATE_FLOW_GROUP, in,
			       mlx5_bytes(create_flow_group_in), &group->id);
}

static struct mlx5_flow_group *group_create(struct mlx5_core_dev *dev,
					    struct mlx5_flow_table *table,
					    const struct mlx5_flow_fields *mask, u32 wanted)
{
	u32 start, size = mlx5_flow_find_room(table->grouped, table->size, wanted, &start);
	struct mlx5_flow_group *group;
	int err;

	if (!size)
		return ERR_PTR(-ENOSPC);
	group = kzalloc(struct_size(group, used, BITS_TO_LONGS(size)), GFP_KERNEL);
	if (!group)
		return ERR_PTR(-ENOMEM);
	group->table = table;
	group->mask = *mask;
	group->start = start;
	group->size = size;
	err = create_in_firmware(dev, group);
	if (err) {
		kfree(group);
		return ERR_PTR(err);
	}
	bitmap_set(table->grouped, start, size);
	list_add_tail(&group->link, &table->groups);
	return group;
}

static struct mlx5_flow_group *group_with_room(struct mlx5_core_dev *dev,
					       struct mlx5_flow_table *table,
					       const struct mlx5_flow_fields *mask)
{
	struct mlx5_flow_group *group;
	u32 entries = 0;

	list_for_each_entry(group, &table->groups, link) {
		if (memcmp(&group->mask, mask, sizeof(*mask)))
			continue;
		if (!bitmap_full(group->used, group->size))
			return group;
		entries += group->size;
	}
	/* An empty mask has only one value. */
	return group_create(dev, table, mask,
			    criteria_of(mask) ? max(entries, FIRST_GROUP_SIZE) : 1);
}

/* Take a place in @table for an entry with @mask. Returns the group that it lies in. */
struct mlx5_flow_group *mlx5_flow_index_alloc(struct mlx5_core_dev *dev,
					      struct mlx5_flow_table *table,
					      const struct mlx5_flow_fields *mask, u32 *index)
{
	struct mlx5_flow_group *group = group_with_room(dev, table, mask);
	u32 offset;

	if (IS_ERR(group))
		return group;
	offset = find_first_zero_bit(group->used, group->size);
	__set_bit(offset, group->used);
	*index = group->start + offset;
	return group;
}

void mlx5_flow_index_free(struct mlx5_core_dev *dev, struct mlx5_flow_group *group, u32 index)
{
	__be32 in[mlx5_words(destroy_flow_group_in)] = {};

	__clear_bit(index - group->start, group->used);
	if (!bitmap_empty(group->used, group->size))
		return;

	mlx5_flow_table_name(group->table, in);
	mlx5_set(destroy_flow_group_in, in, group_id, group->id);
	if (mlx5_cmd_write(dev, MLX5_CMD_OP_DESTROY_FLOW_GROUP, in, sizeof(in)))
		return;
	bitmap_clear(group->table->grouped, group->start, group->size);
	list_del(&group->link);
	kfree(group);
}
