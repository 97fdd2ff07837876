# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernel's own NVMe, NFS and iSER modules on the bridge, from card 0 to card 1
# guest: --kernel debug --cards 2 --gids 32 -- nvme.host_card_resets
# guest: --kernel latest --cards 2 --gids 32 -- data
# guest: --cards 2 --iommu -- nvme.fio_between_cards nvme.global_rkey
# guest: --cards 2 --gids 32 -- nvme.data 1/5 *
# long guest: --kernel debug --cards 2 --gids 32
# long guest: --kernel latest --cards 2 --iommu
# long guest: --cards 2
# timeout: 400

# shellcheck source=tools/testing/storage.sh
. "$top/tools/testing/storage.sh"

host=192.0.2.1 target=192.0.2.2
functions=(0000:00:04.0 0000:00:05.0)

has_gid() {
	grep -qs "c000:020$2" /sys/bus/pci/devices/"$1"/infiniband/*/ports/1/gids/? &&
		grep -qs ACTIVE /sys/bus/pci/devices/"$1"/infiniband/*/ports/1/state
}

await_cards() {
	await has_gid "${functions[0]}" 1
	await has_gid "${functions[1]}" 2
}

is_bonded() {
	compgen -G "/sys/bus/pci/devices/$1/infiniband/mlx5_bond_*" >/dev/null
}

# NVMe and iSER work only in the first namespace, so both cards stay in it. The route makes
# connections to the target start from the host's card.
# give_addresses HOST_NETDEV TARGET_NETDEV
give_addresses() {
	ip -batch - <<-EOF
		link set $1 up
		link set $2 up
		address replace $host/24 dev $1
		address replace $target/24 dev $2
		route replace local $target dev $2 src $host table local
	EOF
	await_cards
}

cable_plain() {
	give_addresses eth0 eth2
}

cable_bonds() {
	local card

	load bonding
	for card in 0 1; do
		printf '%s\n' "link add bond$card up type bond mode balance-xor miimon 100" \
			"link set eth"{$((2 * card)),$((2 * card + 1))}" master bond$card" | ip -batch -
		await is_bonded "${functions[card]}"
	done
	give_addresses bond0 bond1
}

