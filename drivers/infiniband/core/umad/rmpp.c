// SPDX-License-Identifier: GPL-2.0
/*
 * The reliable multi-packet protocol (RMPP), which carries a long MAD in segments. Each repeats the
 * headers of its class. The receiver acknowledges the first, the last, and the end of each window.
 * After a time-out the sender goes back to the last that was acknowledged.
 */
#include <linux/slab.h>

#include "umad.h"

#define RMPP_VERSION 1
#define WINDOW 64
#define MAX_TRANSFERS 1024

#define TICK (HZ / 10)
#define ACK_TIMEOUT HZ
#define LEAST_RETRIES 3
#define SEGMENT_TIMEOUT (10 * HZ)

#define CLASS_DEVICE_MANAGEMENT 0x06
#define CLASS_DEVICE_ADMINISTRATION 0x10
#define CLASS_BOOT_INFORMATION 0x12

enum {
	RMPP_DATA = 1,
	RMPP_ACK,
	RMPP_STOP,
	RMPP_ABORT,
};

#define RMPP_ACTIVE BIT(0)
#define RMPP_FIRST BIT(1)
#define RMPP_LAST BIT(2)
#define RMPP_NO_RESPONSE_TIME GENMASK(7, 3)
#define STATUS_NO_RESOURCES 1

struct rmpp_mad {
	struct ib_mad_header header;
	u8 version;
	u8 type;
	u8 flags;
	u8 status;
	__be32 number;
	union {
		__be32 length; /* in the first segment of all payloads, in the last of its own */
		__be32 window_end; /* in an ACK */
	};
	u8 payload[220];
} __packed;

static_assert(sizeof(struct rmpp_mad) == IB_MAD_SIZE);

#define PAYLOAD_SIZE sizeof_field(struct rmpp_mad, payload)

/* 0 for a class that has no long MADs */
static size_t size_of_headers(const struct ib_mad_header *mad)
{
	switch (mad->mgmt_class) {
	case IB_MAD_CLASS_SA:
		return 56;
	case CLASS_DEVICE_MANAGEMENT:
	case CLASS_DEVICE_ADMINISTRATION:
	case CLASS_BOOT_INFORMATION:
		return 64;
	default:
		return ib_mad_class_has_oui(mad->mgmt_class) ? 40 : 0;
	}
}

bool umad_rmpp_is_active(const void *mad)
{
	return size_of_headers(mad) && ((const struct rmpp_mad *)mad)->flags & RMPP_ACTIVE;
}

/* Returns a copy of @mad that is the packet's next segment, or an error pointer. */
static struct rmpp_mad *add_segment(struct umad_file *file, struct umad_packet *packet,
				    const void *mad, gfp_t gfp)
{
	struct rmpp_mad *segment __free(kfree) = kmemdup(mad, IB_MAD_SIZE, gfp);
	struct umad_transfer *transfer = &packet->transfer;

	if (!segment)
		return ERR_PTR(-ENOMEM);
	if (!atomic_add_unless(&file->num_segments, 1, UMAD_MAX_SEGMENTS))
		return ERR_PTR(-ENOBUFS);
	if (xa_insert(&transfer->segments, ++transfer->count, segment, gfp))
		return ERR_PTR(-ENOMEM);
	return no_free_ptr(segment);
}

