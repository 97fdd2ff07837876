// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading, and devices that go away under their users. */
#include <pthread.h>
#include <sys/mman.h>

#include "../lib/bond.h"
#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/endpoint.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/uar.h"
#include "../lib/wait.h"

/* A bond's addresses and link may go before its device does. */
static void *await_fatal_event(void *ctx)
{
	struct ibv_async_event event;

	while (!ibv_get_async_event(ctx, &event)) {
		ibv_ack_async_event(&event);
		if (event.event_type == IBV_EVENT_DEVICE_FATAL)
			return ctx;
	}
	return NULL;
}

/* Keep a few writes on their way until the channel fails. */
static void *write_for_ever(void *ends)
{
	const struct endpoint *ep = ends, *peer = ep + 1;
	struct ibv_send_wr *bad,
		wr = rdma_wr(IBV_WR_RDMA_WRITE, (uintptr_t)peer->buf, peer->mr->rkey);
	struct ibv_sge sge = sge_of(ep, 0, BUFFER_SIZE);
	struct ibv_wc wc = {};
	struct ibv_cq *cq;
	void *context;

	wr.sg_list = &sge;
	wr.num_sge = 1;
	wr.send_flags = IBV_SEND_SIGNALED;
	do {
		while (ibv_poll_cq(ep->cq, 1, &wc) > 0)
			;
		ibv_req_notify_cq(ep->cq, 0);
		if (!wc.status)
			ibv_post_send(ep->qp, &wr, &bad);
		usleep(10000);
	} while (!ibv_get_cq_event(ep->channel, &cq, &context));
	return errno == EIO ? ends : NULL;
}

/* All of its traffic takes the first cable. */
static struct ibv_context *open_backup_bond(void)
{
	struct ibv_context *ctx = open_bond("active-backup", 100, 1000);

	bond_set("bond0", "primary", "eth0");
	activate(ctx, "bond0", 1);
	return ctx;
}

static void expect_only_errors(struct ibv_context *ctx)
{
	struct ibv_device_attr device;
	struct ibv_async_event event;
	struct ibv_port_attr port;
	uint64_t speed;

	assert_int_equal(ibv_get_async_event(ctx, &event), -1);
	assert_int_equal(errno, EIO);
	assert_int_equal(query_speed(ctx, 1, &speed), EIO);
	assert_int_equal(ibv_query_port(ctx, 1, &port), EIO);
	assert_int_equal(ibv_query_device(ctx, &device), EIO);
}

/* Hold a context, a mapped doorbell, live traffic and two blocked readers while @removal runs. */
static void survive(struct ibv_context *ctx, void (*removal)(void))
{
	long pinned = pinned_pages(), start;
	struct endpoint ends[2] = { endpoint_on(ctx), endpoint_on(open_active(2)) };
	pthread_t reader, writer;
	uint32_t *doorbell;
	void *read, *written;
	struct uar uar;

	must(uar_alloc(ctx, &uar));
	doorbell = uar_map(ctx, &uar);
	assert_true(reaches_card(doorbell));
	ends[0].qp = make_qp(&ends[0], IBV_QPT_RC, NULL);
	ends[1].qp = make_qp(&ends[1], IBV_QPT_RC, NULL);
	connect_both(&ends[0], &ends[1]);
	ends[0].buf[0] = 1;
	must(pthread_create(&reader, NULL, await_fatal_event, ctx));
	must(pthread_create(&writer, NULL, write_for_ever, ends));
	wait_until(__atomic_load_n(ends[1].buf, __ATOMIC_RELAXED));

	start = now_ms();
	removal();
	must(pthread_join(reader, &read));
	must(pthread_join(writer, &written));
	print_message("# the removal took %ld ms\n", now_ms() - start);

	assert_true(read && written);
	expect_only_errors(ctx);
	assert_int_equal(uar_destroy(ctx, uar.handle), EIO);
	assert_false(reaches_card(doorbell));
	close_device(ends[1].ctx);
	assert_int_equal(pinned_pages(), pinned);
	munmap(doorbell, uar.length);
	close_device(ctx);
}

