// SPDX-License-Identifier: GPL-2.0
/*
 * What XRC shares between processes. They find a domain by a file that they can
 * all open, and a target QP by its number within a domain.
 */
#include <linux/dcache.h>
#include <linux/fcntl.h>

#include "verbs/objects.h"

static int build_xrcd(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	if (!(object->ibdev->attr.cap_flags & IB_UVERBS_DEVICE_XRC) || !object->is_user)
		return ib_refuse(object->ibdev, -EOPNOTSUPP, "there is no XRC");
	return ib_verbs_of(object)->create_xrcd(container_of(object, struct ib_xrcd, object));
}

static void unshare_xrcd(struct ib_object *object)
{
	hlist_del_init(&container_of(object, struct ib_xrcd, object)->link);
}

static void cleanup_xrcd(struct ib_object *object)
{
	path_put(&container_of(object, struct ib_xrcd, object)->file);
}

static const struct ib_object_type xrcd_type = {
	.kind = IB_OBJ_XRCD,
	.size = sizeof(struct ib_xrcd),
	.resource = IB_UNTRACKED,
	.build = build_xrcd,
	.unshare = unshare_xrcd,
	.cleanup = cleanup_xrcd,
};

/*
 * Take a reference to the domain of @file. If it has none, @new becomes that
 * domain. @new may be NULL, and is then what this returns.
 */
static struct ib_xrcd *share_domain(struct ib_objects *all, const struct path *file, u32 oflags,
				    struct ib_xrcd *new)
{
	struct ib_xrcd *xrcd;

	guard(mutex)(&all->shared_lock);
	hlist_for_each_entry(xrcd, &all->xrcds, link) {
		if (d_inode(xrcd->file.dentry) != d_inode(file->dentry))
			continue;
		if (oflags & O_EXCL)
			return ERR_PTR(ib_refuse(all->ibdev, -EINVAL,
						 "O_EXCL, but the file has an XRC domain"));
		ib_object_get(&xrcd->object);
		return xrcd;
	}
	if (new) {
		new->file = *file;
		path_get(file);
		hlist_add_head(&new->link, &all->xrcds);
	}
	return new;
}

/*
 * Without a @file, the domain is a new and private one.
 *
 * No lock is held while the driver makes a domain. So two processes may each make
 * one for the same file, and the slower then drops its own and takes the other's.
 */
struct ib_xrcd *ib_xrcd_open(const struct ib_caller *caller, const struct path *file, u32 oflags)
{
	struct ib_objects *all = caller->ibdev->objects;
	struct ib_xrcd *new, *xrcd;

	if (!file)
		return ib_object_create(caller, &xrcd_type, NULL);

	xrcd = share_domain(all, file, oflags, NULL);
	if (xrcd)
		return xrcd;
	if (!(oflags & O_CREAT))
		return ERR_PTR(ib_refuse(all->ibdev, -EAGAIN,
					 "the file has no XRC domain, and O_CREAT is not set"));

	new = ib_object_create(caller, &xrcd_type, NULL);
	if (IS_ERR(new))
		return new;
	xrcd = share_domain(all, file, oflags, new);
	if (xrcd != new)
		ib_object_put(&new->object);
	return xrcd;
}
EXPORT_SYMBOL_GPL(ib_xrcd_open);

struct ib_qp *ib_xrcd_open_qp(struct ib_xrcd *xrcd, u32 number)
{
	struct ib_objects *all = xrcd->object.ibdev->objects;
	struct ib_qp *qp;

	guard(mutex)(&all->shared_lock);
	qp = xa_load(&all->xrc_targets, number);
	if (!qp || qp->xrcd != xrcd)
		return ERR_PTR(ib_refuse(all->ibdev, -EINVAL, "the domain has no QP %u", number));
	ib_object_get(&qp->object);
	return qp;
}
EXPORT_SYMBOL_GPL(ib_xrcd_open_qp);
