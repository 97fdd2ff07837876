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

# The second rank finds mpirun at card 0's address.
run_mpi() {
	# Open MPI 5.0's mpirun crashes when it is given a command for each rank.
	# shellcheck disable=SC2016  # for that shell to expand
	local rank='[ "$OMPI_COMM_WORLD_RANK" = 1 ] || UCX_NET_DEVICES=$RDMA_DEV:1 exec "$0"
		UCX_NET_DEVICES=$RDMA_PEER_DEV:1 exec on-peer "$0"'

	export UCX_TLS=rc_verbs,ud_verbs,self PMIX_MCA_gds=hash PMIX_MCA_ptl_base_if_include=$RDMA_NETDEV
	export PMIX_MCA_ptl_tcp_if_include=$RDMA_NETDEV PMIX_MCA_ptl_{base,tcp}_remote_connections=1
	expect_status 0 mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca plm_rsh_agent false \
		--mca pml ucx --mca btl self --mca osc ^all \
		-n 2 sh -c "$rank" "$build/tests/all-reduce"
	expect_match "$output" 'rank 0 of 2: 0 wrong'
	expect_match "$output" 'rank 1 of 2: 0 wrong'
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
	carries $((1 << 20)) run_mpi
}

run_applications() {
	use_programs applications
	run_cases
}

main() {
	in_guest --cards 2 --net plain --mem 2G -- run_applications
}
