# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The part of tools/vm/net that is for InfiniBand ports.
# shellcheck disable=SC2154  # variables are shared with that script

# The ports have no netdevs, so a bridge of veth pairs gives the nodes their IP addresses.
lay_management_network() {
	local card

	modprobe -a bridge veth
	{
		echo 'link add mgmt0 up type bridge'
		echo "address add ${subnets[0]}.1/24 dev mgmt0"
		for ((card = 1; card < cards; card++)); do
			echo "netns add card$card"
			echo "link add node$card up master mgmt0 type veth peer name mgmt0 netns card$card"
		done
	} | ip -batch -
	for ((card = 1; card < cards; card++)); do
		printf '%s\n' 'link set lo up' "address add ${subnets[0]}.$((card + 1))/24 dev mgmt0" \
			'link set mgmt0 up' | ip -n "card$card" -batch -
	done
}

# is_first_on_subnet CARD PORT: without the switch, each cable is a subnet of its own.
is_first_on_subnet() {
	if [[ $switch ]]; then
		(($1 == 0 && $2 == 0))
	elif (($1 == cards - 1 && cards % 2)); then
		(($2 % 2 == 0))
	else
		(($1 % 2 == 0))
	fi
}

# start_opensm DEVICE SUBNET: programs tell subnets apart by their prefixes.
start_opensm() {
	local dir=/run/opensm/$1 guid

	read -r guid <"/sys/class/infiniband/$1/node_guid"
	mkdir -p "$dir"
	printf '%s\n' "guid 0x${guid//:/}" "subnet_prefix $(printf 0xfe80%012x "$2")" \
		"log_file $dir/opensm.log" "dump_files_dir $dir" "partition_config_file $dir/partitions.conf" \
		'force_log_flush TRUE' >"$dir/opensm.conf"
	subnet-manager start "$1"
}

# each_ib_port FUNCTION: call it with the card and the port, and with $device set.
each_ib_port() {
	local card port device

	for ((card = 0; card < cards; card++)); do
		for ((port = 0; port < ports; port++)); do
			await "the RDMA device of port $card.$port" find_device $((8 * card + port)) 'mlx5_*'
			"$1" "$card" "$port"
		done
	done
}

await_link() {
	await "$device to have a link" holds "/sys/class/infiniband/$device/ports/1/phys_state" '*: LinkUp'
}

manage_subnet() {
	! is_first_on_subnet "$@" || start_opensm "$device" $((num_subnets++))
}

describe_ib_port() {
	local lid

	await "$device to be ACTIVE" holds "/sys/class/infiniband/$device/ports/1/state" '*: ACTIVE'
	(($2 == 0)) || return 0
	read -r lid <"/sys/class/infiniband/$device/ports/1/lid"
	sides+=("$(printf '%s\n' "DEV=$device" NETDEV=mgmt0 GID=0 "LID=$((lid))" "ADDR=${subnets[0]}.$(($1 + 1))")")
}

set_up_infiniband() {
	local num_subnets=0

	each_ib_port await_link
	each_ib_port manage_subnet
	lay_management_network
	each_ib_port describe_ib_port
}
