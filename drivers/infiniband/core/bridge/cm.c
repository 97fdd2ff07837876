// SPDX-License-Identifier: GPL-2.0
/* The steps of a connection. */
#include "bridge.h"

static struct rdma_cm_id *native(struct upstream_rdma_cm_id *abi)
{
	return to_bridge(id, abi)->native;
}

void rdma_set_service_type(struct upstream_rdma_cm_id *abi, int tos)
{
	rdma_cm_id_set_tos(native(abi), tos);
}
EXPORT_SYMBOL_GPL(rdma_set_service_type);

int rdma_set_afonly(struct upstream_rdma_cm_id *abi, int afonly)
{
	return rdma_cm_id_set_afonly(native(abi), afonly);
}
EXPORT_SYMBOL_GPL(rdma_set_afonly);

/* Upstream lets a client have a port below 1024 if the process that it works for could. */
static u32 rights_for(const struct sockaddr *address)
{
	u16 port = address ? ntohs(((const struct sockaddr_in *)address)->sin_port) : 0;

	return port && port < PROT_SOCK && capable(CAP_NET_BIND_SERVICE) ?
		       IB_RIGHT_NET_BIND_SERVICE :
		       0;
}

int rdma_bind_addr(struct upstream_rdma_cm_id *abi, struct sockaddr *address)
{
	int err;

	if (address->sa_family == AF_IB)
		return -EAFNOSUPPORT;
	err = rdma_cm_bind(native(abi), address, rights_for(address));
	if (!err)
		bridge_id_describe(to_bridge(id, abi));
	return err;
}
EXPORT_SYMBOL_GPL(rdma_bind_addr);

/* A kernel client has each request at once, so there is no backlog to limit. */
int rdma_listen(struct upstream_rdma_cm_id *abi, int backlog)
{
	return rdma_cm_listen(native(abi), NULL);
}
EXPORT_SYMBOL_GPL(rdma_listen);

int rdma_resolve_addr(struct upstream_rdma_cm_id *abi, struct sockaddr *source,
		      const struct sockaddr *dest, unsigned long timeout_ms)
{
	if (dest->sa_family == AF_IB)
		return -EAFNOSUPPORT;
	return rdma_cm_resolve_addr(native(abi), source, dest, min_t(u64, timeout_ms, U32_MAX),
				    rights_for(source));
}
EXPORT_SYMBOL_GPL(rdma_resolve_addr);

int rdma_resolve_route(struct upstream_rdma_cm_id *abi, unsigned long timeout_ms)
{
	return bridge_error(abi->device,
			    rdma_cm_resolve_route(native(abi), min_t(u64, timeout_ms, U32_MAX)));
}
EXPORT_SYMBOL_GPL(rdma_resolve_route);

static struct ib_cm_param translate(const struct rdma_conn_param *theirs)
{
	return (struct ib_cm_param){
		.private_data = theirs->private_data,
		.private_data_len = theirs->private_data ? theirs->private_data_len : 0,
		.responder_resources = theirs->responder_resources,
		.initiator_depth = theirs->initiator_depth,
		.retry_count = theirs->retry_count,
		.rnr_retry_count = theirs->rnr_retry_count,
		.flow_control = theirs->flow_control,
	};
}

int rdma_connect(struct upstream_rdma_cm_id *abi, struct rdma_conn_param *theirs)
{
	const struct ib_cm_param param = translate(theirs);

	return abi->qp ? bridge_error(abi->device, rdma_cm_connect(native(abi), &param)) : -EINVAL;
}
EXPORT_SYMBOL_GPL(rdma_connect);

/* This one is for use in the handler. Ours works in both places. */
int rdma_connect_locked(struct upstream_rdma_cm_id *abi, struct rdma_conn_param *theirs)
{
	return rdma_connect(abi, theirs);
}
EXPORT_SYMBOL_GPL(rdma_connect_locked);

int rdma_accept(struct upstream_rdma_cm_id *abi, struct rdma_conn_param *theirs)
{
	struct ib_cm_param param;

	if (!abi->qp || !theirs)
		return -EINVAL;
	param = translate(theirs);
	return rdma_cm_accept(native(abi), &param);
}
EXPORT_SYMBOL_GPL(rdma_accept);

int rdma_notify(struct upstream_rdma_cm_id *abi, enum upstream_ib_event_type event)
{
	return event == UPSTREAM_IB_EVENT_COMM_EST ? rdma_cm_establish(native(abi)) : -EINVAL;
}
EXPORT_SYMBOL_GPL(rdma_notify);

int rdma_reject(struct upstream_rdma_cm_id *abi, const void *private_data, u8 length, u8 reason)
{
	return rdma_cm_reject(native(abi), reason, private_data, length);
}
EXPORT_SYMBOL_GPL(rdma_reject);

/* With any other reason, the data is not from the peer's client. */
const void *rdma_consumer_reject_data(struct upstream_rdma_cm_id *abi,
				      struct upstream_rdma_cm_event *event, u8 *length)
{
	bool is_clients = event->status == IB_CM_REJ_CONSUMER_DEFINED;

	*length = is_clients ? event->param.conn.private_data_len : 0;
	return is_clients ? event->param.conn.private_data : NULL;
}
EXPORT_SYMBOL_GPL(rdma_consumer_reject_data);

int rdma_disconnect(struct upstream_rdma_cm_id *abi)
{
	return rdma_cm_disconnect(native(abi));
}
EXPORT_SYMBOL_GPL(rdma_disconnect);
