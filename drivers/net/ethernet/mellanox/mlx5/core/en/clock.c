// SPDX-License-Identifier: GPL-2.0
/* The card's counter runs free. What PTP sets and adjusts is how we turn its ticks into time. */
#include <compat/timecounter.h>
#include <linux/clocksource.h>
#include <linux/net_tstamp.h>

#include "en/en.h"

/* A count of ticks times the multiplier fits 64 bits for this long. */
#define RANGE_SECONDS 60
#define REFRESH_PERIOD (10 * HZ)
#define MAX_ADJUSTMENT_PPB 50000000

static struct mlx5e_clock *clock_of(struct ptp_clock_info *info)
{
	return container_of(info, struct mlx5e_clock, info);
}

static u64 read_cycles(COMPAT_CYCLECOUNTER_CONST struct cyclecounter *cycles)
{
	return mlx5_read_clock(container_of(cycles, struct mlx5e_priv, clock.cycles)->dev);
}

/* Through a reset, the clock keeps its last distance from the system's. Needs the lock. */
static u64 read_time(struct mlx5e_clock *clock)
{
	const struct mlx5e_priv *priv = container_of(clock, struct mlx5e_priv, clock);
	u64 ns;

	if (!clock->running || mlx5_is_fenced(priv->dev))
		return ktime_get_real_ns() + clock->ahead_ns;
	ns = timecounter_read(&clock->time);
	clock->ahead_ns = ns - ktime_get_real_ns();
	return ns;
}

static void shift_time(struct mlx5e_clock *clock, s64 delta)
{
	timecounter_adjtime(&clock->time, delta);
	clock->ahead_ns += delta;
}

static int get_time(struct ptp_clock_info *info, struct timespec64 *time,
		    struct ptp_system_timestamp *system)
{
	struct mlx5e_clock *clock = clock_of(info);
	u64 ns;

	write_seqlock_irq(&clock->lock);
	ptp_read_system_prets(system);
	ns = read_time(clock);
	ptp_read_system_postts(system);
	write_sequnlock_irq(&clock->lock);
	*time = ns_to_timespec64(ns);
	return 0;
}

static int set_time(struct ptp_clock_info *info, const struct timespec64 *time)
{
	struct mlx5e_clock *clock = clock_of(info);

	write_seqlock_irq(&clock->lock);
	shift_time(clock, timespec64_to_ns(time) - read_time(clock));
	write_sequnlock_irq(&clock->lock);
	return 0;
}

static int adjust_time(struct ptp_clock_info *info, s64 delta)
{
	struct mlx5e_clock *clock = clock_of(info);

	write_seqlock_irq(&clock->lock);
	shift_time(clock, delta);
	write_sequnlock_irq(&clock->lock);
	return 0;
}

static int adjust_rate(struct ptp_clock_info *info, long scaled_ppm)
{
	struct mlx5e_clock *clock = clock_of(info);

	write_seqlock_irq(&clock->lock);
	read_time(clock);
	clock->cycles.mult = adjust_by_scaled_ppm(clock->nominal_mult, scaled_ppm);
	write_sequnlock_irq(&clock->lock);
	return 0;
}

static void refresh(struct work_struct *work)
{
	struct mlx5e_clock *clock = container_of(work, struct mlx5e_clock, refresh.work);

	write_seqlock_irq(&clock->lock);
	read_time(clock);
	write_sequnlock_irq(&clock->lock);
	queue_delayed_work(system_power_efficient_wq, &clock->refresh, REFRESH_PERIOD);
}

/* Without a clock the netdev still works, so nothing here fails. */
void mlx5e_clock_init(struct mlx5e_priv *priv)
{
	u32 khz = mlx5_clock_khz(&priv->dev->info);
	struct mlx5e_clock *clock = &priv->clock;

	if (!khz)
		return;
	seqlock_init(&clock->lock);
	INIT_DELAYED_WORK(&clock->refresh, refresh);
	clock->cycles.read = read_cycles;
	clock->cycles.mask = U64_MAX;
	clocks_calc_mult_shift(&clock->cycles.mult, &clock->cycles.shift, khz, NSEC_PER_MSEC,
			       RANGE_SECONDS * MSEC_PER_SEC);
	clock->nominal_mult = clock->cycles.mult;
	clock->info = (struct ptp_clock_info){
		.owner = THIS_MODULE,
		.name = "mlx5_ptp",
		.max_adj = MAX_ADJUSTMENT_PPB,
		.gettimex64 = get_time,
		.settime64 = set_time,
		.adjtime = adjust_time,
		.adjfine = adjust_rate,
	};
	clock->ptp = ptp_clock_register(&clock->info, priv->dev->device);
	if (IS_ERR(clock->ptp)) {
		dev_warn(priv->dev->device, "cannot add a PTP clock: %pe\n", clock->ptp);
		clock->ptp = NULL;
	}
}

