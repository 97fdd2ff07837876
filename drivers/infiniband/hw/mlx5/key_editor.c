// SPDX-License-Identifier: GPL-2.0
/*
 * Changing a memory key. No command does that: it takes a work request (a UMR) on
 * a QP of the kernel's. Not every program asks, so the QP is made on first use.
 *
 * After an error a key is as it was or as it should be, and nothing more happens to it.
 */
#include <linux/cleanup.h>
#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "own_qp.h"

#define QP_TYPE_UMR 0xc
#define TIMEOUT_US (10 * USEC_PER_SEC)

#define OPCODE_UMR 0x25
#define MUST_BE_EMPTY BIT(5)
#define MUST_BE_IN_USE BIT(6)
#define INLINE_TRANSLATIONS BIT(7)

#define CHANGE_LENGTH BIT_ULL(0)
#define CHANGE_PAGE_SIZE BIT_ULL(1)
#define CHANGE_START BIT_ULL(6)
#define CHANGE_PD BIT_ULL(7)
#define CHANGE_VARIANT BIT_ULL(13)
#define CHANGE_RIGHTS GENMASK_ULL(21, 17)
#define CHANGE_EMPTINESS BIT_ULL(29)
#define CHANGE_REGION (CHANGE_LENGTH | CHANGE_START | CHANGE_PD | CHANGE_RIGHTS | CHANGE_EMPTINESS)

#define PAGE_PRESENT GENMASK(1, 0)
#define PAGES_BYTES (MLX5_IB_MAX_ROOM * sizeof(__be64))

struct umr {
	u8 flags;
	u8 reserved0[3];
	__be16 list_size; /* in units of 16 bytes */
	u8 reserved1[2];
	__be64 changes;
	u8 reserved2[32];
	__be32 context[mlx5_words(mkc)];
	struct mlx5_ib_segment list; /* only with a @list_size */
};

static_assert(sizeof(struct umr) == 128);

void mlx5_ib_editor_exit(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_editor *editor = &dev->editor;

	if (editor->qp)
		mlx5_ib_own_qp_stop(editor->qp);
	if (editor->pages)
		dma_free_coherent(dev->ibdev.dma_device, PAGES_BYTES, editor->pages,
				  editor->pages_dma);
	kfree(editor->qp);
	editor->qp = NULL;
	editor->pages = NULL;
}

static int get_ready(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_editor *editor = &dev->editor;
	int err = -ENOMEM;

	if (editor->qp)
		return 0;
	editor->pages = dma_alloc_coherent(dev->ibdev.dma_device, PAGES_BYTES, &editor->pages_dma,
					   GFP_KERNEL);
	editor->qp = editor->pages ? kzalloc(sizeof(*editor->qp), GFP_KERNEL) : NULL;
	if (editor->qp) {
		editor->qp->dev = dev;
		editor->qp->type = QP_TYPE_UMR;
		err = mlx5_ib_own_qp_start(editor->qp);
	}
	if (err)
		mlx5_ib_editor_exit(dev);
	return err;
}

static int carry_out(struct mlx5_ib_dev *dev, u32 key, const struct umr *umr)
{
	size_t size = umr->list_size ? sizeof(*umr) : offsetof(struct umr, list);
	int err;

	mlx5_ib_own_qp_post(dev->editor.qp, OPCODE_UMR, key, umr, size);
	err = mlx5_ib_own_qp_wait(dev->editor.qp, TIMEOUT_US);
	if (err)
		mlx5_ib_editor_exit(dev);
	return err;
}

int mlx5_ib_edit_key(struct mlx5_ib_dev *dev, u32 key, u32 access)
{
	struct umr umr = {
		.flags = MUST_BE_IN_USE | INLINE_TRANSLATIONS,
		.changes = cpu_to_be64(CHANGE_RIGHTS),
	};

	mlx5_ib_encode_access(umr.context, access);
	guard(mutex)(&dev->editor.lock);
	return get_ready(dev) ?: carry_out(dev, key, &umr);
}

/* It moves to our own PD, so that its last one can be destroyed. */
int mlx5_ib_empty_key(struct mlx5_ib_dev *dev, u32 key)
{
	struct umr umr = { .flags = INLINE_TRANSLATIONS, .changes = cpu_to_be64(CHANGE_REGION) };

	mlx5_set(mkc, umr.context, free, 1);
	mlx5_set(mkc, umr.context, pd, dev->spare.pd.number);
	guard(mutex)(&dev->editor.lock);
	return get_ready(dev) ?: carry_out(dev, key, &umr);
}

/* The whole of the key's room is written, so that it keeps no page of its last region. */
int mlx5_ib_fill_key(struct mlx5_ib_mr *mr, u32 shift)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&mr->base.object);
	u32 bytes = mr->room * sizeof(__be64);
	struct umr umr = {
		.flags = MUST_BE_EMPTY,
		.list_size = cpu_to_be16(bytes >> MLX5_IB_SEGMENT_SHIFT),
		.changes = cpu_to_be64(CHANGE_REGION | CHANGE_PAGE_SIZE | CHANGE_VARIANT),
	};
	int err;

	mlx5_ib_encode_access(umr.context, mr->base.access);
	mlx5_set(mkc, umr.context, pd, mlx5_ib_pd_number(mr->base.pd));
	mlx5_set(mkc, umr.context, mkey_7_0, (u8)mr->base.key);
	mlx5_set(mkc, umr.context, log_page_size, shift);
	mlx5_set64(mkc, umr.context, start_addr, mr->base.iova);
	mlx5_set64(mkc, umr.context, len, mr->base.length);

	guard(mutex)(&dev->editor.lock);
	err = get_ready(dev);
	if (err)
		return err;
	memset(dev->editor.pages, 0, bytes);
	ib_umem_list_pages(mr->base.memory, shift, dev->editor.pages);
	for (u32 i = ib_umem_count_pages(mr->base.memory, shift); i--;)
		dev->editor.pages[i] |= cpu_to_be64(PAGE_PRESENT);
	umr.list = mlx5_ib_own_segment(dev->editor.qp, dev->editor.pages_dma, bytes);
	return carry_out(dev, mr->base.key, &umr);
}

int mlx5_ib_editor_init(struct mlx5_ib_dev *dev)
{
	mutex_init(&dev->editor.lock);
	return 0;
}
