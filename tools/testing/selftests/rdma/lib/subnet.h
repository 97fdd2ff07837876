/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two cards on the InfiniBand switch. OpenSM runs on mlx5_0. Each test starts with all ports
 * active, and with only the default partition.
 */
#ifndef SELFTESTS_SUBNET_H
#define SELFTESTS_SUBNET_H

#include <infiniband/ib.h>
#include <sys/socket.h>

#include "endpoint.h"
#include "umad.h"

#define SM_DIR "/run/opensm/mlx5_0/"
#define PARTITION 0x8123

#define CLASS_DIRECTED_SMP 0x81
#define CLASS_SA 3
#define PERMISSIVE_LID 0xffff
#define SMP_DATA 64
#define SMP_INITIAL_PATH 128
#define ATTR_NODE_INFO 0x11
#define ATTR_SM_INFO 0x20

#define RMPP_DATA 1
#define RMPP_ACK 2
#define RMPP_ACTIVE 1
#define RMPP_FIRST 2
#define RMPP_LAST 4

extern const struct fixture subnet;
#define SUBNET_TEST(name) TEST_WITH(subnet, name)

void await_active(struct ibv_context *ctx);
uint64_t guid_of(struct ibv_context *ctx);

/* Endpoints that name each other by LID, with a QP that is yet to be connected */
struct endpoint endpoint_by_lid(const char *device, enum ibv_qp_type type);
/* Have OpenSM make all ports full members of PARTITION. Returns its index on @ctx's port. */
int add_partition(struct ibv_context *ctx);
int await_partition(struct ibv_context *ctx);

/* Of AF_IB. @port is in the port space of @ps. */
struct sockaddr *gid_address(const union ibv_gid *gid, int ps, int port);
struct sockaddr *port_address(struct ibv_context *ctx, int ps, int port);

/* An agent of VENDOR_CLASS for which the kernel speaks RMPP */
void add_rmpp_agent(int fd, uint64_t methods);
/* An agent on QP 0 */
void add_smp_agent(int fd, uint64_t methods);
/* A Get that goes to the switch, and then out of its port @switch_port */
struct packet directed_request(int attribute, int switch_port);

#endif
