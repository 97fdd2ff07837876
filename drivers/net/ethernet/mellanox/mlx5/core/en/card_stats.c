// SPDX-License-Identifier: GPL-2.0
/*
 * The netdev's copy of the card's counters.
 *
 * The kernel asks for statistics under RTNL, or where it cannot sleep at all, and any
 * user can make it ask. So only a worker waits for firmware, and readers use its copy.
 */
#include <compat/workqueue.h>
#include <linux/cleanup.h>

#include "en/card_stats.h"
#include "en/en.h"

/* How long ethtool waits for new values before it shows the last ones */
#define UPDATE_TIMEOUT HZ

#define ERROR_SOURCES (BIT(FROM_QUEUES) | BIT(FROM_IEEE) | BIT(FROM_RFC_2863))
#define ERROR_INTERVAL HZ

/* Totals since the probe. Unlike the card's counters, they go on over a reset. */
struct errors {
	u64 missed;
	u64 length;
	u64 crc;
	u64 frame;
	u64 aborted;
};

struct mlx5e_card_stats {
	struct mlx5e_priv *priv;
	struct work_struct work; /* enabled while the netdev is attached */
	wait_queue_head_t wait;

	spinlock_t lock; /* protects what follows; each mask has a bit for each source */
	unsigned long wanted;
	unsigned long valid; /* the last reading succeeded */
	unsigned long refused; /* it failed */
	bool busy; /* the worker is queued or runs */
	bool overdue; /* and a reader has given up waiting for it */
	unsigned long errors_asked; /* in jiffies */
	struct errors errors;
	union mlx5e_counter_set answers[ALL_SOURCES];
};

static const struct group {
	const char *name;
	enum mlx5_ppcnt_group ppcnt;
} groups[] = {
	[FROM_QUEUES] = { "queue" },
	[FROM_VPORT] = { "vport" },
	[FROM_IEEE] = { "IEEE 802.3", MLX5_PPCNT_IEEE_802_3 },
	[FROM_RFC_2863] = { "RFC 2863", MLX5_PPCNT_RFC_2863 },
	[FROM_RFC_2819] = { "RFC 2819", MLX5_PPCNT_RFC_2819 },
	[FROM_PHYSICAL] = { "physical", MLX5_PPCNT_PHYSICAL },
	[FROM_STATISTICAL] = { "physical statistics", MLX5_PPCNT_PHYSICAL_STATISTICS },
	[FROM_PRIORITY] = { "per-priority", MLX5_PPCNT_PER_PRIORITY },
	[FROM_FEC] = { "FEC" },
};

static const struct group *group_of(enum mlx5e_source source)
{
	return &groups[source == FROM_FEC ? source : min(source, FROM_PRIORITY)];
}

bool mlx5e_has_source(const struct mlx5e_priv *priv, enum mlx5e_source source)
{
	if (source == FROM_QUEUES)
		return mlx5_cap(&priv->dev->info, max_qp_cnt);
	if (source == FROM_FEC)
		return mlx5_phy_has_fec(priv->dev);
	return source < FROM_IEEE || mlx5_ppcnt_supported(priv->dev, group_of(source)->ppcnt);
}

static int query_source(struct mlx5e_priv *priv, enum mlx5e_source source,
			union mlx5e_counter_set *answer)
{
	if (source == FROM_QUEUES)
		return mlx5_query_q_counters(priv->dev, priv->q_counter, answer);
	if (source == FROM_VPORT)
		return mlx5_query_vport_counters(priv->dev, answer);
	if (source == FROM_FEC)
		return mlx5_phy_query_fec(priv->dev, answer->pplm);
	return mlx5_core_query_ppcnt(priv->dev, MLX5_LOCAL_PORT, group_of(source)->ppcnt,
				     max(source, FROM_PRIORITY) - FROM_PRIORITY, &answer->ppcnt);
}

/* A 64-bit counter that has fallen has been cleared. */
static u64 increase(const union mlx5e_counter_set *old, const union mlx5e_counter_set *new,
		    u32 offset)
{
	u64 before = mlx5e_counter64(old, offset), now = mlx5e_counter64(new, offset);

	return now >= before ? now - before : now;
}

static void count_errors(struct errors *errors, enum mlx5e_source source,
			 const union mlx5e_counter_set *old, const union mlx5e_counter_set *new)
{
	if (source == FROM_QUEUES) {
		/* This one has 32 bits, and wraps. */
		errors->missed += (u32)(mlx5_get(query_q_counter_out, new->queues, out_of_buffer) -
					mlx5_get(query_q_counter_out, old->queues, out_of_buffer));
	} else if (source == FROM_IEEE) {
		errors->length += increase(old, new, IEEE(in_range_length_errors)) +
				  increase(old, new, IEEE(out_of_range_length_field)) +
				  increase(old, new, IEEE(frame_too_long_errors));
		errors->crc += increase(old, new, IEEE(frame_check_sequence_errors));
		errors->frame += increase(old, new, IEEE(alignment_errors));
	} else if (source == FROM_RFC_2863) {
		errors->aborted += increase(old, new, RFC_2863(out_discards));
	}
}

