# SPDX-License-Identifier: GPL-2.0

# The Makefile generates this file from Kconfig.
include $(src)/config

subdir-ccflags-y := -I$(src)/include

obj-$(CONFIG_OOT_IB_CORE) += drivers/infiniband/core/
obj-$(CONFIG_OOT_IB_UVERBS) += drivers/infiniband/core/uverbs/
obj-$(CONFIG_OOT_RDMA_UCM) += drivers/infiniband/core/cm/
obj-$(CONFIG_OOT_MLX5_CORE) += drivers/net/ethernet/mellanox/mlx5/core/
obj-$(CONFIG_OOT_MLX5_IB) += drivers/infiniband/hw/mlx5/

ifdef CONFIG_OOT_RDMA_KUNIT_TEST
obj-$(CONFIG_OOT_IB_CORE) += drivers/infiniband/core/tests/
obj-$(CONFIG_OOT_IB_UVERBS) += drivers/infiniband/core/uverbs/tests/
obj-$(CONFIG_OOT_MLX5_CORE) += drivers/net/ethernet/mellanox/mlx5/core/tests/
endif
