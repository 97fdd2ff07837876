// SPDX-License-Identifier: GPL-2.0
/*
 * The control event queues, which share one interrupt. Commands and page
 * requests each have their own, so that other events cannot crowd them out.
 */
#include <linux/dma-mapping.h>
#include <linux/interrupt.h>
#include <linux/slab.h>

#include "dev.h"

#define EQ_LOG_ENTRIES 8
#define EQ_ENTRIES BIT(EQ_LOG_ENTRIES)
#define EQ_BYTES (EQ_ENTRIES * sizeof(struct mlx5_eqe))
#define EQ_PAGES (EQ_BYTES / MLX5_PAGE_SIZE)

/* Report our progress at least this often, while the queue still has room. */
#define EQ_BUDGET (EQ_ENTRIES / 2)

#define EQ_ARM_DOORBELL 0x40
#define EQ_INDEX_MASK GENMASK(23, 0)
#define CONTROL_VECTOR 0

enum {
	EVENT_PORT_CHANGE = 0x09,
	EVENT_COMMAND = 0x0a,
	EVENT_PAGE_REQUEST = 0x0b,
};

static const u64 eq_events[MLX5_NUM_EQS] = {
	[MLX5_EQ_COMMANDS] = BIT_ULL(EVENT_COMMAND),
	[MLX5_EQ_PAGES] = BIT_ULL(EVENT_PAGE_REQUEST),
	[MLX5_EQ_ASYNC] = BIT_ULL(EVENT_PORT_CHANGE),
};

static void handle_event(struct mlx5_core_dev *dev, const struct mlx5_eqe *eqe)
{
	switch (eqe->type) {
	case EVENT_COMMAND:
		mlx5_cmd_collect(dev, be32_to_cpu(eqe->cmd.slots));
		break;
	case EVENT_PAGE_REQUEST:
		mlx5_pages_event(dev, eqe);
		break;
	case EVENT_PORT_CHANGE:
		mlx5_port_changed(dev);
		break;
	default:
		mlx5_err(dev, "unexpected event %#x\n", eqe->type);
	}
}

/* The card interrupts again if it has got beyond what we report. */
static void eq_arm(const struct mlx5_eq_table *eqs, const struct mlx5_eq *eq)
{
	iowrite32be((u32)eq->number << 24 | (eq->consumed & EQ_INDEX_MASK),
		    eqs->doorbells + EQ_ARM_DOORBELL);
}

static void eq_poll(struct mlx5_core_dev *dev, struct mlx5_eq *eq)
{
	unsigned int done;

	for (done = 0; done < EQ_BUDGET; done++, eq->consumed++) {
		const struct mlx5_eqe *entry = &eq->entries[eq->consumed % EQ_ENTRIES];
		struct mlx5_eqe eqe;

		/* The card flips the ownership bit with each pass over the queue. */
		if ((READ_ONCE(entry->owner) ^ (eq->consumed >> EQ_LOG_ENTRIES)) & 1)
			break;
		/* Read the event only after the bit that says it is complete. */
		dma_rmb();
		eqe = *entry;
		handle_event(dev, &eqe);
	}
	/* A queue that had nothing new is still armed. */
	if (done)
		eq_arm(&dev->eqs, eq);
}

void mlx5_eqs_poll(struct mlx5_core_dev *dev)
{
	struct mlx5_eq_table *eqs = &dev->eqs;
	unsigned long flags;

	spin_lock_irqsave(&eqs->lock, flags);
	for (unsigned int i = 0; i < eqs->count; i++)
		eq_poll(dev, &eqs->queues[i]);
	spin_unlock_irqrestore(&eqs->lock, flags);
}

/* An earlier poll may have taken this interrupt's events, so finding none is no fault. */
static irqreturn_t control_interrupt(int irq, void *dev)
{
	mlx5_eqs_poll(dev);
	return IRQ_HANDLED;
}

static void set_polled_count(struct mlx5_core_dev *dev, unsigned int count)
{
	spin_lock_irq(&dev->eqs.lock);
	dev->eqs.count = count;
	spin_unlock_irq(&dev->eqs.lock);
	WRITE_ONCE(dev->cmd.has_events, count > MLX5_EQ_COMMANDS);
}

