/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the PFs of one card have in common: the LAG, the state of their e-switches, and their
 * RDMA devices. A function that can be in no LAG, such as a VF or SF, has this to itself.
 */
#ifndef _MLX5_CARD_H
#define _MLX5_CARD_H

#include "dev.h"
#include "lag/lag.h"
#include "rdma/devices.h"
#include "workqueue.h"

struct mlx5_card_member {
	struct mlx5_core_dev *dev; /* written under both mlx5_card.lock and RTNL */
	bool present; /* its function runs, and is not about to stop */
};

struct mlx5_card {
	struct list_head link;
	u64 guid; /* 0 for a function that can be in no LAG */
	u32 num_ports; /* of a LAG that it could form; at least 2 */
	unsigned long claimed; /* a bit for each member; under the list's lock, like @link */
	struct delayed_work work; /* runs mlx5_card_sync() */
	struct work_struct fdb_work; /* applies the events of the e-switches' bridges */
	wait_queue_head_t presence; /* woken when a member's @present changes */

	struct mutex lock; /* protects what follows, unless it says otherwise */
	struct mlx5_card_member members[MLX5_MAX_LAG_PORTS];
	struct mlx5_lag lag;
	struct mlx5_rdma_devices rdma;
};

static inline struct mlx5_card *mlx5_card_of(struct mlx5_lag *lag)
{
	return container_of(lag, struct mlx5_card, lag);
}

/* The first PF is the LAG's master: it sends the commands, and has the bond's RDMA device. */
static inline struct mlx5_core_dev *mlx5_lag_master(struct mlx5_lag *lag)
{
	return mlx5_card_of(lag)->members[0].dev;
}

/* Whether one of the card's functions is stopped, and has yet to come back */
static inline bool mlx5_card_awaits_reset(const struct mlx5_card *card)
{
	for (u32 i = 0; i < card->num_ports; i++) {
		const struct mlx5_card_member *member = &card->members[i];

		if (member->dev && (!member->present || mlx5_is_fenced(member->dev)))
			return true;
	}
	return false;
}

/* Have mlx5_card_sync() run soon. Any context. */
static inline void mlx5_card_schedule(struct mlx5_card *card)
{
	mod_delayed_work(mlx5_sync_wq, &card->work, 0);
}

static inline void mlx5_card_schedule_fdb(struct mlx5_card *card)
{
	queue_work(mlx5_sync_wq, &card->fdb_work);
}

int mlx5_cards_watch_netdevs(void);
void mlx5_cards_unwatch_netdevs(void);
int mlx5_card_join(struct mlx5_core_dev *dev);
void mlx5_card_leave(struct mlx5_core_dev *dev);
int mlx5_card_function_up(struct mlx5_core_dev *dev);
void mlx5_card_function_down(struct mlx5_core_dev *dev);
void mlx5_card_await_partner(struct mlx5_core_dev *dev);
void mlx5_card_link_changed(struct mlx5_core_dev *dev);
void mlx5_card_sync(struct mlx5_card *card);
void mlx5_card_begin_change(struct mlx5_core_dev *dev);
void mlx5_card_commit_change(struct mlx5_core_dev *dev);

#endif
