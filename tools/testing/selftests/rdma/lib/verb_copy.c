// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>

#include <infiniband/mlx5dv.h>

#include "model.h"
#include "objects.h"
#include "process.h"
#include "uverbs.h"
#include "verb_copy.h"

#define MAX_ATTRS ((sizeof(union request) - sizeof(struct ib_uverbs_ioctl_hdr)) / 16)
#define GUARD 16
#define GUARD_BYTE 0xa5
#define BUF_MARGIN (1 << 20)
#define SLOT (UINT16_MAX + 1UL + 4096)

/* write()'s header gives the sizes of the core's and the driver's response in units of 8 bytes. */
#define RESPONSE_ROOM (2 * 8 * (UINT16_MAX + 1UL))

uint8_t *buffer_of(int i)
{
	static uint8_t *slots;

	if (!slots)
		slots = map_pages(MAX_ATTRS * SLOT + RESPONSE_ROOM);
	return slots + i * SLOT;
}

/* The format does not say whether a short attribute is a number or points to an output. */
static bool has_buffer(const struct ib_uverbs_attr *attr)
{
	return attr->len > sizeof(attr->data) || (attr->len && attr->data >> 46 == 1);
}

union request *copy_verb(const struct ib_uverbs_ioctl_hdr *original)
{
	static union request copy;

	memset(&copy, 0, sizeof(copy));
	memcpy(&copy, original, original->length);
	for (int i = 0; i < original->num_attrs; i++) {
		struct ib_uverbs_attr *attr = &copy.hdr.attrs[i];

		if (!has_buffer(attr))
			continue;
		memset(buffer_of(i), 0, attr->len + 256);
		if (attr->len > sizeof(attr->data))
			memcpy(buffer_of(i), (void *)(uintptr_t)attr->data, attr->len);
		attr->data = (uintptr_t)buffer_of(i);
	}
	return &copy;
}

static uint8_t *own_buffer(const struct ib_uverbs_attr *attr)
{
	uint64_t offset = attr->data - (uintptr_t)buffer_of(0);

	return offset < MAX_ATTRS * SLOT && offset % SLOT == 0 ? buffer_of(offset / SLOT) : NULL;
}

uint8_t *bytes_of(union request *copy, struct ib_uverbs_attr *attr)
{
	if (!attr || !attr->len)
		return NULL;
	return own_buffer(attr) ?: attr->len <= sizeof(attr->data) ? (uint8_t *)&attr->data : NULL;
}

struct ib_uverbs_attr *find_attr(union request *copy, uint16_t id)
{
	for (int i = 0; i < copy->hdr.num_attrs; i++)
		if (copy->hdr.attrs[i].attr_id == id)
			return &copy->hdr.attrs[i];
	return NULL;
}

bool is_legacy(const union request *copy)
{
	return copy->hdr.object_id == UVERBS_OBJECT_DEVICE &&
	       copy->hdr.method_id == UVERBS_METHOD_INVOKE_WRITE;
}

int send_copy(int fd, union request *copy)
{
	uint16_t longest[MAX_ATTRS] = {};
	uint8_t guard[GUARD];
	int err;

	memset(guard, GUARD_BYTE, GUARD);
	for (size_t i = 0; i < MAX_ATTRS; i++) {
		const struct ib_uverbs_attr *attr = &copy->hdr.attrs[i];
		size_t slot = (own_buffer(attr) - buffer_of(0)) / SLOT;

		if (own_buffer(attr) && attr->len > longest[slot])
			longest[slot] = attr->len;
	}
	for (size_t slot = 0; slot < MAX_ATTRS; slot++)
		if (longest[slot])
			memcpy(buffer_of(slot) + longest[slot], guard, GUARD);
	err = syscall(SYS_ioctl, fd, RDMA_VERBS_IOCTL, copy) ? errno : 0;
	for (size_t slot = 0; slot < MAX_ATTRS; slot++)
		if (longest[slot])
			assert_memory_equal(buffer_of(slot) + longest[slot], guard, GUARD);
	return err;
}

