// SPDX-License-Identifier: GPL-2.0
/*
 * The command queue.
 *
 * A request takes a slot. The card owns the slot's entry from the doorbell until
 * it clears the ownership bit. That bit alone says that a command is done: an
 * event only tells us where to look.
 *
 * An interrupt can take longer than the command, so a caller first spins for a
 * moment. Only one that goes to sleep has the card interrupt.
 *
 * A caller that times out abandons its request. The slot and the mailboxes
 * stay the card's until it answers after all, or is fenced. A worker then
 * destroys whatever the command has made, since nobody else knows of it.
 */
#include <linux/bitfield.h>
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/dmapool.h>
#include <linux/moduleparam.h>
#include <linux/noio.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "dev.h"
#include "fence.h"
#include "fw/cmd/cmd.h"
#include "fw/cmd/request.h"
#include "fw/events.h"
#include "fw/iseg.h"
#include "trace.h"
#include "workqueue.h"

#define CMD_INTERFACE_REV 5
#define CMDQ_LOG_SLOTS GENMASK(7, 4)
#define CMDQ_LOG_STRIDE GENMASK(3, 0)

#define MIN_LOST_MS (10U * MSEC_PER_SEC)
#define SETTLE_POLL_MS 10

#define SPIN_US 50
#define POLL_MIN_US 20
#define POLL_MAX_US 2000

static unsigned int cmd_timeout_ms = 60 * MSEC_PER_SEC;
module_param(cmd_timeout_ms, uint, 0644);
MODULE_PARM_DESC(cmd_timeout_ms, "How long to wait for a firmware command (default 60000)");

static unsigned long timeout(void)
{
	return msecs_to_jiffies(READ_ONCE(cmd_timeout_ms));
}

/* A late answer gets as long again as the time-out. After that, only a reset frees the slot. */
static unsigned long grace_period(void)
{
	return max(timeout(), msecs_to_jiffies(MIN_LOST_MS));
}

static struct mlx5_cmd_entry *slot_entry(const struct mlx5_cmd *cmd, unsigned int slot)
{
	return cmd->entries + (slot << cmd->log_stride);
}

/* A process is a member of its cgroup, and all kernel threads form one group. */
static struct mlx5_cmd_sender current_sender(void)
{
	struct mlx5_cmd_sender sender = { .member = task_tgid_nr(current) };

#ifdef CONFIG_CGROUPS
	if (!(current->flags & PF_KTHREAD))
		sender.group = rcu_access_pointer(current->cgroups);
#endif
	return sender;
}

/* Firmware holds other commands until it has its pages, which it expects in the last slot. */
static unsigned int pages_slot(const struct mlx5_cmd *cmd)
{
	return cmd->num_slots - 1;
}

/*
 * Slow commands must not keep others' out. So the last quarter of the slots is for
 * processes that have no command under way, and the last eighth for such cgroups.
 */
static unsigned int slots_to_leave(const struct mlx5_cmd *cmd, const struct mlx5_cmd_request *req)
{
	unsigned int leave = 1;
	unsigned long slot;

	lockdep_assert_held(&cmd->lock);
	for_each_set_bit(slot, &cmd->busy, pages_slot(cmd)) {
		const struct mlx5_cmd_sender *other = &cmd->slots[slot]->sender;

		if (other->group != req->sender.group)
			continue;
		if (other->member == req->sender.member)
			return DIV_ROUND_UP(cmd->num_slots, 4);
		leave = DIV_ROUND_UP(cmd->num_slots, 8);
	}
	return leave;
}

static bool find_slot(const struct mlx5_cmd *cmd, struct mlx5_cmd_request *req)
{
	unsigned int used = bitmap_weight(&cmd->busy, pages_slot(cmd));

	if (req->opcode == MLX5_CMD_OP_MANAGE_PAGES) {
		req->slot = pages_slot(cmd);
		return !test_bit(req->slot, &cmd->busy);
	}
	req->slot = find_first_zero_bit(&cmd->busy, pages_slot(cmd));
	return used + slots_to_leave(cmd, req) < cmd->num_slots;
}

static bool try_submit(struct mlx5_cmd *cmd, struct mlx5_cmd_request *req)
{
	guard(spinlock_irq)(&cmd->lock);
	if (!find_slot(cmd, req))
		return false;

	req->deadline = jiffies + timeout();
	/* Only the answer tells who owns the pages, so wait until the command counts as lost. */
	if (req->opcode == MLX5_CMD_OP_MANAGE_PAGES)
		req->deadline += grace_period();
	__set_bit(req->slot, &cmd->busy);
	cmd->slots[req->slot] = req;
	*slot_entry(cmd, req->slot) = req->entry;
	return true;
}

