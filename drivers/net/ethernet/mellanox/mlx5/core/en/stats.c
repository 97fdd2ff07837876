// SPDX-License-Identifier: GPL-2.0
/* The netdev's statistics: our own counts, and the card's. The names are upstream's. */
#include "en/card_stats.h"
#include "en/en.h"

static const char *const rx_names[MLX5E_RX_STATS] = {
	[MLX5E_RX_PACKETS] = "packets",		 [MLX5E_RX_BYTES] = "bytes",
	[MLX5E_RX_MULTICAST] = "multicast",	 [MLX5E_RX_CSUM_GOOD] = "csum_unnecessary",
	[MLX5E_RX_CSUM_NONE] = "csum_none",	 [MLX5E_RX_VLAN_STRIPPED] = "removed_vlan_packets",
	[MLX5E_RX_NO_MEMORY] = "buff_alloc_err", [MLX5E_RX_DROPPED] = "dropped",
	[MLX5E_RX_ERRORS] = "wqe_err",
};

static const char *const tx_names[MLX5E_TX_STATS] = {
	[MLX5E_TX_PACKETS] = "packets",		[MLX5E_TX_BYTES] = "bytes",
	[MLX5E_TX_TSO_PACKETS] = "tso_packets", [MLX5E_TX_TSO_BYTES] = "tso_bytes",
	[MLX5E_TX_CSUM] = "csum_partial",	[MLX5E_TX_VLAN_ADDED] = "added_vlan_packets",
	[MLX5E_TX_STOPPED] = "queue_stopped",	[MLX5E_TX_DROPPED] = "queue_dropped",
	[MLX5E_TX_ERRORS] = "cqe_err",
};

/* A counter in one of firmware's answers. Those of a priority start with "rx" or "tx". */
struct counter {
	const char *name;
	u16 offset;
	bool narrow; /* 32 bits */
};

static const struct counter queue_counters[] = {
	{ "rx_out_of_buffer", OFFSET(query_q_counter_out, out_of_buffer), true },
};

static const struct counter vport_counters[] = {
	{ "rx_vport_unicast_packets", VPORT(received_eth_unicast.packets) },
	{ "rx_vport_unicast_bytes", VPORT(received_eth_unicast.octets) },
	{ "tx_vport_unicast_packets", VPORT(transmitted_eth_unicast.packets) },
	{ "tx_vport_unicast_bytes", VPORT(transmitted_eth_unicast.octets) },
	{ "rx_vport_multicast_packets", VPORT(received_eth_multicast.packets) },
	{ "rx_vport_multicast_bytes", VPORT(received_eth_multicast.octets) },
	{ "tx_vport_multicast_packets", VPORT(transmitted_eth_multicast.packets) },
	{ "tx_vport_multicast_bytes", VPORT(transmitted_eth_multicast.octets) },
	{ "rx_vport_broadcast_packets", VPORT(received_eth_broadcast.packets) },
	{ "rx_vport_broadcast_bytes", VPORT(received_eth_broadcast.octets) },
	{ "tx_vport_broadcast_packets", VPORT(transmitted_eth_broadcast.packets) },
	{ "tx_vport_broadcast_bytes", VPORT(transmitted_eth_broadcast.octets) },
	{ "rx_vport_rdma_unicast_packets", VPORT(received_ib_unicast.packets) },
	{ "rx_vport_rdma_unicast_bytes", VPORT(received_ib_unicast.octets) },
	{ "tx_vport_rdma_unicast_packets", VPORT(transmitted_ib_unicast.packets) },
	{ "tx_vport_rdma_unicast_bytes", VPORT(transmitted_ib_unicast.octets) },
	{ "rx_vport_rdma_multicast_packets", VPORT(received_ib_multicast.packets) },
	{ "rx_vport_rdma_multicast_bytes", VPORT(received_ib_multicast.octets) },
	{ "tx_vport_rdma_multicast_packets", VPORT(transmitted_ib_multicast.packets) },
	{ "tx_vport_rdma_multicast_bytes", VPORT(transmitted_ib_multicast.octets) },
};

