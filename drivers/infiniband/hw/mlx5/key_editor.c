// SPDX-License-Identifier: GPL-2.0
/*
 * Changing the rights of a memory key. No command does that: it takes a work
 * request (a UMR) on a QP of the kernel's. Few programs ask, so the QP is made
 * on first use.
 */
#include <linux/cleanup.h>
#include <linux/slab.h>

#include "own_qp.h"

#define QP_TYPE_UMR 0xc
#define TIMEOUT_US (10 * USEC_PER_SEC)

#define OPCODE_UMR 0x25
#define MUST_BE_IN_USE BIT(6)
#define INLINE_TRANSLATIONS BIT(7)
#define CHANGE_RIGHTS GENMASK_ULL(21, 17)

struct umr {
	u8 flags;
	u8 reserved0[7];
	__be64 changes;
	u8 reserved1[32];
	__be32 context[mlx5_words(mkc)];
};

static_assert(sizeof(struct umr) == MLX5_IB_REQUEST_BODY);

static int start(struct mlx5_ib_dev *dev)
{
	dev->editor.qp = kzalloc(sizeof(*dev->editor.qp), GFP_KERNEL);
	if (!dev->editor.qp)
		return -ENOMEM;
	dev->editor.qp->dev = dev;
	dev->editor.qp->type = QP_TYPE_UMR;
	return mlx5_ib_own_qp_start(dev->editor.qp);
}

void mlx5_ib_editor_exit(struct mlx5_ib_dev *dev)
{
	if (dev->editor.qp)
		mlx5_ib_own_qp_stop(dev->editor.qp);
	kfree(dev->editor.qp);
	dev->editor.qp = NULL;
}

/* After an error the key has its old rights or the new ones, and nothing more happens to it. */
int mlx5_ib_edit_key(struct mlx5_ib_dev *dev, u32 key, u32 access)
{
	struct umr umr = {
		.flags = MUST_BE_IN_USE | INLINE_TRANSLATIONS,
		.changes = cpu_to_be64(CHANGE_RIGHTS),
	};
	int err;

	mlx5_ib_encode_access(umr.context, access);
	guard(mutex)(&dev->editor.lock);
	err = dev->editor.qp ? 0 : start(dev);
	if (!err) {
		mlx5_ib_own_qp_post(dev->editor.qp, OPCODE_UMR, key, &umr, sizeof(umr));
		err = mlx5_ib_own_qp_wait(dev->editor.qp, TIMEOUT_US);
	}
	if (err)
		mlx5_ib_editor_exit(dev);
	return err;
}

int mlx5_ib_editor_init(struct mlx5_ib_dev *dev)
{
	mutex_init(&dev->editor.lock);
	return 0;
}
