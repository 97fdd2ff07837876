// SPDX-License-Identifier: GPL-2.0
/* The character device's ABI, without the library in between. */
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <poll.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include "../lib/device.h"
#include "../lib/events.h"
#include "../lib/harness.h"
#include "../lib/klog.h"
#include "../lib/model.h"
#include "../lib/netdev.h"
#include "../lib/text.h"
#include "../lib/uar.h"
#include "../lib/uverbs.h"
#include "../lib/wait.h"

#define BAD_POINTER 0x10
#define NODE "/dev/infiniband/uverbs0"

static uint64_t speed;

static union request speed_request(void)
{
	union request req;

	request_init(&req, UVERBS_OBJECT_DEVICE, METHOD_QUERY_PORT_SPEED);
	request_add(&req, 0, 8, 1);
	request_add(&req, 1, 8, (uintptr_t)&speed);
	return req;
}

/* Spoil a good request with @change, and expect @err. */
#define expect_spoiled(fd, change, err)                        \
	do {                                                   \
		union request req = speed_request();           \
		(void)(change);                                \
		assert_int_equal(request_send(fd, &req), err); \
	} while (0)

TEST(ioctl_header_is_checked)
{
	int fd = open_device("mlx5_0")->cmd_fd;

	expect_spoiled(fd, 0, 0);
	expect_spoiled(fd, req.hdr.length++, EINVAL);
	expect_spoiled(fd, req.hdr.num_attrs++, EINVAL);
	expect_spoiled(fd, (req.hdr.num_attrs = 255, req.hdr.length = 24 + 255 * 16), EINVAL);
	expect_spoiled(fd, req.hdr.driver_id = RDMA_DRIVER_RXE, EINVAL);
	expect_spoiled(fd, req.hdr.reserved1 = 1, EPROTONOSUPPORT);
	expect_spoiled(fd, req.hdr.reserved2 = 1, EPROTONOSUPPORT);
	expect_spoiled(fd, req.hdr.method_id = 99, EPROTONOSUPPORT);
	expect_spoiled(fd, req.hdr.object_id = 99, EPROTONOSUPPORT);
	assert_int_equal(request_send(fd, (void *)BAD_POINTER), EFAULT);
	assert_int_equal(ioctl(fd, RDMA_VERBS_IOCTL + 1, NULL), -1);
	assert_int_equal(errno, ENOTTY);
}

TEST(ioctl_attributes_are_checked)
{
	int fd = open_device("mlx5_0")->cmd_fd;
	union request good = speed_request();

	expect_spoiled(fd, req.hdr.attrs[0].len = 4, EINVAL);
	expect_spoiled(fd, req.hdr.attrs[1].len = 4, EINVAL);
	expect_spoiled(fd, req.hdr.attrs[1].len = 16, EINVAL);
	expect_spoiled(fd, req.hdr.attrs[1].attr_data.reserved = 1, EINVAL);
	expect_spoiled(fd, req.hdr.attrs[1].data = BAD_POINTER, EFAULT);
	expect_spoiled(fd, (req.hdr.num_attrs--, req.hdr.length -= 16), EINVAL);
	expect_spoiled(fd, request_add(&req, 0, 8, 1), EINVAL);
	expect_spoiled(fd, request_add(&req, 50, 8, 1), EPROTONOSUPPORT);
	expect_spoiled(fd, request_add(&req, 50, 8, 1)->flags = 0, 0);

	assert_int_equal(request_send(fd, &good), 0);
	assert_false(good.hdr.attrs[0].flags & UVERBS_ATTR_F_VALID_OUTPUT);
	assert_true(good.hdr.attrs[1].flags & UVERBS_ATTR_F_VALID_OUTPUT);
}

