// SPDX-License-Identifier: GPL-2.0
/* What layout.cocci must and must not report */

static void query(void)
{
	__be32 in[mlx5_words(query_lag_in)] = {};
	__be32 out[mlx5_words(query_lag_out)];

	mlx5_set(query_lag_in, in, op_mod, 1);
	mlx5_set(modify_lag_in, in, field_select, 1); /* bad */
	use(mlx5_get(query_lag_out, out, ctx.lag_state));
	use(mlx5_get(query_lag_in, out, op_mod)); /* bad */
}
