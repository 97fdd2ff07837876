# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A TAP cable joins a port to the host's stack, in a network namespace of its own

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

test_guest_reaches_the_host() {
	local unshare=(unshare --net) reason

	((EUID == 0)) || unshare+=(--map-root-user)
	reason=$("${unshare[@]}" ip tuntap add tap0 mode tap 2>&1) ||
		skip "cannot make a TAP device in a new namespace: $reason"
	call_through "${unshare[@]}" -- serve_a_guest
}
