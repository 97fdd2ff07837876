// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel client of RDMA: both ends of librdmacm's rping, so either may talk to that program.
 *
 *	echo 192.0.2.2 >/sys/module/rdma_ping/parameters/listen
 *	echo 192.0.2.2 >/sys/module/rdma_ping/parameters/connect
 *
 * In each round, the client registers a buffer and sends its key. The server reads the buffer
 * and says so. The client then clears the buffer and registers it anew, the server writes the
 * data back, and the client checks it. That is how storage protocols move their data too.
 *
 * Each connection has a task that does all the work in a straight line. The callbacks only note
 * what has happened, and wake it.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dma-mapping.h>
#include <linux/inet.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/scatterlist.h>
#include <linux/vmalloc.h>
#include <rdma/ib_cq.h>
#include <rdma/ib_mr.h>
#include <rdma/ib_wr.h>
#include <rdma/rdma_cm_id.h>

#define RPING_PORT "7174"
#define RESOLVE_TIMEOUT_MS 5000
#define MAX_SIZE SZ_64K
#define MAX_PAGES (MAX_SIZE / PAGE_SIZE)

static unsigned int size = 60000;
module_param(size, uint, 0644);
MODULE_PARM_DESC(size, "The bytes that a client moves in each round (default 60000)");

static unsigned int rounds = 10;
module_param(rounds, uint, 0644);
MODULE_PARM_DESC(rounds, "How many rounds a client makes (default 10)");

static char source[INET6_ADDRSTRLEN + IFNAMSIZ];
module_param_string(source, source, sizeof(source), 0644);
MODULE_PARM_DESC(source, "A client's own address (default: the routing table's choice)");

/* rping's only message. From the server it just means "go on". */
struct message {
	__be64 addr;
	__be32 rkey;
	__be32 size;
};

struct mailboxes {
	struct message out;
	struct message in;
};

struct connection {
	struct rdma_cm_id *id;
	struct work_struct work; /* the server's task */

	/* The callbacks set these. */
	unsigned long events; /* a bit for each &enum rdma_cm_event_type */
	int error;
	struct completion sent;
	struct completion received;

	/* All these are the device's, and are gone once @released is complete. */
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	struct ib_mr *mr;
	struct mailboxes *mail;
	dma_addr_t mail_dma;
	u8 *buffer;
	struct scatterlist sgl[MAX_PAGES];
	int nents;
	struct completion released;
};

/* With four buffers to a request, a transfer takes four requests, and a message follows it. */
static const struct ib_qp_cap cap = {
	.max_send_wr = MAX_PAGES / 4 + 1,
	.max_send_sge = 4,
	.max_recv_wr = 1,
	.max_recv_sge = 1,
};

static const struct ib_cm_param offer = { .responder_resources = 1,
					  .initiator_depth = 1,
					  .retry_count = 7 };

static DECLARE_WAIT_QUEUE_HEAD(changes);
static struct workqueue_struct *server_wq;
static struct rdma_cm_id *listener;
static bool unloading;

static void fail(struct connection *conn, int error)
{
	cmpxchg(&conn->error, 0, error);
	wake_up_all(&changes);
}

static int error_of(const struct connection *conn)
{
	return READ_ONCE(unloading) ? -ESHUTDOWN : READ_ONCE(conn->error);
}

static int await_event(struct connection *conn, enum rdma_cm_event_type type)
{
	int err = wait_event_killable(changes, test_bit(type, &conn->events) || error_of(conn));

	return err ?: error_of(conn);
}

static int await(struct connection *conn, struct completion *done)
{
	int err = wait_event_killable(changes, try_wait_for_completion(done) || error_of(conn));

	return err ?: error_of(conn);
}

static void note_completion(const struct ib_wc *wc, struct completion *done)
{
	struct connection *conn = wc->data;

	/* A handshake that fails flushes the QP, and its event then gives the better reason. */
	if (wc->status == IB_WC_SUCCESS)
		complete(done);
	else if (test_bit(RDMA_CM_EVENT_ESTABLISHED, &conn->events))
		fail(conn, -EIO);
	wake_up_all(&changes);
}

static void send_done(const struct ib_wc *wc)
{
	note_completion(wc, &((struct connection *)wc->data)->sent);
}

static void recv_done(const struct ib_wc *wc)
{
	note_completion(wc, &((struct connection *)wc->data)->received);
}

