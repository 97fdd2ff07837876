# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Pause, PFC, traffic classes and receive buffers, through ethtool and dcb
# guest: --cards 2 --net plain -- 1/2 ...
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

# A limit can only make a transfer slower, so this is no test of speed.
test_port_keeps_a_traffic_class_to_its_rate() {
	local iterations=100 bandwidth

	trust_dscp
	at_exit 'dcb maxrate set dev eth0 tc-maxrate all:0'
	dcb maxrate set dev eth0 tc-maxrate 3:100Mbit
	expect_match "$(dcb maxrate show dev eth0)" '3:100Mbit'
	describe_program ib_write_bw "$RDMA_PEER_DEV" "$RDMA_PEER_GID"
	start_server on-peer "${command[@]}" --tclass 106 --report_gbits --output bandwidth
	describe_program ib_write_bw "$RDMA_DEV" "$RDMA_GID"
	bandwidth=$("${command[@]}" --tclass 106 --report_gbits --output bandwidth "$RDMA_PEER_ADDR")
	wait_for_server
	expect_match "$bandwidth" '^ *0\.(0|10)'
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
	dmesg --clear
	mlx5simctl fault aer 0.0 nonfatal
	await prints '04.0: the function has been reset, and runs again' dmesg
	await_ports
	overrun_peer 106
	expect_equal "$paused $dropped" '3 0'
}
