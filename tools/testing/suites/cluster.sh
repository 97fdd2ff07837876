# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Nodes on the switch: bonds, bad cables, congestion and MPI
# guest: --cards 4 --gids 32 --switch --net 802.3ad -- bonds_* node_*
# long guest: --cards 4 --switch --net 802.3ad -- bonds_* node_*
# long guest: --cards 4 --switch --net 802.3ad --drivers stock -- bonds_* node_*
# long guest: --cards 3 --switch --net xor -- bonds_*
# long guest: --cards 3 --switch --net active-backup -- bonds_*
# long guest: --cards 8 --switch --net plain --mem 3G -- incast_* mpi_* vlan_*
# long guest: --cards 3 --switch --net plain --mem 3G -- mpirun_* multicast_*
# long guest: --cards 15 --switch --net plain --mem 2G -- ring_*

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

[[ -z ${RDMA_TEST_LONG-} ]] || case_seconds=600

# serve NODE COMMAND...: a server of rdma_cm
serve() {
	spawn_server on-node "$@"
	await cm_is_listening "$( (($1)) && echo "card$1")"
}

# rping_between CLIENT SERVER: ARP comes first, since rping gives that only two tries.
rping_between() {
	on-node "$1" ping -c 1 -w 60 "node$2"
	serve "$2" rping -s -C 5 -S 8192 -V
	on-node "$1" rping -c -a "node$2" -C 5 -S 8192 -V
	wait_for_server
}

ping_around_the_ring() {
	local node

	for ((node = 0; node < RDMA_NODES; node++)); do
		rping_between "$node" $(((node + 1) % RDMA_NODES))
	done
}

test_ring_of_all_nodes() {
	ping_around_the_ring
}

lost_on() {
	mlx5simctl summary | awk -v port="$1" '$1 == port { print $7 }'
}

has_lost_frames() {
	rping_between 0 1
	(($(lost_on 1.0) > 5))
}

# The switch's hash chooses the member, so it may take a few connections to meet the bad one.
test_bonds_reach_each_other_over_a_bad_cable() {
	at_exit 'mlx5simctl impair 1.0 clear'
	mlx5simctl impair 1.0 loss 5% delay 200us
	ping_around_the_ring
	await has_lost_frames
}

test_bonds_outlast_a_member() {
	local port

	for port in 0 1; do
		mlx5simctl link "1.$port" down
		at_exit "mlx5simctl link 1.$port up"
		rping_between 0 1
		mlx5simctl link "1.$port" up
	done
}

describe_node() {
	# shellcheck disable=SC2016  # for that shell
	on-node "$1" sh -c 'cat /proc/sys/kernel/hostname /proc/sys/kernel/random/boot_id; readlink /proc/self/ns/ipc
		ls /dev/shm /sys/class/infiniband; ibv_devinfo -l' | xargs
}

test_node_is_a_machine_of_its_own() {
	local first other

	on-node 2 touch /dev/shm/mine
	read -ra first <<<"$(describe_node 2)"
	read -ra other <<<"$(describe_node 0)"
	expect_match "${first[*]}" '^node2 .* /dev/shm: mine /sys/class/infiniband: mlx5_bond_2 1 HCA found: mlx5_bond_2$'
	expect_match "${other[*]}" '^node0 .* /dev/shm: /sys/class/infiniband: mlx5_bond_0 1 HCA found: mlx5_bond_0$'
	[[ ${first[1]} != "${other[1]}" && ${first[2]} != "${other[2]}" ]]
	expect_equal "$(describe_node ' Node2')" "${first[*]}"
	expect_equal "$(on-node 3 node-shell node2 cat /proc/sys/kernel/random/boot_id)" "${first[1]}"
	expect_match "$(ibv_devinfo -l)" '^4 HCAs'
	expect_status 125 on-node 4 true
	expect_match "$output" "there is no node '4'"
}

