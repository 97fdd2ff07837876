// SPDX-License-Identifier: GPL-2.0
/* Answering the card's page faults. Each is a job, which may outlive the device. */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "odp/odp.h"

/* The card needs only its next packet's pages. More of the message saves it further faults. */
#define RDMA_AHEAD SZ_4M
#define RECEIVE_AHEAD SZ_256K /* of a buffer that may be far longer than its message */

#define MAX_DEPTH 4
#define MAX_LISTED SZ_64K
#define ANY_PD U32_MAX

struct fault_job {
	struct mlx5_ib_job job;
	struct mlx5_ib_dev *dev;
	struct mlx5_page_fault fault;
};

/* One try at a fault. @met_region says that it has found pages that can be absent at all. */
struct attempt {
	struct fault_job *owner;
	bool met_region;
	struct mlx5_ib_buffers buffers;
};

/* The key's context and its first @count entries, for kvfree() */
static void *query_key(struct mlx5_ib_dev *dev, u32 key, u32 count)
{
	size_t size = __mlx5_bit(query_mkey_out, bsf0_klm0_pas_mtt0_1) / 8 +
		      max(count, 2U) * sizeof(struct mlx5_data_seg);
	void *out __free(kvfree) = kvzalloc(size, GFP_KERNEL);
	__be32 in[mlx5_words(query_mkey_in)] = {};
	int err;

	if (!out)
		return ERR_PTR(-ENOMEM);
	mlx5_set(query_mkey_in, in, mkey_index, key >> 8);
	guard(rwsem_read)(&dev->paging.command_lock);
	if (dev->paging.is_gone)
		return ERR_PTR(-ENXIO);
	err = mlx5_cmd_execute_quietly(dev->core, MLX5_CMD_OP_QUERY_MKEY, in, sizeof(in), out,
				       size);
	return err ? ERR_PTR(-EFAULT) : no_free_ptr(out);
}

static int bring(struct attempt *attempt, struct mlx5_ib_range range, u32 depth);

/* @out is the answer to a query of an indirect key, with @count entries. */
static int bring_listed(struct attempt *attempt, struct mlx5_ib_range range, const void *out,
			u32 count, u32 depth)
{
	const struct mlx5_data_seg *list = mlx5_addr(query_mkey_out, out, bsf0_klm0_pas_mtt0_1);
	const void *mkc = mlx5_addr(query_mkey_out, out, memory_key_mkey_entry);
	u64 offset = range.addr - mlx5_get64(mkc, mkc, start_addr), fixed = 0;
	int err = 0;

	/* A KSM's entries all have one size. */
	if (mlx5_get(mkc, mkc, access_mode_1_0) == MLX5_MKC_ACCESS_MODE_KSM)
		fixed = BIT_ULL(mlx5_get(mkc, mkc, log_page_size));
	for (u32 i = 0; i < count && range.length && !err; i++) {
		u64 size = fixed ?: be32_to_cpu(list[i].length);
		struct mlx5_ib_range part = { be64_to_cpu(list[i].addr) + offset,
					      min(range.length, size - offset),
					      be32_to_cpu(list[i].lkey) };

		if (offset >= size) {
			offset -= size;
			continue;
		}
		err = bring(attempt, part, depth + 1);
		range.length -= part.length;
		offset = 0;
	}
	return err;
}

/* A key that is no region of ours has all its pages, or lists other keys. Only firmware knows. */
static int bring_other(struct attempt *attempt, struct mlx5_ib_range range, u32 depth)
{
	void *out __free(kvfree) = query_key(attempt->owner->dev, range.key, 0);
	const void *mkc = mlx5_addr(query_mkey_out, out, memory_key_mkey_entry);
	u32 count;

	if (IS_ERR(out))
		return PTR_ERR(out);
	if (mlx5_get(mkc, mkc, access_mode_4_2) ||
	    mlx5_get(mkc, mkc, access_mode_1_0) < MLX5_MKC_ACCESS_MODE_KLMS)
		return 0;
	if (attempt->buffers.pd == ANY_PD)
		attempt->buffers.pd = mlx5_get(mkc, mkc, pd);
	if (depth == MAX_DEPTH || attempt->buffers.pd != mlx5_get(mkc, mkc, pd))
		return -EFAULT;

	count = min_t(u32, mlx5_get(mkc, mkc, translations_octword_size), MAX_LISTED);
	kvfree(out);
	out = query_key(attempt->owner->dev, range.key, count);
	return PTR_ERR_OR_ZERO(out) ?: bring_listed(attempt, range, out, count, depth);
}

