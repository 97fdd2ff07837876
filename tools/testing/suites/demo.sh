# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# "make demo" shows what it is meant to

test_demo_tells_its_story() {
	local event='Gb/s \(DEVICE_SPEED_CHANGE\)'

	expect_status 0 env -u MAKEFLAGS -u MAKELEVEL make -s demo
	expect_match "$output" 'mlx5_0 port 1: 100 Gb/s.*mlx5_1 port 1: 100 Gb/s'
	expect_match "$output" "mlx5_bond_0 port 1: 200 Gb/s.*: 100 $event.*: 200 $event"
	expect_match "$output" 'mlx5_bond_0: pd 2 cq 2 qp 3 .* type RC state RTS .* comm ibv_srq_pingpon'
	expect_match "$output" 'ACTIVE +200 Gb/s +bond0:eth0,eth1 +[0-9.]+ [kMG]b/s '
	expect_match "$output" 'ACTIVE +100 Gb/s +bond0:eth0,\(eth1\) +[0-9.]+ [kMG]b/s .*eth1 +bond0 +no link'
}

test_demo_refuses_to_run_on_the_host() {
	expect_status 1 samples/rdma/demo
	expect_match "$output" 'only in a guest'
}