static void collect_one(struct mlx5_core_dev *dev, unsigned int slot)
{
	struct mlx5_cmd *cmd = &dev->cmd;
	const struct mlx5_cmd_entry *entry = slot_entry(cmd, slot);
	struct mlx5_cmd_request *req = cmd->slots[slot];

	lockdep_assert_held(&cmd->lock);
	if (READ_ONCE(entry->status) & MLX5_CMD_OWNER_CARD)
		return;
	/* Read the answer only after the bit that says it is complete. */
	dma_rmb();
	req->entry = *entry;

	__clear_bit(slot, &cmd->busy);
	clear_bit(slot, &cmd->awaited);
	req->answered = true;
	if (req->abandoned)
		queue_work(mlx5_late_wq, &cmd->late_work);
	else
		complete(&req->done);
	wake_up(&cmd->slot_wait);
}

void mlx5_cmd_collect(struct mlx5_core_dev *dev, unsigned long slots)
{
	struct mlx5_cmd *cmd = &dev->cmd;
	unsigned long flags, slot;

	spin_lock_irqsave(&cmd->lock, flags);
	slots &= cmd->busy;
	for_each_set_bit(slot, &slots, MLX5_CMD_MAX_SLOTS)
		collect_one(dev, slot);
	spin_unlock_irqrestore(&cmd->lock, flags);
}

/* The function has been fenced: nobody should wait for it any longer. */
void mlx5_cmd_wake_all(struct mlx5_core_dev *dev)
{
	struct mlx5_cmd *cmd = &dev->cmd;
	unsigned long slot;

	spin_lock_irq(&cmd->lock);
	for_each_set_bit(slot, &cmd->busy, MLX5_CMD_MAX_SLOTS)
		complete(&cmd->slots[slot]->done);
	spin_unlock_irq(&cmd->lock);
	wake_up(&cmd->slot_wait);
}

bool mlx5_cmd_is_lost(struct mlx5_core_dev *dev)
{
	struct mlx5_cmd *cmd = &dev->cmd;
	unsigned long slot;
	bool lost = false;

	spin_lock_irq(&cmd->lock);
	for_each_set_bit(slot, &cmd->busy, MLX5_CMD_MAX_SLOTS)
		lost |= time_is_before_jiffies(cmd->slots[slot]->deadline + grace_period());
	spin_unlock_irq(&cmd->lock);
	return lost;
}

/* Spin only while ours are the only commands. Otherwise other callers may need the CPU. */
static void spin_briefly(const struct mlx5_cmd *cmd, const struct mlx5_cmd_request *req)
{
	ktime_t end = ktime_add_us(ktime_get(), SPIN_US);

	while (READ_ONCE(slot_entry(cmd, req->slot)->status) & MLX5_CMD_OWNER_CARD &&
	       !(READ_ONCE(cmd->busy) & ~req->batch) && !need_resched() &&
	       ktime_before(ktime_get(), end))
		cpu_relax();
}

/* Collect the answer, or else ask for an interrupt when it comes. */
static void collect_or_arm(struct mlx5_core_dev *dev, struct mlx5_cmd_request *req)
{
	struct mlx5_cmd *cmd = &dev->cmd;

	spin_lock_irq(&cmd->lock);
	if (!req->answered) {
		set_bit(req->slot, &cmd->awaited);
		collect_one(dev, req->slot);
	}
	spin_unlock_irq(&cmd->lock);
	if (READ_ONCE(cmd->has_events))
		mlx5_events_poll_commands(dev);
}

static void wait_for_answer(struct mlx5_core_dev *dev, struct mlx5_cmd_request *req)
{
	unsigned long next_check = jiffies + HZ;
	unsigned int poll_us = POLL_MIN_US;

	if (READ_ONCE(req->answered))
		return;
	spin_briefly(&dev->cmd, req);
	collect_or_arm(dev, req);
	while (!READ_ONCE(req->answered) && !mlx5_is_fenced(dev)) {
		long left = req->deadline - jiffies;

		if (READ_ONCE(dev->cmd.has_events) && left > 0) {
			/* Poll once a second too: the command EQ may be destroyed meanwhile. */
			if (wait_for_completion_timeout(&req->done, min_t(long, left, HZ)))
				return;
		} else {
			usleep_range(poll_us, 2 * poll_us);
			poll_us = min(poll_us + poll_us / 2, POLL_MAX_US);
		}
		mlx5_cmd_collect(dev, BIT(req->slot));
		if (left <= 0)
			return;
		if (time_after_eq(jiffies, next_check)) {
			mlx5_check_presence(dev);
			next_check = jiffies + HZ;
		}
	}
}

