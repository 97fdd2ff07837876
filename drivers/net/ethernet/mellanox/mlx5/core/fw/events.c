// SPDX-License-Identifier: GPL-2.0
/*
 * The control event queues, which share one interrupt. Commands and page
 * requests each have their own, so that other events cannot crowd them out.
 */
#include <kunit/visibility.h>
#include <linux/interrupt.h>

#include "eswitch/eswitch.h"
#include "fw/cmd/cmd.h"
#include "fw/delay_drop.h"
#include "fw/eq.h"
#include "fw/events.h"
#include "fw/pages.h"
#include "port.h"
#include "trace.h"

enum {
	EVENT_COMMAND = 0x0a,
	EVENT_PAGE_REQUEST = 0x0b,
	EVENT_VPORT_CHANGE = 0x0d,
	EVENT_MODULE = 0x16,
	EVENT_GENERAL = 0x22,
};

#define GENERAL_DELAY_DROP_EXPIRED 1
#define GENERAL_SYNC_RESET 8

/* The part of a byte that a step, a status or an error has in an event */
#define LOW_NIBBLE 0xf

#define SRQ_EVENTS (BIT_ULL(MLX5_QUEUE_SRQ_FATAL) | BIT_ULL(MLX5_QUEUE_SRQ_LIMIT))
#define DCT_EVENTS (BIT_ULL(MLX5_QUEUE_DCT_DRAINED) | BIT_ULL(MLX5_QUEUE_DCT_BAD_KEY))
#define QUEUE_EVENTS                                                                              \
	(BIT_ULL(MLX5_QUEUE_PATH_MIGRATED) | BIT_ULL(MLX5_QUEUE_ESTABLISHED) |                    \
	 BIT_ULL(MLX5_QUEUE_DRAINED) | BIT_ULL(MLX5_QUEUE_CQ_ERROR) | BIT_ULL(MLX5_QUEUE_FATAL) | \
	 BIT_ULL(MLX5_QUEUE_MIGRATION_FAILED) | BIT_ULL(MLX5_QUEUE_INVALID_REQUEST) |             \
	 BIT_ULL(MLX5_QUEUE_ACCESS_ERROR) | BIT_ULL(MLX5_QUEUE_LAST_WQE) | SRQ_EVENTS |           \
	 BIT_ULL(MLX5_QUEUE_PORT_CHANGE))

static const u64 control_events[MLX5_NUM_EQS] = {
	[MLX5_EQ_COMMANDS] = BIT_ULL(EVENT_COMMAND),
	[MLX5_EQ_PAGES] = BIT_ULL(EVENT_PAGE_REQUEST),
	[MLX5_EQ_ASYNC] = QUEUE_EVENTS,
};

/* Returns false unless @eqe is about a kind of queue that we know. */
bool mlx5_decode_queue_event(const struct mlx5_eqe *eqe, struct mlx5_queue_event *event)
{
	if (eqe->type >= BITS_PER_LONG_LONG || !((QUEUE_EVENTS | DCT_EVENTS) & BIT_ULL(eqe->type)))
		return false;

	event->type = eqe->type;
	event->subtype = eqe->subtype;
	event->eqe = eqe;
	event->number = be32_to_cpu(eqe->queue.number) & MLX5_NUMBER_MASK;
	if (eqe->type == MLX5_QUEUE_CQ_ERROR) {
		event->kind = MLX5_KIND_CQ;
		event->number = be32_to_cpu(eqe->cq_error.number) & MLX5_NUMBER_MASK;
	} else if (SRQ_EVENTS & BIT_ULL(eqe->type)) {
		event->kind = MLX5_KIND_SRQ;
	} else if (DCT_EVENTS & BIT_ULL(eqe->type)) {
		event->kind = MLX5_KIND_DCT;
	} else if (eqe->type == MLX5_QUEUE_PORT_CHANGE) {
		event->kind = MLX5_KIND_PORT;
		event->number = 0;
	} else if (eqe->queue.kind <= MLX5_KIND_SQ) {
		event->kind = eqe->queue.kind;
	} else {
		return false;
	}
	return true;
}
EXPORT_SYMBOL_IF_KUNIT(mlx5_decode_queue_event);

static void handle_event(void *data, const struct mlx5_eqe *eqe)
{
	struct mlx5_core_dev *dev = data;
	struct mlx5_queue_event event;

	trace_mlx5_event(dev, eqe);
	switch (eqe->type) {
	case EVENT_COMMAND:
		mlx5_cmd_collect(dev, be32_to_cpu(eqe->cmd.slots));
		break;
	case EVENT_PAGE_REQUEST:
		mlx5_pages_event(dev, eqe);
		break;
	case EVENT_VPORT_CHANGE:
		mlx5_eswitch_vport_changed(dev, be16_to_cpu(eqe->vport.number));
		break;
	case EVENT_GENERAL:
		if (eqe->subtype == GENERAL_DELAY_DROP_EXPIRED)
			mlx5_delay_drop_expired(dev);
		else if (eqe->subtype == GENERAL_SYNC_RESET)
			mlx5_sync_reset_event(dev, eqe->sync_reset.step & LOW_NIBBLE);
		break;
	case EVENT_MODULE:
		mlx5_port_log_module(dev, eqe->module.number, eqe->module.status & LOW_NIBBLE,
				     eqe->module.error & LOW_NIBBLE);
		break;
	case MLX5_QUEUE_PORT_CHANGE:
		mlx5_port_changed(dev);
		fallthrough;
	default:
		if (mlx5_decode_queue_event(eqe, &event))
			raw_notifier_call_chain(&dev->events.queue_chain, event.type, &event);
		else
			mlx5_err(dev, "unexpected event %#x\n", eqe->type);
	}
}

