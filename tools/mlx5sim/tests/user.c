// SPDX-License-Identifier: GPL-2.0
#include "../fw/mkey.h"
#include "../pci/dma.h"
#include "user.h"

/* Byte offsets that Linux's header has no names for */
#define CQ_RECORD_UMEM 0x14
#define CQ_UMEM_OFFSET 0x50
#define CQ_UMEM_ID 0x58
#define KEY_UMEM_ID 0x64
#define KEY_UMEM_OFFSET 0x68

u8 *user_command(const struct user *user, u16 opcode)
{
	SET(alloc_pd_in, rig_command(opcode), uid, user->uid);
	return rig.in;
}

struct user user_create(struct driver *drv, bool raw_rights, bool writable)
{
	struct user user = { drv, .memory = rig_alloc(USER_MEMORY) };
	u8 *umem;

	SET(create_uctx_in, rig_command(MLX5_CMD_OP_CREATE_UCTX), uctx.cap, raw_rights);
	user.uid = rig_must(drv->fn);
	user_command(&user, MLX5_CMD_OP_ALLOC_PD);
	user.pd = rig_must(drv->fn);
	user_command(&user, MLX5_CMD_OP_ALLOC_UAR);
	user.uar = rig_must(drv->fn);

	umem = AT(create_umem_in, user_command(&user, MLX5_CMD_OP_CREATE_UMEM), umem);
	SET(umem, umem, num_of_mtt, USER_MEMORY / ADAPTER_PAGE_SIZE);
	(writable ? rig_list_mtts : rig_list_pages)(AT(umem, umem, mtt), user.memory, USER_MEMORY);
	user.umem = rig_must(drv->fn);
	return user;
}

void user_cq_command(const struct user *user, u64 offset)
{
	u8 *in = user_command(user, MLX5_CMD_OP_CREATE_CQ);

	SET(create_cq_in, in, cq_context.log_cq_size, 6);
	SET(create_cq_in, in, cq_context.uar_page, user->uar);
	SET(create_cq_in, in, cq_context.c_eqn_or_apu_element, user->drv->eq.id);
	SET(create_cq_in, in, cq_context.dbr_umem_valid, 1);
	SET(create_cq_in, in, cq_context.dbr_addr, USER_MEMORY - 8);
	SET(create_cq_in, in, cq_umem_valid, 1);
	store_be(in + CQ_RECORD_UMEM, 4, user->umem);
	store_be(in + CQ_UMEM_ID, 4, user->umem);
	store_be(in + CQ_UMEM_OFFSET, 8, offset);
}

void user_key_command(const struct user *user, u64 offset, u64 len, u8 access)
{
	SET(mkc, key_command(user->drv, user->memory, offset, len, access), pd, user->pd);
	SET(create_mkey_in, rig.in, uid, user->uid);
	SET(create_mkey_in, rig.in, mkey_umem_valid, 1);
	store_be(rig.in + KEY_UMEM_ID, 4, user->umem);
	store_be(rig.in + KEY_UMEM_OFFSET, 8, offset);
}

int memic_alloc(const struct driver *drv, u64 offset, u32 len)
{
	u8 *in = rig_command(MLX5_CMD_OP_ALLOC_MEMIC);

	SET(alloc_memic_in, in, range_start_addr, MEMIC_OFFSET + offset);
	SET(alloc_memic_in, in, range_size, len);
	SET(alloc_memic_in, in, memic_size, len);
	return rig_execute(drv->fn);
}

void memic_key_command(const struct driver *drv, u64 offset, u32 len)
{
	u8 *mkc = key_command(drv, rig.ram, 0, 0, ALL_ACCESS);

	SET(mkc, mkc, access_mode_1_0, MLX5_MKC_ACCESS_MODE_MEMIC & 3);
	SET(mkc, mkc, access_mode_4_2, MLX5_MKC_ACCESS_MODE_MEMIC >> 2);
	SET(mkc, mkc, start_addr, MEMIC_OFFSET + offset);
	SET(mkc, mkc, len, len);
}
