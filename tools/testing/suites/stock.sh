# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's own mlx5 modules accept the model
# guest: --drivers stock

test_modules_bind() {
	expect_match "$(modinfo -n mlx5_core)" /kernel/drivers/
	expect_match "$(rdma link)" 'mlx5_0/1 .* netdev eth0.*mlx5_1/1 .* netdev eth1'
	ip link set eth0 up
	await prints PORT_ACTIVE ibv_devinfo -d mlx5_0
	expect_match "$(ethtool eth0)" 'Speed: 100000Mb/s'
	ip link set eth0 down
}

test_bond_forms_and_dissolves() {
	ip link add bond0 up type bond mode balance-xor miimon 100
	ip link set eth0 master bond0
	ip link set eth1 master bond0
	await prints '^link mlx5_bond_0/1 state ACTIVE' rdma link
	ip link delete bond0
	await prints 'mlx5_0/1.*mlx5_1/1' rdma link
}

test_modules_unload_and_leave_nothing() {
	rmmod mlx5_ib mlx5_core
	expect_equal "$(model_stat objects)" 0
	expect_equal "$(model_stat pages)" 0
	expect_equal "$(model_stat leaked_pages)" 0
}
