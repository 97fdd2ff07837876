/* SPDX-License-Identifier: GPL-2.0 */
/* The netdev's queues. */
#ifndef _MLX5_EN_QUEUE_H
#define _MLX5_EN_QUEUE_H

#include <linux/dim.h>
#include <linux/mlx5/cqe.h>
#include <linux/mlx5/transport.h>
#include <linux/mlx5/wqe.h>
#include <linux/netdevice.h>
#include <linux/u64_stats_sync.h>

#include "dev.h"

/* Statistics are each written in one piece. */
static_assert(BITS_PER_LONG == 64);

struct mlx5e_channel;

struct mlx5e_moderation {
	u32 usecs;
	u32 frames;
	bool adaptive; /* the two above are then only the start */
};

struct mlx5e_cq {
	struct mlx5_cq_ring hw;
	struct mlx5_cq_listener listener;
	struct mlx5e_channel *channel;
	u32 eq;
	bool adaptive;
	struct dim dim;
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
	struct mlx5_db_record *db_record;
	struct page_pool *pool;
	struct mlx5e_rx_layout layout;
	struct mlx5e_rx_buffer *buffers; /* layout.count for each entry */
	u64_stats_t *stats;
	u32 entries;
	u32 capacity; /* the bytes that one entry can take */
	u16 posted;
	u16 completed;
};

/* The most that a TSO packet's headers may have, with a VLAN tag */
#define MLX5E_MAX_INLINE 194

struct mlx5e_tx_wqe_info {
	struct sk_buff *skb;
	u32 bytes; /* on the wire */
	u8 wqebbs;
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
	struct mlx5_db_record *db_record;
	struct netdev_queue *txq;
	struct mlx5e_tx_wqe_info *wqe_info; /* by a WQE's first WQEBB */
	struct mlx5e_tx_mapping *mappings; /* a queue, with an entry for each segment */
	u64_stats_t *stats;
	u32 wqebbs;

	u16 posted ____cacheline_aligned;
	u16 doorbell_index; /* @posted at the last doorbell */
	u32 mapped;
	void *doorbell_wqe; /* the last WQE, if the card has not been told of it */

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
	u32 lkey;
	struct mlx5_db_record *db_records;
	dma_addr_t db_records_dma;
	struct mlx5e_rq rq;
	struct mlx5e_sq sq;
	struct mlx5_flow_rule *send_to_vport; /* for a representor's send queue */
};

static inline dma_addr_t mlx5e_db_record_dma(const struct mlx5e_channel *channel,
					     const struct mlx5_db_record *record)
{
	return channel->db_records_dma + (record - channel->db_records) * sizeof(*record);
}

struct mlx5e_params;

/* cq.c */
int mlx5e_cq_open(struct mlx5e_channel *channel, struct mlx5e_cq *cq, u32 entries,
		  const struct mlx5e_moderation *moderation);
void mlx5e_cq_close(struct mlx5e_cq *cq);
void mlx5e_cq_adapt(struct mlx5e_cq *cq, const u64_stats_t *packets, const u64_stats_t *bytes);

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
