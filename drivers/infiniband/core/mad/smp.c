// SPDX-License-Identifier: GPL-2.0
/*
 * SMPs with a directed route, which names the port by which they leave each node. An adapter is
 * only ever one of the route's two ends. Before and after the directed part, an SMP may travel by
 * LID. A permissive LID in its header says that it does not.
 */
#include "mad/mad.h"

#define MAX_HOPS 63

/* The hop pointer is 0 at the sender, counts the cables, and is one past the last at the target. */
struct directed_smp {
	u8 common[4];
	__be16 status;
	u8 hop_pointer;
	u8 hop_count;
	u8 tid_to_m_key[24];
	__be16 dr_slid;
	__be16 dr_dlid;
	u8 reserved_and_data[92];
	u8 initial_path[MAX_HOPS + 1];
	u8 return_path[MAX_HOPS + 1];
} __packed;

static_assert(sizeof(struct directed_smp) == IB_MAD_SIZE);

static bool is_directed(const struct ib_mad_header *header)
{
	return header->mgmt_class == IB_MAD_CLASS_DIRECTED_SMP;
}

static bool is_returning(const struct directed_smp *smp)
{
	return be16_to_cpu(smp->status) & IB_SMP_RETURNING;
}

static bool is_permissive(__be16 lid)
{
	return be16_to_cpu(lid) == IB_PERMISSIVE_LID;
}

static enum smp_way find_way(const struct directed_smp *smp, u32 port)
{
	bool returns = is_returning(smp);

	if (smp->hop_count > MAX_HOPS)
		return SMP_INVALID;
	if (smp->hop_pointer != (returns ? smp->hop_count + 1 : 0))
		return SMP_INVALID;
	if (!smp->hop_count)
		return is_permissive(returns ? smp->dr_slid : smp->dr_dlid) ? SMP_TO_SELF :
									      SMP_INVALID;
	if (returns)
		return smp->return_path[smp->hop_count] == port ? SMP_TO_WIRE : SMP_INVALID;
	return smp->initial_path[1] == port ? SMP_TO_WIRE : SMP_INVALID;
}

static bool starts_directed(const struct directed_smp *smp)
{
	return is_directed((const void *)smp) &&
	       is_permissive(is_returning(smp) ? smp->dr_dlid : smp->dr_slid);
}

/**
 * ib_mad_has_valid_route() - whether a MAD can leave a port
 * @mad: %IB_MAD_SIZE bytes
 * @port: the port
 *
 * Return: false if it has a directed route that does not start there.
 */
bool ib_mad_has_valid_route(const void *mad, u32 port)
{
	return !starts_directed(mad) || find_way(mad, port) != SMP_INVALID;
}
EXPORT_SYMBOL_GPL(ib_mad_has_valid_route);

/* Take the first step of any MAD that is about to be sent. */
enum smp_way ib_smp_leave(void *mad, u32 port)
{
	struct directed_smp *smp = mad;
	enum smp_way way;

	if (!starts_directed(smp))
		return SMP_TO_WIRE;
	way = find_way(smp, port);
	smp->hop_pointer += is_returning(smp) ? -1 : 1;
	return way;
}

/* Take the last step of any MAD from the wire. Returns false if its route does not end here. */
bool ib_smp_arrive(void *mad, u32 port)
{
	struct directed_smp *smp = mad;

	if (!is_directed(mad))
		return true;
	if (smp->hop_count > MAX_HOPS)
		return false;
	if (is_returning(smp)) {
		if (smp->hop_pointer == 1 && is_permissive(smp->dr_slid))
			smp->hop_pointer = 0;
		return !smp->hop_pointer;
	}
	if (smp->hop_pointer == smp->hop_count && is_permissive(smp->dr_dlid))
		smp->return_path[smp->hop_pointer++] = port;
	return smp->hop_pointer == smp->hop_count + 1;
}
