/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside the MAD layer. A port has its QPs for as long as it has agents, which on InfiniBand is
 * always. They share one CQ and one ring of send buffers.
 *
 * Completions come in a soft interrupt, which does as little as keeps the QP going: it copies
 * each MAD that arrives to a queue, and posts the buffer again. One worker then hands the MADs to
 * their agents. Another frees the send buffers, posts what has waited for one, and runs the timers.
 *
 * The lock order is ib_port.mad_lock, agents_lock, any lock of an agent's owner, send_lock.
 */
#ifndef _IB_CORE_MAD_H
#define _IB_CORE_MAD_H

#include <linux/llist.h>
#include <linux/slab.h>
#include <linux/xarray.h>
#include <rdma/ib_mad_agent.h>
#include <rdma/ib_mr.h>
#include <rdma/ib_port.h>
#include <rdma/ib_wr.h>

#include "mad/counters.h"

#define MAD_SEND_BUFFERS 128
#define MAD_RECV_BUFFERS 512
#define SMP_RECV_BUFFERS 128

/* So many MADs may wait in each direction, apart from requests, which need no memory. */
#define MAD_MAX_QUEUED 16384

struct mad_recv_buffer {
	u8 grh[IB_GRH_SIZE];
	u8 mad[IB_MAD_SIZE];
};

/* What the completion has said of a MAD */
struct mad_source {
	u32 qpn;
	u16 vlan;
	u16 slid;
	u16 pkey;
	u8 sl;
	u8 network;
	u8 path_bits;
	bool has_grh;
	bool is_on_qp0;
	bool is_local; /* an SMP with a directed route of no hops, which has not left the port */
};

struct mad_arrival {
	struct llist_node link;
	struct mad_source source;
	struct mad_recv_buffer packet;
};

/* Memory that the card reads or writes */
struct mad_buffer {
	struct ib_mad_port *port;
	void *data;
	dma_addr_t dma;
	union {
		const struct ib_gid *sgid; /* held while the card may send from it */
		struct ib_qp *qp; /* that receives in it */
	};
};

/**
 * struct ib_mad_port - a port's management QPs, and their queues
 * @ibdev: the device
 * @number: the port
 * @counters: by &enum ib_mad_counter
 * @wq: runs the two workers
 * @pd: the QPs'
 * @cq: likewise
 * @qp: QP 1, which sends with the P_Key at index 0
 * @smi_qp: QP 0, if the port has one
 * @senders: for the other indexes that have ever been in use, a QP that sends as QP 1
 * @pool: where the buffers are from
 * @agents_lock: protects @agents, and is held while one is called
 * @agents: the &struct ib_mad_agent, by their numbers
 * @next_agent: keeps a number from being used again soon
 * @servers: those of the agents that have methods
 * @arrivals: the MADs that @recv_work has yet to hand over
 * @num_arrivals: how many
 * @recv_work: a worker
 * @recvs: the receive buffers
 * @smp_recvs: likewise, for QP 0
 * @completed: the send buffers that the card has done with
 * @is_stalled: a send has failed, which stops its send queue
 * @send_work: the other worker
 * @timer_work: runs when the first of @timers is due
 * @progress: woken when send buffers become free
 * @send_lock: protects what follows, and the private part of every request
 * @posted: counts the sends that were posted
 * @reaped: counts those whose buffer is free again
 * @waiting: the &struct ib_mad_packet that have no buffer yet
 * @num_copies: how many of those are ours to free
 * @timers: the requests that wait for an answer, by their deadline
 * @sends: the send buffers, used in turn
 */
struct ib_mad_port {
	struct ib_device *ibdev;
	u32 number;
	atomic_long_t *counters;
	struct workqueue_struct *wq;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	struct ib_qp *smi_qp;
	struct xarray senders;
	struct dma_pool *pool;

