// SPDX-License-Identifier: GPL-2.0
/*
 * Changing the rights of a memory key. No command does that: it takes a work
 * request (a UMR) on a QP of the kernel's. Few programs ask, so the QP is made
 * on first use, runs one request at a time, and is polled.
 */
#include <linux/cleanup.h>
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>

#include "mlx5_ib.h"

#define QP_TYPE_UMR 0xc
#define SEND_DOORBELL 0x800
#define POLL_US 20
#define TIMEOUT_US (10 * USEC_PER_SEC)

#define OPCODE_UMR 0x25
#define WANTS_COMPLETION BIT(3)
#define MUST_BE_IN_USE BIT(6)
#define INLINE_TRANSLATIONS BIT(7)
#define CHANGE_RIGHTS GENMASK_ULL(21, 17)

#define COMPLETION_OWNER BIT(0)
#define COMPLETION_OPCODE GENMASK(7, 4) /* 0 is a request that succeeded */

struct umr {
	__be32 index_opcode;
	__be32 qp_segments;
	u8 reserved0[3];
	u8 send_flags;
	__be32 key;
	u8 flags;
	u8 reserved1[7];
	__be64 changes;
	u8 reserved2[32];
	__be32 context[mlx5_words(mkc)];
};

struct completion_entry {
	u8 reserved[63];
	u8 opcode_owner;
};

#define BLOCKS_PER_UMR (sizeof(struct umr) >> MLX5_IB_BLOCK_SHIFT)
#define ENTRIES 2

/* Each ring starts a page. */
struct mlx5_ib_editor_memory {
	struct umr requests[ENTRIES];
	struct completion_entry completions[ENTRIES] __aligned(BIT(MLX5_IB_PAGE_SHIFT));
	__be32 consumed, armed;
	__be32 received, posted;
};

#define dma_of(editor, member) ((editor)->dma + offsetof(struct mlx5_ib_editor_memory, member))

static int create_cq(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_editor *editor = &dev->editor;

	for (int i = 0; i < ENTRIES; i++)
		editor->memory->completions[i].opcode_owner = COMPLETION_OPCODE | COMPLETION_OWNER;
	return mlx5_ib_own_cq(dev, &editor->cq, ilog2(ENTRIES), dma_of(editor, completions),
			      dma_of(editor, consumed));
}

static void encode_qp(void *qpc, const struct mlx5_ib_dev *dev)
{
	mlx5_set(qpc, qpc, st, QP_TYPE_UMR);
	mlx5_set(qpc, qpc, pm_state, MLX5_QPC_PM_STATE_MIGRATED);
	mlx5_set(qpc, qpc, pd, dev->spare.pd.number);
	mlx5_set(qpc, qpc, cqn_snd, dev->editor.cq.number);
	mlx5_set(qpc, qpc, cqn_rcv, dev->editor.cq.number);
	mlx5_set64(qpc, qpc, dbr_addr, dma_of(&dev->editor, received));
}

static int create_qp(struct mlx5_ib_dev *dev)
{
	__be32 in[mlx5_words(create_qp_in) + 2] = {};
	void *qpc = mlx5_addr(create_qp_in, in, qpc);

	encode_qp(qpc, dev);
	mlx5_set(qpc, qpc, rq_type, MLX5_IB_RECEIVES_NOTHING);
	mlx5_set(qpc, qpc, log_sq_size, ilog2(ENTRIES * BLOCKS_PER_UMR));
	mlx5_set(qpc, qpc, uar_page, dev->spare.uar.index);
	mlx5_set(qpc, qpc, xrcd, dev->spare.xrcd.number);
	mlx5_set(qpc, qpc, srqn_rmpn_xrqn, dev->spare.srq.number);
	mlx5_set64(create_qp_in, in, pas, dma_of(&dev->editor, requests));
	return mlx5_ib_own_create(dev, &dev->editor.qp, MLX5_CMD_OP_CREATE_QP, in, sizeof(in));
}

