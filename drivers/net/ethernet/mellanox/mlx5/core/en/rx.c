// SPDX-License-Identifier: GPL-2.0
/*
 * Receiving. Each entry of the queue lists buffers for one whole frame. Those
 * that a frame fills go up the stack without a copy; the rest stay in the entry.
 */
#include <kunit/visibility.h>
#include <linux/etherdevice.h>
#include <net/page_pool/helpers.h>

#include "en/en.h"

#define HALF_PAGE (PAGE_SIZE / 2)
#define HEADROOM (NET_SKB_PAD + NET_IP_ALIGN)
#define HEAD_ROOM_FOR_DATA (SKB_WITH_OVERHEAD(HALF_PAGE) - HEADROOM)

/* The port lets through a frame that has a second tag in place of the FCS. */
#define FRAME_OVERHEAD (VLAN_ETH_HLEN + ETH_FCS_LEN)

#define CHECKED_L3_AND_L4 (BIT(1) | BIT(2))
#define HASHED_ADDRESSES GENMASK(3, 2)
#define HASHED_PORTS GENMASK(7, 6)

u32 mlx5e_rx_max_mtu(void)
{
	return HEAD_ROOM_FOR_DATA + (MLX5E_MAX_RX_BUFFERS - 1) * PAGE_SIZE - FRAME_OVERHEAD;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5e_rx_max_mtu);

/* How much of a frame fits in a buffer */
u32 mlx5e_rx_room(const struct mlx5e_rx_layout *layout, u32 buffer)
{
	return buffer ? layout->sizes[buffer] : HEAD_ROOM_FOR_DATA;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5e_rx_room);

/* The head is always half a page, so that small frames cost the same at any MTU. */
void mlx5e_rx_plan(u32 mtu, struct mlx5e_rx_layout *layout)
{
	long rest = (long)mtu + FRAME_OVERHEAD - HEAD_ROOM_FOR_DATA;

	if (rest <= 0)
		layout->count = 1;
	else if (rest <= PAGE_SIZE)
		layout->count = 2;
	else
		layout->count = MLX5E_MAX_RX_BUFFERS;
	layout->sizes[0] = HALF_PAGE;
	for (u32 i = 1; i < layout->count; i++) {
		layout->sizes[i] = rest > (long)((layout->count - i) * HALF_PAGE) ? PAGE_SIZE :
										    HALF_PAGE;
		rest -= layout->sizes[i];
	}
}
EXPORT_SYMBOL_IF_KUNIT(mlx5e_rx_plan);

static struct mlx5e_rx_buffer *buffers_of(const struct mlx5e_rq *rq, u16 entry)
{
	return &rq->buffers[(entry & (rq->entries - 1)) * rq->layout.count];
}

/* Where in its page the card starts to write to buffer @i */
static u32 data_offset(const struct mlx5e_rx_buffer *buffers, u32 i)
{
	return buffers[i].offset + (i ? 0 : HEADROOM);
}

static bool fill_entry(struct mlx5e_channel *channel, u16 entry, gfp_t gfp)
{
	struct mlx5e_rq *rq = &channel->rq;
	struct mlx5e_rx_buffer *buffers = buffers_of(rq, entry);
	struct mlx5_data_seg *segments = mlx5_ring_entry(&rq->ring, entry,
							 rq->layout.count * MLX5_DS_SIZE);

	for (u32 i = 0; i < rq->layout.count; i++) {
		struct mlx5e_rx_buffer *buffer = &buffers[i];
		dma_addr_t addr;

		if (buffer->page)
			continue;
		if (rq->layout.sizes[i] == PAGE_SIZE) {
			buffer->page = page_pool_alloc_pages(rq->pool, gfp);
			buffer->offset = 0;
		} else {
			buffer->page = page_pool_alloc_frag(rq->pool, &buffer->offset, HALF_PAGE,
							    gfp);
		}
		if (!buffer->page)
			return false;
		addr = page_pool_get_dma_addr(buffer->page) + data_offset(buffers, i);
		segments[i] = mlx5_data_seg(addr, mlx5e_rx_room(&rq->layout, i), channel->lkey);
	}
	return true;
}

/* Give the card all free entries. Returns false if memory ran out first. */
bool mlx5e_rq_fill(struct mlx5e_channel *channel, gfp_t gfp)
{
	struct mlx5e_rq *rq = &channel->rq;
	u16 full = rq->completed + rq->entries;

	if (rq->posted == full)
		return true;
	while (rq->posted != full && fill_entry(channel, rq->posted, gfp | __GFP_NOWARN))
		rq->posted++;
	mlx5_rq_doorbell(&rq->db_record->wq.receives, rq->posted);
	return rq->posted == full;
}

