// SPDX-License-Identifier: GPL-2.0
/* A file's agents, and what they send and receive */
#include <linux/nospec.h>
#include <linux/slab.h>
#include <rdma/ib_qp.h>

#include "umad.h"

/* Returns false if nothing waits for this response. */
static bool take_response(struct umad_agent *agent, const struct ib_mad_header *response)
{
	struct umad_packet *packet = umad_request_find(agent, response);

	if (!packet)
		return false;
	/* Only now can the request no longer time out. */
	ib_mad_request_cancel(agent->mad, &packet->request);
	if (packet->header.status)
		return false;
	umad_request_end(packet);
	return true;
}

static void describe_source(struct umad_packet *packet, const struct ib_av *av)
{
	struct ib_user_mad_hdr *header = &packet->header;

	if (!ib_mad_class_is_smp(packet->mad.mgmt_class))
		header->qpn = cpu_to_be32(av->mad_qpn ?: IB_QP1);
	header->lid = cpu_to_be16(av->dlid);
	header->path_bits = av->src_path_bits;
	header->pkey_index = av->pkey_index;
	header->sl = av->sl;
	if (av->has_no_grh)
		return;
	header->grh_present = true;
	header->gid_index = av->sgid->index;
	header->hop_limit = U8_MAX;
	header->traffic_class = av->traffic_class;
	header->flow_label = cpu_to_be32(av->flow_label);
	memcpy(header->gid, &av->dgid, sizeof(header->gid));
}

static void take_mad(struct umad_agent *agent, const struct ib_mad_recv *recv)
{
	bool is_segment = umad_rmpp_is_active(recv->mad);
	struct umad_file *file = agent->file;
	struct umad_packet *packet;

	guard(mutex)(&file->lock);
	if (file->agents[agent->id] != agent ||
	    !(ib_gid_is_infiniband(recv->av.sgid) || net_eq(recv->net, file->net)))
		return;
	if (READ_ONCE(file->num_queued) >= UMAD_MAX_PACKETS) {
		ib_mad_agent_count_drop(agent->mad);
		return;
	}
	packet = is_segment && agent->uses_rmpp ? umad_rmpp_receive(agent, recv) :
						  umad_packet_from_mad(agent, recv->mad);
	if (!packet)
		return;
	/* A user who speaks RMPP itself gets many responses to one request. */
	if (ib_mad_is_response(&packet->mad) && !take_response(agent, &packet->mad) &&
	    (agent->uses_rmpp || !is_segment)) {
		umad_packet_free(file, packet);
		return;
	}
	packet->header.id = agent->id;
	packet->header.length = file->header_size + (packet->transfer.length ?: IB_MAD_SIZE);
	describe_source(packet, &recv->av);
	umad_enqueue(file, packet);
}

static void receive(void *data, const struct ib_mad_recv *recv)
{
	struct umad_agent *agent = data;

	kcov_remote_start_common(agent->kcov_handle);
	take_mad(agent, recv);
	kcov_remote_stop();
}

static struct umad_agent *find_agent(struct umad_file *file, u32 id)
{
	return id < UMAD_AGENTS ? file->agents[array_index_nospec(id, UMAD_AGENTS)] : NULL;
}

bool umad_agent_uses_rmpp(struct umad_file *file, u32 id)
{
	guard(mutex)(&file->lock);
	return find_agent(file, id) && find_agent(file, id)->uses_rmpp;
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
	if (ib_mad_class_is_smp(packet->mad.mgmt_class) != agent->is_on_qp0 ||
	    (packet->transfer.count && !agent->uses_rmpp) ||
	    !ib_mad_has_valid_route(packet->bytes, UMAD_PORT))
		return -EINVAL;
	packet->header.status = 0;
	if (!is_response)
		packet->mad.tid = ib_mad_agent_tid(agent->mad, ib_mad_request_number(&packet->mad));
	if (packet->transfer.count)
		return umad_rmpp_send(agent, packet);
	if (!is_response && packet->header.timeout_ms)
		return umad_request_start(agent, packet, packet->bytes);
	ib_mad_agent_send(agent->mad, &packet->av, packet->bytes);
	umad_packet_free(file, packet);
	return 0;
}

/* Returns the new agent's id, or an error. */
int umad_agent_add(struct umad_file *file, struct ib_mad_agent_attr *attr, u32 qpn, bool uses_rmpp)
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
	agent->is_on_qp0 = qpn != IB_QP1;
	agent->uses_rmpp = uses_rmpp;
	agent->kcov_handle = kcov_common_handle();
	xa_init(&agent->requests);
	umad_rmpp_init(agent);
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
			umad_request_end(packet);
		umad_rmpp_end_all(agent);
	}
	disable_delayed_work_sync(&agent->rmpp_work);
	ib_mad_agent_destroy(agent->mad);
	kfree(agent);
	return 0;
}
