/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Inside ib_umad. A file has agents, and one queue of what its user has yet to read: the MADs that
 * have arrived, and the requests that got no response.
 *
 * The lock order is umad_port.lock, umad_file.agents_lock, the MAD layer's agents_lock,
 * umad_file.lock, the MAD layer's send_lock, umad_file.queue_lock.
 */
#ifndef _IB_UMAD_H
#define _IB_UMAD_H

#include <linux/cdev.h>
#include <linux/xarray.h>
#include <rdma/ib_mad_agent.h>
#include <uapi/rdma/ib_user_mad.h>

#define UMAD_AGENTS 32

/* A file has at most so many unread MADs, and as many requests that await a response. */
#define UMAD_MAX_PACKETS 16384

/**
 * struct umad_port - a character device
 * @dev: its entry in sysfs, and its count of references
 * @cdev: the character device
 * @lock: protects @ibdev, and is held for reading by whoever uses that
 * @ibdev: NULL once the device has gone
 * @files_lock: protects @files
 * @files: those that are open
 */
struct umad_port {
	struct device dev;
	struct cdev cdev;
	struct rw_semaphore lock;
	struct ib_device *ibdev;
	struct mutex files_lock; /* see above */
	struct list_head files;
};

/* A device's other ports are representors. */
#define UMAD_PORT 1

/**
 * struct umad_file - an open file
 * @link: in &umad_port.files
 * @port: its device
 * @net: the namespace of its opener, whose addresses alone it can use
 * @agents_lock: held to add and remove an agent; protects the next two
 * @has_had_agent: it is too late to choose the header
 * @header_size: the older header ends before the P_Key's index
 * @lock: protects the next two, and the agents' requests
 * @agents: by the user's id
 * @num_requests: how many they have in all
 * @queue_lock: protects the next two
 * @queue: of &struct umad_packet
 * @num_queued: how many
 * @wait: woken when there is one, and when the device goes
 */
struct umad_file {
	struct list_head link;
	struct umad_port *port;
	struct net *net;

	struct mutex agents_lock; /* see above */
	bool has_had_agent;
	size_t header_size;

	struct mutex lock; /* see above */
	struct umad_agent *agents[UMAD_AGENTS];
	u32 num_requests;

	spinlock_t queue_lock; /* see above */
	struct list_head queue;
	u32 num_queued;
	wait_queue_head_t wait;
};

/**
 * struct umad_packet - a MAD, with the header that the user sees
 * @link: in the file's queue, if it is there
 * @header: its status says whether a request has timed out
 * @mad: the MAD's header
 * @bytes: all of the MAD
 * @requester: while the packet is one of this agent's requests
 * @av: a request's destination
 * @request: sends it
 */
struct umad_packet {
	struct list_head link;
	struct ib_user_mad_hdr header;
	union {
		struct ib_mad_header mad;
		u8 bytes[IB_MAD_SIZE];
	};
	struct umad_agent *requester;
	struct ib_av av;
	struct ib_mad_request request;
};

/* agent.c */
int umad_agent_add(struct umad_file *file, struct ib_mad_agent_attr *attr);
int umad_agent_remove(struct umad_file *file, u32 id);
int umad_send(struct umad_file *file, struct umad_packet *packet);
struct umad_packet *umad_dequeue(struct umad_file *file);
void umad_put_back(struct umad_file *file, struct umad_packet *packet);

/* file.c */
extern const struct file_operations umad_fops;
void umad_port_disconnect(struct umad_port *port);

#endif
