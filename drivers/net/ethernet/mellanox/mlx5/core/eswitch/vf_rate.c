// SPDX-License-Identifier: GPL-2.0
/*
 * A VF's least and greatest rate. A VF that has either has a scheduling element below the
 * e-switch's arbiter. Firmware knows no least rate, only shares of a busy port, so the shares are
 * kept in the proportion of the least rates.
 */
#include "eswitch/eswitch.h"

union element_command {
	__be32 create[mlx5_words(create_scheduling_element_in)];
	__be32 modify[mlx5_words(modify_scheduling_element_in)];
};

/* The two commands have the context at one offset, and all three the hierarchy. */
static void *begin_command(union element_command *in, u8 type)
{
	void *context = mlx5_addr(create_scheduling_element_in, in, scheduling_context);

	memset(in, 0, sizeof(*in));
	mlx5_set(create_scheduling_element_in, in->create, scheduling_hierarchy,
		 SCHEDULING_HIERARCHY_E_SWITCH);
	mlx5_set(scheduling_context, context, element_type, type);
	return context;
}

static int create_element(struct mlx5_core_dev *dev, union element_command *in, u32 *id)
{
	__be32 out[mlx5_words(create_scheduling_element_out)];
	int err = mlx5_cmd_execute(dev, MLX5_CMD_OP_CREATE_SCHEDULING_ELEMENT, in,
				   sizeof(in->create), out, sizeof(out));

	if (!err)
		*id = mlx5_get(create_scheduling_element_out, out, scheduling_element_id);
	return err;
}

static int change_element(struct mlx5_core_dev *dev, u16 opcode, union element_command *in, u32 id)
{
	__be32 out[mlx5_words(modify_scheduling_element_out)];

	mlx5_set(modify_scheduling_element_in, in->modify, scheduling_element_id, id);
	return mlx5_cmd_execute(dev, opcode, in, sizeof(in->modify), out, sizeof(out));
}

static void destroy_element(struct mlx5_core_dev *dev, u32 id)
{
	union element_command in;

	begin_command(&in, 0);
	change_element(dev, MLX5_CMD_OP_DESTROY_SCHEDULING_ELEMENT, &in, id);
}

static int get_arbiter(struct mlx5_eswitch *eswitch)
{
	union element_command in;
	int err;

	begin_command(&in, SCHEDULING_CONTEXT_ELEMENT_TYPE_TSAR);
	err = eswitch->num_rates ? 0 : create_element(eswitch->dev, &in, &eswitch->arbiter);
	eswitch->num_rates += !err;
	return err;
}

static void put_arbiter(struct mlx5_eswitch *eswitch)
{
	if (!--eswitch->num_rates)
		destroy_element(eswitch->dev, eswitch->arbiter);
}

static int add_element(struct mlx5_vport *vport, union element_command *in, void *context)
{
	struct mlx5_eswitch *eswitch = vport->eswitch;
	int err = get_arbiter(eswitch);

	if (err)
		return err;
	mlx5_set(scheduling_context, context, parent_element_id, eswitch->arbiter);
	mlx5_set(vport_element, mlx5_addr(scheduling_context, context, element_attributes),
		 vport_number, vport->number);
	err = create_element(eswitch->dev, in, &vport->rate.id);
	if (err)
		put_arbiter(eswitch);
	return err;
}

static int write_element(struct mlx5_vport *vport, u32 share, u32 max_mbps)
{
	struct mlx5_vport_rate *rate = &vport->rate;
	union element_command in;
	void *context = begin_command(&in, SCHEDULING_CONTEXT_ELEMENT_TYPE_VPORT);
	int err;

	if (rate->exists && rate->share == share && rate->max_mbps == max_mbps)
		return 0;
	mlx5_set(scheduling_context, context, bw_share, share);
	mlx5_set(scheduling_context, context, max_average_bw, max_mbps);
	if (rate->exists) {
		mlx5_set(modify_scheduling_element_in, in.modify, modify_bitmask,
			 MODIFY_SCHEDULING_ELEMENT_IN_MODIFY_BITMASK_BW_SHARE |
				 MODIFY_SCHEDULING_ELEMENT_IN_MODIFY_BITMASK_MAX_AVERAGE_BW);
		err = change_element(vport->eswitch->dev, MLX5_CMD_OP_MODIFY_SCHEDULING_ELEMENT,
				     &in, rate->id);
	} else {
		err = add_element(vport, &in, context);
	}
	if (!err)
		*rate = (struct mlx5_vport_rate){ true, rate->id, share, max_mbps };
	return err;
}

static u32 share_of(const struct mlx5_eswitch *eswitch, u32 min_mbps, u32 greatest)
{
	u64 most = mlx5_qos_cap(&eswitch->dev->info, max_tsar_bw_share);

	return greatest ? max(DIV_ROUND_UP_ULL(min_mbps * most, greatest), 1) : 0;
}

int mlx5_vf_write_rate(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings)
{
	struct mlx5_eswitch *eswitch = vport->eswitch;
	u32 greatest = settings->min_mbps;
	int err = 0;

	if (!settings->min_mbps && !settings->max_mbps && !vport->rate.exists)
		return 0;
	mlx5_for_each_vport(other, eswitch)
		if (other != vport && other->rate.exists)
			greatest = max(greatest, other->settings.min_mbps);

	if (settings->min_mbps || settings->max_mbps) {
		err = write_element(vport, share_of(eswitch, settings->min_mbps, greatest),
				    settings->max_mbps);
	} else {
		destroy_element(eswitch->dev, vport->rate.id);
		vport->rate.exists = false;
		put_arbiter(eswitch);
	}
	mlx5_for_each_vport(other, eswitch)
		if (!err && other != vport && other->rate.exists)
			err = write_element(other,
					    share_of(eswitch, other->settings.min_mbps, greatest),
					    other->settings.max_mbps);
	return err;
}
