# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The host's and the newest testpmd move frames, segment them, and keep them through stalls
# guest: own -- newest_ours 1/5 ...
# timeout: 900

case_seconds=240

pci_address() {
	basename "$(readlink "/sys/class/net/$1/device")"
}

# start_testpmd 'PORT...' OPTION...: a port is a netdev, and after a comma its device arguments.
start_testpmd() {
	local port ports=()

	for port in $1; do
		ports+=(-a "$(pci_address "${port%%,*}")${port#"${port%%,*}"}")
	done
	coproc testpmd {
		exec stdbuf -oL dpdk-testpmd --no-huge -m 256 --no-shconf --no-telemetry -l 0-1 \
			"${ports[@]}" -- -i --total-num-mbufs 4096 "${@:2}" 2>&1
	}
	testpmd_pid=$!
	tell 'set verbose 0'
}

# tell COMMAND...: leaves testpmd's answer in $output.
tell() {
	local line

	output=''
	printf '%s\n' "$@" 'show config fwd' >&"${testpmd[1]}"
	while read -r -u "${testpmd[0]}" line; do
		[[ $line != *'packet forwarding - ports='*' - NUMA'* || $output != *'show config fwd'* ]] ||
			return 0
		output+=$line$'\n'
	done
	fail "testpmd has ended: $output"
}

stop_testpmd() {
	echo quit >&"${testpmd[1]}"
	cat <&"${testpmd[0]}" >/dev/null
	wait "$testpmd_pid"
}

# received PORT: sets $frames.
received() {
	tell "show port xstats $1"
	[[ $output =~ rx_good_packets:\ ([0-9]+) ]] || fail "testpmd has no port $1: $output"
	frames=${BASH_REMATCH[1]}
}

# has_received PORT COUNT
has_received() {
	received "$1"
	((frames >= $2))
}

has_links() {
	tell 'show port summary all'
	[[ $output != *' down '* ]]
}

# The first burst goes round and round between the two cards.
check_forwarding() {
	start_testpmd 'eth0 eth2' --port-topology loop --rxq 2 --txq 2
	await has_links
	tell 'start tx_first'
	await has_received 0 5000
	await has_received 1 5000
	stop_testpmd
}

# Segments of 8,000 bytes come in on one port, and leave the other as segments of 1,000.
check_tso() {
	local lines line

	ip link set eth2 mtu 9000 up
	ip link set eth3 up
	start_testpmd 'eth0 eth1' --max-pkt-len 9018 --mbuf-size 10240 --forward-mode csum
	tell 'port stop all' 'csum set '{ip,tcp}' hw 1' 'csum mac-swap off 1' 'tso set 1000 1' \
		'port start all'
	await has_links
	tell start
	mlx5simctl fault no-expiry
	exec {lines}< <(exec delay-drop-recv mlx5_3)
	read -r -u "$lines" line
	expect_equal "$line" ready
	await prints ACTIVE cat /sys/class/infiniband/mlx5_2/ports/1/state
	tso-send mlx5_2 8000
	expect_equal "$(cat <&"$lines")" 'received 180000 of 180000 bytes in 180 segments'
	stop_testpmd
}

# The ring is too short for the burst, and nobody takes frames from it until all are sent.
survive_stall() {
	local before

	received 0
	before=$frames
	mlx5simctl fault no-expiry
	tso-send mlx5_2 500
	tell start
	await has_received 0 $((before + 360))
	tell stop
	expect_equal "$frames" $((before + 360))
}

# Each timeout switches delay drop off, until the driver sets the timer again.
check_delay_drop() {
	local armed

	start_testpmd eth0,delay_drop=1 --rxd 128 --forward-mode rxonly --flow-isolate-all
	tell 'flow create 0 ingress pattern eth / ipv4 / tcp / end actions queue index 0 / end'
	await has_links
	survive_stall

	armed=$(model_stat commands.SET_DELAY_DROP_PARAMS)
	received 0
	mlx5simctl fault clear
	tso-send mlx5_2 500
	await model_stat_exceeds commands.SET_DELAY_DROP_PARAMS "$armed"
	tell start
	await has_received 0 $((frames + 64))
	tell stop
	survive_stall
	stop_testpmd
}

# Upstream's driver never sets the timer for a DEVX queue.
check_all() {
	use_programs "$1"
	check_forwarding
	check_tso
	[[ $2 == stock ]] || check_delay_drop
}

# run_testpmd PART DRIVERS
run_testpmd() {
	local good='tcp.len == 1000 && tcp.checksum.status == 1 && ip.checksum.status == 1'

	in_guest --cards 2 --mem 2G --drivers "$2" --pcap "$scratch/pcap" -- check_all "$@"
	expect_equal "$(tshark -r "$scratch/pcap" -o ip.check_checksum:TRUE -o tcp.check_checksum:TRUE \
		-o tcp.analyze_sequence_numbers:FALSE -o tcp.relative_sequence_numbers:FALSE \
		-o tcp.desegment_tcp_streams:FALSE -Y "$good" -T fields -e tcp.seq |
		awk 'NR > 1 && $1 != last + 1000 { gaps++ } { last = $1 } END { print NR, gaps + 0 }')" '180 0'
}

for drivers in ours stock; do
	add_case "host_$drivers" run_testpmd dpdk "$drivers"
	add_case "newest_$drivers" run_testpmd newest "$drivers"
done
