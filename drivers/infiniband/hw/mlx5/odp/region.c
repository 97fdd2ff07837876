// SPDX-License-Identifier: GPL-2.0
/*
 * The mkeys of regions that are paged on demand. An explicit region is one mirror. An implicit one
 * lists a key for each part of the address space: the null key, which faults, until a mirror
 * takes its place.
 */
#include <linux/cleanup.h>
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "odp/odp.h"
#include "pd.h"

/* A process gets addresses above these only if it asks for them. */
#define IMPLICIT_LENGTH BIT_ULL(47)
#define PART_SIZE BIT_ULL(MLX5_IB_LOG_IMPLICIT_PART)
#define PARTS_PER_UNIT (MLX5_IB_LIST_UNIT / sizeof(struct mlx5_data_seg))

/* Firmware keeps 8 bytes for each page, present or not: 256 MiB for this. */
#define MAX_EXPLICIT_LENGTH (128ULL * SZ_1G)

static u8 faults_of(const void *caps)
{
	return (mlx5_get(odp_per_transport_service_cap, caps, send) ? IB_ODP_SEND : 0) |
	       (mlx5_get(odp_per_transport_service_cap, caps, receive) ? IB_ODP_RECV : 0) |
	       (mlx5_get(odp_per_transport_service_cap, caps, write) ? IB_ODP_WRITE : 0) |
	       (mlx5_get(odp_per_transport_service_cap, caps, read) ? IB_ODP_READ : 0) |
	       (mlx5_get(odp_per_transport_service_cap, caps, atomic) ? IB_ODP_ATOMIC : 0) |
	       (mlx5_get(odp_per_transport_service_cap, caps, srq_receive) ? IB_ODP_SRQ_RECV : 0);
}

void mlx5_ib_describe_paging(const struct mlx5_info *info, struct ib_limits *limits)
{
	if (!mlx5_cap(info, pg) || !mlx5_cap(info, umr_extended_translation_offset))
		return;
	limits->odp.regions = IB_ODP_EXPLICIT;
	if (mlx5_cap(info, fixed_buffer_size) && mlx5_cap(info, null_mkey) &&
	    !mlx5_cap(info, umr_indirect_mkey_disabled))
		limits->odp.regions |= IB_ODP_IMPLICIT;
	limits->odp.rc = faults_of(mlx5_addr(odp_scheme_cap, info->odp_caps, rc_odp_caps));
	limits->odp.ud = faults_of(mlx5_addr(odp_scheme_cap, info->odp_caps, ud_odp_caps));
	limits->odp.xrc = faults_of(mlx5_addr(odp_scheme_cap, info->odp_caps, xrc_odp_caps));
}

/* @in has the mode, the size of a page and the range. The key's list repeats @pattern. */
static int create_key(struct mlx5_ib_odp *odp, struct mlx5_ib_fw *fw, u32 *key, void *in,
		      u64 list_bytes, const void *pattern)
{
	void *mkc = mlx5_addr(create_mkey_in, in, memory_key_mkey_entry);
	struct ib_mr *mr = &odp->mr->base;
	int err;

	mlx5_set(create_mkey_in, in, pg_access, 1);
	mlx5_set(mkc, mkc, free, 1);
	mlx5_set(mkc, mkc, umr_en, 1);
	mlx5_set(mkc, mkc, translations_octword_size, list_bytes / MLX5_IB_OCTWORD_SIZE);
	mlx5_ib_encode_rights(mkc, mlx5_ib_dev_of(&mr->object)->info, mr->access);
	err = mlx5_ib_create_key(&mr->object, mr->pd, fw, in, mlx5_bytes(create_mkey_in), key);
	if (!err)
		err = mlx5_ib_umr_fill_list(odp->umr, *key, 0, list_bytes, pattern);
	return err ?: mlx5_ib_umr_set_free(odp->umr, *key, false);
}

/* The mirror at @index. If an earlier try has left it closed, this goes on from there. */
static struct mlx5_ib_mirror *open_mirror(struct mlx5_ib_odp *odp, u64 index, u64 start, u64 iova,
					  u64 length)
{
	struct mlx5_ib_mirror *mirror = xa_load(&odp->mirrors, index);
	static const u8 no_pages[MLX5_IB_LIST_UNIT];
	__be32 in[mlx5_words(create_mkey_in)] = {};
	void *mkc = mlx5_addr(create_mkey_in, in, memory_key_mkey_entry);
	int err;

	if (!mirror) {
		mirror = mlx5_ib_mirror_alloc(odp, start, length);
		if (!mirror)
			return ERR_PTR(-ENOMEM);
		err = xa_insert(&odp->mirrors, index, mirror, GFP_KERNEL_ACCOUNT);
		if (err) {
			mlx5_ib_mirror_free(mirror);
			return ERR_PTR(err);
		}
	}
	if (mirror->is_open)
		return mirror;

	mlx5_set(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_MTT);
	mlx5_set(mkc, mkc, log_page_size, PAGE_SHIFT);
	mlx5_set64(mkc, mkc, start_addr, iova);
	mlx5_set64(mkc, mkc, len, length);
	err = mlx5_ib_fw_destroy(&odp->mr->base.object, &mirror->fw) ?:
		      create_key(odp, &mirror->fw, &mirror->key, in,
				 round_up(mirror->pages * sizeof(__be64), MLX5_IB_LIST_UNIT),
				 no_pages);
	if (err)
		return ERR_PTR(err);
	guard(mutex)(&mirror->lock);
	mirror->is_open = true;
	return mirror;
}