static int move_qp(struct mlx5_ib_dev *dev, u16 opcode)
{
	__be32 in[mlx5_words(rst2init_qp_in)] = {};
	void *qpc = mlx5_addr(rst2init_qp_in, in, qpc);

	mlx5_set(rst2init_qp_in, in, qpn, dev->editor.qp.number);
	encode_qp(qpc, dev);
	mlx5_set(qpc, qpc, rlky, 1);
	mlx5_set(qpc, qpc, mtu, MLX5_QPC_MTU_256_BYTES);
	mlx5_set(qpc, qpc, primary_address_path.vhca_port_num, MLX5_LOCAL_PORT);
	return mlx5_cmd_write(dev->core, opcode, in, sizeof(in));
}

static int start(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_editor *editor = &dev->editor;
	int err;

	editor->count = 0;
	editor->memory = dma_alloc_coherent(&dev->info->pdev->dev, sizeof(*editor->memory),
					    &editor->dma, GFP_KERNEL);
	if (!editor->memory)
		return -ENOMEM;
	editor->doorbells = ioremap(dev->spare.uar.addr, PAGE_SIZE);
	if (!editor->doorbells)
		return -ENOMEM;
	err = create_cq(dev) ?: create_qp(dev);
	if (!err)
		err = move_qp(dev, MLX5_CMD_OP_RST2INIT_QP);
	if (!err)
		err = move_qp(dev, MLX5_CMD_OP_INIT2RTR_QP);
	return err ?: move_qp(dev, MLX5_CMD_OP_RTR2RTS_QP);
}

static void stop(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_editor *editor = &dev->editor;

	if (!editor->memory)
		return;
	mlx5_ib_own_destroy(dev, &editor->qp);
	mlx5_ib_own_destroy(dev, &editor->cq);
	if (editor->doorbells)
		iounmap(editor->doorbells);
	dma_free_coherent(&dev->info->pdev->dev, sizeof(*editor->memory), editor->memory,
			  editor->dma);
	editor->memory = NULL;
}

static void post(struct mlx5_ib_editor *editor, u32 key, u32 access)
{
	struct umr *umr = &editor->memory->requests[editor->count % ENTRIES];
	u16 index = editor->count * BLOCKS_PER_UMR;
	u32 first = index << 8 | OPCODE_UMR;
	u32 second = editor->qp.number << 8 | sizeof(*umr) >> MLX5_IB_SEGMENT_SHIFT;

	*umr = (struct umr){
		.index_opcode = cpu_to_be32(first),
		.qp_segments = cpu_to_be32(second),
		.send_flags = WANTS_COMPLETION,
		.key = cpu_to_be32(key),
		.flags = MUST_BE_IN_USE | INLINE_TRANSLATIONS,
		.changes = cpu_to_be64(CHANGE_RIGHTS),
	};
	mlx5_ib_encode_access(umr->context, access);
	/* The card may fetch the request as soon as the record counts it. */
	dma_wmb();
	WRITE_ONCE(editor->memory->posted, cpu_to_be32((u16)(index + BLOCKS_PER_UMR)));
	writeq(swab64((u64)first << 32 | second), editor->doorbells + SEND_DOORBELL);
}

static int await_completion(struct mlx5_ib_editor *editor)
{
	const u8 *last_byte = &editor->memory->completions[editor->count % ENTRIES].opcode_owner;
	u8 owner = editor->count / ENTRIES & COMPLETION_OWNER, seen;
	int err = read_poll_timeout(READ_ONCE, seen, (seen & COMPLETION_OWNER) == owner, POLL_US,
				    TIMEOUT_US, false, *last_byte);

	editor->count++;
	WRITE_ONCE(editor->memory->consumed, cpu_to_be32(editor->count & GENMASK(23, 0)));
	return err ?: seen & COMPLETION_OPCODE ? -EIO : 0;
}

/* After an error the key has its old rights or the new ones, and nothing more happens to it. */
int mlx5_ib_edit_key(struct mlx5_ib_dev *dev, u32 key, u32 access)
{
	struct mlx5_ib_editor *editor = &dev->editor;
	int err;

	guard(mutex)(&editor->lock);
	err = editor->memory ? 0 : start(dev);
	if (!err) {
		post(editor, key, access);
		err = await_completion(editor);
	}
	if (err)
		stop(dev);
	return err;
}

int mlx5_ib_editor_init(struct mlx5_ib_dev *dev)
{
	mutex_init(&dev->editor.lock);
	return 0;
}

void mlx5_ib_editor_exit(struct mlx5_ib_dev *dev)
{
	stop(dev);
}
