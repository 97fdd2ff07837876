# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# ucx_perftest between card 0 and its peer, over each of UCX's transports.
# shellcheck disable=SC2154  # variables are shared with lib.sh

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

large=(tag_bw ucp_put_bw ucp_get)
small=(tag_lat ucp_put_lat ucp_add ucp_fadd ucp_swap ucp_cswap)

peer_counter() {
	on-peer cat "/sys/class/infiniband/$RDMA_PEER_DEV/ports/1/hw_counters/$1"
}

# peer_counter_exceeds NAME VALUE
peer_counter_exceeds() {
	(($(peer_counter "$1") > $2))
}

# run_ucx TRANSPORTS COUNTER...: the peer's card must count each of these.
run_ucx() {
	local command=(ucx_perftest -p 18515 -n 20 -w 0 -b "$scratch/tests") name
	local -A before

	use_rdma_core 65
	for name in "${large[@]}"; do echo "$name -t $name -s 65536"; done >"$scratch/tests"
	for name in "${small[@]}"; do echo "$name -t $name -s 8"; done >>"$scratch/tests"
	for name in "${@:2}"; do before[$name]=$(peer_counter "$name"); done

	export UCX_TLS=$1
	start_server on-peer env "UCX_NET_DEVICES=$RDMA_PEER_DEV:1" "${command[@]}"
	UCX_NET_DEVICES=$RDMA_DEV:1 carries $((2 * 20 * 65536)) \
		expect_status 0 "${command[@]}" "$RDMA_PEER_ADDR"
	wait_for_server
	[[ $output$(<"$server_log") != *@(ERROR|WARN)* ]] || fail "$output$(<"$server_log")"
	expect_equal "$(grep -cE '^(Final:|[a-z_]+) +20 ' <<<"$output")" $((${#large[@]} + ${#small[@]}))
	for name in "${@:2}"; do await peer_counter_exceeds "$name" "${before[$name]}"; done
}

# With page faults of this card's kind, UCX pins its memory unless the verbs make its QPs.
with_odp() {
	local faults

	faults=$(model_stat page_faults)
	UCX_REG_NONBLOCK_MEM_TYPES=host UCX_IB_MLX5_DEVX_OBJECTS='' run_ucx "$@"
	model_stat_exceeds page_faults "$faults" || fail 'the card met no page fault'
}

# add_ucx_cases PREFIX: UCX connects RC through UD, and over UD it does all by messages.
add_ucx_cases() {
	local one_sided=(rx_{write,read,atomic}_requests)

	add_case "${1}rc_mlx5" run_ucx rc_mlx5,ud_mlx5:aux "${one_sided[@]}"
	add_case "${1}dc_mlx5" run_ucx dc_mlx5 "${one_sided[@]}" rx_dct_connect
	add_case "${1}ud_mlx5" run_ucx ud_mlx5
	add_case "${1}rc_mlx5_odp" with_odp rc_mlx5,ud_mlx5:aux "${one_sided[@]}"
	add_case "${1}dc_mlx5_odp" with_odp dc_mlx5 "${one_sided[@]}" rx_dct_connect
	add_case "${1}ud_mlx5_odp" with_odp ud_mlx5
}
