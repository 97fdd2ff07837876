// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "../base/timer.h"
#include "../fabric/port.h"
#include "../fw/eq.h"
#include "../fw/mkey.h"
#include "../fw/wqe.h"
#include "../pci/dma.h"
#include "../transport/engine.h"
#include "../transport/qp.h"
#include "rdma.h"

#define KEY_VARIANT 0x5a
#define LOG_SRQ_SIZE 3
#define SRQ_STRIDE 32UL
#define SRQ_STEP 3
#define PATIENCE_NS (5 * NSEC_PER_SEC)

struct end alice, bob;

static void fill_address(const struct driver *drv, enum address address, u8 *mac, u8 *gid)
{
	u8 host = 1 + pf_number(drv->fn);

	store_be(mac, ETH_ALEN, 0x020000000000 + host);
	if (address == OVER_IPV4 || address == OVER_VLAN) {
		store_be(gid, 8, 0);
		store_be(gid + 8, 8, 0xffffc0000200 + host);
	} else {
		store_be(gid, 8, 0xfe80ULL << 48);
		store_be(gid + 8, 8, host);
	}
}

static void set_address(const struct driver *drv, enum address address)
{
	u8 *in = rig_command(MLX5_CMD_OP_SET_ROCE_ADDRESS);
	u8 *layout = AT(set_roce_address_in, in, roce_address);

	SET(set_roce_address_in, in, roce_address_index, address);
	fill_address(drv, address, AT(roce_addr_layout, layout, source_mac_47_32), layout);
	SET(roce_addr_layout, layout, roce_version, address == OVER_V1 ? 0 : 2);
	SET(roce_addr_layout, layout, roce_l3_type, address == OVER_IPV6);
	SET(roce_addr_layout, layout, vlan_valid, address == OVER_VLAN);
	SET(roce_addr_layout, layout, vlan_id, 7);
	rig_must(drv->fn);
}

int rdma_setup(void **state)
{
	rig_setup(state);
	for (int n = 0; n < RIG_CARDS * RIG_PORTS; n++) {
		const struct driver *drv = rig_driver(n / RIG_PORTS, n % RIG_PORTS);
		u8 *in = rig_command(MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT);

		SET(modify_nic_vport_context_in, in, field_select.roce_en, 1);
		SET(modify_nic_vport_context_in, in, nic_vport_context.roce_en, 1);
		rig_must(drv->fn);
		for (int address = 0; address < ADDRESSES; address++)
			set_address(drv, address);
	}
	return 0;
}

u8 *key_command(const struct driver *drv, const u8 *memory, u64 iova, u64 len, u8 access)
{
	u8 *in = rig_command(MLX5_CMD_OP_CREATE_MKEY);
	u8 *mkc = AT(create_mkey_in, in, memory_key_mkey_entry);
	u64 lead = iova % ADAPTER_PAGE_SIZE;
	u64 octwords = howmany(lead + len, 2 * ADAPTER_PAGE_SIZE);

	SET(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_MTT);
	SET(mkc, mkc, lr, !!(access & LOCAL_READ));
	SET(mkc, mkc, lw, !!(access & LOCAL_WRITE));
	SET(mkc, mkc, rr, !!(access & REMOTE_READ));
	SET(mkc, mkc, rw, !!(access & REMOTE_WRITE));
	SET(mkc, mkc, a, !!(access & REMOTE_ATOMIC));
	SET(mkc, mkc, qpn, 0xffffff);
	SET(mkc, mkc, mkey_7_0, KEY_VARIANT);
	SET(mkc, mkc, pd, drv->pd);
	SET(mkc, mkc, start_addr, iova);
	SET(mkc, mkc, len, len);
	SET(mkc, mkc, log_page_size, ADAPTER_PAGE_SHIFT);
	SET(mkc, mkc, translations_octword_size, octwords);
	SET(create_mkey_in, in, translations_octword_actual_size, octwords);
	rig_list_pages(in + IFC_BYTES(create_mkey_in), memory - lead, lead + len);
	return mkc;
}

