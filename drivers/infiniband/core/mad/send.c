// SPDX-License-Identifier: GPL-2.0
/*
 * Sending MADs. Each is copied to one of a ring of buffers as it is posted, so its owner never
 * waits for the card. When the ring is full, MADs wait their turn in a list.
 */
#include <linux/rbtree.h>
#include <linux/slab.h>

#include "mad/mad.h"

/* A port that closes gives up on what it has left to send if nothing completes for so long. */
#define FLUSH_TIMEOUT HZ

enum request_state {
	REQUEST_IDLE,
	REQUEST_QUEUED, /* in ib_mad_port.waiting */
	REQUEST_SENT, /* in ib_mad_port.timers */
	REQUEST_EXPIRED,
};

/* What ib_mad_agent_send() leaves in the list */
struct copy {
	struct ib_mad_packet packet;
	struct ib_av av;
	u8 mad[IB_MAD_SIZE];
};

static void send_done(const struct ib_wc *wc)
{
	const struct mad_buffer *buffer = wc->data;
	struct ib_mad_port *port = buffer->port;

	if (wc->status != IB_WC_SUCCESS)
		mad_count(port, IB_MAD_SEND_ERRORS);
	if (wc->status != IB_WC_SUCCESS && wc->status != IB_WC_WR_FLUSH_ERR)
		WRITE_ONCE(port->is_stalled, true);
	/* Whoever sees the bit must see is_stalled. Pairs with reap(). */
	smp_mb__before_atomic();
	set_bit(buffer - port->sends, port->completed);
	queue_work(port->wq, &port->send_work);
}

static bool has_room(const struct ib_mad_port *port)
{
	return port->posted - port->reaped < MAD_SEND_BUFFERS && !READ_ONCE(port->is_stalled);
}

/* NULL if the port has none for the MAD */
static struct ib_qp *choose_qp(struct ib_mad_port *port, const struct ib_av *av,
			       const struct ib_mad_header *mad)
{
	if (ib_mad_class_is_smp(mad->mgmt_class))
		return port->smi_qp;
	if (av->pkey_index && port->ibdev->attr.limits.has_source_qp1)
		return xa_load(&port->senders, av->pkey_index);
	return port->qp;
}

static void post(struct ib_mad_port *port, const struct ib_av *av, const void *mad)
{
	static const struct mad_source self = { .slid = IB_PERMISSIVE_LID,
						.is_on_qp0 = true,
						.is_local = true };
	struct ib_qp *qp = choose_qp(port, av, mad);
	struct mad_buffer *buffer = &port->sends[port->posted % MAD_SEND_BUFFERS];
	struct ib_sge sge = mad_sge(buffer, IB_MAD_SIZE);
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND,
		.flags = IB_SEND_SIGNALED,
		.done = send_done,
		.data = buffer,
		.sges = &sge,
		.num_sge = 1,
		.ud = { .av = av, .qpn = IB_QP1, .qkey = IB_QP1_QKEY },
	};
	enum smp_way way;

	lockdep_assert_held(&port->send_lock);
	memcpy(buffer->data, mad, IB_MAD_SIZE);
	way = qp ? ib_smp_leave(buffer->data, port->number) : SMP_INVALID;
	if (way == SMP_TO_SELF) {
		mad_queue_arrival(port, &self, NULL, buffer->data);
		return;
	}
	if (qp == port->smi_qp || av->mad_qpn) {
		wr.ud.qpn = qp == port->smi_qp ? 0 : av->mad_qpn;
		wr.ud.qkey = av->mad_qkey;
	}
	if (way == SMP_INVALID || ib_qp_post_send(qp, &wr)) {
		mad_count(port, IB_MAD_SEND_ERRORS);
		return;
	}
	buffer->sgid = ib_gid_hold(av->sgid);
	port->posted++;
	mad_count(port, IB_MAD_SENT);
	mad_count_cm(port, IB_MAD_CM_SENT, mad);
}

static struct ib_mad_request *request_of(const struct rb_node *timer)
{
	return rb_entry_safe(timer, struct ib_mad_request, timer);
}

static bool is_due_before(struct rb_node *a, const struct rb_node *b)
{
	return time_before(request_of(a)->deadline, request_of(b)->deadline);
}

static void schedule_timers(struct ib_mad_port *port)
{
	const struct ib_mad_request *first = request_of(rb_first_cached(&port->timers));

	if (first)
		mod_delayed_work(port->wq, &port->timer_work,
				 max_t(long, first->deadline - jiffies, 0));
}

static void start_timer(struct ib_mad_port *port, struct ib_mad_request *request,
			unsigned long delay)
{
	request->state = REQUEST_SENT;
	request->deadline = jiffies + delay;
	if (rb_add_cached(&request->timer, &port->timers, is_due_before))
		schedule_timers(port);
}

