// SPDX-License-Identifier: GPL-2.0
/*
 * delay-drop-recv: receive a burst with a single buffer, and lose none of it.
 *
 *	cc -o delay-drop-recv delay-drop-recv.c -libverbs
 *
 * It takes the TCP segments that tso-send makes, up to the one with FIN. While
 * the buffer is in use, the card keeps the next segments waiting. With --drop
 * it does not. This needs CAP_NET_RAW, and for delay drop CAP_SYS_RAWIO.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TCP_PORT 7471
#define RSS_KEY_SIZE 40

/* As tso-send makes them: without tags or options. */
static struct {
	struct ether_header eth;
	struct iphdr ip;
	struct tcphdr tcp;
	char payload[10000];
} __attribute__((packed)) frame;

static void check(int error, const char *what)
{
	if (!error)
		return;
	fprintf(stderr, "delay-drop-recv: %s: %s\n", what, strerror(error));
	exit(EXIT_FAILURE);
}

static void *made(void *object, const char *what)
{
	check(object ? 0 : errno ?: EINVAL, what);
	return object;
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **device = made(ibv_get_device_list(NULL), "cannot list the devices");

	while (*device && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	check(*device ? 0 : ENODEV, "cannot find the device");
	return made(ibv_open_device(*device), "cannot open the device");
}

static struct ibv_wq *create_wq(struct ibv_pd *pd, struct ibv_cq *cq, bool delay_drop)
{
	struct ibv_wq_init_attr init = {
		.wq_type = IBV_WQT_RQ,
		.max_wr = 1,
		.max_sge = 1,
		.pd = pd,
		.cq = cq,
		.comp_mask = IBV_WQ_INIT_ATTR_FLAGS,
		.create_flags = delay_drop ? IBV_WQ_FLAGS_DELAY_DROP : 0,
	};
	struct ibv_wq_attr ready = { .attr_mask = IBV_WQ_ATTR_STATE, .wq_state = IBV_WQS_RDY };
	struct ibv_wq *wq = made(ibv_create_wq(pd->context, &init), "cannot make a work queue");

	check(ibv_modify_wq(wq, &ready), "cannot start the work queue");
	return wq;
}

/* Frames reach a work queue only through an RSS QP, even if there is nothing to spread. */
static struct ibv_qp *create_qp(struct ibv_wq *wq)
{
	struct ibv_rwq_ind_table_init_attr table = { .ind_tbl = &wq };
	uint8_t key[RSS_KEY_SIZE] = {};
	struct ibv_qp_init_attr_ex init = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE |
			     IBV_QP_INIT_ATTR_RX_HASH,
		.pd = wq->pd,
		.rwq_ind_tbl = made(ibv_create_rwq_ind_table(wq->context, &table),
				    "cannot make an indirection table"),
		.rx_hash_conf = { IBV_RX_HASH_FUNC_TOEPLITZ, sizeof(key), key },
	};

	return made(ibv_create_qp_ex(wq->context, &init), "cannot make an RSS QP");
}

static void steer_to(struct ibv_qp *qp)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_ipv4 ip;
		struct ibv_flow_spec_tcp_udp tcp;
	} rule = {
		{ .size = sizeof(rule), .num_of_specs = 2, .port = 1 },
		{ IBV_FLOW_SPEC_IPV4, sizeof(rule.ip) },
		{ IBV_FLOW_SPEC_TCP, sizeof(rule.tcp), { htons(TCP_PORT) }, { UINT16_MAX } },
	};

	made(ibv_create_flow(qp, &rule.attr), "cannot make a flow rule");
}

static void post_buffer(struct ibv_wq *wq, const struct ibv_mr *mr)
{
	struct ibv_sge sge = { (uintptr_t)&frame, sizeof(frame), mr->lkey };
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };

	check(ibv_post_wq_recv(wq, &wr, &bad), "cannot post the buffer");
}

static void await_frame(struct ibv_cq *cq)
{
	struct ibv_wc wc;
	void *context;
	int count;

	while (!(count = ibv_poll_cq(cq, 1, &wc))) {
		/* A frame may have come just before the CQ was armed. */
		check(ibv_req_notify_cq(cq, 0), "cannot arm the CQ");
		count = ibv_poll_cq(cq, 1, &wc);
		if (count)
			break;
		check(ibv_get_cq_event(cq->channel, &cq, &context) ? errno : 0, "cannot wait");
		ibv_ack_cq_events(cq, 1);
	}
	check(count < 0 || wc.status ? EIO : 0, "cannot receive");
}

static void receive_stream(struct ibv_wq *wq, const struct ibv_mr *mr)
{
	unsigned int segments = 0, bytes = 0, next = 0;

	for (;; post_buffer(wq, mr)) {
		unsigned int size;

		await_frame(wq->cq);
		size = ntohs(frame.ip.tot_len) - sizeof(frame.ip) - sizeof(frame.tcp);
		if (ntohl(frame.tcp.seq) != next)
			printf("expected byte %u, got byte %u\n", next, ntohl(frame.tcp.seq));
		next = ntohl(frame.tcp.seq) + size;
		bytes += size;
		segments++;
		if (frame.tcp.fin)
			break;
	}
	printf("received %u of %u bytes in %u segments\n", bytes, next, segments);
}

int main(int argc, char **argv)
{
	bool drop = argc == 3 && !strcmp(argv[1], "--drop");
	struct ibv_comp_channel *channel;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_wq *wq;
	struct ibv_mr *mr;

	if (argc != 2 + drop || *argv[argc - 1] == '-') {
		fputs("usage: delay-drop-recv [--drop] DEVICE\n", stderr);
		return EXIT_FAILURE;
	}
	context = open_device(argv[argc - 1]);
	pd = made(ibv_alloc_pd(context), "cannot make a PD");
	channel = made(ibv_create_comp_channel(context), "cannot make a completion channel");
	cq = made(ibv_create_cq(context, 1, NULL, channel, 0), "cannot make a CQ");
	mr = made(ibv_reg_mr(pd, &frame, sizeof(frame), IBV_ACCESS_LOCAL_WRITE),
		  "cannot register the buffer");
	wq = create_wq(pd, cq, !drop);
	post_buffer(wq, mr);
	steer_to(create_qp(wq));

	setvbuf(stdout, NULL, _IOLBF, 0);
	puts("ready");
	receive_stream(wq, mr);
	return EXIT_SUCCESS;
}
