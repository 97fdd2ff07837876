# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Thousands of connections come and go, in the long run also with Debian's stack in a second guest
# timeout: 1500

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

declare -A address=([ours]=192.0.2.1 [stock]=192.0.2.2)

# between_cards disconnect|die COUNT LOSS
between_cards() {
	start_cm_server "$RDMA_PEER_NETNS" "$build/tests/cm-load" serve "$RDMA_PEER_ADDR" "$2"
	mlx5simctl fault drop "$3"
	call_cm_load "$1" "$RDMA_PEER_ADDR" "$2"
	finish_cm_load "$2"
	mlx5simctl fault clear
}

# between_guests NAME CLIENT disconnect|die COUNT LOSS: both guests go through the cases in step.
between_guests() {
	[[ $side != ours ]] || mlx5simctl fault drop "$5"
	if [[ $side == "$2" ]]; then
		await test -e "$scratch/$1.ready"
		call_cm_load "$3" "${address[$([[ $side == ours ]] && echo stock || echo ours)]}" "$4"
		: >"$scratch/$1.called"
		until [[ -e $scratch/$1.served ]]; do sleep 0.2; done
	else
		start_cm_server '' "$build/tests/cm-load" serve "${address[$side]}" "$4"
		: >"$scratch/$1.ready"
		finish_cm_load "$4"
		: >"$scratch/$1.served"
		until [[ -e $scratch/$1.called ]]; do sleep 0.2; done
	fi
}

add_card_cases() {
	if [[ -z ${RDMA_TEST_LONG-} ]]; then
		add_case few_connections between_cards disconnect 300 0
		add_case killed_client_with_few between_cards die 300 0
		return
	fi
	add_case 1000_connections between_cards disconnect 1000 0
	add_case 10000_connections between_cards disconnect 10000 0
	add_case 10000_connections_with_loss between_cards disconnect 10000 5
	add_case killed_client between_cards die 10000 0
	add_case killed_client_with_loss between_cards die 10000 5
}

# Upstream sends the DREQ of a killed client only once, so that case has no loss.
add_guest_cases() {
	local name client how count loss

	while read -r name client how count loss; do
		add_case "$name" between_guests "$name" "$client" "$how" "$count" "$loss"
	done <<-EOF
		10000_to_stock ours disconnect 10000 0
		10000_from_stock stock disconnect 10000 0
		10000_to_stock_with_loss ours disconnect 10000 5
		10000_from_stock_with_loss stock disconnect 10000 5
		killed_client_of_stock_with_loss ours die 10000 5
	EOF
}

run_on_cards() {
	add_card_cases
	run_cases
}

run_side() {
	side=$1
	[[ $side == ours ]] || become_second_guest "${address[stock]}"
	: >"$scratch/$side.up"
	await test -e "$scratch/stock.up" -a -e "$scratch/ours.up"
	add_guest_cases
	run_cases
}

stock_was_content() {
	if ((stock_status != 0)) || grep -q '^not ok' "$scratch/stock.log"; then
		fail "$(<"$scratch/stock.log")"
	fi
	grep '^# ' "$scratch/stock.log" || true
}

list_cases() {
	add_card_cases
	if [[ ${RDMA_TEST_LONG-} ]]; then
		add_guest_cases
		add_case stock_was_content stock_was_content
	fi
	shell_cases
}

main() {
	local cable=0.0=socket:$scratch/cable stock stock_status=0

	in_guest --cards 2 --net plain -- run_on_cards || return
	[[ ${RDMA_TEST_LONG-} ]] || return 0

	in_guest --net plain --drivers stock --cable "$cable" -- run_side stock >"$scratch/stock.log" 2>&1 &
	stock=$!
	await test -S "$scratch/cable"
	in_guest --net plain --cable "$cable" -- run_side ours || {
		kill "$stock"
		return 1
	}
	wait "$stock" || stock_status=$?
	add_case stock_was_content stock_was_content
	run_cases
}
