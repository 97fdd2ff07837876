// SPDX-License-Identifier: GPL-2.0
/* The system calls on an open file. No lock is held while the user's memory is touched. */
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/unaligned.h>
#include <rdma/ib_qp.h>

#include "umad.h"

static bool is_gone(const struct umad_file *file)
{
	return !READ_ONCE(file->port->ibdev);
}

static int umad_open(struct inode *inode, struct file *filp)
{
	struct umad_port *port = container_of(inode->i_cdev, struct umad_port, cdev);
	struct umad_file *file __free(kfree) = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);
	struct net *net = current->nsproxy->net_ns;

	if (!file)
		return -ENOMEM;
	guard(rwsem_read)(&port->lock);
	if (!port->ibdev)
		return -ENXIO;
	if (!ib_device_is_visible(port->ibdev, net))
		return -EPERM;
	file->port = port;
	file->net = get_net(net);
	file->header_size = sizeof(struct ib_user_mad_hdr_old);
	mutex_init(&file->agents_lock);
	mutex_init(&file->lock);
	spin_lock_init(&file->queue_lock);
	INIT_LIST_HEAD(&file->queue);
	init_waitqueue_head(&file->wait);
	scoped_guard(mutex, &port->files_lock)
		list_add(&file->link, &port->files);
	filp->private_data = no_free_ptr(file);
	return stream_open(inode, filp);
}

static void remove_agents(struct umad_file *file)
{
	guard(mutex)(&file->agents_lock);
	for (u32 id = 0; id < UMAD_AGENTS; id++)
		umad_agent_remove(file, id);
}

/* The files stay open, and can only be closed. */
void umad_port_disconnect(struct umad_port *port)
{
	struct umad_file *file;

	guard(rwsem_write)(&port->lock);
	WRITE_ONCE(port->ibdev, NULL);
	list_for_each_entry(file, &port->files, link) {
		remove_agents(file);
		wake_up_interruptible(&file->wait);
	}
}

static int umad_release(struct inode *inode, struct file *filp)
{
	struct umad_file *file = filp->private_data;
	struct umad_packet *packet, *next;

	scoped_guard(rwsem_read, &file->port->lock) {
		remove_agents(file);
		guard(mutex)(&file->port->files_lock);
		list_del(&file->link);
	}
	list_for_each_entry_safe(packet, next, &file->queue, link)
		umad_packet_free(file, packet);
	put_net(file->net);
	kfree(file);
	return 0;
}

static __poll_t umad_poll(struct file *filp, struct poll_table_struct *wait)
{
	struct umad_file *file = filp->private_data;

	poll_wait(filp, &file->wait, wait);
	if (is_gone(file))
		return EPOLLERR;
	return EPOLLOUT | EPOLLWRNORM | (READ_ONCE(file->num_queued) ? EPOLLIN | EPOLLRDNORM : 0);
}

/*
 * Of a request that has timed out, the user gets back the MAD's header. Of a long MAD that does
 * not fit, it gets the start, from which it learns how much room to make.
 */
static ssize_t copy_packet(char __user *buf, size_t count, struct umad_packet *packet,
			   size_t header_size)
{
	size_t size = packet->header.status   ? sizeof(packet->mad) :
		      packet->transfer.length ?:
						IB_MAD_SIZE;
	size_t first = min_t(size_t, size, IB_MAD_SIZE);

	if (count < header_size + first)
		return -EINVAL;
	if (copy_to_user(buf, &packet->header, min(header_size, sizeof(packet->header))) ||
	    copy_to_user(buf + header_size, packet->bytes, first))
		return -EFAULT;
	if (count < header_size + size)
		return -ENOSPC;
	if (size > first && umad_rmpp_copy_out(buf + header_size, packet))
		return -EFAULT;
	return header_size + size;
}

