// SPDX-License-Identifier: GPL-2.0
/*
 * The counters of a port or a LAG. Each group costs one command for each member.
 *
 * A LAG sums all of its members, whether they are in use or not, so a failover
 * moves no counter backwards. For the same reason, a group that one member
 * refuses is not reported at all. QPs all live on the first member.
 */
#include <linux/mlx5/counters.h>

#include "qp.h"

/* In these tables, driver_data is the counter's first bit in firmware's answer. */
#define ERROR_AT(name, field, skip, width)                                                   \
	{                                                                                    \
		name, true, width, __mlx5_bit(ib_port_cntrs_grp_data_layout, field) + (skip) \
	}
#define ERROR(name, field) \
	ERROR_AT(name, field, 0, __mlx5_width(ib_port_cntrs_grp_data_layout, field))

static const struct ib_counter errors[] = {
	ERROR("symbol_error", symbol_error_counter),
	ERROR("link_error_recovery", link_error_recovery_counter),
	ERROR("link_downed", link_downed_counter),
	ERROR("port_rcv_errors", port_rcv_errors),
	ERROR("port_rcv_remote_physical_errors", port_rcv_remote_physical_errors),
	ERROR("port_rcv_switch_relay_errors", port_rcv_switch_relay_errors),
	ERROR("port_xmit_discards", port_xmit_discards),
	ERROR("port_xmit_constraint_errors", port_xmit_constraint_errors),
	ERROR("port_rcv_constraint_errors", port_rcv_constraint_errors),
	ERROR_AT("local_link_integrity_errors", link_overrun_errors, 0, 4),
	ERROR_AT("excessive_buffer_overrun_errors", link_overrun_errors, 4, 4),
	ERROR("VL15_dropped", vl_15_dropped),
	ERROR("port_xmit_wait", port_xmit_wait),
};

/* Here it says what to add up. */
enum {
	SENT = BIT(0),
	OCTETS = BIT(1),
	UNICAST = BIT(2),
	MULTICAST = BIT(3),
	IN_WORDS = BIT(4),
	ALL = UNICAST | MULTICAST,
};

static const struct ib_counter traffic[] = {
	{ "port_xmit_data", true, 64, SENT | ALL | OCTETS | IN_WORDS },
	{ "port_rcv_data", true, 64, ALL | OCTETS | IN_WORDS },
	{ "port_xmit_packets", true, 64, SENT | ALL },
	{ "port_rcv_packets", true, 64, ALL },
	{ "unicast_xmit_packets", true, 64, SENT | UNICAST },
	{ "unicast_rcv_packets", true, 64, UNICAST },
	{ "multicast_xmit_packets", true, 64, SENT | MULTICAST },
	{ "multicast_rcv_packets", true, 64, MULTICAST },
	{ "rdma_tx_bytes", false, 64, SENT | ALL | OCTETS },
	{ "rdma_tx_packets", false, 64, SENT | ALL },
	{ "rdma_rx_bytes", false, 64, ALL | OCTETS },
	{ "rdma_rx_packets", false, 64, ALL },
};

static const struct ib_counter icrc[] = {
	{ "rx_icrc_encapsulated" },
};

