// SPDX-License-Identifier: GPL-2.0
/* What the driver knows about each command, and about the ways that one can fail. */
#include <linux/array_size.h>
#include <linux/errno.h>
#include <linux/mlx5/fields.h>

#include "cmd.h"

/* These only read, release or move pages, so firmware does not hold them for want of any. */
#define NEVER_STALLS(name)                       \
	{                                        \
#name, MLX5_CMD_OP_##name, false \
	}
#define MAY_STALL(name)                         \
	{                                       \
#name, MLX5_CMD_OP_##name, true \
	}

static const struct mlx5_cmd_info {
	const char *name;
	u16 opcode;
	bool may_need_pages;
} commands[] = {
	MAY_STALL(ACCESS_REG),
	MAY_STALL(ALLOC_UAR),
	MAY_STALL(CREATE_EQ),
	MAY_STALL(CREATE_LAG),
	MAY_STALL(CREATE_VPORT_LAG),
	MAY_STALL(ENABLE_HCA),
	MAY_STALL(INIT_HCA),
	MAY_STALL(MODIFY_LAG),
	MAY_STALL(MODIFY_NIC_VPORT_CONTEXT),
	MAY_STALL(SET_HCA_CAP),
	MAY_STALL(SET_ISSI),
	NEVER_STALLS(DEALLOC_UAR),
	NEVER_STALLS(DESTROY_EQ),
	NEVER_STALLS(DESTROY_LAG),
	NEVER_STALLS(DESTROY_VPORT_LAG),
	NEVER_STALLS(DISABLE_HCA),
	NEVER_STALLS(MANAGE_PAGES),
	NEVER_STALLS(QUERY_ADAPTER),
	NEVER_STALLS(QUERY_HCA_CAP),
	NEVER_STALLS(QUERY_ISSI),
	NEVER_STALLS(QUERY_NIC_VPORT_CONTEXT),
	NEVER_STALLS(QUERY_PAGES),
	NEVER_STALLS(QUERY_VPORT_STATE),
	NEVER_STALLS(TEARDOWN_HCA),
	{ "an unlisted command", 0, true },
};

/* In these tables, the last row stands for all other codes. */
static const struct mlx5_status_info {
	u8 code;
	int err;
	const char *name;
} statuses[] = {
	{ 0x00, 0, "success" },
	{ 0x01, -EIO, "internal error" },
	{ 0x02, -EINVAL, "unsupported operation" },
	{ 0x03, -EINVAL, "bad parameter" },
	{ 0x04, -EIO, "wrong system state" },
	{ 0x05, -EINVAL, "no such resource" },
	{ 0x06, -EBUSY, "resource busy" },
	{ 0x07, -EAGAIN, "firmware not ready" },
	{ 0x08, -ENOMEM, "limit exceeded" },
	{ 0x09, -EINVAL, "wrong resource state" },
	{ 0x0a, -EINVAL, "index out of range" },
	{ 0x0f, -EAGAIN, "out of resources" },
	{ 0x10, -EINVAL, "wrong QP state" },
	{ 0x30, -EINVAL, "bad packet" },
	{ 0x40, -EINVAL, "too many outstanding completions" },
	{ 0x50, -EIO, "wrong input length" },
	{ 0x51, -EIO, "wrong output length" },
	{ 0xff, -EIO, "unknown status" },
};

static const char *const deliveries[] = {
	[0x01] = "bad signature",	    [0x02] = "bad token",
	[0x03] = "bad mailbox number",	    [0x04] = "unaligned output mailbox",
	[0x05] = "unaligned input mailbox", [0x06] = "firmware error",
	[0x07] = "bad input length",	    [0x08] = "bad output length",
	[0x09] = "reserved field set",	    [0x10] = "bad entry type",
};

static const struct mlx5_cmd_info *find_command(u16 opcode)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(commands) - 1 && commands[i].opcode != opcode)
		i++;
	return &commands[i];
}

static const struct mlx5_status_info *find_status(u8 code)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(statuses) - 1 && statuses[i].code != code)
		i++;
	return &statuses[i];
}

const char *mlx5_cmd_name(u16 opcode)
{
	return find_command(opcode)->name;
}

bool mlx5_cmd_may_need_pages(u16 opcode)
{
	return find_command(opcode)->may_need_pages;
}

const char *mlx5_cmd_status_name(u8 status)
{
	return find_status(status)->name;
}

int mlx5_cmd_status_errno(u8 status)
{
	return find_status(status)->err;
}

const char *mlx5_cmd_delivery_name(u8 delivery)
{
	return (delivery < ARRAY_SIZE(deliveries) ? deliveries[delivery] : NULL) ?: "unknown error";
}
