// SPDX-License-Identifier: GPL-2.0
/* nldev's answers about resources: "rdma res". */
#include <linux/sched/signal.h>
#include <rdma/ib_cq.h>
#include <rdma/ib_mr.h>

#include "nldev/commands.h"
#include "verbs/resource.h"

/* What a QP whose card gives no answer shows. iproute2 prints UNKNOWN. */
#define QP_STATE_UNKNOWN 0xff

/* An SRQ must fit in the smallest buffer that netlink uses, which is under a page. */
#define MAX_QP_RANGES 128

/**
 * struct resource_kind - a type of resource in netlink's terms
 * @name: in the summary
 * @command: asks for one or all
 * @number: the attribute that names one
 * @table: the attribute that holds a dump's entries
 * @entry: the attribute that holds one of them
 * @fill: Put what is special to the type, or give -ENOENT if the resource is not
 *	on the request's port. Optional.
 */
struct resource_kind {
	const char *name;
	u16 command;
	u16 number;
	u16 table;
	u16 entry;
	int (*fill)(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res);
};

/* An rkey is all that a peer needs to reach the memory, so only administrators see keys. */
static void check_rights(struct nldev_request *req)
{
	req->may_see_keys = netlink_capable(req->skb, CAP_NET_ADMIN);
}

static int put_users(struct sk_buff *msg, const struct ib_resource *res)
{
	const struct ib_object *object = container_of(res, struct ib_object, res);

	return nldev_put_u64(msg, RDMA_NLDEV_ATTR_RES_USECNT, max(atomic_read(&object->users), 0));
}

static int put_context(struct sk_buff *msg, const struct ib_resource *res)
{
	const struct ib_resource *context = res->context;

	return context ? nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_CTXN, context->id) : 0;
}

static int put_pd(struct sk_buff *msg, const struct ib_pd *pd)
{
	return pd ? nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_PDN, pd->object.res.id) : 0;
}

static int fill_pd(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res)
{
	const struct ib_pd *pd = container_of(res, struct ib_pd, object.res);

	/* A process's PD has no local DMA lkey, and upstream shows that as 0. */
	if (req->may_see_keys &&
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LOCAL_DMA_LKEY, pd->local_dma_lkey))
		return -EMSGSIZE;
	return put_users(msg, res) ?: put_context(msg, res);
}

static int fill_cq(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res)
{
	const struct ib_cq *cq = container_of(res, struct ib_cq, object.res);

	if (nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_CQE, READ_ONCE(cq->entries)) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_DEV_DIM, cq->is_adaptive))
		return -EMSGSIZE;
	if (!cq->object.is_user && nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_POLL_CTX, cq->poll))
		return -EMSGSIZE;
	return put_users(msg, res) ?: put_context(msg, res);
}

static int fill_mr(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res)
{
	const struct ib_mr *mr = container_of(res, struct ib_mr, object.res);
	/* Fast registration changes the length with each I/O, and any one I/O's will do. */
	u64 length = data_race(mr->length);
	/* The same goes for the key. */
	u32 key = data_race(mr->key);

	if (req->may_see_keys && (nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_RKEY, key) ||
				  nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LKEY, key)))
		return -EMSGSIZE;
	return nldev_put_u64(msg, RDMA_NLDEV_ATTR_RES_MRLEN, length) ?: put_pd(msg, mr->pd);
}

/* For "rdma statistic mr". Only a region that is paged on demand has counters. */
static int fill_mr_counters(struct sk_buff *msg, const struct nldev_request *req,
			    struct ib_resource *res)
{
	const struct ib_mr *mr = container_of(res, struct ib_mr, object.res);
	struct nlattr *table;

	if (!mr->mm)
		return -ENOENT;
	table = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	if (!table || nldev_put_counter(msg, "page_faults", atomic64_read(&mr->odp.faulted)) ||
	    nldev_put_counter(msg, "page_invalidations", atomic64_read(&mr->odp.invalidated)) ||
	    nldev_put_counter(msg, "page_prefetch", atomic64_read(&mr->odp.prefetched)))
		return -EMSGSIZE;
	nla_nest_end(msg, table);
	return 0;
}

