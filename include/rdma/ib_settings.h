/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What outlives an RDMA device. A reset, or a bond that comes or goes, removes a
 * device and later registers another in its place. The new one has the old one's
 * name, character device number, namespace, node description, cgroup limits,
 * adaptive moderation, counter modes and GID indices, because the driver gives it
 * the same settings.
 */
#ifndef _RDMA_IB_SETTINGS_H
#define _RDMA_IB_SETTINGS_H

struct ib_settings;

struct ib_settings *ib_settings_create(void);
void ib_settings_destroy(struct ib_settings *settings);

#endif
