// SPDX-License-Identifier: GPL-2.0
/* Translation through memory keys, and the UMRs that rewrite them. */
#include "../fw/limits.h"
#include "../fw/translate.h"
#include "../pci/dma.h"
#include "umr.h"

static bool read_through(u32 key, u64 addr, u64 len, u8 *to)
{
	const struct driver *drv = rig_driver(0, 0);
	struct accessor who = { drv->fn, drv->pd };

	return mkey_read(&who, (struct sge){ key, addr, len }, LOCAL_READ, to);
}

static void pages_may_be_of_any_size_and_order(void **state)
{
	const struct driver *drv = rig_driver(0, 0);

	for (u8 log_page = 12; log_page <= 24; log_page += 3) {
		u64 page = BIT_ULL(log_page), iova = 5 * page - 3;
		u8 *first = rig_alloc(page), *second = rig_alloc(page), bytes[7];
		u8 *mkc = start_key(drv, MLX5_MKC_ACCESS_MODE_MTT, 1);
		u32 key;

		memcpy(second + page - 3, (u8[]){ 1, 2, 3 }, 3);
		memcpy(first, (u8[]){ 4, 5, 6 }, 3);
		SET(mkc, mkc, log_page_size, log_page);
		SET(mkc, mkc, start_addr, iova);
		SET(mkc, mkc, len, 6);
		SET(create_mkey_in, rig.in, translations_octword_actual_size, 1);
		store_be(rig.in + IFC_BYTES(create_mkey_in), 8, rig_addr(second) | 3);
		store_be(rig.in + IFC_BYTES(create_mkey_in) + 8, 8, rig_addr(first));
		key = rig_must(drv->fn) << 8;

		assert_int_equal(rig_stat("translations"), 2 + (log_page - 12) / 3 * 2);
		assert_true(read_through(key, iova, 6, bytes));
		assert_int_equal(load_be(bytes, 6), 0x010203040506);
		assert_false(read_through(key, iova, 7, bytes));
		assert_false(read_through(key, iova - 1, 2, bytes));
		assert_false(read_through(key, iova + 1, UINT64_MAX, bytes));

		assert_int_equal(rig_simple(drv->fn, MLX5_CMD_OP_QUERY_MKEY, key >> 8), 0);
		mkc = AT(query_mkey_out, rig.out, memory_key_mkey_entry);
		assert_int_equal(GET(mkc, mkc, start_addr), iova);
		assert_int_equal(GET(mkc, mkc, log_page_size), log_page);
		assert_true(GET(mkc, mkc, lr) && !GET(mkc, mkc, lw));
	}
}

static u32 indirect_key(const struct sge *sges, u32 count, u64 len)
{
	u8 *mkc = start_key(rig_driver(0, 0), MLX5_MKC_ACCESS_MODE_KLMS, count);
	struct mlx5_wqe_data_seg *list = (void *)(rig.in + IFC_BYTES(create_mkey_in));

	SET(mkc, mkc, len, len);
	SET(create_mkey_in, rig.in, translations_octword_actual_size, count);
	for (u32 i = 0; i < count; i++)
		mlx5dv_set_data_seg(list + i, sges[i].len, sges[i].key, sges[i].addr);
	return rig_must(rig_function(0, 0)) << 8;
}

static void klms_join_and_nest(void **state)
{
	struct sge sges[3] = {};
	u8 bytes[8];
	u32 key;

	connect_pair((struct options){});
	memcpy(alice.memory, "abcdefgh", 9);
	sges[0] = (struct sge){ alice.key, END_IOVA + 5, 3 };
	sges[2] = (struct sge){ alice.key, END_IOVA, 2 };
	key = indirect_key(sges, 3, 6);
	assert_true(read_through(key, 1, 4, bytes));
	assert_memory_equal(bytes, "ghab", 4);
	assert_false(read_through(key, 1, 5, bytes));

	for (int depth = 2; depth <= MAX_INDIRECTION + 1; depth++) {
		key = indirect_key(&(struct sge){ key, 0, 5 }, 1, 5);
		assert_int_equal(read_through(key, 0, 5, bytes), depth <= MAX_INDIRECTION);
	}

	/* Numbers are handed out in order, so this one names itself. */
	key = indirect_key(&(struct sge){ key + 0x100, 0, 5 }, 1, 5);
	assert_false(read_through(key, 0, 5, bytes));
}

