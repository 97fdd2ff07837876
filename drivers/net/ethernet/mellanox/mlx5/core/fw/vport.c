// SPDX-License-Identifier: GPL-2.0
/* Commands for the function's own virtual port, and for those of a PF's e-switch. */
#include <linux/cleanup.h>
#include <linux/etherdevice.h>
#include <linux/mlx5/transport.h>

#include "dev.h"
#include "fw/cmd/cmd.h"
#include "fw/vport.h"

/* The address's six bytes end a field of eight. */
#define MAC_PADDING 2

/* max_tx_speed in QUERY_VPORT_STATE and MODIFY_VPORT_STATE, which Linux 6.12's header lacks */
#define MAX_TX_SPEED_BIT 0x60
#define MAX_TX_SPEED_WIDTH 16

/* The Ethernet capability wqe_inline_mode */
enum {
	INLINE_L2,
	INLINE_AS_VPORT_SAYS,
	INLINE_NOT_REQUIRED,
};

/* All vport commands name their vport in the same two fields. */
static void encode_vport(void *in, u16 vport)
{
	mlx5_set(query_vport_state_in, in, other_vport, vport != 0);
	mlx5_set(query_vport_state_in, in, vport_number, vport);
}

/* With room after the context, @out also gets the unicast addresses. */
static int query_context(struct mlx5_core_dev *dev, u16 vport, void *out, size_t len)
{
	__be32 in[mlx5_words(query_nic_vport_context_in)] = {};

	encode_vport(in, vport);
	return mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_NIC_VPORT_CONTEXT, in, sizeof(in), out, len);
}

static u8 *permanent_address(void *context)
{
	return mlx5_addr(nic_vport_context, context, permanent_address) + MAC_PADDING;
}

static enum mlx5_min_inline min_inline_of(const struct mlx5_info *info, const void *context)
{
	switch (mlx5_eth_cap(info, wqe_inline_mode)) {
	case INLINE_AS_VPORT_SAYS:
		return min_t(u32, mlx5_get(nic_vport_context, context, min_wqe_inline_mode),
			     MLX5_MIN_INLINE_L4);
	case INLINE_NOT_REQUIRED:
		return MLX5_MIN_INLINE_NONE;
	default:
		return MLX5_MIN_INLINE_L2;
	}
}

int mlx5_vport_query_identity(struct mlx5_core_dev *dev)
{
	__be32 out[mlx5_words(query_nic_vport_context_out)];
	void *context = mlx5_addr(query_nic_vport_context_out, out, nic_vport_context);
	int err = query_context(dev, 0, out, sizeof(out));

	if (err)
		return err;
	dev->info.node_guid = mlx5_get64(nic_vport_context, context, node_guid);
	dev->info.sys_image_guid = mlx5_get64(nic_vport_context, context, system_image_guid);
	dev->info.min_inline = min_inline_of(&dev->info, context);
	ether_addr_copy(dev->port.mac, permanent_address(context));
	return 0;
}

int mlx5_vport_query_mac(struct mlx5_core_dev *dev, u16 vport, u8 *mac)
{
	__be32 out[mlx5_words(query_nic_vport_context_out)];
	void *context = mlx5_addr(query_nic_vport_context_out, out, nic_vport_context);
	int err = query_context(dev, vport, out, sizeof(out));

	if (!err)
		memcpy(mac, permanent_address(context), ETH_ALEN);
	return err;
}

/* The function's driver finds the address when it next starts. */
int mlx5_vport_set_mac(struct mlx5_core_dev *dev, u16 vport, const u8 *mac)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	encode_vport(in, vport);
	mlx5_set(modify_nic_vport_context_in, in, field_select.permanent_address, 1);
	memcpy(permanent_address(mlx5_addr(modify_nic_vport_context_in, in, nic_vport_context)),
	       mac, ETH_ALEN);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}

int mlx5_vport_set_node_guid(struct mlx5_core_dev *dev, u16 vport, u64 guid)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	encode_vport(in, vport);
	mlx5_set(modify_nic_vport_context_in, in, field_select.node_guid, 1);
	mlx5_set64(modify_nic_vport_context_in, in, nic_vport_context.node_guid, guid);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}

