// SPDX-License-Identifier: GPL-2.0
#include "frame.h"

u8 *frame_copy(u8 *to, const struct frame *frame)
{
	u8 *end = mempcpy(to, frame->head, frame->head_len);

	if (!frame->set_icrc)
		return to;
	if (frame->payload_len)
		end = mempcpy(end, frame->payload, frame->payload_len);
	memset(end, 0, to + frame->len - end);
	frame->set_icrc(to, frame->len);
	return to;
}
