# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP cables join a port to the host's stack or to a bridge, in network namespaces
# guest: own -- guest_reaches_*
# long guest: own
# timeout: 600

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

# Ping the host with frames of every size class, and fetch a file from it over TCP.
use_the_host() {
	ping -c 1 -w 30 192.0.2.2
	ping -c 1 -w 30 -s 20000 192.0.2.2
	cat </dev/tcp/192.0.2.2/5000 >"$scratch/received"
}

serve_a_guest() {
	ip tuntap add tap0 mode tap
	ip address add 192.0.2.2/24 dev tap0
	ip link set tap0 up
	head -c 1000000 /dev/urandom >"$scratch/sent"
	python3 -c 'import socket, sys
socket.create_server(("192.0.2.2", 5000)).accept()[0].sendall(sys.stdin.buffer.read())' \
		<"$scratch/sent" &
	in_guest --net plain --cable 0.0=tap:tap0 -- use_the_host
	cmp "$scratch/sent" "$scratch/received"
}

# in_new_namespace FUNCTION
in_new_namespace() {
	local unshare=(unshare --net) reason

	((EUID == 0)) || unshare+=(--map-root-user)
	reason=$("${unshare[@]}" ip tuntap add tap0 mode tap 2>&1) ||
		skip "cannot make a TAP device in a new namespace: $reason"
	call_through "${unshare[@]}" -- "$1"
}

test_guest_reaches_the_host() {
	in_new_namespace serve_a_guest
}

# The steps of Documentation/start/ci.rst, with a veth for the machine's own NIC
join_bridge() {
	ip tuntap add tap0 mode tap
	ip link add br0 up type bridge
	ip link set tap0 up master br0
	ip link set "$1" up master br0
}

answer_rping() {
	ip link set eth0 address 02:00:00:00:00:02
	ip address flush dev eth0
	ip address add 192.0.2.2/24 dev eth0
	await prints 192.0.2.2 ibv_devinfo -v -d "$RDMA_DEV"
	start_cm_server '' rping -s -C 5 -V
	: >"$scratch/listening"
	wait_for_server
}

call_rping() {
	await test -e "$scratch/listening"
	run_cm_client rdma-ping-4 rping -c -a 192.0.2.2 -C 5 -V -v
}

be_second_machine() {
	ip link add far type veth peer near netns "$1"
	join_bridge far
	: >"$scratch/cabled"
	in_guest --net plain --cable 0.0=tap:tap0 -- answer_rping
}

be_first_machine() {
	local second

	call_through unshare --net -- be_second_machine $$ &
	second=$!
	await test -e "$scratch/cabled"
	join_bridge near
	in_guest --net plain --cable 0.0=tap:tap0 -- call_rping
	wait "$second"
}

test_guests_on_two_machines_meet_through_bridges() {
	in_new_namespace be_first_machine
}
