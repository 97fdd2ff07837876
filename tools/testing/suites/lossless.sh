# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Pause, PFC, traffic classes, receive buffers and ECN
# guest: --cards 2 --net plain -- 1/3 ...
# long guest: --cards 2 --net plain
# long guest: --cards 2 --net plain --drivers stock -- port_*

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

iterations=10 message_size=65536

await_ports() {
	await is_ready "$RDMA_DEV" "$RDMA_GID"
	await prints ACTIVE port_file "$RDMA_PEER_DEV/state"
}

# on_both COMMAND...: for each end of the cable, whose netdev takes the place of DEV.
on_both() {
	"${@/DEV/eth0}"
	on-peer "${@/DEV/eth2}"
}

trust_dscp() {
	use_newest_dcb
	on_both dcb app add dev DEV dscp-prio 26:3
	at_exit 'on_both dcb app flush dev DEV dscp-prio'
}

use_pfc() {
	use_newest_dcb
	at_exit 'on_both dcb pfc set dev DEV prio-pfc all:off; on_both ethtool -A DEV rx on tx on; await_ports'
	on_both ethtool -A DEV rx off tx off
	on_both dcb pfc set dev DEV prio-pfc 3:on
	await_ports
}

# overrun_peer TRAFFIC_CLASS: set $dropped, and $paused to the priorities that were.
overrun_peer() {
	local before after priority

	before=$(ethtool -S eth0)
	dropped=$(counter eth2 rx_discards_phy "$RDMA_PEER_NETNS")
	at_exit 'mlx5simctl fault clear'
	mlx5simctl fault slow-host 1.0 100
	exchange 44 ib_write_bw --tclass "$1"
	after=$(ethtool -S eth0)
	dropped=$(($(counter eth2 rx_discards_phy "$RDMA_PEER_NETNS") - dropped))
	paused=
	for priority in {0..7}; do
		[[ ! $after =~ rx_prio${priority}_pause:\ [0-9]+$'\n' || $before == *"${BASH_REMATCH[0]}"* ]] || paused+=$priority
	done
}

test_port_is_paused_on_its_lossless_priority_alone() {
	trust_dscp
	use_pfc
	overrun_peer 106
	expect_equal "$paused $dropped" '3 0'
	expect_match "$(dcb -s pfc show dev eth0)" 'indications 0:0 1:0 2:0 3:[1-9]'
	overrun_peer 0
	expect_match "$paused $dropped" '^ [1-9]'
}

test_port_is_paused_whole_by_default() {
	expect_match "$(ethtool -a eth0)" $'RX:\t*on\nTX:\t*on'
	overrun_peer 0
	expect_equal "$dropped" 0
	expect_match "$(ethtool -I -a eth0)" 'rx_pause_frames: [1-9]'
}

# measure: set $bandwidth, in Gb/s. A limit can only lower that, so these are no tests of speed.
measure() {
	local iterations=100

	describe_program ib_write_bw "$RDMA_PEER_DEV" "$RDMA_PEER_GID"
	start_server on-peer "${command[@]}" --tclass 106 --report_gbits --output bandwidth
	describe_program ib_write_bw "$RDMA_DEV" "$RDMA_GID"
	bandwidth=$("${command[@]}" --tclass 106 --report_gbits --output bandwidth "$RDMA_PEER_ADDR")
	wait_for_server
}

test_port_keeps_a_traffic_class_to_its_rate() {
	trust_dscp
	at_exit 'dcb maxrate set dev eth0 tc-maxrate all:0'
	dcb maxrate set dev eth0 tc-maxrate 3:100Mbit
	expect_match "$(dcb maxrate show dev eth0)" '3:100Mbit'
	measure
	expect_match "$bandwidth" '^ *0\.(0|10)'
}

# tune CARD SETTING VALUE
tune() {
	local file=/sys/kernel/debug/mlx5/0000:00:0$((4 + $1)).0/cc_params/$2

	at_exit "echo $(<"$file") >$file"
	echo "$3" >"$file"
}