test_vlan_reaches_only_the_ports_that_carry_it() {
	local node

	for node in 1 2 3; do
		printf '%s\n' "link add link eth$((2 * node)) name v7 up type vlan id 7" \
			"address add 203.0.113.$node/24 dev v7" | on-node "$node" ip -batch -
	done
	mlx5simctl switch vlans 3.0 5-6,8
	serve 2 rping -s -C 1
	on-node 1 rping -c -a 203.0.113.2 -C 1
	wait_for_server
	expect_status 1 on-node 1 ping -c 1 -W 1 203.0.113.3
	mlx5simctl switch vlans 3.0 all
	on-node 1 ping -c 1 -w 60 203.0.113.3
}

# Of the senders: the sum of some hw_counters
sum_of() {
	local node name sum=0

	for node in {1..7}; do
		for name; do
			sum=$((sum + $(port_file "mlx5_$((2 * node))/hw_counters/$name")))
		done
	done
	echo "$sum"
}

totals() {
	echo "$(model_stat port.0.0.switch_drops)" "$(sum_of packet_seq_err local_ack_timeout_err roce_adp_retrans)" \
		"$(sum_of rp_cnp_handled)" "$(counter eth2 rx_pause_ctrl_phy card1)"
}

# incast on|off: seven nodes send to node 0, with or without ECN. Sets the four counts of totals().
incast() {
	local node programs=() before after

	mlx5simctl switch ecn "$1"
	for node in {0..7}; do
		mlx5simctl speed "$node.0" 1
	done
	read -ra before <<<"$(totals)"
	for node in {1..7}; do
		rails -p $((7000 + node)) &
		programs+=($!)
		await prints ":$((7000 + node)) " rdma resource show cm_id
	done
	for node in {1..7}; do
		on-node "$node" rails -p $((7000 + node)) -m 64 node0 &
		programs+=($!)
	done
	for node in "${programs[@]}"; do
		wait "$node"
	done
	read -ra after <<<"$(totals)"
	drops=$((after[0] - before[0])) retries=$((after[1] - before[1]))
	cnps=$((after[2] - before[2])) pauses=$((after[3] - before[3]))
	echo "# ECN $1: $drops drops, $retries retries, $cnps CNPs, $pauses pauses of node 1" >&2
}

test_incast_drops_less_with_ecn() {
	local drops retries cnps pauses without

	incast off
	((drops > 0 && retries > 0 && cnps == 0 && pauses == 0))
	without=("$drops" "$retries")
	incast on
	((drops < without[0] && retries < without[1] && cnps > 0))
}

test_incast_is_paused_on_a_lossless_priority() {
	local drops retries cnps pauses node

	use_newest_dcb
	for node in {1..7}; do
		on-node "$node" dcb pfc set dev "eth$((2 * node))" prio-pfc 0:on
		at_exit "on-node $node dcb pfc set dev eth$((2 * node)) prio-pfc 0:off"
		on-node "$node" ping -c 1 -w 60 node0
	done
	incast off
	((drops == 0 && pauses > 0))
}

test_mpi_crosses_the_cards() {
	local node

	for node in {0..7}; do
		mlx5simctl speed "$node.0" default
	done
	expect_mpi_on_all_cards
}

test_mpirun_places_ranks_as_the_manual_says() {
	local rank

	use_programs applications
	expect_status 0 mpirun.openmpi "$build/tests/collectives"
	for rank in {0..5}; do
		expect_match "$output" "rank $rank of 6 on node$((rank / 2)): 0 wrong"
	done

	expect_status 0 mpirun.openmpi --host localhost:2 "$build/tests/collectives"
	expect_match "$output" "rank 0 of 2 on $HOSTNAME: 0 wrong"
	expect_match "$output" "rank 1 of 2 on $HOSTNAME: 0 wrong"
}

# A receiver ends only when it has had all of the sender's messages.
test_multicast_reaches_every_member() {
	local node receivers=()

	for node in 1 2; do
		on-node "$node" stdbuf -oL mckey -m 239.1.2.3 -b "node$node" >"$scratch/mckey$node" &
		receivers[node]=$!
		await prints 'receiving data' cat "$scratch/mckey$node"
	done
	expect_status 0 on-node 0 mckey -m 239.1.2.3 -b node0 -s
	for node in 1 2; do
		wait "${receivers[node]}"
	done
}
