/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Management datagrams (MADs), and the agents that answer them for a card or for the switch.
 * Those of subnet management are called SMPs. One with a directed route names the port by which
 * it leaves each node, and so needs no LIDs.
 */
#ifndef MLX5SIM_IB_MAD_H
#define MLX5SIM_IB_MAD_H

#include "../fabric/port.h"
#include "../transport/packet.h"

#define MAD_SIZE 256
#define GSI_QKEY 0x80010000

/* Byte offsets */
enum {
	MAD_BASE_VERSION = 0,
	MAD_CLASS = 1,
	MAD_CLASS_VERSION = 2,
	MAD_METHOD = 3,
	SMP_HOP_POINTER = 6,
	SMP_HOP_COUNT = 7,
	MAD_DATA = 64, /* in both classes that have an agent */
	SMP_INITIAL_PATH = 128,
	SMP_RETURN_PATH = 192,
};

#define SMP_IS_RETURNING ((struct bits){ 32, 1 })
#define MAD_STATUS ((struct bits){ 33, 15 })
#define MAD_TID ((struct bits){ 64, 64 })
#define MAD_ATTRIBUTE ((struct bits){ 128, 16 })
#define MAD_MODIFIER ((struct bits){ 160, 32 })
#define SMP_M_KEY ((struct bits){ 192, 64 })
#define SMP_DR_SLID ((struct bits){ 256, 16 })
#define SMP_DR_DLID ((struct bits){ 272, 16 })

#define MAX_HOPS 63

enum mad_class {
	CLASS_LID_ROUTED = 0x01,
	CLASS_PERFORMANCE = 0x04,
	CLASS_DIRECTED = 0x81,
};

enum mad_method {
	METHOD_GET = 0x01,
	METHOD_SET = 0x02,
	METHOD_TRAP = 0x05,
	METHOD_TRAP_REPRESS = 0x07,
	METHOD_GET_RESPONSE = 0x81,
};

enum mad_status {
	MAD_OK = 0,
	MAD_BAD_VERSION = 0x04,
	MAD_BAD_ATTRIBUTE = 0x0c, /* or not with this method */
	MAD_BAD_VALUE = 0x1c,
};

enum smp_attribute {
	ATTR_NOTICE = 0x02,
	ATTR_NODE_DESCRIPTION = 0x10,
	ATTR_NODE_INFO = 0x11,
	ATTR_SWITCH_INFO = 0x12,
	ATTR_GUID_INFO = 0x14,
	ATTR_PORT_INFO = 0x15,
	ATTR_PKEY_TABLE = 0x16,
	ATTR_SL_TO_VL = 0x17,
	ATTR_VL_ARBITRATION = 0x18,
	ATTR_LINEAR_TABLE = 0x19,
	ATTR_MULTICAST_TABLE = 0x1b,
	ATTR_SM_INFO = 0x20,
	ATTR_MLNX_EXTENDED_PORT_INFO = 0xff90,
};

enum performance_attribute {
	ATTR_CLASS_PORT_INFO = 0x01,
	ATTR_PORT_COUNTERS = 0x12,
	ATTR_PORT_COUNTERS_EXTENDED = 0x1d,
};

enum node_type {
	NODE_ADAPTER = 1,
	NODE_SWITCH,
};

struct node_port {
	struct ib_port *ib;
	struct port *cable; /* the card's end of it; the switch's port 0 has none */
	struct port_counters *errors;
	struct traffic (*traffic)[CASTS]; /* by direction */
};

struct mad_request;

/* A PF or the switch, as its agents see it */
struct node {
	enum node_type type;
	u8 num_ports;
	u16 device_id;
	u64 system_guid;
	const u8 *description;
	struct node_port *ports; /* by number. Port 0 has the LID, and is an adapter's port 1. */
	enum mad_status (*other_attribute)(struct mad_request *req); /* may be NULL */
};

/* An agent turns @mad into the response. */
struct mad_request {
	const struct node *node;
	u8 arrival; /* the port that it came in by */
	u8 *mad;
	bool ignores_m_key;

	bool reregister; /* set by the agent: the SM wants the port's clients to register again */
};

static inline bool mad_is_smp(const u8 *mad)
{
	return mad[MAD_CLASS] == CLASS_LID_ROUTED || mad[MAD_CLASS] == CLASS_DIRECTED;
}

static inline bool mad_is_set(const struct mad_request *req)
{
	return req->mad[MAD_METHOD] == METHOD_SET;
}

/* Whether the packet is a whole MAD, of a class that belongs on its QP */
bool packet_is_mad(const struct roce_packet *pkt);
struct roce_packet mad_packet(const u8 *mad, u32 dest_qp, u16 pkey);

/* Whether it is a request for one of the two agents. SMInfo is for the SM itself. */
bool mad_is_for_agent(const u8 *mad);
/* Returns false if the request is to go unanswered. */
bool mad_answer(struct mad_request *req);

/* A trap, which starts with @details_len bytes of @details, for the SM of the node's port 0 */
void mad_make_trap(u8 mad[MAD_SIZE], const struct node *node, u16 number, const u8 *details,
		   size_t details_len);

/* sma.c and pma.c */
enum mad_status sma_answer(struct mad_request *req);
enum mad_status pma_answer(struct mad_request *req);

#endif
