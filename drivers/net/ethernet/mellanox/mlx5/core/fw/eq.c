// SPDX-License-Identifier: GPL-2.0
/* One event queue: making it, and taking events from it. */
#include "dev.h"
#include "fw/eq.h"

#define EQ_ARM_DOORBELL 0x40
#define EQ_UPDATE_DOORBELL 0x48
#define EQ_INDEX_MASK GENMASK(23, 0)

/* Report the consumer index. An armed EQ interrupts as soon as it has an event beyond that. */
static void ring_doorbell(struct mlx5_core_dev *dev, struct mlx5_eq *eq, bool arm)
{
	iowrite32be(eq->ring.number << 24 | (eq->cons_index & EQ_INDEX_MASK),
		    dev->doorbells + (arm ? EQ_ARM_DOORBELL : EQ_UPDATE_DOORBELL));
	eq->reported_index = eq->cons_index;
	eq->armed = arm;
}

/* Copy the next event, if there is one. It stays the next until cons_index moves on. */
bool mlx5_eq_peek(struct mlx5_eq *eq, struct mlx5_eqe *eqe)
{
	const struct mlx5_eqe *entry = mlx5_ring_entry(&eq->ring, eq->cons_index, sizeof(*entry));

	if (!mlx5_entry_is_new(READ_ONCE(entry->owner), eq->cons_index, mlx5_eq_entries(eq)))
		return false;
	/* Read the event only after the bit that says it is complete. */
	dma_rmb();
	*eqe = *entry;
	eq->armed = false;
	return true;
}

/* Handle up to MLX5_EQ_BUDGET events. Returns true if there may be more. */
bool mlx5_eq_poll(struct mlx5_eq *eq, mlx5_eqe_fn *handle, void *data)
{
	struct mlx5_eqe eqe;

	for (unsigned int done = 0; done < MLX5_EQ_BUDGET; done++, eq->cons_index++) {
		if (!mlx5_eq_peek(eq, &eqe))
			return false;
		handle(data, &eqe);
	}
	return true;
}

/*
 * Call this after mlx5_eq_poll(). With @arm, it makes sure that the next event interrupts.
 * Without, it saves doorbells by reporting the consumer index only now and then.
 */
void mlx5_eq_update_ci(struct mlx5_core_dev *dev, struct mlx5_eq *eq, bool arm)
{
	if (arm && !eq->armed)
		ring_doorbell(dev, eq, true);
	else if (!arm && eq->cons_index - eq->reported_index >= MLX5_EQ_BUDGET / 2)
		ring_doorbell(dev, eq, false);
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
	/* A queue with no events of its own is for the completions of anyone's CQs. */
	mlx5_cmd_set_uid(in, events ? MLX5_UID_KERNEL : mlx5_shared_uid(&dev->info));
	mlx5_set(eqc, context, log_eq_size, log_entries);
	mlx5_set(eqc, context, uar_page, dev->uar.index);
	mlx5_set(eqc, context, intr, msix);
	mlx5_set64(create_eq_in, in, event_bitmask[0], events);

	eq->cons_index = 0;
	err = mlx5_ring_create(dev, &eq->ring, sizeof(struct mlx5_eqe) << log_entries, U8_MAX,
			       MLX5_CMD_OP_CREATE_EQ, in, sizeof(in));
	if (!err)
		ring_doorbell(dev, eq, true);
	return err;
}

void mlx5_eq_destroy(struct mlx5_core_dev *dev, struct mlx5_eq *eq)
{
	mlx5_ring_destroy(dev, &eq->ring, MLX5_CMD_OP_DESTROY_EQ);
}
