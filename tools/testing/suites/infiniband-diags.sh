# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# infiniband-diags gives the same answers on our modules as on Debian's, and tshark reads the cable
# guest: own -- capture_*
# long guest: own
# timeout: 600

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

case_seconds=300

ask() {
	echo "== $*"
	"$@" 2>&1 || echo "status $?"
}

ask_all() {
	local own=(-C "$RDMA_DEV") peer=$RDMA_PEER_LID attribute records

	ask ibstat
	ask iblinkinfo "${own[@]}"
	ask ibnetdiscover "${own[@]}"
	ask sminfo "${own[@]}"
	ask ibtracert "${own[@]}" "$RDMA_LID" "$peer"
	for attribute in nodeinfo nodedesc portinfo pkeys sl2vl vlarb; do
		ask smpquery "${own[@]}" "$attribute" "$peer" 1
		ask smpquery "${own[@]}" -D "$attribute" 0 1
		ask smpquery "${own[@]}" -D "$attribute" 0,1 1
	done
	for records in NR PR MCMR LR PIR GIR CPI; do
		ask on-peer saquery -C "$RDMA_PEER_DEV" "$records"
	done
	ask saquery "${own[@]}"

	spawn_server on-peer ibping -C "$RDMA_PEER_DEV" -S
	await prints Pong ibping "${own[@]}" -c 1 "$peer"
	ask ibping "${own[@]}" -c 1 "$peer"
	kill "$server"

	ask ibqueryerrors "${own[@]}"
	mlx5simctl counter 0.0 symbol_error 7
	ask ibqueryerrors "${own[@]}"
	ask perfquery "${own[@]}"
	ask perfquery "${own[@]}" -x
	ask on-peer perfquery -C "$RDMA_PEER_DEV" "$RDMA_LID" 1
	ask perfquery "${own[@]}" -R
	ask perfquery "${own[@]}"
	cd "/sys/class/infiniband/$RDMA_DEV" || return
	ask grep . node_{type,desc,guid} ports/1/{state,phys_state,rate,cap_mask,link_layer} \
		ports/1/{lid,lid_mask_count,sm_lid,sm_sl,gids/?,pkeys/*}
	ask ls ports/1/counters
	ask rdma link
	ibv_devinfo -v -d "$RDMA_DEV" | sed -n '/^\tport:/,$p'
	ask model_stat refused
}

# Left out are times, and the counts of traffic, which depend on when OpenSM sweeps.
write_answers() {
	ask_all | sed -E 's/(generated on|activity count|time|min.avg.max =) [^(]*/\1/
		s/(Port(Unicast)?(Xmit|Rcv)(Data|Pkts):\.+)[1-9][0-9]*/\1N/' >"$scratch/$1"
}

# same_answers OPTION...
same_answers() {
	local drivers answers

	for drivers in stock ours; do
		in_guest --link infiniband --net plain --drivers "$drivers" "$@" -- write_answers "$drivers"
	done
	diff -u "$scratch/stock" "$scratch/ours"
	answers=$(<"$scratch/ours")
	expect_equal "$(grep -c 'SymbolErrorCounter:\.*7$' <<<"$answers")" 2
	# Only ibqueryerrors fails, once it has an error to report.
	expect_equal "$(grep '^status' <<<"$answers")" 'status 1'
	expect_match "$answers" 'Pong from node1.*SymbolErrorCounter == 7'
}

add_case same_back_to_back same_answers --cards 2
add_case same_through_the_switch same_answers --cards 4 --switch

test_capture_opens_in_tshark() {
	local capture=$scratch/cable.pcap kind

	in_guest --link infiniband --cards 2 --net plain --pcap "$capture" -- exchange 44 ibv_rc_pingpong
	expect_equal "$(tshark -r "$capture" -Y '_ws.malformed || !infiniband.lrh')" ''
	for kind in 'smpdirected && infiniband.lrh.vl == 15' portinfo.lid 'grh && infiniband.bth.opcode == 2'; do
		[[ $(tshark -r "$capture" -Y "infiniband.$kind") ]] || fail "no packet has $kind"
	done
}
