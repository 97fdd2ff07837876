# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The TSO and delay-drop samples behave alike on our modules, on Debian's and on a bond
# guest: --cards 2 --net plain
# guest: --cards 2 --net plain --drivers stock
# guest: --cards 2 --net xor

# start_receiver OPTION...: its lines come on $lines. It uses the device, and no netdev.
start_receiver() {
	local line

	exec {lines}< <(exec delay-drop-recv "$@" "$RDMA_PEER_DEV")
	read -r -u "$lines" line
	expect_equal "$line" ready
}

out_of_buffer() {
	[[ $(rdma statistic show link "$RDMA_PEER_DEV/1") =~ out_of_buffer\ ([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
}

has_lost_more_than() {
	(($(out_of_buffer) > $1))
}

test_devinfo_shows_the_offloads() {
	expect_status 0 ibv_devinfo -v -d "$RDMA_DEV"
	expect_match "$output" 'max_tso:[[:space:]]+262144[[:space:]]+supported_qp:[[:space:]]+SUPPORT_RAW_PACKET'
	expect_match "$output" 'Delay drop'
}

test_burst_arrives_whole_in_one_buffer() {
	trap 'mlx5simctl fault clear' EXIT
	# A busy host could make the receiver miss its 100 ms.
	mlx5simctl fault no-expiry
	start_receiver
	expect_equal "$(tso-send "$RDMA_DEV" 1000)" 'sent 180000 bytes in 3 requests'
	expect_equal "$(cat <&"$lines")" 'received 180000 of 180000 bytes in 180 segments'
}

test_burst_is_lost_without_delay_drop() {
	local before

	before=$(out_of_buffer)
	start_receiver --drop
	tso-send "$RDMA_DEV"
	await has_lost_more_than $((before + 60))
}

test_samples_explain_their_errors() {
	expect_status 1 tso-send "$RDMA_DEV" 0
	expect_match "$output" "the MSS is .* not '0'"
	expect_status 1 tso-send "$RDMA_DEV" 20000
	expect_match "$output" 'the card says: local QP operation error'
	expect_status 1 delay-drop-recv none
	expect_match "$output" 'No such device'
	expect_status 1 setpriv --bounding-set -sys_rawio delay-drop-recv "$RDMA_DEV"
	expect_match "$output" 'work queue: Operation not permitted'
}

test_raw_ethernet_bw_crosses_the_cable() {
	local addresses=(-B 02:00:00:00:00:01 -E 02:00:00:00:00:02) server

	stdbuf -oL raw_ethernet_bw --server -d "$RDMA_PEER_DEV" -F -n 100 -s 1024 \
		-B "${addresses[3]}" -E "${addresses[1]}" >"$scratch/server" 2>&1 &
	server=$!
	await grep -q '#iterations' "$scratch/server"
	expect_status 0 raw_ethernet_bw --client -d "$RDMA_DEV" -F -n 100 -s 1024 "${addresses[@]}"
	expect_match "$output" ' 1024 +100 '
	wait "$server" || fail "the server failed: $(<"$scratch/server")"
}
