// SPDX-License-Identifier: GPL-2.0
/*
 * Page faults have an EQ of their own, on the control interrupt. A QP whose fault is lost waits
 * for ever, so an event stays in the EQ until the RDMA driver has taken it.
 */
#include <linux/cleanup.h>

#include "dev.h"
#include "workqueue.h"

#define EVENT_PAGE_FAULT 0x0c
#define SUBTYPE_RDMA 1
#define LOG_ENTRIES 12

static struct mlx5_page_fault decode(const struct mlx5_eqe *eqe)
{
	u32 last = be32_to_cpu(eqe->wqe_fault.type_queue);
	struct mlx5_page_fault fault = {
		.is_rdma = eqe->subtype == SUBTYPE_RDMA,
		.type = last >> 24,
		.queue = last & MLX5_NUMBER_MASK,
		.done = be32_to_cpu(eqe->wqe_fault.done),
		.packet_len = be16_to_cpu(eqe->wqe_fault.packet_len),
	};

	if (fault.is_rdma) {
		fault.token = fault.queue;
		fault.rkey = be32_to_cpu(eqe->rdma_fault.rkey);
		fault.length = be32_to_cpu(eqe->rdma_fault.length);
		fault.addr = get_unaligned_be64(eqe->rdma_fault.addr);
	} else {
		fault.token = be32_to_cpu(eqe->wqe_fault.token);
		fault.wqe_index = be16_to_cpu(eqe->wqe_fault.index);
	}
	return fault;
}

void mlx5_page_faults_poll(struct mlx5_core_dev *dev)
{
	struct mlx5_page_faults *faults = &dev->page_faults;
	bool refused = false;
	struct mlx5_eqe eqe;

	guard(spinlock_irqsave)(&faults->lock);
	if (!faults->take)
		return;
	for (u32 left = MLX5_EQ_BUDGET; left && !refused && mlx5_eq_peek(&faults->eq, &eqe);
	     left--) {
		struct mlx5_page_fault fault = decode(&eqe);

		refused = !faults->take(faults->data, &fault);
		faults->eq.cons_index += !refused;
	}
	/* Armed with that event still in it, the EQ would interrupt again at once. */
	mlx5_eq_update_ci(dev, &faults->eq, !refused);
	if (refused)
		queue_delayed_work(mlx5_late_wq, &faults->retry, 1);
}

static void retry(struct work_struct *work)
{
	mlx5_page_faults_poll(container_of(work, struct mlx5_core_dev, page_faults.retry.work));
}

void mlx5_page_faults_init(struct mlx5_core_dev *dev)
{
	spin_lock_init(&dev->page_faults.lock);
	INIT_DELAYED_WORK(&dev->page_faults.retry, retry);
}

/**
 * mlx5_page_faults_start() - have the card report page faults
 * @dev: a function that does not do so yet, and has no mkey that lacks pages
 * @take: gets each
 * @data: for @take
 *
 * Return: 0 or an error.
 */
int mlx5_page_faults_start(struct mlx5_core_dev *dev, mlx5_page_fault_fn *take, void *data)
{
	struct mlx5_page_faults *faults = &dev->page_faults;
	int err = mlx5_eq_create(dev, &faults->eq, LOG_ENTRIES, dev->vectors.control_msix,
				 BIT_ULL(EVENT_PAGE_FAULT));

	if (err)
		return err;
	scoped_guard(spinlock_irq, &faults->lock) {
		faults->take = take;
		faults->data = data;
	}
	mlx5_page_faults_poll(dev);
	return 0;
}
EXPORT_SYMBOL_GPL(mlx5_page_faults_start);

/**
 * mlx5_page_faults_stop() - undo mlx5_page_faults_start()
 * @dev: the function
 *
 * When this returns, no call of take() is running or will run.
 */
void mlx5_page_faults_stop(struct mlx5_core_dev *dev)
{
	struct mlx5_page_faults *faults = &dev->page_faults;

	scoped_guard(spinlock_irq, &faults->lock)
		faults->take = NULL;
	cancel_delayed_work_sync(&faults->retry);
	mlx5_eq_destroy(dev, &faults->eq);
}
EXPORT_SYMBOL_GPL(mlx5_page_faults_stop);

/**
 * mlx5_page_fault_resume() - let the QP that has met a page fault go on
 * @dev: the function
 * @fault: as it was reported
 * @failed: the pages cannot be had, so the access is an error
 *
 * Return: 0 or an error.
 */
int mlx5_page_fault_resume(struct mlx5_core_dev *dev, const struct mlx5_page_fault *fault,
			   bool failed)
{
	__be32 in[mlx5_words(page_fault_resume_in)] = {};
	void *info = mlx5_addr(page_fault_resume_in, in, page_fault_info);

	mlx5_set(trans_page_fault_info, info, error, failed);
	mlx5_set(trans_page_fault_info, info, page_fault_type, fault->type);
	mlx5_set(trans_page_fault_info, info, wq_number, fault->queue);
	mlx5_set(trans_page_fault_info, info, fault_token, fault->token);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_PAGE_FAULT_RESUME, in, sizeof(in));
}
EXPORT_SYMBOL_GPL(mlx5_page_fault_resume);