/*
 * Read up to @room of a vport's unicast addresses, and whether it wants all frames. Have firmware
 * raise one event when that next changes. Returns how many were read, or an error.
 */
int mlx5_vport_watch_addresses(struct mlx5_core_dev *dev, u16 vport, u64 *values, u32 room,
			       bool *promiscuous)
{
	size_t head = mlx5_bytes(query_nic_vport_context_out), len = head + room * sizeof(__be64);
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};
	const __be64 *entries;
	int err;

	void *out __free(kfree) = kmalloc(len, GFP_KERNEL);

	if (!out)
		return -ENOMEM;
	entries = out + head;
	encode_vport(in, vport);
	mlx5_set(modify_nic_vport_context_in, in, field_select.change_event, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.arm_change_event, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.event_on_uc_address_change, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.event_on_promisc_change, 1);
	err = mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
	err = err ?: query_context(dev, vport, out, len);
	if (err)
		return err;

	*promiscuous = mlx5_get(query_nic_vport_context_out, out, nic_vport_context.promisc_all);
	room = min(room,
		   mlx5_get(query_nic_vport_context_out, out, nic_vport_context.allowed_list_size));
	for (u32 i = 0; i < room; i++)
		values[i] = be64_to_cpu(entries[i]) & GENMASK_ULL(47, 0);
	return room;
}

/* The vport tags the untagged frames that its function sends, and strips the tags of the others. */
int mlx5_vport_set_vlan(struct mlx5_core_dev *dev, u16 vport, u16 vlan, u8 qos)
{
	__be32 in[mlx5_words(modify_esw_vport_context_in)] = {};
	void *context = mlx5_addr(modify_esw_vport_context_in, in, esw_vport_context);

	encode_vport(in, vport);
	mlx5_set(modify_esw_vport_context_in, in, field_select.vport_cvlan_insert, 1);
	mlx5_set(modify_esw_vport_context_in, in, field_select.vport_cvlan_strip, 1);
	mlx5_set(esw_vport_context, context, vport_cvlan_insert, vlan || qos);
	mlx5_set(esw_vport_context, context, vport_cvlan_strip, vlan || qos);
	mlx5_set(esw_vport_context, context, cvlan_id, vlan);
	mlx5_set(esw_vport_context, context, cvlan_pcp, qos);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_ESW_VPORT_CONTEXT, in, sizeof(in));
}

int mlx5_vport_query_counters(struct mlx5_core_dev *dev, u16 vport, void *out)
{
	__be32 in[mlx5_words(query_vport_counter_in)] = {};

	encode_vport(in, vport);
	return mlx5_cmd_execute_quietly(dev, MLX5_CMD_OP_QUERY_VPORT_COUNTER, in, sizeof(in), out,
					mlx5_bytes(query_vport_counter_out));
}

static bool state_is_up(const void *out)
{
	return mlx5_get(query_vport_state_out, out, state) == MLX5_QUERY_VPORT_STATE_OUT_STATE_UP;
}

/*
 * A VF's or SF's link can stay up without the uplink, so that it reaches the other functions.
 * Firmware may refuse to tell it the uplink's state, which then counts as up.
 */
static bool uplink_is_down(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(query_vport_state_in)] = {};
	__be32 out[mlx5_words(query_vport_state_out)];

	mlx5_set(query_vport_state_in, in, op_mod, MLX5_VPORT_STATE_OP_MOD_UPLINK);
	return !mlx5_cmd_execute_quietly(dev, MLX5_CMD_OP_QUERY_VPORT_STATE, in, sizeof(in), out,
					 sizeof(out)) &&
	       !state_is_up(out);
}

int mlx5_vport_query_link(struct mlx5_core_dev *dev, struct mlx5_vport_link *link)
{
	__be32 in[mlx5_words(query_vport_state_in)] = {};
	__be32 out[mlx5_words(query_vport_state_out)];
	int err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_VPORT_STATE, in, sizeof(in), out,
				   sizeof(out));
	u32 granted;

	if (err)
		return err;
	granted = __mlx5_get(out, MAX_TX_SPEED_BIT, MAX_TX_SPEED_WIDTH) * MLX5_SPEED_UNIT_MBPS;
	link->up = state_is_up(out);
	link->can_send = link->up && (dev->kind == MLX5_PF || !uplink_is_down(dev));
	link->granted_mbps = dev->kind == MLX5_PF ? 0 : granted;
	return 0;
}

