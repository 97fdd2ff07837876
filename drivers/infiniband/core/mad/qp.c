// SPDX-License-Identifier: GPL-2.0
/* A port's management QPs, and their buffers */
#include <linux/dmapool.h>
#include <rdma/ib_cq.h>

#include "mad/mad.h"

static const struct ib_qp_cap gsi_cap = { MAD_SEND_BUFFERS, MAD_RECV_BUFFERS, 1, 1 };
static const struct ib_qp_cap smi_cap = { MAD_SEND_BUFFERS, SMP_RECV_BUFFERS, 1, 1 };
static const struct ib_qp_cap sender_cap = { .max_send_wr = MAD_SEND_BUFFERS, .max_send_sge = 1 };

static int alloc_buffers(struct ib_mad_port *port, struct mad_buffer *buffers, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		buffers[i].port = port;
		buffers[i].data = dma_pool_alloc(port->pool, GFP_KERNEL, &buffers[i].dma);
		if (!buffers[i].data)
			return -ENOMEM;
	}
	return 0;
}

static void free_buffers(struct ib_mad_port *port, struct mad_buffer *buffers, u32 count)
{
	for (u32 i = 0; buffers && i < count && buffers[i].data; i++)
		dma_pool_free(port->pool, buffers[i].data, buffers[i].dma);
}

static struct ib_qp *create_qp(struct ib_mad_port *port, enum ib_qp_type type,
			       const struct ib_qp_cap *cap)
{
	const struct ib_caller core = ib_kernel_caller(port->ibdev, NULL);
	const struct ib_qp_init_attr attr = {
		.type = type,
		.flags = type == IB_QPT_UD ? IB_QP_CREATE_SOURCE_QP1 : 0,
		.cap = *cap,
		.pd = port->pd,
		.send_cq = port->cq,
		.recv_cq = port->cq,
	};

	return ib_qp_create(&core, &attr);
}

static int start_qp(struct ib_mad_port *port, struct ib_qp *qp, u16 pkey_index,
		    struct mad_buffer *recvs, u32 num_recvs)
{
	const struct ib_caller core = ib_kernel_caller(port->ibdev, NULL);
	struct ib_qp_attr attr = { .state = IB_QPS_INIT,
				   .pkey_index = pkey_index,
				   .port = port->number };
	int err;

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	attr.qkey = qp->type == IB_QPT_SMI ? 0 : IB_QP1_QKEY;
	err = ib_qp_modify(&core, qp, &attr,
			   IB_QP_STATE | IB_QP_QKEY | IB_QP_PKEY_INDEX | IB_QP_PORT);
	if (!err)
		err = alloc_buffers(port, recvs, num_recvs);
	if (!err)
		err = ib_mad_recv_start(qp, recvs, num_recvs);
	if (err)
		return err;
	attr.state = IB_QPS_RTR;
	err = ib_qp_modify(&core, qp, &attr, IB_QP_STATE);
	if (err)
		return err;
	attr.state = IB_QPS_RTS;
	return ib_qp_modify(&core, qp, &attr, IB_QP_STATE | IB_QP_SQ_PSN);
}

/* A QP has one P_Key, so QP 1 needs a helper for each further partition. */
void ib_mad_qps_add_senders(struct ib_mad_port *port)
{
	for (u32 i = 1; port->ibdev->attr.limits.has_source_qp1 && i < ib_count_pkeys(port->ibdev);
	     i++) {
		struct ib_qp *qp;
		int err;

		if (!(ib_port_pkey(port->ibdev, port->number, i) & ~IB_PKEY_FULL_MEMBER) ||
		    xa_load(&port->senders, i))
			continue;
		qp = create_qp(port, IB_QPT_UD, &sender_cap);
		err = start_qp(port, qp, i, NULL, 0) ?:
						       xa_insert(&port->senders, i, qp, GFP_KERNEL);
		if (!err)
			continue;
		ib_warn(port->ibdev, "no MAD can be sent with P_Key index %u: %pe\n", i,
			ERR_PTR(err));
		ib_object_destroy(qp);
	}
}

static int start_smi_qp(struct ib_mad_port *port)
{
	port->smp_recvs = kcalloc(SMP_RECV_BUFFERS, sizeof(*port->smp_recvs), GFP_KERNEL);
	if (!port->smp_recvs)
		return -ENOMEM;
	port->smi_qp = create_qp(port, IB_QPT_SMI, &smi_cap);
	return start_qp(port, port->smi_qp, 0, port->smp_recvs, SMP_RECV_BUFFERS);
}

int ib_mad_qps_start(struct ib_mad_port *port)
{
	const struct ib_caller core = ib_kernel_caller(port->ibdev, NULL);
	bool has_smi = port->ibdev->attr.has_smi;
	const struct ib_cq_attr cq_attr = {
		.entries = ib_qp_cq_entries(&gsi_cap) + (has_smi ? ib_qp_cq_entries(&smi_cap) : 0),
		.poll = IB_POLL_SOFTIRQ,
	};
	int err;

	port->pool = dma_pool_create("ib_mad", port->ibdev->dma_device,
				     sizeof(struct mad_recv_buffer), sizeof(u64), 0);
	if (!port->pool || alloc_buffers(port, port->sends, MAD_SEND_BUFFERS))
		return -ENOMEM;
	port->pd = ib_pd_create(&core);
	if (IS_ERR(port->pd))
		return PTR_ERR(port->pd);
	port->cq = ib_cq_create(&core, &cq_attr);
	if (IS_ERR(port->cq))
		return PTR_ERR(port->cq);
	port->qp = create_qp(port, IB_QPT_GSI, &gsi_cap);
	err = start_qp(port, port->qp, 0, port->recvs, MAD_RECV_BUFFERS);
	return err || !has_smi ? err : start_smi_qp(port);
}

static void drain(struct ib_qp *qp)
{
	if (!IS_ERR_OR_NULL(qp))
		ib_qp_drain(qp);
}

void ib_mad_qps_stop(struct ib_mad_port *port)
{
	unsigned long index;
	struct ib_qp *qp;

	/* That worker sends too. */
	disable_work_sync(&port->recv_work);
	ib_mad_send_flush(port);
	drain(port->qp);
	drain(port->smi_qp);
	xa_for_each(&port->senders, index, qp)
		drain(qp);
	ib_mad_recv_stop(port);
	ib_mad_send_stop(port);

	xa_for_each(&port->senders, index, qp)
		ib_object_destroy(qp);
	xa_destroy(&port->senders);
	ib_object_destroy(port->smi_qp);
	ib_object_destroy(port->qp);
	ib_object_destroy(port->cq);
	ib_object_destroy(port->pd);
	free_buffers(port, port->sends, MAD_SEND_BUFFERS);
	free_buffers(port, port->recvs, MAD_RECV_BUFFERS);
	free_buffers(port, port->smp_recvs, SMP_RECV_BUFFERS);
	kfree(port->smp_recvs);
	dma_pool_destroy(port->pool);
}
