# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The parts of tools/vm/setup that have DPDK, and the newest programs that Debian has.

newest_release=forky
newest_packages=(ibverbs-providers ibverbs-utils iproute2 python3-pyverbs python3-scapy)

# unpack_testpmd RELEASE DIR: its package would also bring every other driver, and a compiler.
unpack_testpmd() {
	local libraries

	update_lists "$1"
	mapfile -t libraries < <(dependencies "$1" dpdk-dev | grep -E '^lib(rte-|[a-ce-z])')
	unpack_with_dependencies "$1" "$2" "${libraries[@]}" '~n^librte-mempool-ring[0-9]+$'
	unpack "$1" "$2" dpdk-dev
	find "$2/usr/bin" -name 'dpdk-*' ! -name dpdk-testpmd -delete
}

make_dpdk() {
	say "Unpacking DPDK's testpmd into $1"
	rm -rf "${1:?}"/*
	unpack_testpmd host "$1"
	drop_documents "$1"
}

make_newest() {
	local dir=$1

	say "Unpacking Debian testing's programs into $dir: ${newest_packages[*]} testpmd"
	rm -rf "${dir:?}"/*
	unpack_with_dependencies "$newest_release" "$dir" "${newest_packages[@]}"
	unpack_testpmd "$newest_release" "$dir"
	mv "$dir/usr/share/doc/rdma-core/tests" "$dir/tests"
	drop_documents "$dir"
	find "$dir/tests" -name '*.gz' -exec gunzip {} +
	# Once here, and not slowly in every guest
	PYTHONHOME=$dir/usr quietly "$dir/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" \
		--library-path "$dir/usr/lib/x86_64-linux-gnu" "$dir/usr/bin/python3" -m compileall -q \
		"$dir/tests" "$dir"/usr/lib/python3*
}
