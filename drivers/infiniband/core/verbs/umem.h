/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: letting go of pinned memory. */
#ifndef _IB_CORE_VERBS_UMEM_H
#define _IB_CORE_VERBS_UMEM_H

#include <rdma/ib_memory.h>

void ib_umem_drop_all(struct ib_object *owner);
void ib_umem_release_if_unheld(struct ib_device *ibdev, struct ib_umem *umem);
void ib_quarantine_review(struct work_struct *work);
void ib_quarantine_release(struct ib_device *ibdev);

#endif
