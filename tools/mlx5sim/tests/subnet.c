// SPDX-License-Identifier: GPL-2.0
#include "../fabric/transmit.h"
#include "subnet.h"

u8 *start_mad(u8 mad[MAD_SIZE], u8 class, u8 method, u16 attribute, u32 modifier)
{
	memset(mad, 0, MAD_SIZE);
	mad[MAD_BASE_VERSION] = 1;
	mad[MAD_CLASS] = class;
	mad[MAD_CLASS_VERSION] = 1;
	mad[MAD_METHOD] = method;
	field_set(mad, MAD_ATTRIBUTE, attribute);
	field_set(mad, MAD_MODIFIER, modifier);
	if (class == CLASS_DIRECTED) {
		field_set(mad, SMP_DR_SLID, PERMISSIVE_LID);
		field_set(mad, SMP_DR_DLID, PERMISSIVE_LID);
		mad[SMP_HOP_POINTER] = 1;
		mad[SMP_HOP_COUNT] = 1;
		mad[SMP_INITIAL_PATH + 1] = 1;
	}
	return mad + MAD_DATA;
}

size_t frame_mad(u8 *frame, const struct function *fn, u16 dlid, const u8 *mad)
{
	struct roce_packet pkt = mad_packet(mad, mad_is_smp(mad) ? SMI_QPN : GSI_QPN, DEFAULT_PKEY);
	struct route route = { .slid = PORT_INFO(&fn->port->ib, LID) };

	route_use_lids(&route, dlid, 0, 0, false);
	route.vl = mad_is_smp(mad) ? MANAGEMENT_VL : 0;
	return roce_build(frame, &route, &pkt);
}

int mad_ifc(struct function *fn, u8 mad[MAD_SIZE])
{
	int status;

	SET(mad_ifc_in, rig_command(MLX5_CMD_OP_MAD_IFC), port, 1);
	memcpy(AT(mad_ifc_in, rig.in, mad), mad, MAD_SIZE);
	status = rig_execute(fn);
	memcpy(mad, AT(mad_ifc_out, rig.out, response_mad_packet), MAD_SIZE);
	return status;
}

static void tell_switch(const u8 *smp)
{
	struct function *fn = rig_function(0, 0);
	u8 frame[MAX_ROCE_FRAME];

	port_send(fn->port, WHOLE_FRAME(frame, frame_mad(frame, fn, PERMISSIVE_LID, smp)));
	rig_settle();
}

static void activate(u8 number, enum ib_state state)
{
	u8 smp[MAD_SIZE],
		*info = start_mad(smp, CLASS_DIRECTED, METHOD_SET, ATTR_PORT_INFO, number);

	field_set(info, PI_LID, number ?: SWITCH_LID);
	field_set(info, PI_SM_LID, 1);
	field_set(info, PI_GID_PREFIX, LINK_LOCAL_PREFIX);
	field_set(info, PI_STATE, state);
	tell_switch(smp);
	if (!number)
		return;
	smp[MAD_CLASS] = CLASS_LID_ROUTED;
	field_set(smp, MAD_MODIFIER, 1);
	assert_int_equal(mad_ifc(sim_pf(rig.sim, number - 1), smp), STATUS_OK);
	assert_int_equal(field_get(smp, MAD_STATUS), MAD_OK);
}

int subnet_setup(void **state)
{
	static struct profile profile;
	u8 smp[MAD_SIZE];

	profile = profile_on_infiniband(profile_by_name("cx6"));
	rig_setup_as(&profile);
	ib_switch_create(rig.sim);
	rig_bring_up();
	for (u8 number = 0; number < SWITCH_LID; number++)
		for (enum ib_state next = IB_ARMED; next <= IB_ACTIVE; next++)
			activate(number, next);

	memcpy(start_mad(smp, CLASS_DIRECTED, METHOD_SET, ATTR_LINEAR_TABLE, 0),
	       (u8[]){ NO_PORT, 1, 2, 3, 4, 0 }, 1 + SWITCH_LID);
	tell_switch(smp);
	field_set(start_mad(smp, CLASS_DIRECTED, METHOD_SET, ATTR_SWITCH_INFO, 0), SI_LINEAR_TOP,
		  SWITCH_LID);
	tell_switch(smp);
	return 0;
}
