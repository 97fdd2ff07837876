# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# ping and ethtool on the netdevs of two cards
# guest: --cards 2 --net plain

test_ping_crosses_both_cables() {
	expect_status 0 ping -c 3 -A -w 30 192.0.2.2
	expect_status 0 ping -c 3 -A -w 30 -s 20000 198.51.100.2
}

test_ethtool_shows_the_standard_groups() {
	expect_status 0 ping -c 1 -w 30 -s 600 192.0.2.2
	expect_status 0 ethtool -S eth0 --all-groups
	expect_match "$output" 'eth-phy-SymbolErrorDuringCarrier: 0'
	expect_match "$output" 'eth-mac-FramesTransmittedOK: [1-9]'
	expect_match "$output" 'eth-ctrl-UnsupportedOpcodesReceived: 0'
	expect_match "$output" 'rx-rmon-etherStatsPkts512to1023Octets: [1-9]'
}

test_ethtool_switches_tso() {
	trap 'ethtool -K eth0 tso on' EXIT
	expect_status 0 ethtool -K eth0 tso off
	expect_status 0 ethtool -k eth0
	expect_match "$output" 'tcp-segmentation-offload: off'
}

test_ethtool_explains_a_refusal() {
	expect_match "$(ethtool -G eth0 rx 8 2>&1)" 'a ring has at least 256 entries'
	expect_match "$(ethtool -C eth0 rx-usecs 5000 2>&1)" 'the limits are 4095 microseconds'
}
