// SPDX-License-Identifier: GPL-2.0
/*
 * Pages that a context may map: its own doorbells and device memory, and the device's clock.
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
#define LAST_OWN_PAGE INT_MAX

/* An entry of mmap_pages is a page's physical address, with these in its low bits. */
#define IS_OWN BIT(0)
#define COMBINES_WRITES BIT(1)

void uverbs_mmap_init(struct uverbs_context *ctx, struct file *file)
{
	mutex_init(&ctx->mmap_lock);
	xa_init_flags(&ctx->mmap_pages, XA_FLAGS_ACCOUNT);
	ctx->next_mmap_page = FIRST_OWN_PAGE;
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

/* Offsets go round, so that a stale mapping does not come to show a new page. */
static u64 next_free_offset(struct uverbs_context *ctx, u32 pages)
{
	unsigned long first, used;

	do {
		if (ctx->next_mmap_page > LAST_OWN_PAGE - pages)
			ctx->next_mmap_page = FIRST_OWN_PAGE;
		first = ctx->next_mmap_page;
		used = first;
		ctx->next_mmap_page += pages;
	} while (xa_find(&ctx->mmap_pages, &used, first + pages - 1, XA_PRESENT));
	return PFN_PHYS(first);
}

/**
 * uverbs_mmap_add() - let a context map pages of a BAR
 * @owner: the object that has them, which calls uverbs_mmap_remove() even if this fails
 * @mapping: the pages
 *
 * Return: 0 or an error.
 */
int uverbs_mmap_add(struct ib_object *owner, struct uverbs_mapping *mapping)
{
	unsigned long entry = mapping->addr | IS_OWN |
			      (mapping->combines_writes ? COMBINES_WRITES : 0);
	struct uverbs_context *ctx = uverbs_context_of(owner);
	int err = 0;

	guard(mutex)(&ctx->mmap_lock);
	mapping->offset = mapping->offset ?: next_free_offset(ctx, mapping->pages);
	mapping->is_added = true;
	for (u32 i = 0; i < mapping->pages && !err; i++, entry += PAGE_SIZE)
		err = xa_err(xa_store(&ctx->mmap_pages, PHYS_PFN(mapping->offset) + i,
				      xa_mk_value(entry), GFP_KERNEL_ACCOUNT));
	return err;
}
EXPORT_SYMBOL_GPL(uverbs_mmap_add);

/**
 * uverbs_mmap_remove() - take pages back from every process that maps them
 * @owner: the object that has them
 * @mapping: it need not be added
 *
 * When this returns, userspace can no longer reach the pages.
 */
void uverbs_mmap_remove(struct ib_object *owner, struct uverbs_mapping *mapping)
{
	struct uverbs_context *ctx = uverbs_context_of(owner);

	guard(mutex)(&ctx->mmap_lock);
	if (!mapping->is_added)
		return;
	mapping->is_added = false;
	for (u32 i = 0; i < mapping->pages; i++)
		xa_erase(&ctx->mmap_pages, PHYS_PFN(mapping->offset) + i);
	unmap_mapping_range(&ctx->mapping, mapping->offset, PFN_PHYS(mapping->pages), true);
}
EXPORT_SYMBOL_GPL(uverbs_mmap_remove);

static vm_fault_t uverbs_fault(struct vm_fault *vmf)
{
	struct uverbs_context *ctx = vmf->vma->vm_file->private_data;
	void *entry;

	guard(mutex)(&ctx->mmap_lock);
	entry = xa_load(&ctx->mmap_pages, vmf->pgoff);
	if (entry)
		return vmf_insert_pfn(vmf->vma, vmf->address, PHYS_PFN(xa_to_value(entry)));

	if (!ctx->dummy_page)
		ctx->dummy_page = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!ctx->dummy_page)
		return VM_FAULT_OOM;
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(ctx->dummy_page));
}

static const struct vm_operations_struct uverbs_vm_ops = { .fault = uverbs_fault };

static int map_device_page(struct uverbs_context *ctx, struct vm_area_struct *vma)
{
	struct uverbs_page page;
	int err = ctx->ibdev->uverbs->find_page(ctx->ibdev, vma->vm_pgoff, &page);

	if (err || vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
	if (page.uncached)
		vma->vm_page_prot = pgprot_noncached(vma->vm_page_prot);

	guard(mutex)(&ctx->mmap_lock);
	return xa_err(xa_store(&ctx->mmap_pages, vma->vm_pgoff, xa_mk_value(page.addr),
			       GFP_KERNEL_ACCOUNT));
}

/* @entry is that of the first page. The others must follow it in the BAR, and be alike. */
static int map_own_pages(struct uverbs_context *ctx, struct vm_area_struct *vma,
			 unsigned long entry)
{
	for (unsigned long i = 1; i < vma_pages(vma); i++)
		if (xa_load(&ctx->mmap_pages, vma->vm_pgoff + i) !=
		    xa_mk_value(entry + PFN_PHYS(i)))
			return -EINVAL;
	if (entry & COMBINES_WRITES)
		vma->vm_page_prot = pgprot_writecombine(vma->vm_page_prot);
	else
		vma->vm_page_prot = pgprot_noncached(vma->vm_page_prot);
	return 0;
}

int uverbs_run_mmap(struct uverbs_context *ctx, struct vm_area_struct *vma)
{
	unsigned long entry = xa_to_value(xa_load(&ctx->mmap_pages, vma->vm_pgoff));
	int err = -EINVAL;

	if (!(vma->vm_flags & VM_MAYSHARE) || uverbs_require_context(ctx))
		return -EINVAL;
	if (entry & IS_OWN)
		err = map_own_pages(ctx, vma, entry);
	else if (vma->vm_pgoff < FIRST_OWN_PAGE)
		err = map_device_page(ctx, vma);
	if (err)
		return err;

	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_ops = &uverbs_vm_ops;
	return 0;
}
