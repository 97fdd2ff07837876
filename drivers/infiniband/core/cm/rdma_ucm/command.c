// SPDX-License-Identifier: GPL-2.0
/*
 * The commands that librdmacm writes. Each is a row in a table. Its request is
 * copied in and its id looked up before it runs, and its response is copied out
 * afterwards, so that no user's page is ever touched under a lock.
 */
#include <linux/file.h>
#include <linux/memcontrol.h>
#include <linux/moduleparam.h>
#include <linux/nospec.h>
#include <linux/nsproxy.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "ucm.h"

static unsigned int response_timeout = IB_CM_RESPONSE_TIMEOUT;
module_param(response_timeout, uint, 0644);
MODULE_PARM_DESC(response_timeout, "Wait 4.096 us times 2 to this power for a peer (default 20)");

struct call {
	struct file *filp;
	struct ucm_file *file;
	struct ucm_id *id;
	struct rdma_cm_id *cm_id;
	size_t out_size;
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
		struct rdma_ucm_resolve_route resolve_route;
		struct rdma_ucm_set_option set_option;
		struct ucm_write_cm_event write_cm_event;
	} in;
	union {
		u32 number;
		struct ib_uverbs_qp_attr qp;
		struct rdma_ucm_event_resp event;
		struct rdma_ucm_query_addr_resp address;
		struct rdma_ucm_query_route_resp route;
		struct ucm_query_path_resp path;
	} out;
	union { /* SET_OPTION's value */
		u32 option;
		struct ib_path_record path;
	};
};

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
	struct rdma_cm_id_attr attr = {
		.net = current->nsproxy->net_ns,
		.pid = task_tgid(current),
		.port_space = call->in.create_id.ps,
		.qp_type = qp_type,
	};

	if (qp_type < 0)
		return qp_type;
	return ucm_id_create(call->file, &attr, call->in.create_id.uid, &call->out.number);
}

static int destroy_id(struct call *call)
{
	return ucm_id_destroy(call->file, call->in.destroy_id.id, &call->out.number);
}

/* The address in @storage if @size is its own, or an empty one if @size is 0 */
static const struct sockaddr *sized(struct __kernel_sockaddr_storage *storage, u16 size)
{
	if (!size)
		storage->ss_family = AF_UNSPEC;
	if ((storage->ss_family == AF_INET && size != sizeof(struct sockaddr_in)) ||
	    (storage->ss_family == AF_INET6 && size != sizeof(struct sockaddr_in6)) ||
	    (storage->ss_family == AF_IB && size != sizeof(struct rdma_sockaddr_ib)))
		return NULL;
	return (const struct sockaddr *)storage;
}

/* The older commands have no room for an address of AF_IB. */
static const struct sockaddr *ip_only(const struct sockaddr_in6 *address)
{
	return address->sin6_family == AF_IB ? NULL : (const struct sockaddr *)address;
}

/* Asking for a capability is audited, so this asks only if the port needs it. */
static u32 rights_to_bind(const struct call *call, const struct sockaddr *address)
{
	const struct rdma_sockaddr_ib *ib = (const void *)address;
	u16 port = ntohs(((const struct sockaddr_in *)address)->sin_port);
	struct user_namespace *owner = call->cm_id->net->user_ns;

	/* Namespaces may share those ports. */
	if (address->sa_family == AF_IB) {
		port = be64_to_cpu(ib->service_id & ib->service_id_mask);
		owner = ib_devices_are_shared() ? &init_user_ns : owner;
	}
	return port && port < PROT_SOCK && ns_capable(owner, CAP_NET_BIND_SERVICE) ?
		       IB_RIGHT_NET_BIND_SERVICE :
		       0;
}

static int bind_to(struct call *call, const struct sockaddr *address)
{
	return address ? rdma_cm_bind(call->cm_id, address, rights_to_bind(call, address)) :
			 -EINVAL;
}

static int bind_ip(struct call *call)
{
	return bind_to(call, ip_only(&call->in.bind_ip.addr));
}

static int bind(struct call *call)
{
	struct rdma_ucm_bind *in = &call->in.bind;

	return in->reserved ? -EINVAL : bind_to(call, sized(&in->addr, in->addr_size));
}

static int resolve(struct call *call, const struct sockaddr *source, const struct sockaddr *dest,
		   u32 timeout_ms)
{
	if (!source || !dest)
		return -EINVAL;
	return rdma_cm_resolve_addr(call->cm_id, source, dest, timeout_ms,
				    rights_to_bind(call, source));
}

static int resolve_ip(struct call *call)
{
	const struct rdma_ucm_resolve_ip *in = &call->in.resolve_ip;

	return resolve(call, ip_only(&in->src_addr), ip_only(&in->dst_addr), in->timeout_ms);
}

static int resolve_addr(struct call *call)
{
	struct rdma_ucm_resolve_addr *in = &call->in.resolve_addr;

	if (in->reserved)
		return -EINVAL;
	return resolve(call, sized(&in->src_addr, in->src_size), sized(&in->dst_addr, in->dst_size),
		       in->timeout_ms);
}

