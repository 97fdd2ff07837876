// SPDX-License-Identifier: GPL-2.0
/*
 * tso-send: hand the card large TCP packets, for it to cut into segments.
 *
 *	cc -o tso-send tso-send.c -libverbs
 *
 * The packets belong to no connection. They go to port 7471 of a made-up host,
 * where delay-drop-recv can pick them up. This needs CAP_NET_RAW.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TCP_PORT 7471
#define PACKETS 3
#define PAYLOAD_SIZE 60000
#define DEFAULT_MSS 1460

struct headers {
	struct ether_header eth;
	struct iphdr ip;
	struct tcphdr tcp;
} __attribute__((packed));

static char payload[PAYLOAD_SIZE];

static void check(int error, const char *what)
{
	if (!error)
		return;
	fprintf(stderr, "tso-send: %s: %s\n", what, strerror(error));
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

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr_ex init = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = PACKETS, .max_send_sge = 1 },
		.sq_sig_all = 1,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_MAX_TSO_HEADER,
		.pd = pd,
		.max_tso_header = sizeof(struct headers),
	};
	struct ibv_qp *qp = made(ibv_create_qp_ex(pd->context, &init), "cannot make a raw QP");
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };

	check(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT), "cannot move the QP to INIT");
	attr.qp_state = IBV_QPS_RTR;
	check(ibv_modify_qp(qp, &attr, IBV_QP_STATE), "cannot move the QP to RTR");
	attr.qp_state = IBV_QPS_RTS;
	check(ibv_modify_qp(qp, &attr, IBV_QP_STATE), "cannot move the QP to RTS");
	return qp;
}

/* The card fills in each segment's lengths and checksums. */
static void post_packet(struct ibv_qp *qp, const struct ibv_mr *mr, int number, uint16_t mss)
{
	struct headers headers = {
		.eth = { { 2, 0, 0, 0, 0, 2 }, { 2, 0, 0, 0, 0, 1 }, htons(ETHERTYPE_IP) },
		.ip = { .version = 4,
			.ihl = 5,
			.ttl = 1,
			.protocol = IPPROTO_TCP,
			.saddr = htonl(0xcb007101),
			.daddr = htonl(0xcb007102) },
		.tcp = { .source = htons(TCP_PORT),
			 .dest = htons(TCP_PORT),
			 .doff = 5,
			 .ack = 1,
			 .seq = htonl(number * PAYLOAD_SIZE),
			 .fin = number == PACKETS - 1 },
	};
	struct ibv_sge sge = { (uintptr_t)payload, sizeof(payload), mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_TSO,
		.send_flags = IBV_SEND_IP_CSUM,
		.sg_list = &sge,
		.num_sge = 1,
		.tso = { &headers, sizeof(headers), mss },
	};

	check(ibv_post_send(qp, &wr, &bad), "cannot post the packet");
}

static void await_completion(struct ibv_cq *cq)
{
	struct ibv_wc wc;
	int count;

	do
		count = ibv_poll_cq(cq, 1, &wc);
	while (!count);
	check(count < 0 ? EIO : 0, "cannot poll");
	if (wc.status) {
		fprintf(stderr, "tso-send: the card says: %s\n", ibv_wc_status_str(wc.status));
		exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	char *end = "";
	long mss = argc == 3 ? strtol(argv[2], &end, 10) : DEFAULT_MSS;
	struct ibv_device_attr_ex device;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;

	if (argc < 2 || argc > 3 || *argv[1] == '-') {
		fputs("usage: tso-send DEVICE [MSS]\n", stderr);
		return EXIT_FAILURE;
	}
	if (*end || mss < 1 || mss > UINT16_MAX) {
		fprintf(stderr,
			"tso-send: the MSS is a number of bytes from 1 to 65535, not '%s'\n",
			argv[2]);
		return EXIT_FAILURE;
	}
	context = open_device(argv[1]);
	check(ibv_query_device_ex(context, NULL, &device), "cannot query the device");
	check(device.tso_caps.max_tso < PAYLOAD_SIZE ? EOPNOTSUPP : 0, "the device lacks TSO");

	pd = made(ibv_alloc_pd(context), "cannot make a PD");
	cq = made(ibv_create_cq(context, PACKETS, NULL, NULL, 0), "cannot make a CQ");
	mr = made(ibv_reg_mr(pd, payload, sizeof(payload), 0), "cannot register the payload");
	qp = create_qp(pd, cq);

	for (int number = 0; number < PACKETS; number++)
		post_packet(qp, mr, number, mss);
	for (int number = 0; number < PACKETS; number++)
		await_completion(cq);
	printf("sent %d bytes in %d requests\n", PACKETS * PAYLOAD_SIZE, PACKETS);
	return EXIT_SUCCESS;
}
