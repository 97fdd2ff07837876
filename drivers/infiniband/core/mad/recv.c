// SPDX-License-Identifier: GPL-2.0
/*
 * Receiving MADs. On RoCE, one belongs to the namespace that has the address to which it was sent.
 * On InfiniBand the card's own agents come first.
 */
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/slab.h>
#include <linux/unaligned.h>
#include <net/dsfield.h>
#include <rdma/ib_resolve.h>

#include "mad/mad.h"

/* Where a MAD of a vendor's class has the OUI */
#define OUI_OFFSET 37

static void recv_done(const struct ib_wc *wc);

static int post_buffer(struct mad_buffer *buffer)
{
	struct ib_sge sge = mad_sge(buffer, sizeof(struct mad_recv_buffer));
	struct ib_recv_wr wr = { .done = recv_done, .data = buffer, .sges = &sge, .num_sge = 1 };

	return ib_qp_post_recv(buffer->qp, &wr);
}

static void queue_arrival(const struct mad_buffer *buffer, const struct ib_wc *wc)
{
	const struct mad_recv_buffer *packet = buffer->data;
	const struct mad_source source = {
		.qpn = wc->src_qp,
		.vlan = wc->vlan,
		.slid = wc->slid,
		.pkey = wc->pkey,
		.sl = wc->sl,
		.network = wc->network,
		.path_bits = wc->dlid_path_bits,
		.has_grh = wc->has_grh,
		.is_on_qp0 = buffer->qp->type == IB_QPT_SMI,
	};

	mad_queue_arrival(buffer->port, &source, packet->grh, packet->mad);
}

static void recv_done(const struct ib_wc *wc)
{
	struct mad_buffer *buffer = wc->data;
	struct ib_mad_port *port = buffer->port;

	if (wc->status == IB_WC_WR_FLUSH_ERR)
		return;
	mad_count(port, IB_MAD_RECEIVED);
	if (wc->status == IB_WC_SUCCESS && wc->byte_len == sizeof(struct mad_recv_buffer))
		queue_arrival(buffer, wc);
	else
		mad_count(port, IB_MAD_RECV_IGNORED);
	/* This fails only if a drain has taken the place that the request has left. */
	post_buffer(buffer);
}

/* An IPv4 header fills the second half of the room for a GRH. */
static void read_grh(const struct mad_arrival *arrival, struct ib_gid_key *own, struct ib_av *back)
{
	const u8 *grh = arrival->packet.grh;
	const struct iphdr *ipv4 = (const void *)(grh + IB_GRH_SIZE - sizeof(*ipv4));
	const struct ipv6hdr *ipv6 = (const void *)grh;

	own->vlan = arrival->source.vlan;
	own->type = arrival->source.network == IB_NETWORK_ROCE_V1 ? IB_UVERBS_GID_TYPE_ROCE_V1 :
								    IB_UVERBS_GID_TYPE_ROCE_V2;
	back->sl = arrival->source.sl;
	if (arrival->source.network == IB_NETWORK_IPV4) {
		ipv6_addr_set_v4mapped(ipv4->daddr, &own->addr);
		ipv6_addr_set_v4mapped(ipv4->saddr, &back->dgid);
		back->traffic_class = ipv4->tos;
	} else {
		own->addr = ipv6->daddr;
		back->dgid = ipv6->saddr;
		back->traffic_class = ipv6_get_dsfield(ipv6);
	}
}

/* The agent that serves any of those methods of that class */
struct ib_mad_agent *ib_mad_find_server(struct ib_mad_port *port,
					const struct ib_mad_agent_attr *wanted)
{
	struct ib_mad_agent *agent;

	lockdep_assert_held(&port->agents_lock);
	list_for_each_entry(agent, &port->servers, link)
		if (agent->attr.mgmt_class == wanted->mgmt_class &&
		    agent->attr.class_version == wanted->class_version &&
		    (!ib_mad_class_has_oui(wanted->mgmt_class) || agent->attr.oui == wanted->oui) &&
		    bitmap_intersects(agent->attr.methods, wanted->methods, IB_MAD_METHODS))
			return agent;
	return NULL;
}

