// SPDX-License-Identifier: GPL-2.0
/* A file's agents, their requests, and what they leave for the user to read. */
#include <linux/nospec.h>
#include <linux/slab.h>
#include <rdma/ib_qp.h>

#include "umad.h"

struct umad_agent {
	struct umad_file *file;
	u32 id;
	struct ib_mad_agent *mad;
	struct xarray requests; /* by the user's half of their transaction IDs */
};

static u32 number_of(const struct ib_mad_header *mad)
{
	return lower_32_bits(be64_to_cpu(mad->tid));
}

static void enqueue(struct umad_file *file, struct umad_packet *packet)
{
	guard(spinlock)(&file->queue_lock);
	list_add_tail(&packet->link, &file->queue);
	file->num_queued++;
	wake_up_interruptible(&file->wait);
}

/* A request that has timed out stays in the queue, and any other is freed. */
static void end_request(struct umad_packet *packet)
{
	struct umad_agent *agent = packet->requester;

	lockdep_assert_held(&agent->file->lock);
	ib_mad_request_cancel(agent->mad, &packet->request);
	xa_erase(&agent->requests, number_of(&packet->mad));
	agent->file->num_requests--;
	ib_gid_put(packet->av.sgid);
	packet->requester = NULL;
	if (!packet->header.status)
		kfree(packet);
}

static void request_expired(struct ib_mad_request *request)
{
	struct umad_packet *packet = container_of(request, struct umad_packet, request);

	packet->header.status = ETIMEDOUT;
	enqueue(packet->requester->file, packet);
}

/* Returns false if nothing waits for this response. */
static bool take_response(struct umad_agent *agent, const struct ib_mad_header *response)
{
	struct umad_packet *packet = xa_load(&agent->requests, number_of(response));

	if (!packet || packet->mad.mgmt_class != response->mgmt_class)
		return false;
	/* Only now can the request no longer time out. */
	ib_mad_request_cancel(agent->mad, &packet->request);
	if (packet->header.status)
		return false;
	end_request(packet);
	return true;
}

static void describe_source(struct ib_user_mad_hdr *header, const struct ib_av *av)
{
	header->qpn = cpu_to_be32(IB_QP1);
	header->sl = av->sl;
	header->grh_present = true;
	header->gid_index = av->sgid->index;
	header->hop_limit = U8_MAX;
	header->traffic_class = av->traffic_class;
	memcpy(header->gid, &av->dgid, sizeof(header->gid));
}

static void receive(void *data, const struct ib_mad_recv *recv)
{
	struct umad_packet *packet __free(kfree) = NULL;
	struct umad_agent *agent = data;
	struct umad_file *file = agent->file;

	guard(mutex)(&file->lock);
	if (file->agents[agent->id] != agent || !net_eq(recv->net, file->net))
		return;
	if (READ_ONCE(file->num_queued) < UMAD_MAX_PACKETS)
		packet = kzalloc(sizeof(*packet), GFP_NOIO | __GFP_NORETRY | __GFP_NOWARN);
	if (!packet) {
		ib_mad_agent_count_drop(agent->mad);
		return;
	}
	if (ib_mad_is_response(recv->mad) && !take_response(agent, recv->mad))
		return;
	packet->header.id = agent->id;
	packet->header.length = file->header_size + IB_MAD_SIZE;
	describe_source(&packet->header, &recv->av);
	memcpy(packet->bytes, recv->mad, IB_MAD_SIZE);
	enqueue(file, no_free_ptr(packet));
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
		end_request(packet);
	return packet;
}

void umad_put_back(struct umad_file *file, struct umad_packet *packet)
{
	guard(spinlock)(&file->queue_lock);
	list_add(&packet->link, &file->queue);
	file->num_queued++;
	wake_up_interruptible(&file->wait);
}

static struct umad_agent *find_agent(struct umad_file *file, u32 id)
{
	return id < UMAD_AGENTS ? file->agents[array_index_nospec(id, UMAD_AGENTS)] : NULL;
}

static int start_request(struct umad_agent *agent, struct umad_packet *packet)
{
	int err;

	if (agent->file->num_requests == UMAD_MAX_PACKETS)
		return -ENOBUFS;
	/* The port's worker takes the file's lock, and must not wait for a cgroup. */
	err = xa_insert(&agent->requests, number_of(&packet->mad), packet, GFP_NOIO);
	if (err)
		return err == -EBUSY ? -EINVAL : err;
	agent->file->num_requests++;
	ib_gid_hold(packet->av.sgid);
	packet->requester = agent;
	packet->request.timeout = msecs_to_jiffies(packet->header.timeout_ms);
	packet->request.retries = min(packet->header.retries, U8_MAX);
	packet->request.expired = request_expired;
	ib_mad_request_start(agent->mad, &packet->request, &packet->av, packet->bytes);
	return 0;
}

/* After success @packet is no longer the caller's. The reference to its source GID still is. */
int umad_send(struct umad_file *file, struct umad_packet *packet)
{
	bool is_response = ib_mad_is_response(&packet->mad);
	struct umad_agent *agent;

	guard(mutex)(&file->lock);
	agent = find_agent(file, packet->header.id);
	if (!agent)
		return packet->header.id < UMAD_AGENTS ? -EIO : -EINVAL;
	packet->header.status = 0;
	if (!is_response)
		packet->mad.tid = ib_mad_agent_tid(agent->mad, number_of(&packet->mad));
	if (!is_response && packet->header.timeout_ms)
		return start_request(agent, packet);
	ib_mad_agent_send(agent->mad, &packet->av, packet->bytes);
	kfree(packet);
	return 0;
}

/* Returns the new agent's id, or an error. */
int umad_agent_add(struct umad_file *file, struct ib_mad_agent_attr *attr)
{
	struct umad_agent *agent __free(kfree) = kzalloc(sizeof(*agent), GFP_KERNEL);
	u32 id = 0;

	lockdep_assert_held(&file->agents_lock);
	while (id < UMAD_AGENTS && file->agents[id])
		id++;
	if (!agent || id == UMAD_AGENTS)
		return -ENOMEM;
	agent->file = file;
	agent->id = id;
	xa_init(&agent->requests);
	attr->port = UMAD_PORT;
	attr->receive = receive;
	attr->data = agent;
	agent->mad = ib_mad_agent_create(file->port->ibdev, attr);
	if (IS_ERR(agent->mad))
		return PTR_ERR(agent->mad) == -EBUSY ? -EINVAL : PTR_ERR(agent->mad);

	guard(mutex)(&file->lock);
	file->agents[id] = no_free_ptr(agent);
	return id;
}

int umad_agent_remove(struct umad_file *file, u32 id)
{
	struct umad_agent *agent = find_agent(file, id);
	struct umad_packet *packet;
	unsigned long number;

	lockdep_assert_held(&file->agents_lock);
	if (!agent)
		return -EINVAL;
	scoped_guard(mutex, &file->lock) {
		file->agents[agent->id] = NULL;
		xa_for_each(&agent->requests, number, packet)
			end_request(packet);
	}
	ib_mad_agent_destroy(agent->mad);
	kfree(agent);
	return 0;
}
