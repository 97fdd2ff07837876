// SPDX-License-Identifier: GPL-2.0
/*
 * User-mode memory registration (UMR): a WQE that rewrites an mkey. Fast registration,
 * local invalidation and the binding of a memory window are all UMRs. The control
 * segment names the mkey. After it come the UMR control segment, whose mask says which
 * fields change, an mkey context with their values, and a list of MTTs or KLMs.
 *
 * A refused UMR leaves the mkey as it was.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/mkey.h"
#include "../fw/object.h"
#include "../fw/translate.h"
#include "../fw/wqe.h"
#include "../pci/held_view.h"
#include "qp.h"
#include "scatter.h"
#include "umr.h"
#include "wqe.h"

/* Byte offsets in the WQE */
enum {
	UMR_FLAGS = 0x10,
	UMR_XLT_OCTWORDS = 0x14,
	UMR_XLT_OFFSET_LOW = 0x16,
	UMR_MKEY_MASK = 0x18,
	UMR_XLT_OFFSET_HIGH = 0x20,
	UMR_MKEY_CONTEXT = 0x40,
	UMR_TRANSLATIONS = 0x80,
};

#define FLAG_CHECK_QPN BIT(3)
#define FLAG_XLT_OFFSET BIT(4)
#define FLAG_FAIL_IF_NOT_FREE BIT(5)
#define FLAG_FAIL_IF_FREE BIT(6)
#define FLAG_INLINE BIT(7)

#define MASK_LEN BIT_ULL(0)
#define MASK_PAGE_SIZE BIT_ULL(1)
#define MASK_START_ADDR BIT_ULL(6)
#define MASK_PD BIT_ULL(7)
#define MASK_EN_RINVAL BIT_ULL(8)
#define MASK_KEY BIT_ULL(13)
#define MASK_QPN BIT_ULL(14)
#define MASK_ACCESS_SHIFT 17
#define MASK_ACCESS (0x1fULL << MASK_ACCESS_SHIFT)
#define MASK_SMALL_FENCE BIT_ULL(23)
#define MASK_RELAXED_WRITE BIT_ULL(25)
#define MASK_FREE BIT_ULL(29)
#define MASK_RELAXED_READ BIT_ULL(47)

/* What any QP, a QP with fast registration enabled (fre), and the UMR QP may change */
#define MASKS_OF_BIND (MASK_LEN | MASK_START_ADDR | MASK_KEY | MASK_QPN | MASK_ACCESS | MASK_FREE)
#define MASKS_OF_FAST_REG                                                                          \
	(MASKS_OF_BIND | MASK_PAGE_SIZE | MASK_EN_RINVAL | MASK_SMALL_FENCE | MASK_RELAXED_WRITE | \
	 MASK_RELAXED_READ)
#define MASKS_OF_UMR_QP (MASKS_OF_FAST_REG | MASK_PD)

/* Lists, and their offsets in the mkey, come in units of 64 bytes. */
#define XLT_ALIGN_OCTWORDS 4
/* The alignment in memory of a list that is not inline */
#define XLT_POINTER_ALIGN 2048

#define MAX_LOGGED_REFUSALS 100

struct umr {
	const struct qp *qp;
	const struct wqe *wqe;
	struct mkey *mkey;
	u8 flags;
	u64 mask;
	u64 xlt_offset; /* in octwords */
	size_t xlt_octwords;
	struct mkey_attrs attrs; /* as they will be */
};

/* A program's mistakes are its own business, but one of the kernel's is a bug in a driver. */
static enum syndrome refuse_umr(const struct umr *umr, enum syndrome syndrome, const char *reason)
{
	const struct qp *qp = umr->qp;
	const struct function *fn = qp->object.fn;

	if (qp->fre && fn->sim->stats.refused_umrs++ < MAX_LOGGED_REFUSALS)
		log_line("%s: QP %#x: UMR of mkey %#x refused: %s", function_name(fn),
			 qp->object.id, umr->wqe->immediate, reason);
	return syndrome;
}

static struct mkey_attrs merge_attrs(struct mkey_attrs attrs, const u8 *context, u64 mask)
{
	struct mkey_attrs wanted = mkey_attrs_from(context);
	u8 access = (mask & MASK_ACCESS) >> MASK_ACCESS_SHIFT;

