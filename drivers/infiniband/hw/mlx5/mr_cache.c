// SPDX-License-Identifier: GPL-2.0
/*
 * The MR cache: mkeys that wait for their next region. Revoking an mkey and registering it again
 * are UMRs, which the card carries out far sooner than firmware's commands.
 *
 * Each context has its own cache, so no mkey passes between owners. A program that destroys
 * only a few regions gets none, and needs no UMR QP.
 */
#include <linux/cleanup.h>

#include "context.h"

static struct mlx5_ib_mr_cache *cache_of(const struct mlx5_ib_mr *mr)
{
	return &to_mlx5_context(mr->base.object.context)->mr_cache;
}

static struct mlx5_ib_bucket *bucket_for(const struct mlx5_ib_mr *mr)
{
	return &cache_of(mr)->buckets[ilog2(mr->mtt_size / MLX5_IB_MTT_ALIGN)];
}

/* The size of the bucket that serves a region, or 0 if its mkey must be made for it alone */
u32 mlx5_ib_mr_cache_size_for(const struct ib_mr *mr, u32 shift)
{
	const struct mlx5_info *info = mlx5_ib_dev_of(&mr->object)->info;
	u64 pages = ib_umem_count_pages(mr->memory, shift);

	if (pages > MLX5_IB_CACHE_MAX_PAGES || mr->access & IB_UVERBS_ACCESS_RELAXED_ORDERING ||
	    mlx5_cap(info, umr_modify_atomic_disabled) ||
	    mlx5_cap(info, umr_modify_entity_size_disabled))
		return 0;
	return max_t(u32, roundup_pow_of_two(pages), MLX5_IB_MTT_ALIGN);
}

static int charge_for_key(struct ib_object *payer, const struct mlx5_ib_mr *mr)
{
	return mlx5_ib_charge(payer, mr->mtt_size * sizeof(__be64));
}

/* If this fails but leaves the region a direct key, that key is in doubt and must go. */
bool mlx5_ib_mr_cache_take(struct mlx5_ib_mr *mr, u32 shift)
{
	struct mlx5_ib_bucket *bucket = bucket_for(mr);
	u32 key;

	scoped_guard(spinlock, &cache_of(mr)->lock) {
		if (!bucket->count)
			return false;
		key = bucket->keys[--bucket->count];
	}
	mr->direct = (struct mlx5_ib_fw){ key >> 8, MLX5_CMD_OP_DESTROY_MKEY };
	/* Whoever still has the old key must not reach the new region. */
	mr->base.key = mr->direct.number << 8 | (u8)(key + 1);
	return !charge_for_key(&mr->base.object, mr) && !mlx5_ib_umr_register(mr, shift);
}

static bool is_wanted(const struct mlx5_ib_mr *mr)
{
	struct mlx5_ib_mr_cache *cache = cache_of(mr);

	guard(spinlock)(&cache->lock);
	if (cache->offers < MLX5_IB_OFFERS_TO_PASS_OVER) {
		cache->offers++;
		return false;
	}
	return bucket_for(mr)->count < MLX5_IB_BUCKET_KEYS;
}

/* The context pays for the most keys that the bucket has held. */
static bool pay_for_place(const struct mlx5_ib_mr *mr)
{
	struct mlx5_ib_bucket *bucket = bucket_for(mr);

	scoped_guard(spinlock, &cache_of(mr)->lock)
		if (bucket->count < bucket->charged)
			return true;
	if (charge_for_key(&mr->base.object.context->object, mr))
		return false;

	guard(spinlock)(&cache_of(mr)->lock);
	bucket->charged = min(bucket->charged + 1, MLX5_IB_BUCKET_KEYS);
	return true;
}

/* If the key is taken, the region has none any more, and the card cannot reach its memory. */
void mlx5_ib_mr_cache_offer(struct mlx5_ib_mr *mr)
{
	struct mlx5_ib_bucket *bucket = bucket_for(mr);

	if (!is_wanted(mr) || !pay_for_place(mr) ||
	    mlx5_ib_umr_revoke(mlx5_ib_dev_of(&mr->base.object), mr->base.key))
		return;

	guard(spinlock)(&cache_of(mr)->lock);
	/* Another thread may have taken the last place meanwhile. */
	if (bucket->count == bucket->charged)
		return;
	bucket->keys[bucket->count++] = mr->base.key;
	mr->direct.destroy_opcode = 0;
}

/* A free key does no harm if firmware will not take it back. */
void mlx5_ib_mr_cache_empty(struct mlx5_ib_dev *dev, struct mlx5_ib_mr_cache *cache)
{
	struct mlx5_simple_cmd cmds[MLX5_IB_BUCKET_KEYS];

	for (size_t i = 0; i < ARRAY_SIZE(cache->buckets); i++) {
		struct mlx5_ib_bucket *bucket = &cache->buckets[i];

		for (u32 j = 0; j < bucket->count; j++)
			cmds[j] = (struct mlx5_simple_cmd){ MLX5_CMD_OP_DESTROY_MKEY,
							    bucket->keys[j] >> 8 };
		mlx5_cmd_simple_many(dev->core, cmds, bucket->count);
		bucket->count = 0;
	}
}
