/* SPDX-License-Identifier: GPL-2.0 */
/* devlink's parameters and health reporters */
#ifndef _COMPAT_DEVLINK_H
#define _COMPAT_DEVLINK_H

#include <compat/probed.h>
#include <net/devlink.h>

/* Declare a parameter's get(), which later kernels also give an extack. */
#ifdef HAVE_DEVLINK_PARAM_GET_EXTACK
#define COMPAT_PARAM_GET(name, args...) name(args, struct netlink_ext_ack *extack)
#else
#define COMPAT_PARAM_GET(name, args...) name(args)
#endif

/* Later kernels pass a parameter's value by pointer. */
#ifdef HAVE_DEVLINK_PARAM_VALUE_POINTER
#define COMPAT_PARAM_VALUE(name) union devlink_param_value *(name)
#define compat_param_value(arg) (*(arg))
#define compat_param_driverinit_set(devlink, id, value) \
	devl_param_driverinit_value_set(devlink, id, &(value))
#else
#define COMPAT_PARAM_VALUE(name) union devlink_param_value name
#define compat_param_value(arg) (arg)
#define compat_param_driverinit_set devl_param_driverinit_value_set
#endif

/* Later kernels keep the grace period in @ops, which must therefore be this reporter's alone. */
#ifdef HAVE_DEVLINK_DEFAULT_GRACEFUL_PERIOD
#define compat_health_reporter_create(devlink, ops, grace_ms, priv) \
	({                                                          \
		(ops)->default_graceful_period = (grace_ms);        \
		devl_health_reporter_create(devlink, ops, priv);    \
	})
#else
#define compat_health_reporter_create devl_health_reporter_create
#endif

#endif
