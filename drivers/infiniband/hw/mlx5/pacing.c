// SPDX-License-Identifier: GPL-2.0
/* The table of rates is small, so all who want the same pace share an entry. */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "pacing.h"

static int check_pace(struct mlx5_ib_dev *dev, const struct mlx5_ib_pace *pace)
{
	u32 least = mlx5_qos_cap(dev->info, packet_pacing_min_rate) ?: 1;
	u32 most = mlx5_qos_cap(dev->info, packet_pacing_max_rate);

	if (!mlx5_qos_cap(dev->info, packet_pacing) ||
	    mlx5_qos_cap(dev->info, packet_pacing_rate_table_size) < 2 ||
	    (pace->burst_size && !mlx5_qos_cap(dev->info, packet_pacing_burst_bound)) ||
	    (pace->typical_size && !mlx5_qos_cap(dev->info, packet_pacing_typical_size)))
		return ib_refuse(&dev->ibdev, -EOPNOTSUPP, "the card has no such packet pacing");
	if (pace->kbps < least || pace->kbps > most)
		return ib_refuse(&dev->ibdev, -EINVAL, "a rate is %u to %u kb/s", least, most);
	return 0;
}

/* A @pace of zeros frees the entry. */
static int write_entry(struct mlx5_ib_dev *dev, const struct mlx5_ib_rate *rate,
		       const struct mlx5_ib_pace *pace)
{
	__be32 in[mlx5_words(set_pp_rate_limit_in)] = {};

	if (mlx5_qos_cap(dev->info, packet_pacing_uid))
		mlx5_cmd_set_uid(in, rate->uid);
	mlx5_set(set_pp_rate_limit_in, in, rate_limit_index, rate->index);
	mlx5_set(set_pp_rate_limit_in, in, ctx.rate_limit, pace->kbps);
	mlx5_set(set_pp_rate_limit_in, in, ctx.burst_upper_bound, pace->burst_size);
	mlx5_set(set_pp_rate_limit_in, in, ctx.typical_packet_size, pace->typical_size);
	return mlx5_cmd_write(dev->core, MLX5_CMD_OP_SET_PP_RATE_LIMIT, in, sizeof(in));
}

/* Returns an entry that is like @new, or else @new itself if there is an index for it. */
static struct mlx5_ib_rate *share(struct mlx5_ib_dev *dev, struct mlx5_ib_rate *new)
{
	u32 size = mlx5_qos_cap(dev->info, packet_pacing_rate_table_size);
	struct mlx5_ib_rate *rate;
	int index;

	guard(spinlock)(&dev->rates_lock);
	list_for_each_entry(rate, &dev->rates, link) {
		if (new->uid == MLX5_UID_SHARED && rate->uid == new->uid &&
		    !memcmp(&rate->pace, &new->pace, sizeof(rate->pace))) {
			rate->users++;
			return rate;
		}
	}
	/* Index 0 stands for no limit. */
	index = ida_alloc_range(&dev->rate_indexes, 1, size - 1, GFP_ATOMIC);
	if (index < 0)
		return ERR_PTR(index);
	new->index = index;
	list_add(&new->link, &dev->rates);
	return new;
}

/* With a context's @uid instead of MLX5_UID_SHARED, the entry is the caller's alone. */
struct mlx5_ib_rate *mlx5_ib_rate_get(struct mlx5_ib_dev *dev, const struct mlx5_ib_pace *pace,
				      u16 uid)
{
	struct mlx5_ib_rate *rate, *new;
	int err = check_pace(dev, pace);

	if (err)
		return ERR_PTR(err);
	new = kzalloc(sizeof(*new), GFP_KERNEL);
	if (!new)
		return ERR_PTR(-ENOMEM);
	*new = (struct mlx5_ib_rate){ .users = 1, .pace = *pace, .uid = uid };
	mutex_init(&new->lock);
	rate = share(dev, new);
	if (rate != new)
		kfree(new);
	if (IS_ERR(rate))
		return rate;

	scoped_guard(mutex, &rate->lock) {
		err = rate->in_firmware ? 0 : write_entry(dev, rate, pace);
		rate->in_firmware = !err;
	}
	if (!err)
		return rate;
	mlx5_ib_rate_put(dev, rate);
	return ERR_PTR(err);
}

/* @rate may be NULL. An entry that firmware does not free is written anew by its next user. */
void mlx5_ib_rate_put(struct mlx5_ib_dev *dev, struct mlx5_ib_rate *rate)
{
	if (!rate)
		return;
	scoped_guard(spinlock, &dev->rates_lock) {
		if (--rate->users)
			return;
		list_del(&rate->link);
	}
	if (rate->in_firmware)
		write_entry(dev, rate, &(struct mlx5_ib_pace){});
	ida_free(&dev->rate_indexes, rate->index);
	kfree(rate);
}

int mlx5_ib_rates_init(struct mlx5_ib_dev *dev)
{
	spin_lock_init(&dev->rates_lock);
	INIT_LIST_HEAD(&dev->rates);
	ida_init(&dev->rate_indexes);
	return 0;
}
