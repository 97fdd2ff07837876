# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each finding of "rdmastat check", and its remedy where that is a command
# guest: --cards 2 --vfs 1 --gids 32 --net plain -- 1/2 port_* 1/2 bond_*
# guest: --cards 2 -- host_*
# long guest: --cards 2 --vfs 1 --gids 32 --net plain -- port_* bond_*
# long guest: --cards 2 --vfs 1 --gids 32 --net plain --drivers stock -- port_*

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

# finds REGEX [ARGUMENT...]: leaves the report in $output.
finds() {
	local status=0

	output=$(${wrapper:+"$wrapper"} rdmastat check -i 0 "${@:2}") || status=$?
	((status == 3)) && [[ $output =~ $1 ]]
}

is_healthy() {
	output=$(rdmastat check -i 0 "$@") && [[ -z $output ]]
}

# mend NAME...: run the first remedy of the last report, after which nothing is wrong.
mend() {
	bash -ec "$(sed -n '2s/^ *//p' <<<"$output")"
	await is_healthy "$@"
}

# The guest leaves eth1 down, and any case may be the first to run.
start_healthy() {
	ip link set eth1 up
	await is_healthy eth0 eth1
}

# make_bond MODE: with eth0 alone
make_bond() {
	at_exit "ip link delete bond7; ip link set eth0 up; ip link set eth1 up; await is_ready $RDMA_DEV $RDMA_GID"
	printf '%s\n' "link add bond7 up type bond mode $1 miimon 100" 'link set eth0 down' 'link set eth1 down' \
		'link set eth0 master bond7' | ip -batch -
}

test_port_that_is_healthy_gives_none() {
	start_healthy
	expect_equal "$(rdmastat check -j -i 0.1 eth0)" '[]'
}

test_port_is_down() {
	start_healthy
	at_exit 'mlx5simctl link 0.1 up; ip link set eth1 up'
	mlx5simctl link 0.1 down
	await finds '/1: eth1 has no link' eth1
	finds '^\[\{"check":"port_down","device":"mlx5_1","port":1,"cause":"eth1 has no link","remedy":"ethtool eth1"\}\]$' -j eth1
	mlx5simctl link 0.1 up
	ip link set eth1 down
	ip link set eth1 name "a;b\$c"
	at_exit "ip link set 'a;b\$c' down; ip link set 'a;b\$c' name eth1"
	await finds 'is set down' mlx5_1
	mend mlx5_1
}

test_port_has_a_tos_without_pfc() {
	start_healthy
	use_newest_dcb
	at_exit 'dcb app flush dev eth1 dscp-prio; dcb pfc set dev eth1 prio-pfc all:off; ethtool -A eth1 rx on tx on'
	ethtool -A eth1 rx off tx off
	dcb pfc set dev eth1 prio-pfc 3:on
	await finds 'ToS 106 has priority 0 on eth1, which has no PFC' --tos ' 0x6a' eth1
	await prints ACTIVE port_file mlx5_1/state
	finds PFC --tos 106 eth1
	mend --tos 106 eth1
	modprobe -a configfs rdma_cm
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	finds 'ToS 0 has priority 0' eth1
}

test_port_has_a_full_gid_table() {
	start_healthy
	at_exit 'ip address flush dev eth1 to 203.0.113.0/24'
	printf 'address add 203.0.113.%d/32 dev eth1\n' {1..16} | ip -batch -
	await finds 'its 32 GIDs are taken' eth1
}

# The model's functions have no PCIe link, so sysfs is made to show one.
in_a_narrow_slot() {
	# shellcheck disable=SC2016  # for the inner shell
	unshare -m bash -ec 'for file in current_link_width=4 max_link_width=16 {current,max}_link_speed="16.0 GT/s PCIe"; do
		echo "${file#*=}" >"$0/${file%=*}"
		mount --bind "$0/${file%=*}" "/sys/class/net/eth1/device/${file%=*}"
	done; exec "$@"' "$scratch" "$@"
}

test_port_has_a_narrow_pcie_link() {
	start_healthy
	wrapper=in_a_narrow_slot finds 'x4 at 16 GT/s, carries less than 100 Gb/s' eth1
}

with_little_memlock() {
	prlimit --memlock=65536 setpriv --bounding-set -ipc_lock "$@"
}

test_port_is_of_little_use_with_low_memlock() {
	start_healthy
	wrapper=with_little_memlock finds 'host: a program can register only 65.5 kB' eth1
}

error_is_seen_to_rise() {
	local report errors=0

	mlx5simctl counter 0.1 symbol_error 0
	exec {report}< <(rdmastat check -i 0.2 eth1)
	until read -r -t 0 -u "$report"; do
		mlx5simctl counter 0.1 symbol_error $((++errors))
	done
	[[ $(cat <&"$report") == *'symbol_error rose by '* ]]
}

test_port_has_rising_errors() {
	start_healthy
	at_exit 'mlx5simctl counter 0.1 symbol_error 0'
	await error_is_seen_to_rise
	await is_healthy -i 0.1 eth1
}

test_bond_is_no_lag() {
	make_bond balance-rr
	await finds "bond7 is not a LAG: the card's eth1 is not in it" bond7
	ip link set eth1 master bond7
	await finds 'bond7 is not a LAG: its mode' bond7
	ip link add other0 master bond7 type dummy
	at_exit 'ip link delete other0'
	await finds 'other0 is not a port of this card' eth0
}

test_bond_has_vfs() {
	make_bond balance-xor
	ip link set eth1 master bond7
	await finds 'bond7 is not a LAG: eth0 has VFs' bond7
}

test_host_has_firmware_that_refuses_a_lag() {
	at_exit 'mlx5simctl fault clear; ip link delete bond7'
	mlx5simctl fault refuse CREATE_LAG all
	printf '%s\n' 'link add bond7 up type bond mode balance-xor miimon 100' \
		'link set eth'{0,1}' down' 'link set eth'{0,1}' master bond7' | ip -batch -
	await finds 'bond7 is not a LAG: the driver has not made one' bond7
}

test_host_has_no_device() {
	# Without mlx5_core's reload, the devices would be named in the order in which they last appeared.
	at_exit 'rmmod mlx5_core; modprobe mlx5_ib'
	rmmod mlx5_ib
	finds 'there is no RDMA device.*modprobe mlx5_ib'
}
