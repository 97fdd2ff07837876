# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/testing/run counts rightly, and takes a broken suite for a failure

# verdict STATUS TOTALS: run the suite that is on standard input.
verdict() {
	cat >"$scratch/sample.sh"
	expect_status "$1" env -u RDMA_TEST_LONG tools/testing/run "$scratch/sample.sh${3-}"
	expect_equal "${output##*$'\n'}" "$2"
}

test_results_are_counted() {
	verdict 1 '1 passed, 2 failed, 1 skipped' < <(printf '%s\n' \
		'test_a() { true; }' \
		'test_b() { false; true; }' \
		'test_c() { skip for a reason; }' \
		'add_case d expect_equal "1 2" 1')
	expect_match "$output" 'ok 3 - c # SKIP for a reason'
	expect_match "$output" "FAILED sample: b"$'\n'"FAILED sample: d"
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

test_a_suite_that_crashes_at_its_end_fails() {
	verdict 1 '1 passed, 1 failed, 0 skipped' <<<'main() { echo 1..1; echo ok 1; return 3; }'
}

test_a_hung_case_fails_alone() {
	verdict 1 '1 passed, 1 failed, 0 skipped' <<<'case_seconds=3; add_case a sleep 999; add_case b true'
}

test_a_hung_suite_fails() {
	verdict 1 '0 passed, 2 failed, 0 skipped' < <(printf '%s\n' '# timeout: 1' 'main() { sleep 999; }')
}

test_an_unknown_suite_is_refused() {
	expect_status 2 tools/testing/run nonesuch:a
	expect_match "$output" "no suite 'nonesuch'"
}
