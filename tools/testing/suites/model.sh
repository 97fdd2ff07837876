# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The model's unit tests, under ASan and UBSan; PATTERN picks programs
# timeout: 600

main() {
	local source name status=0

	for source in "$top"/tools/mlx5sim/tests/*_test.c; do
		name=$(basename "$source" _test.c)
		is_wanted "$name" || continue
		CMOCKA_MESSAGE_OUTPUT=TAP "$build/tests/${name}_test" || status=$?
	done
	return "$status"
}
