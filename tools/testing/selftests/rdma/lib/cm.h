/* SPDX-License-Identifier: GPL-2.0 */
/* The connection manager, through librdmacm, between the two ends of the first cable. */
#ifndef SELFTESTS_CM_H
#define SELFTESTS_CM_H

#include <rdma/rdma_cma.h>

#include "harness.h"

/* The addresses of eth0 and eth2 */
#define CLIENT "203.0.113.1"
#define SERVER "203.0.113.3"
#define PORT 7471

#define REJ_STALE_CONN 10

extern struct rdma_event_channel *client_events, *server_events;
extern char private_data[256];

void run_with_cm_channels(void (*body)(void));
/* The same, once both ends of the cable have their addresses */
void run_cm_test(void (*body)(void));

#define CM_TEST(name)                     \
	static void name##_body(void);    \
	TEST(name)                        \
	{                                 \
		run_cm_test(name##_body); \
	}                                 \
	static void name##_body(void)

struct sockaddr *address(const char *host, int port);
struct rdma_cm_id *new_id(struct rdma_event_channel *channel);
/* Returns 0 or the errno. */
int set_option(struct rdma_cm_id *id, int name, int value, size_t size);

/* The event's private data lasts in private_data[] until the next. */
struct rdma_cm_event expect_cm_event(struct rdma_event_channel *channel, int type, int status);

struct rdma_cm_id *listen_on(const char *host, int backlog);
/* Resolve the address and the route. These return @id. */
struct rdma_cm_id *resolve(struct rdma_cm_id *id, const char *from, const char *to, int port);
struct rdma_cm_id *resolve_server(struct rdma_cm_id *id);

/* @text is the private data. An id without a librdmacm QP gets a new QP number each time. */
struct rdma_conn_param *param_with(const char *text);
struct rdma_cm_id *send_req(const char *text);
struct rdma_cm_id *next_req(void);
/* Take the REQ that @client has sent through to an established connection. */
struct rdma_cm_id *accept_from(struct rdma_cm_id *client, struct rdma_conn_param *param);
void connect_pair(struct rdma_cm_id **client, struct rdma_cm_id **server);

void add_qp(struct rdma_cm_id *id);
struct ibv_qp_attr qp_of(struct rdma_cm_id *id);

/* A file of mlx5_@pf's "mad" directory */
long mad_counter(int pf, const char *name);

/* Frames are dropped from start_losing() until stop_losing() has seen one go. */
long start_losing(void);
void stop_losing(long dropped);

#endif
