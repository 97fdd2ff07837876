# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# From the arguments of tools/testing/run and the suites' headers: which cases run where.
# A place is the options of a guest; or "host FILE" for a suite that boots guests of its own, or
# "host-only FILE" for one that boots none. Suites that ask for the same guest share a boot.

declare -g top
suites=$top/tools/testing/suites
selftests=$top/tools/testing/selftests/rdma
MOST_TIMED_CASES=4 # in one suite
DEBUG_SLOWDOWN=3

places=()
is_whole_run='' # no argument names a suite, an area or a case
declare -A files   # for each place: its suites' files, one a line
declare -A seconds # for each place: its time limit
declare -A picks   # for each "PLACE FILE": the names of the cases, joined by |, or *

# kernel_of PLACE: the last --kernel counts, as it does for tools/vm/run.
kernel_of() {
	if [[ $1 != host* && $1 =~ .*--kernel[\ =]([^ ]+) ]]; then
		echo "${BASH_REMATCH[1]}"
	else
		echo distro
	fi
}

# time_limit FILE PLACE
time_limit() {
	local limit

	limit=$(sed -n 's/^# timeout: *//p' "$1")
	[[ ${limit:=300} =~ ^[1-9][0-9]*$ ]] || die "$1: the timeout is not a number of seconds"
	[[ -z ${RDMA_TEST_LONG-} ]] || limit=$((limit * 10))
	[[ $(kernel_of "$2") != debug ]] || limit=$((limit * DEBUG_SLOWDOWN))
	echo $((limit + MOST_TIMED_CASES * ${RDMA_TEST_SECONDS:-0}))
}

# add_job PLACE FILE CASES
add_job() {
	local limit

	if [[ ${picks[$1 $2]-} ]]; then
		picks[$1 $2]+="|$3"
		[[ ${picks[$1 $2]} != *'*'* ]] || picks[$1 $2]='*'
		return
	fi
	limit=$(time_limit "$2" "$1")
	[[ ${files[$1]-} ]] || places+=("$1")
	picks[$1 $2]=$3
	files[$1]+=$2$'\n'
	seconds[$1]=$((${seconds[$1]-0} + limit))
}

# guest_lines FILE: make test-long takes the "long guest" lines, if there are any.
guest_lines() {
	if [[ ${RDMA_TEST_LONG-} ]] && grep -q '^# long guest:' "$1"; then
		sed -n 's/^# long guest: *//p' "$1"
	else
		sed -n 's/^# guest: *//p' "$1"
	fi
}

# matches NAME PATTERN
matches() {
	[[ .$1. == *.$2.* ]]
}

# is_drawn NAME ODDS: in a whole run, the seed chooses one in ODDS of a line's cases.
is_drawn() {
	local sum

	[[ $is_whole_run ]] && (($2 > 1)) || return 0
	sum=$(cksum <<<"$1")
	(((${sum%% *} + RDMA_TEST_SAMPLE) % $2 == 0))
}

# pick_for_line FILE [1/ODDS] PATTERN...: set $for_line to those of $names that a "guest" line asks
# for. $is_taken has those that the lines above have asked for.
pick_for_line() {
	local word name is_matched odds=1

	for_line=()
	for word in "${@:2}"; do
		if [[ $word == 1/* ]]; then
			odds=${word#1/}
			continue
		fi
		is_matched=''
		for name in "${names[@]}"; do
			[[ $word == ... && -z ${is_taken[$name]-} ]] || matches "$name" "$word" || continue
			is_matched=1
			is_drawn "$name" "$odds" || continue
			for_line+=("$name")
			is_taken[$name]=1
		done
		[[ $is_matched ]] || die "$1: '$word' in a guest line matches no case"
	done
}

# add_suite FILE PATTERN: adds to $found the number of places in which a case matches.
add_suite() {
	local lines line place words names=() for_line name cases
	local -A is_taken=()

	mapfile -t lines < <(guest_lines "$1")
	if [[ $2 != '*' || ${lines[*]} == *' -- '* ]]; then
		mapfile -t names < <("$top/tools/testing/run-suites" --list "$1")
	fi
	for line in "${lines[@]:-own}"; do
		place=${line%% -- *}${RDMA_TEST_GUEST:+ $RDMA_TEST_GUEST}
		[[ ${line%% -- *} != own ]] || place="host $1"
		[[ ${line%% -- *} != none ]] || place="host-only $1"
		for_line=("${names[@]}") cases=''
		if [[ $line == *' -- '* ]]; then
			read -ra words <<<"${line#* -- }"
			pick_for_line "$1" "${words[@]}"
		fi
		for name in "${for_line[@]}"; do
			! matches "$name" "$2" || cases+=${cases:+|}$name
		done
		[[ $2 != '*' || $line == *' -- '* ]] || cases='*'
		[[ $cases ]] || continue
		add_job "$place" "$1" "$cases"
		found=$((found + 1))
	done
}

# choose_cases SUITE|SUITE:PATTERN|PATTERN
choose_cases() {
	local name=${1%%:*} pattern='*' found=0 file

	[[ $1 != *:* ]] || pattern=${1#*:}
	if [[ $name == */* ]]; then
		[[ -f $name ]] || die "there is no file '$name'"
		add_suite "$(realpath -- "$name")" "$pattern"
	elif [[ -e $suites/$name.sh ]]; then
		add_suite "$suites/$name.sh" "$pattern"
	elif [[ $1 == *:* || $1 == -* ]]; then
		die "there is no suite '$name'; see --help"
	else
		for file in "$suites"/*.sh; do
			add_suite "$file" "$1"
		done
	fi
	# A whole run may draw none of a suite's cases.
	[[ $is_whole_run ]] || ((found)) || die "no suite, area or case is named '$1'; see --help"
}

# An area is a folder of selftests, unless a suite has its name. Keep "make test-long T=AREA" within
# half an hour.
list_areas() {
	local dir

	for dir in "$selftests"/*; do
		[[ $dir == */lib || -e $suites/${dir##*/}.sh ]] || echo "${dir##*/}"
	done
}

# choose ARGUMENT
choose() {
	local file

	if grep -qxF -- "$1" <<<"$(list_areas)"; then
		for file in "$selftests/$1"/*_test.c; do
			choose_cases "selftests:$(basename "$file" _test.c)"
		done
	else
		choose_cases "$1"
	fi
}

# describe_place PLACE: what run-place reads
describe_place() {
	local file

	printf '%s\n' "$1" "${seconds[$1]}"
	while IFS= read -r file; do
		echo "$file:${picks[$1 $file]}"
	done <<<"${files[$1]%$'\n'}"
	[[ $(kernel_of "$1") != debug ]] || echo "$top/tools/testing/kmemleak.sh:*"
}
