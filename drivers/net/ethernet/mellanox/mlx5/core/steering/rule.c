// SPDX-License-Identifier: GPL-2.0
/* Rules, and the entries that carry them. */
#include <linux/cleanup.h>
#include <linux/jhash.h>
#include <linux/rhashtable.h>
#include <linux/slab.h>

#include "steering/internal.h"
#include "steering/steering.h"

#define OP_MOD_MODIFY 1
#define MAX_TAG GENMASK(23, 0)

/* Each change to an entry sends all its destinations again. */
#define MAX_RULES_PER_ENTRY 256

struct flow_entry {
	struct rhash_head node;
	struct rcu_head rcu;
	u32 users; /* its rules, and those being added or removed; under mlx5_steering.lock */

	struct mutex lock; /* protects what follows, and is held for the entry's commands */
	struct mlx5_flow_action action; /* its rules agree on all but the destination */
	struct mlx5_flow_table *table;
	struct mlx5_flow_table *next; /* if it passes frames on */
	struct mlx5_flow_group *group;
	u32 index;
	bool in_firmware;
	struct list_head rules;

	/* What it is found by */
	enum mlx5_flow_stage stage;
	u32 size; /* of its mask, up to the last part that is not zero */
	u8 match[]; /* that mask, and then as much of the value */
};

struct mlx5_flow_rule {
	struct list_head link;
	struct flow_entry *entry;
	bool has_destination;
	__be32 destination[mlx5_words(dest_format_struct)];
};

/* An entry is its own key. */
static u32 entry_hash(const void *data, u32 unused, u32 seed)
{
	const struct flow_entry *entry = data;

	return jhash(entry->match, 2 * entry->size, seed + entry->stage);
}

static int entry_differs(struct rhashtable_compare_arg *arg, const void *data)
{
	const struct flow_entry *key = arg->key, *entry = data;

	return key->stage != entry->stage || key->size != entry->size ||
	       memcmp(key->match, entry->match, 2 * key->size);
}

static const struct rhashtable_params entry_params = {
	.head_offset = offsetof(struct flow_entry, node),
	.hashfn = entry_hash,
	.obj_hashfn = entry_hash,
	.obj_cmpfn = entry_differs,
	.automatic_shrinking = true,
};

/* Two rules may name one destination, which must still get each frame only once. */
static bool is_first_with_destination(const struct mlx5_flow_rule *rule)
{
	const struct mlx5_flow_rule *first;

	list_for_each_entry(first, &rule->entry->rules, link)
		if (!memcmp(first->destination, rule->destination, sizeof(rule->destination)))
			return first == rule;
	return false;
}

static void encode_destination(void *dest, u8 type, u32 id)
{
	mlx5_set(dest_format_struct, dest, destination_type, type);
	mlx5_set(dest_format_struct, dest, destination_id, id);
}

static void encode_vport(const struct mlx5_core_dev *dev, void *dest,
			 const struct mlx5_flow_vport *vport)
{
	if (vport->pinned)
		encode_destination(dest, MLX5_IFC_FLOW_DESTINATION_TYPE_UPLINK, 0);
	else
		encode_destination(dest, MLX5_IFC_FLOW_DESTINATION_TYPE_VPORT, vport->number);
	if (vport->pinned || vport->owner != mlx5_cap(&dev->info, vhca_id)) {
		mlx5_set(dest_format_struct, dest, destination_eswitch_owner_vhca_id_valid, 1);
		mlx5_set(dest_format_struct, dest, destination_eswitch_owner_vhca_id, vport->owner);
	}
}

static size_t entry_message_size(u32 destinations)
{
	return mlx5_bytes(set_fte_in) + destinations * mlx5_bytes(dest_format_struct);
}

