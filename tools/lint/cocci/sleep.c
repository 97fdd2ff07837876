// SPDX-License-Identifier: GPL-2.0
/* What sleep.cocci must and must not report */

static void inside(struct thing *thing)
{
	spin_lock_irq(&thing->lock);
	mlx5_cmd_simple(thing->dev, MLX5_CMD_OP_NOP, 0); /* bad */
	spin_unlock_irq(&thing->lock);
}

static void after(struct thing *thing)
{
	spin_lock(&thing->lock);
	spin_unlock(&thing->lock);
	ib_update_ports(thing->ibdev, &thing->status);
}
