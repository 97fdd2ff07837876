/* SPDX-License-Identifier: GPL-2.0 */
/* The netdev's queues, and the entries that they share with the card. */
#ifndef _MLX5_EN_QUEUE_H
#define _MLX5_EN_QUEUE_H

#include <linux/mlx5/transport.h>
#include <linux/netdevice.h>
#include <linux/u64_stats_sync.h>

#include "dev.h"

/* Doorbells and statistics are each written in one piece. */
static_assert(BITS_PER_LONG == 64);

struct mlx5e_channel;

struct mlx5e_cqe {
	u8 reserved0[12];
	__be32 hash;
	u8 hash_type;
	u8 reserved1[11];
	u8 checks;
	u8 headers;
	__be16 vlan_tci;
	u8 reserved2[12];
	__be32 length;
	u8 reserved3[7];
	u8 syndrome; /* of an error */
	u8 reserved4[4];
	__be16 wqe_index;
	u8 signature;
	u8 op_own;
};

static_assert(sizeof(struct mlx5e_cqe) == 64);

enum mlx5e_cqe_opcode {
	MLX5E_CQE_SENT = 0x0,
	MLX5E_CQE_RECEIVED = 0x2,
};

static inline u8 mlx5e_cqe_opcode(const struct mlx5e_cqe *cqe)
{
	return cqe->op_own >> 4;
}

struct mlx5e_data_segment {
	__be32 length;
	__be32 key;
	__be64 addr;
};

#define MLX5E_SEGMENT_SIZE sizeof(struct mlx5e_data_segment)

/* Where the card reads how far we have got */
struct mlx5e_record {
	union {
		struct {
			__be32 consumed;
			__be32 armed;
		} cq;
		struct {
			__be32 receives;
			__be32 sends;
		} wq;
	};
} ____cacheline_aligned;

struct mlx5e_moderation {
	u32 usecs;
	u32 frames;
};

struct mlx5e_cq {
	struct mlx5_ring ring;
	struct mlx5_cq_listener listener;
	struct mlx5e_channel *channel;
	struct mlx5e_record *record;
	u32 eq;
	u32 consumed;
	u32 events; /* an arming names the event that it waits for */
};

/* Each queue's counters have one writer at a time, and outlive the queue. */
enum mlx5e_rx_stat {
	MLX5E_RX_PACKETS,
	MLX5E_RX_BYTES,
	MLX5E_RX_MULTICAST,
	MLX5E_RX_CSUM_GOOD,
	MLX5E_RX_CSUM_NONE,
	MLX5E_RX_VLAN_STRIPPED,
	MLX5E_RX_NO_MEMORY,
	MLX5E_RX_DROPPED,
	MLX5E_RX_ERRORS,
	MLX5E_RX_STATS
};

enum mlx5e_tx_stat {
	MLX5E_TX_PACKETS,
	MLX5E_TX_BYTES,
	MLX5E_TX_TSO_PACKETS,
	MLX5E_TX_TSO_BYTES,
	MLX5E_TX_CSUM,
	MLX5E_TX_VLAN_ADDED,
	MLX5E_TX_STOPPED,
	MLX5E_TX_DROPPED,
	MLX5E_TX_ERRORS,
	MLX5E_TX_STATS
};

#define MLX5E_MAX_RX_BUFFERS 4

/* How a frame is spread over buffers. The first becomes the head of an skb. */
struct mlx5e_rx_layout {
	u32 count; /* a power of two, so that the list needs no end mark */
	u16 sizes[MLX5E_MAX_RX_BUFFERS];
};

struct mlx5e_rx_buffer {
	struct page *page; /* NULL once the stack has it */
	u32 offset;
};

struct mlx5e_rq {
	struct mlx5_ring ring;
	struct mlx5e_cq cq;
	struct mlx5e_record *record;
	struct page_pool *pool;
	struct mlx5e_rx_layout layout;
	struct mlx5e_rx_buffer *buffers; /* layout.count for each entry */
	u64_stats_t *stats;
	u32 entries;
	u32 capacity; /* the bytes that one entry can take */
	u16 posted;
	u16 completed;
};

/* A send queue is made of blocks, and a WQE takes one or more. */
#define MLX5E_LOG_BLOCK_SIZE 6
#define MLX5E_SEGMENTS_PER_BLOCK 4