static void encode_action(void *context, const struct flow_entry *entry, u32 destinations)
{
	const struct mlx5_flow_action *action = &entry->action;
	u32 flags = MLX5_FLOW_CONTEXT_ACTION_FWD_DEST;

	if (!destinations)
		flags = action->deliver ? MLX5_FLOW_CONTEXT_ACTION_ALLOW :
					  MLX5_FLOW_CONTEXT_ACTION_DROP;
	if (action->counter.is_set)
		flags |= MLX5_FLOW_CONTEXT_ACTION_COUNT;
	if (action->modify_header.is_set)
		flags |= MLX5_FLOW_CONTEXT_ACTION_MOD_HDR;
	if (action->reformat.is_set)
		flags |= MLX5_FLOW_CONTEXT_ACTION_PACKET_REFORMAT;
	if (action->decap)
		flags |= MLX5_FLOW_CONTEXT_ACTION_DECAP;
	mlx5_set(flow_context, context, action, flags);
	mlx5_set(flow_context, context, flow_tag, action->tag);
	mlx5_set(flow_context, context, destination_list_size, destinations);
	mlx5_set(flow_context, context, flow_counter_list_size, action->counter.is_set);
	mlx5_set(flow_context, context, modify_header_id, action->modify_header.number);
	mlx5_set(flow_context, context, packet_reformat_id, action->reformat.number);
}

static int entry_write(struct mlx5_core_dev *dev, struct flow_entry *entry)
{
	size_t room = entry_message_size(list_count_nodes(&entry->rules) + 2);
	const struct mlx5_flow_rule *rule;
	void *context;
	u32 count = 0;
	int err;

	void *in __free(kfree) = kzalloc(room, GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	list_for_each_entry(rule, &entry->rules, link)
		if (rule->has_destination && is_first_with_destination(rule))
			memcpy(in + entry_message_size(count++), rule->destination,
			       sizeof(rule->destination));
	if (entry->next)
		encode_destination(in + entry_message_size(count++),
				   MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE, entry->next->id);

	mlx5_flow_table_encode_id(entry->table, in);
	mlx5_set(set_fte_in, in, flow_index, entry->index);
	if (entry->in_firmware) {
		mlx5_set(set_fte_in, in, op_mod, OP_MOD_MODIFY);
		mlx5_set(set_fte_in, in, modify_enable_mask,
			 BIT(MLX5_SET_FTE_MODIFY_ENABLE_MASK_DESTINATION_LIST));
	}
	context = mlx5_addr(set_fte_in, in, flow_context);
	mlx5_set(flow_context, context, group_id, entry->group->id);
	memcpy(mlx5_addr(flow_context, context, match_value), entry->match + entry->size,
	       entry->size);
	encode_action(context, entry, count);
	/* The counter follows the destinations, in the same list. */
	if (entry->action.counter.is_set)
		mlx5_set(flow_counter_list, in + entry_message_size(count++), flow_counter_id,
			 entry->action.counter.number);

	err = mlx5_cmd_write(dev, MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY, in, entry_message_size(count));
	entry->in_firmware |= !err;
	return err;
}

static int entry_erase(struct mlx5_core_dev *dev, const struct flow_entry *entry)
{
	__be32 in[mlx5_words(delete_fte_in)] = {};

	mlx5_flow_table_encode_id(entry->table, in);
	mlx5_set(delete_fte_in, in, flow_index, entry->index);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_DELETE_FLOW_TABLE_ENTRY, in, sizeof(in));
}

/* Undo entry_place(), which may have failed half way. The entry has no rules. */
static void entry_withdraw(struct mlx5_core_dev *dev, struct flow_entry *entry)
{
	if (entry->in_firmware && entry_erase(dev, entry))
		return;
	if (!IS_ERR_OR_NULL(entry->group))
		mlx5_flow_index_free(dev, entry->group, entry->index);
	if (!IS_ERR_OR_NULL(entry->table))
		mlx5_flow_table_put(dev, entry->table);
	if (!IS_ERR_OR_NULL(entry->next))
		mlx5_flow_table_put(dev, entry->next);
	entry->in_firmware = false;
	entry->group = NULL;
	entry->table = NULL;
	entry->next = NULL;
}

/*
 * Find the entry a table, a group and an index. One that passes frames on holds the table of
 * the next stage, even if that is empty, so its destination never has to change.
 */
static int entry_place(struct mlx5_core_dev *dev, struct flow_entry *entry)
{
	if (entry->action.dont_trap || entry->action.to_default) {
		entry->next = mlx5_flow_table_get(dev, entry->action.dont_trap ? entry->stage + 1 :
										 MLX5_FLOW_DEFAULT);
		if (IS_ERR(entry->next))
			return PTR_ERR(entry->next);
	}
	entry->table = mlx5_flow_table_get(dev, entry->stage);
	if (IS_ERR(entry->table))
		return PTR_ERR(entry->table);
	entry->group = mlx5_flow_index_alloc(dev, entry->table, entry->match, entry->size,
					     &entry->index);
	return PTR_ERR_OR_ZERO(entry->group);
}

