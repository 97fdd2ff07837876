// SPDX-License-Identifier: GPL-2.0
/*
 * Sending. A WQE is a run of 16-byte segments, which may wrap at the ring's end:
 * control, Ethernet, the rest of the inline headers, then one for each buffer.
 * The Ethernet header always goes inline, since some cards demand it, it fits in
 * the first WQEBB, and a VLAN tag can be put in on the way.
 */
#include <kunit/visibility.h>
#include <linux/tcp.h>
#include <net/netdev_queues.h>

#include "en/en.h"

#define CHECKSUM_L3_AND_L4 (BIT(6) | BIT(7))

struct wqe_start {
	struct mlx5_ctrl_seg ctrl;
	u8 reserved1[4];
	u8 checksums;
	u8 reserved2;
	__be16 mss;
	u8 reserved3[4];
	__be16 inline_length;
	u8 inline_start[2];
};

#define START_SEGMENTS 2
#define INLINE_START sizeof_field(struct wqe_start, inline_start)
#define INLINE_SEGMENTS DIV_ROUND_UP(MLX5E_MAX_INLINE - INLINE_START, MLX5_DS_SIZE)
#define MAX_SEGMENTS (START_SEGMENTS + INLINE_SEGMENTS + 1 + MAX_SKB_FRAGS)
#define MAX_WQEBBS DIV_ROUND_UP(MAX_SEGMENTS, MLX5_DS_PER_WQEBB)

static_assert(sizeof(struct wqe_start) == START_SEGMENTS * MLX5_DS_SIZE);
static_assert(MAX_SEGMENTS < 64 && 2 * MAX_WQEBBS < MLX5E_MIN_RING);

#define POLL_BUDGET 128

static void *segment_at(const struct mlx5e_sq *sq, u32 segment)
{
	return mlx5_ring_entry(&sq->ring, segment, MLX5_DS_SIZE);
}

static struct mlx5e_tx_wqe_info *wqe_info_at(const struct mlx5e_sq *sq, u16 wqebb)
{
	return &sq->wqe_info[wqebb & (sq->wqebbs - 1)];
}

static struct mlx5e_tx_mapping *mapping_at(const struct mlx5e_sq *sq, u32 index)
{
	return &sq->mappings[index & (sq->wqebbs * MLX5_DS_PER_WQEBB - 1)];
}

static u32 free_wqebbs(const struct mlx5e_sq *sq)
{
	return sq->wqebbs - (u16)(READ_ONCE(sq->posted) - READ_ONCE(sq->completed));
}

static void unmap(struct device *device, const struct mlx5e_tx_mapping *mapping)
{
	if (mapping->is_page)
		dma_unmap_page(device, mapping->addr, mapping->length, DMA_TO_DEVICE);
	else
		dma_unmap_single(device, mapping->addr, mapping->length, DMA_TO_DEVICE);
}

/* Put @length bytes of headers in the WQE that starts at @segment. Returns the segment after. */
u32 mlx5e_write_inline(const struct mlx5_ring *ring, u32 segment, const u8 *headers, u32 length)
{
	struct wqe_start *start = mlx5_ring_entry(ring, segment, MLX5_DS_SIZE);

	start->inline_length = cpu_to_be16(length);
	memcpy(start->inline_start, headers, INLINE_START);
	segment += START_SEGMENTS;
	for (u32 done = INLINE_START; done < length; done += MLX5_DS_SIZE)
		memcpy(mlx5_ring_entry(ring, segment++, MLX5_DS_SIZE), headers + done,
		       min_t(u32, length - done, MLX5_DS_SIZE));
	return segment;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5e_write_inline);

static u32 write_headers(struct mlx5e_sq *sq, u32 segment, const struct sk_buff *skb, u32 length)
{
	union {
		struct vlan_ethhdr header;
		u8 bytes[MLX5E_MAX_INLINE];
	} tagged;

	if (!skb_vlan_tag_present(skb))
		return mlx5e_write_inline(&sq->ring, segment, skb->data, length);

	memcpy(&tagged.header.addrs, skb->data, 2 * ETH_ALEN);
	tagged.header.h_vlan_proto = skb->vlan_proto;
	tagged.header.h_vlan_TCI = htons(skb_vlan_tag_get(skb));
	memcpy(tagged.bytes + 2 * ETH_ALEN + VLAN_HLEN, skb->data + 2 * ETH_ALEN,
	       length - 2 * ETH_ALEN);
	return mlx5e_write_inline(&sq->ring, segment, tagged.bytes, length + VLAN_HLEN);
}

