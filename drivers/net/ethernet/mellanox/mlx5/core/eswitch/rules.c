// SPDX-License-Identifier: GPL-2.0
/*
 * The e-switch's forwarding rules. A frame meets these stages:
 *
 *	SEND_TO_VPORT	what a representor sends goes to its function (en/channel.c)
 *	SOURCE		a known sender's frames go on to the next stage
 *	DESTINATION	a known address leads to its vport
 *	MISS		all else goes where its source's default leads
 *
 * In legacy mode every sender is known, and the addresses are those that the
 * functions ask for. In switchdev mode both are what a bridge has learned, and the
 * default is the PF, whose representors pass the frame to the kernel.
 *
 * In a bond's LAG, a frame meets the e-switch of the port that is to send it. So each
 * rule then applies only to its own PF's vports, and has a copy in the other PF's FDB.
 *
 * Each pass adds the rules that are missing and then removes those left over. Between
 * two passes, the rules of single FDB entries come and go.
 */
#include <linux/etherdevice.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "eswitch/bridge.h"
#include "eswitch/eswitch.h"
#include "eswitch/rules.h"
#include "fw/vport.h"

#define MAX_ADDRESSES 128
#define MULTICAST_BIT BIT_ULL(40)
#define ANY_SOURCE U32_MAX
#define ANY_ADDRESS BIT_ULL(48)
#define ANY_MULTICAST BIT_ULL(49)

/* An FDB entry has a rule for its address as a destination, and one as a source. */
#define COPIES 2
#define RULES_PER_FDB_ENTRY (2 * COPIES)

enum rule_flags {
	OWN_VPORTS_ONLY = BIT(0),
	IN_PEERS_FDB = BIT(1),
	IN_L2_TABLE = BIT(2), /* the port must know that the address is this PF's */
};

/* It has no padding, so that it can be hashed and compared whole. */
struct rule_key {
	u64 address; /* in the SOURCE stage the sender's, and otherwise the receiver's */
	u32 source;
	u32 stage;
	struct mlx5_flow_vport to;
	u16 flags;
};

struct rule {
	struct hlist_node node;
	struct rule_key key;
	struct mlx5_core_dev *dev; /* whose FDB has it */
	struct mlx5_flow_rule *flow;
	bool wanted; /* by the pass that is running */
};

struct pass {
	struct mlx5_eswitch *eswitch;
	int err;
};

static u16 owner_id(const struct mlx5_core_dev *dev)
{
	return mlx5_cap(&dev->info, vhca_id);
}

static struct mlx5_flow_rule *add_flow(const struct mlx5_eswitch *eswitch,
				       struct mlx5_core_dev *dev, const struct rule_key *key)
{
	bool is_source = key->stage == MLX5_FLOW_FDB_SOURCE;
	struct mlx5_flow_action action = {
		.deliver = !is_source,
		.dont_trap = is_source,
		.vport = key->to,
	};
	struct mlx5_flow_match match = {};
	const u32 group_bit = BIT(24);

	if (key->to.number == MLX5_VPORT_UPLINK && !key->to.pinned)
		action.vport.owner = owner_id(dev);
	if (key->flags & OWN_VPORTS_ONLY)
		mlx5_flow_match_misc(&match, source_eswitch_owner_vhca_id, owner_id(eswitch->dev));
	if (key->source != ANY_SOURCE)
		mlx5_flow_match_misc(&match, source_port, key->source);
	if (key->address == ANY_MULTICAST) {
		mlx5_flow_match_bits(&match, dmac_47_16, group_bit, group_bit);
	} else if (key->address != ANY_ADDRESS && is_source) {
		mlx5_flow_match_on(&match, smac_47_16, key->address >> 16);
		mlx5_flow_match_on(&match, smac_15_0, key->address);
	} else if (key->address != ANY_ADDRESS) {
		mlx5_flow_match_on(&match, dmac_47_16, key->address >> 16);
		mlx5_flow_match_on(&match, dmac_15_0, key->address);
	}
	return mlx5_flow_add(dev, key->stage, &match, &action);
}

static u32 hash_key(const struct rule_key *key)
{
	return jhash(key, sizeof(*key), 0);
}

static struct rule *find_rule(struct mlx5_eswitch *eswitch, const struct rule_key *key)
{
	struct rule *rule;

	hash_for_each_possible(eswitch->rules, rule, node, hash_key(key))
		if (!memcmp(&rule->key, key, sizeof(*key)))
			return rule;
	return NULL;
}