/* The unit of an implicit region's list that starts with part @first */
static void list_parts(struct mlx5_ib_odp *odp, u64 first, struct mlx5_data_seg *ksms)
{
	u32 null_key = mlx5_ib_dev_of(&odp->mr->base.object)->info->null_key;

	for (u64 i = 0; i < PARTS_PER_UNIT; i++) {
		const struct mlx5_ib_mirror *mirror = xa_load(&odp->mirrors, first + i);

		if (mirror && mirror->is_open)
			ksms[i] = mlx5_data_seg(mirror->start, PART_SIZE, mirror->key);
		else
			ksms[i] = mlx5_data_seg(0, PART_SIZE, null_key);
	}
}

static int create_implicit(struct mlx5_ib_odp *odp)
{
	__be32 in[mlx5_words(create_mkey_in)] = {};
	void *mkc = mlx5_addr(create_mkey_in, in, memory_key_mkey_entry);
	struct mlx5_data_seg ksms[PARTS_PER_UNIT];

	mlx5_set(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_KSM);
	mlx5_set(mkc, mkc, log_page_size, MLX5_IB_LOG_IMPLICIT_PART);
	mlx5_set64(mkc, mkc, len, IMPLICIT_LENGTH);
	list_parts(odp, 0, ksms);
	return create_key(odp, &odp->mr->indirect, &odp->key, in,
			  IMPLICIT_LENGTH / PART_SIZE * sizeof(*ksms), ksms);
}

static int create_explicit(struct mlx5_ib_odp *odp)
{
	struct mlx5_ib_mirror *mirror = open_mirror(odp, 0, odp->start, odp->iova, odp->length);

	if (!IS_ERR(mirror))
		odp->key = mirror->key;
	return PTR_ERR_OR_ZERO(mirror);
}

static bool is_mapped(struct mm_struct *mm, u64 addr)
{
	bool found;

	mmap_read_lock(mm);
	found = vma_lookup(mm, addr);
	mmap_read_unlock(mm);
	return found;
}

/* The mirror of an implicit region that has @addr. Its mark says that the card knows it. */
static struct mlx5_ib_mirror *get_part(struct mlx5_ib_odp *odp, u64 addr)
{
	u64 index = addr / PART_SIZE, first = round_down(index, PARTS_PER_UNIT);
	struct mlx5_data_seg ksms[PARTS_PER_UNIT];
	struct mlx5_ib_mirror *mirror;
	int err;

	if (xa_get_mark(&odp->mirrors, index, XA_MARK_0))
		return xa_load(&odp->mirrors, index);
	/* A peer that names addresses at random must not cost the process a mirror for each. */
	if (!is_mapped(odp->mm, addr))
		return ERR_PTR(-EFAULT);

	guard(mutex)(&odp->lock);
	if (odp->is_closed)
		return ERR_PTR(-EFAULT);
	mirror = open_mirror(odp, index, index * PART_SIZE, index * PART_SIZE, PART_SIZE);
	if (IS_ERR(mirror))
		return mirror;
	list_parts(odp, first, ksms);
	err = mlx5_ib_umr_fill_list(odp->umr, odp->key, first * sizeof(*ksms), sizeof(ksms), ksms);
	if (err)
		return ERR_PTR(err);
	xa_set_mark(&odp->mirrors, index, XA_MARK_0);
	return mirror;
}

static int fault_in_parts(struct mlx5_ib_odp *odp, u64 addr, u64 length, u32 flags)
{
	int err = 0;

	for (u64 end = addr + length, part; addr < end && !err; addr += part) {
		struct mlx5_ib_mirror *mirror = get_part(odp, addr);

		part = min(end - addr, PART_SIZE - addr % PART_SIZE);
		err = PTR_ERR_OR_ZERO(mirror) ?: mlx5_ib_mirror_fault(mirror, addr, part, flags);
	}
	return err;
}

/**
 * mlx5_ib_odp_fault() - give the card a range of a region
 * @odp: the region, which may be closed
 * @iova: where the range starts
 * @length: its length
 * @flags: of &enum mlx5_ib_fault_flags
 *
 * Context: Waits for user memory.
 * Return: 0; -EAGAIN if another try may do better; or an error, such as -EFAULT.
 */
