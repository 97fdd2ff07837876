// SPDX-License-Identifier: GPL-2.0
/* What kernel clients do: fast registration, invalidation, fences, physical keys and drains. */
#include <sys/param.h>

#include "../fabric/port.h"
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/mkey.h"
#include "../pci/dma.h"
#include "umr.h"

#define MTT MLX5_MKC_ACCESS_MODE_MTT
#define KLM MLX5_MKC_ACCESS_MODE_KLMS
#define PAGE ADAPTER_PAGE_SIZE
#define LEAD (END_IOVA % PAGE)
#define INLINE_PAGES 8
#define SMALL_FENCE MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE

/* The pages behind the latest registration, which lists them last first */
static u8 *pages;

static void connect_kernels(void)
{
	connect_pair((struct options){ .kernel = true, .log_rd_atomic = 2 });
}

static u32 region_size(u32 count)
{
	return count * PAGE - LEAD;
}

/* REG_MR of @count new pages at END_IOVA, for bob to post. A short list is inline. */
static struct umr registration(u32 key, u32 count)
{
	bool is_inline = count <= INLINE_PAGES;
	struct umr wqe = start_umr(key, FLAG(CHECK_FREE) | (is_inline ? FLAG(INLINE) : 0),
				   FAST_REG_MASK);
	u8 *list = is_inline ? (u8 *)wqe.data : rig_alloc(PAGE);
	u32 list_size = roundup(count * MTT_ENTRY_SIZE, 64);

	pages = rig_alloc(count * PAGE);
	for (size_t i = 0; i < count; i++)
		store_be(list + i * MTT_ENTRY_SIZE, MTT_ENTRY_SIZE,
			 rig_addr(pages + (count - 1 - i) * PAGE) | 3);
	if (!is_inline)
		mlx5dv_set_data_seg(wqe.data, list_size, bob.drv->lkey, rig_addr(list));

	wqe.control.fm_ce_se |= WQE_FENCE_STRONG;
	wqe.umr.klm_octowords = htobe16(list_size / OCTWORD);
	SET(mkc, wqe.context, lr, 1);
	SET(mkc, wqe.context, lw, 1);
	SET(mkc, wqe.context, rw, 1);
	SET(mkc, wqe.context, en_rinval, 1);
	SET(mkc, wqe.context, start_addr, END_IOVA);
	SET(mkc, wqe.context, len, region_size(count));
	SET(mkc, wqe.context, log_page_size, ADAPTER_PAGE_SHIFT);
	return wqe;
}

static struct umr local_invalidation(u32 key)
{
	struct umr wqe = start_umr(key, FLAG(INLINE), MASK(FREE));

	SET(mkc, wqe.context, free, 1);
	return wqe;
}

static void run_umr(struct umr wqe)
{
	post_umr(&bob, wqe);
	assert_int_equal(be32toh(expect_sent(&bob)->sop_drop_qpn) >> 24, MLX5_OPCODE_UMR);
}

static u32 registered_key(u32 count)
{
	u32 key = free_key(bob.drv, MTT, false);

	run_umr(registration(key, count));
	return key;
}

static const u8 *query_key(u32 key)
{
	assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_QUERY_MKEY, key >> 8), STATUS_OK);
	return AT(query_mkey_out, rig.out, memory_key_mkey_entry);
}

static void reconnect_both(void)
{
	end_restart(&alice, &bob);
	end_restart(&bob, &alice);
}

/* The QP fails, and the mkey stays as it was. */
static void expect_refusal_with(struct umr wqe, u8 syndrome)
{
	u8 before[IFC_BYTES(query_mkey_out)];
	u32 key = be32toh(wqe.control.imm);

	query_key(key);
	memcpy(before, rig.out, sizeof(before));
	post_umr(&bob, wqe);
	expect_error(&bob.send_cq, MLX5_CQE_REQ_ERR, syndrome);
	assert_int_equal(END_STATE(&bob), MLX5_QPC_STATE_ERR);
	query_key(key);
	assert_memory_equal(rig.out, before, sizeof(before));
	reconnect_both();
}

