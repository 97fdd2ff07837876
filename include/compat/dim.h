/* SPDX-License-Identifier: GPL-2.0 */
/* Later kernels pass net_dim() its sample by pointer. */
#ifndef _COMPAT_DIM_H
#define _COMPAT_DIM_H

#include <compat/probed.h>
#include <linux/dim.h>

#ifdef HAVE_NET_DIM_POINTER
#define compat_net_dim net_dim
#else
#define compat_net_dim(dim, sample) net_dim(dim, *(sample))
#endif

#endif
