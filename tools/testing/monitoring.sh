# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the suites that read counters and watch devices.
# shellcheck disable=SC2154  # variables are shared with lib.sh

exit_commands=

# at_exit COMMAND: when the case ends, the last first.
at_exit() {
	exit_commands="$1 || true; $exit_commands"
	trap 'eval "$exit_commands"' EXIT
}

use_newest_dcb() {
	export NEWEST=$cache/newest PATH=$top/tools/testing/newest:$PATH
}

is_stock() {
	[[ ! -e /sys/module/ib_core/taint || $(</sys/module/ib_core/taint) != *O* ]]
}

# port_file DEVICE/FILE
port_file() {
	echo "$(<"/sys/class/infiniband/${1%%/*}/ports/1/${1#*/}")"
}

# counter NETDEV NAME [NETNS]: from "ethtool -S"
counter() {
	[[ $(${3:+ip netns exec "$3"} ethtool -S "$1") =~ \ $2:\ ([0-9]+) ]] || fail "$1 has no counter $2"
	echo "${BASH_REMATCH[1]}"
}

# always_fresh DEVICE...: for the rest of the case.
always_fresh() {
	local device file

	for device; do
		file=/sys/class/infiniband/$device/ports/1/hw_counters/lifespan
		echo 0 >"$file"
		at_exit "echo 10 >$file"
	done
}

# expect_line FD REGEX: the next line from a program that follows events.
expect_line() {
	local line

	read -r -t 60 -u "$1" line || fail "no line came for /$2/"
	expect_match "$line" "$2"
}

# skip_to FD REGEX: the same, but other lines may come first.
skip_to() {
	local line

	while read -r -t 60 -u "$1" line; do
		[[ ! $line =~ $2 ]] || return 0
	done
	fail "no line came for /$2/"
}

# The answer of the exporter, on the guest's loopback interface
scrape() {
	local socket

	exec {socket}<>/dev/tcp/127.0.0.1/9100 || return
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$socket"
	cat <&"$socket"
}

# start_exporter OPTION...: Debian's prometheus-node-exporter, with only the named collectors.
start_exporter() {
	ip link set lo up
	"$cache/referees/usr/bin/prometheus-node-exporter" --web.listen-address 127.0.0.1:9100 \
		--web.disable-exporter-metrics --collector.disable-defaults --log.level error "$@" &
	at_exit "kill $! && wait $!"
	await prints '^HTTP/1.0 200' scrape
}
