// SPDX-License-Identifier: GPL-2.0
/* What device_free.cocci must and must not report */

static void probe(struct device *parent, bool careful)
{
	struct ib_device *ibdev = ib_alloc_device(sizeof(*ibdev), parent, 1);

	if (careful)
		ib_put_device(ibdev);
	else
		kfree(ibdev); /* bad */
}