static bool add_buffer(struct mlx5e_channel *channel, u32 *segment, struct mlx5e_tx_mapping mapping)
{
	struct mlx5e_sq *sq = &channel->sq;

	if (dma_mapping_error(mlx5_dma_device(channel->dev), mapping.addr))
		return false;
	*mapping_at(sq, sq->mapped++) = mapping;
	*(struct mlx5_data_seg *)segment_at(sq, (*segment)++) =
		mlx5_data_seg(mapping.addr, mapping.length, channel->lkey);
	return true;
}

/* Map all that follows the first @skip bytes, or nothing. */
static bool write_buffers(struct mlx5e_channel *channel, u32 *segment, struct sk_buff *skb,
			  u32 skip)
{
	struct mlx5e_tx_mapping mapping = { .length = skb_headlen(skb) - skip };
	struct device *device = mlx5_dma_device(channel->dev);
	struct mlx5e_sq *sq = &channel->sq;
	u32 first = sq->mapped;
	bool good = true;

	if (mapping.length) {
		mapping.addr = dma_map_single(device, skb->data + skip, mapping.length,
					      DMA_TO_DEVICE);
		good = add_buffer(channel, segment, mapping);
	}
	mapping.is_page = true;
	for (u32 i = 0; good && i < skb_shinfo(skb)->nr_frags; i++) {
		const skb_frag_t *frag = &skb_shinfo(skb)->frags[i];

		/* To the card, a length of 0 means 2 GiB. */
		mapping.length = skb_frag_size(frag);
		if (!mapping.length)
			continue;
		mapping.addr = skb_frag_dma_map(device, frag, 0, mapping.length, DMA_TO_DEVICE);
		good = add_buffer(channel, segment, mapping);
	}
	while (!good && sq->mapped != first)
		unmap(device, mapping_at(sq, --sq->mapped));
	return good;
}

/* How much of the skb goes inline */
static u32 inline_length(const struct sk_buff *skb, const struct mlx5_core_dev *dev)
{
	enum mlx5_min_inline least = dev->info.min_inline;

	if (skb_is_gso(skb))
		return skb_tcp_all_headers(skb);
	/* This much holds any headers that the card can parse. To trust DSCP, it must see that. */
	if (least > MLX5_MIN_INLINE_L2 || (least && READ_ONCE(dev->qos.now.listed_dscps)))
		return clamp(skb->len, ETH_HLEN, MLX5E_MAX_INLINE - VLAN_HLEN);
	return skb_vlan_tag_present(skb) ? ETH_HLEN : clamp(skb->len, ETH_HLEN, VLAN_ETH_HLEN);
}

/* Returns the bytes on the wire. */
static u32 count_packet(struct mlx5e_sq *sq, const struct sk_buff *skb, u32 headers)
{
	u32 frames = 1, bytes;

	if (skb_is_gso(skb)) {
		frames = max(DIV_ROUND_UP(skb->len - headers, skb_shinfo(skb)->gso_size), 1);
		u64_stats_inc(&sq->stats[MLX5E_TX_TSO_PACKETS]);
		u64_stats_add(&sq->stats[MLX5E_TX_TSO_BYTES], skb->len - headers);
	}
	bytes = skb->len + (frames - 1) * headers;
	if (skb->ip_summed == CHECKSUM_PARTIAL)
		u64_stats_inc(&sq->stats[MLX5E_TX_CSUM]);
	if (skb_vlan_tag_present(skb))
		u64_stats_inc(&sq->stats[MLX5E_TX_VLAN_ADDED]);
	u64_stats_add(&sq->stats[MLX5E_TX_PACKETS], frames);
	u64_stats_add(&sq->stats[MLX5E_TX_BYTES], bytes);
	return bytes;
}

/* Returns the bytes on the wire, or 0 if the skb cannot be sent. */
static u32 post(struct mlx5e_channel *channel, struct sk_buff *skb)
{
	u32 headers = inline_length(skb, channel->dev);
	u32 opcode = skb_is_gso(skb) ? MLX5_WQE_LSO : MLX5_WQE_SEND;
	struct mlx5e_sq *sq = &channel->sq;
	u32 first = sq->posted * MLX5_DS_PER_WQEBB, mapped = sq->mapped, end;
	struct mlx5e_tx_wqe_info *info = wqe_info_at(sq, sq->posted);
	struct wqe_start *start = segment_at(sq, first);

	if (headers > MLX5E_MAX_INLINE - VLAN_HLEN || !pskb_may_pull(skb, headers))
		return 0;
	*start = (struct wqe_start){
		.checksums = skb->ip_summed == CHECKSUM_PARTIAL ? CHECKSUM_L3_AND_L4 : 0,
		.mss = cpu_to_be16(skb_shinfo(skb)->gso_size),
	};
	end = write_headers(sq, first, skb, headers);
	if (!write_buffers(channel, &end, skb, headers))
		return 0;
	start->ctrl.id = mlx5_wqe_id(&sq->ring, sq->posted, opcode, end - first);

	*info = (struct mlx5e_tx_wqe_info){
		.skb = skb,
		.bytes = count_packet(sq, skb, headers),
		.wqebbs = DIV_ROUND_UP(end - first, MLX5_DS_PER_WQEBB),
		.mappings = sq->mapped - mapped,
	};
	if (unlikely(skb_shinfo(skb)->tx_flags & SKBTX_HW_TSTAMP) &&
	    READ_ONCE(channel->priv->clock.stamps_tx))
		skb_shinfo(skb)->tx_flags |= SKBTX_IN_PROGRESS;
	skb_tx_timestamp(skb);
	sq->doorbell_wqe = start;
	WRITE_ONCE(sq->posted, sq->posted + info->wqebbs);
	return info->bytes;
}

