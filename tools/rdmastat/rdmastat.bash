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
		-i | --interval | -n | --count)
			[[ ${COMP_WORDS[i + 1]} != = ]] || ((++i))
			((++i < COMP_CWORD)) || return 0
			;;
		-*) ;;
		show | res | watch | events) command=${command:-${COMP_WORDS[i]}} ;;
		*) command=${command:-show} ;;
		esac
	done

	if [[ $typed == -* ]]; then
		words=(--help --json)
		[[ $command == res || $command == events ]] || words+=(--interval)
		[[ $command == res || $command == show ]] || words+=(--count)
		[[ $command == watch || $command == events ]] || words+=(--prometheus)
	else
		[[ -n $command ]] || words=(show res watch events)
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