#define expect_refusal(wqe, name) expect_refusal_with(wqe, MLX5_CQE_SYNDROME_##name##_ERR)

static u32 other_pd(void)
{
	rig_command(MLX5_CMD_OP_ALLOC_PD);
	return rig_must(bob.drv->fn);
}

static void mtts_come_inline_or_by_pointer(void **state)
{
	static const u32 counts[] = { 2, INLINE_PAGES, INLINE_PAGES + 1, 16 };

	connect_kernels();
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		u32 count = counts[i], key = registered_key(count);

		assert_true(alice_may(MLX5_OPCODE_RDMA_WRITE, key, region_size(count)));
		assert_memory_equal(pages + (count - 1) * PAGE + LEAD, alice.memory, PAGE - LEAD);
		assert_memory_equal(pages, alice.memory + region_size(count - 1), PAGE);
		assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, key, region_size(count) + 1));
	}
}

/* The kernel does not clear the padding of a list. */
static void klms_join_pieces_with_gaps(void **state)
{
	struct mlx5_wqe_data_seg *klms = (void *)rig_alloc(PAGE);

	connect_kernels();
	for (int is_inline = 0; is_inline < 2; is_inline++) {
		u32 key = free_key(bob.drv, KLM, false);
		struct umr wqe = registration(key, 1);

		memset(klms, 0xa5, sizeof(wqe.data));
		mlx5dv_set_data_seg(klms, 10, bob.drv->lkey, rig_addr(pages + 100));
		mlx5dv_set_data_seg(klms + 1, 20, RESERVED_LKEY, rig_addr(pages + 7));
		SET(mkc, wqe.context, len, 30);
		SET(mkc, wqe.context, log_page_size, 0);
		memcpy(wqe.data, klms, sizeof(wqe.data));
		if (!is_inline) {
			wqe.umr.flags &= ~FLAG(INLINE);
			mlx5dv_set_data_seg(wqe.data, 64, bob.drv->lkey, rig_addr(klms));
		}
		run_umr(wqe);

		assert_true(alice_may(MLX5_OPCODE_RDMA_WRITE, key, 30));
		assert_memory_equal(pages + 100, alice.memory, 10);
		assert_memory_equal(pages + 7, alice.memory + 10, 20);
		assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, key, 31));
	}
}

static void each_registration_has_its_own_key_and_access(void **state)
{
	struct umr wqe;
	u32 key;

	connect_kernels();
	key = registered_key(1);
	assert_false(alice_may(MLX5_OPCODE_RDMA_READ, key, 8));
	run_umr(local_invalidation(key));
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, key, 8));

	wqe = registration(key + 1, 1);
	SET(mkc, wqe.context, rw, 0);
	SET(mkc, wqe.context, rr, 1);
	SET(mkc, wqe.context, small_fence_on_rdma_read_response, 1);
	run_umr(wqe);
	assert_true(GET(mkc, query_key(key), small_fence_on_rdma_read_response));
	assert_true(alice_may(MLX5_OPCODE_RDMA_READ, key + 1, 8));
	assert_false(alice_may(MLX5_OPCODE_RDMA_READ, key, 8));
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, key + 1, 8));
}

static void only_a_free_key_is_registered(void **state)
{
	struct umr wqe;
	u32 key;

	connect_kernels();
	key = registered_key(1);
	expect_refusal(registration(key + 1, 2), MW_BIND);

	/* A client may invalidate twice, unless it asks for the check. */
	wqe = local_invalidation(key);
	run_umr(wqe);
	run_umr(wqe);
	wqe.umr.flags |= UMR_FAIL_IF_FREE;
	expect_refusal(wqe, MW_BIND);
	run_umr(registration(key + 1, 2));
}

