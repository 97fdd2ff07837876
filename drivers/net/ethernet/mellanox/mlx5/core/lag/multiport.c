// SPDX-License-Identifier: GPL-2.0
/* The user's request for a multiport e-switch: devlink's parameter esw_multiport. */
#include <linux/cleanup.h>

#include "card.h"
#include "lag/lag.h"
#include "lag/policy.h"

/* A dump of all cards' parameters comes here, and must not wait for this card's firmware. */
bool mlx5_lag_wants_multiport(struct mlx5_core_dev *dev)
{
	return READ_ONCE(dev->card->lag.multiport);
}

static bool is_supported(const struct mlx5_core_dev *dev)
{
	const struct mlx5_info *info = &dev->info;

	return mlx5_cap(info, port_selection_cap) && mlx5_cap(info, lag_native_fdb_selection) &&
	       mlx5_cap(info, create_lag_when_not_master_up) && dev->card->num_ports == 2;
}

/* Like a bond, the request stands while bound VFs keep firmware from following it. */
int mlx5_lag_set_multiport(struct mlx5_core_dev *dev, bool on, struct netlink_ext_ack *extack)
{
	struct mlx5_card *card = dev->card;
	struct mlx5_lag *lag = &card->lag;

	if (on && !is_supported(dev)) {
		NL_SET_ERR_MSG_MOD(extack, "The card has no multiport e-switch");
		return -EOPNOTSUPP;
	}
	guard(mutex)(&card->lock);
	if (on && mlx5_lag_mode_is_bond(lag->mode)) {
		NL_SET_ERR_MSG_MOD(extack, "The ports are in a bond");
		return -EBUSY;
	}
	if (on && mlx5_card_awaits_reset(card)) {
		NL_SET_ERR_MSG_MOD(extack, "One of the card's PFs is stopped");
		return -ENXIO;
	}
	WRITE_ONCE(lag->multiport, on);
	mlx5_card_sync(card);
	if (on && !lag->multiport) {
		NL_SET_ERR_MSG_MOD(extack, "Both of the card's PFs must be in switchdev mode");
		return -EOPNOTSUPP;
	}
	if (on && lag->refused) {
		WRITE_ONCE(lag->multiport, false);
		lag->refused = MLX5_LAG_MODE_NONE;
		NL_SET_ERR_MSG_MOD(extack, "Firmware refused; see the kernel's log");
		return -EIO;
	}
	if (lag->blocked)
		NL_SET_ERR_MSG_MOD(extack,
				   "The change is complete once the card's VFs are unbound");
	return 0;
}
