/* SPDX-License-Identifier: GPL-2.0 */
/* A pcap file of the frames on all cables. */
#ifndef MLX5SIM_FABRIC_CAPTURE_H
#define MLX5SIM_FABRIC_CAPTURE_H

#include "../base/util.h"

struct capture;

/* Returns NULL and sets errno on failure. The other calls do nothing for NULL. */
struct capture *capture_open(const char *path, bool is_ib);
/* Only InfiniBand's captures have the link's checksum, and so show whether it is bad. */
void capture_frame(struct capture *capture, const u8 *frame, size_t len, bool bad_fcs);

/* Returns false if the file is incomplete. */
bool capture_close(struct capture *capture);

#endif
