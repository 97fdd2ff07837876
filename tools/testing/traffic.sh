# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# rdma-core's pingpongs and perftest, for the suites that move data with them.
# shellcheck disable=SC2034,SC2154  # variables are shared with lib.sh and the suites

pingpongs=(ibv_{rc,uc,ud,srq,xsrq}_pingpong)
perftests=(ib_{send,write,read,atomic}_{bw,lat})
# Each message takes four packets, except for datagrams and atomics.
message_size=4096
iterations=20
[[ -z ${RDMA_TEST_LONG-} ]] || iterations=1000

# describe_program PROGRAM DEVICE GID: set $command to its command line, without a server's address.
# On InfiniBand, GID may be empty.
describe_program() {
	local size=$message_size

	[[ $1 != ibv_ud_* ]] || size=1024
	command=("$1" -d "$2" -n "$iterations")
	[[ $1 == ib_atomic_* ]] || command+=(-s "$size")
	case $1 in
	ibv_xsrq_*) command+=(${3:+-g "$3"} -e) ;; # It cannot check its data.
	ibv_srq_*) command+=(${3:+-g "$3"} -e -c -q 4) ;;
	ibv_*) command+=(${3:+-g "$3"} -e -c) ;;
	# Each side asks its device for as many at once as the other offers, however few it has.
	ib_read_* | ib_atomic_*) command+=(${3:+-x "$3"} -F -o 4) ;;
	*) command+=(${3:+-x "$3"} -F) ;;
	esac
}

# is_listening PID: on the programs' port, 18515, in that process's network namespace.
is_listening() {
	[[ -e /proc/$1/net/tcp ]] || fail "the server ended early: $(<"$server_log")"
	[[ $(<"/proc/$1/net/tcp")$(<"/proc/$1/net/tcp6") =~ :4853\ 0+:0000\ 0A ]]
}

# spawn_server COMMAND...: sets $server and $server_log.
spawn_server() {
	server_log=$(mktemp)
	"$@" >"$server_log" 2>&1 &
	server=$!
}

wait_for_server() {
	wait "$server" || fail "the server failed: $(<"$server_log")"
}

# start_server COMMAND...
start_server() {
	spawn_server "$@"
	await is_listening "$server"
}

# The pingpongs report bad data, but still exit with 0.
check_report() {
	[[ $2 != *'invalid data'* ]] || fail "$2"
	case $1 in
	ibv_xsrq_*) expect_match "$2" success ;;
	ibv_*) expect_match "$2" "$iterations iters in" ;;
	*) expect_match "$2" $'#iterations[^\n]*\n +[0-9]+ +'"$iterations " ;;
	esac
}

finish_server() {
	wait_for_server
	[[ $1 == ib_* ]] || check_report "$1" "$(<"$server_log")"
}

# run_client PROGRAM ADDRESS [ARG...]
run_client() {
	local report

	describe_program "$1" "$RDMA_DEV" "$RDMA_GID"
	report=$(${client_netns:+ip netns exec "$client_netns"} "${command[@]}" "${@:3}" "$2" 2>&1) || fail "the client failed: $report"
	check_report "$1" "$report"
}

# exchange VERSION PROGRAM [ARG...]: between card 0 and its peer, with that rdma-core.
exchange() {
	use_rdma_core "$1"
	describe_program "$2" "$RDMA_PEER_DEV" "$RDMA_PEER_GID"
	start_server on-peer "${command[@]}" "${@:3}"
	run_client "$2" "$RDMA_PEER_ADDR" "${@:3}"
	finish_server "$2"
}

# is_ready DEVICE GID: after a reset, its port is active and has its address again.
is_ready() {
	prints 'ACTIVE.*ffff:c000:02' cat "/sys/class/infiniband/$1"/ports/1/{state,gids/"$2"}
}

# on_one_card COMMAND...: with card 0 as its own peer.
on_one_card() {
	RDMA_PEER_NETNS='' RDMA_PEER_DEV=$RDMA_DEV RDMA_PEER_GID=$RDMA_GID RDMA_PEER_ADDR=$RDMA_ADDR "$@"
}

# on_vf COMMAND...: with card 0's first VF as the client.
on_vf() {
	client_netns=$RDMA_VF_NETNS RDMA_DEV=$RDMA_VF_DEV RDMA_GID=$RDMA_VF_GID "$@"
}

