/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Work requests and their completions: the data path of kernel clients.
 *
 * Nothing here sleeps or allocates memory, and all of it works in any context. Each request
 * names a function that is called with its completion. That happens once for each receive
 * request, for each send request that is signalled, and for any that fails. After the card has
 * been fenced, the core completes all requests itself, with %IB_WC_WR_FLUSH_ERR.
 */
#ifndef _RDMA_IB_WR_H
#define _RDMA_IB_WR_H

#include <rdma/ib_qp.h>

struct ib_mr;
struct ib_wc;
struct scatterlist;

/* Each datagram's buffer starts with room for its network header. */
#define IB_GRH_SIZE 40

enum ib_wr_opcode {
	IB_WR_SEND,
	IB_WR_SEND_WITH_IMM,
	IB_WR_SEND_WITH_INV,
	IB_WR_RDMA_WRITE,
	IB_WR_RDMA_WRITE_WITH_IMM,
	IB_WR_RDMA_READ,
	IB_WR_REG_MR,
	IB_WR_LOCAL_INV,
	IB_WR_NOP,
	IB_WR_DRIVER,
	/* These appear only in completions. */
	IB_WR_RECV,
	IB_WR_RECV_RDMA_WITH_IMM,
};

/* Of a send request */
#define IB_SEND_FENCE BIT(0) /* wait for earlier RDMA reads */
#define IB_SEND_SIGNALED BIT(1)
#define IB_SEND_SOLICITED BIT(2)

/* The numbers are those of libibverbs. */
enum ib_wc_status {
	IB_WC_SUCCESS = 0,
	IB_WC_LOC_LEN_ERR = 1,
	IB_WC_LOC_QP_OP_ERR = 2,
	IB_WC_LOC_PROT_ERR = 4,
	IB_WC_WR_FLUSH_ERR = 5,
	IB_WC_MW_BIND_ERR = 6,
	IB_WC_BAD_RESP_ERR = 7,
	IB_WC_LOC_ACCESS_ERR = 8,
	IB_WC_REM_INV_REQ_ERR = 9,
	IB_WC_REM_ACCESS_ERR = 10,
	IB_WC_REM_OP_ERR = 11,
	IB_WC_RETRY_EXC_ERR = 12,
	IB_WC_RNR_RETRY_EXC_ERR = 13,
	IB_WC_REM_ABORT_ERR = 16,
	IB_WC_GENERAL_ERR = 21,
};

/* Of a completion */
#define IB_WC_WITH_IMM BIT(0)
#define IB_WC_WITH_INV BIT(1)

/* The kind of header that a datagram came with */
enum ib_network {
	IB_NETWORK_ROCE_V1,
	IB_NETWORK_IPV6,
	IB_NETWORK_IPV4, /* which lies at the end of the room for it */
};

typedef void ib_done_fn(const struct ib_wc *wc);

/**
 * struct ib_sge - a buffer
 * @addr: its DMA address for &ib_device.dma_device, or its address in a memory region
 * @length: in bytes
 * @lkey: the PD's &ib_pd.local_dma_lkey, or that region's key
 */
struct ib_sge {
	u64 addr;
	u32 length;
	u32 lkey;
};

/**
 * struct ib_send_wr - a send request; the caller needs it, and its list, only while posting
 * @opcode: what to do
 * @flags: a mask of IB_SEND_*
 * @done: called with its completion; may be NULL
 * @data: for @done
 * @sges: the buffers to send from, or to read into
 * @num_sge: how many
 * @imm: the immediate data
 * @invalidate_rkey: for %IB_WR_SEND_WITH_INV the peer's key, and for %IB_WR_LOCAL_INV our own
 * @remote: for RDMA reads and writes, the peer's memory
 * @remote.addr: its address
 * @remote.rkey: its key
 * @ud: on a datagram QP, the destination
 * @ud.av: its port
 * @ud.qpn: its QP
 * @ud.qkey: that QP's key
 * @reg: for %IB_WR_REG_MR
 * @reg.mr: a region that is mapped and not registered; it gets its present key
 * @reg.access: a mask of IB_ACCESS_*
 * @driver: for %IB_WR_DRIVER
 */
