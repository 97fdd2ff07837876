# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Loading the modules, and the memory that they take
# shellcheck disable=SC2034,SC2154  # variables are shared with guest.sh and the test libraries

# The same sum as in scale.c
kib_outside_kernel() {
	echo 3 >/proc/sys/vm/drop_caches
	echo 1 >/proc/sys/vm/stat_refresh
	awk '$1 ~ /^(nr_free_pages|nr_zone_(in)?active_(anon|file)|count:)$/ { pages += $2 }
		END { print 4 * pages }' /proc/zoneinfo
}

# Our driver resets a function that has been used. After a boot none has.
part_load() {
	local free

	unload "${modules[@]}"
	echo 1 | tee /sys/bus/pci/devices/0000:00:0{4,5}.{0,1}/reset >/dev/null
	timed first_load load_modules
	await is_quiet
	timed unload unload "${modules[@]}"
	free=$(kib_outside_kernel)
	timed load load_modules
	await is_quiet
	echo "device_kib $(((free - $(kib_outside_kernel)) / functions)) -"
	bring_up
}