/* Returns true if @req is no longer the caller's. */
static bool abandon_if_unanswered(struct mlx5_cmd *cmd, struct mlx5_cmd_request *req)
{
	bool abandoned;

	spin_lock_irq(&cmd->lock);
	abandoned = !req->answered;
	req->abandoned = abandoned;
	if (abandoned)
		list_add_tail(&req->link, &cmd->abandoned);
	spin_unlock_irq(&cmd->lock);
	return abandoned;
}

static int give_up(struct mlx5_core_dev *dev, u16 opcode, const char *what, int err)
{
	if (mlx5_is_fenced(dev))
		return -ENXIO;
	mlx5_err(dev, "%s timed out waiting for %s\n", mlx5_cmd_name(opcode), what);
	return err;
}

/* If both commands succeeded, undoing the abandoned one would undo @req as well. */
static bool repeats_abandoned(struct mlx5_cmd *cmd, const struct mlx5_cmd_request *req)
{
	const struct mlx5_cmd_request *other;

	guard(spinlock_irq)(&cmd->lock);
	list_for_each_entry(other, &cmd->abandoned, link)
		if (other->opcode == req->opcode &&
		    !memcmp(other->undo.in, req->undo.in, sizeof(req->undo.in)))
			return true;
	return false;
}

static struct mlx5_cmd_request *prepare(struct mlx5_core_dev *dev, u16 opcode, void *in,
					size_t in_len, size_t out_len)
{
	struct mlx5_cmd *cmd = &dev->cmd;
	struct mlx5_cmd_request *req;

	/* The queue itself is gone while the function waits for its reset. */
	if (mlx5_is_fenced(dev))
		return ERR_PTR(-ENXIO);
	req = mlx5_cmd_request_alloc(dev, in_len, out_len);
	if (!req)
		return ERR_PTR(-ENOMEM);
	mlx5_set(nop_in, in, opcode, opcode);
	req->opcode = opcode;
	req->sender = current_sender();
	mlx5_cmd_undo_prepare(&req->undo, opcode, in);
	if (req->undo.repeatable && repeats_abandoned(cmd, req)) {
		mlx5_err(dev, "%s must wait for the one that timed out\n", mlx5_cmd_name(opcode));
		mlx5_cmd_request_free(cmd, req);
		return ERR_PTR(-EAGAIN);
	}
	mlx5_cmd_request_encode(req, (u32)atomic_inc_return(&cmd->token) % U8_MAX + 1, in, in_len,
				out_len);
	return req;
}

/* If this fails, @req is freed. */
static int submit(struct mlx5_core_dev *dev, struct mlx5_cmd_request *req)
{
	struct mlx5_cmd *cmd = &dev->cmd;
	u16 opcode = req->opcode;
	bool submitted = false;

	wait_event_timeout(cmd->slot_wait,
			   mlx5_is_fenced(dev) || (submitted = submitted || try_submit(cmd, req)),
			   timeout());
	if (submitted)
		return 0;
	mlx5_cmd_request_free(cmd, req);
	return give_up(dev, opcode, "a free slot", -EAGAIN);
}

/* An I/O write comes after our earlier writes to the entries and the mailboxes. */
static void ring_doorbell(struct mlx5_core_dev *dev, u32 slots)
{
	iowrite32be(slots, dev->regs + MLX5_REG_CMD_DOORBELL);
}

/* This ends the caller's use of @req. */
static int finish(struct mlx5_core_dev *dev, struct mlx5_cmd_request *req, void *out,
		  size_t out_len, bool quiet)
{
	u16 opcode = req->opcode;
	int err;

	wait_for_answer(dev, req);
	if (abandon_if_unanswered(&dev->cmd, req))
		return give_up(dev, opcode, "firmware", -ETIMEDOUT);
	err = mlx5_cmd_request_decode(dev, req, out, out_len, quiet);
	mlx5_cmd_request_free(&dev->cmd, req);
	return err;
}

