# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The guest's half of tools/bench/run. Each function may print samples.
# shellcheck disable=SC2034,SC2154  # variables are shared with storage.sh

modules=(rdma_rxe mlx5_ib ib_uverbs mlx5_core ib_core)
functions=4

# The same sum as in scale.c
kib_outside_kernel() {
	echo 3 >/proc/sys/vm/drop_caches
	echo 1 >/proc/sys/vm/stat_refresh
	awk '$1 ~ /^(nr_free_pages|nr_zone_(in)?active_(anon|file)|count:)$/ { pages += $2 }
		END { print 4 * pages }' /proc/zoneinfo
}

commands() {
	mlx5simctl stats | sed -n 's/^commands //p'
}

# module_root SIDE: a copy in memory, so that reading files from the host is no part of a load
module_root() {
	local from=/ file

	root=/dev/shm/$1
	[[ ! -e $root ]] || return 0
	[[ $1 == ours ]] || from=$MLX5_RDMA_CACHE/distro
	mkdir -p "$root/lib/modules/$(uname -r)"
	modprobe -d "$from" --show-depends -a mlx5_ib | while read -r _ file _; do
		if [[ $file == *.xz ]]; then xz -dc "$file"; else cat "$file"; fi \
			>"$root/lib/modules/$(uname -r)/$(basename "$file" .xz)"
	done
	depmod -b "$root" 2>/dev/null
}

is_usable() {
	[[ -e /dev/infiniband/uverbs$((functions - 1)) ]]
}

is_active() {
	[[ $(<"/sys/class/infiniband/$1/ports/1/state") == *ACTIVE ]] &&
		grep -qs 'RoCE v2' "/sys/class/infiniband/$1/ports/1/gid_attrs/types/1"
}

# An IPv6 address cannot be resolved until the search for a duplicate is over.
has_address() {
	[[ $(ip -6 address show dev "$1" -tentative) ]]
}

# Debian's modules go on making memory keys for a while.
is_quiet() {
	local before

	before=$(commands)
	sleep 0.3
	(($(commands) - before < 20))
}

# use SIDE: load ours or Debian's modules in place of the others.
use() {
	local root free before start

	unload "${modules[@]}"
	module_root "$1"
	free=$(kib_outside_kernel) before=$(commands) start=${EPOCHREALTIME/./}
	modprobe -d "$root" -a mlx5_core ib_uverbs mlx5_ib
	await is_usable
	echo "load $((${EPOCHREALTIME/./} - start)) $(($(commands) - before))"
	await is_quiet
	echo "device_kib $(((free - $(kib_outside_kernel)) / functions)) -"

	ip link set eth0 mtu 4200 up
	ip link set eth2 mtu 4200 up
	await is_active mlx5_0
	await is_active mlx5_2
	await has_address eth0
	await has_address eth2
}

register() {
	echo 512 >/proc/sys/vm/nr_hugepages
	rdma-bench register mlx5_0
}

# As it comes, but for the GID and a check of the CPU's frequency that a guest fails
perftest() {
	local options=(-s 65536 -x 1 -F)

	start_server ib_write_bw -d mlx5_2 "${options[@]}"
	ib_write_bw -d mlx5_0 "${options[@]}" localhost |
		awk '$1 == 65536 { print "ib_write_bw", 1e6 / 16 / $4, "-" }'
	wait_for_server
}

# It needs Debian's modules. Both queue pairs are on one device, so no frame meets a driver.
soft_roce() {
	modprobe -d "$MLX5_RDMA_CACHE/distro" rdma_rxe
	ip address add 192.0.2.1/24 dev eth0
	rdma link add rxe0 type rxe netdev eth0
	await grep -qs 'RoCE v2' /sys/class/infiniband/rxe0/ports/1/gid_attrs/types/1
	rdma-bench traffic rxe0 rxe0 0
	rdma link delete rxe0
}

# The time for one request, in us, is the inverse of their rate. Each work runs five times.
time_io() {
	local jobs=()

	for _ in {1..5}; do
		jobs+=(--name=nvme_read_1 --rw=randread --bs=4k --iodepth=1
			--name=nvme_read_32 --rw=randread --bs=4k --iodepth=32
			--name=nvme_write --rw=write --bs=128k --iodepth=8)
	done
	fio --filename="$disk" --direct=1 --ioengine=libaio --time_based --runtime=500ms --stonewall \
		--gtod_reduce=1 --norandommap --thread --minimal "${jobs[@]}" |
		awk -F ';' '{ print $3, 1e6 / ($8 + $49), "-" }'
}

time_connection() {
	local before start

	before=$(commands) start=${EPOCHREALTIME/./}
	nvme_add_controller 192.0.2.1
	echo "nvme_connect $((${EPOCHREALTIME/./} - start)) $(($(commands) - before))"
	await find_disk '/dev/nvme?n1'
}

# nvme_part SIDE LATENCY: one card is host and target, since Debian's modules cannot join two in one
# namespace. The disk does nothing, and the host has its default queues.
nvme_part() {
	local from=/ nvme_options=''

	[[ $1 == ours ]] || from=$MLX5_RDMA_CACHE/distro
	modprobe -d "$from" -a null_blk nvme_rdma nvmet_rdma
	ip address add 192.0.2.1/24 dev eth0
	await grep -qs c000:0201 /sys/class/infiniband/mlx5_0/ports/1/gids/{2,3}
	nvme_serve
	nvme_serve_device /dev/nullb0

	for _ in 1 2 3; do
		nvme_disconnect
		await has_no_client_qps
		time_connection
	done
	(($2 > 0)) || time_io

	nvme_disconnect
	nvme_unserve
	ip address flush dev eth0 scope global
	unload nvme_rdma nvmet_rdma rdma_cm iw_cm ib_cm
}

has_no_client_qps() {
	! prints nvme rdma resource show qp
}

# Run each line of the input, and say when it is done.
serve() {
	local words

	while read -ra words; do
		(set -e && "${words[@]}")
		echo "@done $?"
	done
}