static bool awaits_stamp(const struct sk_buff *skb)
{
	return unlikely(skb_shinfo(skb)->tx_flags & SKBTX_IN_PROGRESS);
}

/* One doorbell and one completion serve a whole batch. */
static void ring_doorbell(struct mlx5e_channel *channel)
{
	struct mlx5e_sq *sq = &channel->sq;
	struct wqe_start *last = sq->doorbell_wqe;

	if (!last)
		return;
	sq->doorbell_wqe = NULL;
	last->ctrl.flags = MLX5_WQE_SIGNALED;
	/* Pairs with the acquire in complete_up_to(), which reads wqe_info[]. */
	smp_store_release(&sq->doorbell_index, sq->posted);
	mlx5_sq_doorbell(channel->dev->doorbells, sq->db_record, &last->ctrl, sq->posted);
}

netdev_tx_t mlx5e_start_xmit(struct sk_buff *skb, struct net_device *netdev)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);
	struct mlx5e_channel *channel;
	struct mlx5e_sq *sq;
	u32 bytes;

	/* The stack learns of a change in the number of channels just before it happens. */
	if (unlikely(skb_get_queue_mapping(skb) >= priv->channels->count)) {
		dev_core_stats_tx_dropped_inc(netdev);
		dev_kfree_skb_any(skb);
		return NETDEV_TX_OK;
	}
	channel = priv->channels->all[skb_get_queue_mapping(skb)];
	sq = &channel->sq;

	bytes = post(channel, skb);
	if (!bytes) {
		u64_stats_inc(&sq->stats[MLX5E_TX_DROPPED]);
		dev_kfree_skb_any(skb);
		ring_doorbell(channel);
		return NETDEV_TX_OK;
	}

	if (netif_txq_maybe_stop(sq->txq, free_wqebbs(sq), MAX_WQEBBS, 2 * MAX_WQEBBS) <= 0)
		u64_stats_inc(&sq->stats[MLX5E_TX_STOPPED]);
	/* A frame that is to be stamped needs a completion of its own. */
	if (__netdev_tx_sent_queue(sq->txq, bytes, netdev_xmit_more() && !awaits_stamp(skb)))
		ring_doorbell(channel);
	return NETDEV_TX_OK;
}

netdev_features_t mlx5e_features_check(struct sk_buff *skb, struct net_device *netdev,
				       netdev_features_t features)
{
	if (skb_is_gso(skb) && skb_is_gso_tcp(skb) &&
	    skb_tcp_all_headers(skb) > MLX5E_MAX_INLINE - VLAN_HLEN)
		features &= ~NETIF_F_GSO_MASK;
	return vlan_features_check(skb, features);
}

struct completed_totals {
	u32 packets;
	u32 bytes;
};

/* @cqe is NULL for a frame that is given up. */
static void complete_one(struct mlx5e_channel *channel, const struct mlx5_cqe *cqe, int budget,
			 struct completed_totals *totals)
{
	struct mlx5e_sq *sq = &channel->sq;
	struct mlx5e_tx_wqe_info *info = wqe_info_at(sq, sq->completed);

	for (u32 i = 0; i < info->mappings; i++)
		unmap(mlx5_dma_device(channel->dev), mapping_at(sq, sq->unmapped++));
	if (awaits_stamp(info->skb) && cqe && mlx5_cqe_opcode(cqe) == MLX5_CQE_REQUESTER &&
	    READ_ONCE(channel->priv->clock.stamps_tx))
		skb_tstamp_tx(info->skb,
			      &(struct skb_shared_hwtstamps){
				      .hwtstamp = mlx5e_clock_stamp(&channel->priv->clock, cqe) });
	napi_consume_skb(info->skb, budget);
	totals->packets++;
	totals->bytes += info->bytes;
	/* The sender may reuse the WQE only once we are done with it. */
	smp_store_release(&sq->completed, (u16)(sq->completed + info->wqebbs));
}

