# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Counters move by the right amounts, and Debian's modules read the same
# guest: --cards 2 --net plain
# guest: --cards 2 --net plain --drivers stock

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

# The counters of the card's InfiniBand group, and how many bits each has
declare -A widths=([symbol_error]=16 [link_error_recovery]=8 [link_downed]=8 [port_rcv_errors]=16
	[port_rcv_remote_physical_errors]=16 [port_rcv_switch_relay_errors]=16
	[port_xmit_discards]=16 [port_xmit_constraint_errors]=8 [port_rcv_constraint_errors]=8
	[local_link_integrity_errors]=4 [excessive_buffer_overrun_errors]=4 [VL15_dropped]=16
	[port_xmit_wait]=32)
traffic_files=(port_{xmit,rcv}_{data,packets} {unicast,multicast}_{xmit,rcv}_packets)

# A write of 4,096 bytes is four packets. Each has 62 bytes of Ethernet, IP, UDP, BTH, ICRC and
# FCS, and the first has a RETH of 16.
write_bytes=$((4096 + 4 * 62 + 16))

declare -A before

# note DEVICE/FILE...: remember their values, for rise.
note() {
	local file

	for file; do
		before[$file]=$(port_file "$file")
	done
}

rise() {
	echo $(($(port_file "$1") - ${before[$1]}))
}

# statistic DEVICE NAME
statistic() {
	[[ $(rdma statistic show link "$1/1") =~ \ $2\ ([0-9]+) ]] || fail "no statistic is named $2"
	echo "${BASH_REMATCH[1]}"
}

test_the_standard_files_are_there() {
	local files=(/sys/class/infiniband/mlx5_0/ports/1/counters/*)

	expect_equal "$(printf '%s\n' "${files[@]##*/}" | sort)" \
		"$(printf '%s\n' "${!widths[@]}" "${traffic_files[@]}" | sort)"
	# Upstream rounds it to jiffies.
	is_stock || expect_equal "$(port_file mlx5_0/hw_counters/lifespan)" 10
}

test_each_error_counter_has_its_place_and_width() {
	local name value=0

	always_fresh mlx5_1
	# shellcheck disable=SC2016  # for the exit to expand
	at_exit 'for name in "${!widths[@]}"; do mlx5simctl counter 0.1 "$name" 0; done'
	for name in "${!widths[@]}"; do
		# Near its top, and unlike any other
		mlx5simctl counter 0.1 "$name" $(((1 << widths[$name]) - ++value))
	done
	value=0
	for name in "${!widths[@]}"; do
		expect_equal "$name $(port_file "mlx5_1/counters/$name")" \
			"$name $(((1 << widths[$name]) - ++value))"
	done
}

test_a_thousand_writes_are_counted() {
	local requests bytes

	always_fresh mlx5_0 mlx5_2
	note mlx5_0/counters/{port_xmit_{data,packets},{uni,multi}cast_xmit_packets} \
		mlx5_2/{counters/port_rcv_{data,packets},hw_counters/rx_{write,read}_requests}
	requests=$(statistic mlx5_2 rx_write_requests)
	is_stock || bytes=$(statistic mlx5_0 rdma_tx_bytes)

	iterations=1000 exchange 44 ib_write_bw
	expect_equal "$(rise mlx5_0/counters/port_xmit_data)" $((1000 * write_bytes / 4))
	expect_equal "$(rise mlx5_2/counters/port_rcv_data)" $((1000 * write_bytes / 4))
	expect_equal "$(rise mlx5_0/counters/port_xmit_packets)" 4000
	expect_equal "$(rise mlx5_0/counters/unicast_xmit_packets)" 4000
	expect_equal "$(rise mlx5_0/counters/multicast_xmit_packets)" 0
	expect_equal "$(rise mlx5_2/counters/port_rcv_packets)" 4000
	expect_equal "$(rise mlx5_2/hw_counters/rx_write_requests)" 1000
	expect_equal "$(rise mlx5_2/hw_counters/rx_read_requests)" 0
	expect_equal "$(statistic mlx5_2 rx_write_requests)" $((requests + 1000))
	is_stock || expect_equal "$(statistic mlx5_0 rdma_tx_bytes)" $((bytes + 1000 * write_bytes))
}

test_a_pulled_cable_is_counted_at_both_ends() {
	always_fresh mlx5_1 mlx5_3
	note mlx5_{1,3}/counters/link_downed
	mlx5simctl link 0.1 down
	mlx5simctl link 0.1 up
	expect_equal "$(rise mlx5_1/counters/link_downed) $(rise mlx5_3/counters/link_downed)" '1 1'
}

test_qps_get_a_counter_by_their_type() {
	local requests

	always_fresh mlx5_2
	requests=$(statistic mlx5_2 rx_write_requests)
	rdma statistic qp set link mlx5_2/1 auto type on
	at_exit 'rdma statistic qp set link mlx5_2/1 auto off'
	expect_match "$(rdma statistic qp mode link mlx5_2/1)" 'mode qp auto type on'

	describe_program ib_write_bw "$RDMA_PEER_DEV" "$RDMA_PEER_GID"
	start_server on-peer "${command[@]}" -q 2 --run_infinitely
	describe_program ib_write_bw "$RDMA_DEV" "$RDMA_GID"
	"${command[@]}" -q 2 --run_infinitely "$RDMA_PEER_ADDR" >/dev/null &
	await prints 'cntn [0-9]+ qp-type RC rx_write_requests [1-9].*LQPN: <[0-9]+,[0-9]+>' \
		rdma statistic qp show link mlx5_2/1
	kill -KILL $! "$server"
	wait

	# The counter has gone with its QPs, but the port keeps what it counted.
	expect_equal "$(rdma statistic qp show link mlx5_2/1)" ''
	(($(statistic mlx5_2 rx_write_requests) > requests))
}

