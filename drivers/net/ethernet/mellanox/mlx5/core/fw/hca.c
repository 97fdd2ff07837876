// SPDX-License-Identifier: GPL-2.0
/* The commands that take a function from disabled to running, and back. */
#include <linux/ctype.h>
#include <linux/slab.h>

#include "dev.h"
#include "fw/hca.h"
#include "fw/reg.h"
#include "fw/vport.h"

/* The version of the command interface (interface step sequence ID) that this driver speaks */
#define ISSI 1

#define CAP_OP_MOD(group, current_values) ((group) << 1 | (current_values))
#define ATOMIC_HOST_ENDIAN 1
#define PKEY_TABLE_128 0
#define HOST_ENDIANNESS_SIZE 16

int mlx5_hca_enable(struct mlx5_core_dev *dev)
{
	return mlx5_cmd_simple(dev, MLX5_CMD_OP_ENABLE_HCA, 0);
}

void mlx5_hca_disable(struct mlx5_core_dev *dev)
{
	if (mlx5_cmd_simple(dev, MLX5_CMD_OP_DISABLE_HCA, 0))
		mlx5_fence(dev, "firmware stays enabled");
}

int mlx5_hca_set_issi(struct mlx5_core_dev *dev)
{
	__be32 query[mlx5_words(query_issi_in)] = {};
	__be32 out[mlx5_words(query_issi_out)];
	__be32 set[mlx5_words(set_issi_in)] = {};
	int err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_ISSI, query, sizeof(query), out,
				   sizeof(out));

	if (err)
		return err;
	if (!(mlx5_get(query_issi_out, out, supported_issi_dw0) & BIT(ISSI)))
		return -EOPNOTSUPP;

	mlx5_set(set_issi_in, set, current_issi, ISSI);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_SET_ISSI, set, sizeof(set));
}

/* @function is 0 for @dev itself. */
static int query_caps_of(struct mlx5_core_dev *dev, u16 function, u16 op_mod, void *caps,
			 size_t size)
{
	void *out __free(kfree) = kmalloc(mlx5_bytes(query_hca_cap_out), GFP_KERNEL);
	__be32 in[mlx5_words(query_hca_cap_in)] = {};
	int err;

	if (!out)
		return -ENOMEM;
	mlx5_set(query_hca_cap_in, in, op_mod, op_mod);
	mlx5_set(query_hca_cap_in, in, other_function, !!function);
	mlx5_set(query_hca_cap_in, in, function_id, function);
	err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_HCA_CAP, in, sizeof(in), out,
			       mlx5_bytes(query_hca_cap_out));
	if (!err)
		memcpy(caps, mlx5_addr(query_hca_cap_out, out, capability), size);
	return err;
}

static int query_caps(struct mlx5_core_dev *dev, u16 op_mod, void *caps, size_t size)
{
	return query_caps_of(dev, 0, op_mod, caps, size);
}

/* Of one of a PF's VFs or SFs */
int mlx5_query_vhca_id(struct mlx5_core_dev *dev, u16 function, u16 *vhca_id)
{
	__be32 caps[mlx5_words(cmd_hca_cap)];
	int err = query_caps_of(dev, function, CAP_OP_MOD(MLX5_CAPS_GENERAL, true), caps,
				sizeof(caps));

	if (!err)
		*vhca_id = mlx5_get(cmd_hca_cap, caps, vhca_id);
	return err;
}

/* Query the current capabilities, as opposed to the maximum that firmware supports. */
int mlx5_query_caps(struct mlx5_core_dev *dev, enum mlx5_cap_group group, void *caps, size_t size)
{
	return query_caps(dev, CAP_OP_MOD(group, true), caps, size);
}

static int set_caps(struct mlx5_core_dev *dev, enum mlx5_cap_group group, void *caps, size_t size)
{
	void *in __free(kfree) = kzalloc(mlx5_bytes(set_hca_cap_in), GFP_KERNEL);

	if (!in)
		return -ENOMEM;
	mlx5_set(set_hca_cap_in, in, op_mod, CAP_OP_MOD(group, false));
	memcpy(mlx5_addr(set_hca_cap_in, in, capability), caps, size);
	return mlx5_cmd_write(dev, MLX5_CMD_OP_SET_HCA_CAP, in, mlx5_bytes(set_hca_cap_in));
}