static void expect_empty_model(void)
{
	assert_int_equal(model_stat("objects"), 0);
	assert_int_equal(model_stat("pages"), 0);
}

static void unbond(void)
{
	bond_delete("bond0");
}

TEST(context_outlives_unbonding)
{
	long uars = model_stat("objects.uar");

	survive(open_backup_bond(), unbond);
	wait_until(has_device("mlx5_0") && has_device("mlx5_1"));
	assert_int_equal(model_stat("objects.uar"), uars);
}

static void unload_driver(void)
{
	run("rmmod mlx5_ib mlx5_core");
}

TEST(context_outlives_rmmod_of_the_driver)
{
	long before = model_leaks();

	survive(open_backup_bond(), unload_driver);
	expect_empty_model();
	assert_int_equal(model_leaks(), before);
}

static void unbind_first(void)
{
	write_text(DRIVER_DIR "unbind", PF0);
}

static void remove_second(void)
{
	write_text(DRIVER_DIR PF1 "/remove", "1");
}

TEST(context_outlives_either_member_of_its_bond)
{
	long before = model_leaks();

	survive(open_backup_bond(), unbind_first);
	assert_true(exists(DRIVER_DIR PF1 "/infiniband/mlx5_1"));
	assert_int_equal(speed_of(open_device("mlx5_1")), 1000);
	write_text(DRIVER_DIR "bind", PF0);
	bond_delete("bond0");

	survive(open_backup_bond(), remove_second);
	assert_true(exists(DRIVER_DIR PF0 "/infiniband/mlx5_0"));
	write_text("/sys/bus/pci/rescan", "1");
	assert_true(exists(DRIVER_DIR PF1 "/infiniband/mlx5_1"));
	assert_int_equal(model_leaks(), before);
}

static void kill_card(void)
{
	model("fault kill 0");
}

TEST(context_outlives_a_dead_card)
{
	survive(open_backup_bond(), kill_card);
	assert_true(kernel_log_count("the card has gone from the bus"));

	write_text(DRIVER_DIR PF0 "/remove", "1");
	write_text(DRIVER_DIR PF1 "/remove", "1");
	model("fault clear");
	write_text("/sys/bus/pci/rescan", "1");
	bond_delete("bond0");
	assert_int_equal(speed_of(open_bond("balance-xor", 100, 2000)), 2000);
}

TEST(open_context_pins_only_ib_uverbs)
{
	struct ibv_context *ctx = open_device("mlx5_0");

	unload_driver();
	assert_string_not_equal(read_text("/sys/module/ib_uverbs/refcnt"), "0");
	close_device(ctx);
	run("rmmod rdma_ucm rdma_cm ib_cm ib_umad ib_uverbs ib_core");
}

TEST(modules_load_with_modprobe_and_with_insmod)
{
	run("modprobe -r rdma_ucm rdma_cm ib_cm mlx5_ib ib_umad ib_uverbs mlx5_core ib_core");
	expect_empty_model();
	assert_false(exists("/sys/class/infiniband"));

	run("cd /lib/modules/*/updates && insmod ib_core.ko && insmod ib_uverbs.ko");
	run("modprobe bridge");
	run("cd /lib/modules/*/updates && insmod mlx5_core.ko && insmod mlx5_ib.ko");
	assert_int_equal(speed_of(open_bond("balance-xor", 100, 2000)), 2000);
	close_devices();
	run("rmmod mlx5_ib mlx5_core ib_uverbs ib_core");
	expect_empty_model();

	/* As udev would, by the aliases of the PCI function and then of its auxiliary device. */
	run("modprobe $(cat /sys/bus/pci/devices/" PF0 "/modalias)");
	run("modprobe $(sed -n 's/^MODALIAS=//p' " DRIVER_DIR PF0 "/*.rdma.*/uevent)");
	assert_int_equal(speed_of(open_device("mlx5_0")), 0);
}