static u64 trace_start(void)
{
	return trace_mlx5_command_enabled() ? ktime_get_ns() : 0;
}

static void trace_end(struct mlx5_core_dev *dev, u64 start, u16 opcode, u16 op_mod, int err)
{
	if (start)
		trace_mlx5_command(dev, mlx5_cmd_name(opcode), op_mod, err, ktime_get_ns() - start);
}

static int execute(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len, void *out,
		   size_t out_len, bool quiet)
{
	u64 start = trace_start();
	struct mlx5_cmd_request *req = prepare(dev, opcode, in, in_len, out_len);
	int err = PTR_ERR_OR_ZERO(req) ?: submit(dev, req);

	if (!err) {
		req->batch = BIT(req->slot);
		ring_doorbell(dev, req->batch);
		err = finish(dev, req, out, out_len, quiet);
	}
	trace_end(dev, start, opcode, mlx5_get(nop_in, in, op_mod), err);
	return err;
}

/**
 * mlx5_cmd_execute() - have firmware carry out a command
 * @dev: the function
 * @opcode: the command, which this writes into @in
 * @in: its input
 * @in_len: at least 8
 * @out: receives its output
 * @out_len: at least 8
 *
 * Failures are logged here, so callers need not.
 *
 * Context: Sleeps, uninterruptibly, for up to cmd_timeout_ms for a slot, and as long for
 * the answer.
 * Return: 0, the errno for firmware's status, -ENOMEM, -EAGAIN if the command could not be
 * sent, -ETIMEDOUT, or -ENXIO if the function is fenced. What a command makes after it has
 * timed out is destroyed again.
 */
int mlx5_cmd_execute(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len, void *out,
		     size_t out_len)
{
	return execute(dev, opcode, in, in_len, out, out_len, false);
}
EXPORT_SYMBOL_GPL(mlx5_cmd_execute);

/* The same, but a refusal is not logged. */
int mlx5_cmd_execute_quietly(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len,
			     void *out, size_t out_len)
{
	return execute(dev, opcode, in, in_len, out, out_len, true);
}
EXPORT_SYMBOL_GPL(mlx5_cmd_execute_quietly);

int mlx5_cmd_write(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len)
{
	__be32 out[mlx5_words(nop_out)];

	return mlx5_cmd_execute(dev, opcode, in, in_len, out, sizeof(out));
}
EXPORT_SYMBOL_GPL(mlx5_cmd_write);

int mlx5_cmd_simple_as(struct mlx5_core_dev *dev, u16 uid, u16 opcode, u32 object)
{
	__be32 in[mlx5_words(dealloc_uar_in)] = {};

	mlx5_cmd_set_uid(in, uid);
	mlx5_set(dealloc_uar_in, in, uar, object);
	return mlx5_cmd_write(dev, opcode, in, sizeof(in));
}
EXPORT_SYMBOL_GPL(mlx5_cmd_simple_as);

/* Without @in, the input is the number of the command's object. */
static struct mlx5_cmd_request *prepare_member(struct mlx5_core_dev *dev, void *in, size_t in_len,
					       const struct mlx5_simple_cmd *member)
{
	__be32 simple[mlx5_words(dealloc_uar_in)] = {};

	if (!in) {
		mlx5_set(dealloc_uar_in, simple, uar, member->object);
		in = simple;
		in_len = sizeof(simple);
	}
	mlx5_cmd_set_uid(in, member->uid);
	return prepare(dev, member->opcode, in, in_len, mlx5_bytes(alloc_uar_out));
}

/* Only the first command waits for a slot: we would be holding the others' meanwhile. */
static u32 run_batch(struct mlx5_core_dev *dev, void *in, size_t in_len,
		     struct mlx5_simple_cmd *cmds, u32 most)
{
	struct mlx5_cmd_request *reqs[MLX5_CMD_MAX_SLOTS] = { prepare_member(dev, in, in_len,
									     cmds) };
	__be32 out[mlx5_words(alloc_uar_out)];
	u64 start = trace_start();
	u32 count, slots;

	cmds->err = PTR_ERR_OR_ZERO(reqs[0]) ?: submit(dev, reqs[0]);
	if (cmds->err)
		return 1;
	slots = BIT(reqs[0]->slot);
	for (count = 1; count < min(most, MLX5_CMD_MAX_SLOTS); count++) {
		reqs[count] = prepare_member(dev, in, in_len, &cmds[count]);
		if (IS_ERR(reqs[count]))
			break;
		if (!try_submit(&dev->cmd, reqs[count])) {
			mlx5_cmd_request_free(&dev->cmd, reqs[count]);
			break;
		}
		slots |= BIT(reqs[count]->slot);
	}

