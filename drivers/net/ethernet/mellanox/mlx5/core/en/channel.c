// SPDX-License-Identifier: GPL-2.0
/* Channels: making them, polling them, and replacing them when settings change or they fail. */
#include <linux/noio.h>
#include <linux/rtnetlink.h>

#include "en/en.h"
#include "eswitch/eswitch.h"
#include "port.h"
#include "workqueue.h"

#define RETRY_DELAY HZ

static int channel_poll(struct napi_struct *napi, int budget)
{
	struct mlx5e_channel *channel = container_of(napi, struct mlx5e_channel, napi);
	bool busy = mlx5e_sq_poll(channel, budget);
	int done;

	/* netpoll only wants room to send. */
	if (!budget)
		return 0;

	done = mlx5e_rq_poll(channel, budget);
	if (!mlx5e_rq_fill(channel, GFP_ATOMIC)) {
		u64_stats_inc(&channel->rq.stats[MLX5E_RX_NO_MEMORY]);
		/* With no buffer left, no interrupt would bring us back. */
		busy |= channel->rq.posted == channel->rq.completed;
	}
	if (busy || done == budget)
		return budget;

	mlx5e_cq_adapt(&channel->rq.cq, &channel->rq.stats[MLX5E_RX_PACKETS],
		       &channel->rq.stats[MLX5E_RX_BYTES]);
	mlx5e_cq_adapt(&channel->sq.cq, &channel->sq.stats[MLX5E_TX_PACKETS],
		       &channel->sq.stats[MLX5E_TX_BYTES]);
	if (napi_complete_done(napi, done)) {
		mlx5_cq_arm(&channel->rq.cq.hw);
		mlx5_cq_arm(&channel->sq.cq.hw);
	}
	return done;
}

static void channel_free(struct mlx5e_channel *channel)
{
	netif_napi_del(&channel->napi);
	dma_free_coherent(mlx5_dma_device(channel->dev), PAGE_SIZE, channel->db_records,
			  channel->db_records_dma);
	kfree(channel);
}

static struct mlx5e_channel *channel_alloc(struct mlx5e_priv *priv, u32 index)
{
	struct device *device = mlx5_dma_device(priv->dev);
	struct mlx5e_channel *channel = kzalloc_node(sizeof(*channel), GFP_KERNEL,
						     dev_to_node(device));

	if (!channel)
		return NULL;
	channel->db_records = dma_alloc_coherent(device, PAGE_SIZE, &channel->db_records_dma,
						 GFP_KERNEL);
	if (!channel->db_records) {
		kfree(channel);
		return NULL;
	}
	channel->rq.db_record = &channel->db_records[0];
	channel->rq.cq.hw.record = &channel->db_records[1];
	channel->sq.db_record = &channel->db_records[2];
	channel->sq.cq.hw.record = &channel->db_records[3];
	channel->priv = priv;
	channel->dev = priv->dev;
	channel->index = index;
	netif_napi_add(priv->netdev, &channel->napi, channel_poll);
	return channel;
}

static int add_send_to_vport_rule(struct mlx5e_channel *channel)
{
	struct mlx5_flow_action action = {
		.deliver = true,
		.vport = { channel->priv->vport, mlx5_cap(&channel->dev->info, vhca_id) },
	};
	struct mlx5_flow_match match = {};

	mlx5_flow_match_misc(&match, source_port, MLX5_VPORT_MANAGER);
	if (channel->dev->eswitch->merged)
		mlx5_flow_match_misc(&match, source_eswitch_owner_vhca_id, action.vport.owner);
	mlx5_flow_match_misc(&match, source_sqn, channel->sq.ring.number);
	channel->send_to_vport = mlx5_flow_add(channel->dev, MLX5_FLOW_FDB_SEND_TO_VPORT, &match,
					       &action);
	return PTR_ERR_OR_ZERO(channel->send_to_vport);
}

