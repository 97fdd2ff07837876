// SPDX-License-Identifier: GPL-2.0
/*
 * Changing a process's mkey. No command does that: it takes a UMR work request on a QP of
 * the kernel's. Not every program asks, so the UMR QP is made on first use.
 *
 * A QP that meets an error flushes the requests behind it, and is replaced. A caller then
 * turns to firmware's commands or a fence, or gives up a key that it was making. After an error a
 * key is as it was or as it should be, and nothing more happens to it.
 */
#include <linux/dmapool.h>
#include <linux/semaphore.h>
#include <linux/slab.h>

#include "datapath/datapath.h"
#include "mr.h"
#include "own_qp.h"
#include "pd.h"

#define MAX_IN_FLIGHT 63
#define TIMEOUT (10 * HZ)

/* A long list is written in parts of at most this size. */
#define MAX_PART SZ_512K

#define ACCESS (MLX5_UMR_READ_WRITE | MLX5_UMR_ATOMIC)
#define REGION (MLX5_UMR_LENGTH | MLX5_UMR_START | MLX5_UMR_PD | ACCESS | MLX5_UMR_FREE)

struct mlx5_ib_umr {
	struct kref refs; /* the device, each request, and each region that is paged on demand */
	struct mlx5_ib_dev *dev;
	struct semaphore room; /* in the send queue */
	struct dma_pool *lists;
	struct mlx5_ib_own_qp own;
};

struct request {
	struct completion done;
	enum ib_wc_status status;
};

static void release(struct kref *refs)
{
	struct mlx5_ib_umr *umr = container_of(refs, struct mlx5_ib_umr, refs);

	mlx5_ib_own_qp_destroy(&umr->own);
	dma_pool_destroy(umr->lists);
	kfree(umr);
}

void mlx5_ib_umr_put(struct mlx5_ib_umr *umr)
{
	if (umr)
		kref_put(&umr->refs, release);
}

static struct mlx5_ib_umr *create(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_umr *umr = kzalloc(sizeof(*umr), GFP_KERNEL);
	int err;

	if (!umr)
		return ERR_PTR(-ENOMEM);
	kref_init(&umr->refs);
	umr->dev = dev;
	sema_init(&umr->room, MAX_IN_FLIGHT);
	umr->lists = dma_pool_create("mlx5_umr", dev->ibdev.dma_device,
				     MLX5_IB_CACHE_MAX_PAGES * sizeof(__be64), MLX5_IB_LIST_ALIGN,
				     0);
	err = umr->lists ? mlx5_ib_own_qp_create(dev, &umr->own, MAX_IN_FLIGHT, NULL) : -ENOMEM;
	if (!err)
		return umr;
	mlx5_ib_umr_put(umr);
	return ERR_PTR(err);
}

/* Take a reference to the device's QP. If it has none, @new becomes that; it may be NULL. */
static struct mlx5_ib_umr *share(struct mlx5_ib_dev *dev, struct mlx5_ib_umr *new)
{
	guard(spinlock)(&dev->umr_lock);
	if (!dev->umr)
		dev->umr = new;
	if (dev->umr)
		kref_get(&dev->umr->refs);
	return dev->umr;
}

/* No lock is held while a QP is made, so several callers may each make one. The first stays. */
struct mlx5_ib_umr *mlx5_ib_umr_get(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_umr *new, *umr = share(dev, NULL);

	if (umr)
		return umr;
	new = create(dev);
	if (IS_ERR(new))
		return new;
	umr = share(dev, new);
	if (umr != new)
		mlx5_ib_umr_put(new);
	return umr;
}

/* Later requests get a new QP. */
static void retire(struct mlx5_ib_umr *umr)
{
	struct mlx5_ib_dev *dev = umr->dev;

	scoped_guard(spinlock, &dev->umr_lock) {
		if (dev->umr != umr)
			return;
		dev->umr = NULL;
	}
	mlx5_ib_umr_put(umr);
}

static void request_done(const struct ib_wc *wc)
{
	struct request *request = wc->data;

	request->status = wc->status;
	complete(&request->done);
}

/* @list may be NULL. */
static int post_in_room(struct mlx5_ib_umr *umr, const struct mlx5_ib_umr_wr *change,
			const struct ib_sge *list)
{
	struct request request = { COMPLETION_INITIALIZER_ONSTACK(request.done) };
	struct ib_send_wr wr = {
		.opcode = IB_WR_DRIVER,
		.flags = IB_SEND_SIGNALED,
		.done = request_done,
		.data = &request,
		.sges = list,
		.num_sge = list ? 1 : 0,
		.driver = change,
	};
	int err = ib_qp_post_send(umr->own.qp, &wr);

	if (err)
		return err;
	if (!ib_cq_wait(umr->own.cq, &request.done, TIMEOUT)) {
		retire(umr);
		ib_qp_drain(umr->own.qp);
		/* Another waiter may have polled our completion, and be about to pass it on. */
		wait_for_completion(&request.done);
	}
	if (request.status == IB_WC_SUCCESS)
		return 0;
	retire(umr);
	return -EIO;
}