static int resolve_route(struct call *call)
{
	return rdma_cm_resolve_route(call->cm_id, call->in.resolve_route.timeout_ms);
}

static int query_route(struct call *call)
{
	ucm_query_route(call->cm_id, &call->out.route);
	return 0;
}

static int query(struct call *call)
{
	u32 option = call->in.query.option;

	if (option == RDMA_USER_CM_QUERY_PATH) {
		ucm_query_path(call->cm_id, &call->out.path);
		call->out_size = min(call->out_size, sizeof(call->out.path));
		return 0;
	}
	if (option != RDMA_USER_CM_QUERY_ADDR && option != RDMA_USER_CM_QUERY_GID)
		return -ENOSYS;
	if (call->out_size < offsetof(struct rdma_ucm_query_addr_resp, ibdev_index))
		return -ENOSPC;
	if (option == RDMA_USER_CM_QUERY_GID)
		ucm_query_gid(call->cm_id, &call->out.address);
	else
		ucm_query_addr(call->cm_id, &call->out.address);
	return 0;
}

static struct ib_cm_param decode_offer(const struct rdma_ucm_conn_param *param,
				       const struct rdma_ucm_ece *ece)
{
	return (struct ib_cm_param){
		.private_data = param->private_data,
		.private_data_len = param->private_data_len,
		.qp_num = param->qp_num,
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.retry_count = param->retry_count,
		.rnr_retry_count = param->rnr_retry_count,
		.flow_control = param->flow_control,
		.srq = param->srq,
		.vendor_id = ece->vendor_id,
		.vendor_options = ece->attr_mod,
	};
}

static int connect(struct call *call)
{
	const struct rdma_ucm_connect *in = &call->in.connect;
	const struct ib_cm_param offer = decode_offer(&in->conn_param, &in->ece);

	if (!in->conn_param.valid)
		return -EINVAL;
	rdma_cm_id_set_response_timeout(call->cm_id, min(READ_ONCE(response_timeout), U8_MAX));
	return rdma_cm_connect(call->cm_id, &offer);
}

/* The first request must find the backlog set. */
static int listen(struct call *call)
{
	struct mem_cgroup *memcg = get_mem_cgroup_from_mm(current->mm);
	int err;

	rdma_cm_id_lock_handler(call->cm_id);
	err = rdma_cm_listen(call->cm_id, memcg);
	if (!err)
		ucm_id_set_backlog(call->id, call->in.listen.backlog);
	rdma_cm_id_unlock_handler(call->cm_id);
	mem_cgroup_put(memcg);
	return err;
}

/* Without parameters, this accepts the peer's REP. The next event must find the user's handle. */
static int accept(struct call *call)
{
	const struct rdma_ucm_accept *in = &call->in.accept;
	const struct ib_cm_param offer = decode_offer(&in->conn_param, &in->ece);
	int err;

	if (!in->conn_param.valid)
		return rdma_cm_ready(call->cm_id);
	rdma_cm_id_lock_handler(call->cm_id);
	err = rdma_cm_accept(call->cm_id, &offer);
	if (!err)
		ucm_id_set_user_handle(call->id, in->uid);
	rdma_cm_id_unlock_handler(call->cm_id);
	return err;
}

static int reject(struct call *call)
{
	const struct rdma_ucm_reject *in = &call->in.reject;
	u8 reason = in->reason ?: IB_CM_REJ_CONSUMER_DEFINED;

	if (reason != IB_CM_REJ_CONSUMER_DEFINED && reason != IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED)
		return -EINVAL;
	return rdma_cm_reject(call->cm_id, reason, in->private_data, in->private_data_len);
}

static int disconnect(struct call *call)
{
	return rdma_cm_disconnect(call->cm_id);
}

static int init_qp_attr(struct call *call)
{
	return ucm_query_qp(call->cm_id, call->in.init_qp_attr.qp_state, &call->out.qp);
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
	if (ucm_file_take_event(call->file, &call->out.event))
		return 0;
	return call->filp->f_flags & O_NONBLOCK ? -EAGAIN : restart_syscall();
}

/* Of several paths, take the one that serves for everything. */
static int fetch_path(struct call *call)
{
	const struct rdma_ucm_set_option *in = &call->in.set_option;
	const struct ib_path_rec_data __user *paths = u64_to_user_ptr(in->optval);

	if (in->optlen % sizeof(*paths) || in->optlen > PAGE_SIZE)
		return -EINVAL;
	for (size_t i = 0; i < in->optlen / sizeof(*paths); i++) {
		u32 flags;

		if (get_user(flags, &paths[i].flags))
			return -EFAULT;
		if (flags == UCM_PATH_FLAGS)
			return copy_from_user(&call->path, paths[i].path_rec, sizeof(call->path)) ?
				       -EFAULT :
				       0;
	}
	return -EINVAL;
}

