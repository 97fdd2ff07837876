# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The selftests in tools/testing/selftests/rdma that need no VFs
# guest: --kernel debug --cards 2 --gids 32 -- fuzz_* bad_verb sweep_verbs race 1/8 sweep_* *_unwinds_*
# guest: --kernel debug --cards 2 --gids 32 -- 1/8 uverbs nldev memory lifecycle removal slow_* netns
# guest: --kernel debug --cards 2 --gids 32 -- 1/8 recovery *_recovers* cm cm_learns_* sample devx odp
# guest: --cards 2 --gids 32 -- 1/3 bond_walk bond_lacp raw_qp_on_a_bond_*
# guest: --cards 2 --gids 32 -- 1/3 ...
# guest: --kernel latest --cards 2 --gids 32 -- cm_agrees_* cm_binds_* cm_holds_* gids_find_* netns completions_have_* *cgroup_limit* *_a_cgroup_* memory_cgroup_* traffic dmabuf_* slow_page bond_speed lacp_failover_* netdev_rss_* odp_follows_* devx_answers_*
# long guest: --kernel debug --cards 2 --gids 32
# timeout: 1800

list_cases() {
	list_selftests plain
}

main() {
	"$build/tests/selftests" plain "$pattern"
}