static void ksms_count_from_the_start_address(void **state)
{
	struct mlx5_wqe_data_seg *list = (void *)(rig.in + IFC_BYTES(create_mkey_in));
	u8 bytes[8], *mkc;
	u32 key;

	connect_pair((struct options){});
	mkc = start_key(rig_driver(0, 0), MLX5_MKC_ACCESS_MODE_KSM, 4);
	SET(mkc, mkc, start_addr, 0x100);
	SET(mkc, mkc, len, 8192);
	SET(mkc, mkc, log_page_size, 12);
	SET(create_mkey_in, rig.in, translations_octword_actual_size, 4);
	mlx5dv_set_data_seg(list, 0, alice.key, END_IOVA + 9000);
	mlx5dv_set_data_seg(list + 1, 0, alice.key, END_IOVA);
	key = rig_must(rig_function(0, 0)) << 8;

	assert_true(read_through(key, 0x100 + 4092, 8, bytes));
	assert_memory_equal(bytes, alice.memory + 9000 + 4092, 4);
	assert_memory_equal(bytes + 4, alice.memory, 4);
}

/* The driver gives memory that is in one piece a single page of 2 GiB, which may be the first. */
static void page_at_address_zero_is_present(void **state)
{
	const u8 *list = AT(query_mkey_out, rig.out, bsf0_klm0_pas_mtt0_1);
	u8 *mkc = start_key(rig_driver(0, 0), MLX5_MKC_ACCESS_MODE_MTT, 1);

	SET(mkc, mkc, len, 4096);
	SET(mkc, mkc, log_page_size, 31);
	SET(create_mkey_in, rig.in, translations_octword_actual_size, 1);
	rig_simple(rig_function(0, 0), MLX5_CMD_OP_QUERY_MKEY, rig_must(rig_function(0, 0)));
	assert_int_equal(load_be(list, MTT_ENTRY_SIZE), MTT_READ | MTT_WRITE);
}

static void bad_keys_are_refused(void **state)
{
	static const struct {
		struct bits field;
		u64 value;
		int status;
	} cases[] = {
		{ { IFC_BIT(mkc, len), 64 }, 8193, STATUS_BAD_PARAMETER },
		{ { IFC_BIT(mkc, start_addr), 64 }, 1, STATUS_BAD_PARAMETER },
		{ { IFC_BIT(mkc, start_addr), 64 }, -4096ULL, STATUS_BAD_PARAMETER },
		{ { IFC_BIT(mkc, log_page_size), 6 }, 11, STATUS_BAD_PARAMETER },
		{ { IFC_BIT(mkc, access_mode_4_2), 3 }, 7, STATUS_BAD_PARAMETER },
		{ { IFC_BIT(mkc, translations_octword_size), 32 }, 0, STATUS_BAD_PARAMETER },
		{ { IFC_BIT(mkc, translations_octword_size), 32 }, ~0U, STATUS_BAD_PARAMETER },
		{ { IFC_BIT(mkc, pd), 24 }, 1, STATUS_BAD_RESOURCE },
	};
	const struct driver *drv = rig_driver(0, 0);
	const u8 *memory = rig_alloc(8192);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		field_set(key_command(drv, memory, 0, 8192, 0), cases[i].field, cases[i].value);
		assert_int_equal(rig_execute(drv->fn), cases[i].status);
	}
	key_command(drv, memory, 0, 8192, 0);
	assert_int_equal(rig_execute_sized(drv->fn, IFC_BYTES(create_mkey_in) + 15, 16),
			 STATUS_BAD_INPUT_LENGTH);
}

/* Bind @window to 100 bytes at offset 1000 of bob's memory, for remote writes. */
static struct umr binding(u32 window, bool type_2)
{
	struct umr wqe = start_umr(window, FLAG(INLINE) | (type_2 ? FLAG(CHECK_FREE) : 0),
				   MASK(FREE) | MASK(MKEY) | MASK(LEN) | MASK(START_ADDR) |
					   MASK(ACCESS_REMOTE_WRITE) | (type_2 ? MASK(QPN) : 0));
	struct mlx5_wqe_mkey_context_seg *context = (void *)wqe.context;

