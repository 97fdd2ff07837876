# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/vm/run keeps its promises
# timeout: 600

run=$top/tools/vm/run
bare=("$run" --cards 0 --drivers none --timeout 100)

# One boot, since each costs seconds.
test_command_runs_as_if_on_the_host() {
	# shellcheck disable=SC2016  # they must stay text
	local arguments=('' 'two  words' $'new\nline' '$(false) `false`' "'\"\\" '*' --help $'\xff')
	local work="$scratch/a b,c" status=0

	mkdir -p "$work/out"
	cd "$work" || return
	echo host >file
	head -c 300000 /dev/urandom >input
	# shellcheck disable=SC2016  # for the guest to expand
	"${bare[@]}" --out out -- bash -c 'printf "[%s]" "$PWD" "$UID" "$(<file)" "$@"
		cat >out/copy; echo guest >file; echo complaint >&2; sleep 999 & exit 42' \
		guest "${arguments[@]}" <input >stdout 2>stderr || status=$?

	expect_equal "$status" 42
	cmp stdout <(printf '[%s]' "$work" 0 host "${arguments[@]}")
	expect_equal "$(<stderr)" complaint
	cmp input out/copy
	expect_equal "$(<file)" host
}

test_time_out_stops_the_guest() {
	expect_status 124 "${bare[@]}" --timeout 2 -- sleep 999
	expect_match "$output" 'stopped after 2 s'
}

test_oops_fails_the_run() {
	expect_status 125 "${bare[@]}" -- bash -c 'echo c >/proc/sysrq-trigger'
	expect_match "$output" 'reported a bug: .*Kernel panic'
}

test_warning_fails_a_command_that_succeeded() {
	expect_status 125 "${bare[@]}" -- bash -c 'echo "<4>WARNING: on purpose" >/dev/kmsg'
	expect_match "$output" 'reported a bug: .*WARNING: on purpose'
}

# refused MESSAGE OPTION...
refused() {
	expect_status 125 "$run" "${@:2}" -- true
	expect_match "$output" "$1"
}

test_bad_options_are_refused() {
	refused "unknown option '--colour'" --colour red
	refused "a command goes after --" ls
	refused "takes 0 to 15.*not '16'" --cards 16
	refused "takes 0 to 15.*not '-1'" --cards=-1
	refused "not 'theirs'" --drivers theirs
	refused "not 'rr'" --net rr
	refused "not '0.2=tap:x'" --cable 0.2=tap:x
	refused "not '1T'" --mem 1T
	refused 'needs --mem 1024M' --kernel debug --mem 512M
	refused "only Debian's kernel" --kernel debug --drivers stock
	refused 'needs drivers' --net plain --drivers none
	refused 'for Soft-RoCE' --net plain --cards 0
	refused 'not a socket' --virtio-net "socket:$top/Makefile"
	refused 'root directory' --out /
}