static int put_qp_status(struct sk_buff *msg, enum ib_qp_type type, const struct ib_qp_attr *status)
{
	bool connected = type == IB_QPT_RC || type == IB_QPT_UC;
	bool xrc = type == IB_QPT_XRC_INI || type == IB_QPT_XRC_TGT;

	if (status->port && nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, status->port))
		return -EMSGSIZE;
	if (connected && (nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_RQPN, status->dest_qpn) ||
			  nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_RQ_PSN, status->rq_psn)))
		return -EMSGSIZE;
	if ((connected || xrc) &&
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_PATH_MIG_STATE, status->path_mig_state))
		return -EMSGSIZE;
	return 0;
}

static int put_qp_type(struct sk_buff *msg, enum ib_qp_type type)
{
	if (!ib_qp_type_is_dc(type))
		return nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, type);
	return nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, IB_QPT_DRIVER) ?:
		       nla_put_string(msg, RDMA_NLDEV_ATTR_RES_SUBTYPE,
				      type == IB_QPT_DCI ? "DCI" : "DCT");
}

/* A QP whose query fails is still listed: when a card misbehaves, operators need its owner. */
static int fill_qp(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res)
{
	struct ib_qp *qp = container_of(res, struct ib_qp, object.res);
	struct ib_qp_attr status;
	bool known = !ib_qp_peek(qp, &status);

	if (req->port && (!known || status.port != req->port))
		return -ENOENT;
	if (put_qp_type(msg, qp->type) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_STATE, known ? status.state : QP_STATE_UNKNOWN) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_SQ_PSN, known ? status.sq_psn : 0) ||
	    put_pd(msg, qp->pd))
		return -EMSGSIZE;
	return known ? put_qp_status(msg, qp->type, &status) : 0;
}

/* Add a whole entry for a run of QP numbers, or nothing. */
int nldev_put_qps(struct sk_buff *msg, u32 first, u32 last)
{
	struct nlattr *entry = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP_ENTRY);
	int err;

	if (!entry)
		return -EMSGSIZE;
	if (first == last)
		err = nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LQPN, first);
	else
		err = nla_put_u32(msg, RDMA_NLDEV_ATTR_MIN_RANGE, first) ?:
			      nla_put_u32(msg, RDMA_NLDEV_ATTR_MAX_RANGE, last);
	if (err) {
		nla_nest_cancel(msg, entry);
		return -EMSGSIZE;
	}
	nla_nest_end(msg, entry);
	return 0;
}

static int put_srq_qps(struct sk_buff *msg, const struct ib_srq *srq)
{
	struct nlattr *table = nla_nest_start(msg, RDMA_NLDEV_ATTR_RES_QP);
	u32 from = 0, first, last;

	if (!table)
		return -EMSGSIZE;
	for (int i = 0; i < MAX_QP_RANGES && ib_srq_next_qps(srq, from, &first, &last); i++) {
		if (nldev_put_qps(msg, first, last))
			return -EMSGSIZE;
		from = last + 1;
	}
	nla_nest_end(msg, table);
	return 0;
}

static int fill_srq(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res)
{
	const struct ib_srq *srq = container_of(res, struct ib_srq, object.res);

	if (nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, srq->type) || put_pd(msg, srq->pd) ||
	    (srq->cq && nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_CQN, srq->cq->object.res.id)))
		return -EMSGSIZE;
	return put_srq_qps(msg, srq);
}

static int put_address(struct sk_buff *msg, int type, const struct sockaddr_in6 *address)
{
	struct sockaddr_storage all = {};

	memcpy(&all, address, sizeof(*address));
	/* iproute2 leaves out an id with such an address, so its GID is shown as IPv6. */
	if (all.ss_family == AF_IB)
		all.ss_family = AF_INET6;
	return all.ss_family ? nla_put(msg, type, sizeof(all), &all) : 0;
}

