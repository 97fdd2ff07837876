# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# rdmastat on a bond
# guest: --cards 2 --net xor -- 1/2 ...
# long guest: --cards 2 --net xor

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

# await_row REGEX
await_row() {
	await prints "mlx5_bond_0/1 +$1" rdmastat -i 0 mlx5_bond_0
}

start_whole() {
	at_exit 'mlx5simctl link 0.0 up && mlx5simctl link 0.1 up && await_row "ACTIVE +200"'
	await_row 'ACTIVE +200 Gb/s'
}

# json EXPRESSION: evaluate it in Python, with the document from standard input as d.
json() {
	python3 -IS -c 'import json, sys; d = json.load(sys.stdin.buffer); print(eval(sys.argv[1]))' "$1"
}

test_the_table_shows_a_lost_member() {
	start_whole
	expect_match "$(rdmastat -i 0)" $'^PORT +STATE +SPEED .*ERRORS\nmlx5_bond_0/1 +ACTIVE +200 Gb/s +bond0:eth0,eth1 .*\nmlx5_bond_1/1 '
	mlx5simctl link 0.1 down
	await_row $'ACTIVE +100 Gb/s +bond0:eth0,\\(eth1\\) .*\neth0 +bond0 +active +100 Gb/s .*\neth1 +bond0 +no link '
	mlx5simctl link 0.0 down
	await_row 'DOWN .*mlx5_bond_0/1: no member of bond0 has a link'
}

test_check_finds_unequal_members() {
	start_whole
	await prints '^$' rdmastat check -i 0 bond0
	at_exit 'mlx5simctl speed 0.1 default; ip link set eth1 mtu 1500'
	mlx5simctl speed 0.1 25
	ip link set eth1 mtu 1400
	await_row 'ACTIVE +125 Gb/s.*eth1 +bond0 +active +25 Gb/s'
	expect_status 3 rdmastat check -i 0 bond0
	expect_match "$output" 'eth1 has 25 Gb/s, and another member 100 Gb/s.*ip link set eth1 mtu 1500'
	mlx5simctl link 0.1 down
	await_row '.*no link'
	expect_status 3 rdmastat check -j -i 0 bond0
	expect_match "$output" '"check":"member_down"'
}

test_a_port_answers_to_many_names() {
	local name

	for name in bond0 eth0 eth1 mlx5_bond_0/1; do
		expect_equal "$(rdmastat -i 0 "$name" | grep -o '^mlx5[^ ]*')" mlx5_bond_0/1
	done
	expect_status 1 rdmastat mlx5_bond_0/2
}

flap_is_new() {
	local report

	exec {report}< <(rdmastat -i 0.3 bond0)
	until read -r -t 0 -u "$report"; do
		mlx5simctl link 0.1 down
		mlx5simctl link 0.1 up
	done
	[[ $(cat <&"$report") =~ link_downed=[0-9]+\(\+[1-9] ]]
}

test_only_errors_that_matter_are_shown() {
	start_whole
	ping_peer "$RDMA_PEER_ADDR"
	expect_match "$(rdmastat -j -i 0 bond0)" '"errors":\{[^}]*"link_downed"[^}]*_flush_error"'
	[[ ! $(rdmastat -i 0 bond0) =~ link_downed|flush|cqe_error ]]
	await flap_is_new

	start_whole
	describe_program ib_write_bw "$RDMA_PEER_DEV" "$RDMA_PEER_GID"
	start_server on-peer "${command[@]}" --run_infinitely
	describe_program ib_write_bw "$RDMA_DEV" "$RDMA_GID"
	"${command[@]}" --run_infinitely "$RDMA_PEER_ADDR" >/dev/null 2>&1 &
	at_exit "mlx5simctl fault clear; kill -KILL $! $server; wait"
	await prints '"tx_bps":[1-9].*"use":0\.0*[1-9]' rdmastat -j -i 0.1 bond0
	mlx5simctl fault drop 100
	await_row '.* req_transport_retries_exceeded=[1-9]'
}

test_flaps_are_counted_past_255() {
	[[ ${RDMA_TEST_LONG-} ]] || skip 'it takes 500 commands; make test-long runs it'
	start_whole
	for _ in {1..260}; do
		mlx5simctl link 0.1 down
		mlx5simctl link 0.1 up
	done
	await prints '"link_downed":(2[6-9].|[3-9]..)' rdmastat -j -i 0 bond0
}

# QP 1, and the UMR QP once a program has needed it. Each has a PD and a CQ too.
count_kernel_qps() {
	rdma resource show qp link mlx5_bond_0/1 | grep -c 'comm \['
}

shows_traffic() {
	local one=$(($(count_kernel_qps) + 1))

	prints "[0-9] [kMG]b/s +[0-9.]+ [kMG]?b/s +[0-9.]+% +$one +($one|$((one + 1))) +$one " rdmastat -i 0.1 mlx5_bond_0
}

test_traffic_has_a_rate_and_a_share() {
	describe_program ib_write_bw "$RDMA_PEER_DEV" "$RDMA_PEER_GID"
	start_server on-peer "${command[@]}" --run_infinitely
	describe_program ib_write_bw "$RDMA_DEV" "$RDMA_GID"
	"${command[@]}" --run_infinitely "$RDMA_PEER_ADDR" >/dev/null &
	at_exit "kill -KILL $! $server && wait"

	await shows_traffic
	await prints 'eth[01] +bond0 +active +100 Gb/s +[0-9.]+ [MG]b/s' rdmastat -i 0.1 bond0
	expect_match "$(rdmastat watch -n $'1\n' -i ' 0.5s' mlx5_bond_0)" 'TX \[\|+ +\] +[0-9.]+% +[0-9.]+ [kMG]b/s'
	# Whatever the time between two frames was, it was at least the interval.
	expect_equal "$(rdmastat watch -j -n 2 -i 0.2 mlx5_bond_0 | sed '1s/.*/[&,/; 2s/$/]/' | json '[
		(0 < b["tx_bps"] * 0.2 <= 8 * (b["tx_bytes"] - a["tx_bytes"]) < b["tx_bps"] * 60,
		abs(b["use"] - b["tx_bps"] / 200e9) < 1e-6)
		for a, b in [[frame[0]["ports"][0] for frame in d]]]')" '[(True, True)]'
}

