# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# NVMe, NFS and iSER between our stack and Debian's in a second guest, and writeback to that
# timeout: 600

# shellcheck source=tools/testing/storage.sh
. "$top/tools/testing/storage.sh"

declare -A address=([ours]=192.0.2.1 [stock]=192.0.2.2)
chunk_mib=8 chunks=12 spare_mib=40
disk_size=$((chunk_mib * chunks))M

# connected PROTOCOL COMMAND...
connected() {
	# shellcheck disable=SC2064  # this protocol
	trap "$1_disconnect" EXIT
	"$1_connect" "$peer"
	"${@:2}"
}

move_data() {
	start_io
	await_io 200
	finish_io
}

vm_stat() {
	sed -n "s/^$1 //p" /proc/vmstat
}

fill_memory() {
	local available

	mount --mkdir -t tmpfs -o size=100% ballast /run/ballast
	sync
	echo 3 >/proc/sys/vm/drop_caches
	available=$(awk '$1 == "MemAvailable:" { print int($2 / 1024) }' /proc/meminfo)
	fallocate -l "$((available - spare_mib))M" /run/ballast/file
}

write_chunks() {
	local chunk

	for ((chunk = 0; chunk < chunks; chunk++)); do
		dd if=/dev/shm/random of="$disk" bs=1M skip="$chunk" seek=$((chunk * chunk_mib)) count=$chunk_mib \
			conv=notrunc status=none
		# The dirty pages must wait for a new connection.
		((chunk % 4 != 2)) || "$@"
	done
}

reconnect_nvme() {
	echo 1 >/sys/class/nvme/nvme0/reset_controller
}

# write_back COMMAND...: more than fits in memory goes through the page cache.
write_back() {
	local chunk reclaimed

	head -c $((chunk_mib + chunks))M /dev/urandom >/dev/shm/random
	# The last close of a disk would write it back, and drop its pages.
	exec {held}<"$disk"
	fill_memory
	reclaimed=$(($(vm_stat pgsteal_kswapd) + $(vm_stat pgsteal_direct)))
	write_chunks "$@"
	sync "$disk"
	(($(vm_stat pgsteal_kswapd) + $(vm_stat pgsteal_direct) - reclaimed > 4096)) || fail 'memory was not short'
	umount /run/ballast
	exec {held}<&-

	for ((chunk = 0; chunk < chunks; chunk++)); do
		dd if="$disk" bs=1M skip=$((chunk * chunk_mib)) count=$chunk_mib iflag=direct status=none |
			cmp -n ${chunk_mib}M - /dev/shm/random 0 "${chunk}M"
	done
	rm /dev/shm/random
}

# add_cases SIDE KERNEL
add_cases() {
	local protocol direction=to prefix=''

	[[ $1 == ours ]] || direction=from
	[[ $2 == distro ]] || prefix=$2.
	for protocol in "${protocols[@]}"; do
		add_case "$prefix$protocol.${direction}_stock" connected "$protocol" move_data
	done
	[[ $1 == ours ]] || return 0
	[[ -z ${RDMA_TEST_LONG-} ]] || add_case "${prefix}nvme.writeback" connected nvme write_back reconnect_nvme
	[[ -z ${RDMA_TEST_LONG-} ]] || add_case "${prefix}nfs.writeback" connected nfs write_back true
	[[ -z ${RDMA_TEST_LONG-} ]] || add_case "${prefix}iser.writeback" connected iser write_back true
}

await_file() {
	until [[ -e $scratch/$1 ]]; do
		read -r -t 0.2 -u "$never" || true
	done
}

# run_side SIDE OTHER KERNEL: each guest is a target for the other, and a host of its own cases.
run_side() {
	local protocol

	peer=${address[$2]}
	[[ $1 == ours ]] || become_second_guest "${address[stock]}"
	use_programs applications
	for protocol in "${protocols[@]}"; do
		"${protocol}_serve"
	done
	: >"$scratch/$3.$1.serves"
	await_file "$3.$2.serves"
	add_cases "$1" "$3"
	run_cases
	: >"$scratch/$3.$1.done"
	await_file "$3.$2.done"
}

kernels=(distro)
[[ -z ${RDMA_TEST_LONG-} ]] || kernels+=(debug)

list_cases() {
	local kernel

	for kernel in "${kernels[@]}"; do
		add_cases ours "$kernel"
		add_cases stock "$kernel"
	done
	shell_cases
}

# run_pair KERNEL: that is our side's. A guest that fails must not leave the other waiting.
run_pair() {
	local cable=0.0=socket:$scratch/cable status=0 memory=512M stock ours

	[[ $1 != debug ]] || memory=1G
	in_guest --net plain --drivers stock --cable "$cable" -- run_side stock ours "$1" >"$scratch/stock.log" 2>&1 &
	stock=$!
	await test -S "$scratch/cable"
	in_guest --kernel "$1" --mem "$memory" --net plain --cable "$cable" -- run_side ours stock "$1" &
	ours=$!
	if wait -n "$stock" "$ours"; then
		wait "$stock" && wait "$ours" || status=1
	else
		touch "$scratch/$1".{ours,stock}.{serves,done}
		wait
		status=1
	fi
	cat "$scratch/stock.log"
	return "$status"
}

main() {
	local kernel

	for kernel in "${kernels[@]}"; do
		run_pair "$kernel" || return
	done
}