/* Poll the first @count queues. Returns true if there may be more. */
static bool poll_first(struct mlx5_core_dev *dev, unsigned int count)
{
	struct mlx5_events *events = &dev->events;
	unsigned long flags;
	bool more = false;

	spin_lock_irqsave(&events->lock, flags);
	for (unsigned int i = 0; i < min(count, events->count); i++) {
		more |= mlx5_eq_poll(&events->queues[i], handle_event, dev);
		mlx5_eq_update_ci(dev, &events->queues[i],
				  i != MLX5_EQ_COMMANDS || READ_ONCE(dev->cmd.awaited));
	}
	spin_unlock_irqrestore(&events->lock, flags);
	return more;
}

static bool poll_once(struct mlx5_core_dev *dev)
{
	return poll_first(dev, MLX5_NUM_EQS);
}

void mlx5_events_poll_commands(struct mlx5_core_dev *dev)
{
	poll_first(dev, MLX5_EQ_COMMANDS + 1);
}

void mlx5_queue_events_flush(struct mlx5_core_dev *dev)
{
	unsigned int rounds = DIV_ROUND_UP(mlx5_eq_entries(&dev->events.queues[MLX5_EQ_ASYNC]),
					   MLX5_EQ_BUDGET);

	/* One pass over the whole EQ is enough: any further event came after this call. */
	while (poll_once(dev) && --rounds)
		;
}
EXPORT_SYMBOL_GPL(mlx5_queue_events_flush);

void mlx5_queue_events_register(struct mlx5_core_dev *dev, struct notifier_block *nb)
{
	guard(spinlock_irq)(&dev->events.lock);
	raw_notifier_chain_register(&dev->events.queue_chain, nb);
}
EXPORT_SYMBOL_GPL(mlx5_queue_events_register);

void mlx5_queue_events_unregister(struct mlx5_core_dev *dev, struct notifier_block *nb)
{
	guard(spinlock_irq)(&dev->events.lock);
	raw_notifier_chain_unregister(&dev->events.queue_chain, nb);
}
EXPORT_SYMBOL_GPL(mlx5_queue_events_unregister);

/* An earlier poll may have taken this interrupt's events, so finding none is no fault. */
static irqreturn_t control_interrupt(int irq, void *dev)
{
	poll_once(dev);
	mlx5_page_faults_poll(dev);
	return IRQ_HANDLED;
}

static void set_polled_count(struct mlx5_core_dev *dev, unsigned int count)
{
	spin_lock_irq(&dev->events.lock);
	dev->events.count = count;
	spin_unlock_irq(&dev->events.lock);
	WRITE_ONCE(dev->cmd.has_events, count > MLX5_EQ_COMMANDS);
	poll_once(dev);
}

int mlx5_events_init(struct mlx5_core_dev *dev)
{
	struct mlx5_events *events = &dev->events;
	struct pci_dev *pdev = dev->info.pdev;
	int err;

	spin_lock_init(&events->lock);
	RAW_INIT_NOTIFIER_HEAD(&events->queue_chain);
	mlx5_page_faults_init(dev);
	err = pci_request_irq(pdev, dev->vectors.control_msix, control_interrupt, NULL, dev,
			      "mlx5_async@%s:%s", dev->device->bus->name, dev_name(dev->device));
	if (err)
		return err;

	for (unsigned int i = 0; i < MLX5_NUM_EQS; i++) {
		u64 wanted = control_events[i];
		u32 log_entries = i == MLX5_EQ_ASYNC ? order_base_2(dev->params.event_eq_size) :
						       MLX5_EQ_LOG_MIN;

		if (i == MLX5_EQ_ASYNC && mlx5_cap(&dev->info, general_notification_event))
			wanted |= BIT_ULL(EVENT_GENERAL);
		if (i == MLX5_EQ_ASYNC && mlx5_cap(&dev->info, port_module_event))
			wanted |= BIT_ULL(EVENT_MODULE);
		if (i == MLX5_EQ_ASYNC && mlx5_cap(&dev->info, dct))
			wanted |= DCT_EVENTS;
		if (i == MLX5_EQ_ASYNC && dev->eswitch)
			wanted |= BIT_ULL(EVENT_VPORT_CHANGE);
		err = mlx5_eq_create(dev, &events->queues[i], log_entries,
				     dev->vectors.control_msix, wanted);
		if (err) {
			mlx5_events_exit(dev);
			return err;
		}
		set_polled_count(dev, i + 1);
	}
	return 0;
}

void mlx5_events_exit(struct mlx5_core_dev *dev)
{
	for (unsigned int i = dev->events.count; i--;) {
		set_polled_count(dev, i);
		mlx5_eq_destroy(dev, &dev->events.queues[i]);
	}
	pci_free_irq(dev->info.pdev, dev->vectors.control_msix, dev);
}
