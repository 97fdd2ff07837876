// SPDX-License-Identifier: GPL-2.0
/* Work requests, buffers and frames, and the time that they take. */
#include <netinet/in.h>

#include "../fabric/wire.h"
#include "../fw/firmware.h"
#include "../fw/wqe.h"
#include "../pci/dma.h"
#include "../transport/qp.h"
#include "fuzz.h"

#define UAR_CQ_ARM 0x20
#define UAR_EQ_ARM 0x40
#define WQEBB MLX5_SEND_WQE_BB
/* Honest work can be endless, so an input gets only so much of it. */
#define MOST_FRAMES 1000
#define MOST_TICKS 64

struct end *any_end(void)
{
	return one_in(4) ? &bob : &alice;
}

/* A failed QP does little, so most are started afresh. */
void revive(struct end *end)
{
	const struct qp *qp = object_find(end->drv->fn, OBJ_QP, end->qpn);

	if (!qp || qp->state == MLX5_QPC_STATE_RTS || one_in(8))
		return;
	if (qp->state == MLX5_QPC_STATE_SQER) {
		rig_simple(end->drv->fn, MLX5_CMD_OP_SQERR2RTS_QP, end->qpn);
	} else {
		reconnect(&alice);
		reconnect(&bob);
	}
}

static struct work any_work(const struct end *end)
{
	const struct end *peer = end == &bob ? &alice : &bob;
	struct work work = {
		.opcode = ONE_OF(MLX5_OPCODE_SEND, MLX5_OPCODE_SEND_IMM, MLX5_OPCODE_RDMA_WRITE,
				 MLX5_OPCODE_RDMA_WRITE_IMM, MLX5_OPCODE_RDMA_READ,
				 MLX5_OPCODE_RDMA_READ, MLX5_OPCODE_ATOMIC_CS,
				 MLX5_OPCODE_ATOMIC_FA, MLX5_OPCODE_ATOMIC_MASKED_CS,
				 MLX5_OPCODE_ATOMIC_MASKED_FA, MLX5_OPCODE_SEND_INVAL,
				 MLX5_OPCODE_NOP),
		.flags = one_in(2) ? below(MLX5_WQE_CTRL_FENCE + 0x20) : 0,
		.len = any_size(14),
		.pieces = below(5),
		.lkey = one_in(8) ? any_key(end) : 0,
		.rkey = one_in(8) ? any_key(peer) : 0,
		.remote_offset = -END_IOVA % ATOMIC_SIZE + ATOMIC_SIZE * any_size(17),
		.immediate = any_key(peer),
		.swap_add = below(2),
		.srq = world.srqs[peer == &bob].id,
		.group = one_in(4) ? group_gid : NULL,
	};

	if (work.opcode == MLX5_OPCODE_ATOMIC_CS || work.opcode == MLX5_OPCODE_ATOMIC_FA)
		work.len = ATOMIC_SIZE;
	if (work.opcode == MLX5_OPCODE_ATOMIC_MASKED_CS ||
	    work.opcode == MLX5_OPCODE_ATOMIC_MASKED_FA)
		work.len = ONE_OF(4, ATOMIC_SIZE);
	if (one_in(64)) {
		work.lkey = world.keys[KEY_HUGE];
		work.len = BIT(LOG_MAX_MESSAGE) >> below(16);
	}
	work.inlined = one_in(4) && work.len < 900;
	return work;
}

/* A WQE that wraps around is damaged only up to the end of its ring. */
static void damage_wqe(u8 *wqe, const u8 *ring_end)
{
	damage(wqe, MIN(wqe[7] * SEGMENT_SIZE, ring_end - wqe));
}

void post_any_work(struct end *end)
{
	u8 *wqe = write_work(end, any_work(end));

	if (one_in(4))
		damage_wqe(wqe, end->sq + (WQEBB << END_LOG_SQ));
	if (!one_in(4))
		ring_doorbell(end);
}

void post_any_receive(struct end *end)
{
	struct test_srq *srq = &world.srqs[end == &bob];
	u32 len = one_in(4) ? any_size(14) : BIT(16);
	size_t first = end->receives % BIT(END_LOG_RQ) << END_LOG_RECEIVE;

	for (u32 left = 1 + below(4); left; left--) {
		if (srq->id)
			srq_post(srq, end, 0, len);
		else
			post_receive(end, 0, len);
	}
	if (one_in(4))
		damage(srq->id ? srq->entries : end->rq + first, srq->id ? 4 * WQEBB : WQEBB);
}