static int query_all_caps(struct mlx5_core_dev *dev)
{
	struct mlx5_info *info = &dev->info;
	int err = mlx5_query_caps(dev, MLX5_CAPS_GENERAL, info->caps, sizeof(info->caps));

	if (!err && mlx5_cap(info, atomic))
		err = mlx5_query_caps(dev, MLX5_CAPS_ATOMIC, info->atomic_caps,
				      sizeof(info->atomic_caps));
	if (!err && mlx5_cap(info, roce))
		err = mlx5_query_caps(dev, MLX5_CAPS_ROCE, info->roce_caps,
				      sizeof(info->roce_caps));
	if (!err && mlx5_cap(info, eth_net_offloads))
		err = mlx5_query_caps(dev, MLX5_CAPS_ETHERNET, info->eth_caps,
				      sizeof(info->eth_caps));
	return err;
}

/* Firmware offers these to a PF, and does without unless its driver chooses them. */
static int choose_pf_caps(struct mlx5_core_dev *dev, __be32 *caps)
{
	__be32 offered[mlx5_words(cmd_hca_cap)];
	int err = query_caps(dev, CAP_OP_MOD(MLX5_CAPS_GENERAL, false), offered, sizeof(offered));
	bool sync_reset;

	if (err)
		return err;
	sync_reset = mlx5_get(cmd_hca_cap, offered, pci_sync_for_fw_update_event) &&
		     mlx5_get(cmd_hca_cap, offered, pci_sync_for_fw_update_with_driver_unload);
	mlx5_set(cmd_hca_cap, caps, pci_sync_for_fw_update_event, sync_reset);
	mlx5_set(cmd_hca_cap, caps, pci_sync_for_fw_update_with_driver_unload, sync_reset);
	mlx5_set(cmd_hca_cap, caps, vhca_state, mlx5_get(cmd_hca_cap, offered, vhca_state));
	return 0;
}

static int set_general_caps(struct mlx5_core_dev *dev)
{
	__be32 *caps = dev->info.caps;
	int err = dev->kind == MLX5_PF ? choose_pf_caps(dev, caps) : 0;

	if (err)
		return err;
	mlx5_set(cmd_hca_cap, caps, cmdif_checksum, 0);
	mlx5_set(cmd_hca_cap, caps, pkey_table_size, PKEY_TABLE_128);
	mlx5_set(cmd_hca_cap, caps, log_uar_page_sz, PAGE_SHIFT - MLX5_PAGE_SHIFT);
	return set_caps(dev, MLX5_CAPS_GENERAL, caps, sizeof(dev->info.caps));
}

/* Have the results of atomic operations arrive in the host's byte order. */
static int set_atomic_caps(struct mlx5_core_dev *dev)
{
	__be32 caps[mlx5_words(atomic_caps)] = {};

	if (!mlx5_get(atomic_caps, dev->info.atomic_caps,
		      supported_atomic_req_8B_endianness_mode_1))
		return 0;
	mlx5_set(atomic_caps, caps, atomic_req_8B_endianness_mode, ATOMIC_HOST_ENDIAN);
	return set_caps(dev, MLX5_CAPS_ATOMIC, caps, sizeof(caps));
}

/* Choose the UDP source port of RoCE packets ourselves, so that it can follow the flow label. */
static int set_roce_caps(struct mlx5_core_dev *dev)
{
	__be32 max_caps[mlx5_words(roce_cap)];
	__be32 *caps = dev->info.roce_caps;
	int err;

	if (!mlx5_cap(&dev->info, roce) || mlx5_get(roce_cap, caps, sw_r_roce_src_udp_port))
		return 0;
	err = query_caps(dev, CAP_OP_MOD(MLX5_CAPS_ROCE, false), max_caps, sizeof(max_caps));
	if (err || !mlx5_get(roce_cap, max_caps, sw_r_roce_src_udp_port))
		return err;
	mlx5_set(roce_cap, caps, sw_r_roce_src_udp_port, 1);
	return set_caps(dev, MLX5_CAPS_ROCE, caps, sizeof(max_caps));
}

/* Firmware reports page faults on SRQs, XRC and DC only to a driver that asks for them. */
static int set_odp_caps(struct mlx5_core_dev *dev)
{
	__be32 offered[mlx5_words(odp_scheme_cap)];
	int err;

	if (!mlx5_cap(&dev->info, pg))
		return 0;
	err = query_caps(dev, CAP_OP_MOD(MLX5_CAPS_ODP, false), offered, sizeof(offered));
	return err ?: set_caps(dev, MLX5_CAPS_ODP, offered, sizeof(offered));
}

