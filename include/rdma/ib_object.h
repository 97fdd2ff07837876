/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What all verbs objects have in common: their owner, their life cycle and their events.
 *
 * An object belongs to a user context, to a kernel client, or to the device itself. Whoever
 * asks for it says so in a &struct ib_caller, which also has all that the checks need to know.
 */
#ifndef _RDMA_IB_OBJECT_H
#define _RDMA_IB_OBJECT_H

#include <linux/atomic.h>
#include <linux/err.h>
#include <linux/llist.h>
#include <linux/xarray.h>
#include <rdma/ib_device.h>
#include <rdma/ib_resource.h>

#define IB_OBJECT_PARENTS 5
#define IB_OBJECT_BUFFERS 4

struct ib_object_type;
struct ib_umem;
struct uverbs_udata;

enum ib_object_kind {
	IB_OBJ_CONTEXT,
	IB_OBJ_PD,
	IB_OBJ_MR,
	IB_OBJ_MW,
	IB_OBJ_CQ,
	IB_OBJ_SRQ,
	IB_OBJ_QP,
	IB_OBJ_AH,
	IB_OBJ_XRCD,
	IB_OBJ_MCAST,
	IB_OBJ_WQ,
	IB_OBJ_IND_TABLE,
	IB_OBJ_FLOW,
	IB_OBJ_FLOW_COUNTERS,
	IB_OBJ_DM,
	IB_OBJ_DRIVER, /* the first of the kinds that a driver defines */
	IB_OBJ_KINDS = IB_OBJ_DRIVER + 8
};

/* Rights that some requests need. A process has them with the capability of the same name. */
#define IB_RIGHT_NET_RAW BIT(0)
#define IB_RIGHT_SYS_RAWIO BIT(1)
#define IB_RIGHT_NET_BIND_SERVICE BIT(2)

/**
 * struct ib_caller - who makes a request, and owns what it creates
 * @ibdev: the device
 * @module: the name of a kernel client or of the device's driver; NULL for a process
 * @context: a process's context, unless it is just making one
 * @pid: that process
 * @udata: what its provider library has to say to the driver
 * @net: the network namespace whose addresses the caller may use
 * @rights: a mask of IB_RIGHT_*, for the requests about contexts, QPs, work queues and flows
 */
struct ib_caller {
	struct ib_device *ibdev;
	const char *module;
	struct ib_context *context;
	struct pid *pid;
	const struct uverbs_udata *udata;
	const struct net *net;
	u32 rights;
};

/**
 * ib_kernel_caller() - the &struct ib_caller of the module that uses this
 * @device: a device to which it is attached, or which it drives
 * @netns: the network namespace that it works for
 */
#define ib_kernel_caller(device, netns)                \
	((struct ib_caller){ .ibdev = (device),        \
			     .module = KBUILD_MODNAME, \
			     .net = (netns),           \
			     .rights = IB_RIGHT_NET_RAW | IB_RIGHT_SYS_RAWIO })

/**
 * struct ib_object - the first member of every object
 * @res: for "rdma res"
 * @ibdev: its device
 * @context: the user context that owns it; NULL if the kernel does, or if contexts share it
 * @data: its owner's to use, unless it is shared
 * @users: its children, and the references from ib_object_get()
 * @kind: what it is the first member of; an &enum ib_object_kind
 * @is_user: it serves processes, so the kernel never posts to it or polls it
 * @in_doubt: The driver sets this when it cannot know whether the card still uses the
 *	object's memory, which then stays until the card has answered or is fenced.
 * @broken: The card has failed to destroy it, so its numbers may be another's by now.
 */
struct ib_object {
	struct ib_resource res;
	struct ib_device *ibdev;
	struct ib_context *context;
	void *data;
	atomic_t users;
	u8 kind;
	bool is_user;
	bool in_doubt;
	bool broken;

	/* private: */
	const struct ib_object_type *type;
	struct llist_head charges;
	struct hlist_head listeners;
	struct ib_object *parents[IB_OBJECT_PARENTS];
	struct ib_umem *buffers[IB_OBJECT_BUFFERS];
};

/**
 * struct ib_context - all that one open file of a process has on a device
 * @object: the common part
 * @rights: of the process that opened it
 * @has_hidden_parents: The driver sets this if the card may know of ties between its objects
 *	that the core does not, and so may refuse to destroy one before another.
 * @has_leftovers: The card may have kept an object that has gone from here.
 */
struct ib_context {
	struct ib_object object;
	u32 rights;
	bool has_hidden_parents;
	bool has_leftovers;

	/* private: */
	struct xarray doorbell_pages; /* see ib_umem_share_page() */
};

/**
 * struct ib_listener - receives the asynchronous events of one object
 * @event: called with interrupts off
 */
struct ib_listener {
	void (*event)(struct ib_listener *listener, enum ib_event_type type);

	/* private: */
	struct hlist_node link;
};

struct ib_context *ib_context_create(const struct ib_caller *caller);

void ib_object_destroy(void *object);
int ib_object_try_destroy(struct ib_object *object);

/* At most so many objects are made or destroyed at once. */
#define IB_OBJECT_BATCH 24
void ib_objects_destroy(struct ib_object **objects, u32 count);
unsigned long ib_objects_try_destroy(struct ib_object **objects, u32 count);

/* The caller must be keeping @object from being destroyed. */
static inline void ib_object_get(struct ib_object *object)
{
	atomic_inc(&object->users);
}

void ib_object_put(struct ib_object *object);

/* XRC domains and targets have no single owner. They go with their last reference. */
bool ib_object_is_shared(const struct ib_object *object);

static inline bool ib_object_is_busy(const struct ib_object *object)
{
	/* Pairs with the release in ib_object_put(). */
	return atomic_read_acquire(&object->users);
}

void ib_object_listen(struct ib_object *object, struct ib_listener *listener);
void ib_object_unlisten(struct ib_object *object, struct ib_listener *listener);

/**
 * ib_refuse() - say through dynamic debug why a request is refused
 * @ibdev: the device
 * @err: the error
 * @fmt: the reason, with no newline
 * @...: its arguments
 *
 * Return: @err.
 */
#define ib_refuse(ibdev, err, fmt, ...)                                             \
	({                                                                          \
		pr_debug("infiniband %s: " fmt "\n", (ibdev)->name, ##__VA_ARGS__); \
		(err);                                                              \
	})

#endif