/* Cut the @length bytes at @from into segments. The packet has their start already. */
int umad_rmpp_copy_in(struct umad_file *file, struct umad_packet *packet, const char __user *from,
		      size_t length)
{
	size_t headers = size_of_headers(&packet->mad), room = IB_MAD_SIZE - headers;
	size_t data = length - headers, count = DIV_ROUND_UP(data, room) ?: 1;
	size_t pad = count * room - data;

	if (length < headers)
		return -EINVAL;
	if (count > UMAD_MAX_SEGMENTS)
		return -EMSGSIZE;
	for (size_t i = 0; i < count; i++) {
		struct rmpp_mad *segment = add_segment(file, packet, packet->bytes,
						       GFP_KERNEL_ACCOUNT);
		size_t size = min(room, data - i * room);

		if (IS_ERR(segment))
			return PTR_ERR(segment);
		memset((u8 *)segment + headers, 0, room);
		if (copy_from_user((u8 *)segment + headers, from + headers + i * room, size))
			return -EFAULT;
		segment->version = RMPP_VERSION;
		segment->type = RMPP_DATA;
		segment->flags = RMPP_NO_RESPONSE_TIME | RMPP_ACTIVE | (i ? 0 : RMPP_FIRST) |
				 (i == count - 1 ? RMPP_LAST : 0);
		segment->status = 0;
		segment->number = cpu_to_be32(i + 1);
		segment->length = 0;
		if (segment->flags & (RMPP_FIRST | RMPP_LAST))
			segment->length = cpu_to_be32((count - i) * PAYLOAD_SIZE - pad);
		cond_resched();
	}
	return 0;
}

/* @to has room for the whole, and has the first segment already. */
int umad_rmpp_copy_out(char __user *to, struct umad_packet *packet)
{
	size_t headers = size_of_headers(&packet->mad), done = IB_MAD_SIZE;
	struct umad_transfer *transfer = &packet->transfer;

	for (u32 number = 2; number <= transfer->count; number++) {
		size_t size = min(IB_MAD_SIZE - headers, transfer->length - done);

		if (copy_to_user(to + done, xa_load(&transfer->segments, number) + headers, size))
			return -EFAULT;
		done += size;
	}
	return 0;
}

/* What goes against the direction of @data */
static struct rmpp_mad make_reply(const struct rmpp_mad *data, u8 type)
{
	struct rmpp_mad reply = {};

	memcpy(&reply, data, size_of_headers(&data->header));
	reply.header.method ^= IB_MAD_METHOD_RESPONSE;
	reply.version = RMPP_VERSION;
	reply.type = type;
	reply.flags = RMPP_NO_RESPONSE_TIME | RMPP_ACTIVE;
	reply.status = type == RMPP_STOP ? STATUS_NO_RESOURCES : 0;
	reply.number = 0;
	reply.window_end = 0;
	return reply;
}

static void send_ack(struct umad_agent *agent, const struct ib_mad_recv *recv, u32 number,
		     u32 window_end)
{
	struct rmpp_mad ack = make_reply(recv->mad, RMPP_ACK);

	ack.number = cpu_to_be32(number);
	ack.window_end = cpu_to_be32(window_end);
	ib_mad_agent_send(agent->mad, &recv->av, &ack);
}

static void add_transfer(struct umad_agent *agent, struct umad_packet *packet)
{
	list_add(&packet->link, &agent->transfers);
	agent->num_transfers++;
	queue_delayed_work(system_dfl_wq, &agent->rmpp_work, TICK);
}

static void remove_transfer(struct umad_agent *agent, struct umad_packet *packet)
{
	list_del(&packet->link);
	agent->num_transfers--;
}

static void drop_transfer(struct umad_agent *agent, struct umad_packet *packet)
{
	remove_transfer(agent, packet);
	ib_gid_put(packet->av.sgid);
	umad_packet_free(agent->file, packet);
}

/* The user gets the MAD back, as for a request that has gone unanswered. */
static void fail_send(struct umad_agent *agent, struct umad_packet *packet)
{
	if (READ_ONCE(agent->file->num_queued) >= UMAD_MAX_PACKETS) {
		drop_transfer(agent, packet);
		return;
	}
	remove_transfer(agent, packet);
	ib_gid_put(packet->av.sgid);
	packet->header.status = ETIMEDOUT;
	umad_enqueue(agent->file, packet);
}

/* @method is that of the transfer's own segments. */
static struct umad_packet *find_transfer(struct umad_agent *agent, const struct ib_mad_header *mad,
					 u8 method, u16 lid, bool is_incoming)
{
	struct umad_packet *packet;

	list_for_each_entry(packet, &agent->transfers, link)
		if (packet->mad.tid == mad->tid && packet->av.dlid == lid &&
		    packet->mad.mgmt_class == mad->mgmt_class && packet->mad.method == method &&
		    packet->transfer.is_incoming == is_incoming)
			return packet;
	return NULL;
}

