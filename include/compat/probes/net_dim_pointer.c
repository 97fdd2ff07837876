// SPDX-License-Identifier: GPL-2.0
/* net_dim() takes its sample by pointer. */
#include <linux/build_bug.h>
#include <linux/dim.h>

static_assert(__same_type(&net_dim, void (*)(struct dim *, const struct dim_sample *)));
