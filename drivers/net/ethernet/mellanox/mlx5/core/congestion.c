// SPDX-License-Identifier: GPL-2.0
/* The settings of RoCE's congestion control, as files in debugfs. They outlast a reset. */
#include <linux/noio.h>

#include "dev.h"

#define POINT_SIZE mlx5_bytes(cong_control_r_roce_ecn_rp)
#define FIRST_PROTOCOL 1 /* firmware's number for an RP; that for an NP follows */

#define SETTING(point, layout, name, field, select)                                                \
	{                                                                                          \
		name, point, BIT(select), __mlx5_start(layout, field), __mlx5_width(layout, field) \
	}
#define RP(name, args...) SETTING(MLX5_RP, cong_control_r_roce_ecn_rp, "rp_" name, args)
#define NP(name, args...) SETTING(MLX5_NP, cong_control_r_roce_ecn_np, "np_" name, args)

static const struct setting {
	const char *name;
	enum mlx5_congestion_point point;
	u32 select;
	u16 bit;
	u16 width;
} settings[] = {
	RP("clamp_tgt_rate", clamp_tgt_rate, 1),
	RP("clamp_tgt_rate_ati", clamp_tgt_rate_after_time_inc, 2),
	RP("time_reset", rpg_time_reset, 3),
	RP("byte_reset", rpg_byte_reset, 4),
	RP("threshold", rpg_threshold, 5),
	RP("max_rate", rpg_max_rate, 6),
	RP("ai_rate", rpg_ai_rate, 7),
	RP("hai_rate", rpg_hai_rate, 8),
	RP("min_dec_fac", rpg_min_dec_fac, 9),
	RP("min_rate", rpg_min_rate, 10),
	RP("rate_to_set_on_first_cnp", rate_to_set_on_first_cnp, 11),
	RP("dce_tcp_g", dce_tcp_g, 12),
	RP("dce_tcp_rtt", dce_tcp_rtt, 13),
	RP("rate_reduce_monitor_period", rate_reduce_monitor_period, 14),
	RP("initial_alpha_value", initial_alpha_value, 15),
	RP("gd", rpg_gd, 16),
	NP("min_time_between_cnps", min_time_between_cnps, 2),
	NP("cnp_dscp", cnp_dscp, 3),
	NP("cnp_prio_mode", cnp_prio_mode, 4),
	NP("cnp_prio", cnp_802p_prio, 4),
};

struct setting_file {
	struct mlx5_core_dev *dev;
	const struct setting *setting;
};

static int query(struct mlx5_core_dev *dev, enum mlx5_congestion_point point, __be32 *values)
{
	__be32 in[mlx5_words(query_cong_params_in)] = {}, out[mlx5_words(query_cong_params_out)];
	int err;

	if (!dev->congestion.running)
		return -EBUSY;
	mlx5_set(query_cong_params_in, in, cong_protocol, FIRST_PROTOCOL + point);
	err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_CONG_PARAMS, in, sizeof(in), out,
			       sizeof(out));
	if (!err)
		memcpy(values, mlx5_addr(query_cong_params_out, out, congestion_parameters),
		       POINT_SIZE);
	return err;
}

static int modify(struct mlx5_core_dev *dev, enum mlx5_congestion_point point, u32 select,
		  const __be32 *values)
{
	__be32 in[mlx5_words(modify_cong_params_in)] = {};

	mlx5_set(modify_cong_params_in, in, cong_protocol, FIRST_PROTOCOL + point);
	mlx5_set(modify_cong_params_in, in,
		 field_select.field_select_r_roce_rp.field_select_r_roce_rp, select);
	memcpy(mlx5_addr(modify_cong_params_in, in, congestion_parameters), values, POINT_SIZE);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_CONG_PARAMS, in, sizeof(in));
}

static int get(void *data, u64 *value)
{
	const struct setting_file *file = data;
	const struct setting *setting = file->setting;
	__be32 values[POINT_SIZE / sizeof(__be32)];
	int err;

	guard(mutex_noio)(&file->dev->congestion.lock);
	err = query(file->dev, setting->point, values);
	if (!err)
		*value = __mlx5_get(values, setting->bit, setting->width);
	return err;
}

static int set(void *data, u64 value)
{
	const struct setting_file *file = data;
	const struct setting *setting = file->setting;
	struct mlx5_congestion *congestion = &file->dev->congestion;
	__be32 values[POINT_SIZE / sizeof(__be32)];
	int err;

	if (value >> setting->width)
		return -ERANGE;
	guard(mutex_noio)(&congestion->lock);
	err = query(file->dev, setting->point, values);
	if (err)
		return err;
	__mlx5_set(values, setting->bit, setting->width, value);
	/* A priority for CNPs counts only in mode 0. In mode 1 they take the marked packet's. */
	if (!strcmp(setting->name, "np_cnp_prio"))
		mlx5_set(cong_control_r_roce_ecn_np, values, cnp_prio_mode, 0);
	err = modify(file->dev, setting->point, setting->select, values);
	if (err)
		return err;
	congestion->chosen[setting->point] |= setting->select;
	memcpy(congestion->values[setting->point], values, POINT_SIZE);
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(setting_fops, get, set, "%llu\n");

void mlx5_congestion_init(struct mlx5_core_dev *dev)
{
	mutex_init(&dev->congestion.lock);
}

int mlx5_congestion_start(struct mlx5_core_dev *dev)
{
	struct mlx5_congestion *congestion = &dev->congestion;
	int err = 0;

	guard(mutex_noio)(&congestion->lock);
	for (int point = 0; !err && point < MLX5_POINTS; point++)
		if (congestion->chosen[point])
			err = modify(dev, point, congestion->chosen[point],
				     congestion->values[point]);
	congestion->running = !err;
	return err;
}

void mlx5_congestion_stop(struct mlx5_core_dev *dev)
{
	guard(mutex)(&dev->congestion.lock);
	dev->congestion.running = false;
}

/* The files go with the function's directory. */
int mlx5_congestion_show(struct mlx5_core_dev *dev)
{
	struct setting_file *files;
	struct dentry *dir;

	if (!mlx5_cap(&dev->info, cc_query_allowed) || !mlx5_cap(&dev->info, cc_modify_allowed))
		return 0;
	files = devm_kcalloc(dev->device, ARRAY_SIZE(settings), sizeof(*files), GFP_KERNEL);
	if (!files)
		return -ENOMEM;
	dir = debugfs_create_dir("cc_params", dev->debugfs);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		files[i] = (struct setting_file){ dev, &settings[i] };
		debugfs_create_file_unsafe(settings[i].name, 0600, dir, &files[i], &setting_fops);
	}
	return 0;
}
