// SPDX-License-Identifier: GPL-2.0
/* A file's packets: the requests that await a response, and what the user has yet to read. */
#include <linux/slab.h>

#include "umad.h"

struct umad_packet *umad_packet_alloc(gfp_t gfp)
{
	struct umad_packet *packet = kzalloc(sizeof(*packet), gfp);

	if (packet)
		xa_init(&packet->transfer.segments);
	return packet;
}

/* A copy of a MAD that has come for @agent, or NULL, and then it counts as dropped */
struct umad_packet *umad_packet_from_mad(struct umad_agent *agent, const void *mad)
{
	struct umad_packet *packet = umad_packet_alloc(UMAD_GFP_RECEIVE);

	if (packet)
		memcpy(packet->bytes, mad, IB_MAD_SIZE);
	else
		ib_mad_agent_count_drop(agent->mad);
	return packet;
}

void umad_packet_free(struct umad_file *file, struct umad_packet *packet)
{
	unsigned long number;
	void *segment;

	xa_for_each(&packet->transfer.segments, number, segment)
		kfree(segment);
	xa_destroy(&packet->transfer.segments);
	atomic_sub(packet->transfer.count, &file->num_segments);
	kfree(packet);
}

void umad_enqueue(struct umad_file *file, struct umad_packet *packet)
{
	guard(spinlock)(&file->queue_lock);
	list_add_tail(&packet->link, &file->queue);
	file->num_queued++;
	wake_up_interruptible(&file->wait);
}

/* The next packet to read, which is then the caller's, or NULL */
struct umad_packet *umad_dequeue(struct umad_file *file)
{
	struct umad_packet *packet;

	guard(mutex)(&file->lock);
	scoped_guard(spinlock, &file->queue_lock) {
		packet = list_first_entry_or_null(&file->queue, struct umad_packet, link);
		if (!packet)
			return NULL;
		list_del(&packet->link);
		file->num_queued--;
	}
	if (packet->requester)
		umad_request_end(packet);
	return packet;
}

void umad_put_back(struct umad_file *file, struct umad_packet *packet)
{
	guard(spinlock)(&file->queue_lock);
	list_add(&packet->link, &file->queue);
	file->num_queued++;
	wake_up_interruptible(&file->wait);
}

static void request_expired(struct ib_mad_request *request)
{
	struct umad_packet *packet = container_of(request, struct umad_packet, request);

	packet->header.status = ETIMEDOUT;
	umad_enqueue(packet->requester->file, packet);
}

/* Send @mad, which is a part of @packet, until that has its response. */
int umad_request_start(struct umad_agent *agent, struct umad_packet *packet, const void *mad)
{
	int err;

	if (agent->file->num_requests == UMAD_MAX_PACKETS)
		return -ENOBUFS;
	/* The port's worker takes the file's lock, and must not wait for a cgroup. */
	err = xa_insert(&agent->requests, ib_mad_request_number(&packet->mad), packet, GFP_NOIO);
	if (err)
		return err == -EBUSY ? -EINVAL : err;
	agent->file->num_requests++;
	ib_gid_hold(packet->av.sgid);
	packet->requester = agent;
	packet->request.timeout = msecs_to_jiffies(packet->header.timeout_ms);
	packet->request.retries = min(packet->header.retries, U8_MAX);
	packet->request.expired = request_expired;
	ib_mad_request_start(agent->mad, &packet->request, &packet->av, mad);
	return 0;
}

/* A request that has timed out stays in the queue, and any other is freed. */
void umad_request_end(struct umad_packet *packet)
{
	struct umad_agent *agent = packet->requester;

	lockdep_assert_held(&agent->file->lock);
	ib_mad_request_cancel(agent->mad, &packet->request);
	xa_erase(&agent->requests, ib_mad_request_number(&packet->mad));
	agent->file->num_requests--;
	ib_gid_put(packet->av.sgid);
	packet->requester = NULL;
	if (!packet->header.status)
		umad_packet_free(agent->file, packet);
}

struct umad_packet *umad_request_find(struct umad_agent *agent,
				      const struct ib_mad_header *response)
{
	struct umad_packet *packet = xa_load(&agent->requests, ib_mad_request_number(response));

	return packet && packet->mad.mgmt_class == response->mgmt_class ? packet : NULL;
}
