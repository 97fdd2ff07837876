# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/testing/run counts rightly, and takes a broken suite for a failure
# guest: none

export RDMA_TEST_LOG=${scratch-}/log

# verdict STATUS TOTALS [:PATTERN]: run the suite that is on standard input.
verdict() {
	cat >"$scratch/sample.sh"
	expect_status "$1" env -u RDMA_TEST_LONG tools/testing/run "$scratch/sample.sh${3-}"
	expect_equal "${output##*$'\n'}" "$2"
}

# plan ARGUMENT...: a line "PLACE: SUITE CASES" for each job, without running it
plan() (
	# shellcheck source=tools/testing/plan.sh
	. "$top/tools/testing/plan.sh"
	is_whole_run=${WHOLE-}
	for argument; do
		choose "$argument"
	done
	for place in "${places[@]}"; do
		describe_place "$place" | sed -n "3,\$s,.*/\\(.*\\)\\.sh:,${place/#host*/host}: \\1 ,p"
	done
)

test_results_are_counted_and_only_failures_are_shown() {
	RDMA_TEST_SEED=17 verdict 1 '1 passed, 2 failed, 1 skipped' < <(printf '%s\n' \
		'test_a() { true; }' \
		'test_b() { false; true; }' \
		'test_c() { skip for a reason; }' \
		'add_case d expect_equal "1 2" 1')
	expect_match "$output" "RDMA_TEST_SEED=17 .*FAILED sample: 1 passed, 2 failed, 1 skipped"
	expect_match "$output" "not ok 4 - d"$'\n'"# line [0-9]+: expected '1', got '1 2'"
	expect_match "$output" "FAILED sample: b"$'\n'"FAILED sample: d"
	[[ $output != *'ok 1 - a'* ]]
	expect_match "$(<"$RDMA_TEST_LOG")" 'ok 1 - a.*ok 3 - c # SKIP for a reason'
}

# The seed that a suite is given, which must be the one that the run prints
seed_of_a_run() {
	# shellcheck disable=SC2016  # for the suite to expand
	verdict 0 '1 passed, 0 failed, 0 skipped' <<<'test_a() { echo "$RDMA_TEST_SAMPLE" >"$suite.seed"; }'
	expect_match "$output" "RDMA_TEST_SEED=$(<"$scratch/sample.sh.seed") "
	cat "$scratch/sample.sh.seed"
}

test_the_seed_follows_the_commit() {
	local commit=(git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a) first second

	unset RDMA_TEST_SEED
	export GIT_DIR=$scratch/git GIT_WORK_TREE=$scratch
	first=$(seed_of_a_run)
	expect_match "$first" '^[1-9]'
	git init -q
	"${commit[@]}"
	first=$(seed_of_a_run)
	expect_equal "$(seed_of_a_run)" "$first"
	"${commit[@]}"
	second=$(seed_of_a_run)
	((second != first))
	expect_equal "$(RDMA_TEST_SEED=$first seed_of_a_run)" "$first"
}

# Each waits for the other.
test_two_places_run_at_once() {
	echo "test_a() { : >'$scratch/a'; await test -e '$scratch/b'; }" >"$scratch/a.sh"
	echo "test_b() { : >'$scratch/b'; await test -e '$scratch/a'; }" >"$scratch/b.sh"
	RDMA_TEST_JOBS=2 expect_status 0 tools/testing/run "$scratch"/{a,b}.sh
}

test_suite_without_a_guest_takes_no_guests_place() {
	echo "test_a() { : >'$scratch/c'; await test -e '$scratch/d'; }" >"$scratch/c.sh"
	printf '%s\n' '# guest: none' "test_b() { : >'$scratch/d'; await test -e '$scratch/c'; }" >"$scratch/d.sh"
	RDMA_TEST_JOBS=1 expect_status 0 tools/testing/run "$scratch"/{c,d}.sh
	expect_match "$output" '2 passed, 0 failed'
}

test_guest_lines_divide_the_cases() {
	unset RDMA_TEST_LONG RDMA_TEST_GUEST
	printf '%s\n' '# guest: --kernel debug -- a*' '# guest: --cards 2 -- ...' '# guest: --iommu -- b c' \
		'# long guest: --vfs 1' 'add_case '{a1,a2,b,x.c}' true' >"$scratch/s.sh"
	expect_equal "$(plan "$scratch/s.sh")" \
		$'--kernel debug: s a1|a2\n--kernel debug: kmemleak *\n--cards 2: s b|x.c\n--iommu: s b|x.c'
	expect_equal "$(RDMA_TEST_GUEST='--kernel latest' plan "$scratch/s.sh:a2")" \
		'--kernel debug --kernel latest: s a2'
	expect_equal "$(RDMA_TEST_LONG=1 plan "$scratch/s.sh")" '--vfs 1: s *'
	echo '# guest: --cards 3 -- gone' >>"$scratch/s.sh"
	expect_status 1 plan "$scratch/s.sh"
	expect_match "$output" "'gone' in a guest line matches no case"
}

