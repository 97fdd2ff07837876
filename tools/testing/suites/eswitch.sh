# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The selftests of VFs, SFs and the e-switch
# guest: --cards 2 --vfs 1
# guest: --kernel debug --cards 2 --vfs 1 --gids 32
# timeout: 2400

# Debian's kernel runs them all, and is fast enough for 32 SFs.
main() {
	"$build/tests/selftests" "$pattern"
}