static size_t length_of(union request *copy, uint16_t id)
{
	const struct ib_uverbs_attr *attr = find_attr(copy, id);

	return attr ? attr->len : 0;
}

static void append(struct write_command *verb, const void *data, size_t len)
{
	if (len)
		memcpy(verb->bytes + verb->len, data, len);
	verb->len += len;
}

void to_write_command(union request *copy, struct write_command *verb)
{
	size_t in = length_of(copy, UVERBS_ATTR_CORE_IN),
	       out = length_of(copy, UVERBS_ATTR_CORE_OUT);
	size_t uhw_in = length_of(copy, UVERBS_ATTR_UHW_IN);
	size_t uhw_out = length_of(copy, UVERBS_ATTR_UHW_OUT);
	uint32_t command = find_attr(copy, UVERBS_ATTR_WRITE_CMD)->data;
	struct ib_uverbs_cmd_hdr plain = { command, (8 + in + uhw_in) / 4, (out + uhw_out) / 4 };
	struct ib_uverbs_cmd_hdr extended = { command, in / 8, out / 8 };
	struct ib_uverbs_ex_cmd_hdr more = { 0, uhw_in / 8, uhw_out / 8 };
	bool is_extended = command & IB_USER_VERBS_CMD_FLAG_EXTENDED;

	verb->len = 0;
	append(verb, is_extended ? &extended : &plain, sizeof(plain));
	append(verb, &more, is_extended ? sizeof(more) : 0);
	append(verb, bytes_of(copy, find_attr(copy, UVERBS_ATTR_CORE_IN)), in);
	append(verb, bytes_of(copy, find_attr(copy, UVERBS_ATTR_UHW_IN)), uhw_in);
	verb->response = out + uhw_out ? (uint64_t *)(verb->bytes + sizeof(plain)) : NULL;
	if (verb->response)
		*verb->response = (uintptr_t)buffer_of(MAX_ATTRS);
}

int write_verb(int fd, const struct write_command *verb)
{
	return write(fd, verb->bytes, verb->len) < 0 ? errno : 0;
}

long resources_held(void)
{
	return model_sum("objects", "-objects.transport_domain", "-objects.eq", "-objects.uctx") +
	       pinned_pages();
}

/*
 * A mutated copy can give the card a queue buffer that lies beside the library's, or one that the
 * library goes on to free. So the buffers are far apart and never reused, and none is in malloc()'s
 * heap.
 */
static void *alloc_queue_buf(size_t size, void *unused)
{
	return (uint8_t *)map_pages(size + 2 * BUF_MARGIN) + BUF_MARGIN;
}

static void keep_queue_buf(void *ring, void *unused)
{
}

int run_all_verbs(void)
{
	struct mlx5dv_ctx_allocators allocators = { alloc_queue_buf, keep_queue_buf };
	struct ibv_device **list = ibv_get_device_list(NULL), **device = list;
	struct ibv_context *ctx;
	struct objects all;
	int failures;

	while (strcmp(ibv_get_device_name(*device), "mlx5_0") != 0)
		device++;
	ctx = ibv_open_device(*device);
	ibv_free_device_list(list);
	if (!ctx)
		return 1;
	must(mlx5dv_set_context_attr(ctx, MLX5DV_CTX_ATTR_BUF_ALLOCATORS, &allocators));
	failures = !try_to_make(ctx, &all);
	failures += try_to_use(&all);
	failures += try_to_destroy(&all, 0);
	return failures + !!ibv_close_device(ctx);
}

bool has_legacy_form(const struct ib_uverbs_ioctl_hdr *hdr)
{
	return !(hdr->object_id & UVERBS_ID_NS_MASK) && hdr->object_id != UVERBS_OBJECT_DEVICE &&
	       hdr->object_id != UVERBS_OBJECT_ASYNC_EVENT &&
	       (hdr->object_id != UVERBS_OBJECT_MR || hdr->method_id == UVERBS_METHOD_MR_DESTROY);
}
