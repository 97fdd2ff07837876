// SPDX-License-Identifier: GPL-2.0
/* The attributes of an id's QP. A process sets them itself, and for a kernel client we do. */
#include "cma.h"

struct ib_ah_attr cma_describe_path(const struct cma_id *id)
{
	const struct ib_av *av = &id->path.av;

	return (struct ib_ah_attr){
		.dgid = av->dgid,
		.flow_label = av->flow_label,
		.dlid = av->dlid,
		.src_path_bits = av->src_path_bits,
		.port = id->port,
		.sgid_index = av->sgid ? av->sgid->index : 0,
		.hop_limit = av->hop.hop_limit,
		.traffic_class = av->traffic_class,
		.sl = av->sl,
		.is_global = !av->has_no_grh,
	};
}

/* Until the peer has said what it needs, it may do nothing. */
static u32 describe_init(const struct cma_id *id, struct ib_qp_attr *attr)
{
	u32 mask = IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT;

	attr->port = id->port;
	attr->pkey_index = id->path.av.pkey_index;
	if (cma_is_datagram(id)) {
		attr->qkey = RDMA_CM_UDP_QKEY;
		return mask | IB_QP_QKEY;
	}
	if (id->cm)
		ib_cm_id_qp_attr(id->cm, attr, &mask);
	return mask | IB_QP_ACCESS_FLAGS;
}

static int describe(const struct cma_id *id, struct ib_qp_attr *attr, u32 *mask)
{
	enum ib_qp_state state = attr->state;
	int err;

	if (!id->device || id->info.state == CMA_DEVICE_REMOVAL || state > IB_QPS_ERR)
		return -EINVAL;
	*attr = (struct ib_qp_attr){ .state = state };
	if (state == IB_QPS_INIT || cma_is_datagram(id)) {
		*mask = describe_init(id, attr);
		return 0;
	}

	*mask = IB_QP_STATE;
	err = id->cm ? ib_cm_id_qp_attr(id->cm, attr, mask) : -EINVAL;
	if (state == IB_QPS_RTR) {
		*mask |= IB_QP_AV;
		attr->ah = cma_describe_path(id);
	}
	if (*mask & IB_QP_TIMEOUT && id->ack_timeout >= 0)
		attr->timeout = id->ack_timeout;
	return err;
}

/**
 * rdma_cm_id_qp_attr() - say how to move a QP, for an owner who does that itself
 * @cm_id: an id that has a device
 * @attr: has the state that the QP is to enter, and receives the rest
 * @mask: receives the mask for ib_qp_modify()
 *
 * Return: 0, or -EINVAL if the id does not know yet.
 */
int rdma_cm_id_qp_attr(struct rdma_cm_id *cm_id, struct ib_qp_attr *attr, u32 *mask)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	return describe(id, attr, mask);
}
EXPORT_SYMBOL_GPL(rdma_cm_id_qp_attr);

static int modify(struct cma_id *id, const struct ib_qp_attr *attr, u32 mask)
{
	const struct ib_caller caller = ib_kernel_caller(id->id.ibdev, id->info.net);

	return ib_qp_modify(&caller, id->qp, attr, mask);
}

/* @param is our answer to a REQ, which may grant less than was asked; or else NULL. */
static int move(struct cma_id *id, enum ib_qp_state state, const struct ib_cm_param *param)
{
	struct ib_qp_attr attr = { .state = state };
	u32 mask;
	int err = describe(id, &attr, &mask);

	if (err)
		return err;
	attr.av = &id->path.av;
	if (param) {
		attr.max_dest_rd_atomic = param->responder_resources;
		attr.max_rd_atomic = param->initiator_depth;
	}
	return modify(id, &attr, mask);
}

/* Make the QP of a connection ready to send, now that the peer has made its offer. */
int cma_qp_start(struct cma_id *id, const struct ib_cm_param *param)
{
	int err = 0;

	for (enum ib_qp_state state = IB_QPS_INIT; state <= IB_QPS_RTS && !err; state++)
		err = move(id, state, param);
	return err;
}

/* If this fails, the card is in trouble, and the owner's drain deals with that. */
void cma_qp_stop(struct cma_id *id)
{
	if (id->qp && !cma_is_datagram(id) && READ_ONCE(id->qp->state) != IB_QPS_ERR)
		modify(id, &(struct ib_qp_attr){ .state = IB_QPS_ERR }, IB_QP_STATE);
}

static int prepare(struct cma_id *id)
{
	int err = move(id, IB_QPS_INIT, NULL);

	if (err || !cma_is_datagram(id))
		return err;
	err = modify(id, &(struct ib_qp_attr){ .state = IB_QPS_RTR }, IB_QP_STATE);
	if (err)
		return err;
	return modify(id, &(struct ib_qp_attr){ .state = IB_QPS_RTS }, IB_QP_STATE | IB_QP_SQ_PSN);
}

/**
 * rdma_cm_id_set_qp() - have an id move a QP through its states
 * @cm_id: an id that has a device
 * @qp: A new QP of the kernel's, on that device and of the id's type. It can take receive
 *	requests afterwards, and a datagram QP can send. NULL takes the QP back, which its owner
 *	must do before destroying it, unless the id goes first.
 *
 * The QP becomes ready to send as the id accepts or is accepted, and enters the error state as
 * the id disconnects, rejects or is rejected.
 *
 * Return: 0 or an error.
 */
int rdma_cm_id_set_qp(struct rdma_cm_id *cm_id, struct ib_qp *qp)
{
	struct cma_id *id = to_cma(cm_id);
	int err;

	guard(mutex)(&id->lock);
	if (qp && (id->qp || qp->object.ibdev != cm_id->ibdev || qp->type != cm_id->qp_type))
		return -EINVAL;
	id->qp = qp;
	err = qp ? prepare(id) : 0;
	if (err)
		id->qp = NULL;
	return err;
}
EXPORT_SYMBOL_GPL(rdma_cm_id_set_qp);
