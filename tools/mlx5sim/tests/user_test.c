// SPDX-License-Identifier: GPL-2.0
/* Firmware keeps a user context to its own objects and memory. Device memory is here too. */
#include "../fw/mkey.h"
#include "../pci/dma.h"
#include "../pci/endpoint.h"
#include "user.h"

#define DRV rig_driver(0, 0)
#define expect_status(status) assert_int_equal(rig_execute(DRV->fn), STATUS_##status)

static void context_cannot_name_anothers_objects(void **state)
{
	struct user owner = user_create(DRV, false, true), other = user_create(DRV, false, true);
	struct user mixed[] = { other, other, other };

	mixed[0].umem = owner.umem;
	mixed[1].pd = owner.pd;
	mixed[2].uar = owner.uar;
	for (int i = 0; i < 2; i++) {
		user_key_command(&mixed[i], 0, USER_MEMORY, ALL_ACCESS);
		expect_status(BAD_RESOURCE);
	}
	user_cq_command(&mixed[2], 0);
	expect_status(BAD_RESOURCE);

	SET(dealloc_pd_in, user_command(&other, MLX5_CMD_OP_DEALLOC_PD), pd, owner.pd);
	expect_status(BAD_RESOURCE);
	SET(dealloc_pd_in, user_command(&other, MLX5_CMD_OP_DEALLOC_PD), pd, DRV->pd);
	expect_status(BAD_RESOURCE);
	SET(dealloc_pd_in, user_command(&owner, MLX5_CMD_OP_DEALLOC_PD), pd, owner.pd);
	expect_status(OK);
}

static void context_cannot_name_physical_memory(void **state)
{
	struct user user = user_create(DRV, false, true);
	struct rig_queue cq;

	user_key_command(&user, 0, USER_MEMORY, ALL_ACCESS);
	SET(create_mkey_in, rig.in, mkey_umem_valid, 0);
	expect_status(BAD_PARAMETER);
	user_key_command(&user, ADAPTER_PAGE_SIZE, USER_MEMORY, ALL_ACCESS);
	expect_status(BAD_PARAMETER);
	user_cq_command(&user, USER_MEMORY - 64);
	expect_status(BAD_PARAMETER);

	/* The kernel makes a verbs CQ with the context's uid, and pages that it has pinned. */
	SET(cqc, rig_cq_command(DRV, &cq, 4), uar_page, user.uar);
	SET(create_cq_in, rig.in, uid, user.uid);
	expect_status(OK);
}

static void card_writes_only_to_a_writable_umem(void **state)
{
	struct user user = user_create(DRV, false, false);

	user_cq_command(&user, 0);
	expect_status(BAD_PARAMETER);
	user_key_command(&user, 0, USER_MEMORY, LOCAL_READ | REMOTE_WRITE);
	expect_status(BAD_PARAMETER);
	user_key_command(&user, 0, USER_MEMORY, LOCAL_READ | REMOTE_READ);
	expect_status(OK);
}

static void context_has_only_its_rights(void **state)
{
	struct user plain = user_create(DRV, false, true), raw = user_create(DRV, true, true);

	user_command(&raw, MLX5_CMD_OP_TEARDOWN_HCA);
	expect_status(BAD_OPCODE);
	user_command(&plain, MLX5_CMD_OP_CREATE_FLOW_TABLE);
	expect_status(BAD_PARAMETER);
	user_command(&raw, MLX5_CMD_OP_CREATE_FLOW_TABLE);
	SET(create_flow_table_in, rig.in, flow_table_context.level, 1);
	expect_status(OK);

	assert_int_equal(rig_simple(DRV->fn, MLX5_CMD_OP_DESTROY_UCTX, raw.uid),
			 STATUS_BAD_RESOURCE_STATE);
	raw.uid += 100;
	user_command(&raw, MLX5_CMD_OP_ALLOC_PD);
	expect_status(BAD_PARAMETER);
}

static void reserved_qpn_is_its_contexts(void **state)
{
	struct user owner = user_create(DRV, false, true), other = user_create(DRV, false, true);
	u32 qpn;

	SET(general_obj_in_cmd_hdr, user_command(&owner, MLX5_CMD_OP_CREATE_GENERAL_OBJECT),
	    obj_type, OBJ_TYPE_RESERVED_QPN + 1);
	expect_status(BAD_PARAMETER);
	SET(general_obj_in_cmd_hdr, rig.in, obj_type, OBJ_TYPE_RESERVED_QPN);
	qpn = rig_must(DRV->fn);
	SET(general_obj_in_cmd_hdr, rig.in, op_param.create.log_obj_range, 1);
	expect_status(BAD_PARAMETER);

	SET(general_obj_in_cmd_hdr, user_command(&other, MLX5_CMD_OP_DESTROY_GENERAL_OBJECT),
	    obj_type, OBJ_TYPE_RESERVED_QPN);
	SET(general_obj_in_cmd_hdr, rig.in, obj_id, qpn);
	expect_status(BAD_RESOURCE);
	SET(general_obj_in_cmd_hdr, rig.in, uid, owner.uid);
	expect_status(OK);
}

static void device_memory_is_the_same_by_bar_and_by_key(void **state)
{
	u32 key;

	connect_pair((struct options){ .log_rd_atomic = 1 });
	assert_int_equal(memic_alloc(bob.drv, 128, 64), STATUS_OK);
	assert_int_equal(memic_alloc(bob.drv, 64, 128), STATUS_NO_RESOURCES);
	memic_key_command(bob.drv, 128, 65);
	assert_int_equal(rig_execute(bob.drv->fn), STATUS_BAD_PARAMETER);
	memic_key_command(bob.drv, 128, 64);
	key = rig_must(bob.drv->fn) << 8 | (bob.key & 0xff);

	POST(&alice, RDMA_WRITE, .len = 8, .rkey = key, .remote_offset = 16 - END_IOVA);
	expect_sent(&alice);
	assert_int_equal(htobe64(pci_bar_read(bob.drv->fn->pci, 0, MEMIC_OFFSET + 128 + 16, 8)),
			 load_be(alice.memory, 8));
	POST(&alice, RDMA_READ, .len = 8, .rkey = key, .remote_offset = 60 - END_IOVA);
	expect_send_error(&alice, REMOTE_ACCESS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(context_cannot_name_anothers_objects),
		RIG_TEST(context_cannot_name_physical_memory),
		RIG_TEST(card_writes_only_to_a_writable_umem),
		RIG_TEST(context_has_only_its_rights),
		RIG_TEST(reserved_qpn_is_its_contexts),
		RDMA_TEST(device_memory_is_the_same_by_bar_and_by_key),
	};

	return cmocka_run_group_tests_name("user", tests, NULL, NULL);
}
