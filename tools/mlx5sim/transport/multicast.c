// SPDX-License-Identifier: GPL-2.0
/* Multicast groups, and the UD QPs that are attached to them. */
#include <stdlib.h>
#include <string.h>

#include "../base/ifc.h"
#include "../core/function.h"
#include "../fw/command.h"
#include "../fw/firmware.h"
#include "../fw/limits.h"
#include "../fw/roce.h"
#include "address.h"
#include "datagram.h"
#include "multicast.h"
#include "packet.h"
#include "qp.h"
#include "route.h"

struct membership {
	u8 gid[GID_SIZE];
	struct qp *qp;
};

/* An IPv4 group's GID may also start as an IPv6 group's does. */
static bool is_for_group(const struct membership *member, const struct route *route)
{
	size_t skip = route->network == NETWORK_IPV4 ? 10 : 0;

	return !memcmp(member->gid + skip, route->dgid + skip, GID_SIZE - skip);
}

bool multicast_is_joined(const struct function *fn, const struct route *route)
{
	for (u32 i = 0; i < fn->fw->roce.num_members; i++)
		if (is_for_group(&fn->fw->roce.members[i], route))
			return true;
	return false;
}

void multicast_deliver(struct function *fn, const struct route *route,
		       const struct roce_packet *pkt)
{
	bool from_here = address_is_source(fn, route);

	for (u32 i = 0; i < fn->fw->roce.num_members; i++) {
		const struct membership *member = &fn->fw->roce.members[i];
		struct qp *qp = member->qp;

		if (is_for_group(member, route) && !(from_here && pkt->source_qp == qp->object.id &&
						     GET(qpc, qp->context, block_lb_mc)))
			datagram_receive(qp, route, pkt);
	}
}

static void leave(struct roce *roce, struct membership *member)
{
	member->qp->object.users--;
	*member = roce->members[--roce->num_members];
	if (!roce->num_members) {
		free(roce->members);
		roce->members = NULL;
	}
}

void multicast_forget(struct qp *qp)
{
	struct roce *roce = &qp->object.fn->fw->roce;

	for (u32 i = roce->num_members; qp->object.users && i--;)
		if (roce->members[i].qp == qp)
			leave(roce, &roce->members[i]);
}

/* Both commands have the same layout. @others counts the rest of the group. */
static struct membership *find_member(struct command *cmd, u32 *others)
{
	const u8 *gid = AT(attach_to_mcg_in, cmd->in, multicast_gid);
	const struct roce *roce = &cmd->fn->fw->roce;
	struct membership *found = NULL;

	*others = 0;
	for (u32 i = 0; i < roce->num_members; i++) {
		if (memcmp(roce->members[i].gid, gid, GID_SIZE) != 0)
			continue;
		if (roce->members[i].qp == cmd->object)
			found = &roce->members[i];
		else
			++*others;
	}
	return found;
}

int cmd_attach_to_mcg(struct command *cmd)
{
	const u8 *gid = AT(attach_to_mcg_in, cmd->in, multicast_gid);
	struct roce *roce = &cmd->fn->fw->roce;
	struct qp *qp = cmd->object;
	struct membership *member;
	u32 others;

	if (qp->type != MLX5_QPC_ST_UD || !gid_is_multicast(gid))
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x347fec,
			      "it needs a datagram QP and a group's GID");
	if (find_member(cmd, &others))
		return 0;
	if (others ? others >= MAX_GROUP_MEMBERS : roce->num_groups >= BIT(LOG_MAX_GROUPS))
		return refuse(cmd, STATUS_LIMIT_EXCEEDED, 0x1378fb,
			      "there are too many groups or members");

	roce->members = resize_array(roce->members, roce->num_members + 1, sizeof(*member));
	member = &roce->members[roce->num_members++];
	memcpy(member->gid, gid, GID_SIZE);
	member->qp = qp;
	qp->object.users++;
	if (!others)
		roce->num_groups++;
	return 0;
}

int cmd_detach_from_mcg(struct command *cmd)
{
	struct roce *roce = &cmd->fn->fw->roce;
	u32 others;
	struct membership *member = find_member(cmd, &others);

	if (!member)
		return refuse(cmd, STATUS_BAD_PARAMETER, 0x477550, "the QP is not in that group");
	leave(roce, member);
	if (!others)
		roce->num_groups--;
	return 0;
}
