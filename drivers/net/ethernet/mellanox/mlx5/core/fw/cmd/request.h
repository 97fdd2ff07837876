/* SPDX-License-Identifier: GPL-2.0 */
/* One command on its way through the queue. */
#ifndef _MLX5_CMD_REQUEST_H
#define _MLX5_CMD_REQUEST_H

#include <linux/completion.h>

#include "fw/cmd/cmd.h"

#define MLX5_CMD_INLINE_SIZE 16

/* In mlx5_cmd_entry.status */
#define MLX5_CMD_OWNER_CARD BIT(0)

struct mlx5_cmd_entry {
	u8 transport;
	u8 reserved0[3];
	__be32 in_len;
	__be64 in_mailbox;
	u8 in[MLX5_CMD_INLINE_SIZE];
	u8 out[MLX5_CMD_INLINE_SIZE];
	__be64 out_mailbox;
	__be32 out_len;
	u8 token;
	u8 signature;
	u8 reserved1;
	u8 status;
};

static_assert(sizeof(struct mlx5_cmd_entry) == 64);

struct mlx5_dma_mailbox {
	struct mlx5_mailbox *cpu;
	dma_addr_t dma;
};

/*
 * Who sent a command, so that slots can be shared fairly: a cgroup and a process in it, say.
 * Both fields are only ever compared.
 */
struct mlx5_cmd_sender {
	const void *group;
	u32 member;
};

struct mlx5_cmd_request {
	struct mlx5_cmd_entry entry; /* our copy: as sent, and then as answered */
	struct completion done;
	struct list_head link; /* in mlx5_cmd.abandoned */
	struct mlx5_cmd_sender sender;
	struct mlx5_cmd_undo undo;
	struct dma_pool *pool; /* of the mailboxes */
	unsigned long deadline;
	u16 opcode;
	u8 slot;
	u32 batch; /* the slots that share its doorbell, its own included */
	bool answered;
	bool abandoned;
	u32 num_in;
	u32 num_mailboxes;
	/* The input's, then the output's */
	struct mlx5_dma_mailbox mailboxes[] __counted_by(num_mailboxes);
};

struct dma_pool *mlx5_cmd_pool_create(struct mlx5_core_dev *dev);
struct mlx5_cmd_request *mlx5_cmd_request_alloc(struct mlx5_core_dev *dev, size_t in_len,
						size_t out_len);
void mlx5_cmd_request_free(struct mlx5_cmd *cmd, struct mlx5_cmd_request *req);
void mlx5_cmd_request_encode(struct mlx5_cmd_request *req, u8 token, const void *in, size_t in_len,
			     size_t out_len);
int mlx5_cmd_request_decode(struct mlx5_core_dev *dev, const struct mlx5_cmd_request *req,
			    void *out, size_t out_len, bool quiet);

#endif
