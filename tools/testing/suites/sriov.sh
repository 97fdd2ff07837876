# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# SR-IOV and AER behind the IOMMU, under our modules and Debian's
# guest: --cards 2 --vfs 2 --iommu --net plain
# guest: --cards 2 --vfs 2 --iommu --net plain --drivers stock -- each_* vf_* sriov_* correctable_* driver_*

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

devices=/sys/bus/pci/devices
# The second port's, so that the other cases keep the first port's VF
pf=$devices/0000:00:04.1

count_rdma_devices() {
	local all=(/sys/class/infiniband/*)

	echo "${#all[@]}"
}

test_each_function_has_a_strict_domain_of_its_own() {
	local function members

	for function in "$pf" "$pf"/virtfn*; do
		members=("$function"/iommu_group/devices/*)
		expect_equal "$(<"$function/iommu_group/type") ${#members[@]}" 'DMA 1'
	done
}

test_vf_reaches_the_peer() {
	on_vf exchange 44 ibv_rc_pingpong
}

test_sriov_numvfs_removes_and_makes_rdma_devices() {
	expect_equal "$(<"$pf/sriov_totalvfs") $(<"$pf/sriov_numvfs") $(count_rdma_devices)" '2 2 12'
	echo 0 >"$pf/sriov_numvfs"
	expect_equal "$(count_rdma_devices)" 10
	[[ ! -e $devices/0000:00:06.2 ]]

	echo 1 >"$pf/sriov_numvfs"
	expect_equal "$(count_rdma_devices)" 11
	[[ $pf/virtfn0 -ef $devices/0000:00:06.2 && ! -e $devices/0000:00:06.3 ]]
	expect_match "$(ibv_devinfo -d "$(ls "$pf/virtfn0/infiniband")")" 'vendor_part_id:\s+4126'
	expect_equal "$(model_stat refused)" 0
}

test_correctable_error_is_counted_and_harmless() {
	local device=$devices/0000:00:04.0

	mlx5simctl fault aer 0.0 correctable
	await prints 'BadTLP 1' cat "$device/aer_dev_correctable"
	exchange 44 ibv_rc_pingpong
}

# recover PORT SEVERITY NAME_IN_LOG: that port of card 0 gets such an error, and starts anew.
recover() {
	local starts

	starts=$(model_stat commands.INIT_HCA)
	dmesg --clear
	mlx5simctl fault aer "0.$1" "$2"
	await prints "severity=Uncorrectable \($3\).*AER: device recovery successful" dmesg
	await model_stat_exceeds commands.INIT_HCA "$starts"
	await prints '^mlx5_' ls "$devices/0000:00:04.$1/infiniband"
}

# Debian's modules make a new netdev, without the addresses, so this is all that they can show.
test_driver_recovers_from_a_fatal_error() {
	echo 0 >"$pf/sriov_numvfs"
	recover 1 fatal Fatal
}

test_pf_and_vf_carry_traffic_after_a_nonfatal_error() {
	recover 0 nonfatal Non-Fatal
	await is_ready "$RDMA_DEV" "$RDMA_GID"
	exchange 44 ibv_rc_pingpong
	await prints '06.0: the function has been reset, and runs again' dmesg
	await prints 'ACTIVE' ip netns exec "$RDMA_VF_NETNS" rdma link show "$RDMA_VF_DEV/1"
	on_vf exchange 44 ibv_rc_pingpong
}
