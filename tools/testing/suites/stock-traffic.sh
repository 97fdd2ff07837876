# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's own mlx5 modules pass the pingpongs on the model
# guest: --cards 2 --net plain --drivers stock

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

for program in "${pingpongs[@]}"; do
	add_case "${program}_on_one_card" on_one_card exchange 44 "$program"
	add_case "${program}_between_two" exchange 44 "$program"
done
