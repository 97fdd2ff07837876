// SPDX-License-Identifier: GPL-2.0
/* The steps of a connection that an id's owner takes. */
#include "cma.h"

struct request_data {
	struct cma_ip_header header;
	u8 owners[IB_CM_SIDR_REQ_PRIVATE - sizeof(struct cma_ip_header)];
};

void cma_cm_event(void *id, enum ib_cm_event event)
{
	/* The worker must see what the peer has said. Pairs with its test_and_clear_bit(). */
	smp_mb__before_atomic();
	cma_raise(id, CMA_NEWS_CM + event);
}

/*
 * A process's id waits as it would upstream, since no removal waits for that. If the device is not
 * withdrawing yet, its news comes later and sees @wait, under the id's lock.
 */
static void start_waiting(struct cma_id *id, enum cma_wait wait)
{
	if (!id->module)
		return;
	id->wait = wait;
	if (READ_ONCE(id->id.ibdev->withdrawing))
		cma_raise(id, CMA_NEWS_WITHDRAWAL);
}

static struct cma_ip_header ip_header(const struct cma_id *id)
{
	struct in6_addr source = id->path.av.sgid->addr, dest = id->path.av.dgid;
	bool is_ipv4 = ipv6_addr_v4mapped(&dest);

	if (is_ipv4) {
		source.s6_addr32[2] = 0;
		dest.s6_addr32[2] = 0;
	}
	return (struct cma_ip_header){
		.ip_version = (is_ipv4 ? 4 : 6) << 4,
		.source_port = id->info.source.sin6_port,
		.source = source,
		.dest = dest,
	};
}

static struct ib_cm_param complete_offer(const struct cma_id *id, const struct ib_cm_param *param)
{
	struct ib_cm_param offer = *param;

	offer.qkey = RDMA_CM_UDP_QKEY;
	if (id->qp) {
		offer.qp_num = id->qp->number;
		offer.srq = id->qp->srq;
	}
	return offer;
}

static struct ib_cm_id *send_request(struct cma_id *id, const struct ib_cm_param *param)
{
	const struct ib_cm_connect_attr attr = {
		.ibdev = id->id.ibdev,
		.net = id->info.net,
		.path = &id->path,
		.service_id = id->dest_service_id,
		.qp_type = id->id.qp_type,
		.response_timeout = id->response_timeout,
		.gfp = cma_gfp(id->module),
		.event = cma_cm_event,
		.data = id,
	};
	struct request_data data = { ip_header(id) };
	struct ib_cm_param offer = complete_offer(id, param);

	/* With AF_IB, all of the private data is the owner's. */
	if (cma_is_af_ib(id))
		return ib_cm_connect(&attr, &offer);
	if (param->private_data_len > sizeof(data.owners))
		return ERR_PTR(-EINVAL);
	if (param->private_data_len)
		memcpy(data.owners, param->private_data, param->private_data_len);
	offer.private_data = &data;
	offer.private_data_len += sizeof(data.header);
	return ib_cm_connect(&attr, &offer);
}

/**
 * rdma_cm_connect() - ask the peer for a connection, or a datagram id's peer for its QP
 * @cm_id: an id whose route is resolved
 * @param: Our offer, with up to 56 bytes of private data, or 180 for datagrams. With AF_IB
 *	there are 36 more. An id that has a QP fills in its number.
 *
 * Return: 0 or an error. After 0, %RDMA_CM_EVENT_ESTABLISHED or %RDMA_CM_EVENT_CONNECT_RESPONSE
 * follows, or an event that says why not.
 */
int rdma_cm_connect(struct rdma_cm_id *cm_id, const struct ib_cm_param *param)
{
	struct cma_id *id = to_cma(cm_id);
	struct ib_cm_id *cm;

	guard(mutex)(&id->lock);
	if (id->info.state != CMA_ROUTE_RESOLVED || !cm_id->qp_type ||
	    cm_id->qp_type == IB_QPT_XRC_TGT)
		return -EINVAL;
	cm = send_request(id, param);
	if (IS_ERR(cm))
		return PTR_ERR(cm);
	id->cm = cm;
	cma_set_state(id, CMA_CONNECT);
	start_waiting(id, CMA_WAIT_REP);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_connect);

/**
 * rdma_cm_accept() - agree to a request
 * @cm_id: the id that the request has made
 * @param: as for rdma_cm_connect(), with up to 196 bytes of private data, or 136 for datagrams
 *
 * Return: 0 or an error. After 0, a connection gets %RDMA_CM_EVENT_ESTABLISHED, or an event that
 * says why not. Its QP may receive before that.
 */
int rdma_cm_accept(struct rdma_cm_id *cm_id, const struct ib_cm_param *param)
{
	struct cma_id *id = to_cma(cm_id);
	struct ib_cm_param offer;
	int err;

	guard(mutex)(&id->lock);
	if (id->info.state != CMA_CONNECT)
		return -EINVAL;
	offer = complete_offer(id, param);
	err = id->qp && !cma_is_datagram(id) ? cma_qp_start(id, param) : 0;
	return err ?: ib_cm_accept(id->cm, &offer);
}
EXPORT_SYMBOL_GPL(rdma_cm_accept);

/**
 * rdma_cm_ready() - complete a connection after %RDMA_CM_EVENT_CONNECT_RESPONSE
 * @cm_id: the id, whose owner has made its QP ready
 *
 * Return: 0 or -EINVAL.
 */
int rdma_cm_ready(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	return id->info.state == CMA_CONNECT ? ib_cm_ready(id->cm) : -EINVAL;
}
EXPORT_SYMBOL_GPL(rdma_cm_ready);

/**
 * rdma_cm_establish() - have %RDMA_CM_EVENT_ESTABLISHED raised now, since a packet has come
 * @cm_id: an id that has accepted
 *
 * Return: 0, -EISCONN if the event has been raised already, or -EINVAL.
 */
int rdma_cm_establish(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	return id->info.state == CMA_CONNECT ? ib_cm_establish(id->cm) : -EINVAL;
}
EXPORT_SYMBOL_GPL(rdma_cm_establish);

/**
 * rdma_cm_reject() - refuse a request or a response
 * @cm_id: the id
 * @reason: an &enum ib_cm_rej_reason
 * @private_data: for the peer
 * @length: up to 148 bytes, or 136 for datagrams
 *
 * Return: 0 or -EINVAL.
 */
int rdma_cm_reject(struct rdma_cm_id *cm_id, u16 reason, const void *private_data, u8 length)
{
	struct cma_id *id = to_cma(cm_id);
	int err;

	guard(mutex)(&id->lock);
	if (id->info.state != CMA_CONNECT)
		return -EINVAL;
	err = ib_cm_reject(id->cm, reason, private_data, length);
	if (err)
		return err;
	cma_qp_stop(id);
	cma_set_state(id, CMA_DISCONNECT);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_reject);

/**
 * rdma_cm_disconnect() - end a connection, or agree to the peer's ending it
 * @cm_id: the id
 *
 * The side that calls this first gets %RDMA_CM_EVENT_DISCONNECTED when the other has called it
 * too, or has destroyed its id. A kernel client gets it at once if its device is being removed.
 *
 * Return: 0 for any id that has begun to connect, or else -EINVAL.
 */
int rdma_cm_disconnect(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma(cm_id);

	guard(mutex)(&id->lock);
	if (!id->cm)
		return -EINVAL;
	cma_qp_stop(id);
	ib_cm_disconnect(id->cm);
	if (id->wait == CMA_WAIT_NONE || id->wait == CMA_WAIT_REPLIES)
		start_waiting(id, CMA_WAIT_DREP);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_cm_disconnect);