static int post_and_wait(struct mlx5_ib_umr *umr, const struct mlx5_ib_umr_wr *change,
			 const struct ib_sge *list)
{
	int err;

	down(&umr->room);
	err = post_in_room(umr, change, list);
	up(&umr->room);
	return err;
}

/* The whole of the key's list is written, so that it keeps no page of its last region. */
static int post_with_list(struct mlx5_ib_umr *umr, const struct mlx5_ib_umr_wr *change,
			  const struct ib_umem *memory)
{
	u32 bytes = be16_to_cpu(change->seg.list_octwords) * MLX5_IB_OCTWORD_SIZE;
	u32 shift = mlx5_get(mkc, change->seg.mkc, log_page_size);
	struct ib_page_walk walk = ib_umem_walk_pages(memory, shift, MLX5_IB_MTT_PRESENT);
	dma_addr_t dma;
	__be64 *mtt = dma_pool_alloc(umr->lists, GFP_KERNEL, &dma);
	int err;

	if (!mtt)
		return -ENOMEM;
	memset(mtt, 0, bytes);
	ib_umem_next_pages(&walk, mtt, bytes / sizeof(*mtt));
	err = post_and_wait(umr, change,
			    &(struct ib_sge){ dma, bytes, umr->own.pd->local_dma_lkey });
	dma_pool_free(umr->lists, mtt, dma);
	return err;
}

/* @memory is NULL unless @change has a list. */
static int carry_out(struct mlx5_ib_dev *dev, const struct mlx5_ib_umr_wr *change,
		     const struct ib_umem *memory)
{
	struct mlx5_ib_umr *umr = mlx5_ib_umr_get(dev);
	int err;

	if (IS_ERR(umr))
		return PTR_ERR(umr);
	if (memory)
		err = post_with_list(umr, change, memory);
	else
		err = post_and_wait(umr, change, NULL);
	mlx5_ib_umr_put(umr);
	return err;
}

int mlx5_ib_umr_change(struct mlx5_ib_dev *dev, u32 key, u32 pd, u32 access)
{
	struct mlx5_ib_umr_wr change = {
		.key = key,
		.seg.flags = MLX5_UMR_MUST_BE_IN_USE | MLX5_UMR_INLINE,
		.seg.changes = cpu_to_be64(MLX5_UMR_PD | ACCESS),
	};

	mlx5_set(mkc, change.seg.mkc, pd, pd);
	mlx5_ib_encode_access(change.seg.mkc, access);
	return carry_out(dev, &change, NULL);
}

/* Make a key free. It moves to the device's PD, so that its last one can be destroyed. */
int mlx5_ib_umr_revoke(struct mlx5_ib_dev *dev, u32 key)
{
	struct mlx5_ib_umr_wr change = {
		.key = key,
		.seg.flags = MLX5_UMR_INLINE,
		.seg.changes = cpu_to_be64(REGION),
	};

	mlx5_set(mkc, change.seg.mkc, free, 1);
	mlx5_set(mkc, change.seg.mkc, pd, dev->resources.pd.number);
	return carry_out(dev, &change, NULL);
}

/* Give a free key a region's memory, in pages of 2 to the power of @shift bytes. */
int mlx5_ib_umr_register(struct mlx5_ib_mr *mr, u32 shift)
{
	u32 bytes = mr->mtt_size * sizeof(__be64);
	struct mlx5_ib_umr_wr change = {
		.key = mr->base.key,
		.seg.flags = MLX5_UMR_MUST_BE_FREE,
		.seg.list_octwords = cpu_to_be16(bytes / MLX5_IB_OCTWORD_SIZE),
		.seg.changes = cpu_to_be64(REGION | MLX5_UMR_PAGE_SIZE | MLX5_UMR_KEY),
	};
	void *mkc = change.seg.mkc;

	mlx5_ib_encode_access(mkc, mr->base.access);
	mlx5_set(mkc, mkc, pd, mlx5_ib_pd_number(mr->base.pd));
	mlx5_set(mkc, mkc, mkey_7_0, (u8)mr->base.key);
	mlx5_set(mkc, mkc, log_page_size, shift);
	mlx5_set64(mkc, mkc, start_addr, mr->base.iova);
	mlx5_set64(mkc, mkc, len, mr->base.length);
	return carry_out(mlx5_ib_dev_of(&mr->base.object), &change, mr->base.memory);
}

