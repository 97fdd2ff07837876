// SPDX-License-Identifier: GPL-2.0
/* A PF's lag/ in debugfs, with the files and words that scripts know from upstream. */
#include <linux/cleanup.h>
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "card.h"

static void print_type(struct seq_file *file, const struct mlx5_card *card)
{
	static const char *const names[] = {
		[MLX5_LAG_MODE_ROCE] = "roce",
		[MLX5_LAG_MODE_SRIOV] = "switchdev",
		[MLX5_LAG_MODE_MPESW] = "multiport_eswitch",
	};

	seq_printf(file, "%s\n", names[card->lag.mode]);
}

static void print_port_sel_mode(struct seq_file *file, const struct mlx5_card *card)
{
	if (card->lag.mode == MLX5_LAG_MODE_MPESW)
		seq_puts(file, "mpesw\n");
	else
		seq_puts(file, card->lag.hash ? "hash\n" : "queue_affinity\n");
}

/* With a hash this lists the ports that send, and otherwise which sends for each. */
static void print_mapping(struct seq_file *file, const struct mlx5_card *card)
{
	for (u32 i = 0; i < card->num_ports; i++) {
		if (!card->lag.hash)
			seq_printf(file, "%u:%u\n", i + 1, card->lag.tx_port[i] + 1);
		else if (card->lag.tx_port[i] == i)
			seq_printf(file, "%u\n", i + 1);
	}
}

static int show_if_active(struct seq_file *file,
			  void (*print)(struct seq_file *file, const struct mlx5_card *card))
{
	struct mlx5_card *card = file->private;

	guard(mutex)(&card->lock);
	if (card->lag.mode == MLX5_LAG_MODE_NONE)
		return -EINVAL;
	print(file, card);
	return 0;
}

static int type_show(struct seq_file *file, void *unused)
{
	return show_if_active(file, print_type);
}
DEFINE_SHOW_ATTRIBUTE(type);

static int port_sel_mode_show(struct seq_file *file, void *unused)
{
	return show_if_active(file, print_port_sel_mode);
}
DEFINE_SHOW_ATTRIBUTE(port_sel_mode);

static int mapping_show(struct seq_file *file, void *unused)
{
	return show_if_active(file, print_mapping);
}
DEFINE_SHOW_ATTRIBUTE(mapping);

static int state_show(struct seq_file *file, void *unused)
{
	struct mlx5_card *card = file->private;

	guard(mutex)(&card->lock);
	seq_puts(file, card->lag.mode == MLX5_LAG_MODE_NONE ? "disabled\n" : "active\n");
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(state);

static int members_show(struct seq_file *file, void *unused)
{
	struct mlx5_card *card = file->private;

	guard(mutex)(&card->lock);
	for (u32 i = 0; i < card->num_ports; i++)
		if (card->members[i].dev)
			seq_printf(file, "%s\n", dev_name(card->members[i].dev->device));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(members);

int mlx5_lag_debugfs_add(struct mlx5_core_dev *dev)
{
	struct dentry *dir;

	if (!dev->card->guid)
		return 0;
	dir = debugfs_create_dir("lag", dev->debugfs);
	debugfs_create_file("state", 0444, dir, dev->card, &state_fops);
	debugfs_create_file("members", 0444, dir, dev->card, &members_fops);
	debugfs_create_file("type", 0444, dir, dev->card, &type_fops);
	debugfs_create_file("port_sel_mode", 0444, dir, dev->card, &port_sel_mode_fops);
	debugfs_create_file("mapping", 0444, dir, dev->card, &mapping_fops);
	return 0;
}

void mlx5_lag_debugfs_del(struct mlx5_core_dev *dev)
{
	debugfs_lookup_and_remove("lag", dev->debugfs);
}
