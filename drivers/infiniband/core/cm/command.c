// SPDX-License-Identifier: GPL-2.0
/*
 * The commands that librdmacm writes. Each is a row in a table. Its request is
 * copied in and its id looked up before it runs, and its response is copied out
 * afterwards, so that no user's page is ever touched under cm_lock.
 */
#include <linux/file.h>
#include <linux/nospec.h>
#include <linux/nsproxy.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "cm.h"

#define EVENT_COMM_EST 4
#define MAX_ACK_TIMEOUT 31

struct call {
	struct file *filp;
	struct cm_file *file;
	struct cm_id *id;
	union {
		struct rdma_ucm_accept accept;
		struct rdma_ucm_bind bind;
		struct rdma_ucm_bind_ip bind_ip;
		struct rdma_ucm_connect connect;
		struct rdma_ucm_create_id create_id;
		struct rdma_ucm_destroy_id destroy_id;
		struct rdma_ucm_init_qp_attr init_qp_attr;
		struct rdma_ucm_join_ip_mcast join_ip_mcast;
		struct rdma_ucm_join_mcast join_mcast;
		struct rdma_ucm_listen listen;
		struct rdma_ucm_migrate_id migrate_id;
		struct rdma_ucm_notify notify;
		struct rdma_ucm_query query;
		struct rdma_ucm_reject reject;
		struct rdma_ucm_resolve_addr resolve_addr;
		struct rdma_ucm_resolve_ip resolve_ip;
		struct rdma_ucm_set_option set_option;
	} in;
	union {
		u32 number;
		struct ib_uverbs_qp_attr qp;
		struct rdma_ucm_event_resp event;
		struct rdma_ucm_query_addr_resp address;
		struct rdma_ucm_query_route_resp route;
	} out;
	u32 option; /* SET_OPTION's value */
};

/* An id whose request has not been reported is not yet the user's. */
static struct cm_id *find_id(const struct cm_file *file, u32 handle)
{
	struct cm_id *id = xa_load(&cm_ids, handle);

	if (!id || id->listener)
		return ERR_PTR(-ENOENT);
	return id->file == file ? id : ERR_PTR(-EINVAL);
}

static int qp_type_of(const struct rdma_ucm_create_id *request)
{
	const unsigned long known = BIT(0) | BIT(IB_QPT_RC) | BIT(IB_QPT_UC) | BIT(IB_QPT_UD) |
				    BIT(IB_QPT_XRC_INI) | BIT(IB_QPT_XRC_TGT);

	switch (request->ps) {
	case RDMA_PS_TCP:
		return IB_QPT_RC;
	case RDMA_PS_UDP:
	case RDMA_PS_IPOIB:
		return IB_QPT_UD;
	case RDMA_PS_IB:
		/* 0 is for a listener that takes any kind of connection. */
		if (request->qp_type < BITS_PER_LONG && known & BIT(request->qp_type))
			return request->qp_type;
	}
	return -EINVAL;
}

static int create_id(struct call *call)
{
	int qp_type = qp_type_of(&call->in.create_id);
	struct cm_id *id;

	if (qp_type < 0)
		return qp_type;
	id = cm_id_create(call->file, current->nsproxy->net_ns, task_tgid(current),
			  call->in.create_id.ps, qp_type);
	if (!id)
		return -ENOMEM;
	id->user_handle = call->in.create_id.uid;
	call->out.number = id->handle;
	return 0;
}

static int destroy_id(struct call *call)
{
	call->out.number = call->id->events_reported;
	cm_id_destroy(call->id);
	return 0;
}

/* The address in @storage if @size is its own, or an empty one if @size is 0 */
static const struct sockaddr_in6 *sized(struct __kernel_sockaddr_storage *storage, u16 size)
{
	size_t expected = storage->ss_family == AF_INET ? sizeof(struct sockaddr_in) :
							  sizeof(struct sockaddr_in6);

	if (!size)
		storage->ss_family = AF_UNSPEC;
	else if (size != expected &&
		 (storage->ss_family == AF_INET || storage->ss_family == AF_INET6))
		return NULL;
	return (const struct sockaddr_in6 *)storage;
}

static int bind_ip(struct call *call)
{
	return cm_bind(call->id, &call->in.bind_ip.addr);
}