u32 key_create(const struct driver *drv, const u8 *memory, u64 iova, u64 len, u8 access)
{
	key_command(drv, memory, iova, len, access);
	return rig_must(drv->fn) << 8 | KEY_VARIANT;
}

u8 *end_create_command(struct end *end, struct driver *drv, struct options options)
{
	bool has_rq = !options.srq && !options.xrcd && options.type != QP_TYPE_DCI;
	size_t rq_size = has_rq ? BIT(END_LOG_RQ + END_LOG_RECEIVE) : 0;
	size_t size = rq_size + (MLX5_SEND_WQE_BB << END_LOG_SQ);
	u8 *qpc;

	*end = (struct end){ drv, options, .rq = rig_alloc(size), .doorbell_record = rig_alloc(8) };
	end->sq = end->rq + rq_size;
	end->memory = rig_alloc(END_MEMORY + ADAPTER_PAGE_SIZE) + END_IOVA % ADAPTER_PAGE_SIZE;
	end->key = key_create(drv, end->memory, END_IOVA, END_MEMORY, ALL_ACCESS);
	rig_create_cq(drv, &end->send_cq, options.log_cq ?: END_LOG_SQ + 1);
	rig_create_cq(drv, &end->receive_cq, options.log_cq ?: END_LOG_SQ + 1);
	rig_command(MLX5_CMD_OP_ALLOC_Q_COUNTER);
	end->counters = rig_must(drv->fn);

	qpc = AT(create_qp_in, rig_command(MLX5_CMD_OP_CREATE_QP), qpc);
	SET(qpc, qpc, st, options.type);
	SET(qpc, qpc, pd, drv->pd);
	SET(qpc, qpc, fre, options.kernel);
	SET(qpc, qpc, uar_page, drv->uar);
	SET(qpc, qpc, user_index, END_USER_INDEX);
	SET(qpc, qpc, block_lb_mc, options.blocks_loopback);
	SET(qpc, qpc, log_num_dci_stream_channels, options.log_streams);
	SET(qpc, qpc, log_num_dci_errored_streams, options.log_streams);
	SET(qpc, qpc, log_sq_size, END_LOG_SQ);
	SET(qpc, qpc, log_rq_size, END_LOG_RQ);
	SET(qpc, qpc, log_rq_stride, END_LOG_RECEIVE - 4);
	SET(qpc, qpc, rq_type, !rq_size);
	SET(qpc, qpc, srqn_rmpn_xrqn, options.srq);
	SET(qpc, qpc, xrcd, options.xrcd);
	SET(qpc, qpc, cqn_snd, end->send_cq.id);
	SET(qpc, qpc, cqn_rcv, end->receive_cq.id);
	SET(qpc, qpc, dbr_addr, rig_addr(end->doorbell_record));
	rig_list_pages(AT(create_qp_in, rig.in, pas), end->rq, size);
	return qpc;
}

void end_create(struct end *end, struct driver *drv, struct options options)
{
	end_create_command(end, drv, options);
	end->qpn = rig_must(drv->fn);
}