/* On failure the buffers stay in their entry, to be used again. */
static struct sk_buff *build_frame(struct mlx5e_rq *rq, struct mlx5e_rx_buffer *buffers, u32 length)
{
	struct sk_buff *skb = NULL;

	for (u32 i = 0; length; i++) {
		u32 part = min(length, mlx5e_rx_room(&rq->layout, i));
		struct page *page = buffers[i].page;

		page_pool_dma_sync_for_cpu(rq->pool, page, data_offset(buffers, i), part);
		if (i) {
			skb_add_rx_frag(skb, i - 1, page, buffers[i].offset, part,
					rq->layout.sizes[i]);
		} else {
			skb = napi_build_skb(page_address(page) + buffers[i].offset, HALF_PAGE);
			if (!skb)
				return NULL;
			skb_reserve(skb, HEADROOM);
			__skb_put(skb, part);
			skb_mark_for_recycle(skb);
		}
		buffers[i].page = NULL;
		length -= part;
	}
	return skb;
}

static void apply_offloads(struct mlx5e_rq *rq, const struct mlx5_cqe *cqe, struct sk_buff *skb)
{
	netdev_features_t features = READ_ONCE(skb->dev->features);

	if (features & NETIF_F_RXCSUM && (cqe->checks & CHECKED_L3_AND_L4) == CHECKED_L3_AND_L4) {
		skb->ip_summed = CHECKSUM_UNNECESSARY;
		u64_stats_inc(&rq->stats[MLX5E_RX_CSUM_GOOD]);
	} else {
		u64_stats_inc(&rq->stats[MLX5E_RX_CSUM_NONE]);
	}
	if (features & NETIF_F_RXHASH && cqe->hash_type & HASHED_ADDRESSES)
		skb_set_hash(skb, be32_to_cpu(cqe->hash),
			     cqe->hash_type & HASHED_PORTS ? PKT_HASH_TYPE_L4 : PKT_HASH_TYPE_L3);
	if (cqe->headers & MLX5_CQE_HAS_VLAN) {
		__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), be16_to_cpu(cqe->vlan_tci));
		u64_stats_inc(&rq->stats[MLX5E_RX_VLAN_STRIPPED]);
	}
}

static void receive(struct mlx5e_channel *channel, const struct mlx5_cqe *cqe,
		    struct mlx5e_rx_buffer *buffers)
{
	u32 length = be32_to_cpu(READ_ONCE(cqe->length));
	struct mlx5e_rq *rq = &channel->rq;
	struct sk_buff *skb;

	if (length < ETH_HLEN || length > rq->capacity) {
		u64_stats_inc(&rq->stats[MLX5E_RX_ERRORS]);
		return;
	}
	skb = build_frame(rq, buffers, length);
	if (!skb) {
		u64_stats_inc(&rq->stats[MLX5E_RX_DROPPED]);
		return;
	}

	u64_stats_inc(&rq->stats[MLX5E_RX_PACKETS]);
	u64_stats_add(&rq->stats[MLX5E_RX_BYTES], length);
	skb->protocol = eth_type_trans(skb, channel->napi.dev);
	if (skb->pkt_type == PACKET_MULTICAST)
		u64_stats_inc(&rq->stats[MLX5E_RX_MULTICAST]);
	skb_record_rx_queue(skb, channel->index);
	apply_offloads(rq, cqe, skb);
	if (unlikely(READ_ONCE(channel->priv->clock.stamps_rx)))
		skb_hwtstamps(skb)->hwtstamp = mlx5e_clock_stamp(&channel->priv->clock, cqe);
	napi_gro_receive(&channel->napi, skb);
}

/* A queue survives a frame that was too long for it, but no other error. */
static void receive_error(struct mlx5e_channel *channel, const struct mlx5_cqe *cqe)
{
	u64_stats_inc(&channel->rq.stats[MLX5E_RX_ERRORS]);
	if (mlx5_cqe_opcode(cqe) != MLX5_CQE_RECV && cqe->syndrome == MLX5_SYNDROME_LOCAL_LENGTH)
		return;
	mlx5e_channel_failed(channel, MLX5E_RX, cqe);
}

