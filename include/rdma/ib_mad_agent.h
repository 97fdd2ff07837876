/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Management datagrams (MADs), which a port sends and receives on QP 1. Those of InfiniBand's
 * subnet management (SMPs) use QP 0. An agent gets the responses to its own requests, and may
 * serve some methods of one management class.
 *
 * Every function here needs process context, and may be used on behalf of memory reclaim.
 * A MAD may be lost on the wire, so nothing reports that one was lost here either. Each loss is
 * counted in the port's "mad" directory in sysfs.
 */
#ifndef _RDMA_IB_MAD_AGENT_H
#define _RDMA_IB_MAD_AGENT_H

#include <linux/bitmap.h>
#include <linux/rbtree_types.h>
#include <rdma/ib_ah.h>

#define IB_MAD_SIZE 256
#define IB_MAD_BASE_VERSION 1
#define IB_MAD_CLASS_SMP 1
#define IB_MAD_CLASS_SA 3
#define IB_MAD_CLASS_PERFORMANCE 4
#define IB_MAD_CLASS_CM 7
#define IB_MAD_CLASS_DIRECTED_SMP 0x81
#define IB_MAD_METHOD_GET 1
#define IB_MAD_METHOD_SET 2
#define IB_MAD_METHOD_SEND 3
#define IB_MAD_METHOD_TRAP_REPRESS 7
#define IB_MAD_METHOD_RESPONSE 0x80 /* a flag */
#define IB_MAD_METHODS 128
#define IB_MAD_STATUS_UNSUPPORTED 0x0c /* there is no such method for the attribute */
#define IB_SMP_RETURNING 0x8000 /* in the status of an SMP with a directed route */

struct ib_mad_agent;

/* Every MAD starts with this. */
struct ib_mad_header {
	u8 base_version;
	u8 mgmt_class;
	u8 class_version;
	u8 method;
	__be16 status;
	__be16 class_specific;
	__be64 tid;
	__be16 attr_id;
	__be16 reserved;
	__be32 attr_mod;
} __packed;

static inline bool ib_mad_is_response(const struct ib_mad_header *header)
{
	return header->method & IB_MAD_METHOD_RESPONSE ||
	       header->method == IB_MAD_METHOD_TRAP_REPRESS;
}

/* The agent's own half of the transaction ID, as given to ib_mad_agent_tid() */
static inline u32 ib_mad_request_number(const struct ib_mad_header *header)
{
	return lower_32_bits(be64_to_cpu(header->tid));
}

static inline bool ib_mad_class_is_smp(u8 mgmt_class)
{
	return mgmt_class == IB_MAD_CLASS_SMP || mgmt_class == IB_MAD_CLASS_DIRECTED_SMP;
}

/* These classes are shared by vendors, and each MAD says whose it is. */
static inline bool ib_mad_class_has_oui(u8 mgmt_class)
{
	return mgmt_class >= 0x30 && mgmt_class <= 0x4f;
}

/**
 * struct ib_mad_recv - a MAD that has arrived
 * @mad: its %IB_MAD_SIZE bytes, which are not to be trusted
 * @av: The way back, with the packet's addresses, traffic class and priority. Its next hop is
 *	not resolved.
 * @net: the namespace that has the address to which it was sent; on InfiniBand, the first
 * @ifindex: the netdev that has it
 */
struct ib_mad_recv {
	const void *mad;
	struct ib_av av;
	struct net *net;
	int ifindex;
};

/**
 * struct ib_mad_agent_attr - a request for an agent
 * @port: a port that has queues
 * @mgmt_class: the class of the requests that it serves
 * @class_version: their version
 * @oui: their vendor, if the class has one
 * @methods: and their methods; none, if it only waits for responses
 * @receive: Called with each MAD, in the order of arrival. It may sleep, but all the port's
 *	agents wait meanwhile. @recv lasts until it returns.
 * @data: for @receive
 */
struct ib_mad_agent_attr {
	u32 port;
	u8 mgmt_class;
	u8 class_version;
	u32 oui;
	DECLARE_BITMAP(methods, IB_MAD_METHODS);
	void (*receive)(void *data, const struct ib_mad_recv *recv);
	void *data;
};

/* A MAD that waits for room in the send queue */
struct ib_mad_packet {
	/* private: */
	struct list_head link;
	const struct ib_av *av;
	const void *mad;
	bool is_copy;
};

/**
 * struct ib_mad_request - a MAD that is sent again and again, until its owner cancels it
 * @timeout: how many jiffies to wait after each time
 * @retries: how often to send it after the first time
 * @expired: Called when the last wait has ended. It must not sleep, or use the agent.
 *
 * It starts zeroed, and needs no memory besides.
 */
struct ib_mad_request {
	unsigned long timeout;
	u8 retries;
	void (*expired)(struct ib_mad_request *request);

	/* private: under the port's lock */
	struct ib_mad_packet packet;
	struct rb_node timer;
	unsigned long deadline;
	u8 state;
	u16 times_sent;
	bool is_extended;
};

struct ib_mad_agent *ib_mad_agent_create(struct ib_device *ibdev,
					 const struct ib_mad_agent_attr *attr);
void ib_mad_agent_destroy(struct ib_mad_agent *agent);
__be64 ib_mad_agent_tid(const struct ib_mad_agent *agent, u32 number);
void ib_mad_agent_send(struct ib_mad_agent *agent, const struct ib_av *av, const void *mad);
bool ib_mad_has_valid_route(const void *mad, u32 port);
void ib_mad_agent_count_drop(struct ib_mad_agent *agent);
void ib_mad_agent_count_duplicate(struct ib_mad_agent *agent, const void *mad);

void ib_mad_request_start(struct ib_mad_agent *agent, struct ib_mad_request *request,
			  const struct ib_av *av, const void *mad);
void ib_mad_request_extend(struct ib_mad_agent *agent, struct ib_mad_request *request,
			   unsigned long extra);
bool ib_mad_request_has_expired(struct ib_mad_agent *agent, const struct ib_mad_request *request);
bool ib_mad_request_cancel(struct ib_mad_agent *agent, struct ib_mad_request *request);

#endif