	wqe.umr.klm_octowords = htobe16(4);
	context->access_flags = ACCESS(REMOTE_WRITE) | ACCESS(REMOTE_READ);
	context->qpn_mkey = htobe32(bob.qpn << 8 | (u8)window);
	context->start_addr = htobe64(END_IOVA);
	context->len = htobe64(100);
	mlx5dv_set_data_seg(wqe.data, 100, bob.key, END_IOVA + 1000);
	return wqe;
}

static struct umr invalidation(u32 window)
{
	struct umr wqe = start_umr(window, FLAG(INLINE) | FLAG(CHECK_QPN), MASK(FREE) | MASK(QPN));

	SET(mkc, wqe.context, free, 1);
	return wqe;
}

static void window_grants_only_what_it_is_bound_to(void **state)
{
	u32 window;

	connect_pair((struct options){});
	window = free_key(bob.drv, MLX5_MKC_ACCESS_MODE_KLMS, false);
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, window, 1));
	post_umr(&bob, binding(window + 1, false));
	expect_sent(&bob);

	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, window, 100));
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, window + 1, 101));
	assert_false(alice_may(MLX5_OPCODE_RDMA_READ, window + 1, 100));
	assert_true(alice_may(MLX5_OPCODE_RDMA_WRITE, window + 1, 100));
	assert_memory_equal(bob.memory + 1000, alice.memory, 100);

	assert_int_equal(rig_simple(bob.drv->fn, MLX5_CMD_OP_DESTROY_MKEY, bob.key >> 8), 0);
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, window + 1, 100));
}

static void type_2_window_belongs_to_its_qp(void **state)
{
	u32 window;

	connect_pair((struct options){});
	window = free_key(bob.drv, MLX5_MKC_ACCESS_MODE_KLMS, true);
	post_umr(&bob, binding(window, true));
	post_umr(&bob, invalidation(window));
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, window, 8));

	post_umr(&bob, binding(window, true));
	assert_true(alice_may(MLX5_OPCODE_RDMA_WRITE, window, 8));
	post_receive(&bob, 0, 8);
	POST(&alice, SEND_INVAL, .immediate = window);
	expect_sent(&alice);
	assert_int_equal(be32toh(expect_received(&bob, SEND_INV)->imm_inval_pkey), window);
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, window, 8));

	post_umr(&bob, binding(window, true));
	connect_pair((struct options){});
	assert_false(alice_may(MLX5_OPCODE_RDMA_WRITE, window, 8));
	post_umr(&bob, invalidation(window));
	expect_send_error(&bob, MW_BIND);

	/* A region is not the peer's to invalidate. */
	connect_pair((struct options){});
	post_receive(&bob, 0, 8);
	POST(&alice, SEND_INVAL, .immediate = bob.key);
	expect_send_error(&alice, REMOTE_ACCESS);
}

static void expect_bind_error(struct umr wqe)
{
	post_umr(&bob, wqe);
	expect_send_error(&bob, MW_BIND);
	end_restart(&bob, &alice);
}

static void programs_cannot_widen_their_reach(void **state)
{
	struct driver other = *rig_driver(1, 0);
	struct umr wqe;
	u32 window;

	connect_pair((struct options){});
	window = free_key(bob.drv, MLX5_MKC_ACCESS_MODE_KLMS, true);
	rig_command(MLX5_CMD_OP_ALLOC_PD);
	other.pd = rig_must(other.fn);

	wqe = binding(free_key(&other, MLX5_MKC_ACCESS_MODE_KLMS, true), true);
	wqe.data->lkey = htobe32(key_create(&other, bob.memory, END_IOVA, 2000, ALL_ACCESS));
	expect_bind_error(wqe);
	expect_bind_error(binding(free_key(bob.drv, MLX5_MKC_ACCESS_MODE_MTT, true), true));
	expect_bind_error(invalidation(bob.key));
	expect_bind_error(binding(0xffffff00, true));

	wqe = binding(window, true);
	wqe.umr.mkey_mask |= htobe64(UMR_MASK_PD);
	SET(mkc, wqe.context, pd, bob.drv->pd);
	expect_bind_error(wqe);
	wqe = binding(window, true);
	wqe.umr.flags |= FLAG(TRNSLATION_OFFSET);
	wqe.umr.translation_offset = htobe16(8);
	expect_bind_error(wqe);
	wqe = binding(window, true);
	wqe.data->addr = htobe64(END_IOVA + END_MEMORY - 99);
	expect_bind_error(wqe);
	wqe = binding(window, true);
	wqe.data->lkey = htobe32(key_create(bob.drv, bob.memory, END_IOVA, 2000, LOCAL_READ));
	expect_bind_error(wqe);
	wqe.data->lkey = htobe32(RESERVED_LKEY);
	expect_bind_error(wqe);

	post_umr(&bob, binding(window, true));
	expect_sent(&bob);
	expect_bind_error(binding(window, true));
}

