# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The selftests of InfiniBand ports
# guest: --kernel debug --link infiniband --cards 2 --switch --net plain -- fuzz_* 1/3 ...
# long guest: --kernel debug --link infiniband --cards 2 --switch --net plain
# long guest: --kernel latest --link infiniband --cards 2 --switch --net plain
# long guest: --link infiniband --cards 2 --switch --net plain --drivers stock -- subnet rmpp af_ib_connects_along_*
# timeout: 600

list_cases() {
	list_selftests subnet
}

main() {
	"$build/tests/selftests" subnet "$pattern"
}
