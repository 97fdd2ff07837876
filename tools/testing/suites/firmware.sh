# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Firmware that crashes, is configured otherwise or shares its port, and the report on a card
# guest: --cards 2 --vfs 1 --gids 32 --net plain -- 1/2 ...
# long guest: --cards 2 --vfs 1 --gids 32 --net plain
# long guest: --cards 2 --vfs 1 --gids 32 --net plain --kernel debug -- reload_*

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

devices=/sys/bus/pci/devices
driver=/sys/bus/pci/drivers/mlx5_core
# Those of card 0's second port, so that the cases keep the first port's as --net has made them
pf=0000:00:04.1 vf=0000:00:06.1

inject() {
	trap 'mlx5simctl fault clear' EXIT
	dmesg --clear
	mlx5simctl fault "$@"
}

rebind() {
	echo "$1" >"$driver/unbind"
	echo "$1" >"$driver/bind"
}

device_of() {
	ls "$devices/$1/infiniband"
}

test_report_has_results_capabilities_and_refusals() {
	local report=$top/packaging/mlx5-rdma-report

	inject refuse ALLOC_XRCD
	expect_status 1 "$report" "$RDMA_DEV" "$scratch/report"
	expect_match "$(<"$scratch/report")" \
		'not ok [0-9]+ - xrc.*ALLOC_XRCD failed.*syndrome.*cmd_hca_cap:.*log_max_qp=0x.*board_id'
	expect_status 0 "$report" " $RDMA_DEV " "$scratch/report"
	[[ $(<"$scratch/report") != *@(SKIP|ended with status)* ]]
	expect_status 2 "$report" ../net "$scratch/report"
	expect_match "$output" 'there is no RDMA device'
}

