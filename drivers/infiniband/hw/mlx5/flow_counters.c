// SPDX-License-Identifier: GPL-2.0
/* The verbs' counters of flows. Each is one of firmware's, which counts frames and bytes. */
#include <linux/cleanup.h>

#include "flow.h"
#include "user/user.h"

static struct mlx5_ib_flow_counters *to_mlx5_counters(struct ib_flow_counters *base)
{
	return container_of(base, struct mlx5_ib_flow_counters, base);
}

int mlx5_ib_create_flow_counters(struct ib_flow_counters *base)
{
	struct mlx5_ib_flow_counters *counters = to_mlx5_counters(base);
	__be32 in[mlx5_words(alloc_flow_counter_in)] = {};

	spin_lock_init(&counters->lock);
	if (!mlx5_flow_cap(mlx5_ib_dev_of(&base->object)->core, MLX5_FLOW_USER, flow_counter))
		return ib_refuse(base->object.ibdev, -EOPNOTSUPP, "flows have no counters");
	return mlx5_ib_fw_create(&base->object, &counters->fw, MLX5_CMD_OP_ALLOC_FLOW_COUNTER, in,
				 sizeof(in));
}

/* libmlx5 says where the values go with the first flow that has the counters. */
int mlx5_ib_use_flow_counters(struct ib_flow_counters *base, const struct uverbs_udata *udata,
			      struct mlx5_flow_action *action)
{
	struct mlx5_ib_flow_counters *counters = to_mlx5_counters(base);
	struct mlx5_ib_counter_places places;
	int err = mlx5_ib_user_counter_places(&base->object, udata, &places);

	if (err)
		return err;
	action->counter = mlx5_flow_object(counters->fw.number);
	guard(spinlock)(&counters->lock);
	if (places.count)
		counters->places = places;
	if (!counters->places.count)
		return ib_refuse(base->object.ibdev, -EINVAL, "the counters count nothing");
	return 0;
}

int mlx5_ib_query_flow_counter(struct mlx5_ib_dev *dev, u32 number, u64 *packets, u64 *bytes)
{
	__be32 out[mlx5_words(query_flow_counter_out) + mlx5_words(traffic_counter)];
	const void *traffic = mlx5_addr(query_flow_counter_out, out, flow_statistics);
	__be32 in[mlx5_words(query_flow_counter_in)] = {};
	int err;

	mlx5_set(query_flow_counter_in, in, flow_counter_id, number);
	err = mlx5_cmd_execute(dev->core, MLX5_CMD_OP_QUERY_FLOW_COUNTER, in, sizeof(in), out,
			       sizeof(out));
	if (err)
		return err;
	*packets = mlx5_get64(traffic_counter, traffic, packets);
	*bytes = mlx5_get64(traffic_counter, traffic, octets);
	return 0;
}

int mlx5_ib_read_flow_counters(struct ib_flow_counters *base, u64 *values, u32 count)
{
	struct mlx5_ib_flow_counters *counters = to_mlx5_counters(base);
	struct mlx5_ib_counter_places places;
	u64 packets, bytes;
	int err;

	scoped_guard(spinlock, &counters->lock)
		places = counters->places;
	if (!places.count)
		return ib_refuse(base->object.ibdev, -EINVAL, "no flow has had the counters yet");
	err = mlx5_ib_query_flow_counter(mlx5_ib_dev_of(&base->object), counters->fw.number,
					 &packets, &bytes);

	for (u32 i = 0; i < places.count && !err; i++) {
		if (places.at[i].index >= count)
			return ib_refuse(base->object.ibdev, -EINVAL, "a value has no room");
		values[places.at[i].index] += places.at[i].is_bytes ? bytes : packets;
	}
	return err;
}

static int stop_counters(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_flow_counters, base.object)
					   ->fw);
}

const struct ib_object_ops mlx5_ib_flow_counters_ops = { sizeof(struct mlx5_ib_flow_counters),
							 stop_counters };