struct ib_send_wr {
	enum ib_wr_opcode opcode;
	u32 flags;
	ib_done_fn *done;
	void *data;
	const struct ib_sge *sges;
	u32 num_sge;
	union {
		__be32 imm;
		u32 invalidate_rkey;
	};
	union {
		struct {
			u64 addr;
			u32 rkey;
		} remote;
		struct {
			const struct ib_av *av;
			u32 qpn;
			u32 qkey;
		} ud;
		struct {
			struct ib_mr *mr;
			u32 access;
		} reg;
		const void *driver;
	};
};

/**
 * struct ib_recv_wr - a receive request
 * @done: called with its completion; may be NULL
 * @data: for @done
 * @sges: the buffers to fill
 * @num_sge: how many
 */
struct ib_recv_wr {
	ib_done_fn *done;
	void *data;
	const struct ib_sge *sges;
	u32 num_sge;
};

/**
 * struct ib_wc - a work completion; after a failure, nothing from @byte_len on is valid
 * @done: the request's
 * @data: likewise
 * @qp: the QP that carried it out
 * @status: how it went
 * @opcode: what it was
 * @vendor_err: the card's own code for a failure
 * @byte_len: The length of what was received, or that of a send request. For %IB_WR_RECV
 *	it is never more than the request's buffers hold.
 * @flags: a mask of IB_WC_WITH_*
 * @imm: with %IB_WC_WITH_IMM
 * @invalidated_rkey: with %IB_WC_WITH_INV, the key of ours that the peer has invalidated
 * @src_qp: for a datagram, its sender's QP
 * @vlan: its VLAN, or %IB_NO_VLAN
 * @sl: its service level or priority
 * @network: on RoCE, its &enum ib_network
 * @has_grh: on InfiniBand, it came with a GRH
 * @dlid_path_bits: which of the port's LIDs it was sent to
 * @slid: its sender's LID
 * @pkey: on QP 1, its P_Key
 */
struct ib_wc {
	ib_done_fn *done;
	void *data;
	struct ib_qp *qp;
	enum ib_wc_status status;
	enum ib_wr_opcode opcode;
	u32 vendor_err;
	u32 byte_len;
	u32 flags;
	union {
		__be32 imm;
		u32 invalidated_rkey;
	};
	u32 src_qp;
	u16 vlan;
	u8 sl;
	u8 network;
	bool has_grh;
	u8 dlid_path_bits;
	u16 slid;
	u16 pkey;

	/* private: how the driver names the request; see ib_verbs_ops.poll_cq */
	u32 qp_number;
	u16 index;
};

/**
 * struct ib_rw - an RDMA read or write between a scatter list and the peer's memory
 * @opcode: %IB_WR_RDMA_READ or %IB_WR_RDMA_WRITE
 * @flags: a mask of IB_SEND_*
 * @done: called once, with the completion of the last part; may be NULL
 * @data: for @done
 * @sgl: mapped for &ib_device.dma_device
 * @nents: the number of mapped entries
 * @offset: the bytes to skip at its start
 * @length: the bytes to move
 * @remote_addr: where they lie in the peer's memory
 * @rkey: its key
 */
struct ib_rw {
	enum ib_wr_opcode opcode;
	u32 flags;
	ib_done_fn *done;
	void *data;
	struct scatterlist *sgl;
	u32 nents;
	u32 offset;
	u32 length;
	u64 remote_addr;
	u32 rkey;
};

/* Send requests that are posted together, with one doorbell, or not at all */
struct ib_wr_batch {
	/* private: */
	struct ib_qp *qp;
	unsigned long irq_flags;
	u32 head;
	u16 index;
	int err;
};

void ib_wr_start(struct ib_wr_batch *batch, struct ib_qp *qp);
void ib_wr_add(struct ib_wr_batch *batch, const struct ib_send_wr *wr);
void ib_wr_add_rw(struct ib_wr_batch *batch, const struct ib_rw *rw);
int __must_check ib_wr_complete(struct ib_wr_batch *batch);

/**
 * ib_wr_abort() - have a batch fail
 * @batch: from ib_wr_start()
 * @err: what ib_wr_complete(), which must still follow, is to return
 */
static inline void ib_wr_abort(struct ib_wr_batch *batch, int err)
{
	batch->err = batch->err ?: err;
}

u32 ib_rw_count_wrs(const struct ib_qp *qp, u32 nents);

int __must_check ib_qp_post_send(struct ib_qp *qp, const struct ib_send_wr *wr);
int __must_check ib_qp_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr);
int __must_check ib_srq_post_recv(struct ib_srq *srq, const struct ib_recv_wr *wr);

#endif
