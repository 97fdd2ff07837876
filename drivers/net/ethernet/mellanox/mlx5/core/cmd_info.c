// SPDX-License-Identifier: GPL-2.0
/* What the driver knows about each command, and about the ways that one can fail. */
#include <linux/array_size.h>
#include <linux/errno.h>
#include <linux/mlx5/fields.h>
#include <linux/stringify.h>

#include "cmd.h"

#define COMMAND(name, stalls)                                 \
	{                                                     \
		__stringify(name), MLX5_CMD_OP_##name, stalls \
	}
#define MAY_STALL(name) COMMAND(name, true)

/* These only read, release or move pages, so firmware does not hold them for want of any. */
#define NEVER_STALLS(name) COMMAND(name, false)

static const struct mlx5_cmd_info {
	const char *name;
	u16 opcode;
	bool may_need_pages;
} commands[] = {
	MAY_STALL(ACCESS_REG),
	MAY_STALL(ALLOC_PD),
	MAY_STALL(ALLOC_Q_COUNTER),
	MAY_STALL(ALLOC_SF),
	MAY_STALL(ALLOC_TRANSPORT_DOMAIN),
	MAY_STALL(ALLOC_UAR),
	MAY_STALL(ALLOC_XRCD),
	MAY_STALL(ARM_XRC_SRQ),
	MAY_STALL(ATTACH_TO_MCG),
	MAY_STALL(CREATE_CQ),
	MAY_STALL(CREATE_EQ),
	MAY_STALL(CREATE_FLOW_GROUP),
	MAY_STALL(CREATE_FLOW_TABLE),
	MAY_STALL(CREATE_LAG),
	MAY_STALL(CREATE_MKEY),
	MAY_STALL(CREATE_QP),
	MAY_STALL(CREATE_RMP),
	MAY_STALL(CREATE_RQ),
	MAY_STALL(CREATE_RQT),
	MAY_STALL(CREATE_SQ),
	MAY_STALL(CREATE_TIR),
	MAY_STALL(CREATE_TIS),
	MAY_STALL(CREATE_VPORT_LAG),
	MAY_STALL(CREATE_XRC_SRQ),
	MAY_STALL(ENABLE_HCA),
	MAY_STALL(INIT2INIT_QP),
	MAY_STALL(INIT2RTR_QP),
	MAY_STALL(INIT_HCA),
	MAY_STALL(MODIFY_CQ),
	MAY_STALL(MODIFY_FLOW_TABLE),
	MAY_STALL(MODIFY_LAG),
	MAY_STALL(MODIFY_NIC_VPORT_CONTEXT),
	MAY_STALL(MODIFY_RMP),
	MAY_STALL(MODIFY_RQ),
	MAY_STALL(MODIFY_RQT),
	MAY_STALL(MODIFY_SQ),
	MAY_STALL(MODIFY_TIR),
	MAY_STALL(MODIFY_VPORT_STATE),
	MAY_STALL(RST2INIT_QP),
	MAY_STALL(RTR2RTS_QP),
	MAY_STALL(RTS2RTS_QP),
	MAY_STALL(SET_DELAY_DROP_PARAMS),
	MAY_STALL(SET_FLOW_TABLE_ENTRY),
	MAY_STALL(SET_FLOW_TABLE_ROOT),
	MAY_STALL(SET_HCA_CAP),
	MAY_STALL(SET_ISSI),
	MAY_STALL(SET_ROCE_ADDRESS),
	MAY_STALL(SQD_RTS_QP),
	MAY_STALL(SQERR2RTS_QP),
	NEVER_STALLS(2ERR_QP),
	NEVER_STALLS(2RST_QP),
	NEVER_STALLS(DEALLOC_PD),
	NEVER_STALLS(DEALLOC_Q_COUNTER),
	NEVER_STALLS(DEALLOC_SF),
	NEVER_STALLS(DEALLOC_TRANSPORT_DOMAIN),
	NEVER_STALLS(DEALLOC_UAR),
	NEVER_STALLS(DEALLOC_XRCD),
	NEVER_STALLS(DELETE_FLOW_TABLE_ENTRY),
	NEVER_STALLS(DESTROY_CQ),
	NEVER_STALLS(DESTROY_EQ),
	NEVER_STALLS(DESTROY_FLOW_GROUP),
	NEVER_STALLS(DESTROY_FLOW_TABLE),
	NEVER_STALLS(DESTROY_LAG),
	NEVER_STALLS(DESTROY_MKEY),
	NEVER_STALLS(DESTROY_QP),
	NEVER_STALLS(DESTROY_RMP),
	NEVER_STALLS(DESTROY_RQ),
	NEVER_STALLS(DESTROY_RQT),
	NEVER_STALLS(DESTROY_SQ),
	NEVER_STALLS(DESTROY_TIR),
	NEVER_STALLS(DESTROY_TIS),
	NEVER_STALLS(DESTROY_VPORT_LAG),
	NEVER_STALLS(DESTROY_XRC_SRQ),
	NEVER_STALLS(DETACH_FROM_MCG),
	NEVER_STALLS(DISABLE_HCA),
	NEVER_STALLS(MANAGE_PAGES),
	NEVER_STALLS(QUERY_ADAPTER),
	NEVER_STALLS(QUERY_ESW_FUNCTIONS),
	NEVER_STALLS(QUERY_HCA_CAP),
	NEVER_STALLS(QUERY_ISSI),
	NEVER_STALLS(QUERY_MKEY),
	NEVER_STALLS(QUERY_NIC_VPORT_CONTEXT),
	NEVER_STALLS(QUERY_PAGES),
	NEVER_STALLS(QUERY_QP),
	NEVER_STALLS(QUERY_Q_COUNTER),
	NEVER_STALLS(QUERY_RMP),
	NEVER_STALLS(QUERY_RQ),
	NEVER_STALLS(QUERY_SQ),
	NEVER_STALLS(QUERY_VPORT_COUNTER),
	NEVER_STALLS(QUERY_VPORT_STATE),
	NEVER_STALLS(QUERY_XRC_SRQ),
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
