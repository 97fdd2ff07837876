/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside DEVX, with which a process writes firmware's commands itself.
 *
 * Any user may. So each command gets the context's uid, with which firmware lets it name only that
 * context's objects. We allow only the commands in opcodes.c, and make each of them name memory by
 * a umem, which is pinned, and never by its address.
 */
#ifndef _MLX5_IB_DEVX_H
#define _MLX5_IB_DEVX_H

#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5_user_ioctl_cmds.h>
#include <uapi/rdma/mlx5_user_ioctl_verbs.h>

#include "context.h"
#include "user/user.h"

/* Every command's input and output has at least so many bytes. */
#define MLX5_IB_DEVX_HEADER 16

enum mlx5_ib_devx_use {
	MLX5_IB_DEVX_GENERAL,
	MLX5_IB_DEVX_CREATE,
	MLX5_IB_DEVX_MODIFY,
	MLX5_IB_DEVX_QUERY,
};

/**
 * struct mlx5_ib_devx_opcode - a command that a process may send
 * @opcode: its number
 * @use: the method that takes it
 * @object: the command that destroys the kind of object which it is about
 * @id_bit: where it names that object, unless it makes one
 * @id_width: in bits
 * @size: we send at least so many bytes, so that firmware sees all of @umem_bits
 * @umem_bits: the bits that make it name a umem instead of an address, or 0
 */
struct mlx5_ib_devx_opcode {
	u16 opcode;
	enum mlx5_ib_devx_use use;
	u16 object;
	u16 id_bit;
	u16 id_width;
	u16 size;
	u16 umem_bits[2];
};

/* A checked copy of a process's command. Free it with kvfree(). */
struct mlx5_ib_devx_command {
	const struct mlx5_ib_devx_opcode *rule;
	u32 length;
	__be32 in[] __aligned(8);
};

/**
 * struct mlx5_ib_devx - an object that a process has made with a command of its own
 * @object: the common part
 * @fw: its number, and whether it exists
 * @undo: the command that destroys it
 * @count: of the flow counters that it is, or else 1
 * @cq: for a CQ, which gets its completion events
 * @eq: and the EQ in which it has room
 * @has_eq: it is such
 * @delays_drop: it is an RQ that needs the timer of delay drop
 * @subscriptions: to its events; under mlx5_ib_dev.devx_lock
 */
struct mlx5_ib_devx {
	struct ib_object object;
	struct mlx5_ib_fw fw;
	struct mlx5_cmd_undo undo;
	u32 count;
	struct mlx5_cq_listener cq;
	u32 eq;
	bool has_eq;
	bool delays_drop;
	struct list_head subscriptions;
};

/* Something to read from a channel: @id, and then @size bytes of @data */
struct mlx5_ib_record {
	struct list_head link;
	u64 id;
	u32 size;
	void *data; /* NULL if the record is part of a subscription; or else both are freed */
};

enum mlx5_ib_channel_type {
	MLX5_IB_CHANNEL_COMMANDS,
	MLX5_IB_CHANNEL_EVENTS,
	MLX5_IB_CHANNEL_COOKIES, /* events without their data */
};

/**
 * struct mlx5_ib_channel - a file for events, or for the answers to asynchronous commands
 * @refs: the file, and each command
 * @dev: the device, of which it may outlive all but the memory
 * @type: what it is for
 * @wait: for readers
 * @context: the one that made it, or NULL once that has gone
 * @link: in that context's channels
 * @records: those that are unread
 * @used: the bytes of their data, and of the answers that are to come
 * @has_overflowed: an event was lost
 * @subscriptions: that lead here
 * @num_subscriptions: how many
 *
 * mlx5_ib_dev.devx_lock protects all from @context on.
 */
struct mlx5_ib_channel {
	struct kref refs;
	struct mlx5_ib_dev *dev;
	enum mlx5_ib_channel_type type;
	wait_queue_head_t wait;
	struct mlx5_ib_context *context;
	struct list_head link;
	struct list_head records;
	size_t used;
	bool has_overflowed;
	struct list_head subscriptions;
	u32 num_subscriptions;
};

static inline struct mlx5_ib_context *mlx5_ib_context_of(struct uverbs_context *ctx)
{
	return to_mlx5_context(uverbs_ib_context(ctx));
}

/* channel.c */
int mlx5_ib_channel_create(struct uverbs_context *ctx, const struct uverbs_call *call, u16 fd_id,
			   enum mlx5_ib_channel_type type);
struct file *mlx5_ib_channel_file(struct uverbs_context *ctx, u64 fd, bool for_commands);
void mlx5_ib_channel_add(struct mlx5_ib_channel *channel, struct mlx5_ib_record *record);
void mlx5_ib_channel_put(struct mlx5_ib_channel *channel);

/* command.c */
struct mlx5_ib_devx_command *mlx5_ib_devx_read(struct uverbs_context *ctx,
					       const struct uverbs_arg *in,
					       enum mlx5_ib_devx_use use);
struct ib_object *mlx5_ib_devx_target(struct uverbs_context *ctx, u64 handle,
				      const struct mlx5_ib_devx_command *cmd);
int mlx5_ib_devx_execute(struct mlx5_ib_dev *dev, struct mlx5_ib_devx_command *cmd, void *out,
			 size_t out_len);

/* event.c */
void mlx5_ib_devx_events_init(struct mlx5_ib_devx *devx);
void mlx5_ib_devx_events_exit(struct mlx5_ib_devx *devx);
void mlx5_ib_unsubscribe_channel(struct mlx5_ib_channel *channel);

/* opcodes.c */
const struct mlx5_ib_devx_opcode *mlx5_ib_devx_find(u16 opcode, enum mlx5_ib_devx_use use);
int mlx5_ib_devx_check(struct mlx5_ib_dev *dev, struct mlx5_ib_devx_command *cmd);

#endif
