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

# each_sf COUNT add|del
each_sf() {
	local pf n port

	for pf in "${pfs[@]}"; do
		for ((n = 0; n < $1 / functions; n++)); do
			port=pci/$pf/$((32768 + n))
			if [[ $2 == del ]]; then
				echo "port del $port"
				continue
			fi
			echo "port add pci/$pf flavour pcisf pfnum ${pf##*.} sfnum $n"
			echo "port function set $port state active"
		done
	done | devlink -b -
	await_closely has_devices "$([[ $2 == add ]] && echo "$1" || echo 0)"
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
		timed "sfs_$count" each_sf "$count" add
		timed "no_sfs_$count" each_sf "$count" del
	done
}