	ring_doorbell(dev, slots);
	for (u32 i = 0; i < count; i++) {
		reqs[i]->batch = slots;
		cmds[i].err = finish(dev, reqs[i], out, sizeof(out), false);
		if (in && !cmds[i].err)
			cmds[i].object = mlx5_get(alloc_uar_out, out, uar);
		trace_end(dev, start, cmds[i].opcode, 0, cmds[i].err);
	}
	return count;
}

/**
 * mlx5_cmd_create_many() - as mlx5_cmd_create(), for several objects that are alike
 * @dev: the function
 * @in: the input of all the commands
 * @in_len: its length
 * @cmds: the commands, each of which gets its result and its object's number
 * @count: how many
 */
void mlx5_cmd_create_many(struct mlx5_core_dev *dev, void *in, size_t in_len,
			  struct mlx5_simple_cmd *cmds, u32 count)
{
	for (u32 done = 0; done < count;)
		done += run_batch(dev, in, in_len, cmds + done, count - done);
}
EXPORT_SYMBOL_GPL(mlx5_cmd_create_many);

/**
 * mlx5_cmd_simple_many() - as mlx5_cmd_simple(), for commands that may run at once
 * @dev: the function
 * @cmds: the commands, each of which gets its result
 * @count: how many
 */
void mlx5_cmd_simple_many(struct mlx5_core_dev *dev, struct mlx5_simple_cmd *cmds, u32 count)
{
	mlx5_cmd_create_many(dev, NULL, 0, cmds, count);
}
EXPORT_SYMBOL_GPL(mlx5_cmd_simple_many);

int mlx5_cmd_create(struct mlx5_core_dev *dev, u16 opcode, void *in, size_t in_len, u32 *object)
{
	__be32 out[mlx5_words(alloc_uar_out)];
	int err = mlx5_cmd_execute(dev, opcode, in, in_len, out, sizeof(out));

	if (!err)
		*object = mlx5_get(alloc_uar_out, out, uar);
	return err;
}
EXPORT_SYMBOL_GPL(mlx5_cmd_create);

static struct mlx5_cmd_request *first_late_answer(struct mlx5_cmd *cmd)
{
	struct mlx5_cmd_request *req;

	guard(spinlock_irq)(&cmd->lock);
	list_for_each_entry(req, &cmd->abandoned, link)
		if (req->answered)
			return req;
	return NULL;
}

/* Returns true if firmware is left with an object that nobody will destroy. */
static bool late_answer_leaks(struct mlx5_core_dev *dev, struct mlx5_cmd_request *req)
{
	struct mlx5_cmd_undo undo = req->undo;
	__be32 out[mlx5_words(alloc_uar_out)];
	int err;

	if (mlx5_cmd_request_decode(dev, req, out, sizeof(out), false))
		return mlx5_cmd_destroys(req->opcode);
	if (!undo.opcode)
		return false;
	mlx5_cmd_undo_complete(&undo, out);
	err = mlx5_cmd_undo_run(dev, &undo, false);
	/* If this has timed out too, its own answer will tell. */
	return err && err != -ETIMEDOUT;
}

static void handle_late_answers(struct work_struct *work)
{
	struct mlx5_core_dev *dev = container_of(work, struct mlx5_core_dev, cmd.late_work);
	struct mlx5_cmd *cmd = &dev->cmd;
	struct mlx5_cmd_request *req;

	guard(noio)();
	while ((req = first_late_answer(cmd))) {
		bool leaks;

		mlx5_err(dev, "%s was answered after its time-out\n", mlx5_cmd_name(req->opcode));
		leaks = late_answer_leaks(dev, req);
		scoped_guard(spinlock_irq, &cmd->lock) {
			cmd->leaked |= leaks;
			list_del(&req->link);
		}
		mlx5_cmd_request_free(cmd, req);
	}
}

/**
 * mlx5_cmd_settled() - whether the commands that timed out have left nothing in firmware
 * @dev: the function
 *
 * Return: True if each has been answered, each destroy among them has worked, and
 * what each create made has been destroyed. Their objects' memory may then be freed.
 */