static void del_rule(struct mlx5_eswitch *eswitch, struct rule *rule)
{
	hash_del(&rule->node);
	if (rule->key.flags & IN_L2_TABLE)
		mlx5_l2_table_put(eswitch->dev, rule->key.address);
	if (!IS_ERR(rule->flow))
		mlx5_flow_del(rule->dev, rule->flow);
	kfree(rule);
}

static struct rule *find_or_add_rule(struct mlx5_eswitch *eswitch, const struct rule_key *key)
{
	struct rule *rule = find_rule(eswitch, key);
	int err;

	if (rule)
		return rule;
	rule = kzalloc(sizeof(*rule), GFP_KERNEL);
	if (!rule || (key->flags & IN_L2_TABLE && mlx5_l2_table_get(eswitch->dev, key->address))) {
		kfree(rule);
		return ERR_PTR(-ENOMEM);
	}
	rule->key = *key;
	rule->dev = key->flags & IN_PEERS_FDB ? eswitch->egress.peer : eswitch->dev;
	rule->flow = add_flow(eswitch, rule->dev, key);
	hash_add(eswitch->rules, &rule->node, hash_key(key));
	err = PTR_ERR_OR_ZERO(rule->flow);
	if (err)
		del_rule(eswitch, rule);
	return err ? ERR_PTR(err) : rule;
}

/* Describe the rule for @key, and its copy if it needs one. Returns how many that makes. */
static u32 list_copies(const struct mlx5_eswitch *eswitch, struct rule_key key,
		       struct rule_key keys[COPIES])
{
	keys[0] = key;
	if (!eswitch->egress.peer)
		return 1;
	keys[0].flags |= OWN_VPORTS_ONLY;
	if (key.source == MLX5_VPORT_UPLINK)
		return 1;
	keys[1] = keys[0];
	keys[1].flags |= IN_PEERS_FDB;
	return 2;
}

static struct rule_key source_key(u32 source, u64 address)
{
	return (struct rule_key){ address, source, MLX5_FLOW_FDB_SOURCE };
}

static struct rule_key destination_key(u64 address, struct mlx5_flow_vport to)
{
	return (struct rule_key){ address, ANY_SOURCE, MLX5_FLOW_FDB_DESTINATION, to };
}

static struct mlx5_flow_vport own_vport(const struct mlx5_eswitch *eswitch, u16 number)
{
	const struct mlx5_egress *egress = &eswitch->egress;

	/* Only a bond leaves the choice of the port to the LAG. */
	return (struct mlx5_flow_vport){
		.number = number,
		.owner = owner_id(eswitch->dev),
		.pinned = number == MLX5_VPORT_UPLINK && egress->in_firmware_lag && !egress->bonded,
	};
}

/* Describe the rules of an FDB entry, and return how many it has. No other entry shares one. */
static u32 list_fdb_rules(const struct mlx5_eswitch *eswitch, const struct mlx5_fdb_entry *entry,
			  struct rule_key keys[RULES_PER_FDB_ENTRY])
{
	const struct mlx5_egress *egress = &eswitch->egress;
	u16 self = owner_id(eswitch->dev);
	struct mlx5_flow_vport to = entry->vport;
	u32 count;

	if (!egress->usable)
		return 0;
	if (to.number == MLX5_VPORT_UPLINK) {
		/* If the card has no LAG for a bond, the bond must choose each frame's port. */
		if (entry->behind_bond && !egress->bonded)
			return 0;
		/* Only a multiport e-switch can send on the other PF's port. */
		if (!entry->behind_bond && to.owner != self && !egress->multiport)
			return 0;
		to = own_vport(eswitch, MLX5_VPORT_UPLINK);
		if (!entry->behind_bond)
			to.owner = entry->vport.owner;
	}
	count = list_copies(eswitch, destination_key(entry->address, to), keys);
	if (to.owner == self)
		count += list_copies(eswitch, source_key(to.number, entry->address), keys + count);
	return count;
}

int mlx5_eswitch_add_fdb_rules(struct mlx5_eswitch *eswitch, const struct mlx5_fdb_entry *entry)
{
	struct rule_key keys[RULES_PER_FDB_ENTRY];
	u32 count = list_fdb_rules(eswitch, entry, keys);
	int err = 0;

	for (u32 i = 0; i < count && !err; i++)
		err = PTR_ERR_OR_ZERO(find_or_add_rule(eswitch, &keys[i]));
	return err;
}

