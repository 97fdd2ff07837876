/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _IB_CORE_MAD_AGENT_H
#define _IB_CORE_MAD_AGENT_H

#include <linux/types.h>

int ib_mad_init(void);
void ib_mad_exit(void);

struct ib_device;

void ib_mad_pkeys_changed(struct ib_device *ibdev, u32 port);

#endif