/* The log gets a line at the first failure, and no other until every source has read again. */
static void read_source(struct mlx5e_card_stats *card, enum mlx5e_source source)
{
	struct mlx5e_priv *priv = card->priv;
	union mlx5e_counter_set answer;
	int err = query_source(priv, source, &answer);

	if (mlx5_is_fenced(priv->dev))
		return;
	guard(spinlock_irqsave)(&card->lock);
	if (err && !card->refused)
		netdev_warn(priv->netdev, "cannot read the %s counters: %pe\n",
			    group_of(source)->name, ERR_PTR(err));
	__assign_bit(source, &card->refused, err);
	__assign_bit(source, &card->valid, !err);
	if (err)
		return;
	count_errors(&card->errors, source, &card->answers[source], &answer);
	card->answers[source] = answer;
}

/* Returns 0 once there is nothing left to read, and wakes those who wait for that. */
static unsigned long take_wanted(struct mlx5e_card_stats *card)
{
	unsigned long sources;

	guard(spinlock_irqsave)(&card->lock);
	sources = card->wanted;
	card->wanted = 0;
	if (!sources) {
		WRITE_ONCE(card->busy, false);
		card->overdue = false;
		wake_up(&card->wait);
	}
	return sources;
}

static void read_wanted(struct work_struct *work)
{
	struct mlx5e_card_stats *card = container_of(work, struct mlx5e_card_stats, work);
	unsigned long sources, source;

	while ((sources = take_wanted(card)))
		for_each_set_bit(source, &sources, ALL_SOURCES)
			if (mlx5e_has_source(card->priv, source))
				read_source(card, source);
}

static void request(struct mlx5e_card_stats *card, unsigned long sources)
{
	lockdep_assert_held(&card->lock);
	if ((sources & ERROR_SOURCES) == ERROR_SOURCES)
		card->errors_asked = jiffies;
	card->wanted |= sources;
	WRITE_ONCE(card->busy, true);
	queue_work(system_dfl_wq, &card->work);
}

/* Have @sources read. If firmware is slow, one caller waits for a while and the next do not. */
void mlx5e_card_stats_update(struct mlx5e_priv *priv, unsigned long sources)
{
	struct mlx5e_card_stats *card = priv->card_stats;

	scoped_guard(spinlock_irqsave, &card->lock) {
		request(card, sources);
		if (card->overdue)
			return;
	}
	wait_event_timeout(card->wait, !READ_ONCE(card->busy), UPDATE_TIMEOUT);
	scoped_guard(spinlock_irqsave, &card->lock)
		card->overdue = card->busy;
}

/* Copy the last answer, or zeros. Returns false if there is none, or a refusal came after it. */
bool mlx5e_card_stats_copy(struct mlx5e_priv *priv, enum mlx5e_source source,
			   union mlx5e_counter_set *answer)
{
	struct mlx5e_card_stats *card = priv->card_stats;

	guard(spinlock_irqsave)(&card->lock);
	*answer = card->answers[source];
	return test_bit(source, &card->valid);
}

/* Add the errors as last read, and have them read again for the next caller. Any context. */
void mlx5e_card_stats_add_errors(struct mlx5e_priv *priv, struct rtnl_link_stats64 *stats)
{
	struct mlx5e_card_stats *card = priv->card_stats;
	const struct errors *errors = &card->errors;

	guard(spinlock_irqsave)(&card->lock);
	stats->rx_missed_errors = errors->missed;
	stats->rx_length_errors = errors->length;
	stats->rx_crc_errors = errors->crc;
	stats->rx_frame_errors = errors->frame;
	stats->rx_errors += errors->length + errors->crc + errors->frame;
	stats->tx_aborted_errors = errors->aborted;
	stats->tx_errors += errors->aborted;

	if (!card->busy && netif_running(priv->netdev) && netif_device_present(priv->netdev) &&
	    time_is_before_eq_jiffies(card->errors_asked + ERROR_INTERVAL))
		request(card, ERROR_SOURCES);
}

/* The netdev has a new Q counter, which starts at zero. */
void mlx5e_card_stats_start(struct mlx5e_priv *priv)
{
	struct mlx5e_card_stats *card = priv->card_stats;

	scoped_guard(spinlock_irqsave, &card->lock) {
		memset(&card->answers[FROM_QUEUES], 0, sizeof(card->answers[FROM_QUEUES]));
		card->wanted = 0;
		card->busy = false;
		card->overdue = false;
	}
	enable_work(&card->work);
}

void mlx5e_card_stats_stop(struct mlx5e_priv *priv)
{
	disable_work_sync(&priv->card_stats->work);
}

int mlx5e_card_stats_init(struct mlx5e_priv *priv)
{
	struct mlx5e_card_stats *card = kvzalloc(sizeof(*card), GFP_KERNEL);

	if (!card)
		return -ENOMEM;
	card->priv = priv;
	card->errors_asked = jiffies - ERROR_INTERVAL;
	spin_lock_init(&card->lock);
	init_waitqueue_head(&card->wait);
	INIT_WORK(&card->work, read_wanted);
	disable_work(&card->work);
	priv->card_stats = card;
	return 0;
}

void mlx5e_card_stats_exit(struct mlx5e_priv *priv)
{
	kvfree(priv->card_stats);
}
