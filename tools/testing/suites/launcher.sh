# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# tools/vm/run keeps its promises
# timeout: 900

run=$top/tools/vm/run
bare=("$run" --cards 0 --drivers none --timeout 100)
# More than a socket's address can hold
long_name=$(printf 'long%.0s' {1..30})

# One boot, since each costs seconds.
test_command_runs_as_if_on_the_host() {
	# shellcheck disable=SC2016  # they must stay text
	local arguments=('' 'two  words' $'new\nline' '$(false) `false`' "'\"\\" '*' --help $'\xff')
	local work="$scratch/a b,c" status=0 entry

	mkdir -p "$work"/{out,bin,"$long_name"}
	cd "$work" || return
	ln -s /usr/bin/cat bin/callers-cat
	local passed=("TEXT=${arguments[*]}" EMPTY= 'not a.name=a=b' "TMPDIR=$work/$long_name" "HOME=$work")
	echo host >file
	head -c 300000 /dev/urandom >input
	# shellcheck disable=SC2016  # for the guest to expand
	env "${passed[@]}" PATH="$work/bin:$PATH" USER=caller SSH_AUTH_SOCK=/agent MLX5_RDMA_CACHE="$cache" \
		"${bare[@]}" --kernel $'Distro\n' --mem ' 1GB' --timeout 100s --out out \
		--virtio-net "socket:$work/$long_name/net" -- bash -c 'printf "[%s]" "$PWD" "$UID" "$(<file)" "$@"
		callers-cat >out/copy; ld.so --help >out/loader; cat /proc/$$/environ >out/environ
		getent hosts "$(</proc/sys/kernel/hostname)" >out/hosts
		echo guest >file; echo complaint >&2; sleep 999 & exit 42' \
		guest "${arguments[@]}" <input >stdout 2>stderr || status=$?

	expect_equal "$status" 42
	cmp stdout <(printf '[%s]' "$work" 0 host "${arguments[@]}")
	expect_equal "$(<stderr)" complaint
	cmp input out/copy
	expect_match "$(<out/loader)" 'x86-64-v2 \(supported'
	expect_equal "$(<file)" host
	expect_match "$(<out/hosts)" '^127\.0\.1\.1 +guest'
	expect_equal "$(ls -A "$long_name")" ''

	local -A seen=()
	while IFS= read -r -d '' entry; do
		seen[${entry%%=*}]=$entry
	done <out/environ
	for entry in "${passed[@]}" USER=root; do
		expect_equal "${seen[${entry%%=*}]-}" "$entry"
	done
	expect_equal "${seen[SSH_AUTH_SOCK]-}" ''
	expect_equal "${seen[PATH]%%"$work"/bin:*}" "PATH=$build/bin:$top/tools/vm/bin:"
}

test_gid_table_and_cpu_are_as_asked_for() {
	expect_status 0 "$run" --gids 8 --cpu nehalem,+aes --timeout 200 -- \
		sh -c 'ls -m /sys/class/infiniband/mlx5_1/ports/1/gids; cat /proc/cpuinfo'
	expect_match "$output" $'0, 1, 2, 3, 4, 5, 6, 7\n'
	expect_match "$output" 'Nehalem.* aes '
}

test_time_out_stops_the_guest() {
	expect_status 124 "${bare[@]}" --timeout 2 -- sleep 999
	expect_match "$output" 'stopped after 2 s'
}

# The command brings the time-out forward by ending the sleep that counts it.
test_time_out_shows_what_was_left() {
	# shellcheck disable=SC2016  # for the guest's shell
	expect_status 124 "${bare[@]}" -- sh -c 'sleep 999 & until grep -q nanosleep /proc/$!/stack; do :; done
		kill "$(grep -las "^/run/busybox.sleep" /proc/[0-9]*/cmdline | cut -d / -f 3)"; wait'
	expect_match "$output" $': sleep 999\n +sleep .S.: [a-z_ ]*nanosleep.*stopped after 100 s'
	[[ $output != *'Linux version'* ]]
}

test_run_says_what_happened() {
	expect_status 125 "$run" --net plain --require-rdma --timeout 200 -- \
		sh -c 'rails & until rails -m 8 192.0.2.1; do :; done; wait'
	expect_match "$output" '0.0 +nothing +0 +0 .*Card 0 looped back [0-9]{7} bytes.*no RDMA crossed a cable'
	expect_status 3 "$run" --gids 8 --summary --require-rdma --timeout 200 -- \
		sh -c 'mlx5simctl fault refuse CREATE_SQ; ip link set eth0 up || exit 3'
	expect_match "$output" "No RDMA crossed.*the model's log.*CREATE_SQ"
}

