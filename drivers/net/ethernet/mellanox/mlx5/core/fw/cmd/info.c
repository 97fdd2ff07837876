// SPDX-License-Identifier: GPL-2.0
/* What the driver knows about each command, and about the ways that one can fail. */
#include <linux/array_size.h>
#include <linux/errno.h>
#include <linux/export.h>
#include <linux/mlx5/fields.h>
#include <linux/stringify.h>

#include "fw/cmd/cmd.h"

#define ROW(name, ...)                                             \
	{                                                          \
		__stringify(name), MLX5_CMD_OP_##name, __VA_ARGS__ \
	}
#define COMMAND(name) ROW(name)
#define CREATES(name, destroy) ROW(name, .destroy_opcode = MLX5_CMD_OP_##destroy)
#define DESTROYS(name) ROW(name, .destroys = true)

static const struct mlx5_cmd_info {
	const char *name;
	u16 opcode;
	u16 destroy_opcode;
	bool destroys;
} commands[] = {
	CREATES(ALLOC_FLOW_COUNTER, DEALLOC_FLOW_COUNTER),
	DESTROYS(DEALLOC_FLOW_COUNTER),
	CREATES(ALLOC_MEMIC, DEALLOC_MEMIC),
	DESTROYS(DEALLOC_MEMIC),
	CREATES(ALLOC_MODIFY_HEADER_CONTEXT, DEALLOC_MODIFY_HEADER_CONTEXT),
	DESTROYS(DEALLOC_MODIFY_HEADER_CONTEXT),
	CREATES(ALLOC_PACKET_REFORMAT_CONTEXT, DEALLOC_PACKET_REFORMAT_CONTEXT),
	DESTROYS(DEALLOC_PACKET_REFORMAT_CONTEXT),
	CREATES(ALLOC_PD, DEALLOC_PD),
	DESTROYS(DEALLOC_PD),
	CREATES(ALLOC_Q_COUNTER, DEALLOC_Q_COUNTER),
	DESTROYS(DEALLOC_Q_COUNTER),
	CREATES(ALLOC_SF, DEALLOC_SF),
	DESTROYS(DEALLOC_SF),
	CREATES(ALLOC_TRANSPORT_DOMAIN, DEALLOC_TRANSPORT_DOMAIN),
	DESTROYS(DEALLOC_TRANSPORT_DOMAIN),
	CREATES(ALLOC_UAR, DEALLOC_UAR),
	DESTROYS(DEALLOC_UAR),
	CREATES(ALLOC_XRCD, DEALLOC_XRCD),
	DESTROYS(DEALLOC_XRCD),
	CREATES(ATTACH_TO_MCG, DETACH_FROM_MCG),
	DESTROYS(DETACH_FROM_MCG),
	CREATES(CREATE_CQ, DESTROY_CQ),
	DESTROYS(DESTROY_CQ),
	CREATES(CREATE_DCT, DESTROY_DCT),
	DESTROYS(DESTROY_DCT),
	CREATES(CREATE_EQ, DESTROY_EQ),
	DESTROYS(DESTROY_EQ),
	CREATES(CREATE_FLOW_GROUP, DESTROY_FLOW_GROUP),
	DESTROYS(DESTROY_FLOW_GROUP),
	CREATES(CREATE_FLOW_TABLE, DESTROY_FLOW_TABLE),
	DESTROYS(DESTROY_FLOW_TABLE),
	CREATES(CREATE_GENERAL_OBJECT, DESTROY_GENERAL_OBJECT),
	DESTROYS(DESTROY_GENERAL_OBJECT),
	CREATES(CREATE_LAG, DESTROY_LAG),
	DESTROYS(DESTROY_LAG),
	CREATES(CREATE_MKEY, DESTROY_MKEY),
	DESTROYS(DESTROY_MKEY),
	CREATES(CREATE_QP, DESTROY_QP),
	DESTROYS(DESTROY_QP),
	CREATES(CREATE_RMP, DESTROY_RMP),
	DESTROYS(DESTROY_RMP),
	CREATES(CREATE_RQ, DESTROY_RQ),
	DESTROYS(DESTROY_RQ),
	CREATES(CREATE_RQT, DESTROY_RQT),
	DESTROYS(DESTROY_RQT),
	CREATES(CREATE_SQ, DESTROY_SQ),
	DESTROYS(DESTROY_SQ),
	CREATES(CREATE_TIR, DESTROY_TIR),
	DESTROYS(DESTROY_TIR),
	CREATES(CREATE_TIS, DESTROY_TIS),
	DESTROYS(DESTROY_TIS),
	CREATES(CREATE_UCTX, DESTROY_UCTX),
	DESTROYS(DESTROY_UCTX),
	CREATES(CREATE_UMEM, DESTROY_UMEM),
	DESTROYS(DESTROY_UMEM),
	CREATES(CREATE_VPORT_LAG, DESTROY_VPORT_LAG),
	DESTROYS(DESTROY_VPORT_LAG),
	CREATES(CREATE_XRC_SRQ, DESTROY_XRC_SRQ),
	DESTROYS(DESTROY_XRC_SRQ),
	CREATES(CREATE_XRQ, DESTROY_XRQ),
	DESTROYS(DESTROY_XRQ),
	CREATES(ENABLE_HCA, DISABLE_HCA),
	DESTROYS(DISABLE_HCA),
	CREATES(SET_FLOW_TABLE_ENTRY, DELETE_FLOW_TABLE_ENTRY),
	DESTROYS(DELETE_FLOW_TABLE_ENTRY),
	COMMAND(2ERR_QP),
	COMMAND(2RST_QP),
	COMMAND(ACCESS_REG),
	COMMAND(ARM_RQ),
	COMMAND(ARM_XRC_SRQ),
	COMMAND(CREATE_SCHEDULING_ELEMENT),
	DESTROYS(DESTROY_SCHEDULING_ELEMENT),
	COMMAND(DRAIN_DCT),
	COMMAND(INIT2INIT_QP),
	COMMAND(INIT2RTR_QP),
	COMMAND(INIT_HCA),
	COMMAND(MAD_IFC),
	COMMAND(MANAGE_PAGES),
	COMMAND(MODIFY_CONG_PARAMS),
	COMMAND(MODIFY_CQ),
	COMMAND(MODIFY_ESW_VPORT_CONTEXT),
	COMMAND(MODIFY_FLOW_TABLE),
	COMMAND(MODIFY_HCA_VPORT_CONTEXT),
	COMMAND(MODIFY_LAG),
	COMMAND(MODIFY_NIC_VPORT_CONTEXT),
	COMMAND(MODIFY_RMP),
	COMMAND(MODIFY_RQ),
	COMMAND(MODIFY_RQT),
	COMMAND(MODIFY_SCHEDULING_ELEMENT),
	COMMAND(MODIFY_SQ),
	COMMAND(MODIFY_TIR),
	COMMAND(MODIFY_VPORT_STATE),
	COMMAND(PAGE_FAULT_RESUME),
	COMMAND(QUERY_ADAPTER),
	COMMAND(QUERY_CONG_PARAMS),
	COMMAND(QUERY_CONG_STATISTICS),
	COMMAND(QUERY_DCT),
	COMMAND(QUERY_ESW_FUNCTIONS),
	COMMAND(QUERY_FLOW_COUNTER),
	COMMAND(QUERY_HCA_CAP),
	COMMAND(QUERY_HCA_VPORT_CONTEXT),
	COMMAND(QUERY_HCA_VPORT_GID),
	COMMAND(QUERY_HCA_VPORT_PKEY),
	COMMAND(QUERY_ISSI),
	COMMAND(QUERY_MKEY),
	COMMAND(QUERY_NIC_VPORT_CONTEXT),
	COMMAND(QUERY_PAGES),
	COMMAND(QUERY_QP),
	COMMAND(QUERY_Q_COUNTER),
	COMMAND(QUERY_RMP),
	COMMAND(QUERY_RQ),
	COMMAND(QUERY_SPECIAL_CONTEXTS),
	COMMAND(QUERY_SQ),
	COMMAND(QUERY_VHCA_STATE),
	COMMAND(QUERY_VPORT_COUNTER),
	COMMAND(QUERY_VPORT_STATE),
	COMMAND(QUERY_XRC_SRQ),
	COMMAND(QUERY_XRQ),
	COMMAND(RST2INIT_QP),
	COMMAND(RTR2RTS_QP),
	COMMAND(RTS2RTS_QP),
	COMMAND(SET_DELAY_DROP_PARAMS),
	COMMAND(SET_FLOW_TABLE_ROOT),
	COMMAND(SET_HCA_CAP),
	COMMAND(SET_ISSI),
	COMMAND(SET_L2_TABLE_ENTRY),
	COMMAND(DELETE_L2_TABLE_ENTRY),
	COMMAND(SET_PP_RATE_LIMIT),
	COMMAND(SET_ROCE_ADDRESS),
	COMMAND(SQD_RTS_QP),
	COMMAND(SQERR2RTS_QP),
	COMMAND(TEARDOWN_HCA),
	{ "an unlisted command" },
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

/**
 * mlx5_cmd_destroy_opcode() - which command destroys what another has made
 * @opcode: the other
 *
 * Return: Its opcode, or 0 if the command makes nothing.
 */
u16 mlx5_cmd_destroy_opcode(u16 opcode)
{
	return find_command(opcode)->destroy_opcode;
}
EXPORT_SYMBOL_GPL(mlx5_cmd_destroy_opcode);

bool mlx5_cmd_destroys(u16 opcode)
{
	return find_command(opcode)->destroys;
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
	if (delivery < ARRAY_SIZE(deliveries) && deliveries[delivery])
		return deliveries[delivery];
	return "unknown error";
}
