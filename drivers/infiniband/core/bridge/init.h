/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of rdma_cm.ko knows of the bridge. */
#ifndef _RDMA_BRIDGE_INIT_H
#define _RDMA_BRIDGE_INIT_H

#ifdef CONFIG_OOT_RDMA_BRIDGE
int bridge_init(void);
void bridge_exit(void);
#else
static inline int bridge_init(void)
{
	return 0;
}

static inline void bridge_exit(void)
{
}
#endif

#endif
