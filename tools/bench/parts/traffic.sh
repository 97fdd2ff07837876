# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The data path
# shellcheck disable=SC2034,SC2154  # variables are shared with guest.sh and the test libraries

# As it comes, but for the GID and a check of the CPU's frequency that a guest fails
perftest() {
	local options=(-s 65536 -l 32 -n 20000 -x 1 -F)

	start_server ib_write_bw -d mlx5_2 "${options[@]}"
	ib_write_bw -d mlx5_0 "${options[@]}" localhost |
		awk '$1 == 65536 { print "ib_write_bw", 1e6 / 16 / $4, "-" }'
	wait_for_server
}

# The model keeps to a link's speed, and would fill one of 100 Gb/s.
part_traffic() {
	mlx5simctl speed 0.0 200
	mlx5simctl speed 1.0 200
	rdma-bench traffic mlx5_0 mlx5_2 0
	perftest
}

# It needs Debian's modules. Both queue pairs are on one device, so no frame meets a driver.
soft_roce() {
	side_modprobe rdma_rxe
	ip address add 192.0.2.1/24 dev eth0
	rdma link add rxe0 type rxe netdev eth0
	await has_gid rxe0 192.0.2.1
	rdma-bench traffic rxe0 rxe0 0
	rdma link delete rxe0
	ip address flush dev eth0 scope global
}
