// SPDX-License-Identifier: GPL-2.0
/*
 * DC targets (DCT). Firmware makes one ready to receive, and cannot change it. So the verbs'
 * steps only gather its attributes, and it comes to exist with the last.
 */
#include "cq.h"
#include "pd.h"
#include "qp.h"
#include "user/user.h"

#define DEFAULT_HOP_LIMIT 64

static void encode_rights(void *dctc, const struct mlx5_ib_qp *qp)
{
	mlx5_set(dctc, dctc, rre, !!(qp->access & IB_ACCESS_REMOTE_READ));
	mlx5_set(dctc, dctc, rwe, !!(qp->access & IB_ACCESS_REMOTE_WRITE));
	if (qp->access & IB_ACCESS_REMOTE_ATOMIC &&
	    qp->base.object.ibdev->attr.limits.has_atomics) {
		mlx5_set(dctc, dctc, rae, 1);
		mlx5_set(dctc, dctc, atomic_mode, mlx5_ib_atomic_mode(&qp->base));
	}
}

/* The path of its answers */
static void encode_path(void *dctc, const struct mlx5_ib_qp *qp, const struct ib_av *av)
{
	mlx5_set(dctc, dctc, port, qp->lag_port ?: qp->base.port);
	mlx5_set(dctc, dctc, pkey_index, qp->base.pkey_index);
	mlx5_set(dctc, dctc, my_addr_index, av->sgid->index);
	mlx5_set(dctc, dctc, hop_limit, av->hop.hop_limit ?: DEFAULT_HOP_LIMIT);
	mlx5_set(dctc, dctc, tclass, av->traffic_class);
	mlx5_set(dctc, dctc, flow_label, av->flow_label);
	if (!ib_gid_is_infiniband(av->sgid))
		mlx5_set(dctc, dctc, eth_prio, av->sl);
}

static int create(struct mlx5_ib_qp *qp, const struct ib_qp_change *change)
{
	const struct mlx5_ib_cq *cq = to_mlx5_cq(qp->base.recv_cq);
	__be32 in[mlx5_words(create_dct_in)] = {};
	void *dctc = mlx5_addr(create_dct_in, in, dct_context_entry);
	int err;

	mlx5_set(dctc, dctc, pd, mlx5_ib_pd_number(qp->base.pd));
	mlx5_set(dctc, dctc, cqn, cq->fw.number);
	mlx5_set(dctc, dctc, srqn_xrqn, qp->base.srq->number);
	mlx5_set(dctc, dctc, user_index, qp->user_index);
	mlx5_set(dctc, dctc, counter_set_id, qp->counter_set);
	mlx5_set(dctc, dctc, mtu, change->attr.path_mtu);
	mlx5_set(dctc, dctc, min_rnr_nak, change->attr.min_rnr_timer);
	mlx5_set64(dctc, dctc, dc_access_key, qp->dc_key);
	if (qp->scatter_in_cqe && cq->cqe_size == 128)
		mlx5_set(dctc, dctc, cs_res, MLX5_QPC_CS_RES_UP_TO_64B);
	encode_rights(dctc, qp);
	encode_path(dctc, qp, &change->av);

	err = mlx5_ib_fw_create(&qp->base.object, &qp->dct, MLX5_CMD_OP_CREATE_DCT, in, sizeof(in));
	if (err)
		return err;
	WRITE_ONCE(qp->base.number, qp->dct.number);
	mlx5_ib_user_dct_reply(&qp->base, change->udata);
	return 0;
}

int mlx5_ib_modify_dct(struct mlx5_ib_qp *qp, const struct ib_qp_change *change)
{
	if (change->mask & IB_QP_ACCESS_FLAGS)
		WRITE_ONCE(qp->access, change->attr.access_flags);
	return change->to == IB_QPS_RTR ? create(qp, change) : 0;
}

int mlx5_ib_query_dct(struct mlx5_ib_qp *qp, struct ib_qp_attr *attr)
{
	__be32 in[mlx5_words(query_dct_in)] = {};
	__be32 out[mlx5_words(query_dct_out)];
	const void *dctc = mlx5_addr(query_dct_out, out, dct_context_entry);
	int err;

	attr->state = READ_ONCE(qp->base.state);
	attr->access_flags = READ_ONCE(qp->access);
	if (attr->state != IB_QPS_RTR)
		return 0;
	mlx5_set(query_dct_in, in, dctn, READ_ONCE(qp->base.number));
	err = mlx5_cmd_execute(mlx5_ib_dev_of(&qp->base.object)->core, MLX5_CMD_OP_QUERY_DCT, in,
			       sizeof(in), out, sizeof(out));
	if (err)
		return err;
	attr->path_mtu = mlx5_get(dctc, dctc, mtu);
	attr->min_rnr_timer = mlx5_get(dctc, dctc, min_rnr_nak);
	attr->ah = (struct ib_ah_attr){
		.is_global = true,
		.port = attr->port,
		.sgid_index = mlx5_get(dctc, dctc, my_addr_index),
		.hop_limit = mlx5_get(dctc, dctc, hop_limit),
		.traffic_class = mlx5_get(dctc, dctc, tclass),
		.flow_label = mlx5_get(dctc, dctc, flow_label),
		.sl = mlx5_get(dctc, dctc, eth_prio),
	};
	return 0;
}

/* Firmware destroys a target only after this. Any other QP is left alone. */
int mlx5_ib_drain_dct(struct mlx5_ib_qp *qp)
{
	struct ib_object *object = &qp->base.object;
	int err;

	if (!qp->dct.destroy_opcode)
		return 0;
	err = mlx5_dct_drain(mlx5_ib_dev_of(object)->core, mlx5_ib_uid(object), qp->dct.number);
	return err == -ENXIO ? 0 : err;
}
