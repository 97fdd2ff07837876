// SPDX-License-Identifier: GPL-2.0
/*
 * Pages of device memory, such as doorbells, that a context may map.
 *
 * They are mapped on first touch, and each context has an address space of its
 * own. So taking a page back needs no list of mappings: forget the page, and
 * have the kernel unmap its offset everywhere. A later touch finds a dummy
 * page, which lets a program that is ringing a doorbell outlive its device.
 */
#include <linux/cleanup.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "uverbs.h"

/* Provider libraries use lower page offsets as commands, none of which we have. */
#define MMAP_PAGES XA_LIMIT(1 << 16, INT_MAX)

void uverbs_mmap_init(struct uverbs_context *ctx, struct file *file)
{
	mutex_init(&ctx->mmap_lock);
	xa_init_flags(&ctx->mmap_pages, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	address_space_init_once(&ctx->mapping);
	ctx->mapping.host = file_inode(file);
	ctx->mapping.a_ops = &empty_aops;
	file->f_mapping = &ctx->mapping;
}

/* Mappings hold the file, so there are none by now. */
void uverbs_mmap_release(struct uverbs_context *ctx)
{
	WARN_ON_ONCE(!xa_empty(&ctx->mmap_pages));
	if (ctx->dummy_page)
		__free_page(ctx->dummy_page);
}

/**
 * uverbs_mmap_add() - let a context map a page of a BAR, uncached
 * @ctx: the context
 * @page: the page's address
 * @offset: receives the offset to give to mmap()
 *
 * The page must belong to an object, whose destroy() calls uverbs_mmap_remove().
 *
 * Return: 0 or an error.
 */
int uverbs_mmap_add(struct uverbs_context *ctx, phys_addr_t page, u64 *offset)
{
	u32 pgoff;
	int err;

	guard(mutex)(&ctx->mmap_lock);
	/* Cyclic, so that a stale mapping does not come to show a new page. */
	err = xa_alloc_cyclic(&ctx->mmap_pages, &pgoff, xa_mk_value(PHYS_PFN(page)), MMAP_PAGES,
			      &ctx->next_mmap_page, GFP_KERNEL_ACCOUNT);
	if (err < 0)
		return err;
	*offset = (u64)pgoff << PAGE_SHIFT;
	return 0;
}
EXPORT_SYMBOL_GPL(uverbs_mmap_add);

/**
 * uverbs_mmap_remove() - take a page back from every process that maps it
 * @ctx: the context
 * @offset: from uverbs_mmap_add()
 *
 * When this returns, userspace can no longer reach the page.
 */
void uverbs_mmap_remove(struct uverbs_context *ctx, u64 offset)
{
	guard(mutex)(&ctx->mmap_lock);
	xa_erase(&ctx->mmap_pages, offset >> PAGE_SHIFT);
	unmap_mapping_range(&ctx->mapping, offset, PAGE_SIZE, true);
}
EXPORT_SYMBOL_GPL(uverbs_mmap_remove);

static vm_fault_t uverbs_fault(struct vm_fault *vmf)
{
	struct uverbs_context *ctx = vmf->vma->vm_file->private_data;
	void *entry;

	guard(mutex)(&ctx->mmap_lock);
	entry = xa_load(&ctx->mmap_pages, vmf->pgoff);
	if (entry)
		return vmf_insert_pfn(vmf->vma, vmf->address, xa_to_value(entry));

	if (!ctx->dummy_page)
		ctx->dummy_page = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!ctx->dummy_page)
		return VM_FAULT_OOM;
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(ctx->dummy_page));
}

static const struct vm_operations_struct uverbs_vm_ops = { .fault = uverbs_fault };

int uverbs_run_mmap(struct uverbs_context *ctx, struct vm_area_struct *vma)
{
	if (vma_pages(vma) != 1 || !(vma->vm_flags & VM_MAYSHARE) ||
	    !xa_load(&ctx->mmap_pages, vma->vm_pgoff))
		return -EINVAL;

	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_page_prot = pgprot_noncached(vma->vm_page_prot);
	vma->vm_ops = &uverbs_vm_ops;
	return 0;
}
