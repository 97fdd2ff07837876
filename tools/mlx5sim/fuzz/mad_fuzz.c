// SPDX-License-Identifier: GPL-2.0
/* On InfiniBand: MADs for the agents of the cards and of the switch, with traffic in between. */
#include "../tests/subnet.h"
#include "fuzz.h"

void target_setup(void)
{
	subnet_setup(NULL);
	connect_pair((struct options){});
}

static void any_smp(u8 *smp, const struct function *fn)
{
	u16 attribute = ONE_OF(ATTR_NODE_DESCRIPTION, ATTR_NODE_INFO, ATTR_SWITCH_INFO,
			       ATTR_GUID_INFO, ATTR_PORT_INFO, ATTR_PORT_INFO, ATTR_PORT_INFO,
			       ATTR_PKEY_TABLE, ATTR_SL_TO_VL, ATTR_VL_ARBITRATION,
			       ATTR_LINEAR_TABLE, ATTR_MULTICAST_TABLE, ATTR_SM_INFO,
			       ATTR_MLNX_EXTENDED_PORT_INFO);
	u8 *data = start_mad(smp, ONE_OF(CLASS_DIRECTED, CLASS_LID_ROUTED),
			     ONE_OF(METHOD_GET, METHOD_SET, METHOD_SET, METHOD_TRAP_REPRESS),
			     attribute, one_in(2) ? 0 : below(4) << 16 | below(6));

	if (attribute == ATTR_PORT_INFO) {
		memcpy(data, fn->port->ib.info, SMP_DATA_SIZE);
		field_set(data, PI_STATE, one_in(4) ? below(6) : 0);
		field_set(data, PI_PHYSICAL_STATE, one_in(4) ? below(6) : 0);
		field_set(data, PI_ENFORCES_INBOUND, below(2));
		field_set(data, PI_ENFORCES_OUTBOUND, below(2));
	}
	damage(data, SMP_DATA_SIZE);
	if (smp[MAD_CLASS] != CLASS_DIRECTED || one_in(2))
		return;
	smp[SMP_HOP_COUNT] = 2;
	smp[SMP_INITIAL_PATH + 2] = below(6);
	if (one_in(4))
		field_set(smp, one_in(2) ? SMP_DR_SLID : SMP_DR_DLID, below(7));
}

static void any_mad(u8 *mad, const struct function *fn)
{
	u16 counters = ONE_OF(ATTR_CLASS_PORT_INFO, ATTR_PORT_COUNTERS,
			      ATTR_PORT_COUNTERS_EXTENDED);

	if (one_in(4))
		damage(start_mad(mad, CLASS_PERFORMANCE, ONE_OF(METHOD_GET, METHOD_SET), counters,
				 0),
		       sizeof(u32));
	else
		any_smp(mad, fn);
	if (one_in(4))
		damage(mad, one_in(2) ? MAD_DATA : MAD_SIZE);
}

static void send_mad(struct function *fn, const u8 *mad)
{
	u16 dlid = mad[MAD_CLASS] == CLASS_DIRECTED ? PERMISSIVE_LID : 1 + below(SWITCH_LID);
	u8 frame[MAX_ROCE_FRAME];
	size_t len = frame_mad(frame, fn, one_in(8) ? FIRST_MULTICAST_LID + below(4) : dlid, mad);

	if (one_in(8))
		damage(frame, len - MAD_SIZE);
	if (one_in(16))
		len = below(len);
	if (one_in(4)) {
		arrive(frame, len);
	} else {
		u8 *exact = memcpy(zalloc(len), frame, len);

		fn->port->far_end->receive(fn->port->far_end, WHOLE_FRAME(exact, len), one_in(64));
		free(exact);
	}
}

void target_step(void)
{
	struct function *fn = sim_pf(rig.sim, below(RIG_CARDS * RIG_PORTS));
	u8 mad[MAD_SIZE];

	any_mad(mad, fn);
	switch (below(16)) {
	case 0 ... 1:
		mad_ifc(fn, mad);
		break;
	case 2:
		revive(&alice);
		POST(&alice, RDMA_WRITE, .len = any_size(12));
		break;
	default:
		send_mad(fn, mad);
	}
	pass_time(BIT_ULL(10 + below(20)));
}