/* As Debian's driver does it: the page list in parts, the last of which enables the key. */
static void kernel_registers_through_umr(void **state)
{
	struct driver *drv = rig_driver(0, 0), user = *drv;
	u8 *list = rig_alloc(4096), *memory = rig_alloc(16 * ADAPTER_PAGE_SIZE), byte;
	u32 key = free_key(drv, MLX5_MKC_ACCESS_MODE_MTT, false);
	struct sge last_page = { key, 15 * ADAPTER_PAGE_SIZE, 1 };
	struct accessor who = { drv->fn };
	struct umr wqe;

	end_create(&alice, drv, (struct options){ QP_TYPE_UMR, .kernel = true });
	end_connect(&alice, &alice);
	rig_command(MLX5_CMD_OP_ALLOC_PD);
	user.pd = rig_must(drv->fn);
	who.pd = user.pd;
	rig_list_mtts(list, memory, 8 * ADAPTER_PAGE_SIZE);
	rig_list_mtts(list + 2048, memory + 8 * ADAPTER_PAGE_SIZE, 8 * ADAPTER_PAGE_SIZE);
	memory[15 * ADAPTER_PAGE_SIZE] = 42;

	for (u64 part = 0; part < 2; part++) {
		wqe = start_umr(key, FLAG(CHECK_FREE) | FLAG(TRNSLATION_OFFSET),
				part ? MASK(FREE) | MASK(LEN) | UMR_MASK_PAGE_SIZE | UMR_MASK_PD :
				       0);
		wqe.umr.klm_octowords = htobe16(4);
		wqe.umr.translation_offset = htobe16(4 * part);
		SET(mkc, wqe.context, len, 16 * ADAPTER_PAGE_SIZE);
		SET(mkc, wqe.context, log_page_size, ADAPTER_PAGE_SHIFT);
		SET(mkc, wqe.context, pd, user.pd);
		mlx5dv_set_data_seg(wqe.data, 64, RESERVED_LKEY, rig_addr(list) + 2048 * part);
		post_umr(&alice, wqe);
		expect_sent(&alice);
	}
	assert_true(mkey_read(&who, last_page, LOCAL_READ, &byte));
	assert_int_equal(byte, 42);
	assert_int_equal(rig_simple(drv->fn, MLX5_CMD_OP_DEALLOC_PD, user.pd),
			 STATUS_BAD_RESOURCE_STATE);

	wqe = start_umr(key, FLAG(INLINE) | UMR_FAIL_IF_FREE, MASK(FREE) | UMR_MASK_PD);
	SET(mkc, wqe.context, free, 1);
	SET(mkc, wqe.context, pd, drv->pd);
	post_umr(&alice, wqe);
	expect_sent(&alice);
	assert_false(read_through(key, 0, 1, &byte));
	assert_int_equal(rig_simple(drv->fn, MLX5_CMD_OP_DEALLOC_PD, user.pd), 0);
	post_umr(&alice, wqe);
	expect_send_error(&alice, MW_BIND);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(pages_may_be_of_any_size_and_order),
		RDMA_TEST(klms_join_and_nest),
		RDMA_TEST(page_at_address_zero_is_present),
		RDMA_TEST(ksms_count_from_the_start_address),
		RDMA_TEST(bad_keys_are_refused),
		RDMA_TEST(window_grants_only_what_it_is_bound_to),
		RDMA_TEST(type_2_window_belongs_to_its_qp),
		RDMA_TEST(programs_cannot_widen_their_reach),
		RDMA_TEST(kernel_registers_through_umr),
	};

	return cmocka_run_group_tests_name("mkey", tests, NULL, NULL);
}
