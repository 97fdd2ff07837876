// SPDX-License-Identifier: GPL-2.0
/*
 * Multicast groups. The SM knows only ports, so a port is in a group for as long as any of its
 * users is. Each group has a worker that makes the SM agree with that.
 */
#include <linux/slab.h>
#include <net/ipv6.h>
#include <rdma/ib_mad_agent.h>

#include "device/port.h"
#include "sa/sa.h"

#define ATTR_MCMEMBER_RECORD 0x38
#define METHOD_DELETE 0x15
#define TIMEOUT (15 * HZ)

enum {
	BY_MGID = BIT(0),
	BY_PORT_GID = BIT(1),
	BY_QKEY = BIT(2),
	BY_TRAFFIC_CLASS = BIT(6),
	BY_PKEY = BIT(7),
	BY_SL = BIT(12),
	BY_FLOW_LABEL = BIT(13),
	BY_JOIN_STATE = BIT(16),

	TO_LEAVE = BY_MGID | BY_PORT_GID | BY_JOIN_STATE,
	/* With these, the SM makes the group if there is none. */
	TO_JOIN = TO_LEAVE | BY_QKEY | BY_TRAFFIC_CLASS | BY_PKEY | BY_SL | BY_FLOW_LABEL,
};

/**
 * struct ib_sa_group - a port's membership of a group, in one join state
 * @link: in &ib_sa.groups
 * @sa: the port's client
 * @work: the worker, which also frees this
 * @members: of &struct ib_sa_member
 * @record: what is wanted, and once the port has joined what the SM has said
 * @join_state: of all @members
 * @is_joined: the SM has the port in the group
 * @may_be_joined: it has, or the answer was lost
 * @must_rejoin: there may be a new SM, which knows nothing of that
 */
struct ib_sa_group {
	struct list_head link;
	struct ib_sa *sa;
	struct work_struct work;
	struct list_head members;
	struct ib_mcmember_record record;
	u8 join_state;
	bool is_joined;
	bool may_be_joined;
	bool must_rejoin;
};

/* This drops the lock while it waits. */
static int ask(struct ib_sa_group *group, u8 method, struct ib_mcmember_record *record)
{
	const struct sa_request request = {
		.method = method,
		.attribute = ATTR_MCMEMBER_RECORD,
		.components = method == METHOD_DELETE ? TO_LEAVE : TO_JOIN,
		.record = record,
		.size = sizeof(*record),
		.deadline = jiffies + TIMEOUT,
	};
	int err;

	*record = group->record;
	record->scope_join_state = (record->scope_join_state & ~IB_MCMEMBER_JOIN_STATE) |
				   group->join_state;
	mutex_unlock(&group->sa->groups_lock);
	err = ib_sa_ask(group->sa, &request);
	mutex_lock(&group->sa->groups_lock);
	return err;
}

static void expel(struct ib_sa_member *member, int status)
{
	list_del_init(&member->link);
	member->changed(member, member->has_joined ? -ENETRESET : status);
}

/* Users have the group's LID in their address handles, so for them a new one is a loss. */
static void join(struct ib_sa_group *group)
{
	struct ib_sa_member *member, *next;
	struct ib_mcmember_record answer;
	int err;

	group->must_rejoin = false;
	err = ask(group, IB_MAD_METHOD_SET, &answer);
	if (!err && !ib_gid_is_multicast(&answer.mgid))
		err = -EREMOTEIO;
	list_for_each_entry_safe(member, next, &group->members, link)
		if (err || (member->has_joined && member->record.mlid != answer.mlid))
			expel(member, err == -EREMOTEIO ? -EINVAL : err);
	group->is_joined = !err;
	group->may_be_joined |= err != -EREMOTEIO;
	if (!err)
		group->record = answer;
}

static void leave(struct ib_sa_group *group)
{
	struct ib_mcmember_record answer;

	group->is_joined = false;
	group->may_be_joined = false;
	ask(group, METHOD_DELETE, &answer);
}

static void group_work(struct work_struct *work)
{
	struct ib_sa_group *group = container_of(work, struct ib_sa_group, work);
	struct ib_sa_member *member;

	guard(mutex)(&group->sa->groups_lock);
	for (;;) {
		if (list_empty(&group->members) && group->may_be_joined)
			leave(group);
		else if (!list_empty(&group->members) && (!group->is_joined || group->must_rejoin))
			join(group);
		else
			break;
	}
	list_for_each_entry(member, &group->members, link) {
		if (member->has_joined)
			continue;
		member->has_joined = true;
		member->record = group->record;
		member->changed(member, 0);
	}
	if (list_empty(&group->members)) {
		list_del(&group->link);
		disable_work(work);
		kfree(group);
	}
}

static struct ib_sa_group *find_group(struct ib_sa *sa, const struct ib_mcmember_record *wanted)
{
	struct ib_sa_group *group;

	if (ipv6_addr_any(&wanted->mgid))
		return NULL;
	list_for_each_entry(group, &sa->groups, link)
		if (ipv6_addr_equal(&group->record.mgid, &wanted->mgid) &&
		    ipv6_addr_equal(&group->record.port_gid, &wanted->port_gid) &&
		    !(be16_to_cpu(group->record.pkey ^ wanted->pkey) & ~IB_PKEY_FULL_MEMBER) &&
		    group->join_state == (wanted->scope_join_state & IB_MCMEMBER_JOIN_STATE))
			return group;
	return NULL;
}

/**
 * ib_sa_join() - have an InfiniBand port join a multicast group
 * @ibdev: the device
 * @member: with its public fields set; it stays until ib_sa_leave()
 * @gfp: for the group, if the port is not in it yet
 *
 * Context: Sleeps, but not for the SM.
 * Return: 0, and then &ib_sa_member.changed is called; or -ENOMEM.
 */
int ib_sa_join(struct ib_device *ibdev, struct ib_sa_member *member, gfp_t gfp)
{
	struct ib_sa_group *new __free(kfree) = kzalloc(sizeof(*new), gfp);
	struct ib_sa *sa = ibdev->ports->sa;
	struct ib_sa_group *group;

	if (!new)
		return -ENOMEM;
	guard(mutex)(&sa->groups_lock);
	group = find_group(sa, &member->record);
	if (!group) {
		group = no_free_ptr(new);
		group->sa = sa;
		group->record = member->record;
		group->join_state = member->record.scope_join_state & IB_MCMEMBER_JOIN_STATE;
		INIT_WORK(&group->work, group_work);
		INIT_LIST_HEAD(&group->members);
		list_add(&group->link, &sa->groups);
	}
	member->sa = sa;
	member->group = group;
	member->has_joined = false;
	list_add_tail(&member->link, &group->members);
	queue_work(sa->wq, &group->work);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_sa_join);

/**
 * ib_sa_leave() - undo ib_sa_join(), whatever has come of it
 * @member: whose callback is not called after this
 *
 * Context: Sleeps, but not for the SM.
 */
void ib_sa_leave(struct ib_sa_member *member)
{
	guard(mutex)(&member->sa->groups_lock);
	/* The group of one that has been expelled may have gone. */
	if (list_empty(&member->link))
		return;
	list_del_init(&member->link);
	queue_work(member->sa->wq, &member->group->work);
}
EXPORT_SYMBOL_GPL(ib_sa_leave);

void ib_sa_rejoin(struct ib_sa *sa)
{
	struct ib_sa_group *group;

	guard(mutex)(&sa->groups_lock);
	list_for_each_entry(group, &sa->groups, link) {
		group->must_rejoin = true;
		queue_work(sa->wq, &group->work);
	}
}
