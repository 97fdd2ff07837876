// SPDX-License-Identifier: GPL-2.0
/* What the agents share: the common header, and the M_Key that guards subnet management. */
#include <string.h>

#include "mad.h"

#define MAD_VERSION 1

/* At 1, the M_Key reads as 0 for those who do not have it. From 2 on they get no answer. */
#define HIDES_KEY 1
#define HIDES_ALL 2

#define NOTICE_IS_GENERIC ((struct bits){ 0, 1 })
#define NOTICE_TYPE ((struct bits){ 1, 7 })
#define NOTICE_PRODUCER ((struct bits){ 8, 24 })
#define NOTICE_NUMBER ((struct bits){ 32, 16 })
#define NOTICE_ISSUER ((struct bits){ 48, 16 })
#define NOTICE_DETAILS 10
#define NOTICE_URGENT 1
#define NOTICE_INFORMATIONAL 4

bool packet_is_mad(const struct roce_packet *pkt)
{
	return pkt->service == SERVICE_UD && pkt->traits == (SEND | ONLY) &&
	       pkt->payload_len == MAD_SIZE &&
	       pkt->dest_qp == (mad_is_smp(pkt->payload) ? SMI_QPN : GSI_QPN) &&
	       (pkt->dest_qp == SMI_QPN || pkt->qkey == GSI_QKEY);
}

struct roce_packet mad_packet(const u8 *mad, u32 dest_qp, u16 pkey)
{
	return (struct roce_packet){
		.service = SERVICE_UD,
		.traits = SEND | ONLY,
		.pkey = pkey,
		.dest_qp = dest_qp,
		.qkey = mad_is_smp(mad) ? 0 : GSI_QKEY,
		.source_qp = mad_is_smp(mad) ? SMI_QPN : GSI_QPN,
		.payload = mad,
		.payload_len = MAD_SIZE,
	};
}

bool mad_is_for_agent(const u8 *mad)
{
	if (mad[MAD_METHOD] == METHOD_TRAP_REPRESS)
		return mad_is_smp(mad);
	if (mad[MAD_METHOD] != METHOD_GET && mad[MAD_METHOD] != METHOD_SET)
		return false;
	if (mad_is_smp(mad))
		return field_get(mad, MAD_ATTRIBUTE) != ATTR_SM_INFO;
	return mad[MAD_CLASS] == CLASS_PERFORMANCE;
}

static bool has_m_key(const struct mad_request *req)
{
	u64 key = PORT_INFO(req->node->ports[0].ib, M_KEY);

	return req->ignores_m_key || !key || key == field_get(req->mad, SMP_M_KEY);
}

/* After a violation, the SM has to show up within the lease, or anyone may read the key. */
static bool check_m_key(const struct mad_request *req)
{
	struct ib_port *ib = req->node->ports[0].ib;

	if (has_m_key(req)) {
		if (!req->ignores_m_key)
			ib->m_key_expiry = 0;
		return true;
	}
	if (ib->m_key_expiry && time_now() >= ib->m_key_expiry)
		SET_PORT_INFO(ib, M_KEY_PROTECTION, 0);
	if (!mad_is_set(req) && PORT_INFO(ib, M_KEY_PROTECTION) < HIDES_ALL)
		return true;
	ib_port_count(ib, PI_M_KEY_VIOLATIONS);
	if (!ib->m_key_expiry && PORT_INFO(ib, M_KEY_LEASE))
		ib->m_key_expiry = time_now() + PORT_INFO(ib, M_KEY_LEASE) * NSEC_PER_SEC;
	return false;
}

bool mad_answer(struct mad_request *req)
{
	enum mad_status status = MAD_BAD_VERSION;
	u8 *mad = req->mad;
	bool hides_key;

	if (mad[MAD_METHOD] == METHOD_TRAP_REPRESS || (mad_is_smp(mad) && !check_m_key(req)))
		return false;
	hides_key = mad_is_smp(mad) && field_get(mad, MAD_ATTRIBUTE) == ATTR_PORT_INFO &&
		    !has_m_key(req) &&
		    PORT_INFO(req->node->ports[0].ib, M_KEY_PROTECTION) == HIDES_KEY;

	if (mad[MAD_BASE_VERSION] == MAD_VERSION && mad[MAD_CLASS_VERSION] == MAD_VERSION)
		status = mad_is_smp(mad) ? sma_answer(req) : pma_answer(req);
	if (hides_key)
		field_set(mad + MAD_DATA, PI_M_KEY, 0);
	mad[MAD_METHOD] = METHOD_GET_RESPONSE;
	field_set(mad, MAD_STATUS, status);
	field_set(mad, SMP_IS_RETURNING, mad[MAD_CLASS] == CLASS_DIRECTED);
	return true;
}

void mad_make_trap(u8 mad[MAD_SIZE], const struct node *node, u16 number, const u8 *details,
		   size_t details_len)
{
	const struct ib_port *ib = node->ports[0].ib;
	u8 *notice = mad + MAD_DATA;

	memset(mad, 0, MAD_SIZE);
	mad[MAD_BASE_VERSION] = MAD_VERSION;
	mad[MAD_CLASS] = CLASS_LID_ROUTED;
	mad[MAD_CLASS_VERSION] = MAD_VERSION;
	mad[MAD_METHOD] = METHOD_TRAP;
	field_set(mad, MAD_TID, (u32)time_now());
	field_set(mad, MAD_ATTRIBUTE, ATTR_NOTICE);
	field_set(mad, SMP_M_KEY, PORT_INFO(ib, M_KEY));
	field_set(notice, NOTICE_IS_GENERIC, true);
	field_set(notice, NOTICE_TYPE,
		  node->type == NODE_SWITCH ? NOTICE_URGENT : NOTICE_INFORMATIONAL);
	field_set(notice, NOTICE_PRODUCER, node->type);
	field_set(notice, NOTICE_NUMBER, number);
	field_set(notice, NOTICE_ISSUER, PORT_INFO(ib, LID));
	memcpy(notice + NOTICE_DETAILS, details, details_len);
}
