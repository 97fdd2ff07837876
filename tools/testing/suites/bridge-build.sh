# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The bridge does not build against a kernel whose RDMA interface is not the one that it knows
# guest: none

# compile_with SED_SCRIPT: one of the bridge's files, against an rdma_cm.h that was edited so
compile_with() {
	local work

	work=$(mktemp -d "$scratch/XXXXXX")
	mkdir "$work/rdma"
	sed "$1" "$cache/distro/headers/include/rdma/rdma_cm.h" >"$work/rdma/rdma_cm.h"
	(cd "$build/distro" && find src \( -type l -o -name config -o -name probed.h \) -print0 |
		xargs -0 cp -P --parents -t "$work")
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$cache/distro/kbuild" M="$work/src" \
		"NOSTDINC_FLAGS=-nostdinc -I$work" \
		drivers/infiniband/core/bridge/cm.o
}

test_unchanged_header_compiles() {
	expect_status 0 compile_with ''
}

test_changed_prototype_fails() {
	expect_status 2 compile_with 's/^int rdma_disconnect(struct rdma_cm_id \*id/&, bool now/'
	expect_match "$output" 'conflicting types for .{1,3}rdma_disconnect'
}

test_function_that_the_kernel_lacks_fails() {
	expect_status 2 compile_with '/^int rdma_disconnect(/d'
	expect_match "$output" 'no previous prototype for .{1,3}rdma_disconnect'
}
