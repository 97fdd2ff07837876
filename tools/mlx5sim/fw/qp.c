// SPDX-License-Identifier: GPL-2.0
/*
 * Queue pairs, as far as the stock driver needs them to register a device: it
 * makes the management QP and brings it to RTS. They carry no traffic.
 */
#include "command.h"
#include "queue.h"

#define ANY_QP_STATE 0xff

struct qp {
	struct object object;
	u8 state;
};

static const struct {
	u16 opcode;
	u8 from;
	u8 to;
} transitions[] = {
	{ MLX5_CMD_OP_RST2INIT_QP, MLX5_QPC_STATE_RST, MLX5_QPC_STATE_INIT },
	{ MLX5_CMD_OP_INIT2RTR_QP, MLX5_QPC_STATE_INIT, MLX5_QPC_STATE_RTR },
	{ MLX5_CMD_OP_RTR2RTS_QP, MLX5_QPC_STATE_RTR, MLX5_QPC_STATE_RTS },
	{ MLX5_CMD_OP_2ERR_QP, ANY_QP_STATE, MLX5_QPC_STATE_ERR },
	{ MLX5_CMD_OP_2RST_QP, ANY_QP_STATE, MLX5_QPC_STATE_RST },
};

int cmd_create_qp(struct command *cmd)
{
	const u8 *context = AT(create_qp_in, cmd->in, qpc);
	const struct firmware *fw = &cmd->fn->fw;

	if (GET(qpc, context, st) != MLX5_QPC_ST_QP1)
		return refuse(cmd, STATUS_BAD_PARAMETER, "only the management QP is implemented");
	if (fw->objects[OBJ_QP].count >= BIT(fw->log_max_qp))
		return refuse(cmd, STATUS_LIMIT_EXCEEDED, "the driver set a lower limit");
	if (!object_hold(cmd, OBJ_PD, GET(qpc, context, pd)) ||
	    !object_hold(cmd, OBJ_UAR, GET(qpc, context, uar_page)) ||
	    !object_hold(cmd, OBJ_CQ, GET(qpc, context, cqn_snd)) ||
	    !object_hold(cmd, OBJ_CQ, GET(qpc, context, cqn_rcv)) ||
	    check_doorbell_record(cmd, GET(qpc, context, dbr_addr)))
		return refusal(cmd);

	object_create(cmd, sizeof(struct qp));
	return 0;
}

int cmd_modify_qp(struct command *cmd)
{
	struct qp *qp = cmd->object;

	for (size_t i = 0; i < ARRAY_SIZE(transitions); i++) {
		if (transitions[i].opcode == cmd->def->opcode &&
		    (transitions[i].from == ANY_QP_STATE || transitions[i].from == qp->state)) {
			qp->state = transitions[i].to;
			return 0;
		}
	}
	return refuse(cmd, STATUS_BAD_QP_STATE, "the QP is in state %u", qp->state);
}