/* The most that a TSO packet's headers may have, with a VLAN tag */
#define MLX5E_MAX_INLINE 194

struct mlx5e_tx_slot {
	struct sk_buff *skb;
	u32 bytes; /* on the wire */
	u8 blocks;
	u8 mappings;
};

struct mlx5e_tx_mapping {
	dma_addr_t addr;
	u32 length;
	bool is_page;
};

/* The netdev queue's lock covers the sender's half, and NAPI the other. */
struct mlx5e_sq {
	struct mlx5_ring ring;
	struct mlx5e_record *record;
	struct netdev_queue *txq;
	struct mlx5e_tx_slot *slots; /* by a WQE's first block */
	struct mlx5e_tx_mapping *mappings; /* a queue, with an entry for each segment */
	u64_stats_t *stats;
	u32 blocks;

	u16 posted ____cacheline_aligned;
	u16 announced;
	u32 mapped;
	void *unannounced; /* the last WQE, if the card has not been told of it */

	u16 completed ____cacheline_aligned;
	u32 unmapped;
	struct mlx5e_cq cq;
};

/* One receive queue and one send queue, which share an interrupt */
struct mlx5e_channel {
	struct napi_struct napi;
	struct mlx5e_priv *priv;
	struct mlx5_core_dev *dev;
	u32 index;
	bool failed;
	__be32 key;
	struct mlx5e_record *records;
	dma_addr_t records_dma;
	struct mlx5e_rq rq;
	struct mlx5e_sq sq;
	struct mlx5_flow_rule *to_vport; /* for a representor's send queue */
};

static inline dma_addr_t mlx5e_record_dma(const struct mlx5e_channel *channel,
					  const struct mlx5e_record *record)
{
	return channel->records_dma + (record - channel->records) * sizeof(*record);
}

/* Returns the next completion, if there is one. It stays ours until mlx5e_cq_release(). */
static inline const struct mlx5e_cqe *mlx5e_cq_next(struct mlx5e_cq *cq)
{
	const struct mlx5e_cqe *cqe = mlx5_ring_entry(&cq->ring, cq->consumed, sizeof(*cqe));

	if (!mlx5_entry_is_new(READ_ONCE(cqe->op_own), cq->consumed, cq->ring.size / sizeof(*cqe)))
		return NULL;
	/* Read the completion only after the bit that says it is whole. */
	dma_rmb();
	cq->consumed++;
	return cqe;
}

static inline void mlx5e_cq_release(struct mlx5e_cq *cq)
{
	/* Finish reading the entries before the card may write them again. */
	dma_rmb();
	WRITE_ONCE(cq->record->cq.consumed, cpu_to_be32(cq->consumed & MLX5_NUMBER_MASK));
	/* The card must see this room before the work that will need it. */
	dma_wmb();
}

struct mlx5e_params;

/* cq.c */
int mlx5e_cq_open(struct mlx5e_channel *channel, struct mlx5e_cq *cq, u32 entries,
		  const struct mlx5e_moderation *moderation);
void mlx5e_cq_close(struct mlx5e_cq *cq);
void mlx5e_cq_arm(struct mlx5e_cq *cq);

/* rx.c */
u32 mlx5e_rx_max_mtu(void);
void mlx5e_rx_plan(u32 mtu, struct mlx5e_rx_layout *layout);
u32 mlx5e_rx_room(const struct mlx5e_rx_layout *layout, u32 buffer);
int mlx5e_rq_open(struct mlx5e_channel *channel, const struct mlx5e_params *params);
void mlx5e_rq_close(struct mlx5e_channel *channel);
int mlx5e_rq_poll(struct mlx5e_channel *channel, int budget);
bool mlx5e_rq_fill(struct mlx5e_channel *channel, gfp_t gfp);

/* tx.c */
u32 mlx5e_write_inline(const struct mlx5_ring *ring, u32 segment, const u8 *headers, u32 length);
int mlx5e_sq_open(struct mlx5e_channel *channel, const struct mlx5e_params *params);
void mlx5e_sq_close(struct mlx5e_channel *channel);
bool mlx5e_sq_poll(struct mlx5e_channel *channel, int budget);
netdev_tx_t mlx5e_start_xmit(struct sk_buff *skb, struct net_device *netdev);
netdev_features_t mlx5e_features_check(struct sk_buff *skb, struct net_device *netdev,
				       netdev_features_t features);

#endif
