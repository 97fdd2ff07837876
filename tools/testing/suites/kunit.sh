# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The KUnit suites; PATTERN picks modules
# guest: --kernel debug --cards 2 --gids 32

declare -A long_options=([ib_core_kunit]=dump_size=100000)

# Print each case of a KTAP report as a TAP line, and all else as comments.
flatten() {
	local line

	while IFS= read -r line; do
		if [[ $line =~ ^\ {4}(1\.\.|ok\ |not\ ok\ ) ]]; then
			echo "${line:4}"
		elif [[ ! $line =~ ^\ *(KTAP|ok\ |1\.\.|#\ (Subtest|module|Totals|.*pass:)) ]]; then
			echo "# $line"
		fi
	done <"$1"
}

main() {
	local module results

	# modprobe waits for the suites, which may take longer than a task is allowed to block.
	[[ -z ${RDMA_TEST_LONG-} ]] || echo 1200 >/proc/sys/kernel/hung_task_timeout_secs
	for module in /lib/modules/*/updates/*_kunit.ko; do
		module=${module##*/}
		module=${module%.ko}
		is_wanted "$module" || continue
		# shellcheck disable=SC2086  # words
		modprobe "$module" ${RDMA_TEST_LONG:+${long_options[$module]-}} || return
		for results in /sys/kernel/debug/kunit/*/results; do
			flatten "$results" || return
		done
		rmmod "$module" || return
	done
	echo 120 >/proc/sys/kernel/hung_task_timeout_secs
}
