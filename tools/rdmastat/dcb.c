// SPDX-License-Identifier: GPL-2.0
/* A netdev's PFC and its priorities for DSCPs, as dcb(8) shows them. */
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include "netlink.h"

static void take_settings(struct nlmsghdr *reply, void *data)
{
	const struct nlattr *ieee = nlmsg_find_attr(reply, sizeof(struct dcbmsg), DCB_ATTR_IEEE);
	const struct nlattr *table = attr_find(ieee, DCB_ATTR_IEEE_APP_TABLE);
	struct ieee_pfc pfc = {};
	struct dcb *dcb = data;
	struct nlattr *entry;
	int left;

	nla_memcpy(&pfc, attr_find(ieee, DCB_ATTR_IEEE_PFC), sizeof(pfc));
	dcb->pfc = pfc.pfc_en;
	if (!table)
		return;
	nla_for_each_nested(entry, table, left) {
		struct dcb_app app = {};

		nla_memcpy(&app, entry, sizeof(app));
		if (app.selector != IEEE_8021QAZ_APP_SEL_DSCP || app.protocol >= DSCPS)
			continue;
		dcb->trusts_dscp = true;
		dcb->priority_of[app.protocol] = app.priority % PRIORITIES;
	}
}

void dcb_read(const struct netdev *netdev, struct dcb *dcb)
{
	struct nl_msg *msg = checked(nlmsg_alloc_simple(RTM_GETDCB, 0));
	struct dcbmsg header = { .cmd = DCB_CMD_IEEE_GET };

	*dcb = (struct dcb){};
	for (int dscp = 0; dscp < DSCPS; dscp++)
		dcb->priority_of[dscp] = UNKNOWN;
	nlmsg_append(msg, &header, sizeof(header), NLMSG_ALIGNTO);
	nla_put_string(msg, DCB_ATTR_IFNAME, netdev->name);
	rtnetlink_ask(msg, take_settings, dcb);
}
