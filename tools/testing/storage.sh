# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The kernel's own storage modules, for the suites and benchmarks that run them. Each of the
# protocols nvme, nfs and iser has these functions:
#
#   PROTOCOL_serve              offer $backing_file, on every address
#   PROTOCOL_pause, _resume     end its connections and stop listening; listen again
#   PROTOCOL_unserve            undo PROTOCOL_serve, or as much of it as was done
#   PROTOCOL_connect ADDRESS    set $disk to a device or file that stands for the peer's
#   PROTOCOL_disconnect         undo that likewise
# shellcheck disable=SC2034,SC2154  # variables are shared with lib.sh and the suites

protocols=(nvme nfs iser)
storage_modules=(nvme_rdma nvmet_rdma rpcrdma ib_iser ib_isert)
configfs=/sys/kernel/config
dma_checker=/sys/kernel/debug/dma-api/num_errors
share=/dev/shm/share
backing_file=$share/disk
disk_size=16M

# Loading takes long under the checkers, so modules stay until a suite ends.
load() {
	local module

	# NVMe's 16-byte receive buffers share cache lines, which the DMA checker takes for an overlap.
	[[ ! -e $dma_checker ]] || echo 0 >"$dma_checker"
	for module; do
		[[ -e /sys/module/$module ]] || modprobe "$module"
	done
}

unload() {
	local module

	for module; do
		[[ ! -e /sys/module/$module ]] || rmmod "$module" || return
	done
}

make_backing_file() {
	load configfs
	mountpoint -q "$configfs" || mount -t configfs configfs "$configfs"
	mkdir -p "$share"
	truncate -s "$disk_size" "$backing_file"
}

# remove_dirs DIR...: those that exist
remove_dirs() {
	local dir

	for dir; do
		[[ ! -e $dir ]] || rmdir "$dir"
	done
}

nvme_name=nqn.2026-01.org.example:disk
nvme_subsystem=$configfs/nvmet/subsystems/$nvme_name
nvme_port=$configfs/nvmet/ports/1
nvme_address=0.0.0.0
nvme_options=nr_io_queues=2,queue_size=16,reconnect_delay=1

nvme_serve() {
	make_backing_file
	load nvmet_rdma
	mkdir "$nvme_subsystem" "$nvme_subsystem/namespaces/1" "$nvme_port"
	echo 1 >"$nvme_subsystem/attr_allow_any_host"
	echo "$backing_file" >"$nvme_subsystem/namespaces/1/device_path"
	echo 1 >"$nvme_subsystem/namespaces/1/buffered_io"
	echo 1 >"$nvme_subsystem/namespaces/1/enable"
	echo rdma >"$nvme_port/addr_trtype"
	echo ipv4 >"$nvme_port/addr_adrfam"
	echo "$nvme_address" >"$nvme_port/addr_traddr"
	echo 4420 >"$nvme_port/addr_trsvcid"
	nvme_resume
}

# nvme_serve_device DEVICE: in place of the file
nvme_serve_device() {
	local namespace=$nvme_subsystem/namespaces/1

	echo 0 >"$namespace/enable"
	echo 0 >"$namespace/buffered_io"
	echo "$1" >"$namespace/device_path"
	echo 1 >"$namespace/enable"
}

nvme_pause() {
	rm -f "$nvme_port/subsystems/$nvme_name"
}

nvme_resume() {
	ln -s "$nvme_subsystem" "$nvme_port/subsystems/"
}

nvme_unserve() {
	nvme_pause
	remove_dirs "$nvme_port" "$nvme_subsystem/namespaces/1" "$nvme_subsystem"
}

# find_disk GLOB
find_disk() {
	# shellcheck disable=SC2086  # a pattern
	printf -v disk %s $1
	disk=/dev/${disk##*/}
	[[ -b $disk ]] && { : <"$disk"; } 2>/dev/null
}

nvme_add_controller() {
	load nvme_rdma
	echo "transport=rdma,traddr=$1,trsvcid=4420,nqn=$nvme_name${nvme_options:+,$nvme_options}" >/dev/nvme-fabrics
}

nvme_connect() {
	nvme_add_controller "$1"
	await find_disk '/dev/nvme?n1'
}

has_no_controller() {
	! compgen -G '/sys/class/nvme/nvme*' >/dev/null
}

nvme_disconnect() {
	local file

	for file in /sys/class/nvme/nvme*/delete_controller; do
		# It may be on its way out already.
		{ echo 1 >"$file"; } 2>/dev/null || true
	done
	await has_no_controller
}

nfs_mount=/run/nfs
pipefs=/run/rpc_pipefs

is_watching() {
	grep -qs ^inotify /proc/"$1"/fdinfo/*
}

# nfsdcld tells the server which clients to expect. With none, there is no grace period.
nfs_serve() {
	make_backing_file
	load nfsd rpcrdma
	mountpoint -q /proc/fs/nfsd || mount -t nfsd nfsd /proc/fs/nfsd
	mountpoint -q "$pipefs" || mount --mkdir -t rpc_pipefs sunrpc "$pipefs"
	exportfs -i -o rw,fsid=0,insecure,no_root_squash,no_subtree_check "*:$share"
	rm -rf /run/nfsdcld
	nfsdcld --foreground --pipefsdir "$pipefs" --storagedir /run/nfsdcld 2>/dev/null &
	nfs_daemons=($!)
	rpc.mountd --foreground --no-tcp --no-udp 2>/dev/null &
	nfs_daemons+=($!)
	await is_watching "${nfs_daemons[0]}"
	nfs_resume
}

nfs_pause() {
	[[ ! -e /proc/fs/nfsd/threads ]] || echo 0 >/proc/fs/nfsd/threads
}

nfs_resume() {
	echo '-3 +4' >/proc/fs/nfsd/versions
	echo 'rdma 20049' >/proc/fs/nfsd/portlist
	echo 4 >/proc/fs/nfsd/threads
}

nfs_unserve() {
	nfs_pause
	[[ -z ${nfs_daemons-} ]] || kill "${nfs_daemons[@]}"
	exportfs -ua
}

nfs_connect() {
	load nfsv4 rpcrdma
	mkdir -p "$nfs_mount"
	mount -i -t nfs4 -o "vers=4.1,proto=rdma,port=20049,addr=$1" "$1:/" "$nfs_mount"
	disk=$nfs_mount/${backing_file##*/}
}

