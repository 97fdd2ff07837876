// SPDX-License-Identifier: GPL-2.0
/* Ethernet receive queues: the verbs' work queues, tables of them, and what raw QPs share. */
#include <linux/slab.h>

#include "qp.h"

struct mlx5_ib_wq {
	struct ib_wq base;
	struct mlx5_ib_fw rq;
	bool delays_drop;
};

struct mlx5_ib_ind_table {
	struct ib_ind_table base;
	struct mlx5_ib_fw fw;
};

/* @attr lacks the page size and offset. @flags are MLX5_RQ_*. */
int mlx5_ib_rq_create(struct ib_object *owner, struct mlx5_ib_fw *rq, struct mlx5_wq_attr *attr,
		      u64 addr, u32 flags)
{
	struct mlx5_ib_command *cmd __free(kvfree) = NULL;
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(owner);
	struct mlx5_ib_ring ring;
	int err;

	if ((flags & MLX5_RQ_STRIP_VLAN && !mlx5_eth_cap(dev->info, vlan_cap)) ||
	    (flags & MLX5_RQ_SCATTER_FCS && !mlx5_eth_cap(dev->info, scatter_fcs)))
		return -EOPNOTSUPP;
	cmd = mlx5_ib_ring_command(owner, mlx5_bytes(create_rq_in), addr,
				   BIT_ULL(attr->log_size + attr->log_stride), &ring);
	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	attr->log_page = ring.page_shift + MLX5_IB_PAGE_SHIFT;
	attr->page_offset = ring.page_offset;
	mlx5_rq_encode(cmd->in, attr, flags, dev->q_counters);
	err = mlx5_ib_fw_create(owner, rq, MLX5_CMD_OP_CREATE_RQ, cmd->in, cmd->length);
	return err ?: mlx5_ib_listen(owner, MLX5_KIND_RQ, rq->number);
}

/* QUERY_SQ and QUERY_RQ agree in all that is used here. */
static_assert(__mlx5_bit(query_sq_out, sq_context.state) ==
	      __mlx5_bit(query_rq_out, rq_context.state));
static_assert(mlx5_bytes(query_sq_out) == mlx5_bytes(query_rq_out));

/* Of an RQ or an SQ, which the card may have moved to the error state. Or a negative error. */
int mlx5_ib_queue_state(struct mlx5_ib_dev *dev, const struct mlx5_ib_fw *queue)
{
	bool sends = queue->destroy_opcode == MLX5_CMD_OP_DESTROY_SQ;
	__be32 in[mlx5_words(query_rq_in)] = {};
	__be32 out[mlx5_words(query_rq_out)];
	int err;

	mlx5_set(query_rq_in, in, rqn, queue->number);
	err = mlx5_cmd_execute(dev->core, sends ? MLX5_CMD_OP_QUERY_SQ : MLX5_CMD_OP_QUERY_RQ, in,
			    sizeof(in), out, sizeof(out));
	return err ?: (int)mlx5_get(query_rq_out, out, rq_context.state);
}

static int set_state(struct mlx5_ib_dev *dev, const struct mlx5_ib_fw *queue,
		     enum mlx5_wq_state from, enum mlx5_wq_state to)
{
	if (queue->destroy_opcode == MLX5_CMD_OP_DESTROY_SQ)
		return mlx5_sq_set_state(dev->core, queue->number, from, to);
	return mlx5_rq_set_state(dev->core, queue->number, from, to);
}

/* Nothing happens if @queue was never made. */
int mlx5_ib_queue_move(struct mlx5_ib_dev *dev, const struct mlx5_ib_fw *queue,
		       enum mlx5_wq_state to)
{
	int from = queue->destroy_opcode ? mlx5_ib_queue_state(dev, queue) : to;
	int err;

	if (from < 0 || from == to)
		return min(from, 0);
	if (from == MLX5_WQ_ERROR && to == MLX5_WQ_READY)
		return -EINVAL;
	/* Firmware has no step from reset to error. */
	if (from == MLX5_WQ_RESET && to == MLX5_WQ_ERROR) {
		err = set_state(dev, queue, from, MLX5_WQ_READY);
		if (err)
			return err;
		from = MLX5_WQ_READY;
	}
	return set_state(dev, queue, from, to);
}

/* Make @rq ready, or keep it so, and change what @in selects. */
int mlx5_ib_rq_change(struct mlx5_ib_dev *dev, const struct mlx5_ib_fw *rq, enum mlx5_wq_state from,
		      void *in)
{
	mlx5_set(modify_rq_in, in, rqn, rq->number);
	mlx5_set(modify_rq_in, in, rq_state, from);
	mlx5_set(modify_rq_in, in, ctx.state, MLX5_WQ_READY);
	return mlx5_cmd_write(dev->core, MLX5_CMD_OP_MODIFY_RQ, in, mlx5_bytes(modify_rq_in));
}