/* The library tries AF_IB here, and on being refused keeps to the commands for IP. */
static int bind(struct call *call)
{
	const struct sockaddr_in6 *address = sized(&call->in.bind.addr, call->in.bind.addr_size);

	return address && !call->in.bind.reserved ? cm_bind(call->id, address) : -EINVAL;
}

static int resolve_ip(struct call *call)
{
	const struct rdma_ucm_resolve_ip *in = &call->in.resolve_ip;

	return cm_resolve_address(call->id, &in->src_addr, &in->dst_addr, in->timeout_ms);
}

static int resolve_addr(struct call *call)
{
	struct rdma_ucm_resolve_addr *in = &call->in.resolve_addr;
	const struct sockaddr_in6 *source = sized(&in->src_addr, in->src_size);
	const struct sockaddr_in6 *dest = sized(&in->dst_addr, in->dst_size);

	if (!source || !dest || in->reserved)
		return -EINVAL;
	return cm_resolve_address(call->id, source, dest, in->timeout_ms);
}

static int resolve_route(struct call *call)
{
	return cm_resolve_route(call->id);
}

static int query_route(struct call *call)
{
	cm_query_route(call->id, &call->out.route);
	return 0;
}

static int query(struct call *call)
{
	if (call->in.query.option != RDMA_USER_CM_QUERY_ADDR)
		return -EOPNOTSUPP;
	cm_query_address(call->id, &call->out.address);
	return 0;
}

static int connect(struct call *call)
{
	u8 qp_type = call->id->info.qp_type;

	if (!qp_type || qp_type == IB_QPT_XRC_TGT)
		return -EINVAL;
	return cm_connect(call->id, &call->in.connect.conn_param, &call->in.connect.ece);
}

static int listen(struct call *call)
{
	return cm_listen(call->id, call->in.listen.backlog);
}

static int accept(struct call *call)
{
	const struct rdma_ucm_accept *in = &call->in.accept;
	int err = cm_accept(call->id, &in->conn_param, &in->ece);

	if (!err && in->conn_param.valid)
		call->id->user_handle = in->uid;
	return err;
}

static int reject(struct call *call)
{
	const struct rdma_ucm_reject *in = &call->in.reject;
	u8 reason = in->reason ?: CM_REJECT_BY_USER;

	if (reason != CM_REJECT_BY_USER && reason != CM_REJECT_VENDOR_OPTION)
		return -EINVAL;
	return cm_reject(call->id, reason, in->private_data, in->private_data_len);
}

static int disconnect(struct call *call)
{
	return cm_disconnect(call->id);
}

static int init_qp_attr(struct call *call)
{
	return cm_query_qp(call->id, call->in.init_qp_attr.qp_state, &call->out.qp);
}

static int await_event(struct call *call)
{
	if (call->filp->f_flags & O_NONBLOCK)
		return 0;
	return wait_event_interruptible(call->file->wait, !list_empty(&call->file->events));
}

/* Another thread may have taken the event that we waited for. */
static int get_event(struct call *call)
{
	if (cm_event_take(call->file, &call->out.event))
		return 0;
	return call->filp->f_flags & O_NONBLOCK ? -EAGAIN : restart_syscall();
}

static int fetch_option(struct call *call)
{
	const struct rdma_ucm_set_option *in = &call->in.set_option;
	bool is_byte = in->optname == RDMA_OPTION_ID_TOS ||
		       in->optname == RDMA_OPTION_ID_ACK_TIMEOUT;

	/* Upstream's answer, on which libraries fall back */
	if (in->level != RDMA_OPTION_ID || in->optname > RDMA_OPTION_ID_ACK_TIMEOUT)
		return -ENOSYS;
	if (in->optlen != (is_byte ? sizeof(u8) : sizeof(u32)))
		return -EINVAL;
	return is_byte ? get_user(call->option, (u8 __user *)u64_to_user_ptr(in->optval)) :
			 get_user(call->option, (u32 __user *)u64_to_user_ptr(in->optval));
}

static int set_option(struct call *call)
{
	struct cm_id *id = call->id;

	switch (call->in.set_option.optname) {
	case RDMA_OPTION_ID_TOS:
		id->wanted_class = call->option;
		return 0;
	case RDMA_OPTION_ID_REUSEADDR:
		if (id->state == CM_LISTENING || (!call->option && id->state != CM_IDLE))
			return -EINVAL;
		id->reuse_address = call->option;
		return 0;
	case RDMA_OPTION_ID_AFONLY:
		/* An id that is bound may not grow into another's addresses. */
		if (id->state != CM_IDLE &&
		    (id->state != CM_BOUND || (!call->option && id->one_family)))
			return -EINVAL;
		id->one_family = !!call->option;
		return 0;
	default:
		if (cm_is_datagram(id) || call->option > MAX_ACK_TIMEOUT)
			return -EINVAL;
		id->wanted_timeout = call->option;
		return 0;
	}
}