void mlx5e_clock_exit(struct mlx5e_priv *priv)
{
	if (priv->clock.ptp)
		ptp_clock_unregister(priv->clock.ptp);
}

void mlx5e_clock_start(struct mlx5e_priv *priv)
{
	struct mlx5e_clock *clock = &priv->clock;

	if (!clock->ptp)
		return;
	write_seqlock_irq(&clock->lock);
	timecounter_init(&clock->time, &clock->cycles, read_time(clock));
	clock->running = true;
	write_sequnlock_irq(&clock->lock);
	queue_delayed_work(system_power_efficient_wq, &clock->refresh, REFRESH_PERIOD);
}

/* The card may be gone by now, so this goes by the last reading. */
void mlx5e_clock_stop(struct mlx5e_priv *priv)
{
	struct mlx5e_clock *clock = &priv->clock;

	if (!clock->ptp)
		return;
	cancel_delayed_work_sync(&clock->refresh);
	write_seqlock_irq(&clock->lock);
	clock->running = false;
	write_sequnlock_irq(&clock->lock);
}

ktime_t mlx5e_clock_stamp(struct mlx5e_clock *clock, const struct mlx5_cqe *cqe)
{
	unsigned int sequence;
	u64 ns;

	do {
		sequence = read_seqbegin(&clock->lock);
		ns = timecounter_cyc2time(&clock->time, be64_to_cpu(cqe->timestamp));
	} while (read_seqretry(&clock->lock, sequence));
	return ns_to_ktime(ns);
}

int mlx5e_get_ts_info(struct net_device *netdev, struct kernel_ethtool_ts_info *info)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	ethtool_op_get_ts_info(netdev, info);
	if (!priv->clock.ptp)
		return 0;
	info->phc_index = ptp_clock_index(priv->clock.ptp);
	info->so_timestamping |= SOF_TIMESTAMPING_TX_HARDWARE | SOF_TIMESTAMPING_RX_HARDWARE |
				 SOF_TIMESTAMPING_RAW_HARDWARE;
	info->tx_types = BIT(HWTSTAMP_TX_OFF) | BIT(HWTSTAMP_TX_ON);
	info->rx_filters = BIT(HWTSTAMP_FILTER_NONE) | BIT(HWTSTAMP_FILTER_ALL);
	return 0;
}

int mlx5e_hwtstamp_get(struct net_device *netdev, struct kernel_hwtstamp_config *config)
{
	const struct mlx5e_priv *priv = netdev_priv(netdev);

	config->tx_type = priv->clock.stamps_tx ? HWTSTAMP_TX_ON : HWTSTAMP_TX_OFF;
	config->rx_filter = priv->clock.stamps_rx ? HWTSTAMP_FILTER_ALL : HWTSTAMP_FILTER_NONE;
	return priv->clock.ptp ? 0 : -EOPNOTSUPP;
}

/* Each completion has a stamp, so any filter becomes one for all frames. */
int mlx5e_hwtstamp_set(struct net_device *netdev, struct kernel_hwtstamp_config *config,
		       struct netlink_ext_ack *extack)
{
	struct mlx5e_priv *priv = netdev_priv(netdev);

	if (!priv->clock.ptp)
		return -EOPNOTSUPP;
	if (config->tx_type != HWTSTAMP_TX_OFF && config->tx_type != HWTSTAMP_TX_ON)
		return -ERANGE;
	WRITE_ONCE(priv->clock.stamps_tx, config->tx_type == HWTSTAMP_TX_ON);
	WRITE_ONCE(priv->clock.stamps_rx, config->rx_filter != HWTSTAMP_FILTER_NONE);
	return mlx5e_hwtstamp_get(netdev, config);
}
