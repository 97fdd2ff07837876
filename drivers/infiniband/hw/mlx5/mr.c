// SPDX-License-Identifier: GPL-2.0
/*
 * Memory regions and windows, which to firmware are both mkeys.
 *
 * A direct mkey lists pages (MTT), so an address and its iova must agree within a page. Where
 * they do not, the region is an indirect mkey over a direct one: a list of byte ranges in
 * other mkeys (KLM). A window is an indirect mkey that starts out free, and a region for fast
 * registration a direct one that does.
 */
#include <linux/dma-mapping.h>
#include <linux/mlx5/transport.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "mr.h"
#include "odp/paging.h"
#include "pd.h"
#include "user/user.h"

#define ANY_QP 0xffffff

/* A KLM has the layout of a data segment. Firmware takes them in fours. */
#define KLM_ALIGN 4
#define MAX_KLM_LENGTH SZ_1G

/* The card reads a longer list from UMRs sooner than firmware does from a command's mailboxes. */
#define MAX_PAGES_IN_COMMAND 16384

/* Fill in what all keys have. Returns the key's low byte, which is ours to choose. */
static u8 encode_owner(void *mkc, const struct ib_pd *pd)
{
	u8 variant = get_random_u8();

	mlx5_set(mkc, mkc, pd, mlx5_ib_pd_number(pd));
	mlx5_set(mkc, mkc, qpn, ANY_QP);
	mlx5_set(mkc, mkc, mkey_7_0, variant);
	return variant;
}

int mlx5_ib_create_key(struct ib_object *owner, const struct ib_pd *pd, struct mlx5_ib_fw *fw,
		       void *in, size_t length, u32 *key)
{
	u8 variant = encode_owner(mlx5_addr(create_mkey_in, in, memory_key_mkey_entry), pd);
	int err = mlx5_ib_fw_create(owner, fw, MLX5_CMD_OP_CREATE_MKEY, in, length);

	if (!err)
		*key = fw->number << 8 | variant;
	return err;
}

/* With the ordering, which only a command can set */
void mlx5_ib_encode_rights(void *mkc, const struct mlx5_info *info, u32 access)
{
	mlx5_ib_encode_access(mkc, access);
	if (access & IB_UVERBS_ACCESS_RELAXED_ORDERING) {
		mlx5_set(mkc, mkc, relaxed_ordering_write, mlx5_cap(info, relaxed_ordering_write));
		mlx5_set(mkc, mkc, relaxed_ordering_read, mlx5_cap(info, relaxed_ordering_read));
	}
}

/* @cmd already holds the list, and says if the key needs room for more. Both count in octwords. */
static int create_region_key(struct ib_mr *mr, struct mlx5_ib_fw *fw, struct mlx5_ib_command *cmd,
			     u64 iova, u32 access)
{
	const struct mlx5_info *info = mlx5_ib_dev_of(&mr->object)->info;
	void *mkc = mlx5_addr(create_mkey_in, cmd->in, memory_key_mkey_entry);
	u32 room = mlx5_get(mkc, mkc, translations_octword_size);
	u32 list_size = (cmd->length - mlx5_bytes(create_mkey_in)) / MLX5_IB_OCTWORD_SIZE;

	mlx5_set(create_mkey_in, cmd->in, translations_octword_actual_size, list_size);
	mlx5_set(mkc, mkc, translations_octword_size, max(list_size, room));
	mlx5_set64(mkc, mkc, start_addr, iova);
	mlx5_set64(mkc, mkc, len, mr->length);
	mlx5_ib_encode_rights(mkc, info, access);
	return mlx5_ib_create_key(&mr->object, mr->pd, fw, cmd->in, cmd->length, &mr->key);
}

static int create_direct(struct mlx5_ib_mr *mr, u64 iova, u32 shift, u32 access)
{
	const struct mlx5_info *info = mlx5_ib_dev_of(&mr->base.object)->info;
	u64 count = ib_umem_count_pages(mr->base.memory, shift);
	bool by_umr = count > MAX_PAGES_IN_COMMAND && count <= MLX5_IB_MAX_LIST / sizeof(__be64) &&
		      mlx5_cap(info, umr_extended_translation_offset);
	u64 room = by_umr ? round_up(count, MLX5_IB_MTT_ALIGN) : mr->mtt_size;
	struct mlx5_ib_buffer pages = { by_umr ? NULL : mr->base.memory,
					.extra_shift = shift - MLX5_IB_PAGE_SHIFT };
	struct mlx5_ib_command *cmd __free(kvfree) =
		mlx5_ib_command_alloc(mlx5_bytes(create_mkey_in), &pages);
	void *mkc;
	int err;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	mkc = mlx5_addr(create_mkey_in, cmd->in, memory_key_mkey_entry);
	mlx5_set(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_MTT);
	mlx5_set(mkc, mkc, log_page_size, shift);
	mlx5_set(mkc, mkc, umr_en, 1);
	mlx5_set(mkc, mkc, free, by_umr);
	mlx5_set(mkc, mkc, translations_octword_size, room * sizeof(__be64) / MLX5_IB_OCTWORD_SIZE);
	err = create_region_key(&mr->base, &mr->direct, cmd, iova, access);
	return !err && by_umr ? mlx5_ib_umr_load_pages(mr, shift) : err;
}