static int notify(struct call *call)
{
	return call->in.notify.event == EVENT_COMM_EST ? cm_establish(call->id) : -EINVAL;
}

static int join(struct call *call, const struct sockaddr_in6 *group, bool send_only, u64 uid)
{
	struct cm_membership *membership = cm_join(call->id, group, send_only, uid);

	if (!IS_ERR(membership))
		call->out.number = membership->handle;
	return PTR_ERR_OR_ZERO(membership);
}

static int join_ip_mcast(struct call *call)
{
	return join(call, &call->in.join_ip_mcast.addr, false, call->in.join_ip_mcast.uid);
}

static int join_mcast(struct call *call)
{
	struct rdma_ucm_join_mcast *in = &call->in.join_mcast;
	const struct sockaddr_in6 *group = sized(&in->addr, in->addr_size);

	if (!group || in->join_flags >= RDMA_MC_JOIN_FLAG_RESERVED)
		return -EINVAL;
	return join(call, group, in->join_flags == RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER, in->uid);
}

static int leave_mcast(struct call *call)
{
	struct cm_membership *membership = cm_find_membership(call->in.destroy_id.id);

	if (!membership || membership->event.id->file != call->file)
		return membership ? -EINVAL : -ENOENT;
	call->out.number = membership->events_reported;
	cm_leave(membership);
	return 0;
}

/* The command comes on the new file, and names the old one. */
static int migrate_id(struct call *call)
{
	struct file *old = fget(call->in.migrate_id.fd);
	struct cm_id *id = ERR_PTR(-EINVAL);

	if (!old)
		return -ENOENT;
	if (old->f_op == &cm_fops)
		id = find_id(old->private_data, call->in.migrate_id.id);
	if (!IS_ERR(id)) {
		call->out.number = id->events_reported;
		cm_id_migrate(id, call->file);
	}
	fput(old);
	return PTR_ERR_OR_ZERO(id);
}

/* Older libraries know only the first @least bytes. */
struct extent {
	u16 size, least;
};

/* Offsets are within the request, and count from 1 so that 0 says "none". */
struct command {
	int (*run)(struct call *call);
	struct extent in;
	u16 id_at, response_at;
	struct extent out;
	int (*prepare)(struct call *call); /* runs first, without the lock */
};

#define WHOLE(type)                                         \
	{                                                   \
		.size = sizeof(type), .least = sizeof(type) \
	}