static int handle_event(struct rdma_cm_id *id, const struct rdma_cm_event *event)
{
	struct connection *conn = id->data;

	switch (event->type) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
	case RDMA_CM_EVENT_ESTABLISHED:
		set_bit(event->type, &conn->events);
		wake_up_all(&changes);
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		/* The device stays until we return, and by then we must have nothing on it. */
		fail(conn, -ENODEV);
		wait_for_completion(&conn->released);
		break;
	case RDMA_CM_EVENT_REJECTED:
		fail(conn, -ECONNREFUSED);
		break;
	default:
		fail(conn, event->status < 0 ? event->status : -ECONNRESET);
	}
	return 0;
}

static struct ib_sge mailbox(const struct connection *conn, size_t offset)
{
	return (struct ib_sge){ conn->mail_dma + offset, sizeof(struct message),
				conn->pd->local_dma_lkey };
}

static int post_recv(struct connection *conn)
{
	struct ib_sge sge = mailbox(conn, offsetof(struct mailboxes, in));
	struct ib_recv_wr wr = { .done = recv_done, .data = conn, .sges = &sge, .num_sge = 1 };

	return ib_qp_post_recv(conn->qp, &wr);
}

/* The peer sends nothing more until it has our next message. */
static int receive(struct connection *conn, struct message *message)
{
	int err = await(conn, &conn->received);

	if (err)
		return err;
	*message = conn->mail->in;
	return post_recv(conn);
}

/* End @batch with our message, and wait until all of it is done. */
static int send_after(struct connection *conn, struct ib_wr_batch *batch)
{
	struct ib_sge sge = mailbox(conn, offsetof(struct mailboxes, out));
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND,
		.flags = IB_SEND_SIGNALED | IB_SEND_FENCE,
		.done = send_done,
		.data = conn,
		.sges = &sge,
		.num_sge = 1,
	};

	ib_wr_add(batch, &wr);
	return ib_wr_complete(batch) ?: await(conn, &conn->sent);
}

static int map_memory(struct connection *conn, struct device *dev)
{
	conn->mail = dma_alloc_coherent(dev, sizeof(*conn->mail), &conn->mail_dma, GFP_KERNEL);
	conn->buffer = __vmalloc(MAX_SIZE, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!conn->mail || !conn->buffer)
		return -ENOMEM;
	sg_init_table(conn->sgl, MAX_PAGES);
	for (int i = 0; i < MAX_PAGES; i++)
		sg_set_page(&conn->sgl[i], vmalloc_to_page(conn->buffer + i * PAGE_SIZE), PAGE_SIZE,
			    0);
	conn->nents = dma_map_sg(dev, conn->sgl, MAX_PAGES, DMA_BIDIRECTIONAL);
	return conn->nents ? 0 : -ENOMEM;
}

/* The id has its device. release() follows even a failure. */
static int acquire(struct connection *conn)
{
	const struct ib_caller caller = ib_kernel_caller(conn->id->ibdev, conn->id->net);
	struct ib_qp_init_attr attr = { .type = IB_QPT_RC, .cap = cap };
	int err = map_memory(conn, caller.ibdev->dma_device);

	if (err)
		return err;
	conn->pd = ib_pd_create(&caller);
	if (IS_ERR(conn->pd))
		return PTR_ERR(conn->pd);
	conn->mr = ib_mr_create_fast(&caller, conn->pd, MAX_SIZE / IB_MR_PAGE_SIZE);
	if (IS_ERR(conn->mr))
		return PTR_ERR(conn->mr);
	conn->cq = ib_shared_cq_get(caller.ibdev, ib_qp_cq_entries(&cap), -1, IB_POLL_SOFTIRQ);
	if (IS_ERR(conn->cq))
		return PTR_ERR(conn->cq);

	attr.pd = conn->pd;
	attr.send_cq = conn->cq;
	attr.recv_cq = conn->cq;
	conn->qp = ib_qp_create(&caller, &attr);
	if (IS_ERR(conn->qp))
		return PTR_ERR(conn->qp);
	return rdma_cm_id_set_qp(conn->id, conn->qp) ?: post_recv(conn);
}

/* After the drain no callback runs and the card leaves our memory alone, even if it has died. */
static void release(struct connection *conn)
{
	if (!IS_ERR_OR_NULL(conn->qp)) {
		rdma_cm_disconnect(conn->id);
		rdma_cm_id_set_qp(conn->id, NULL);
		ib_qp_drain(conn->qp);
		ib_object_destroy(conn->qp);
	}
	ib_shared_cq_put(conn->cq, ib_qp_cq_entries(&cap));
	if (!IS_ERR_OR_NULL(conn->mr))
		ib_object_destroy(conn->mr);
	if (!IS_ERR_OR_NULL(conn->pd))
		ib_object_destroy(conn->pd);
	if (conn->nents)
		dma_unmap_sg(conn->id->ibdev->dma_device, conn->sgl, MAX_PAGES, DMA_BIDIRECTIONAL);
	if (conn->mail)
		dma_free_coherent(conn->id->ibdev->dma_device, sizeof(*conn->mail), conn->mail,
				  conn->mail_dma);
	vfree(conn->buffer);
	complete_all(&conn->released);
}

