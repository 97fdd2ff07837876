// SPDX-License-Identifier: GPL-2.0
/* Moving queue pairs between states, and reading them back. */
#include "datapath/datapath.h"
#include "pacing.h"
#include "qp.h"
#include "user/user.h"

/* Ask for an acknowledgment at least every 256 packets. */
#define LOG_ACK_INTERVAL 8
#define LOG_MAX_DATAGRAM 12
#define LOG_MAD_SIZE 8

/* A command says which of the fields that it need not carry are there. */
enum {
	OPTION_READ = BIT(1),
	OPTION_ATOMIC = BIT(2),
	OPTION_WRITE = BIT(3),
	OPTION_PKEY = BIT(4),
	OPTION_QKEY = BIT(5),
	OPTION_RNR_TIMER = BIT(6),
	OPTION_MIGRATION = BIT(10),
	OPTION_PORT = BIT(16),
	OPTION_COUNTER_SET = BIT(25),
};

static u16 opcode_for(enum ib_qp_state from, enum ib_qp_state to)
{
	switch (to) {
	case IB_QPS_INIT:
		return from == IB_QPS_RESET ? MLX5_CMD_OP_RST2INIT_QP : MLX5_CMD_OP_INIT2INIT_QP;
	case IB_QPS_RTR:
		return MLX5_CMD_OP_INIT2RTR_QP;
	case IB_QPS_RTS:
		if (from == IB_QPS_SQE)
			return MLX5_CMD_OP_SQERR2RTS_QP;
		return from == IB_QPS_RTR ? MLX5_CMD_OP_RTR2RTS_QP : MLX5_CMD_OP_RTS2RTS_QP;
	case IB_QPS_ERR:
		return MLX5_CMD_OP_2ERR_QP;
	default:
		return MLX5_CMD_OP_2RST_QP;
	}
}

static u32 options_for(const struct ib_qp *qp, const struct ib_qp_change *change)
{
	u32 mask = change->mask, options = 0;

	if (qp->state == IB_QPS_RESET)
		return 0;
	if (mask & (IB_QP_ACCESS_FLAGS | IB_QP_MAX_DEST_RD_ATOMIC))
		options |= OPTION_WRITE | (qp->type == IB_QPT_UC ? 0 : OPTION_READ | OPTION_ATOMIC);
	if (mask & IB_QP_MIN_RNR_TIMER && change->to == IB_QPS_RTS)
		options |= OPTION_RNR_TIMER;
	if (mask & IB_QP_PKEY_INDEX)
		options |= OPTION_PKEY;
	if (mask & IB_QP_QKEY)
		options |= OPTION_QKEY;
	if (mask & IB_QP_PATH_MIG_STATE)
		options |= OPTION_MIGRATION;
	if (mask & IB_QP_PORT)
		options |= OPTION_PORT;
	return options;
}

/* The card cannot be told that it may serve no reads at once, only that it may serve none. */
static void encode_rights(void *qpc, const struct ib_qp *qp, u32 access, u32 depth)
{
	mlx5_set(qpc, qpc, rwe, !!(access & IB_ACCESS_REMOTE_WRITE));
	if (!depth)
		return;
	mlx5_set(qpc, qpc, log_rra_max, order_base_2(depth));
	mlx5_set(qpc, qpc, rre, !!(access & IB_ACCESS_REMOTE_READ));
	if (access & IB_ACCESS_REMOTE_ATOMIC && qp->object.ibdev->attr.limits.has_atomics) {
		mlx5_set(qpc, qpc, rae, 1);
		mlx5_set(qpc, qpc, atomic_mode, mlx5_ib_atomic_mode(qp));
	}
}

static void encode_attributes(void *qpc, const struct ib_qp *qp, const struct ib_qp_change *change)
{
	const struct ib_qp_attr *attr = &change->attr;
	void *ads = mlx5_addr(qpc, qpc, primary_address_path);
	u32 mask = change->mask;

	mlx5_set(qpc, qpc, log_ack_req_freq, LOG_ACK_INTERVAL);
	mlx5_set(ads, ads, vhca_port_num, mask & IB_QP_PORT ? attr->port : qp->port);
	mlx5_set(ads, ads, pkey_index, mask & IB_QP_PKEY_INDEX ? attr->pkey_index : qp->pkey_index);
	if (ib_qp_is_for_mads(qp)) {
		mlx5_set(qpc, qpc, mtu, MLX5_QPC_MTU_256_BYTES);
		mlx5_set(qpc, qpc, log_msg_max, LOG_MAD_SIZE);
	} else if (qp->type == IB_QPT_UD || qp->type == IB_QPT_DRIVER) {
		mlx5_set(qpc, qpc, mtu, MLX5_QPC_MTU_4K_BYTES);
		mlx5_set(qpc, qpc, log_msg_max, LOG_MAX_DATAGRAM);
	}
	if (mask & IB_QP_PATH_MTU) {
		mlx5_set(qpc, qpc, mtu, attr->path_mtu);
		mlx5_set(qpc, qpc, log_msg_max, ilog2(qp->object.ibdev->attr.max_message));
	}
	/* These come all together. */
	if (mask & IB_QP_AV) {
		mlx5_ib_encode_path(ads, qp, change);
		mlx5_set(qpc, qpc, remote_qpn, attr->dest_qpn);
		mlx5_set(qpc, qpc, next_rcv_psn, attr->rq_psn);
	}
	/* So do these. */
	if (mask & IB_QP_MAX_QP_RD_ATOMIC) {
		mlx5_set(qpc, qpc, log_sra_max, order_base_2(attr->max_rd_atomic));
		mlx5_set(qpc, qpc, retry_count, attr->retry_cnt);
		mlx5_set(qpc, qpc, rnr_retry, attr->rnr_retry);
	}
	if (mask & IB_QP_TIMEOUT)
		mlx5_set(ads, ads, ack_timeout, attr->timeout);
	if (mask & IB_QP_SQ_PSN)
		mlx5_set(qpc, qpc, next_send_psn, attr->sq_psn);
	if (mask & IB_QP_MIN_RNR_TIMER)
		mlx5_set(qpc, qpc, min_rnr_nak, attr->min_rnr_timer);
	if (mask & IB_QP_QKEY)
		mlx5_set(qpc, qpc, q_key, attr->qkey);
}

