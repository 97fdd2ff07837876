/* SPDX-License-Identifier: GPL-2.0 */
/* A card's InfiniBand port. Firmware's agents take their MADs, and QPs get the rest. */
#ifndef MLX5SIM_IB_ADAPTER_H
#define MLX5SIM_IB_ADAPTER_H

#include "../fabric/port.h"

extern const struct port_ops ib_port_ops;

/* Turn a request from the driver into the response. Returns false if there is none. */
bool adapter_answer(struct function *fn, u8 *mad, bool ignores_m_key);

/* Tell the SM, if there is one, that the port's capabilities or the node's description are new. */
void adapter_report_change(struct function *fn, bool of_description);

#endif
