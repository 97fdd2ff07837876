/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Ethernet path. A send queue (SQ) sends through a transport interface
 * (TIS). Flow tables steer a received frame to transport interfaces (TIR), each
 * of which picks a receive queue (RQ), perhaps by hash from a table (RQT).
 */
#ifndef MLX5SIM_ETH_ETH_H
#define MLX5SIM_ETH_ETH_H

#include "../fw/command.h"
#include "packet.h"

#define LOG_MAX_LSO 18
#define RSS_KEY_SIZE 40

struct rq;
struct tir;

struct hash {
	u32 value;
	u8 type; /* as a CQE gives it */
};

struct rss {
	u8 function;
	u8 ip_version;
	u8 protocol;
	u8 fields;
	bool symmetric;
	u8 key[RSS_KEY_SIZE];
};

/* A frame on its way to the receive queues. */
struct arrival {
	struct packet packet;
	u32 flow_tag;
	struct hash hash;
	const struct object *source_domain; /* the transport domain that it loops back from */
};

/* rss.c */
int rss_from_context(struct command *cmd, struct rss *rss, const u8 *tir_context);
struct hash rss_hash(const struct rss *rss, const struct packet *packet);

/* steer.c. These give a frame that is not RDMA to the flow tables. @source is a vport. */
void ethernet_receive(struct function *fn, u16 source, const u8 *frame, size_t len);
void ethernet_loop_back(struct function *fn, const struct object *domain, const u8 *frame,
			size_t len);

/* Sniffers get a copy of every frame that passes a port. */
void ethernet_sniff(struct function *fn, enum direction way, const u8 *frame, size_t len);

/* tir.c. Returns false if the TIR blocks the frame. */
bool tir_receive(const struct tir *tir, struct arrival *arrival);

/* rq.c */
void rq_receive(struct rq *rq, const struct arrival *arrival);

/* sq.c. A stalled queue does no work, as a fault. */
void sq_stall_all(struct function *fn, bool stalled);

#endif
