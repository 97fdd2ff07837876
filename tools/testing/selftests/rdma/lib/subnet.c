// SPDX-License-Identifier: GPL-2.0
#include "cards.h"
#include "device.h"
#include "model.h"
#include "process.h"
#include "subnet.h"
#include "text.h"
#include "wait.h"

#define PORTS 4
#define SMP_DR_LIDS 32

static bool all_are_active(void)
{
	for (int i = 0; i < PORTS; i++) {
		const char *path = format("/sys/class/infiniband/mlx5_%d/ports/1/state", i);

		if (!exists(path) || !strstr(read_text(path), "ACTIVE"))
			return false;
	}
	return true;
}

static void set_up_subnet(void)
{
	wait_until(all_are_active());
}

static bool has_partition(const char *device)
{
	return strtol(read_text(format("/sys/class/infiniband/%s/ports/1/pkeys/1", device)), NULL,
		      0);
}

static void tear_down_subnet(void)
{
	reset_model();
	model("width 1.0 4X");
	if (!unlink(SM_DIR "partitions.conf")) {
		run("subnet-manager sweep");
		wait_until(!has_partition("mlx5_0") && !has_partition("mlx5_2"));
	}
	/* This fails unless a test has stopped it. */
	run("subnet-manager start 2>/dev/null || true");
}

const struct fixture subnet = { "subnet", set_up_subnet, tear_down_subnet };

void await_active(struct ibv_context *ctx)
{
	wait_until(port_of(ctx).state == IBV_PORT_ACTIVE);
}

uint64_t guid_of(struct ibv_context *ctx)
{
	return be64toh(ibv_get_device_guid(ctx->device));
}

struct endpoint endpoint_by_lid(const char *device, enum ibv_qp_type type)
{
	struct endpoint ep = endpoint_on(open_device(device));

	ep.gid_index = NO_GID;
	ep.qp = make_qp(&ep, type, NULL);
	return ep;
}

int await_partition(struct ibv_context *ctx)
{
	wait_until(ibv_get_pkey_index(ctx, 1, htobe16(PARTITION)) > 0);
	return ibv_get_pkey_index(ctx, 1, htobe16(PARTITION));
}

int add_partition(struct ibv_context *ctx)
{
	FILE *file = fopen(SM_DIR "partitions.conf", "we");

	fprintf(file, "Default=0x7fff: ALL=full;\nother=%#x: ALL=full;\n", PARTITION);
	must(fclose(file));
	run("subnet-manager sweep");
	return await_partition(ctx);
}

struct sockaddr *gid_address(const union ibv_gid *gid, int ps, int port)
{
	struct sockaddr_ib *address = calloc(1, sizeof(struct sockaddr_storage));

	address->sib_family = AF_IB;
	address->sib_pkey = htobe16(0xffff);
	address->sib_sid = htobe64((uint64_t)ps << 16 | port);
	address->sib_sid_mask = htobe64(port ? UINT64_MAX : UINT64_MAX << 16);
	memcpy(&address->sib_addr, gid, sizeof(*gid));
	return (struct sockaddr *)address;
}

struct sockaddr *port_address(struct ibv_context *ctx, int ps, int port)
{
	union ibv_gid gid;

	must(ibv_query_gid(ctx, 1, 0, &gid));
	return gid_address(&gid, ps, port);
}

void add_rmpp_agent(int fd, uint64_t methods)
{
	const struct ib_user_mad_reg_req2 agent = { .qpn = 1,
						    .mgmt_class = VENDOR_CLASS,
						    .mgmt_class_version = 1,
						    .method_mask = { methods },
						    .oui = OUI,
						    .rmpp_version = 1 };

	must(register_agent(fd, agent));
}

void add_smp_agent(int fd, uint64_t methods)
{
	const struct ib_user_mad_reg_req2 agent = { .mgmt_class = CLASS_DIRECTED_SMP,
						    .mgmt_class_version = 1,
						    .method_mask = { methods } };

	must(register_agent(fd, agent));
}

struct packet directed_request(int attribute, int switch_port)
{
	struct packet smp = {
		.header = { .timeout_ms = WAIT_TIMEOUT_MS, .lid = PERMISSIVE_LID },
		.base_version = 1,
		.mgmt_class = CLASS_DIRECTED_SMP,
		.class_version = 1,
		.method = GET,
		.hop_count = 2,
		.attribute = htobe16(attribute),
	};

	memset(bytes_of(&smp) + SMP_DR_LIDS, 0xff, 2 * sizeof(uint16_t));
	bytes_of(&smp)[SMP_INITIAL_PATH + 1] = 1;
	bytes_of(&smp)[SMP_INITIAL_PATH + 2] = switch_port;
	return smp;
}
