/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the cards need from the machine around them: its memory and a way
 * to interrupt it. In the other direction, the machine calls pci_config_*(),
 * bar_*() and function_reset(). qemu/ is one such machine, and the unit
 * tests are another.
 */
#ifndef MLX5SIM_HOST_H
#define MLX5SIM_HOST_H

#include "util.h"

#define HOST_MAX_REGIONS 8

struct host_region {
	u64 addr;
	u64 size;
	u8 *memory;
};

struct host {
	struct host_region ram[HOST_MAX_REGIONS];
	void (*send_msi)(struct host *host, u64 addr, u32 data);
};

#endif