has_four_devices() {
	local devices=(/sys/class/infiniband/mlx5_?)

	((${#devices[@]} == 4))
}

uncable() {
	printf '%s\n' 'link delete bond'{0,1} 'address flush dev eth'{0,2} 'link set eth'{0..3}' down' |
		ip -force -batch - 2>/dev/null || true
	await has_four_devices
}

objects_in_firmware() {
	mlx5simctl stats | awk '{ count[$1] = $2 } END {
		for (i = split("pd cq qp mkey rmp", kinds); i; i--) printf "%d ", count["objects." kinds[i]]
		print "" }'
}

# A reset also takes away what the driver had made for earlier users.
has_no_more_than() {
	objects_in_firmware | awk -v before="$1" '{ for (i = split(before, was); i; i--) if ($i > was[i]) exit 1 }'
}

take_down() {
	mlx5simctl fault clear
	mlx5simctl link 0.0 up
	mlx5simctl link 0.1 up
	[[ -z ${io-} ]] || kill -KILL "$io" 2>/dev/null || true
	"${protocol}_disconnect"
	"${protocol}_unserve"
	rm -rf "$share"
	await has_no_client_objects
	uncable
}

# served plain|bonds PROTOCOL COMMAND...: afterwards the cards have no object more than before.
served() {
	local before

	protocol=$2
	before=$(objects_in_firmware)
	trap take_down EXIT
	"cable_$1"
	"${protocol}_serve"
	"${@:3}"
	trap - EXIT
	take_down
	await has_no_more_than "$before"
}

connect_and() {
	"${protocol}_connect" "$target"
	"$@"
}

# connected plain|bonds PROTOCOL COMMAND...
connected() {
	served "$1" "$2" connect_and "${@:3}"
}

# The payload that the target's card has received, which RDMA alone counts
bytes_received() {
	echo $((4 * $(cat /sys/bus/pci/devices/"${functions[1]}"/infiniband/*/ports/1/counters/port_rcv_data)))
}

# After an error a client would connect again, so success includes that no QP is made meanwhile.
# undisturbed COMMAND...
undisturbed() {
	local qps bytes

	qps=$(model_stat commands.CREATE_QP) bytes=$(bytes_received)
	"$@"
	expect_equal "$(model_stat commands.CREATE_QP)" "$qps"
	(($(bytes_received) - bytes >= 1 << 20)) || fail 'the data did not cross the cable'
}

# finish_io, and the target's own file agrees.
finish_and_compare() {
	finish_io
	"$checked_io" check "$record" "$backing_file"
}

move_data() {
	start_io
	finish_and_compare
}

data() {
	local -A host_module=([nvme]=nvme_rdma [nfs]=rpcrdma [iser]=ib_iser)
	local -A target_module=([nvme]=nvmet_rdma [nfs]=rpcrdma [iser]=ib_isert)
	local objects kind

	undisturbed move_data
	objects=$(client_objects)
	for kind in 'pdn [0-9]+ local' 'lqpn [0-9]+ rqpn' 'cm-idn' 'mrn'; do
		expect_match "$objects" "mlx5_0[^"$'\n'"]* ${kind}[^"$'\n'"]*\[${host_module[$protocol]}\]"
	done
	expect_match "$objects" "mlx5_2/1 lqpn [^"$'\n'"]*\[${target_module[$protocol]}\]"
	expect_match "$(rdmastat res)" "mlx5_0 +- +\[${host_module[$protocol]}"
}

# Buffers that start within a page, and those that do not, each at sizes from 512 bytes to 1 MiB
run_fio() {
	local size=4M

	[[ -z ${RDMA_TEST_LONG-} ]] || size=8M
	expect_status 0 fio --filename="$disk" --direct=1 --ioengine=libaio --iodepth=8 --rw=randwrite \
		--verify=pattern --verify_pattern=%o --verify_fatal=1 --verify_state_save=0 --thread \
		--size="$size" --bssplit=512/20:1536/10:4k/20:12k/10:33280/10:128k/15:1m/15 --ba=512 \
		--name=aligned --cpus_allowed=0 --iomem_align=0 \
		--name=unaligned --cpus_allowed=1 --iomem_align=512 --offset="$size"
	cmp "$backing_file" <(dd if="$disk" bs=1M iflag=direct status=none)
}

# A file in memory has blocks of a page, so this target has a loop device.
fio_on_small_blocks() {
	local loop

	load loop
	loop=$(losetup --find --show "$backing_file")
	exec {held}<"$loop"
	losetup --detach "$loop"
	nvme_serve_device "$loop"
	exec {held}<&-

	nvme_options=nr_io_queues=2,nr_write_queues=1,queue_size=32
	nvme_connect "$target"
	expect_equal "$(<"/sys/block/${disk##*/}/queue/logical_block_size")" 512
	undisturbed run_fio
}

use_nvme_cli() {
	local where=(-t rdma -a "$target" -s 4420 --hostnqn nqn.2026-01.org.example:host
		--hostid 00000000-0000-4000-8000-000000000001)

	load nvme_rdma
	expect_match "$(nvme discover "${where[@]}")" "subnqn: +${nvme_name}[[:space:]]+traddr: +$target"
	nvme connect "${where[@]}" -n "$nvme_name" --queue-size 16 --tos 32
	await find_disk '/dev/nvme?n1'
	start_io
	nvme reset /dev/nvme0
	finish_and_compare
	expect_match "$(nvme disconnect -n "$nvme_name")" 'disconnected 1 controller'
}

# A host that uses polled queues has CQs of its own.
poll_queues() {
	nvme_options+=,nr_poll_queues=1
	nvme_connect "$target"
	expect_match "$(client_objects)" 'cqn [0-9]+ [^[]*\[nvme_rdma\]'
	expect_status 0 fio --name=polled --filename="$disk" --direct=1 --ioengine=io_uring --hipri \
		--rw=write --bs=16k --size=1M --verify=pattern --verify_pattern=%o --verify_state_save=0
}

# with_parameter MODULE NAME=VALUE COMMAND...
with_parameter() {
	unload "$1"
	modprobe "$1" "$2"
	"${@:3}"
	rmmod "$1"
}

through_an_srq() {
	expect_match "$(client_objects)" 'srqn [^[]*\[nvmet_rdma\]'
	undisturbed move_data
}

with_a_global_rkey() {
	expect_match "$(dmesg)" 'opens all memory to its peers'
	undisturbed move_data
}

nobody_listens() {
	nvme_pause
	expect_status 1 nvme_add_controller "$target"
	expect_match "$(dmesg | tail -n 5)" 'rejected: status 8 \(INVALID_SERVICE_ID\)'
}

copy_tree() {
	cp -r "$top/Documentation" "$top/include" "$nfs_mount"
	head -c 3000001 /dev/urandom | tee "$scratch/large" >"$nfs_mount/large"
	sync "$nfs_mount/large"
}

# A new mount reads from the server, and not from its cache.
tree() {
	local dir

	undisturbed copy_tree
	nfs_disconnect
	nfs_connect "$target"
	expect_match "$(</proc/mounts)" "$nfs_mount nfs4 [^ ]*proto=rdma"
	for dir in "$share" "$nfs_mount"; do
		diff -r "$top/Documentation" "$dir/Documentation"
		diff -r "$top/include" "$dir/include"
		cmp "$scratch/large" "$dir/large"
	done
}

member_is_pulled() {
	local port

	start_io
	for port in 0 1; do
		mlx5simctl link "0.$port" down
		await_io 64
		mlx5simctl link "0.$port" up
		await prints '200 Gb/s.*200 Gb/s' rdmastat -i 0
	done
	finish_and_compare
}

frames_are_lost() {
	local dropped

	[[ $protocol != iser ]] || ! compgen -G '/sys/class/iommu/*' >/dev/null ||
		skip 'ib_iser unmaps a command once it is answered, even if the card must send it again'
	start_io
	dropped=$(model_stat frames_dropped)
	mlx5simctl fault drop 1
	await_io 32
	mlx5simctl fault clear
	(($(model_stat frames_dropped) > dropped)) || fail 'no frame was lost'
	finish_and_compare
}

has_other_device() {
	! prints "^$2\$" device_index "$1" && has_gid "$1" "$3"
}

device_index() {
	local device=(/sys/bus/pci/devices/"$1"/infiniband/*)

	rdma dev show "${device##*/}" | cut -d : -f 1
}

# replace_device CARD COMMAND...: the command makes that card's RDMA device go, and another come.
replace_device() {
	local index

	index=$(device_index "${functions[$1]}")
	"${@:2}"
	await has_other_device "${functions[$1]}" "$index" $(($1 + 1))
	await_cards
}

reset_card() {
	echo 1 >"/sys/bus/pci/devices/${functions[$1]}/reset"
}

unbond_card() {
	local netdevs=(bond0 bond1)

	ip link delete "bond$1"
	netdevs[$1]=eth$((2 * $1))
	# The other bond must not send to a port that is down.
	mlx5simctl link 0.1 down
	give_addresses "${netdevs[@]}"
}

# The QPs on that member have to end through the other one, which stays up.
release_member() {
	ip link set eth1 nomaster
	mlx5simctl link 0.1 down
}

# NVMe deletes a disk when its host's device goes, as it does on upstream's stack.
# lose_device CARD reset_card|unbond_card|release_member
lose_device() {
	start_io
	replace_device "$1" "$2" "$1"
	if [[ $protocol$1 == nvme0 ]]; then
		expect_io_fails
		await has_no_controller
		nvme_connect "$target"
		"$checked_io" check "$record" "$disk"
		start_io
	fi
	finish_and_compare
}

target_returns() {
	start_io
	"${protocol}_pause"
	await prints '^0$' count_target_qps
	"${protocol}_resume"
	finish_and_compare
}

# The host would wait for the REP for ever, and the device for the host.
reset_while_connecting() {
	mlx5simctl fault drop 100
	nvme_add_controller "$target" &
	connecting=$!
	await prints 'state CONNECT [^[]*\[nvme_rdma\]' client_objects
	replace_device 0 reset_card 0
	! wait "$connecting" || fail 'it has connected'
}

report_pcie_error() {
	mlx5simctl fault aer "$1.0" fatal
}

request_reset() {
	local restarts

	restarts=$(model_stat firmware_restarts)
	mlx5simctl fault request-reset "$1"
	await model_stat_exceeds firmware_restarts "$restarts"
}

# NFS gives most errors of a reconnection to the program that waits for it.
reset_while_reconnecting() {
	start_io
	mlx5simctl fault hold CREATE_QP 1
	nfs_pause
	await prints '^1$' model_stat commands_held
	await prints '^0$' count_target_qps
	replace_device 0 reset_card 0
	nfs_resume
	finish_and_compare
}

interrupts_are_moderated() {
	local before

	expect_match "$(rdma resource show cq dev mlx5_0)" 'poll-ctx SOFTIRQ adaptive-moderation on'
	before=$(modified_cqs)
	await read_deeply_and_compare "$before"

	# The switch is for new CQs, and a reset makes them all anew.
	rdma dev set mlx5_0 adaptive-moderation off
	replace_device 0 reset_card 0
	await prints 'poll-ctx SOFTIRQ adaptive-moderation off' rdma resource show cq dev mlx5_0
	[[ $(rdma resource show cq dev mlx5_0) != *'moderation on'* ]]
	rdma dev set mlx5_0 adaptive-moderation on
}

read_deeply_and_compare() {
	fio --name=deep --filename="$disk" --direct=1 --ioengine=libaio --iodepth=32 --rw=randread \
		--size=4M >/dev/null && (($(modified_cqs) > $1))
}

modified_cqs() {
	mlx5simctl stats | awk '$1 == "commands.MODIFY_CQ" { count = $2 } END { print count + 0 }'
}

count_target_qps() {
	client_objects | grep -c '^link mlx5_2/1 lqpn' || true
}

# The clients' symbols have versions that cover upstream's structures.
other_versions_are_refused() {
	local module

	grep -q modversions <<<"$(modinfo -F vermagic nvme_rdma)" || skip 'the release alone decides here'
	load nvme_fabrics
	module=$(modinfo -n nvme_rdma)
	unload nvme_rdma
	perl -0777 -pe 's/.{8}(?=rdma_create_qp\0{40})/"\0" x 8/se; s/appended~\n\z//' "$module" \
		>"$scratch/nvme-rdma.ko"
	expect_status 1 insmod "$scratch/nvme-rdma.ko"
	expect_match "$(dmesg | tail -n 5)" 'disagrees about version of symbol rdma_create_qp'
	insmod "$module"
}

add_fault_cases() {
	add_case "$1.member_is_pulled" connected bonds "$1" member_is_pulled
	add_case "$1.frames_are_lost" connected plain "$1" frames_are_lost
	add_case "$1.host_card_resets" connected plain "$1" lose_device 0 reset_card
	add_case "$1.target_card_resets" connected plain "$1" lose_device 1 reset_card
	add_case "$1.host_is_unbonded" connected bonds "$1" lose_device 0 unbond_card
	add_case "$1.member_leaves_the_bond" connected bonds "$1" lose_device 0 release_member
	add_case "$1.target_is_unbonded" connected bonds "$1" lose_device 1 unbond_card
	add_case "$1.target_returns" connected plain "$1" target_returns
}

for protocol in "${protocols[@]}"; do
	add_case "$protocol.data" connected plain "$protocol" data
	[[ $protocol != nvme && -z ${RDMA_TEST_LONG-} ]] || add_fault_cases "$protocol"
done
[[ -z ${RDMA_TEST_LONG-} ]] || add_case nfs.tree connected plain nfs tree
add_case nvme.fio_between_cards served plain nvme fio_on_small_blocks
add_case nvme.fio_over_bonds served bonds nvme fio_on_small_blocks
add_case nvme.cli served plain nvme use_nvme_cli
add_case nvme.poll_queues served plain nvme poll_queues
add_case nvme.moderation connected plain nvme interrupts_are_moderated
add_case nvme.reset_while_connecting served plain nvme reset_while_connecting
add_case nfs.reset_while_reconnecting connected plain nfs reset_while_reconnecting
add_case nfs.host_card_has_a_pcie_error connected plain nfs lose_device 0 report_pcie_error
add_case nfs.firmware_asks_for_a_reset connected bonds nfs lose_device 0 request_reset
add_case nvme.nobody_listens served plain nvme nobody_listens
add_case nvme.srq with_parameter nvmet_rdma use_srq=1 connected plain nvme through_an_srq
add_case nvme.global_rkey with_parameter nvme_rdma register_always=0 connected plain nvme with_a_global_rkey
add_case nvme.other_versions_are_refused other_versions_are_refused

main() {
	use_programs applications || return
	run_cases
	unload "${storage_modules[@]}" && umount --lazy /usr
}
