/* SPDX-License-Identifier: GPL-2.0 */
/* A copy of one of libibverbs's ioctls, with buffers of its own, to be mutated and sent. */
#ifndef SELFTESTS_VERB_COPY_H
#define SELFTESTS_VERB_COPY_H

#include "uverbs.h"

/* There is one at a time. Attribute i's buffer is buffer_of(i), whatever its length becomes. */
union request *copy_verb(const struct ib_uverbs_ioctl_hdr *original);
uint8_t *buffer_of(int i);

/* Where an attribute's bytes are, or NULL if it has none or points elsewhere */
uint8_t *bytes_of(union request *copy, struct ib_uverbs_attr *attr);

struct ib_uverbs_attr *find_attr(union request *copy, uint16_t id);
bool is_legacy(const union request *copy);

/* Returns 0 or the errno. Fails the test if the kernel writes past a buffer's end. */
int send_copy(int fd, union request *copy);

/* A legacy command as write() takes it */
struct write_command {
	size_t len;
	uint64_t *response; /* within @bytes, or NULL */
	uint8_t bytes[2048];
};

void to_write_command(union request *copy, struct write_command *verb);
int write_verb(int fd, const struct write_command *verb);

/*
 * Firmware objects plus pinned pages. Transport domains, EQs and UCTXs are left out: the driver
 * makes those on first use and keeps them, even if that call fails.
 */
long resources_held(void);

/* Open mlx5_0, make, use and destroy all kinds of object, and close it. Returns the failures. */
int run_all_verbs(void);

/* Whether the library falls back on a legacy command if this method seems absent */
bool has_legacy_form(const struct ib_uverbs_ioctl_hdr *hdr);

#endif
