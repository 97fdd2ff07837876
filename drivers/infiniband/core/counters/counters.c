// SPDX-License-Identifier: GPL-2.0
/* Reading counters from the card, no more often than needed. */
#include <linux/pid.h>
#include <linux/slab.h>

#include "counters/counters.h"

#define DEFAULT_LIFESPAN_MS 10

static int init_port(struct counter_port *port, const struct ib_counter_ops *ops)
{
	port->lifespan_ms = DEFAULT_LIFESPAN_MS;
	port->caches = kcalloc(ops->num_groups, sizeof(*port->caches), GFP_KERNEL);
	if (!port->caches)
		return -ENOMEM;
	for (u32 i = 0; i < ops->num_groups; i++)
		mutex_init(&port->caches[i].lock);
	return 0;
}

/* ib_counters_stop() and ib_counters_free() follow even a failure. */
int ib_counters_start(struct ib_device *ibdev)
{
	const struct ib_counter_ops *ops = ibdev->counters;
	struct ib_counters *state;

	if (!ops)
		return 0;
	if (WARN_ON(ops->num_groups > BITS_PER_TYPE(state->ports->refused)))
		return -EINVAL;
	for (u32 i = 0; i < ops->num_groups; i++)
		if (WARN_ON(ops->groups[i]->num_counters > IB_MAX_GROUP_COUNTERS))
			return -EINVAL;

	state = kzalloc(struct_size(state, ports, ibdev->num_ports), GFP_KERNEL);
	if (!state)
		return -ENOMEM;
	ibdev->counter_state = state;
	state->ibdev = ibdev;
	init_rwsem(&state->in_use);
	mutex_init(&state->lock);
	xa_init_flags(&state->sets, XA_FLAGS_ALLOC);

	for (u32 i = 0; i < ibdev->num_ports; i++)
		if (init_port(&state->ports[i], ops))
			return -ENOMEM;
	state->usable = true;
	return 0;
}

/* The clients have gone, with their QPs, and so have the sets. */
void ib_counters_stop(struct ib_device *ibdev)
{
	struct ib_counters *state = ibdev->counter_state;

	if (!state)
		return;
	guard(rwsem_write)(&state->in_use);
	WARN_ON(!xa_empty(&state->sets));
	state->usable = false;
}

void ib_counters_free(struct ib_device *ibdev)
{
	struct ib_counters *state = ibdev->counter_state;

	if (!state)
		return;
	for (u32 i = 0; i < ibdev->num_ports; i++)
		kfree(state->ports[i].caches);
	kfree(state);
}

/*
 * Keep the driver from going, until __free(counters_put). This needs only a reference to
 * a device that was registered once, and gives -EOPNOTSUPP, -ENODEV or -EINTR as an ERR_PTR().
 */
struct ib_counters *ib_counters_get(struct ib_device *ibdev)
{
	struct ib_counters *state = ibdev->counter_state;

	if (!state)
		return ERR_PTR(-EOPNOTSUPP);
	if (down_read_killable(&state->in_use))
		return ERR_PTR(-EINTR);
	if (state->usable)
		return state;
	up_read(&state->in_use);
	return ERR_PTR(-ENODEV);
}

/*
 * Hold the first set of @port, or with 0 of any port, whose id is at least *@id, and
 * leave its id there. Returns NULL if there is none. The set may have no QP.
 */
struct counter_set *ib_counters_next_set(struct ib_counters *state, u32 port, unsigned long *id)
{
	struct counter_set *set;

	guard(mutex)(&state->lock);
	xa_for_each_start(&state->sets, *id, set, *id) {
		if (!port || set->hw.port == port) {
			refcount_inc(&set->refs);
			return set;
		}
	}
	return NULL;
}

void ib_counters_put_set(struct ib_counters *state, struct counter_set *set)
{
	if (!refcount_dec_and_test(&set->refs))
		return;
	state->ibdev->counters->free_set(state->ibdev, &set->hw);
	put_pid(set->owner);
	kfree(set);
}

/* Ask the card for @set, or if that is NULL for the port's @group. */
static int query_driver(struct ib_counters *state, u32 port, const struct ib_counter_group *group,
			const struct counter_set *set, struct counter_cache *cache)
{
	struct ib_device *ibdev = state->ibdev;
	struct counter_values answer = {};

	lockdep_assert_held(&cache->lock);
	/* The card may sample at once and answer late, so age counts from before the query. */
	cache->queried = ktime_get();
	if (set)
		cache->err = ibdev->counters->read_set(ibdev, &set->hw, answer.value);
	else
		cache->err = group->read(ibdev, port, group, answer.value);
	if (cache->err)
		return cache->err;
	guard(mutex)(&state->lock);
	cache->values = answer;
	return 0;
}

/*
 * An error is cached for the lifespan too. -EINTR says that the caller was killed,
 * and -ENODATA that the group is off.
 */
static int refresh(struct ib_counters *state, u32 port, const struct ib_counter_group *group,
		   const struct counter_set *set, struct counter_cache *cache)
{
	u32 lifespan_ms = READ_ONCE(counter_port(state, port)->lifespan_ms);
	int err;

	if (mutex_lock_killable(&cache->lock))
		return -EINTR;
	if (group->enable && !test_bit(cache - counter_port(state, port)->caches,
				       &counter_port(state, port)->enabled))
		err = -ENODATA;
	else if (cache->queried &&
		 ktime_before(ktime_get(), ktime_add_ms(cache->queried, lifespan_ms)))
		err = cache->err;
	else
		err = query_driver(state, port, group, set, cache);
	mutex_unlock(&cache->lock);
	return err;
}

