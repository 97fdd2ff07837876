// SPDX-License-Identifier: GPL-2.0
/* The completion queue of one of the netdev's work queues. */
#include <compat/dim.h>
#include <linux/noio.h>

#include "en/queue.h"

/* In MODIFY_CQ: the period and the count */
#define MODERATION_FIELDS (BIT(0) | BIT(1))

static void cq_completed(struct mlx5_cq_listener *listener)
{
	struct mlx5e_cq *cq = container_of(listener, struct mlx5e_cq, listener);

	mlx5_cq_count_event(&cq->hw);
	napi_schedule(&cq->channel->napi);
}

static void change_moderation(struct work_struct *work)
{
	struct mlx5e_cq *cq = container_of(work, struct mlx5e_cq, dim.work);
	struct dim_cq_moder profile = {};
	__be32 in[mlx5_words(modify_cq_in)] = {};

	guard(noio)();
	if (IS_ENABLED(CONFIG_DIMLIB))
		profile = cq == &cq->channel->rq.cq ?
				  net_dim_get_rx_moderation(cq->dim.mode, cq->dim.profile_ix) :
				  net_dim_get_tx_moderation(cq->dim.mode, cq->dim.profile_ix);
	mlx5_set(modify_cq_in, in, cqn, cq->hw.ring.number);
	mlx5_set(modify_cq_in, in,
		 modify_field_select_resize_field_select.modify_field_select.modify_field_select,
		 MODERATION_FIELDS);
	mlx5_set(modify_cq_in, in, cq_context.cq_period, profile.usec);
	mlx5_set(modify_cq_in, in, cq_context.cq_max_count, profile.pkts);
	mlx5_cmd_write(cq->channel->dev, MLX5_CMD_OP_MODIFY_CQ, in, sizeof(in));
	cq->dim.state = DIM_START_MEASURE;
}

/* At the end of a NAPI poll, with the totals of the CQ's work queue */
void mlx5e_cq_adapt(struct mlx5e_cq *cq, const u64_stats_t *packets, const u64_stats_t *bytes)
{
	struct dim_sample sample = {};

	if (!IS_ENABLED(CONFIG_DIMLIB) || !cq->adaptive)
		return;
	dim_update_sample(READ_ONCE(cq->hw.events), u64_stats_read(packets), u64_stats_read(bytes),
			  &sample);
	compat_net_dim(&cq->dim, &sample);
}

static int create_in_firmware(struct mlx5e_cq *cq, u32 entries,
			      const struct mlx5e_moderation *moderation)
{
	__be32 in[mlx5_words(create_cq_in)] = {};
	void *context = mlx5_addr(create_cq_in, in, cq_context);
	struct mlx5_core_dev *dev = cq->channel->dev;

	mlx5_set(cqc, context, log_cq_size, ilog2(entries));
	mlx5_set(cqc, context, uar_page, dev->uar.index);
	mlx5_set(cqc, context, c_eqn_or_apu_element, cq->eq);
	mlx5_set(cqc, context, cq_period, moderation->usecs);
	mlx5_set(cqc, context, cq_max_count, moderation->frames);
	mlx5_set64(cqc, context, dbr_addr, mlx5e_db_record_dma(cq->channel, cq->hw.record));
	return mlx5_ring_create(dev, &cq->hw.ring, entries * sizeof(struct mlx5_cqe),
				MLX5_CQE_UNUSED, MLX5_CMD_OP_CREATE_CQ, in, sizeof(in));
}

/* The queue raises no event until it is first armed. */
int mlx5e_cq_open(struct mlx5e_channel *channel, struct mlx5e_cq *cq, u32 entries,
		  const struct mlx5e_moderation *moderation)
{
	struct mlx5_core_dev *dev = channel->dev;
	int err = mlx5_vector_get_eq(dev, channel->index, &cq->eq);

	if (err)
		return err;
	cq->channel = channel;
	cq->hw.uar = dev->doorbells;
	cq->adaptive = moderation->adaptive;
	cq->dim.mode = DIM_CQ_PERIOD_MODE_START_FROM_EQE;
	INIT_WORK(&cq->dim.work, change_moderation);
	err = create_in_firmware(cq, entries, moderation);
	if (err)
		goto put_eq;

	cq->listener = (struct mlx5_cq_listener){ cq->hw.ring.number, channel->index,
						  cq_completed };
	err = mlx5_cq_listen(dev, &cq->listener);
	if (!err)
		return 0;

	mlx5_ring_destroy(dev, &cq->hw.ring, MLX5_CMD_OP_DESTROY_CQ);
put_eq:
	mlx5_vector_put_eq(dev, channel->index, cq->eq);
	return err;
}

void mlx5e_cq_close(struct mlx5e_cq *cq)
{
	struct mlx5_core_dev *dev = cq->channel->dev;

	if (cq->adaptive)
		cancel_work_sync(&cq->dim.work);
	mlx5_cq_unlisten(dev, &cq->listener);
	mlx5_ring_destroy(dev, &cq->hw.ring, MLX5_CMD_OP_DESTROY_CQ);
	mlx5_vector_put_eq(dev, cq->listener.vector, cq->eq);
}
