// SPDX-License-Identifier: GPL-2.0
/*
 * The clock that stamps completions. Userspace maps its counter, and a page
 * that relates the counter to the time of day. That time is the system's when
 * the device appears, and from then on advances with the card's oscillator.
 */
#include <compat/timecounter.h>
#include <linux/clocksource.h>
#include <linux/io.h>
#include <rdma/uverbs_driver.h>
#include <uapi/rdma/mlx5-abi.h>

#include "user/user.h"

/* A count of ticks times the multiplier fits 64 bits for this long. */
#define RANGE_SECONDS 600
#define REFRESH_PERIOD (60 * HZ)

/* libmlx5 puts a command above the lowest byte of an mmap() page offset. */
#define MMAP_COMMAND(command) ((command) << 8)

static u64 read_cycles(COMPAT_CYCLECOUNTER_CONST struct cyclecounter *cycles)
{
	return mlx5_read_clock(container_of(cycles, struct mlx5_ib_dev, clock.cycles)->core);
}

/* Readers retry if they see an odd sign, or two different ones. */
static void publish(struct mlx5_ib_clock *clock)
{
	struct mlx5_ib_clock_info *page = clock->page;

	WRITE_ONCE(page->sign, page->sign + 1);
	smp_wmb(); /* the odd sign comes before the values */
	page->nsec = clock->time.nsec;
	page->cycles = clock->time.cycle_last;
	page->frac = clock->time.frac;
	smp_store_release(&page->sign, page->sign + 1); /* and the even one after */
	queue_delayed_work(system_power_efficient_wq, &clock->refresh, REFRESH_PERIOD);
}

static void refresh(struct work_struct *work)
{
	struct mlx5_ib_clock *clock = container_of(work, struct mlx5_ib_clock, refresh.work);

	timecounter_read(&clock->time);
	publish(clock);
}

int mlx5_ib_clock_init(struct mlx5_ib_dev *dev)
{
	u32 khz = mlx5_ib_clock_khz(dev->info);
	struct mlx5_ib_clock *clock = &dev->clock;

	INIT_DELAYED_WORK(&clock->refresh, refresh);
	if (!khz)
		return 0;
	clock->page = (void *)get_zeroed_page(GFP_KERNEL);
	if (!clock->page)
		return -ENOMEM;

	clock->cycles.read = read_cycles;
	clock->cycles.mask = U64_MAX;
	clocks_calc_mult_shift(&clock->cycles.mult, &clock->cycles.shift, khz, NSEC_PER_MSEC,
			       RANGE_SECONDS * MSEC_PER_SEC);
	timecounter_init(&clock->time, &clock->cycles, ktime_get_real_ns());
	clock->page->mult = clock->cycles.mult;
	clock->page->shift = clock->cycles.shift;
	clock->page->mask = clock->cycles.mask;
	clock->page->overflow_period = REFRESH_PERIOD;
	publish(clock);
	return 0;
}

void mlx5_ib_clock_exit(struct mlx5_ib_dev *dev)
{
	cancel_delayed_work_sync(&dev->clock.refresh);
	free_page((unsigned long)dev->clock.page);
}

int mlx5_ib_find_page(struct ib_device *ibdev, u32 pgoff, struct uverbs_page *page)
{
	struct mlx5_ib_dev *dev = to_mlx5_ib(ibdev);

	if (dev->clock.page && pgoff == MMAP_COMMAND(MLX5_IB_MMAP_CORE_CLOCK))
		*page = (struct uverbs_page){ dev->info->clock_page, .uncached = true };
	else if (dev->clock.page && pgoff == MMAP_COMMAND(MLX5_IB_MMAP_CLOCK_INFO))
		*page = (struct uverbs_page){ virt_to_phys(dev->clock.page) };
	else
		return -EINVAL;
	return 0;
}