static int channel_open(struct mlx5e_channel *channel, const struct mlx5e_params *params)
{
	int err;

	channel->lkey = channel->priv->mkey << 8;
	err = mlx5e_sq_open(channel, params);
	if (err)
		return err;
	err = mlx5e_rq_open(channel, params);
	if (err)
		goto close_sq;
	err = channel->priv->vport ? add_send_to_vport_rule(channel) : 0;
	if (!err)
		return 0;

	mlx5e_rq_close(channel);
close_sq:
	mlx5e_sq_close(channel);
	return err;
}

static void channel_close(struct mlx5e_channel *channel)
{
	mlx5e_rq_close(channel);
	mlx5e_sq_close(channel);
	/* The rule must outlast the SQ, or the queue's last frames would leave by the uplink. */
	if (channel->send_to_vport)
		mlx5_flow_del(channel->dev, channel->send_to_vport);
}

/* Channels without queues. This needs RTNL, for the netdev's list of NAPIs, but no firmware. */
struct mlx5e_channels *mlx5e_channels_alloc(struct mlx5e_priv *priv, u32 count)
{
	struct mlx5e_channels *channels = kzalloc(struct_size(channels, all, count), GFP_KERNEL);

	ASSERT_RTNL();
	if (!channels)
		return NULL;
	for (; channels->count < count; channels->count++) {
		channels->all[channels->count] = channel_alloc(priv, channels->count);
		if (!channels->all[channels->count]) {
			mlx5e_channels_free(channels);
			return NULL;
		}
	}
	return channels;
}

void mlx5e_channels_free(struct mlx5e_channels *channels)
{
	ASSERT_RTNL();
	for (u32 i = 0; i < channels->count; i++)
		channel_free(channels->all[i]);
	kfree(channels);
}

/* The channels can take frames at once, but pass none on until they are started. */
int mlx5e_channels_open(struct mlx5e_channels *channels, const struct mlx5e_params *params)
{
	for (u32 i = 0; i < channels->count; i++) {
		int err = channel_open(channels->all[i], params);

		if (err) {
			while (i--)
				channel_close(channels->all[i]);
			return err;
		}
	}
	return 0;
}

void mlx5e_channels_close(struct mlx5e_channels *channels)
{
	for (u32 i = 0; i < channels->count; i++)
		channel_close(channels->all[i]);
}

static void set_queue_napi(struct net_device *netdev, u32 index, struct napi_struct *napi)
{
	netif_queue_set_napi(netdev, index, NETDEV_QUEUE_TYPE_RX, napi);
	netif_queue_set_napi(netdev, index, NETDEV_QUEUE_TYPE_TX, napi);
}

void mlx5e_channels_start(struct mlx5e_priv *priv)
{
	const struct mlx5e_channels *channels = priv->channels;

	priv->started = true;
	for (u32 i = 0; i < channels->count; i++) {
		struct mlx5e_channel *channel = channels->all[i];

		netdev_tx_reset_queue(channel->sq.txq);
		set_queue_napi(priv->netdev, i, &channel->napi);
		napi_enable(&channel->napi);
		mlx5_cq_arm(&channel->rq.cq.hw);
		mlx5_cq_arm(&channel->sq.cq.hw);
	}
	/*
	 * The locks order all of the above before the first send. Unused queues
	 * start too, or the watchdog would take them for hung.
	 */
	netif_tx_lock_bh(priv->netdev);
	netif_tx_wake_all_queues(priv->netdev);
	netif_tx_unlock_bh(priv->netdev);
}

void mlx5e_channels_stop(struct mlx5e_priv *priv)
{
	const struct mlx5e_channels *channels = priv->channels;

	/* NAPI goes first, since it could wake a queue again. */
	for (u32 i = 0; i < channels->count; i++) {
		napi_disable(&channels->all[i]->napi);
		set_queue_napi(priv->netdev, i, NULL);
	}
	/* The watchdog would take a queue that has long been idle for hung. */
	for (u32 i = 0; i < priv->max_channels; i++)
		txq_trans_cond_update(netdev_get_tx_queue(priv->netdev, i));
	netif_tx_disable(priv->netdev);
	priv->started = false;
}