static ssize_t umad_read(struct file *filp, char __user *buf, size_t count, loff_t *pos)
{
	struct umad_file *file = filp->private_data;
	struct umad_packet *packet;
	ssize_t result;

	for (;;) {
		if (is_gone(file))
			return -EIO;
		packet = umad_dequeue(file);
		if (packet)
			break;
		if (filp->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(file->wait,
					     READ_ONCE(file->num_queued) || is_gone(file)))
			return -ERESTARTSYS;
	}
	result = copy_packet(buf, count, packet, READ_ONCE(file->header_size));
	if (result < 0)
		umad_put_back(file, packet);
	else
		umad_packet_free(file, packet);
	return result;
}

static int resolve_and_send(struct umad_file *file, struct umad_packet *packet)
{
	const struct ib_user_mad_hdr *header = &packet->header;
	struct ib_ah_attr to = {
		.flow_label = be32_to_cpu(header->flow_label),
		.dlid = be16_to_cpu(header->lid),
		.src_path_bits = header->path_bits,
		.port = UMAD_PORT,
		.sgid_index = header->gid_index,
		.hop_limit = header->hop_limit,
		.traffic_class = header->traffic_class,
		.sl = header->sl,
		.is_global = header->grh_present,
	};
	struct ib_caller caller = { .net = file->net };
	u32 qpn = be32_to_cpu(header->qpn);
	const struct ib_gid *sgid;
	int err;

	memcpy(&to.dgid, header->gid, sizeof(to.dgid));
	/* A device that is going ends the wait for a neighbour. */
	guard(rwsem_read)(&file->port->lock);
	caller.ibdev = file->port->ibdev;
	if (!caller.ibdev)
		return -EIO;
	if (!caller.ibdev->attr.is_infiniband && qpn != IB_QP1)
		return ib_refuse(caller.ibdev, -EINVAL, "a MAD can go only to QP 1");
	if (header->pkey_index >= ib_count_pkeys(caller.ibdev))
		return ib_refuse(caller.ibdev, -EINVAL, "there is no P_Key index %u",
				 header->pkey_index);
	err = ib_av_resolve(&caller, &to, &packet->av);
	if (err)
		return err;
	packet->av.pkey_index = header->pkey_index;
	packet->av.mad_qpn = qpn == IB_QP1 ? 0 : qpn;
	packet->av.mad_qkey = be32_to_cpu(header->qkey);
	sgid = packet->av.sgid;
	err = umad_send(file, packet);
	ib_gid_put(sgid);
	return err;
}

static int copy_mad(struct umad_file *file, struct umad_packet *packet, const char __user *mad,
		    size_t length)
{
	if (copy_from_user(packet->bytes, mad, min_t(size_t, length, IB_MAD_SIZE)))
		return -EFAULT;
	if (umad_rmpp_is_active(packet->bytes) && umad_agent_uses_rmpp(file, packet->header.id))
		return umad_rmpp_copy_in(file, packet, mad, length);
	return length > IB_MAD_SIZE ? -EINVAL : 0;
}

static ssize_t umad_write(struct file *filp, const char __user *buf, size_t count, loff_t *pos)
{
	struct umad_file *file = filp->private_data;
	size_t header_size = min(READ_ONCE(file->header_size), sizeof(struct ib_user_mad_hdr));
	struct umad_packet *packet;
	int err = -EFAULT;

	if (count < header_size + sizeof(packet->mad))
		return -EINVAL;
	packet = umad_packet_alloc(GFP_KERNEL_ACCOUNT);
	if (!packet)
		return -ENOMEM;
	if (!copy_from_user(&packet->header, buf, header_size))
		err = copy_mad(file, packet, buf + header_size, count - header_size) ?:
			      resolve_and_send(file, packet);
	if (err)
		umad_packet_free(file, packet);
	return err ?: count;
}