static const struct counter ieee_counters[] = {
	{ "rx_packets_phy", IEEE(frames_received_ok) },
	{ "rx_bytes_phy", IEEE(octets_received_ok) },
	{ "rx_multicast_phy", IEEE(multicast_frames_received_ok) },
	{ "rx_broadcast_phy", IEEE(broadcast_frames_received_ok) },
	{ "rx_mac_control_phy", IEEE(mac_control_frames_received) },
	{ "rx_pause_ctrl_phy", IEEE(pause_mac_ctrl_frames_received) },
	{ "rx_crc_errors_phy", IEEE(frame_check_sequence_errors) },
	{ "rx_in_range_len_errors_phy", IEEE(in_range_length_errors) },
	{ "rx_out_of_range_len_phy", IEEE(out_of_range_length_field) },
	{ "rx_oversize_pkts_phy", IEEE(frame_too_long_errors) },
	{ "rx_symbol_err_phy", IEEE(symbol_error_during_carrier) },
	{ "rx_unsupported_op_phy", IEEE(unsupported_opcodes_received) },
	{ "tx_packets_phy", IEEE(frames_transmitted_ok) },
	{ "tx_bytes_phy", IEEE(octets_transmitted_ok) },
	{ "tx_multicast_phy", IEEE(multicast_frames_xmitted_ok) },
	{ "tx_broadcast_phy", IEEE(broadcast_frames_xmitted_ok) },
	{ "tx_mac_control_phy", IEEE(mac_control_frames_transmitted) },
	{ "tx_pause_ctrl_phy", IEEE(pause_mac_ctrl_frames_transmitted) },
};

static const struct counter rfc_2863_counters[] = {
	{ "rx_discards_phy", RFC_2863(in_discards) },
	{ "tx_discards_phy", RFC_2863(out_discards) },
	{ "tx_errors_phy", RFC_2863(out_errors) },
};

static const struct counter rfc_2819_counters[] = {
	{ "rx_undersize_pkts_phy", RFC_2819(undersize_pkts) },
	{ "rx_fragments_phy", RFC_2819(fragments) },
	{ "rx_jabbers_phy", RFC_2819(jabbers) },
	{ "rx_64_bytes_phy", RFC_2819(pkts64octets) },
	{ "rx_65_to_127_bytes_phy", RFC_2819(pkts65to127octets) },
	{ "rx_128_to_255_bytes_phy", RFC_2819(pkts128to255octets) },
	{ "rx_256_to_511_bytes_phy", RFC_2819(pkts256to511octets) },
	{ "rx_512_to_1023_bytes_phy", RFC_2819(pkts512to1023octets) },
	{ "rx_1024_to_1518_bytes_phy", RFC_2819(pkts1024to1518octets) },
	{ "rx_1519_to_2047_bytes_phy", RFC_2819(pkts1519to2047octets) },
	{ "rx_2048_to_4095_bytes_phy", RFC_2819(pkts2048to4095octets) },
	{ "rx_4096_to_8191_bytes_phy", RFC_2819(pkts4096to8191octets) },
	{ "rx_8192_to_10239_bytes_phy", RFC_2819(pkts8192to10239octets) },
};

static const struct counter physical_counters[] = {
	{ "link_down_events_phy", OFFSET(phys_layer_cntrs, link_down_events), true },
};

static const struct counter statistical_counters[] = {
	{ "rx_pcs_symbol_err_phy", OFFSET(phys_layer_statistical_cntrs, phy_symbol_errors_high) },
	{ "rx_corrected_bits_phy", OFFSET(phys_layer_statistical_cntrs, phy_corrected_bits_high) },
};

static const struct counter priority_counters[] = {
	{ "rx_bytes", PRIORITY(rx_octets) },
	{ "rx_packets", PRIORITY(rx_frames) },
	{ "rx_discards", PRIORITY(rx_discards) },
	{ "tx_bytes", PRIORITY(tx_octets) },
	{ "tx_packets", PRIORITY(tx_frames) },
	{ "rx_pause", PRIORITY(rx_pause) },
	{ "rx_pause_duration", PRIORITY(rx_pause_duration) },
	{ "tx_pause", PRIORITY(tx_pause) },
	{ "tx_pause_duration", PRIORITY(tx_pause_duration) },
};

