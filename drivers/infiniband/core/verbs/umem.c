// SPDX-License-Identifier: GPL-2.0
/*
 * Who holds pinned memory. It belongs to objects, and goes when they do. If the
 * card would not give an object up, the memory goes into quarantine instead:
 * it stays pinned until the device is removed and the card is fenced. If the card
 * was only slow, it stays until the card has answered.
 */
#include <linux/mm.h>

#include "verbs/objects.h"
#include "verbs/umem.h"

#define REVIEW_PERIOD HZ

static struct ib_umem **find_slot(struct ib_object *owner, const struct ib_umem *umem)
{
	for (int i = 0; i < IB_OBJECT_BUFFERS; i++)
		if (owner->buffers[i] == umem)
			return &owner->buffers[i];
	return NULL;
}

static int hold(struct ib_object *owner, struct ib_umem *umem)
{
	struct ib_umem **slot = find_slot(owner, NULL);

	lockdep_assert_held(&owner->ibdev->objects->memory_lock);
	if (!slot)
		return -ENOMEM;
	if (!umem->holders++)
		INIT_LIST_HEAD(&umem->link);
	*slot = umem;
	return 0;
}

/**
 * ib_umem_hold() - keep memory pinned until the card has given up an object
 * @owner: the object
 * @umem: newly pinned, or held by another object that cannot go meanwhile
 *
 * Return: 0, or -ENOMEM if @owner has too many buffers. It then has not taken @umem.
 */
int ib_umem_hold(struct ib_object *owner, struct ib_umem *umem)
{
	guard(mutex)(&owner->ibdev->objects->memory_lock);
	return hold(owner, umem);
}
EXPORT_SYMBOL_GPL(ib_umem_hold);

/**
 * ib_umem_share_page() - hold a page of doorbell records that is pinned already
 * @owner: the object that has a record there
 * @mm: the process that asks
 * @addr: an address in the page
 *
 * Providers pack records into pages, and a context pins and pays for each page once.
 *
 * Return: the page, or NULL if the caller must pin it.
 */
struct ib_umem *ib_umem_share_page(struct ib_object *owner, const struct mm_struct *mm, u64 addr)
{
	struct ib_umem *umem;

	guard(mutex)(&owner->ibdev->objects->memory_lock);
	umem = xa_load(&owner->context->doorbell_pages, addr >> PAGE_SHIFT);
	return umem && umem->mm == mm && !hold(owner, umem) ? umem : NULL;
}
EXPORT_SYMBOL_GPL(ib_umem_share_page);

/**
 * ib_umem_offer_page() - let ib_umem_share_page() find a page
 * @owner: an object that holds it
 * @umem: the page
 *
 * Sharing only saves memory, so this does nothing rather than reclaim under the device's lock.
 */
void ib_umem_offer_page(struct ib_object *owner, struct ib_umem *umem)
{
	guard(mutex)(&owner->ibdev->objects->memory_lock);
	if (!xa_insert(&owner->context->doorbell_pages, umem->addr >> PAGE_SHIFT, umem,
		       GFP_NOWAIT | __GFP_ACCOUNT))
		umem->shared_in = owner->context;
}
EXPORT_SYMBOL_GPL(ib_umem_offer_page);

static void drop(struct ib_object *owner, struct ib_umem *umem, bool in_doubt)
{
	struct ib_objects *all = owner->ibdev->objects;
	bool last;

	scoped_guard(mutex, &all->memory_lock) {
		/* The quarantine takes over the first doubtful object's reference. */
		if (in_doubt && list_empty(&umem->link))
			list_add(&umem->link, &all->quarantine);
		else
			umem->holders--;
		last = !umem->holders;
		if (in_doubt) {
			umem->kept |= owner->broken;
			queue_delayed_work(system_dfl_wq, &all->quarantine_work, 0);
		}
		if (umem->shared_in && (last || in_doubt)) {
			xa_erase(&umem->shared_in->doorbell_pages, umem->addr >> PAGE_SHIFT);
			umem->shared_in = NULL;
		}
	}
	if (last)
		umem->release(umem);
}

/**
 * ib_umem_drop() - let go of memory before its object goes
 * @owner: the object that holds it
 * @umem: the card no longer uses it
 */
void ib_umem_drop(struct ib_object *owner, struct ib_umem *umem)
{
	*find_slot(owner, umem) = NULL;
	drop(owner, umem, false);
}
EXPORT_SYMBOL_GPL(ib_umem_drop);

void ib_umem_drop_all(struct ib_object *owner)
{
	for (int i = 0; i < IB_OBJECT_BUFFERS; i++)
		if (owner->buffers[i])
			drop(owner, owner->buffers[i], owner->in_doubt);
}

/* For memory that was meant for an object which never came to hold it */
void ib_umem_release_if_unheld(struct ib_device *ibdev, struct ib_umem *umem)
{
	scoped_guard(mutex, &ibdev->objects->memory_lock)
		if (umem->holders)
			return;
	umem->release(umem);
}

/* Let go of the memory that is in quarantine only because a command timed out. */
void ib_quarantine_review(struct work_struct *work)
{
	struct ib_objects *all = container_of(work, struct ib_objects, quarantine_work.work);
	struct ib_umem *umem, *next;
	LIST_HEAD(unused);

	scoped_guard(mutex, &all->memory_lock) {
		if (!all->ibdev->verbs->settled(all->ibdev)) {
			queue_delayed_work(system_dfl_wq, &all->quarantine_work, REVIEW_PERIOD);
			return;
		}
		list_for_each_entry_safe(umem, next, &all->quarantine, link) {
			if (umem->kept)
				continue;
			list_del_init(&umem->link);
			if (!--umem->holders)
				list_add(&umem->link, &unused);
		}
	}
	list_for_each_entry_safe(umem, next, &unused, link)
		umem->release(umem);
}

/*
 * The device has lost its clients for good. If any memory is in quarantine, this fences the
 * card. So it is no part of a move to another namespace, which the quarantine outlasts.
 */
void ib_quarantine_release(struct ib_device *ibdev)
{
	struct ib_objects *all = ibdev->objects;
	struct ib_umem *umem, *next;

	disable_delayed_work_sync(&all->quarantine_work);
	if (list_empty(&all->quarantine))
		return;
	ibdev->verbs->fence(ibdev, "firmware kept objects that use a process's memory");
	list_for_each_entry_safe(umem, next, &all->quarantine, link)
		umem->release(umem);
}
