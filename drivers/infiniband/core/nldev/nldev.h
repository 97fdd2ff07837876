/* SPDX-License-Identifier: GPL-2.0 */
/* Inside ib_core: nldev, the netlink interface. */
#ifndef _IB_CORE_NLDEV_H
#define _IB_CORE_NLDEV_H

int nldev_init(void);
void nldev_exit(void);

#endif
