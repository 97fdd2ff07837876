// SPDX-License-Identifier: GPL-2.0
/*
 * Raw packet QPs. Firmware has no such thing: one is an Ethernet send queue with
 * its TIS, and a receive queue with the TIR that flows lead to. Either may be
 * missing. A QP with receive side scaling is only a TIR, over a table of queues.
 */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "qp.h"

#define HASH_IPV4 (MLX5_RX_HASH_SRC_IPV4 | MLX5_RX_HASH_DST_IPV4)
#define HASH_IPV6 (MLX5_RX_HASH_SRC_IPV6 | MLX5_RX_HASH_DST_IPV6)
#define HASH_TCP (MLX5_RX_HASH_SRC_PORT_TCP | MLX5_RX_HASH_DST_PORT_TCP)
#define HASH_UDP (MLX5_RX_HASH_SRC_PORT_UDP | MLX5_RX_HASH_DST_PORT_UDP)
#define HASH_FIELDS (HASH_IPV4 | HASH_IPV6 | HASH_TCP | HASH_UDP)

/* A QP that only hashes has no queue to name it, so it takes a number that none can have. */
#define RSS_QP_NUMBERS BIT(24)

void mlx5_ib_describe_raw(struct mlx5_ib_dev *dev, struct ib_uverbs_ex_query_device_resp *resp,
			  struct mlx5_ib_query_device_resp *own)
{
	const struct mlx5_info *info = dev->info;

	if (!mlx5_cap(info, eth_net_offloads))
		return;
	if (mlx5_eth_cap(info, vlan_cap))
		resp->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_CVLAN_STRIPPING;
	if (mlx5_eth_cap(info, scatter_fcs))
		resp->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_SCATTER_FCS;
	if (mlx5_eth_cap(info, csum_cap))
		resp->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_IP_CSUM;
	if (mlx5_delay_drop_supported(dev->core))
		resp->raw_packet_caps |= IB_UVERBS_RAW_PACKET_CAP_DELAY_DROP;
	if (mlx5_eth_cap(info, max_lso_cap)) {
		own->tso_caps.max_tso = 1U << mlx5_eth_cap(info, max_lso_cap);
		own->tso_caps.supported_qpts = BIT(IB_UVERBS_QPT_RAW_PACKET);
	}

	resp->max_wq_type_rq = mlx5_ib_limit(info, log_max_rq);
	resp->rss_caps.supported_qpts = BIT(IB_UVERBS_QPT_RAW_PACKET);
	resp->rss_caps.max_rwq_indirection_tables = mlx5_ib_limit(info, log_max_rqt);
	resp->rss_caps.max_rwq_indirection_table_size = mlx5_ib_limit(info, log_max_rqt_size);
	own->rss_caps.rx_hash_function = MLX5_RX_HASH_FUNC_TOEPLITZ;
	own->rss_caps.rx_hash_fields_mask = HASH_FIELDS;
}

/* Frames do not loop back within a domain, so each context has one, from its first raw QP on. */
static int get_domain(struct ib_object *qp, u32 *number)
{
	struct mlx5_ib_context *context = mlx5_ib_context_of(qp);
	struct mlx5_ib_fw *domain = &context->transport_domain;
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(qp);
	int err = 0;

	if (!mlx5_cap(dev->info, eth_net_offloads))
		return -EOPNOTSUPP;
	guard(mutex)(&context->domain_lock);
	if (!domain->destroy_opcode) {
		err = mlx5_transport_domain_alloc(dev->core, &domain->number);
		mlx5_ib_fw_created(&context->object, domain, MLX5_CMD_OP_ALLOC_TRANSPORT_DOMAIN,
				   err);
	}
	*number = domain->number;
	return err;
}

/* Despite their names, the bits of self_lb_block let a domain's own frames through. */
static int allow_loopback(struct mlx5_ib_qp *qp, u32 flags)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	__be32 in[mlx5_words(modify_tir_in)] = {};
	u32 allowed = 0;

	if (flags & MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_UC)
		allowed |= MLX5_TIRC_SELF_LB_BLOCK_BLOCK_UNICAST;
	if (flags & MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_MC)
		allowed |= MLX5_TIRC_SELF_LB_BLOCK_BLOCK_MULTICAST;
	if (!allowed)
		return 0;
	if (!mlx5_eth_cap(dev->info, self_lb_en_modifiable))
		return -EOPNOTSUPP;
	mlx5_set(modify_tir_in, in, tirn, qp->tir.number);
	mlx5_set(modify_tir_in, in, bitmask.self_lb_en, 1);
	mlx5_set(modify_tir_in, in, ctx.self_lb_block, allowed);
	return mlx5_cmd_write(dev->core, MLX5_CMD_OP_MODIFY_TIR, in, sizeof(in));
}