static int read_request(struct ib_wq *wq, struct mlx5_ib_create_wq *req,
			const struct uverbs_arg *in)
{
	const u32 known = IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING | IB_UVERBS_WQ_FLAGS_SCATTER_FCS |
			  IB_UVERBS_WQ_FLAGS_DELAY_DROP;
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&wq->object);
	int err = uverbs_copy_in(req, sizeof(*req), in);

	if (err)
		return err;
	if (req->flags || req->comp_mask || wq->flags & ~known ||
	    !mlx5_cap(dev->info, eth_net_offloads))
		return -EOPNOTSUPP;
	if (wq->flags & IB_UVERBS_WQ_FLAGS_DELAY_DROP && !mlx5_delay_drop_supported(dev->core))
		return -EOPNOTSUPP;
	if (!mlx5_ib_receive_ring_is_valid(dev->info, req->rq_wqe_count, req->rq_wqe_shift))
		return -EINVAL;
	wq->max_wr = req->rq_wqe_count;
	wq->max_sge = BIT(req->rq_wqe_shift - MLX5_IB_SEGMENT_SHIFT);
	return 0;
}

int mlx5_ib_create_wq(struct ib_wq *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_wq *wq = container_of(base, struct mlx5_ib_wq, base);
	struct mlx5_ib_create_wq_resp resp = { .response_length = sizeof(u32) };
	struct mlx5_wq_attr attr = { .pd = mlx5_ib_pd_number(base->pd),
				     .cq = to_mlx5_cq(base->cq)->fw.number };
	u32 flags = (base->flags & IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING ? MLX5_RQ_STRIP_VLAN : 0) |
		    (base->flags & IB_UVERBS_WQ_FLAGS_SCATTER_FCS ? MLX5_RQ_SCATTER_FCS : 0) |
		    (base->flags & IB_UVERBS_WQ_FLAGS_DELAY_DROP ? MLX5_RQ_DELAY_DROP : 0);
	struct mlx5_ib_create_wq req;
	dma_addr_t doorbell;
	int err = read_request(base, &req, &udata->in);

	if (!err)
		err = mlx5_ib_user_index(&base->object, req.user_index, &attr.user_index);
	if (!err)
		err = mlx5_ib_pin_doorbell(&base->object, req.db_addr, &doorbell);
	if (err)
		return err;

	attr.record = doorbell;
	attr.log_size = ilog2(req.rq_wqe_count);
	attr.log_stride = req.rq_wqe_shift;
	err = mlx5_ib_rq_create(&base->object, &wq->rq, &attr, req.buf_addr, flags);
	if (!err && flags & MLX5_RQ_DELAY_DROP) {
		err = mlx5_delay_drop_get(mlx5_ib_dev_of(&base->object)->core);
		wq->delays_drop = !err;
	}
	base->number = wq->rq.number;
	return err ?: uverbs_copy_out(&udata->out, &resp, sizeof(resp));
}

/* Firmware changes the stripping of tags only in a step that ends in the ready state. */
int mlx5_ib_modify_wq(struct ib_wq *base, enum ib_wq_state state, u32 flags)
{
	static const u8 states[] = { MLX5_WQ_RESET, MLX5_WQ_READY, MLX5_WQ_ERROR };
	struct mlx5_ib_wq *wq = container_of(base, struct mlx5_ib_wq, base);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	__be32 in[mlx5_words(modify_rq_in)] = {};

	if (flags == base->flags)
		return mlx5_ib_queue_move(dev, &wq->rq, states[state]);
	if ((flags ^ base->flags) != IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING ||
	    !mlx5_eth_cap(dev->info, vlan_cap))
		return -EOPNOTSUPP;
	if (state != IB_WQS_RDY || base->state == IB_WQS_ERR)
		return -EINVAL;
	mlx5_set64(modify_rq_in, in, modify_bitmask, MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_VSD);
	mlx5_set(modify_rq_in, in, ctx.vsd, !(flags & IB_UVERBS_WQ_FLAGS_CVLAN_STRIPPING));
	return mlx5_ib_rq_change(dev, &wq->rq, states[base->state], in);
}

static int stop_wq(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_wq, base.object)->rq);
}

static void cleanup_wq(struct ib_object *object)
{
	struct mlx5_ib_wq *wq = container_of(object, struct mlx5_ib_wq, base.object);

	mlx5_ib_unlisten(object, MLX5_KIND_RQ, wq->rq.number);
	if (wq->delays_drop)
		mlx5_delay_drop_put(mlx5_ib_dev_of(object)->core);
}

const struct uverbs_object_ops mlx5_ib_wq_ops = { sizeof(struct mlx5_ib_wq), stop_wq, cleanup_wq };

int mlx5_ib_create_ind_table(struct ib_ind_table *base)
{
	struct mlx5_ib_ind_table *table = container_of(base, struct mlx5_ib_ind_table, base);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);
	u32 *numbers;
	int err;

	if (base->size > mlx5_ib_limit(dev->info, log_max_rqt_size))
		return -EINVAL;
	/* Firmware keeps the list. */
	if (uverbs_object_charge(&base->object, base->size * sizeof(*numbers)))
		return -ENOMEM;
	numbers = kvmalloc_array(base->size, sizeof(*numbers), GFP_KERNEL);
	if (!numbers)
		return -ENOMEM;
	for (u32 i = 0; i < base->size; i++)
		numbers[i] = base->wqs[i]->number;
	err = mlx5_rqt_create(dev->core, numbers, base->size, &table->fw.number);
	kvfree(numbers);
	base->number = table->fw.number;
	return mlx5_ib_fw_created(&base->object, &table->fw, MLX5_CMD_OP_CREATE_RQT, err);
}

static int stop_table(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_ind_table, base.object)->fw);
}

const struct uverbs_object_ops mlx5_ib_ind_table_ops = { sizeof(struct mlx5_ib_ind_table),
							stop_table };
