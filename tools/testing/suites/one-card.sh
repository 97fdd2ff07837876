# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The pingpongs and perftest between two processes on one card
# guest: --cards 2 --net plain
# timeout: 600

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

for version in 44 65; do
	for program in "${pingpongs[@]}" "${perftests[@]}"; do
		add_case "${program}_$version" on_one_card exchange "$version" "$program"
	done
done
