# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# NVMe over Fabrics and NFS. One card is client and server, since Debian's modules cannot join two
# in one namespace.
# shellcheck disable=SC2034,SC2154  # variables are shared with guest.sh and the test libraries

# on_one_address COMMAND...
on_one_address() {
	side_modprobe -a null_blk nvme_rdma nvmet_rdma rpcrdma
	ip address add 192.0.2.1/24 dev eth0
	await has_gid mlx5_0 192.0.2.1
	"$@"
	ip address flush dev eth0 scope global
}

# The time for one request, in us, is the inverse of their rate. Each work runs three times.
time_io() {
	local jobs=()

	for _ in 1 2 3; do
		jobs+=("--name=$1_read_1" --rw=randread --bs=4k --iodepth=1
			"--name=$1_read_32" --rw=randread --bs=4k --iodepth=32
			"--name=$1_write" --rw=write --bs=128k --iodepth=8)
	done
	fio --filename="$disk" --direct=1 --ioengine=libaio --time_based --runtime=500ms --stonewall \
		--gtod_reduce=1 --norandommap --thread --minimal "${jobs[@]}" |
		awk -F ';' '{ print $3, 1e6 / ($8 + $49), "-" }'
}

has_no_client_qps() {
	! prints nvme rdma resource show qp
}

# with_nvme_target COMMAND...: its disk does nothing, and the host has its default queues.
with_nvme_target() {
	local nvme_options=''

	nvme_serve
	nvme_serve_device /dev/nullb0
	"$@"
	nvme_unserve
}

time_nvme_connections() {
	local queues

	for queues in 1 8 8; do
		nvme_options=nr_io_queues=$queues
		timed "nvme_connect_$queues" nvme_add_controller 192.0.2.1
		await find_disk '/dev/nvme?n1'
		timed "nvme_disconnect_$queues" nvme_disconnect
		await has_no_client_qps
	done
}

time_nvme_io() {
	nvme_connect 192.0.2.1
	time_io nvme
	nvme_disconnect
	await has_no_client_qps
}

time_nfs() {
	nfs_serve
	nfs_connect 192.0.2.1 # the first mount also loads modules
	nfs_disconnect
	timed nfs_mount nfs_connect 192.0.2.1
	time_io nfs
	nfs_disconnect
	nfs_unserve
	await prints '^0$' cat /sys/module/rpcrdma/refcnt
}

part_nvme() {
	on_one_address with_nvme_target time_nvme_connections
}

part_storage() {
	on_one_address with_nvme_target time_nvme_io
	on_one_address time_nfs
}