static struct flow_entry *entry_get(struct mlx5_steering *steering, enum mlx5_flow_stage stage,
				    const u8 *mask, const u8 *value, size_t size)
{
	struct flow_entry *entry, *new __free(kfree) = NULL;

	while (size && mem_is_zero(mask + size - MLX5_MATCH_PART_SIZE, MLX5_MATCH_PART_SIZE))
		size -= MLX5_MATCH_PART_SIZE;
	new = kzalloc(struct_size(new, match, 2 * size), GFP_KERNEL_ACCOUNT);
	if (!new)
		return ERR_PTR(-ENOMEM);
	mutex_init(&new->lock);
	INIT_LIST_HEAD(&new->rules);
	new->stage = stage;
	new->size = size;
	for (size_t i = 0; i < size; i++) {
		new->match[i] = mask[i];
		new->match[size + i] = value[i] & mask[i];
	}

	guard(mutex)(&steering->lock);
	entry = rhashtable_lookup_get_insert_key(&steering->entries, new, &new->node, entry_params);
	entry = entry ?: no_free_ptr(new);
	if (!IS_ERR(entry))
		entry->users++;
	return entry;
}

static void entry_put(struct mlx5_steering *steering, struct flow_entry *entry)
{
	guard(mutex)(&steering->lock);
	if (--entry->users || entry->in_firmware)
		return;
	rhashtable_remove_fast(&steering->entries, &entry->node, entry_params);
	/* The hash table's own worker may be looking at it. */
	kfree_rcu(entry, rcu);
}

static bool is_same(struct mlx5_flow_object a, struct mlx5_flow_object b)
{
	return a.is_set == b.is_set && a.number == b.number;
}

static int check_can_share(struct flow_entry *entry, const struct mlx5_flow_action *action)
{
	const struct mlx5_flow_action *old = &entry->action;

	if (old->deliver != action->deliver || old->dont_trap != action->dont_trap ||
	    old->to_default != action->to_default || old->decap != action->decap ||
	    old->tag != action->tag || !is_same(old->table, action->table) ||
	    !is_same(old->counter, action->counter) || !is_same(old->reformat, action->reformat) ||
	    !is_same(old->modify_header, action->modify_header))
		return -EEXIST;
	return list_count_nodes(&entry->rules) < MAX_RULES_PER_ENTRY ? 0 : -ENOSPC;
}

static int rule_attach(struct mlx5_core_dev *dev, struct mlx5_flow_rule *rule,
		       const struct mlx5_flow_action *action)
{
	struct flow_entry *entry = rule->entry;
	int err;

	guard(mutex)(&entry->lock);
	if (entry->in_firmware) {
		err = check_can_share(entry, action);
		if (err)
			return err;
	} else {
		entry->action = *action;
		err = entry_place(dev, entry);
	}

	list_add_tail(&rule->link, &entry->rules);
	if (!err && (!entry->in_firmware || action->deliver))
		err = entry_write(dev, entry);
	if (err)
		list_del(&rule->link);
	if (list_empty(&entry->rules))
		entry_withdraw(dev, entry);
	else if (err == -ETIMEDOUT && mlx5_cmd_wait_settled(dev))
		entry_write(dev, entry); /* The late command may have added the rule after all. */
	return err;
}

static bool allows_dont_trap(enum mlx5_flow_stage stage)
{
	return stage < MLX5_FLOW_MULTICAST || stage == MLX5_FLOW_NETDEV_VLAN ||
	       stage == MLX5_FLOW_NETDEV_ADDRESS || stage == MLX5_FLOW_FDB_SOURCE;
}

