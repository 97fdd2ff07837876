# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Programs on InfiniBand, back to back and through the switch
# guest: --link infiniband --cards 4 --switch --net plain --mem 2G -- counters_* 1/6 ...
# long guest: --link infiniband --cards 2 --net plain --mem 2G
# long guest: --link infiniband --cards 2 --net plain --mem 2G --kernel latest -- ibv_rc_* speed_*
# long guest: --link infiniband --cards 2 --net plain --mem 2G --kernel latest --drivers stock -- ibv_rc_* speed_*
# timeout: 900

# shellcheck source=tools/testing/ucx.sh
. "$top/tools/testing/ucx.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

case_seconds=120

# by_lid PROGRAM: from each node to the next, with no GID index
by_lid() {
	local node next report

	for ((node = 0; node < RDMA_NODES; node++)); do
		next=$(((node + 1) % RDMA_NODES))
		describe_program "$1" "mlx5_$((2 * next))" ''
		start_server on-node "$next" "${command[@]}"
		describe_program "$1" "mlx5_$((2 * node))" ''
		report=$(on-node "$node" "${command[@]}" "node$next" 2>&1) || fail "the client failed: $report"
		check_report "$1" "$report"
		expect_match "$report" "LID (0x)?0*$(printf %x "$(port_file "mlx5_$((2 * next))/lid")")\\b"
		finish_server "$1"
	done
}

for program in "${pingpongs[@]}" "${perftests[@]}"; do
	add_case "${program}_by_lid" by_lid "$program"
done
add_case ibv_rc_pingpong_by_gid exchange 65 ibv_rc_pingpong
add_case ibv_ud_pingpong_by_gid exchange 44 ibv_ud_pingpong
add_case ibv_rc_pingpong_on_one_card on_one_card exchange 44 ibv_rc_pingpong
add_ucx_cases ucx_

add_case mpi_crosses_the_cards expect_mpi_on_all_cards

# by_gid REGEX PROGRAM OPTION...: one of librdmacm's examples, with AF_IB
by_gid() {
	local server_gid client_gid

	server_gid=$(port_file "$RDMA_PEER_DEV/gids/0") client_gid=$(port_file "$RDMA_DEV/gids/0")
	start_cm_server '' "${@:2}" -f gid -b "$server_gid"
	run_cm_client "$1" "${@:2}" -f gid -b "$client_gid" -s "$server_gid"
	wait_for_server
}

add_case ucmatose_by_gid by_gid 'return status 0' ucmatose -P ib -c 4
add_case udaddy_by_gid by_gid 'return status 0' udaddy -P ib -c 2
add_case rstream_by_gid by_gid '4k +1 +20 ' rstream -S 4096 -C 1 -I 20 -T v

# field NAME COMMAND...: a value that perfquery prints
field() {
	[[ $("${@:2}") =~ $1:\.+([0-9]+) ]] || fail "${*:2} has no $1"
	echo "${BASH_REMATCH[1]}"
}

test_counters_agree_in_every_tool() {
	local own=(perfquery -C "$RDMA_DEV") bytes

	subnet-manager stop
	at_exit 'subnet-manager start'
	always_fresh "$RDMA_DEV"
	exchange 44 ibv_rc_pingpong
	bytes=$((4 * $(port_file "$RDMA_DEV/counters/port_xmit_data")))
	((bytes > iterations * message_size))
	expect_match "$(rdma statistic show link "$RDMA_DEV/1")" " rdma_tx_bytes $bytes "
	# A request to the port's own LID goes through the card, and so counts.
	expect_equal "$(field PortXmitData "${own[@]}" -x)" $((bytes / 4 + 2 * 72))

	mlx5simctl counter 0.0 symbol_error 7
	expect_equal "$(port_file "$RDMA_DEV/counters/symbol_error")" 7
	expect_equal "$(field SymbolErrorCounter "${own[@]}")" 7
	expect_equal "$(field SymbolErrorCounter on-peer perfquery -C "$RDMA_PEER_DEV" "$RDMA_LID" 1)" 7
	expect_match "$(rdmastat "$RDMA_DEV")" "$RDMA_DEV/1 +ACTIVE +100 Gb/s .* symbol_error=7"
	"${own[@]}" -R
	expect_equal "$(port_file "$RDMA_DEV/counters/symbol_error")" 0
}

test_speed_follows_the_link() {
	use_rdma_core 65
	at_exit "mlx5simctl width 0.0 4X; mlx5simctl speed 0.0 default; await_active"
	expect_match "$(speed-watch -1 "$RDMA_DEV")" ': 100 Gb/s'
	mlx5simctl width 0.0 1X
	await_active
	await prints ': 25 Gb/s' speed-watch -1 "$RDMA_DEV"
	expect_equal "$(port_file "$RDMA_DEV/rate")" '25 Gb/sec (1X EDR)'
	mlx5simctl width 0.0 4X
	mlx5simctl speed 0.0 200
	await_active
	await prints 'effective_speed:\s+200.0 Gbps' ibv_devinfo -v -d "$RDMA_DEV"
}

await_active() {
	subnet-manager sweep
	await prints ACTIVE port_file "$RDMA_DEV/state"
}
