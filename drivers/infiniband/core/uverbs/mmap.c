// SPDX-License-Identifier: GPL-2.0
/*
 * Pages that a context may map: its own doorbells, and the device's clock.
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

/* Provider libraries know lower page offsets by heart; see uverbs_driver.find_page. */
#define FIRST_OWN_PAGE BIT(16)
#define MMAP_PAGES XA_LIMIT(FIRST_OWN_PAGE, INT_MAX)

void uverbs_mmap_init(struct uverbs_context *ctx, struct file *file)
{
	mutex_init(&ctx->mmap_lock);
	xa_init_flags(&ctx->mmap_pages, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	address_space_init_once(&ctx->mapping);
	ctx->mapping.host = file_inode(file);
	ctx->mapping.a_ops = &empty_aops;
	file->f_mapping = &ctx->mapping;
}

/* Take back the device's pages. The context's own went with their objects. */
void uverbs_mmap_disconnect(struct uverbs_context *ctx)
{
	guard(mutex)(&ctx->mmap_lock);
	xa_destroy(&ctx->mmap_pages);
	unmap_mapping_range(&ctx->mapping, 0, 0, true);
}

/* Mappings hold the file, so there are none by now. */
void uverbs_mmap_release(struct uverbs_context *ctx)
{
	if (ctx->dummy_page)
		__free_page(ctx->dummy_page);
}

/**
 * uverbs_mmap_add() - let a context map a page of a BAR, uncached
 * @owner: the object that has the page, whose stop() calls uverbs_mmap_remove()
 * @page: the page's address
 * @offset: receives the offset to give to mmap()
 *
 * Return: 0 or an error.
 */
int uverbs_mmap_add(struct ib_object *owner, phys_addr_t page, u64 *offset)
{
	struct uverbs_context *ctx = uverbs_context_of(owner);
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
 * @owner: the object that has it
 * @offset: from uverbs_mmap_add()
 *
 * When this returns, userspace can no longer reach the page.
 */
void uverbs_mmap_remove(struct ib_object *owner, u64 offset)
{
	struct uverbs_context *ctx = uverbs_context_of(owner);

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

static int add_device_page(struct uverbs_context *ctx, struct vm_area_struct *vma,
			   struct uverbs_page *page)
{
	int err = ctx->ibdev->uverbs->find_page(ctx->ibdev, vma->vm_pgoff, page);

	if (err)
		return err;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);

	guard(mutex)(&ctx->mmap_lock);
	return xa_err(xa_store(&ctx->mmap_pages, vma->vm_pgoff, xa_mk_value(PHYS_PFN(page->addr)),
			       GFP_KERNEL_ACCOUNT));
}

int uverbs_run_mmap(struct uverbs_context *ctx, struct vm_area_struct *vma)
{
	struct uverbs_page page = { .uncached = true };
	int err;

	if (vma_pages(vma) != 1 || !(vma->vm_flags & VM_MAYSHARE) || uverbs_require_context(ctx))
		return -EINVAL;
	if (vma->vm_pgoff < FIRST_OWN_PAGE)
		err = add_device_page(ctx, vma, &page);
	else
		err = xa_load(&ctx->mmap_pages, vma->vm_pgoff) ? 0 : -EINVAL;
	if (err)
		return err;

	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP);
	if (page.uncached)
		vma->vm_page_prot = pgprot_noncached(vma->vm_page_prot);
	vma->vm_ops = &uverbs_vm_ops;
	return 0;
}