static void free_copy(struct ib_mad_port *port, struct ib_mad_packet *packet)
{
	struct copy *copy = container_of(packet, struct copy, packet);

	port->num_copies--;
	ib_gid_put(copy->av.sgid);
	kfree(copy);
}

/* A request's time runs from when it is posted, however long it has waited for that. */
static void post_waiting(struct ib_mad_port *port)
{
	while (!list_empty(&port->waiting) && has_room(port)) {
		struct ib_mad_packet *packet = list_first_entry(&port->waiting, typeof(*packet),
								link);
		struct ib_mad_request *request;

		list_del(&packet->link);
		post(port, packet->av, packet->mad);
		if (packet->is_copy) {
			free_copy(port, packet);
			continue;
		}
		request = container_of(packet, struct ib_mad_request, packet);
		request->times_sent++;
		request->is_extended = false;
		start_timer(port, request, request->timeout);
	}
}

static void reap(struct ib_mad_port *port)
{
	/* The barrier of a successful test pairs with that in send_done(). */
	while (test_and_clear_bit(port->reaped % MAD_SEND_BUFFERS, port->completed))
		ib_gid_put(port->sends[port->reaped++ % MAD_SEND_BUFFERS].sgid);
}

/* After a send error the card flushes the rest of the queue, and then waits in the SQE state. */
static void restart_qp(struct ib_mad_port *port, struct ib_qp *qp)
{
	const struct ib_caller core = ib_kernel_caller(port->ibdev, NULL);
	const struct ib_qp_attr attr = { .state = IB_QPS_RTS };
	int err = qp ? ib_qp_modify(&core, qp, &attr, IB_QP_STATE) : 0;

	if (err)
		ib_warn(port->ibdev, "port %u: QP %u cannot send again: %pe\n", port->number,
			ib_qp_number(qp), ERR_PTR(err));
}

/* This leaves alone those that have not failed. */
static void restart_queues(struct ib_mad_port *port)
{
	unsigned long index;
	struct ib_qp *qp;

	restart_qp(port, port->qp);
	restart_qp(port, port->smi_qp);
	xa_for_each(&port->senders, index, qp)
		restart_qp(port, qp);
	WRITE_ONCE(port->is_stalled, false);
}

static void send_work(struct work_struct *work)
{
	struct ib_mad_port *port = container_of(work, struct ib_mad_port, send_work);
	bool can_restart;

	scoped_guard(mutex, &port->send_lock) {
		reap(port);
		can_restart = port->reaped == port->posted && READ_ONCE(port->is_stalled);
	}
	/* Nothing is posted while the queue is stalled, so this needs no lock. */
	if (can_restart)
		restart_queues(port);
	scoped_guard(mutex, &port->send_lock)
		post_waiting(port);
	wake_up(&port->progress);
}

static void queue_request(struct ib_mad_port *port, struct ib_mad_request *request)
{
	request->state = REQUEST_QUEUED;
	list_add_tail(&request->packet.link, &port->waiting);
}

static void timer_work(struct work_struct *work)
{
	struct ib_mad_port *port = container_of(work, struct ib_mad_port, timer_work.work);
	struct ib_mad_request *request;

	guard(mutex)(&port->send_lock);
	while ((request = request_of(rb_first_cached(&port->timers))) &&
	       time_after_eq(jiffies, request->deadline)) {
		rb_erase_cached(&request->timer, &port->timers);
		if (request->times_sent <= request->retries) {
			mad_count(port, IB_MAD_RETRIES);
			mad_count_cm(port, IB_MAD_CM_RETRIES, request->packet.mad);
			queue_request(port, request);
		} else {
			mad_count(port, IB_MAD_TIMEOUTS);
			request->state = REQUEST_EXPIRED;
			request->expired(request);
		}
	}
	post_waiting(port);
	schedule_timers(port);
}

void ib_mad_send(struct ib_mad_port *port, const struct ib_av *av, const void *mad)
{
	struct copy *copy = NULL;

	guard(mutex)(&port->send_lock);
	if (list_empty(&port->waiting) && has_room(port)) {
		post(port, av, mad);
		return;
	}
	if (port->num_copies < MAD_MAX_QUEUED)
		copy = kmalloc(sizeof(*copy), GFP_NOIO | __GFP_NORETRY | __GFP_NOWARN);
	if (!copy) {
		mad_count(port, IB_MAD_SEND_DROPPED);
		return;
	}
	copy->packet = (struct ib_mad_packet){ .av = &copy->av, .mad = copy->mad, .is_copy = true };
	copy->av = *av;
	ib_gid_hold(av->sgid);
	memcpy(copy->mad, mad, IB_MAD_SIZE);
	list_add_tail(&copy->packet.link, &port->waiting);
	port->num_copies++;
}