#define CONGESTION(field)                                                                          \
	{                                                                                          \
		__stringify(field), false, 64, __mlx5_bit(query_cong_statistics_out, field##_high) \
	}

static const struct ib_counter congestion[] = {
	CONGESTION(rp_cnp_ignored),
	CONGESTION(rp_cnp_handled),
	CONGESTION(np_ecn_marked_roce_packets),
	CONGESTION(np_cnp_sent),
};

#define QUEUE(field, capability)                                                           \
	{                                                                                  \
		{ __stringify(field), false, 64, __mlx5_bit(query_q_counter_out, field) }, \
			__mlx5_bit(cmd_hca_cap, capability)                                \
	}

static const struct {
	struct ib_counter counter;
	u32 capability; /* the bit that says that the card has it */
} queues[] = {
	QUEUE(rx_write_requests, rc),
	QUEUE(rx_read_requests, rc),
	QUEUE(rx_atomic_requests, rc),
	QUEUE(rx_dct_connect, rc),
	QUEUE(out_of_buffer, rc),
	QUEUE(out_of_sequence, out_of_seq_cnt),
	QUEUE(duplicate_request, retransmission_q_counters),
	QUEUE(rnr_nak_retry_err, retransmission_q_counters),
	QUEUE(packet_seq_err, retransmission_q_counters),
	QUEUE(implied_nak_seq_err, retransmission_q_counters),
	QUEUE(local_ack_timeout_err, retransmission_q_counters),
	QUEUE(resp_local_length_error, enhanced_error_q_counters),
	QUEUE(resp_cqe_error, enhanced_error_q_counters),
	QUEUE(req_cqe_error, enhanced_error_q_counters),
	QUEUE(req_remote_invalid_request, enhanced_error_q_counters),
	QUEUE(req_remote_access_errors, enhanced_error_q_counters),
	QUEUE(resp_remote_access_errors, enhanced_error_q_counters),
	QUEUE(resp_cqe_flush_error, enhanced_error_q_counters),
	QUEUE(req_cqe_flush_error, enhanced_error_q_counters),
	QUEUE(req_transport_retries_exceeded, enhanced_error_q_counters),
	QUEUE(req_rnr_retries_exceeded, enhanced_error_q_counters),
	QUEUE(roce_adp_retrans, roce_accl),
	QUEUE(roce_adp_retrans_to, roce_accl),
	QUEUE(roce_slow_restart, roce_accl),
	QUEUE(roce_slow_restart_cnps, roce_accl),
	QUEUE(roce_slow_restart_trans, roce_accl),
};

static_assert(ARRAY_SIZE(queues) == MLX5_IB_QUEUE_COUNTERS);
static_assert(ARRAY_SIZE(queues) <= IB_MAX_GROUP_COUNTERS);

static int add_members(struct ib_device *ibdev, int (*add)(struct mlx5_core_dev *, u64 *),
		       u64 *values)
{
	const struct mlx5_rdma_adev *rdma = to_mlx5_ib(ibdev)->rdma;
	int err = 0;

	for (u32 i = 0; !err && i < rdma->num_members; i++)
		err = add(rdma->members[i], values);
	return err;
}

static int add_errors(struct mlx5_core_dev *member, u64 *values)
{
	struct mlx5_ppcnt answer;
	int err = mlx5_core_query_ib_ppcnt(member, MLX5_LOCAL_PORT, &answer);

	for (size_t i = 0; !err && i < ARRAY_SIZE(errors); i++)
		values[i] += __mlx5_get(answer.words, errors[i].driver_data, errors[i].bits);
	return err;
}

static int read_errors(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
		       u64 *values)
{
	return add_members(ibdev, add_errors, values);
}

static u64 pick(u32 what, const void *received, const void *sent)
{
	const void *pair = what & SENT ? sent : received;

	return what & OCTETS ? mlx5_get64(traffic_counter, pair, octets) :
			       mlx5_get64(traffic_counter, pair, packets);
}

static int add_traffic(struct mlx5_core_dev *member, u64 *values)
{
	__be32 out[mlx5_words(query_vport_counter_out)];
	int err = mlx5_query_vport_counters(member, out);

	for (size_t i = 0; !err && i < ARRAY_SIZE(traffic); i++) {
		u32 what = traffic[i].driver_data;

		if (what & UNICAST)
			values[i] +=
				pick(what,
				     mlx5_addr(query_vport_counter_out, out, received_ib_unicast),
				     mlx5_addr(query_vport_counter_out, out,
					       transmitted_ib_unicast));
		if (what & MULTICAST)
			values[i] +=
				pick(what,
				     mlx5_addr(query_vport_counter_out, out, received_ib_multicast),
				     mlx5_addr(query_vport_counter_out, out,
					       transmitted_ib_multicast));
	}
	return err;
}

static int read_traffic(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
			u64 *values)
{
	int err = add_members(ibdev, add_traffic, values);

	for (size_t i = 0; i < ARRAY_SIZE(traffic); i++)
		if (traffic[i].driver_data & IN_WORDS)
			values[i] /= sizeof(u32);
	return err;
}

static int add_icrc(struct mlx5_core_dev *member, u64 *values)
{
	struct mlx5_ppcnt answer;
	int err = mlx5_core_query_ppcnt(member, MLX5_LOCAL_PORT, MLX5_PPCNT_ETHERNET_EXTENDED, 0,
					&answer);

	if (!err)
		*values += mlx5_get64(eth_extended_cntrs_grp_data_layout, answer.words,
				      rx_icrc_encapsulated_high);
	return err;
}

static int read_icrc(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
		     u64 *values)
{
	return add_members(ibdev, add_icrc, values);
}

static int add_congestion(struct mlx5_core_dev *member, u64 *values)
{
	__be32 in[mlx5_words(query_cong_statistics_in)] = {};
	__be32 out[mlx5_words(query_cong_statistics_out)];
	int err = mlx5_cmd_execute_quietly(member, MLX5_CMD_OP_QUERY_CONG_STATISTICS, in,
					   sizeof(in), out, sizeof(out));

	for (size_t i = 0; !err && i < ARRAY_SIZE(congestion); i++)
		values[i] +=
			get_unaligned_be64((u8 *)out + congestion[i].driver_data / BITS_PER_BYTE);
	return err;
}

static int read_congestion(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
			   u64 *values)
{
	return add_members(ibdev, add_congestion, values);
}

static int query_set(struct mlx5_ib_dev *dev, u8 set, u64 *values)
{
	const struct ib_counter_group *group = &dev->counters.queue_group;
	__be32 out[mlx5_words(query_q_counter_out)];
	int err = mlx5_query_q_counters(dev->core, set, out);

	for (u32 i = 0; !err && i < group->num_counters; i++)
		values[i] = __mlx5_get(out, group->counters[i].driver_data, 32);
	return err;
}

static int read_queues(struct ib_device *ibdev, u32 port, const struct ib_counter_group *group,
		       u64 *values)
{
	return query_set(to_mlx5_ib(ibdev), to_mlx5_ib(ibdev)->q_counters, values);
}

static int read_set(struct ib_device *ibdev, const struct ib_counter_set *set, u64 *values)
{
	return query_set(to_mlx5_ib(ibdev), set->handle, values);
}

static int alloc_set(struct ib_device *ibdev, struct ib_counter_set *set)
{
	struct mlx5_ib_dev *dev = to_mlx5_ib(ibdev);
	u8 number;
	int err = mlx5_q_counters_alloc(dev->core, mlx5_shared_uid(dev->info), &number);

	if (!err)
		set->handle = number;
	return err;
}

static void free_set(struct ib_device *ibdev, const struct ib_counter_set *set)
{
	mlx5_q_counters_free(to_mlx5_ib(ibdev)->core, set->handle);
}

static const struct ib_counter_group error_group = { "port error", errors, ARRAY_SIZE(errors),
						     read_errors };
static const struct ib_counter_group traffic_group = { "traffic", traffic, ARRAY_SIZE(traffic),
						       read_traffic };
static const struct ib_counter_group icrc_group = { "ICRC", icrc, ARRAY_SIZE(icrc), read_icrc };
static const struct ib_counter_group congestion_group = { "congestion", congestion,
							  ARRAY_SIZE(congestion), read_congestion };

int mlx5_ib_counters_init(struct mlx5_ib_dev *dev)
{
	struct mlx5_ib_counters *counters = &dev->counters;
	bool has_sets = mlx5_cap(dev->info, max_qp_cnt);
	u32 groups = 0, count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		if (__mlx5_get(dev->info->caps, queues[i].capability, 1))
			counters->queue_counters[count++] = queues[i].counter;
	counters->queue_group = (struct ib_counter_group){ "queue", counters->queue_counters, count,
							   read_queues };

	counters->groups[groups++] = &error_group;
	if (has_sets)
		counters->groups[groups++] = &counters->queue_group;
	if (mlx5_cap(dev->info, vport_counters))
		counters->groups[groups++] = &traffic_group;
	if (mlx5_ppcnt_supported(dev->core, MLX5_PPCNT_ETHERNET_EXTENDED))
		counters->groups[groups++] = &icrc_group;
	if (mlx5_cap(dev->info, cc_query_allowed))
		counters->groups[groups++] = &congestion_group;
	groups += mlx5_ib_list_optional_counters(dev, &counters->groups[groups]);

	counters->ops = (struct ib_counter_ops){
		.groups = counters->groups,
		.num_groups = groups,
		.qp_group = has_sets ? &counters->queue_group : NULL,
		.alloc_set = alloc_set,
		.free_set = free_set,
		.read_set = read_set,
		.bind_qp = mlx5_ib_bind_counters,
	};
	dev->ibdev.counters = &counters->ops;
	return mlx5_q_counters_alloc(dev->core, mlx5_shared_uid(dev->info), &dev->q_counters);
}

void mlx5_ib_counters_exit(struct mlx5_ib_dev *dev)
{
	mlx5_ib_stop_optional_counters(dev);
	mlx5_q_counters_free(dev->core, dev->q_counters);
}
