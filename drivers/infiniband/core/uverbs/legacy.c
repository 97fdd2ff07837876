// SPDX-License-Identifier: GPL-2.0
/*
 * The decoder of legacy commands. They arrive in the INVOKE_WRITE method, or by
 * write() with a plain or an extended header. All three become the same four
 * buffers: input and output, for the core and for the driver.
 */
#include <linux/uaccess.h>

#include "uverbs.h"

#define EXTENDED IB_USER_VERBS_CMD_FLAG_EXTENDED

struct legacy_command {
	u32 id;
	int (*run)(struct uverbs_context *ctx, const struct uverbs_legacy *cmd);
	u16 in_size; /* exact for a plain command, the least for an extended one */
	u16 out_size;
	bool before_context;
};

static const struct legacy_command commands[] = {
	{
		.id = IB_USER_VERBS_CMD_GET_CONTEXT,
		.run = uverbs_legacy_get_context,
		.in_size = sizeof(struct ib_uverbs_get_context),
		.out_size = sizeof(struct ib_uverbs_get_context_resp),
		.before_context = true,
	},
	{
		.id = IB_USER_VERBS_CMD_QUERY_DEVICE,
		.run = uverbs_legacy_query_device,
		.in_size = sizeof(struct ib_uverbs_query_device),
		.out_size = sizeof(struct ib_uverbs_query_device_resp),
	},
	{
		.id = IB_USER_VERBS_CMD_QUERY_PORT,
		.run = uverbs_legacy_query_port,
		.in_size = sizeof(struct ib_uverbs_query_port),
		.out_size = sizeof(struct ib_uverbs_query_port_resp),
	},
	{
		.id = EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
		.run = uverbs_legacy_query_device_ex,
		.in_size = sizeof(struct ib_uverbs_ex_query_device),
		.out_size = offsetofend(struct ib_uverbs_ex_query_device_resp, response_length),
	},
};

static const struct legacy_command *find_command(u64 id)
{
	if (id & ~(u64)(EXTENDED | IB_USER_VERBS_CMD_COMMAND_MASK))
		return ERR_PTR(-EINVAL);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].id == id)
			return &commands[i];
	return ERR_PTR(-EOPNOTSUPP);
}

static int run(struct uverbs_context *ctx, const struct legacy_command *def,
	       const struct uverbs_legacy *cmd)
{
	if (cmd->in.len < def->in_size || cmd->out.len < def->out_size)
		return -ENOSPC;
	if (!def->before_context && uverbs_require_context(ctx))
		return -EINVAL;
	return def->run(ctx, cmd);
}

int uverbs_method_invoke_write(struct uverbs_context *ctx, struct uverbs_call *call)
{
	const struct legacy_command *def =
		find_command(uverbs_arg(call, UVERBS_ATTR_WRITE_CMD)->value);
	struct uverbs_legacy cmd = {
		.in = *uverbs_arg(call, UVERBS_ATTR_CORE_IN),
		.out = *uverbs_arg(call, UVERBS_ATTR_CORE_OUT),
		.udata = uverbs_call_udata(call),
	};

	return PTR_ERR_OR_ZERO(def) ?: run(ctx, def, &cmd);
}

/* The core's part of a buffer comes first, and the driver has the rest. */
static void split(void __user *buf, u32 len, u32 core_len, struct uverbs_arg *core,
		  struct uverbs_arg *driver)
{
	core->ptr = buf;
	core->len = min(len, core_len);
	driver->ptr = buf + core->len;
	driver->len = len - core->len;
}

/* Lengths are in words of 4 bytes. The input's first field points to the output. */
static int decode_plain(const struct legacy_command *def, const struct ib_uverbs_cmd_hdr *hdr,
			void __user *body, size_t len, struct uverbs_legacy *cmd)
{
	u64 response;

	if (hdr->in_words * 4 != sizeof(*hdr) + len)
		return -EINVAL;
	split(body, len, def->in_size, &cmd->in, &cmd->udata.in);
	if (!def->out_size || len < sizeof(response))
		return 0;

	if (get_user(response, (u64 __user *)body))
		return -EFAULT;
	split(u64_to_user_ptr(response), hdr->out_words * 4, def->out_size, &cmd->out,
	      &cmd->udata.out);
	return 0;
}

/* Lengths are in words of 8 bytes, and a second header gives the driver's. */
static int decode_extended(const struct ib_uverbs_cmd_hdr *hdr, void __user *body, size_t len,
			   struct uverbs_legacy *cmd)
{
	struct ib_uverbs_ex_cmd_hdr ex;
	u32 in_len, out_len;

	if (len < sizeof(ex))
		return -EINVAL;
	if (copy_from_user(&ex, body, sizeof(ex)))
		return -EFAULT;

	in_len = (hdr->in_words + ex.provider_in_words) * 8;
	out_len = (hdr->out_words + ex.provider_out_words) * 8;
	if (len != sizeof(ex) + in_len || ex.cmd_hdr_reserved || !ex.response != !out_len)
		return -EINVAL;

	split(body + sizeof(ex), in_len, hdr->in_words * 8, &cmd->in, &cmd->udata.in);
	split(u64_to_user_ptr(ex.response), out_len, hdr->out_words * 8, &cmd->out,
	      &cmd->udata.out);
	return 0;
}

int uverbs_run_write(struct uverbs_context *ctx, const char __user *buf, size_t count)
{
	struct ib_uverbs_cmd_hdr hdr;
	void __user *body = (void __user *)buf + sizeof(hdr);
	const struct legacy_command *def;
	struct uverbs_legacy cmd = {};
	int err;

	if (count < sizeof(hdr))
		return -EINVAL;
	if (copy_from_user(&hdr, buf, sizeof(hdr)))
		return -EFAULT;
	def = find_command(hdr.command);
	if (IS_ERR(def))
		return PTR_ERR(def);

	if (def->id & EXTENDED)
		err = decode_extended(&hdr, body, count - sizeof(hdr), &cmd);
	else
		err = decode_plain(def, &hdr, body, count - sizeof(hdr), &cmd);
	return err ?: run(ctx, def, &cmd);
}
