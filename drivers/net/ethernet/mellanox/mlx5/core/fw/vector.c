// SPDX-License-Identifier: GPL-2.0
/*
 * Completion vectors. Each is one interrupt, which serves one or more event
 * queues. An armed CQ raises a single event, so a queue cannot overrun while it
 * has an entry for each of its CQs. When those run out, the vector gets another
 * queue, twice as large. Queues last until the function stops.
 */
#include <linux/cleanup.h>
#include <linux/interrupt.h>
#include <linux/noio.h>
#include <linux/slab.h>

#include "dev.h"
#include "fw/eq.h"
#include "fw/vector.h"

#define LAST_LOG_ENTRIES 16U

/* A CQ can be armed again before we have reported that we took its last event. */
#define SPARE_ENTRIES MLX5_EQ_BUDGET

struct completion_eq {
	struct mlx5_eq eq;
	struct list_head link;
	u32 users; /* under the vector's lock */
};

struct mlx5_vector {
	struct mlx5_core_dev *dev;
	struct xarray listeners; /* by CQ number */
	spinlock_t lock; /* held while polling, and so over each call to a listener */
	struct mutex grow_lock; /* held while adding a queue, which waits for firmware */
	struct list_head eqs; /* written under both locks */
	bool has_irq;
};

static u32 msix_of(const struct mlx5_vector *vector)
{
	return vector->dev->vectors.control_msix + 1 + (vector - vector->dev->vectors.all);
}

/* An event can outlive its CQ, so one that nobody listens to is no fault. */
static void handle_completion(void *data, const struct mlx5_eqe *eqe)
{
	u32 number = be32_to_cpu(eqe->queue.number) & MLX5_NUMBER_MASK;
	struct mlx5_vector *vector = data;
	struct mlx5_cq_listener *listener = xa_load(&vector->listeners, number);

	if (listener)
		listener->completed(listener);
}

static irqreturn_t poll_vector(int irq, void *data)
{
	struct mlx5_vector *vector = data;
	struct completion_eq *queue;
	unsigned long flags;

	spin_lock_irqsave(&vector->lock, flags);
	list_for_each_entry(queue, &vector->eqs, link) {
		mlx5_eq_poll(&queue->eq, handle_completion, vector);
		mlx5_eq_update_ci(vector->dev, &queue->eq, true);
	}
	spin_unlock_irqrestore(&vector->lock, flags);
	return IRQ_HANDLED;
}

void mlx5_vectors_poll(struct mlx5_core_dev *dev)
{
	/* Listeners may raise soft interrupts, which run when this ends. */
	local_bh_disable();
	for (u32 i = 0; i < dev->info.num_vectors; i++)
		poll_vector(0, &dev->vectors.all[i]);
	local_bh_enable();
}

static int request_interrupt(struct mlx5_vector *vector)
{
	struct pci_dev *pdev = vector->dev->info.pdev;
	u32 index = vector - vector->dev->vectors.all;
	struct device *device = vector->dev->device;
	u32 cpu = cpumask_local_spread(index, dev_to_node(&pdev->dev));
	int err = pci_request_irq(pdev, msix_of(vector), poll_vector, NULL, vector,
				  "mlx5_comp%u@%s:%s", index, device->bus->name, dev_name(device));

	if (err)
		return err;
	irq_set_affinity(pci_irq_vector(pdev, msix_of(vector)), cpumask_of(cpu));
	vector->has_irq = true;
	return 0;
}

static int add_eq(struct mlx5_vector *vector)
{
	u32 first_size = max_t(u32, vector->dev->params.io_eq_size, 2 * SPARE_ENTRIES);
	u32 log_entries = order_base_2(first_size) + list_count_nodes(&vector->eqs);
	struct completion_eq *queue;
	int err = vector->has_irq ? 0 : request_interrupt(vector);

	lockdep_assert_held(&vector->grow_lock);
	if (err)
		return err;
	queue = kzalloc(sizeof(*queue), GFP_KERNEL);
	if (!queue)
		return -ENOMEM;
	/* It has no CQ yet, so it needs no first poll. */
	err = mlx5_eq_create(vector->dev, &queue->eq, min(log_entries, LAST_LOG_ENTRIES),
			     msix_of(vector), 0);
	if (err) {
		kfree(queue);
		return err;
	}

	spin_lock_irq(&vector->lock);
	list_add_tail(&queue->link, &vector->eqs);
	spin_unlock_irq(&vector->lock);
	return 0;
}

/* Returns false if all of the vector's queues are full. */
static bool reserve_entry(struct mlx5_vector *vector, u32 *eq_number)
{
	struct completion_eq *queue;

	guard(spinlock_irq)(&vector->lock);
	list_for_each_entry(queue, &vector->eqs, link) {
		if (queue->users < mlx5_eq_entries(&queue->eq) - SPARE_ENTRIES) {
			queue->users++;
			*eq_number = queue->eq.ring.number;
			return true;
		}
	}
	return false;
}

/* Only a caller that needs a new queue on this vector waits for one that is being made. */
int mlx5_vector_get_eq(struct mlx5_core_dev *dev, u32 index, u32 *eq_number)
{
	struct mlx5_vector *vector;
	int err = 0;

	if (index >= dev->info.num_vectors)
		return -EINVAL;
	vector = &dev->vectors.all[index];
	if (reserve_entry(vector, eq_number))
		return 0;

	guard(mutex_noio)(&vector->grow_lock);
	while (!err && !reserve_entry(vector, eq_number))
		err = add_eq(vector);
	return err;
}
EXPORT_SYMBOL_GPL(mlx5_vector_get_eq);