static void send_window(struct umad_agent *agent, struct umad_packet *packet)
{
	struct umad_transfer *transfer = &packet->transfer;
	u32 last = min3(transfer->count, transfer->window_end, transfer->acked + 4 * WINDOW);

	while (transfer->sent < last) {
		struct rmpp_mad *segment = xa_load(&transfer->segments, ++transfer->sent);

		segment->header.tid = packet->mad.tid;
		ib_mad_agent_send(agent->mad, &packet->av, segment);
	}
	transfer->deadline = jiffies + ACK_TIMEOUT;
}

/* After success @packet is no longer the caller's. */
int umad_rmpp_send(struct umad_agent *agent, struct umad_packet *packet)
{
	if (find_transfer(agent, &packet->mad, packet->mad.method, packet->av.dlid, false))
		return -EINVAL;
	if (agent->num_transfers == MAX_TRANSFERS)
		return -ENOBUFS;
	ib_gid_hold(packet->av.sgid);
	packet->transfer.window_end = 1;
	add_transfer(agent, packet);
	send_window(agent, packet);
	return 0;
}

/* After a long request, an ACK of segment 0 tells the peer that it is its turn to send. */
static void finish_send(struct umad_agent *agent, struct umad_packet *packet)
{
	struct rmpp_mad *turn = xa_load(&packet->transfer.segments, 1);

	if (ib_mad_is_response(&packet->mad) || !packet->header.timeout_ms) {
		drop_transfer(agent, packet);
		return;
	}
	*turn = make_reply(turn, RMPP_ACK);
	turn->header.method = packet->mad.method;
	turn->window_end = cpu_to_be32(WINDOW);
	/* A request that times out is queued by its link, and without the file's lock. */
	list_del_init(&packet->link);
	if (umad_request_start(agent, packet, turn)) {
		fail_send(agent, packet);
		return;
	}
	agent->num_transfers--;
	ib_gid_put(packet->av.sgid);
}

static void receive_ack(struct umad_agent *agent, struct umad_packet *packet,
			const struct rmpp_mad *ack)
{
	u32 number = be32_to_cpu(ack->number), window_end = be32_to_cpu(ack->window_end);
	struct umad_transfer *transfer = &packet->transfer;

	if (number > min(transfer->count, transfer->window_end) || number > window_end) {
		fail_send(agent, packet);
		return;
	}
	if (number == transfer->count) {
		finish_send(agent, packet);
		return;
	}
	if (number < transfer->acked ||
	    (number == transfer->acked && window_end <= transfer->window_end))
		return;
	if (number > transfer->acked)
		transfer->timeouts = 0;
	transfer->acked = number;
	transfer->sent = max(transfer->sent, number);
	transfer->window_end = max(transfer->window_end, window_end);
	send_window(agent, packet);
}

static struct umad_packet *start_receiving(struct umad_agent *agent, const struct ib_mad_recv *recv)
{
	struct umad_packet *packet;

	if (agent->num_transfers >= MAX_TRANSFERS) {
		ib_mad_agent_count_drop(agent->mad);
		return NULL;
	}
	packet = umad_packet_from_mad(agent, recv->mad);
	if (!packet)
		return NULL;
	packet->av.dlid = recv->av.dlid;
	packet->transfer.is_incoming = true;
	packet->transfer.window_end = 1;
	add_transfer(agent, packet);
	return packet;
}

/* A length that does not fit the segment is taken to say that it is full. */
static size_t total_length(const struct umad_packet *packet, const struct rmpp_mad *last)
{
	size_t headers = size_of_headers(&packet->mad), room = IB_MAD_SIZE - headers;
	size_t pad = PAYLOAD_SIZE - be32_to_cpu(last->length);

	return headers + packet->transfer.count * room - (pad <= room ? pad : 0);
}