static void only_a_qp_made_with_fre_registers(void **state)
{
	struct umr wqe;
	u32 key;

	connect_kernels();
	key = registered_key(1);

	/* Its transitions set both fre and rlky, but only CREATE_QP can give it the first. */
	end_create(&bob, bob.drv, (struct options){});
	bob.options.kernel = true;
	reconnect_both();
	expect_refusal(local_invalidation(key), MW_BIND);
	expect_refusal(registration(free_key(bob.drv, MTT, false), 1), MW_BIND);

	/* It may bind a window, but not with the fields of a fast registration. */
	wqe = registration(free_key(bob.drv, KLM, false), 1);
	memset(wqe.data, 0, sizeof(wqe.data));
	expect_refusal(wqe, MW_BIND);
	wqe.umr.mkey_mask = htobe64(MASK(FREE));
	run_umr(wqe);

	/* The UMR QP is no exception. */
	end_create(&bob, bob.drv, (struct options){ QP_TYPE_UMR });
	bob.options.kernel = true;
	reconnect_both();
	expect_refusal(local_invalidation(key), MW_BIND);
}

static void a_qp_changes_only_umr_keys_of_its_pd(void **state)
{
	struct driver other;
	struct umr wqe;

	connect_kernels();
	other = *bob.drv;
	other.pd = other_pd();
	expect_refusal(registration(free_key(&other, MTT, false), 1), MW_BIND);
	expect_refusal(local_invalidation(free_key(&other, MTT, false)), MW_BIND);
	expect_refusal(local_invalidation(bob.key), MW_BIND);
	expect_refusal(local_invalidation(free_key(bob.drv, MLX5_MKC_ACCESS_MODE_PA, false)),
		       MW_BIND);

	wqe = registration(free_key(bob.drv, MTT, false), 1);
	wqe.umr.mkey_mask |= htobe64(UMR_MASK_PD);
	SET(mkc, wqe.context, pd, other.pd);
	expect_refusal(wqe, MW_BIND);
}

static void bad_lists_are_refused(void **state)
{
	struct umr good, wqe;
	u32 key;

	connect_kernels();
	key = free_key(bob.drv, MTT, false);
	expect_refusal(registration(key, 17), MW_BIND);
	good = registration(key, 16);

	wqe = good;
	SET(mkc, wqe.context, len, region_size(16) + 1);
	expect_refusal(wqe, MW_BIND);
	wqe = good;
	SET(mkc, wqe.context, log_page_size, ADAPTER_PAGE_SHIFT - 1);
	SET(mkc, wqe.context, len, 1);
	expect_refusal(wqe, MW_BIND);
	wqe = good;
	wqe.umr.klm_octowords = htobe16(7);
	expect_refusal(wqe, LOCAL_QP_OP);
	wqe = good;
	wqe.umr.flags |= FLAG(TRNSLATION_OFFSET);
	wqe.umr.translation_offset = htobe16(1);
	expect_refusal(wqe, LOCAL_QP_OP);
	wqe = good;
	wqe.umr.flags |= FLAG(INLINE);
	expect_refusal(wqe, LOCAL_QP_OP);
	wqe = good;
	wqe.data->addr = htobe64(be64toh(good.data->addr) + UMR_LIST_ALIGN / 2);
	expect_refusal(wqe, LOCAL_QP_OP);
	wqe = good;
	wqe.data->byte_count = htobe32(64);
	expect_refusal(wqe, LOCAL_LENGTH);
	wqe = good;
	wqe.data->lkey = htobe32(bob.drv->lkey + 1);
	expect_refusal(wqe, LOCAL_PROT);

	run_umr(good);
}

static void reserved_lkey_is_local_and_needs_rlky(void **state)
{
	struct umr wqe;

	connect_kernels();
	wqe = registration(free_key(bob.drv, MTT, false), 16);
	wqe.data->lkey = htobe32(RESERVED_LKEY);
	bob.options.kernel = false;
	reconnect_both();
	expect_refusal(wqe, LOCAL_PROT);

	bob.options.kernel = true;
	reconnect_both();
	run_umr(wqe);
	POST(&alice, RDMA_WRITE, .len = 8, .rkey = RESERVED_LKEY,
	     .remote_offset = rig_addr(pages) - END_IOVA);
	expect_send_error(&alice, REMOTE_ACCESS);
}

