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
#include <linux/kcov.h>
#include <linux/semaphore.h>
#include <linux/xarray.h>
#include <rdma/ib_mad_agent.h>
#include <uapi/rdma/ib_user_mad.h>

#define UMAD_AGENTS 32

/* A file has at most so many unread MADs, and as many requests that await a response. */
#define UMAD_MAX_PACKETS 16384

/* It has at most so many segments of long MADs in all, which is about 50 MB of their data. */
#define UMAD_MAX_SEGMENTS 262144

/* The port's worker allocates under the file's lock, and must not wait for long. */
#define UMAD_GFP_RECEIVE (GFP_NOIO | __GFP_NORETRY | __GFP_NOWARN)

/**
 * struct umad_port - a character device: umadN, or on InfiniBand also issmN
 * @dev: its entry in sysfs, and its count of references
 * @cdev: the character device
 * @lock: protects @ibdev, and is held for reading by whoever uses that
 * @ibdev: NULL once the device has gone
 * @files_lock: protects @files
 * @files: those that are open
 * @sm_slot: issmN can be open only once
 */
struct umad_port {
	struct device dev;
	struct cdev cdev;
	struct rw_semaphore lock;
	struct ib_device *ibdev;
	struct mutex files_lock; /* see above */
	struct list_head files;
	struct semaphore sm_slot;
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
 * @num_segments: of all its packets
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
	atomic_t num_segments;
};

/**
 * struct umad_agent - one that a user has registered; its file's lock protects the last three
 * @kcov_handle: the task that registered it gets the coverage of the code that receives
 * @file: its file
 * @id: its place there
 * @mad: the MAD layer's agent
 * @is_on_qp0: it sends SMPs, and nothing else
 * @uses_rmpp: we cut its long MADs into segments, and put those together
 * @rmpp_work: runs while there are @transfers
 * @requests: those that await a response, by the user's half of their transaction IDs
 * @transfers: the long MADs that are on their way, in or out
 * @num_transfers: how many
 */
struct umad_agent {
	typeof(kcov_common_handle()) kcov_handle;
	struct umad_file *file;
	u32 id;
	struct ib_mad_agent *mad;
	bool is_on_qp0;
	bool uses_rmpp;
	struct delayed_work rmpp_work;
	struct xarray requests;
	struct list_head transfers;
	u32 num_transfers;
};

/**
 * struct umad_transfer - a long MAD; its segments count from 1
 * @segments: each a whole MAD
 * @count: how many there are, or have come so far
 * @length: of the whole, as the user sees it
 * @is_incoming: we receive it
 * @acked: the last segment that the peer has acknowledged
 * @sent: the last that has gone out since the last time-out
 * @window_end: the last that may be sent before another acknowledgment
 * @timeouts: since the last progress
 * @deadline: of the next
 */
struct umad_transfer {
	struct xarray segments;
	u32 count;
	size_t length;
	bool is_incoming;
	u32 acked;
	u32 sent;
	u32 window_end;
	u32 timeouts;
	unsigned long deadline;
};

/**
 * struct umad_packet - a MAD, with the header that the user sees
 * @link: in the file's queue or in an agent's transfers, if it is there
 * @header: its status says whether a request has timed out
 * @mad: the MAD's header
 * @bytes: all of the MAD, or the first segment of a long one
 * @transfer: has no segments unless it is long
 * @requester: while the packet is one of this agent's requests
 * @av: the destination of a request or of a long MAD
 * @request: sends it
 */
struct umad_packet {
	struct list_head link;
	struct ib_user_mad_hdr header;
	union {
		struct ib_mad_header mad;
		u8 bytes[IB_MAD_SIZE];
	};
	struct umad_transfer transfer;
	struct umad_agent *requester;
	struct ib_av av;
	struct ib_mad_request request;
};

/* agent.c */
int umad_agent_add(struct umad_file *file, struct ib_mad_agent_attr *attr, u32 qpn, bool uses_rmpp);
int umad_agent_remove(struct umad_file *file, u32 id);
int umad_send(struct umad_file *file, struct umad_packet *packet);
bool umad_agent_uses_rmpp(struct umad_file *file, u32 id);

/* packet.c. Requests need the file's lock. */
struct umad_packet *umad_packet_alloc(gfp_t gfp);
struct umad_packet *umad_packet_from_mad(struct umad_agent *agent, const void *mad);
void umad_packet_free(struct umad_file *file, struct umad_packet *packet);
void umad_enqueue(struct umad_file *file, struct umad_packet *packet);
struct umad_packet *umad_dequeue(struct umad_file *file);
void umad_put_back(struct umad_file *file, struct umad_packet *packet);
int umad_request_start(struct umad_agent *agent, struct umad_packet *packet, const void *mad);
void umad_request_end(struct umad_packet *packet);
struct umad_packet *umad_request_find(struct umad_agent *agent,
				      const struct ib_mad_header *response);

/* rmpp.c. Those that take an agent need its file's lock, except the first. */
void umad_rmpp_init(struct umad_agent *agent);
bool umad_rmpp_is_active(const void *mad);
int umad_rmpp_copy_in(struct umad_file *file, struct umad_packet *packet, const char __user *from,
		      size_t length);
int umad_rmpp_copy_out(char __user *to, struct umad_packet *packet);
int umad_rmpp_send(struct umad_agent *agent, struct umad_packet *packet);
struct umad_packet *umad_rmpp_receive(struct umad_agent *agent, const struct ib_mad_recv *recv);
void umad_rmpp_end_all(struct umad_agent *agent);

/* issm.c */
extern const struct file_operations issm_fops;
void issm_port_disconnect(struct umad_port *port);

/* file.c */
extern const struct file_operations umad_fops;
void umad_port_disconnect(struct umad_port *port);

#endif