/* Every attribute is filled in. The transition must pick its own. */
u8 *end_modify_command(const struct end *end, u16 opcode, const struct end *peer)
{
	u8 *qpc = AT(rst2init_qp_in, rig_command(opcode), qpc);
	u8 *path = AT(qpc, qpc, primary_address_path);
	const struct options *options = &end->options;

	SET(rst2init_qp_in, rig.in, qpn, end->qpn);
	SET(qpc, qpc, pd, end->drv->pd);
	SET(qpc, qpc, rre, !(options->denied & REMOTE_READ));
	SET(qpc, qpc, rwe, !(options->denied & REMOTE_WRITE));
	SET(qpc, qpc, rae, !(options->denied & REMOTE_ATOMIC));
	SET(qpc, qpc, atomic_mode,
	    options->plain_atomics ? MLX5_QPC_ATOMIC_MODE_IB_SPEC : MLX5_QPC_ATOMIC_MODE_UP_TO_8B);
	SET(qpc, qpc, fre, options->kernel);
	SET(qpc, qpc, rlky, options->kernel);
	SET(qpc, qpc, q_key, END_QKEY);
	SET(qpc, qpc, counter_set_id, end->counters);
	SET(qpc, qpc, lag_tx_port_affinity, options->affinity);
	SET(qpc, qpc, mtu, IBV_MTU_1024);
	SET(qpc, qpc, log_msg_max, 30);
	SET(qpc, qpc, remote_qpn, peer->qpn);
	SET(qpc, qpc, next_rcv_psn, peer->options.psn);
	SET(qpc, qpc, next_send_psn, options->psn);
	SET(qpc, qpc, log_rra_max, options->log_rd_atomic);
	SET(qpc, qpc, log_sra_max, options->log_rd_atomic);
	SET(qpc, qpc, min_rnr_nak, options->rnr_timer ?: 12);
	SET(qpc, qpc, retry_count, 7 - options->fewer_retries);
	SET(qpc, qpc, rnr_retry, 7 - options->fewer_rnr_retries);
	SET(ads, path, ack_timeout, options->log_timeout ?: 14);
	SET(ads, path, src_addr_index, options->address);
	SET(ads, path, hop_limit, 64);
	SET(ads, path, tclass, 0x68);
	SET(ads, path, dscp, 0x68 >> 2);
	SET(ads, path, flow_label, 0xabcde);
	SET(ads, path, udp_sport, 0xc123);
	SET(ads, path, rlid, PORT_INFO(&peer->drv->fn->port->ib, LID));
	SET(ads, path, eth_prio, 3);
	fill_address(peer->drv, options->address, AT(ads, path, rmac_47_32),
		     AT(ads, path, rgid_rip));
	return qpc;
}

void end_connect(struct end *end, const struct end *peer)
{
	for (u16 step = MLX5_CMD_OP_RST2INIT_QP; step <= MLX5_CMD_OP_RTR2RTS_QP; step++) {
		end_modify_command(end, step, peer);
		rig_must(end->drv->fn);
	}
}

void end_restart(struct end *end, const struct end *peer)
{
	assert_int_equal(rig_simple(end->drv->fn, MLX5_CMD_OP_2RST_QP, end->qpn), 0);
	end->sends = 0;
	end->receives = 0;
	store_be(end->doorbell_record, 8, 0);
	end_connect(end, peer);
}

const u8 *end_query(const struct end *end)
{
	assert_int_equal(rig_simple(end->drv->fn, MLX5_CMD_OP_QUERY_QP, end->qpn), STATUS_OK);
	return AT(query_qp_out, rig.out, qpc);
}

const u8 *end_counters(const struct end *end)
{
	SET(query_q_counter_in, rig_command(MLX5_CMD_OP_QUERY_Q_COUNTER), counter_set_id,
	    end->counters);
	rig_must(end->drv->fn);
	return rig.out;
}

void connect_pair(struct options options)
{
	end_create(&alice, rig_driver(0, 0), options);
	end_create(&bob, rig_driver(1, 0), options);
	end_connect(&alice, &bob);
	end_connect(&bob, &alice);
	for (u32 i = 0; i < END_MEMORY; i++)
		alice.memory[i] = 1 + (i * 2654435761U >> 16) % 255;
}

u8 *write_wqe(struct end *end, const void *wqe, size_t size)
{
	u8 *first = end->sq + end->sends % BIT(END_LOG_SQ) * MLX5_SEND_WQE_BB;
	u16 index = end->sends;

	for (size_t done = 0; done < size; done += MLX5_SEND_WQE_BB)
		memcpy(end->sq + end->sends++ % BIT(END_LOG_SQ) * MLX5_SEND_WQE_BB,
		       (const u8 *)wqe + done, MIN(size - done, MLX5_SEND_WQE_BB));
	store_be(first + 1, 2, index);
	store_be(first + 4, 4, end->qpn << 8 | howmany(size, 16));
	return first;
}