static struct connection *alloc_connection(void)
{
	struct connection *conn = kzalloc(sizeof(*conn), GFP_KERNEL);

	if (conn) {
		init_completion(&conn->sent);
		init_completion(&conn->received);
		init_completion(&conn->released);
	}
	return conn;
}

static void free_connection(struct connection *conn)
{
	release(conn);
	rdma_cm_id_destroy(conn->id);
	kfree(conn);
}

/* Move our buffer from or to the memory that the client's next message names. */
static int serve_transfer(struct connection *conn, enum ib_wr_opcode opcode)
{
	struct ib_rw rw = { .opcode = opcode, .done = send_done, .data = conn };
	struct ib_wr_batch batch;
	struct message message;
	int err = receive(conn, &message);

	if (err)
		return err;
	rw.sgl = conn->sgl;
	rw.nents = conn->nents;
	rw.length = be32_to_cpu(message.size);
	rw.remote_addr = be64_to_cpu(message.addr);
	rw.rkey = be32_to_cpu(message.rkey);

	/* A length that our list does not cover fails the batch. */
	ib_wr_start(&batch, conn->qp);
	ib_wr_add_rw(&batch, &rw);
	return send_after(conn, &batch);
}

static void serve(struct work_struct *work)
{
	struct connection *conn = container_of(work, struct connection, work);
	int err = acquire(conn) ?: rdma_cm_accept(conn->id, &offer);

	while (!err) {
		err = serve_transfer(conn, IB_WR_RDMA_READ);
		if (!err)
			err = serve_transfer(conn, IB_WR_RDMA_WRITE);
	}
	pr_debug("a connection has ended with %pe\n", ERR_PTR(err));
	free_connection(conn);
}

static int handle_request(struct rdma_cm_id *id, const struct rdma_cm_event *event)
{
	struct connection *conn;

	if (event->type != RDMA_CM_EVENT_CONNECT_REQUEST)
		return 0;
	conn = alloc_connection();
	if (!conn)
		return -ENOMEM;
	conn->id = id;
	id->handler = handle_event;
	id->data = conn;
	INIT_WORK(&conn->work, serve);
	queue_work(server_wq, &conn->work);
	return 0;
}

/* Let the server reach the buffer until it answers. */
static int lend_buffer(struct connection *conn, u32 length, u32 access)
{
	struct device *dev = conn->id->ibdev->dma_device;
	struct ib_send_wr reg = { .opcode = IB_WR_REG_MR, .reg = { conn->mr, access } };
	struct ib_send_wr invalidate = { IB_WR_LOCAL_INV, IB_SEND_SIGNALED, send_done, conn };
	struct ib_wr_batch batch;
	struct message answer;
	int err;

	if (ib_mr_map_sg(conn->mr, conn->sgl, conn->nents, 0) != conn->nents)
		return -EINVAL;
	invalidate.invalidate_rkey = ib_mr_next_key(conn->mr);
	conn->mail->out = (struct message){ cpu_to_be64(conn->mr->iova), cpu_to_be32(conn->mr->key),
					    cpu_to_be32(length) };
	dma_sync_sg_for_device(dev, conn->sgl, MAX_PAGES, DMA_BIDIRECTIONAL);

	ib_wr_start(&batch, conn->qp);
	ib_wr_add(&batch, &reg);
	err = send_after(conn, &batch);
	if (!err)
		err = receive(conn, &answer);
	if (!err)
		err = ib_qp_post_send(conn->qp, &invalidate) ?: await(conn, &conn->sent);
	dma_sync_sg_for_cpu(dev, conn->sgl, MAX_PAGES, DMA_BIDIRECTIONAL);
	return err;
}

/* rping's server takes the data for a string, so only its last byte is zero. */
static u8 pattern(u32 round, u32 offset, u32 length)
{
	return offset == length - 1 ? 0 : 1 + (round + offset) % 251;
}

