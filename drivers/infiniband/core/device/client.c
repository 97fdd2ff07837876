// SPDX-License-Identifier: GPL-2.0
/*
 * Clients, and their attachment to devices.
 *
 * Attaching and detaching wait for firmware, so they hold only the device's own lock.
 * A client enters the list before it visits the devices, and a device enters the
 * registry before it visits the clients. So at least one of the two finds the other.
 */
#include <linux/cleanup.h>
#include <linux/noio.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "device/client.h"
#include "device/registry.h"

struct ib_attachment {
	struct list_head link;
	struct ib_client *client;
	void *data;
};

/*
 * Changed under ib_devices_rwsem, and read under that or any device's attach_lock. The latter
 * is safe because ib_client_unregister() goes on to take each device's.
 */
static DEFINE_XARRAY_ALLOC(clients);

static struct ib_attachment *find_attachment(struct ib_device *ibdev, struct ib_client *client)
{
	struct ib_attachment *att;

	list_for_each_entry(att, &ibdev->attachments, link)
		if (att->client == client)
			return att;
	return NULL;
}

static int attach(struct ib_device *ibdev, struct ib_client *client)
{
	lockdep_assert_held(&ibdev->attach_lock);
	if (find_attachment(ibdev, client))
		return 0;

	struct ib_attachment *att __free(kfree) = kzalloc(sizeof(*att), GFP_KERNEL);

	if (!att)
		return -ENOMEM;
	att->client = client;
	att->data = client->add(client, ibdev);
	if (IS_ERR_OR_NULL(att->data))
		return PTR_ERR_OR_ZERO(att->data);

	guard(rwsem_write)(&ib_devices_rwsem);
	list_add(&no_free_ptr(att)->link, &ibdev->attachments);
	return 0;
}

static void detach(struct ib_device *ibdev, struct ib_attachment *att)
{
	lockdep_assert_held(&ibdev->attach_lock);
	scoped_guard(rwsem_write, &ib_devices_rwsem)
		list_del(&att->link);
	att->client->remove(att->data);
	kfree(att);
}

/* After a failure some clients may be attached, so ib_clients_detach() must follow. */
int ib_clients_attach(struct ib_device *ibdev)
{
	struct ib_client *client;
	unsigned long id;

	xa_for_each(&clients, id, client) {
		int err = attach(ibdev, client);

		if (err)
			return err;
	}
	return 0;
}

/* Clients are detached in the reverse order of their attachment. */
void ib_clients_detach(struct ib_device *ibdev)
{
	struct ib_attachment *att, *next;

	list_for_each_entry(att, &ibdev->attachments, link)
		if (att->client->withdraw)
			att->client->withdraw(att->data);
	list_for_each_entry_safe(att, next, &ibdev->attachments, link)
		detach(ibdev, att);
}

static int detach_client(struct ib_device *ibdev, struct ib_client *client)
{
	struct ib_attachment *att = find_attachment(ibdev, client);

	if (att)
		detach(ibdev, att);
	return 0;
}

/* Call @visit for each registered device, under its attach_lock, until one fails. */
static int visit_devices(int (*visit)(struct ib_device *ibdev, struct ib_client *client),
			 struct ib_client *client)
{
	struct ib_device *ibdev;
	unsigned long index = 0;
	int err = 0;

	while (!err && (ibdev = ib_device_get_from(index, NULL))) {
		scoped_guard(mutex_noio, &ibdev->attach_lock)
			err = ib_device_is_registered(ibdev) ? visit(ibdev, client) : 0;
		index = ibdev->index + 1UL;
		ib_put_device(ibdev);
	}
	return err;
}

/**
 * ib_client_register() - attach a client to all present and future devices
 * @client: the client
 *
 * Return: 0, or an error with the client attached to none.
 */
int ib_client_register(struct ib_client *client)
{
	static u32 next_id; /* rising, so that clients are attached in order */
	int err;

	scoped_guard(rwsem_write, &ib_devices_rwsem)
		err = xa_alloc_cyclic(&clients, &client->id, client, xa_limit_31b, &next_id,
				      GFP_NOIO);
	if (err < 0)
		return err;
	err = visit_devices(attach, client);
	if (err)
		ib_client_unregister(client);
	return err;
}
EXPORT_SYMBOL_GPL(ib_client_register);

/**
 * ib_client_unregister() - detach a client from all devices
 * @client: a registered client
 */
void ib_client_unregister(struct ib_client *client)
{
	scoped_guard(rwsem_write, &ib_devices_rwsem)
		xa_erase(&clients, client->id);
	visit_devices(detach_client, client);
}
EXPORT_SYMBOL_GPL(ib_client_unregister);

static int get_common_chardev(const char *name, struct ib_chardev *chardev)
{
	struct ib_client *client;
	unsigned long id;

	xa_for_each(&clients, id, client) {
		if (client->chardev.dev && !strcmp(client->name, name)) {
			*chardev = client->chardev;
			return 0;
		}
	}
	return -ENOENT;
}

/* @ibdev is NULL for a character device that serves them all. */
int ib_device_get_chardev(struct ib_device *ibdev, const char *client, struct ib_chardev *chardev)
{
	const struct ib_attachment *att;

	lockdep_assert_held(&ib_devices_rwsem);
	if (!ibdev)
		return get_common_chardev(client, chardev);
	list_for_each_entry(att, &ibdev->attachments, link) {
		if (att->client->get_chardev && !strcmp(att->client->name, client)) {
			att->client->get_chardev(att->data, chardev);
			return 0;
		}
	}
	return -ENOENT;
}