void mlx5_eswitch_del_fdb_rules(struct mlx5_eswitch *eswitch, const struct mlx5_fdb_entry *entry)
{
	struct rule_key keys[RULES_PER_FDB_ENTRY];
	u32 count = list_fdb_rules(eswitch, entry, keys);

	for (u32 i = 0; i < count; i++) {
		struct rule *rule = find_rule(eswitch, &keys[i]);

		if (rule)
			del_rule(eswitch, rule);
	}
}

static void want_each(struct pass *pass, const struct rule_key *keys, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		struct rule *rule = find_or_add_rule(pass->eswitch, &keys[i]);

		if (IS_ERR(rule))
			pass->err = PTR_ERR(rule);
		else
			rule->wanted = true;
	}
}

static void want(struct pass *pass, struct rule_key key)
{
	struct rule_key keys[COPIES];

	want_each(pass, keys, list_copies(pass->eswitch, key, keys));
}

static void want_default(struct pass *pass, u16 source, u16 to)
{
	struct rule_key key = { ANY_ADDRESS, source, MLX5_FLOW_FDB_MISS,
				own_vport(pass->eswitch, to) };

	want(pass, key);
}

/* The event also tells us at once when a VF's driver leaves, so it is armed in either mode. */
static int read_addresses(struct mlx5_vport *vport)
{
	int count = -ENOMEM;

	if (mlx5_vport_is_sf(vport) || !atomic_xchg(&vport->addresses_changed, 0))
		return 0;
	if (!vport->addresses)
		vport->addresses = kcalloc(MAX_ADDRESSES, sizeof(u64), GFP_KERNEL);
	if (vport->addresses)
		count = mlx5_vport_watch_addresses(vport->eswitch->dev, vport->number,
						   vport->addresses, MAX_ADDRESSES,
						   &vport->promiscuous);
	if (count < 0) {
		atomic_set(&vport->addresses_changed, 1);
		return count;
	}
	vport->num_addresses = count;
	return 0;
}

/* Every function gets all multicast, and its own filters choose. */
static void want_legacy(struct pass *pass, const struct mlx5_vport *vport)
{
	struct mlx5_flow_vport to = own_vport(pass->eswitch, vport->number);

	want_default(pass, vport->number, MLX5_VPORT_UPLINK);
	want(pass, destination_key(ANY_MULTICAST, to));
	if (vport->promiscuous && READ_ONCE(vport->settings.trusted))
		want_default(pass, MLX5_VPORT_UPLINK, vport->number);
	for (u32 i = 0; i < vport->num_addresses; i++) {
		struct rule_key key = destination_key(vport->addresses[i], to);

		key.flags = IN_L2_TABLE;
		if (!(key.address & MULTICAST_BIT))
			want(pass, key);
	}
}

static void want_fdb_entry(struct pass *pass, const struct mlx5_fdb_entry *entry)
{
	struct rule_key keys[RULES_PER_FDB_ENTRY];

	want_each(pass, keys, list_fdb_rules(pass->eswitch, entry, keys));
}

static void want_all(struct pass *pass)
{
	struct mlx5_eswitch *eswitch = pass->eswitch;

	want_default(pass, MLX5_VPORT_UPLINK, MLX5_VPORT_MANAGER);
	mlx5_for_each_vport(vport, eswitch) {
		bool is_pf = vport->number == MLX5_VPORT_MANAGER;

		if (!vport->enabled && !is_pf)
			continue;
		pass->err = read_addresses(vport) ?: pass->err;
		if (eswitch->switchdev)
			want_default(pass, vport->number,
				     is_pf ? MLX5_VPORT_UPLINK : MLX5_VPORT_MANAGER);
		else
			want_legacy(pass, vport);
	}

	if (eswitch->switchdev) {
		for (u32 i = 0; i < eswitch->bridge->num_entries; i++)
			want_fdb_entry(pass, &eswitch->bridge->fdb[i]);
	} else {
		want(pass, destination_key(ANY_MULTICAST, own_vport(eswitch, MLX5_VPORT_UPLINK)));
		want(pass, source_key(ANY_SOURCE, ANY_ADDRESS));
	}
}

int mlx5_eswitch_sync_rules(struct mlx5_eswitch *eswitch, const struct mlx5_egress *egress)
{
	struct pass pass = { eswitch };
	struct hlist_node *next;
	struct rule *rule;
	int bucket;

	eswitch->egress = *egress;
	/* A PF that is alone needs no rules. */
	if ((eswitch->switchdev || eswitch->num_vfs) && egress->usable)
		want_all(&pass);

	hash_for_each_safe(eswitch->rules, bucket, next, rule, node) {
		if (rule->wanted)
			rule->wanted = false;
		else
			del_rule(eswitch, rule);
	}
	return pass.err;
}
