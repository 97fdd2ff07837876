# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The selftests in tools/testing/selftests/rdma
# guest: --kernel debug --cards 2 --gids 32
# timeout: 4200

main() {
	"$build/tests/selftests" "$pattern"
}
