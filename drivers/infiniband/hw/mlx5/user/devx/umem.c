// SPDX-License-Identifier: GPL-2.0
/* A umem: pinned memory that firmware knows by a number, for the objects of DEVX to lie in. */
#include <linux/slab.h>

#include "user/devx/devx.h"

struct mlx5_ib_umem {
	struct ib_object object;
	struct mlx5_ib_fw fw;
};

/*
 * We do not know which addresses a key over it will have, and those must agree with the memory's
 * within a page. So its pages are large only if it starts and ends with one. 0 if none is allowed.
 */
static u32 choose_page_shift(const struct ib_umem *umem, u64 allowed)
{
	u64 start = ib_umem_start(umem);
	u32 aligned = clamp_t(u32, __ffs64(start | umem->length), MLX5_IB_PAGE_SHIFT,
			      MLX5_IB_MAX_PAGE_SHIFT);
	u32 most = ib_umem_page_shift(umem, start, aligned);

	if (most < MLX5_IB_PAGE_SHIFT)
		return 0;
	allowed &= GENMASK_ULL(most, MLX5_IB_PAGE_SHIFT);
	return allowed ? __fls(allowed) : 0;
}

static int create_in_firmware(struct mlx5_ib_umem *umem, struct ib_umem *memory, u32 shift,
			      bool writable)
{
	struct mlx5_ib_buffer pages = { memory, .extra_shift = shift - MLX5_IB_PAGE_SHIFT };
	struct mlx5_ib_command *cmd __free(kvfree) =
		mlx5_ib_command_alloc(mlx5_bytes(create_umem_in), &pages);
	u64 count = ib_umem_count_pages(memory, shift);
	__be64 *mtt;

	if (IS_ERR(cmd))
		return PTR_ERR(cmd);
	mtt = mlx5_addr(create_umem_in, cmd->in, umem.mtt);
	for (u64 i = 0; i < count; i++)
		mtt[i] |= cpu_to_be64(writable ? MLX5_IB_MTT_PRESENT : MLX5_IB_MTT_READ);
	mlx5_set(create_umem_in, cmd->in, umem.log_page_size, pages.extra_shift);
	mlx5_set(create_umem_in, cmd->in, umem.page_offset, ib_umem_start(memory) % BIT_ULL(shift));
	mlx5_set64(create_umem_in, cmd->in, umem.num_of_mtt, count);
	return mlx5_ib_fw_create(&umem->object, &umem->fw, MLX5_CMD_OP_CREATE_UMEM, cmd->in,
				 cmd->length);
}

static int build_umem(struct ib_object *object, const struct ib_caller *caller, const void *call)
{
	u64 addr = uverbs_value(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ADDR);
	u64 fd = uverbs_handle(call, MLX5_IB_ATTR_DEVX_UMEM_REG_DMABUF_FD);
	struct ib_mr_attr attr = {
		.length = uverbs_value(call, MLX5_IB_ATTR_DEVX_UMEM_REG_LEN),
		.access = uverbs_value(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ACCESS),
	};
	bool writable = attr.access & IB_ACCESS_ANY_WRITE;
	int err = mlx5_ib_uid(object) ? ib_mr_check(object->ibdev, &attr) : -EINVAL;
	struct ib_umem *memory;
	u32 shift;

	if (err)
		return err;
	if (fd == UVERBS_NONE)
		memory = uverbs_pin(object, addr, attr.length, writable);
	else
		memory = uverbs_pin_fd(object, min_t(u64, fd, INT_MAX), addr, attr.length);
	if (IS_ERR(memory))
		return PTR_ERR(memory);

	shift = choose_page_shift(memory,
				  uverbs_handle(call, MLX5_IB_ATTR_DEVX_UMEM_REG_PGSZ_BITMAP));
	if (!shift)
		return ib_refuse(object->ibdev, -EINVAL,
				 "the memory is not in pages of such a size");
	return create_in_firmware(container_of(object, struct mlx5_ib_umem, object), memory, shift,
				  writable);
}

static int stop_umem(struct ib_object *object)
{
	return mlx5_ib_fw_destroy(object, &container_of(object, struct mlx5_ib_umem, object)->fw);
}

const struct ib_object_ops mlx5_ib_umem_ops = { sizeof(struct mlx5_ib_umem), stop_umem };

static int register_umem(struct uverbs_context *ctx, struct uverbs_call *call)
{
	static const struct ib_object_type type = { MLX5_IB_OBJ_UMEM, 0, IB_UNTRACKED, build_umem };
	struct mlx5_ib_umem *umem;
	struct uverbs_create new;
	int err = uverbs_create_begin(&new, ctx, MLX5_IB_OBJ_UMEM, NULL);

	if (err)
		return err;
	umem = uverbs_create_set(&new, ib_object_create(&new.caller, &type, call));
	if (umem)
		err = uverbs_put_u32(call, MLX5_IB_ATTR_DEVX_UMEM_REG_OUT_ID, umem->fw.number) ?:
			      uverbs_put_handle(call, MLX5_IB_ATTR_DEVX_UMEM_REG_HANDLE,
						new.handle);
	return uverbs_create_end(&new, err);
}

const struct uverbs_method mlx5_ib_umem_methods[] = {
	{
		.object = MLX5_IB_OBJECT_DEVX_UMEM,
		.id = MLX5_IB_METHOD_DEVX_UMEM_REG,
		.run = register_umem,
		.attrs = {
			{ MLX5_IB_ATTR_DEVX_UMEM_REG_HANDLE, UVERBS_HANDLE },
			{ MLX5_IB_ATTR_DEVX_UMEM_REG_ADDR, UVERBS_U64 },
			{ MLX5_IB_ATTR_DEVX_UMEM_REG_LEN, UVERBS_U64 },
			{ MLX5_IB_ATTR_DEVX_UMEM_REG_ACCESS, UVERBS_FLAGS, .optional = true },
			{ MLX5_IB_ATTR_DEVX_UMEM_REG_PGSZ_BITMAP, UVERBS_U64, .optional = true },
			{ MLX5_IB_ATTR_DEVX_UMEM_REG_DMABUF_FD, UVERBS_HANDLE, .optional = true },
			{ MLX5_IB_ATTR_DEVX_UMEM_REG_OUT_ID, UVERBS_OUT, 4, 4 },
		},
	},
	{
		.object = MLX5_IB_OBJECT_DEVX_UMEM,
		.id = MLX5_IB_METHOD_DEVX_UMEM_DEREG,
		.run = uverbs_method_destroy,
		.destroys = MLX5_IB_OBJ_UMEM,
		.attrs = { { MLX5_IB_ATTR_DEVX_UMEM_DEREG_HANDLE, UVERBS_HANDLE } },
	},
	{},
};
