// SPDX-License-Identifier: GPL-2.0
/*
 * A command as the card sees it. Its queue entry holds the first 16 bytes of the
 * input and of the output, and the rest are in chains of mailboxes.
 */
#include <linux/bitfield.h>
#include <linux/dmapool.h>
#include <linux/slab.h>

#include "dev.h"
#include "fw/cmd/cmd.h"
#include "fw/cmd/request.h"

#define TRANSPORT_PCIE 7
#define DELIVERY GENMASK(7, 1)

#define MAILBOX_DATA_SIZE 512
#define MAILBOX_ALIGN 1024

/* A DMA pool never shrinks, so a command that needs more mailboxes has a pool of its own. */
#define MAX_SHARED_MAILBOXES 64

#define STATUS_BAD_RESOURCE_STATE 0x09

struct mlx5_mailbox {
	u8 data[MAILBOX_DATA_SIZE];
	u8 reserved0[48];
	__be64 next;
	__be32 number;
	u8 reserved1;
	u8 token;
	u8 signatures[2];
};

static_assert(sizeof(struct mlx5_mailbox) == 576);

static u32 mailboxes_for(size_t len)
{
	if (len <= MLX5_CMD_INLINE_SIZE)
		return 0;
	return DIV_ROUND_UP(len - MLX5_CMD_INLINE_SIZE, MAILBOX_DATA_SIZE);
}

struct dma_pool *mlx5_cmd_pool_create(struct mlx5_core_dev *dev)
{
	return dma_pool_create("mlx5_cmd", mlx5_dma_device(dev), sizeof(struct mlx5_mailbox),
			       MAILBOX_ALIGN, 0);
}

void mlx5_cmd_request_free(struct mlx5_cmd *cmd, struct mlx5_cmd_request *req)
{
	for (u32 i = 0; i < req->num_mailboxes && req->mailboxes[i].cpu; i++)
		dma_pool_free(req->pool, req->mailboxes[i].cpu, req->mailboxes[i].dma);
	if (req->pool != cmd->mailboxes)
		dma_pool_destroy(req->pool);
	kvfree(req);
}

/* Link @count mailboxes, and return the address of the first. */
static __be64 chain(const struct mlx5_dma_mailbox *mailboxes, u32 count, u8 token)
{
	__be64 next = 0;

	while (count--) {
		mailboxes[count].cpu->next = next;
		mailboxes[count].cpu->number = cpu_to_be32(count);
		mailboxes[count].cpu->token = token;
		next = cpu_to_be64(mailboxes[count].dma);
	}
	return next;
}

void mlx5_cmd_request_encode(struct mlx5_cmd_request *req, u8 token, const void *in, size_t in_len,
			     size_t out_len)
{
	struct mlx5_cmd_entry *entry = &req->entry;
	u8 parity = 0;

	memcpy(entry->in, in, min_t(size_t, in_len, MLX5_CMD_INLINE_SIZE));
	for (size_t i = 0, done = MLX5_CMD_INLINE_SIZE; done < in_len;
	     i++, done += MAILBOX_DATA_SIZE)
		memcpy(req->mailboxes[i].cpu->data, in + done,
		       min_t(size_t, in_len - done, MAILBOX_DATA_SIZE));

	entry->transport = TRANSPORT_PCIE;
	entry->in_len = cpu_to_be32(in_len);
	entry->out_len = cpu_to_be32(out_len);
	entry->in_mailbox = chain(req->mailboxes, req->num_in, token);
	entry->out_mailbox = chain(req->mailboxes + req->num_in, req->num_mailboxes - req->num_in,
				   token);
	entry->token = token;
	entry->status = MLX5_CMD_OWNER_CARD;
	for (size_t i = 0; i < sizeof(*entry); i++)
		parity ^= ((u8 *)entry)[i];
	entry->signature = ~parity;
}

struct mlx5_cmd_request *mlx5_cmd_request_alloc(struct mlx5_core_dev *dev, size_t in_len,
						size_t out_len)
{
	u32 num_mailboxes = mailboxes_for(in_len) + mailboxes_for(out_len);
	bool large = num_mailboxes > MAX_SHARED_MAILBOXES;
	/* A batch allocates while it holds slots, which a storage client may be waiting for. */
	gfp_t gfp = large ? GFP_KERNEL_ACCOUNT : GFP_NOIO;
	struct mlx5_cmd_request *req;

	/* Every destroy command is this small, and its caller could not cope with a failure. */
	if (num_mailboxes <= 1)
		gfp |= __GFP_NOFAIL;
	req = kvzalloc(struct_size(req, mailboxes, num_mailboxes), gfp);
	if (!req)
		return NULL;
	req->num_mailboxes = num_mailboxes;
	req->num_in = mailboxes_for(in_len);
	init_completion(&req->done);

	req->pool = large ? mlx5_cmd_pool_create(dev) : dev->cmd.mailboxes;
	if (!req->pool)
		goto free;
	for (u32 i = 0; i < num_mailboxes; i++) {
		struct mlx5_dma_mailbox *box = &req->mailboxes[i];

		box->cpu = dma_pool_zalloc(req->pool, gfp, &box->dma);
		if (!box->cpu)
			goto free;
	}
	return req;

free:
	mlx5_cmd_request_free(&dev->cmd, req);
	return NULL;
}

int mlx5_cmd_request_decode(struct mlx5_core_dev *dev, const struct mlx5_cmd_request *req,
			    void *out, size_t out_len, bool quiet)
{
	u8 delivery = FIELD_GET(DELIVERY, req->entry.status);
	const struct mlx5_dma_mailbox *box = req->mailboxes + req->num_in;
	u8 status;

	if (delivery) {
		mlx5_err(dev, "%s was not delivered: %s (%#x)\n", mlx5_cmd_name(req->opcode),
			 mlx5_cmd_delivery_name(delivery), delivery);
		return -EIO;
	}

	memcpy(out, req->entry.out, min_t(size_t, out_len, MLX5_CMD_INLINE_SIZE));
	for (size_t done = MLX5_CMD_INLINE_SIZE; done < out_len; box++, done += MAILBOX_DATA_SIZE)
		memcpy(out + done, box->cpu->data,
		       min_t(size_t, out_len - done, MAILBOX_DATA_SIZE));

	status = mlx5_get(nop_out, out, status);
	/* Only firmware knows which of a process's DEVX objects need each other, so we ask it. */
	if (status == STATUS_BAD_RESOURCE_STATE &&
	    mlx5_get(alloc_pd_in, (const void *)req->entry.in, uid))
		quiet = true;
	if (status && !quiet)
		mlx5_err(dev, "%s failed: %s (%#x), syndrome %#x\n", mlx5_cmd_name(req->opcode),
			 mlx5_cmd_status_name(status), status, mlx5_get(nop_out, out, syndrome));
	return mlx5_cmd_status_errno(status);
}