static int get_context(int fd, const void *driver_request, uint16_t len)
{
	struct mlx5_ib_alloc_ucontext_resp resp;
	union request req;

	request_init(&req, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
	request_add(&req, UVERBS_ATTR_UHW_IN, len, (uintptr_t)driver_request);
	request_add(&req, UVERBS_ATTR_UHW_OUT, sizeof(resp), (uintptr_t)&resp);
	return request_send(fd, &req);
}

TEST(context_comes_first_and_once)
{
	struct {
		struct mlx5_ib_alloc_ucontext_req_v2 known;
		uint64_t future;
	} in = { .known.lib_caps = MLX5_LIB_CAP_DYN_UAR, .future = 1 };
	int fd = open(NODE, O_RDWR);

	expect_spoiled(fd, 0, EINVAL);
	assert_int_equal(get_context(fd, &in, 4), EINVAL);
	assert_int_equal(get_context(fd, &in, sizeof(in)), EOPNOTSUPP);
	assert_int_equal(get_context(fd, (void *)BAD_POINTER, sizeof(in)), EFAULT);
	in.future = 0;
	in.known.flags = 1U << 31;
	assert_int_equal(get_context(fd, &in, sizeof(in)), EOPNOTSUPP);
	expect_spoiled(fd, 0, EINVAL);

	in.known.flags = 0;
	assert_int_equal(get_context(fd, &in, sizeof(in)), 0);
	expect_spoiled(fd, 0, 0);
	assert_int_equal(get_context(fd, &in, sizeof(in)), EINVAL);
	close(fd);
}

TEST(absent_features_are_refused_silently)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct ibv_srq_init_attr_ex tags = {
		.attr = { 4, 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_CQ |
			     IBV_SRQ_INIT_ATTR_TM,
		.srq_type = IBV_SRQT_TM,
		.pd = ibv_alloc_pd(ctx),
		.cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(ctx, &(struct ibv_cq_init_attr_ex){ 4 })),
		.tm_cap = { 1, 1 },
	};

	assert_null(ibv_create_srq_ex(ctx, &tags));
	assert_int_equal(errno, EOPNOTSUPP);
	assert_int_equal(kernel_log_count("mlx5"), 0);
}

static int write_error(int fd, const void *buf, size_t len)
{
	ssize_t written = write(fd, buf, len);

	assert_true(written < 0 || (size_t)written == len);
	return written < 0 ? errno : 0;
}

TEST(write_makes_a_context_with_an_event_file)
{
	struct {
		struct ib_uverbs_get_context_resp core;
		struct mlx5_ib_alloc_ucontext_resp driver;
	} out = {};
	struct {
		struct ib_uverbs_cmd_hdr hdr;
		uint64_t response;
		struct mlx5_ib_alloc_ucontext_req_v2 driver;
	} in = { { IB_USER_VERBS_CMD_GET_CONTEXT, sizeof(in) / 4, sizeof(out) / 4 } };
	struct ib_uverbs_async_event_desc event;
	int fd = open(NODE, O_RDWR);

	discard_events(open_device("mlx5_0"), "eth0");
	in.response = (uintptr_t)&out;
	assert_int_equal(write_error(fd, &in, sizeof(in)), EOPNOTSUPP);
	assert_int_equal(fcntl(out.core.async_fd, F_GETFD), -1);

	in.driver.lib_caps = MLX5_LIB_CAP_DYN_UAR;
	assert_int_equal(write_error(fd, &in, sizeof(in)), 0);
	assert_int_equal(out.driver.num_ports, 1);
	assert_int_equal(fcntl(out.core.async_fd, F_GETFD), FD_CLOEXEC);
	set_up("eth0", true);
	assert_int_equal(read(out.core.async_fd, &event, sizeof(event)), sizeof(event));
	assert_int_equal(event.event_type, IBV_EVENT_PORT_ACTIVE);
	close(out.core.async_fd);
	close(fd);
}