static u8 *put_address_vector(u8 *at, const struct end *end, const struct work *work)
{
	struct mlx5_wqe_av av = {
		.key.qkey.qkey = htobe32(END_QKEY ^ work->qkey),
		.dqp_dct = htobe32(MLX5_EXTENDED_UD_AV | (work->group ? 0xffffff : work->to->qpn)),
		.stat_rate_sl = 3 << 1,
		.tclass = 0x68,
		.hop_limit = 64,
		.grh_gid_fl = htobe32(end->options.address << 20 | 0xabcde),
	};

	if (work->group) {
		store_be(av.rmac, ETH_ALEN, 0x01005e000001);
		memcpy(av.rgid, work->group, GID_SIZE);
	} else {
		fill_address(work->to->drv, end->options.address, av.rmac, av.rgid);
	}
	return mempcpy(at, &av, sizeof(av));
}

static u8 *put_data(u8 *at, const struct end *end, const struct work *work)
{
	u32 pieces = work->pieces ?: 1, header = work->inlined ? work->len : work->header;
	u64 rest = work->len - header;

	if (work->inlined || header) {
		store_be(at, 4, MLX5_INLINE_SEG | header);
		memcpy(at + 4, end->memory + work->offset, header);
		at += roundup(4 + header, SEGMENT_SIZE);
	}
	for (u32 i = 0; i < pieces && rest; i++, at += sizeof(struct mlx5_wqe_data_seg)) {
		u32 from = rest * i / pieces, to = rest * (i + 1) / pieces;

		mlx5dv_set_data_seg((void *)at, to - from, work->lkey ?: end->key,
				    END_IOVA + work->offset + header + from);
	}
	return at;
}

static u8 *put_masked_operands(u8 *wqe, u8 *at, const struct work *work)
{
	u64 operands[] = { work->swap_add, work->compare, work->swap_mask, work->compare_mask };
	size_t count = work->opcode == MLX5_OPCODE_ATOMIC_MASKED_CS ? 4 : 2;
	size_t size = work->len == 4 ? 4 : 8;

	wqe[CTRL_OPMOD] = size == 4 ? 8 : 9;
	for (size_t i = 0; i < count; i++)
		store_be(at + i * size, size, operands[i]);
	return at + roundup(count * size, SEGMENT_SIZE);
}

u8 *write_work(struct end *end, struct work work)
{
	_Alignas(16) u8 wqe[1024] = {};
	bool atomic = work.opcode == MLX5_OPCODE_ATOMIC_CS || work.opcode == MLX5_OPCODE_ATOMIC_FA;
	bool masked = work.opcode == MLX5_OPCODE_ATOMIC_MASKED_CS ||
		      work.opcode == MLX5_OPCODE_ATOMIC_MASKED_FA;
	u8 *at = wqe + sizeof(struct mlx5_wqe_ctrl_seg);

	work.to = work.to ?: end == &bob ? &alice : &bob;
	mlx5dv_set_ctrl_seg((void *)wqe, 0, work.opcode, 0, 0, MLX5_WQE_CTRL_CQ_UPDATE ^ work.flags,
			    0, 0, htobe32(work.immediate));
	store_be(wqe + CTRL_STREAM, 2, work.stream);
	if (end->options.type == MLX5_QPC_ST_XRC) {
		store_be(at, 4, work.srq);
		at += 16;
	} else if (end->options.type == MLX5_QPC_ST_UD || end->options.type == MLX5_QPC_ST_QP1 ||
		   end->options.type == QP_TYPE_DCI) {
		at = put_address_vector(at, end, &work);
	}
	if (atomic || masked || work.opcode == MLX5_OPCODE_RDMA_READ ||
	    work.opcode == MLX5_OPCODE_RDMA_WRITE || work.opcode == MLX5_OPCODE_RDMA_WRITE_IMM) {
		struct mlx5_wqe_raddr_seg remote = { htobe64(END_IOVA + work.remote_offset),
						     htobe32(work.rkey ?: work.to->key) };

		at = mempcpy(at, &remote, sizeof(remote));
	}
	if (atomic) {
		struct mlx5_wqe_atomic_seg operands = { htobe64(work.swap_add),
							htobe64(work.compare) };

		at = mempcpy(at, &operands, sizeof(operands));
	}
	if (masked)
		at = put_masked_operands(wqe, at, &work);
	return write_wqe(end, wqe, put_data(at, end, &work) - wqe);
}

