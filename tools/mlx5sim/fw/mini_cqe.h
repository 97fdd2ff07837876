/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CQE compression. Frames that arrive together share one CQE, the title, and each has only a
 * mini CQE of 8 bytes. Such a session takes as many slots of the CQ as it has frames.
 */
#ifndef MLX5SIM_FW_MINI_CQE_H
#define MLX5SIM_FW_MINI_CQE_H

#include "cq.h"

#define MINI_CQE_SIZE 8
#define MINI_CQES_PER_SLOT (CQE_SIZE / MINI_CQE_SIZE)
#define MAX_SESSION 64
#define SESSION_US 20 /* how long the first frame waits for others */

/* What a mini CQE has besides the byte count */
enum mini_cqe_format {
	MINI_CQE_HASH = 0,
	MINI_CQE_CHECKSUM = 1,
	MINI_CQE_CHECKSUM_STRIDE = 3,
};

struct cqe_session {
	enum mini_cqe_format format;
	u32 count;
	u8 title[CQE_SIZE];
	u8 minis[MAX_SESSION][MINI_CQE_SIZE];
};

/* Returns false if the session is full, or @cqe differs in what a mini CQE cannot say. */
bool session_add(struct cqe_session *session, const u8 cqe[CQE_SIZE]);

/* Make the title that of a compressed session, unless it has only one frame. */
void session_close(struct cqe_session *session);

/* How many slots after the title the mini CQEs from number @first on lie */
static inline u32 session_slot(u32 first)
{
	return first ?: 1;
}

#endif
