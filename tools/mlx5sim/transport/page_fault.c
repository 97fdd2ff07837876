// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/command.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "page_fault.h"
#include "qp.h"
#include "schedule.h"
#include "wqe.h"

#define TOKEN_MASK 0xffffff

enum subtype {
	FAULT_IN_WQE,
	FAULT_IN_RDMA,
};

enum {
	TYPE_SRQ = 0,
	TYPE_SEND_OR_WRITE = 1,
	TYPE_RECEIVE = 2,
	TYPE_READ_OR_ATOMIC = 3,
	TYPE_RDMA_READS = 4,
	TYPE_RDMA_WRITES = 6,
};

/* Byte offsets in the event's data. The last word has the type, and a queue or the token. */
enum {
	FAULT_BYTES_DONE = 0,
	FAULT_RKEY = 4,
	FAULT_WQE_INDEX = 6,
	FAULT_PACKET_LEN = 10,
	FAULT_WQE_TOKEN = 12,
	FAULT_RDMA_LEN = 12,
	FAULT_RDMA_ADDR = 16,
	FAULT_TYPE = 24,
	FAULT_NUMBER = 25,
};

static LIST_HEAD(, page_fault) pending_faults;
static u32 last_token;

static bool report(struct qp *qp, struct page_fault *fault, enum subtype subtype, u8 *data)
{
	struct function *fn = qp->object.fn;
	bool has_failed = fault->failed;

	fault->failed = false;
	if (!fn->fw->missed_page || has_failed ||
	    ((qp->service >= SERVICE_XRC || data[FAULT_TYPE] == TYPE_SRQ) &&
	     !fn->fw->all_page_faults))
		return false;
	if (fault->pending)
		return true;

	fault->token = ++last_token & TOKEN_MASK;
	if (subtype == FAULT_IN_WQE)
		store_be(data + FAULT_WQE_TOKEN, 4, fault->token);
	else
		store_be(data + FAULT_NUMBER, 3, fault->token);
	store_be(data + FAULT_PACKET_LEN, 2, qp->mtu);
	if (!eq_post_async(fn, EVENT_PAGE_FAULT, subtype, data))
		return false;
	fn->sim->stats.page_faults++;
	fault->qp = qp;
	fault->pending = true;
	LIST_INSERT_HEAD(&pending_faults, fault, link);
	return true;
}

static bool report_wqe(struct qp *qp, struct page_fault *fault, u8 type, u32 queue, u16 index,
		       u32 done)
{
	u8 data[EQE_DATA_SIZE] = { [FAULT_TYPE] = type };

	store_be(data + FAULT_BYTES_DONE, 4, done);
	store_be(data + FAULT_WQE_INDEX, 2, index);
	store_be(data + FAULT_NUMBER, 3, queue);
	return report(qp, fault, FAULT_IN_WQE, data);
}

bool page_fault_in_send(struct qp *qp, const struct wqe *wqe, u32 done)
{
	u8 type = wqe->traits & RD_ATOMIC ? TYPE_READ_OR_ATOMIC : TYPE_SEND_OR_WRITE;

	return report_wqe(qp, &qp->req.fault, type, qp->object.id, wqe->index, done);
}

/* Only a reliable connection can have its peer send the packet again. */
bool page_fault_in_receive(struct qp *qp, u32 done)
{
	const struct receive *receive = &qp->resp.receive;

	return qp_is_reliable(qp) &&
	       report_wqe(qp, &qp->resp.fault, receive->srq ? TYPE_SRQ : TYPE_RECEIVE,
			  receive->srq ?: qp->object.id, receive->index, done);
}

bool page_fault_in_rdma(struct qp *qp, struct page_fault *fault, struct sge rest, bool writes)
{
	u8 data[EQE_DATA_SIZE] = { [FAULT_TYPE] = writes ? TYPE_RDMA_WRITES : TYPE_RDMA_READS };

	store_be(data + FAULT_RKEY, 4, rest.key);
	store_be(data + FAULT_RDMA_LEN, 4, rest.len);
	store_be(data + FAULT_RDMA_ADDR, 8, rest.addr);
	return qp_is_reliable(qp) && report(qp, fault, FAULT_IN_RDMA, data);
}

static void forget(struct page_fault *fault)
{
	if (fault->pending)
		LIST_REMOVE(fault, link);
	fault->pending = false;
}

void page_faults_forget(struct qp *qp)
{
	forget(&qp->req.fault);
	forget(&qp->resp.fault);
	forget(&qp->resp.read_fault);
}

/* The QP may have been reset or destroyed meanwhile, which is no mistake of the driver's. */
int cmd_page_fault_resume(struct command *cmd)
{
	const u8 *info = AT(page_fault_resume_in, cmd->in, page_fault_info);
	struct page_fault *fault;

	LIST_FOREACH(fault, &pending_faults, link)
		if (fault->qp->object.fn == cmd->fn &&
		    fault->token == GET(trans_page_fault_info, info, fault_token))
			break;
	if (!fault)
		return 0;
	forget(fault);
	fault->failed = GET(trans_page_fault_info, info, error);
	qp_schedule(fault->qp);
	return 0;
}