static int refresh_sets(struct ib_counters *state, u32 port, const struct ib_counter_group *group)
{
	struct counter_set *set;
	int err = 0;

	for (unsigned long id = 0; !err && (set = ib_counters_next_set(state, port, &id)); id++) {
		err = refresh(state, port, group, set, &set->cache);
		ib_counters_put_set(state, set);
	}
	return err;
}

static void add_values(struct counter_values *sum, const struct counter_values *values)
{
	for (size_t i = 0; i < ARRAY_SIZE(sum->value); i++)
		sum->value[i] += values->value[i];
}

/* Under the lock, each set that there ever was is either retired or listed. */
static void add_sets(struct ib_counters *state, u32 port, struct counter_values *sum)
{
	struct counter_set *set;
	unsigned long id;

	lockdep_assert_held(&state->lock);
	add_values(sum, &counter_port(state, port)->retired);
	xa_for_each(&state->sets, id, set)
		if (set->hw.port == port)
			add_values(sum, &set->cache.values);
}

static void saturate(struct counter_values *values, const struct ib_counter_group *group)
{
	for (u32 i = 0; i < group->num_counters; i++)
		values->value[i] = min(values->value[i],
				       GENMASK_ULL((group->counters[i].bits ?: 64) - 1, 0));
}

/* A port gets one line in the log, and another only after all its groups have read again. */
static void log_failure_once(struct ib_counters *state, u32 port, u32 index, int err)
{
	u32 *refused = &counter_port(state, port)->refused;

	if (err && !*refused)
		ib_warn(state->ibdev, "port %u: cannot read %s counters: %pe\n", port,
			state->ibdev->counters->groups[index]->name, ERR_PTR(err));
	if (err)
		*refused |= BIT(index);
	else
		*refused &= ~BIT(index);
}

/* The values of a port's group. They mean nothing after an error. */
int ib_counters_read(struct ib_counters *state, u32 port, u32 index, struct counter_values *values)
{
	const struct ib_counter_group *group = state->ibdev->counters->groups[index];
	struct counter_cache *cache = &counter_port(state, port)->caches[index];
	bool has_sets = group == state->ibdev->counters->qp_group;
	int err = refresh(state, port, group, NULL, cache);

	if (!err && has_sets)
		err = refresh_sets(state, port, group);
	if (err == -EINTR || err == -ENODATA)
		return err;

	guard(mutex)(&state->lock);
	log_failure_once(state, port, index, err);
	*values = cache->values;
	if (has_sets)
		add_sets(state, port, values);
	saturate(values, group);
	return err;
}

static int switch_group(struct ib_counters *state, u32 port, u32 index, bool on)
{
	const struct ib_counter_group *group = state->ibdev->counters->groups[index];
	struct counter_port *owner = counter_port(state, port);
	int err;

	guard(mutex)(&owner->caches[index].lock);
	if (test_bit(index, &owner->enabled) == on)
		return 0;
	err = group->enable(state->ibdev, port, group, on);
	if (err)
		return err;
	assign_bit(index, &owner->enabled, on);
	owner->caches[index].queried = 0;
	return 0;
}

/* Of the optional groups, have those in @wanted on and the rest off. A failure loses no count. */
int ib_counters_choose(struct ib_counters *state, u32 port, unsigned long wanted)
{
	const struct ib_counter_ops *ops = state->ibdev->counters;
	unsigned long before = READ_ONCE(counter_port(state, port)->enabled);
	int err = 0;

	for (u32 i = 0; !err && i < ops->num_groups; i++)
		if (ops->groups[i]->enable && wanted & BIT(i))
			err = switch_group(state, port, i, true);
	for (u32 i = 0; i < ops->num_groups; i++)
		if (ops->groups[i]->enable && !((err ? before : wanted) & BIT(i)))
			switch_group(state, port, i, false);
	return err;
}

/* The values of a set, which the caller holds. They mean nothing after an error. */
int ib_counters_read_set(struct ib_counters *state, struct counter_set *set,
			 struct counter_values *values)
{
	const struct ib_counter_group *group = state->ibdev->counters->qp_group;
	int err = refresh(state, set->hw.port, group, set, &set->cache);

	guard(mutex)(&state->lock);
	*values = set->cache.values;
	saturate(values, group);
	return err;
}

/*
 * Add the final values of a set that has lost its last QP to the port's totals, or its cached
 * values if the query fails. This bypasses the cache's lock, so as not to wait for a reader.
 */
void ib_counters_retire_set(struct ib_counters *state, struct counter_set *set)
{
	struct counter_values last = {};
	int err = state->ibdev->counters->read_set(state->ibdev, &set->hw, last.value);

	scoped_guard(mutex, &state->lock) {
		add_values(&counter_port(state, set->hw.port)->retired,
			   err ? &set->cache.values : &last);
		xa_erase(&state->sets, set->id);
	}
	ib_counters_put_set(state, set);
}
