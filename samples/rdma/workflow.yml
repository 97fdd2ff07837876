# SPDX-License-Identifier: GPL-2.0
#
# A GitHub workflow that runs a project's tests on four nodes. Copy it to .github/workflows, set the
# variable MLX5_RDMA_URL to where this tree can be cloned from, and change the two "make" lines.
name: RDMA
on: [push, pull_request]

jobs:
  cluster:
    runs-on: ubuntu-latest
    container: debian:13
    env:
      MLX5_RDMA_CACHE: /cache
      MLX5_RDMA_URL: ${{ vars.MLX5_RDMA_URL }}
    steps:
      - run: apt-get update && apt-get install -y build-essential git python3 libopenmpi-dev
      - uses: actions/checkout@v4
      - run: git clone --depth 1 "$MLX5_RDMA_URL" /mlx5-rdma
      - uses: actions/cache@v4
        with:
          path: /cache
          key: mlx5-rdma-debian-13
      - run: make
      - run: >
          /mlx5-rdma/tools/vm/run --cards 4 --switch --net plain --mem 2G --timeout 900
          --summary --require-rdma --out results -- make check
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          path: results
