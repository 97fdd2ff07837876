// SPDX-License-Identifier: GPL-2.0
/* The auxiliary device through which an RDMA driver reaches a port or a LAG. */
#include <linux/cleanup.h>
#include <linux/idr.h>
#include <linux/noio.h>
#include <linux/slab.h>

#include "eswitch/eswitch.h"
#include "fw/hca.h"
#include "fw/vport.h"
#include "rdma/adev.h"
#include "workqueue.h"

#define FIRST_RETRY HZ
#define SLOWEST_RETRY (32 * HZ)

struct mlx5_rdma {
	struct mlx5_rdma_adev pub;
	struct notifier_block bus_nb;
	struct delayed_work probe_work;
	unsigned long retry_delay; /* under the device's lock */

	struct mutex lock; /* protects what follows, and is held over notify() */
	mlx5_uplink_fn *notify;
	void *data;
	struct mlx5_uplink ports[];
};

static DEFINE_IDA(rdma_ids);
static BLOCKING_NOTIFIER_HEAD(gone_chain);

void mlx5_register_gone_notifier(struct notifier_block *nb)
{
	blocking_notifier_chain_register(&gone_chain, nb);
}
EXPORT_SYMBOL_GPL(mlx5_register_gone_notifier);

void mlx5_unregister_gone_notifier(struct notifier_block *nb)
{
	blocking_notifier_chain_unregister(&gone_chain, nb);
}
EXPORT_SYMBOL_GPL(mlx5_unregister_gone_notifier);

/* An SF's own structure is made anew each time that it is activated, so it goes by its number. */
static struct mlx5_function_id identify(const struct mlx5_core_dev *dev)
{
	if (dev->kind == MLX5_SF)
		return (struct mlx5_function_id){ dev->parent, dev->function };
	return (struct mlx5_function_id){ dev };
}

/* The SF has been deleted, so what was set on its RDMA device must not pass to another. */
void mlx5_rdma_forget_sf(struct mlx5_core_dev *pf, u16 function)
{
	struct mlx5_function_id id = { pf, function };

	blocking_notifier_call_chain(&gone_chain, 0, &id);
}

/* Likewise for a PF or VF that is being unbound */
void mlx5_rdma_forget(struct mlx5_core_dev *dev)
{
	struct mlx5_function_id id = { dev };

	blocking_notifier_call_chain(&gone_chain, 0, &id);
}

static void set_listener(struct mlx5_rdma *rdma, mlx5_uplink_fn *notify, void *data)
{
	guard(mutex)(&rdma->lock);
	rdma->notify = notify;
	rdma->data = data;
	if (notify)
		notify(data, rdma->ports);
}

static void disable_roce(struct mlx5_rdma_adev *pub, u32 count)
{
	while (count--)
		mlx5_vport_set_roce(pub->members[count], false);
}

/**
 * mlx5_rdma_attach() - switch RoCE on and start following the uplink
 * @pub: the device that the caller is probing
 * @notify: Called with the ports' state before this returns, and whenever it
 *	may have changed. The calls do not overlap, and may sleep.
 * @data: for @notify
 *
 * Return: 0 or an error.
 */
int mlx5_rdma_attach(struct mlx5_rdma_adev *pub, mlx5_uplink_fn *notify, void *data)
{
	struct mlx5_rdma *rdma = container_of(pub, struct mlx5_rdma, pub);

	for (u32 i = 0; i < pub->num_members; i++) {
		int err = mlx5_vport_set_roce(pub->members[i], true);

		if (err) {
			disable_roce(pub, i);
			return err;
		}
	}
	set_listener(rdma, notify, data);
	return 0;
}
EXPORT_SYMBOL_GPL(mlx5_rdma_attach);

/**
 * mlx5_rdma_detach() - undo mlx5_rdma_attach()
 * @pub: the device
 *
 * When this returns, no notification is running or will run.
 */
void mlx5_rdma_detach(struct mlx5_rdma_adev *pub)
{
	struct mlx5_rdma *rdma = container_of(pub, struct mlx5_rdma, pub);

	set_listener(rdma, NULL, NULL);
	disable_roce(pub, pub->num_members);
}
EXPORT_SYMBOL_GPL(mlx5_rdma_detach);

/**
 * mlx5_rdma_find_vport() - say which vport a port stands for
 * @pub: the device
 * @port: one of its ports, from 1
 * @id: the result
 *
 * Return: 0, -EOPNOTSUPP unless the e-switch is in switchdev mode, or a command's error.
 */
int mlx5_rdma_find_vport(const struct mlx5_rdma_adev *pub, u32 port, struct mlx5_vport_id *id)
{
	struct mlx5_core_dev *pf = pub->dev;
	const struct mlx5_vport *vport;

	if (pub->num_ports == 1)
		return -EOPNOTSUPP;
	/* After the uplink come each member's vports, apart from the PF's own. */
	for (u32 i = 1; i < pub->num_members && port > pf->eswitch->num_vports; i++) {
		port -= pf->eswitch->num_vports - 1;
		pf = pub->members[i];
	}
	vport = &pf->eswitch->vports[port - 1];
	*id = (struct mlx5_vport_id){
		.number = port == 1 ? MLX5_VPORT_UPLINK : vport->number,
		.owner = mlx5_cap(&pf->info, vhca_id),
		.has_function = port != 1 && READ_ONCE(vport->enabled),
	};
	return id->has_function ? mlx5_query_vhca_id(pf, vport->number, &id->vhca_id) : 0;
}
EXPORT_SYMBOL_GPL(mlx5_rdma_find_vport);

