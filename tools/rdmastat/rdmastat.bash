# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for rdmastat. Device names are matched and quoted here, since
# compgen -W would run what they contain.

_rdmastat() {
	local typed=${COMP_WORDS[COMP_CWORD]} command='' word words=() i

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-i | --interval | -n | --count | -t | --tos)
			[[ ${COMP_WORDS[i + 1]} != = ]] || ((++i))
			((++i < COMP_CWORD)) || return 0
			;;
		-*) ;;
		show | res | watch | events | check) command=${command:-${COMP_WORDS[i]}} ;;
		*) command=${command:-show} ;;
		esac
	done

	if [[ $typed == -* ]]; then
		words=(--help --version --json)
		[[ $command == res || $command == events ]] || words+=(--interval)
		[[ $command == res || $command == show || $command == check ]] || words+=(--count)
		[[ $command == watch || $command == events || $command == check ]] || words+=(--prometheus)
		[[ ${command:-check} != check ]] || words+=(--tos)
	else
		[[ -n $command ]] || words=(show res watch events check)
		for word in /sys/class/infiniband/*; do
			[[ ! -e $word ]] || words+=("${word##*/}")
		done
	fi
	for word in "${words[@]}"; do
		printf -v word %q "$word"
		[[ $word != "$typed"* ]] || COMPREPLY+=("$word")
	done
}

complete -F _rdmastat rdmastat
