// SPDX-License-Identifier: GPL-2.0
/* The verbs that read GID tables. They show what belongs to the caller's network namespace. */
#include <linux/nsproxy.h>
#include <linux/sched.h>

#include "decode.h"

static int method_query_entry(struct uverbs_context *ctx, struct uverbs_call *call)
{
	u64 port = uverbs_value(call, UVERBS_ATTR_QUERY_GID_ENTRY_PORT);
	u64 index = uverbs_value(call, UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX);
	struct ib_uverbs_gid_entry entry = {};
	int err;

	if (uverbs_value(call, UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS) || (port | index) > U32_MAX)
		return -EINVAL;
	err = ib_gid_query(ctx->ibdev, port, index, current->nsproxy->net_ns, &entry);
	if (err)
		return err;
	return uverbs_copy_out(uverbs_arg(call, UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY), &entry,
			       sizeof(entry));
}

/* Add @entry to the @count that @all already holds, each of which takes @size bytes. */
static int append(const struct uverbs_arg *all, u32 size, u64 *count,
		  const struct ib_uverbs_gid_entry *entry)
{
	struct uverbs_arg slot = *all;

	if (*count >= all->len / size)
		return -EINVAL;
	slot.ptr += (*count)++ * size;
	slot.len = size;
	return uverbs_copy_out(&slot, entry, sizeof(*entry));
}

static int method_query_table(struct uverbs_context *ctx, struct uverbs_call *call)
{
	const struct uverbs_arg *all = uverbs_arg(call, UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES);
	u64 size = uverbs_value(call, UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE);
	struct ib_device *ibdev = ctx->ibdev;
	u64 count = 0;

	if (uverbs_value(call, UVERBS_ATTR_QUERY_GID_TABLE_FLAGS) || !size || size > all->len ||
	    all->len % (u32)size)
		return -EINVAL;

	for (u32 port = 1; ib_port_has_queues(ibdev, port); port++) {
		for (u32 i = 0; i < ibdev->attr.gid_table_len; i++) {
			struct ib_uverbs_gid_entry entry = {};
			int err = ib_gid_query(ibdev, port, i, current->nsproxy->net_ns, &entry);

			if (!err)
				err = append(all, size, &count, &entry);
			if (err && err != -ENODATA)
				return err;
		}
	}
	return uverbs_put_u64(call, UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, count);
}

const struct uverbs_method uverbs_gid_methods[] = {
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_QUERY_GID_ENTRY,
		.run = method_query_entry,
		.attrs = {
			{ UVERBS_ATTR_QUERY_GID_ENTRY_PORT, UVERBS_U64 },
			{ UVERBS_ATTR_QUERY_GID_ENTRY_GID_INDEX, UVERBS_U64 },
			{ UVERBS_ATTR_QUERY_GID_ENTRY_FLAGS, UVERBS_FLAGS },
			{ UVERBS_ATTR_QUERY_GID_ENTRY_RESP_ENTRY, UVERBS_OUT,
			  sizeof(struct ib_uverbs_gid_entry) },
		},
	},
	{
		.object = UVERBS_OBJECT_DEVICE,
		.id = UVERBS_METHOD_QUERY_GID_TABLE,
		.run = method_query_table,
		.attrs = {
			{ UVERBS_ATTR_QUERY_GID_TABLE_ENTRY_SIZE, UVERBS_U64 },
			{ UVERBS_ATTR_QUERY_GID_TABLE_FLAGS, UVERBS_FLAGS, .optional = true },
			{ UVERBS_ATTR_QUERY_GID_TABLE_RESP_ENTRIES, UVERBS_OUT },
			{ UVERBS_ATTR_QUERY_GID_TABLE_RESP_NUM_ENTRIES, UVERBS_OUT, 8, 8 },
		},
	},
	{},
};