test_a_running_qp_can_be_bound_and_unbound() {
	local number

	always_fresh mlx5_0
	describe_program ib_write_bw "$RDMA_PEER_DEV" "$RDMA_PEER_GID"
	start_server on-peer "${command[@]}" -b --run_infinitely
	describe_program ib_write_bw "$RDMA_DEV" "$RDMA_GID"
	"${command[@]}" -b --run_infinitely "$RDMA_PEER_ADDR" >/dev/null &
	at_exit "kill -KILL $! $server && wait"
	await prints 'state RTS' rdma res show qp link mlx5_0/1 type RC
	[[ $(rdma res show qp link mlx5_0/1 type RC) =~ lqpn\ ([0-9]+) ]]
	number=${BASH_REMATCH[1]}

	rdma statistic qp bind link mlx5_0/1 lqpn "$number"
	await prints "cntn ([0-9]+) .*rx_write_requests [1-9].*LQPN: <$number>" \
		rdma statistic qp show link mlx5_0/1
	rdma statistic qp unbind link mlx5_0/1 cntn "${BASH_REMATCH[1]}"
	expect_equal "$(rdma statistic qp show link mlx5_0/1)" ''
	note mlx5_0/hw_counters/rx_write_requests
	await prints '^[1-9]' rise mlx5_0/hw_counters/rx_write_requests
}

test_node_exporter_scrapes_every_device() {
	local rate

	printf -v rate %g $(($(model_stat default_gbps) * 125000000))
	rate=${rate/+/\\+}
	start_exporter --collector.infiniband
	output=$(scrape)
	expect_match "$output" 'node_scrape_collector_success\{collector="infiniband"\} 1'
	expect_equal "$(grep -c '^node_infiniband_link_downed_total' <<<"$output")" 4
	expect_match "$output" 'node_infiniband_rate_bytes_per_second\{device="mlx5_0",port="1"\} '"$rate"
}

test_a_refused_group_loses_no_scrape() {
	local scrapes=5 lines

	! is_stock || skip "Debian's modules fail the read"
	[[ -z ${RDMA_TEST_LONG-} ]] || scrapes=100
	start_exporter --collector.infiniband
	at_exit 'mlx5simctl fault clear'
	lines=$(dmesg | wc -l)
	mlx5simctl fault refuse-ppcnt 1
	always_fresh mlx5_2 mlx5_3
	while ((scrapes--)); do
		output=$(scrape)
		expect_match "$output" 'node_scrape_collector_success\{collector="infiniband"\} 1'
	done
	expect_equal "$(grep -c '^node_infiniband_link_downed_total' <<<"$output")" 2
	expect_equal "$(grep -c '^node_infiniband_port_data_received_bytes_total' <<<"$output")" 4
	expect_equal "$(port_file mlx5_2/counters/link_downed)" 'N/A (no PMA)'
	expect_match "$(rdmastat -i 0 mlx5_2)" 'mlx5_2/1: the device refuses some counters'
	# One for each of the card's ports
	expect_equal "$(dmesg | tail -n +$((lines + 1)) | wc -l)" 2
}

test_rdmastat_reads_either_driver() {
	always_fresh mlx5_1
	at_exit 'mlx5simctl counter 0.1 symbol_error 0'
	mlx5simctl counter 0.1 symbol_error 77
	await prints ACTIVE rdma link show mlx5_1/1
	output=$(rdmastat -i 0.01 mlx5_1)
	if is_stock; then
		expect_match "$output" "ACTIVE +~$(model_stat default_gbps) Gb/s +eth1 +0 b/s .*symbol_error=77"
		expect_match "$output" 'the kernel cannot report the effective speed'
	else
		expect_match "$output" "ACTIVE +$(model_stat default_gbps) Gb/s +eth1 +0 b/s .*symbol_error=77$"
	fi
}

test_rdmastat_follows_soft_roce() {
	is_stock || skip "Soft-RoCE needs Debian's ib_core"
	modprobe rdma_rxe
	ip link add soft0 up type dummy
	at_exit 'ip link delete soft0'
	exec {events}< <(rdmastat events mlx5_0 rxe0 2>/dev/null)
	expect_line "$events" 'mlx5_0/1 present: ACTIVE, speed unknown'
	rdma link add rxe0 type rxe netdev soft0
	expect_line "$events" 'rxe0/1 added'
	expect_match "$(rdmastat -i 0 rxe0)" 'rxe0/1 +ACTIVE +- +soft0 .*the driver counts no bytes'
	# This waits until rdmastat has closed the device.
	timeout 20 rdma link delete rxe0
	skip_to "$events" 'rxe0 removed'
}
