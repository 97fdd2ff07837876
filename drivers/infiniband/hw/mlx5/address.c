// SPDX-License-Identifier: GPL-2.0
/* Addresses: a connected QP's path, UDP source ports, and multicast groups. */
#include <linux/jhash.h>

#include "qp.h"

/* RoCE v2 sends from the upper 14 bits' worth of UDP ports. */
#define FIRST_SOURCE_PORT 0xc000
#define SOURCE_PORT_BITS 14
#define FLOW_LABEL_MASK GENMASK(19, 0)

struct mlx5_ib_mcast {
	struct ib_mcast base;
	bool attached;
};

/*
 * Switches spread flows by this. A flow label is folded as libibverbs does it
 * for datagrams. Without one, both ends of a connection arrive at the same port.
 */
u16 mlx5_ib_udp_sport(const struct ib_av *av, u32 local_qp, u32 remote_qp)
{
	u32 label = av->flow_label;

	if (!label)
		label = jhash_2words(min(local_qp, remote_qp), max(local_qp, remote_qp), 0) &
			FLOW_LABEL_MASK;
	return FIRST_SOURCE_PORT | (label ^ label >> SOURCE_PORT_BITS);
}

void mlx5_ib_encode_path(void *ads, const struct ib_qp *qp, const struct ib_qp_change *change)
{
	const struct ib_av *av = &change->av;

	if (!av->has_no_grh) {
		memcpy(mlx5_addr(ads, ads, rgid_rip), &av->dgid, sizeof(av->dgid));
		mlx5_set(ads, ads, src_addr_index, av->sgid->index);
		mlx5_set(ads, ads, hop_limit, av->hop.hop_limit);
		mlx5_set(ads, ads, tclass, av->traffic_class);
		mlx5_set(ads, ads, flow_label, av->flow_label);
	}
	if (ib_gid_is_infiniband(av->sgid)) {
		mlx5_set(ads, ads, grh, !av->has_no_grh);
		mlx5_set(ads, ads, rlid, av->dlid);
		mlx5_set(ads, ads, mlid, av->src_path_bits);
		mlx5_set(ads, ads, sl, av->sl);
		return;
	}
	memcpy(mlx5_addr(ads, ads, rmac_47_32), av->hop.mac, ETH_ALEN);
	mlx5_set(ads, ads, eth_prio, av->sl);
	if (av->sgid->type == IB_UVERBS_GID_TYPE_ROCE_V2) {
		mlx5_set(ads, ads, dscp, av->traffic_class >> 2);
		mlx5_set(ads, ads, udp_sport,
			 mlx5_ib_udp_sport(av, qp->number, change->attr.dest_qpn));
	}
}

void mlx5_ib_decode_path(const void *ads, bool is_infiniband, struct ib_ah_attr *ah)
{
	memcpy(&ah->dgid, mlx5_addr(ads, ads, rgid_rip), sizeof(ah->dgid));
	ah->is_global = !is_infiniband || mlx5_get(ads, ads, grh);
	ah->dlid = mlx5_get(ads, ads, rlid);
	ah->src_path_bits = mlx5_get(ads, ads, mlid);
	ah->port = mlx5_get(ads, ads, vhca_port_num);
	ah->sgid_index = mlx5_get(ads, ads, src_addr_index);
	ah->hop_limit = mlx5_get(ads, ads, hop_limit);
	ah->traffic_class = mlx5_get(ads, ads, tclass);
	ah->flow_label = mlx5_get(ads, ads, flow_label);
	ah->sl = is_infiniband ? mlx5_get(ads, ads, sl) : mlx5_get(ads, ads, eth_prio);
}

/* Both commands have one layout. */
static int change_group(struct ib_mcast *mcast, u16 opcode)
{
	__be32 in[mlx5_words(attach_to_mcg_in)] = {};

	mlx5_set(attach_to_mcg_in, in, qpn, mcast->qp->number);
	memcpy(mlx5_addr(attach_to_mcg_in, in, multicast_gid), &mcast->gid, sizeof(mcast->gid));
	return mlx5_ib_write(&mcast->object, opcode, in, sizeof(in));
}

int mlx5_ib_create_mcast(struct ib_mcast *base)
{
	int err = mlx5_ib_charge(&base->object, 0) ?: change_group(base, MLX5_CMD_OP_ATTACH_TO_MCG);

	container_of(base, struct mlx5_ib_mcast, base)->attached = !err;
	base->object.in_doubt = err == -ETIMEDOUT;
	return err;
}

static int stop_mcast(struct ib_object *object)
{
	struct mlx5_ib_mcast *mcast = container_of(object, struct mlx5_ib_mcast, base.object);
	int err;

	if (!mcast->attached)
		return 0;
	err = change_group(&mcast->base, MLX5_CMD_OP_DETACH_FROM_MCG);
	if (mlx5_cmd_outcome_unknown(err))
		mcast->attached = false;
	return err == -ENXIO ? 0 : err;
}

const struct ib_object_ops mlx5_ib_mcast_ops = { sizeof(struct mlx5_ib_mcast), stop_mcast };
