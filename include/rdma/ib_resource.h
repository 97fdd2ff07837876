/* SPDX-License-Identifier: GPL-2.0 */
/* Resource tracking: who holds which object, as "rdma res" shows it. */
#ifndef _RDMA_IB_RESOURCE_H
#define _RDMA_IB_RESOURCE_H

#include <linux/in6.h>
#include <linux/rbtree_types.h>
#include <linux/types.h>

struct counter_set;
struct ib_device;
struct net;
struct pid;

/* In the order of the summary */
enum ib_resource_type {
	IB_RES_PD,
	IB_RES_CQ,
	IB_RES_QP,
	IB_RES_CM_ID,
	IB_RES_MR,
	IB_RES_CTX,
	IB_RES_SRQ,
	IB_RES_TYPES
};

struct ib_resource_node {
	struct rb_node node;
	u64 key;
};

/**
 * struct ib_resource - embedded in each object that is tracked
 * @ibdev: its device
 * @type: its type
 * @id: its number among the device's objects of that type
 * @context: the context that owns it, or NULL
 */
struct ib_resource {
	struct ib_device *ibdev;
	enum ib_resource_type type;
	u32 id;
	const struct ib_resource *context;

	/* private: */
	struct pid *owner;
	const char *kernel_owner;
	struct ib_resource_node by_number;
	struct ib_resource_node by_srq;
	struct ib_resource_node by_counters;
	struct counter_set *counters; /* of a QP, under its lock */
	atomic_t readers;
};

/**
 * struct ib_cm_info - what "rdma res" shows of a connection identifier
 * @net: its namespace
 * @source: its address, which is an IPv4 or IPv6 one
 * @dest: likewise its peer's, or zeros
 * @port_space: of &enum rdma_ucm_port_space
 * @qp_type: the transport
 * @state: by the numbers that iproute2 knows
 *
 * Netlink reads it without a lock, so it may see an address that is being set.
 */
struct ib_cm_info {
	struct net *net;
	struct sockaddr_in6 source;
	struct sockaddr_in6 dest;
	u16 port_space;
	u8 qp_type;
	u8 state;
};

/* A resource of type %IB_RES_CM_ID. @port is 0 for one that listens on all. */
struct ib_cm_resource {
	struct ib_resource res;
	const struct ib_cm_info *info;
	u32 port;
};

/*
 * Take a number, and note the owner: @kernel_owner, or if that is NULL the
 * process @owner. Nobody sees or counts the resource yet.
 */
int __must_check ib_resource_add(struct ib_resource *res, struct ib_device *ibdev,
				 enum ib_resource_type type, const struct ib_resource *context,
				 struct pid *owner, const char *kernel_owner);

/* Neither can fail. Hiding waits for readers, and a hidden resource may be shown again. */
void ib_resource_show(struct ib_resource *res);
void ib_resource_hide(struct ib_resource *res);

/* Undo ib_resource_add() for a resource that is not shown. */
void ib_resource_remove(struct ib_resource *res);

#endif
