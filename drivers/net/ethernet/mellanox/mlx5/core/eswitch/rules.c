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
 * Each pass adds the rules that are missing and then removes those left over.
 */
#include <linux/etherdevice.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "eswitch/eswitch.h"
#include "fw/vport.h"

#define MAX_ADDRESSES 128
#define ANY_SOURCE U32_MAX
#define ANY_ADDRESS BIT_ULL(48)
#define ANY_GROUP BIT_ULL(49)

/* It has no padding, so that it can be hashed and compared whole. */
struct rule_key {
	u64 address; /* in the SOURCE stage the sender's, and otherwise the receiver's */
	u32 source;
	u32 stage;
	struct mlx5_flow_vport to;
	u16 zero;
};

struct rule {
	struct hlist_node node;
	struct rule_key key;
	struct mlx5_flow_rule *flow;
	bool wanted;
};

struct pass {
	struct mlx5_eswitch *eswitch;
	const struct mlx5_egress *egress;
	u16 self; /* the PF's vhca_id */
	int err;
};

static struct mlx5_flow_rule *add_flow(struct mlx5_core_dev *dev, const struct rule_key *key)
{
	bool is_source = key->stage == MLX5_FLOW_FDB_SOURCE;
	struct mlx5_flow_action action = {
		.deliver = !is_source,
		.pass_on = is_source,
		.vport = key->to,
	};
	struct mlx5_flow_match match = {};
	const u32 group_bit = BIT(24);

	if (key->source != ANY_SOURCE)
		mlx5_flow_match_misc(&match, source_port, key->source);
	if (key->address == ANY_GROUP) {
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

static int keep_or_add(struct mlx5_eswitch *eswitch, const struct rule_key *key)
{
	u32 hash = jhash(key, sizeof(*key), 0);
	struct rule *rule;
	int err;

	hash_for_each_possible(eswitch->rules, rule, node, hash) {
		if (!memcmp(&rule->key, key, sizeof(*key))) {
			rule->wanted = true;
			return 0;
		}
	}

	rule = kzalloc(sizeof(*rule), GFP_KERNEL);
	if (!rule)
		return -ENOMEM;
	rule->flow = add_flow(eswitch->dev, key);
	err = PTR_ERR_OR_ZERO(rule->flow);
	if (err) {
		kfree(rule);
		return err;
	}
	rule->key = *key;
	rule->wanted = true;
	hash_add(eswitch->rules, &rule->node, hash);
	return 0;
}

static void want(struct pass *pass, enum mlx5_flow_stage stage, u32 source, u64 address,
		 struct mlx5_flow_vport to)
{
	struct rule_key key = { address, source, stage, to };

	pass->err = keep_or_add(pass->eswitch, &key) ?: pass->err;
}

static void want_sender(struct pass *pass, u32 source, u64 address)
{
	want(pass, MLX5_FLOW_FDB_SOURCE, source, address, (struct mlx5_flow_vport){});
}

static void want_receiver(struct pass *pass, u64 address, struct mlx5_flow_vport to)
{
	want(pass, MLX5_FLOW_FDB_DESTINATION, ANY_SOURCE, address, to);
}

static struct mlx5_flow_vport own_vport(const struct pass *pass, u16 number)
{
	const struct mlx5_egress *egress = pass->egress;

	/* A LAG that is no longer wanted would still send some frames on the other port. */
	return (struct mlx5_flow_vport){
		.number = number,
		.owner = pass->self,
		.pinned = number == MLX5_VPORT_UPLINK && egress->in_firmware_lag &&
			  !egress->bonded && !egress->multiport,
	};
}

static void want_default(struct pass *pass, u16 source, u16 to)
{
	want(pass, MLX5_FLOW_FDB_MISS, source, ANY_ADDRESS, own_vport(pass, to));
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
						   vport->addresses, MAX_ADDRESSES);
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
	struct mlx5_flow_vport to = own_vport(pass, vport->number);

	want_default(pass, vport->number, MLX5_VPORT_UPLINK);
	want_receiver(pass, ANY_GROUP, to);
	for (u32 i = 0; i < vport->num_addresses; i++)
		if (!(vport->addresses[i] & BIT_ULL(40)))
			want_receiver(pass, vport->addresses[i], to);
}

static void want_fdb_entry(struct pass *pass, const struct mlx5_fdb_entry *entry)
{
	struct mlx5_flow_vport to = entry->vport;

	if (to.number == MLX5_VPORT_UPLINK) {
		/* Frames for a bond that the card does not follow are the bond's to place. */
		if (entry->behind_bond ? !pass->egress->bonded :
					 to.owner != pass->self && !pass->egress->multiport)
			return;
		to = own_vport(pass, MLX5_VPORT_UPLINK);
	}
	want_receiver(pass, entry->address, to);
	if (to.owner == pass->self)
		want_sender(pass, to.number, entry->address);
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

	for (u32 i = 0; i < eswitch->num_fdb_entries; i++)
		want_fdb_entry(pass, &eswitch->fdb[i]);
	if (!eswitch->switchdev) {
		want_receiver(pass, ANY_GROUP, own_vport(pass, MLX5_VPORT_UPLINK));
		want_sender(pass, ANY_SOURCE, ANY_ADDRESS);
	}
}

int mlx5_eswitch_sync_rules(struct mlx5_eswitch *eswitch, const struct mlx5_egress *egress)
{
	struct pass pass = { eswitch, egress, mlx5_cap(&eswitch->dev->info, vhca_id) };
	struct hlist_node *next;
	struct rule *rule;
	int bucket;

	/* A PF that is alone needs no rules. */
	if ((eswitch->switchdev || eswitch->num_vfs) && egress->usable)
		want_all(&pass);

	hash_for_each_safe(eswitch->rules, bucket, next, rule, node) {
		if (rule->wanted) {
			rule->wanted = false;
			continue;
		}
		hash_del(&rule->node);
		mlx5_flow_del(eswitch->dev, rule->flow);
		kfree(rule);
	}
	return pass.err;
}
