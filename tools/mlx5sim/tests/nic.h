/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of the Ethernet path: frames, queues and flow rules, as a driver makes them. */
#ifndef MLX5SIM_TESTS_NIC_H
#define MLX5SIM_TESTS_NIC_H

#include "../eth/packet.h"
#include "rig.h"

#define NIC_LOG_RING 6
#define NIC_RING BIT(NIC_LOG_RING)
#define NIC_BUFFER_SIZE 12288UL
#define NIC_MAC 0x020000000001ULL
#define NIC_SOURCE_MAC 0x0200000000feULL

#define SEND_L3_CHECKSUM 0x40
#define SEND_L4_CHECKSUM 0x80

/* What is left 0 gets a default: NIC_MAC, IPv4, and the addresses of RSS's test vectors. */
struct frame_shape {
	u64 destination;
	struct vlan_tag tags[MAX_VLAN_TAGS];
	bool ipv6;
	u8 extension_units; /* IPv4 options of 4 bytes, or a destination header of 8 */
	u8 protocol; /* TCP by default */
	u8 tcp_option_words;
	u8 tcp_flags;
	u16 port; /* the destination's */
	u16 id;
	u32 sequence;
	size_t payload;
};

/* It has good checksums, worked out apart from the model's code. */
struct test_frame {
	u8 *bytes; /* in guest memory */
	size_t len;
	size_t network;
	size_t transport;
	size_t header_len;
};

struct test_frame make_frame(struct frame_shape shape);
u16 plain_sum(u32 sum, const u8 *bytes, size_t len);

struct nic_sq {
	struct driver *drv;
	struct rig_queue cq;
	u32 tis;
	u32 id;
	u16 produced;
	u8 *ring;
	u8 *doorbell_record;
};

struct send_options {
	size_t inline_header;
	unsigned int pieces; /* of the rest; 1 by default */
	bool inline_data;
	bool is_lso;
	bool unsignalled;
	bool bad_key;
	u8 checksums;
	u16 mss;
	struct vlan_tag insert;
};

void nic_create_sq(struct nic_sq *sq, struct driver *drv, u8 affinity, bool strict);
int nic_move_sq(const struct nic_sq *sq, u8 from, u8 to);

/* Posting returns the WQE and rings no doorbell. Sending rings, and lets the frames arrive. */
u8 *nic_post(struct nic_sq *sq, struct test_frame frame, struct send_options options);
void nic_ring(const struct nic_sq *sq);
void nic_send(struct nic_sq *sq, struct test_frame frame, struct send_options options);

/* Send without offloads, and take the completion. */
void nic_send_plain(struct nic_sq *sq, struct test_frame frame);

/* The syndrome of the next completion, which must be there. */
u8 nic_syndrome(struct rig_queue *cq);

struct rq_options {
	u8 log_size; /* NIC_LOG_RING by default */
	bool empty;
	bool strip_vlan;
	bool scatter_fcs;
	bool delay_drop;
	bool compresses;
	bool strides; /* each buffer has 8 strides of 1 KiB */
};

/* Each WQE has two segments, the first of 32 bytes, and then a terminator. */
struct nic_rq {
	struct driver *drv;
	struct rig_queue cq;
	u32 id;
	u32 tir;
	u32 counters;
	u32 size;
	u16 produced;
	u8 *ring;
	u8 *buffers;
	u8 *doorbell_record;
};

void nic_create_rq(struct nic_rq *rq, struct driver *drv, struct rq_options options);
int nic_move_rq(const struct nic_rq *rq, u8 from, u8 to);
void nic_post_buffers(struct nic_rq *rq, u32 count);
u64 nic_out_of_buffer(const struct nic_rq *rq);

/* The bytes that the completion is for. */
const u8 *nic_received(const struct nic_rq *rq, const u8 *cqe);

/* The next completion must be for these bytes, padded as on the wire. Returns it. */
const u8 *nic_expect(struct nic_rq *rq, const u8 *bytes, size_t len);
unsigned int nic_drain(struct nic_rq *rq);

struct nic_table {
	struct function *fn;
	u8 type;
	u32 id;
};

/* A rule gets a group of its own. It drops what it matches unless it has a destination. */
struct nic_rule {
	u32 index;
	u8 mask[IFC_BYTES(fte_match_param)];
	u8 value[IFC_BYTES(fte_match_param)];
	u32 tirs[2];
	u32 table;
	u32 tag;
};

#define RULE_MATCH(rule, field, wanted) nic_match(rule, FIELD(fte_match_param, field), wanted)

void nic_match(struct nic_rule *rule, struct bits field, u64 wanted);
struct nic_table nic_create_table(struct function *fn, u8 type, u8 level, u32 miss);
u8 *nic_table_command(struct nic_table table, u16 opcode);
void nic_set_root(struct nic_table table);
int nic_add_rule(struct nic_table table, const struct nic_rule *rule);

/* Make a root table that sends every frame to the TIR. */
struct nic_table nic_catch_all(struct function *fn, u8 type, u32 tir);

void nic_set_mtu(struct function *fn, u16 mtu);

#endif