/* The region's key is so far that of the direct one, which starts at @start. */
static int create_indirect(struct mlx5_ib_mr *mr, u64 start)
{
	u64 count = round_up(DIV_ROUND_UP_ULL(mr->base.length, MAX_KLM_LENGTH), KLM_ALIGN);
	size_t size = mlx5_bytes(create_mkey_in) + count * sizeof(struct mlx5_data_seg);
	struct mlx5_ib_command *cmd __free(kvfree) =
		mlx5_ib_command_alloc(size, &(struct mlx5_ib_buffer){});
	struct mlx5_data_seg *klm;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	klm = mlx5_addr(create_mkey_in, cmd->in, klm_pas_mtt);
	for (u64 done = 0; done < mr->base.length; done += MAX_KLM_LENGTH)
		*klm++ = mlx5_data_seg(start + done,
				       min_t(u64, mr->base.length - done, MAX_KLM_LENGTH),
				       mr->base.key);
	mlx5_set(create_mkey_in, cmd->in, memory_key_mkey_entry.access_mode_1_0,
		 MLX5_MKC_ACCESS_MODE_KLMS);
	return create_region_key(&mr->base, &mr->indirect, cmd, mr->base.iova, mr->base.access);
}

static int create_user_mr(struct ib_mr *base)
{
	const u32 local = IB_ACCESS_LOCAL_WRITE | IB_UVERBS_ACCESS_RELAXED_ORDERING;
	struct mlx5_ib_mr *mr = to_mlx5_mr(base);
	u64 start = ib_umem_start(base->memory);
	bool direct = IS_ALIGNED(start ^ base->iova, BIT(MLX5_IB_PAGE_SHIFT));
	u32 shift = ib_umem_page_shift(base->memory, direct ? base->iova : start,
				       MLX5_IB_MAX_PAGE_SHIFT);

	/* Only a dma-buf can be in such small pieces. */
	if (shift < MLX5_IB_PAGE_SHIFT)
		return -EINVAL;
	if (!direct)
		return create_direct(mr, start, shift, base->access & local) ?:
			       create_indirect(mr, start);

	mr->mtt_size = mlx5_ib_mr_cache_size_for(base, shift);
	if (mr->mtt_size && mlx5_ib_mr_cache_take(mr, shift))
		return 0;
	return mlx5_ib_fw_destroy(&base->object, &mr->direct) ?:
		       create_direct(mr, base->iova, shift, base->access);
}

/* Coherent memory starts at a page, so the list is as well aligned as a UMR wants it. */
static int alloc_page_list(struct mlx5_ib_mr *mr)
{
	mr->mtt_size = round_up(mr->base.max_pages, MLX5_IB_MTT_ALIGN);
	mr->mtt = dma_alloc_coherent(mr->base.object.ibdev->dma_device,
				     mr->mtt_size * sizeof(*mr->mtt), &mr->mtt_dma, GFP_KERNEL);
	return mr->mtt ? 0 : -ENOMEM;
}

static struct mlx5_ib_mr *mr_of(struct ib_object *object)
{
	return container_of(object, struct mlx5_ib_mr, base.object);
}

/* Returns the low byte of the key. */
static u8 encode_free_key(void *mkc, const struct mlx5_ib_mr *mr)
{
	mlx5_ib_encode_access(mkc, 0);
	mlx5_set(mkc, mkc, free, 1);
	mlx5_set(mkc, mkc, umr_en, 1);
	mlx5_set(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_MTT);
	mlx5_set(mkc, mkc, log_page_size, ilog2(IB_MR_PAGE_SIZE));
	mlx5_set(mkc, mkc, translations_octword_size,
		 mr->mtt_size * sizeof(*mr->mtt) / MLX5_IB_OCTWORD_SIZE);
	return encode_owner(mkc, mr->base.pd);
}

/* A storage client makes a hundred for each of its queues, so their commands overlap. */
int mlx5_ib_create_fast_mrs(struct ib_object **mrs, u32 count)
{
	struct mlx5_simple_cmd cmds[IB_OBJECT_BATCH];
	__be32 in[mlx5_words(create_mkey_in)] = {};
	int err = 0;
	u8 variant;

	for (u32 i = 0; i < count; i++) {
		if (alloc_page_list(mr_of(mrs[i])))
			return -ENOMEM;
		cmds[i] = (struct mlx5_simple_cmd){ MLX5_CMD_OP_CREATE_MKEY };
	}
	variant = encode_free_key(mlx5_addr(create_mkey_in, in, memory_key_mkey_entry),
				  mr_of(mrs[0]));
	mlx5_cmd_create_many(mlx5_ib_dev_of(mrs[0])->core, in, sizeof(in), cmds, count);

	for (u32 i = 0; i < count; i++) {
		struct mlx5_ib_mr *mr = mr_of(mrs[i]);

		mr->direct.number = cmds[i].object;
		mr->base.key = cmds[i].object << 8 | variant;
		err = mlx5_ib_fw_note(mrs[i], &mr->direct, cmds[i].opcode, cmds[i].err) ?: err;
	}
	return err;
}

