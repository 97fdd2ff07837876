# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The sample that divides a transfer by its rails' speeds
# guest: --cards 2 --net plain

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

# Slow cables keep the transfer from getting far before the speed has changed.
test_work_is_divided_again_when_a_speed_changes() {
	local report

	at_exit 'mlx5simctl speed 0.0 default; mlx5simctl speed 0.1 default; mlx5simctl impair 0.0 clear; mlx5simctl impair 0.1 clear'
	mlx5simctl speed 0.1 25
	mlx5simctl impair 0.0 rate 10Mbit
	mlx5simctl impair 0.1 rate 10Mbit
	await prints '^25000$' cat /sys/class/net/eth1/speed
	start_cm_server "$RDMA_PEER_NETNS" rails
	exec {report}< <(rails -m 400 192.0.2.2 198.51.100.2 2>&1)
	skip_to "$report" '^speeds: 100 \+ 25 Gb/s$'
	mlx5simctl speed 0.0 25
	skip_to "$report" '^speeds: 25 \+ 25 Gb/s$'
	mlx5simctl impair 0.0 clear
	mlx5simctl impair 0.1 clear
	skip_to "$report" '^rail 0: (19[5-9]|20[0-5]) MiB$'
	wait_for_server
}
