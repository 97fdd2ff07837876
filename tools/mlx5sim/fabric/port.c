// SPDX-License-Identifier: GPL-2.0
/*
 * An Ethernet port that its driver disables keeps the line up for its partner, as a card
 * does in its default configuration. A change of speed takes no link down.
 *
 * An InfiniBand link is up only while both ends take part, and trains again for any change.
 */
#include <errno.h>

#include "../core/card.h"
#include "../core/function.h"
#include "../core/sim.h"
#include "cable.h"
#include "port.h"
#include "transmit.h"
#include "wire.h"

#define DEFAULT_MTU 1522
#define RETRAIN_NS NSEC_PER_MSEC

/* Of two modes with one speed, a card prefers the later. */
static const struct link_mode link_modes[] = {
	{ 1, 1, BIT(1), BIT(1) },   { 10, 10, BIT(4), BIT(12) }, { 25, 25, BIT(6), BIT(27) },
	{ 40, 10, BIT(5), BIT(6) }, { 50, 25, BIT(7), BIT(30) }, { 100, 25, BIT(9), BIT(20) },
	{ 200, 50, BIT(12) },	    { 200, 100, BIT(13) },	 { 400, 50, BIT(15) },
	{ 400, 100, BIT(16) },
};

/* SDR, DDR, QDR, FDR, EDR, HDR and NDR */
static const struct link_mode ib_link_modes[] = {
	{ 10, 3, BIT(0) },   { 20, 5, BIT(1) },	  { 40, 10, BIT(2) },	{ 56, 14, BIT(4) },
	{ 100, 25, BIT(5) }, { 200, 50, BIT(6) }, { 400, 100, BIT(7) },
};

static const struct link_mode *modes_of(const struct port *port)
{
	return port->is_ib ? ib_link_modes : link_modes;
}

static size_t count_modes(const struct port *port)
{
	return port->is_ib ? ARRAY_SIZE(ib_link_modes) : ARRAY_SIZE(link_modes);
}

static bool has_mode(const struct port *port, const struct link_mode *mode)
{
	const struct profile *profile = port->fn->sim->profile;

	return mode->gbps <= profile->most_gbps && mode->lane_gbps <= profile->lane_gbps;
}

/* Tell the driver if the link came or went, or stays up at a new speed. */
static void port_update_end(struct port *port, bool new_speed)
{
	bool partner = !port->peer || !port->peer->fn->card->dead;
	bool up = port->plugged && port->admin_up && partner && port->fec;

	if (up == port->up && !(up && new_speed))
		return;
	port->up = up;
	if (!up)
		port->counters.now.link_downs++;
	port->ops->link_changed(port);
}

static u8 forced_fec(const struct port *port, const struct link_mode *mode)
{
	enum fec_class class = mode->gbps == 25 ? FEC_25G : mode->gbps == 50 ? FEC_50G : FEC_100G;

	if (!port || mode->lane_gbps > 25)
		return 0;
	return port->settings.fec[mode->lane_gbps < 25 ? FEC_10G_40G : class];
}

static u8 agree_on_fec(const struct port *port, const struct link_mode *mode)
{
	u8 ours = forced_fec(port, mode), theirs = forced_fec(port->peer, mode);

	if (ours || theirs)
		return ours && theirs ? ours & theirs : ours | theirs;
	if (mode->lane_gbps < 25)
		return FEC_NONE;
	return mode->lane_gbps == 25 ? FEC_RS_528 : FEC_RS_544;
}

static void negotiate(struct port *port)
{
	u32 barred = port->settings.barred | (port->peer ? port->peer->settings.barred : 0);

	port->fec = 0;
	for (ptrdiff_t i = port->best_mode - link_modes; i >= 0; i--) {
		if (!has_mode(port, &link_modes[i]) || link_modes[i].proto & barred)
			continue;
		port->mode = &link_modes[i];
		port->fec = agree_on_fec(port, port->mode);
		return;
	}
}

/* NULL unless the other end is ready for a link */
static const struct ib_port *ib_partner(const struct port *port)
{
	if (port->far_end)
		return port->far_end->ib;
	return port->peer && port->peer->admin_up ? &port->peer->ib : NULL;
}

/* Choose the best speed and width that both ends allow. Returns false if there is none. */
static bool train(struct port *port)
{
	const struct ib_port *own = &port->ib, *other = ib_partner(port);
	ptrdiff_t mode = port->best_mode - ib_link_modes;
	u8 width = port->best_width;
	u32 speeds, widths;

	if (!port->plugged || !port->admin_up || !other ||
	    PORT_INFO(own, PHYSICAL_STATE) == IB_DISABLED ||
	    PORT_INFO(other, PHYSICAL_STATE) == IB_DISABLED)
		return false;
	speeds = ib_port_enabled_speeds(own) & ib_port_enabled_speeds(other);
	widths = PORT_INFO(own, WIDTH_ENABLED) & PORT_INFO(other, WIDTH_ENABLED);
	while (mode >= 0 && !(ib_link_modes[mode].proto & speeds))
		mode--;
	while (width && !(ib_width_of(width) & widths))
		width /= 2;
	if (mode < 0 || !width)
		return false;
	port->mode = &ib_link_modes[mode];
	port->width = width;
	return true;
}

