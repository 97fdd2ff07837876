# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make install, make deb and make KDIR; in the long run, the demo from each and from a clone
# guest: none
# long guest: own

case_seconds=240

run_make() {
	env -u MAKEFLAGS -u MAKELEVEL make -s "$@"
}

only_in_the_long_run() {
	[[ ${RDMA_TEST_LONG-} ]] || skip 'it builds the modules again; make test-long runs it'
}

expect_the_demo() {
	expect_match "$output" 'mlx5_bond_0 port 1: 200 Gb/s.*: 100 Gb/s \(DEVICE_SPEED_CHANGE\)'
}

test_install_honours_destdir_and_prefix() {
	local root="$scratch/a root's \$name" release program

	run_make install DESTDIR="${root//\$/\$\$}" PREFIX=/opt/x
	release=$(ls "$cache/distro/lib/modules")
	expect_equal "$(cd "$root" && echo * lib/* opt/x/*bin/*)" "lib opt lib/depmod.d lib/modules $(
		echo opt/x/bin/{mlx5-rdma-{report,run},mlx5sim,mlx5simctl,rdmastat} opt/x/sbin/mlx5-rdma)"
	expect_equal "$(cd "$root/lib/modules/$release/updates/mlx5-rdma" && echo *)" \
		"$(our_modules 'name ".ko"' | sort | xargs)"
	for program in "$root"/opt/x/*bin/*; do
		expect_status 0 env LD_LIBRARY_PATH="$build/lib" "$program" --help
		expect_status 0 env LD_LIBRARY_PATH="$build/lib" "$program" --version
		expect_match "$output" "^${program##*/} [0-9.]+$"
		grep -q '^.SH DESCRIPTION' "$root/opt/x/share/man"/man?/"${program##*/}".?
	done
	rm -rf "$cache/installed/$(<"$root/opt/x/lib/mlx5-rdma/id")"
}

test_install_refuses_a_relative_prefix() {
	expect_status 2 run_make install DESTDIR="$scratch/relative/" PREFIX=opt
	expect_match "$output" 'PREFIX must be an absolute path'
	[[ ! -e $scratch/relative ]]
}

test_list_of_modules_matches_the_build() {
	local module dir

	expect_equal "$(our_modules 'our_dir "/" name ".o"' | sort)" \
		"$(sed "s|^$build/distro/src/||; /^samples/d" "$build/distro/src/modules.order" | sort)"
	while read -r module dir; do
		grep -x "kernel/$dir/$module.ko" "$cache"/distro/lib/modules/*/modules.order
	done < <(our_modules 'name, stock_dir')
}

test_deb_builds_two_packages() {
	run_make deb
	expect_match "$(dpkg-deb --field "$build"/deb/mlx5-rdma-tools_*.deb Depends)" libibverbs1
	expect_match "$(dpkg-deb --contents "$build"/deb/mlx5-rdma-dkms_*_all.deb)" \
		'/lib/depmod.d/mlx5-rdma.conf.*/usr/sbin/mlx5-rdma.*/usr/src/mlx5-rdma-[0-9.]+/dkms.conf'
}

test_kdir_without_headers_is_refused() {
	mkdir "$scratch/linux"
	expect_status 2 run_make KDIR="$scratch/linux"
	expect_match "$output" "has no kernel's headers"
}

# probe HEADER TEXT: probe Debian's 6.12 as if that header of it held only TEXT.
probe() {
	local dir

	dir=$(mktemp -d "$scratch/probe.XXXXXX")
	install -D <(echo "$2") "$dir/include/$1"
	run_make OUT="$dir" NOSTDINC_FLAGS="-nostdinc -I$dir/include" "$dir/probes/probed.h" || return
	cat "$dir/probes/probed.h"
}

test_kernel_that_is_too_old_is_refused() {
	expect_status 2 probe uapi/rdma/rdma_netlink.h ''
	expect_match "$output" 'cannot be built for Linux 6.12.*need the interfaces of.*RDMA_NLDEV_CMD_MONITOR'
}

test_probes_find_a_backported_feature() {
	expect_match "$(<"$build/distro/probes/probed.h")" 'no query_port_speed'
	expect_status 0 probe uapi/rdma/ib_user_ioctl_cmds.h 'enum { UVERBS_METHOD_QUERY_PORT_SPEED = 7 };'
	expect_match "$output" '#define HAVE_QUERY_PORT_SPEED'
}

# From the DKMS package's source, which must be complete, and as DKMS would
test_kdir_builds_for_that_kernel() {
	local kernel_source_dir=$cache/debug/kbuild kernelver vermagic i
	local MAKE=() BUILT_MODULE_NAME=() BUILT_MODULE_LOCATION=()

	only_in_the_long_run
	tools/vm/setup debug
	DESTDIR=$scratch/kdir PREFIX=/usr VERSION=0 packaging/install dkms
	cd "$scratch/kdir/usr/src/mlx5-rdma-0" || return
	kernelver=$(<"$kernel_source_dir/include/config/kernel.release")
	# shellcheck disable=SC1091  # just installed
	. ./dkms.conf
	eval "run_${MAKE[0]} -j $(nproc) KERNELRELEASE=$kernelver"
	for i in "${!BUILT_MODULE_NAME[@]}"; do
		vermagic=$(modinfo -F vermagic "${BUILT_MODULE_LOCATION[i]}/${BUILT_MODULE_NAME[i]}.ko")
		expect_equal "${vermagic%% *}" "$kernelver"
	done
}

test_demo_runs_from_the_tools_package() {
	local usr=$scratch/unpacked/usr

	only_in_the_long_run
	run_make deb
	dpkg-deb --extract "$build"/deb/mlx5-rdma-tools_*.deb "$scratch/unpacked"
	# In place of the packages that it depends on
	ln -s "$(readlink "$build/lib")" "$usr/lib/mlx5-rdma/build/lib"
	cd "$scratch" || return
	expect_status 0 "$usr/bin/mlx5-rdma-run" --cards 2 --timeout 300 -- "$usr/lib/mlx5-rdma/samples/rdma/demo"
	rm -r "$cache/installed/$(<"$usr/lib/mlx5-rdma/id")"
	expect_the_demo
}

test_demo_runs_from_a_clone() {
	only_in_the_long_run
	git clone -q "file://$top" "$scratch/clone"
	expect_status 0 run_make -C "$scratch/clone" demo
	expect_the_demo
}
