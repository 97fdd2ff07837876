// SPDX-License-Identifier: GPL-2.0
/* Work requests that rewrite the window or the page list. */
#include "fuzz.h"

#define MASK(name) MLX5_WQE_UMR_CTRL_MKEY_MASK_##name
#define FLAG(name) MLX5_WQE_UMR_CTRL_FLAG_##name
#define USER_MASK                                                             \
	(MASK(LEN) | MASK(START_ADDR) | MASK(MKEY) | MASK(QPN) | MASK(FREE) | \
	 MASK(ACCESS_LOCAL_WRITE) | MASK(ACCESS_REMOTE_READ) | MASK(ACCESS_REMOTE_WRITE))
#define ENTRIES 4

struct umr {
	struct mlx5_wqe_ctrl_seg control;
	struct mlx5_wqe_umr_ctrl_seg umr;
	u8 context[IFC_BYTES(mkc)];
	struct mlx5_wqe_data_seg list[ENTRIES];
};

static void fill_context(u8 *mkc, const struct end *end)
{
	SET(mkc, mkc, free, one_in(8));
	SET(mkc, mkc, lw, 1);
	SET(mkc, mkc, rr, 1);
	SET(mkc, mkc, rw, 1);
	SET(mkc, mkc, qpn, one_in(2) ? end->qpn : ANY_QP);
	SET(mkc, mkc, pd, end->drv->pd);
	SET(mkc, mkc, start_addr, END_IOVA);
	SET(mkc, mkc, len, any_size(31));
	SET(mkc, mkc, log_page_size, one_in(4) ? take(1) : ADAPTER_PAGE_SHIFT);
}

void post_any_umr(struct end *end)
{
	enum key_kind kind = one_in(2) ? KEY_PAGES : KEY_WINDOW;
	struct umr wqe = {
		.umr.flags = one_in(4) ? take(1) : FLAG(INLINE) | FLAG(TRNSLATION_OFFSET),
		.umr.klm_octowords = htobe16(below(ENTRIES + 2)),
		.umr.translation_offset = htobe16(any_size(6)),
		.umr.mkey_mask = htobe64(USER_MASK ^ (one_in(2) ? BIT_ULL(below(48)) : 0)),
	};

	mlx5dv_set_ctrl_seg(&wqe.control, 0, MLX5_OPCODE_UMR, 0, 0, MLX5_WQE_CTRL_CQ_UPDATE, 0, 0,
			    htobe32(world.keys[kind]));
	fill_context(wqe.context, end);
	for (int i = 0; i < ENTRIES; i++)
		mlx5dv_set_data_seg(wqe.list + i, any_size(16), one_in(8) ? any_key(end) : end->key,
				    END_IOVA);
	if (kind == KEY_PAGES && wqe.umr.flags & FLAG(INLINE))
		rig_list_pages((u8 *)wqe.list, end->memory - END_IOVA % ADAPTER_PAGE_SIZE,
			       sizeof(wqe.list) / MTT_ENTRY_SIZE * ADAPTER_PAGE_SIZE);
	if (one_in(4))
		damage((u8 *)&wqe, sizeof(wqe));
	write_wqe(end, &wqe, one_in(16) ? 1 + below(sizeof(wqe)) : sizeof(wqe));
	ring_doorbell(end);
}