/* Returns how many frames it took. */
int mlx5e_rq_poll(struct mlx5e_channel *channel, int budget)
{
	struct mlx5e_rq *rq = &channel->rq;
	const struct mlx5_cqe *cqe;
	int done;

	for (done = 0; done < budget && (cqe = mlx5_cq_next(&rq->cq.hw)); done++) {
		/* Entries complete in order, so the card's index is only checked. */
		if (rq->completed == rq->posted || be16_to_cpu(cqe->wqe_index) != rq->completed) {
			mlx5e_channel_failed(channel, MLX5E_RX, cqe);
			continue;
		}
		if (mlx5_cqe_opcode(cqe) == MLX5_CQE_RECV)
			receive(channel, cqe, buffers_of(rq, rq->completed));
		else
			receive_error(channel, cqe);
		rq->completed++;
	}
	if (done)
		mlx5_cq_release(&rq->cq.hw);
	return done;
}

static void free_buffers(struct mlx5e_rq *rq)
{
	for (u32 i = 0; i < rq->entries * rq->layout.count; i++)
		if (rq->buffers[i].page)
			page_pool_put_full_page(rq->pool, rq->buffers[i].page, false);
	page_pool_destroy(rq->pool);
	kvfree(rq->buffers);
}

static int prepare_buffers(struct mlx5e_channel *channel)
{
	struct mlx5e_rq *rq = &channel->rq;
	struct page_pool_params pool = {
		.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV,
		.pool_size = rq->entries * rq->layout.count,
		.nid = NUMA_NO_NODE,
		.dev = mlx5_dma_device(channel->dev),
		.napi = &channel->napi,
		.dma_dir = DMA_FROM_DEVICE,
		.max_len = PAGE_SIZE,
		.netdev = channel->napi.dev,
	};

	rq->buffers = kvcalloc(pool.pool_size, sizeof(*rq->buffers), GFP_KERNEL);
	if (!rq->buffers)
		return -ENOMEM;
	rq->pool = page_pool_create(&pool);
	if (IS_ERR(rq->pool))
		kvfree(rq->buffers);
	return PTR_ERR_OR_ZERO(rq->pool);
}

static int create_in_firmware(struct mlx5e_channel *channel, const struct mlx5e_params *params)
{
	__be32 in[mlx5_words(create_rq_in)] = {};
	struct mlx5e_rq *rq = &channel->rq;
	struct mlx5_wq_attr attr = {
		.pd = channel->priv->pd,
		.cq = rq->cq.hw.ring.number,
		.record = mlx5e_db_record_dma(channel, rq->db_record),
		.log_size = ilog2(rq->entries),
		.log_stride = ilog2(rq->layout.count * MLX5_DS_SIZE),
		.log_page = PAGE_SHIFT,
	};

	mlx5_rq_encode(&channel->dev->info, in, &attr, params->strip_vlan ? MLX5_RQ_STRIP_VLAN : 0,
		       channel->priv->q_counter);
	return mlx5_ring_create(channel->dev, &rq->ring, rq->entries << attr.log_stride, 0,
				MLX5_CMD_OP_CREATE_RQ, in, sizeof(in));
}

int mlx5e_rq_open(struct mlx5e_channel *channel, const struct mlx5e_params *params)
{
	struct mlx5e_rq *rq = &channel->rq;
	int err;

	rq->entries = params->rx_entries;
	rq->stats = channel->priv->stats[channel->index].rx;
	mlx5e_rx_plan(params->mtu, &rq->layout);
	for (u32 i = 0; i < rq->layout.count; i++)
		rq->capacity += mlx5e_rx_room(&rq->layout, i);

	err = prepare_buffers(channel);
	if (err)
		return err;
	err = mlx5e_cq_open(channel, &rq->cq, rq->entries, &params->rx_moderation);
	if (err)
		goto free;
	err = create_in_firmware(channel, params);
	if (err)
		goto close_cq;

	err = mlx5_rq_set_state(channel->dev, MLX5_UID_KERNEL, rq->ring.number, MLX5_WQ_RESET,
				MLX5_WQ_READY);
	if (!err && !mlx5e_rq_fill(channel, GFP_KERNEL))
		err = -ENOMEM;
	if (err)
		mlx5e_rq_close(channel);
	return err;

close_cq:
	mlx5e_cq_close(&rq->cq);
free:
	free_buffers(rq);
	return err;
}

void mlx5e_rq_close(struct mlx5e_channel *channel)
{
	mlx5_ring_destroy(channel->dev, &channel->rq.ring, MLX5_CMD_OP_DESTROY_RQ);
	mlx5e_cq_close(&channel->rq.cq);
	free_buffers(&channel->rq);
}
