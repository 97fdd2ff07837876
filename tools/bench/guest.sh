# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The guest's half of tools/bench/run. A function named part_NAME, in parts/, prints that part's
# samples as "WORK MICROSECONDS COMMANDS". It starts with the modules of $side loaded, and with eth0
# and eth2 up.
# shellcheck disable=SC2034,SC2154  # variables are shared with lib.sh and the parts

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"
# shellcheck source=tools/testing/storage.sh
. "$top/tools/testing/storage.sh"
for file in "$top"/tools/bench/parts/*.sh; do
	# shellcheck source=/dev/null
	. "$file"
done

modules=(nvme_rdma nvmet_rdma rpcrdma rdma_rxe rdma_ucm rdma_cm iw_cm ib_cm mlx5_ib ib_uverbs
	ib_uverbs_support mlx5_fwctl mlx5_dpll mlx5_core ib_core)
functions=4

commands() {
	model_stat commands
}

# timed WORK COMMAND...
timed() {
	local before start elapsed

	before=$(commands) start=${EPOCHREALTIME/./}
	"${@:2}" >/dev/null
	elapsed=$((${EPOCHREALTIME/./} - start))
	echo "$1 $elapsed $(($(commands) - before))"
}

# As await, for a condition that starts no program, and without adding to the time
await_closely() {
	local deadline=$((SECONDS + 300))

	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		read -r -t 0.002 -u "$never" || true
	done
}

# The side's modules, with those that they need
side_modprobe() {
	modprobe -d "$(if [[ $side == stock ]]; then echo "$MLX5_RDMA_CACHE/$kernel"; else echo /; fi)" "$@"
}

# A copy in memory, so that reading files from the host is no part of a load
copy_modules() {
	local dir file

	dir=/dev/shm/$side/lib/modules/$(uname -r)
	[[ ! -e $dir ]] || return 0
	mkdir -p "$dir"
	side_modprobe --show-depends -a mlx5_ib ib_uverbs | while read -r _ file _; do
		if [[ $file == *.xz ]]; then xz -dc "$file"; else cat "$file"; fi \
			>"$dir/$(basename "$file" .xz)"
	done
	depmod -b "/dev/shm/$side" 2>/dev/null
}

load_modules() {
	modprobe -d "/dev/shm/$side" -a mlx5_core ib_uverbs mlx5_ib
	await_closely test -e "/dev/infiniband/uverbs$((functions - 1))"
}

is_active() {
	local state

	{ read -r state <"/sys/class/infiniband/$1/ports/1/state"; } 2>/dev/null && [[ $state == *ACTIVE ]]
}

# An IPv6 address cannot be resolved until the search for a duplicate is over.
has_address() {
	[[ $(ip -6 address show dev "$1" -tentative) ]]
}

# has_gid DEVICE REGEX
has_gid() {
	prints "$2.*RoCE v2" ibv_devinfo -v -d "$1"
}

# Debian's modules go on making memory keys for a while.
is_quiet() {
	local before

	before=$(commands)
	sleep 0.3
	(($(commands) - before < 20))
}

bring_up() {
	ip link set eth0 mtu 4200 up
	ip link set eth2 mtu 4200 up
	await is_active mlx5_0
	await is_active mlx5_2
	await has_address eth0
	await has_address eth2
}

# Load the modules of $side afresh.
reload() {
	unload "${modules[@]}"
	copy_modules
	load_modules
	await is_quiet
	bring_up
}

# with_peer COMMAND...: eth0 is 192.0.2.1, and eth2 is 192.0.2.2 in the namespace "peer".
with_peer() {
	ip netns add peer
	ip link set eth2 netns peer
	printf '%s\n' 'link set lo up' 'address add 192.0.2.2/24 dev eth2' 'link set eth2 up' |
		ip -n peer -batch -
	ip address add 192.0.2.1/24 dev eth0
	await has_gid mlx5_0 192.0.2.1
	await ping -c 1 -W 1 192.0.2.2 >/dev/null
	"$@"
	ip address flush dev eth0 scope global
	ip -n peer link set eth2 netns 1
	ip netns delete peer
	bring_up
}

# Run each line of the input, and say when it is done. "choose SIDE" changes the modules.
serve() {
	local words

	use_programs applications dpdk
	modprobe bonding max_bonds=0
	modprobe 8021q
	# That spares each new netdev a wait of over a second.
	echo 0 | tee /proc/sys/net/ipv6/conf/{all,default}/accept_dad >/dev/null
	kernel=distro
	[[ -e $MLX5_RDMA_CACHE/distro/lib/modules/$(uname -r) ]] || kernel=latest
	set +e
	while read -ra words; do
		[[ ${words-} != choose ]] || side=${words[1]} words=(reload)
		(set -e && "${words[@]}")
		echo "@done $?"
	done
}