	struct mutex agents_lock; /* see above */
	struct xarray agents;
	u32 next_agent;
	struct list_head servers;
	struct llist_head arrivals;
	atomic_t num_arrivals;
	struct work_struct recv_work;
	struct mad_buffer recvs[MAD_RECV_BUFFERS];
	struct mad_buffer *smp_recvs;

	DECLARE_BITMAP(completed, MAD_SEND_BUFFERS);
	bool is_stalled;
	struct work_struct send_work;
	struct delayed_work timer_work;
	wait_queue_head_t progress;
	struct mutex send_lock; /* see above */
	u32 posted;
	u32 reaped;
	struct list_head waiting;
	u32 num_copies;
	struct rb_root_cached timers;
	struct mad_buffer sends[MAD_SEND_BUFFERS];
};

/* @number is the upper half of the transaction IDs of its requests. */
struct ib_mad_agent {
	struct list_head link;
	u32 number;
	struct ib_mad_port *port;
	struct ib_mad_agent_attr attr;
};

static inline void mad_count(struct ib_mad_port *port, enum ib_mad_counter counter)
{
	atomic_long_inc(&port->counters[counter]);
}

static inline void mad_count_cm(struct ib_mad_port *port, enum ib_mad_counter first,
				const struct ib_mad_header *mad)
{
	u32 message = be16_to_cpu(mad->attr_id) - IB_MAD_FIRST_CM_MESSAGE;

	if (mad->mgmt_class == IB_MAD_CLASS_CM && message < IB_MAD_CM_MESSAGES)
		mad_count(port, first + message);
}

static inline struct ib_sge mad_sge(const struct mad_buffer *buffer, u32 length)
{
	return (struct ib_sge){ buffer->dma, length, buffer->port->pd->local_dma_lkey };
}

/* qp.c. Stopping also undoes a part of the start. */
int ib_mad_qps_start(struct ib_mad_port *port);
void ib_mad_qps_add_senders(struct ib_mad_port *port);
void ib_mad_qps_stop(struct ib_mad_port *port);

/* recv.c. Stopping follows the drain of the QPs. */
void ib_mad_recv_init(struct ib_mad_port *port);
int ib_mad_recv_start(struct ib_qp *qp, struct mad_buffer *buffers, u32 count);
void ib_mad_recv_stop(struct ib_mad_port *port);
struct ib_mad_agent *ib_mad_find_server(struct ib_mad_port *port,
					const struct ib_mad_agent_attr *wanted);

/* send.c. Likewise. */
void ib_mad_send_init(struct ib_mad_port *port);
void ib_mad_send(struct ib_mad_port *port, const struct ib_av *av, const void *mad);
void ib_mad_send_flush(struct ib_mad_port *port);
void ib_mad_send_stop(struct ib_mad_port *port);

/* smp.c */
enum smp_way {
	SMP_INVALID,
	SMP_TO_WIRE,
	SMP_TO_SELF,
};

enum smp_way ib_smp_leave(void *mad, u32 port);
bool ib_smp_arrive(void *mad, u32 port);

/* Hand @port's receive worker a MAD, which counts as dropped if there is no room. */
static inline void mad_queue_arrival(struct ib_mad_port *port, const struct mad_source *source,
				     const void *grh, const void *mad)
{
	struct mad_arrival *arrival = NULL;

	if (atomic_read(&port->num_arrivals) < MAD_MAX_QUEUED)
		arrival = kmalloc(sizeof(*arrival), GFP_ATOMIC | __GFP_NOWARN);
	if (!arrival) {
		mad_count(port, IB_MAD_RECV_DROPPED);
		return;
	}
	arrival->source = *source;
	if (grh)
		memcpy(arrival->packet.grh, grh, IB_GRH_SIZE);
	memcpy(arrival->packet.mad, mad, IB_MAD_SIZE);
	atomic_inc(&port->num_arrivals);
	if (llist_add(&arrival->link, &port->arrivals))
		queue_work(port->wq, &port->recv_work);
}

#endif
