// SPDX-License-Identifier: GPL-2.0
/*
 * A VF's VLAN and spoof check. The vport adds and strips the tag, and two ACLs drop what does not
 * belong: the ingress ACL sees what the VF sends, and the egress ACL what it is to receive. They
 * are the e-switch's, so they hold for RoCE and raw queues too, whatever driver the VF has.
 */
#include "eswitch/eswitch.h"
#include "fw/vport.h"
#include "steering/fixed.h"

#define TABLE_EGRESS_ACL 2
#define TABLE_INGRESS_ACL 3

/* A table, with a group and an entry for the frames that may pass, and the same for the rest */
#define ACL_OBJECTS 5

static int build_acl(struct mlx5_fixed_tables *acl, const struct mlx5_flow_match *allowed)
{
	u32 table, groups[2];
	int err = mlx5_fixed_make_table(acl, 0, 1, &table);
	void *in;

	if (err)
		return err;
	in = mlx5_fixed_begin_in_table(acl, table);
	mlx5_set(create_flow_group_in, in, match_criteria_enable,
		 BIT(MLX5_CREATE_FLOW_GROUP_IN_MATCH_CRITERIA_ENABLE_OUTER_HEADERS));
	memcpy(mlx5_addr(create_flow_group_in, in, match_criteria), allowed->mask.headers,
	       sizeof(allowed->mask.headers));
	err = mlx5_fixed_make_group(acl, 0, 0, &groups[0]);
	mlx5_fixed_begin_in_table(acl, table);
	err = err ?: mlx5_fixed_make_group(acl, 1, 1, &groups[1]);
	if (err)
		return err;

	in = mlx5_fixed_begin_entry(acl, table, groups[0], 0, MLX5_FLOW_CONTEXT_ACTION_ALLOW);
	memcpy(mlx5_addr(set_fte_in, in, flow_context.match_value), allowed->value.headers,
	       sizeof(allowed->value.headers));
	err = mlx5_fixed_make_entry(acl);
	mlx5_fixed_begin_entry(acl, table, groups[1], 1, MLX5_FLOW_CONTEXT_ACTION_DROP);
	err = err ?: mlx5_fixed_make_entry(acl);
	return err ?: mlx5_fixed_set_root(acl, table);
}

/* The new ACL is in force before the old one goes, so no frame slips between the two. */
static int replace_acl(struct mlx5_vport *vport, struct mlx5_fixed_tables **slot, u8 type,
		       const struct mlx5_flow_match *allowed)
{
	struct mlx5_fixed_tables *acl = NULL;
	int err = 0;

	if (!mem_is_zero(&allowed->mask, sizeof(allowed->mask))) {
		acl = mlx5_fixed_alloc(vport->eswitch->dev, type, vport->number, ACL_OBJECTS);
		err = acl ? build_acl(acl, allowed) : -ENOMEM;
	}
	if (!err)
		swap(*slot, acl);
	mlx5_fixed_destroy(acl, true);
	return err;
}

static int write_tag(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings, bool on)
{
	int err;

	if (!on && !vport->is_tagged)
		return 0;
	err = mlx5_vport_set_vlan(vport->eswitch->dev, vport->number, settings->vlan,
				  settings->qos);
	vport->is_tagged = on || err;
	return err;
}

/* Each step is tried, so that empty settings remove all that they can. */
int mlx5_vf_write_acls(struct mlx5_vport *vport, const struct mlx5_vf_settings *settings)
{
	struct mlx5_flow_match sent = {}, received = {};
	bool tags = settings->vlan || settings->qos;
	int err;

	if (settings->spoofchk) {
		mlx5_flow_match_on(&sent, smac_47_16, vport->mac >> 16);
		mlx5_flow_match_on(&sent, smac_15_0, vport->mac);
	}
	if (tags) {
		/* The vport would leave a tag of the VF's own choice in place. */
		mlx5_flow_match_on(&sent, cvlan_tag, 0);
		mlx5_flow_match_on(&received, first_vid, settings->vlan);
	}
	if (settings->vlan)
		mlx5_flow_match_on(&received, cvlan_tag, 1);

	err = replace_acl(vport, &vport->ingress_acl, TABLE_INGRESS_ACL, &sent);
	err = replace_acl(vport, &vport->egress_acl, TABLE_EGRESS_ACL, &received) ?: err;
	return write_tag(vport, settings, tags) ?: err;
}