/* The host sees them all, but a container must not learn the addresses of another. */
static int fill_cm_id(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res)
{
	const struct ib_cm_resource *id = container_of(res, struct ib_cm_resource, res);
	const struct ib_cm_info *info = id->info;

	if ((req->port && id->port != req->port) ||
	    (!net_eq(nldev_net(req), &init_net) && !net_eq(nldev_net(req), info->net)))
		return -ENOENT;
	if ((id->port && nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, id->port)) ||
	    nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_PS, info->port_space) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_TYPE, info->qp_type) ||
	    nla_put_u8(msg, RDMA_NLDEV_ATTR_RES_STATE, READ_ONCE(info->state)))
		return -EMSGSIZE;
	return put_address(msg, RDMA_NLDEV_ATTR_RES_SRC_ADDR, &info->source) ?:
		       put_address(msg, RDMA_NLDEV_ATTR_RES_DST_ADDR, &info->dest);
}

static const struct resource_kind kinds[IB_RES_TYPES] = {
	[IB_RES_PD] = { "pd", RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PDN,
			RDMA_NLDEV_ATTR_RES_PD, RDMA_NLDEV_ATTR_RES_PD_ENTRY, fill_pd },
	[IB_RES_CQ] = { "cq", RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQN,
			RDMA_NLDEV_ATTR_RES_CQ, RDMA_NLDEV_ATTR_RES_CQ_ENTRY, fill_cq },
	[IB_RES_QP] = { "qp", RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_LQPN,
			RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_QP_ENTRY, fill_qp },
	[IB_RES_CM_ID] = { "cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_IDN,
			   RDMA_NLDEV_ATTR_RES_CM_ID, RDMA_NLDEV_ATTR_RES_CM_ID_ENTRY, fill_cm_id },
	[IB_RES_MR] = { "mr", RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MRN,
			RDMA_NLDEV_ATTR_RES_MR, RDMA_NLDEV_ATTR_RES_MR_ENTRY, fill_mr },
	[IB_RES_CTX] = { "ctx", RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_ATTR_RES_CTXN,
			 RDMA_NLDEV_ATTR_RES_CTX, RDMA_NLDEV_ATTR_RES_CTX_ENTRY },
	[IB_RES_SRQ] = { "srq", RDMA_NLDEV_CMD_RES_SRQ_GET, RDMA_NLDEV_ATTR_RES_SRQN,
			 RDMA_NLDEV_ATTR_RES_SRQ, RDMA_NLDEV_ATTR_RES_SRQ_ENTRY, fill_srq },
};

static bool wants_counters(const struct nldev_request *req)
{
	return RDMA_NL_GET_OP(req->nlh->nlmsg_type) == RDMA_NLDEV_CMD_STAT_GET;
}

/* Only the commands of kinds[] lead here, and a request for the counters of regions. */
static enum ib_resource_type requested_type(const struct nldev_request *req)
{
	enum ib_resource_type type = 0;

	if (wants_counters(req))
		return IB_RES_MR;
	while (type < IB_RES_TYPES - 1 &&
	       kinds[type].command != RDMA_NL_GET_OP(req->nlh->nlmsg_type))
		type++;
	return type;
}

static int put_owner(struct sk_buff *msg, const struct ib_resource *res)
{
	pid_t pid = ib_owner_pid(res->owner);

	if (res->kernel_owner)
		return nla_put_string(msg, RDMA_NLDEV_ATTR_RES_KERN_NAME, res->kernel_owner);
	return pid ? nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_PID, pid) : 0;
}

static int put_resource(struct sk_buff *msg, const struct nldev_request *req,
			struct ib_resource *res)
{
	const struct resource_kind *kind = &kinds[res->type];