	if (mask & MASK_LEN) {
		attrs.len = wanted.len;
		attrs.length64 = wanted.length64;
	}
	if (mask & MASK_PAGE_SIZE)
		attrs.log_page = wanted.log_page;
	if (mask & MASK_START_ADDR)
		attrs.start = wanted.start;
	if (mask & MASK_PD)
		attrs.pd = wanted.pd;
	if (mask & MASK_EN_RINVAL)
		attrs.en_rinval = wanted.en_rinval;
	if (mask & MASK_KEY)
		attrs.variant = wanted.variant;
	if (mask & MASK_QPN)
		attrs.qpn = wanted.qpn;
	if (mask & MASK_SMALL_FENCE)
		attrs.small_fence = wanted.small_fence;
	if (mask & MASK_RELAXED_WRITE)
		attrs.relaxed_write = wanted.relaxed_write;
	if (mask & MASK_RELAXED_READ)
		attrs.relaxed_read = wanted.relaxed_read;
	if (mask & MASK_FREE)
		attrs.free = wanted.free;
	attrs.access = (attrs.access & ~access) | (wanted.access & access);
	return attrs;
}

static u64 allowed_masks(const struct qp *qp)
{
	if (!qp->fre)
		return MASKS_OF_BIND;
	return qp->type == QP_TYPE_UMR ? MASKS_OF_UMR_QP : MASKS_OF_FAST_REG;
}

/* This and the next two return the reason to refuse the UMR, or NULL. */
static const char *check_permission(const struct umr *umr)
{
	const struct mkey *mkey = umr->mkey;
	const struct qp *qp = umr->qp;
	bool reaches_any_pd = qp->fre && qp->type == QP_TYPE_UMR;

	if (!mkey->umr_en || mkey->mode == MLX5_MKC_ACCESS_MODE_PA ||
	    mkey->mode == MLX5_MKC_ACCESS_MODE_MEMIC)
		return "the mkey has no list or lacks umr_en";
	/* An MTT is a bus address, so whoever writes one can reach all memory. */
	if (mkey->mode == MLX5_MKC_ACCESS_MODE_MTT && !qp->fre)
		return "the QP lacks fre";
	if (mkey->attrs.pd != qp->accessor.pd && !reaches_any_pd)
		return "the mkey is in another PD";
	if (umr->mask & ~allowed_masks(qp))
		return "the mask has a field that this QP cannot change";
	return NULL;
}

static const char *check_old_state(const struct umr *umr)
{
	const struct mkey_attrs *old = &umr->mkey->attrs;

	if (old->free)
		return umr->flags & FLAG_FAIL_IF_FREE ? "the mkey is free" : NULL;
	if (umr->flags & FLAG_FAIL_IF_NOT_FREE)
		return "the mkey is not free";
	if (umr->flags & FLAG_CHECK_QPN && old->qpn != ANY_QP && old->qpn != umr->qp->object.id)
		return "the mkey is bound to another QP";
	return NULL;
}

static const char *check_new_state(const struct umr *umr)
{
	const struct mkey *mkey = umr->mkey;
	u64 end = umr->xlt_offset + umr->xlt_octwords;

	if (!object_find(mkey->object.fn, OBJ_PD, umr->attrs.pd))
		return "there is no such PD";
	if (end > roundup(mkey->max_octwords, XLT_ALIGN_OCTWORDS))
		return "the list is longer than the mkey's translation table";
	if (mkey->mode == MLX5_MKC_ACCESS_MODE_MTT)
		return mkey_check_mtts(&umr->attrs, MAX(mkey->octwords, end));
	return NULL;
}

/*
 * A window can give no more than the regions under it allow their owner. The kernel pads
 * its KLM lists with whatever its buffers held, so those are checked only as they are used,
 * and so is a repeat block.
 */
static bool mw_fits_regions(const struct umr *umr, const u8 *klms)
{
	bool writes = umr->attrs.access & (LOCAL_WRITE | REMOTE_WRITE | REMOTE_ATOMIC);

	if (sge_from(klms).key == REPEAT_BLOCK_KEY)
		return true;
	for (size_t i = 0; i < umr->xlt_octwords; i++)
		if (!mkey_allows(&umr->qp->accessor, sge_from(klms + i * OCTWORD),
				 writes ? LOCAL_WRITE : LOCAL_READ))
			return false;
	return true;
}

