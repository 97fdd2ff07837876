// SPDX-License-Identifier: GPL-2.0
#include <netinet/ip.h>
#include <sys/param.h>

#include "../core/function.h"
#include "../core/sim.h"
#include "../fw/congestion.h"
#include "dcqcn.h"
#include "qp.h"
#include "schedule.h"
#include "send.h"

#define CNP_PAYLOAD 16
#define ALPHA_ONE 1024
#define BYTE_RESET_UNIT 64

/* A late timer may be made up for by this much, so that delays do not lower the rate. */
#define BURST_NS (100 * NSEC_PER_USEC)

/* A QP that has been silent for so long starts afresh. */
#define IDLE_NS NSEC_PER_SEC

#define RP(field) GET(cong_control_r_roce_ecn_rp, congestion_of(qp_port(qp))->rp, field)
#define NP(field) GET(cong_control_r_roce_ecn_np, congestion->np, field)

void dcqcn_notify(struct qp *qp, const struct route *route)
{
	static const u8 zeros[CNP_PAYLOAD];
	u8 priority = qp->waiter.priority;
	struct congestion *congestion;
	struct roce_packet cnp;
	struct route back;

	if (!route_is_roce_v2(route) || IPTOS_ECN(route->traffic_class) != IPTOS_ECN_CE)
		return;
	congestion = congestion_of(qp_port(qp));
	congestion->marked_packets++;
	if (time_now() - qp->dcqcn.notified_at < NP(min_time_between_cnps) * NSEC_PER_USEC)
		return;
	qp->dcqcn.notified_at = time_now();
	congestion->cnps_sent++;

	back = qp->route;
	back.traffic_class = NP(cnp_dscp) << 2 | IPTOS_ECN_ECT0;
	back.priority = NP(cnp_prio_mode) ? route->priority : NP(cnp_802p_prio);
	cnp = (struct roce_packet){
		.service = SERVICE_CNP,
		.traits = SEND,
		.dest_qp = qp->remote_qpn,
		.payload = zeros,
		.payload_len = sizeof(zeros),
	};
	qp_send_via(qp, &back, &cnp);
	/* The QP's own packets still wait for their own priority. */
	qp->waiter.priority = priority;
}

static u32 line_mbps(const struct qp *qp)
{
	return qp_port(qp)->mode->gbps * 1000;
}

/*
 * The settings suit the card's own speed. The model cannot fill such a link, so a slower one has
 * to stand in for it, and there the times are longer in proportion.
 */
static u64 stretched_ns(const struct qp *qp, u64 us)
{
	return us * NSEC_PER_USEC *
	       MAX(qp->object.fn->sim->profile->gbps / qp_port(qp)->mode->gbps, 1);
}

/* The rate goes half way to its target. After the first stages, the target rises too. */
static void speed_up(struct qp *qp)
{
	struct dcqcn *state = &qp->dcqcn;
	u32 most = MIN(RP(rpg_max_rate) ?: UINT32_MAX, line_mbps(qp));

	if (MIN(state->time_stages, state->byte_stages) > RP(rpg_threshold))
		state->target_mbps += RP(rpg_hai_rate);
	else if (MAX(state->time_stages, state->byte_stages) > RP(rpg_threshold))
		state->target_mbps += RP(rpg_ai_rate);
	state->target_mbps = MIN(state->target_mbps, most);
	state->mbps = howmany(state->mbps + state->target_mbps, 2);
	if (state->mbps >= line_mbps(qp))
		state->mbps = 0;
}

/* There is no timer. The stages that are due are gone through when the rate is needed. */
static void catch_up(struct qp *qp, u64 now)
{
	u64 period = stretched_ns(qp, RP(rpg_time_reset)),
	    bytes = RP(rpg_byte_reset) * BYTE_RESET_UNIT;
	struct dcqcn *state = &qp->dcqcn;

	if (period && now - state->stage_at > IDLE_NS)
		state->mbps = 0;
	for (; state->mbps && period && now - state->stage_at >= period;
	     state->stage_at += period) {
		state->time_stages++;
		speed_up(qp);
	}
	for (; state->mbps && bytes && state->stage_bytes >= bytes; state->stage_bytes -= bytes) {
		state->byte_stages++;
		speed_up(qp);
	}
}

/* In each period alpha decays, and in one that has a CNP it gains. */
static void update_alpha(struct qp *qp, u64 now)
{
	u64 period = stretched_ns(qp, RP(dce_tcp_rtt)), decay = RP(dce_tcp_g);
	struct dcqcn *state = &qp->dcqcn;
	u64 periods = (now - state->alpha_at) / period;

	if (!periods)
		return;
	state->alpha_at += periods * period;
	while (periods-- && state->alpha)
		state->alpha = state->alpha * decay / ALPHA_ONE;
	state->alpha += ALPHA_ONE - decay;
}

static void cut(struct qp *qp, u64 now)
{
	struct dcqcn *state = &qp->dcqcn;
	u64 mbps = state->mbps - ((u64)state->mbps * state->alpha >> RP(rpg_gd));
	u64 least = MAX(state->mbps * RP(rpg_min_dec_fac) / 100, RP(rpg_min_rate));

	if (RP(clamp_tgt_rate) || state->byte_stages ||
	    (RP(clamp_tgt_rate_after_time_inc) && state->time_stages))
		state->target_mbps = state->mbps;
	state->mbps = MAX(mbps, least);
	state->cut_at = now;
	state->stage_at = now;
	state->stage_bytes = 0;
	state->time_stages = 0;
	state->byte_stages = 0;
}

void dcqcn_react(struct function *fn, struct qp *qp)
{
	struct dcqcn *state;
	u64 now = time_now();

	if (!qp) {
		congestion_of(fn->port)->cnps_ignored++;
		return;
	}
	congestion_of(qp_port(qp))->cnps_handled++;
	state = &qp->dcqcn;
	catch_up(qp, now);
	if (!state->mbps) {
		state->mbps = RP(rate_to_set_on_first_cnp) ?: line_mbps(qp);
		state->target_mbps = state->mbps;
		state->alpha = RP(initial_alpha_value);
		state->alpha_at = now;
		state->cut_at = 0;
	}
	update_alpha(qp, now);
	if (!state->cut_at ||
	    now - state->cut_at >= stretched_ns(qp, RP(rate_reduce_monitor_period)))
		cut(qp, now);
}

void dcqcn_pace(struct qp *qp)
{
	struct dcqcn *state = &qp->dcqcn;
	u64 *not_before = &qp->waiter.not_before, now;

	if (!state->mbps)
		return;
	now = time_now();
	*not_before = MAX(*not_before, now - BURST_NS) +
		      state->unpaid * 8 * NSEC_PER_USEC / state->mbps;
	qp_port(qp)->qos.is_used = true;
	state->stage_bytes += state->unpaid;
	catch_up(qp, now);
}
