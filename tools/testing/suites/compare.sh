# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each difference between our firmware commands and those of Debian's modules has a reason
# timeout: 600

case_seconds=500
compare=$top/tools/compare

# This also shows that either driver works on a card that the other has had.
test_no_difference_is_unexplained() {
	expect_status 0 "$compare/run"
	echo "# $output"
}

differences_in() {
	printf '%s\n' "$@" | awk -f "$compare/differences.awk" | LC_ALL=C sort
}

test_commands_fields_and_orders_are_found() {
	expect_equal "$(differences_in '# ours.probe' '0.0 INIT_HCA' '0.0 ALLOC_UAR' '0.0 NOP' \
		'0.0 CREATE_SQ ctx.cqn=0x1 ctx.ts_format=0x1' \
		'# stock.probe' '0.0 ALLOC_UAR' '0.0 INIT_HCA' '0.0 CREATE_SQ ctx.cqn=0x9 ctx.reg_umr=0x1')" \
		"$(printf '%s\n' 'ours CREATE_SQ ctx.ts_format=0x1' 'ours INIT_HCA before ALLOC_UAR' 'ours NOP' \
			'stock ALLOC_UAR before INIT_HCA' 'stock CREATE_SQ ctx.reg_umr')"
}

# judge STATUS REASONS DIFFERENCE...
judge() {
	printf %b "$2" >"$scratch/reasons"
	expect_status "$1" "$compare/judge" "$scratch/reasons" < <(printf '%s\n' "${@:3}")
}

test_unlisted_stale_and_bare_entries_fail() {
	judge 0 'Why.\n\tours A*\n' 'ours A b'
	judge 1 'Why.\n\tours A*\n' 'ours A b' 'stock C'
	expect_match "$output" 'unexplained: stock C'
	judge 1 'Why.\n\tours A*\n\tours B\n' 'ours A b'
	expect_match "$output" 'stale: ours B'
	judge 1 'Why.\n\n\tours A*\n' 'ours A b'
	expect_match "$output" 'no reason: ours A'
}

test_reasons_may_come_from_any_editor() {
	judge 0 '\xef\xbb\xbfWhy.\r\n    ours A  \r\n\r\nWhy.\r\n\tours B' 'ours A' 'ours B'
}
