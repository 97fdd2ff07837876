/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Subnet administration (SA): asking an InfiniBand port's subnet manager for paths, and for
 * membership of multicast groups. The caller is attached to the device as a client.
 */
#ifndef _RDMA_IB_SA_CLIENT_H
#define _RDMA_IB_SA_CLIENT_H

#include <linux/in6.h>
#include <linux/workqueue.h>
#include <rdma/ib_device.h>

/* An MTU, a rate and a packet's life time each have a selector in their top two bits. */
#define IB_SA_VALUE GENMASK(5, 0)
#define IB_SA_EXACTLY 0x80

#define IB_PATH_FLOW_LABEL GENMASK(27, 8)
#define IB_PATH_HOP_LIMIT GENMASK(7, 0)
#define IB_PATH_REVERSIBLE BIT(7)
#define IB_PATH_SL GENMASK(3, 0)

/* The attribute PathRecord. A field with several names holds them all. */
struct ib_path_record {
	__be64 service_id;
	struct in6_addr dgid;
	struct in6_addr sgid;
	__be16 dlid;
	__be16 slid;
	__be32 flow_label_hop_limit;
	u8 traffic_class;
	u8 reversible_num_paths;
	__be16 pkey;
	__be16 qos_class_sl;
	u8 mtu;
	u8 rate;
	u8 packet_life_time;
	u8 preference;
	u8 reserved[6];
};

#define IB_MCMEMBER_SL GENMASK(31, 28)
#define IB_MCMEMBER_FLOW_LABEL GENMASK(27, 8)
#define IB_MCMEMBER_HOP_LIMIT GENMASK(7, 0)
#define IB_MCMEMBER_JOIN_STATE GENMASK(3, 0)
#define IB_JOIN_FULL_MEMBER BIT(0)
#define IB_JOIN_SEND_ONLY_FULL_MEMBER BIT(3)

/* The attribute MCMemberRecord */
struct ib_mcmember_record {
	struct in6_addr mgid;
	struct in6_addr port_gid;
	__be32 qkey;
	__be16 mlid;
	u8 mtu;
	u8 traffic_class;
	__be16 pkey;
	u8 rate;
	u8 packet_life_time;
	__be32 sl_flow_label_hop_limit;
	u8 scope_join_state;
	u8 reserved[3];
};

/**
 * struct ib_path_query - the search for a path
 * @record: Its service ID, GIDs, P_Key and traffic class say what is wanted. It is then the answer.
 * @done: Called once for each start, in a worker. Its status is 0, -ETIMEDOUT if no SM has
 *	answered, or -EHOSTUNREACH if the SM has no such path.
 */
struct ib_path_query {
	struct ib_path_record record;
	void (*done)(struct ib_path_query *query, int status);

	/* private: */
	struct work_struct work;
	struct ib_sa *sa;
	unsigned long deadline;
	bool is_cancelled;
};

void ib_path_query_init(struct ib_path_query *query);
void ib_path_query_start(struct ib_path_query *query, struct ib_device *ibdev,
			 unsigned long timeout);
void ib_path_query_cancel(struct ib_path_query *query);

/**
 * struct ib_sa_member - one user's share in a port's membership of a multicast group
 * @record: Its GIDs, keys, join state, service level and traffic class say what is wanted. An
 *	MGID of zeros asks for a new group. Once the port has joined, this is the SM's answer.
 * @changed: Called in a worker, under a mutex: with 0 when the port has joined, and with an error
 *	if it cannot. -ENETRESET may follow 0, if a new SM does not give the group back as it was.
 */
struct ib_sa_member {
	struct ib_mcmember_record record;
	void (*changed)(struct ib_sa_member *member, int status);

	/* private: */
	struct list_head link;
	struct ib_sa *sa;
	struct ib_sa_group *group;
	bool has_joined;
};

int ib_sa_join(struct ib_device *ibdev, struct ib_sa_member *member, gfp_t gfp);
void ib_sa_leave(struct ib_sa_member *member);

#endif
