// SPDX-License-Identifier: GPL-2.0
#include <rdma/rw.h>

typeof(rdma_rw_max_send_wr) *function;
