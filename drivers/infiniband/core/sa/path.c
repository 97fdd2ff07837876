// SPDX-License-Identifier: GPL-2.0
/* Path records */
#include <rdma/ib_mad_agent.h>

#include "device/port.h"
#include "sa/sa.h"

#define ATTR_PATH_RECORD 0x35

enum {
	BY_SERVICE_ID = BIT(0) | BIT(1),
	BY_DGID = BIT(2),
	BY_SGID = BIT(3),
	BY_TRAFFIC_CLASS = BIT(10),
	BY_REVERSIBLE = BIT(11),
	BY_NUM_PATHS = BIT(12),
	BY_PKEY = BIT(13),
};

static void query_work(struct work_struct *work)
{
	struct ib_path_query *query = container_of(work, struct ib_path_query, work);
	const struct sa_request request = {
		.method = IB_MAD_METHOD_GET,
		.attribute = ATTR_PATH_RECORD,
		.components = BY_SERVICE_ID | BY_DGID | BY_SGID | BY_TRAFFIC_CLASS | BY_REVERSIBLE |
			      BY_NUM_PATHS | BY_PKEY,
		.record = &query->record,
		.size = sizeof(query->record),
		.deadline = query->deadline,
		.is_cancelled = &query->is_cancelled,
	};
	int err;

	query->record.reversible_num_paths = IB_PATH_REVERSIBLE | 1;
	err = ib_sa_ask(query->sa, &request);
	query->done(query, err == -EREMOTEIO ? -EHOSTUNREACH : err);
}

/**
 * ib_path_query_init() - prepare a search
 * @query: zeroed, apart from its callback
 */
void ib_path_query_init(struct ib_path_query *query)
{
	INIT_WORK(&query->work, query_work);
}
EXPORT_SYMBOL_GPL(ib_path_query_init);

/**
 * ib_path_query_start() - ask the SM for a path that serves both directions
 * @query: a search that is new or done
 * @ibdev: an InfiniBand device
 * @timeout: in jiffies
 *
 * Context: Does not sleep.
 */
void ib_path_query_start(struct ib_path_query *query, struct ib_device *ibdev,
			 unsigned long timeout)
{
	query->sa = ibdev->ports->sa;
	query->deadline = jiffies + timeout;
	queue_work(query->sa->wq, &query->work);
}
EXPORT_SYMBOL_GPL(ib_path_query_start);

/**
 * ib_path_query_cancel() - end a search for good, if there is one, before its device goes
 * @query: from ib_path_query_init()
 *
 * Context: Sleeps until its callback has returned.
 */
void ib_path_query_cancel(struct ib_path_query *query)
{
	if (!query->sa)
		return;
	WRITE_ONCE(query->is_cancelled, true);
	wake_up_all(&query->sa->wait);
	cancel_work_sync(&query->work);
	query->sa = NULL;
}
EXPORT_SYMBOL_GPL(ib_path_query_cancel);
