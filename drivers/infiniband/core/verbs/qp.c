// SPDX-License-Identifier: GPL-2.0
/* Creating and destroying queue pairs. */
#include <rdma/ib_counters.h>

#include "verbs/queues.h"

#define KNOWN_FLAGS (IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK | IB_UVERBS_QP_CREATE_SQ_SIG_ALL)
#define RAW_FLAGS (IB_UVERBS_QP_CREATE_SCATTER_FCS | IB_UVERBS_QP_CREATE_CVLAN_STRIPPING)

static int check_type(const struct ib_caller *caller, enum ib_qp_type type)
{
	struct ib_device *ibdev = caller->ibdev;
	bool is_user = !caller->module;

	switch (type) {
	case IB_QPT_RC:
	case IB_QPT_UC:
	case IB_QPT_UD:
		return 0;
	case IB_QPT_SMI:
	case IB_QPT_GSI:
		return is_user ? ib_refuse(ibdev, -EINVAL, "QP %u is the kernel's", type) : 0;
	case IB_QPT_DRIVER:
		return is_user ? ib_refuse(ibdev, -EOPNOTSUPP, "that QP is the driver's") : 0;
	case IB_QPT_RAW_PACKET:
		if (!(caller->rights & IB_RIGHT_NET_RAW))
			return ib_refuse(ibdev, -EPERM, "a raw packet QP needs CAP_NET_RAW");
		fallthrough;
	case IB_QPT_XRC_INI:
	case IB_QPT_XRC_TGT:
	case IB_QPT_DCI:
	case IB_QPT_DCT:
		return is_user ? 0 : ib_refuse(ibdev, -EOPNOTSUPP, "that QP type is for processes");
	}
	return ib_refuse(ibdev, -EINVAL, "no QP is of type %u", type);
}

static int check_request(const struct ib_caller *caller, const struct ib_qp_init_attr *attr)
{
	bool is_raw = attr->type == IB_QPT_RAW_PACKET;
	u32 known = is_raw && !attr->ind_table ? KNOWN_FLAGS | RAW_FLAGS : KNOWN_FLAGS;
	struct ib_device *ibdev = caller->ibdev;
	int err = check_type(caller, attr->type);

	if (err)
		return err;
	if (caller->module && attr->type == IB_QPT_UD && ibdev->attr.limits.has_source_qp1)
		known |= IB_QP_CREATE_SOURCE_QP1;
	if (attr->flags & ~known)
		return ib_refuse(ibdev, -EOPNOTSUPP, "this QP cannot have the flags %#x",
				 attr->flags & ~known);
	if (attr->type == IB_QPT_DCT && !attr->srq)
		return ib_refuse(ibdev, -EINVAL, "a DC target needs an SRQ");
	if (!attr->ind_table)
		return 0;
	if (!is_raw || attr->cap.max_send_wr)
		return ib_refuse(ibdev, -EOPNOTSUPP, "only a raw QP that sends nothing can hash");
	if (attr->cap.max_recv_wr || attr->srq)
		return ib_refuse(ibdev, -EINVAL,
				 "a QP that hashes has no receive queue of its own");
	return 0;
}

static int adopt_receive_side(struct ib_qp *qp, const struct ib_qp_init_attr *attr)
{
	int err = ib_object_adopt(&qp->object, attr->recv_cq, "receive CQ");

	if (err)
		return err;
	qp->recv_cq = attr->recv_cq;
	if (!attr->srq) {
		qp->cap.max_recv_wr = attr->cap.max_recv_wr;
		qp->cap.max_recv_sge = attr->cap.max_recv_sge;
		return 0;
	}
	if (attr->srq->type != IB_UVERBS_SRQT_BASIC)
		return ib_refuse(qp->object.ibdev, -EINVAL, "a QP cannot receive from an XRC SRQ");
	qp->srq = attr->srq;
	return ib_object_adopt(&qp->object, attr->srq, "SRQ");
}