/* Complete all WQEs up to the one that @cqe names. Returns false if no such WQE is outstanding. */
static bool complete_up_to(struct mlx5e_channel *channel, const struct mlx5_cqe *cqe, int budget,
			   struct completed_totals *totals)
{
	struct mlx5e_sq *sq = &channel->sq;
	u16 last = be16_to_cpu(cqe->wqe_index);
	/* Pairs with the release in ring_doorbell(). */
	u16 first = sq->completed, outstanding = smp_load_acquire(&sq->doorbell_index) - first;

	if ((u16)(last - first) >= outstanding)
		return false;
	while ((u16)(sq->completed - first) <= (u16)(last - first))
		complete_one(channel, cqe, budget, totals);
	return true;
}

/* Returns true if there may be more to do. */
bool mlx5e_sq_poll(struct mlx5e_channel *channel, int budget)
{
	struct mlx5e_sq *sq = &channel->sq;
	const struct mlx5_cqe *cqe;
	struct completed_totals totals = {};
	u32 done;

	for (done = 0; done < POLL_BUDGET && (cqe = mlx5_cq_next(&sq->cq.hw)); done++) {
		if (complete_up_to(channel, cqe, budget, &totals) &&
		    mlx5_cqe_opcode(cqe) == MLX5_CQE_REQUESTER)
			continue;
		u64_stats_inc(&sq->stats[MLX5E_TX_ERRORS]);
		mlx5e_channel_failed(channel, MLX5E_TX, cqe);
	}
	if (!done)
		return false;

	mlx5_cq_release(&sq->cq.hw);
	netif_txq_completed_wake(sq->txq, totals.packets, totals.bytes, free_wqebbs(sq),
				 2 * MAX_WQEBBS);
	return done == POLL_BUDGET;
}

static int create_in_firmware(struct mlx5e_channel *channel)
{
	__be32 in[mlx5_words(create_sq_in)] = {};
	struct mlx5e_sq *sq = &channel->sq;
	struct mlx5_wq_attr attr = {
		.pd = channel->priv->pd,
		.cq = sq->cq.hw.ring.number,
		.record = mlx5e_db_record_dma(channel, sq->db_record),
		.log_size = ilog2(sq->wqebbs),
		.log_stride = MLX5_LOG_WQEBB_SIZE,
		.log_page = PAGE_SHIFT,
	};

	mlx5_set(create_sq_in, in, ctx.min_wqe_inline_mode, channel->dev->info.min_inline);
	mlx5_sq_encode(&channel->dev->info, in, &attr, channel->dev->uar.index,
		       channel->priv->tises[channel->index % channel->priv->num_tises]);
	return mlx5_ring_create(channel->dev, &sq->ring, sq->wqebbs << attr.log_stride, 0,
				MLX5_CMD_OP_CREATE_SQ, in, sizeof(in));
}

static void free_wqe_info(struct mlx5e_sq *sq)
{
	kvfree(sq->mappings);
	kvfree(sq->wqe_info);
}

int mlx5e_sq_open(struct mlx5e_channel *channel, const struct mlx5e_params *params)
{
	struct mlx5e_sq *sq = &channel->sq;
	int err = -ENOMEM;

	sq->wqebbs = params->tx_wqebbs;
	sq->stats = channel->priv->stats[channel->index].tx;
	sq->txq = netdev_get_tx_queue(channel->napi.dev, channel->index);
	sq->wqe_info = kvcalloc(sq->wqebbs, sizeof(*sq->wqe_info), GFP_KERNEL);
	sq->mappings = kvcalloc(sq->wqebbs * MLX5_DS_PER_WQEBB, sizeof(*sq->mappings), GFP_KERNEL);
	if (!sq->wqe_info || !sq->mappings)
		goto free;

	err = mlx5e_cq_open(channel, &sq->cq, sq->wqebbs, &params->tx_moderation);
	if (err)
		goto free;
	err = create_in_firmware(channel);
	if (err)
		goto close_cq;

	err = mlx5_sq_set_state(channel->dev, MLX5_UID_KERNEL, sq->ring.number, MLX5_WQ_RESET,
				MLX5_WQ_READY);
	if (err)
		mlx5e_sq_close(channel);
	return err;

close_cq:
	mlx5e_cq_close(&sq->cq);
free:
	free_wqe_info(sq);
	return err;
}

void mlx5e_sq_close(struct mlx5e_channel *channel)
{
	struct mlx5e_sq *sq = &channel->sq;
	struct completed_totals totals = {};

	mlx5_ring_destroy(channel->dev, &sq->ring, MLX5_CMD_OP_DESTROY_SQ);
	mlx5e_cq_close(&sq->cq);
	while (sq->completed != sq->posted)
		complete_one(channel, NULL, 0, &totals);
	free_wqe_info(sq);
}
