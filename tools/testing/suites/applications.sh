# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's UCX, libfabric and Open MPI between two cards
# timeout: 900

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

case_seconds=240

run_ucx() {
	local command=(ucx_perftest -p 18515 -t tag_bw -s 65536 -n 20 -w 0)

	# Debian 13's is built with MPI, and would expect mpirun to start it.
	[[ $(<"$cache/host") == bookworm ]] || command+=(-P 0)
	export UCX_TLS=$1
	start_server on-peer env "UCX_NET_DEVICES=$RDMA_PEER_DEV:1" "${command[@]}"
	UCX_NET_DEVICES=$RDMA_DEV:1 expect_status 0 "${command[@]}" "$RDMA_PEER_ADDR"
	expect_match "$output" 'Final: +20 '
	wait_for_server
}

run_libfabric() {
	local command=(fi_pingpong -p verbs -e msg -S 65536 -I 20 -c)

	start_server on-peer "${command[@]}" -d "$RDMA_PEER_DEV" -B 18515
	expect_status 0 "${command[@]}" -d "$RDMA_DEV" -P 18515 "$RDMA_PEER_ADDR"
	expect_match "$output" '64k +20 +=20 '
	wait_for_server
}

run_mpi() {
	expect_status 0 mpirun.openmpi -N 1 "$build/tests/collectives"
	expect_match "$output" 'rank 0 of 2 on node0: 0 wrong'
	expect_match "$output" 'rank 1 of 2 on node1: 0 wrong'
}

test_ucx_rc_verbs() {
	carries $((20 * 65536)) run_ucx rc_verbs,ud_verbs
}

test_ucx_rc_mlx5() {
	carries $((20 * 65536)) run_ucx rc_mlx5,ud_mlx5
}

test_libfabric() {
	carries $((20 * 65536)) run_libfabric
}

test_open_mpi() {
	# UCX uses both ports, and this counts the first.
	carries $((1 << 19)) run_mpi
}

run_applications() {
	use_programs applications
	run_cases
}

main() {
	in_guest --cards 2 --net plain --mem 2G -- run_applications
}