/* @cmd and @ring are from mlx5_ib_ring_command(). */
static int create_send_side(struct mlx5_ib_qp *qp, const struct mlx5_ib_create_qp *req,
			    struct mlx5_wq_attr attr, u32 domain, struct mlx5_ib_command *cmd,
			    const struct mlx5_ib_ring *ring)
{
	struct ib_object *object = &qp->base.object;
	int err;

	err = mlx5_tis_create(mlx5_ib_dev_of(object)->core, domain, qp->lag_port, false,
			      &qp->tis.number);
	if (mlx5_ib_fw_created(object, &qp->tis, MLX5_CMD_OP_CREATE_TIS, err))
		return err;

	attr.cq = to_mlx5_cq(qp->base.send_cq)->fw.number;
	attr.log_size = ilog2(req->sq_wqe_count);
	attr.log_stride = MLX5_IB_BLOCK_SHIFT;
	attr.log_page = ring->page_shift + MLX5_IB_PAGE_SHIFT;
	attr.page_offset = ring->page_offset;
	mlx5_sq_encode(cmd->in, &attr, req->bfreg_index, qp->tis.number);
	err = mlx5_ib_fw_create(object, &qp->sq, MLX5_CMD_OP_CREATE_SQ, cmd->in, cmd->length);
	return err ?: mlx5_ib_listen(object, MLX5_KIND_SQ, qp->sq.number);
}

static int create_receive_side(struct mlx5_ib_qp *qp, const struct mlx5_ib_create_qp *req,
			       struct mlx5_wq_attr attr, u32 domain)
{
	u32 flags = (qp->base.flags & IB_UVERBS_QP_CREATE_CVLAN_STRIPPING ? MLX5_RQ_STRIP_VLAN :
									    0) |
		    (qp->base.flags & IB_UVERBS_QP_CREATE_SCATTER_FCS ? MLX5_RQ_SCATTER_FCS : 0);
	struct ib_object *object = &qp->base.object;
	int err;

	attr.cq = to_mlx5_cq(qp->base.recv_cq)->fw.number;
	attr.log_size = ilog2(req->rq_wqe_count);
	attr.log_stride = req->rq_wqe_shift;
	err = mlx5_ib_rq_create(object, &qp->rq, &attr, req->buf_addr, flags);
	if (err)
		return err;
	err = mlx5_tir_create(mlx5_ib_dev_of(object)->core, domain, qp->rq.number, &qp->tir.number);
	err = mlx5_ib_fw_created(object, &qp->tir, MLX5_CMD_OP_CREATE_TIR, err);
	return err ?: allow_loopback(qp, req->flags);
}

int mlx5_ib_create_raw_qp(struct mlx5_ib_qp *qp, const struct mlx5_ib_create_qp *req)
{
	struct mlx5_wq_attr attr = { .pd = mlx5_ib_pd_number(qp->base.pd), .record = qp->doorbell };
	struct mlx5_ib_command *cmd __free(kvfree) = NULL;
	struct mlx5_ib_ring ring;
	u32 domain;
	int err;

	if (qp->base.srq)
		return -EOPNOTSUPP;
	if (!req->sq_wqe_count && !req->rq_wqe_count)
		return -EINVAL;
	/* Pinning may start the verb again, so pin both rings before making either queue. */
	cmd = mlx5_ib_ring_command(&qp->base.object, mlx5_bytes(create_sq_in), req->sq_buf_addr,
				   (u64)req->sq_wqe_count << MLX5_IB_BLOCK_SHIFT, &ring);
	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	err = mlx5_ib_user_index(&qp->base.object, req->uidx, &attr.user_index);
	if (!err)
		err = get_domain(&qp->base.object, &domain);
	if (!err && req->rq_wqe_count)
		err = create_receive_side(qp, req, attr, domain);
	if (!err && req->sq_wqe_count)
		err = create_send_side(qp, req, attr, domain, cmd, &ring);
	/* libmlx5 rings the send doorbell with this. */
	qp->base.number = req->sq_wqe_count ? qp->sq.number : qp->rq.number;
	return err;
}

/* One hash covers one kind of address and one kind of port. */
static int decode_hash(const struct mlx5_ib_create_qp_rss *req, u32 table_size,
		       struct mlx5_rss *rss)
{
	u64 mask = req->rx_hash_fields_mask;

