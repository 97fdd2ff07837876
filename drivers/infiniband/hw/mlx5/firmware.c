// SPDX-License-Identifier: GPL-2.0
/* Making firmware objects for verbs objects, and describing their memory. */
#include <linux/slab.h>

#include "context.h"

/*
 * Firmware does not say what an object costs it. The largest context in mlx5_ifc.h has
 * 256 bytes, and this allows four times that for the state that the card keeps to itself.
 */
#define MIN_OBJECT_COST SZ_1K

/* For each RDMA read or atomic that a QP may have to answer again */
#define RESPONDER_RESOURCE_COST 64

/* For each entry that a flow table has room for */
#define FLOW_ENTRY_COST 16
#define MAX_LOG_FLOW_ENTRIES 24U

static struct mlx5_ib_context *context_of(struct ib_object *object)
{
	if (object->kind == IB_OBJ_CONTEXT)
		return container_of(object, struct mlx5_ib_context, base.object);
	return object->context ? to_mlx5_context(object->context) : NULL;
}

/*
 * A process's objects have its uid, so that those which it makes with DEVX can name them. But
 * the kernel changes mkeys by itself, XRC's objects serve other processes too, and only the
 * kernel's flow entries name counters and actions.
 */
u16 mlx5_ib_uid(struct ib_object *object)
{
	const struct mlx5_ib_context *context = context_of(object);

	switch (object->kind) {
	case IB_OBJ_MR:
	case IB_OBJ_MW:
	case IB_OBJ_FLOW_COUNTERS:
	case MLX5_IB_OBJ_FLOW_ACTION:
		return MLX5_UID_KERNEL;
	case IB_OBJ_QP:
		if (container_of(object, struct ib_qp, object)->type == IB_QPT_XRC_INI)
			return MLX5_UID_KERNEL;
		break;
	case IB_OBJ_SRQ:
		if (container_of(object, struct ib_srq, object)->type == IB_UVERBS_SRQT_XRC)
			return MLX5_UID_KERNEL;
	}
	return context ? context->uid : MLX5_UID_KERNEL;
}

/* For a command about @owner's objects whose output is only a status */
int mlx5_ib_write(struct ib_object *owner, u16 opcode, void *in, size_t length)
{
	mlx5_cmd_set_uid(in, mlx5_ib_uid(owner));
	return mlx5_cmd_write(mlx5_ib_dev_of(owner)->core, opcode, in, length);
}

static u64 count_pages(const struct mlx5_ib_buffer *buffer)
{
	u64 pages = 0;

	if (buffer->umem)
		return ib_umem_count_pages(buffer->umem, MLX5_IB_PAGE_SHIFT + buffer->extra_shift);
	for (size_t i = 0; i < ARRAY_SIZE(buffer->rings) && buffer->rings[i]; i++)
		pages += mlx5_ring_count_pages(buffer->rings[i]);
	return pages;
}

static void list_pages(const struct mlx5_ib_buffer *buffer, __be64 *list)
{
	if (buffer->umem) {
		struct ib_page_walk walk =
			ib_umem_walk_pages(buffer->umem, MLX5_IB_PAGE_SHIFT + buffer->extra_shift,
					   0);

		ib_umem_next_pages(&walk, list, SIZE_MAX);
	}
	for (size_t i = 0; i < ARRAY_SIZE(buffer->rings) && buffer->rings[i]; i++)
		list = mlx5_ring_list_pages(buffer->rings[i], list);
}

/* A zeroed command of @head bytes, then the pages of @buffer. Free it with kvfree(). */
struct mlx5_ib_command *mlx5_ib_command_alloc(size_t head, const struct mlx5_ib_buffer *buffer)
{
	u64 length = head + round_up(count_pages(buffer), 2) * sizeof(__be64);
	struct mlx5_ib_command *cmd;

	if (length > MLX5_IB_MAX_LIST)
		return ERR_PTR(-ENOMEM);
	cmd = kvzalloc(sizeof(*cmd) + length, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!cmd)
		return ERR_PTR(-ENOMEM);
	cmd->length = length;
	list_pages(buffer, (void *)cmd->in + head);
	return cmd;
}

