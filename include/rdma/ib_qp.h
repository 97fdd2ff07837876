/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs, their multicast groups, and the XRC domains in which processes share them. */
#ifndef _RDMA_IB_QP_H
#define _RDMA_IB_QP_H

#include <linux/path.h>
#include <rdma/ib_ah.h>
#include <uapi/rdma/ib_user_qp.h>

#define IB_QP1 1
#define IB_QP1_QKEY 0x80010000

/* ib_qp_drain() posts so many requests to each queue, which has room for them besides. */
#define IB_DRAIN_WRS 1

struct ib_cq;
struct ib_ind_table;
struct ib_qp_queues;
struct ib_srq;

/* The numbers are those of the user ABI, to which the last two are %IB_QPT_DRIVER. */
enum ib_qp_type {
	IB_QPT_SMI, /* QP 0, for subnet management; only the kernel may have it */
	IB_QPT_GSI, /* QP 1, for other management datagrams; likewise */
	IB_QPT_RC = IB_UVERBS_QPT_RC,
	IB_QPT_UC = IB_UVERBS_QPT_UC,
	IB_QPT_UD = IB_UVERBS_QPT_UD,
	IB_QPT_RAW_PACKET = IB_UVERBS_QPT_RAW_PACKET,
	IB_QPT_XRC_INI = IB_UVERBS_QPT_XRC_INI,
	IB_QPT_XRC_TGT = IB_UVERBS_QPT_XRC_TGT,
	IB_QPT_DRIVER = IB_UVERBS_QPT_DRIVER, /* for the driver's own requests to the card */
	IB_QPT_DCI, /* dynamically connected: an initiator, each of whose requests names its peer */
	IB_QPT_DCT, /* and a target, which receives from any in its SRQ */
};

/* A flag for a UD QP of the kernel's, whose packets name QP 1 as their source */
#define IB_QP_CREATE_SOURCE_QP1 BIT(31)

/* The sizes of a QP's queues. The kernel's QPs send no inline data. */
struct ib_qp_cap {
	u32 max_send_wr;
	u32 max_recv_wr;
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 max_inline_data;
};

/**
 * struct ib_qp_init_attr - a request for a QP; what its type has no use for is ignored
 * @type: its transport. The kernel cannot have raw packet, XRC or DC QPs.
 * @flags: of &enum ib_uverbs_qp_create_flags
 * @cap: the sizes of its queues
 * @pd: its protection domain, unless it is an XRC target
 * @xrcd: for an XRC target alone
 * @send_cq: where its send requests complete
 * @recv_cq: where its receive requests complete
 * @srq: if it is to take receive requests from there
 * @ind_table: for a raw QP that hashes over work queues, and has no queue or CQ of its own
 * @driver: for %IB_QPT_DRIVER, the driver's to use
 */
struct ib_qp_init_attr {
	enum ib_qp_type type;
	u32 flags;
	struct ib_qp_cap cap;
	struct ib_pd *pd;
	struct ib_xrcd *xrcd;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_ind_table *ind_table;
	const void *driver;
};

/**
 * struct ib_qp_attr - what ib_qp_modify() sets, each under the IB_QP_* bit of its name
 * @state: the new state
 * @cur_state: what the caller takes the state to be
 * @access_flags: what the peer may do; a mask of IB_ACCESS_REMOTE_*
 * @qkey: of a datagram QP
 * @rq_psn: the first sequence number that it expects
 * @sq_psn: the first that it sends
 * @dest_qpn: the peer's QP
 * @pkey_index: 0
 * @port: from 1
 * @path_mtu: an &enum ib_mtu
 * @path_mig_state: %IB_MIG_MIGRATED
 * @max_rd_atomic: how many reads and atomics it may have outstanding
 * @max_dest_rd_atomic: how many of the peer's it serves at once
 * @min_rnr_timer: the code for how long a peer is to wait if it finds no receive request
 * @timeout: it waits 4.096 us times 2 to this power for an acknowledgment
 * @retry_cnt: how often it then sends again
 * @rnr_retry: how often it does so for a peer that has no receive request; 7 is for ever
 * @rate_limit: of a raw QP, in kb/s; 0 for none
 * @ah: with %IB_QP_AV, the peer, whose next hop ib_qp_modify() then waits for
 * @av: or else the peer's address vector, if the caller has resolved it already
 */