static void set_ib_link(struct port *port, bool up)
{
	u32 speed = up ? port->mode->proto : 0;

	if (up == port->up)
		return;
	port->up = up;
	port->counters.now.link_downs += !up;
	ib_port_set_link(&port->ib, speed, port->width);
	port->ops->link_changed(port);
	if (port->far_end) {
		ib_port_set_link(port->far_end->ib, speed, port->width);
		port->far_end->link_changed(port->far_end);
	}
}

static void share_cable(const struct port *port)
{
	port->peer->plugged = port->plugged;
	port->peer->best_mode = port->best_mode;
	port->peer->mode = port->mode;
	port->peer->best_width = port->best_width;
	port->peer->width = port->width;
	port->peer->fec = port->fec;
}

void port_retrain(struct port *port)
{
	bool up;

	timer_stop(&port->retraining);
	set_ib_link(port, false);
	if (port->peer)
		set_ib_link(port->peer, false);
	up = train(port);
	set_ib_link(port, up);
	if (port->peer) {
		share_cable(port);
		set_ib_link(port->peer, up);
	}
}

static void retrain_now(struct timer *timer)
{
	port_retrain(container_of(timer, struct port, retraining));
}

void port_retrain_soon(struct port *port)
{
	timer_start(&port->retraining, RETRAIN_NS, retrain_now);
}

static void port_update(struct port *port)
{
	const struct link_mode *old = port->mode;

	if (port->is_ib) {
		port_retrain(port);
		return;
	}
	negotiate(port);
	port_update_end(port, port->mode != old);
	if (!port->peer)
		return;
	share_cable(port);
	port_update_end(port->peer, port->mode != old);
}

void port_init(struct port *port, const struct port_ops *ops)
{
	port->ops = ops;
	tx_queue_init(&port->tx);
	port->lanes[RX].port = port;
	port->lanes[TX].port = port;
	port->plugged = true;
	port->is_ib = sim_has(port->fn->sim, ON_INFINIBAND);
	port->mode = modes_of(port);
	port->best_width = FULL_WIDTH;
	port->width = FULL_WIDTH;
	port_renegotiate(port, port->fn->sim->profile->gbps);
}

void port_connect(struct port *a, struct port *b)
{
	a->peer = b;
	b->peer = a;
}

void port_connect_far_end(struct port *port, struct far_end *end)
{
	if (port->peer)
		port->peer->peer = NULL;
	port->peer = NULL;
	port->far_end = end;
}

bool port_attach_cable(struct port *port, const char *end)
{
	if (port->cable) {
		errno = EBUSY;
		return false;
	}
	port->cable = cable_open(end, port, wire_arrive);
	if (!port->cable)
		return false;
	port_connect_far_end(port, NULL);
	return true;
}

void port_detach_cable(struct port *port)
{
	if (port->cable)
		cable_close(port->cable);
	port->cable = NULL;
}

void port_reset(struct port *port)
{
	tx_queue_flush(&port->tx);
	for (int dir = 0; dir < DIRECTIONS; dir++) {
		timer_stop(&port->lanes[dir].timer);
		impair_flush(&port->lanes[dir]);
	}
	port->mtu = port->is_ib ? PORT_MAX_MTU : DEFAULT_MTU;
	qos_reset(&port->qos);
	port->qos.follows_vl = port->is_ib;
	port->pause = (struct pause){ .global = { true, true } };
	buffers_reset(port);
	port->wanted = (struct link_settings){};
	port->settings = port->wanted;
	port_set_admin(port, !port->is_ib);
	if (port->is_ib)
		ib_port_reset(&port->ib, port_supported_protos(port, true, 0));
}

void port_plug(struct port *port, bool plugged)
{
	if (plugged == port->plugged)
		return;
	port->plugged = plugged;
	port_update(port);
}

void port_set_admin(struct port *port, bool up)
{
	if (up && !port->admin_up)
		port->settings = port->wanted;
	port->admin_up = up;
	port_update(port);
}

bool port_renegotiate(struct port *port, u64 gbps)
{
	const struct link_mode *modes = modes_of(port);

	for (size_t i = count_modes(port); i--;) {
		if (modes[i].gbps != gbps || !has_mode(port, &modes[i]))
			continue;
		if (port->best_mode != &modes[i]) {
			port->best_mode = &modes[i];
			port_update(port);
		}
		return true;
	}
	return false;
}

void port_limit_width(struct port *port, u8 lanes)
{
	if (lanes == port->best_width)
		return;
	port->best_width = lanes;
	port_retrain(port);
}

u32 port_supported_protos(const struct port *port, bool extended, u32 barred)
{
	const struct link_mode *modes = modes_of(port);
	u32 protos = 0;

	for (size_t i = 0; i < count_modes(port); i++)
		if (has_mode(port, &modes[i]) && !(modes[i].proto & barred))
			protos |= extended ? modes[i].proto : modes[i].legacy_proto;
	return protos;
}

bool port_advertise(struct port *port, bool extended, u32 protos)
{
	if (!(protos & port_supported_protos(port, extended, 0)))
		return false;
	port->wanted.barred = 0;
	for (size_t i = 0; i < ARRAY_SIZE(link_modes); i++)
		if (!(protos & (extended ? link_modes[i].proto : link_modes[i].legacy_proto)))
			port->wanted.barred |= link_modes[i].proto;
	return true;
}
