// SPDX-License-Identifier: GPL-2.0
/* Reading counters from the card, no more often than needed. */
#include <linux/slab.h>

#include "counters.h"

#define DEFAULT_LIFESPAN_MS 10

static int init_port(struct counter_port *port, const struct ib_counter_ops *ops, u32 longest)
{
	port->lifespan_ms = DEFAULT_LIFESPAN_MS;
	port->caches = kcalloc(ops->num_groups, sizeof(*port->caches), GFP_KERNEL);
	/* One block has the values of each cache after these. */
	port->retired = kcalloc(ops->num_groups + 1, longest * sizeof(u64), GFP_KERNEL);
	if (!port->caches || !port->retired)
		return -ENOMEM;
	for (u32 i = 0; i < ops->num_groups; i++)
		port->caches[i].values = port->retired + (i + 1) * longest;
	return 0;
}

/* ib_counters_stop() and ib_counters_free() follow even a failure. */
int ib_counters_start(struct ib_device *ibdev)
{
	const struct ib_counter_ops *ops = ibdev->counters;
	struct ib_counters *all;
	u32 longest = 0;

	if (!ops)
		return 0;
	if (WARN_ON(ops->num_groups > BITS_PER_TYPE(all->ports->refused)))
		return -EINVAL;
	for (u32 i = 0; i < ops->num_groups; i++)
		longest = max(longest, ops->groups[i]->num_counters);

	all = kzalloc(struct_size(all, ports, ibdev->num_ports), GFP_KERNEL);
	if (!all)
		return -ENOMEM;
	ibdev->counter_state = all;
	all->ibdev = ibdev;
	mutex_init(&all->lock);
	xa_init_flags(&all->sets, XA_FLAGS_ALLOC);
	all->scratch = kcalloc(2 * longest, sizeof(u64), GFP_KERNEL);
	if (!all->scratch)
		return -ENOMEM;
	all->result = all->scratch + longest;

	for (u32 i = 0; i < ibdev->num_ports; i++)
		if (init_port(&all->ports[i], ops, longest))
			return -ENOMEM;
	all->usable = true;
	return 0;
}

/* The clients have gone, with their QPs, and so have the sets. */
void ib_counters_stop(struct ib_device *ibdev)
{
	struct ib_counters *all = ibdev->counter_state;

	if (!all)
		return;
	guard(mutex)(&all->lock);
	WARN_ON(!xa_empty(&all->sets));
	all->usable = false;
}

void ib_counters_free(struct ib_device *ibdev)
{
	struct ib_counters *all = ibdev->counter_state;

	if (!all)
		return;
	for (u32 i = 0; i < ibdev->num_ports; i++) {
		kfree(all->ports[i].caches);
		kfree(all->ports[i].retired);
	}
	kfree(all->scratch);
	kfree(all);
}

/*
 * For __free(counters_unlock). This needs only a reference to a device that was
 * registered once, and gives -EOPNOTSUPP, -ENODEV or -EINTR as an ERR_PTR().
 */
struct ib_counters *ib_counters_lock(struct ib_device *ibdev)
{
	struct ib_counters *all = ibdev->counter_state;

	if (!all)
		return ERR_PTR(-EOPNOTSUPP);
	if (mutex_lock_killable(&all->lock))
		return ERR_PTR(-EINTR);
	if (all->usable)
		return all;
	mutex_unlock(&all->lock);
	return ERR_PTR(-ENODEV);
}

/* Ask the card for @set, or if that is NULL for the port's @group. */
static int ask_card(struct ib_counters *all, u32 port, const struct ib_counter_group *group,
		    const struct counter_set *set, struct counter_cache *cache)
{
	size_t size = group->num_counters * sizeof(u64);
	struct ib_device *ibdev = all->ibdev;

	lockdep_assert_held(&all->lock);
	memset(all->scratch, 0, size);
	/* The card may sample at once and answer late, so age counts from the question. */
	cache->asked = ktime_get();
	cache->err = set ? ibdev->counters->read_set(ibdev, &set->hw, all->scratch) :
			   group->read(ibdev, port, group, all->scratch);
	if (!cache->err)
		memcpy(cache->values, all->scratch, size);
	return cache->err;
}

/* A refusal is kept for as long as values are. */
static int refresh(struct ib_counters *all, u32 port, const struct ib_counter_group *group,
		   const struct counter_set *set, struct counter_cache *cache)
{
	u32 lifespan_ms = READ_ONCE(counter_port(all, port)->lifespan_ms);

	if (cache->asked && ktime_before(ktime_get(), ktime_add_ms(cache->asked, lifespan_ms)))
		return cache->err;
	return ask_card(all, port, group, set, cache);
}

static void add_values(u64 *sum, const u64 *values, const struct ib_counter_group *group)
{
	for (u32 i = 0; i < group->num_counters; i++)
		sum[i] += values[i];
}

static int add_sets(struct ib_counters *all, u32 port, const struct ib_counter_group *group)
{
	struct counter_set *set;
	unsigned long id;

	add_values(all->result, counter_port(all, port)->retired, group);
	xa_for_each(&all->sets, id, set) {
		int err;

		if (set->hw.port != port)
			continue;
		err = refresh(all, port, group, set, &set->cache);
		if (err)
			return err;
		add_values(all->result, set->cache.values, group);
	}
	return 0;
}

static const u64 *saturate(u64 *values, const struct ib_counter_group *group)
{
	for (u32 i = 0; i < group->num_counters; i++)
		values[i] = min(values[i], GENMASK_ULL((group->counters[i].bits ?: 64) - 1, 0));
	return values;
}

/* A port gets one line in the log, and another only after all its groups have read again. */
static void note_outcome(struct ib_counters *all, u32 port, u32 index, int err)
{
	u32 *refused = &counter_port(all, port)->refused;

	if (err && !*refused)
		ib_warn(all->ibdev, "port %u: cannot read %s counters: %pe\n", port,
			all->ibdev->counters->groups[index]->name, ERR_PTR(err));
	*refused = err ? *refused | BIT(index) : *refused & ~BIT(index);
}

/* The values of a port's group, good until the next read or unlocking; or an ERR_PTR() */
const u64 *ib_counters_read(struct ib_counters *all, u32 port, u32 index)
{
	const struct ib_counter_group *group = all->ibdev->counters->groups[index];
	struct counter_cache *cache = &counter_port(all, port)->caches[index];
	int err = refresh(all, port, group, NULL, cache);

	memcpy(all->result, cache->values, group->num_counters * sizeof(u64));
	if (!err && group == all->ibdev->counters->qp_group)
		err = add_sets(all, port, group);
	note_outcome(all, port, index, err);
	return err ? ERR_PTR(err) : saturate(all->result, group);
}

const u64 *ib_counters_read_set(struct ib_counters *all, struct counter_set *set)
{
	const struct ib_counter_group *group = all->ibdev->counters->qp_group;
	int err = refresh(all, set->hw.port, group, set, &set->cache);

	if (err)
		return ERR_PTR(err);
	memcpy(all->result, set->cache.values, group->num_counters * sizeof(u64));
	return saturate(all->result, group);
}

/* Let the port keep what a set has counted. If the card refuses, that is what it last said. */
void ib_counters_retire_set(struct ib_counters *all, struct counter_set *set)
{
	const struct ib_counter_group *group = all->ibdev->counters->qp_group;

	ask_card(all, set->hw.port, group, set, &set->cache);
	add_values(counter_port(all, set->hw.port)->retired, set->cache.values, group);
}
