// SPDX-License-Identifier: GPL-2.0
/* issmN. While a subnet manager has it open, the port tells the subnet that it has one. */
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <rdma/ib_port.h>

#include "umad.h"

static struct umad_port *port_of(const struct inode *inode)
{
	return container_of(inode->i_cdev, struct umad_port, cdev);
}

static int claim(struct umad_port *port)
{
	guard(rwsem_read)(&port->lock);
	if (!port->ibdev)
		return -ENXIO;
	if (!ib_device_is_visible(port->ibdev, current->nsproxy->net_ns))
		return -EPERM;
	return ib_port_set_caps(port->ibdev, IB_UVERBS_PCF_SM, true);
}

static int issm_open(struct inode *inode, struct file *filp)
{
	struct umad_port *port = port_of(inode);
	int err;

	if (filp->f_flags & O_NONBLOCK) {
		if (down_trylock(&port->sm_slot))
			return -EAGAIN;
	} else if (down_interruptible(&port->sm_slot)) {
		return -ERESTARTSYS;
	}
	err = claim(port);
	if (err)
		up(&port->sm_slot);
	return err ?: nonseekable_open(inode, filp);
}

static int issm_release(struct inode *inode, struct file *filp)
{
	struct umad_port *port = port_of(inode);

	scoped_guard(rwsem_read, &port->lock)
		if (port->ibdev)
			ib_port_set_caps(port->ibdev, IB_UVERBS_PCF_SM, false);
	up(&port->sm_slot);
	return 0;
}

/* Each who waits to open the file then fails, and wakes the next. */
void issm_port_disconnect(struct umad_port *port)
{
	guard(rwsem_write)(&port->lock);
	if (down_trylock(&port->sm_slot))
		ib_port_set_caps(port->ibdev, IB_UVERBS_PCF_SM, false);
	port->ibdev = NULL;
	up(&port->sm_slot);
}

const struct file_operations issm_fops = {
	.owner = THIS_MODULE,
	.open = issm_open,
	.release = issm_release,
};