static void physical_key_gives_a_peer_only_its_access(void **state)
{
	u8 *memory = rig_alloc(PAGE);
	u64 offset = rig_addr(memory) - END_IOVA;
	u8 *mkc;

	connect_kernels();
	mkc = start_key(bob.drv, MLX5_MKC_ACCESS_MODE_PA, 0);
	SET(mkc, mkc, length64, 1);
	SET(mkc, mkc, rw, 1);
	POST(&alice, RDMA_WRITE, .len = 8, .rkey = rig_must(bob.drv->fn) << 8,
	     .remote_offset = offset);
	expect_sent(&alice);
	assert_memory_equal(memory, alice.memory, 8);

	POST(&alice, RDMA_WRITE, .len = 8, .rkey = bob.drv->lkey, .remote_offset = offset);
	expect_send_error(&alice, REMOTE_ACCESS);
}

static void send_with_invalidate_frees_the_key(void **state)
{
	const struct mlx5_cqe64 *cqe;
	u32 key;

	connect_kernels();
	key = registered_key(1);
	post_receive(&bob, 0, 3000);
	POST(&alice, SEND_INVAL, .len = 3000, .immediate = key);
	assert_int_equal(be32toh(expect_sent(&alice)->sop_drop_qpn) >> 24, MLX5_OPCODE_SEND_INVAL);
	cqe = expect_received(&bob, SEND_INV);
	assert_int_equal(be32toh(cqe->imm_inval_pkey), key);
	assert_int_equal(be32toh(cqe->byte_cnt), 3000);

	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, key, 8));
	run_umr(registration(key + 1, 1));
	assert_true(alice_may(MLX5_OPCODE_RDMA_WRITE, key + 1, 8));
}

/* The response waits for a slow cable while bob gets his page back, and clears it. */
static void read_outlasts_the_invalidation_of_its_key(void **state)
{
	connect_kernels();
	rig_control("impair 0.0 rate 1Mbit/s");
	for (u8 by_alice = 0; by_alice < 2; by_alice++) {
		u32 key = free_key(bob.drv, MTT, false);
		struct umr wqe = registration(key, 1);

		SET(mkc, wqe.context, rr, 1);
		run_umr(wqe);
		memset(pages, 1, PAGE);
		memset(alice.memory, 0, 1000);
		POST(&alice, RDMA_READ, .rkey = key, .len = 1000);
		rig_settle();
		if (by_alice) {
			post_receive(&bob, 0, 0);
			POST(&alice, SEND_INVAL, .immediate = key);
			expect_received(&bob, SEND_INV);
		} else {
			run_umr(local_invalidation(key));
		}
		expect_zeros(alice.memory, 1000);
		memset(pages, 0, PAGE);
		expect_sent(&alice);
		assert_null(memchr(alice.memory, 0, 1000));
	}
}

static void expect_invalidation_refused(u32 key)
{
	bool was_free = GET(mkc, query_key(key), free);

	post_receive(&bob, 0, 8);
	POST(&alice, SEND_INVAL, .immediate = key);
	expect_send_error(&alice, REMOTE_ACCESS);
	expect_receive_error(&bob, REMOTE_INVAL_REQ);
	assert_int_equal(GET(mkc, query_key(key), free), was_free);
	reconnect_both();
}

static void peer_invalidates_only_what_allows_it(void **state)
{
	struct driver other;
	struct umr wqe;
	u32 key;

	connect_kernels();
	expect_invalidation_refused(registered_key(1) + 1);
	expect_invalidation_refused(free_key(bob.drv, MTT, true));
	expect_invalidation_refused(bob.drv->lkey);

	key = free_key(bob.drv, MTT, true);
	wqe = registration(key, 1);
	SET(mkc, wqe.context, en_rinval, 0);
	run_umr(wqe);
	expect_invalidation_refused(key);

	other = *bob.drv;
	other.pd = other_pd();
	SET(mkc, start_key(&other, MTT, 0), en_rinval, 1);
	expect_invalidation_refused(rig_must(other.fn) << 8);
}

/* Queue a registration, and ring no doorbell. */
static u32 queue_registration(void)
{
	u32 key = free_key(bob.drv, MTT, false);
	struct umr wqe = registration(key, 1);

	write_wqe(&bob, &wqe, sizeof(wqe));
	return key;
}

