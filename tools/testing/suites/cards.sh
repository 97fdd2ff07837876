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
# The oldest and the newest. The compare suite has both drivers on two more.
sample=' cx4lx.ours cx8.ours '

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