static int fetch_option(struct call *call)
{
	const struct rdma_ucm_set_option *in = &call->in.set_option;
	bool is_byte = in->optname == RDMA_OPTION_ID_TOS ||
		       in->optname == RDMA_OPTION_ID_ACK_TIMEOUT;

	if (in->level == RDMA_OPTION_IB && in->optname == RDMA_OPTION_IB_PATH)
		return fetch_path(call);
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
	if (call->in.set_option.level == RDMA_OPTION_IB)
		return rdma_cm_set_path(call->cm_id, &call->path);
	switch (call->in.set_option.optname) {
	case RDMA_OPTION_ID_TOS:
		rdma_cm_id_set_tos(call->cm_id, call->option);
		return 0;
	case RDMA_OPTION_ID_REUSEADDR:
		return rdma_cm_id_set_reuseaddr(call->cm_id, call->option);
	case RDMA_OPTION_ID_AFONLY:
		return rdma_cm_id_set_afonly(call->cm_id, call->option);
	default:
		return rdma_cm_id_set_ack_timeout(call->cm_id, call->option);
	}
}

static int notify(struct call *call)
{
	return call->in.notify.event == IB_EVENT_COMM_EST ? rdma_cm_establish(call->cm_id) :
							    -EINVAL;
}

static int join_ip_mcast(struct call *call)
{
	const struct rdma_ucm_join_ip_mcast *in = &call->in.join_ip_mcast;
	const struct sockaddr *group = ip_only(&in->addr);

	return group ? ucm_group_join(call->id, group, false, in->uid, &call->out.number) : -EINVAL;
}

static int join_mcast(struct call *call)
{
	struct rdma_ucm_join_mcast *in = &call->in.join_mcast;
	const struct sockaddr *group = sized(&in->addr, in->addr_size);
	bool send_only = in->join_flags == RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER;

	if (!group || in->join_flags >= RDMA_MC_JOIN_FLAG_RESERVED)
		return -EINVAL;
	return ucm_group_join(call->id, group, send_only, in->uid, &call->out.number);
}

static int leave_mcast(struct call *call)
{
	return ucm_group_leave(call->file, call->in.destroy_id.id, &call->out.number);
}

/* The command comes on the new file, and names the old one. */
static int migrate_id(struct call *call)
{
	struct file *old = fget(call->in.migrate_id.fd);
	int err = -EINVAL;

	if (!old)
		return -ENOENT;
	if (old->f_op == call->filp->f_op)
		err = ucm_id_migrate(old->private_data, call->in.migrate_id.id, call->file,
				     &call->out.number);
	fput(old);
	return err;
}

/* With this, rdma_resolve_addrinfo() reports what a thread of the library has looked up. */
static int write_cm_event(struct call *call)
{
	const struct ucm_write_cm_event *in = &call->in.write_cm_event;

	if (in->event != UCM_EVENT_USER && in->event != UCM_EVENT_INTERNAL)
		return -EINVAL;
	return ucm_id_write_event(call->id, in->event, in->status, in->arg);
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
	[RDMA_USER_CM_CMD_DESTROY_ID] = { destroy_id, REQUEST(destroy_id), RESPONSE(destroy_id),
					  NUMBER },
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
	[RDMA_USER_CM_CMD_QUERY] = { query,
				     REQUEST(query),
				     ID(query),
				     RESPONSE(query),
				     { sizeof(struct rdma_ucm_query_addr_resp),
				       sizeof(struct rdma_ucm_query_path_resp) } },
	[RDMA_USER_CM_CMD_BIND] = { bind, REQUEST(bind), ID(bind) },
	[RDMA_USER_CM_CMD_RESOLVE_ADDR] = { resolve_addr, REQUEST(resolve_addr), ID(resolve_addr) },
	[RDMA_USER_CM_CMD_JOIN_MCAST] = { join_mcast, REQUEST(join_mcast), ID(join_mcast),
					  RESPONSE(join_mcast), NUMBER },
	[UCM_CMD_WRITE_CM_EVENT] = { write_cm_event, WHOLE(struct ucm_write_cm_event),
				     .id_at = 1 + offsetof(struct ucm_write_cm_event, id) },
};

static int run(const struct command *command, struct call *call)
{
	int err;

	if (!command->id_at)
		return command->run(call);
	call->id = ucm_id_lock(call->file, *(u32 *)((void *)&call->in + command->id_at - 1));
	if (IS_ERR(call->id))
		return PTR_ERR(call->id);
	call->cm_id = call->id->cm_id;
	err = command->run(call);
	ucm_id_unlock(call->id);
	return err;
}

int ucm_execute(struct file *filp, const struct rdma_ucm_cmd_hdr *header, const void __user *in)
{
	const struct command *command;
	void __user *response = NULL;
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
	call->out_size = min(header->out, command->out.size);
	if (command->response_at)
		response = u64_to_user_ptr(*(u64 *)((void *)&call->in + command->response_at - 1));
	if (fault_in_safe_writeable(response, call->out_size))
		return -EFAULT;
	err = (command->prepare ? command->prepare(call) : 0) ?: run(command, call);
	if (!err && copy_to_user(response, &call->out, call->out_size))
		return -EFAULT;
	return err;
}
