/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An input is a list of steps of one size. The first chooses how the unit tests'
 * rig is set up. Each of the others builds something valid, may damage it, and
 * hands it to the model.
 */
#ifndef MLX5SIM_FUZZ_FUZZ_H
#define MLX5SIM_FUZZ_FUZZ_H

#include <sys/param.h>

#include "../tests/nic.h"
#include "../tests/rdma.h"

#define STEP_SIZE 64

/* Each target has the first two, and may have the third. */
void target_setup(void);
void target_step(void);
void target_teardown(void);

/* libFuzzer's interface, whose own header is for C++ */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);

/* input.c. Choices use up the step's bytes. Past its end they are 0, and never the rare case. */
u64 take(size_t bytes);
u32 below(u32 limit);
bool one_in(u32 odds);
/* Up to about 2^@log_max, with a liking for small numbers and for powers of two. */
u32 any_size(u8 log_max);
#define CHOICES(...) ((const u64[]){ __VA_ARGS__ })
#define ONE_OF(...) (CHOICES(__VA_ARGS__)[below(sizeof(CHOICES(__VA_ARGS__)) / sizeof(u64))])
void damage(u8 *bytes, size_t len);

/* world.c. Alice and the Ethernet queues are on this function. Bob may be there too. */
#define HOME rig_driver(0, 0)

enum key_kind {
	KEY_MW,
	KEY_MTT, /* UMRs may change this one and the MW */
	KEY_HUGE, /* 1 GiB that repeats a few pages */
	KEY_PAGED, /* all its pages fault */
	KEY_MEMIC,
	KEY_UMEM,
	KEY_KINDS
};

extern struct world {
	struct test_srq srqs[2]; /* Alice's and Bob's, if their QPs have one */
	u32 keys[KEY_KINDS];
	struct nic_sq sq;
	struct nic_rq rqs[2];
} world;

extern const u8 group_gid[GID_SIZE];

void world_create(void);
void reconnect(struct end *end);
/* The number of a live object, most often the newest, or 0. */
u32 any_object(const struct function *fn, enum object_type type);
u32 any_key(const struct end *end);

/* steering.c */
void steering_create(void);
void choose_hash(u8 *tir_context);

/* traffic.c */
struct end *any_end(void);
void revive(struct end *end);
void post_any_work(struct end *end);
void post_any_receive(struct end *end);
struct test_frame any_frame(u8 log_payload);
void post_any_frame(void);
void post_any_buffers(void);
void arrive(const u8 *frame, size_t len);
void poll_queues(void);
void pass_time(u64 ns);
/* Whether the model has sent as many frames as one input may cost. */
bool traffic_is_spent(void);

/* umr.c */
void post_any_umr(struct end *end);

/* forms.c. Fill in the command that is begun in rig.in, so that @fn may well accept it. */
void fill_form(const struct function *fn, const struct command_def *def);
void name_object(const struct function *fn, const struct command_def *def);
u16 any_function_id(void);

#endif
