/* SPDX-License-Identifier: GPL-2.0 */
/* libmlx5's flow actions: changes that a rule makes to its frames. */
#ifndef _MLX5_IB_FLOW_ACTION_H
#define _MLX5_IB_FLOW_ACTION_H

#include "flow.h"

/* One that only strips a tunnel's headers needs nothing of firmware's. */
struct mlx5_ib_flow_action {
	struct ib_object object;
	struct mlx5_ib_fw fw;
	bool is_for_tx;
};

/* @first is the first stage of the flow's type of table. */
int mlx5_ib_flow_action_apply(const struct mlx5_ib_flow_action *change, enum mlx5_flow_stage first,
			      struct mlx5_flow_action *action);

#endif
