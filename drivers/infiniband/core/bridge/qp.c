// SPDX-License-Identifier: GPL-2.0
/* Queue pairs. Each is an RC one, which is made for an id and moved by it. */
#include "bridge.h"

assert_same(IB_QPS_ERR);
assert_same(IB_MTU_4096);

static void deliver_event(struct bridge_events *events, const struct ib_event *event)
{
	struct upstream_ib_qp *abi = &container_of(events, struct bridge_qp, events)->abi;
	struct upstream_ib_event theirs = { .device = abi->device,
					    .element.qp = abi,
					    .event = (int)event->type };

	abi->event_handler(&theirs, abi->qp_context);
}

static void take_event(struct ib_listener *listener, enum ib_event_type type)
{
	struct bridge_qp *qp = container_of(listener, struct bridge_qp, listener);

	bridge_events_raise(&qp->events, &(struct ib_event){ type });
}

/* A client that uses rdma_rw leaves it to us to add room for those requests. */
static struct ib_qp_cap size_queues(const struct upstream_ib_device *device,
				    const struct upstream_ib_qp_cap *asked)
{
	struct ib_qp_cap cap = { asked->max_send_wr, asked->max_recv_wr, asked->max_send_sge,
				 asked->max_recv_sge };

	if (asked->max_rdma_ctxs)
		cap.max_send_wr = min_t(u64, (u64)cap.max_send_wr + asked->max_rdma_ctxs,
					device->attrs.max_qp_wr);
	return cap;
}

static struct ib_qp *create_native(struct bridge_pd *pd,
				   const struct upstream_ib_qp_init_attr *init)
{
	struct ib_qp_init_attr attr = {
		.type = IB_QPT_RC,
		.flags = init->sq_sig_type == IB_SIGNAL_ALL_WR ? IB_UVERBS_QP_CREATE_SQ_SIG_ALL : 0,
		.cap = size_queues(pd->abi.device, &init->cap),
		.pd = pd->native,
		.srq = init->srq ? to_bridge(srq, init->srq)->native : NULL,
	};

	if (init->qp_type != UPSTREAM_IB_QPT_RC || init->create_flags || init->cap.max_inline_data)
		return ERR_PTR(ib_refuse(pd->owner.ibdev, -EOPNOTSUPP,
					 "the bridge has RC QPs, with no flags or inline data"));
	attr.send_cq = bridge_cq_for_qp(init->send_cq, &attr);
	if (IS_ERR(attr.send_cq))
		return ERR_CAST(attr.send_cq);
	attr.recv_cq = bridge_cq_for_qp(init->recv_cq, &attr);
	if (IS_ERR(attr.recv_cq))
		return ERR_CAST(attr.recv_cq);
	return ib_qp_create(&pd->owner, &attr);
}

static void fill_abi(struct bridge_qp *qp, struct upstream_ib_pd *pd,
		     const struct upstream_ib_qp_init_attr *init)
{
	struct upstream_ib_qp *abi = &qp->abi;

	abi->device = pd->device;
	abi->pd = pd;
	abi->send_cq = init->send_cq;
	abi->recv_cq = init->recv_cq;
	abi->srq = init->srq;
	abi->event_handler = init->event_handler;
	abi->qp_context = init->qp_context;
	abi->qp_type = init->qp_type;
	abi->qp_num = qp->native->number;
	abi->port = qp->id->abi.port_num;
	abi->res.id = qp->native->object.res.id;
	INIT_LIST_HEAD(&abi->rdma_mrs);
	INIT_LIST_HEAD(&abi->sig_mrs);
}

static int give_to_id(struct bridge_qp *qp)
{
	int err;

	guard(mutex)(&qp->id->lock);
	err = rdma_cm_id_set_qp(qp->id->native, qp->native);
	if (!err)
		qp->id->qp = qp;
	return err;
}

