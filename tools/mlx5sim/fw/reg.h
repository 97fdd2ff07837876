/* SPDX-License-Identifier: GPL-2.0 */
/* The registers behind ACCESS_REG. */
#ifndef MLX5SIM_FW_REG_H
#define MLX5SIM_FW_REG_H

#include "../base/util.h"

struct command;
struct function;

/* Who may reach a register */
enum reg_audience {
	FOR_ALL,
	FOR_UNRESTRICTED,
	FOR_PFS,
	FOR_ETHERNET_PFS,
	FOR_INFINIBAND,
};

/* @reg starts as a copy of the driver's. A read fills in the rest. */
struct reg_def {
	u16 id;
	const char *name;
	const char *layout; /* in mlx5_ifc.h, if it is there */
	u32 size;
	enum reg_audience audience;
	bool per_port;
	void (*read)(struct function *fn, u8 *reg);
	int (*write)(struct command *cmd, const u8 *reg);
	int (*access)(struct command *cmd, const u8 *in, u8 *out); /* in place of both */
};

const struct reg_def *register_by_id(u16 id);

int cmd_access_reg(struct command *cmd);

#endif
