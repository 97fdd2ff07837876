// SPDX-License-Identifier: GPL-2.0
/* From a pulled cable of a bond to its speed event, and to traffic on the other member. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "../../samples/rdma/port-speed.h"
#include "bench.h"

#define QPS 2 /* drivers give them to the members in turn */
#define PULLS 6
#define LOG_TIMEOUT 12 /* 17 ms, the model's shortest */
#define SETTLE_US 300000

struct bond {
	struct endpoint near;
	struct ibv_qp *qps[QPS];
	struct ibv_mr *local, *remote;
	FILE *control;
};

/* Starting mlx5simctl would take as long as what is measured. */
static void set_cable(const struct bond *bond, int port, const char *state)
{
	char reply[64];

	dprintf(fileno(bond->control), "link 0.%d %s\n", port, state);
	made(fgets(reply, sizeof(reply), bond->control));
}

static bool take_speed_event(struct ibv_context *ctx)
{
	struct ibv_async_event event;
	bool found = false;

	while (!ibv_get_async_event(ctx, &event)) {
		found |= event.event_type == EVENT_DEVICE_SPEED_CHANGE;
		ibv_ack_async_event(&event);
	}
	return found;
}

/* 0 if the modules cannot say */
static uint64_t speed_of(const struct bond *bond)
{
	uint64_t speed = 0;

	query_port_speed(bond->near.ctx, 1, &speed);
	return speed;
}

static void post_writes(const struct bond *bond)
{
	struct ibv_send_wr *refused, request = {
		.sg_list = &(struct ibv_sge){ (uintptr_t)bond->local->addr, 64, bond->local->lkey },
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { (uintptr_t)bond->remote->addr, bond->remote->rkey },
	};

	for (int i = 0; i < QPS; i++)
		must(ibv_post_send(bond->qps[i], &request, &refused));
}

/*
 * Linux 6.12's modules have neither the event nor the query, so the wait for them has a limit.
 * Later ones raise the event before the query has the new speed.
 */
static void pull(const struct bond *bond, int port)
{
	uint64_t old_speed = speed_of(bond);
	double start = seconds_now();
	int outstanding = QPS;
	struct ibv_wc done;

	set_cable(bond, port, "down");
	post_writes(bond);
	while (outstanding || seconds_now() < start + SETTLE_US / 1e6) {
		if (take_speed_event(bond->near.ctx))
			report_value("speed_event", (seconds_now() - start) * 1e6);
		if (old_speed && speed_of(bond) != old_speed) {
			report_value("new_speed", (seconds_now() - start) * 1e6);
			old_speed = 0;
		}
		if (ibv_poll_cq(bond->near.cq, 1, &done) <= 0) {
			usleep(200);
			continue;
		}
		if (done.status)
			errx(EXIT_FAILURE, "a write failed: %s", ibv_wc_status_str(done.status));
		if (!--outstanding)
			report_value("failover", (seconds_now() - start) * 1e6);
	}
	set_cable(bond, port, "up");
	usleep(SETTLE_US);
	take_speed_event(bond->near.ctx);
}

void bench_failover(char **args)
{
	struct endpoint far = endpoint_open(args[1], 4 * KIB);
	struct bond bond = {
		.near = endpoint_open(args[0], 4 * KIB),
		.remote = made(ibv_reg_mr(far.pd, far.memory, far.size, ALL_ACCESS)),
		.control = made(fopen("/dev/virtio-ports/mlx5sim.control", "r+e")),
	};

	bond.local = made(ibv_reg_mr(bond.near.pd, bond.near.memory, bond.near.size, ALL_ACCESS));
	bond.near.log_timeout = LOG_TIMEOUT;
	must(fcntl(bond.near.ctx->async_fd, F_SETFL, O_NONBLOCK));
	for (int i = 0; i < QPS; i++) {
		struct ibv_qp *peer = qp_create(&far, 1);

		bond.qps[i] = qp_create(&bond.near, 1);
		qp_connect(bond.qps[i], &bond.near, &far, peer->qp_num);
		qp_connect(peer, &far, &bond.near, bond.qps[i]->qp_num);
	}
	for (int i = 0; i < PULLS; i++)
		pull(&bond, i % 2);
}