/* Tell the stack and the port what they need to know of @params. */
static int publish(struct mlx5e_priv *priv, const struct mlx5e_params *params, bool new_mtu)
{
	int err = netif_set_real_num_queues(priv->netdev, params->channels, params->channels);

	if (err || !new_mtu || priv->vport)
		return err;
	return mlx5_port_set_mtu(priv->dev, params->mtu);
}

static int replace_channels(struct mlx5e_priv *priv, const struct mlx5e_params *params,
			    bool new_mtu)
{
	struct mlx5e_channels *spare = mlx5e_channels_alloc(priv, params->channels);
	int err;

	if (!spare)
		return -ENOMEM;
	err = mlx5e_channels_open(spare, params);
	if (err)
		goto free;
	err = publish(priv, params, new_mtu) ?: mlx5e_ntuple_redirect(priv, spare);
	err = err ?: mlx5e_rss_redirect(priv, spare);
	if (err) {
		mlx5e_ntuple_redirect(priv, priv->channels);
	} else {
		mlx5e_channels_stop(priv);
		swap(priv->channels, spare);
		mlx5e_channels_start(priv);
	}
	mlx5e_channels_close(spare);
free:
	mlx5e_channels_free(spare);
	return err;
}

static bool need_same_buffers(u32 mtu, u32 other_mtu)
{
	struct mlx5e_rx_layout one = {}, other = {};

	mlx5e_rx_plan(mtu, &one);
	mlx5e_rx_plan(other_mtu, &other);
	return !memcmp(&one, &other, sizeof(one));
}

/*
 * Take on @params, whether the netdev is up or not. A new MTU comes with no other
 * change. On failure nothing has changed.
 */
int mlx5e_reconfigure(struct mlx5e_priv *priv, const struct mlx5e_params *params)
{
	bool new_mtu = params->mtu != priv->params.mtu;
	int err;

	ASSERT_RTNL();
	if (!priv->started || (new_mtu && need_same_buffers(params->mtu, priv->params.mtu)))
		err = publish(priv, params, new_mtu);
	else
		err = replace_channels(priv, params, new_mtu);
	if (err)
		publish(priv, &priv->params, new_mtu);
	else
		priv->params = *params;
	return err;
}

static void recover(struct work_struct *work)
{
	struct mlx5e_priv *priv = container_of(work, struct mlx5e_priv, recovery.work);

	guard(noio)();
	/*
	 * Queues also hang when firmware does. So let firmware answer a query of the link,
	 * or be fenced, before we send it any command under RTNL.
	 */
	mlx5_port_changed(priv->dev);
	flush_delayed_work(&priv->dev->port.work);

	rtnl_lock();
	if (priv->started && !mlx5_is_fenced(priv->dev)) {
		if (replace_channels(priv, &priv->params, false))
			queue_delayed_work(mlx5_recovery_wq, &priv->recovery, RETRY_DELAY);
		else
			priv->recoveries++;
		WRITE_ONCE(priv->next_recovery, jiffies + RETRY_DELAY);
	}
	rtnl_unlock();
}

void mlx5e_recovery_init(struct mlx5e_priv *priv)
{
	INIT_DELAYED_WORK(&priv->recovery, recover);
	priv->next_recovery = jiffies;
}

/* Have the channels replaced, but not more than once a second. Any context. */
void mlx5e_recover(struct mlx5e_priv *priv)
{
	long wait = READ_ONCE(priv->next_recovery) - jiffies;

	queue_delayed_work(mlx5_recovery_wq, &priv->recovery, max(wait, 0));
}

/* All that was posted behind a failed WQE fails too, so only the first failure is logged. */
void mlx5e_channel_failed(struct mlx5e_channel *channel, enum mlx5e_direction direction,
			  const struct mlx5_cqe *cqe)
{
	if (channel->failed)
		return;
	channel->failed = true;
	netdev_err(channel->napi.dev, "%s queue %u failed: opcode %#x, syndrome %#x, index %u\n",
		   direction == MLX5E_TX ? "send" : "receive", channel->index, mlx5_cqe_opcode(cqe),
		   cqe->syndrome, be16_to_cpu(cqe->wqe_index));
	mlx5e_report(channel->priv, direction, "a WQE has failed");
}