static enum syndrome read_translations(const struct umr *umr, u8 *to)
{
	const u8 *at = umr->wqe->bytes + UMR_TRANSLATIONS;
	u32 left = umr->wqe->size - UMR_TRANSLATIONS;
	u32 len = umr->xlt_octwords * OCTWORD;
	struct scatter_list list;

	if (umr->flags & FLAG_INLINE) {
		if (len > left)
			return refuse_umr(umr, SYNDROME_LOCAL_QP_OP,
					  "the inline list is cut short");
		memcpy(to, at, len);
		return SYNDROME_NONE;
	}

	list = scatter_list_from(at, left / SEGMENT_SIZE);
	if (len > list.len)
		return refuse_umr(umr, SYNDROME_LOCAL_LENGTH, "the list is cut short");
	if (sge_from(at).addr % XLT_POINTER_ALIGN)
		return refuse_umr(umr, SYNDROME_LOCAL_QP_OP, "the list is not aligned to 2 KiB");
	if (!gather(&umr->qp->accessor, &list, 0, to, len))
		return refuse_umr(umr, SYNDROME_LOCAL_PROT, "the list has a bad lkey");
	return SYNDROME_NONE;
}

static enum syndrome load_translations(const struct umr *umr)
{
	size_t len = umr->xlt_octwords * OCTWORD;
	u8 *list = zalloc(len);
	enum syndrome syndrome = read_translations(umr, list);

	if (!syndrome && !umr->qp->fre && !mw_fits_regions(umr, list))
		syndrome = SYNDROME_MW_BIND;
	if (!syndrome)
		memcpy(mkey_table_at(umr->mkey, umr->xlt_offset, umr->xlt_octwords), list, len);
	free(list);
	return syndrome;
}

static enum syndrome parse_umr(struct umr *umr)
{
	const u8 *bytes = umr->wqe->bytes;

	if (umr->wqe->size < UMR_TRANSLATIONS)
		return refuse_umr(umr, SYNDROME_LOCAL_QP_OP, "the WQE is cut short");

	umr->flags = bytes[UMR_FLAGS];
	umr->mask = load_be(bytes + UMR_MKEY_MASK, 8);
	umr->xlt_octwords = load_be(bytes + UMR_XLT_OCTWORDS, 2);
	if (umr->flags & FLAG_XLT_OFFSET)
		umr->xlt_offset = load_be(bytes + UMR_XLT_OFFSET_HIGH, 4) << 16 |
				  load_be(bytes + UMR_XLT_OFFSET_LOW, 2);
	if (umr->xlt_octwords % XLT_ALIGN_OCTWORDS || umr->xlt_offset % XLT_ALIGN_OCTWORDS)
		return refuse_umr(umr, SYNDROME_LOCAL_QP_OP,
				  "the list's size or offset is no multiple of 64 bytes");

	umr->mkey = object_find(umr->qp->object.fn, OBJ_MKEY, mkey_index(umr->wqe->immediate));
	if (!umr->mkey)
		return refuse_umr(umr, SYNDROME_MW_BIND, "there is no such mkey");
	umr->attrs = merge_attrs(umr->mkey->attrs, bytes + UMR_MKEY_CONTEXT, umr->mask);
	return SYNDROME_NONE;
}

enum syndrome umr_execute(struct qp *qp, const struct wqe *wqe)
{
	struct umr umr = { qp, wqe };
	enum syndrome syndrome = parse_umr(&umr);
	const char *reason;

	if (syndrome)
		return syndrome;
	reason = check_permission(&umr) ?: check_old_state(&umr) ?: check_new_state(&umr);
	if (reason)
		return refuse_umr(&umr, SYNDROME_MW_BIND, reason);

	views_copy_all();
	syndrome = umr.xlt_octwords ? load_translations(&umr) : SYNDROME_NONE;
	if (syndrome)
		return syndrome;
	mkey_set_attrs(umr.mkey, &umr.attrs);

	qp->req.umr_mkey = umr.mkey->object.id;
	qp->req.unfenced_wqebbs = qp->req.posted - qp->req.fetched;
	return SYNDROME_NONE;
}
