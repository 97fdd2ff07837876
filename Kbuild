# SPDX-License-Identifier: GPL-2.0

# The Makefile generates this file from Kconfig.
include $(src)/config
export CONFIG_OOT_IB_UVERBS CONFIG_OOT_RDMA_CM CONFIG_OOT_RDMA_UCM CONFIG_OOT_RDMA_BRIDGE
export CONFIG_OOT_IB_UMAD CONFIG_OOT_RDMA_KUNIT_TEST

subdir-ccflags-y := -I$(src)/include

# A module below one of these is listed there. Listed here, its single objects would be built twice.
obj-$(CONFIG_OOT_IB_CORE) += drivers/infiniband/core/
obj-$(CONFIG_OOT_MLX5_CORE) += drivers/net/ethernet/mellanox/mlx5/core/
obj-$(CONFIG_OOT_MLX5_IB) += drivers/infiniband/hw/mlx5/
obj-$(CONFIG_OOT_SAMPLE_RDMA_PING) += samples/rdma/kernel/
