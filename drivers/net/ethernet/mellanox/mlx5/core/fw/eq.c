// SPDX-License-Identifier: GPL-2.0
/* One event queue: making it, and taking events from it. */
#include "dev.h"
#include "fw/eq.h"

#define EQ_ARM_DOORBELL 0x40
#define EQ_UPDATE_DOORBELL 0x48
#define EQ_INDEX_MASK GENMASK(23, 0)

/* Once armed, the card interrupts as soon as it has got beyond what we report. */
static void eq_report(struct mlx5_core_dev *dev, struct mlx5_eq *eq, bool arm)
{
	iowrite32be(eq->ring.number << 24 | (eq->consumed & EQ_INDEX_MASK),
		    dev->doorbells + (arm ? EQ_ARM_DOORBELL : EQ_UPDATE_DOORBELL));
	eq->reported = eq->consumed;
	eq->armed = arm;
}

/* Handle up to MLX5_EQ_BUDGET events. Returns true if there may be more. */
bool mlx5_eq_take(struct mlx5_eq *eq, mlx5_eqe_fn *handle, void *data)
{
	for (unsigned int done = 0; done < MLX5_EQ_BUDGET; done++, eq->consumed++) {
		struct mlx5_eqe eqe, *entry = mlx5_ring_entry(&eq->ring, eq->consumed, sizeof(eqe));

		if (!mlx5_entry_is_new(READ_ONCE(entry->owner), eq->consumed, mlx5_eq_entries(eq)))
			return false;
		/* Read the event only after the bit that says it is complete. */
		dma_rmb();
		eqe = *entry;
		eq->armed = false;
		handle(data, &eqe);
	}
	return true;
}

/* This follows mlx5_eq_take(). A queue that need not interrupt seldom costs a doorbell. */
void mlx5_eq_settle(struct mlx5_core_dev *dev, struct mlx5_eq *eq, bool interrupt)
{
	if (interrupt ? !eq->armed : eq->consumed - eq->reported >= MLX5_EQ_BUDGET / 2)
		eq_report(dev, eq, interrupt);
}

/*
 * The queue gets @log_entries if the card allows that many. It is armed, so its
 * interrupt may come before the caller has listed it: poll it once after that.
 */
int mlx5_eq_create(struct mlx5_core_dev *dev, struct mlx5_eq *eq, u32 log_entries, u32 msix,
		   u64 events)
{
	__be32 in[mlx5_words(create_eq_in)] = {};
	void *context = mlx5_addr(create_eq_in, in, eq_context_entry);
	int err;

	log_entries = max(min(log_entries, mlx5_cap(&dev->info, log_max_eq_sz)), MLX5_EQ_LOG_MIN);
	mlx5_set(eqc, context, log_eq_size, log_entries);
	mlx5_set(eqc, context, uar_page, dev->uar.index);
	mlx5_set(eqc, context, intr, msix);
	mlx5_set64(create_eq_in, in, event_bitmask[0], events);

	eq->consumed = 0;
	err = mlx5_ring_create(dev, &eq->ring, sizeof(struct mlx5_eqe) << log_entries, U8_MAX,
			       MLX5_CMD_OP_CREATE_EQ, in, sizeof(in));
	if (!err)
		eq_report(dev, eq, true);
	return err;
}

void mlx5_eq_destroy(struct mlx5_core_dev *dev, struct mlx5_eq *eq)
{
	mlx5_ring_destroy(dev, &eq->ring, MLX5_CMD_OP_DESTROY_EQ);
}