#define REQUEST(type) WHOLE(struct rdma_ucm_##type)
#define GROWN(type, end)                                                              \
	{                                                                             \
		sizeof(struct rdma_ucm_##type), offsetof(struct rdma_ucm_##type, end) \
	}
#define ID(type) .id_at = 1 + offsetof(struct rdma_ucm_##type, id)
#define RESPONSE(type) .response_at = 1 + offsetof(struct rdma_ucm_##type, response)
#define NUMBER WHOLE(u32)
#define QP_ATTR WHOLE(struct ib_uverbs_qp_attr)

static const struct command commands[] = {
	[RDMA_USER_CM_CMD_CREATE_ID] = { create_id, REQUEST(create_id), RESPONSE(create_id),
					 NUMBER },
	[RDMA_USER_CM_CMD_DESTROY_ID] = { destroy_id, REQUEST(destroy_id), ID(destroy_id),
					  RESPONSE(destroy_id), NUMBER },
	[RDMA_USER_CM_CMD_BIND_IP] = { bind_ip, REQUEST(bind_ip), ID(bind_ip) },
	[RDMA_USER_CM_CMD_RESOLVE_IP] = { resolve_ip, REQUEST(resolve_ip), ID(resolve_ip) },
	[RDMA_USER_CM_CMD_RESOLVE_ROUTE] = { resolve_route, REQUEST(resolve_route),
					     ID(resolve_route) },
	[RDMA_USER_CM_CMD_QUERY_ROUTE] = { query_route, REQUEST(query), ID(query), RESPONSE(query),
					   GROWN(query_route_resp, ibdev_index) },
	[RDMA_USER_CM_CMD_CONNECT] = { connect, GROWN(connect, reserved), ID(connect) },
	[RDMA_USER_CM_CMD_LISTEN] = { listen, REQUEST(listen), ID(listen) },
	[RDMA_USER_CM_CMD_ACCEPT] = { accept, GROWN(accept, reserved), ID(accept) },
	[RDMA_USER_CM_CMD_REJECT] = { reject, REQUEST(reject), ID(reject) },
	[RDMA_USER_CM_CMD_DISCONNECT] = { disconnect, REQUEST(disconnect), ID(disconnect) },
	[RDMA_USER_CM_CMD_INIT_QP_ATTR] = { init_qp_attr, REQUEST(init_qp_attr), ID(init_qp_attr),
					    RESPONSE(init_qp_attr), QP_ATTR },
	[RDMA_USER_CM_CMD_GET_EVENT] = { get_event, REQUEST(get_event), RESPONSE(get_event),
					 GROWN(event_resp, reserved), await_event },
	[RDMA_USER_CM_CMD_SET_OPTION] = { set_option, REQUEST(set_option), ID(set_option),
					  .prepare = fetch_option },
	[RDMA_USER_CM_CMD_NOTIFY] = { notify, REQUEST(notify), ID(notify) },
	[RDMA_USER_CM_CMD_JOIN_IP_MCAST] = { join_ip_mcast, REQUEST(join_ip_mcast),
					     ID(join_ip_mcast), RESPONSE(join_ip_mcast), NUMBER },
	[RDMA_USER_CM_CMD_LEAVE_MCAST] = { leave_mcast, REQUEST(destroy_id), RESPONSE(destroy_id),
					   NUMBER },
	[RDMA_USER_CM_CMD_MIGRATE_ID] = { migrate_id, REQUEST(migrate_id), RESPONSE(migrate_id),
					  NUMBER },
	[RDMA_USER_CM_CMD_QUERY] = { query, REQUEST(query), ID(query), RESPONSE(query),
				     GROWN(query_addr_resp, ibdev_index) },
	[RDMA_USER_CM_CMD_BIND] = { bind, REQUEST(bind), ID(bind) },
	[RDMA_USER_CM_CMD_RESOLVE_ADDR] = { resolve_addr, REQUEST(resolve_addr), ID(resolve_addr) },
	[RDMA_USER_CM_CMD_JOIN_MCAST] = { join_mcast, REQUEST(join_mcast), ID(join_mcast),
					  RESPONSE(join_mcast), NUMBER },
};

static int run(const struct command *command, struct call *call)
{
	guard(mutex)(&cm_lock);
	if (command->id_at) {
		call->id = find_id(call->file, *(u32 *)((void *)&call->in + command->id_at - 1));
		if (IS_ERR(call->id))
			return PTR_ERR(call->id);
	}
	return command->run(call);
}

int cm_execute(struct file *filp, const struct rdma_ucm_cmd_hdr *header, const void __user *in)
{
	const struct command *command;
	void __user *response = NULL;
	size_t out_size;
	int err;

	if (header->cmd >= ARRAY_SIZE(commands))
		return -EINVAL;
	command = &commands[array_index_nospec(header->cmd, ARRAY_SIZE(commands))];
	if (!command->run)
		return -ENOSYS;
	if (header->in < command->in.least)
		return -EINVAL;
	if (header->out < command->out.least)
		return -ENOSPC;

	struct call *call __free(kfree) = kzalloc(sizeof(*call), GFP_KERNEL);

	if (!call)
		return -ENOMEM;
	call->filp = filp;
	call->file = filp->private_data;
	if (copy_from_user(&call->in, in, min(header->in, command->in.size)))
		return -EFAULT;

	/* Refuse a bad pointer before the command has an effect that nobody would learn of. */
	out_size = min(header->out, command->out.size);
	if (command->response_at)
		response = u64_to_user_ptr(*(u64 *)((void *)&call->in + command->response_at - 1));
	if (fault_in_safe_writeable(response, out_size))
		return -EFAULT;
	err = (command->prepare ? command->prepare(call) : 0) ?: run(command, call);
	if (!err && copy_to_user(response, &call->out, out_size))
		return -EFAULT;
	return err;
}