/* A PF says this for its whole host. */
static int set_endianness(struct mlx5_core_dev *dev)
{
	__be32 little_endian[HOST_ENDIANNESS_SIZE / sizeof(__be32)] = {};

	BUILD_BUG_ON(IS_ENABLED(CONFIG_CPU_BIG_ENDIAN));
	if (dev->kind != MLX5_PF)
		return 0;
	return mlx5_reg_write(dev, MLX5_ACCESS_HOST_ENDIANNESS, little_endian,
			      sizeof(little_endian));
}

/* Without ib_virt, firmware lacks the commands of the HCA vport. */
static int check_port_type(struct mlx5_core_dev *dev)
{
	bool is_infiniband = mlx5_is_infiniband(&dev->info);

	if (dev->card && is_infiniband != !!dev->skipped)
		mlx5_err(dev, "the port's link type has changed; bind the driver anew\n");
	else if (is_infiniband && dev->kind != MLX5_PF)
		mlx5_err(dev, "on InfiniBand, only physical functions are supported\n");
	else if (is_infiniband && !mlx5_cap(&dev->info, ib_virt))
		mlx5_err(dev, "the firmware is too old for InfiniBand\n");
	else
		return 0;
	return -EOPNOTSUPP;
}

int mlx5_hca_configure(struct mlx5_core_dev *dev)
{
	int err = set_endianness(dev) ?: query_all_caps(dev) ?: check_port_type(dev);

	if (err)
		return err;
	err = set_general_caps(dev);
	if (err)
		return err;
	err = set_atomic_caps(dev);
	if (err)
		return err;
	return set_odp_caps(dev) ?: set_roce_caps(dev);
}

int mlx5_hca_init(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(init_hca_in)] = {};

	return mlx5_cmd_write(dev, MLX5_CMD_OP_INIT_HCA, in, sizeof(in));
}

void mlx5_hca_teardown(struct mlx5_core_dev *dev)
{
	if (mlx5_cmd_simple(dev, MLX5_CMD_OP_TEARDOWN_HCA, 0))
		mlx5_fence(dev, "firmware keeps running");
}

/* After this, disabling the interface ends the function, whatever objects it still has. */
int mlx5_hca_prepare_fast_teardown(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(teardown_hca_in)] = {};
	__be32 out[mlx5_words(teardown_hca_out)];
	int err;

	if (!mlx5_cap(&dev->info, fast_teardown))
		return -EOPNOTSUPP;
	mlx5_set(teardown_hca_in, in, profile, MLX5_TEARDOWN_HCA_IN_PROFILE_PREPARE_FAST_TEARDOWN);
	err = mlx5_cmd_execute(dev, MLX5_CMD_OP_TEARDOWN_HCA, in, sizeof(in), out, sizeof(out));
	return err ?: mlx5_get(teardown_hca_out, out, state) ? -EIO : 0;
}

static int query_adapter(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(query_adapter_in)] = {};
	__be32 out[mlx5_words(query_adapter_out)];
	const char *id = mlx5_addr(query_adapter_out, out, query_adapter_struct.vsd_contd_psid);
	int err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_ADAPTER, in, sizeof(in), out,
				   sizeof(out));

	if (err)
		return err;
	dev->info.vendor_id = mlx5_get(query_adapter_out, out, query_adapter_struct.ieee_vendor_id);
	for (int i = 0; i < MLX5_BOARD_ID_LEN && isgraph(id[i]); i++)
		dev->info.board_id[i] = id[i];
	return 0;
}

static int query_port_selection(struct mlx5_core_dev *dev)
{
	struct mlx5_info *info = &dev->info;
	__be32 caps[1] = {};
	int err = 0;

	if (mlx5_cap(info, port_selection_cap))
		err = mlx5_query_caps(dev, MLX5_CAPS_PORT_SELECTION, caps, sizeof(caps));
	info->lag_hash = mlx5_get(port_selection_cap, caps, port_select_flow_table);
	info->lag_hash_bypass = mlx5_get(port_selection_cap, caps, port_select_flow_table_bypass);
	return err;
}

static int query_special_keys(struct mlx5_core_dev *dev)
{
	__be32 in[mlx5_words(query_special_contexts_in)] = {};
	__be32 out[mlx5_words(query_special_contexts_out)];
	int err = mlx5_cmd_execute(dev, MLX5_CMD_OP_QUERY_SPECIAL_CONTEXTS, in, sizeof(in), out,
				   sizeof(out));

	if (err)
		return err;
	dev->info.null_key = mlx5_get(query_special_contexts_out, out, null_mkey);
	dev->info.dump_fill_key = mlx5_get(query_special_contexts_out, out, dump_fill_mkey);
	return 0;
}

