# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A VF's VLAN, spoof check, trust, rates and statistics, as its PF sets and shows them
# guest: --cards 2 --vfs 1 --gids 32 --net plain -- 1/3 ...
# long guest: --cards 2 --vfs 1 --gids 32 --net plain
# long guest: --cards 2 --vfs 1 --gids 32 --net plain --drivers stock -- vf_*

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

tenant() {
	ip netns exec "$RDMA_VF_NETNS" "$@"
}

# Under Debian's modules a VF has no node GUID until its PF has set its address. librdmacm needs one.
ensure_node_guid() {
	local device=/sys/class/infiniband/$RDMA_VF_DEV function

	[[ $(<"$device/node_guid") == 0000:0000:0000:0000 ]] || return 0
	function=$(basename "$(readlink "$device/device")")
	ip link set eth0 vf 0 mac 02:00:00:00:00:64
	echo "$function" >/sys/bus/pci/drivers/mlx5_core/unbind
	echo "$function" >/sys/bus/pci/drivers/mlx5_core/bind
	ip link set "$(ls "/sys/bus/pci/devices/$function/net")" netns "$RDMA_VF_NETNS" name "$RDMA_VF_NETDEV"
	tenant ip address add "$RDMA_VF_ADDR/24" dev "$RDMA_VF_NETDEV"
	tenant ip link set "$RDMA_VF_NETDEV" up
	await_vf
}

await_vf() {
	await prints 'ACTIVE.*ffff:c000:0264' tenant cat "/sys/class/infiniband/$RDMA_VF_DEV"/ports/1/{state,gids/"$RDMA_VF_GID"}
}

# set_vf SETTINGS UNDO
set_vf() {
	at_exit "ip link set eth0 vf 0 $2"
	# shellcheck disable=SC2086  # words
	ip link set eth0 vf 0 $1
}

rdma_sent() {
	counter "$RDMA_VF_NETDEV" tx_vport_rdma_unicast_packets "$RDMA_VF_NETNS"
}

vf_has_sent_since() {
	(($(rdma_sent) > $1))
}

# The VF knows its peer's MAC address, so its REQs leave it. None may reach the peer.
expect_no_roce_leaves() {
	local arrived sent client

	arrived=$(counter eth2 rx_vport_rdma_unicast_packets "$RDMA_PEER_NETNS") sent=$(rdma_sent)
	tenant ip neighbour replace "$1" lladdr "$(on-peer cat /sys/class/net/eth2/address)" dev "$2"
	ip netns exec "$RDMA_VF_NETNS" rping -c -a "$1" &
	client=$!
	await vf_has_sent_since "$sent"
	kill -KILL "$client"
	expect_equal "$(counter eth2 rx_vport_rdma_unicast_packets "$RDMA_PEER_NETNS")" "$arrived"
}

# add_vlan NETNS NETDEV ADDRESS
add_vlan() {
	printf '%s\n' "link add link $2 up name tagged type vlan id 100" "address add $3/24 dev tagged" |
		ip -n "$1" -batch -
	at_exit "ip -n $1 link delete tagged"
}

test_vf_stays_in_its_vlan() {
	local before

	ensure_node_guid
	add_vlan "$RDMA_PEER_NETNS" eth2 203.0.113.2
	tenant ip address add 203.0.113.100/24 dev "$RDMA_VF_NETDEV"
	at_exit "tenant ip address delete 203.0.113.100/24 dev $RDMA_VF_NETDEV"
	set_vf 'vlan 100 qos 5' 'vlan 0'
	expect_match "$(ip link show eth0)" 'vf 0 .*vlan 100, qos 5'
	before=$(counter eth0 tx_prio5_packets)
	on_vf ping_peer 203.0.113.2
	(($(counter eth0 tx_prio5_packets) > before + 10))
	expect_no_roce_leaves "$RDMA_PEER_ADDR" "$RDMA_VF_NETDEV"
}

test_vf_with_a_priority_cannot_choose_a_vlan() {
	ensure_node_guid
	add_vlan "$RDMA_PEER_NETNS" eth2 203.0.113.2
	add_vlan "$RDMA_VF_NETNS" "$RDMA_VF_NETDEV" 203.0.113.100
	on_vf ping_peer 203.0.113.2
	set_vf 'vlan 0 qos 1' 'vlan 0'
	expect_no_roce_leaves 203.0.113.2 tagged
}

test_vf_sends_only_from_its_address() {
	local own

	ensure_node_guid
	own=$(tenant cat "/sys/class/net/$RDMA_VF_NETDEV/address")
	set_vf 'mac 02:00:00:00:00:77 spoofchk on' "mac $own spoofchk off"
	expect_no_roce_leaves "$RDMA_PEER_ADDR" "$RDMA_VF_NETDEV"
	ip link set eth0 vf 0 mac "$own"
	on_vf ping_peer "$RDMA_PEER_ADDR"
}