test_a_whole_run_takes_a_share_of_some_lines() {
	local seed drawn=''

	unset RDMA_TEST_LONG RDMA_TEST_GUEST
	printf '%s\n' '# guest: --iommu -- a 1/3 b*' 'add_case '{a,b1,b2,b3,b4,b5}' true' >"$scratch/s.sh"
	expect_equal "$(plan "$scratch/s.sh")" '--iommu: s a|b1|b2|b3|b4|b5'
	for seed in 1 2 3; do
		drawn+="$(WHOLE=1 RDMA_TEST_SAMPLE=$seed plan "$scratch/s.sh")|"
	done
	expect_equal "$(grep -oE '\b(a|b[1-5])\b' <<<"$drawn" | sort | xargs)" 'a a a b1 b2 b3 b4 b5'
}

test_a_whole_run_may_draw_nothing_from_a_suite() {
	local seed drawn=''

	unset RDMA_TEST_LONG RDMA_TEST_GUEST
	printf '%s\n' '# guest: --iommu -- 1/2 a' 'add_case a true' >"$scratch/s.sh"
	for seed in 1 2; do
		WHOLE=1 RDMA_TEST_SAMPLE=$seed expect_status 0 plan "$scratch/s.sh"
		drawn+=$output
	done
	expect_equal "$drawn" '--iommu: s a'
}

test_a_case_of_any_kind_is_found_by_name() {
	output=$(plan '@(devinfo_44|retries_run_out|lowest_index_wins|test_query_pkey|ib_gid|rping_from_rxe)')
	expect_match "$output" ': clients devinfo_44'
	expect_match "$output" ': selftests traffic\.retries_run_out'
	expect_match "$output" 'host: model steering\.lowest_index_wins'
	expect_match "$output" ': pyverbs test_device\.DeviceTest\.test_query_pkey'
	expect_match "$output" ': kunit ib_gid\.'
	expect_match "$output" 'host: soft-roce rping_from_rxe'
}

test_every_selftest_is_in_an_area() {
	local names

	mapfile -t names < <(ls tools/testing/selftests/rdma --ignore={lib,eswitch,pages})
	diff <(plan "${names[@]}" | sed -n 's/.*: selftests //p' | tr '|' '\n' | sort -u) \
		<(list_selftests plain | sort)
}

test_a_pattern_picks_cases() {
	verdict 0 '1 passed, 0 failed, 0 skipped' ':g*' <<<'add_case good true; add_case bad false'
}

test_waiting_leaves_the_last_job_alone() {
	local job

	true &
	job=$!
	await true
	expect_equal "$!" "$job"
}

test_an_empty_suite_fails() {
	verdict 1 '0 passed, 1 failed, 0 skipped' </dev/null
}

test_a_suite_that_stops_early_fails() {
	verdict 1 '1 passed, 1 failed, 0 skipped' <<<'main() { echo 1..2; echo ok 1; }'
}

test_a_result_in_the_middle_of_a_line_is_shown() {
	verdict 1 '1 passed, 1 failed, 0 skipped' <<<'main() { echo 1..2; echo cause: not ok 1; echo ok 2; }'
	expect_match "$output" 'cause: not ok 1'
}

test_a_suite_that_crashes_at_its_end_fails() {
	verdict 1 '1 passed, 1 failed, 0 skipped' <<<'main() { echo 1..1; echo ok 1; return 3; }'
}

test_a_hung_case_fails_alone() {
	verdict 1 '1 passed, 1 failed, 0 skipped' <<<'case_seconds=3; add_case a sleep 999; add_case b true'
}

test_a_hung_suite_fails() {
	verdict 1 '0 passed, 1 failed, 0 skipped' < <(printf '%s\n' '# timeout: 1' 'main() { sleep 999; }')
}

test_an_unknown_suite_is_refused() {
	expect_status 2 tools/testing/run nonesuch:a
	expect_match "$output" "no suite 'nonesuch'"
}