/* The newer request also chooses the newer header. Returns the agent's id, or an error. */
static int add_agent(struct umad_file *file, const struct ib_user_mad_reg_req2 *req, bool is_newer)
{
	struct ib_mad_agent_attr attr = { .mgmt_class = req->mgmt_class,
					  .class_version = req->mgmt_class_version,
					  .oui = req->oui };
	bool uses_rmpp = req->rmpp_version && !(req->flags & IB_USER_MAD_USER_RMPP);
	int id;

	if (req->qpn > IB_QP1 || req->oui >> 24)
		return -EINVAL;
	if (req->mgmt_class)
		bitmap_from_arr64(attr.methods, req->method_mask, IB_MAD_METHODS);

	guard(rwsem_read)(&file->port->lock);
	guard(mutex)(&file->agents_lock);
	if (!file->port->ibdev)
		return -EPIPE;
	if ((req->qpn != IB_QP1 && !file->port->ibdev->attr.has_smi) ||
	    (uses_rmpp && !file->port->ibdev->attr.is_infiniband))
		return -EPROTONOSUPPORT;
	if (req->rmpp_version > 1 ||
	    (req->mgmt_class && ib_mad_class_is_smp(req->mgmt_class) != !req->qpn))
		return -EINVAL;
	if (is_newer && !file->has_had_agent)
		WRITE_ONCE(file->header_size, sizeof(struct ib_user_mad_hdr));
	id = umad_agent_add(file, &attr, req->qpn, uses_rmpp);
	file->has_had_agent |= id >= 0;
	return id;
}

static int remove_agent(struct umad_file *file, u32 id)
{
	guard(rwsem_read)(&file->port->lock);
	guard(mutex)(&file->agents_lock);
	return umad_agent_remove(file, id);
}

/* Both requests start with the id. */
static int register_agent(struct umad_file *file, const struct ib_user_mad_reg_req2 *req,
			  bool is_newer, u32 __user *id_out)
{
	int id = add_agent(file, req, is_newer);

	if (id < 0)
		return id;
	if (!put_user(id, id_out))
		return 0;
	remove_agent(file, id);
	return -EFAULT;
}

static int register_older(struct umad_file *file, void __user *arg)
{
	struct ib_user_mad_reg_req2 req = {};
	struct ib_user_mad_reg_req old;

	if (copy_from_user(&old, arg, sizeof(old)))
		return -EFAULT;
	req.qpn = old.qpn;
	req.mgmt_class = old.mgmt_class;
	req.mgmt_class_version = old.mgmt_class_version;
	req.oui = get_unaligned_be24(old.oui);
	req.rmpp_version = old.rmpp_version;
	memcpy(req.method_mask, old.method_mask, sizeof(req.method_mask));
	return register_agent(file, &req, false, arg);
}

static int register_newer(struct umad_file *file, struct ib_user_mad_reg_req2 __user *arg)
{
	struct ib_user_mad_reg_req2 req;

	if (copy_from_user(&req, arg, sizeof(req)))
		return -EFAULT;
	/* The user learns which flags there are. */
	if (req.flags & ~IB_USER_MAD_USER_RMPP)
		return put_user(IB_USER_MAD_USER_RMPP, &arg->flags) ?: -EINVAL;
	return register_agent(file, &req, true, &arg->id);
}

static int choose_newer_header(struct umad_file *file)
{
	guard(mutex)(&file->agents_lock);
	if (file->has_had_agent)
		return -EINVAL;
	WRITE_ONCE(file->header_size, sizeof(struct ib_user_mad_hdr));
	return 0;
}

static long umad_ioctl(struct file *filp, unsigned int command, unsigned long arg)
{
	struct umad_file *file = filp->private_data;
	u32 id;

	switch (command) {
	case IB_USER_MAD_REGISTER_AGENT:
		return register_older(file, (void __user *)arg);
	case IB_USER_MAD_REGISTER_AGENT2:
		return register_newer(file, (void __user *)arg);
	case IB_USER_MAD_UNREGISTER_AGENT:
		return get_user(id, (u32 __user *)arg) ?: remove_agent(file, id);
	case IB_USER_MAD_ENABLE_PKEY:
		return choose_newer_header(file);
	default:
		return -ENOTTY;
	}
}

const struct file_operations umad_fops = {
	.owner = THIS_MODULE,
	.open = umad_open,
	.release = umad_release,
	.poll = umad_poll,
	.read = umad_read,
	.write = umad_write,
	.unlocked_ioctl = umad_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
