# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Cards come back after kexec, after a crash and after suspend to RAM
# guest: own -- 1/2 *_kexec_*
# long guest: own
# timeout: 900

case_seconds=400

# load_kernel FLAGS WORD...: load this kernel again, with more words on its command line.
# 320 is kexec_file_load(), and with flag 2 the kernel is kept for a crash.
load_kernel() {
	# shellcheck disable=SC2016  # Perl's variables
	perl -e 'my ($kernel, $initrd, $flags, $line) = @ARGV;
		open(my $k, "<", $kernel) && open(my $i, "<", $initrd) or die "open: $!";
		syscall(320, fileno($k), fileno($i), length($line) + 1, $line, $flags + 0) == 0
			or die "kexec_file_load: $!"' \
		"$cache/distro/vmlinuz" "$build/distro/initramfs" "$1" "$(</proc/cmdline) ${*:2}"
}

# reboot(LINUX_REBOOT_CMD_KEXEC)
boot_loaded_kernel() {
	perl -e 'syscall(169, 0xfee1dead, 0x28121969, 0x45584543); die "reboot: $!"'
}

# The guest runs this at each of its three boots. Two PFs and two VFs must work each time.
restart_twice() {
	local devices=(/sys/class/infiniband/*)

	expect_equal "${#devices[@]}" 4
	ip link set eth0 up
	await grep -q ACTIVE /sys/class/infiniband/mlx5_0/ports/1/state
	case $(</proc/cmdline) in
	*after_crash*)
		echo 'up after a crash'
		;;
	*after_kexec*)
		load_kernel 2 after_crash nr_cpus=1
		# The launcher fails a run whose console shows a panic.
		echo N >/sys/class/tty/ttyS0/console
		echo c >/proc/sysrq-trigger
		;;
	*)
		load_kernel 0 after_kexec crashkernel=384M
		boot_loaded_kernel
		;;
	esac
}

test_functions_work_after_kexec_and_after_a_crash() {
	expect_status 0 in_guest --vfs 1 --timeout 380 -- restart_twice
	expect_match "$output" 'up after a crash'
}

# Linux's 9p driver does not survive a suspend, so what runs afterwards must be in memory.
make_root_in_memory() {
	local programs=("$(command -v ibv_rc_pingpong)" /usr/lib/*/libibverbs/libmlx5-rdmav*.so) dir

	mkdir -p "$1/bin"
	ldd "${programs[@]}" | grep -o '/[^ :]*' | sort -u |
		xargs cp -L --parents -t "$1" /etc/libibverbs.d/mlx5.driver
	cp /run/busybox "$top/tools/testing/suspend" "$1/bin"
	for dir in dev proc sys run/netns; do
		mkdir -p "$1/$dir"
		mount --rbind "/$dir" "$1/$dir"
	done
}

# Besides card 0's bond and its VF, which --net has made, give it an SF in a namespace.
suspend_with_every_kind_of_function() {
	local port representor netdev device

	port=$(devlink port add pci/0000:00:04.1 flavour pcisf pfnum 1 sfnum 1)
	representor=${port#*netdev } representor=${representor%% *}
	devlink port function set "${port%%: *}" state active
	ip link set "$representor" up master br0
	netdev=$(ls /sys/bus/auxiliary/devices/mlx5_core.sf.*/net)
	device=$(ls /sys/bus/auxiliary/devices/mlx5_core.sf.*/infiniband)
	ip netns add sf0
	ip link set "$netdev" netns sf0
	printf '%s\n' 'link set lo up' "address add 192.0.2.101/24 dev $netdev" \
		"link set $netdev up" | ip -n sf0 -batch -

	make_root_in_memory /run/root
	exec chroot /run/root /bin/busybox sh /bin/suspend \
		"vf0 $RDMA_VF_DEV $RDMA_VF_GID" "sf0 $device $RDMA_VF_GID"
}

# The guest can answer only on its console, which the launcher shows when a guest stops early.
test_bonds_vfs_and_sfs_work_after_suspend_to_ram() {
	expect_status 125 in_guest --cards 2 --vfs 1 --net xor --timeout 380 -- \
		suspend_with_every_kind_of_function
	expect_match "$output" 'ACPI: PM: Waking up from system sleep state S3'
	expect_match "$output" 'suspend: all functions carry traffic.*stopped before its command'
	[[ $output != *'should not be sleeping'* && $output != *'gone from the bus'* ]]
}
