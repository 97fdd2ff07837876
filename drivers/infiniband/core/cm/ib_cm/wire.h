/* SPDX-License-Identifier: GPL-2.0 */
/* The messages of communication management, from chapter 12 of the InfiniBand specification. */
#ifndef _IB_CM_WIRE_H
#define _IB_CM_WIRE_H

#include <linux/bitfield.h>
#include <rdma/ib_cm_id.h>

#define CM_CLASS_VERSION 2

/* The attribute ID of the MAD */
enum cm_message {
	CM_NO_MESSAGE,
	CM_REQ = 0x10,
	CM_MRA,
	CM_REJ,
	CM_REP,
	CM_RTU,
	CM_DREQ,
	CM_DREP,
	CM_SIDR_REQ,
	CM_SIDR_REP,
};

/* The message that an MRA or a REJ answers, in the top two bits of a byte */
enum cm_subject {
	CM_ABOUT_REQ = 0x00,
	CM_ABOUT_REP = 0x40,
	CM_ABOUT_OTHER = 0x80,
};

/* A time stands in the top five bits of its byte, and a QP's number or a PSN in the top 24. */
#define CM_TIME GENMASK(7, 3)
#define CM_24_BITS GENMASK(31, 8)
#define CM_LOW_3_BITS GENMASK(2, 0)
#define CM_HIGH_4_BITS GENMASK(7, 4)
#define CM_FLOW_LABEL GENMASK(31, 12)
#define CM_FLOW_CONTROL BIT(0)
#define CM_RATE GENMASK(5, 0)
#define CM_SUBNET_LOCAL BIT(3) /* beside the SL */

struct cm_req_path {
	__be16 local_lid;
	__be16 remote_lid;
	struct in6_addr local_gid;
	struct in6_addr remote_gid;
	__be32 flow_label_rate;
	u8 traffic_class;
	u8 hop_limit;
	u8 sl;
	u8 ack_timeout;
} __packed;

#define CM_REQ_TRANSPORT GENMASK(2, 1)
#define CM_TRANSPORT_RC 0
#define CM_TRANSPORT_UC 1
#define CM_TRANSPORT_EXTENDED 3
#define CM_EXTENDED_XRC 1
#define CM_REQ_SRQ BIT(3)

/* A field with several names holds them all, the most significant first. */
struct cm_req {
	__be64 service_id;
	__be64 ca_guid;
	__be32 reserved;
	__be32 qkey;
	__be32 qpn_responder_resources;
	__be32 eecn_initiator_depth;
	u8 remote_eecn[3];
	u8 remote_timeout_transport_flow_control;
	__be32 psn_local_timeout_retry_count;
	__be16 pkey;
	u8 mtu_rnr_retry_count;
	u8 max_retries_srq_extended;
	struct cm_req_path primary;
	struct cm_req_path alternate;
	u8 private_data[IB_CM_REQ_PRIVATE];
} __packed;

#define CM_REP_FAILOVER_UNSUPPORTED BIT(1)
#define CM_REP_RNR_RETRY_COUNT GENMASK(7, 5)
#define CM_REP_SRQ BIT(4)

/* The last bytes of @qpn, @eecn and @psn hold the vendor's ID. An XRC target is in @eecn. */
struct cm_rep {
	__be32 qkey;
	__be32 qpn;
	__be32 eecn;
	__be32 psn;
	u8 responder_resources;
	u8 initiator_depth;
	u8 ack_delay_failover_flow_control;
	u8 rnr_retry_count_srq;
	__be64 ca_guid;
	u8 private_data[IB_CM_REP_PRIVATE];
} __packed;

struct cm_mra {
	u8 subject;
	u8 service_timeout;
} __packed;

struct cm_rej {
	u8 subject;
	u8 info_length; /* in the top seven bits */
	__be16 reason;
	__be64 ca_guid;
	u8 more_info[64];
	u8 private_data[IB_CM_REJ_PRIVATE];
} __packed;

struct cm_dreq {
	__be32 remote_qpn;
} __packed;

struct cm_sidr_req {
	__be64 service_id;
	u8 private_data[IB_CM_SIDR_REQ_PRIVATE];
} __packed;

struct cm_sidr_rep {
	__be32 qpn;
	__be64 service_id;
	__be32 qkey;
	u8 info[72];
	u8 private_data[IB_CM_SIDR_REP_PRIVATE];
} __packed;

/*
 * "Local" is the sender's side. Both SIDR messages have the requester's ID in @local_id.
 * The three messages that have no @remote_id use its place for something else.
 */
struct cm_mad {
	struct ib_mad_header header;
	__be32 local_id;
	union {
		__be32 remote_id;
		__be32 req_vendor_id;
		__be16 sidr_req_pkey;
		u8 sidr_rep_status;
	};
	union {
		struct cm_req req;
		struct cm_mra mra;
		struct cm_rej rej;
		struct cm_rep rep;
		struct cm_dreq dreq;
		struct cm_sidr_req sidr_req;
		struct cm_sidr_rep sidr_rep;
	};
} __packed;

static_assert(sizeof(struct cm_mad) == IB_MAD_SIZE);
static_assert(sizeof(struct cm_req) == sizeof(struct cm_rep));
static_assert(sizeof(struct cm_rej) == sizeof(struct cm_rep));
static_assert(sizeof(struct cm_sidr_req) == sizeof(struct cm_rep));
static_assert(sizeof(struct cm_sidr_rep) == sizeof(struct cm_rep));

static inline enum cm_message cm_message_of(const struct cm_mad *mad)
{
	return be16_to_cpu(mad->header.attr_id);
}

#endif