# reload_with NAME VALUE [NAME VALUE]...
reload_with() {
	while (($#)); do
		devlink dev param set "pci/$pf" name "$1" value "$2" cmode driverinit
		shift 2
	done
	devlink dev reload "pci/$pf"
}

has_gid() {
	prints 'GID\[ +0\]' ibv_devinfo -v -d "$(device_of "$pf")"
}

test_enable_roce_takes_effect_with_a_reload() {
	expect_match "$(devlink dev param show "pci/$pf" name enable_roce)" 'driverinit value true'
	await has_gid
	reload_with enable_roce false
	expect_match "$(ibv_devinfo -v -d "$(device_of "$pf")")" 'gid_tbl_len:\s+0'
	reload_with enable_roce true enable_rdma false
	[[ ! -e $devices/$pf/infiniband/. || -z $(device_of "$pf") ]]
	reload_with enable_rdma true
	await has_gid
	await device_of "$vf"
}

test_eq_sizes_take_effect_with_a_reload() {
	local pf=$vf before

	reload_with
	before=$(model_stat eq_entries)
	expect_status 1 devlink dev param set "pci/$pf" name io_eq_size value 63 cmode driverinit
	expect_match "$output" '64 to 4096 entries'
	reload_with io_eq_size 2048 event_eq_size 256
	expect_equal $(($(model_stat eq_entries) - before)) $((2048 - 1024 + 256 - 4096))
	reload_with io_eq_size 1024 event_eq_size 4096
}

test_reload_moves_a_function_until_its_namespace_ends() {
	ip netns add away
	devlink dev reload "pci/$pf" netns away
	[[ $(devlink dev) != *$pf* && -z $(ls "$devices/$pf/net") ]]
	echo "$vf" >"$driver/unbind"
	devlink -N away dev eswitch set "pci/$pf" mode switchdev
	devlink -N away port add "pci/$pf" flavour pcisf pfnum 1 sfnum 1
	expect_equal "$(ip -n away -o link | grep -c link/ether)" 3
	ip netns delete away
	await prints "$pf" devlink dev
	await prints '^eth1$' ls "$devices/$pf/net"
	await has_gid
	echo "$vf" >"$driver/bind"
	await device_of "$vf"
}

test_remote_reset_can_be_declined() {
	local answers

	devlink dev param set "pci/$pf" name enable_remote_dev_reset value false cmode runtime
	answers=$(model_stat resets_declined)
	inject request-reset 0
	await model_stat_exceeds resets_declined "$answers"
	devlink dev param set "pci/$pf" name enable_remote_dev_reset value true cmode runtime
	[[ $(dmesg) != *'firmware resets the card'* ]]
}

test_reload_makes_a_new_netdev_and_leaves_switchdev() {
	local netdev index

	netdev=$(ls "$devices/$pf/net")
	index=$(<"/sys/class/net/$netdev/ifindex")
	echo "$vf" >"$driver/unbind"
	devlink dev eswitch set "pci/$pf" mode switchdev
	devlink dev reload "pci/$pf"
	expect_match "$(devlink dev eswitch show "pci/$pf")" 'mode legacy'
	netdev=$(ls "$devices/$pf/net")
	(($(<"/sys/class/net/$netdev/ifindex") > index))
	expect_match "$(devlink port show)" "pci/$pf/[0-9]+: type eth netdev $netdev"
	ip link set "$netdev" up
	await has_gid
	echo "$vf" >"$driver/bind"
	await device_of "$vf"
}

test_reload_that_fails_is_tried_again() {
	inject refuse ALLOC_Q_COUNTER
	devlink dev reload "pci/$pf"
	expect_match "$(dmesg)" 'cannot attach the netdev'
	expect_match "$(devlink dev param show "pci/$pf" name esw_multiport)" 'value false'
	mlx5simctl fault clear
	await has_gid
	await device_of "$vf"
}

test_transceiver_errors_are_logged() {
	inject module 0.0 6
	await prints '04.0: transceiver 0 has failed: it is too hot' dmesg
}

test_vf_gets_a_node_guid_from_its_address() {
	ip link set eth1 vf 0 mac 02:11:22:33:44:55
	rebind "$vf"
	expect_equal "$(cat "$devices/$vf"/infiniband/*/node_guid)" 0211:22ff:fe33:4455
	[[ $(<"/sys/class/infiniband/$RDMA_VF_DEV/node_guid") != 0000:0000:0000:0000 ]]
}

test_shared_port_passes_the_addresses_of_macvlans_and_vfs() {
	inject shared-port 0
	ip netns add second
	trap 'ip netns delete second; mlx5simctl fault clear' EXIT
	ip link add link eth0 up name second netns second type macvlan
	ip -n second address add 192.0.2.9/24 dev second
	await ip netns exec second ping -c 1 -W 1 "$RDMA_PEER_ADDR"
	on_vf exchange 44 ibv_rc_pingpong
}

test_uplink_that_was_left_down_follows_the_link_again() {
	ip link set eth0 down
	inject uplink-down 0.0
	ip link set eth0 up
	await ping -c 1 -W 1 "$RDMA_PEER_ADDR"
	await is_ready "$RDMA_DEV" "$RDMA_GID"
}

test_restricted_vf_has_a_netdev_and_rdma() {
	local netdev

	inject restrict 0
	ip link set eth1 up
	rebind "$vf"
	netdev=$(ls "$devices/$vf/net")
	ip link set "$netdev" up mtu 9000
	ip address add 198.51.100.9/24 dev "$netdev"
	await grep -qs c633:6409 "$devices/$vf"/infiniband/*/ports/1/gids/?
	await grep -q ACTIVE "$devices/$vf"/infiniband/*/ports/1/state
	expect_status 0 harmless-selftests "$(device_of "$vf")"
	[[ $output != *SKIP* ]]
	ethtool -S "$netdev" >/dev/null
	echo "$vf" >"$driver/unbind"
}

# From here on the second port has no VF, which goes with its PF's driver.
test_all_headers_go_inline_where_the_card_needs_that() {
	local netdev

	inject inline-l4 0
	rebind "$pf"
	netdev=$(ls "$devices/$pf/net")
	ip link set "$netdev" up
	ip address add 198.51.100.8/24 dev "$netdev"
	await grep -qx up "/sys/class/net/$netdev/operstate"
	ip neighbour replace 198.51.100.7 lladdr 02:00:00:00:00:07 dev "$netdev"
	printf %0300d 0 >/dev/udp/198.51.100.7/9
	await prints 'tx_vport_unicast_packets: 1'$'\n' ethtool -S "$netdev"
	expect_match "$(ethtool -S "$netdev")" $' tx_cqe_err: 0\n'
	mlx5simctl fault clear
	rebind "$pf"
}

test_port_without_roce_has_a_raw_ethernet_device() {
	inject no-roce 0
	rebind "$pf"
	expect_status 0 harmless-selftests "$(device_of "$pf")"
	expect_match "$output" $'\nok [0-9]+ - raw_packet_qp\n'
	expect_match "$(ibv_devinfo -v -d "$(device_of "$pf")")" 'gid_tbl_len:\s+0'
	mlx5simctl fault clear
	rebind "$pf"
}

test_still_health_counter_is_only_reported() {
	inject freeze-health 0.0
	await prints "04.0: firmware's health counter stands still" dmesg
	exchange 44 ibv_rc_pingpong
	[[ $(dmesg) != *'stopping the function'* ]]
	await prints 'state error error 1' devlink health show pci/0000:00:04.0 reporter fw
	mlx5simctl fault clear
	await prints 'state healthy error 1' devlink health show pci/0000:00:04.0 reporter fw
}

test_crashed_firmware_is_restarted_once() {
	local restarts

	restarts=$(model_stat firmware_restarts)
	inject crash 0
	await prints '04.0: the function has been reset, and runs again' dmesg
	await prints '04.1: the function has been reset, and runs again' dmesg
	await prints '06.0: the function has been reset, and runs again' dmesg
	expect_match "$(dmesg)" 'firmware has crashed'
	expect_equal "$(model_stat firmware_restarts)" $((restarts + 1))
	await is_ready "$RDMA_DEV" "$RDMA_GID"
	exchange 44 ibv_rc_pingpong
}
