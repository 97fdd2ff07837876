// SPDX-License-Identifier: GPL-2.0
/* DEVX keeps contexts apart, and leaves nothing behind. */
#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "../lib/cards.h"
#include "../lib/device.h"
#include "../lib/direct.h"
#include "../lib/endpoint.h"
#include "../lib/events.h"
#include "../lib/model.h"
#include "../lib/objects.h"
#include "../lib/process.h"
#include "../lib/text.h"
#include "../lib/verb_copy.h"
#include "../lib/wait.h"

static struct direct_objects make_all(void)
{
	struct direct_objects all;

	assert_true(try_to_make_direct(open_idle(), &all));
	must(try_to_use_direct(&all));
	return all;
}

/* Returns 0 or the errno. */
static int try_command(struct ibv_context *ctx, const uint32_t *in)
{
	uint32_t out[4];
	struct mlx5dv_devx_obj *made = mlx5dv_devx_obj_create(ctx, in, DEVX_WORDS * sizeof(*in),
							      out, sizeof(out));

	return made ? mlx5dv_devx_obj_destroy(made) : errno;
}

/* Each command that works with our own objects is refused with any one of the victim's. */
static void name_the_victims_objects(void *arg)
{
	uint32_t own[DEVX_WORDS], in[DEVX_WORDS], out[DEVX_WORDS];
	const struct devx_ids *victims = arg;
	struct direct_objects all;
	uint32_t tried = 0;

	assert_true(try_to_make_devx(open_idle(), &all, DEVX_KINDS));
	for (enum devx_kind kind = DEVX_KINDS - 1; kind >= DEVX_PD; kind--) {
		if (devx_query_command(in, kind, victims)) {
			assert_int_equal(mlx5dv_devx_obj_query(all.devx[kind], in, sizeof(in), out,
							       sizeof(out)),
					 EINVAL);
			tried |= 1 << kind;
		}
		must(mlx5dv_devx_obj_destroy(all.devx[kind]));
		devx_create_command(own, kind, &all.ids);
		must(try_command(all.ctx, own));

		for (enum devx_kind named = 0; named < kind; named++) {
			struct devx_ids mixed = all.ids;

			mixed.of[named] = victims->of[named];
			devx_create_command(in, kind, &mixed);
			if (!memcmp(in, own, sizeof(in)))
				continue;
			if (!try_command(all.ctx, in))
				fail_msg("kind %d could name another's object of kind %d", kind,
					 named);
			tried |= 1 << named;
		}
	}
	/* No command here names an XRCD or an entry, and neither has a query. */
	assert_int_equal(tried | 1 << DEVX_XRCD | 1 << DEVX_ENTRY, (1 << DEVX_KINDS) - 1);
}

TEST(devx_objects_are_safe_from_a_second_process)
{
	struct direct_objects all = make_all();

	expect_model_complaints();
	expect_child_passes(in_child(name_the_victims_objects, &all.ids));
	must(try_to_destroy_direct(&all, 0));
}

TEST(devx_refuses_what_would_reach_beyond_the_context)
{
	const uint16_t forbidden[] = { MLX5_CMD_OP_TEARDOWN_HCA, MLX5_CMD_OP_MANAGE_PAGES,
				       MLX5_CMD_OP_ACCESS_REG,	 MLX5_CMD_OP_CREATE_EQ,
				       MLX5_CMD_OP_CREATE_UMEM,	 MLX5_CMD_OP_CREATE_UCTX,
				       MLX5_CMD_OP_DEALLOC_PD,	 MLX5_CMD_OP_SET_FLOW_TABLE_ROOT };
	struct direct_objects all = make_all();
	uint32_t in[DEVX_WORDS] = {}, out[4];

	for (size_t i = 0; i < ARRAY_SIZE(forbidden); i++) {
		DEVX_SET(nop_in, in, opcode, forbidden[i]);
		assert_int_equal(try_command(all.ctx, in), EINVAL);
		assert_int_equal(mlx5dv_devx_general_cmd(all.ctx, in, sizeof(in), out, sizeof(out)),
				 EINVAL);
	}

	devx_create_command(in, DEVX_MKEY, &all.ids);
	DEVX_SET(create_mkey_in, in, memory_key_mkey_entry.access_mode_1_0,
		 MLX5_MKC_ACCESS_MODE_PA);
	assert_int_equal(try_command(all.ctx, in), EINVAL);
	devx_create_command(in, DEVX_MKEY, &all.ids);
	DEVX_SET(create_mkey_in, in, memory_key_mkey_entry.bsf_en, 1);
	assert_int_equal(try_command(all.ctx, in), EOPNOTSUPP);

	/* The kernel's uid in a command is overwritten, so the queue cannot lie past the umem. */
	expect_model_complaints();
	devx_create_command(in, DEVX_QP, &all.ids);
	DEVX_SET64(create_qp_in, in, wq_umem_offset, 1 << 20);
	assert_int_equal(try_command(all.ctx, in), EREMOTEIO);
	devx_create_command(in, DEVX_QP, &all.ids);
	DEVX_SET(create_qp_in, in, qpc.rlky, 1);
	assert_int_equal(try_command(all.ctx, in), EREMOTEIO);
	must(try_to_destroy_direct(&all, 0));
}

