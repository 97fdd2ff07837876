# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each generation of card bonds and carries traffic, under our modules and Debian's
# timeout: 400

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

pf=0000:00:04.0

# NAME DEVICE_ID GBPS: what a port starts with
generations=('cx4 1013 100' 'cx4lx 1015 25' 'cx5 1017 100' 'cx6 101b 100' 'cx6dx 101d 100'
	'cx6lx 101f 25' 'cx7 1021 100' 'cx8 1023 100')
# The oldest. The newest has four ports below, and the compare suite has two more.
sample=' cx4lx.ours '

has_speed() {
	await prints ": $1 Gb/s" speed-watch -1 "$RDMA_DEV"
}

speed_follows_the_members() {
	expect_match "$(ethtool eth0)" "Supported link modes:[^:]* ${1}000base.*Speed: ${1}000Mb/s"
	has_speed $((2 * $1))
	mlx5simctl speed 0.1 10
	has_speed $(($1 + 10))
	mlx5simctl link 0.0 down
	has_speed 10
	ping_peer "$RDMA_PEER_ADDR"
}

# A card has subfunctions from the ConnectX-5 on, and says how many in one of two ways.
subfunction_works_or_is_refused() {
	local add=(devlink port add "pci/$pf" flavour pcisf pfnum 0 sfnum 1)

	devlink dev eswitch set "pci/$pf" mode switchdev
	if [[ $1 == cx4* ]]; then
		expect_status 1 "${add[@]}"
		expect_match "$output" 'room for 0 subfunctions'
		return
	fi
	"${add[@]}"
	devlink port function set "pci/$pf/32768" state active
	compgen -G '/sys/bus/auxiliary/devices/mlx5_core.sf.*/infiniband/*'
}

# bonds_and_pings NAME DEVICE_ID GBPS DRIVERS
bonds_and_pings() {
	expect_equal "$(<"/sys/bus/pci/devices/$pf/device") $RDMA_DEV" "0x$2 mlx5_bond_0"
	ping_peer "$RDMA_PEER_ADDR"
	expect_status 0 harmless-selftests "$RDMA_DEV"
	[[ $output != *SKIP* ]] || fail "$output"
	if [[ $4 == ours ]]; then
		speed_follows_the_members "$3"
		subfunction_works_or_is_refused "$1"
	fi
	expect_equal "$(model_stat refused)" 0
}

sent_packets() {
	ethtool -S "$1" | awk '$1 == "tx_packets_phy:" { print $2 }'
}

# qps_use NETDEV...: with so many QPs, a hash leaves a port idle once in millions of runs.
qps_use() {
	local netdev
	local -A before

	for netdev; do
		before[$netdev]=$(sent_packets "$netdev")
	done
	exchange 44 ibv_srq_pingpong -q 64 -r 128 -n 128 -s 65536
	for netdev; do
		(($(sent_packets "$netdev") >= before[$netdev] + 64)) || fail "$netdev stayed idle"
	done
}

# four_ports_bond DRIVERS
four_ports_bond() {
	local iterations=128

	expect_equal "$RDMA_DEV" mlx5_bond_0
	qps_use eth{0..3}
	[[ $1 == stock ]] || has_speed 400
	mlx5simctl link 0.1 down
	[[ $1 == stock ]] || has_speed 300
	await prints down cat /sys/class/net/eth1/bonding_slave/mii_status
	qps_use eth0 eth2 eth3
	ip link set eth3 nomaster
	await test -e "/sys/bus/pci/devices/${pf%0}3/infiniband"
	expect_equal "$(model_stat refused)" 0
}

# rebond POLICY [COMMAND SKIP]: with that command refused
rebond() {
	ip link set eth1 nomaster
	await test -e "/sys/bus/pci/devices/${pf%0}1/infiniband"
	ip link set bond0 type bond xmit_hash_policy "$1"
	[[ -z ${2-} ]] || mlx5simctl fault refuse "$2" 1 "$3"
	ip link set eth1 down
	ip link set eth1 master bond0
}

two_ports_hash_if_the_bond_does() {
	local iterations=128 objects refusal

	objects=$(settled_objects)
	for refusal in 'CREATE_GENERAL_OBJECT 2' 'CREATE_LAG 0'; do
		dmesg --clear
		rebond layer3+4 "${refusal% *}" "${refusal#* }"
		await prints 'cannot join the ports in a LAG' dmesg
	done
	rebond layer3+4
	await is_ready mlx5_bond_0 "$RDMA_GID"
	# The definers of the two LAGs that were refused, and of this one
	expect_equal "$(model_stat commands.DESTROY_GENERAL_OBJECT)" $((2 + 3))
	expect_equal "$(model_stat commands.CREATE_GENERAL_OBJECT)" $((3 + 3 + 3))
	qps_use eth0 eth1
	rebond layer2
	await is_ready mlx5_bond_0 "$RDMA_GID"
	await prints "^$objects\$" settled_objects
}

# run_suites NAME GBPS: the selftests of speeds are written for ports of 100G.
run_suites() {
	local chosen=(selftests:{traffic,reliability,card_counters} counters bond-traffic)

	(($2 != 100)) || chosen+=(selftests:bond_speed)
	RDMA_TEST_LONG='' RDMA_TEST_GUEST="--kernel distro --card $1" RDMA_TEST_LOG=$scratch/$1.log \
		"$top/tools/testing/run" "${chosen[@]}"
}

for generation in "${generations[@]}"; do
	read -r name id gbps <<<"$generation"
	for drivers in ours stock; do
		[[ ${RDMA_TEST_LONG-} || $sample == *" $name.$drivers "* ]] || continue
		add_case "$name.$drivers" in_guest --card "$name" --cards 2 --gids 32 --net xor \
			--drivers "$drivers" -- bonds_and_pings "$name" "$id" "$gbps" "$drivers"
	done
	[[ -z ${RDMA_TEST_LONG-} ]] || add_case "$name.suites" run_suites "$name" "$gbps"
done
add_case four-ports.ours in_guest --card cx8 --ports 4 --cards 2 --gids 32 --net xor -- four_ports_bond ours
if [[ ${RDMA_TEST_LONG-} ]]; then
	add_case four-ports.stock in_guest --card cx8 --ports 4 --cards 2 --gids 32 --net xor \
		--drivers stock -- four_ports_bond stock
	add_case hash.ours in_guest --card cx7 --cards 2 --gids 32 --net xor -- two_ports_hash_if_the_bond_does
fi
