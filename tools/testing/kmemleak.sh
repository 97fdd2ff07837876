# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What tools/testing/run does last in every guest with the debug kernel.

test_nothing_leaked() {
	local kmemleak=/sys/kernel/debug/kmemleak module leaks dir

	for dir in /run/opensm/*; do
		[[ ! -e $dir ]] || subnet-manager stop "${dir##*/}"
	done
	# A loaded module's data could still point at what it has lost.
	for module in $(our_modules | tac); do
		[[ ! -e /sys/module/$module ]] || rmmod "$module"
	done
	# kmemleak reports only what is 5 s old and did not change between two scans.
	echo scan >"$kmemleak"
	sleep 5
	echo scan >"$kmemleak"
	leaks=$(<"$kmemleak")
	[[ -z $leaks ]] || fail "$leaks"
}