/* MODIFY_VPORT_STATE has no field select, so it always carries both the state and the speed. */
int mlx5_vport_set_link(struct mlx5_core_dev *dev, u16 vport, u8 admin_state, u16 speed)
{
	__be32 in[mlx5_words(modify_vport_state_in)] = {};

	encode_vport(in, vport);
	mlx5_set(modify_vport_state_in, in, op_mod, MLX5_VPORT_STATE_OP_MOD_ESW_VPORT);
	mlx5_set(modify_vport_state_in, in, admin_state, admin_state);
	__mlx5_set(in, MAX_TX_SPEED_BIT, MAX_TX_SPEED_WIDTH, speed);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_VPORT_STATE, in, sizeof(in));
}

int mlx5_vport_uplink_follow(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(modify_vport_state_in)] = {};

	mlx5_set(modify_vport_state_in, in, op_mod, MLX5_VPORT_STATE_OP_MOD_UPLINK);
	mlx5_set(modify_vport_state_in, in, admin_state, MLX5_VPORT_FOLLOWS_LINK);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_VPORT_STATE, in, sizeof(in));
}

/**
 * mlx5_set_local_loopback() - choose whether a function's frames also meet its own flow rules
 * @dev: the function
 * @on: they do, which costs the card time for each frame
 *
 * It starts off, since a netdev that is alone on its function has no use for it.
 *
 * Return: 0 or an error, as from mlx5_cmd_execute().
 */
int mlx5_set_local_loopback(struct mlx5_core_dev *dev, bool on)
{
	bool unicast = mlx5_cap(&dev->info, disable_local_lb_uc);
	bool multicast = mlx5_cap(&dev->info, disable_local_lb_mc);
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	if (!unicast && !multicast)
		return 0;
	mlx5_set(modify_nic_vport_context_in, in, field_select.disable_uc_local_lb, unicast);
	mlx5_set(modify_nic_vport_context_in, in, field_select.disable_mc_local_lb, multicast);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.disable_uc_local_lb, !on);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.disable_mc_local_lb, !on);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}
EXPORT_SYMBOL_GPL(mlx5_set_local_loopback);

int mlx5_vport_set_mtu(struct mlx5_core_dev *dev, u16 frame_size)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	mlx5_set(modify_nic_vport_context_in, in, field_select.mtu, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.mtu, frame_size);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}

int mlx5_vport_set_roce(struct mlx5_core_dev *dev, bool enable)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	if (!mlx5_cap(&dev->info, roce))
		return 0;
	mlx5_set(modify_nic_vport_context_in, in, field_select.roce_en, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.roce_en, enable);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}

/* Each entry has eight bytes. An address ends it, and a VLAN id ends its first half. */
int mlx5_vport_set_list(struct mlx5_core_dev *dev, enum mlx5_vport_list list, const u64 *values,
			u32 count)
{
	size_t len = mlx5_bytes(modify_nic_vport_context_in) + count * sizeof(__be64);
	__be64 *entries;

	void *in __free(kvfree) = kvzalloc(len, GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	mlx5_set(modify_nic_vport_context_in, in, field_select.addresses_list, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.allowed_list_type, list);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.allowed_list_size, count);
	entries = in + mlx5_bytes(modify_nic_vport_context_in);
	for (u32 i = 0; i < count; i++)
		entries[i] = cpu_to_be64(list == MLX5_VPORT_VLANS ? values[i] << 32 : values[i]);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, len);
}

int mlx5_vport_set_promisc(struct mlx5_core_dev *dev, bool multicast, bool all)
{
	__be32 in[mlx5_words(modify_nic_vport_context_in)] = {};

	mlx5_set(modify_nic_vport_context_in, in, field_select.promisc, 1);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.promisc_mc, multicast);
	mlx5_set(modify_nic_vport_context_in, in, nic_vport_context.promisc_all, all);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT, in, sizeof(in));
}
