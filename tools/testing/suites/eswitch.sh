# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The selftests of VFs, SFs and the e-switch
# guest: --kernel debug --cards 2 --vfs 1 --gids 32 -- 1/5 recovery *_reset_* command *_refuses_*
# guest: --kernel debug --cards 2 --vfs 1 --gids 32 -- 1/5 eswitch_walk *_race_* pf_can_leave_* sf_is_*
# guest: --cards 2 --vfs 1 -- 1/3 ...
# guest: --kernel latest --cards 2 --vfs 1 -- vf_under_xor_* vf_under_multiport_* representor_* sf_is_added_*
# long guest: --kernel debug --cards 2 --vfs 1 --gids 32
# long guest: --cards 2 --vfs 1
# timeout: 900

list_cases() {
	list_selftests eswitch
}

main() {
	"$build/tests/selftests" eswitch "$pattern"
}