static struct ib_mad_agent *find_agent(struct ib_mad_port *port, const void *mad)
{
	const struct ib_mad_header *header = mad;
	struct ib_mad_agent_attr wanted = { .mgmt_class = header->mgmt_class,
					    .class_version = header->class_version,
					    .oui = get_unaligned_be24(mad + OUI_OFFSET) };

	if (ib_mad_is_response(header))
		return xa_load(&port->agents, upper_32_bits(be64_to_cpu(header->tid)));
	__set_bit(header->method, wanted.methods);
	return ib_mad_find_server(port, &wanted);
}

static bool call_agent(struct ib_mad_port *port, const struct ib_mad_recv *recv)
{
	const struct ib_mad_header *header = recv->mad;
	struct ib_mad_agent *agent;

	guard(mutex)(&port->agents_lock);
	agent = find_agent(port, recv->mad);
	if (!agent || header->base_version != IB_MAD_BASE_VERSION)
		return false;
	mad_count_cm(port, IB_MAD_CM_RECEIVED, header);
	agent->attr.receive(agent->attr.data, recv);
	return true;
}

static bool deliver_roce(struct ib_mad_port *port, const struct mad_arrival *arrival)
{
	struct ib_mad_recv recv = { .mad = arrival->packet.mad };
	struct ib_gid_key own = {};
	bool taken = false;

	read_grh(arrival, &own, &recv.av);
	if (ib_gid_is_multicast(&recv.av.dgid))
		return false;
	recv.av.sgid = ib_gid_find(port->ibdev, port->number, &own);
	if (!recv.av.sgid)
		return false;
	recv.net = ib_gid_get_net(recv.av.sgid, &recv.ifindex);
	if (recv.net) {
		taken = ib_device_is_visible(port->ibdev, recv.net) && call_agent(port, &recv);
		put_net(recv.net);
	}
	ib_gid_put(recv.av.sgid);
	return taken;
}

/* Returns false if it came to a GID or in a partition that the port does not have. */
static bool find_way_back(struct ib_mad_port *port, const struct mad_arrival *arrival,
			  struct ib_av *back)
{
	const struct mad_source *source = &arrival->source;
	int pkey_index = source->is_on_qp0 ?
				 0 :
				 ib_port_find_pkey(port->ibdev, port->number, source->pkey);

	if (pkey_index < 0)
		return false;
	*back = (struct ib_av){
		.sl = source->sl,
		.hop.hop_limit = U8_MAX,
		.dlid = source->slid,
		.src_path_bits = source->path_bits,
		.has_no_grh = !source->has_grh,
		.pkey_index = pkey_index,
		.mad_qpn = source->qpn == IB_QP1 ? 0 : source->qpn,
		.mad_qkey = IB_QP1_QKEY,
	};
	if (source->has_grh) {
		const struct ipv6hdr *grh = (const void *)arrival->packet.grh;
		const struct ib_gid_key own = { grh->daddr, IB_UVERBS_GID_TYPE_IB,
						.vlan = IB_NO_VLAN };

		back->dgid = grh->saddr;
		back->traffic_class = ipv6_get_dsfield(grh);
		back->flow_label = be32_to_cpu(ip6_flowlabel(grh));
		back->sgid = ib_gid_find(port->ibdev, port->number, &own);
	} else {
		back->sgid = ib_gid_get(port->ibdev, port->number, 0, &init_net);
	}
	return !IS_ERR_OR_NULL(back->sgid);
}

/* The MAD has become its own response. */
static void respond(struct ib_mad_port *port, const struct mad_arrival *arrival,
		    const struct ib_mad_recv *recv, struct ib_mad_header *mad)
{
	if (mad->mgmt_class == IB_MAD_CLASS_DIRECTED_SMP)
		mad->status |= cpu_to_be16(IB_SMP_RETURNING);
	if (arrival->source.is_local)
		call_agent(port, recv);
	else
		ib_mad_send(port, &recv->av, mad);
}