TEST(write_commands_are_checked)
{
	struct ib_uverbs_query_port_resp out = {};
	struct query {
		struct ib_uverbs_cmd_hdr hdr;
		uint64_t response;
		uint64_t port;
	} bad, good = { { IB_USER_VERBS_CMD_QUERY_PORT, 6, sizeof(out) / 4 }, (uintptr_t)&out, 1 };
	int fd = open_device("mlx5_0")->cmd_fd;
	pid_t child;
	int status;

	assert_int_equal(write_error(fd, &good, sizeof(good)), 0);
	assert_int_equal(out.link_layer, IBV_LINK_LAYER_ETHERNET);
	assert_int_equal(write_error(fd, &good, 4), EINVAL);
	assert_int_equal(write_error(fd, &good, sizeof(good) - 4), EINVAL);

	bad = good;
	bad.hdr.in_words = 4;
	assert_int_equal(write_error(fd, &bad, 16), ENOSPC);
	bad = good;
	bad.hdr.out_words--;
	assert_int_equal(write_error(fd, &bad, sizeof(bad)), ENOSPC);
	bad = good;
	bad.response = BAD_POINTER;
	assert_int_equal(write_error(fd, &bad, sizeof(bad)), EFAULT);
	bad = good;
	bad.port = 2;
	assert_int_equal(write_error(fd, &bad, sizeof(bad)), EINVAL);
	bad = good;
	bad.hdr.command = 200;
	assert_int_equal(write_error(fd, &bad, sizeof(bad)), EOPNOTSUPP);
	bad = good;
	bad.hdr.command |= 0x100;
	assert_int_equal(write_error(fd, &bad, sizeof(bad)), EINVAL);

	child = fork();
	if (!child)
		_exit(setuid(1000) || write(fd, &good, sizeof(good)) != -1 ? 0 : errno);
	waitpid(child, &status, 0);
	assert_int_equal(WEXITSTATUS(status), EACCES);
}

TEST(write_extended_query_fits_any_library)
{
	struct {
		struct ib_uverbs_ex_query_device_resp core;
		uint64_t future;
		uint32_t driver[2];
	} out = { .future = 1 };
	struct {
		struct ib_uverbs_cmd_hdr hdr;
		struct ib_uverbs_ex_cmd_hdr ex;
		struct ib_uverbs_ex_query_device query;
	} in = {
		{ IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE, 1,
		  sizeof(out) / 8 - 1 },
		{ (uintptr_t)&out, 0, 1 },
	};
	int fd = open_device("mlx5_0")->cmd_fd;

	assert_int_equal(write_error(fd, &in, sizeof(in)), 0);
	assert_int_equal(out.core.base.vendor_part_id, 0x101d);
	assert_int_equal(out.core.response_length, sizeof(out.core));
	assert_int_equal(out.future, 0);
	assert_int_equal(out.driver[1], sizeof(out.driver));

	assert_int_equal(write_error(fd, &in, sizeof(in) - 8), EINVAL);
	in.query.comp_mask = 1;
	assert_int_equal(write_error(fd, &in, sizeof(in)), EINVAL);
	in.query.comp_mask = 0;
	in.hdr.out_words = 1;
	assert_int_equal(write_error(fd, &in, sizeof(in)), ENOSPC);
}

static int mmap_error(struct ibv_context *ctx, size_t len, int flags, off_t offset)
{
	void *page = mmap(NULL, len, PROT_WRITE, flags, ctx->cmd_fd, offset);

	return page == MAP_FAILED ? errno : munmap(page, len);
}

TEST(mmap_gives_only_the_contexts_own_pages)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct ibv_context *other = open_device("mlx5_0");
	struct uar uar;

	assert_int_equal(uar_alloc(ctx, &uar), 0);
	assert_int_equal(mmap_error(ctx, 4096, MAP_SHARED, uar.offset), 0);
	assert_int_equal(mmap_error(ctx, 8192, MAP_SHARED, uar.offset), EINVAL);
	assert_int_equal(mmap_error(ctx, 4096, MAP_PRIVATE, uar.offset), EINVAL);
	assert_int_equal(mmap_error(ctx, 4096, MAP_SHARED, uar.offset + 4096), EINVAL);
	assert_int_equal(mmap_error(ctx, 4096, MAP_SHARED, 0), EINVAL);
	assert_int_equal(mmap_error(other, 4096, MAP_SHARED, uar.offset), EINVAL);
	assert_int_equal(uar_destroy(other, uar.handle), ENOENT);
}

TEST(mmap_is_revoked_with_its_object)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct ibv_context *other = open_device("mlx5_0");
	struct uar uar, others_uar;
	uint32_t *page, *others_page;

	assert_int_equal(uar_alloc(ctx, &uar), 0);
	assert_int_equal(uar_alloc(other, &others_uar), 0);
	page = uar_map(ctx, &uar);
	others_page = uar_map(other, &others_uar);
	assert_true(reaches_card(page));

	assert_int_equal(uar_destroy(ctx, uar.handle), 0);
	assert_int_equal(uar_destroy(ctx, uar.handle), ENOENT);
	assert_int_equal(mmap_error(ctx, 4096, MAP_SHARED, uar.offset), EINVAL);
	assert_false(reaches_card(page));
	assert_true(reaches_card(others_page));
	munmap(page, uar.length);
	munmap(others_page, uar.length);
}

