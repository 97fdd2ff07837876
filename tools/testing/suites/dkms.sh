# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Install, enable, disable and remove the packages in a guest (make test-long only)
# timeout: 900

# The cases build on each other. The first compiles the modules on an emulated CPU.
case_seconds=750
modules=(ib_core ib_uverbs rdma_ucm mlx5_ib mlx5_core)

# A Debian machine with DKMS and the headers, but with so few modules that depmod is quick
furnish_guest() {
	local release tree=/run/modules

	release=$(uname -r)
	mkdir -p "$tree/$release" /boot /var/lib/dkms
	modprobe -a --show-depends mlx5_ib rdma_ucm rdma_rxe bonding bridge |
		sed -n "s|^insmod /lib/modules/$release/\([^ ]*\).*|\1|p" | sort -u |
		(cd "/lib/modules/$release" && xargs cp --parents -t "$tree/$release" modules.{order,builtin*})
	ln -s "$cache/distro/kbuild" "$tree/$release/build"
	mount --bind "$tree" /lib/modules
	depmod
	(cd "$cache/applications" && cp -r --parents -t / usr/sbin/dkms usr/lib/dkms etc/dkms)

	# In place of an initramfs, a note of the mlx5_core that it would get
	: >"/boot/initrd.img-$release"
	printf '%s\n' '#!/bin/sh' 'modinfo -n mlx5_core >/run/initramfs' >/usr/local/sbin/update-initramfs
	chmod +x /usr/local/sbin/update-initramfs
	what_loads >/run/before
}

what_loads() {
	modprobe -a --show-depends "${modules[@]}" "$(</sys/bus/pci/devices/0000:00:04.0/modalias)"
}

expect_stock_modules() {
	expect_equal "$(what_loads)" "$(</run/before)"
}

expect_refusal() {
	expect_status 1 mlx5-rdma enable
	expect_match "$output" "$1"
	expect_stock_modules
}

test_installing_changes_nothing_that_loads() {
	# dpkg does not know of the DKMS that was copied in.
	dpkg --force-depends --install "$build"/deb/*.deb || fail "$(cat /var/lib/dkms/mlx5-rdma/*/build/make.log)"
	expect_match "$(dkms status)" '^mlx5-rdma/.*: installed'
	expect_equal "$(find /lib/modules/*/updates -name '*.ko*' | wc -l)" ${#modules[@]}
	expect_stock_modules
	expect_match "$(mlx5-rdma status)" "^disabled.*mlx5_core +running: the kernel's own"
	[[ ! -e /run/initramfs ]]
}

test_enable_refuses_a_card_that_we_do_not_drive() {
	local modalias=/sys/bus/pci/devices/0000:00:05.0/modalias

	# A ConnectX-4 Lx
	sed s/d0000101D/d00001015/ "$modalias" >/run/modalias
	mount --bind /run/modalias "$modalias"
	expect_refusal '0000:00:05.0 is an mlx5 device that only'
	umount "$modalias"
}

test_enable_refuses_secure_boot_without_a_trusted_key() {
	mount -t tmpfs efi /sys/firmware
	mkdir -p /sys/firmware/efi/efivars
	printf '\6\0\0\0\1' >/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
	expect_refusal 'Secure Boot'
	umount /sys/firmware
}

test_enable_refuses_other_users_of_ib_core_unless_forced() {
	modprobe rdma_rxe
	expect_refusal "rdma_rxe needs the kernel's ib_core"
	mlx5-rdma enable --force
	expect_match "$(modinfo -n ib_core)" /updates/
	rmmod rdma_rxe
}

test_disable_restores() {
	mlx5-rdma disable
	expect_stock_modules
	expect_match "$(</run/initramfs)" /kernel/
}

test_enabled_modules_run_the_demo() {
	mlx5-rdma enable
	expect_match "$(</run/initramfs)" /updates/
	rmmod rdma_ucm rdma_cm ib_cm iw_cm mlx5_ib mlx5_core ib_uverbs ib_core
	modprobe -a mlx5_core mlx5_ib
	expect_match "$(mlx5-rdma status)" '^enabled.*mlx5_core +running: out of tree'
	PATH=/usr/lib/mlx5-rdma/build/bin:/usr/lib/mlx5-rdma/tools/vm/bin:/usr/sbin:/usr/bin \
		/usr/lib/mlx5-rdma/samples/rdma/demo >/run/demo
	expect_match "$(</run/demo)" 'mlx5_bond_0 port 1: 200 Gb/s.*: 100 Gb/s \(DEVICE_SPEED_CHANGE\)'
}

test_removal_restores() {
	dpkg --remove mlx5-rdma-dkms mlx5-rdma-tools
	expect_stock_modules
	expect_match "$(</run/initramfs)" /kernel/
	expect_equal "$(find /lib/modules/ /etc/depmod.d -path '*/updates/*.ko*' -o -name 'mlx5-rdma*')" ''
}

run_in_guest() {
	furnish_guest
	run_cases
}

main() {
	if [[ -z ${RDMA_TEST_LONG-} ]]; then
		printf '%s\n' 1..1 'ok 1 - dkms # SKIP make test-long runs it'
		return
	fi
	env -u MAKEFLAGS -u MAKELEVEL make -s deb >&2 &&
		in_guest --cards 2 --drivers stock --cpus 1 --mem 3G -- run_in_guest
}
