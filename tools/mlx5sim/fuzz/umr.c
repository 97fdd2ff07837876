// SPDX-License-Identifier: GPL-2.0
/* Work requests that bind, fast-register and invalidate. */
#include "../fw/mkey.h"
#include "../pci/dma.h"
#include "../tests/umr.h"
#include "fuzz.h"

#define USER_MASK                                                             \
	(MASK(LEN) | MASK(START_ADDR) | MASK(MKEY) | MASK(QPN) | MASK(FREE) | \
	 MASK(ACCESS_LOCAL_WRITE) | MASK(ACCESS_REMOTE_READ) | MASK(ACCESS_REMOTE_WRITE))
#define ENTRIES 4

static void fill_context(u8 *mkc, const struct end *end)
{
	SET(mkc, mkc, free, one_in(8));
	SET(mkc, mkc, en_rinval, !one_in(8));
	SET(mkc, mkc, lr, 1);
	SET(mkc, mkc, lw, 1);
	SET(mkc, mkc, rr, 1);
	SET(mkc, mkc, rw, 1);
	SET(mkc, mkc, qpn, one_in(2) ? end->qpn : ANY_QP);
	SET(mkc, mkc, pd, end->drv->pd + one_in(4));
	SET(mkc, mkc, start_addr, END_IOVA);
	SET(mkc, mkc, len, any_size(one_in(4) ? 31 : 14));
	SET(mkc, mkc, log_page_size, one_in(4) ? take(1) : ADAPTER_PAGE_SHIFT);
}

/* The list moves to guest memory, and a data segment takes its place. */
static void point_to_list(struct umr *wqe, const struct end *end)
{
	u32 offset = UMR_LIST_ALIGN - END_IOVA % UMR_LIST_ALIGN + one_in(16);

	memcpy(end->memory + offset, wqe->data, sizeof(wqe->data));
	memset(wqe->data, 0, sizeof(wqe->data));
	mlx5dv_set_data_seg(wqe->data, sizeof(wqe->data) - one_in(8),
			    one_in(4) ? any_key(end) : end->key, END_IOVA + offset);
}

static struct umr any_umr(const struct end *end)
{
	enum key_kind kind = one_in(2) ? KEY_MTT : KEY_MW;
	u8 flags = one_in(4) ? take(1) : ONE_OF(FLAG(INLINE), FLAG(INLINE), 0, FLAG(CHECK_FREE));
	u64 mask = ONE_OF(USER_MASK, MASK(FREE), end->options.kernel ? FAST_REG_MASK : USER_MASK);
	struct umr wqe;

	if (one_in(4))
		mask ^= ONE_OF(UMR_MASK_PD, BIT_ULL(below(48)));
	wqe = start_umr(one_in(8) ? any_key(end) : world.keys[kind], flags, mask);
	wqe.control.fm_ce_se |= ONE_OF(0, MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE, WQE_FENCE_STRONG);
	wqe.umr.klm_octowords = htobe16(ONE_OF(ENTRIES, ENTRIES, 0, below(3 * ENTRIES)));
	wqe.umr.translation_offset = htobe16(ENTRIES * any_size(5) + one_in(8));
	fill_context(wqe.context, end);

	for (int i = 0; i < ENTRIES; i++)
		mlx5dv_set_data_seg(wqe.data + i, any_size(16), one_in(8) ? any_key(end) : end->key,
				    END_IOVA);
	if (kind == KEY_MTT)
		rig_list_mtts((u8 *)wqe.data, end->memory - END_IOVA % ADAPTER_PAGE_SIZE,
			      sizeof(wqe.data) / MTT_ENTRY_SIZE * ADAPTER_PAGE_SIZE);
	if (!(flags & FLAG(INLINE)))
		point_to_list(&wqe, end);
	return wqe;
}

void post_any_umr(struct end *end)
{
	/* Without a doorbell, it runs with the next request, which may then lack a fence. */
	bool rings = !one_in(4);
	struct umr wqe = any_umr(end);

	if (one_in(4))
		damage((u8 *)&wqe, sizeof(wqe));
	write_wqe(end, &wqe, one_in(16) ? 1 + below(sizeof(wqe)) : sizeof(wqe));
	if (rings)
		ring_doorbell(end);
}
