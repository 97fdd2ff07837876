// SPDX-License-Identifier: GPL-2.0
/* What every input starts with: two QPs of a kind that it chooses, keys and Ethernet queues. */
#include "../fabric/port.h"
#include "../fw/firmware.h"
#include "../fw/mkey.h"
#include "../pci/dma.h"
#include "../tests/umr.h"
#include "../tests/user.h"
#include "../transport/qp.h"
#include "fuzz.h"

#define LOG_HUGE_PAGE 24
#define HUGE_PAGES 64

struct world world;
const u8 group_gid[GID_SIZE] = { [10] = 0xff, 0xff, 224, 0, 0, 1 };

u32 any_object(const struct function *fn, enum object_type type)
{
	const struct object_table *table = &fn->fw->objects[type];
	u32 skip = table->count && one_in(2) ? below(table->count) : 0;

	for (u32 age = 1; age <= table->capacity; age++) {
		u32 slot = (table->next + table->capacity - age) % table->capacity;

		if (table->slots[slot] && !skip--)
			return table->slots[slot]->id;
	}
	return 0;
}

u32 any_key(const struct end *end)
{
	return ONE_OF(end->key, world.keys[KEY_MW], world.keys[KEY_MTT],
		      world.keys[below(KEY_KINDS)], end->drv->lkey, RESERVED_LKEY,
		      ONE_OF(TERMINATOR_LKEY, DUMP_FILL_KEY));
}

static u32 create_key(enum key_kind kind)
{
	u8 *mkc = key_command(HOME, alice.memory, END_IOVA, 4 * ADAPTER_PAGE_SIZE, ALL_ACCESS);
	u8 *list = rig.in + IFC_BYTES(create_mkey_in);

	SET(mkc, mkc, mkey_7_0, 0);
	SET(mkc, mkc, umr_en, kind != KEY_HUGE);
	SET(mkc, mkc, en_rinval, kind != KEY_HUGE);
	SET(mkc, mkc, translations_octword_size, HUGE_PAGES);
	if (kind == KEY_MW) {
		SET(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_KLMS);
		SET(create_mkey_in, rig.in, translations_octword_actual_size, 1);
		mlx5dv_set_data_seg((void *)list, END_MEMORY, alice.key, END_IOVA);
	} else if (kind == KEY_HUGE) {
		u64 page = rig_addr(rig_alloc(BIT(LOG_HUGE_PAGE)));

		SET(mkc, mkc, log_page_size, LOG_HUGE_PAGE);
		SET(mkc, mkc, len, BIT(LOG_HUGE_PAGE) * (HUGE_PAGES + 1));
		SET(create_mkey_in, rig.in, translations_octword_actual_size, HUGE_PAGES);
		for (size_t i = 0; i < HUGE_PAGES + 2; i++)
			store_be(list + i * MTT_ENTRY_SIZE, MTT_ENTRY_SIZE, page);
	} else if (kind == KEY_PAGED) {
		SET(create_mkey_in, rig.in, pg_access, 1);
	} else if (kind == KEY_MEMIC) {
		assert_int_equal(memic_alloc(HOME, 0, ADAPTER_PAGE_SIZE), STATUS_OK);
		memic_key_command(HOME, 0, ADAPTER_PAGE_SIZE);
	} else if (kind == KEY_UMEM) {
		struct user user = user_create(HOME, one_in(2), !one_in(8));

		user_cq_command(&user, 0);
		rig_execute(HOME->fn);
		user_key_command(&user, 0, USER_MEMORY, LOCAL_READ);
	}
	return rig_must(HOME->fn) << 8;
}

static void create_end(struct end *end, struct driver *drv, struct options options, bool shared)
{
	struct test_srq *srq = &world.srqs[end == &bob];

	if (options.type == MLX5_QPC_ST_XRC) {
		rig_command(MLX5_CMD_OP_ALLOC_XRCD);
		options.xrcd = rig_must(drv->fn);
	} else if (shared || options.type == QP_TYPE_DCI) {
		srq_create(srq, drv, 0, 0);
		options.srq = srq->id;
	}
	end_create(end, drv, options);
	if (options.xrcd)
		srq_create(srq, drv, options.xrcd, end->receive_cq.id);
	if (options.type == MLX5_QPC_ST_UD) {
		u8 *in = rig_command(MLX5_CMD_OP_ATTACH_TO_MCG);

		SET(attach_to_mcg_in, in, qpn, end->qpn);
		memcpy(AT(attach_to_mcg_in, in, multicast_gid), group_gid, GID_SIZE);
		rig_must(drv->fn);
	}
}

/* Unlike end_restart(), this accepts a refusal: an input may have broken anything. */
void reconnect(struct end *end)
{
	u8 mtu = IBV_MTU_256 + below(5), timeout = ONE_OF(14, 1, 0, 31);

	rig_simple(end->drv->fn, MLX5_CMD_OP_2RST_QP, end->qpn);
	end->sends = 0;
	end->receives = 0;
	store_be(end->doorbell_record, 8, 0);
	for (int step = MLX5_CMD_OP_RST2INIT_QP; step <= MLX5_CMD_OP_RTR2RTS_QP; step++) {
		u8 *qpc = end_modify_command(end, step, end == &bob ? &alice : &bob);

		if (end->options.psn % 2)
			SET(qpc, qpc, mtu, mtu);
		SET(qpc, qpc, primary_address_path.ack_timeout, timeout);
		rig_execute(end->drv->fn);
	}
}

static struct options any_options(void)
{
	return (struct options){
		.type = ONE_OF(MLX5_QPC_ST_RC, MLX5_QPC_ST_RC, MLX5_QPC_ST_RC, MLX5_QPC_ST_XRC,
			       MLX5_QPC_ST_XRC, MLX5_QPC_ST_UC, MLX5_QPC_ST_UD, MLX5_QPC_ST_QP1,
			       QP_TYPE_UMR, QP_TYPE_DCI),
		.address = below(ADDRESSES),
		.psn = -any_size(24) & PSN_MASK,
		.affinity = below(RIG_PORTS + 1),
		.log_rd_atomic = below(5),
		.denied = one_in(8) ? take(1) : 0,
		.fewer_retries = below(8),
		.fewer_rnr_retries = below(8),
		.rnr_timer = below(32),
		.log_cq = one_in(8) ? 2 : 6,
		.kernel = one_in(2),
		.blocks_loopback = one_in(2),
	};
}

void world_create(void)
{
	struct options options = any_options();
	bool loops = one_in(4) && options.type != MLX5_QPC_ST_QP1, shared = one_in(4);

	/* Outside a test, cmocka would fail an assertion without a word. */
	setenv("CMOCKA_TEST_ABORT", "1", 0);
	world = (struct world){};
	rdma_setup(NULL);
	if (one_in(4))
		rig_create_lag(0);

	create_end(&alice, HOME, options, shared);
	create_end(&bob, loops ? HOME : rig_driver(1, 0), options, shared);
	end_connect(&alice, &bob);
	end_connect(&bob, &alice);
	if (options.type == QP_TYPE_DCI)
		dct_create(&bob, &world.srqs[1]);
	for (int kind = 0; kind < KEY_KINDS; kind++)
		world.keys[kind] = create_key(kind);

	nic_set_mtu(HOME->fn, ONE_OF(PORT_MAX_MTU, PORT_MAX_MTU, 1522));
	nic_set_mtu(rig_function(1, 0), PORT_MAX_MTU);
	nic_create_sq(&world.sq, HOME, options.affinity, one_in(2));
	steering_create();
}
