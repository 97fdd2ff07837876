// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "../base/timer.h"
#include "../fw/cq.h"
#include "../pci/dma.h"
#include "nic.h"

#define WQEBB 64UL
#define SEND_DOORBELL 0x800
#define FIRST_PIECE 32
#define WQ_STRIDING 3

void nic_create_sq(struct nic_sq *sq, struct driver *drv, u8 affinity, bool strict)
{
	u8 *context = AT(create_tis_in, rig_command(MLX5_CMD_OP_CREATE_TIS), ctx);

	*sq = (struct nic_sq){ drv, .ring = rig_alloc(NIC_RING * WQEBB),
			       .doorbell_record = rig_alloc(8) };
	SET(tisc, context, transport_domain, drv->transport_domain);
	SET(tisc, context, lag_tx_port_affinity, affinity);
	SET(tisc, context, strict_lag_tx_port_affinity, strict);
	sq->tis = rig_must(drv->fn);
	rig_create_cq(drv, &sq->cq, NIC_LOG_RING + 1);

	context = AT(create_sq_in, rig_command(MLX5_CMD_OP_CREATE_SQ), ctx);
	SET(sqc, context, flush_in_error_en, 1);
	SET(sqc, context, user_index, 0x123456);
	SET(sqc, context, cqn, sq->cq.id);
	SET(sqc, context, tis_lst_sz, 1);
	SET(sqc, context, tis_num_0, sq->tis);
	SET(sqc, context, wq.wq_type, MLX5_WQ_WQ_TYPE_WQ_CYCLIC);
	SET(sqc, context, wq.pd, drv->pd);
	SET(sqc, context, wq.uar_page, drv->uar);
	SET(sqc, context, wq.dbr_addr, rig_addr(sq->doorbell_record));
	SET(sqc, context, wq.log_wq_stride, 6);
	SET(sqc, context, wq.log_wq_sz, NIC_LOG_RING);
	rig_list_pages(AT(sqc, context, wq.pas), sq->ring, NIC_RING * WQEBB);
	sq->id = rig_must(drv->fn);
	assert_int_equal(nic_move_sq(sq, MLX5_SQC_STATE_RST, MLX5_SQC_STATE_RDY), 0);
}

int nic_move_sq(const struct nic_sq *sq, u8 from, u8 to)
{
	u8 *in = rig_command(MLX5_CMD_OP_MODIFY_SQ);

	SET(modify_sq_in, in, sqn, sq->id);
	SET(modify_sq_in, in, sq_state, from);
	SET(modify_sq_in, in, ctx.state, to);
	return rig_execute(sq->drv->fn);
}

static void write_segment(u8 *segment, const u8 *bytes, size_t len, u32 key)
{
	store_be(segment, 4, len);
	store_be(segment + 4, 4, key);
	store_be(segment + 8, 8, rig_addr(bytes));
}

static u8 *write_data(u8 *at, const u8 *bytes, size_t len, u32 key,
		      const struct send_options *options)
{
	for (unsigned int left = options->pieces ?: 1; left && len; left--) {
		size_t piece = howmany(len, left);

		if (options->inline_data) {
			store_be(at, 4, BIT(31) | piece);
			memcpy(at + 4, bytes, piece);
			at += roundup(4 + piece, 16);
		} else {
			write_segment(at, bytes, piece, key + options->bad_key);
			at += 16;
		}
		bytes += piece;
		len -= piece;
	}
	return at;
}

u8 *nic_post(struct nic_sq *sq, struct test_frame frame, struct send_options options)
{
	u8 wqe[1024] = {}, *eth = wqe + 16, *first = sq->ring + sq->produced % NIC_RING * WQEBB;
	size_t header = options.inline_header, size;

	eth[4] = options.checksums;
	store_be(eth + 6, 2, options.mss);
	store_be(eth + 12, 2, header);
	memcpy(eth + 14, frame.bytes, header);
	if (options.insert.type) {
		store_be(eth + 12, 2, 0x8000 | (options.insert.type == ETH_P_8021AD));
		store_be(eth + 14, 2, options.insert.control);
	}
	size = write_data(eth + roundup(14 + header, 16), frame.bytes + header, frame.len - header,
			  sq->drv->lkey, &options) -
	       wqe;

	store_be(wqe, 4, sq->produced << 8 | (options.is_lso ? 0x0e : 0x0a));
	store_be(wqe + 4, 4, sq->id << 8 | size / 16);
	wqe[11] = options.unsignalled ? 0 : 8;
	for (size_t done = 0; done < size; done += WQEBB)
		memcpy(sq->ring + sq->produced++ % NIC_RING * WQEBB, wqe + done, WQEBB);
	return first;
}

void nic_ring(const struct nic_sq *sq)
{
	store_be(sq->doorbell_record + 4, 4, sq->produced);
	rig_write64(sq->drv->fn, sq->drv->uar * ADAPTER_PAGE_SIZE + SEND_DOORBELL, sq->id << 8);
}

