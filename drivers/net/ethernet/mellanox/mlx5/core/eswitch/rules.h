/* SPDX-License-Identifier: GPL-2.0 */
/* The e-switch's forwarding rules. All of this needs the card's lock. */
#ifndef _MLX5_ESWITCH_RULES_H
#define _MLX5_ESWITCH_RULES_H

#include "eswitch/eswitch.h"

struct mlx5_fdb_entry;

int mlx5_eswitch_sync_rules(struct mlx5_eswitch *eswitch, const struct mlx5_egress *egress);

/* These change the rules of one FDB entry, between two calls of the above. */
int mlx5_eswitch_add_fdb_rules(struct mlx5_eswitch *eswitch, const struct mlx5_fdb_entry *entry);
void mlx5_eswitch_del_fdb_rules(struct mlx5_eswitch *eswitch, const struct mlx5_fdb_entry *entry);

#endif