static int ping(struct connection *conn, u32 round, u32 length)
{
	int err;

	for (u32 i = 0; i < length; i++)
		conn->buffer[i] = pattern(round, i, length);
	err = lend_buffer(conn, length, IB_ACCESS_REMOTE_READ);
	if (err)
		return err;
	memset(conn->buffer, 0xff, length);
	err = lend_buffer(conn, length, IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE);
	for (u32 i = 0; i < length && !err; i++)
		if (conn->buffer[i] != pattern(round, i, length))
			err = -EBADMSG;
	return err;
}

/* An empty text gives an address with no family. */
static int parse_address(struct net *net, const char *text, const char *port,
			 struct sockaddr_storage *address)
{
	char copy[sizeof(source)], *host;

	strscpy(copy, text);
	host = strim(copy);
	*address = (struct sockaddr_storage){};
	return *host ? inet_pton_with_scope(net, AF_UNSPEC, host, port, address) : 0;
}

static int connect_to(struct connection *conn, const char *server)
{
	struct sockaddr_storage own, peer;
	int err;

	err = parse_address(conn->id->net, source, NULL, &own);
	if (!err)
		err = parse_address(conn->id->net, server, RPING_PORT, &peer);
	if (!err)
		err = rdma_cm_resolve_addr(conn->id, (struct sockaddr *)&own,
					   (struct sockaddr *)&peer, RESOLVE_TIMEOUT_MS, 0);
	if (!err)
		err = await_event(conn, RDMA_CM_EVENT_ADDR_RESOLVED);
	if (!err)
		err = rdma_cm_resolve_route(conn->id, RESOLVE_TIMEOUT_MS);
	if (!err)
		err = await_event(conn, RDMA_CM_EVENT_ROUTE_RESOLVED);
	if (!err)
		err = acquire(conn);
	if (!err)
		err = rdma_cm_connect(conn->id, &offer);
	return err ?: await_event(conn, RDMA_CM_EVENT_ESTABLISHED);
}

/* The id is in the namespace of the process that writes the parameter. */
static struct rdma_cm_id *create_id(rdma_cm_handler_fn *handler, void *data)
{
	const struct rdma_cm_id_attr attr = {
		.net = current->nsproxy->net_ns,
		.module = KBUILD_MODNAME,
		.port_space = RDMA_PS_TCP,
		.qp_type = IB_QPT_RC,
		.handler = handler,
		.data = data,
	};

	return rdma_cm_id_create(&attr);
}

static int run_client(const char *text, const struct kernel_param *param)
{
	struct connection *conn;
	int err;

	if (!size || size > MAX_SIZE)
		return -EINVAL;
	conn = alloc_connection();
	if (!conn)
		return -ENOMEM;
	conn->id = create_id(handle_event, conn);
	if (IS_ERR(conn->id)) {
		err = PTR_ERR(conn->id);
		kfree(conn);
		return err;
	}
	err = connect_to(conn, text);
	for (u32 round = 0; round < rounds && !err; round++)
		err = ping(conn, round, size);
	free_connection(conn);
	return err;
}

/* A new address takes the place of the last one. The connections go on. */
static int start_listening(const char *text, const struct kernel_param *param)
{
	struct sockaddr_storage address;
	struct rdma_cm_id *id;
	int err;

	if (!server_wq || unloading)
		return -EPERM;
	id = create_id(handle_request, NULL);
	if (IS_ERR(id))
		return PTR_ERR(id);
	if (listener)
		rdma_cm_id_destroy(listener);
	listener = id;
	err = parse_address(id->net, text, RPING_PORT, &address);
	if (!err)
		err = rdma_cm_bind(id, (struct sockaddr *)&address, 0);
	return err ?: rdma_cm_listen(id, NULL);
}

static const struct kernel_param_ops connect_ops = { .set = run_client };
module_param_cb(connect, &connect_ops, NULL, 0200);
MODULE_PARM_DESC(connect, "Write a server's address to ping it; the write gives the result");

static const struct kernel_param_ops listen_ops = { .set = start_listening };
module_param_cb(listen, &listen_ops, NULL, 0200);
MODULE_PARM_DESC(listen, "Once the module is loaded, write an address to serve clients there");

static int __init rdma_ping_init(void)
{
	server_wq = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return server_wq ? 0 : -ENOMEM;
}

static void __exit rdma_ping_exit(void)
{
	WRITE_ONCE(unloading, true);
	wake_up_all(&changes);
	kernel_param_lock(THIS_MODULE);
	if (listener)
		rdma_cm_id_destroy(listener);
	kernel_param_unlock(THIS_MODULE);
	destroy_workqueue(server_wq);
}

module_init(rdma_ping_init);
module_exit(rdma_ping_exit);

MODULE_DESCRIPTION("Sample RDMA client and server");
MODULE_LICENSE("GPL");