int mlx5_ib_odp_fault(struct mlx5_ib_odp *odp, u64 iova, u64 length, u32 flags)
{
	struct mem_cgroup *memcg, *old;
	int err;

	if (!length)
		return 0;
	if (!mlx5_ib_odp_covers(odp, iova, length) ||
	    (flags & MLX5_IB_FAULT_WRITE && !odp->is_writable) || !mmget_not_zero(odp->mm))
		return -EFAULT;

	/* Whichever thread does the work, the region's process pays. */
	memcg = get_mem_cgroup_from_mm(odp->mm);
	old = set_active_memcg(memcg);
	if (odp->is_implicit)
		err = fault_in_parts(odp, iova, length, flags);
	else
		err = mlx5_ib_mirror_fault(xa_load(&odp->mirrors, 0),
					   odp->start + (iova - odp->iova), length, flags);
	set_active_memcg(old);
	mem_cgroup_put(memcg);
	/* The last user would take the whole address space apart, and close its files. */
	mmput_async(odp->mm);
	return err;
}

/* The region that has @key, for mlx5_ib_odp_put(), or NULL */
struct mlx5_ib_odp *mlx5_ib_odp_find(struct mlx5_ib_dev *dev, u32 key)
{
	struct mlx5_ib_odp *odp;

	guard(spinlock)(&dev->paging.regions.xa_lock);
	odp = xa_load(&dev->paging.regions, key >> 8);
	if (!odp || odp->key != key)
		return NULL;
	kref_get(&odp->refs);
	return odp;
}

static struct mlx5_ib_odp *allocate(struct mlx5_ib_mr *mr)
{
	struct mlx5_ib_odp *odp = kzalloc(sizeof(*odp), GFP_KERNEL_ACCOUNT);
	const struct ib_mr *base = &mr->base;

	if (!odp)
		return NULL;
	kref_init(&odp->refs);
	odp->mr = mr;
	odp->mm = base->mm;
	mmgrab(odp->mm);
	odp->pd = mlx5_ib_pd_number(base->pd);
	odp->is_implicit = ib_mr_is_implicit(base);
	odp->is_writable = base->access & IB_ACCESS_ANY_WRITE;
	odp->iova = base->iova;
	odp->start = base->start;
	odp->length = odp->is_implicit ? IMPLICIT_LENGTH : base->length;
	mutex_init(&odp->lock);
	xa_init_flags(&odp->mirrors, XA_FLAGS_ACCOUNT);
	return odp;
}

int mlx5_ib_odp_create(struct mlx5_ib_mr *mr)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(&mr->base.object);
	struct mlx5_ib_umr *umr;
	struct mlx5_ib_odp *odp;
	int err;

	if (!ib_mr_is_implicit(&mr->base) && mr->base.length > MAX_EXPLICIT_LENGTH)
		return ib_refuse(&dev->ibdev, -EINVAL,
				 "an explicit ODP region has at most 128 GiB");
	odp = allocate(mr);
	if (!odp)
		return -ENOMEM;
	mr->odp = odp;
	odp->tenant = mlx5_ib_tenant_get(mr->base.object.context);
	err = odp->tenant ? mlx5_ib_start_paging(dev) : -ENOMEM;
	if (err)
		return err;
	umr = mlx5_ib_umr_get(dev);
	if (IS_ERR(umr))
		return PTR_ERR(umr);
	odp->umr = umr;

	err = odp->is_implicit ? create_implicit(odp) : create_explicit(odp);
	if (err)
		return err;
	mr->base.key = odp->key;
	return xa_err(xa_store(&dev->paging.regions, odp->key >> 8, odp, GFP_KERNEL_ACCOUNT));
}

/* Even if firmware keeps a key, the card reaches no page through it. */
int mlx5_ib_odp_stop(struct mlx5_ib_mr *mr)
{
	struct ib_object *object = &mr->base.object;
	struct mlx5_ib_odp *odp = mr->odp;
	struct mlx5_ib_mirror *mirror;
	unsigned long index;
	int err;

	xa_cmpxchg(&mlx5_ib_dev_of(object)->paging.regions, odp->key >> 8, odp, NULL, 0);
	guard(mutex)(&odp->lock);
	odp->is_closed = true;
	xa_for_each(&odp->mirrors, index, mirror)
		mlx5_ib_mirror_close(mirror);
	mlx5_ib_umr_put(odp->umr);
	odp->umr = NULL;

	err = mlx5_ib_fw_destroy(object, &mr->indirect);
	xa_for_each(&odp->mirrors, index, mirror)
		err = err ?: mlx5_ib_fw_destroy(object, &mirror->fw);
	return err;
}

static void release(struct kref *refs)
{
	struct mlx5_ib_odp *odp = container_of(refs, struct mlx5_ib_odp, refs);
	struct mlx5_ib_mirror *mirror;
	unsigned long index;

	xa_for_each(&odp->mirrors, index, mirror)
		mlx5_ib_mirror_free(mirror);
	xa_destroy(&odp->mirrors);
	mlx5_ib_tenant_put(odp->tenant);
	mmdrop(odp->mm);
	kfree(odp);
}

void mlx5_ib_odp_put(struct mlx5_ib_odp *odp)
{
	kref_put(&odp->refs, release);
}
