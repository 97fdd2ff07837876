/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The messages of InfiniBand's communication management, with the header that
 * its annex A11 puts in front of a request's private data for IP addressing.
 */
#ifndef _IB_CM_WIRE_H
#define _IB_CM_WIRE_H

#include <linux/bitfield.h>
#include <rdma/ib_datagram.h>

#define MAD_BASE_VERSION 1
#define MAD_CLASS_CM 7
#define MAD_CLASS_VERSION 2
#define MAD_METHOD_SEND 3

enum cm_message_type {
	CM_REQUEST = 0x10,
	CM_RECEIPT, /* asks for patience */
	CM_REJECT,
	CM_REPLY,
	CM_READY,
	CM_DISCONNECT,
	CM_DISCONNECTED,
	CM_LOOKUP,
	CM_LOOKUP_REPLY,
};

enum cm_reject_reason {
	CM_REJECT_TIMEOUT = 4,
	CM_REJECT_UNKNOWN_ID = 6,
	CM_REJECT_NO_SERVICE = 8,
	CM_REJECT_TRANSPORT = 9,
	CM_REJECT_MTU = 26,
	CM_REJECT_BY_USER = 28,
	CM_REJECT_VENDOR_OPTION = 35,
};

enum cm_lookup_status {
	CM_LOOKUP_FOUND,
	CM_LOOKUP_NO_SERVICE,
	CM_LOOKUP_REJECTED,
};

/* The message that a receipt or a rejection answers, in the top two bits of a byte */
enum cm_subject {
	CM_ABOUT_REQUEST = 0x00,
	CM_ABOUT_REPLY = 0x40,
	CM_ABOUT_OTHER = 0x80,
};

/* An IPv4 address has twelve zeros before it. */
struct cm_ip_header {
	u8 version;
	u8 ip_version; /* in the upper half */
	__be16 source_port;
	struct in6_addr source;
	struct in6_addr dest;
} __packed;

struct cm_path {
	__be16 lids[2];
	struct in6_addr source;
	struct in6_addr dest;
	__be32 flow_rate;
	u8 traffic_class;
	u8 hop_limit;
	u8 priority;
	u8 ack_timeout;
} __packed;

/* Times are logarithms of a number of 4.096 us, and stand in the top five bits of a byte. */
#define CM_TIME GENMASK(7, 3)
#define CM_24_BITS GENMASK(31, 8)
#define CM_FLOW_LABEL GENMASK(31, 12)
#define CM_LOW_3_BITS GENMASK(2, 0)

#define CM_REQUEST_TRANSPORT GENMASK(2, 1)
#define CM_TRANSPORT_RC 0
#define CM_TRANSPORT_UC 1
#define CM_TRANSPORT_EXTENDED 3
#define CM_EXTENDED_XRC 1
#define CM_REQUEST_SRQ BIT(3)
#define CM_FLOW_CONTROL BIT(0)

struct cm_request {
	__be64 service;
	__be64 guid;
	__be32 reserved;
	__be32 qkey;
	__be32 qp_responder; /* a QP's number, and in the last byte a count */
	__be32 initiator;
	u8 reserved_context[3];
	u8 their_time_transport;
	__be32 psn_own_time_retries;
	__be16 pkey;
	u8 mtu_rnr_retries;
	u8 resends_srq_extended;
	struct cm_path path;
	struct cm_path alternate;
	struct cm_ip_header ip;
	u8 private[56];
} __packed;

#define CM_REPLY_RNR_RETRIES GENMASK(7, 5)
#define CM_REPLY_SRQ BIT(4)

/* The last bytes of three words hold a vendor's id. */
struct cm_reply {
	__be32 qkey;
	__be32 qp;
	__be32 xrc_qp;
	__be32 psn;
	u8 responder;
	u8 initiator;
	u8 delay_flow_control;
	u8 rnr_retries_srq;
	__be64 guid;
	u8 private[196];
} __packed;

struct cm_receipt {
	u8 subject;
	u8 time;
} __packed;

struct cm_reject {
	u8 subject;
	u8 info_length; /* in the top seven bits */
	__be16 reason;
	__be64 guid;
	u8 more_info[64];
	u8 private[148];
} __packed;

struct cm_lookup {
	__be64 service;
	struct cm_ip_header ip;
	u8 private[180];
} __packed;

struct cm_lookup_reply {
	__be32 qp;
	__be64 service;
	__be32 qkey;
	u8 info[72];
	u8 private[136];
} __packed;

/*
 * @receiver is the receiver's number for the connection. In a request it holds a
 * vendor's id, in a lookup the partition key, and in the reply to that a status.
 */
struct cm_message {
	u8 base_version;
	u8 class;
	u8 class_version;
	u8 method;
	__be32 status;
	__be64 transaction;
	__be16 type;
	__be16 reserved;
	__be32 vendor_options;
	__be32 sender;
	__be32 receiver;
	union {
		struct cm_request request;
		struct cm_receipt receipt;
		struct cm_reject reject;
		struct cm_reply reply;
		__be32 disconnect_qp;
		struct cm_lookup lookup;
		struct cm_lookup_reply lookup_reply;
	};
} __packed;

static_assert(sizeof(struct cm_message) == IB_MAD_SIZE);
static_assert(sizeof(struct cm_request) == sizeof(struct cm_reply));
static_assert(sizeof(struct cm_reject) == sizeof(struct cm_reply));
static_assert(sizeof(struct cm_lookup) == sizeof(struct cm_lookup_reply));

#endif
