/* SPDX-License-Identifier: GPL-2.0 */
/* The two wire formats of a verb, as the files that implement verbs see them. */
#ifndef _UVERBS_DECODE_H
#define _UVERBS_DECODE_H

#include "uverbs.h"

#define UVERBS_EXTENDED IB_USER_VERBS_CMD_FLAG_EXTENDED

struct uverbs_call {
	const struct uverbs_method *method;
	struct uverbs_arg args[UVERBS_MAX_ATTRS];
};

/* The core's part of a legacy command */
union uverbs_request {
	struct ib_uverbs_query_port query_port;
	struct ib_uverbs_ex_query_device query_device;
	struct ib_uverbs_reg_mr reg_mr;
	struct ib_uverbs_rereg_mr rereg_mr;
	struct ib_uverbs_alloc_mw alloc_mw;
	struct ib_uverbs_create_cq create_cq;
	struct ib_uverbs_ex_create_cq create_cq_ex;
	struct ib_uverbs_resize_cq resize_cq;
	struct ib_uverbs_ex_modify_cq modify_cq;
	struct ib_uverbs_create_srq create_srq;
	struct ib_uverbs_create_xsrq create_xsrq;
	struct ib_uverbs_modify_srq modify_srq;
	struct ib_uverbs_query_srq query_srq;
	struct ib_uverbs_create_qp create_qp;
	struct ib_uverbs_ex_create_qp create_qp_ex;
	struct ib_uverbs_ex_modify_qp modify_qp;
	struct ib_uverbs_query_qp query_qp;
	struct ib_uverbs_open_qp open_qp;
	struct ib_uverbs_open_xrcd open_xrcd;
	struct ib_uverbs_create_ah create_ah;
	struct ib_uverbs_attach_mcast mcast;
	struct ib_uverbs_ex_create_wq create_wq;
	struct ib_uverbs_ex_modify_wq modify_wq;
	struct ib_uverbs_ex_create_rwq_ind_table create_table;
	struct ib_uverbs_create_flow create_flow;
	struct ib_uverbs_ex_destroy_wq destroy_ex; /* of any object, with the extended header */
	struct ib_uverbs_dealloc_pd destroy; /* of any object that has no events */
	struct ib_uverbs_destroy_qp destroy_queue; /* and of any that has */
};

/* A legacy command, from write() or from the INVOKE_WRITE method */
struct uverbs_legacy {
	const struct uverbs_command *def;
	union uverbs_request req;
	struct uverbs_arg in;
	struct uverbs_arg out;
	struct uverbs_udata udata;
};

/**
 * struct uverbs_command - a legacy command; a table of them ends with an empty one
 * @id: its number, with %UVERBS_EXTENDED if it has the extended header
 * @run: Called with the request read, and with the device kept alive.
 * @in_size: of the request
 * @out_size: of the reply; for an extended command, of its first version
 * @old_in_size: of the request's first version, if it has grown since
 * @has_tail: a list follows the request; see uverbs_tail()
 * @destroys: for uverbs_legacy_destroy()
 * @before_context: it may be called before GET_CONTEXT
 */
struct uverbs_command {
	u32 id;
	int (*run)(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);
	u16 in_size;
	u16 out_size;
	u16 old_in_size;
	bool has_tail;
	enum ib_object_kind destroys;
	bool before_context;
};

/* Each is a table in the file that has the verbs. */
extern const struct uverbs_method uverbs_ah_methods[], uverbs_context_methods[],
	uverbs_cq_methods[], uverbs_dm_methods[], uverbs_flow_methods[],
	uverbs_flow_counters_methods[], uverbs_gid_methods[], uverbs_legacy_methods[],
	uverbs_mr_methods[], uverbs_pd_methods[], uverbs_qp_methods[], uverbs_query_methods[],
	uverbs_srq_methods[], uverbs_wq_methods[], uverbs_xrc_methods[];
extern const struct uverbs_command uverbs_ah_commands[], uverbs_context_commands[],
	uverbs_cq_commands[], uverbs_flow_commands[], uverbs_mr_commands[],
	uverbs_multicast_commands[], uverbs_pd_commands[], uverbs_qp_commands[],
	uverbs_qp_modify_commands[], uverbs_query_commands[], uverbs_srq_commands[],
	uverbs_wq_commands[], uverbs_xrc_commands[];

int uverbs_legacy_destroy(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);
int uverbs_legacy_destroy_ex(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);
int uverbs_reply_qp(struct uverbs_create *new, const struct ib_qp *qp,
		    const struct uverbs_legacy *cmd);

static inline struct uverbs_udata uverbs_call_udata(const struct uverbs_call *call)
{
	return (struct uverbs_udata){
		.in = *uverbs_arg(call, UVERBS_ATTR_UHW_IN),
		.out = *uverbs_arg(call, UVERBS_ATTR_UHW_OUT),
	};
}

static inline struct uverbs_arg uverbs_tail(const struct uverbs_legacy *cmd)
{
	return (struct uverbs_arg){
		.ptr = cmd->in.ptr + cmd->def->in_size,
		.len = cmd->in.len - cmd->def->in_size,
	};
}

/* The last step of a legacy command that makes an object */
static inline int uverbs_reply(struct uverbs_create *new, const struct uverbs_legacy *cmd,
			       const void *resp, size_t size)
{
	return uverbs_create_end(new, new->err ?: uverbs_copy_out(&cmd->out, resp, size));
}

#endif