static int create_global_mr(struct mlx5_ib_mr *mr)
{
	__be32 in[mlx5_words(create_mkey_in)] = {};

	mlx5_pa_mkey_encode(in, mlx5_ib_pd_number(mr->base.pd));
	mlx5_ib_encode_access(mlx5_addr(create_mkey_in, in, memory_key_mkey_entry),
			      mr->base.access);
	return mlx5_ib_create_key(&mr->base.object, mr->base.pd, &mr->direct, in, sizeof(in),
				  &mr->base.key);
}

/* The key's start says where it lies in the BAR. Its addresses count from 0. */
static int create_dm_mr(struct mlx5_ib_mr *mr)
{
	const struct mlx5_ib_dm *dm = container_of(mr->base.dm, struct mlx5_ib_dm, base);
	__be32 in[mlx5_words(create_mkey_in)] = {};
	void *mkc = mlx5_addr(create_mkey_in, in, memory_key_mkey_entry);

	mlx5_ib_encode_access(mkc, mr->base.access);
	mlx5_set(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_MEMIC);
	mlx5_set(mkc, mkc, access_mode_4_2, MLX5_MKC_ACCESS_MODE_MEMIC >> 2);
	mlx5_set64(mkc, mkc, start_addr, dm->offset + mr->base.start);
	mlx5_set64(mkc, mkc, len, mr->base.length);
	return mlx5_ib_create_key(&mr->base.object, mr->base.pd, &mr->direct, in, sizeof(in),
				  &mr->base.key);
}

void mlx5_ib_set_mr_page(struct ib_mr *base, u32 index, dma_addr_t addr)
{
	to_mlx5_mr(base)->mtt[index] = cpu_to_be64(addr | MLX5_IB_MTT_PRESENT);
}

int mlx5_ib_create_mr(struct ib_mr *base)
{
	if (base->memory)
		return create_user_mr(base);
	if (base->mm)
		return mlx5_ib_odp_create(to_mlx5_mr(base));
	if (base->dm)
		return create_dm_mr(to_mlx5_mr(base));
	return create_global_mr(to_mlx5_mr(base));
}

/* An indirect key is not open to changes, since userspace could make them too. */
int mlx5_ib_change_mr(struct ib_mr *base, struct ib_pd *pd, u32 access)
{
	struct mlx5_ib_mr *mr = to_mlx5_mr(base);
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&base->object);

	if (mr->indirect.destroy_opcode || mlx5_cap(dev->info, umr_modify_atomic_disabled) ||
	    (base->access ^ access) & IB_UVERBS_ACCESS_RELAXED_ORDERING)
		return -EOPNOTSUPP;
	return mlx5_ib_umr_change(dev, base->key, mlx5_ib_pd_number(pd), access);
}

static int stop_mr(struct ib_object *object)
{
	struct mlx5_ib_mr *mr = mr_of(object);

	if (mr->odp)
		return mlx5_ib_odp_stop(mr);
	if (object->is_user && mr->mtt_size && mr->direct.destroy_opcode && !object->in_doubt)
		mlx5_ib_mr_cache_offer(mr);
	return mlx5_ib_fw_destroy(object, &mr->indirect) ?: mlx5_ib_fw_destroy(object, &mr->direct);
}

static void cleanup_mr(struct ib_object *object)
{
	struct mlx5_ib_mr *mr = mr_of(object);

	if (mr->odp)
		mlx5_ib_odp_put(mr->odp);
	if (mr->mtt)
		dma_free_coherent(object->ibdev->dma_device, mr->mtt_size * sizeof(*mr->mtt),
				  mr->mtt, mr->mtt_dma);
}

const struct ib_object_ops mlx5_ib_mr_ops = { sizeof(struct mlx5_ib_mr), stop_mr, cleanup_mr };

int mlx5_ib_create_mw(struct ib_mw *base, const struct uverbs_udata *udata)
{
	struct mlx5_ib_mw *mw = container_of(base, struct mlx5_ib_mw, base);
	__be32 in[mlx5_words(create_mkey_in)] = {};
	void *mkc = mlx5_addr(create_mkey_in, in, memory_key_mkey_entry);
	u32 klms;
	int err = mlx5_ib_user_mw(base, udata, &klms);

	if (err)
		return err;
	mlx5_ib_encode_access(mkc, 0);
	mlx5_set(mkc, mkc, free, 1);
	mlx5_set(mkc, mkc, umr_en, 1);
	mlx5_set(mkc, mkc, en_rinval, base->type == IB_MW_TYPE_2);
	mlx5_set(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_KLMS);
	mlx5_set(mkc, mkc, translations_octword_size, round_up(klms, KLM_ALIGN));
	return mlx5_ib_create_key(&base->object, base->pd, &mw->fw, in, sizeof(in), &base->key);
}

static int stop_mw(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object,
				  &container_of(object, struct mlx5_ib_mw, base.object)->fw);
}

const struct ib_object_ops mlx5_ib_mw_ops = { sizeof(struct mlx5_ib_mw), stop_mw };