/*
 * The driver core never repeats a probe that has failed. But a bond or a reset makes a
 * device with nobody watching, and a passing fault must not leave the port without RDMA.
 */
static int bus_event(struct notifier_block *nb, unsigned long event, void *device)
{
	struct mlx5_rdma *rdma = container_of(nb, struct mlx5_rdma, bus_nb);

	if (event != BUS_NOTIFY_DRIVER_NOT_BOUND || device != &rdma->pub.adev.dev)
		return NOTIFY_DONE;
	rdma->retry_delay = clamp(2 * rdma->retry_delay, FIRST_RETRY, SLOWEST_RETRY);
	dev_err(rdma->pub.dev->device, "cannot add the RDMA device; trying again in %lu s\n",
		rdma->retry_delay / HZ);
	mod_delayed_work(mlx5_sync_wq, &rdma->probe_work, rdma->retry_delay);
	return NOTIFY_OK;
}

static void retry_probe(struct work_struct *work)
{
	struct mlx5_rdma *rdma = container_of(work, struct mlx5_rdma, probe_work.work);

	guard(noio)();
	/* A probe that fails is no error here. It comes to bus_event() again. */
	if (device_attach(&rdma->pub.adev.dev) < 0)
		queue_delayed_work(mlx5_sync_wq, &rdma->probe_work, FIRST_RETRY);
}

static void stop_retries(struct mlx5_rdma *rdma)
{
	bus_unregister_notifier(rdma->pub.adev.dev.bus, &rdma->bus_nb);
	disable_delayed_work_sync(&rdma->probe_work);
}

static u32 count_ports(struct mlx5_core_dev *const *members, u32 count)
{
	u32 ports = 1;

	while (count--)
		ports += mlx5_eswitch_num_ports(members[count]);
	return ports;
}

/* A change of the e-switch's mode calls for a new device. */
bool mlx5_rdma_has_right_ports(const struct mlx5_rdma *rdma)
{
	return rdma->pub.num_ports == count_ports(rdma->pub.members, rdma->pub.num_members);
}

/* This also reads the e-switches' ports, so it needs the card's lock. */
void mlx5_rdma_update(struct mlx5_rdma *rdma, const struct mlx5_uplink *uplink)
{
	struct mlx5_uplink *next = rdma->ports;

	guard(mutex)(&rdma->lock);
	*next++ = *uplink;
	for (u32 i = 0; i < rdma->pub.num_members; i++)
		next += mlx5_eswitch_copy_ports(rdma->pub.members[i], next);
	if (rdma->notify)
		rdma->notify(rdma->data, rdma->ports);
}

static void rdma_release(struct device *device)
{
	ida_free(&rdma_ids, to_auxiliary_dev(device)->id);
	kfree(container_of(device, struct mlx5_rdma, pub.adev.dev));
}

/* Returns NULL if memory is short. A driver that is loaded binds before this returns. */
struct mlx5_rdma *mlx5_rdma_add(struct mlx5_core_dev *const *members, u32 count, bool by_affinity,
				const struct mlx5_uplink *uplink)
{
	struct mlx5_core_dev *dev = members[0];
	u32 num_ports = count_ports(members, count);
	struct mlx5_rdma *rdma = kzalloc(struct_size(rdma, ports, num_ports), GFP_KERNEL);
	int id = rdma ? ida_alloc(&rdma_ids, GFP_KERNEL) : -ENOMEM;
	struct auxiliary_device *adev;

	if (id < 0) {
		kfree(rdma);
		return NULL;
	}
	rdma->pub.dev = dev;
	rdma->pub.info = &dev->info;
	rdma->pub.num_members = count;
	rdma->pub.num_ports = num_ports;
	rdma->pub.has_port_affinity = by_affinity;
	for (u32 i = 0; i < count; i++) {
		rdma->pub.members[i] = members[i];
		rdma->pub.functions[i] = identify(members[i]);
	}
	mutex_init(&rdma->lock);
	rdma->bus_nb.notifier_call = bus_event;
	INIT_DELAYED_WORK(&rdma->probe_work, retry_probe);
	mlx5_rdma_update(rdma, uplink);

	adev = &rdma->pub.adev;
	adev->id = id;
	adev->name = "rdma";
	adev->dev.parent = dev->device;
	adev->dev.release = rdma_release;
	if (auxiliary_device_init(adev)) {
		rdma_release(&adev->dev);
		return NULL;
	}
	if (bus_register_notifier(adev->dev.bus, &rdma->bus_nb) || auxiliary_device_add(adev)) {
		stop_retries(rdma);
		auxiliary_device_uninit(adev);
		return NULL;
	}
	return rdma;
}

void mlx5_rdma_del(struct mlx5_rdma *rdma)
{
	stop_retries(rdma);
	auxiliary_device_delete(&rdma->pub.adev);
	auxiliary_device_uninit(&rdma->pub.adev);
}
