/* SPDX-License-Identifier: GPL-2.0 */
/* A function's RoCE state: its GID table, its multicast groups and its management QPs. */
#ifndef MLX5SIM_FW_ROCE_H
#define MLX5SIM_FW_ROCE_H

#include <linux/if_ether.h>

#include "../base/util.h"

struct membership;
struct qp;

#define ROCE_ADDRESSES 256

#define GID_SIZE 16

#define ROCE_UDP_PORT 4791
#define ROCE_FIRST_SOURCE_PORT 0xc000

/* RoCE's are numbered as completions report them. */
enum network {
	NETWORK_V1,
	NETWORK_IPV6,
	NETWORK_IPV4,
	NETWORK_IB_LOCAL, /* with no GRH */
	NETWORK_IB_GLOBAL,
};

struct roce_address {
	bool valid;
	bool tagged;
	u16 vlan;
	enum network network;
	u8 mac[ETH_ALEN];
	u8 gid[GID_SIZE];
};

struct roce {
	struct roce_address addresses[ROCE_ADDRESSES];
	u32 num_addresses; /* none beyond these was ever set */
	struct membership *members; /* of all multicast groups */
	u32 num_members;
	u32 num_groups;
	struct qp *smi_qp; /* QP 0 */
	struct qp *gsi_qp; /* QP 1 */
};

#endif
