# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The netdev, by itself and in a bond, and DPDK
# shellcheck disable=SC2034,SC2154  # variables are shared with guest.sh and the test libraries

is_serving_tcp() {
	[[ $(ip netns exec peer ss -Hltn) ]]
}

# time_tcp WORK STREAMS: the time for a MiB
time_tcp() {
	iperf3 -c 192.0.2.2 -t 2 -P "$2" -f K |
		awk -v work="$1" '/receiver$/ { rate = $(NF - 2) } END { print work, 1024e6 / rate, "-" }'
}

time_traffic() {
	spawn_server ip netns exec peer iperf3 -s
	await is_serving_tcp
	time_tcp tcp_1 1
	time_tcp tcp_8 8
	kill "$server"
	wait "$server" || true
	ping -q -f -c 2000 192.0.2.2 | awk -F / '/^rtt/ { print "ping", 1000 * $5, "-" }'
}

# each COUNT FORMAT: a line for each number from 1 on, given whole and then as two bytes
each() {
	awk -v count="$1" -v format="$2\n" 'BEGIN {
		for (n = 1; n <= count; n++) {
			line = format
			gsub(/NUMBER/, n, line)
			gsub(/BYTES/, int(n / 250) "." n % 250 + 1, line)
			printf "%s", line
		}
	}'
}

# Drivers follow some changes in the background, which counts until a GID shows that it is done.
change_and_settle() {
	ip -batch "$1"
	ip address add 203.0.113.1/32 dev eth1
	await_closely grep -qs cb00:7101 /sys/class/infiniband/mlx5_1/ports/1/gids/{0..5}
	ip address delete 203.0.113.1/32 dev eth1
}

# time_batch WORK COUNT FORMAT
time_batch() {
	each "$2" "$3" >/run/batch
	timed "$1_$2" change_and_settle /run/batch
	await is_quiet
}

part_netdev() {
	local count

	with_peer time_traffic
	for _ in 1 2 3; do
		timed link_up ip link set eth1 up
		timed mtu ip link set eth1 mtu 9000
		timed ethtool ethtool -S eth1
		timed link_down ip link set eth1 down
		ip link set eth1 mtu 1500
	done
	for count in 400 4000; do
		time_batch addresses "$count" 'address add 198.18.BYTES/32 dev eth0'
		time_batch no_addresses "$count" 'address delete 198.18.BYTES/32 dev eth0'
	done
	for count in 10 100; do
		time_batch vlans "$count" 'link add vlanNUMBER up link eth0 type vlan id NUMBER'
		time_batch no_vlans "$count" 'link delete vlanNUMBER'
	done
}

# form_bond CARD
form_bond() {
	printf '%s\n' "link add bond$1 up mtu 4200 type bond mode balance-xor miimon 10" \
		"link set eth"{$((2 * $1)),$((2 * $1 + 1))}" master bond$1" | ip -batch -
	await_closely is_active "mlx5_bond_$1"
}

dissolve_bond() {
	ip link delete "bond$1"
	await_closely test -e "/sys/class/infiniband/mlx5_$((2 * $1 + 1))"
}

part_bond() {
	local card

	for card in 0 1; do
		ip link set "eth$((2 * card))" down
		timed bond_form form_bond "$card"
		await is_quiet
	done
	await has_address bond0
	await has_address bond1
	rdma-bench failover mlx5_bond_0 mlx5_bond_1
	for card in 0 1; do
		timed bond_dissolve dissolve_bond "$card"
		await is_quiet
	done
	bring_up
}

# testpmd QUEUES
testpmd() {
	dpdk-testpmd --no-huge -m 256 --no-shconf --no-telemetry -l 0-1 -a 00:04.0 -a 00:05.0 -- \
		-i --total-num-mbufs 16384 --port-topology loop --rxq "$1" --txq "$1" 2>&1
}

# testpmd does not take its next command until it has finished the one before.
forward_for_a_while() {
	testpmd 1 < <(printf '%s\n' 'start tx_first' 'show port stats 0' && sleep 4 &&
		echo 'show port stats 0' && sleep 1 && printf '%s\n' 'show port stats 0' quit) |
		awk '$1 == "Rx-pps:" { rate = $2 } END { if (!rate) exit 1; print "dpdk_frame", 1e6 / rate, "-" }'
}

part_dpdk() {
	testpmd 1 <<<quit >/dev/null # to have its files in memory
	timed dpdk_start_1 testpmd 1 <<<quit
	timed dpdk_start_8 testpmd 8 <<<quit
	forward_for_a_while
	bring_up
}
