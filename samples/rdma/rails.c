// SPDX-License-Identifier: GPL-2.0
/*
 * rails: send data over several rails at once, which may differ in speed and change it.
 *
 *	cc rails.c -o rails -lrdmacm -libverbs
 *
 * A rail is a connection to one of the receiver's addresses. The sender divides the data among
 * them by ibv_query_port_speed(), and divides what is left again at each DEVICE_SPEED_CHANGE.
 * So all rails finish together. With -e it divides evenly, and the slowest decides.
 *
 * The data is one buffer, written over and over. The receiver checks it at the end.
 */
#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "port-speed.h"

#define MAX_RAILS 4
#define CHUNK (1UL << 20)
#define BUFFER_CHUNKS 8
#define WORDS (BUFFER_CHUNKS * CHUNK / sizeof(uint64_t))
#define DEPTH 32 /* chunks that a rail has posted, and that no other can take over */

/* Where the receiver's buffer is, in the private data of its answer */
struct target {
	uint64_t address;
	uint32_t key;
} __attribute__((packed));

static struct rail {
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	struct target target;
	uint64_t speed; /* in 100 Mb/s */
	uint64_t share; /* chunks that it has yet to post */
	uint64_t posted;
	uint64_t done;
} rails[MAX_RAILS];

static int num_rails;
static uint64_t buffer[WORDS];
static const char *port = "7471";

static void must(bool succeeded, const char *what)
{
	if (!succeeded)
		err(EXIT_FAILURE, "cannot %s", what);
}