static const struct table {
	const struct counter *counters;
	u32 count;
} tables[] = {
	[FROM_QUEUES] = { queue_counters, ARRAY_SIZE(queue_counters) },
	[FROM_VPORT] = { vport_counters, ARRAY_SIZE(vport_counters) },
	[FROM_IEEE] = { ieee_counters, ARRAY_SIZE(ieee_counters) },
	[FROM_RFC_2863] = { rfc_2863_counters, ARRAY_SIZE(rfc_2863_counters) },
	[FROM_RFC_2819] = { rfc_2819_counters, ARRAY_SIZE(rfc_2819_counters) },
	[FROM_PHYSICAL] = { physical_counters, ARRAY_SIZE(physical_counters) },
	[FROM_STATISTICAL] = { statistical_counters, ARRAY_SIZE(statistical_counters) },
	[FROM_PRIORITY] = { priority_counters, ARRAY_SIZE(priority_counters) },
};

static const struct table *table_of(enum mlx5e_source source)
{
	return &tables[min(source, FROM_PRIORITY)];
}

static bool fetch(struct mlx5e_priv *priv, enum mlx5e_source source,
		  union mlx5e_counter_set *answer)
{
	mlx5e_card_stats_update(priv, BIT(source));
	return mlx5e_card_stats_copy(priv, source, answer);
}

static u64 value_of(const union mlx5e_counter_set *answer, const struct counter *counter)
{
	return counter->narrow ? get_unaligned_be32((const void *)answer + counter->offset) :
				 mlx5e_counter64(answer, counter->offset);
}

static u64 rx_sum(const struct mlx5e_priv *priv, enum mlx5e_rx_stat stat)
{
	u64 sum = 0;

	for (u32 i = 0; i < priv->max_channels; i++)
		sum += u64_stats_read(&priv->stats[i].rx[stat]);
	return sum;
}

static u64 tx_sum(const struct mlx5e_priv *priv, enum mlx5e_tx_stat stat)
{
	u64 sum = 0;

	for (u32 i = 0; i < priv->max_channels; i++)
		sum += u64_stats_read(&priv->stats[i].tx[stat]);
	return sum;
}

void mlx5e_get_stats64(struct net_device *netdev, struct rtnl_link_stats64 *stats)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	stats->rx_packets = rx_sum(priv, MLX5E_RX_PACKETS);
	stats->rx_bytes = rx_sum(priv, MLX5E_RX_BYTES);
	stats->rx_dropped = rx_sum(priv, MLX5E_RX_DROPPED);
	stats->rx_errors = rx_sum(priv, MLX5E_RX_ERRORS);
	stats->multicast = rx_sum(priv, MLX5E_RX_MULTICAST);
	stats->tx_packets = tx_sum(priv, MLX5E_TX_PACKETS);
	stats->tx_bytes = tx_sum(priv, MLX5E_TX_BYTES);
	stats->tx_dropped = tx_sum(priv, MLX5E_TX_DROPPED);
	stats->tx_errors = tx_sum(priv, MLX5E_TX_ERRORS);
	if (priv->card_stats)
		mlx5e_card_stats_add_errors(priv, stats);
}

static u32 card_counters(const struct mlx5e_priv *priv)
{
	u32 count = 0;

	for (enum mlx5e_source source = 0; source < SOURCES; source++)
		count += mlx5e_has_source(priv, source) ? table_of(source)->count : 0;
	return count;
}

/* The order is: totals, recoveries, the card's counters, then each channel that could exist. */
int mlx5e_count_stats(struct net_device *netdev)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	return (1 + priv->max_channels) * (MLX5E_RX_STATS + MLX5E_TX_STATS) + 1 +
	       card_counters(priv);
}

