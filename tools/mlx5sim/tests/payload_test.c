// SPDX-License-Identifier: GPL-2.0
/* A frame that waits for a slow cable keeps its payload, though the guest reuses the buffer. */
#include <linux/pci_regs.h>

#include "../base/timer.h"
#include "../pci/dma_space.h"
#include "../pci/endpoint.h"
#include "rdma.h"

#define LEN 1000
#define CABLE_NS (10 * NSEC_PER_MSEC) /* enough for so many bytes */

static u8 original[LEN];

static void start_writing(struct options options)
{
	connect_pair(options);
	memcpy(original, alice.memory, LEN);
	rig_control("impair 0.0 rate 1Mbit/s");
	POST(&alice, RDMA_WRITE, .to = &bob, .len = LEN);
	rig_settle();
	expect_zeros(bob.memory, LEN);
}

static void expect_original_to_arrive(void)
{
	memset(alice.memory, 0, LEN);
	rig_run(CABLE_NS);
	assert_memory_equal(bob.memory, original, LEN);
}

static void payload_outlasts_a_command(void **state)
{
	start_writing((struct options){});
	assert_int_equal(rig_simple(alice.drv->fn, MLX5_CMD_OP_2RST_QP, alice.qpn), STATUS_OK);
	expect_original_to_arrive();
}

static void payload_outlasts_its_mapping(void **state)
{
	start_writing((struct options){});
	dma_remove(alice.drv->fn->pci->dma, 0, UINT64_MAX);
	expect_original_to_arrive();
}

static void payload_outlasts_bus_mastering(void **state)
{
	start_writing((struct options){});
	pci_config_write(alice.drv->fn->pci, PCI_COMMAND, 2, PCI_COMMAND_MEMORY);
	expect_original_to_arrive();
}

static void payload_outlasts_a_flush(void **state)
{
	start_writing((struct options){});
	inject(&bob, &alice, (struct roce_packet){ .traits = WRITE | LAST });
	expect_send_error(&alice, WR_FLUSH);
	expect_original_to_arrive();
}

static void payload_outlasts_an_unreliable_completion(void **state)
{
	start_writing((struct options){ .type = MLX5_QPC_ST_UC });
	expect_sent(&alice);
	expect_original_to_arrive();
}

/* The ACK stands for that of a retransmission that took another way. */
static void payload_outlasts_a_retransmission(void **state)
{
	struct roce_packet answer = { .traits = ACKNOWLEDGE | ONLY, .syndrome = NAK_PSN_SEQUENCE };

	start_writing((struct options){});
	inject(&bob, &alice, answer);
	answer.syndrome = AETH_ACK;
	inject(&bob, &alice, answer);
	expect_sent(&alice);
	expect_original_to_arrive();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RDMA_TEST(payload_outlasts_a_command),
		RDMA_TEST(payload_outlasts_its_mapping),
		RDMA_TEST(payload_outlasts_bus_mastering),
		RDMA_TEST(payload_outlasts_a_flush),
		RDMA_TEST(payload_outlasts_an_unreliable_completion),
		RDMA_TEST(payload_outlasts_a_retransmission),
	};

	return cmocka_run_group_tests_name("payload", tests, NULL, NULL);
}