	if (req->comp_mask || req->flags & ~(MLX5_QP_FLAG_SCATTER_CQE | MLX5_IB_LOOPBACK_FLAGS) ||
	    mask & ~HASH_FIELDS || req->rx_hash_function != MLX5_RX_HASH_FUNC_TOEPLITZ)
		return -EOPNOTSUPP;
	if (req->rx_key_len != MLX5_RSS_KEY_SIZE || (!mask && table_size > 1) ||
	    (mask & HASH_IPV4 && mask & HASH_IPV6) || (mask & HASH_TCP && mask & HASH_UDP))
		return -EINVAL;

	*rss = (struct mlx5_rss){ .key = req->rx_hash_key,
				  .ipv6 = mask & HASH_IPV6,
				  .udp = mask & HASH_UDP };
	if (mask & (MLX5_RX_HASH_SRC_IPV4 | MLX5_RX_HASH_SRC_IPV6))
		rss->fields |= MLX5_HASH_SRC_IP;
	if (mask & (MLX5_RX_HASH_DST_IPV4 | MLX5_RX_HASH_DST_IPV6))
		rss->fields |= MLX5_HASH_DST_IP;
	if (mask & (MLX5_RX_HASH_SRC_PORT_TCP | MLX5_RX_HASH_SRC_PORT_UDP))
		rss->fields |= MLX5_HASH_SRC_PORT;
	if (mask & (MLX5_RX_HASH_DST_PORT_TCP | MLX5_RX_HASH_DST_PORT_UDP))
		rss->fields |= MLX5_HASH_DST_PORT;
	return 0;
}

int mlx5_ib_create_rss_qp(struct mlx5_ib_qp *qp, const struct uverbs_arg *in)
{
	const struct ib_ind_table *table = qp->base.table;
	struct ib_object *object = &qp->base.object;
	struct mlx5_ib_create_qp_rss req;
	struct mlx5_rss rss;
	u32 domain;
	int err = uverbs_copy_in(&req, sizeof(req), in) ?: decode_hash(&req, table->size, &rss);

	if (!err)
		err = get_domain(object, &domain);
	if (err)
		return err;
	err = mlx5_tir_create_rss(mlx5_ib_dev_of(object)->core, domain, table->number, &rss,
				  &qp->tir.number);
	qp->base.number = RSS_QP_NUMBERS | qp->tir.number;
	err = mlx5_ib_fw_created(object, &qp->tir, MLX5_CMD_OP_CREATE_TIR, err);
	return err ?: allow_loopback(qp, req.flags);
}

/* Firmware changes this only in a step that ends in the ready state. */
int mlx5_ib_raw_qp_count_in(struct mlx5_ib_qp *qp, u8 counter_set)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	__be32 in[mlx5_words(modify_rq_in)] = {};

	if (!qp->rq.destroy_opcode)
		return 0;
	if (mlx5_cap(dev->info, modify_rq_counter_set_id)) {
		mlx5_set64(modify_rq_in, in, modify_bitmask,
			   MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_RQ_COUNTER_SET_ID);
		mlx5_set(modify_rq_in, in, ctx.counter_set_id, counter_set);
	}
	return mlx5_ib_rq_change(dev, &qp->rq,
				 qp->base.state == IB_QPS_RESET ? MLX5_WQ_RESET : MLX5_WQ_READY,
				 in);
}

/* It receives from INIT on, and sends in RTS. */
int mlx5_ib_modify_raw_qp(struct mlx5_ib_qp *qp, enum ib_qp_state to)
{
	enum mlx5_wq_state both = to == IB_QPS_RESET ? MLX5_WQ_RESET : MLX5_WQ_ERROR;
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);

	switch (to) {
	case IB_QPS_INIT:
		return qp->base.state == to ? 0 : mlx5_ib_raw_qp_count_in(qp, qp->counter_set);
	case IB_QPS_RTR:
		return 0;
	case IB_QPS_RTS:
		return mlx5_ib_queue_move(dev, &qp->sq, MLX5_WQ_READY);
	default:
		return mlx5_ib_queue_move(dev, &qp->rq, both) ?:
			       mlx5_ib_queue_move(dev, &qp->sq, both);
	}
}

int mlx5_ib_query_raw_qp(struct mlx5_ib_qp *qp, struct ib_uverbs_query_qp_resp *resp)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&qp->base.object);
	int sq = qp->sq.destroy_opcode ? mlx5_ib_queue_state(dev, &qp->sq) : MLX5_WQ_RESET;
	int rq = qp->rq.destroy_opcode ? mlx5_ib_queue_state(dev, &qp->rq) : MLX5_WQ_RESET;

	resp->qp_state = READ_ONCE(qp->base.state);
	if (rq == MLX5_WQ_ERROR)
		resp->qp_state = IB_QPS_ERR;
	else if (sq == MLX5_WQ_ERROR && resp->qp_state == IB_QPS_RTS)
		resp->qp_state = IB_QPS_SQE;
	return min3(sq, rq, 0);
}