test_events_come_as_they_happen() {
	start_whole
	exec {events}< <(rdmastat events mlx5_bond_0)
	expect_line "$events" '^[-0-9]{10}T[:.0-9]{12}Z mlx5_bond_0/1 present: ACTIVE, 200 Gb/s$'
	mlx5simctl link 0.1 down
	expect_line "$events" ' speed: ACTIVE, 100 Gb/s, was 200 Gb/s; eth1 has no link$'
	mlx5simctl link 0.0 down
	expect_line "$events" ' down: DOWN, 0 b/s; no member of bond0 has a link$'
	expect_line "$events" ' speed: DOWN, 0 b/s, was 100 Gb/s; eth0 has no link$'
	mlx5simctl link 0.0 up
	expect_line "$events" ' up: ACTIVE, 100 Gb/s$'
}

# In the peer's namespace, which must hear of devices too
test_events_follow_devices_that_come_and_go() {
	start_whole
	at_exit 'ip link set eth1 master bond0'
	exec {events}< <(ip netns exec "$RDMA_PEER_NETNS" rdmastat events --json mlx5_bond_0 mlx5_1 2>/dev/null)
	expect_line "$events" '"event":"present","device":"mlx5_bond_0","port":1,.*"speed_bps":200000000000'
	ip link set eth1 nomaster
	skip_to "$events" '"event":"removed","device":"mlx5_bond_0"}'
	skip_to "$events" '"event":"added","device":"mlx5_1"'
	ip link set eth1 master bond0
	skip_to "$events" '"event":"added","device":"mlx5_bond_0"'
	await_row 'ACTIVE +200 Gb/s'
	mlx5simctl link 0.1 down
	skip_to "$events" '"event":"speed","device":"mlx5_bond_0",.*"speed_bps":100000000000'
}

test_it_needs_no_privilege() {
	install "$(command -v rdmastat)" /run/rdmastat
	start_server ibv_rc_pingpong -d mlx5_bond_0 -g "$RDMA_GID" -s 5000
	at_exit "kill $server && wait"
	as_user=(setpriv --reuid 1000 --regid 1000 --clear-groups /run/rdmastat)
	expect_match "$("${as_user[@]}" -i 0.01 mlx5_bond_0)" \
		"200 Gb/s +bond0:eth0,eth1 +0 b/s +0 b/s +0.0%( +$(($(count_kernel_qps) + 1))){3} +0 +1 +1 +0 "
	expect_match "$("${as_user[@]}" res mlx5_bond_0)" "mlx5_bond_0 +$server +ibv_rc_pingpong( +1){3} +0 +1 +1 +0 +5 kB$"
	expect_match "$("${as_user[@]}" events -n 1 mlx5_bond_0 2>&1)" '^[^ ]+ mlx5_bond_0/1 present'
}

