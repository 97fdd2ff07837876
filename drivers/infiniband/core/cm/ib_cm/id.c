// SPDX-License-Identifier: GPL-2.0
/* An id's life, and the steps that it takes through the state machine. */
#include <linux/random.h>
#include <linux/slab.h>

#include "cm.h"

/* An id waits this long for its address to return. A card's reset takes seconds. */
#define DETACHED_TIMEOUT (120 * HZ)

struct workqueue_struct *cm_wq;

static void queue_work_in(struct ib_cm_id *id, unsigned long delay)
{
	kref_get(&id->refs);
	if (mod_delayed_work(cm_wq, &id->work, delay))
		cm_id_put(id);
}

static void start_timer(struct ib_cm_id *id, unsigned long delay)
{
	id->due = jiffies + delay;
	queue_work_in(id, delay);
}

static void stop_timer(struct ib_cm_id *id)
{
	if (cancel_delayed_work(&id->work))
		cm_id_put(id);
}

static void request_expired(struct ib_mad_request *request)
{
	queue_work_in(container_of(request, struct ib_cm_id, request), 0);
}

/* The work may have been queued for a state that the id has left since. */
static bool has_timed_out(struct ib_cm_id *id)
{
	if (id->port && cm_awaits_answer(id->state))
		return ib_mad_request_has_expired(id->port->agent, &id->request);
	return time_after_eq(jiffies, id->due);
}

static void timeout_work(struct work_struct *work)
{
	struct ib_cm_id *id = container_of(work, struct ib_cm_id, work.work);

	scoped_guard(mutex, &id->lock)
		if (has_timed_out(id))
			cm_id_step(id, CM_TIMEOUT, 0, NULL);
	cm_id_put(id);
}

/* The caller gets a reference, and the table has another. */
struct ib_cm_id *cm_id_create(const struct ib_cm_path *path, const struct net *net, gfp_t gfp)
{
	struct ib_cm_id *id = kzalloc(sizeof(*id), gfp);

	if (!id)
		return NULL;
	kref_init(&id->refs);
	mutex_init(&id->lock);
	INIT_DELAYED_WORK(&id->work, timeout_work);
	id->ends = cm_ends_of(&path->av, net);
	id->path = *path;
	id->path.av.sgid = NULL;
	id->gid_type = path->av.sgid->type;
	id->terms.rq_psn = get_random_u32() & FIELD_MAX(CM_24_BITS);
	id->request.expired = request_expired;
	if (!cm_table_add(id, gfp))
		return id;
	kfree(id);
	return NULL;
}

static void send_until_answered(struct ib_cm_id *id)
{
	id->request.timeout = cm_time_to_jiffies(id->terms.response_timeout);
	id->request.retries = id->terms.max_retries;
	ib_mad_request_start(id->port->agent, &id->request, &id->path.av, &id->last);
}

/* A DREQ that has waited for a port goes out now. */
void cm_id_attach(struct ib_cm_id *id, struct cm_port *port, const struct ib_gid *sgid)
{
	lockdep_assert_held(&id->lock);
	id->port = port;
	id->path.av.sgid = ib_gid_hold(sgid);
	if (id->state == CM_DREQ_SENT) {
		stop_timer(id);
		send_until_answered(id);
	}
}

/* The id awaits no answer, unless it is to a DREQ. That is sent at least once. */
void cm_id_detach(struct ib_cm_id *id)
{
	lockdep_assert_held(&id->lock);
	if (id->state == CM_DREQ_SENT) {
		if (ib_mad_request_cancel(id->port->agent, &id->request))
			ib_mad_agent_send(id->port->agent, &id->path.av, &id->last);
		start_timer(id, DETACHED_TIMEOUT);
	}
	ib_gid_put(id->path.av.sgid);
	id->path.av.sgid = NULL;
	id->port = NULL;
}

