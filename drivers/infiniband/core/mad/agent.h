/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _IB_CORE_MAD_AGENT_H
#define _IB_CORE_MAD_AGENT_H

int ib_mad_init(void);
void ib_mad_exit(void);

#endif
