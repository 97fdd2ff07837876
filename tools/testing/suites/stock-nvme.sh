# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# NVMe over RDMA on Debian's own modules, which checks the model's fast registration
# guest: --cards 2 --net plain --drivers stock

# shellcheck source=tools/testing/storage.sh
. "$top/tools/testing/storage.sh"

disk_size=1M
nvme_options=nr_io_queues=1,queue_size=16

stop_nvme() {
	nvme_disconnect
	nvme_unserve
	rm -r "$share"
	unload nvmet_rdma
}

stat_is() {
	[[ $(model_stat "$1") == "$2" ]]
}

# with_nvme USE_SRQ COMMAND...: after an error completion the host would reconnect and try
# again, so success includes that no QP is made meanwhile. The QPs go only once they are drained.
with_nvme() {
	local qps mkeys created

	qps=$(model_stat objects.qp) mkeys=$(model_stat objects.mkey)
	trap stop_nvme EXIT
	modprobe nvmet_rdma use_srq="$1"
	# Both ends work only in the first network namespace, so card 0 is host and target.
	nvme_address=$RDMA_ADDR nvme_serve
	nvme_connect "$RDMA_ADDR"

	created=$(model_stat commands.CREATE_QP)
	"${@:2}"
	expect_equal "$(model_stat commands.CREATE_QP)" "$created"

	trap - EXIT
	stop_nvme
	await stat_is objects.qp "$qps"
	await stat_is objects.mkey "$mkeys"
}

# move_data BLOCK COUNT: write random blocks, and compare both the target's file and a read.
move_data() {
	local data=$scratch/nvme-data size=$(($1 * $2))

	head -c "$size" /dev/urandom >"$data"
	dd if="$data" of="$disk" bs="$1" oflag=direct status=none
	cmp -n "$size" "$data" "$backing_file"
	dd if="$disk" bs="$1" count="$2" iflag=direct status=none | cmp "$data" -
}

# The target reads the host's memory, writes it, and invalidates the key with its answer. A UMR
# has up to 8 pages inline. There are more requests than MRs, so each MR is used again.
move_all_sizes() {
	move_data 4096 24
	move_data $((8 * 4096)) 4
	move_data $((9 * 4096)) 4
	move_data $((1 << 20)) 1
}

# The target refuses an unknown command before it looks at the key, which the host must then
# invalidate itself. Otherwise the next registration of that MR would fail.
send_unknown_commands() {
	# shellcheck disable=SC2016  # for Perl to expand
	perl -e 'my ($admin_ioctl, $opcode, $invalid_opcode) = (0xc0484e41, 0xc2, 1);
		my $data = "\0" x 4096;
		open my $controller, "<", "/dev/nvme0" or die "$!\n";
		for (1 .. 2) {
			my $command = pack "C x23 P x4 L x32", $opcode, $data, length $data;
			my $status = ioctl $controller, $admin_ioctl, $command or die "$!\n";
			($status & 0x7ff) == $invalid_opcode or die "status $status\n";
		}'
}

move_data_through_srq() {
	prints 'type BASIC.*nvmet_rdma' rdma resource show srq || fail 'the target has no SRQ'
	move_all_sizes
}

add_case data_of_all_sizes with_nvme 0 move_all_sizes
add_case data_through_an_srq with_nvme 1 move_data_through_srq
add_case host_invalidates_locally with_nvme 0 send_unknown_commands
