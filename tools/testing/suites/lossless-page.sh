# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The commands of the manual's page on lossless RoCE do what it says, also on the wire

# shellcheck source=tools/testing/monitoring.sh
. "$top/tools/testing/monitoring.sh"

page=$top/Documentation/operate/lossless.rst

test_the_page_can_be_followed() {
	local options

	read -ra options < <(sed -n 's|^   \$ tools/vm/run ||p' "$page")
	expect_status 0 "${vm_run[@]}" "${options[@]}" --pcap "$scratch/pcap" -- bash -ec "$(
		declare -p top cache
		declare -f use_newest_dcb
		echo use_newest_dcb
		sed -n 's/^   # //p' "$page"
	)"
	expect_match "$output" 'rx_prio3_pause: [1-9].*rx_prio3_discards: 0'

	# The VLAN, priority and DSCP of the pod's RDMA writes, and the priorities that were paused
	expect_equal "$(tshark -r "$scratch/pcap" -T fields -E separator=, \
		-Y '(ip.src == 203.0.113.100 && infiniband.bth.opcode == 7) || macc' \
		-e vlan.id -e vlan.priority -e ip.dsfield.dscp -e macc.cbfc.enbv | sort -u | xargs)" \
		',,,0x0008 100,3,26,'
}
