// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "mini_cqe.h"

#define MINI_BYTE_COUNT 4

static void copy_varying(u8 *to, const u8 *from)
{
	memcpy(to + CQE_HASH, from + CQE_HASH, 4);
	memcpy(to + CQE_CHECKSUM, from + CQE_CHECKSUM, 2);
	memcpy(to + CQE_BYTE_COUNT, from + CQE_BYTE_COUNT, 4);
	memcpy(to + CQE_WQE_COUNTER, from + CQE_WQE_COUNTER, 2);
}

bool session_add(struct cqe_session *session, const u8 cqe[CQE_SIZE])
{
	u8 rest[CQE_SIZE], *mini;

	if (!session->count) {
		memcpy(session->title, cqe, CQE_SIZE);
		memset(session->minis, 0, sizeof(session->minis));
	}
	copy_varying(memcpy(rest, cqe, CQE_SIZE), session->title);
	if (session->count == MAX_SESSION || memcmp(rest, session->title, CQE_SIZE) != 0)
		return false;

	mini = session->minis[session->count++];
	if (session->format == MINI_CQE_HASH)
		memcpy(mini, cqe + CQE_HASH, 4);
	else
		memcpy(mini, cqe + CQE_CHECKSUM, 2);
	if (session->format == MINI_CQE_CHECKSUM_STRIDE)
		memcpy(mini + 2, cqe + CQE_WQE_COUNTER, 2);
	memcpy(mini + MINI_BYTE_COUNT, cqe + CQE_BYTE_COUNT, 4);
	return true;
}

void session_close(struct cqe_session *session)
{
	if (session->count == 1)
		return;
	session->title[CQE_OP_OWN] |= CQE_COMPRESSED;
	store_be(session->title + CQE_BYTE_COUNT, 4, session->count);
}
