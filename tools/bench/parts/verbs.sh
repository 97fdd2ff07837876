# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Verbs, from programs that open the first card
# shellcheck disable=SC2034,SC2154  # variables are shared with guest.sh and the test libraries

part_calls() {
	rdma-bench calls mlx5_0
}

part_direct() {
	rdma-bench direct mlx5_0
	rdma-bench flows mlx5_0
}

part_job() {
	rdma-bench job mlx5_0
}

part_exit() {
	rdma-bench exit mlx5_0
}

part_resources() {
	rdma-bench resources mlx5_0
	rdma-bench qp-memory mlx5_0
	for _ in 1 2 3; do
		timed rdmastat rdmastat --json
	done
}

part_memory() {
	rdma-bench register mlx5_0 small
	echo 2048 >/proc/sys/vm/nr_hugepages
	rdma-bench register mlx5_0 huge
	echo 0 >/proc/sys/vm/nr_hugepages
}

# The server serves until it is killed.
time_connections() {
	local count

	start_cm_server peer cmtime -b 192.0.2.2
	for count in 100 1000; do
		timed "cm_$count" cmtime -s 192.0.2.2 -c "$count"
		await is_quiet
	done
	kill "$server"
	wait "$server" || true
}

part_cm() {
	side_modprobe rdma_ucm
	with_peer time_connections
}
