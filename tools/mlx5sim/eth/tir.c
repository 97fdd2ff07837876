// SPDX-License-Identifier: GPL-2.0
/* Transport interfaces for receiving, and the tables of queues that they choose from. */
#include "../base/ifc.h"
#include "../core/function.h"
#include "../fabric/counters.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/limits.h"
#include "../fw/object.h"
#include "rq.h"
#include "rss.h"
#include "tir.h"

/* An RQ table. Its RQs are @object.holds, in order. */
struct rqt {
	struct object object;
	u32 max_size;
};

struct tir {
	struct object object;
	const struct object *domain;
	struct rq *rq;
	struct rqt *rqt; /* in place of @rq */
	struct rss rss;
	u8 self_loopback;
	u64 known_sqs; /* how many SQs the function had made when @self_loopback was set */
};

/*
 * Despite their names, the bits of self_lb_block let frames through. A TIR also lets through the
 * multicast of an SQ that is newer than it, until the driver sets those bits again.
 */
static bool blocks(const struct tir *tir, const struct arrival *arrival)
{
	const struct sender *sender = arrival->sender;

	if (!sender || sender->domain != tir->domain)
		return false;
	if (frame_cast(arrival->packet.frame) == UNICAST)
		return !(tir->self_loopback & MLX5_TIRC_SELF_LB_BLOCK_BLOCK_UNICAST);
	return !(tir->self_loopback & MLX5_TIRC_SELF_LB_BLOCK_BLOCK_MULTICAST) &&
	       sender->serial < tir->known_sqs;
}

bool tir_receive(const struct tir *tir, struct arrival *arrival)
{
	struct rq *rq = tir->rq;

	if (blocks(tir, arrival))
		return false;
	arrival->hash = rss_hash(&tir->rss, &arrival->packet);
	if (tir->rqt) {
		const struct holds *queues = &tir->rqt->object.holds;

		rq = (struct rq *)queues->objects[arrival->hash.value % queues->count];
	}
	rq_receive(rq, arrival);
	return true;
}

static int hold_rq_list(struct command *cmd, const u8 *context, u32 max_size)
{
	const u8 *list = context + IFC_BYTES(rqtc);
	u64 size = GET(rqtc, context, rqt_actual_size);

	if (max_size > BIT(LOG_MAX_RQT_SIZE) || !size || size > max_size || size & (size - 1))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x8b2f5d,
			      "the table's size is too large or no power of two");
	if (size > (u64)(cmd->in + cmd->in_len - list) / 4)
		return refuse(cmd, STATUS_BAD_INPUT_LENGTH, 0x96e9ec,
			      "the queue list is cut short");

	for (u64 i = 0; i < size; i++)
		if (!object_hold(cmd, OBJ_RQ, GET(rq_num, list + 4 * i, rq_num)))
			return refusal(cmd);
	return 0;
}

int cmd_create_rqt(struct command *cmd)
{
	const u8 *context = AT(create_rqt_in, cmd->in, rqt_context);
	u32 max_size = GET(rqtc, context, rqt_max_size);
	struct rqt *rqt;

	if (hold_rq_list(cmd, context, max_size))
		return refusal(cmd);
	rqt = object_create(cmd, sizeof(*rqt));
	rqt->max_size = max_size;
	return 0;
}

int cmd_modify_rqt(struct command *cmd)
{
	struct rqt *rqt = cmd->object;

	if (!GET(modify_rqt_in, cmd->in, bitmask.rqn_list))
		return 0;
	if (hold_rq_list(cmd, AT(modify_rqt_in, cmd->in, ctx), rqt->max_size))
		return refusal(cmd);
	object_rehold(cmd, &rqt->object);
	return 0;
}

int cmd_create_tir(struct command *cmd)
{
	const u8 *context = AT(create_tir_in, cmd->in, ctx);
	struct tir wanted = { .self_loopback = GET(tirc, context, self_lb_block),
			      .known_sqs = cmd->fn->fw->vport.num_sqs_made };
	struct tir *tir;

	if (GET(tirc, context, packet_merge_mask) || GET(tirc, context, tls_en) ||
	    GET(tirc, context, tunneled_offload_en))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x3a3183,
			      "that offload is not implemented");

	switch (GET(tirc, context, disp_type)) {
	case MLX5_TIRC_DISP_TYPE_DIRECT:
		wanted.rq = object_hold(cmd, OBJ_RQ, GET(tirc, context, inline_rqn));
		break;
	case MLX5_TIRC_DISP_TYPE_INDIRECT:
		wanted.rqt = object_hold(cmd, OBJ_RQT, GET(tirc, context, indirect_table));
		break;
	default:
		return refuse(cmd, STATUS_BAD_PARAMETER, 0xd6c923, "the dispatch type is unknown");
	}
	if (refusal(cmd) || rss_from_context(cmd, &wanted.rss, context))
		return refusal(cmd);
	/* rdma-core's own tests leave the domain out, and cards accept that. */
	if (GET(tirc, context, transport_domain) || !uid_is_user(cmd->uid))
		wanted.domain = object_hold(cmd, OBJ_TRANSPORT_DOMAIN,
					    GET(tirc, context, transport_domain));
	if (refusal(cmd))
		return refusal(cmd);

	tir = object_create(cmd, sizeof(*tir));
	wanted.object = tir->object;
	*tir = wanted;
	return 0;
}

int cmd_modify_tir(struct command *cmd)
{
	const u8 *context = AT(modify_tir_in, cmd->in, ctx);
	struct tir *tir = cmd->object;

	if (GET(modify_tir_in, cmd->in, bitmask.packet_merge) &&
	    GET(tirc, context, packet_merge_mask))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x7449e2,
			      "packet merging is not implemented");
	if (GET(modify_tir_in, cmd->in, bitmask.hash) && rss_from_context(cmd, &tir->rss, context))
		return refusal(cmd);
	if (GET(modify_tir_in, cmd->in, bitmask.self_lb_en)) {
		tir->self_loopback = GET(tirc, context, self_lb_block);
		tir->known_sqs = cmd->fn->fw->vport.num_sqs_made;
	}
	return 0;
}