static int eq_create_in_firmware(struct mlx5_core_dev *dev, struct mlx5_eq *eq, u64 events)
{
	__be32 in[mlx5_words(create_eq_in) + 2 * EQ_PAGES] = {};
	void *context = mlx5_addr(create_eq_in, in, eq_context_entry);
	__be32 out[mlx5_words(create_eq_out)];
	int err;

	mlx5_set(eqc, context, log_eq_size, EQ_LOG_ENTRIES);
	mlx5_set(eqc, context, uar_page, dev->eqs.uar.index);
	mlx5_set(eqc, context, intr, CONTROL_VECTOR);
	mlx5_set64(create_eq_in, in, event_bitmask[0], events);
	for (unsigned int i = 0; i < EQ_PAGES; i++)
		put_unaligned_be64(eq->dma + i * MLX5_PAGE_SIZE,
				   &in[mlx5_words(create_eq_in) + 2 * i]);

	err = mlx5_cmd_exec(dev, MLX5_CMD_OP_CREATE_EQ, in, sizeof(in), out, sizeof(out));
	if (!err)
		eq->number = mlx5_get(create_eq_out, out, eq_number);
	else if (mlx5_cmd_outcome_unknown(err))
		mlx5_fence(dev, "firmware may have an event queue that we cannot name");
	return err;
}

static int eq_add(struct mlx5_core_dev *dev)
{
	unsigned int index = dev->eqs.count;
	struct mlx5_eq *eq = &dev->eqs.queues[index];
	int err;

	eq->entries = dma_alloc_coherent(mlx5_device(dev), EQ_BYTES, &eq->dma, GFP_KERNEL);
	if (!eq->entries)
		return -ENOMEM;
	for (unsigned int i = 0; i < EQ_ENTRIES; i++)
		eq->entries[i].owner = 1;

	err = eq_create_in_firmware(dev, eq, eq_events[index]);
	if (err) {
		dma_free_coherent(mlx5_device(dev), EQ_BYTES, eq->entries, eq->dma);
		return err;
	}

	set_polled_count(dev, index + 1);
	spin_lock_irq(&dev->eqs.lock);
	eq_arm(&dev->eqs, eq);
	spin_unlock_irq(&dev->eqs.lock);
	return 0;
}

static void eq_remove_last(struct mlx5_core_dev *dev)
{
	struct mlx5_eq *eq = &dev->eqs.queues[dev->eqs.count - 1];

	set_polled_count(dev, dev->eqs.count - 1);
	if (mlx5_cmd_simple(dev, MLX5_CMD_OP_DESTROY_EQ, eq->number))
		mlx5_fence(dev, "firmware keeps an event queue");
	dma_free_coherent(mlx5_device(dev), EQ_BYTES, eq->entries, eq->dma);
}

static int request_interrupt(struct mlx5_core_dev *dev)
{
	struct pci_dev *pdev = dev->info.pdev;
	int err = pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_MSIX);

	if (err < 0)
		return err;
	err = pci_request_irq(pdev, CONTROL_VECTOR, control_interrupt, NULL, dev,
			      "mlx5_async@pci:%s", pci_name(pdev));
	if (err)
		pci_free_irq_vectors(pdev);
	return err;
}

static void release_doorbells(struct mlx5_core_dev *dev)
{
	if (dev->eqs.doorbells)
		iounmap(dev->eqs.doorbells);
	mlx5_uar_free(dev, &dev->eqs.uar);
}

int mlx5_eqs_init(struct mlx5_core_dev *dev)
{
	struct mlx5_eq_table *eqs = &dev->eqs;
	int err = mlx5_uar_alloc(dev, &eqs->uar);

	if (err)
		return err;
	spin_lock_init(&eqs->lock);
	eqs->doorbells = ioremap(eqs->uar.addr, PAGE_SIZE);
	err = eqs->doorbells ? request_interrupt(dev) : -ENOMEM;
	if (err) {
		release_doorbells(dev);
		return err;
	}

	while (!err && eqs->count < MLX5_NUM_EQS)
		err = eq_add(dev);
	if (err)
		mlx5_eqs_exit(dev);
	return err;
}

void mlx5_eqs_exit(struct mlx5_core_dev *dev)
{
	while (dev->eqs.count)
		eq_remove_last(dev);
	pci_free_irq(dev->info.pdev, CONTROL_VECTOR, dev);
	pci_free_irq_vectors(dev->info.pdev);
	release_doorbells(dev);
}
