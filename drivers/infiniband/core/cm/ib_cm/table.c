// SPDX-License-Identifier: GPL-2.0
/* The tables in which ids and ports are found. */
#include <linux/hashtable.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/slab.h>
#include <linux/unaligned.h>
#include <linux/wait_bit.h>
#include <net/net_namespace.h>

#include "cm.h"

#define HASH_BITS_OF_TABLES 12

/* So many messages of a port may wait for the way back or for a listener. */
#define MAX_STRANGERS 16384

DEFINE_SPINLOCK(cm_table_lock); /* over the hash tables, the ports and the listeners' queues */
static DEFINE_XARRAY_FLAGS(ids, XA_FLAGS_ALLOC);
static DEFINE_HASHTABLE(by_remote_id, HASH_BITS_OF_TABLES);
static DEFINE_HASHTABLE(by_remote_qp, HASH_BITS_OF_TABLES);
static LIST_HEAD(ports);

struct cm_ends cm_ends_of(const struct ib_av *av, const struct net *net)
{
	struct cm_ends ends = {};

	if (!ib_gid_is_infiniband(av->sgid))
		return (struct cm_ends){ av->sgid->addr, av->dgid, net->net_cookie,
					 av->sgid->vlan };
	put_unaligned(ib_gid_device(av->sgid)->attr.node_guid, (__be64 *)&ends.local);
	ends.remote.s6_addr16[0] = cpu_to_be16(av->dlid);
	return ends;
}

static bool has_ends(const struct ib_cm_id *id, const struct cm_ends *ends)
{
	return !memcmp(&id->ends, ends, sizeof(*ends));
}

/* Peers choose the numbers, and must not be able to fill one bucket. */
static u32 hash_of(const struct cm_ends *ends, u32 number)
{
	static hsiphash_key_t key;

	get_random_once(&key, sizeof(key));
	return hsiphash_2u32(ipv6_addr_hash(&ends->remote), number, &key);
}

/*
 * Between an index of the table and a communication ID, both ways. A peer cannot tell from an ID
 * how many there have been, or take an earlier boot's for ours. None is 0.
 */
static u32 scramble(u32 number)
{
	static u32 key;

	get_random_once(&key, sizeof(key));
	return number ^ (key | BIT(31));
}

static void free_id(struct kref *refs)
{
	kfree(container_of(refs, struct ib_cm_id, refs));
}

void cm_id_put(struct ib_cm_id *id)
{
	kref_put(&id->refs, free_id);
}

static struct ib_cm_id *get(struct ib_cm_id *id)
{
	if (id)
		kref_get(&id->refs);
	return id;
}

/* This sets the communication ID. IDs go round, so that a peer does not soon meet one again. */
int cm_table_add(struct ib_cm_id *id, gfp_t gfp)
{
	static u32 next;
	u32 index;
	int err = xa_alloc_cyclic(&ids, &index, NULL, xa_limit_31b, &next, gfp);

	if (err < 0)
		return err;
	id->terms.local_id = scramble(index);
	xa_store(&ids, index, get(id), gfp);
	return 0;
}

void cm_table_add_request(struct ib_cm_id *id)
{
	guard(spinlock)(&cm_table_lock);
	hash_add(by_remote_id, &id->by_remote_id, hash_of(&id->ends, id->terms.remote_id));
}

void cm_table_set_established(struct ib_cm_id *id, bool established)
{
	guard(spinlock)(&cm_table_lock);
	if (established)
		hash_add(by_remote_qp, &id->by_remote_qp, hash_of(&id->ends, id->terms.remote_qpn));
	else
		hash_del(&id->by_remote_qp);
}

/* It may be gone already. */
void cm_table_remove(struct ib_cm_id *id)
{
	scoped_guard(spinlock, &cm_table_lock)
		hash_del(&id->by_remote_id);
	if (xa_cmpxchg(&ids, scramble(id->terms.local_id), id, NULL, 0) == id)
		cm_id_put(id);
}

struct ib_cm_id *cm_find_by_local_id(const struct cm_ends *ends, __be32 local_id)
{
	u32 index = scramble(be32_to_cpu(local_id));
	struct ib_cm_id *id;

	guard(spinlock)(&ids.xa_lock);
	id = xa_load(&ids, index);
	return id && has_ends(id, ends) ? get(id) : NULL;
}

struct ib_cm_id *cm_find_by_remote_id(const struct cm_ends *ends, __be32 remote_id, bool is_sidr)
{
	u32 number = be32_to_cpu(remote_id);
	struct ib_cm_id *id;

	guard(spinlock)(&cm_table_lock);
	hash_for_each_possible(by_remote_id, id, by_remote_id, hash_of(ends, number))
		if (id->terms.remote_id == number && has_ends(id, ends) &&
		    cm_uses_sidr(id->terms.qp_type) == is_sidr)
			return get(id);
	return NULL;
}

/* The ends must be the same too, so that no third party can have a connection taken for stale. */
struct ib_cm_id *cm_find_by_remote_qp(const struct cm_ends *ends, __be64 guid, u32 qpn)
{
	struct ib_cm_id *id;

	guard(spinlock)(&cm_table_lock);
	hash_for_each_possible(by_remote_qp, id, by_remote_qp, hash_of(ends, qpn))
		if (id->terms.remote_qpn == qpn && id->terms.remote_guid == guid &&
		    has_ends(id, ends))
			return get(id);
	return NULL;
}

static struct ib_cm_id *find_from(unsigned long *index)
{
	guard(spinlock)(&ids.xa_lock);
	return get(xa_find(&ids, index, ULONG_MAX, XA_PRESENT));
}

/* @visit is called under each id's lock, whichever port the id is on. */
void cm_visit_ids(void (*visit)(struct ib_cm_id *id, struct cm_port *port), struct cm_port *port)
{
	struct ib_cm_id *id;

	for (unsigned long index = 0; (id = find_from(&index)); index++) {
		scoped_guard(mutex, &id->lock)
			visit(id, port);
		cm_id_put(id);
		cond_resched();
	}
}

void cm_port_list(struct cm_port *port)
{
	guard(spinlock)(&cm_table_lock);
	list_add_tail(&port->link, &ports);
}

/* Afterwards the port gets no new id, and has no stranger. */
void cm_port_unlist(struct cm_port *port)
{
	scoped_guard(spinlock, &cm_table_lock)
		list_del_init(&port->link);
	wait_var_event(&port->strangers, !atomic_read(&port->strangers));
}

/*
 * The caller holds the lock of an id that is in the table. A port that is unlisted after this
 * stays until cm_visit_ids() has had that lock.
 */
struct cm_port *cm_port_find(const struct ib_device *ibdev, u32 number)
{
	struct cm_port *port;

	guard(spinlock)(&cm_table_lock);
	list_for_each_entry(port, &ports, link)
		if (port->ibdev == ibdev && port->number == number)
			return port;
	return NULL;
}

/* Returns false if the port is not listed, and so may have no agent, or has no room. */
bool cm_port_add_stranger(struct cm_port *port)
{
	guard(spinlock)(&cm_table_lock);
	if (list_empty(&port->link))
		return false;
	if (atomic_add_unless(&port->strangers, 1, MAX_STRANGERS))
		return true;
	ib_mad_agent_count_drop(port->agent);
	return false;
}

void cm_port_remove_stranger(struct cm_port *port)
{
	if (atomic_dec_and_test(&port->strangers))
		wake_up_var(&port->strangers);
}
