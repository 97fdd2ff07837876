// SPDX-License-Identifier: GPL-2.0
/* Clients that ask to be told of every device. Each becomes a client of ours. */
#include "bridge.h"

#include <rdma/ib_client.h>

struct bridge_client {
	struct upstream_ib_client *abi;
	struct ib_client native;
};

struct attachment {
	struct upstream_ib_client *client;
	struct bridge_device *device;
	struct work_struct remove_work;
	struct completion removed;
};

static DEFINE_XARRAY_ALLOC(clients); /* by their client_id */

static void free_attachment(struct attachment *att)
{
	xa_erase(&att->device->abi.client_data, att->client->client_id);
	put_device(&att->device->abi.dev);
	kfree(att);
}

static void remove_work(struct work_struct *work)
{
	struct attachment *att = container_of(work, struct attachment, remove_work);
	struct upstream_ib_device *device = &att->device->abi;

	if (att->client->remove)
		att->client->remove(device, ib_get_client_data(device, att->client));
	complete(&att->removed);
}

/* To upstream, an error from add() only means that the client passes the device by. */
static void *attach(struct ib_client *native, struct ib_device *ibdev)
{
	struct upstream_ib_client *client = container_of(native, struct bridge_client, native)->abi;
	struct attachment *att __free(kfree) = kzalloc(sizeof(*att), GFP_KERNEL);
	int err;

	if (!att)
		return ERR_PTR(-ENOMEM);
	att->client = client;
	att->device = bridge_device_find(ibdev->index);
	if (!att->device)
		return NULL;
	INIT_WORK(&att->remove_work, remove_work);
	init_completion(&att->removed);

	/* ib_set_client_data() has no way to fail. */
	err = xa_reserve(&att->device->abi.client_data, client->client_id, GFP_KERNEL);
	if (err || (client->add && client->add(&att->device->abi))) {
		free_attachment(no_free_ptr(att));
		return ERR_PTR(err);
	}
	return no_free_ptr(att);
}

/* We may be in a WQ_MEM_RECLAIM worker, and clients flush queues that lack the flag. */
static void detach(void *data)
{
	struct attachment *att = data;

	queue_work(system_dfl_wq, &att->remove_work);
	wait_for_completion(&att->removed);
	free_attachment(att);
}

int ib_register_client(struct upstream_ib_client *abi)
{
	struct bridge_client *client = kzalloc(sizeof(*client), GFP_KERNEL);
	int err;

	if (!client)
		return -ENOMEM;
	client->abi = abi;
	client->native = (struct ib_client){ .name = abi->name, .add = attach, .remove = detach };
	err = xa_alloc(&clients, &abi->client_id, client, xa_limit_31b, GFP_KERNEL);
	if (err)
		goto free_client;
	err = ib_client_register(&client->native);
	if (err)
		goto free_id;
	return 0;

free_id:
	xa_erase(&clients, abi->client_id);
free_client:
	kfree(client);
	return err;
}
EXPORT_SYMBOL_GPL(ib_register_client);

void ib_unregister_client(struct upstream_ib_client *abi)
{
	struct bridge_client *client = xa_load(&clients, abi->client_id);

	ib_client_unregister(&client->native);
	kfree(xa_erase(&clients, abi->client_id));
}
EXPORT_SYMBOL_GPL(ib_unregister_client);

void ib_set_client_data(struct upstream_ib_device *device, struct upstream_ib_client *client,
			void *data)
{
	xa_store(&device->client_data, client->client_id, data, GFP_KERNEL);
}
EXPORT_SYMBOL_GPL(ib_set_client_data);