bool mlx5_cmd_settled(struct mlx5_core_dev *dev)
{
	guard(spinlock_irq)(&dev->cmd.lock);
	return list_empty(&dev->cmd.abandoned) && !dev->cmd.leaked;
}
EXPORT_SYMBOL_GPL(mlx5_cmd_settled);

/**
 * mlx5_cmd_wait_settled() - after a time-out, wait for mlx5_cmd_settled()
 * @dev: the function
 *
 * Context: Sleeps, uninterruptibly, until the command would count as lost.
 * Return: False if only fencing can make it safe to free the memory that the command named.
 */
bool mlx5_cmd_wait_settled(struct mlx5_core_dev *dev)
{
	unsigned long deadline = jiffies + grace_period();

	while (!mlx5_cmd_settled(dev)) {
		if (mlx5_is_fenced(dev) || READ_ONCE(dev->cmd.leaked) ||
		    time_is_before_jiffies(deadline))
			return false;
		msleep(SETTLE_POLL_MS);
		mlx5_cmd_collect(dev, ULONG_MAX);
	}
	return true;
}
EXPORT_SYMBOL_GPL(mlx5_cmd_wait_settled);

static int read_queue_size(struct mlx5_core_dev *dev)
{
	u16 revision = upper_16_bits(ioread32be(dev->regs + MLX5_REG_CMD_REV));
	u32 size_fields = ioread32be(dev->regs + MLX5_REG_CMDQ_LOW);
	u32 log_stride = FIELD_GET(CMDQ_LOG_STRIDE, size_fields);
	u32 slots = BIT(FIELD_GET(CMDQ_LOG_SLOTS, size_fields));

	if (revision != CMD_INTERFACE_REV || slots < 2 || slots > MLX5_CMD_MAX_SLOTS ||
	    BIT(log_stride) < sizeof(struct mlx5_cmd_entry) || slots << log_stride > PAGE_SIZE) {
		mlx5_err(dev, "unknown command interface: revision %u, shape %#x\n", revision,
			 size_fields & 0xff);
		return -ENODEV;
	}
	dev->cmd.num_slots = slots;
	dev->cmd.log_stride = log_stride;
	return 0;
}

void mlx5_cmd_init(struct mlx5_core_dev *dev)
{
	spin_lock_init(&dev->cmd.lock);
	init_waitqueue_head(&dev->cmd.slot_wait);
	INIT_LIST_HEAD(&dev->cmd.abandoned);
	INIT_WORK(&dev->cmd.late_work, handle_late_answers);
}

int mlx5_cmd_start(struct mlx5_core_dev *dev)
{
	struct device *device = mlx5_dma_device(dev);
	struct mlx5_cmd *cmd = &dev->cmd;
	int err = read_queue_size(dev);

	if (err)
		return err;
	cmd->mailboxes = mlx5_cmd_pool_create(dev);
	if (!cmd->mailboxes)
		return -ENOMEM;
	cmd->entries = dma_alloc_coherent(device, PAGE_SIZE, &cmd->entries_dma, GFP_KERNEL);
	if (!cmd->entries) {
		dma_pool_destroy(cmd->mailboxes);
		return -ENOMEM;
	}

	iowrite32be(upper_32_bits(cmd->entries_dma), dev->regs + MLX5_REG_CMDQ_HIGH);
	iowrite32be(lower_32_bits(cmd->entries_dma), dev->regs + MLX5_REG_CMDQ_LOW);
	err = mlx5_wait_for_firmware(dev);
	if (err)
		mlx5_cmd_stop(dev);
	return err;
}

void mlx5_cmd_stop(struct mlx5_core_dev *dev)
{
	struct mlx5_cmd_request *req, *next;
	struct mlx5_cmd *cmd = &dev->cmd;

	mlx5_cmd_collect(dev, ULONG_MAX);
	flush_work(&cmd->late_work);
	if (cmd->busy)
		mlx5_fence(dev, "firmware left commands unanswered");
	list_for_each_entry_safe(req, next, &cmd->abandoned, link)
		mlx5_cmd_request_free(cmd, req);
	INIT_LIST_HEAD(&cmd->abandoned);
	cmd->busy = 0;
	cmd->awaited = 0;
	cmd->leaked = false;

	dma_free_coherent(mlx5_dma_device(dev), PAGE_SIZE, cmd->entries, cmd->entries_dma);
	dma_pool_destroy(cmd->mailboxes);
}