static bool serve(struct ib_mad_port *port, struct mad_arrival *arrival,
		  const struct ib_mad_recv *recv)
{
	struct ib_mad_header *mad = (void *)arrival->packet.mad;
	bool wants_response = mad->method == IB_MAD_METHOD_GET || mad->method == IB_MAD_METHOD_SET;
	int err = port->ibdev->ops->process_mad(port->ibdev, mad);

	if (err != -EOPNOTSUPP) {
		if (!err && wants_response)
			respond(port, arrival, recv, mad);
		return !err;
	}
	if (call_agent(port, recv))
		return true;
	/* Its sender need not wait for a time-out. */
	if (wants_response) {
		mad->method = IB_MAD_METHOD_GET | IB_MAD_METHOD_RESPONSE;
		mad->status = cpu_to_be16(IB_MAD_STATUS_UNSUPPORTED);
		respond(port, arrival, recv, mad);
	}
	return false;
}

static bool deliver_infiniband(struct ib_mad_port *port, struct mad_arrival *arrival)
{
	struct ib_mad_recv recv = { .mad = arrival->packet.mad, .net = &init_net };
	const struct ib_mad_header *header = recv.mad;
	bool taken;

	if (header->base_version != IB_MAD_BASE_VERSION ||
	    ib_mad_class_is_smp(header->mgmt_class) != arrival->source.is_on_qp0)
		return false;
	if (!arrival->source.is_local && !ib_smp_arrive(arrival->packet.mad, port->number))
		return false;
	if (!find_way_back(port, arrival, &recv.av))
		return false;
	taken = serve(port, arrival, &recv);
	ib_gid_put(recv.av.sgid);
	return taken;
}

/* Returns false if the MAD is for nobody. */
static bool deliver(struct ib_mad_port *port, struct mad_arrival *arrival)
{
	return port->ibdev->attr.is_infiniband ? deliver_infiniband(port, arrival) :
						 deliver_roce(port, arrival);
}

static void recv_work(struct work_struct *work)
{
	struct ib_mad_port *port = container_of(work, struct ib_mad_port, recv_work);
	struct llist_node *first = llist_reverse_order(llist_del_all(&port->arrivals));
	struct mad_arrival *arrival, *next;

	llist_for_each_entry_safe(arrival, next, first, link) {
		if (!deliver(port, arrival))
			mad_count(port, IB_MAD_RECV_IGNORED);
		kfree(arrival);
		atomic_dec(&port->num_arrivals);
		cond_resched();
	}
}

/**
 * ib_mad_agent_count_drop() - count a MAD that an agent has received, and has no room for
 * @agent: the agent
 */
void ib_mad_agent_count_drop(struct ib_mad_agent *agent)
{
	mad_count(agent->port, IB_MAD_RECV_DROPPED);
}
EXPORT_SYMBOL_GPL(ib_mad_agent_count_drop);

/**
 * ib_mad_agent_count_duplicate() - count a message of the CM that has come before
 * @agent: the agent that has received it
 * @mad: the message
 */
void ib_mad_agent_count_duplicate(struct ib_mad_agent *agent, const void *mad)
{
	mad_count_cm(agent->port, IB_MAD_CM_DUPLICATES, mad);
}
EXPORT_SYMBOL_GPL(ib_mad_agent_count_duplicate);

void ib_mad_recv_init(struct ib_mad_port *port)
{
	INIT_WORK(&port->recv_work, recv_work);
}

int ib_mad_recv_start(struct ib_qp *qp, struct mad_buffer *buffers, u32 count)
{
	int err = 0;

	for (u32 i = 0; i < count && !err; i++) {
		buffers[i].qp = qp;
		err = post_buffer(&buffers[i]);
	}
	return err;
}

void ib_mad_recv_stop(struct ib_mad_port *port)
{
	struct mad_arrival *arrival, *next;

	llist_for_each_entry_safe(arrival, next, llist_del_all(&port->arrivals), link)
		kfree(arrival);
}
