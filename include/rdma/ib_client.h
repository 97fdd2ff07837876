/* SPDX-License-Identifier: GPL-2.0 */
/* Clients: modules that serve every RDMA device. */
#ifndef _RDMA_IB_CLIENT_H
#define _RDMA_IB_CLIENT_H

#include <rdma/ib_device.h>

/**
 * struct ib_chardev - how userspace reaches a client's side of a device
 * @dev: the character device
 * @abi_version: the version of the driver's user ABI
 * @driver_id: selects the provider library
 */
struct ib_chardev {
	const struct device *dev;
	u32 abi_version;
	u32 driver_id;
};

/**
 * struct ib_client - a user of all RDMA devices
 * @name: what RDMA_NLDEV_CMD_GET_CHARDEV calls it
 * @add: Attach to a device. Returns the data for the other callbacks, NULL to
 *	pass the device by, or an ERR_PTR() that fails the registration.
 * @remove: Detach. The device still works, and must not be used afterwards.
 * @withdraw: The device is about to leave all its clients. Cut short any wait for the
 *	network that could hold up another client's @remove. Optional.
 * @get_chardev: Describe the character device. Optional.
 * @chardev: in place of that, one character device for all RDMA devices
 *
 * A device joins its clients in the order of their registration, and leaves them in the reverse.
 *
 * The callbacks may sleep, but must not register or unregister anything here. Those
 * for different devices may run at once. They can run in a WQ_MEM_RECLAIM worker; see
 * Documentation/develop/reclaim.rst.
 */
struct ib_client {
	const char *name;
	void *(*add)(struct ib_client *client, struct ib_device *ibdev);
	void (*remove)(void *data);
	void (*withdraw)(void *data);
	void (*get_chardev)(void *data, struct ib_chardev *chardev);
	struct ib_chardev chardev;

	/* private: */
	u32 id;
};

int ib_client_register(struct ib_client *client);
void ib_client_unregister(struct ib_client *client);

#endif