/*
 * Charge for the host pages that firmware borrows for one object, whose context and list
 * have @size bytes. The pages themselves serve many processes, and a VF's are its PF's.
 */
int mlx5_ib_charge(struct ib_object *owner, size_t size)
{
	return ib_object_charge(owner, max_t(size_t, size, MIN_OBJECT_COST));
}

/* A command holds the object's context and its list of pages, which firmware must keep. */
static size_t estimate_cost(const struct mlx5_info *info, u16 opcode, const void *in, size_t length)
{
	switch (opcode) {
	case MLX5_CMD_OP_CREATE_MKEY:
		/* A key may have room for more than the command lists. */
		return (size_t)MLX5_IB_OCTWORD_SIZE *
		       mlx5_get(create_mkey_in, in,
				memory_key_mkey_entry.translations_octword_size);
	case MLX5_CMD_OP_CREATE_QP:
		return length +
		       (size_t)RESPONDER_RESOURCE_COST * mlx5_ib_limit(info, log_max_ra_res_qp);
	case MLX5_CMD_OP_CREATE_FLOW_TABLE:
		return (size_t)FLOW_ENTRY_COST
		       << min(mlx5_get(create_flow_table_in, in, flow_table_context.log_size),
			      MAX_LOG_FLOW_ENTRIES);
	default:
		return length;
	}
}

int mlx5_ib_charge_for(struct ib_object *owner, u16 opcode, const void *in, size_t length)
{
	return mlx5_ib_charge(owner,
			      estimate_cost(mlx5_ib_dev_of(owner)->info, opcode, in, length));
}

/* Note how a command to make @fw ended. Returns @err. */
int mlx5_ib_fw_note(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode, int err)
{
	if (!err)
		fw->destroy_opcode = mlx5_cmd_destroy_opcode(opcode);
	else if (err == -ETIMEDOUT)
		owner->in_doubt = true;
	return err;
}

/* The same, and charge for an object that mlx5_core has made. Returns @err, or -ENOMEM. */
int mlx5_ib_fw_created(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode, int err)
{
	return mlx5_ib_fw_note(owner, fw, opcode, err) ?: mlx5_ib_charge(owner, 0);
}

int mlx5_ib_fw_create(struct ib_object *owner, struct mlx5_ib_fw *fw, u16 opcode, void *in,
		      size_t length)
{
	struct mlx5_ib_dev *dev = mlx5_ib_dev_of(owner);
	int err = mlx5_ib_charge_for(owner, opcode, in, length);

	if (err)
		return err;
	mlx5_cmd_set_uid(in, mlx5_ib_uid(owner));
	err = mlx5_cmd_create(dev->core, opcode, in, length, &fw->number);
	return mlx5_ib_fw_note(owner, fw, opcode, err);
}

/*
 * Note how a command to destroy @fw ended. After a time-out it is never sent again:
 * if the first one went through, the number may be another process's by now.
 */
int mlx5_ib_fw_destroyed(struct ib_object *owner, struct mlx5_ib_fw *fw, int err)
{
	if (err == -ETIMEDOUT)
		owner->in_doubt = true;
	if (!err || mlx5_cmd_outcome_unknown(err))
		fw->destroy_opcode = 0;
	/* That is firmware's answer while a DEVX object, of which we know little, needs @fw. */
	if (err == -EINVAL && owner->context && owner->context->has_hidden_parents)
		return -EBUSY;
	/* A fenced card can reach nothing. */
	return err == -ENXIO ? 0 : err;
}

int mlx5_ib_fw_destroy(struct ib_object *owner, struct mlx5_ib_fw *fw)
{
	struct mlx5_core_dev *core = mlx5_ib_dev_of(owner)->core;

	if (!fw->destroy_opcode)
		return 0;
	return mlx5_ib_fw_destroyed(owner, fw,
				    mlx5_cmd_simple_as(core, mlx5_ib_uid(owner), fw->destroy_opcode,
						       fw->number));
}