static void work_behind_a_umr_needs_a_fence(void **state)
{
	u32 key;

	connect_kernels();
	key = queue_registration();
	POST(&bob, RDMA_READ, .flags = SMALL_FENCE, .len = 8, .lkey = key);
	expect_sent(&bob);
	expect_sent(&bob);
	assert_memory_equal(pages + LEAD, alice.memory, 8);

	/* A fence on a request in between will do, and so will the UMR's completion. */
	key = queue_registration();
	write_work(&bob, (struct work){ MLX5_OPCODE_NOP, SMALL_FENCE });
	POST(&bob, RDMA_READ, .len = 8, .lkey = key);
	for (int i = 0; i < 3; i++)
		expect_sent(&bob);
	POST(&bob, RDMA_READ, .len = 8, .lkey = registered_key(1));
	expect_sent(&bob);

	/* Work on other keys needs none. */
	queue_registration();
	POST(&bob, RDMA_READ, .len = 8);
	expect_sent(&bob);
	expect_sent(&bob);

	key = queue_registration();
	write_work(&bob, (struct work){ MLX5_OPCODE_NOP });
	POST(&bob, RDMA_READ, .len = 8, .lkey = key);
	expect_sent(&bob);
	expect_sent(&bob);
	expect_send_error(&bob, LOCAL_PROT);

	reconnect_both();
	post_umr(&bob, local_invalidation(queue_registration()));
	expect_sent(&bob);
	expect_send_error(&bob, MW_BIND);
}

/* How many of two requests leave while the cable is out, and so nothing completes */
static u64 requests_sent(u8 first_opcode, u8 second_fence)
{
	const struct traffic *sent = &alice.drv->fn->fw->vport.counters.rdma[TX][UNICAST];
	u64 before = sent->packets, count;

	rig_control("link 0.0 down");
	post_work(&alice, (struct work){ first_opcode, .len = 8 });
	POST(&alice, RDMA_WRITE, .flags = second_fence, .len = 8);
	rig_settle();
	count = sent->packets - before;

	rig_control("link 0.0 up");
	expect_sent(&alice);
	expect_sent(&alice);
	return count;
}

static void each_fence_waits_for_its_own_kind(void **state)
{
	static const struct {
		u8 fence;
		u64 after_read;
		u64 after_write;
	} cases[] = {
		{ 0, 2, 2 },
		{ SMALL_FENCE, 2, 2 },
		{ WQE_FENCE_READS, 1, 2 },
		{ MLX5_WQE_CTRL_FENCE, 1, 2 },
		{ WQE_FENCE_STRONG, 1, 1 },
	};

	connect_kernels();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(requests_sent(MLX5_OPCODE_RDMA_READ, cases[i].fence),
				 cases[i].after_read);
		assert_int_equal(requests_sent(MLX5_OPCODE_RDMA_WRITE, cases[i].fence),
				 cases[i].after_write);
	}

	POST(&alice, RDMA_WRITE, .flags = MLX5_WQE_CTRL_FENCE | SMALL_FENCE);
	expect_send_error(&alice, LOCAL_QP_OP);
}

static void invalidation_waits_for_a_send_that_is_repeated(void **state)
{
	u32 key;

	connect_kernels();
	key = registered_key(1);
	memset(pages, 0x77, PAGE);
	rig_control("link 0.0 down");
	POST(&bob, RDMA_WRITE, .len = 8, .lkey = key);
	post_umr(&bob, local_invalidation(key));
	rig_settle();
	assert_false(GET(mkc, query_key(key), free));

	rig_control("link 0.0 up");
	expect_sent(&bob);
	expect_sent(&bob);
	assert_memory_equal(alice.memory, pages, 8);
	assert_true(GET(mkc, query_key(key), free));
}

static void expect_flushed(struct rig_queue *cq, u8 opcode, u16 index)
{
	const struct mlx5_err_cqe *cqe = (const void *)expect_cqe(cq, opcode);

	assert_int_equal(cqe->syndrome, MLX5_CQE_SYNDROME_WR_FLUSH_ERR);
	assert_int_equal(be16toh(cqe->wqe_counter), index);
}

