# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Install, enable, disable, upgrade and remove the modules on Debian 12 and 13
# guest: own -- 1/2 loaded_in_a_guest_*
# guest: none -- 1/6 ...
# long guest: own
# timeout: 900
#
# Each case has a throwaway copy of a small Debian, with that release's dpkg, DKMS, kmod and
# initramfs generators, and runs in a chroot there. In place of compiling, DKMS copies the modules
# that make has built, but for one long case. Only the cases that load them need a guest.

case_seconds=300
mapfile -t modules < <(our_modules)
# What Debian's rdma-core package loads for any mlx5 card
boot_modules=(ib_iser ib_uverbs rdma_ucm xprtrdma svcrdma ib_ipoib ib_umad)
# A ConnectX-6 Dx, which we drive, and a BlueField-2, which we do not
our_card=pci:v000015B3d0000101Dsv000015B3sd00000001bc02sc00i00
other_card=${our_card/101D/A2D6}

# Keep only what kmod reads of these modules. Most of a case's time would go to compressing the rest.
hollow_out() {
	find "$@" -name '*.ko' -exec objcopy -R '[._]*' -R '!.modinfo' -R '!__ksymtab_strings' {} \;
}

# make_furniture KERNEL hollow|whole: what a machine with that kernel gets, in a directory that is
# named after both. The kernel has so few modules that depmod is quick.
make_furniture() {
	local dir=$scratch/$1-$2 stock release object others=()

	[[ ! -e $dir/release ]] || return 0
	[[ $2 == hollow ]] || others=("${boot_modules[@]}" nvme_rdma rdma_rxe ib_srpt)
	tools/vm/setup "$1"
	env -u MAKEFLAGS -u MAKELEVEL flock "$build/lock" make -s -j "$(nproc)" KERNEL="$1" modules
	release=$(ls "$cache/$1/lib/modules")
	stock=$cache/$1/lib/modules/$release

	mkdir -p "$dir"/{kernel,prebuilt,src,headers/include,usr/local/bin}
	modprobe -d "$cache/$1" -S "$release" -C /dev/null -a --show-depends "${modules[@]}" bridge "${others[@]}" |
		sed -n "s|^insmod .*/$release/\([^ ]*\).*|\1|p" | sort -u |
		(cd "$stock" && xargs cp --parents -t "$dir/kernel" modules.{order,builtin,builtin.modinfo})
	cp "$cache/$1/kbuild/.config" "$dir/headers"

	sed "s|^$build/$1/src/|/prebuilt/|" "$build/$1/src/modules.order" >"$dir/prebuilt/modules.order"
	for object in $(our_modules 'our_dir "/" name ".ko"'); do
		install -D "$build/$1/root/lib/modules/$release/updates/${object##*/}" "$dir/prebuilt/$object"
	done
	[[ $2 == whole ]] || hollow_out "$dir"/{kernel,prebuilt}
	find "$dir/kernel" -name '*.ko' -exec xz -0 --check=crc32 {} +
	cp -r --parents -t "$dir/src" packaging modules.list tools/vm/lib.sh
	cp "$scratch"/deb/mlx5-rdma-dkms_*.deb "$dir/package.deb"

	# The chroot runs under the host's kernel, and its modules are stripped already.
	# shellcheck disable=SC2016  # for those scripts to expand
	{
		printf '#!/bin/sh\n[ "$1" = -r ] && echo %s || /usr/bin/uname "$@"\n' "$release" >"$dir/usr/local/bin/uname"
		printf '#!/bin/sh\n[ "$2" != -o ] || cp "$4" "$3"\n' >"$dir/usr/local/bin/strip"
	}
	chmod +x "$dir"/usr/local/bin/*
	echo "$release" >"$dir/release"
}

# make_machine FURNITURE DEBIAN: in $scratch/machine
make_machine() {
	local root=$scratch/machine release

	release=$(<"$scratch/$1/release")
	cp -a "$cache/debian-$2/root/." "$root"
	cp -a "$scratch/$1/." "$root"
	mkdir -p "$root"/{dev,proc,sys}
	ln -s /proc/self/fd "$root/dev/fd"
	touch "$root"/dev/{null,urandom,zero}
	{
		declare -p release modules boot_modules our_card other_card
		declare -f
	} >"$root/suite"
}

# enter_machine COMMAND...: run the suite's functions there. The caller has a mount namespace.
enter_machine() {
	local root=$scratch/machine device

	for device in null urandom zero; do
		mount --bind "/dev/$device" "$root/dev/$device"
	done
	mount -t proc proc "$root/proc"
	# shellcheck disable=SC2016  # for that shell to expand
	env -i HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin chroot "$root" \
		bash -eEuo pipefail -O inherit_errexit -c \
		'. /suite; trap "echo \"\${FUNCNAME[*]}: status \$? from: \$BASH_COMMAND\" >&2" ERR; "$@"' machine "$@"
}

in_namespaces() {
	local unshare=(unshare --map-root-user --mount --net --pid --kill-child) reason

	reason=$("${unshare[@]}" --mount-proc true 2>&1) || skip "no namespace for a chroot: $reason"
	call_through "${unshare[@]}" -- "$@"
}

# dpkg and update-initramfs wait for the disk, so the machine is in memory.
run_on_machine() {
	mount -t tmpfs -o mode=755 machine "$scratch/machine"
	make_machine "$1" "$2"
	enter_machine set_up_and_run "${@:3}"
}

# on_machine KERNEL DEBIAN GENERATOR FUNCTION ARG...
on_machine() {
	make_furniture "$1" hollow
	in_namespaces run_on_machine "$1-hollow" "${@:2}"
}

# The functions from here to switch_running_kernel run in the chroot.

set_up_and_run() {
	mkdir -p /var/lib/{dkms,dpkg/{info,updates}} /etc/dracut.conf.d
	# dpkg must know what our package depends on, and that /lib is not ours alone.
	printf 'Package: %s\nStatus: install ok installed\nVersion: 3.0\nArchitecture: all\nMaintainer: -\nDescription: -\n\n' \
		dkms kmod >/var/lib/dpkg/status
	echo /lib | tee /var/lib/dpkg/info/dkms.list >/var/lib/dpkg/info/kmod.list
	printf '%s\n' root:x:0:0::/root:/bin/sh >/etc/passwd
	printf '%s\n' root:x:0: >/etc/group
	# shellcheck disable=SC2016  # for DKMS to expand
	echo 'MAKE[0]="mkdir -p build/$kernelver && cp -r /prebuilt build/$kernelver/src"' >/etc/dkms/mlx5-rdma.conf
	"use_$1"
	install_kernel "$release"
	install_headers "$release"
	"${@:2}"
}

# Each generator picks modules as it does by default, but leaves out the programs that would boot.
use_initramfs_tools() {
	rm -r /usr/share/initramfs-tools/hooks/* /usr/bin/{dracut,lsinitrd}
	printf '%s\n' COMPRESS=gzip COMPRESSLEVEL=1 >/etc/initramfs-tools/conf.d/quick
	# shellcheck disable=SC2016  # for that script to expand
	install <(printf '#!/bin/sh\n[ "$1" = prereqs ] || rm -rf "${DESTDIR:?}"/usr/lib/*-linux-gnu/*\n') \
		/usr/share/initramfs-tools/hooks/no_libraries
}

use_dracut() {
	rm /usr/sbin/update-initramfs /usr/bin/lsinitramfs /etc/kernel/postinst.d/initramfs-tools
	rm -f /etc/dracut.conf.d/*
	export DRACUT_NO_MKNOD=1
	printf '%s\n' 'dracutmodules="kernel-modules kernel-modules-extra kernel-network-modules"' \
		hostonly=no early_microcode=no do_strip=no 'compress="gzip -1"' >/etc/dracut.conf.d/quick.conf
	# shellcheck disable=SC2016  # for that script to expand
	install <(printf '#!/bin/sh\ndracut -q --force "/boot/initrd.img-$1" "$1"\n') /etc/kernel/postinst.d/dracut
}

use_no_initramfs() {
	rm /etc/kernel/postinst.d/initramfs-tools
}

# These two do what the kernel's packages do.
install_kernel() {
	mkdir -p "/lib/modules/$1"
	cp -a /kernel/. "/lib/modules/$1"
	cp /headers/.config "/boot/config-$1"
	touch "/boot/vmlinuz-$1"
	depmod "$1"
	run-parts --exit-on-error --arg="$1" /etc/kernel/postinst.d
}

install_headers() {
	ln -s /headers "/lib/modules/$1/build"
	run-parts --exit-on-error --arg="$1" /etc/kernel/header_postinst.d
}

rebuild_initramfs() {
	depmod "$release"
	run-parts --exit-on-error --regex 'dracut|initramfs' --arg="$release" /etc/kernel/postinst.d
}

install_package() {
	dpkg --install "${1:-/package.deb}"
}

make_install() {
	PREFIX=/usr/local VERSION=0 /src/packaging/install modules /prebuilt "$release"
}

build_another_version() {
	find /prebuilt -name '*.ko' -exec truncate --size=+8 {} +
}

# Version 0.1.0 gave DKMS the kernel's file names, and no hooks.
install_old_package() {
	dpkg-deb --raw-extract /package.deb /old
	mv /old/usr/src/mlx5-rdma-* /old/usr/src/mlx5-rdma-0.1.0
	sed -i "s/$(dpkg-deb --field /package.deb Version)/0.1.0/" /old/DEBIAN/* /old/usr/src/*/dkms.conf
	sed -i '/^DEST_MODULE_NAME=/d; /^POST_/d; s|/updates/dkms|/updates|' /old/usr/src/mlx5-rdma-*/dkms.conf
	sed -i '/mlx5-rdma refresh/d' /old/DEBIAN/postinst
	install -D <(echo mlx5-rdma_version-override) /old/usr/share/dkms/modules_to_force_install/mlx5-rdma
	dpkg-deb -Znone --build /old /old.deb
	install_package /old.deb
}