test_oops_fails_the_run() {
	expect_status 125 "${bare[@]}" -- bash -c 'echo c >/proc/sysrq-trigger'
	expect_match "$output" 'reported a bug: .*Kernel panic'
}

test_warning_fails_a_command_that_succeeded() {
	expect_status 125 "${bare[@]}" -- bash -c 'echo "<4>WARNING: on purpose" >/dev/kmsg'
	expect_match "$output" 'reported a bug: .*WARNING: on purpose'
}

# start_waiting DIRECTORY: a run that keeps its files there and waits for a line on $DIRECTORY.in.
# Its process group is $!.
start_waiting() {
	mkdir "$1"
	mkfifo "$1.in"
	set -m
	# shellcheck disable=SC2016  # for the guest to expand
	TMPDIR=$1 "$run" --drivers none --timeout 100 --cable "0.0=socket:$1/cable" -- \
		sh -c 'echo ready; read -r line; echo "$line"' <>"$1.in" >"$1.log" 2>&1 &
	set +m
	# shellcheck disable=SC2064  # this run's group, which the case's end would miss
	trap "kill -- -$! 2>/dev/null || true" EXIT
}

is_empty_group() {
	! pgrep -g "$1" -r D,R,S,T
}

# find_victim all|model|qemu: in $group, once QEMU has opened its console
find_victim() {
	compgen -G "$work/*/console.log" >/dev/null || return
	case $1 in
	all) victim=-$group ;;
	model) victim=$(pgrep -g "$group" -x mlx5sim) ;;
	qemu) victim=$(pgrep -P "$(pgrep -g "$group" -x mlx5sim)") ;;
	esac
}

# is_ended_by SIGNAL VICTIM STATUS MESSAGE
is_ended_by() {
	local work="$scratch/$1 $2 $long_name" status=0 group victim

	start_waiting "$work"
	group=$!
	await find_victim "$2"
	[[ -S $work/cable ]]
	kill -s "$1" -- "$victim"
	wait "$group" || status=$?
	expect_equal "$status" "$3"
	expect_match "$(<"$work.log")" "$4"
	await is_empty_group "$group"
	expect_equal "$(ls -A "$work")" ''
}

add_case ctrl_c_leaves_nothing is_ended_by INT all 130 ''
add_case crash_of_qemu_leaves_nothing is_ended_by KILL qemu 125 'QEMU died: Killed'
add_case crash_of_the_model_leaves_nothing is_ended_by KILL model 125 'failed with status 137'

test_two_runs_keep_apart() {
	local work="$scratch/two runs $long_name" first

	start_waiting "$work"
	first=$!
	await grep -q ready "$work.log"
	TMPDIR=$work "$build/bin/mlx5simctl" speed 0.1 $'25G\n'
	expect_match "$(TMPDIR=$work "$run" --drivers none --timeout 100 -- mlx5simctl stats)" \
		'port.0.1.gbps 100'
	expect_match "$(TMPDIR=$work "$build/bin/mlx5simctl" stats)" 'port.0.1.gbps 25'
	echo 'still here' >"$work.in"
	wait "$first"
	expect_match "$(<"$work.log")" 'still here'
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
	refused "power of two.*not '100'" --gids 100
	refused "not 'theirs'" --drivers theirs
	refused "not 'rr'" --net rr
	refused "not '0.4=tap:x'" --cable 0.4=tap:x
	refused "not '1t'" --mem 1T
	refused "cpu help', not 'z80'" --cpu z80
	refused 'needs --accel kvm' --cpu host
	refused 'needs --mem 1024M' --kernel debug --mem 512M
	refused "only Debian's kernel" --kernel debug --drivers stock
	refused 'takes no value' --iommu=on
	refused 'has only Ethernet' --link InfiniBand --card cx6dx
	refused 'cannot be bonded' --link infiniband --net xor
	refused 'needs --link ethernet' --link infiniband --vfs 1
	refused 'only with --kernel latest' --drivers stock --vfs 1 --net xor
	refused 'needs drivers' --net plain --drivers none
	refused 'for Soft-RoCE' --net plain --cards 0
	refused 'not a socket' --virtio-net "socket:$top/Makefile"
	refused 'root directory' --out /
}