/* A drain moves the QP to the error state, posts to each queue, and waits for those two. */
static void drain_flushes_umrs_without_running_them(void **state)
{
	const u16 umr_wqebbs = sizeof(struct umr) / MLX5_SEND_WQE_BB;
	u32 key;

	connect_kernels();
	key = free_key(bob.drv, MTT, false);
	port_plug(bob.drv->fn->port, false);
	POST(&bob, RDMA_WRITE, .flags = MLX5_WQE_CTRL_CQ_UPDATE, .len = 8);
	post_umr(&bob, registration(key, 1));
	assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_2ERR_QP, bob.qpn), STATUS_OK);
	post_umr(&bob, registration(key, 1));
	POST(&bob, RDMA_WRITE, .flags = MLX5_WQE_CTRL_CQ_UPDATE);
	post_receive(&bob, 0, 0);

	expect_flushed(&bob.send_cq, MLX5_CQE_REQ_ERR, 0);
	for (u16 i = 0; i < 3; i++)
		expect_flushed(&bob.send_cq, MLX5_CQE_REQ_ERR, 1 + i * umr_wqebbs);
	expect_flushed(&bob.receive_cq, MLX5_CQE_RESP_ERR, 0);
	assert_true(GET(mkc, query_key(key), free));
}

/* A client whose connection is rejected drains a QP that has only reached INIT. */
static void drain_needs_no_connection(void **state)
{
	end_create(&bob, rig_driver(1, 0), (struct options){ .kernel = true });
	end_modify_command(&bob, MLX5_CMD_OP_RST2INIT_QP, &bob);
	rig_must(bob.drv->fn);
	assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_2ERR_QP, bob.qpn), STATUS_OK);

	POST(&bob, RDMA_WRITE, .to = &bob);
	post_receive(&bob, 0, 0);
	expect_flushed(&bob.send_cq, MLX5_CQE_REQ_ERR, 0);
	expect_flushed(&bob.receive_cq, MLX5_CQE_RESP_ERR, 0);
}

static void srq_takes_invalidations_and_reports_its_drain(void **state)
{
	struct test_srq srq;
	u32 key;

	connect_kernels();
	srq_create(&srq, bob.drv, 0, 0);
	end_create(&bob, bob.drv, (struct options){ .kernel = true, .srq = srq.id });
	reconnect_both();
	key = registered_key(1);
	srq_post(&srq, &bob, 0, 8);
	srq_post(&srq, &bob, 8, 8);

	POST(&alice, SEND_INVAL, .len = 8, .immediate = key);
	assert_int_equal(be32toh(expect_received(&bob, SEND_INV)->imm_inval_pkey), key);
	assert_true(GET(mkc, query_key(key), free));

	assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_2ERR_QP, bob.qpn), STATUS_OK);
	expect_event(bob.drv, EVENT_SRQ_LAST_WQE, bob.qpn);
	expect_quiet(&bob);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(mtts_come_inline_or_by_pointer),
		RDMA_TEST(klms_join_pieces_with_gaps),
		RDMA_TEST(each_registration_has_its_own_key_and_access),
		RDMA_TEST(only_a_free_key_is_registered),
		RDMA_TEST(only_a_qp_made_with_fre_registers),
		RDMA_TEST(a_qp_changes_only_umr_keys_of_its_pd),
		RDMA_TEST(bad_lists_are_refused),
		RDMA_TEST(reserved_lkey_is_local_and_needs_rlky),
		RDMA_TEST(physical_key_gives_a_peer_only_its_access),
		RDMA_TEST(send_with_invalidate_frees_the_key),
		RDMA_TEST(read_outlasts_the_invalidation_of_its_key),
		RDMA_TEST(peer_invalidates_only_what_allows_it),
		RDMA_TEST(work_behind_a_umr_needs_a_fence),
		RDMA_TEST(each_fence_waits_for_its_own_kind),
		RDMA_TEST(invalidation_waits_for_a_send_that_is_repeated),
		RDMA_TEST(drain_flushes_umrs_without_running_them),
		RDMA_TEST(drain_needs_no_connection),
		RDMA_TEST(srq_takes_invalidations_and_reports_its_drain),
	};

	return cmocka_run_group_tests_name("fast_reg", tests, NULL, NULL);
}
