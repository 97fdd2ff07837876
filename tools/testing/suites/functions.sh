# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# iproute2 and unmodified RDMA programs with VFs and SFs under a bond
# guest: --cards 2 --vfs 2 --net xor
# long guest: --cards 2 --vfs 2 --net xor
# long guest: --card cx5 --cards 2 --vfs 1 --net xor -- tenant_reaches_*
# long guest: --kernel latest --cards 2 --vfs 1 --net xor --drivers stock -- tenant_*
# long guest: --kernel latest --cards 2 --vfs 1 --net multiport --drivers stock -- tenant_*

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

pf=pci/0000:00:04.0

test_devlink_shows_the_switch() {
	expect_match "$(devlink dev eswitch show $pf)" 'mode switchdev'
	expect_match "$(devlink dev param show $pf name esw_multiport)" 'value false'
	expect_match "$(devlink port show $pf/2)" 'netdev card0pf0vf1 flavour pcivf .*pfnum 0 vfnum 1'
	expect_match "$(rdma link show "$RDMA_DEV/2")" 'state ACTIVE .* netdev card0pf0vf0'
	expect_match "$(rdmastat "$RDMA_DEV")" "$RDMA_DEV/2 +ACTIVE +200 Gb/s +card0pf0vf0"
	expect_status 0 rdma statistic show link "$RDMA_DEV"
}

test_subfunction_by_hand() {
	local port=$pf/32768 dir

	expect_match "$(devlink port add $pf flavour pcisf pfnum 0 sfnum 88)" "^$port: .*sfnum 88"
	expect_match "$(devlink port show $port)" 'state inactive opstate detached'
	devlink port function set $port hw_addr 02:00:00:00:88:88 state active
	expect_match "$(devlink port show $port)" 'state active opstate attached'
	dir=$(echo /sys/bus/auxiliary/devices/mlx5_core.sf.*)
	expect_equal "$(<"$dir/sfnum") $(cat "$dir"/net/*/address)" '88 02:00:00:00:88:88'
	expect_match "$(ibv_devinfo -d "$(ls "$dir/infiniband")")" 'link_layer:.*Ethernet'
	devlink port del $port
	[[ ! -e $dir ]]
}

test_tenant_sees_the_bond() {
	use_rdma_core 65
	expect_match "$(ip netns exec "$RDMA_VF_NETNS" ibv_devinfo -v -d "$RDMA_VF_DEV")" \
		'effective_speed:[[:space:]]+200.0 Gbps'
}

test_tenant_reaches_the_peer() {
	on_vf exchange 44 ibv_rc_pingpong
	on_vf exchange 44 ib_write_bw
}

tenant_has_speed() {
	await prints ": $1 Gb/s" ip netns exec "$RDMA_VF_NETNS" speed-watch -1 "$RDMA_VF_DEV"
}

test_tenant_follows_a_cable() {
	tenant_has_speed 200
	trap 'mlx5simctl link 0.1 up; tenant_has_speed 200' EXIT
	mlx5simctl link 0.1 down
	tenant_has_speed 100
}