count_optionally() {
	at_exit "rdma statistic unset link $1/1 optional-counters"
	rdma statistic set link "$1/1" optional-counters "$2"
}

test_port_slows_down_for_marked_packets() {
	local cnps

	trust_dscp
	tune 0 rp_rate_to_set_on_first_cnp 150
	tune 0 rp_min_rate 150
	tune 0 rp_max_rate 150
	tune 1 np_cnp_dscp 40
	count_optionally "$RDMA_DEV" cc_rx_cnp_pkts
	count_optionally "$RDMA_PEER_DEV" cc_rx_ce_pkts,cc_tx_cnp_pkts
	cnps=$(counter eth0 rx_prio5_packets)
	at_exit 'mlx5simctl fault clear'
	mlx5simctl fault mark 100
	measure
	expect_match "$bandwidth" '^ *0\.[01]'
	cnps=$(($(counter eth0 rx_prio5_packets) - cnps))
	((cnps > 0))
	await prints "rp_cnp_handled [1-9].* cc_rx_cnp_pkts $cnps( |$)" rdma statistic show link "$RDMA_DEV/1"
	await prints "np_ecn_marked_roce_packets [1-9][0-9]* np_cnp_sent [1-9].* cc_rx_ce_pkts [1-9][0-9]{3} cc_tx_cnp_pkts $cnps( |$)" \
		rdma statistic show link "$RDMA_PEER_DEV/1"
}

test_optional_counter_that_is_refused_changes_nothing() {
	local objects

	count_optionally "$RDMA_DEV" cc_tx_cnp_pkts
	objects=$(settled_objects)
	mlx5simctl fault refuse ALLOC_FLOW_COUNTER 1 1
	expect_status 1 rdma statistic set link "$RDMA_DEV/1" optional-counters cc_rx_ce_pkts,cc_rx_cnp_pkts
	expect_match "$(rdma statistic mode link "$RDMA_DEV/1")" 'optional-counters cc_tx_cnp_pkts *$'
	expect_equal "$(settled_objects)" "$objects"
	[[ $(rdma statistic show link "$RDMA_DEV/1") != *cc_rx* ]]
	! tune 0 np_cnp_dscp 64 || fail 'a DSCP of 64 was taken'
}

show_settings() {
	local object

	for object in ets pfc buffer maxrate; do
		dcb "$object" show dev eth0
	done
}

test_bad_setting_changes_nothing() {
	local before setting

	use_pfc
	before=$(show_settings)
	for setting in 'ets set dev eth0 tc-tsa 0:cbs' \
		'buffer set dev eth0 buffer-size 1:1024' 'buffer set dev eth0 buffer-size 0:100000000' \
		'buffer set dev eth0 prio-buffer 0:5' 'maxrate set dev eth0 tc-maxrate 0:300Gbit'; do
		dmesg --clear
		# shellcheck disable=SC2086  # words
		expect_status 1 dcb $setting
		expect_match "$(dmesg)" 'refused: '
	done
	! ethtool -A eth0 rx on || fail 'global pause went on beside PFC'
	mlx5simctl fault refuse ACCESS_REG 1 3
	expect_status 1 dcb ets set dev eth0 prio-tc all:2
	mlx5simctl fault clear
	expect_equal "$(show_settings)" "$before"
}

test_settings_outlast_a_reset() {
	trust_dscp
	use_pfc
	tune 0 np_cnp_prio 5
	count_optionally "$RDMA_DEV" cc_rx_cnp_pkts
	dmesg --clear
	mlx5simctl fault aer 0.0 nonfatal
	await prints '04.0: the function has been reset, and runs again' dmesg
	await_ports
	overrun_peer 106
	expect_equal "$paused $dropped" '3 0'
	expect_equal "$(cat /sys/kernel/debug/mlx5/0000:00:04.0/cc_params/np_cnp_prio)" 5
	expect_match "$(rdma statistic show link "$RDMA_DEV/1")" 'cc_rx_cnp_pkts 0'
}