# expect_from STACK FILE: it is that module of /prebuilt, or of /kernel.
expect_from() {
	local name=${2##*/}

	cmp -s <(xz -dcf "$2") <(find "$1" -name "${name%%.*}.ko*" -exec xz -dcf {} +) ||
		fail "${FUNCNAME[*]}: $2 is not the one in $1"
}

# what_loads ROOT RELEASE NAME...: the files that modprobe would load, of those that we replace
what_loads() {
	modprobe -d "$1" -S "$2" -a --show-depends "${@:3}" | awk '$1 == "insmod" { print $2 }' | sort -u |
		grep -E "/($(IFS='|' && echo "${modules[*]}"))\."
}

# expect_stack /prebuilt|/kernel [RELEASE]: modprobe and the initramfs would load that and no other,
# and the kernel's own modules are all where its package put them.
expect_stack() {
	local release=${2:-$release} files file

	diff -r /kernel/kernel "/lib/modules/$release/kernel"
	files=$(what_loads / "$release" "${modules[@]}")
	expect_equal "$(wc -l <<<"$files")" ${#modules[@]}
	if [[ -e /boot/initrd.img-$release ]]; then
		rm -rf /image
		unmkinitramfs "/boot/initrd.img-$release" /image
		files+=" $(what_loads /image "$release" "$our_card")"
		# It need not have the others.
		files+=" $(what_loads /image "$release" --quiet "${modules[@]}" || true)"
	fi
	for file in $files; do
		expect_from "$1" "$file"
	done
}

expect_disabled() {
	expect_stack /kernel
	expect_status 0 mlx5-rdma status
	expect_match "$output" '^disabled.*mlx5_core +running: not loaded +next: [^ ]*/kernel/'
}

expect_enabled() {
	expect_stack /prebuilt
	expect_status 0 mlx5-rdma status
	expect_match "$output" '^enabled.*mlx5_core +running: not loaded +next: [^ ]*/updates/'
}

expect_inconsistent() {
	expect_status 1 mlx5-rdma status
	expect_match "$output" "^inconsistent.*$1"
}

expect_refusal() {
	expect_status 1 mlx5-rdma enable
	expect_match "$output" "$1"
	expect_disabled
}

# add_card MODALIAS: the chroot's /sys is an ordinary directory.
add_card() {
	install -D <(echo "$1") /sys/bus/pci/devices/0000:00:05.0/modalias
}

package_life() {
	local later=99.0.0-later image=/boot/initrd.img-$release made

	made=$(stat -c %y "$image")
	install_package
	expect_match "$(dkms status)" '^mlx5-rdma/[^:]*: installed$'
	expect_equal "$(stat -c %y "$image")" "$made"
	expect_disabled

	add_card "$other_card"
	expect_status 1 mlx5-rdma enable
	expect_match "$output" '0000:00:05.0 is an mlx5 device that only'
	add_card "$our_card"
	mlx5-rdma enable
	expect_enabled

	build_another_version
	install_package
	expect_enabled

	install_kernel "$later"
	expect_stack /kernel "$later"
	expect_match "$(mlx5-rdma status)" "Linux $later does not have our modules"
	install_headers "$later"
	expect_stack /prebuilt "$later"

	dpkg --remove mlx5-rdma-dkms
	expect_stack /kernel
	expect_stack /kernel "$later"
	expect_equal "$(find /lib/modules/ /{etc,lib}/depmod.d /etc/modprobe.d /var/lib/dkms -name '*mlx5-rdma*')" ''
}

make_install_life() {
	make_install
	expect_disabled
	mlx5-rdma enable
	expect_enabled

	cp /prebuilt/drivers/infiniband/core/ib_core.ko "/lib/modules/$release/updates/mlx5-rdma/dropped.ko"
	build_another_version
	make_install
	expect_enabled
	expect_status 1 modinfo -k "$release" dropped

	mlx5-rdma disable
	expect_disabled
}

# upgrade_from_old enabled|disabled [COMMAND...]: the command runs between the two packages.
upgrade_from_old() {
	echo mlx5_core >>/etc/initramfs-tools/modules
	install_old_package
	[[ $1 == disabled ]] || install -D /dev/null /etc/depmod.d/mlx5-rdma.conf
	rebuild_initramfs
	"${@:2}"
	build_another_version
	install_package
	"expect_$1"
}

expect_stock_moved_away() {
	expect_match "$(modinfo -k "$release" -n mlx5_core)" /updates/dkms/
	expect_equal "$(find "/lib/modules/$release/kernel" -name 'mlx5_core.*')" ''
}

# Before it kept these notes, DKMS moved modules away all the same.
forget_origins() {
	expect_stock_moved_away
	find /var/lib/dkms -name '*.origin' -delete
}

status_and_refresh() {
	local image='/boot/initrd.img-[^ ]*'

	make_install
	install -D /dev/null /etc/depmod.d/mlx5-rdma.conf
	expect_inconsistent 'modprobe does not load our mlx5_core'
	depmod "$release"
	expect_inconsistent "$image has another mlx5_core"
	mlx5-rdma refresh
	expect_enabled

	touch "/lib/modules/$release/updates/mlx5-rdma/mlx5_core.ko"
	expect_inconsistent "$image has an older mlx5_core"
	rm /etc/depmod.d/mlx5-rdma.conf
	expect_inconsistent 'modprobe loads our mlx5_core'
	mlx5-rdma disable
	expect_disabled

	# This makes update-initramfs succeed and do nothing.
	echo update_initramfs=no >/etc/initramfs-tools/update-initramfs.conf
	expect_refusal "$image has another mlx5_core.*not enabled"

	expect_status 1 mlx5-rdma refresh 6.12.0-absent
	rm -r "/lib/modules/$release/updates"
	install -D /dev/null /etc/depmod.d/mlx5-rdma.conf
	expect_inconsistent 'not installed for Linux'
}

failed_upgrade() {
	install_and_enable
	echo 'MAKE[0]=false' >/etc/dkms/mlx5-rdma.conf
	expect_status 1 install_package
	expect_stack /kernel
	expect_inconsistent 'not installed for Linux'
}

refusals() {
	local variable=/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
	local device=/sys/class/infiniband/ibp0
	local foreign=/lib/modules/$release/updates/dkms/ib_core.ko

	install -D /prebuilt/drivers/infiniband/core/ib_core.ko "$foreign"
	expect_status 1 install_package
	expect_match "$output" "another driver.*/updates/dkms/ib_core.ko"
	expect_status 1 make_install
	expect_match "$output" "another driver.*/updates/dkms/ib_core.ko"
	[[ ! -e /lib/depmod.d/mlx5-rdma.conf ]]
	rm "$foreign"

	make_install
	expect_status 1 install_package
	expect_match "$output" 'another copy of ours.*/updates/mlx5-rdma/'

	install -D <(echo 32) /sys/class/net/ib0/type
	echo 0x1003 >/sys/class/net/ib0/flags
	expect_refusal 'the IPoIB interface ib0 is up'
	echo 0x1002 >/sys/class/net/ib0/flags

	install -D <(echo InfiniBand) "$device/ports/1/link_layer"
	echo '4: ACTIVE' >"$device/ports/1/state"
	expect_refusal 'the RDMA device ibp0 needs'
	mkdir -p "$device/device/driver"
	ln -s ../module/mlx5_core "$device/device/driver/module"
	echo 0x101c >"$device/device/device"
	expect_refusal 'port 1 of ibp0 uses SR-IOV on InfiniBand'
	echo 0x101b >"$device/device/device"
	echo 2 >"$device/device/sriov_numvfs"
	expect_refusal 'port 1 of ibp0 uses SR-IOV on InfiniBand'
	echo 0 >"$device/device/sriov_numvfs"

	mkdir -p /sys/module/ib_core/holders/ib_srp /sys/class/srp_remote_ports/port-7:1
	install -D <(echo 0) /sys/module/ib_srp/refcnt
	expect_refusal 'the module ib_srp serves port-7:1'
	rmdir /sys/class/srp_remote_ports/*
	mlx5-rdma enable
	mlx5-rdma disable

	install -D <(printf '\6\0\0\0\1') "$variable"
	expect_refusal 'Secure Boot'
	mlx5-rdma enable --force
	expect_enabled
}

kernel_without_rdma() {
	rm -r "/lib/modules/$release/kernel/drivers/infiniband"
	sed -i /INFINIBAND/d /headers/.config
	install_package
	expect_status 1 modinfo -k "$release" ib_core
	dpkg --remove mlx5-rdma-dkms
	make_install
	expect_status 1 modinfo -k "$release" ib_core
	mlx5-rdma enable
	expect_from /prebuilt "$(modinfo -k "$release" -n ib_core)"
}

# Debian 12 comes with Linux 6.1, which cannot have our modules and must not be in the way.
old_kernel_beside() {
	local old=6.1.0-40-amd64

	install_kernel "$old"
	install_headers "$old"
	install_and_enable
	expect_enabled
	expect_stack /kernel "$old"
	expect_match "$(mlx5-rdma status)" "Linux $old does not have our modules"
}

# With the kernel's real headers, and the package's own command to build
compile_and_enable() {
	rm /etc/dkms/mlx5-rdma.conf /usr/local/bin/strip
	rm -r /prebuilt
	ln -sfn /latest/kbuild "/lib/modules/$release/build"
	install_and_enable
}

install_and_enable() {
	install_package
	mlx5-rdma enable
}

# As systemd-modules-load does it
run_boot_rules() {
	modprobe --use-blacklist -a "${boot_modules[@]}"
}

refuse_only_what_is_in_use() {
	modprobe -a "${boot_modules[@]}" nvme_rdma rdma_rxe ib_srpt
	mlx5-rdma enable

	mkdir /sys/kernel/config/target/srpt
	expect_status 1 mlx5-rdma enable
	expect_match "$output" "because[[:space:]]+the module ib_srpt is in use, and needs the kernel's ib_core[[:space:]]+--force"
	rmdir /sys/kernel/config/target/srpt
	rmmod ib_srpt rdma_rxe ib_umad ib_ipoib nvme_rdma ib_iser rpcrdma
}

switch_running_kernel() {
	local logged

	refuse_only_what_is_in_use
	expect_match "$(mlx5-rdma status)" "^enabled.*mlx5_core +running: the kernel's own +next: [^ ]*/updates/"
	rmmod rdma_ucm rdma_cm ib_cm iw_cm mlx5_ib mlx5_core ib_uverbs
	# shellcheck disable=SC2046  # later kernels have a part of ib_uverbs there
	rmmod $(ls /sys/module/ib_core/holders) ib_core
	modprobe -a "$our_card" "${modules[@]}"
	expect_equal "$(mlx5-rdma status | grep -c 'running: out of tree')" ${#modules[@]}

	logged=$(dmesg | wc -l)
	expect_status 0 run_boot_rules
	[[ -e /sys/module/rdma_cm/holders/ib_iser && -e /sys/module/rdma_cm/holders/rpcrdma ]]
	expect_equal "$(dmesg | tail -n "+$((logged + 1))" | grep -i symbol)" ''
}

switch_in_guest() {
	mount -t sysfs sys "$scratch/machine/sys"
	modprobe configfs
	mount -t configfs configfs "$scratch/machine/sys/kernel/config"
	mount --mkdir --bind /dev "$scratch/machine/guest-dev"
	enter_machine switch_running_kernel
	await prints 'mlx5_0.*mlx5_1' ibv_devices
}

# loaded_in_a_guest KERNEL FUNCTION [DIR...]: the machine has those directories' files as well.
loaded_in_a_guest() {
	local dir

	trap 'rm -rf "$scratch"/machine/*' EXIT
	for dir in "${@:3}"; do
		cp -a "$dir" "$scratch/machine"
	done
	make_furniture "$1" whole
	make_machine "$1-whole" 13
	in_namespaces enter_machine set_up_and_run no_initramfs "$2"
	in_guest --kernel "$1" --drivers stock --timeout 250 -- switch_in_guest
}

compiled_for_latest() {
	tools/vm/setup host-13 latest
	loaded_in_a_guest latest compile_and_enable "$cache/host-13/root/." "$cache/latest"
}

add_case package_12_initramfs_tools on_machine distro 12 initramfs_tools package_life
add_case package_13_dracut_latest on_machine latest 13 dracut package_life
add_case make_install_12_dracut on_machine distro 12 dracut make_install_life
add_case make_install_13_initramfs_tools_latest on_machine latest 13 initramfs_tools make_install_life
add_case upgrade_12_disabled on_machine distro 12 no_initramfs upgrade_from_old disabled
add_case upgrade_12_enabled on_machine distro 12 initramfs_tools upgrade_from_old enabled
add_case upgrade_13_disabled on_machine distro 13 dracut upgrade_from_old disabled expect_stock_moved_away
add_case upgrade_13_enabled on_machine distro 13 initramfs_tools upgrade_from_old enabled expect_stock_moved_away
add_case upgrade_13_without_origins on_machine distro 13 no_initramfs upgrade_from_old disabled forget_origins
add_case failed_upgrade on_machine distro 13 initramfs_tools failed_upgrade
add_case status_and_refresh on_machine distro 12 initramfs_tools status_and_refresh
add_case refusals on_machine distro 13 no_initramfs refusals
for debian in 12 13; do
	add_case "kernel_without_rdma_$debian" on_machine distro "$debian" no_initramfs kernel_without_rdma
	add_case "old_kernel_beside_$debian" on_machine distro "$debian" no_initramfs old_kernel_beside
done
add_case loaded_in_a_guest_latest loaded_in_a_guest latest install_and_enable
if [[ ${RDMA_TEST_LONG-} ]]; then
	add_case package_12_dracut on_machine distro 12 dracut package_life
	add_case make_install_12_initramfs_tools on_machine distro 12 initramfs_tools make_install_life
	for generator in dracut initramfs_tools; do
		add_case "package_13_$generator" on_machine distro 13 "$generator" package_life
		add_case "make_install_13_$generator" on_machine distro 13 "$generator" make_install_life
	done
	add_case loaded_in_a_guest loaded_in_a_guest distro install_and_enable
	add_case compiled_for_latest compiled_for_latest
fi

main() {
	mkdir "$scratch/machine" && tools/vm/setup deb debian-12 debian-13 >&2 &&
		VERSION=1.0 packaging/build-debs "$scratch/deb" >/dev/null && run_cases
}
