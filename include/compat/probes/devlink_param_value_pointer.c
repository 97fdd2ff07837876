// SPDX-License-Identifier: GPL-2.0
/* A devlink parameter's value is passed by pointer. */
#include <net/devlink.h>

static_assert(sizeof(((struct devlink_param *)NULL)->validate(NULL, 0, NULL, NULL)));
