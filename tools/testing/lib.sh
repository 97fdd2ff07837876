# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a shell suite can use, on the host and in a guest. See Documentation/develop/testing.rst.

# shellcheck source=tools/vm/lib.sh
. "${BASH_SOURCE[0]%/*}/../vm/lib.sh"

# Set by run-suites: the suite's file, the cases to run (* for all, or their names joined by |),
# and a directory that ends with the suite.
declare suite pattern scratch
skip_status=77
case_seconds=120
case_names=()
declare -A case_commands=()

# add_case NAME COMMAND...: for tables. A function named test_NAME is a case without this.
add_case() {
	local command

	printf -v command '%q ' "${@:2}"
	[[ -z ${case_commands[$1]-} ]] || die "two cases are named '$1'"
	case_names+=("$1") case_commands[$1]=$command
}

is_wanted() {
	[[ $1 == @($pattern) ]]
}

# The cases in the order of the file, then those of add_case. A suite whose main() has other cases
# defines its own, so that they can be run by name. It is called on the host.
list_cases() {
	shell_cases
}

# list_selftests GROUP: the host may have their libraries only in the cache.
list_selftests() {
	LD_LIBRARY_PATH=$build/lib "$build/tests/selftests" --list "$1"
}

shell_cases() {
	local line

	while read -r line; do
		[[ ! $line =~ ^test_([a-z0-9_]+)\(\) ]] || echo "${BASH_REMATCH[1]}"
	done <"$suite"
	((${#case_names[@]} == 0)) || printf '%s\n' "${case_names[@]}"
}

# tools/vm/run, without the caller's PATH and locale, on which no test should depend
vm_run=(env PATH=/usr/bin LC_ALL=C "$top/tools/vm/run")

# run_case COMMAND: sets $status. It ends, with all that it started, after $case_seconds.
run_case() {
	local output=$case_output limit=$case_seconds result pid

	[[ -z ${RDMA_TEST_LONG-} ]] || limit=$((limit * 10))
	limit=$((limit + ${RDMA_TEST_SECONDS:-0}))
	exec {result}<> <(:)
	set -m
	{
		(
			set -eE
			shopt -s inherit_errexit
			trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
			eval "$1"
		) >"$output" 2>&1
		echo "$?" >&"$result"
	} &
	pid=$!
	set +m
	disown "$pid"
	# shellcheck disable=SC2064  # this case's group
	trap "kill -- -$pid 2>/dev/null; exit 143" INT TERM HUP
	if ! read -r -t "$limit" -u "$result" status; then
		echo "stopped after $limit s" >>"$output"
		status=1
	fi
	kill -- "-$pid" 2>/dev/null
	exec {result}>&-
}

run_cases() {
	local name line number=0 status wanted=() case_output -

	set +e
	# Two guests may share the directory.
	case_output=$(mktemp "$scratch/.output.XXXXXX")
	for name in $(shell_cases); do
		! is_wanted "$name" || wanted+=("$name")
	done

	echo "1..${#wanted[@]}"
	for name in "${wanted[@]}"; do
		run_case "${case_commands[$name]-test_$name}"
		line="ok $((++number)) - $name"
		if ((status == 0)); then
			echo "$line"
		elif ((status == skip_status)); then
			echo "$line # SKIP $(tail -n 1 "$case_output")"
		else
			echo "not $line"
			tail -n 100 "$case_output" | awk '{ print "# " $0 }'
		fi
		((status != 0)) || while read -r line; do
			[[ $line != '# '* ]] || echo "$line"
		done <"$case_output"
	done
}

# A suite that prints TAP by other means defines its own.
main() {
	run_cases
}

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

skip() {
	printf '%s\n' "$*" >&2
	exit "$skip_status"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
	[[ $1 == "$2" ]] || fail "line ${BASH_LINENO[0]}: expected '$2', got '$1'"
}

# expect_match TEXT REGEX
expect_match() {
	[[ $1 =~ $2 ]] || fail "expected /$2/ in: $1"
}

# expect_status STATUS COMMAND...: leaves both of its streams in $output.
expect_status() {
	local status=0

	output=$("${@:2}" 2>&1) || status=$?
	((status == $1)) || fail "${*:2}: expected status $1, got $status: $output"
}

# prints REGEX COMMAND...: a condition for await.
prints() {
	[[ $("${@:2}" 2>&1) =~ $1 ]]
}

# Reading this is a pause that starts no program. Opening it sets $!, so that is done but once.
exec {never}<> <(:)

# await COMMAND...: repeat it until it succeeds, for at most a minute.
await() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		read -r -t 0.05 -u "$never" || true
	done
}

require_rdma_core() {
	(($1 == 44)) || [[ -e $cache/rdma-core-65/.key ]] || skip 'rdma-core 65 needs micromamba'
}

# use_rdma_core 44|65: choose the library, and its ibv_* programs, for the rest of the case.
use_rdma_core() {
	local prefix=$cache/rdma-core-65/env

	require_rdma_core "$1"
	(($1 == 65)) || return 0
	export PATH=$build/tests/rdma-core-65:$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib
}

# use_programs PART...: in a guest, lay those parts of the cache over /usr. That hides the mounts
# below, and can be done but once.
use_programs() {
	local layers

	printf -v layers '%s/usr:' "${@/#/$cache/}"
	mount --mkdir --bind /lib/modules /run/modules &&
		mount -t overlay -o "lowerdir=$layers/usr" "$1" /usr &&
		mount --bind /run/modules /lib/modules
}

# become_second_guest ADDRESS: each guest's card 0 starts with the same MAC and IP address.
become_second_guest() {
	ip link set "$RDMA_NETDEV" address 02:00:00:00:00:02
	ip address flush dev "$RDMA_NETDEV"
	ip address add "$1/24" dev "$RDMA_NETDEV"
	await prints "$1" ibv_devinfo -v -d "$RDMA_DEV"
}

# model_stat NAME: one value of "mlx5simctl stats".
model_stat() {
	[[ $'\n'$(mlx5simctl stats) =~ $'\n'"$1 "([0-9]+) ]] || fail "the model has no statistic $1"
	echo "${BASH_REMATCH[1]}"
}

# Firmware's objects, less the receive filters, which IPv6 adds to some time after a link comes up
settled_objects() {
	mlx5simctl stats | awk '$1 == "objects" { n += $2 } $1 ~ /^objects.flow_(entry|group)$/ { n -= $2 } END { print n }'
}

# model_stat_exceeds NAME VALUE: a condition for await.
model_stat_exceeds() {
	(($(model_stat "$1") > $2))
}

# The one in the cache, for the host.
tshark() {
	local usr=$cache/referees/usr

	LD_LIBRARY_PATH=$usr/lib/x86_64-linux-gnu WIRESHARK_CONFIG_DIR=$scratch "$usr/bin/tshark" -n "$@" \
		2> >(grep -v '^Running as user' >&2)
}

# call_through COMMAND... -- FUNCTION ARG...: call one of the suite's functions in a shell that
# COMMAND starts.
call_through() {
	local split=$#

	while [[ ${!split} != -- ]]; do
		split=$((split - 1))
	done
	# shellcheck disable=SC2016  # for that shell to expand
	"${@:1:split-1}" bash -uo pipefail -c \
		'. "$1" && suite=$2 pattern=$3 scratch=$4 && . "$suite" && set -e; "${@:5}"' call \
		"$top/tools/testing/lib.sh" "$suite" "$pattern" "$scratch" "${@:split+1}"
}

# in_guest OPTION... -- FUNCTION ARG...: the same in a new guest. Its writes to $scratch last.
in_guest() {
	local options=() added

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	read -ra added <<<"${RDMA_TEST_GUEST-}"
	call_through "${vm_run[@]}" --out "$scratch" "${options[@]}" "${added[@]}" -- "$@"
}
