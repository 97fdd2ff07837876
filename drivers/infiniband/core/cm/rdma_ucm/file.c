// SPDX-License-Identifier: GPL-2.0
/* The character device. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/stages.h>
#include <net/net_namespace.h>
#include <rdma/ib_client.h>

#include "ucm.h"

static int ucm_open(struct inode *inode, struct file *filp)
{
	struct ucm_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;
	INIT_LIST_HEAD(&file->ids);
	INIT_LIST_HEAD(&file->events);
	init_waitqueue_head(&file->wait);
	filp->private_data = file;
	return stream_open(inode, filp);
}

static int ucm_release(struct inode *inode, struct file *filp)
{
	ucm_file_destroy_ids(filp->private_data);
	kfree(filp->private_data);
	return 0;
}

static ssize_t ucm_write(struct file *filp, const char __user *buf, size_t len, loff_t *pos)
{
	struct rdma_ucm_cmd_hdr header;

	/* Commands hold pointers, so no privileged program may be tricked into writing one. */
	if (filp->f_cred != current_cred())
		return -EACCES;
	if (len < sizeof(header))
		return -EINVAL;
	if (copy_from_user(&header, buf, sizeof(header)))
		return -EFAULT;
	if (header.in > len - sizeof(header))
		return -EINVAL;
	return ucm_execute(filp, &header, buf + sizeof(header)) ?: len;
}

static __poll_t ucm_poll(struct file *filp, struct poll_table_struct *wait)
{
	struct ucm_file *file = filp->private_data;

	poll_wait(filp, &file->wait, wait);
	return list_empty(&file->events) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static const struct file_operations ucm_fops = {
	.owner = THIS_MODULE,
	.open = ucm_open,
	.release = ucm_release,
	.write = ucm_write,
	.poll = ucm_poll,
};

static DEVICE_STRING_ATTR_RO(abi_version, 0444, __stringify(RDMA_USER_CM_ABI_VERSION));
static struct attribute *ucm_attrs[] = { &dev_attr_abi_version.attr.attr, NULL };
ATTRIBUTE_GROUPS(ucm);

static struct miscdevice ucm_chardev = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "rdma_cm",
	.nodename = "infiniband/rdma_cm",
	.mode = 0666,
	.fops = &ucm_fops,
	.groups = ucm_groups,
};

static void *pass_device_by(struct ib_client *client, struct ib_device *ibdev)
{
	return NULL;
}

/* This is how the library finds the character device over netlink. */
static struct ib_client client = { .name = "rdma_cm",
				   .add = pass_device_by,
				   .chardev.abi_version = RDMA_USER_CM_ABI_VERSION };

static struct ctl_table sysctls[] = { {
	.procname = "max_backlog",
	.data = &ucm_max_backlog,
	.maxlen = sizeof(ucm_max_backlog),
	.mode = 0644,
	.proc_handler = proc_douintvec_minmax,
	.extra1 = SYSCTL_ONE,
	.extra2 = SYSCTL_INT_MAX,
} };
static struct ctl_table_header *sysctl_dir;

static int add_sysctls(void)
{
	sysctl_dir = register_net_sysctl(&init_net, "net/rdma_ucm", sysctls);
	return sysctl_dir ? 0 : -ENOMEM;
}

static void remove_sysctls(void)
{
	unregister_net_sysctl_table(sysctl_dir);
}

static int add_chardev(void)
{
	return misc_register(&ucm_chardev);
}

static void remove_chardev(void)
{
	misc_deregister(&ucm_chardev);
}

static int add_client(void)
{
	client.chardev.dev = ucm_chardev.this_device;
	return ib_client_register(&client);
}

static void remove_client(void)
{
	ib_client_unregister(&client);
}

static const struct {
	int (*start)(void);
	void (*stop)(void);
} stages[] = {
	{ add_sysctls, remove_sysctls },
	{ add_chardev, remove_chardev },
	{ add_client, remove_client },
};

static int __init ucm_init(void)
{
	return stages_start(stages);
}

static void __exit ucm_exit(void)
{
	stages_stop(stages);
}

module_init(ucm_init);
module_exit(ucm_exit);

MODULE_DESCRIPTION("RDMA connection manager for userspace");
MODULE_ALIAS("rdma-client-rdma_cm");
MODULE_LICENSE("GPL");
