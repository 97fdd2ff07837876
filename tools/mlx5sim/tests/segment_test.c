// SPDX-License-Identifier: GPL-2.0
/*
 * Large sends, against the running kernel. It gets the same packets through a
 * packet socket, and has to cut them up for a TAP device that has no offloads.
 * Given a file name, the test also captures the model's segments there.
 */
#include <fcntl.h>
#include <linux/if_packet.h>
#include <linux/if_tun.h>
#include <linux/virtio_net.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "../fabric/capture.h"
#include "../fabric/port.h"
#include "../fw/cq.h"
#include "netns.h"
#include "nic.h"

#define PACKETS 500
#define MIN_MSS 8 /* newer kernels use this for any that is smaller */
#define MAX_PAYLOAD 60000
#define MAX_SEGMENTS NIC_RING

static const char *capture_path;
static unsigned short seed[3] = { 5 };

static u32 below(u32 limit)
{
	return nrand48(seed) % limit;
}

static struct frame_shape random_shape(u16 mss)
{
	u32 most = MIN(MAX_SEGMENTS * mss, MAX_PAYLOAD);
	struct frame_shape shape = {};

	shape.ipv6 = below(2);
	shape.extension_units = below(2) ? 0 : below(6);
	shape.tcp_option_words = below(11);
	shape.tcp_flags = below(256) & (TCP_FIN | TCP_PSH | TCP_CWR);
	shape.tcp_flags |= TCP_ACK;
	/* Both often wrap within the packet. */
	shape.id = -below(4 * MAX_SEGMENTS);
	shape.sequence = -below(4 * most);
	shape.payload = below(4) ? below(most + 1) : below(most / mss + 1) * mss;
	for (u32 tags = below(3), i = 0; i < tags; i++)
		shape.tags[i] = (struct vlan_tag){ i + 1 < tags ? ETH_P_8021AD : ETH_P_8021Q,
						   below(0x10000) };
	return shape;
}

static int open_tap(const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int fd = open("/dev/net/tun", O_RDWR);

	memcpy(request.ifr_name, name, strlen(name) + 1);
	assert_int_equal(ioctl(fd, TUNSETIFF, &request), 0);
	return fd;
}

/* The kernel wants the sum of the pseudo-header in the checksum's place. */
static void give_to_kernel(int fd, struct test_frame frame, const struct frame_shape *shape,
			   u16 mss)
{
	const u8 *addresses = frame.bytes + frame.network + (shape->ipv6 ? 8 : 12);
	struct virtio_net_hdr offload = {
		.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM,
		.gso_type = shape->ipv6 ? VIRTIO_NET_HDR_GSO_TCPV6 : VIRTIO_NET_HDR_GSO_TCPV4,
		.hdr_len = frame.header_len,
		.gso_size = mss,
		.csum_start = frame.transport,
		.csum_offset = TCP_CHECKSUM,
	};
	struct iovec parts[] = { { &offload, sizeof(offload) }, { frame.bytes, frame.len } };

	/* It drops a packet that is marked for cutting but fits in one segment. */
	if (shape->payload <= mss)
		offload.gso_type = VIRTIO_NET_HDR_GSO_NONE;
	store_be(frame.bytes + frame.transport + TCP_CHECKSUM, 2,
		 plain_sum(IPPROTO_TCP + frame.len - frame.transport, addresses,
			   shape->ipv6 ? 32 : 8));
	assert_int_equal(writev(fd, parts, ARRAY_SIZE(parts)), sizeof(offload) + frame.len);
}

static void segments_equal_the_kernels(void **state)
{
	static const u32 largest_mss[] = { 8, 200, 1460, 8800 };
	size_t segments = 0;
	int tap, fd, on = 1;
	struct nic_sq sq;
	struct nic_rq rq;

	netns_enter();
	tap = open_tap("reference0");
	fd = netns_packet_socket("reference0");
	assert_int_equal(setsockopt(fd, SOL_PACKET, PACKET_VNET_HDR, &on, sizeof(on)), 0);

	nic_create_sq(&sq, rig_driver(0, 0), 0, true);
	nic_create_rq(&rq, rig_driver(1, 0), (struct rq_options){});
	nic_catch_all(rq.drv->fn, 0, rq.tir);
	nic_set_mtu(sq.drv->fn, PORT_MAX_MTU);
	nic_set_mtu(rq.drv->fn, PORT_MAX_MTU);
	rig.sim->capture = capture_path ? capture_open(capture_path, false) : NULL;

	for (size_t i = 0; i < PACKETS; i++) {
		u16 mss = MIN_MSS + below(largest_mss[i % ARRAY_SIZE(largest_mss)]);
		struct frame_shape shape = random_shape(mss);
		struct test_frame frame = make_frame(shape);
		u8 expected[PORT_MAX_MTU];

		give_to_kernel(fd, frame, &shape, mss);
		nic_send(&sq, frame,
			 (struct send_options){ frame.header_len, 1 + below(8), .is_lso = true,
						.mss = mss });
		assert_int_equal(nic_syndrome(&sq.cq), SYNDROME_NONE);
		for (size_t left = howmany(shape.payload, mss) ?: 1; left; left--, segments++)
			nic_expect(&rq, expected,
				   netns_read_frame(tap, expected, sizeof(expected)));
		assert_null(rig_next_cqe(&rq.cq));
	}
	print_message("%zu segments\n", segments);
	assert_true(capture_close(rig.sim->capture));
	close(fd);
	close(tap);
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest tests[] = {
		RIG_TEST(segments_equal_the_kernels),
	};

	capture_path = argv[1];
	return cmocka_run_group_tests_name("segment", tests, NULL, NULL);
}
