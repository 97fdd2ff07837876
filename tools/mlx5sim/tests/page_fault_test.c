// SPDX-License-Identifier: GPL-2.0
/* On-demand paging: a QP waits for the driver where a page is not present. */
#include "../fw/eq.h"
#include "../fw/firmware.h"
#include "../fw/mkey.h"
#include "../pci/dma.h"
#include "rdma.h"

#define EQE_DATA 0x20
#define LEN 3000

/* A key for @end's memory with no page present */
static u32 create_paged_key(const struct end *end)
{
	key_command(end->drv, end->memory, END_IOVA, LEN, ALL_ACCESS);
	SET(create_mkey_in, rig.in, pg_access, 1);
	return rig_must(end->drv->fn) << 8 | (end->key & 0xff);
}

static void map_pages(const struct end *end, u32 key)
{
	const struct mkey *mkey = object_find(end->drv->fn, OBJ_MKEY, key >> 8);

	rig_list_mtts(mkey->table, end->memory - END_IOVA % ADAPTER_PAGE_SIZE, LEN);
}

/* Returns the event's data. Nothing else may have happened. */
static const u8 *expect_fault(struct end *end)
{
	const u8 *eqe;

	rig_settle();
	eqe = rig_next_event(&end->drv->eq);
	assert_non_null(eqe);
	assert_int_equal(eqe[1], EVENT_PAGE_FAULT);
	expect_quiet(&alice);
	expect_quiet(&bob);
	return eqe + EQE_DATA;
}

static void resume(const struct end *end, u32 token, bool failed)
{
	u8 *in = rig_command(MLX5_CMD_OP_PAGE_FAULT_RESUME);

	SET(trans_page_fault_info, AT(page_fault_resume_in, in, page_fault_info), fault_token,
	    token);
	SET(trans_page_fault_info, AT(page_fault_resume_in, in, page_fault_info), error, failed);
	rig_must(end->drv->fn);
}

static void write_waits_for_the_targets_page(void **state)
{
	const u8 *fault;
	u32 key;

	connect_pair((struct options){});
	key = create_paged_key(&bob);
	POST(&alice, RDMA_WRITE, .len = LEN, .rkey = key);
	fault = expect_fault(&bob);
	assert_int_equal(load_be(fault + 4, 4), key);
	assert_int_equal(load_be(fault + 12, 4), LEN);
	assert_int_equal(load_be(fault + 16, 8), END_IOVA);
	expect_zeros(bob.memory, LEN);

	map_pages(&bob, key);
	resume(&bob, load_be(fault + 25, 3), false);
	expect_sent(&alice);
	assert_memory_equal(bob.memory, alice.memory, LEN);
}

static void send_waits_for_its_own_page(void **state)
{
	const u8 *fault;
	u32 key;

	connect_pair((struct options){});
	key = create_paged_key(&alice);
	POST(&alice, NOP, .flags = MLX5_WQE_CTRL_CQ_UPDATE);
	POST(&alice, RDMA_WRITE, .len = LEN, .lkey = key);
	fault = expect_fault(&alice);
	assert_int_equal(load_be(fault + 6, 2), 1);
	assert_int_equal(load_be(fault + 25, 3), alice.qpn);

	map_pages(&alice, key);
	expect_quiet(&alice);
	resume(&alice, load_be(fault + 12, 4), false);
	expect_sent(&alice);
	assert_memory_equal(bob.memory, alice.memory, LEN);
}

static void unresolved_fault_is_an_access_error(void **state)
{
	connect_pair((struct options){ .log_rd_atomic = 1 });
	POST(&alice, RDMA_READ, .len = LEN, .rkey = create_paged_key(&bob));
	resume(&bob, load_be(expect_fault(&bob) + 25, 3), true);
	expect_send_error(&alice, REMOTE_ACCESS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(write_waits_for_the_targets_page),
		RDMA_TEST(send_waits_for_its_own_page),
		RDMA_TEST(unresolved_fault_is_an_access_error),
	};

	return cmocka_run_group_tests_name("page_fault", tests, NULL, NULL);
}
