// SPDX-License-Identifier: GPL-2.0
/* Telling an id's worker that something has happened. */
#include "cma.h"

static struct workqueue_struct *news_wq;

void cma_raise(struct cma_id *id, enum cma_news news)
{
	set_bit(news, &id->news);
	queue_work(news_wq, &id->work);
}

void cma_raise_result(struct cma_id *id, enum cma_news news, int status)
{
	id->resolve_status = status;
	/* The worker must see the status with the news. Pairs with its test_and_clear_bit(). */
	smp_mb__before_atomic();
	cma_raise(id, news);
}

/* Undo disable_work(), and deliver what has been raised meanwhile. */
void cma_release_news(struct cma_id *id)
{
	if (enable_work(&id->work) && READ_ONCE(id->news))
		queue_work(news_wq, &id->work);
}

int cma_news_init(void)
{
	news_wq = alloc_workqueue("rdma_cm", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return news_wq ? 0 : -ENOMEM;
}

void cma_news_exit(void)
{
	destroy_workqueue(news_wq);
}
