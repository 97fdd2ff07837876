# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make install, make deb and make KDIR; in the long run, the demo from each and from a clone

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
	local root="$scratch/a root's \$name" release

	run_make install DESTDIR="${root//\$/\$\$}" PREFIX=/opt/x
	release=$(ls "$cache/distro/lib/modules")
	expect_equal "$(cd "$root" && echo * lib/* opt/x/*bin/*)" "lib opt lib/depmod.d lib/modules $(
		echo opt/x/bin/{mlx5-rdma-run,mlx5sim,mlx5simctl,rdmastat} opt/x/sbin/mlx5-rdma)"
	expect_equal "$(cd "$root/lib/modules/$release/updates/mlx5-rdma" && echo *)" \
		"$(echo {ib_core,ib_uverbs,mlx5_core,mlx5_ib,rdma_ucm}.ko)"
	expect_status 0 "$root/opt/x/bin/rdmastat" --help
}

test_install_refuses_a_relative_prefix() {
	expect_status 2 run_make install DESTDIR="$scratch/relative/" PREFIX=opt
	expect_match "$output" 'PREFIX must be an absolute path'
	[[ ! -e $scratch/relative ]]
}

# This is what depmod would do on a machine that has Debian's kernel.
test_installed_modules_lose_to_the_kernels_own() {
	local root=$scratch/depmod release stock module

	run_make install DESTDIR="$root"
	release=$(ls "$root/lib/modules")
	stock=$cache/distro/lib/modules/$release
	(cd "$stock" && cp -r --parents -t "$root/lib/modules/$release" modules.{order,builtin*} \
		kernel/drivers/{infiniband,net/ethernet/mellanox})
	depmod -b "$root" -C "$root/lib/depmod.d" "$release"
	expect_status 1 grep updates/ "$root/lib/modules/$release/modules.dep"
	depmod -b "$root" -C /dev/null "$release"
	for module in ib_core ib_uverbs mlx5_core mlx5_ib rdma_ucm; do
		grep "^updates/mlx5-rdma/$module.ko:" "$root/lib/modules/$release/modules.dep"
	done
}

test_deb_builds_two_packages() {
	run_make deb
	expect_match "$(dpkg-deb --field "$build"/deb/mlx5-rdma-tools_*.deb Depends)" libibverbs1
	expect_match "$(dpkg-deb --contents "$build"/deb/mlx5-rdma-dkms_*_all.deb)" \
		'/lib/depmod.d/mlx5-rdma.conf.*/usr/sbin/mlx5-rdma.*/usr/src/mlx5-rdma-[0-9.]+/dkms.conf'
}

test_kdir_of_another_version_is_refused() {
	mkdir -p "$scratch/linux/include/generated"
	expect_status 2 run_make KDIR="$scratch/linux"
	expect_match "$output" "has no kernel's headers"
	echo '#define UTS_RELEASE "6.1.0-40-amd64"' >"$scratch/linux/include/generated/utsrelease.h"
	expect_status 2 run_make KDIR="$scratch/linux"
	expect_match "$output" 'for Linux 6.12, but .* is 6.1.0-40-amd64'
}

# From the DKMS package's source, which must be complete
test_kdir_builds_for_that_kernel() {
	local kdir=$cache/debug/kbuild release

	only_in_the_long_run
	tools/vm/setup debug
	DESTDIR=$scratch/kdir PREFIX=/usr VERSION=0 packaging/install dkms
	cd "$scratch/kdir/usr/src/mlx5-rdma-0" || return
	run_make -j "$(nproc)" KDIR="$kdir"
	release=$(<"$kdir/include/config/kernel.release")
	expect_match "$(modinfo -F vermagic "build/$release/src/drivers/infiniband/hw/mlx5/mlx5_ib.ko")" "^$release "
}

test_demo_runs_from_the_tools_package() {
	local usr=$scratch/unpacked/usr

	only_in_the_long_run
	run_make deb
	dpkg-deb --extract "$build"/deb/mlx5-rdma-tools_*.deb "$scratch/unpacked"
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
