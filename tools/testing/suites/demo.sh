# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# "make demo" shows what it is meant to

test_demo_tells_its_story() {
	local event='Gb/s \(DEVICE_SPEED_CHANGE\)'

	expect_status 0 env -u MAKEFLAGS -u MAKELEVEL make -s demo
	expect_match "$output" 'mlx5_0 port 1: 100 Gb/s.*mlx5_1 port 1: 100 Gb/s'
	expect_match "$output" "mlx5_bond_0 port 1: 200 Gb/s.*: 100 $event.*: 200 $event"
}

test_demo_refuses_to_run_on_the_host() {
	expect_status 1 samples/rdma/demo
	expect_match "$output" 'only in a guest'
}
