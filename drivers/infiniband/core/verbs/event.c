// SPDX-License-Identifier: GPL-2.0
/* Asynchronous events that concern one object. */
#include "verbs/objects.h"

/**
 * ib_object_listen() - receive a CQ's, an SRQ's or a QP's asynchronous events
 * @object: the object
 * @listener: with its callback set; it listens until the object is destroyed
 */
void ib_object_listen(struct ib_object *object, struct ib_listener *listener)
{
	guard(spinlock_irqsave)(&object->ibdev->objects->event_lock);
	hlist_add_head(&listener->link, &object->listeners);
}
EXPORT_SYMBOL_GPL(ib_object_listen);

/**
 * ib_object_unlisten() - stop listening to an object that lives on
 * @object: the object
 * @listener: its callback is not running once this returns
 */
void ib_object_unlisten(struct ib_object *object, struct ib_listener *listener)
{
	guard(spinlock_irqsave)(&object->ibdev->objects->event_lock);
	hlist_del(&listener->link);
}
EXPORT_SYMBOL_GPL(ib_object_unlisten);

/* For drivers: tell an object's listeners what has happened to it. */
void ib_object_event(struct ib_object *object, enum ib_event_type type)
{
	struct ib_listener *listener;

	guard(spinlock_irqsave)(&object->ibdev->objects->event_lock);
	hlist_for_each_entry(listener, &object->listeners, link)
		listener->event(listener, type);
}
EXPORT_SYMBOL_GPL(ib_object_event);