struct ib_qp_attr {
	enum ib_qp_state state;
	enum ib_qp_state cur_state;
	u32 access_flags;
	u32 qkey;
	u32 rq_psn;
	u32 sq_psn;
	u32 dest_qpn;
	u16 pkey_index;
	u8 port;
	u8 path_mtu;
	u8 path_mig_state;
	u8 max_rd_atomic;
	u8 max_dest_rd_atomic;
	u8 min_rnr_timer;
	u8 timeout;
	u8 retry_cnt;
	u8 rnr_retry;
	u32 rate_limit;
	struct ib_ah_attr ah;
	const struct ib_av *av;
};

/**
 * struct ib_qp - a queue pair
 * @object: the common part
 * @type: its transport
 * @number: the card's number for it; see ib_qp_number()
 * @flags: of &enum ib_uverbs_qp_create_flags
 * @cap: the sizes of its queues
 * @pd: NULL for an XRC target
 * @xrcd: for an XRC target alone
 * @send_cq: NULL for an XRC or DC target, and with @ind_table
 * @recv_cq: NULL for both XRC types, for a DC initiator, and with @ind_table
 * @srq: may be NULL
 * @ind_table: may be NULL
 * @driver: from the request
 * @lock: serialises changes, and protects what follows
 * @state: the last that we saw; the card may have met an error since
 * @port: 0 until one is set
 * @pkey_index: its partition
 * @sgid: the GID that a connected QP sends from
 */
struct ib_qp {
	struct ib_object object;
	enum ib_qp_type type;
	u32 number;
	u32 flags;
	struct ib_qp_cap cap;
	struct ib_pd *pd;
	struct ib_xrcd *xrcd;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_ind_table *ind_table;
	const void *driver;

	struct mutex lock; /* see above */
	enum ib_qp_state state;
	u32 port;
	u16 pkey_index;
	const struct ib_gid *sgid;

	/* private: */
	struct hlist_head mcasts; /* under @lock */
	struct ib_qp_queues *queues; /* NULL for a process's QP */
};

/* A datagram QP's attachment to a multicast group. It is the QP's child. */
struct ib_mcast {
	struct ib_object object;
	struct ib_qp *qp;
	struct in6_addr gid;

	/* private: */
	struct hlist_node link;
};

/* Processes find the domain by @file, which is empty if it is private. */
struct ib_xrcd {
	struct ib_object object;
	struct path file;

	/* private: */
	struct hlist_node link;
};

static inline bool ib_qp_is_for_mads(const struct ib_qp *qp)
{
	return qp->type == IB_QPT_SMI || qp->type == IB_QPT_GSI;
}

/* The number by which peers and users know a QP */
static inline u32 ib_qp_number(const struct ib_qp *qp)
{
	if (ib_qp_is_for_mads(qp))
		return qp->type == IB_QPT_GSI ? IB_QP1 : 0;
	return qp->number;
}

static inline bool ib_qp_type_is_dc(enum ib_qp_type type)
{
	return type == IB_QPT_DCI || type == IB_QPT_DCT;
}

static inline bool ib_qp_is_datagram(const struct ib_qp *qp)
{
	return qp->type == IB_QPT_UD || ib_qp_is_for_mads(qp);
}

/**
 * ib_qp_cq_entries() - the room that a kernel QP needs in a CQ that serves both its queues
 * @cap: the sizes of its queues
 *
 * When a QP fails, every request completes, signalled or not. An SRQ needs its own room.
 *
 * Return: the number of entries.
 */
static inline u32 ib_qp_cq_entries(const struct ib_qp_cap *cap)
{
	return cap->max_send_wr + cap->max_recv_wr + 2 * IB_DRAIN_WRS;
}

struct ib_qp *ib_qp_create(const struct ib_caller *caller, const struct ib_qp_init_attr *attr);
int ib_qp_modify(const struct ib_caller *caller, struct ib_qp *qp, const struct ib_qp_attr *attr,
		 u32 mask);
int ib_qp_query(struct ib_qp *qp, struct ib_qp_attr *attr);
int ib_qp_peek(struct ib_qp *qp, struct ib_qp_attr *attr);
void ib_qp_drain(struct ib_qp *qp);

/* Both need the QP's lock, and so does destroying an attachment while the QP is in use. */
struct ib_mcast *ib_mcast_find(struct ib_qp *qp, const struct in6_addr *gid);
struct ib_mcast *ib_mcast_create(const struct ib_caller *caller, struct ib_qp *qp,
				 const struct in6_addr *gid);

/* Each of these gives a reference, for ib_object_put(). So does creating an XRC target. */
struct ib_xrcd *ib_xrcd_open(const struct ib_caller *caller, const struct path *file, u32 oflags);
struct ib_qp *ib_xrcd_open_qp(struct ib_xrcd *xrcd, u32 number);

#endif
