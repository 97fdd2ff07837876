// SPDX-License-Identifier: GPL-2.0
#include <rdma/rw.h>

typeof(rdma_rw_ctx_init_bvec) *function;