static void make_without_raw_rights(void *unused)
{
	struct direct_objects all;
	uint32_t in[DEVX_WORDS];

	drop_capability(CAP_NET_RAW);
	assert_true(try_to_make_devx(open_idle(), &all, DEVX_DOMAIN));
	devx_create_command(in, DEVX_TABLE, &all.ids);
	assert_int_equal(try_command(all.ctx, in), EREMOTEIO);
	assert_false(try_to_make_devx(open_idle(), &all, DEVX_SQ + 1));
}

TEST(devx_needs_a_right_only_for_raw_ethernet)
{
	expect_model_complaints();
	expect_child_passes(in_child(make_without_raw_rights, NULL));
}

TEST(devx_object_in_use_stays)
{
	struct direct_objects all = make_all();

	expect_model_complaints();
	assert_int_equal(mlx5dv_devx_umem_dereg(all.umem), EBUSY);
	assert_int_equal(mlx5dv_devx_obj_destroy(all.devx[DEVX_CQ]), EBUSY);
	assert_int_equal(mlx5dv_devx_obj_destroy(all.devx[DEVX_TABLE]), EBUSY);
	must(try_to_destroy_direct(&all, 0));
}

static void make_and_die(void *unused)
{
	make_all();
	raise(SIGKILL);
}

static void kill_an_owner(void)
{
	int status;

	waitpid(in_child(make_and_die, NULL), &status, 0);
	assert_int_equal(WTERMSIG(status), SIGKILL);
}

TEST(devx_objects_go_with_a_killed_process)
{
	long before;

	kill_an_owner();
	before = resources_held();
	kill_an_owner();
	wait_until(resources_held() == before);
}

/* libmlx5 keeps the mapping of device memory that it could not free, so this runs in a child. */
static void lose_device(const char *file, const char *text)
{
	long pinned = pinned_pages();
	struct direct_objects all = make_all();

	write_text(file, text);
	expect_fatal_event(all.ctx);
	wait_until(pinned_pages() == pinned);
	must(try_to_destroy_direct(&all, EIO));
	close_device(all.ctx);
}

static void unbind_owned_device(void *unused)
{
	lose_device(DRIVER_DIR "unbind", pf_name(0));
}

static void reset_owned_device(void *unused)
{
	lose_device(format(DRIVER_DIR "%s/reset", pf_name(0)), "1");
}

TEST(devx_objects_go_with_a_reset_or_a_removal)
{
	long leaks = model_leaks();
	struct direct_objects all;

	expect_child_passes(in_child(unbind_owned_device, NULL));
	write_text(DRIVER_DIR "bind", pf_name(0));
	assert_int_equal(model_leaks(), leaks);
	expect_child_passes(in_child(reset_owned_device, NULL));
	all = make_all();
	must(try_to_destroy_direct(&all, 0));
}

TEST(var_is_mapped_where_firmware_offers_them)
{
	struct ibv_context *ctx = open_idle();
	struct mlx5dv_var *var;
	void *doorbell;

	assert_null(mlx5dv_alloc_var(ctx, 0));
	assert_int_equal(errno, EOPNOTSUPP);
	model("fault vars 0");
	write_text(DRIVER_DIR "unbind", pf_name(0));
	write_text(DRIVER_DIR "bind", pf_name(0));

	ctx = open_idle();
	var = mlx5dv_alloc_var(ctx, 0);
	assert_non_null(var);
	doorbell = mmap(NULL, var->length, PROT_WRITE, MAP_SHARED, ctx->cmd_fd, var->mmap_off);
	assert_ptr_not_equal(doorbell, MAP_FAILED);
	must(munmap(doorbell, var->length));
	mlx5dv_free_var(var);
	unbind_all();
}

TEST(devx_answers_a_query_in_the_background)
{
	struct direct_objects all = make_all();
	union {
		struct mlx5dv_devx_async_cmd_hdr header;
		uint32_t room[DEVX_WORDS + 2];
	} answer;

	assert_true(is_readable(all.answers->fd, WAIT_TIMEOUT_MS));
	must(mlx5dv_devx_get_async_cmd_comp(all.answers, &answer.header, sizeof(answer)));
	assert_int_equal(answer.header.wr_id, 1);
	assert_int_equal(DEVX_GET(query_cq_out, answer.header.out_data, cq_context.uar_page),
			 all.uar->page_id);
	assert_false(is_readable(all.answers->fd, 0));
	must(try_to_destroy_direct(&all, 0));
}