/* All the commands that carry a context have RST2INIT's layout. */
static int send_context(struct mlx5_ib_qp *qp, u16 opcode, const struct ib_qp_change *change)
{
	const struct ib_qp_attr *attr = &change->attr;
	u32 depth = change->mask & IB_QP_MAX_DEST_RD_ATOMIC ? attr->max_dest_rd_atomic :
							      qp->responder_depth;
	u32 access = change->mask & IB_QP_ACCESS_FLAGS ? attr->access_flags : qp->access;
	__be32 in[mlx5_words(rst2init_qp_in)] = {};
	void *qpc = mlx5_addr(rst2init_qp_in, in, qpc);
	int err;

	if (qp->base.state == IB_QPS_RESET) {
		depth = 0;
		mlx5_set(qpc, qpc, rlky, !qp->base.object.is_user);
		mlx5_set(qpc, qpc, deth_sqpn,
			 qp->base.flags & IB_QP_CREATE_SOURCE_QP1 ? IB_QP1 : 0);
		mlx5_set(qpc, qpc, lag_tx_port_affinity, qp->lag_port);
		mlx5_set(qpc, qpc, counter_set_id, qp->counter_set);
		mlx5_set64(qpc, qpc, dbr_addr, qp->record);
	}
	mlx5_set(rst2init_qp_in, in, qpn, qp->fw.number);
	mlx5_set(rst2init_qp_in, in, opt_param_mask, options_for(&qp->base, change));
	mlx5_ib_encode_identity(qpc, qp);
	encode_attributes(qpc, &qp->base, change);
	encode_rights(qpc, &qp->base, access, depth);
	err = mlx5_ib_write(&qp->base.object, opcode, in, sizeof(in));
	if (!err) {
		WRITE_ONCE(qp->access, access);
		WRITE_ONCE(qp->responder_depth, depth);
	}
	return err;
}

static int change_state(struct mlx5_ib_qp *qp, const struct ib_qp_change *change)
{
	struct ib_qp *base = &qp->base;
	u16 opcode = opcode_for(base->state, change->to);
	struct mlx5_ib_pace pace = {};
	int err = change->udata ? mlx5_ib_user_modify_qp(base, change, &pace) : 0;

	if (err)
		return err;
	if (base->type == IB_QPT_RAW_PACKET)
		return mlx5_ib_modify_raw_qp(qp, change, &pace);
	if (base->type == IB_QPT_DCT)
		return mlx5_ib_modify_dct(qp, change);
	if (change->to != IB_QPS_RESET && change->to != IB_QPS_ERR)
		return send_context(qp, opcode, change);

	err = mlx5_cmd_simple_as(mlx5_ib_dev_of(&base->object)->core, mlx5_ib_uid(&base->object),
				 opcode, base->number);
	/* After a reset, both rings start again from their first entry. */
	if (!err && change->to == IB_QPS_RESET && qp->kernel)
		memset(qp->kernel->record, 0, sizeof(*qp->kernel->record));
	return err;
}

/* The card must have the QP in RTS. */
static int count_in(struct mlx5_ib_qp *qp, u8 counter_set)
{
	__be32 in[mlx5_words(rts2rts_qp_in)] = {};
	int err;

	if (qp->base.type == IB_QPT_RAW_PACKET) {
		err = mlx5_ib_raw_qp_count_in(qp, counter_set);
	} else {
		mlx5_set(rts2rts_qp_in, in, qpn, qp->fw.number);
		mlx5_set(rts2rts_qp_in, in, opt_param_mask, OPTION_COUNTER_SET);
		mlx5_set(rts2rts_qp_in, in, qpc.counter_set_id, counter_set);
		err = mlx5_ib_write(&qp->base.object, MLX5_CMD_OP_RTS2RTS_QP, in, sizeof(in));
	}
	if (!err)
		qp->active_counter_set = counter_set;
	return err;
}

