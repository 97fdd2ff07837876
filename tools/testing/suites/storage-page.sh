# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The commands of the manual's page on storage do what it says

page=$top/Documentation/start/storage.rst

test_the_page_can_be_followed() {
	local options

	read -ra options < <(sed -n 's|^   \$ tools/vm/run ||p' "$page")
	expect_status 0 "${vm_run[@]}" "${options[@]}" -- bash -ec "$(sed -n 's/^   # //p' "$page")"
	expect_match "$output" 'over NVMe'
	expect_match "$output" 'mlx5_0 +- +\[nvme_rdma\] +1 +0 +3 '
	expect_match "$output" 'over NFS'
}