void ring_doorbell(struct end *end)
{
	store_be(end->doorbell_record + 4, 4, end->sends);
	rig_write64(end->drv->fn, end->drv->uar * ADAPTER_PAGE_SIZE + 0x800, end->qpn << 8);
}

void post_work(struct end *end, struct work work)
{
	write_work(end, work);
	ring_doorbell(end);
}

/* A receive has two segments, and then the mark that ends a list. */
void post_receive(struct end *end, u32 offset, u32 len)
{
	struct mlx5_wqe_data_seg *data =
		(void *)(end->rq + (end->receives++ % BIT(END_LOG_RQ) << END_LOG_RECEIVE));

	mlx5dv_set_data_seg(data, len / 3, end->key, END_IOVA + offset);
	mlx5dv_set_data_seg(data + 1, len - len / 3, end->key, END_IOVA + offset + len / 3);
	mlx5dv_set_data_seg(data + 2, 0, MLX5_INVALID_LKEY, 0);
	mlx5dv_set_data_seg(data + 3, END_MEMORY, end->key, END_IOVA);
	store_be(end->doorbell_record, 4, end->receives);
}

void srq_create(struct test_srq *srq, const struct driver *drv, u32 xrcd, u32 cq)
{
	u8 *in = rig_command(xrcd ? MLX5_CMD_OP_CREATE_XRC_SRQ : MLX5_CMD_OP_CREATE_RMP);
	u8 *xrc = AT(create_xrc_srq_in, in, xrc_srq_context_entry);
	u8 *wq = AT(create_rmp_in, in, ctx.wq);

	*srq = (struct test_srq){ .entries = rig_alloc(1), .doorbell_record = rig_alloc(8) };
	for (u32 i = 0; i < BIT(LOG_SRQ_SIZE); i++)
		((struct mlx5_wqe_srq_next_seg *)(srq->entries + i * SRQ_STRIDE))->next_wqe_index =
			htobe16((i + SRQ_STEP) % BIT(LOG_SRQ_SIZE));

	if (xrcd) {
		SET(xrc_srqc, xrc, log_xrc_srq_size, LOG_SRQ_SIZE);
		SET(xrc_srqc, xrc, log_rq_stride, 1);
		SET(xrc_srqc, xrc, xrcd, xrcd);
		SET(xrc_srqc, xrc, cqn, cq);
		SET(xrc_srqc, xrc, user_index, END_USER_INDEX + 1);
		SET(xrc_srqc, xrc, pd, drv->pd);
		store_be(AT(xrc_srqc, xrc, db_record_addr_h), 8, rig_addr(srq->doorbell_record));
		rig_list_pages(AT(create_xrc_srq_in, in, pas), srq->entries, 1);
	} else {
		SET(wq, wq, log_wq_sz, LOG_SRQ_SIZE);
		SET(wq, wq, log_wq_stride, 5);
		SET(wq, wq, pd, drv->pd);
		SET(wq, wq, dbr_addr, rig_addr(srq->doorbell_record));
		rig_list_pages(AT(wq, wq, pas), srq->entries, 1);
	}
	srq->id = rig_must(drv->fn);
}

void srq_post(struct test_srq *srq, const struct end *owner, u32 offset, u32 len)
{
	u8 *entry = srq->entries + srq->posted++ * SRQ_STEP % (1 << LOG_SRQ_SIZE) * SRQ_STRIDE;

	mlx5dv_set_data_seg((void *)(entry + 16), len, owner->key, END_IOVA + offset);
	store_be(srq->doorbell_record, 4, srq->posted);
}

