// SPDX-License-Identifier: GPL-2.0
/*
 * Multicast. A RoCE group is an IP group, so joining is telling the network and the netdev,
 * which a socket of our own does.
 */
#include <compat/ipv6.h>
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

/**
 * rdma_cm_join() - join a multicast group
 * @cm_id: a datagram id that is bound to a port's address, or resolved
 * @group: the result, which stays until rdma_cm_leave() or the end of the id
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
	struct ib_av av;
	int err;

	if (cma_address_copy(&to, address))
		return -EINVAL;
	guard(mutex)(&id->lock);
	av = (struct ib_av){ .sgid = id->path.av.sgid, .dgid = cma_address_gid(&to) };
	if (!av.sgid || !cma_is_datagram(id) || !ib_gid_is_multicast(&av.dgid) ||
	    to.sin6_family != id->info.source.sin6_family ||
	    (id->info.state != CMA_ADDR_BOUND && id->info.state != CMA_ADDR_RESOLVED))
		return -EINVAL;
	err = ib_av_set_class(&av, cma_tos(id));
	if (err)
		return err;

	*group = (struct rdma_cm_group){ .ah = cma_describe_path(id) };
	group->ah.dgid = av.dgid;
	group->ah.hop_limit = IPDEFTTL;
	group->ah.traffic_class = av.traffic_class;
	group->ah.sl = av.sl;
	err = send_only ? 0 : join_ip_group(group, id);
	if (!err)
		list_add(&group->link, &id->groups);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_cm_join);

static void leave(struct rdma_cm_group *group)
{
	if (group->socket)
		sock_release(group->socket);
	group->socket = NULL;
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
