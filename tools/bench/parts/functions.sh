# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# VFs and subfunctions, in equal shares on the four PFs
# shellcheck disable=SC2034,SC2154  # variables are shared with guest.sh and the test libraries

pfs=(0000:00:0{4,5}.{0,1})

has_devices() {
	local devices=(/sys/class/infiniband_verbs/uverbs*)

	((${#devices[@]} == functions + $1))
}

set_vfs() {
	local pf

	for pf in "${pfs[@]}"; do
		echo $(($1 / functions)) >"/sys/bus/pci/devices/$pf/sriov_numvfs"
	done
	await_closely has_devices "$1"
}

# each_sf COMMAND: for devlink, with & for the port
each_sf() {
	devlink port show | sed -n "/flavour pcisf/ { s/: .*//; s/.*/$1/p }" | devlink -b -
}

add_sfs() {
	local pf n

	for pf in "${pfs[@]}"; do
		for ((n = 0; n < $1 / functions; n++)); do
			echo "port add pci/$pf flavour pcisf pfnum ${pf##*.} sfnum $n"
		done
	done | devlink -b -
	each_sf 'port function set & state active'
	await_closely has_devices "$1"
}

# Debian builds its modules without subfunctions.
part_functions() {
	local count pf

	for count in 12 120; do
		timed "vfs_$count" set_vfs "$count"
		await is_quiet
		timed "no_vfs_$count" set_vfs 0
	done
	[[ $side == ours ]] || return 0
	for pf in "${pfs[@]}"; do
		devlink dev eswitch set "pci/$pf" mode switchdev
	done
	for count in 12 120; do
		timed "sfs_$count" add_sfs "$count"
		timed "no_sfs_$count" each_sf 'port del &'
	done
}