void nic_send(struct nic_sq *sq, struct test_frame frame, struct send_options options)
{
	nic_post(sq, frame, options);
	nic_ring(sq);
	rig_run(50 * NSEC_PER_USEC);
}

void nic_send_plain(struct nic_sq *sq, struct test_frame frame)
{
	nic_send(sq, frame, (struct send_options){});
	assert_int_equal(nic_syndrome(&sq->cq), SYNDROME_NONE);
}

u8 nic_syndrome(struct rig_queue *cq)
{
	const u8 *cqe = rig_next_cqe(cq);

	assert_non_null(cqe);
	return cqe[CQE_OP_OWN] >= CQE_REQ_ERR ? cqe[CQE_SYNDROME] : SYNDROME_NONE;
}

static void fill_ring(struct nic_rq *rq, bool strides)
{
	rq->ring = rig_alloc(rq->size * WQEBB);
	rq->buffers = rig_alloc(rq->size * NIC_BUFFER_SIZE);
	for (u32 i = 0; i < rq->size; i++) {
		u8 *wqe = rq->ring + i * WQEBB, *buffer = rq->buffers + i * NIC_BUFFER_SIZE;

		if (strides) {
			write_segment(wqe + 16, buffer, NIC_BUFFER_SIZE, rq->drv->lkey);
			continue;
		}
		write_segment(wqe, buffer, BIT(31) | FIRST_PIECE, rq->drv->lkey);
		write_segment(wqe + 16, buffer + FIRST_PIECE, NIC_BUFFER_SIZE - FIRST_PIECE,
			      rq->drv->lkey);
		write_segment(wqe + 32, buffer, NIC_BUFFER_SIZE, 0x100);
	}
}

void nic_create_rq(struct nic_rq *rq, struct driver *drv, struct rq_options options)
{
	u8 log_size = options.log_size ?: NIC_LOG_RING;
	u8 *context;

	*rq = (struct nic_rq){ drv, .size = BIT(log_size), .doorbell_record = rig_alloc(8) };
	fill_ring(rq, options.strides);
	SET(cqc, rig_cq_command(drv, &rq->cq, log_size + 1), cqe_comp_en, options.compresses);
	rq->cq.id = rig_must(drv->fn);
	rig_command(MLX5_CMD_OP_ALLOC_Q_COUNTER);
	rq->counters = rig_must(drv->fn);

	context = AT(create_rq_in, rig_command(MLX5_CMD_OP_CREATE_RQ), ctx);
	SET(rqc, context, vsd, !options.strip_vlan);
	SET(rqc, context, scatter_fcs, options.scatter_fcs);
	SET(rqc, context, delay_drop_en, options.delay_drop);
	SET(rqc, context, flush_in_error_en, 1);
	SET(rqc, context, user_index, 0x654321);
	SET(rqc, context, cqn, rq->cq.id);
	SET(rqc, context, counter_set_id, rq->counters);
	SET(rqc, context, wq.wq_type, options.strides ? WQ_STRIDING : MLX5_WQ_WQ_TYPE_WQ_CYCLIC);
	SET(rqc, context, wq.log_wqe_num_of_strides, 3 - 9);
	SET(rqc, context, wq.log_wqe_stride_size, 10 - 6);
	SET(rqc, context, wq.pd, drv->pd);
	SET(rqc, context, wq.dbr_addr, rig_addr(rq->doorbell_record));
	SET(rqc, context, wq.log_wq_stride, 6);
	SET(rqc, context, wq.log_wq_sz, log_size);
	rig_list_pages(AT(rqc, context, wq.pas), rq->ring, rq->size * WQEBB);
	rq->id = rig_must(drv->fn);
	assert_int_equal(nic_move_rq(rq, MLX5_RQC_STATE_RST, MLX5_RQC_STATE_RDY), 0);

	context = AT(create_tir_in, rig_command(MLX5_CMD_OP_CREATE_TIR), ctx);
	SET(tirc, context, inline_rqn, rq->id);
	SET(tirc, context, transport_domain, drv->transport_domain);
	rq->tir = rig_must(drv->fn);
	nic_post_buffers(rq, options.empty ? 0 : rq->size);
}

int nic_move_rq(const struct nic_rq *rq, u8 from, u8 to)
{
	u8 *in = rig_command(MLX5_CMD_OP_MODIFY_RQ);

	SET(modify_rq_in, in, rqn, rq->id);
	SET(modify_rq_in, in, rq_state, from);
	SET(modify_rq_in, in, ctx.state, to);
	return rig_execute(rq->drv->fn);
}

void nic_post_buffers(struct nic_rq *rq, u32 count)
{
	rq->produced += count;
	store_be(rq->doorbell_record, 4, rq->produced);
}

u64 nic_out_of_buffer(const struct nic_rq *rq)
{
	SET(query_q_counter_in, rig_command(MLX5_CMD_OP_QUERY_Q_COUNTER), counter_set_id,
	    rq->counters);
	rig_must(rq->drv->fn);
	return GET(query_q_counter_out, rig.out, out_of_buffer);
}

