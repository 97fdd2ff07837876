// SPDX-License-Identifier: GPL-2.0
/*
 * The VFs' statistics in "ip -s link show". Any user can ask for them, under RTNL. So a worker
 * reads them all, and a dump waits for it only briefly, and then shows the last values.
 */
#include <compat/workqueue.h>
#include <linux/cleanup.h>

#include "eswitch/eswitch.h"
#include "fw/vport.h"

#define FRESH_FOR (HZ / 2)
#define MOST_WAIT (HZ / 10)

#define COUNT(name) mlx5_get64(query_vport_counter_out, out, name)
#define TOTAL(way, unit)                                                    \
	(COUNT(way##_eth_unicast.unit) + COUNT(way##_ib_unicast.unit) +     \
	 COUNT(way##_eth_multicast.unit) + COUNT(way##_ib_multicast.unit) + \
	 COUNT(way##_eth_broadcast.unit))

static void read_vport(struct mlx5_vport *vport)
{
	__be32 out[mlx5_words(query_vport_counter_out)];

	if (mlx5_vport_query_counters(vport->eswitch->dev, vport->number, out))
		return;
	guard(spinlock)(&vport->eswitch->vf_stats.lock);
	vport->stats = (struct ifla_vf_stats){
		.rx_packets = TOTAL(received, packets),
		.tx_packets = TOTAL(transmitted, packets),
		.rx_bytes = TOTAL(received, octets),
		.tx_bytes = TOTAL(transmitted, octets),
		.broadcast = COUNT(received_eth_broadcast.packets),
		.multicast = COUNT(received_eth_multicast.packets) +
			     COUNT(received_ib_multicast.packets),
	};
}

static void read_all(struct work_struct *work)
{
	struct mlx5_eswitch *eswitch = container_of(work, struct mlx5_eswitch, vf_stats.work);

	for (u16 i = 1; i <= READ_ONCE(eswitch->num_vfs); i++) {
		/* Under this lock, a VF that takes settings has a PF that takes commands. */
		guard(mutex)(&eswitch->settings_lock);
		if (eswitch->vports[i].takes_settings)
			read_vport(&eswitch->vports[i]);
	}
	scoped_guard(spinlock, &eswitch->vf_stats.lock)
		eswitch->vf_stats.busy = false;
	wake_up(&eswitch->vf_stats.wait);
}

void mlx5_vf_stats_read(struct mlx5_vport *vport, struct ifla_vf_stats *stats)
{
	struct mlx5_vf_stats *all = &vport->eswitch->vf_stats;
	long left;

	scoped_guard(spinlock, &all->lock) {
		if (!all->busy && time_is_before_eq_jiffies(all->asked + FRESH_FOR)) {
			all->busy = true;
			all->asked = jiffies;
			queue_work(system_dfl_wq, &all->work);
		}
		left = all->asked + MOST_WAIT - jiffies;
	}
	if (left > 0)
		wait_event_timeout(all->wait, !READ_ONCE(all->busy), left);
	guard(spinlock)(&all->lock);
	*stats = vport->stats;
}

void mlx5_vf_stats_init(struct mlx5_eswitch *eswitch)
{
	INIT_WORK(&eswitch->vf_stats.work, read_all);
	init_waitqueue_head(&eswitch->vf_stats.wait);
	spin_lock_init(&eswitch->vf_stats.lock);
	eswitch->vf_stats.asked = jiffies - FRESH_FOR;
}