void dct_create(struct end *end, const struct test_srq *srq)
{
	u8 *dctc = AT(create_dct_in, rig_command(MLX5_CMD_OP_CREATE_DCT), dct_context_entry);

	SET(dctc, dctc, rre, 1);
	SET(dctc, dctc, rwe, 1);
	SET(dctc, dctc, rae, 1);
	SET(dctc, dctc, pd, end->drv->pd);
	SET(dctc, dctc, cqn, end->receive_cq.id);
	SET(dctc, dctc, srqn_xrqn, srq->id);
	SET(dctc, dctc, counter_set_id, end->counters);
	SET(dctc, dctc, dc_access_key, END_DC_KEY);
	SET(dctc, dctc, mtu, IBV_MTU_1024);
	SET(dctc, dctc, min_rnr_nak, 12);
	SET(dctc, dctc, hop_limit, 64);
	SET(dctc, dctc, my_addr_index, end->options.address);
	end->qpn = rig_must(end->drv->fn);
}

static const u8 *await(const u8 *(*next)(struct rig_queue *queue), struct rig_queue *queue)
{
	u64 deadline = time_now() + PATIENCE_NS;

	for (;;) {
		const u8 *entry = next(queue);
		u64 due = timers_run(0);

		if (entry)
			return entry;
		if (due > deadline)
			fail_msg("nothing came on queue %#x", queue->id);
		rig_run(due - MIN(due, time_now()));
	}
}

const struct mlx5_cqe64 *expect_cqe(struct rig_queue *cq, u8 opcode)
{
	const struct mlx5_cqe64 *cqe = (const void *)await(rig_next_cqe, cq);

	if (cqe->op_own >> 4 != opcode)
		fail_msg("completion %u, syndrome %#x, in place of %u", cqe->op_own >> 4,
			 ((const struct mlx5_err_cqe *)cqe)->syndrome, opcode);
	return cqe;
}

void expect_error(struct rig_queue *cq, u8 opcode, u8 syndrome)
{
	assert_int_equal(((const struct mlx5_err_cqe *)expect_cqe(cq, opcode))->syndrome, syndrome);
}

void expect_event(struct driver *drv, u8 type, u32 number)
{
	const u8 *eqe = await(rig_next_event, &drv->eq);

	assert_int_equal(eqe[1], type);
	assert_int_equal(load_be(eqe + (type == EVENT_CQ_ERROR ? 0x20 : 0x38), 4), number);
}

void expect_quiet(struct end *end)
{
	rig_settle();
	assert_null(rig_next_cqe(&end->send_cq));
	assert_null(rig_next_cqe(&end->receive_cq));
	assert_null(rig_next_event(&end->drv->eq));
}

void expect_zeros(const u8 *memory, size_t len)
{
	assert_true(!*memory && !memcmp(memory, memory + 1, len - 1));
}

struct route route_between(const struct end *from, const struct end *to)
{
	static const enum network networks[] = { NETWORK_IPV4, NETWORK_IPV6, NETWORK_V1,
						 NETWORK_IPV4 };
	enum address address = to->options.address;
	struct route route = {
		.network = networks[address],
		.tagged = address == OVER_VLAN,
		.vlan = address == OVER_VLAN ? 7 : 0,
	};

	fill_address(from->drv, address, route.smac, route.sgid);
	fill_address(to->drv, address, route.dmac, route.dgid);
	return route;
}

size_t roce_build(u8 bytes[MAX_ROCE_FRAME], const struct route *route,
		  const struct roce_packet *pkt)
{
	u8 head[MAX_ROCE_HEADERS];
	struct frame frame = roce_frame(head, route, pkt);

	frame_copy(bytes, &frame);
	return frame.len;
}

void inject(const struct end *from, const struct end *to, struct roce_packet pkt)
{
	struct route route = route_between(from, to);
	u8 frame[MAX_ROCE_FRAME];

	pkt.dest_qp = to->qpn;
	assert_true(roce_receive(to->drv->fn, WHOLE_FRAME(frame, roce_build(frame, &route, &pkt))));
}