/* After -EINPROGRESS the job waits for its turn, and is no longer the caller's. */
static int bring(struct attempt *attempt, struct mlx5_ib_range range, u32 depth)
{
	struct mlx5_ib_dev *dev = attempt->owner->dev;
	u32 pd = attempt->buffers.pd;
	struct mlx5_ib_odp *odp;
	int err;

	if (range.key == MLX5_TERMINATOR_LKEY || range.key == dev->paging.dump_fill_key)
		return 0;
	odp = mlx5_ib_odp_find(dev, range.key);
	if (!odp)
		return bring_other(attempt, range, depth);

	attempt->met_region = true;
	if (pd != ANY_PD && pd != odp->pd)
		err = -EFAULT;
	else if (!mlx5_ib_job_take_turn(&attempt->owner->job, odp->tenant))
		err = -EINPROGRESS;
	else
		err = mlx5_ib_odp_fault(odp, range.addr, range.length,
					attempt->buffers.writes ? MLX5_IB_FAULT_WRITE : 0);
	mlx5_ib_odp_put(odp);
	return err;
}

/* Bring up to @length bytes of the message, from where the card has stopped. */
static int bring_next(struct attempt *attempt, u64 length)
{
	u64 skip = attempt->owner->fault.done;
	int err = 0;

	for (u32 i = 0; i < attempt->buffers.count && length && !err; i++) {
		struct mlx5_ib_range range = attempt->buffers.ranges[i];
		u64 skipped = min(skip, range.length);

		skip -= skipped;
		range.addr += skipped;
		range.length = min(range.length - skipped, length);
		length -= range.length;
		if (range.length)
			err = bring(attempt, range, 0);
	}
	return err;
}

static int resolve(struct fault_job *job)
{
	struct attempt *attempt __free(kfree) = kzalloc(sizeof(*attempt), GFP_KERNEL);
	const struct mlx5_page_fault *fault = &job->fault;
	u64 ahead = fault->is_rdma ? RDMA_AHEAD : RECEIVE_AHEAD;
	int err;

	if (!attempt)
		return -EAGAIN;
	attempt->owner = job;
	if (fault->is_rdma) {
		attempt->buffers.pd = ANY_PD;
		attempt->buffers.writes = fault->type & MLX5_FAULT_WRITE;
		attempt->buffers.ranges[attempt->buffers.count++] =
			(struct mlx5_ib_range){ fault->addr, fault->length, fault->rkey };
	} else {
		err = mlx5_ib_read_wqe(job->dev, fault, &attempt->buffers);
		if (err)
			return err;
	}

	if (!fault->is_rdma && fault->type & MLX5_FAULT_REQUESTER) {
		err = bring_next(attempt, U64_MAX);
	} else {
		err = bring_next(attempt, ahead);
		if (err && err != -EINPROGRESS)
			err = bring_next(attempt, fault->packet_len);
	}
	/* Otherwise the card would meet the same fault for ever. */
	return err ?: attempt->met_region ? 0 : -EFAULT;
}

static void handle_fault(struct work_struct *work)
{
	struct fault_job *job = container_of(work, struct fault_job, job.work);
	struct mlx5_ib_dev *dev = job->dev;
	int err = resolve(job);

	if (err == -EINPROGRESS)
		return;
	scoped_guard(rwsem_read, &dev->paging.command_lock) {
		/* A QP that is not resumed waits for ever. */
		for (int tries = 3; tries && !dev->paging.is_gone; tries--)
			if (!mlx5_page_fault_resume(dev->core, &job->fault, err && err != -EAGAIN))
				break;
	}
	mlx5_ib_job_end_turn(&job->job);
	ib_put_device(&dev->ibdev);
	kfree(job);
}

static bool take_fault(void *data, const struct mlx5_page_fault *fault)
{
	struct fault_job *job = kzalloc(sizeof(*job), GFP_ATOMIC | __GFP_NOWARN);

	if (!job)
		return false;
	job->dev = data;
	job->fault = *fault;
	ib_hold_device(&job->dev->ibdev);
	INIT_WORK(&job->job.work, handle_fault);
	queue_work(mlx5_ib_wq, &job->job.work);
	return true;
}

/* Most devices never have such a region, so the EQ is made for the first. */
int mlx5_ib_start_paging(struct mlx5_ib_dev *dev)
{
	int err = 0;

	guard(mutex)(&dev->paging.start_lock);
	if (!dev->paging.has_eq)
		err = mlx5_page_faults_start(dev->core, take_fault, dev);
	dev->paging.has_eq = !err;
	return err;
}

int mlx5_ib_paging_init(struct mlx5_ib_dev *dev)
{
	xa_init_flags(&dev->paging.regions, XA_FLAGS_ACCOUNT);
	mutex_init(&dev->paging.start_lock);
	init_rwsem(&dev->paging.command_lock);
	dev->paging.dump_fill_key = mlx5_cap(dev->info, dump_fill_mkey) ? dev->info->dump_fill_key :
									  MLX5_TERMINATOR_LKEY;
	return 0;
}

void mlx5_ib_paging_exit(struct mlx5_ib_dev *dev)
{
	if (dev->paging.has_eq)
		mlx5_page_faults_stop(dev->core);
	guard(rwsem_write)(&dev->paging.command_lock);
	dev->paging.is_gone = true;
}
