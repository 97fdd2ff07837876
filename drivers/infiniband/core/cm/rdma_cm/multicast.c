// SPDX-License-Identifier: GPL-2.0
/*
 * Multicast. A RoCE group is an IP group, so joining is telling the network and the netdev,
 * which a socket of our own does. An InfiniBand group is the SM's.
 */
#include <compat/ipv6.h>
#include <linux/bitfield.h>
#include <linux/igmp.h>
#include <linux/rtnetlink.h>
#include <net/ip.h>

#include "cma.h"

static int join_ip_group(struct rdma_cm_group *group, const struct cma_id *id)
{
	const struct in6_addr *gid = &group->ah.dgid;
	struct ip_mreqn request = { .imr_multiaddr.s_addr = gid->s6_addr32[3],
				    .imr_ifindex = id->ifindex };
	bool is_ipv4 = ipv6_addr_v4mapped(gid);
	struct socket *socket;
	int err;

	err = sock_create_kern(id->info.net, is_ipv4 ? AF_INET : AF_INET6, SOCK_DGRAM, 0, &socket);
	if (err)
		return err;
	rtnl_lock();
	lock_sock(socket->sk);
	if (is_ipv4)
		err = ip_mc_join_group(socket->sk, &request);
	else
		err = compat_ipv6_sock_mc_join(socket->sk, id->ifindex, gid);
	release_sock(socket->sk);
	rtnl_unlock();
	if (err)
		sock_release(socket);
	else
		group->socket = socket;
	return err;
}

static int join_on_roce(struct cma_id *id, struct rdma_cm_group *group, bool send_only)
{
	struct ib_av av = { .sgid = id->path.av.sgid };
	int err = ib_av_set_class(&av, cma_tos(id));

	if (err)
		return err;
	group->ah.hop_limit = IPDEFTTL;
	group->ah.traffic_class = av.traffic_class;
	group->ah.sl = av.sl;
	err = send_only ? 0 : join_ip_group(group, id);
	if (!err)
		group->changed(group, 0);
	return err;
}

static void membership_changed(struct ib_sa_member *member, int status)
{
	struct rdma_cm_group *group = container_of(member, struct rdma_cm_group, member);
	const struct ib_mcmember_record *record = &member->record;
	u32 route = be32_to_cpu(record->sl_flow_label_hop_limit);

	if (!status) {
		group->qkey = be32_to_cpu(record->qkey);
		group->ah.dgid = record->mgid;
		group->ah.dlid = be16_to_cpu(record->mlid);
		group->ah.traffic_class = record->traffic_class;
		group->ah.sl = FIELD_GET(IB_MCMEMBER_SL, route);
		group->ah.flow_label = FIELD_GET(IB_MCMEMBER_FLOW_LABEL, route);
		group->ah.hop_limit = FIELD_GET(IB_MCMEMBER_HOP_LIMIT, route);
	}
	group->changed(group, status);
}

static int join_on_infiniband(struct cma_id *id, struct rdma_cm_group *group, bool send_only)
{
	group->member.changed = membership_changed;
	group->member.record = (struct ib_mcmember_record){
		.mgid = group->ah.dgid,
		.port_gid = id->path.av.sgid->addr,
		.qkey = cpu_to_be32(group->qkey),
		.pkey = cpu_to_be16(id->pkey),
		.scope_join_state = send_only ? IB_JOIN_SEND_ONLY_FULL_MEMBER : IB_JOIN_FULL_MEMBER,
	};
	return ib_sa_join(id->id.ibdev, &group->member, cma_gfp(id->module));
}

/* On InfiniBand a GID of zeros asks the SM for a new group, and librdmacm may call it IPv6. */
static bool is_group_for(const struct cma_id *id, const struct sockaddr_in6 *address)
{
	struct in6_addr gid = cma_address_gid(address);

	if (cma_is_af_ib(id))
		return ipv6_addr_any(&gid) || ipv6_addr_is_multicast(&gid);
	return address->sin6_family == id->info.source.sin6_family && ib_gid_is_multicast(&gid);
}

/**
 * rdma_cm_join() - join a multicast group
 * @cm_id: a datagram id that is bound to a port's address, or resolved
 * @group: zeroed apart from its callback; it stays until rdma_cm_leave() or the end of the id
 * @address: the group's
 * @send_only: the port is not to receive what is sent to the group
 *
 * Return: 0 or an error.
 */
int rdma_cm_join(struct rdma_cm_id *cm_id, struct rdma_cm_group *group,
		 const struct sockaddr *address, bool send_only)
{
	struct cma_id *id = to_cma(cm_id);
	struct sockaddr_in6 to;
	int err;

	if (cma_address_copy(&to, address))
		return -EINVAL;
	guard(mutex)(&id->lock);
	if (!id->path.av.sgid || !cma_is_datagram(id) || !is_group_for(id, &to) ||
	    (id->info.state != CMA_ADDR_BOUND && id->info.state != CMA_ADDR_RESOLVED))
		return -EINVAL;

	group->qkey = RDMA_CM_UDP_QKEY;
	group->ah = cma_describe_path(id);
	group->ah.dgid = cma_address_gid(&to);
	err = cma_is_af_ib(id) ? join_on_infiniband(id, group, send_only) :
				 join_on_roce(id, group, send_only);
	if (!err)
		list_add(&group->link, &id->groups);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_cm_join);

static void leave(struct rdma_cm_group *group)
{
	if (group->socket)
		sock_release(group->socket);
	if (group->member.changed)
		ib_sa_leave(&group->member);
	group->socket = NULL;
	group->member.changed = NULL;
	list_del_init(&group->link);
}

/**
 * rdma_cm_leave() - undo rdma_cm_join()
 * @cm_id: the id
 * @group: its membership, which may have ended with its device
 */
void rdma_cm_leave(struct rdma_cm_id *cm_id, struct rdma_cm_group *group)
{
	guard(mutex)(&to_cma(cm_id)->lock);
	leave(group);
}
EXPORT_SYMBOL_GPL(rdma_cm_leave);

void cma_leave_all(struct cma_id *id)
{
	while (!list_empty(&id->groups))
		leave(list_first_entry(&id->groups, struct rdma_cm_group, link));
}