nfs_disconnect() {
	! mountpoint -q "$nfs_mount" || umount -i "$nfs_mount"
}

iscsi_name=iqn.2026-01.org.example:disk
iscsi_store=$configfs/target/core/fileio_0/disk
iscsi_group=$configfs/target/iscsi/$iscsi_name/tpgt_1
iscsi_portal=$iscsi_group/np/0.0.0.0:3260

iser_serve() {
	make_backing_file
	load target_core_file iscsi_target_mod ib_isert
	mkdir -p "$iscsi_store" "$iscsi_group/lun/lun_0"
	echo "fd_dev_name=$backing_file,fd_dev_size=$(stat -c %s "$backing_file")" >"$iscsi_store/control"
	echo 1 >"$iscsi_store/enable"
	ln -s "$iscsi_store" "$iscsi_group/lun/lun_0/disk"
	echo 0 >"$iscsi_group/attrib/authentication"
	echo 0 >"$iscsi_group/attrib/demo_mode_write_protect"
	echo 1 >"$iscsi_group/attrib/generate_node_acls"
	iser_resume
}

iser_pause() {
	[[ -e $iscsi_portal ]] || return 0
	echo 0 >"$iscsi_group/enable"
	rmdir "$iscsi_portal"
}

iser_resume() {
	mkdir "$iscsi_portal"
	echo 1 >"$iscsi_portal/iser"
	echo 1 >"$iscsi_group/enable"
}

iser_unserve() {
	iser_pause
	rm -f "$iscsi_group/lun/lun_0/disk"
	remove_dirs "$iscsi_group"{/lun/lun_0,} "${iscsi_group%/*}" "$iscsi_store" "${iscsi_store%/*}"
}

# It needs use_programs applications.
iser_connect() {
	local node=(iscsiadm -m node -T "$iscsi_name" -p "$1:3260,1" -I iser)

	load ib_iser sd_mod
	mkdir -p /etc/iscsi /run/lock
	echo InitiatorName=iqn.2026-01.org.example:host >/etc/iscsi/initiatorname.iscsi
	: >/etc/iscsi/iscsid.conf
	# As it ends, it kills its whole process group.
	setsid iscsid --foreground --no-pid-file &
	iscsid=$!
	await grep -q ISCSIADM /proc/net/unix
	"${node[@]}" -o new
	"${node[@]}" --login
	await find_disk '/sys/class/iscsi_session/*/device/target*/*/block/*'
}

iser_disconnect() {
	[[ ${iscsid-} ]] || return 0
	! compgen -G '/sys/class/iscsi_session/*' >/dev/null || iscsiadm -m node --logoutall all
	iscsiadm -m node -o delete
	kill "$iscsid"
	wait "$iscsid" || true
	iscsid=''
}

checked_io=$build/tests/checked-io
record=/dev/shm/record

writes() {
	"$checked_io" count "$record"
}

has_written() {
	(($(writes) >= $1)) && return
	[[ -e /proc/$io ]] || fail "the I/O has ended: $(<"$record.log")"
	return 1
}

# await_io WRITES: so many more are acknowledged.
await_io() {
	await has_written $(($(writes) + $1))
}

start_io() {
	rm -f "$record"
	"$checked_io" run "$record" "$disk" 2>"$record.log" &
	io=$!
	await_io 64
}

# The I/O has met no error, and no thread of it is stuck.
finish_io() {
	await_io 64
	kill "$io"
	wait "$io" || fail "$(<"$record.log")"
	"$checked_io" check "$record" "$disk"
}

expect_io_fails() {
	local status=0

	wait "$io" || status=$?
	((status == 2)) || fail "the I/O ended with status $status: $(<"$record.log")"
}

# client_objects: a line of "rdma res" for each object of a storage module
client_objects() {
	rdma -b <(printf 'resource show %s\n' pd cq qp mr srq cm_id) |
		grep -E "\[($(IFS='|' && echo "${storage_modules[*]}"))\]"
}

has_no_client_objects() {
	! client_objects >/dev/null
}