const u8 *nic_received(const struct nic_rq *rq, const u8 *cqe)
{
	return rq->buffers + load_be(cqe + CQE_WQE_COUNTER, 2) % rq->size * NIC_BUFFER_SIZE;
}

const u8 *nic_expect(struct nic_rq *rq, const u8 *bytes, size_t len)
{
	const u8 *cqe = rig_next_cqe(&rq->cq);

	assert_non_null(cqe);
	assert_int_equal(cqe[CQE_OP_OWN] & 0xf0, CQE_RESP_SEND);
	assert_int_equal(load_be(cqe + CQE_BYTE_COUNT, 4), MAX(len, ETH_ZLEN));
	assert_memory_equal(nic_received(rq, cqe), bytes, len);
	for (size_t i = len; i < ETH_ZLEN; i++)
		assert_int_equal(nic_received(rq, cqe)[i], 0);
	nic_post_buffers(rq, 1);
	return cqe;
}

unsigned int nic_drain(struct nic_rq *rq)
{
	unsigned int count = 0;

	while (rig_next_cqe(&rq->cq))
		count++;
	nic_post_buffers(rq, count);
	return count;
}

void nic_match(struct nic_rule *rule, struct bits field, u64 wanted)
{
	field_set(rule->mask, field, UINT64_MAX);
	field_set(rule->value, field, wanted);
}

struct nic_table nic_create_table(struct function *fn, u8 type, u8 level, u32 miss)
{
	u8 *in = rig_command(MLX5_CMD_OP_CREATE_FLOW_TABLE);

	SET(create_flow_table_in, in, table_type, type);
	SET(create_flow_table_in, in, flow_table_context.level, level);
	SET(create_flow_table_in, in, flow_table_context.log_size, 6);
	SET(create_flow_table_in, in, flow_table_context.table_miss_action, !!miss);
	SET(create_flow_table_in, in, flow_table_context.table_miss_id, miss);
	return (struct nic_table){ fn, type, rig_must(fn) };
}

u8 *nic_table_command(struct nic_table table, u16 opcode)
{
	u8 *in = rig_command(opcode);

	SET(set_fte_in, in, table_type, table.type);
	SET(set_fte_in, in, table_id, table.id);
	return in;
}

void nic_set_root(struct nic_table table)
{
	nic_table_command(table, MLX5_CMD_OP_SET_FLOW_TABLE_ROOT);
	rig_must(table.fn);
}

static void add_destination(u8 *context, u8 type, u32 id)
{
	u64 count = GET(flow_context, context, destination_list_size);
	u8 *dest = AT(flow_context, context, destination) + count * IFC_BYTES(dest_format_struct);

	if (!id)
		return;
	SET(dest_format_struct, dest, destination_type, type);
	SET(dest_format_struct, dest, destination_id, id);
	SET(flow_context, context, destination_list_size, count + 1);
	SET(flow_context, context, action, MLX5_FLOW_CONTEXT_ACTION_FWD_DEST);
}

int nic_add_rule(struct nic_table table, const struct nic_rule *rule)
{
	u8 *context, *in = nic_table_command(table, MLX5_CMD_OP_CREATE_FLOW_GROUP);
	int status;

	SET(create_flow_group_in, in, start_flow_index, rule->index);
	SET(create_flow_group_in, in, end_flow_index, rule->index);
	SET(create_flow_group_in, in, match_criteria_enable, 3);
	memcpy(AT(create_flow_group_in, in, match_criteria), rule->mask, sizeof(rule->mask));
	status = rig_execute(table.fn);
	if (status)
		return status;

	in = nic_table_command(table, MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY);
	context = AT(set_fte_in, in, flow_context);
	SET(set_fte_in, in, flow_index, rule->index);
	SET(flow_context, context, group_id, GET(create_flow_group_out, rig.out, group_id));
	SET(flow_context, context, flow_tag, rule->tag);
	SET(flow_context, context, action, MLX5_FLOW_CONTEXT_ACTION_DROP);
	memcpy(AT(flow_context, context, match_value), rule->value, sizeof(rule->value));
	add_destination(context, MLX5_IFC_FLOW_DESTINATION_TYPE_TIR, rule->tirs[0]);
	add_destination(context, MLX5_IFC_FLOW_DESTINATION_TYPE_TIR, rule->tirs[1]);
	add_destination(context, MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE, rule->table);
	return rig_execute(table.fn);
}

struct nic_table nic_catch_all(struct function *fn, u8 type, u32 tir)
{
	struct nic_table table = nic_create_table(fn, type, 50, 0);

	assert_int_equal(nic_add_rule(table, &(struct nic_rule){ 63, .tirs = { tir } }), 0);
	nic_set_root(table);
	return table;
}

void nic_set_mtu(struct function *fn, u16 mtu)
{
	SET(pmtu_reg, rig_register(0x5003, true), admin_mtu, mtu);
	rig_must(fn);
}