static void set_state(struct ib_cm_id *id, enum cm_state state)
{
	if (id->port && cm_awaits_answer(id->state))
		ib_mad_request_cancel(id->port->agent, &id->request);
	stop_timer(id);
	if (id->state == CM_ESTABLISHED || state == CM_ESTABLISHED)
		cm_table_set_established(id, state == CM_ESTABLISHED);
	id->state = state;
	if (state == CM_TIMEWAIT)
		start_timer(id, cm_time_to_jiffies(id->path.ack_timeout));
}

/* Take an id that has no owner out of the tables, with no word to the peer. */
void cm_id_end(struct ib_cm_id *id)
{
	set_state(id, CM_CLOSED);
	if (id->port)
		cm_id_detach(id);
	cm_table_remove(id);
}

static enum cm_subject subject_of(enum cm_state state, enum cm_input input)
{
	if (state == CM_REQ_RCVD)
		return CM_ABOUT_REQ;
	return state == CM_REP_RCVD || input == CM_STALE ? CM_ABOUT_REP : CM_ABOUT_OTHER;
}

static void send(struct ib_cm_id *id, const struct cm_content *content)
{
	enum cm_message message = content->message;
	struct cm_mad unkept;
	struct cm_mad *mad = message == CM_MRA || message == CM_DREP ? &unkept : &id->last;

	if (message == CM_REQ || message == CM_DREQ || message == CM_SIDR_REQ)
		id->terms.tid = cpu_to_be64(get_random_u64());
	cm_write(mad, &id->terms, &id->path, content);
	if (cm_awaits_answer(id->state))
		send_until_answered(id);
	else
		ib_mad_agent_send(id->port->agent, &id->path.av, mad);
}

static void take_offer(struct cm_terms *terms, const struct ib_cm_param *param)
{
	terms->local_qpn = param->qp_num & FIELD_MAX(CM_24_BITS);
	terms->responder_resources = param->responder_resources;
	terms->initiator_depth = param->initiator_depth;
}

/*
 * @reason and @param are the owner's, for the message that the step sends. Returns -EINVAL, with
 * nothing changed, if there is no such step or the private data does not fit.
 */
int cm_id_step(struct ib_cm_id *id, enum cm_input input, u16 reason,
	       const struct ib_cm_param *param)
{
	const struct cm_step *step = ib_cm_find_step(id->state, input);
	struct cm_content content = { .subject = subject_of(id->state, input), .param = param };

	lockdep_assert_held(&id->lock);
	if (!step || (param && param->private_data_len > cm_private_room(step->send)))
		return -EINVAL;
	content.message = step->send;
	content.reason = step->reason ?: reason;
	if (input == CM_CONNECT || input == CM_ACCEPT)
		take_offer(&id->terms, param);
	if (step->next != id->state)
		set_state(id, step->next);

	if (id->port && step->is_repeat && step->send == cm_message_of(&id->last))
		ib_mad_agent_send(id->port->agent, &id->path.av, &id->last);
	else if (id->port && !step->is_repeat && step->send)
		send(id, &content);

	if (step->event && id->event)
		id->event(id->data, step->event);
	if (id->is_orphan && id->state != CM_DREQ_SENT)
		cm_id_end(id);
	return 0;
}

/* @mad is from the id's peer, and @input is what kind it is. */
void cm_id_receive(struct ib_cm_id *id, enum cm_input input, const struct cm_mad *mad)
{
	const struct cm_step *step = ib_cm_find_step(id->state, input);

	lockdep_assert_held(&id->lock);
	if (id->port && input != CM_RECV_MRA && (!step || step->next == id->state))
		ib_mad_agent_count_duplicate(id->port->agent, mad);
	if (!step)
		return;
	if (step->next != id->state)
		cm_read(mad, &id->terms, &id->peer);
	if (id->state == CM_IDLE || input == CM_RECV_DREQ)
		id->terms.tid = mad->header.tid;
	if (input == CM_RECV_MRA) {
		u8 time = FIELD_GET(CM_TIME, mad->mra.service_timeout);

		ib_mad_request_extend(id->port->agent, &id->request, cm_time_to_jiffies(time));
	}
	cm_id_step(id, input, 0, NULL);
}