	if (nla_put_u32(msg, kind->number, ib_resource_number(res)) || put_owner(msg, res))
		return -EMSGSIZE;
	if (wants_counters(req))
		return fill_mr_counters(msg, req, res);
	return kind->fill ? kind->fill(msg, req, res) : 0;
}

int nldev_fill_resource(struct sk_buff *msg, struct nldev_request *req)
{
	enum ib_resource_type type = requested_type(req);
	const struct nlattr *number = nldev_require(req, kinds[type].number);
	struct ib_resource *res;
	int err = -ENOENT;

	if (!number)
		return -EINVAL;
	check_rights(req);
	res = ib_resource_get(req->ibdev, type, nla_get_u32(number));
	if (res) {
		err = nldev_put_device(msg, req->ibdev) ?: put_resource(msg, req, res);
		ib_resource_put(res);
	}
	if (err == -ENOENT)
		NL_SET_ERR_MSG_ATTR_FMT(req->extack, number, "The %s has no %s with this number",
					req->port ? "port" : "device", kinds[type].name);
	return err;
}

static int put_entry(struct sk_buff *msg, const struct nldev_request *req, struct ib_resource *res)
{
	struct nlattr *entry = nla_nest_start_noflag(msg, kinds[res->type].entry);
	int err;

	if (!entry)
		return -EMSGSIZE;
	err = put_resource(msg, req, res);
	if (err)
		nla_nest_cancel(msg, entry);
	else
		nla_nest_end(msg, entry);
	return err == -ENOENT ? 0 : err;
}

/* Put as many entries as fit. Gives -ENODATA if there are no more. */
static int fill_table(struct sk_buff *msg, struct nldev_request *req)
{
	enum ib_resource_type type = requested_type(req);
	u64 *end = req->cursor + 1;
	struct ib_resource *res;
	struct nlattr *table;
	int err = 0;

	if (nldev_put_device(msg, req->ibdev))
		return -EMSGSIZE;
	table = nla_nest_start_noflag(msg, kinds[type].table);
	if (!table)
		return -EMSGSIZE;

	check_rights(req);
	/* A slow reader would never catch up with a process that keeps making objects. */
	if (!*end)
		*end = ib_resource_end(req->ibdev, type);
	while (!err && *req->cursor < *end &&
	       (res = ib_resource_get_from(req->ibdev, type, *req->cursor))) {
		if (fatal_signal_pending(current))
			err = -EINTR;
		else if (ib_resource_number(res) < *end)
			err = put_entry(msg, req, res);
		if (!err)
			*req->cursor = ib_resource_number(res) + 1ULL;
		ib_resource_put(res);
		cond_resched();
	}
	nla_nest_end(msg, table);
	if (nla_len(table))
		return 0;
	return err ?: -ENODATA;
}

int nldev_dump_resources(struct sk_buff *msg, struct nldev_request *req)
{
	return nldev_add_one_part(msg, req, fill_table);
}

static int put_count(struct sk_buff *msg, struct ib_device *ibdev, enum ib_resource_type type)
{
	struct nlattr *entry = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY);

	if (!entry ||
	    nla_put_string(msg, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME, kinds[type].name) ||
	    nldev_put_u64(msg, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR,
			  ib_resource_count(ibdev, type)))
		return -EMSGSIZE;
	nla_nest_end(msg, entry);
	return 0;
}

int nldev_fill_summary(struct sk_buff *msg, struct nldev_request *req)
{
	struct nlattr *table;

	if (nldev_put_device(msg, req->ibdev))
		return -EMSGSIZE;
	table = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_RES_SUMMARY);
	if (!table)
		return -EMSGSIZE;
	for (int type = 0; type < IB_RES_TYPES; type++)
		if (put_count(msg, req->ibdev, type))
			return -EMSGSIZE;
	nla_nest_end(msg, table);
	return 0;
}

int nldev_dump_summaries(struct sk_buff *msg, struct nldev_request *req)
{
	return nldev_add_each_device(msg, req, nldev_fill_summary);
}