static struct umad_packet *receive_data(struct umad_agent *agent, const struct ib_mad_recv *recv)
{
	const struct rmpp_mad *data = recv->mad;
	u32 number = be32_to_cpu(data->number);
	struct umad_transfer *transfer;
	struct umad_packet *packet;

	if (data->flags & RMPP_FIRST ? number != 1 : number <= 1)
		return NULL;
	packet = find_transfer(agent, &data->header, data->header.method, recv->av.dlid, true);
	if (!packet && number == 1 &&
	    (!ib_mad_is_response(&data->header) || umad_request_find(agent, &data->header)))
		packet = start_receiving(agent, recv);
	/* Our last ACK may have been lost. */
	else if (!packet && data->flags & RMPP_LAST)
		send_ack(agent, recv, number, number);
	if (!packet)
		return NULL;

	transfer = &packet->transfer;
	if (number <= transfer->count)
		send_ack(agent, recv, transfer->count, transfer->window_end);
	if (number != transfer->count + 1)
		return NULL;
	if (IS_ERR(add_segment(agent->file, packet, data, UMAD_GFP_RECEIVE))) {
		const struct rmpp_mad stop = make_reply(data, RMPP_STOP);

		ib_mad_agent_count_drop(agent->mad);
		ib_mad_agent_send(agent->mad, &recv->av, &stop);
		drop_transfer(agent, packet);
		return NULL;
	}
	transfer->deadline = jiffies + SEGMENT_TIMEOUT;
	if (number == transfer->window_end)
		transfer->window_end += WINDOW;
	else if (!(data->flags & RMPP_LAST))
		return NULL;
	send_ack(agent, recv, number, transfer->window_end);
	if (!(data->flags & RMPP_LAST))
		return NULL;
	remove_transfer(agent, packet);
	transfer->length = total_length(packet, data);
	return packet;
}

/* Take a MAD that is part of the protocol. Returns a long MAD if that is now whole. */
struct umad_packet *umad_rmpp_receive(struct umad_agent *agent, const struct ib_mad_recv *recv)
{
	const struct rmpp_mad *mad = recv->mad;
	u8 method = mad->header.method;
	struct umad_packet *packet;

	if (mad->version != RMPP_VERSION)
		return NULL;
	if (mad->type == RMPP_DATA)
		return receive_data(agent, recv);
	packet = find_transfer(agent, &mad->header, method ^ IB_MAD_METHOD_RESPONSE, recv->av.dlid,
			       false);
	if (packet && mad->type == RMPP_ACK)
		receive_ack(agent, packet, mad);
	else if (packet)
		fail_send(agent, packet);
	return NULL;
}

static void check_time(struct umad_agent *agent, struct umad_packet *packet)
{
	struct umad_transfer *transfer = &packet->transfer;

	if (time_before(jiffies, transfer->deadline))
		return;
	if (transfer->is_incoming) {
		drop_transfer(agent, packet);
	} else if (transfer->timeouts++ >= max_t(u32, packet->header.retries, LEAST_RETRIES)) {
		fail_send(agent, packet);
	} else {
		transfer->sent = transfer->acked;
		send_window(agent, packet);
	}
}

static void rmpp_work(struct work_struct *work)
{
	struct umad_agent *agent = container_of(work, struct umad_agent, rmpp_work.work);
	struct umad_packet *packet, *next;

	guard(mutex)(&agent->file->lock);
	list_for_each_entry_safe(packet, next, &agent->transfers, link)
		check_time(agent, packet);
	if (agent->num_transfers)
		queue_delayed_work(system_dfl_wq, &agent->rmpp_work, TICK);
}

void umad_rmpp_init(struct umad_agent *agent)
{
	INIT_LIST_HEAD(&agent->transfers);
	INIT_DELAYED_WORK(&agent->rmpp_work, rmpp_work);
}

void umad_rmpp_end_all(struct umad_agent *agent)
{
	while (agent->num_transfers)
		drop_transfer(agent, list_first_entry(&agent->transfers, struct umad_packet, link));
}
