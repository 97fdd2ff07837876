/* SPDX-License-Identifier: GPL-2.0 */
/* A port and the cable in it. */
#ifndef MLX5SIM_FABRIC_PORT_H
#define MLX5SIM_FABRIC_PORT_H

#include <sys/queue.h>

#include "../base/timer.h"
#include "../core/function.h"
#include "buffer.h"
#include "counters.h"
#include "frame.h"
#include "ib_port.h"
#include "impair.h"
#include "pause.h"
#include "qos.h"

struct cable;
struct port;

#define PORT_MAX_MTU 10000

/* The lanes for which a link mode gives its speed. Only InfiniBand runs on fewer. */
#define FULL_WIDTH 4

/* As PPLM has them */
enum fec {
	FEC_NONE = BIT(0),
	FEC_FIRECODE = BIT(1),
	FEC_RS_528 = BIT(2),
	FEC_RS_544 = BIT(7),
};

/* The link modes that share a setting of FEC. Faster lanes have none, and always use RS(544). */
enum fec_class {
	FEC_10G_40G,
	FEC_25G,
	FEC_50G,
	FEC_100G,
	FEC_CLASSES
};

struct link_settings {
	u32 barred; /* the link modes that the port does not advertise, as in link_mode.proto */
	bool autoneg_off;
	u8 fec[FEC_CLASSES]; /* 0 for any */
};

struct link_mode {
	unsigned int gbps;
	unsigned int lane_gbps; /* the card needs lanes as fast as this */
	u32 proto; /* its bit in PTYS's extended protocol masks, or in InfiniBand's */
	u32 legacy_proto; /* and in the older ones, if they have one for it */
};

/* A sender that waits for room. Its owner sets @wake. It must stop waiting before it is freed. */
struct port_waiter {
	TAILQ_ENTRY(port_waiter) link;
	struct port *port; /* NULL unless it waits */
	void (*wake)(struct port_waiter *waiter);
	struct shaper *function; /* these two are those of its last frame */
	u8 priority;
	u64 not_before; /* by its own rate */
};

STAILQ_HEAD(frames, tx_frame);

struct tx_queue {
	TAILQ_HEAD(, port_waiter) waiters;
	struct frames frames;
	struct frames paused[PRIORITIES]; /* taken from the head of @frames, and not in @bytes */
	size_t paused_bytes;
	struct timer timer;
	size_t bytes;
	u64 idle_at; /* when the line will have sent all that is queued */
};

/*
 * One direction of a cable. While its timer is pending, the reorder fault is holding a frame
 * back.
 */
struct lane {
	struct port *port;
	struct impaired_lane impaired;
	struct timer timer;
	size_t held_len;
	u8 held[PORT_MAX_MTU];
};

/*
 * A function on the same card. It is named by numbers, since it may be gone when the frame is
 * due.
 */
struct local_target {
	u8 pf;
	u16 id;
	struct frame_source source;
	bool rdma_only;
};

/* A port of the switch */
struct far_end {
	void (*receive)(struct far_end *end, const struct frame *frame, bool bad_fcs);

	/* For InfiniBand alone */
	struct ib_port *ib;
	void (*link_changed)(struct far_end *end);
};

/* The card behind a port */
struct port_ops {
	/* The link came or went, or stays up at a new speed. */
	void (*link_changed)(struct port *port);
	/* A good frame went out on the cable, or came in. */
	void (*transmitted)(struct port *port, const struct frame *frame);
	void (*received)(struct port *port, const struct frame *frame);
	/* For pause frames: the port's address, sending one, and looking at the senders again */
	u64 (*address)(const struct port *port);
	void (*send_control)(struct port *port, const u8 *frame);
	void (*resume)(struct port *port);
	/* On InfiniBand, the driver has given the node another description. */
	void (*description_changed)(struct port *port);
	/* Hand a frame to one of the card's functions. */
	void (*deliver)(struct port *port, struct local_target target, const struct frame *frame);
};

struct port {
	const struct port_ops *ops;
	struct function *fn; /* its PF */
	bool is_ib;

	/* The cable's state, which both of its ends share. */
	struct port *peer;
	struct cable *cable; /* in place of a peer */
	struct far_end *far_end; /* likewise */
	const struct link_mode *best_mode;
	const struct link_mode *mode; /* the best that both ends allow, or the last */
	u8 best_width;
	u8 width; /* likewise, in lanes */
	u8 fec; /* 0 if the ends agree on no mode or no FEC */
	bool plugged;

	/* What the driver set. */
	bool admin_up;
	struct link_settings wanted;
	struct link_settings settings; /* what was wanted when the port was last enabled */
	bool uplink_down; /* the uplink vport's admin state, which outlasts every reset */
	u16 mtu;

	/* What the driver was last told. */
	bool up;

	struct ib_port ib;
	struct timer retraining;
	struct qos qos;
	struct pause pause;
	struct buffers buffers;
	struct tx_queue tx;
	struct lane lanes[DIRECTIONS]; /* a peer sends on its own lane */
	struct port_counters counters;
	u64 rdma_bytes[DIRECTIONS]; /* that have crossed the cable */
	u64 undelivered; /* frames that the far end of @cable did not take */
};

/* RoCE has the default partition alone. */
static inline size_t port_num_pkeys(const struct port *port)
{
	return port->is_ib ? NUM_PKEYS : 1;
}

void port_init(struct port *port, const struct port_ops *ops);
void port_connect(struct port *a, struct port *b);
void port_connect_far_end(struct port *port, struct far_end *end);
/* Replace the peer with "tap:NAME" or "socket:PATH". Failure sets errno and changes nothing. */
bool port_attach_cable(struct port *port, const char *end);
void port_detach_cable(struct port *port);
void port_reset(struct port *port);
void port_plug(struct port *port, bool plugged);
void port_set_admin(struct port *port, bool up);

/* An InfiniBand link goes down, and comes up again as its two ends allow now. */
void port_retrain(struct port *port);
/* The same, once the answer to the SM that asked for it has left */
void port_retrain_soon(struct port *port);

/* Returns false if no link mode has that speed. */
bool port_renegotiate(struct port *port, u64 gbps);
void port_limit_width(struct port *port, u8 lanes);
/* In PTYS's extended masks, or in the older ones */
u32 port_supported_protos(const struct port *port, bool extended, u32 barred);
/* Returns false if the port has none of @protos. */
bool port_advertise(struct port *port, bool extended, u32 protos);

#endif