overhears() {
	local before

	before=$(counter "$RDMA_VF_NETDEV" rx_vport_unicast_bytes "$RDMA_VF_NETNS")
	on-peer bash -c 'printf %01000d 0 >/dev/udp/192.0.2.77/9'
	on-peer ping -c 1 "$RDMA_VF_ADDR" >/dev/null
	(($(counter "$RDMA_VF_NETDEV" rx_vport_unicast_bytes "$RDMA_VF_NETNS") >= before + 1000))
}

test_vf_is_promiscuous_only_if_trusted() {
	on-peer ip neighbour replace 192.0.2.77 lladdr 02:00:00:00:00:77 dev eth2
	tenant ip link set "$RDMA_VF_NETDEV" promisc on
	at_exit "tenant ip link set $RDMA_VF_NETDEV promisc off"
	expect_status 1 overhears
	set_vf 'trust on' 'trust off'
	await overhears
}

# A limit can only make a transfer slower, so this is no test of speed.
test_vf_keeps_to_its_rate_and_is_counted() {
	local start=${EPOCHREALTIME/./} iterations=20 message_size=65536

	set_vf 'min_tx_rate 1 max_tx_rate 4' 'min_tx_rate 0 max_tx_rate 0'
	expect_match "$(ip link show eth0)" 'max_tx_rate 4Mbps, min_tx_rate 1Mbps'
	on_vf exchange 44 ibv_rc_pingpong
	((${EPOCHREALTIME/./} - start > iterations * message_size * 8 / 4))
	await prints '"tx":\{"tx_bytes":[0-9]{7}' ip -s -j link show eth0
}

# stream NETNS DEVICE GID PORT: writes until the case ends, with a second's worth always posted.
stream() {
	local options=(--run_infinitely -F -s 1048576 -p "$4")

	ip netns exec "$RDMA_PEER_NETNS" ib_write_bw -d "$RDMA_PEER_DEV" -x "$RDMA_PEER_GID" "${options[@]}" >/dev/null &
	at_exit "kill $! && wait $!"
	await prints ":$4 " on-peer ss -ltn
	${1:+ip netns exec "$1"} ib_write_bw -d "$2" -x "$3" "${options[@]}" "$RDMA_PEER_ADDR" >/dev/null &
	at_exit "kill $! && wait $!"
}

# vf_gets LEAST MOST: percent of what the port sends in a while
vf_gets() {
	local vf pf

	vf=$(rdma_sent) pf=$(counter eth0 tx_vport_rdma_unicast_packets)
	await vf_has_sent_since $((vf + 20000))
	vf=$(($(rdma_sent) - vf)) pf=$(($(counter eth0 tx_vport_rdma_unicast_packets) - pf))
	((100 * vf >= $1 * (vf + pf) && 100 * vf <= $2 * (vf + pf)))
}

test_vf_with_a_minimum_rate_goes_before_its_pf() {
	at_exit 'mlx5simctl speed 0.0 100'
	mlx5simctl speed 0.0 1
	stream '' "$RDMA_DEV" "$RDMA_GID" 18001
	stream "$RDMA_VF_NETNS" "$RDMA_VF_DEV" "$RDMA_VF_GID" 18002
	await vf_gets 40 60
	set_vf 'min_tx_rate 900' 'min_tx_rate 0'
	await vf_gets 90 100
}

test_refused_setting_changes_nothing() {
	local objects command

	objects=$(settled_objects)
	for command in 'SET_FLOW_TABLE_ENTRY 1 3' MODIFY_ESW_VPORT_CONTEXT; do
		# shellcheck disable=SC2086  # words
		mlx5simctl fault refuse $command
		expect_status 2 ip link set eth0 vf 0 vlan 100
		expect_equal "$(settled_objects)" "$objects"
	done
	expect_status 2 ip link set eth0 vf 0 vlan 100 proto 802.1ad
	tenant ping -c 1 -w 30 "$RDMA_PEER_ADDR"
}

test_settings_outlast_a_reset_of_the_pf() {
	local objects

	set_vf 'vlan 100 max_tx_rate 1000' 'vlan 0 max_tx_rate 0'
	objects=$(model_stat commands.CREATE_SCHEDULING_ELEMENT)
	dmesg --clear
	mlx5simctl fault aer 0.0 nonfatal
	await prints '06.0: the function has been reset, and runs again' dmesg
	expect_equal "$(model_stat commands.CREATE_SCHEDULING_ELEMENT)" $((objects + 2))
	await_vf
	expect_no_roce_leaves "$RDMA_PEER_ADDR" "$RDMA_VF_NETDEV"
}