int rdma_create_qp(struct upstream_rdma_cm_id *id, struct upstream_ib_pd *pd,
		   struct upstream_ib_qp_init_attr *init)
{
	struct bridge_qp *qp = kzalloc(sizeof(*qp), GFP_NOIO);
	int err;

	if (!qp)
		return -ENOMEM;
	qp->id = to_bridge(id, id);
	kref_get(&qp->id->refs);
	bridge_events_init(&qp->events, deliver_event);
	qp->native = create_native(to_bridge(pd, pd), init);
	err = PTR_ERR_OR_ZERO(qp->native) ?: give_to_id(qp);
	if (err) {
		ib_destroy_qp_user(&qp->abi, NULL);
		return bridge_error(pd->device, err);
	}

	fill_abi(qp, pd, init);
	qp->native->object.data = qp;
	qp->listener.event = take_event;
	if (init->event_handler)
		ib_object_listen(&qp->native->object, &qp->listener);
	init->port_num = id->port_num;
	init->cap.max_send_wr = qp->native->cap.max_send_wr;
	id->qp = &qp->abi;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_create_qp);

int ib_destroy_qp_user(struct upstream_ib_qp *abi, struct ib_udata *udata)
{
	struct bridge_qp *qp = to_bridge(qp, abi);

	bridge_id_release_qp(qp->id, qp);
	bridge_id_put(qp->id);
	ib_object_destroy(qp->native);
	bridge_events_stop(&qp->events);
	kfree(qp);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_destroy_qp_user);

void rdma_destroy_qp(struct upstream_rdma_cm_id *id)
{
	ib_destroy_qp_user(id->qp, NULL);
	id->qp = NULL;
}
EXPORT_SYMBOL_GPL(rdma_destroy_qp);

int ib_query_qp(struct upstream_ib_qp *abi, struct upstream_ib_qp_attr *theirs, int mask,
		struct upstream_ib_qp_init_attr *init)
{
	struct ib_qp *qp = to_bridge(qp, abi)->native;
	struct ib_qp_attr attr = {};
	int err = ib_qp_query(qp, &attr);

	*theirs = (struct upstream_ib_qp_attr){
		.qp_state = (int)attr.state,
		.cur_qp_state = (int)attr.state,
		.path_mtu = attr.path_mtu,
		.rq_psn = attr.rq_psn,
		.sq_psn = attr.sq_psn,
		.dest_qp_num = attr.dest_qpn,
		.qp_access_flags = attr.access_flags,
		.cap = { qp->cap.max_send_wr, qp->cap.max_recv_wr, qp->cap.max_send_sge,
			 qp->cap.max_recv_sge },
		.max_rd_atomic = attr.max_rd_atomic,
		.max_dest_rd_atomic = attr.max_dest_rd_atomic,
		.min_rnr_timer = attr.min_rnr_timer,
		.port_num = attr.port,
		.timeout = attr.timeout,
		.retry_cnt = attr.retry_cnt,
		.rnr_retry = attr.rnr_retry,
	};
	*init = (struct upstream_ib_qp_init_attr){
		.qp_context = abi->qp_context,
		.send_cq = abi->send_cq,
		.recv_cq = abi->recv_cq,
		.srq = abi->srq,
		.cap = theirs->cap,
		.qp_type = abi->qp_type,
	};
	return err;
}
EXPORT_SYMBOL_GPL(ib_query_qp);

void ib_drain_qp(struct upstream_ib_qp *abi)
{
	ib_qp_drain(to_bridge(qp, abi)->native);
}
EXPORT_SYMBOL_GPL(ib_drain_qp);

/* Draining either queue puts the whole QP in the error state, so both are flushed anyway. */
void ib_drain_sq(struct upstream_ib_qp *abi)
{
	ib_drain_qp(abi);
}
EXPORT_SYMBOL_GPL(ib_drain_sq);

void ib_drain_rq(struct upstream_ib_qp *abi)
{
	ib_drain_qp(abi);
}
EXPORT_SYMBOL_GPL(ib_drain_rq);
