# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The model's folders and files depend on each other one way
# guest: none

# Lowest first, as in Documentation/model/source.rst
layers=(base core pci fabric fw eth switch transport ib card control vfio-user qemu)

test_includes_point_down() {
	local index above

	cd "$top/tools/mlx5sim" || return
	expect_equal "$(printf '%s/\n' "${layers[@]}" fuzz tests | sort)" "$(printf '%s\n' */ | sort)"
	for index in "${!layers[@]}"; do
		for above in "${layers[@]:index+1}" fuzz tests; do
			expect_equal "$(grep -rnF "#include \"../$above/" "${layers[index]}")" ''
		done
	done
}

# People search for a syndrome, so it must lead to one refusal.
test_each_refusal_has_its_own_syndrome() {
	local syndromes

	syndromes=$(cat "$top"/tools/mlx5sim/{fw,eth,transport,ib,card}/*.c | tr -d '\n' |
		grep -oE 'STATUS_[A-Z_]+,\s*0x[0-9a-f]{6},' | grep -o '0x.*,' | sort)
	(($(wc -l <<<"$syndromes") > 100))
	expect_equal "$(uniq -d <<<"$syndromes")" ''
}

# One line "USER DEFINER" for each symbol that a file takes from another
list_dependencies() {
	local sources

	mapfile -t sources < <(cd "$top/tools/mlx5sim" && find "${layers[@]}" -name '*.c')
	cd "$build/obj/tools/mlx5sim" || return
	nm --portability --print-file-name --extern-only "${sources[@]/%.c/.o}" | awk '
		$3 == "U" { users[$2] = users[$2] " " $1; next }
		{ definer[$2] = $1 }
		END {
			for (symbol in definer)
				for (n = split(users[symbol], files); n; n--)
					print files[n], definer[symbol]
		}'
}

test_calls_form_no_ring() {
	local dependencies

	dependencies=$(list_dependencies)
	expect_match "$dependencies" 'card/dispatch.o: fw/command.o:'
	expect_status 0 tsort <<<"$dependencies"
}