test_a_name_stays_text() {
	local name=$'\e[2J"\\\n\xff\xc3\xa9}' shown='\x1b[2J"\x5c\x0a\xff'

	ln -s "$(command -v ibv_rc_pingpong)" "$scratch/$name"
	start_server "$scratch/$name" -d mlx5_bond_0 -g "$RDMA_GID"
	at_exit "kill $server && wait"
	[[ $(LC_ALL=C.UTF-8 rdmastat res) == *" $shown"$'\xc3\xa9} '* ]]
	[[ $(LC_ALL=C rdmastat res) == *" $shown"'\xc3\xa9} '* ]]
	expect_equal "$(LC_ALL=C rdmastat res --json | json '[o["name"].replace("\xe9", "E") for o in d if o["pid"]][0]')" \
		"${shown}E}"

	rdmastat res --prometheus >"$scratch/res.prom"
	rdmastat --prometheus >"$scratch/ports.prom"
	start_exporter --collector.textfile --collector.textfile.directory "$scratch"
	output=$(scrape)
	expect_match "$output" 'node_textfile_scrape_error 0'
	expect_match "$output" 'rdma_port_speed_bytes_per_second\{device="mlx5_bond_0",port="1"\} 2.5e\+10'
	expect_match "$output" 'rdma_port_member_active\{device="mlx5_bond_0",member="eth1",port="1"\} 1'
	[[ $output == *'name="\\x1b[2J\"\\x5c\\x0a\\xff'$'\xc3\xa9''}",pid="'"$server"'",type="qp"} 1'* ]]
}

# leave_watch KEYS: it must give the terminal back as it was.
leave_watch() {
	python3 -IS - "$1" <<-'END'
		import os, pty, sys, termios
		pid, terminal = pty.fork()
		if not pid:
		    os.execvp("rdmastat", ["rdmastat", "watch", "-i", "60"])
		def read_to(text, seen=b""):
		    while text not in seen:
		        seen += os.read(terminal, 4096)
		    return seen
		read_to(b"RX [", read_to(b"mlx5_bond_0/1  ACTIVE"))
		assert not termios.tcgetattr(terminal)[3] & termios.ECHO
		os.write(terminal, sys.argv[1].encode())
		read_to(b"\033[?1049l")
		assert os.waitpid(pid, 0)[1] == 0
		assert termios.tcgetattr(terminal)[3] & termios.ECHO
	END
}
add_case watch_quits_on_q leave_watch q
add_case watch_quits_on_an_interrupt leave_watch $'\003'

test_mistakes_are_named() {
	local arguments cause

	while IFS=: read -r arguments cause; do
		# shellcheck disable=SC2086  # several words
		expect_status 2 rdmastat $arguments
		expect_match "$output" "$cause"
	done <<-END
		--speed:bad option --speed
		-i:-i needs a value
		-i nan:the interval is 0 to
		watch -i 0:an interval above 0
		events -n -1:the count is a number
		check --tos 256:a type of service is 0 to 255
		res -n 1:res takes no --count
		-j -p:either --json or --prometheus
	END
	expect_status 1 rdmastat wacth
	expect_equal "$output" "rdmastat: no RDMA device is named 'wacth'"
	expect_status 1 bash -c 'rdmastat res >/dev/full'
	expect_match "$output" 'cannot write the output: No space'
}

# completions WORD...
completions() {
	local COMP_WORDS=(rdmastat "$@") COMP_CWORD=$# COMPREPLY

	_rdmastat
	echo "${COMPREPLY[*]}"
}

test_completion_and_manual_know_the_options() {
	local option

	# shellcheck source=tools/rdmastat/rdmastat.bash
	. "$top/tools/rdmastat/rdmastat.bash"
	expect_equal "$(completions w)" watch
	expect_equal "$(completions res '')" 'mlx5_bond_0 mlx5_bond_1'
	expect_equal "$(completions -n 3 events --)" '--help --version --json --count'
	expect_equal "$(completions -i '')" ''
	expect_equal "$(rdmastat --help | grep -o -- '--[a-z]*' | sort -u | xargs)" \
		"$(completions -- | tr ' ' '\n' | sort | xargs)"
	for option in $(completions --); do
		grep -qF -- "${option//-/\\-}" "$top/tools/rdmastat/rdmastat.1"
	done
}
