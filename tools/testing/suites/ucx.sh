# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# conda-forge's UCX between two cards, with its defaults and with on-demand paging
# guest: --cards 2 --net plain -- dc_mlx5 1/3 ...
# timeout: 900

# shellcheck source=tools/testing/ucx.sh
. "$top/tools/testing/ucx.sh"

case_seconds=240
add_ucx_cases ''