# mark_capture NAME ADDRESS: what the capture holds from here to the next mark belongs to NAME.
mark_capture() {
	printf %s "$1" >"/dev/udp/$2/9"
}

# read_capture FILE: one line "NAME OPCODE" for each frame that tshark takes for RoCE v2.
read_capture() {
	tshark -r "$1" -Y '!icmp && (udp.dstport == 9 || udp.dstport == 4791 && infiniband)' \
		-d udp.port==9,data -o data.show_as_text:TRUE -T fields \
		-e udp.dstport -e infiniband.bth.opcode -e data.text |
		awk -F '\t' '$1 == 9 { name = $3; next } { print name, $2 }'
}

# The opcode of a packet that the program causes once for each iteration
declare -A last_opcode=([rc]=2 [srq]=2 [uc]=34 [ud]=100 [xsrq]=162
	[send]=2 [write]=8 [read]=15 [atomic]=20)

# expect_frames FRAMES NAME PROGRAM: FRAMES is a file from read_capture.
expect_frames() {
	local kind=${3#*_} count

	count=$(grep -cxF "$2 ${last_opcode[${kind%_*}]}" "$1") || true
	((count >= iterations)) || fail "$2: $count of $iterations messages are in the capture"
}

expect_well_formed() {
	expect_equal "$(tshark -r "$1" -o ip.check_checksum:TRUE -T fields -e frame.number \
		-Y 'udp.dstport == 4791 && (!infiniband || _ws.malformed || ip.checksum.status == 0)')" ''
}

# cm_is_listening NETNS: a program of that namespace, or without one of ours, waits for requests.
cm_is_listening() {
	[[ -e /proc/$server ]] || fail "the server ended early: $(<"$server_log")"
	prints 'state LISTEN' ${1:+ip netns exec "$1"} rdma resource show cm_id
}

# start_cm_server NETNS COMMAND...
start_cm_server() {
	spawn_server ${1:+ip netns exec "$1"} "${@:2}"
	await cm_is_listening "$1"
}

# run_cm_client REGEX COMMAND...
run_cm_client() {
	expect_status 0 ${client_netns:+ip netns exec "$client_netns"} "${@:2}"
	expect_match "$output" "$1"
}

# ping_peer ADDRESS [LISTEN]: rping sends, reads and writes, and compares what comes back.
ping_peer() {
	start_cm_server "$RDMA_PEER_NETNS" rping -s -a "${2-$1}" -C 5 -V
	run_cm_client rdma-ping-4 rping -c -a "$1" -C 5 -V -v
	wait_for_server
}

# call_cm_load disconnect|die ADDRESS COUNT: the client of cm-load, whose times go to the log
call_cm_load() {
	expect_status "$([[ $1 == die ]] && echo 137 || echo 0)" "$build/tests/cm-load" "$@"
	echo "# ${output//$'\n'/, }"
}

# finish_cm_load COUNT: its server was told of the end of each connection, and of no other.
finish_cm_load() {
	wait_for_server
	expect_match "$(<"$server_log")" "accepted $1, ended $1\$"
}

# Of RoCE alone: the port's counters leave out what the netdev sends.
rdma_bytes_sent() {
	echo $((4 * $(<"/sys/class/infiniband/$RDMA_DEV/ports/1/counters/port_xmit_data")))
}

# carries BYTES COMMAND...
carries() {
	local before

	before=$(rdma_bytes_sent)
	"${@:2}"
	(($(rdma_bytes_sent) - before >= $1)) || fail "RDMA carried $(($(rdma_bytes_sent) - before)) of $1 bytes"
}

# rdma_bytes_from NODE
rdma_bytes_from() {
	echo $(($(model_stat "port.$1.0.tx_rdma_bytes") + $(model_stat "port.$1.1.tx_rdma_bytes")))
}

expect_mpi_on_all_cards() {
	local node sent=()

	use_programs applications
	for ((node = 0; node < RDMA_NODES; node++)); do
		sent[node]=$(rdma_bytes_from "$node")
	done
	expect_status 0 mpirun.openmpi -N 1 "$build/tests/collectives"
	for ((node = 0; node < RDMA_NODES; node++)); do
		expect_match "$output" "rank $node of $RDMA_NODES on node$node: 0 wrong"
		(($(rdma_bytes_from "$node") - sent[node] > 1 << 20))
	done
}