static uint64_t word_at(size_t index)
{
	return htole64((index + 1) * 0x9e3779b97f4a7c15ULL);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Without an @address, it is for listening. */
static struct rdma_cm_id *make_id(const char *address)
{
	struct rdma_addrinfo *info,
		hints = { .ai_port_space = RDMA_PS_TCP, .ai_flags = address ? 0 : RAI_PASSIVE };
	struct ibv_qp_init_attr qp = { .cap = { DEPTH, 1, 1, 1 }, .sq_sig_all = 1 };
	struct rdma_cm_id *id;

	if (rdma_getaddrinfo(address ?: "0.0.0.0", port, &hints, &info))
		errx(EXIT_FAILURE, "cannot look up port %s of %s", port, address ?: "this host");
	must(!rdma_create_ep(&id, info, NULL, &qp),
	     address ? "reach the receiver" : "take the port");
	rdma_freeaddrinfo(info);
	return id;
}

/* Each request says how many rails there are. An empty message on the first ends the transfer. */
static int receive(void)
{
	struct rdma_cm_id *listener = make_id(NULL);
	struct ibv_recv_wr end = {}, *bad;
	struct rdma_cm_event *event;
	int wanted = 1;
	struct ibv_wc wc;

	must(!rdma_listen(listener, MAX_RAILS), "listen");
	for (struct rail *rail = rails; num_rails < wanted && num_rails < MAX_RAILS;
	     rail++, num_rails++) {
		struct rdma_conn_param answer = { &rail->target, sizeof(rail->target) };

		must(!rdma_get_request(listener, &rail->id), "get a request");
		wanted = *(const uint8_t *)rail->id->event->param.conn.private_data;
		rail->mr = rdma_reg_write(rail->id, buffer, sizeof(buffer));
		must(rail->mr, "register memory");
		rail->target = (struct target){ htobe64((uintptr_t)buffer),
						htobe32(rail->mr->rkey) };
		must(!ibv_post_recv(rail->id->qp, &end, &bad) && !rdma_accept(rail->id, &answer),
		     "accept");
	}
	if (rdma_get_recv_comp(rails->id, &wc) <= 0 || wc.status)
		errx(EXIT_FAILURE, "the sender went away");
	for (size_t i = 0; i < WORDS; i++)
		if (buffer[i] != word_at(i))
			errx(EXIT_FAILURE, "byte %zu is wrong", i * sizeof(*buffer));
	puts("the data is right");
	/* If our last ACK is lost, the sender will ask for it again. */
	must(!rdma_get_cm_event(rails->id->channel, &event), "wait for the sender to leave");
	return EXIT_SUCCESS;
}

static void connect_rail(struct rail *rail, const char *address)
{
	uint8_t count = num_rails;
	struct rdma_conn_param request = { &count, sizeof(count), .retry_count = 7 };

	rail->id = make_id(address);
	rail->mr = rdma_reg_msgs(rail->id, buffer, sizeof(buffer));
	must(rail->mr, "register memory");
	must(!rdma_connect(rail->id, &request), "connect");
	memcpy(&rail->target, rail->id->event->param.conn.private_data, sizeof(rail->target));
	must(!fcntl(rail->id->verbs->async_fd, F_SETFL, O_NONBLOCK), "watch for events");
	must(!fcntl(rail->id->send_cq_channel->fd, F_SETFL, O_NONBLOCK), "watch for completions");
}

/* Returns their sum. */
static uint64_t query_speeds(void)
{
	uint64_t sum = 0;

	for (struct rail *rail = rails; rail < rails + num_rails; rail++) {
		errno = query_port_speed(rail->id->verbs, rail->id->port_num, &rail->speed);
		must(!errno, "query a port's speed");
		printf("%s%g", rail == rails ? "speeds: " : " + ", (double)rail->speed / 10);
		sum += rail->speed;
	}
	puts(" Gb/s");
	return sum;
}

/* Give out the @chunks that no rail has posted, so that all that is not done goes by speed. */
static void divide(uint64_t chunks, uint64_t sum, bool evenly)
{
	uint64_t undone = chunks;
	struct rail *fastest = rails;

	for (struct rail *rail = rails; rail < rails + num_rails; rail++)
		undone += rail->posted - rail->done;
	for (struct rail *rail = rails; rail < rails + num_rails; rail++) {
		uint64_t due = evenly || !sum ? undone / num_rails : undone * rail->speed / sum;
		uint64_t busy = rail->posted - rail->done;

		rail->share = due > busy ? due - busy : 0;
		rail->share = rail->share < chunks ? rail->share : chunks;
		chunks -= rail->share;
		fastest = rail->speed > fastest->speed ? rail : fastest;
	}
	fastest->share += chunks;
}

static void post_chunks(struct rail *rail, uint64_t *next)
{
	for (; rail->share && rail->posted - rail->done < DEPTH; rail->share--, rail->posted++) {
		size_t offset = (*next)++ % BUFFER_CHUNKS * CHUNK;

		must(!rdma_post_write(rail->id, NULL, (char *)buffer + offset, CHUNK, rail->mr, 0,
				      be64toh(rail->target.address) + offset,
				      be32toh(rail->target.key)),
		     "post a write");
	}
}

/* Returns how many there were. The next will wake poll(). */
static int take_completions(struct rail *rail)
{
	struct ibv_wc wc[DEPTH];
	struct ibv_cq *cq;
	void *context;
	int count;

	if (!ibv_get_cq_event(rail->id->send_cq_channel, &cq, &context))
		ibv_ack_cq_events(cq, 1);
	ibv_req_notify_cq(rail->id->send_cq, 0);
	count = ibv_poll_cq(rail->id->send_cq, DEPTH, wc);
	must(count >= 0, "poll");
	for (int i = 0; i < count; i++)
		if (wc[i].status)
			errx(EXIT_FAILURE, "rail %td failed: %s", rail - rails,
			     ibv_wc_status_str(wc[i].status));
	rail->done += count;
	return count;
}

/* Wait for a completion or an event. Returns true if a speed has changed. */
static bool await_news(void)
{
	struct pollfd fds[2 * MAX_RAILS], *fd = fds;
	struct ibv_async_event event;
	bool changed = false;

	for (struct rail *rail = rails; rail < rails + num_rails; rail++) {
		*fd++ = (struct pollfd){ rail->id->verbs->async_fd, POLLIN };
		*fd++ = (struct pollfd){ rail->id->send_cq_channel->fd, POLLIN };
	}
	poll(fds, fd - fds, -1);
	for (struct rail *rail = rails; rail < rails + num_rails; rail++) {
		while (fds[2 * (rail - rails)].revents &&
		       !ibv_get_async_event(rail->id->verbs, &event)) {
			changed |= (int)event.event_type == EVENT_DEVICE_SPEED_CHANGE;
			ibv_ack_async_event(&event);
		}
	}
	return changed;
}

static void send_all(uint64_t chunks, bool evenly)
{
	uint64_t sum = query_speeds(), next = 0, done = 0;
	double start = now(), since = start, possible = 0;
	double gigabits = (double)(chunks * CHUNK * 8) / 1e9;

	divide(chunks, sum, evenly);
	for (struct rail *rail = rails; rail < rails + num_rails; rail++)
		ibv_req_notify_cq(rail->id->send_cq, 0);
	while (done < chunks) {
		for (struct rail *rail = rails; rail < rails + num_rails; rail++)
			post_chunks(rail, &next);
		if (await_news()) {
			possible += (now() - since) * (double)sum / 10;
			since = now();
			sum = query_speeds();
			if (!evenly)
				divide(chunks - next, sum, false);
		}
		for (struct rail *rail = rails; rail < rails + num_rails; rail++)
			done += take_completions(rail);
	}
	possible += (now() - since) * (double)sum / 10;
	for (struct rail *rail = rails; rail < rails + num_rails; rail++)
		printf("rail %td: %lu MiB\n", rail - rails, rail->done);
	printf("%.1f Gb/s, which is %.1f%% of the speeds' sum\n", gigabits / (now() - start),
	       100 * gigabits / possible);
}

static void send_end(struct rail *rail)
{
	struct ibv_send_wr end = { .opcode = IBV_WR_SEND }, *bad;

	must(!ibv_post_send(rail->id->qp, &end, &bad), "end the transfer");
	while (!take_completions(rail))
		await_news();
}

static void exit_with_usage(FILE *to, int status)
{
	fputs("usage: rails [-p PORT]                         receive\n"
	      "       rails [-p PORT] [-e] [-m MIB] ADDRESS...  send\n"
	      "Send MIB (1024, and at least 8) over a rail to each of up to 4 addresses, divided\n"
	      "by the rails' speeds, or with -e evenly.\n",
	      to);
	exit(status);
}

int main(int argc, char **argv)
{
	unsigned long chunks = 1024;
	bool evenly = false;
	char *end = "";
	int option;

	while ((option = getopt(argc, argv, "em:p:h")) != -1) {
		if (option == 'e')
			evenly = true;
		else if (option == 'm')
			chunks = strtoul(optarg, &end, 10);
		else if (option == 'p')
			port = optarg;
		else
			exit_with_usage(option == 'h' ? stdout : stderr, option != 'h');
	}
	if (argc - optind > MAX_RAILS || *end || chunks < BUFFER_CHUNKS || chunks > UINT32_MAX)
		exit_with_usage(stderr, EXIT_FAILURE);
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (optind == argc)
		return receive();

	for (size_t i = 0; i < WORDS; i++)
		buffer[i] = word_at(i);
	num_rails = argc - optind;
	for (struct rail *rail = rails; rail < rails + num_rails; rail++)
		connect_rail(rail, argv[optind + (rail - rails)]);
	send_all(chunks, evenly);
	send_end(rails);
	return EXIT_SUCCESS;
}