/* What only processes have a use for */
static int query_user_caps(struct mlx5_core_dev *dev)
{
	struct mlx5_info *info = &dev->info;
	u64 objects = mlx5_get64(cmd_hca_cap, info->caps, general_obj_types);
	const struct {
		bool exists;
		enum mlx5_cap_group group;
		void *caps;
		size_t size;
	} groups[] = {
		{ mlx5_cap(info, pg), MLX5_CAPS_ODP, info->odp_caps, sizeof(info->odp_caps) },
		{ mlx5_cap(info, qos), MLX5_CAPS_QOS, info->qos_caps, sizeof(info->qos_caps) },
		{ mlx5_cap(info, device_memory), MLX5_CAPS_MEMIC, info->memic_caps,
		  sizeof(info->memic_caps) },
		{ objects & MLX5_GENERAL_OBJ_TYPES_CAP_VIRTIO_NET_Q, MLX5_CAPS_VIRTIO,
		  info->virtio_caps, sizeof(info->virtio_caps) },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(groups) && !err; i++) {
		memset(groups[i].caps, 0, groups[i].size);
		if (groups[i].exists)
			err = mlx5_query_caps(dev, groups[i].group, groups[i].caps, groups[i].size);
	}
	if (!err && (mlx5_cap(info, null_mkey) || mlx5_cap(info, dump_fill_mkey)))
		err = query_special_keys(dev);
	return err;
}

/* A reset may have switched RoCE off, and so may the user. The vport then never enables it. */
static void settle_roce(struct mlx5_core_dev *dev)
{
	struct mlx5_info *info = &dev->info;

	dev->offers_roce = mlx5_cap(info, roce);
	if (dev->offers_roce && dev->params.roce)
		return;
	mlx5_set(cmd_hca_cap, info->caps, roce, 0);
	memset(info->roce_caps, 0, sizeof(info->roce_caps));
}

/* Whatever firmware says, what these stand for is of use only on Ethernet. */
static void hide_ethernet_caps(struct mlx5_info *info)
{
	mlx5_set(cmd_hca_cap, info->caps, roce, 0);
	mlx5_set(cmd_hca_cap, info->caps, eth_net_offloads, 0);
	mlx5_set(cmd_hca_cap, info->caps, eswitch_manager, 0);
	mlx5_set(cmd_hca_cap, info->caps, cc_query_allowed, 0);
	mlx5_set(cmd_hca_cap, info->caps, rq_delay_drop, 0);
	memset(info->eth_caps, 0, sizeof(info->eth_caps));
}

/* Capabilities are final only once the function runs. */
int mlx5_hca_identify(struct mlx5_core_dev *dev)
{
	const struct mlx5_info *info = &dev->info;
	int err = query_all_caps(dev) ?: query_port_selection(dev) ?: query_user_caps(dev);

	if (err)
		return err;
	if (mlx5_is_infiniband(info))
		hide_ethernet_caps(&dev->info);
	settle_roce(dev);
	err = query_adapter(dev);
	if (err)
		return err;
	err = mlx5_is_infiniband(info) ? mlx5_ib_port_identify(dev) :
					 mlx5_vport_query_identity(dev);
	if (err)
		return err;
	dev_info(dev->device, "firmware %u.%u.%u, board %s\n", info->fw_major, info->fw_minor,
		 info->fw_subminor, info->board_id);
	return 0;
}

/* Each file in debugfs has firmware's own bytes, and the name of their layout. */
void mlx5_hca_show_caps(struct mlx5_core_dev *dev)
{
	struct dentry *dir = debugfs_create_dir("capabilities", dev->debugfs);
	struct mlx5_info *info = &dev->info;
	const struct {
		const char *name;
		struct debugfs_blob_wrapper blob;
	} files[ARRAY_SIZE(dev->capability_files)] = {
		{ "cmd_hca_cap", { info->caps, sizeof(info->caps) } },
		{ "roce_cap", { info->roce_caps, sizeof(info->roce_caps) } },
		{ "atomic_caps", { info->atomic_caps, sizeof(info->atomic_caps) } },
		{ "per_protocol_networking_offload_caps",
		  { info->eth_caps, sizeof(info->eth_caps) } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		dev->capability_files[i] = files[i].blob;
		debugfs_create_blob(files[i].name, 0400, dir, &dev->capability_files[i]);
	}
}
