/* SPDX-License-Identifier: GPL-2.0 */
/*
 * On-demand paging. An access that meets an MTT without the right that it needs raises a page
 * fault, and that side of the QP waits for the driver's PAGE_FAULT_RESUME.
 */
#ifndef MLX5SIM_TRANSPORT_PAGE_FAULT_H
#define MLX5SIM_TRANSPORT_PAGE_FAULT_H

#include <sys/queue.h>

#include "../fw/translate.h"

struct command;
struct qp;
struct wqe;

struct page_fault {
	LIST_ENTRY(page_fault) link;
	struct qp *qp;
	u32 token;
	bool pending;
	bool failed; /* the driver could not bring the pages, so the next try is an error */
};

/*
 * Call these when a copy has failed. They return true if it is worth another try once @fault is
 * no longer pending, and false if it is an error. @done is the part of the WQE that needs no pages
 * any more.
 */
bool page_fault_in_send(struct qp *qp, const struct wqe *wqe, u32 done);
bool page_fault_in_receive(struct qp *qp, u32 done);
bool page_fault_in_rdma(struct qp *qp, struct page_fault *fault, struct sge rest, bool writes);

void page_faults_forget(struct qp *qp);
int cmd_page_fault_resume(struct command *cmd);

#endif