TEST(object_is_undone_when_its_reply_faults)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct uar *read_only = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long uars = model_stat("objects.uar");
	union request req;

	request_init(&req, MLX5_IB_OBJECT_UAR, MLX5_IB_METHOD_UAR_OBJ_ALLOC);
	request_add(&req, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, 0, 0);
	request_add(&req, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE, 8, MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC);
	request_add(&req, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, 8, (uintptr_t)read_only);
	request_add(&req, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, 4, (uintptr_t)read_only);
	request_add(&req, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, 4, (uintptr_t)read_only);
	assert_int_equal(request_send(ctx->cmd_fd, &req), EFAULT);
	req.hdr.attrs[1].data = MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC + 1;
	assert_int_equal(request_send(ctx->cmd_fd, &req), EOPNOTSUPP);
	assert_int_equal(model_stat("objects.uar"), uars);
	munmap(read_only, 4096);
}

TEST(objects_go_with_a_killed_process)
{
	struct ibv_device *device = open_device("mlx5_0")->device;
	long uars = model_stat("objects.uar");
	pid_t child = fork();

	if (!child) {
		ibv_open_device(device);
		pause();
	}
	wait_until(model_stat("objects.uar") > uars);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	assert_int_equal(model_stat("objects.uar"), uars);
}

TEST(event_survives_a_bad_read)
{
	struct ibv_context *ctx = open_device("mlx5_0");
	struct pollfd ready = { .fd = ctx->async_fd, .events = POLLIN };
	void *read_only = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ib_uverbs_async_event_desc event;

	discard_events(ctx, "eth0");
	fcntl(ctx->async_fd, F_SETFL, O_NONBLOCK);
	assert_int_equal(read(ctx->async_fd, &event, sizeof(event)), -1);
	assert_int_equal(errno, EAGAIN);

	set_up("eth0", true);
	assert_int_equal(poll(&ready, 1, WAIT_TIMEOUT_MS), 1);
	assert_int_equal(read(ctx->async_fd, &event, sizeof(event) - 1), -1);
	assert_int_equal(errno, EINVAL);
	assert_int_equal(read(ctx->async_fd, read_only, sizeof(event)), -1);
	assert_int_equal(errno, EFAULT);
	expect_event(ctx, IBV_EVENT_PORT_ACTIVE, 1);
	munmap(read_only, 4096);
}

TEST(device_node_and_sysfs_are_upstreams)
{
	static const char *const files[][2] = {
		{ "infiniband/mlx5_1/node_guid", "0202:c903:0000:0101" },
		{ "infiniband/mlx5_1/sys_image_guid", "0202:c903:0000:0100" },
		{ "infiniband/mlx5_1/node_type", "1: CA" },
		{ "infiniband/mlx5_1/fw_ver", "22.41.1000" },
		{ "infiniband/mlx5_1/board_id", "MT_0000000359" },
		{ "infiniband/mlx5_1/hca_type", "MT4125" },
		{ "infiniband/mlx5_1/uevent", "NAME=mlx5_1" },
		{ "infiniband/mlx5_1/ports/1/link_layer", "Ethernet" },
		{ "infiniband/mlx5_1/ports/1/pkeys/0", "0xffff" },
		{ "infiniband_verbs/abi_version", "6" },
		{ "infiniband_verbs/uverbs1/abi_version", "1" },
		{ "infiniband_verbs/uverbs1/ibdev", "mlx5_1" },
	};
	const char *desc = "/sys/class/infiniband/mlx5_1/node_desc";
	struct stat node;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_string_equal(read_text(format("/sys/class/%s", files[i][0])), files[i][1]);
	assert_int_equal(stat(NODE, &node), 0);
	assert_int_equal(node.st_rdev, makedev(231, 192));
	assert_int_equal(node.st_mode, S_IFCHR | 0666);

	write_text(desc, "rack 7 %s\n");
	assert_int_equal(try_write_text(desc, format("%065d", 0)), EINVAL);
	assert_int_equal(try_write_text(desc, "two\nlines"), EINVAL);
	assert_string_equal(read_text(desc), "rack 7 %s");
}