/* Take from the request what the QP's type has a use for. */
static int adopt_parents(struct ib_qp *qp, const struct ib_qp_init_attr *attr)
{
	struct ib_object *object = &qp->object;
	int err;

	if (qp->type == IB_QPT_XRC_TGT) {
		qp->xrcd = attr->xrcd;
		return ib_object_adopt(object, attr->xrcd, "XRC domain");
	}

	qp->pd = attr->pd;
	err = ib_object_adopt(object, attr->pd, "PD");
	if (err)
		return err;
	if (attr->ind_table) {
		qp->ind_table = attr->ind_table;
		return ib_object_adopt(object, attr->ind_table, "indirection table");
	}

	if (qp->type == IB_QPT_DCT)
		return adopt_receive_side(qp, attr);

	qp->send_cq = attr->send_cq;
	qp->cap.max_send_wr = attr->cap.max_send_wr;
	qp->cap.max_send_sge = attr->cap.max_send_sge;
	qp->cap.max_inline_data = object->is_user ? attr->cap.max_inline_data : 0;
	err = ib_object_adopt(object, attr->send_cq, "send CQ");
	if (err || qp->type == IB_QPT_XRC_INI || qp->type == IB_QPT_DCI)
		return err;
	return adopt_receive_side(qp, attr);
}

static int build_qp(struct ib_object *object, const struct ib_caller *caller, const void *request)
{
	struct ib_qp *qp = container_of(object, struct ib_qp, object);
	const struct ib_qp_init_attr *attr = request;
	int err;

	qp->type = attr->type;
	qp->flags = attr->flags;
	qp->driver = attr->driver;
	mutex_init(&qp->lock);
	err = adopt_parents(qp, attr) ?: ib_verbs_of(object)->create_qp(qp, caller->udata);
	if (err || object->is_user)
		return err;
	return ib_qp_queues_create(qp);
}

static void cleanup_qp(struct ib_object *object)
{
	struct ib_qp *qp = container_of(object, struct ib_qp, object);

	if (qp->queues)
		ib_qp_queues_destroy(qp);
	ib_counters_forget_qp(qp);
	ib_gid_put(qp->sgid);
}

static const struct ib_object_type qp_type = {
	.kind = IB_OBJ_QP,
	.size = sizeof(struct ib_qp),
	.resource = IB_RES_QP,
	.build = build_qp,
	.cleanup = cleanup_qp,
};

static void unshare_xrc_target(struct ib_object *object)
{
	struct ib_qp *qp = container_of(object, struct ib_qp, object);

	xa_cmpxchg(&object->ibdev->objects->xrc_targets, qp->number, qp, NULL, 0);
}

static const struct ib_object_type xrc_target_type = {
	.kind = IB_OBJ_QP,
	.size = sizeof(struct ib_qp),
	.resource = IB_RES_QP,
	.build = build_qp,
	.unshare = unshare_xrc_target,
	.cleanup = cleanup_qp,
};

/* Other processes may open an XRC target, so its creator too gets only a reference. */
static struct ib_qp *create_xrc_target(const struct ib_caller *caller,
				       const struct ib_qp_init_attr *attr)
{
	struct ib_qp *qp = ib_object_create(caller, &xrc_target_type, attr);
	struct ib_objects *all = caller->ibdev->objects;
	int err;

	if (IS_ERR(qp))
		return qp;
	scoped_guard(mutex, &all->shared_lock)
		err = xa_insert(&all->xrc_targets, qp->number, qp, GFP_KERNEL);
	if (!err)
		return qp;
	ib_object_put(&qp->object);
	return ERR_PTR(err);
}

/**
 * ib_qp_create() - make a queue pair, in the RESET state
 * @caller: its owner
 * @attr: the request
 *
 * Context: Sleeps.
 * Return: the QP, for ib_object_destroy(), or an error pointer.
 */
struct ib_qp *ib_qp_create(const struct ib_caller *caller, const struct ib_qp_init_attr *attr)
{
	int err = check_request(caller, attr);

	if (err)
		return ERR_PTR(err);
	if (attr->type == IB_QPT_XRC_TGT)
		return create_xrc_target(caller, attr);
	return ib_object_create(caller, &qp_type, attr);
}
EXPORT_SYMBOL_GPL(ib_qp_create);
