// SPDX-License-Identifier: GPL-2.0
/* libmlx5 steers a connected QP over a bond's members by itself, with DEVX. */
#include <infiniband/mlx5dv.h>

#include "../lib/bond.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/text.h"
#include "../lib/wait.h"

static long frames_sent(int port)
{
	return model_stat(format("port.0.%d.tx_frames", port - 1));
}

TEST(qp_moves_to_the_member_that_libmlx5_names)
{
	struct mlx5dv_context dv = { .comp_mask = MLX5DV_CONTEXT_MASK_NUM_LAG_PORTS };
	struct endpoint ends[2];

	for (int card = 0; card < 2; card++) {
		struct ibv_context *ctx;

		bond_card(card, "balance-xor");
		ctx = open_device(format("mlx5_bond_%d", card));
		activate(ctx, format("bond%d", card), card + 1);
		wait_until(speed_of(ctx) == 2000);
		ends[card] = endpoint_on(ctx);
		ends[card].qp = make_qp(&ends[card], IBV_QPT_RC, NULL);
	}
	connect_both(&ends[0], &ends[1]);
	must(mlx5dv_query_device(ends[0].ctx, &dv));
	assert_int_equal(dv.num_lag_ports, 2);
	must(mlx5dv_modify_qp_udp_sport(ends[0].qp, 50000));

	for (int port = 1; port <= 2; port++) {
		long before = frames_sent(port);
		uint8_t wanted, active;

		must(mlx5dv_modify_qp_lag_port(ends[0].qp, port));
		must(mlx5dv_query_qp_lag_port(ends[0].qp, &wanted, &active));
		assert_int_equal(wanted, port);
		assert_int_equal(active, port);
		must(rdma(&ends[0], IBV_WR_RDMA_WRITE, BUFFER_SIZE, (uintptr_t)ends[1].buf,
			  ends[1].mr->rkey));
		assert_true(frames_sent(port) - before >= BUFFER_SIZE / 1024);
	}
}