int mlx5_ib_umr_set_free(struct mlx5_ib_umr *umr, u32 key, bool free)
{
	struct mlx5_ib_umr_wr change = {
		.key = key,
		.seg.flags = MLX5_UMR_INLINE,
		.seg.changes = cpu_to_be64(MLX5_UMR_FREE),
	};

	mlx5_set(mkc, change.seg.mkc, free, free);
	return post_and_wait(umr, &change, NULL);
}

/* Replace @bytes of a key's list, from @offset on. Both are multiples of MLX5_IB_LIST_UNIT. */
int mlx5_ib_umr_write_list(struct mlx5_ib_umr *umr, u32 key, u64 offset, dma_addr_t list, u32 bytes)
{
	struct mlx5_ib_umr_wr change = {
		.key = key,
		.seg.flags = MLX5_UMR_AT_OFFSET,
		.seg.list_octwords = cpu_to_be16(bytes / MLX5_IB_OCTWORD_SIZE),
		.seg.offset_low = cpu_to_be16(offset / MLX5_IB_OCTWORD_SIZE),
		.seg.offset_high = cpu_to_be32(offset / MLX5_IB_OCTWORD_SIZE >> 16),
	};

	return post_and_wait(umr, &change,
			     &(struct ib_sge){ list, bytes, umr->own.pd->local_dma_lkey });
}

/* Room for a part of a long list */
struct part {
	struct device *device;
	void *list;
	dma_addr_t dma;
	u32 size;
};

static struct part alloc_part(struct mlx5_ib_umr *umr, u64 bytes)
{
	struct part part = { umr->dev->ibdev.dma_device };

	part.size = PAGE_ALIGN(min_t(u64, bytes, MAX_PART));
	part.list = dma_alloc_coherent(part.device, part.size, &part.dma,
				       GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	if (!part.list) {
		part.size = PAGE_SIZE;
		part.list = dma_alloc_coherent(part.device, part.size, &part.dma, GFP_KERNEL);
	}
	return part;
}

static void free_part(struct part *part)
{
	dma_free_coherent(part->device, part->size, part->list, part->dma);
}

/* As mlx5_ib_umr_write_list(), with the one unit at @pattern again and again */
int mlx5_ib_umr_fill_list(struct mlx5_ib_umr *umr, u32 key, u64 offset, u64 bytes,
			  const void *pattern)
{
	struct part part = alloc_part(umr, bytes);
	int err = 0;

	if (!part.list)
		return -ENOMEM;
	for (u32 at = 0; at < part.size; at += MLX5_IB_LIST_UNIT)
		memcpy(part.list + at, pattern, MLX5_IB_LIST_UNIT);
	for (u64 done = 0; done < bytes && !err; done += part.size)
		err = mlx5_ib_umr_write_list(umr, key, offset + done, part.dma,
					     min_t(u64, bytes - done, part.size));
	free_part(&part);
	return err;
}

static int write_pages(struct mlx5_ib_umr *umr, u32 key, const struct ib_umem *memory, u32 shift)
{
	struct ib_page_walk walk = ib_umem_walk_pages(memory, shift, MLX5_IB_MTT_PRESENT);
	struct part part = alloc_part(umr, MAX_PART);
	__be64 *mtt = part.list;
	int err = 0;

	if (!mtt)
		return -ENOMEM;
	for (u64 done = 0; !err; done += part.size) {
		u32 count = ib_umem_next_pages(&walk, mtt, part.size / sizeof(*mtt));

		if (!count)
			break;
		while (count % MLX5_IB_MTT_ALIGN)
			mtt[count++] = 0;
		err = mlx5_ib_umr_write_list(umr, key, done, part.dma, count * sizeof(*mtt));
		cond_resched();
	}
	free_part(&part);
	return err;
}

/* Put into use a free key that has all of its region but the list. */
int mlx5_ib_umr_load_pages(struct mlx5_ib_mr *mr, u32 shift)
{
	struct mlx5_ib_umr *umr = mlx5_ib_umr_get(mlx5_ib_dev_of(&mr->base.object));
	int err;

	if (IS_ERR(umr))
		return PTR_ERR(umr);
	err = write_pages(umr, mr->base.key, mr->base.memory, shift) ?:
		      mlx5_ib_umr_set_free(umr, mr->base.key, false);
	mlx5_ib_umr_put(umr);
	return err;
}

int mlx5_ib_umr_init(struct mlx5_ib_dev *dev)
{
	spin_lock_init(&dev->umr_lock);
	return 0;
}

void mlx5_ib_umr_exit(struct mlx5_ib_dev *dev)
{
	mlx5_ib_umr_put(dev->umr);
}
