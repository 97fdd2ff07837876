// SPDX-License-Identifier: GPL-2.0
/* What the rdma cgroup controller knows of our devices, and the charges against it. */
#include <compat/cgroup_rdma.h>
#include <linux/cleanup.h>
#include <linux/kmemleak.h>
#include <linux/slab.h>
#include <rdma/ib_cgroup.h>

#include "device/cgroup.h"

struct ib_cgroup {
	struct rdmacg_device device;
	struct list_head abandoned_pools;
};

/* @name must last until ib_cgroup_remove(). Returns an error pointer on failure. */
struct ib_cgroup *ib_cgroup_add(char *name)
{
	struct ib_cgroup *cgroup = kzalloc(sizeof(*cgroup), GFP_KERNEL);

	if (!cgroup)
		return ERR_PTR(-ENOMEM);
	INIT_LIST_HEAD(&cgroup->abandoned_pools);
	cgroup->device.name = name;
	rdmacg_register_device(&cgroup->device);
	return cgroup;
}

/*
 * Wait for whoever holds the controller's mutex. That is private, but unregistering a device
 * that is on no list takes it and does nothing else.
 */
static void wait_for_controller(void)
{
	struct rdmacg_device nothing = {
		.dev_node = LIST_HEAD_INIT(nothing.dev_node),
		.rpools = LIST_HEAD_INIT(nothing.rpools),
	};

	rdmacg_unregister_device(&nothing);
}

/*
 * The controller keeps a pool for each cgroup that has a limit on a device, linked to
 * both. In older kernels it frees a removed cgroup without unlinking its pools, so that
 * unregistering the device later writes to freed memory. We cannot tell those pools from
 * the others. So we take them all off the device first, and leave them allocated. Live
 * cgroups then still have them, and find them by the device's address, which must
 * therefore never be another device's.
 */
static void unregister_and_abandon_pools(struct ib_cgroup *cgroup)
{
	char unreachable[IB_DEVICE_NAME_MAX + 1];

	/* A write to rdma.max cannot spell a name with a space, so the pools stop changing. */
	snprintf(unreachable, sizeof(unreachable), "%s ", cgroup->device.name);
	WRITE_ONCE(cgroup->device.name, unreachable);
	wait_for_controller();

	list_splice_init(&cgroup->device.rpools, &cgroup->abandoned_pools);
	rdmacg_unregister_device(&cgroup->device);
}

/* Nothing may be charged to @cgroup any more. It may be NULL. */
void ib_cgroup_remove(struct ib_cgroup *cgroup)
{
	if (!cgroup)
		return;
	if (COMPAT_RDMACG_FREES_POOLS)
		rdmacg_unregister_device(&cgroup->device);
	else
		unregister_and_abandon_pools(cgroup);

	if (list_empty(&cgroup->abandoned_pools))
		kfree(cgroup);
	else
		kmemleak_not_leak(cgroup);
}

static void uncharge(struct ib_device *ibdev, struct rdma_cgroup *cg,
		     enum rdmacg_resource_type type, unsigned int count)
{
	while (count--)
		rdmacg_uncharge(cg, &ibdev->cgroups[count]->device, type);
}

/**
 * ib_cgroup_charge() - charge the caller's cgroup for a context or an object
 * @ibdev: a device to which the caller is attached
 * @cg: receives the cgroup
 * @type: what to charge
 *
 * This meets the limits on @ibdev, and those on its bond or on its bond's members.
 *
 * Return: 0, -ENOMEM, or -EAGAIN at a limit.
 */
int ib_cgroup_charge(struct ib_device *ibdev, struct rdma_cgroup **cg,
		     enum rdmacg_resource_type type)
{
	unsigned int done = 0;

	*cg = NULL;
	while (done < ibdev->num_cgroups) {
		struct rdmacg_device *device = &ibdev->cgroups[done]->device;
		struct rdma_cgroup *charged;
		int err = rdmacg_try_charge(&charged, device, type);

		if (err) {
			uncharge(ibdev, *cg, type, done);
			return err;
		}
		if (done && charged != *cg) {
			/* The caller has been moved to another cgroup. Start again there. */
			rdmacg_uncharge(charged, device, type);
			uncharge(ibdev, *cg, type, done);
			done = 0;
		} else {
			*cg = charged;
			done++;
		}
	}
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cgroup_charge);

/**
 * ib_cgroup_uncharge() - undo ib_cgroup_charge(), before the caller detaches
 * @ibdev: the device
 * @cg: the cgroup that was charged
 * @type: what was charged
 */
void ib_cgroup_uncharge(struct ib_device *ibdev, struct rdma_cgroup *cg,
			enum rdmacg_resource_type type)
{
	uncharge(ibdev, cg, type, ibdev->num_cgroups);
}
EXPORT_SYMBOL_GPL(ib_cgroup_uncharge);