struct test_frame any_frame(u8 log_payload)
{
	struct frame_shape shape = {
		.destination = ONE_OF(0, 0, 0x01005e000001, 0xffffffffffff),
		.ipv6 = one_in(2),
		.extension_units = one_in(4) ? below(11) : 0,
		.protocol = ONE_OF(IPPROTO_TCP, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_UDP,
				   IPPROTO_ESP, IPPROTO_AH, IPPROTO_FRAGMENT, IPPROTO_ROUTING),
		.tcp_option_words = below(11),
		.tcp_flags = take(1),
		.port = take(1),
		.payload = any_size(log_payload),
	};
	struct test_frame frame;

	for (u32 i = 0, tags = below(MAX_VLAN_TAGS + 1); i < tags && i < MAX_VLAN_TAGS; i++)
		shape.tags[i] = (struct vlan_tag){ ONE_OF(ETH_P_8021Q, ETH_P_8021AD), 7 };
	frame = make_frame(shape);
	if (one_in(3))
		damage(frame.bytes + ETHERTYPE_OFFSET, frame.header_len - ETHERTYPE_OFFSET);
	if (one_in(8))
		frame.len = below(frame.header_len);
	return frame;
}

void post_any_frame(void)
{
	struct test_frame frame = any_frame(14);
	struct send_options options = {
		.is_lso = one_in(2),
		.pieces = below(4),
		.unsignalled = one_in(2),
		.checksums = take(1),
		.mss = one_in(8) ? any_size(16) : 1400,
	};
	u8 *wqe;

	if (options.is_lso || one_in(2))
		options.inline_header = MIN(frame.header_len, frame.len);
	else if (one_in(2))
		options.insert.type = ONE_OF(ETH_P_8021Q, ETH_P_8021AD);
	options.inline_data = one_in(2) && frame.len < 800;
	wqe = nic_post(&world.sq, frame, options);
	if (one_in(4))
		damage_wqe(wqe, world.sq.ring + NIC_RING * WQEBB);
	if (!one_in(4))
		nic_ring(&world.sq);
}

void post_any_buffers(void)
{
	struct nic_rq *rq = &world.rqs[below(ARRAY_SIZE(world.rqs))];

	if (one_in(4))
		damage(rq->ring + below(rq->size) * WQEBB, WQEBB);
	if (one_in(8))
		nic_post_buffers(rq, any_size(16));
	else
		nic_drain(rq);
}

/* The copy is of the exact size, so that the sanitizer sees a parser stray. */
void arrive(const u8 *frame, size_t len)
{
	u8 *copy = memcpy(zalloc(len), frame, len);

	wire_arrive(rig_function(0, one_in(16))->port, WHOLE_FRAME(copy, len));
	free(copy);
}

void poll_queues(void)
{
	struct rig_queue *cqs[] = { &alice.send_cq,  &alice.receive_cq, &bob.send_cq,
				    &bob.receive_cq, &world.sq.cq,	NULL };
	u64 uar = HOME->uar * ADAPTER_PAGE_SIZE;

	for (size_t i = 0; cqs[i]; i++) {
		while (rig_next_cqe(cqs[i]))
			;
		rig_write64(cqs[i]->fn, uar + UAR_CQ_ARM,
			    (u64)(one_in(2) << 24 | cqs[i]->consumed) << 32 | cqs[i]->id);
	}
	while (rig_next_event(&HOME->eq))
		;
	rig_write32(HOME->fn, uar + UAR_EQ_ARM, HOME->eq.id << 24 | HOME->eq.consumed);
}

bool traffic_is_spent(void)
{
	u64 frames = 0;

	for_each_function(fn, rig.sim)
		for (int cast = UNICAST; cast <= MULTICAST; cast++)
			frames += fn->fw->vport.counters.rdma[TX][cast].packets +
				  fn->fw->vport.counters.ethernet[TX][cast].packets;
	return frames > MOST_FRAMES;
}

void pass_time(u64 ns)
{
	u64 end = time_now() + ns;

	for (int tick = 0; tick < MOST_TICKS && !traffic_is_spent(); tick++) {
		u64 due = timers_run(time_now());

		time_hold_at(MIN(due, end));
		if (due > end)
			break;
	}
}