/**
 * mlx5_flow_add_param() - add a rule
 * @dev: the function
 * @stage: when frames meet it
 * @mask: the start of an fte_match_param, with the bits that count
 * @value: and of another, with what they must be
 * @size: of each, in whole parts
 * @action: what becomes of them
 *
 * Rules of one stage with the same match each get a copy of the frame. Of those
 * that only overlap, one gets it.
 *
 * Context: Sleeps.
 * Return: The rule; -EEXIST if one with the same match differs in more than its
 * destination; -ENOSPC if the stage is full; -EOPNOTSUPP if the card lacks the stage;
 * -EINVAL for an action that it cannot have; or a command's error.
 */
struct mlx5_flow_rule *mlx5_flow_add_param(struct mlx5_core_dev *dev, enum mlx5_flow_stage stage,
					   const void *mask, const void *value, size_t size,
					   const struct mlx5_flow_action *action)
{
	struct mlx5_flow_rule *rule __free(kfree) = kzalloc(sizeof(*rule), GFP_KERNEL_ACCOUNT);
	int err;

	if (!rule)
		return ERR_PTR(-ENOMEM);
	if (action->tag > MAX_TAG || (action->dont_trap && !allows_dont_trap(stage)) ||
	    (action->to_default && stage >= MLX5_FLOW_DEFAULT))
		return ERR_PTR(-EINVAL);

	rule->has_destination = action->deliver &&
				(action->table.is_set ||
				 !(mlx5_flow_is_tx(stage) || stage == MLX5_FLOW_RDMA_RX_COUNTERS));
	if (stage >= MLX5_FLOW_FDB_SEND_TO_VPORT && stage <= MLX5_FLOW_FDB_MISS)
		encode_vport(dev, rule->destination, &action->vport);
	else if (action->table.is_set)
		encode_destination(rule->destination, MLX5_IFC_FLOW_DESTINATION_TYPE_FLOW_TABLE,
				   action->table.number);
	else
		encode_destination(rule->destination, MLX5_IFC_FLOW_DESTINATION_TYPE_TIR,
				   action->tir);

	rule->entry = entry_get(dev->steering, stage, mask, value, size);
	if (IS_ERR(rule->entry))
		return ERR_CAST(rule->entry);
	err = rule_attach(dev, rule, action);
	if (!err)
		return no_free_ptr(rule);
	entry_put(dev->steering, rule->entry);
	return ERR_PTR(err);
}
EXPORT_SYMBOL_GPL(mlx5_flow_add_param);

/**
 * mlx5_flow_del() - remove a rule
 * @dev: the function
 * @rule: from mlx5_flow_add()
 *
 * If firmware refuses, it will also refuse to destroy the rule's TIR.
 *
 * Context: Sleeps.
 */
void mlx5_flow_del(struct mlx5_core_dev *dev, struct mlx5_flow_rule *rule)
{
	struct flow_entry *entry = rule->entry;

	scoped_guard(mutex, &entry->lock) {
		list_del(&rule->link);
		if (list_empty(&entry->rules))
			entry_withdraw(dev, entry);
		else if (entry->action.deliver)
			entry_write(dev, entry);
	}
	entry_put(dev->steering, entry);
	kfree(rule);
}
EXPORT_SYMBOL_GPL(mlx5_flow_del);

int mlx5_steering_init(struct mlx5_core_dev *dev)
{
	int err;

	dev->steering = kzalloc(sizeof(*dev->steering), GFP_KERNEL);
	if (!dev->steering)
		return -ENOMEM;
	mutex_init(&dev->steering->chain_lock);
	mutex_init(&dev->steering->lock);
	err = mlx5_flow_query_caps(dev) ?: rhashtable_init(&dev->steering->entries, &entry_params);
	if (err)
		kfree(dev->steering);
	return err;
}

static void forget_entry(void *entry, void *unused)
{
	kfree(entry);
}

/* Only what firmware would not destroy is left, and that goes with the function. */
void mlx5_steering_exit(struct mlx5_core_dev *dev)
{
	rhashtable_free_and_destroy(&dev->steering->entries, forget_entry, NULL);
	for (u32 stage = 0; stage < MLX5_FLOW_STAGES; stage++) {
		struct mlx5_flow_table *table = dev->steering->tables[stage];
		struct mlx5_flow_group *group, *next;

		if (!table)
			continue;
		list_for_each_entry_safe(group, next, &table->groups, link)
			kfree(group);
		kfree(table);
	}
	kfree(dev->steering);
}