/**
 * ib_mad_agent_send() - send a MAD once
 * @agent: the agent
 * @av: a resolved address on its port
 * @mad: %IB_MAD_SIZE bytes
 *
 * The caller needs neither @av nor @mad afterwards.
 */
void ib_mad_agent_send(struct ib_mad_agent *agent, const struct ib_av *av, const void *mad)
{
	ib_mad_send(agent->port, av, mad);
}
EXPORT_SYMBOL_GPL(ib_mad_agent_send);

/**
 * ib_mad_request_start() - send a MAD until it is cancelled or has run out of retries
 * @agent: the agent
 * @request: one that is new or cancelled, with its public fields set
 * @av: a resolved address on the agent's port
 * @mad: %IB_MAD_SIZE bytes
 *
 * All must stay as they are until ib_mad_request_cancel(), which must follow.
 */
void ib_mad_request_start(struct ib_mad_agent *agent, struct ib_mad_request *request,
			  const struct ib_av *av, const void *mad)
{
	guard(mutex)(&agent->port->send_lock);
	request->packet = (struct ib_mad_packet){ .av = av, .mad = mad };
	request->times_sent = 0;
	queue_request(agent->port, request);
	post_waiting(agent->port);
}
EXPORT_SYMBOL_GPL(ib_mad_request_start);

/**
 * ib_mad_request_extend() - wait longer, because the peer has the request and asks for time
 * @agent: the agent
 * @request: the request
 * @extra: in jiffies
 *
 * This works once for each time that the MAD is sent, or a peer could keep us for ever.
 */
void ib_mad_request_extend(struct ib_mad_agent *agent, struct ib_mad_request *request,
			   unsigned long extra)
{
	guard(mutex)(&agent->port->send_lock);
	if (request->state != REQUEST_SENT || request->is_extended)
		return;
	request->is_extended = true;
	rb_erase_cached(&request->timer, &agent->port->timers);
	start_timer(agent->port, request, request->timeout + extra);
}
EXPORT_SYMBOL_GPL(ib_mad_request_extend);

/**
 * ib_mad_request_has_expired() - whether a request has expired since it was last started
 * @agent: the agent
 * @request: the request
 *
 * Return: true if it has, and is not cancelled.
 */
bool ib_mad_request_has_expired(struct ib_mad_agent *agent, const struct ib_mad_request *request)
{
	guard(mutex)(&agent->port->send_lock);
	return request->state == REQUEST_EXPIRED;
}
EXPORT_SYMBOL_GPL(ib_mad_request_has_expired);

/**
 * ib_mad_request_cancel() - stop sending a request, if it is being sent
 * @agent: the agent
 * @request: the request, which the MAD layer does not touch afterwards
 *
 * Return: true if it was still waiting to be sent for the first time.
 */
bool ib_mad_request_cancel(struct ib_mad_agent *agent, struct ib_mad_request *request)
{
	bool is_unsent;

	guard(mutex)(&agent->port->send_lock);
	is_unsent = request->state == REQUEST_QUEUED && !request->times_sent;
	if (request->state == REQUEST_QUEUED)
		list_del(&request->packet.link);
	else if (request->state == REQUEST_SENT)
		rb_erase_cached(&request->timer, &agent->port->timers);
	request->state = REQUEST_IDLE;
	return is_unsent;
}
EXPORT_SYMBOL_GPL(ib_mad_request_cancel);

void ib_mad_send_init(struct ib_mad_port *port)
{
	INIT_WORK(&port->send_work, send_work);
	INIT_DELAYED_WORK(&port->timer_work, timer_work);
	init_waitqueue_head(&port->progress);
	mutex_init(&port->send_lock);
	INIT_LIST_HEAD(&port->waiting);
}

static bool is_idle(struct ib_mad_port *port, u32 *reaped)
{
	guard(mutex)(&port->send_lock);
	*reaped = port->reaped;
	return port->reaped == port->posted && list_empty(&port->waiting);
}

/* Wait for what is left to go out. Nothing more is posted afterwards. */
void ib_mad_send_flush(struct ib_mad_port *port)
{
	u32 reaped;

	while (!is_idle(port, &reaped) &&
	       wait_event_timeout(port->progress, READ_ONCE(port->reaped) != reaped, FLUSH_TIMEOUT))
		;
	disable_work_sync(&port->send_work);
	disable_delayed_work_sync(&port->timer_work);
}

void ib_mad_send_stop(struct ib_mad_port *port)
{
	struct ib_mad_packet *packet, *next;

	reap(port);
	list_for_each_entry_safe(packet, next, &port->waiting, link) {
		mad_count(port, IB_MAD_SEND_DROPPED);
		free_copy(port, packet);
	}
}