static void put_source_names(enum mlx5e_source source, u8 **names)
{
	const struct table *table = table_of(source);

	for (u32 i = 0; i < table->count; i++) {
		const char *name = table->counters[i].name;

		if (source < FROM_PRIORITY)
			ethtool_puts(names, name);
		else
			ethtool_sprintf(names, "%.2s_prio%u%s", name, source - FROM_PRIORITY,
					name + 2);
	}
}

void mlx5e_name_stats(struct net_device *netdev, u8 *names)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	for (u32 stat = 0; stat < MLX5E_RX_STATS; stat++)
		ethtool_sprintf(&names, "rx_%s", rx_names[stat]);
	for (u32 stat = 0; stat < MLX5E_TX_STATS; stat++)
		ethtool_sprintf(&names, "tx_%s", tx_names[stat]);
	ethtool_puts(&names, "recoveries");

	for (enum mlx5e_source source = 0; source < SOURCES; source++)
		if (mlx5e_has_source(priv, source))
			put_source_names(source, &names);

	for (u32 i = 0; i < priv->max_channels; i++) {
		for (u32 stat = 0; stat < MLX5E_RX_STATS; stat++)
			ethtool_sprintf(&names, "rx%u_%s", i, rx_names[stat]);
		for (u32 stat = 0; stat < MLX5E_TX_STATS; stat++)
			ethtool_sprintf(&names, "tx%u_%s", i, tx_names[stat]);
	}
}

/* A source that cannot be read shows its last values, since ethtool has no way to say so. */
static u64 *read_card(struct mlx5e_priv *priv, u64 *values)
{
	union mlx5e_counter_set answer;

	mlx5e_card_stats_update(priv, GENMASK(SOURCES - 1, 0));
	for (enum mlx5e_source source = 0; source < SOURCES; source++) {
		const struct table *table = table_of(source);

		if (!mlx5e_has_source(priv, source))
			continue;
		mlx5e_card_stats_copy(priv, source, &answer);
		for (u32 i = 0; i < table->count; i++)
			*values++ = value_of(&answer, &table->counters[i]);
	}
	return values;
}

void mlx5e_get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *unused, u64 *values)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	for (u32 stat = 0; stat < MLX5E_RX_STATS; stat++)
		*values++ = rx_sum(priv, stat);
	for (u32 stat = 0; stat < MLX5E_TX_STATS; stat++)
		*values++ = tx_sum(priv, stat);
	*values++ = priv->recoveries;
	values = read_card(priv, values);

	for (u32 i = 0; i < priv->max_channels; i++) {
		for (u32 stat = 0; stat < MLX5E_RX_STATS; stat++)
			*values++ = u64_stats_read(&priv->stats[i].rx[stat]);
		for (u32 stat = 0; stat < MLX5E_TX_STATS; stat++)
			*values++ = u64_stats_read(&priv->stats[i].tx[stat]);
	}
}

void mlx5e_get_phy_stats(struct net_device *netdev, struct ethtool_eth_phy_stats *stats)
{
	union mlx5e_counter_set ieee;

	if (fetch(netdev_priv(netdev), FROM_IEEE, &ieee))
		stats->SymbolErrorDuringCarrier =
			mlx5e_counter64(&ieee, IEEE(symbol_error_during_carrier));
}

