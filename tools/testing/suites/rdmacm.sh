# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# librdmacm's programs and infiniband-diags, on a plain port and on a bond with VFs
# guest: --cards 2 --net plain
# guest: --cards 2 --vfs 2 --net xor

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

# serve_and_call REGEX SERVER... -- CLIENT...
serve_and_call() {
	local split=2

	while [[ ${!split} != -- ]]; do
		split=$((split + 1))
	done
	start_cm_server "$RDMA_PEER_NETNS" "${@:2:split-2}"
	run_cm_client "$1" "${@:split+1}"
	wait_for_server
}

test_rping() {
	ping_peer "$RDMA_PEER_ADDR"
}

test_rping_with_rdma_core_65() {
	use_rdma_core 65
	ping_peer "$RDMA_PEER_ADDR" 0.0.0.0
}

test_rping_on_one_card() {
	on_one_card ping_peer "$RDMA_ADDR"
}

test_rping_from_a_vf() {
	[[ ${RDMA_VF_DEV-} ]] || skip 'this guest has no VFs'
	on_vf ping_peer "$RDMA_PEER_ADDR"
}

test_rping_over_ipv6() {
	ip address add 2001:db8::1/64 dev "$RDMA_NETDEV" nodad
	on-peer ip address add 2001:db8::2/64 dev "$RDMA_PEER_NETDEV" nodad
	await prints 2001:0db8 grep -rs . "/sys/class/infiniband/$RDMA_DEV/ports/1/gids"
	await prints 2001:0db8 on-peer grep -rs . "/sys/class/infiniband/$RDMA_PEER_DEV/ports/1/gids"
	ping_peer 2001:db8::2 ::
	ip address del 2001:db8::1/64 dev "$RDMA_NETDEV"
	on-peer ip address del 2001:db8::2/64 dev "$RDMA_PEER_NETDEV"
}

test_ucmatose() {
	local options=(-c 4 -t 32 -m)

	serve_and_call 'return status 0' ucmatose "${options[@]}" -- ucmatose "${options[@]}" -s "$RDMA_PEER_ADDR"
}

test_udaddy() {
	serve_and_call 'return status 0' udaddy -- udaddy -s "$RDMA_PEER_ADDR"
}

test_rdma_server_and_client() {
	serve_and_call 'end 0' rdma_server -- rdma_client -s "$RDMA_PEER_ADDR"
}

test_ib_write_bw() {
	local command=(ib_write_bw -R -F -n "$iterations" -s 4096)

	serve_and_call " 4096 +$iterations " "${command[@]}" -d "$RDMA_PEER_DEV" -- \
		"${command[@]}" -d "$RDMA_DEV" "$RDMA_PEER_ADDR"
}

test_mckey() {
	local receiver

	on-peer stdbuf -oL mckey -m 239.1.2.3 -b "$RDMA_PEER_ADDR" >"$scratch/mckey" &
	receiver=$!
	await prints 'receiving data' cat "$scratch/mckey"
	expect_match "$(on-peer ip maddress show dev "$RDMA_PEER_NETDEV")" 239.1.2.3
	run_cm_client 'return status 0' mckey -m 239.1.2.3 -b "$RDMA_ADDR" -s
	wait "$receiver"
}

test_ids_appear_in_rdma_res() {
	start_cm_server '' rping -s -a "$RDMA_ADDR" -p 7000
	expect_match "$(rdma resource show cm_id)" \
		"^link $RDMA_DEV/1 cm-idn [0-9]+ qp-type RC state LISTEN ps TCP pid $server comm rping src-addr $RDMA_ADDR:7000"
	expect_match "$(rdma resource show "$RDMA_DEV")" 'cm_id 1'
	expect_equal "$(on-peer rdma resource show cm_id)" ''
	kill "$server"
	await prints '^$' rdma resource show cm_id
}

test_qp_1_appears_in_rdma_res() {
	expect_match "$(rdma resource show qp link "$RDMA_DEV/1")" \
		"link $RDMA_DEV/1 lqpn 1 type GSI state RTS sq-psn [0-9]+ pdn [0-9]+ comm \[ib_core\]"
}

test_sample_module_talks_with_rping() {
	local parameters=/sys/module/rdma_ping/parameters

	modprobe rdma_ping rounds=3 size=5000
	start_cm_server "$RDMA_PEER_NETNS" rping -s -a "$RDMA_PEER_ADDR" -S 5000
	echo "$RDMA_PEER_ADDR" >"$parameters/connect"
	wait_for_server
	on-peer tee "$parameters/listen" <<<"$RDMA_PEER_ADDR"
	run_cm_client rdma-ping-2 rping -c -a "$RDMA_PEER_ADDR" -C 3 -S 5000 -V -v
	rmmod rdma_ping
}

test_cm_counts_its_messages_by_kind() {
	local port=/sys/class/infiniband/$RDMA_DEV/ports/1 requests replies

	requests=$(<"$port/cm_tx_msgs/req") replies=$(<"$port/cm_rx_msgs/rep")
	ping_peer "$RDMA_PEER_ADDR"
	(($(<"$port/cm_tx_msgs/req") > requests && $(<"$port/cm_rx_msgs/rep") > replies))
	expect_equal "$(<"$port/cm_rx_duplicates/sidr_rep")" 0
}

test_ibstat_and_ibstatus_agree_with_sysfs() {
	local dir=/sys/class/infiniband/$RDMA_DEV guid rate stat status file

	guid=$(<"$dir/node_guid") rate=$(<"$dir/ports/1/rate")
	stat=$(ibstat "$RDMA_DEV") status=$(ibstatus "$RDMA_DEV:1")
	expect_match "$stat" "CA type: $(<"$dir/hca_type").*Firmware version: $(<"$dir/fw_ver").*Node GUID: 0x${guid//:/}"
	expect_match "$stat" "Port 1:[[:space:]]+State: Active[[:space:]]+Physical state: LinkUp[[:space:]]+Rate: ${rate%% *}"$'\n'
	for file in gids/0 state phys_state rate link_layer; do
		[[ $status == *" $(<"$dir/ports/1/$file")"* ]] || fail "$file is not in: $status"
	done
}
