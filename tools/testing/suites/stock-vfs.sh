# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's own mlx5 modules accept the model's VFs
# guest: --cards 2 --vfs 1 --net plain --drivers stock

# shellcheck source=tools/testing/traffic.sh
. "$top/tools/testing/traffic.sh"

add_case vf_reaches_the_peer on_vf exchange 44 ibv_rc_pingpong