void mlx5e_get_mac_stats(struct net_device *netdev, struct ethtool_eth_mac_stats *stats)
{
	union mlx5e_counter_set ieee;

	if (!fetch(netdev_priv(netdev), FROM_IEEE, &ieee))
		return;
	stats->FramesReceivedOK = mlx5e_counter64(&ieee, IEEE(frames_received_ok));
	stats->OctetsReceivedOK = mlx5e_counter64(&ieee, IEEE(octets_received_ok));
	stats->MulticastFramesReceivedOK = mlx5e_counter64(&ieee,
							   IEEE(multicast_frames_received_ok));
	stats->BroadcastFramesReceivedOK = mlx5e_counter64(&ieee,
							   IEEE(broadcast_frames_received_ok));
	stats->FramesTransmittedOK = mlx5e_counter64(&ieee, IEEE(frames_transmitted_ok));
	stats->OctetsTransmittedOK = mlx5e_counter64(&ieee, IEEE(octets_transmitted_ok));
	stats->MulticastFramesXmittedOK = mlx5e_counter64(&ieee, IEEE(multicast_frames_xmitted_ok));
	stats->BroadcastFramesXmittedOK = mlx5e_counter64(&ieee, IEEE(broadcast_frames_xmitted_ok));
	stats->FrameCheckSequenceErrors = mlx5e_counter64(&ieee, IEEE(frame_check_sequence_errors));
	stats->AlignmentErrors = mlx5e_counter64(&ieee, IEEE(alignment_errors));
	stats->InRangeLengthErrors = mlx5e_counter64(&ieee, IEEE(in_range_length_errors));
	stats->OutOfRangeLengthField = mlx5e_counter64(&ieee, IEEE(out_of_range_length_field));
	stats->FrameTooLongErrors = mlx5e_counter64(&ieee, IEEE(frame_too_long_errors));
}

void mlx5e_get_ctrl_stats(struct net_device *netdev, struct ethtool_eth_ctrl_stats *stats)
{
	union mlx5e_counter_set ieee;

	if (!fetch(netdev_priv(netdev), FROM_IEEE, &ieee))
		return;
	stats->MACControlFramesReceived = mlx5e_counter64(&ieee, IEEE(mac_control_frames_received));
	stats->MACControlFramesTransmitted = mlx5e_counter64(&ieee,
							     IEEE(mac_control_frames_transmitted));
	stats->UnsupportedOpcodesReceived = mlx5e_counter64(&ieee,
							    IEEE(unsupported_opcodes_received));
}

void mlx5e_get_rmon_stats(struct net_device *netdev, struct ethtool_rmon_stats *stats,
			  const struct ethtool_rmon_hist_range **ranges)
{
	/* Firmware has the counters of these sizes one after another. */
	static const struct ethtool_rmon_hist_range sizes[] = {
		{ 0, 64 },
		{ 65, 127 },
		{ 128, 255 },
		{ 256, 511 },
		{ 512, 1023 },
		{ 1024, 1518 },
		{ 1519, 2047 },
		{ 2048, 4095 },
		{ 4096, 8191 },
		{ 8192, 10239 },
		{},
	};
	union mlx5e_counter_set rmon;

	if (!fetch(netdev_priv(netdev), FROM_RFC_2819, &rmon))
		return;
	stats->undersize_pkts = mlx5e_counter64(&rmon, RFC_2819(undersize_pkts));
	stats->oversize_pkts = mlx5e_counter64(&rmon, RFC_2819(oversize_pkts));
	stats->fragments = mlx5e_counter64(&rmon, RFC_2819(fragments));
	stats->jabbers = mlx5e_counter64(&rmon, RFC_2819(jabbers));
	for (u32 i = 0; i < ARRAY_SIZE(sizes) - 1; i++)
		stats->hist[i] = mlx5e_counter64(&rmon, RFC_2819(pkts64octets) + i * sizeof(u64));
	*ranges = sizes;
}

void mlx5e_get_pause_stats(struct net_device *netdev, struct ethtool_pause_stats *stats)
{
	union mlx5e_counter_set ieee;

	if (!fetch(netdev_priv(netdev), FROM_IEEE, &ieee))
		return;
	stats->rx_pause_frames = mlx5e_counter64(&ieee, IEEE(pause_mac_ctrl_frames_received));
	stats->tx_pause_frames = mlx5e_counter64(&ieee, IEEE(pause_mac_ctrl_frames_transmitted));
}

void mlx5e_get_link_stats(struct net_device *netdev, struct ethtool_link_ext_stats *stats)
{
	union mlx5e_counter_set physical;

	if (fetch(netdev_priv(netdev), FROM_PHYSICAL, &physical))
		stats->link_down_events = value_of(&physical, &physical_counters[0]);
}
