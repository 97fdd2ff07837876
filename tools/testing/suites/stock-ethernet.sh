# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's own mlx5 modules carry IP over an 802.3ad bond between two cards
# guest: --cards 2 --net 802.3ad --drivers stock

peer() {
	ip netns exec "$RDMA_PEER_NETNS" "$@"
}

# statistic NAME NETDEV...: the sum
statistic() {
	local netdev sum=0

	for netdev in "${@:2}"; do
		[[ $(ethtool -S "$netdev") =~ \ $1:\ ([0-9]+) ]] || fail "$netdev has no statistic $1"
		sum=$((sum + BASH_REMATCH[1]))
	done
	echo "$sum"
}

test_lacp_joins_both_members() {
	expect_equal "$(</sys/class/net/bond0/bonding/ad_num_ports)" 2
	expect_equal "$(</sys/class/net/bond0/bonding/ad_partner_mac)" "$(</sys/class/net/bond1/address)"
}

test_tcp_uses_the_offloads() {
	head -c 2M /dev/urandom >"$scratch/sent"
	# shellcheck disable=SC2016  # Perl
	peer perl -MIO::Socket::INET -e 'my $peer = IO::Socket::INET->new(LocalPort => 5000,
		Listen => 1)->accept; print while read $peer, $_, 65536' >"$scratch/received" &
	await prints :5000 peer ss -ltn
	cat "$scratch/sent" >"/dev/tcp/$RDMA_PEER_ADDR/5000"
	wait $!
	cmp "$scratch/sent" "$scratch/received"
	(($(statistic tx_tso_packets eth0 eth1) > 0))
	(($(statistic rx_csum_complete eth2 eth3) > 1000))
}

test_vlan_carries_jumbo_frames() {
	ip -batch - <<-EOF
		link set bond0 mtu 9000
		link set bond1 mtu 9000
		link add vlan0 link bond0 up type vlan id 7
		link add vlan1 link bond1 up netns $RDMA_PEER_NETNS type vlan id 7
		address add 203.0.113.1/24 dev vlan0
	EOF
	peer ip address add 203.0.113.2/24 dev vlan1
	expect_status 0 ping -c 1 -w 60 -M 'do' -s 8972 203.0.113.2
	(($(statistic tx_added_vlan_packets eth0 eth1) > 0))
	(($(statistic rx_removed_vlan_packets eth2 eth3) > 0))
	(($(statistic rx_8192_to_10239_bytes_phy eth2 eth3) > 0))
}

test_either_cable_is_enough() {
	local port

	for port in 0 1; do
		mlx5simctl link "0.$port" down
		expect_status 0 ping -c 1 -w 60 "$RDMA_PEER_ADDR"
		mlx5simctl link "0.$port" up
	done
}

test_no_command_was_refused() {
	expect_equal "$(model_stat refused)" 0
}