void mlx5_vector_put_eq(struct mlx5_core_dev *dev, u32 index, u32 eq_number)
{
	struct mlx5_vector *vector = &dev->vectors.all[index];
	struct completion_eq *queue;

	guard(spinlock_irq)(&vector->lock);
	list_for_each_entry(queue, &vector->eqs, link)
		if (queue->eq.ring.number == eq_number)
			queue->users--;
}
EXPORT_SYMBOL_GPL(mlx5_vector_put_eq);

int mlx5_vector_of_eq(struct mlx5_core_dev *dev, u32 eq_number)
{
	for (u32 i = 0; i < dev->info.num_vectors; i++) {
		const struct completion_eq *queue;

		guard(spinlock_irq)(&dev->vectors.all[i].lock);
		list_for_each_entry(queue, &dev->vectors.all[i].eqs, link)
			if (queue->eq.ring.number == eq_number)
				return i;
	}
	return -EINVAL;
}
EXPORT_SYMBOL_GPL(mlx5_vector_of_eq);

int mlx5_cq_listen(struct mlx5_core_dev *dev, struct mlx5_cq_listener *listener)
{
	if (listener->vector >= dev->info.num_vectors)
		return -EINVAL;
	/* The number may still be listed for a CQ that has just been destroyed. */
	return xa_err(xa_store(&dev->vectors.all[listener->vector].listeners, listener->number,
			       listener, GFP_KERNEL));
}
EXPORT_SYMBOL_GPL(mlx5_cq_listen);

void mlx5_cq_unlisten(struct mlx5_core_dev *dev, struct mlx5_cq_listener *listener)
{
	struct mlx5_vector *vector = &dev->vectors.all[listener->vector];

	xa_cmpxchg(&vector->listeners, listener->number, listener, NULL, 0);
	/* Wait for a poll that has already found it. */
	spin_lock_irq(&vector->lock);
	spin_unlock_irq(&vector->lock);
}
EXPORT_SYMBOL_GPL(mlx5_cq_unlisten);

/* One for each CPU, also for those that are offline now. An unused vector costs no interrupt. */
static u32 vectors_wanted(const struct mlx5_info *info)
{
	u32 max_eqs = mlx5_cap(info, max_num_eqs) ?: BIT(mlx5_cap(info, log_max_eq));

	/* Leave half of the event queues for vectors that outgrow their first. */
	return clamp(max_eqs / 2, 1, num_present_cpus());
}

/*
 * The netdev's channels outlast a reset, so the number of vectors never changes after
 * the probe. SFs get a set of interrupts apart from their PF's, if there are enough.
 */
static int alloc_interrupts(struct mlx5_core_dev *dev)
{
	u32 previous = dev->info.num_vectors;
	u32 min_vectors = 1 + (previous ?: 1);
	u32 per_set = 1 + (previous ?: vectors_wanted(&dev->info));
	u32 max_vectors = mlx5_cap(&dev->info, sf) ? 2 * per_set : per_set;
	int count = pci_alloc_irq_vectors(dev->info.pdev, min_vectors, max_vectors, PCI_IRQ_MSIX);

	if (count < 0)
		return count;
	dev->info.num_vectors = min_t(u32, count, per_set) - 1;
	dev->vectors.sf_msix = count == 2 * per_set ? per_set : 0;
	return 0;
}

static void free_interrupts(struct mlx5_core_dev *dev)
{
	if (!dev->parent)
		pci_free_irq_vectors(dev->info.pdev);
}

/* This also allocates the control interrupt. */
int mlx5_vectors_init(struct mlx5_core_dev *dev)
{
	struct mlx5_vectors *vectors = &dev->vectors;

	if (dev->parent) {
		dev->info.num_vectors = dev->parent->info.num_vectors;
		vectors->control_msix = dev->parent->vectors.sf_msix;
	} else {
		int err = alloc_interrupts(dev);

		if (err)
			return err;
	}
	vectors->all = kcalloc(dev->info.num_vectors, sizeof(*vectors->all), GFP_KERNEL);
	if (!vectors->all) {
		free_interrupts(dev);
		return -ENOMEM;
	}

	for (u32 i = 0; i < dev->info.num_vectors; i++) {
		vectors->all[i].dev = dev;
		xa_init_flags(&vectors->all[i].listeners, XA_FLAGS_ACCOUNT);
		spin_lock_init(&vectors->all[i].lock);
		mutex_init(&vectors->all[i].grow_lock);
		INIT_LIST_HEAD(&vectors->all[i].eqs);
	}
	return 0;
}

void mlx5_vectors_exit(struct mlx5_core_dev *dev)
{
	for (u32 i = 0; i < dev->info.num_vectors; i++) {
		struct mlx5_vector *vector = &dev->vectors.all[i];
		struct completion_eq *queue, *next;

		if (vector->has_irq)
			pci_free_irq(dev->info.pdev, msix_of(vector), vector);
		list_for_each_entry_safe(queue, next, &vector->eqs, link) {
			mlx5_eq_destroy(dev, &queue->eq);
			kfree(queue);
		}
		xa_destroy(&vector->listeners);
	}
	kfree(dev->vectors.all);
	free_interrupts(dev);
}
