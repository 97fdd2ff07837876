# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Unmodified programs use both members of a bond
# guest: --cards 2 --net xor

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

for program in "${pingpongs[@]}" ib_write_bw; do
	add_case "$program" exchange 44 "$program"
done