int mlx5_ib_modify_qp(struct ib_qp *base, const struct ib_qp_change *change)
{
	struct mlx5_ib_qp *qp = to_mlx5_qp(base);
	int err = change_state(qp, change);

	if (err)
		return err;
	if (base->state == IB_QPS_RESET)
		qp->active_counter_set = qp->counter_set;
	/* The owner's change stands. If this fails, the QP goes on counting with the port. */
	if (change->to == IB_QPS_RTS && qp->active_counter_set != qp->counter_set)
		count_in(qp, qp->counter_set);
	return 0;
}

static int rebind(struct mlx5_ib_qp *qp, u8 counter_set)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	struct ib_qp_attr now = {};
	int err;

	if (qp->base.type != IB_QPT_RAW_PACKET && !mlx5_cap(dev->info, rts2rts_qp_counters_set_id))
		return -EOPNOTSUPP;
	err = mlx5_ib_query_qp(&qp->base, &now);
	if (err)
		return err;
	if (now.state == IB_QPS_RTS)
		return count_in(qp, counter_set);
	/* Joining a set can wait until RTS. Leaving one cannot, since the set may then be freed. */
	return qp->active_counter_set == dev->q_counters ? 0 : -EBUSY;
}

/* Firmware takes a counter set when a QP leaves RESET, and while it is in RTS. */
int mlx5_ib_bind_counters(struct ib_qp *base, const struct ib_counter_set *set)
{
	u8 counter_set = set ? set->handle : mlx5_ib_dev_of(&base->object)->q_counters;
	struct mlx5_ib_qp *qp = to_mlx5_qp(base);
	int err;

	if (base->ind_table || base->type == IB_QPT_DCT)
		return -EOPNOTSUPP;
	if (base->object.broken)
		return -EIO;
	err = base->state == IB_QPS_RESET ? 0 : rebind(qp, counter_set);
	if (!err)
		qp->counter_set = counter_set;
	return err;
}

static enum ib_qp_state decode_state(u32 state)
{
	switch (state) {
	case MLX5_QPC_STATE_RST:
		return IB_QPS_RESET;
	case MLX5_QPC_STATE_INIT:
		return IB_QPS_INIT;
	case MLX5_QPC_STATE_RTR:
		return IB_QPS_RTR;
	case MLX5_QPC_STATE_RTS:
		return IB_QPS_RTS;
	case MLX5_QPC_STATE_SQER:
		return IB_QPS_SQE;
	default:
		return IB_QPS_ERR;
	}
}

int mlx5_ib_query_qp(struct ib_qp *base, struct ib_qp_attr *attr)
{
	struct mlx5_ib_qp *qp = to_mlx5_qp(base);
	__be32 in[mlx5_words(query_qp_in)] = {};
	__be32 out[mlx5_words(query_qp_out)];
	const void *qpc = mlx5_addr(query_qp_out, out, qpc);
	int err;

	if (base->type == IB_QPT_RAW_PACKET)
		return mlx5_ib_query_raw_qp(qp, attr);
	if (base->type == IB_QPT_DCT)
		return mlx5_ib_query_dct(qp, attr);
	mlx5_set(query_qp_in, in, qpn, qp->fw.number);
	err = mlx5_cmd_execute(mlx5_ib_dev_of(&base->object)->core, MLX5_CMD_OP_QUERY_QP, in,
			       sizeof(in), out, sizeof(out));
	if (err)
		return err;

	attr->state = decode_state(mlx5_get(qpc, qpc, state));
	attr->access_flags = READ_ONCE(qp->access);
	attr->qkey = mlx5_get(qpc, qpc, q_key);
	attr->sq_psn = mlx5_get(qpc, qpc, next_send_psn);
	attr->rq_psn = mlx5_get(qpc, qpc, next_rcv_psn);
	attr->dest_qpn = mlx5_get(qpc, qpc, remote_qpn);
	attr->path_mtu = mlx5_get(qpc, qpc, mtu);
	attr->max_rd_atomic = BIT(mlx5_get(qpc, qpc, log_sra_max));
	if (READ_ONCE(qp->responder_depth))
		attr->max_dest_rd_atomic = BIT(mlx5_get(qpc, qpc, log_rra_max));
	attr->min_rnr_timer = mlx5_get(qpc, qpc, min_rnr_nak);
	attr->retry_cnt = mlx5_get(qpc, qpc, retry_count);
	attr->rnr_retry = mlx5_get(qpc, qpc, rnr_retry);
	attr->timeout = mlx5_get(qpc, qpc, primary_address_path.ack_timeout);
	if (READ_ONCE(base->sgid))
		mlx5_ib_decode_path(mlx5_addr(qpc, qpc, primary_address_path),
				    base->object.ibdev->attr.is_infiniband, &attr->ah);
	return 0;
}
